//! What `playbook` and `adhoc` share: passwords, connections, signals and callbacks.

use std::sync::{Arc, OnceLock};

use churten_config::Config;
use churten_engine::{Project, Run, RunOptions};
use churten_events::{Console, Event, Reporter, TaskInfo};
use churten_inventory::Templating;
use churten_playbook::Playbook;
use churten_python::Callbacks;
use churten_report::Outputs;
use churten_source::Result;
use churten_transport::{Pool, Prompter};
use churten_value::Map;

use crate::console::Terminal;
use crate::passwords::Passwords;
use crate::{agents, screen, signals};

/// Everyone who hears of a run: the built-in formats, then any callbacks in Python.
#[derive(Default)]
pub struct Audience {
    python: OnceLock<Callbacks>,
}

impl Reporter for Audience {
    fn report(&self, event: &Event) {
        screen::report().report(event);
        self.python.get().inspect(|callbacks| callbacks.report(event));
    }

    fn implicit_task(&self, task: &TaskInfo) {
        self.python.get().inspect(|callbacks| callbacks.implicit_task(task));
    }

    fn flush(&self) {
        screen::flush();
    }
}

pub struct Runner {
    pub audience: Arc<Audience>,
    terminal: Arc<Terminal>,
    pool: Pool,
    passwords: Passwords,
}

impl Runner {
    /// Asks for the passwords that the configuration wants asked for.
    pub fn new(config: &Config) -> Result<Self> {
        let terminal = Arc::new(Terminal::default());
        let asker = terminal.clone();
        let prompter: Prompter = Arc::new(move |question, private| asker.ask(question, private).ok().flatten());
        let pool = Pool::new(agents::IMAGES, terminal.is_interactive().then_some(prompter));
        let passwords = Passwords::obtain(config, &*terminal)?;
        Ok(Self { audience: Arc::default(), terminal, pool, passwords })
    }

    /// Runs playbooks until one fails. Each is read when its turn comes, since an earlier one may write its files.
    pub fn run(
        self,
        project: &Project,
        playbooks: impl Iterator<Item = Result<Playbook>>,
        outputs: Outputs,
        options: RunOptions,
    ) -> Result<u8> {
        let mut playbooks = playbooks.peekable();
        // The first playbook's roles may bring callbacks.
        if let Some(Err(error)) = playbooks.peek() {
            return Err(error.clone());
        }
        let may_skip = options.step || options.start_at_task.is_some();
        let shows_loop_summaries = outputs.shows_loop_summaries(project.config());
        let is_all_native = self.start_callbacks(project, outputs)?;
        self.passwords.login.iter().for_each(|password| project.variables().set_connection_password(password));
        let options = RunOptions {
            password: self.passwords.login,
            become_password: self.passwords.privilege,
            brief_loop_summaries: is_all_native && !shows_loop_summaries,
            ..options
        };
        signals::watch(self.pool.clone(), self.terminal.clone())?;
        let run = Run::new(project.clone(), self.pool, self.terminal, options);
        let mut outcome = Ok(());
        while outcome.is_ok()
            && run.exit_code() == 0
            && let Some(playbook) = playbooks.next()
        {
            outcome = playbook.and_then(|playbook| {
                project.require_python(&playbook, may_skip)?;
                project.note_playbook(&playbook);
                run.playbook(&playbook)
            });
        }
        let code = run.finish();
        self.audience.python.get().inspect(|callbacks| callbacks.finish());
        let code = self.audience.python.get().and_then(Callbacks::exit_code).unwrap_or(code);
        screen::report().finish();
        project.variables().abandon();
        outcome.map(|()| code)
    }

    /// Says whether all of them are built in.
    fn start_callbacks(&self, project: &Project, outputs: Outputs) -> Result<bool> {
        let (extra_vars, check_mode) = (callback_variables(project), project.options().check_mode);
        let outputs = Outputs { extra_vars, check_mode, ..outputs };
        screen::report().start(project.config(), &outputs)?;
        let stdout =
            Some(outputs.stdout).filter(|name| outputs.plan.is_none() && !churten_report::is_native_stdout(name));
        if stdout.is_none() && project.config().own.status_line {
            screen::report().show_progress();
            self.pool.on_silence(Box::new(|address, length| screen::report().note_silence(address, length)));
        }
        // A callback may record a run or announce it, and a plan is none.
        if outputs.plan.is_some() {
            return Ok(true);
        }
        let pool = self.pool.clone();
        let callbacks = Callbacks::load(
            project.python(),
            stdout,
            outputs.with_others,
            &outputs.extra_vars,
            churten_report::is_native,
            move |reason| {
                screen::error(reason);
                pool.interrupt();
            },
        )?;
        if callbacks.is_some() {
            project.keep_tasks_for_callbacks();
        }
        Ok(callbacks.map(|callbacks| self.audience.python.get_or_init(|| callbacks)).is_none())
    }
}

/// The extra variables, with those that may be a callback's options templated. One that needs a host stays as it is.
fn callback_variables(project: &Project) -> Map {
    let given = &project.options().extra_vars;
    let rendered = given.iter().filter_map(|(name, value)| {
        let may_be_option = !value.is_plain() && name.as_str().is_some_and(|name| name.starts_with("ansible_"));
        let rendered = may_be_option.then(|| Templating::render(project, value, given).ok()).flatten();
        Some((name, rendered.unwrap_or_else(|| Some(value.clone()))?))
    });
    rendered.collect()
}
