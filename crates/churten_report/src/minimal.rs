//! The `minimal` callback: what an ad hoc command prints.

use churten_config::{Config, Overrides};
use churten_events::{Event, Status, TaskResult};
use churten_source::Result;

use crate::diff::Diff;
use crate::options::Results;
use crate::palette::Hue;
use crate::results::{essentials, is_command, member, replay_mark, return_code};
use crate::screen::Screen;
use crate::{Format, masked_format};

pub(crate) struct Minimal {
    results: Results,
    diff_context: usize,
}

impl Format for Minimal {
    fn show(&mut self, event: &Event, screen: &mut Screen) {
        match event {
            Event::TaskDone(result) => self.result(result, screen),
            Event::ItemDone(result) => result.notices.iter().for_each(|notice| screen.notice(notice, true)),
            Event::Diff(result) => {
                if let Some(diffs) = result.values.get("diff").filter(|diffs| diffs.is_truthy()) {
                    Diff::new(diffs, &self.results, self.diff_context, screen).show(screen);
                }
            }
            _ => {}
        }
    }
}

impl Minimal {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self { results: Results::resolve(config, &Overrides::NONE)?, diff_context: config.output.diff_context })
    }

    fn result(&self, result: &TaskResult, screen: &mut Screen) {
        screen.notices_of(result, false);
        let (word, hue) = verdict(result);
        let (host, mark) = (&result.host, replay_mark(result));
        let line = if result.status == Status::Skipped {
            masked_format!("{} | {word}{mark}", host)
        } else if shows_output(result) {
            let output = ["stdout", "stderr", "msg"].map(|key| member(result, key)).concat();
            let word = word.trim_end_matches('!');
            masked_format!("{} | {word}{mark} | rc={} >>\n{}\n", host, return_code(result), output)
        } else {
            let is_abridged = result.status == Status::Ok && result.task.is_builtin("debug");
            let values = if is_abridged { essentials(result) } else { result.values.clone() };
            masked_format!("{} | {word}{mark} => {}", host, self.results.write(&values, result.detail, Some(4), screen))
        };
        screen.line(&line, Some(hue));
    }
}

pub(crate) fn verdict(result: &TaskResult) -> (&'static str, Hue) {
    match result.status {
        Status::Ok if result.changed => ("CHANGED", Hue::Changed),
        Status::Ok => ("SUCCESS", Hue::Ok),
        Status::Skipped => ("SKIPPED", Hue::Skip),
        Status::Failed => ("FAILED!", Hue::Error),
        Status::Unreachable => ("UNREACHABLE!", Hue::Unreachable),
    }
}

/// Whether a program ran to its end, so that its output says more than the whole result would.
pub(crate) fn shows_output(result: &TaskResult) -> bool {
    is_command(&result.task)
        && match result.status {
            Status::Ok => !result.values.contains_key("ansible_job_id"),
            Status::Failed => !result.values.contains_key("module_stderr"),
            Status::Skipped | Status::Unreachable => false,
        }
}
