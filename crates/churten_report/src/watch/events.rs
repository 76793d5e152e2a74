//! `--events`: every event as a line of JSON. `docs/watching.md` describes them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, Metadata, OpenOptions, Permissions, TryLockError};
use std::io::{self, BufWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use churten_events::{Counts, Event, TaskInfo, TaskResult};
use churten_source::{Category, Diagnostic, Result, Severity, Span};
use churten_value::{Map, Text, Value, bytes, json, map};

use super::growing::{GrowingVariables, drop_all_items};
use crate::Format;
use crate::masking::masked;
use crate::screen::Screen;

/// Goes up when a field is removed or changes its meaning.
const VERSION: i64 = 1;

const FIRST_BYTES: &[u8] = br#"{"event": "run_start""#;

pub(super) struct EventFile {
    path: PathBuf,
    /// `None` after a write has failed.
    file: Option<BufWriter<File>>,
    growing: GrowingVariables,
    /// The variables that the items of each host's running loop went without.
    omitted_in_loop: BTreeMap<Text, BTreeSet<Text>>,
}

impl EventFile {
    pub fn create(path: &Path) -> Result<Self> {
        let mut events = Self {
            path: path.to_owned(),
            file: None,
            growing: GrowingVariables::default(),
            omitted_in_loop: BTreeMap::new(),
        };
        let opened = take_over(path).and_then(|file| {
            events.file = Some(BufWriter::new(file));
            events.write("run_start", &map! { "version" => VERSION })
        });
        opened.map_err(|cause| Diagnostic::error(events.complaint(&cause)).category(Category::Options))?;
        Ok(events)
    }

    fn write(&mut self, name: &str, fields: &Map) -> io::Result<()> {
        let mut record = map! { "event" => name, "time" => format!("{:.6}", jiff::Timestamp::now()) };
        record.update(fields);
        let line = json::to_string(&record.into(), &json::Style::default());
        self.file.as_mut().map_or(Ok(()), |file| writeln!(file, "{line}"))
    }

    /// A result's fields, without what would make the file grow faster than the run.
    fn of_finished(&mut self, result: &TaskResult, is_item: bool) -> Map {
        let (host, mut values) = (&result.host, result.values.clone());
        let mut omitted = Vec::new();
        if result.task.is_builtin("set_fact") {
            omitted = self.growing.thin_out(host, &mut values, is_item);
        }
        if is_item && !omitted.is_empty() {
            self.omitted_in_loop.entry(host.clone()).or_default().extend(omitted.iter().cloned());
        } else if !is_item && let Some(names) = self.omitted_in_loop.remove(host) {
            let last = self.growing.after_loop(host, names.into_iter());
            values.extend((!last.is_empty()).then_some(("ansible_facts", last)));
        }
        let mut omitted: Vec<Text> = omitted.iter().map(|name| format!("ansible_facts.{name}").into()).collect();
        omitted.extend(drop_all_items(&mut values));
        let mut fields = of_result_with(result, values);
        fields.extend((!omitted.is_empty()).then(|| ("omitted", safe(omitted))));
        fields
    }

    fn write_omitted_variables(&mut self) -> io::Result<()> {
        for (host, name, value) in self.growing.take_unwritten() {
            self.write("variable", &map! { "host" => safe(host), "name" => safe(name), "value" => safe(value) })?;
        }
        Ok(())
    }

    fn complaint(&self, cause: &io::Error) -> String {
        format!("cannot write events to '{}': {cause}", self.path.display())
    }

    /// A run is not stopped halfway for the sake of its record.
    fn check(&mut self, written: io::Result<()>, screen: &mut Screen) {
        if let Err(cause) = written {
            self.file = None;
            screen.warn(self.complaint(&cause));
        }
    }
}

/// Empties an earlier file of events, and makes it private, since results hold whatever hosts returned. Any other file
/// is left as it is: `--events site.yml` is easily typed in the belief that the flag takes no value.
fn take_over(path: &Path) -> io::Result<File> {
    if let Ok(found) = path.metadata() {
        if let Some(stream) = standard_stream_to(&found) {
            return Ok(stream);
        }
        // The mode of a pipe or a device is not ours to change.
        if !found.is_file() {
            return OpenOptions::new().write(true).open(path);
        }
    }
    let file = OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path)?;
    let mut start = Vec::new();
    (&file).take(FIRST_BYTES.len() as u64).read_to_end(&mut start)?;
    if !start.is_empty() && start != FIRST_BYTES {
        return Err(io::Error::other("it is some other file, which is left as it is"));
    }
    if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        return Err(io::Error::other("another run is using it"));
    }
    file.set_permissions(Permissions::from_mode(0o600))?;
    file.set_len(0)?;
    Ok(file)
}

/// Standard output or error, if it leads to a regular file that is `target`, as `/dev/stdout` may.
fn standard_stream_to(target: &Metadata) -> Option<File> {
    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_target = |found: Metadata| found.is_file() && (found.dev(), found.ino()) == (target.dev(), target.ino());
    streams.into_iter().flatten().map(File::from).find(|stream| stream.metadata().is_ok_and(is_target))
}

impl Format for EventFile {
    fn show(&mut self, event: &Event, screen: &mut Screen) {
        let (name, fields) = match event {
            Event::Message { verbosity, .. } if usize::from(*verbosity) > screen.verbosity => return,
            Event::ItemDone(result) => ("item_done", self.of_finished(result, true)),
            Event::TaskDone(result) => ("task_done", self.of_finished(result, false)),
            Event::Recap(_) => {
                let written = self.write_omitted_variables();
                self.check(written, screen);
                describe(event)
            }
            _ => describe(event),
        };
        let written = self.write(name, &fields);
        self.check(written, screen);
    }

    fn flush(&mut self, screen: &mut Screen) {
        let written = self.file.as_mut().map_or(Ok(()), Write::flush);
        self.check(written, screen);
    }

    fn finish(&mut self, screen: &mut Screen) {
        let written = self.write_omitted_variables().and_then(|()| self.write("run_end", &Map::new()));
        self.check(written, screen);
    }
}

/// Anything that a user wrote or a host returned. Our own words and numbers are left alone, whatever the secrets are.
fn safe(value: impl Into<Value>) -> Value {
    finite(&masked(&value.into()))
}

/// JSON has no spelling for NaN and infinity, so they become text.
fn finite(value: &Value) -> Value {
    match value {
        Value::Float(number) if !number.is_finite() => value.to_text().into(),
        Value::List(items) => items.iter().map(finite).collect(),
        Value::Map(members) => Value::Map(members.iter().map(|(key, member)| (key, finite(member))).collect()),
        _ => value.clone(),
    }
}

fn describe(event: &Event) -> (&'static str, Map) {
    match event {
        Event::PlaybookStart { path } => ("playbook_start", map! { "path" => safe(path) }),
        Event::PlayStart(play) => {
            let fields = map! { "id" => play.id, "name" => safe(&play.name), "strategy" => play.strategy, "check_mode" => play.check_mode };
            ("play_start", map! { "play" => placed(fields, play.span), "hosts" => safe(play.hosts.clone()) })
        }
        Event::NoHostsMatched => ("no_hosts_matched", Map::new()),
        Event::NoHostsRemaining => ("no_hosts_remaining", Map::new()),
        Event::VarsPrompt { name, .. } => ("vars_prompt", map! { "name" => safe(name) }),
        Event::TaskStart(task) => ("task_start", map! { "task" => of_task(task) }),
        Event::HostStart { host, task } => ("host_start", map! { "host" => safe(host), "task" => of_task(task) }),
        Event::ItemDone(result) => ("item_done", of_result(result)),
        Event::TaskDone(result) => ("task_done", of_result(result)),
        Event::Retry(result) => ("retry", of_result(result)),
        Event::AsyncPoll(result) => ("async_poll", of_result(result)),
        Event::AsyncDone(result) => ("async_done", of_result(result)),
        Event::Diff(result) => (
            "diff",
            map! { "host" => safe(&result.host), "task" => of_task(&result.task), "diff" => safe(result.values.get("diff")) },
        ),
        Event::Output { host, is_stderr, bytes: line } => {
            let stream = if *is_stderr { "stderr" } else { "stdout" };
            ("output", map! { "host" => safe(host), "stream" => stream, "line" => bytes::decode(line) })
        }
        Event::Included { task, what, hosts, .. } => {
            ("included", map! { "task" => of_task(task), "what" => safe(what), "hosts" => safe(hosts.clone()) })
        }
        Event::Notified { handler, host } => ("notified", map! { "host" => safe(host), "task" => of_task(handler) }),
        Event::PossiblyNotified { handler, host, .. } => {
            ("possibly_notified", map! { "host" => safe(host), "task" => of_task(handler) })
        }
        Event::VariableChanged { host, name, value, task, .. } => (
            "variable_changed",
            map! { "host" => safe(host), "task" => of_task(task), "name" => safe(name), "value" => safe(value) },
        ),
        Event::Notice(notice) => ("notice", of_notice(notice)),
        Event::Message { host, text, .. } => ("message", map! { "host" => safe(host.as_ref()), "text" => safe(text) }),
        Event::Banner(title) => ("message", map! { "host" => Value::None, "text" => safe(title) }),
        Event::Recap(recap) => {
            let hosts: Map = recap.hosts.iter().map(|(host, counts)| (safe(host), of_counts(counts))).collect();
            ("recap", map! { "hosts" => hosts, "custom" => safe(Map::from_iter(recap.custom.clone())) })
        }
    }
}

fn placed(fields: Map, span: Option<Span>) -> Map {
    fields.with("path", safe(span.map(Span::path))).with("line", span.map(Span::line))
}

fn of_task(task: &TaskInfo) -> Map {
    let fields = map! {
        "id" => task.id,
        "name" => safe(&task.name),
        "role" => safe(task.role.as_ref()),
        "action" => safe(task.resolved_action.as_ref().unwrap_or(&task.action)),
        "handler" => task.is_handler,
    };
    placed(fields, task.span)
}

fn of_result(result: &TaskResult) -> Map {
    of_result_with(result, result.values.clone())
}

fn of_result_with(result: &TaskResult, mut values: Map) -> Map {
    if result.is_loop_summary {
        values.remove("results");
    }
    map! {
        "host" => safe(&result.host),
        "delegate" => safe(result.delegate.as_ref().map(|delegate| &delegate.name)),
        "task" => of_task(&result.task),
        "status" => result.status.name(),
        "changed" => result.changed,
        "ignored" => result.ignored,
        "replayed" => result.is_replayed,
        "item" => safe(result.item_label.as_ref().filter(|_| !result.no_log)),
        "result" => safe(values),
        "error" => result.error.as_ref().map(of_notice),
        "notices" => result.notices.iter().map(of_notice).collect::<Value>(),
        "seconds" => result.duration.as_secs_f64(),
        "python_seconds" => result.python_duration.as_secs_f64(),
    }
}

fn of_notice(notice: &Diagnostic) -> Map {
    let severity = match notice.severity {
        Severity::Deprecation => "deprecation",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    placed(map! { "severity" => severity, "message" => safe(&notice.message) }, notice.span)
}

fn of_counts(counts: &Counts) -> Map {
    let Counts { ok, changed, unreachable, failed, skipped, rescued, ignored } = *counts;
    map! {
        "ok" => ok,
        "changed" => changed,
        "unreachable" => unreachable,
        "failed" => failed,
        "skipped" => skipped,
        "rescued" => rescued,
        "ignored" => ignored,
    }
}
