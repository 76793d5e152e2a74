//! Turns a run's events into Ansible's text: on the terminal, in the log, and in `tree` and `junit` files.
//!
//! Everything leaves through [`Screen`](screen::Screen) or as a [masked](masking) value, so no secret does. This crate
//! does not know how tasks run.

mod awx;
mod default;
mod diff;
pub mod escapes;
mod junit;
mod log;
mod masking;
mod minimal;
mod notices;
mod oneline;
pub mod options;
mod palette;
mod plan;
mod recap;
mod results;
mod screen;
pub mod stdio;
mod tree;
mod watch;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use churten_config::{Config, Overrides};
use churten_events::{Event, Reporter};
use churten_source::{Category, Diagnostic, Result};
use churten_value::{Map, Text, bytes};

pub use masking::{Masked, masked};
pub use plan::{PlanFormat, PlanOutput};
use screen::Screen;
pub use watch::Watching;
use watch::{ChangesOnly, Live, Progress, TICK};

/// One way of telling a run, which Ansible calls a callback.
trait Format: Send {
    fn show(&mut self, event: &Event, screen: &mut Screen);

    /// Writes out what it has buffered itself.
    fn flush(&mut self, _screen: &mut Screen) {}

    /// Comes once, after the last playbook.
    fn finish(&mut self, _screen: &mut Screen) {}
}

/// Which formats a command wants.
#[derive(Clone, Debug, Default)]
pub struct Outputs<'a> {
    /// The name of the stdout callback. If it is not [ours](is_native_stdout), only warnings and errors are shown.
    pub stdout: &'a str,
    /// Whether `callbacks_enabled` counts, which it does not in an ad hoc command unless that is configured.
    pub with_others: bool,
    /// The directory that `--tree` names.
    pub tree: Option<PathBuf>,
    /// Whether `--check` is given.
    pub check_mode: bool,
    /// Some display options can be set by extra vars.
    pub extra_vars: Map,
    pub watching: Watching,
    /// With this, a plan is shown at the end, and there are no callbacks.
    pub plan: Option<PlanOutput>,
}

impl Outputs<'_> {
    /// Whether one of them may show the items' results once more, in a loop's summary.
    pub fn shows_loop_summaries(&self, config: &Config) -> bool {
        short_name(self.stdout) != "default" || self.tree.is_some() || !config.output.callbacks_enabled.is_empty()
    }

    fn stdout_format(&self, format: impl Format + 'static) -> Box<dyn Format> {
        if self.watching.changes_only { Box::new(ChangesOnly(format)) } else { Box::new(format) }
    }
}

/// Shows warnings, errors and messages from the start, and the rest of a run once [started](Report::start).
pub struct Report(Mutex<State>);

struct State {
    screen: Screen,
    formats: Vec<Box<dyn Format>>,
    live: Live,
    /// `Some` while there is a status line to keep up.
    progress: Option<Progress>,
    /// How many others are using the terminal.
    guests: usize,
}

/// Whether the stdout callback of this name is built in.
pub fn is_native_stdout(name: &str) -> bool {
    matches!(short_name(&awx::text_format(name)), "default" | "minimal" | "oneline")
}

/// Whether a name in `callbacks_enabled` is built in.
pub fn is_native(name: &str) -> bool {
    is_native_stdout(name) || matches!(short_name(name), "tree" | "junit")
}

fn short_name(name: &str) -> &str {
    name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("ansible.legacy.")).unwrap_or(name)
}

impl Report {
    /// Writes to the process's standard output and error.
    pub fn new(config: &Config) -> Self {
        let screen = Screen::new(config);
        Self(Mutex::new(State { screen, formats: Vec::new(), live: Live::default(), progress: None, guests: 0 }))
    }

    pub fn start(&self, config: &Config, outputs: &Outputs) -> Result<()> {
        if let Some(plan) = &outputs.plan {
            let mut formats = outputs.watching.formats()?;
            formats.insert(0, Box::new(plan::Collector::new(config, plan.clone())?));
            self.state().formats = formats;
            return Ok(());
        }
        let (is_for_runner, stdout) = (outputs.stdout == awx::NAME, awx::text_format(outputs.stdout));
        let outputs = &Outputs { stdout: &stdout, ..outputs.clone() };
        let variable = |name: &str| Ok(outputs.extra_vars.get(name).cloned());
        let overrides = Overrides::variables(&variable);
        let is_enabled = |wanted: &str| {
            outputs.with_others && config.output.callbacks_enabled.iter().any(|name| short_name(name) == wanted)
        };
        let mut formats: Vec<Box<dyn Format>> = Vec::new();
        match short_name(outputs.stdout) {
            "default" => {
                formats.push(outputs.stdout_format(default::Standard::new(config, &overrides, outputs.check_mode)?))
            }
            "minimal" => formats.push(outputs.stdout_format(minimal::Minimal::new(config)?)),
            "oneline" => formats.push(outputs.stdout_format(oneline::OneLine)),
            other if outputs.watching.changes_only => {
                let error = Diagnostic::error(format!("--changes-only does not work with the '{other}' callback"));
                return Err(error
                    .category(Category::Options)
                    .help("use the default, minimal or oneline stdout callback"));
            }
            _ => {}
        }
        if let Some(text) = formats.pop_if(|_| is_for_runner) {
            self.state().screen.runner = Some(awx::Channel::new(config)?);
            formats.push(Box::new(awx::Awx::new(text, config)));
        }
        if outputs.tree.is_some() || is_enabled("tree") {
            formats.push(Box::new(tree::Tree::new(config, outputs.tree.clone())?));
        }
        if is_enabled("junit") {
            formats.push(Box::new(junit::JUnit::new(config)?));
        }
        formats.extend(outputs.watching.formats()?);
        self.state().formats = formats;
        Ok(())
    }

    /// Sends all but a plan to standard error from now on.
    pub fn reserve_stdout(&self) {
        self.state().screen.is_out_reserved = true;
    }

    pub fn is_stdout_reserved(&self) -> bool {
        self.state().screen.is_out_reserved
    }

    /// Keeps a status line at the bottom of the terminal, if there is one, until the run is [finished](Report::finish).
    pub fn show_progress(self: &Arc<Self>) {
        let mut state = self.state();
        if !state.screen.can_redraw || state.screen.runner.is_some() {
            return;
        }
        let report = self.clone();
        let ticker = std::thread::Builder::new().spawn(move || {
            loop {
                std::thread::sleep(TICK);
                let State { screen, progress: Some(progress), guests, .. } = &mut *report.state() else { return };
                screen.set_status(progress.line().filter(|_| *guests == 0));
            }
        });
        state.progress = ticker.is_ok().then(Progress::new);
    }

    /// Shows on the status line that the host at `address` does not answer, for as long as this is called again.
    pub fn note_silence(&self, address: &str, length: std::time::Duration) {
        if let Some(progress) = &mut self.state().progress {
            progress.note_silence(address, length);
        }
    }

    /// Runs `work`, which writes to the terminal by itself, with the status line out of the way.
    pub fn lending_terminal<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut state = self.state();
        state.guests += 1;
        state.screen.set_status(None);
        drop(state);
        let result = work();
        self.state().guests -= 1;
        result
    }

    /// Ends the run: takes the status line away, shows the profile and closes the files.
    pub fn finish(&self) {
        let State { screen, formats, progress, .. } = &mut *self.state();
        *progress = None;
        screen.set_status(None);
        for mut format in formats.drain(..) {
            format.finish(screen);
            format.flush(screen);
        }
    }

    /// Shows a warning or an error on standard error, once.
    pub fn notice(&self, notice: &Diagnostic) {
        self.report(&Event::Notice(notice.clone()));
    }

    /// Shows a line on standard output, such as one of `--list-tasks`.
    pub fn print(&self, text: impl Into<Masked>) {
        self.state().screen.line(text, None);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reporter for Report {
    fn report(&self, event: &Event) {
        let state = &mut *self.state();
        match event {
            Event::Output { host, is_stderr, bytes } => {
                for line in state.live.add(host, *is_stderr, bytes) {
                    state.output(host, *is_stderr, &line);
                }
                return;
            }
            Event::ItemDone(result) | Event::TaskDone(result) | Event::Retry(result) => {
                for (is_stderr, line) in state.live.end(&result.host) {
                    state.output(&result.host, is_stderr, &line);
                }
            }
            _ => {}
        }
        state.show(event);
    }

    fn flush(&self) {
        let State { screen, formats, .. } = &mut *self.state();
        formats.iter_mut().for_each(|format| format.flush(screen));
        screen.flush();
    }
}

impl State {
    /// One whole line of a command's output. Formats hear of output in this shape only.
    fn output(&mut self, host: &Text, is_stderr: bool, line: &str) {
        self.screen.line(format!("{host} {} {line}", if is_stderr { '!' } else { '|' }), None);
        self.show(&Event::Output { host: host.clone(), is_stderr, bytes: bytes::encode(line).into_owned() });
    }

    fn show(&mut self, event: &Event) {
        let Self { screen, formats, progress, .. } = self;
        if let Some(progress) = progress {
            progress.note(event);
            if matches!(event, Event::HostStart { task, .. } if task.is_builtin("pause")) {
                screen.set_status(None);
            }
        }
        match event {
            Event::Notice(notice) => screen.notice(notice, true),
            Event::Message { verbosity, host, text } => screen.message(usize::from(*verbosity), host.as_deref(), text),
            Event::Banner(title) => screen.banner(title.as_str()),
            Event::VariableChanged { host, name, value, task, origin } => {
                let place = origin.or(task.span).map(|span| masked_format!(" at {}", span)).unwrap_or_default();
                let (shown, kind) = (masking::masked(value).repr(), value.type_name());
                let text = masked_format!(
                    "explain: [{}] {} = {} ({kind}), set by '{}'{place}",
                    host,
                    name,
                    shown,
                    task.title()
                );
                screen.line(&text, Some(palette::Hue::Verbose));
            }
            _ => {}
        }
        formats.iter_mut().for_each(|format| format.show(event, screen));
    }
}
