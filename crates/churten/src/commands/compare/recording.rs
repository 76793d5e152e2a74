//! One engine's run, as far as a comparison needs it. It is made of events as `--events` writes them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use churten_events::{Event, Reporter, TaskResult};
use churten_playbook::builtin_name;
use churten_source::{Diagnostic, Result, Span};
use churten_value::{Map, Text, Value, bytes, json, map};
use jiff::Timestamp;

#[derive(Default)]
pub struct Recording {
    /// Each host's tasks, in order.
    pub hosts: BTreeMap<Text, Vec<TaskRun>>,
    /// The first playbook's.
    pub directory: Option<Text>,
    /// The times of its first and its last event.
    pub period: Option<(Timestamp, Timestamp)>,
    /// Whether each playbook has come to its recap.
    pub is_whole: bool,
    /// The items of the loop that each host is at.
    items: BTreeMap<Text, Vec<Part>>,
}

/// One time that a task ran on one host.
pub struct TaskRun {
    pub task: Task,
    pub whole: Part,
    pub items: Vec<Part>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Task {
    /// From the playbook's directory, if it is below that.
    pub path: Text,
    pub line: i64,
    pub title: Text,
    /// A builtin's short name, or a full name.
    pub action: Text,
}

/// The result of a task, or of one of its items.
pub struct Part {
    /// `ok`, `changed`, `skipped`, `failed` or `unreachable`.
    pub status: Text,
    pub is_ignored: bool,
    pub delegate: Option<Text>,
    pub result: Map,
    /// The rendered arguments, where they are known.
    pub args: Option<Map>,
    /// Paths in `result` that the events have left out.
    pub omitted: Vec<Text>,
    pub used_python: bool,
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |cause: String| Diagnostic::error(format!("cannot compare {}{cause}", path.display()));
        let contents = std::fs::read(path).map_err(|error| refuse(format!(": {error}")))?;
        let mut recording = Self::default();
        let text = bytes::decode(&contents);
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            match json::parse(line) {
                Ok(event) if event.get("event").is_some() => recording.add(&event),
                _ if line.trim().is_empty() => {}
                _ => return Err(refuse(format!(":{}: it is not an event", index + 1)).help("give what --events wrote")),
            }
        }
        if !recording.is_whole {
            return Err(refuse(": its run did not come to a recap".to_owned()));
        }
        Ok(recording)
    }

    pub fn add(&mut self, event: &Value) {
        let text = |name| event.get(name).map(Value::to_text).unwrap_or_default();
        if let Ok(time) = text("time").parse::<Timestamp>() {
            self.period = Some((self.period.map_or(time, |(first, _)| first), time));
        }
        match text("event").as_str() {
            "playbook_start" => {
                self.is_whole = false;
                self.directory.get_or_insert_with(|| churten_pystd::path::dirname(&text("path")).into());
            }
            "recap" => self.is_whole = true,
            "item_done" => self.items.entry(text("host")).or_default().push(Part::of(event)),
            "task_done" => {
                let task = self.task(event.get("task").unwrap_or(&Value::None));
                let items = self.items.remove(&text("host")).unwrap_or_default();
                self.hosts.entry(text("host")).or_default().push(TaskRun { task, whole: Part::of(event), items });
            }
            _ => {}
        }
    }

    fn task(&self, fields: &Value) -> Task {
        let given = |name| fields.get(name).filter(|value| value.is_truthy()).map(Value::to_text);
        let action = Text::from(builtin_name(&given("action").unwrap_or_default()));
        let name = given("name").unwrap_or_else(|| action.clone());
        let path = given("path").unwrap_or_default();
        let below =
            self.directory.as_ref().and_then(|directory| path.strip_prefix(directory.as_str())?.strip_prefix('/'));
        Task {
            path: below.map_or_else(|| path.clone(), Text::from),
            line: fields.get("line").and_then(Value::as_int).unwrap_or(0),
            title: given("role").map_or_else(|| name.clone(), |role| format!("{role} : {name}").into()),
            action,
        }
    }
}

impl Part {
    fn of(event: &Value) -> Self {
        let is_true = |name| event.get(name).is_some_and(Value::is_truthy);
        let status = event.get("status").map(Value::to_text).unwrap_or_default();
        Self {
            status: if status == "ok" && is_true("changed") { "changed".into() } else { status },
            is_ignored: is_true("ignored"),
            delegate: event.get("delegate").and_then(Value::as_text).cloned(),
            result: event.get("result").and_then(Value::as_map).cloned().unwrap_or_default(),
            args: event.get("args").and_then(Value::as_map).cloned(),
            omitted: event.get("omitted").into_iter().flat_map(Value::as_items).map(Value::to_text).collect(),
            used_python: is_true("python_seconds"),
        }
    }

    pub fn is_failure(&self) -> bool {
        self.status == "failed" || self.status == "unreachable"
    }
}

/// Records churten's own run.
#[derive(Default)]
pub struct Listener(Mutex<Recording>);

impl Listener {
    pub fn take(&self) -> Recording {
        std::mem::take(&mut self.recording())
    }

    fn recording(&self) -> MutexGuard<'_, Recording> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reporter for Listener {
    fn report(&self, event: &Event) {
        let fields = match event {
            Event::PlaybookStart { path } => map! { "event" => "playbook_start", "path" => path },
            Event::ItemDone(result) => of_result(result).with("event", "item_done"),
            Event::TaskDone(result) => of_result(result).with("event", "task_done"),
            Event::Recap(_) => map! { "event" => "recap" },
            _ => return,
        };
        self.recording().add(&fields.with("time", Timestamp::now().to_string()).into());
    }
}

fn of_result(result: &TaskResult) -> Map {
    let task = &result.task;
    let described = map! {
        "name" => &task.name,
        "role" => task.role.as_ref(),
        "action" => task.resolved_action.as_ref().unwrap_or(&task.action),
        "path" => task.span.map(Span::path),
        "line" => task.span.map(Span::line),
    };
    let mut values = result.values.clone();
    if result.is_loop_summary {
        values.remove("results");
    }
    map! {
        "host" => &result.host,
        "delegate" => result.delegate.as_ref().map(|delegate| &delegate.name),
        "task" => described,
        "status" => result.status.name(),
        "changed" => result.changed,
        "ignored" => result.ignored,
        "result" => values,
        "args" => (!result.args.is_empty()).then(|| result.args.clone()),
        "python_seconds" => result.python_duration.as_secs_f64(),
    }
}
