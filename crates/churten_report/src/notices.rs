//! Warnings and errors, each shown once.

use std::collections::HashSet;

use churten_events::TaskResult;
use churten_source::{Diagnostic, Severity, Source, Span};

use crate::log::Level;
use crate::masked_format;
use crate::masking::Masked;
use crate::palette::Hue;
use crate::screen::Screen;

// Upstream's `data_tagging_controller` target matches on these words.
const HOW_TO_SILENCE: &str =
    "Deprecation warnings can be disabled by setting `deprecation_warnings=False` in ansible.cfg.";

pub(crate) struct Shown {
    seen: HashSet<(Severity, String, Option<Span>)>,
    wants_deprecations: bool,
}

impl Shown {
    pub fn new(wants_deprecations: bool) -> Self {
        Self { seen: HashSet::new(), wants_deprecations }
    }
}

impl Screen {
    pub fn notice(&mut self, notice: &Diagnostic, to_stderr: bool) {
        self.notice_quoting(notice, to_stderr, 0);
    }

    fn notice_quoting(&mut self, notice: &Diagnostic, to_stderr: bool, lines_above: usize) {
        let (heading, hue, level) = match notice.severity {
            Severity::Deprecation if !self.shown.wants_deprecations => return,
            Severity::Deprecation => ("DEPRECATION WARNING", Hue::Deprecate, Level::Info),
            Severity::Warning => ("WARNING", Hue::Warn, Level::Warning),
            Severity::Error => ("ERROR", Hue::Error, Level::Error),
        };
        if !self.shown.seen.insert((notice.severity, notice.message.clone(), notice.span)) {
            return;
        }
        if notice.severity == Severity::Deprecation {
            self.warn(HOW_TO_SILENCE.to_owned());
        }
        let text = masked_format!("[{heading}]: {}\n{}", notice.message.trim(), context(notice, lines_above));
        let text = text.trim_end();
        let ending = if text.contains('\n') { "\n\n" } else { "\n" };
        self.as_notice_event(notice.severity, |screen| {
            screen.emit(Masked::already(format!("{text}{ending}")), Some(hue), to_stderr, level)
        });
    }

    /// The warnings of a result, and why it failed.
    pub fn notices_of(&mut self, result: &TaskResult, error_to_stderr: bool) {
        result.notices.iter().for_each(|notice| self.notice(notice, true));
        if let Some(error) = &result.error {
            let error = error.clone().at(result.task.span);
            let error = if error.message.starts_with("Task failed") { error } else { error.context("Task failed") };
            // A task as a whole is shown with what leads up to it, as in Ansible.
            self.notice_quoting(&error, error_to_stderr, if error.span == result.task.span { 2 } else { 0 });
        }
    }
}

/// Scripts that sort warnings by their place look for Ansible's `Origin:` line. So does ansible-lint under an error, which
/// it gets from a command of Ansible's name.
fn context(notice: &Diagnostic, lines_above: usize) -> Masked {
    let is_read_by_tools = notice.severity != Severity::Error || Source::shows_whole_paths();
    Masked::already(match notice.render_origin().filter(|_| is_read_by_tools) {
        Some(origin) => format!("Origin: {origin}\n{}", notice.render_details(false, lines_above)),
        None => notice.render_context(false, lines_above),
    })
}
