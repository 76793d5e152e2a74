//! The `default` callback: what `ansible-playbook` prints.

use std::path::Path;

use churten_config::{Config, Overrides};
use churten_events::{Detail, Event, PlayInfo, Recap, Status, TaskInfo, TaskKind, TaskResult};
use churten_source::Result;
use churten_value::{Text, Value};

use crate::diff::Diff;
use crate::log::Level;
use crate::masking::Masked;
use crate::options::{Display, Results};
use crate::palette::Hue;
use crate::results::{essentials, replay_mark, written_arguments};
use crate::screen::Screen;
use crate::{Format, masked_format, recap};

pub(crate) struct Standard {
    display: Display,
    results: Results,
    diff_context: usize,
    shows_arguments: bool,
    is_dry_run: bool,
    is_lockstep: bool,
    /// The task whose banner is the latest on the screen.
    last_banner: Option<u64>,
}

impl Format for Standard {
    fn show(&mut self, event: &Event, screen: &mut Screen) {
        match event {
            Event::PlaybookStart { path } => self.playbook_start(path, screen),
            Event::PlayStart(play) => self.play_start(play, screen),
            Event::NoHostsMatched => screen.line(Masked::already("skipping: no hosts matched"), Some(Hue::Skip)),
            Event::NoHostsRemaining => screen.banner(Masked::already("NO MORE HOSTS LEFT")),
            Event::TaskStart(task) if self.is_lockstep && self.display.ok_hosts && self.display.skipped_hosts => {
                self.banner(task, screen);
            }
            Event::HostStart { host, task } if self.display.per_host_start => {
                screen.line(format!(" [started {} on {host}]", describe(task)), Some(Hue::Ok));
            }
            Event::ItemDone(result) => self.result(result, true, screen),
            Event::TaskDone(result) => self.result(result, false, screen),
            Event::Diff(result) => self.diff(result, screen),
            Event::Retry(result) => self.retry(result, screen),
            Event::AsyncPoll(result) | Event::AsyncDone(result) => {
                screen.line(job_line(result, matches!(event, Event::AsyncDone(_))), Some(Hue::Debug));
            }
            Event::Included { what, hosts, item_label, .. } if self.display.included_hosts => {
                let hosts = hosts.iter().map(Text::as_str).collect::<Vec<_>>().join(", ");
                let label = item_label.iter().find(|label| label.is_truthy());
                let item = label.map(|label| masked_format!(" => (item={})", label)).unwrap_or_default();
                screen.line(masked_format!("included: {} for {}{item}", what, hosts), Some(Hue::Included));
            }
            Event::Notified { handler, host } if screen.verbosity > 1 => {
                screen.parts(&[(
                    masked_format!("NOTIFIED HANDLER {} for {}", handler.title(), host),
                    Some(Hue::Verbose),
                )]);
            }
            Event::Recap(recap) => self.recap(recap, screen),
            _ => {}
        }
    }
}

impl Standard {
    pub fn new(config: &Config, overrides: &Overrides, check_mode: bool) -> Result<Self> {
        let display = Display::resolve(config, overrides)?;
        Ok(Self {
            is_dry_run: check_mode && display.check_mode_markers,
            display,
            results: Results::resolve(config, overrides)?,
            diff_context: config.output.diff_context,
            shows_arguments: config.output.display_args,
            is_lockstep: true,
            last_banner: None,
        })
    }

    fn playbook_start(&self, path: &Path, screen: &mut Screen) {
        if screen.verbosity > 1 {
            screen.banner(format!("PLAYBOOK: {}", path.file_name().unwrap_or_default().display()));
        }
        if self.is_dry_run {
            screen.banner("DRY RUN");
        }
    }

    fn play_start(&mut self, play: &PlayInfo, screen: &mut Screen) {
        self.is_lockstep = play.is_lockstep();
        self.last_banner = None;
        let marker = self.marker(play.check_mode);
        match play.name.trim() {
            "" => screen.banner(format!("PLAY{marker}")),
            name => screen.banner(masked_format!("PLAY [{}]{marker}", name)),
        }
    }

    fn marker(&self, check_mode: bool) -> &'static str {
        if check_mode && self.display.check_mode_markers { " [CHECK MODE]" } else { "" }
    }

    fn banner(&mut self, task: &TaskInfo, screen: &mut Screen) {
        let heading = if task.is_handler { "RUNNING HANDLER" } else { "TASK" };
        let arguments =
            if self.shows_arguments && !task.no_log { format!(" {}", written_arguments(task)) } else { String::new() };
        screen.banner(masked_format!(
            "{heading} [{}{}]{}",
            task.title().trim(),
            arguments,
            self.marker(task.check_mode)
        ));
        if screen.verbosity > 1 {
            task_path(task, screen);
        }
        self.last_banner = Some(task.id);
    }

    fn banner_if_missing(&mut self, task: &TaskInfo, screen: &mut Screen) {
        if self.last_banner != Some(task.id) {
            self.banner(task, screen);
        }
    }

    fn result(&mut self, result: &TaskResult, is_item: bool, screen: &mut Screen) {
        let is_include = result.task.kind == TaskKind::Include;
        let is_shown = match result.status {
            Status::Ok if is_include => !is_item,
            Status::Ok => result.changed || self.display.ok_hosts,
            Status::Skipped => self.display.skipped_hosts,
            Status::Failed | Status::Unreachable => true,
        };
        if is_shown {
            self.banner_if_missing(&result.task, screen);
        }
        screen.notices_of(result, self.display.failed_stderr);
        let item = is_item.then(|| item_label(result));
        match result.status {
            _ if !is_shown => {}
            Status::Ok if is_include || result.is_loop_summary => {}
            Status::Ok | Status::Skipped => self.success(result, item, screen),
            Status::Failed | Status::Unreachable => self.failure(result, item, screen),
        }
    }

    fn success(&self, result: &TaskResult, item: Option<Masked>, screen: &mut Screen) {
        let is_skipped = result.status == Status::Skipped;
        let (mut line, hue) = match result.changed {
            _ if is_skipped => (masked_format!("skipping: [{}]", &result.host), Hue::Skip),
            true => (masked_format!("changed: [{}]", host_label(result)), Hue::Changed),
            false => (masked_format!("ok: [{}]", host_label(result)), Hue::Ok),
        };
        line += Masked::already(replay_mark(result));
        if let Some(item) = item {
            line += masked_format!(" => (item={item}){}", if is_skipped { " " } else { "" });
        }
        if is_detailed(result, screen.verbosity > 0) {
            line += masked_format!(" => {}", self.values(result, screen));
        }
        screen.line(&line, Some(hue));
    }

    fn failure(&self, result: &TaskResult, item: Option<Masked>, screen: &mut Screen) {
        let (host, values) = (Masked::from(host_label(result)), self.values(result, screen));
        let mark = replay_mark(result);
        let (line, hue) = match (&item, result.status) {
            (Some(item), _) => (masked_format!("failed: [{host}]{mark} (item={item}) => {values}"), Hue::Error),
            (None, Status::Unreachable) => {
                (masked_format!("fatal: [{host}]{mark}: UNREACHABLE! => {values}"), Hue::Unreachable)
            }
            (None, _) => (masked_format!("fatal: [{host}]{mark}: FAILED! => {values}"), Hue::Error),
        };
        let is_failed_task = item.is_none() && result.status == Status::Failed;
        // A loop's items have told of their failures, yet Ansible sums them up for `debug`.
        if !(is_failed_task && result.is_loop_summary) || result.task.is_builtin("debug") {
            if is_failed_task && self.display.task_path_on_failure && screen.verbosity < 2 {
                task_path(&result.task, screen);
            }
            screen.emit(&line, Some(hue), self.display.failed_stderr, Level::Info);
        }
        if result.ignored && item.is_none() {
            screen.line(Masked::already("...ignoring"), Some(Hue::Skip));
        }
    }

    fn values(&self, result: &TaskResult, screen: &Screen) -> Masked {
        self.results.write(&essentials(result), result.detail, None, screen)
    }

    fn diff(&mut self, result: &TaskResult, screen: &mut Screen) {
        let Some(diffs) = result.values.get("diff").filter(|_| result.changed) else { return };
        let diff = Diff::new(diffs, &self.results, self.diff_context, screen);
        if !diff.is_empty() {
            self.banner_if_missing(&result.task, screen);
            diff.show(screen);
        }
    }

    fn retry(&self, result: &TaskResult, screen: &mut Screen) {
        let count = |key: &str| result.values.get(key).and_then(Value::as_int).unwrap_or(0);
        let (host, left) = (host_label(result), count("retries") - count("attempts"));
        let mut line = masked_format!("FAILED - RETRYING: [{}]: {} ({left} retries left).", host, result.task.title());
        if is_detailed(result, screen.verbosity > 2) {
            line += masked_format!("Result was: {}", self.results.write(&result.values, result.detail, None, screen));
        }
        screen.line(&line, Some(Hue::Debug));
    }

    fn recap(&self, recap: &Recap, screen: &mut Screen) {
        recap::show_counts(recap, screen);
        if self.display.custom_stats && !recap.custom.is_empty() {
            recap::show_custom(recap, &self.results, screen);
        }
        if self.is_dry_run {
            screen.banner("DRY RUN");
        }
    }
}

fn is_detailed(result: &TaskResult, is_verbose: bool) -> bool {
    result.detail == Detail::Always || (result.detail == Detail::WhenVerbose && is_verbose)
}

fn host_label(result: &TaskResult) -> String {
    let Some(delegate) = result.delegate.as_ref().filter(|delegate| delegate.name != result.host) else {
        return result.host.to_string();
    };
    match delegate.address.as_ref().filter(|address| **address != delegate.name) {
        Some(address) => format!("{} -> {}({address})", result.host, delegate.name),
        None => format!("{} -> {}", result.host, delegate.name),
    }
}

fn item_label(result: &TaskResult) -> Masked {
    match result.item_label.as_ref().or(result.values.get("item")) {
        _ if result.no_log => Masked::already("(censored due to no_log)"),
        label => label.unwrap_or(&Value::None).into(),
    }
}

fn task_path(task: &TaskInfo, screen: &mut Screen) {
    if let Some(span) = task.span {
        screen
            .line(masked_format!("task path: {}:{}", span.path().display().to_string(), span.line()), Some(Hue::Debug));
    }
}

fn describe(task: &TaskInfo) -> String {
    format!("{}: {}", if task.is_handler { "HANDLER" } else { "TASK" }, task.title())
}

fn job_line(result: &TaskResult, has_ended: bool) -> Masked {
    let member = |key: &str| {
        let of_job = || result.values.get("async_result")?.get(key);
        result.values.get(key).or_else(of_job).unwrap_or(&Value::None)
    };
    let job = masked_format!("on {}: jid={}", &result.host, Masked::already(member("ansible_job_id").to_string()));
    match result.status {
        _ if !has_ended => {
            let (started, finished) = (member("started"), member("finished"));
            masked_format!("ASYNC POLL {job} started={started} finished={finished}")
        }
        Status::Ok | Status::Skipped => masked_format!("ASYNC OK {job}"),
        Status::Failed | Status::Unreachable => masked_format!("ASYNC FAILED {job}"),
    }
}
