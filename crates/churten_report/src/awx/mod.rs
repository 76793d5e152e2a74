//! The job events of ansible-runner and AWX, as their `awx_display` callback makes them.
//!
//! The text is that of another format, the one that was configured before the runner put its own in its place.

mod channel;

use std::collections::HashMap;

use churten_config::Config;
use churten_events::{Counts, Detail, Event, PlayInfo, Recap, Status, TaskInfo, TaskResult};
use churten_value::{Map, Text, Value, map};
use jiff::Timestamp;

use crate::Format;
use crate::masking::masked_result;
use crate::results::written_arguments;
use crate::screen::Screen;
pub(crate) use channel::Channel;
use channel::{iso, new_uuid, shown};

pub(crate) const NAME: &str = "awx_display";
// ansible-runner's events carry exactly these words.
const HIDDEN: &str = "the output has been hidden due to the fact that 'no_log: true' was specified for this result";

/// The name of the format that writes the text when `stdout` is the callback.
pub(crate) fn text_format(stdout: &str) -> String {
    if stdout != NAME {
        return stdout.into();
    }
    let original = std::env::var("ORIGINAL_STDOUT_CALLBACK").ok().filter(|name| !name.is_empty() && name != NAME);
    original.unwrap_or_else(|| if is_ad_hoc() { "minimal" } else { "default" }.into())
}

fn is_ad_hoc() -> bool {
    std::env::var_os("AD_HOC_COMMAND_ID").is_some_and(|id| !id.is_empty())
}

pub(crate) struct Awx {
    text: Box<dyn Format>,
    shows_args: bool,
    playbook_uuid: String,
    playbook: Map,
    play: Map,
    plays: Uuids,
    tasks: Uuids,
    /// When each host began its task.
    starts: HashMap<Text, Timestamp>,
}

/// A UUID for each play or task, and how often it has begun.
#[derive(Default)]
struct Uuids(HashMap<u64, (String, usize)>);

impl Uuids {
    fn of(&mut self, id: u64) -> &mut (String, usize) {
        self.0.entry(id).or_insert_with(|| (new_uuid(), 0))
    }

    /// Each event needs an id of its own, so the second batch of a play has `_2` after the first one's.
    fn begin(&mut self, id: u64) -> String {
        let (uuid, count) = self.of(id);
        *count += 1;
        if *count == 1 { uuid.clone() } else { format!("{uuid}_{count}") }
    }
}

impl Format for Awx {
    fn show(&mut self, event: &Event, screen: &mut Screen) {
        if let (Some(context), Some(channel)) = (self.enter(event), &mut screen.runner) {
            channel.context = context;
        }
        match self.describe(event) {
            Some((name, data)) => screen.as_event(&name, &data, |screen| self.text.show(event, screen)),
            None => self.text.show(event, screen),
        }
    }
}

impl Awx {
    pub fn new(text: Box<dyn Format>, config: &Config) -> Self {
        Self {
            text,
            shows_args: config.output.display_args,
            playbook_uuid: new_uuid(),
            playbook: Map::new(),
            play: Map::new(),
            plays: Uuids::default(),
            tasks: Uuids::default(),
            starts: HashMap::new(),
        }
    }

    /// The new context, if the event changes it.
    fn enter(&mut self, event: &Event) -> Option<Map> {
        match event {
            Event::PlaybookStart { path } => {
                let name = shown(path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path));
                self.playbook = map! { "playbook" => name, "playbook_uuid" => &self.playbook_uuid };
                self.play = self.playbook.clone();
            }
            Event::PlayStart(play) if !is_ad_hoc() => {
                let (name, pattern) = name_and_pattern(play);
                let uuid = self.plays.begin(play.id);
                self.play =
                    self.playbook.clone().with("play", name).with("play_uuid", uuid).with("play_pattern", pattern);
            }
            Event::TaskStart(task) => {
                let mut context = self.play.clone();
                context.update(&self.about(task));
                return Some(context);
            }
            Event::Recap(_) => self.play = self.playbook.clone(),
            _ => return None,
        }
        Some(self.play.clone())
    }

    /// The name and data of the job event, if there is one.
    fn describe(&mut self, event: &Event) -> Option<(String, Map)> {
        let (name, data) = match event {
            Event::PlayStart(_) | Event::TaskStart(_) if is_ad_hoc() => return None,
            Event::PlaybookStart { .. } => ("start", map! { "uuid" => &self.playbook_uuid }),
            Event::PlayStart(play) => {
                let (name, pattern) = name_and_pattern(play);
                ("play_start", map! { "name" => name, "pattern" => pattern, "uuid" => self.play.get("play_uuid") })
            }
            Event::TaskStart(task) => {
                let uuid = self.tasks.begin(task.id);
                (
                    "task_start",
                    map! { "name" => shown(task.title()), "is_conditional" => task.is_handler, "uuid" => uuid },
                )
            }
            Event::NoHostsMatched => ("no_hosts_matched", Map::new()),
            Event::NoHostsRemaining => ("no_hosts_remaining", Map::new()),
            Event::VarsPrompt { name, prompt, private } => {
                ("vars_prompt", map! { "varname" => name, "prompt" => shown(prompt), "private" => *private })
            }
            Event::Included { what, .. } => ("include", map! { "included_file" => shown(what) }),
            Event::Notified { handler, host } => {
                ("notify", map! { "host" => shown(host), "handler" => shown(handler.title()) })
            }
            Event::Recap(recap) => ("stats", statistics(recap)),
            _ => return self.describe_for_host(event).map(|(name, data)| (format!("runner_{name}"), data)),
        };
        Some((format!("playbook_on_{name}"), data))
    }

    fn describe_for_host(&mut self, event: &Event) -> Option<(String, Map)> {
        let with_job =
            |result: &TaskResult| map! { "res" => values(result), "jid" => result.values.get("ansible_job_id") };
        let (result, name, own) = match event {
            Event::HostStart { host, task } => {
                self.starts.insert(host.clone(), Timestamp::now());
                return Some(("on_start".into(), self.about(task).with("host", shown(host))));
            }
            Event::TaskDone(result) => (result, format!("on_{}", result.status.name()), self.ending(result)),
            Event::ItemDone(result) => {
                let status = if result.status == Status::Unreachable { Status::Failed } else { result.status };
                (result, format!("item_on_{}", status.name()), map! { "res" => values(result) })
            }
            Event::Diff(result) => (result, "on_file_diff".into(), map! { "diff" => shown(result.values.get("diff")) }),
            Event::Retry(result) => (result, "retry".into(), map! { "res" => values(result) }),
            Event::AsyncPoll(result) => (result, "on_async_poll".into(), with_job(result)),
            Event::AsyncDone(result) if result.status == Status::Ok => (result, "on_async_ok".into(), with_job(result)),
            Event::AsyncDone(result) => (result, "on_async_failed".into(), with_job(result)),
            _ => return None,
        };
        let mut data = self.about(&result.task).with("host", shown(&result.host));
        data.update(&own);
        Some((name, data))
    }

    fn ending(&self, result: &TaskResult) -> Map {
        let (start, end) = (self.starts.get(&result.host).copied(), Timestamp::now());
        let mut data = map! {
            "remote_addr" => shown(&result.host),
            "start" => start.map(iso),
            "end" => start.map(|_| iso(end)),
            "duration" => start.map(|start| end.duration_since(start).as_secs_f64()),
        };
        if result.status != Status::Skipped {
            data.insert("res", values(result));
        }
        if result.status != Status::Unreachable {
            data.insert("event_loop", result.task.loop_lookup.as_ref());
        }
        if result.status == Status::Failed {
            data.insert("ignore_errors", result.ignored);
        }
        data
    }

    fn about(&mut self, task: &TaskInfo) -> Map {
        let args = match (self.shows_args, task.no_log) {
            (false, _) => String::new(),
            (true, true) => HIDDEN.into(),
            (true, false) => written_arguments(task),
        };
        let mut data = map! {
            "task" => shown(if task.name.is_empty() { &task.action } else { &task.name }),
            "task_uuid" => &self.tasks.of(task.id).0,
            "task_action" => &task.action,
            "resolved_action" => task.resolved_action.as_ref().unwrap_or(&task.action),
            "task_args" => shown(args),
            "task_path" => task.span.map(|span| format!("{}:{}", span.path().display(), span.line())).unwrap_or_default(),
        };
        match task.role.as_ref().map(|role| (role, role.splitn(3, '.').nth(2))) {
            Some((full_name, Some(name))) => data.update(&map! { "role" => name, "resolved_role" => full_name }),
            Some((name, None)) => data.update(&map! { "role" => name }),
            None => {}
        }
        data
    }
}

fn name_and_pattern(play: &PlayInfo) -> (Value, Value) {
    let pattern = play.patterns.join(",");
    (shown(Some(play.name.trim()).filter(|name| !name.is_empty()).unwrap_or(&pattern)), shown(pattern))
}

fn values(result: &TaskResult) -> Value {
    if result.no_log {
        return map! { "censored" => HIDDEN }.into();
    }
    let mut values = result.values.clone().with("_ansible_no_log", false);
    if result.detail == Detail::Always {
        values.insert("_ansible_verbose_always", true);
    }
    // A host's environment often holds credentials, and AWX keeps events in its database.
    if (result.task.is_builtin("setup") || result.task.is_builtin("gather_facts"))
        && let Some(Value::Map(facts)) = values.get_mut("ansible_facts")
    {
        facts.remove("ansible_env");
    }
    masked_result(&values)
}

fn statistics(recap: &Recap) -> Map {
    let by_host = |count: fn(&Counts) -> u64| -> Map {
        recap.hosts.iter().map(|(host, counts)| (shown(host), count(counts))).filter(|(_, count)| *count > 0).collect()
    };
    map! {
        "changed" => by_host(|counts| counts.changed),
        "dark" => by_host(|counts| counts.unreachable),
        "failures" => by_host(|counts| counts.failed),
        "ignored" => by_host(|counts| counts.ignored),
        "ok" => by_host(|counts| counts.ok),
        "processed" => by_host(|_| 1),
        "rescued" => by_host(|counts| counts.rescued),
        "skipped" => by_host(|counts| counts.skipped),
        "artifact_data" => shown(recap.custom.get("_run").cloned().unwrap_or_default()),
    }
}
