//! Turns a run's events into Ansible's text: on the terminal, in the log, and in `tree` and `junit` files.
//!
//! Everything leaves through [`Screen`](screen::Screen) or as a [masked](masking) value, so no secret does. This crate
//! does not know how tasks run.

mod awx;
mod default;
mod diff;
mod junit;
mod log;
mod masking;
mod minimal;
mod notices;
mod oneline;
pub mod options;
mod palette;
mod recap;
mod results;
mod screen;
mod tree;

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use churten_config::{Config, Overrides};
use churten_events::{Event, Reporter};
use churten_source::{Diagnostic, Result};
use churten_value::Map;

use screen::Screen;

/// One way of telling a run, which Ansible calls a callback.
trait Format: Send {
    fn show(&mut self, event: &Event, screen: &mut Screen);
}

/// Which formats a command wants.
#[derive(Clone, Debug, Default)]
pub struct Outputs<'a> {
    /// The name of the stdout callback. If it is not [ours](is_native_stdout), only warnings and errors are shown.
    pub stdout: &'a str,
    /// Whether `callbacks_enabled` counts, which it does not in an ad hoc command unless that is configured.
    pub with_others: bool,
    /// The folder that `--tree` names.
    pub tree: Option<PathBuf>,
    /// Whether `--check` is given.
    pub check_mode: bool,
    /// Some display options can be set by extra vars.
    pub extra_vars: Map,
}

/// Shows warnings, errors and messages from the start, and the rest of a run once [started](Report::start).
pub struct Report(Mutex<State>);

struct State {
    screen: Screen,
    formats: Vec<Box<dyn Format>>,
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
        Self::on(Screen::of_process(config))
    }

    /// Writes to streams that are no terminals.
    pub fn to_streams(config: &Config, out: Box<dyn Write + Send>, err: Box<dyn Write + Send>) -> Self {
        Self::on(Screen::new(config, out, err))
    }

    fn on(screen: Screen) -> Self {
        Self(Mutex::new(State { screen, formats: Vec::new() }))
    }

    pub fn start(&self, config: &Config, outputs: &Outputs) -> Result<()> {
        let (is_for_runner, stdout) = (outputs.stdout == awx::NAME, awx::text_format(outputs.stdout));
        let outputs = &Outputs { stdout: &stdout, ..outputs.clone() };
        let variable = |name: &str| Ok(outputs.extra_vars.get(name).cloned());
        let overrides = Overrides::variables(&variable);
        let is_enabled = |wanted: &str| {
            outputs.with_others && config.output.callbacks_enabled.iter().any(|name| short_name(name) == wanted)
        };
        let mut formats: Vec<Box<dyn Format>> = Vec::new();
        match short_name(outputs.stdout) {
            "default" => formats.push(Box::new(default::Standard::new(config, &overrides, outputs.check_mode)?)),
            "minimal" => formats.push(Box::new(minimal::Minimal::new(config)?)),
            "oneline" => formats.push(Box::new(oneline::OneLine)),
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
        self.state().formats = formats;
        Ok(())
    }

    /// Shows a warning or an error on standard error, once.
    pub fn notice(&self, notice: &Diagnostic) {
        self.state().screen.notice(notice, true);
    }

    /// Shows a line on standard output, such as one of `--list-tasks`.
    pub fn print(&self, text: &str) {
        self.state().screen.line(text, None);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reporter for Report {
    fn report(&self, event: &Event) {
        let State { screen, formats } = &mut *self.state();
        match event {
            Event::Notice(notice) => screen.notice(notice, true),
            Event::Message { verbosity, host, text } => screen.message(usize::from(*verbosity), host.as_deref(), text),
            Event::Banner(title) => screen.banner(title),
            Event::VariableChanged { host, name, value, task, origin } => {
                let place = origin.or(task.span).map(|span| format!(" at {span}")).unwrap_or_default();
                let (shown, kind) = (masking::masked(value).repr(), value.type_name());
                let text = format!("explain: [{host}] {name} = {shown} ({kind}), set by '{}'{place}", task.title());
                screen.line(&text, Some(palette::Hue::Verbose));
            }
            _ => formats.iter_mut().for_each(|format| format.show(event, screen)),
        }
    }

    fn flush(&self) {
        self.state().screen.flush();
    }
}
