//! Callback plugins, which all live in the main process and hear of a run's events in order.

use std::fs;
use std::sync::{Arc, OnceLock};

use churten_events::{Event, Reporter, Status, TaskInfo, TaskResult};
use churten_loader::PluginKind;
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Text, Value, map};

use super::{RunView, subjects};
use crate::Python;
use crate::helper::NoTask;

/// Tells the Python callbacks of each event, and returns when they have dealt with it.
pub struct Callbacks {
    python: Arc<Python>,
    /// The methods that any of them has.
    methods: Vec<String>,
    /// How many main processes had been started when they were loaded. A later one does not have them.
    process: usize,
    end_run: Box<dyn Fn(Diagnostic) + Send + Sync>,
    exit_code: OnceLock<u8>,
}

impl Callbacks {
    /// Loads the callbacks that are switched on, if there are any. Roles bring some, so playbooks are read first.
    ///
    /// `stdout` names the one that writes to the terminal, unless churten does that itself. Without `with_others`,
    /// as in ad hoc commands, that is the only one. Those that are `native` are left out. `end_run` is
    /// called, with the reason, if one of them ends its process or does what churten cannot follow.
    pub fn load(
        python: &Arc<Python>,
        stdout: Option<&str>,
        with_others: bool,
        extra_vars: &Map,
        is_native: fn(&str) -> bool,
        end_run: impl Fn(Diagnostic) + Send + Sync + 'static,
    ) -> Result<Option<Self>> {
        let enabled = python.loader.config().output.callbacks_enabled.iter();
        let (native, foreign): (Vec<_>, Vec<_>) = enabled.partition(|name| is_native(name));
        if stdout.is_none() && !(with_others && (!foreign.is_empty() || may_have_others(python))) {
            return Ok(None);
        }
        let arguments = map! { "stdout" => stdout, "with_others" => with_others, "extra_vars" => extra_vars.clone(), "native" => native };
        let methods = python.call_main(&NoTask, "load callbacks", arguments)?;
        let methods = methods.as_items().iter().map(Value::to_string).collect();
        let (process, end_run) = (python.main_processes_started(), Box::new(end_run));
        Ok(Some(Self { python: python.clone(), methods, process, end_run, exit_code: OnceLock::new() }))
    }

    /// The code to exit with, if a callback has ended the run.
    pub fn exit_code(&self) -> Option<u8> {
        self.exit_code.get().copied()
    }

    /// Lets the callbacks do what they leave for the end of the process.
    pub fn finish(&self) {
        self.call("finish", Map::new());
    }

    fn tell(&self, method: &str, args: Vec<Value>, kwargs: Map) {
        if self.exit_code().is_none() {
            self.call("callback", map! { "method" => method, "args" => args, "kwargs" => kwargs });
        }
    }

    fn call(&self, function: &str, arguments: Map) {
        let lost = || Diagnostic::error("the Python process that ran the callbacks has ended");
        if !self.python.is_main_process(self.process) {
            return self.end(lost(), 1);
        }
        match self.python.call_main(&NoTask, function, arguments) {
            Ok(Value::Map(ending)) => {
                let mut reason = Diagnostic::error(ending.get_str("reason").unwrap_or_default());
                reason.help = ending.get_str("help").map(String::from);
                let code = ending.get("code").and_then(|code| code.as_int()?.try_into().ok());
                self.end(reason, code.unwrap_or(1));
            }
            Ok(_) => {}
            Err(_) if !self.python.is_main_process(self.process) => self.end(lost(), 1),
            Err(error) => notices::warn(Diagnostic::warning(format!("Python callbacks failed: {}", error.message))),
        }
    }

    fn end(&self, reason: Diagnostic, code: u8) {
        if self.exit_code.set(code).is_ok() {
            (self.end_run)(reason);
        }
    }
}

/// A callback in a directory runs unless it says otherwise, and nearly all say so in the same words.
fn may_have_others(python: &Python) -> bool {
    const OPT_OUTS: [&str; 4] = [
        "CALLBACK_NEEDS_ENABLED=True",
        "CALLBACK_NEEDS_WHITELIST=True",
        "CALLBACK_TYPE='stdout'",
        "CALLBACK_TYPE=\"stdout\"",
    ];
    let runs_unasked = |file| {
        let source = fs::read_to_string(file).unwrap_or_default();
        !source.lines().any(|line| OPT_OUTS.contains(&line.replace(char::is_whitespace, "").as_str()))
    };
    python.loader.plugin_files(PluginKind::Callback).into_iter().any(runs_unasked)
}

impl Reporter for Callbacks {
    fn report(&self, event: &Event) {
        let Some(method) = method(event) else { return };
        let is_wanted = self.methods.iter().any(|known| known == method || known == "v2_on_any");
        // Later events build on these two.
        if is_wanted || matches!(event, Event::PlayStart(_) | Event::Included { .. }) {
            self.tell(method, arguments(event, self.python.view().ok()), keywords(event));
        }
    }

    fn implicit_task(&self, task: &TaskInfo) {
        let task = vec![Value::from("task"), subjects::task(task, None, Map::new()).into()];
        self.tell("v2_playbook_on_task_start", vec![task.into()], map! { "is_conditional" => false });
    }
}

fn method(event: &Event) -> Option<&'static str> {
    Some(match event {
        Event::PlaybookStart { .. } => "v2_playbook_on_start",
        Event::PlayStart(_) => "v2_playbook_on_play_start",
        Event::NoHostsMatched => "v2_playbook_on_no_hosts_matched",
        Event::NoHostsRemaining => "v2_playbook_on_no_hosts_remaining",
        Event::VarsPrompt { .. } => "v2_playbook_on_vars_prompt",
        Event::TaskStart(task) if task.is_handler => "v2_playbook_on_handler_task_start",
        Event::TaskStart(_) => "v2_playbook_on_task_start",
        Event::HostStart { .. } => "v2_runner_on_start",
        Event::ItemDone(result) => match result.status {
            Status::Ok => "v2_runner_item_on_ok",
            Status::Skipped => "v2_runner_item_on_skipped",
            Status::Failed | Status::Unreachable => "v2_runner_item_on_failed",
        },
        Event::TaskDone(result) => match result.status {
            Status::Ok => "v2_runner_on_ok",
            Status::Skipped => "v2_runner_on_skipped",
            Status::Failed => "v2_runner_on_failed",
            Status::Unreachable => "v2_runner_on_unreachable",
        },
        Event::Diff(_) => "v2_on_file_diff",
        Event::Retry(_) => "v2_runner_retry",
        Event::AsyncPoll(_) => "v2_runner_on_async_poll",
        Event::AsyncDone(result) if result.status == Status::Ok => "v2_runner_on_async_ok",
        Event::AsyncDone(_) => "v2_runner_on_async_failed",
        Event::Included { .. } => "v2_playbook_on_include",
        Event::Notified { .. } => "v2_playbook_on_notify",
        Event::Recap(_) => "v2_playbook_on_stats",
        _ => return None,
    })
}

/// Each argument with the kind of object to make of it.
fn arguments(event: &Event, run: Option<Arc<dyn RunView>>) -> Vec<Value> {
    let argument = |kind: &str, described: Value| Value::from(vec![kind.into(), described]);
    let task = |task| argument("task", subjects::task(task, None, Map::new()).into());
    match event {
        Event::PlaybookStart { path } => {
            let plays: Value = run.into_iter().flat_map(|run| run.plays_of_playbook()).collect();
            vec![argument("playbook", map! { "path" => Text::from(path.as_path()), "plays" => plays }.into())]
        }
        Event::PlayStart(play) => {
            vec![argument("play", subjects::play(play, run.and_then(|run| run.current_play())).into())]
        }
        Event::VarsPrompt { name, prompt, private } => {
            [name.into(), (*private).into(), prompt.into()].map(|value| argument("value", value)).into()
        }
        Event::TaskStart(started) => vec![task(started)],
        Event::HostStart { host, task: started } => vec![argument("host", host.into()), task(started)],
        Event::Notified { handler, host } => vec![task(handler), argument("host", host.into())],
        Event::Included { task, what, hosts, item_label } => {
            let variables = Map::from_iter(item_label.iter().map(|label| ("_ansible_item_label", label)));
            let task = subjects::task(task, None, Map::new());
            let described = map! { "task" => task, "name" => what, "hosts" => hosts.clone(), "vars" => variables };
            vec![argument("included", described.into())]
        }
        Event::Recap(recap) => vec![argument("stats", subjects::stats(recap).into())],
        other => Vec::from_iter(result_of(other).map(|result| argument("result", subjects::result(result).into()))),
    }
}

fn result_of(event: &Event) -> Option<&TaskResult> {
    use Event::{AsyncDone, AsyncPoll, Diff, ItemDone, Retry, TaskDone};
    match event {
        ItemDone(it) | TaskDone(it) | Diff(it) | Retry(it) | AsyncPoll(it) | AsyncDone(it) => Some(it),
        _ => None,
    }
}

fn keywords(event: &Event) -> Map {
    match event {
        Event::TaskStart(task) if !task.is_handler => map! { "is_conditional" => false },
        Event::TaskDone(result) if result.status == Status::Failed => map! { "ignore_errors" => result.ignored },
        _ => Map::new(),
    }
}
