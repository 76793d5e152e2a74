//! What is left of a result without all that differs between any two runs.
//!
//! Too little left out gives false alarms, and too much hides a real difference. So a key goes only where its
//! neighbours show what it is (`start` beside `delta`), and a time only if it lies within the run.

use std::sync::LazyLock;

use churten_value::{Map, Text, Value, json};
use jiff::Timestamp;
use regex::{Captures, Regex};

use super::recording::{Part, Recording};

/// What an engine adds to a result, or words in its own way.
const OF_ENGINES: [&str; 11] = [
    "changed",
    "failed",
    "skipped",
    "invocation",
    "exception",
    "warnings",
    "deprecations",
    "censored",
    "skip_reason",
    "skipped_reason",
    "replayed",
];

/// Keys that move wherever they stand, with or without `ansible_` before them.
const MOVING: [&str; 14] = [
    "date_time",
    "uptime_seconds",
    "loadavg",
    "memfree_mb",
    "swapfree_mb",
    "discovered_interpreter_python",
    "job_id",
    "results_file",
    "size_available",
    "block_available",
    "block_used",
    "inode_available",
    "inode_used",
    "backup_file",
];

/// Keys that move, each group with a key that stands beside them.
const MOVING_BESIDE: [(&str, &[&str]); 8] = [
    ("delta", &["start", "end", "stop", "delta"]),
    ("inode", &["atime"]),
    ("real", &["nocache"]),
    ("free", &["free", "used", "cached"]),
    ("cache_updated", &["cache_update_time"]),
    ("url", &["elapsed", "date"]),
    ("match_groups", &["elapsed"]),
    // A unit's properties.
    ("MainPID", &["CPUUsageNSec", "MemoryCurrent", "MemoryPeak", "MemoryAvailable", "TasksCurrent"]),
];

/// Facts that are Python's sets, or come in the order of a directory.
const UNORDERED: [&str; 5] =
    ["virtualization_tech_guest", "virtualization_tech_host", "interfaces", "all_ipv4_addresses", "all_ipv6_addresses"];

/// Variables of a host's environment that tell of the session, or of the engine.
const OF_SESSION: [&str; 10] =
    ["SSH_", "SUDO_COMMAND", "XDG_SESSION_", "ANSIBLE_", "CHURTEN_", "_", "SHLVL", "OLDPWD", "TERM", "LC_CTYPE"];

/// The actions whose `msg` is the playbook's own.
const SPEAKING: [&str; 3] = ["debug", "fail", "assert"];
/// Those whose `src` is a temporary file of ansible-core's, and whose `dest` it leaves out in check mode.
const UPLOADING: [&str; 4] = ["copy", "template", "assemble", "unarchive"];
const ATTRIBUTES: [&str; 8] = ["gid", "group", "mode", "owner", "secontext", "size", "state", "uid"];

/// Clocks may be this far apart, and a time zone is a multiple of a quarter of an hour.
const SKEW_SECONDS: i64 = 60;
const ZONE_SECONDS: i64 = 15 * 60;
const DAY_SECONDS: i64 = 24 * 60 * 60;

static TEMPORARY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"[^\s'"=]*/(ansible-tmp-|ansible-local-|ansible-moduletmp-|ansible\.[a-z0-9_]{8}|churten-[[:alnum:]]{6}/)[^\s'"]*"#,
    )
});
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"(?<year>\d{4})-?(?<month>\d\d)-?(?<day>\d\d)[T @_-]?";
    let clock = r"\d\d:?(?<minute>\d\d):?(?<second>\d\d)";
    let bare_clock = r"\d\d:(?<bare_minute>\d\d):(?<bare_second>\d\d)";
    pattern(&format!(r"(?-u)\b(?:{date}{clock}|{bare_clock}|(?<epoch>\d{{10}}))(?:\.?\d{{1,9}})?"))
});

#[expect(clippy::unwrap_used, reason = "the patterns are constants")]
fn pattern(text: &str) -> Regex {
    Regex::new(text).unwrap()
}

pub struct Steady<'a> {
    pub recording: &'a Recording,
    /// The other engine's. A constant that looks like a time of either run is thus masked on both sides or on none.
    pub other: &'a Recording,
    pub ignored_keys: &'a [String],
}

impl Steady<'_> {
    pub fn result(&self, part: &Part, action: &str, omitted: &[&Text]) -> Value {
        let mut result = part.result.clone();
        for (whole, member) in omitted.iter().filter_map(|path| path.split_once('.')) {
            if let Some(Value::Map(members)) = result.get_mut(whole) {
                members.remove(member);
            }
        }
        let is_spoken = SPEAKING.contains(&action);
        let is_playbooks_failure = part.status == "failed" && (action == "fail" || result.contains_key("assertion"));
        if part.status == "skipped" {
            result.retain(|key, _| key == "cmd");
        } else if part.is_failure() {
            result.retain(|key, _| key == "rc" || key == "stdout" || (key == "msg" && is_playbooks_failure));
        } else if !is_spoken {
            result.remove("msg");
        }
        if UPLOADING.contains(&action) {
            // Nor does it describe the old file there. Only a real upload has a checksum.
            let is_foreseen = part.status == "changed" && !result.contains_key("checksum");
            let is_attribute = |key: &Value| key.as_str().is_some_and(|key| ATTRIBUTES.contains(&key));
            result.retain(|key, _| key != "src" && key != "dest" && !(is_foreseen && is_attribute(key)));
        }
        // `--diff` shows one only for a change.
        let diff = result.remove("diff").filter(|_| part.status == "changed");
        let diffs: Vec<Value> = diff.iter().flat_map(Value::as_items).filter_map(without_headers).collect();
        // They say again what the diff says, but cannot be rid of a time that it holds.
        if diffs.iter().any(|diff| diff.get("after").is_some_and(|after| after.as_str().is_some())) {
            result.retain(|key, _| !matches!(key.as_str(), Some("checksum" | "md5sum")));
        }
        result.extend((!diffs.is_empty()).then_some(("diff", diffs)));
        result.retain(|key, _| !is_of_engine(key));
        self.value(&result.into())
    }

    pub fn arguments(&self, args: &Map) -> Value {
        let mut args = args.clone();
        args.retain(|key, _| key == "_raw_params" || !key.to_text().starts_with('_'));
        self.value(&args.into())
    }

    /// Masked, and in JSON's types, since that is how ansible-core's side comes.
    pub fn value(&self, value: &Value) -> Value {
        let text = json::to_string(&churten_report::masked(value), &json::Style::default());
        self.walk(&json::parse(&text).unwrap_or_default())
    }

    fn walk(&self, value: &Value) -> Value {
        match value {
            Value::Str(text) => self.text(text).into(),
            Value::Int(seconds) if self.is_recent(*seconds) => "<time>".into(),
            Value::Float(seconds) if self.is_recent(*seconds as i64) => "<time>".into(),
            Value::Float(number) if !number.is_finite() => value.to_text().into(),
            Value::List(items) => items.iter().map(|item| self.walk(item)).collect(),
            Value::Map(members) => self.members(members).into(),
            _ => value.clone(),
        }
    }

    fn members(&self, members: &Map) -> Map {
        // A registered result, shown by `debug` or kept by `set_fact`.
        let is_result = members.contains_key("changed") && members.contains_key("failed");
        let is_environment = members.contains_key("PATH");
        let moves = |name: &str| {
            MOVING.contains(&name.strip_prefix("ansible_").unwrap_or(name))
                || MOVING_BESIDE.iter().any(|(beside, keys)| keys.contains(&name) && members.contains_key(beside))
                || (is_environment && OF_SESSION.iter().any(|start| name.starts_with(start)))
                || (is_result
                    && matches!(
                        name,
                        "msg" | "src" | "diff" | "invocation" | "exception" | "warnings" | "deprecations"
                    ))
                || self.ignored_keys.iter().any(|key| key == name)
        };
        let steady = |key: &Value, member: &Value| match member {
            Value::List(items) if UNORDERED.contains(&key.to_text().trim_start_matches("ansible_")) => {
                let mut items: Vec<Value> = items.iter().map(|item| self.walk(item)).collect();
                items.sort_by_key(Value::to_string);
                items.into()
            }
            _ => self.walk(member),
        };
        let kept = members.iter().filter(|(key, _)| !moves(&key.to_text()));
        let kept = kept.map(|(key, member)| (key, steady(key, member)));
        // The interpreter that one engine had to look for may be its only fact.
        kept.filter(|(key, member)| *key != "ansible_facts" || member.is_truthy()).collect()
    }

    fn text(&self, text: &str) -> String {
        let text = TEMPORARY_NAME.replace_all(text, "<temporary>");
        let text = TIME.replace_all(&text, |found: &Captures| {
            match self.periods().any(|period| self.is_of_run(found, period)) {
                true => "<time>".to_owned(),
                false => found[0].to_owned(),
            }
        });
        match self.recording.directory.as_ref().filter(|directory| directory.len() > 1) {
            Some(directory) => text.replace(directory.as_str(), "<playbook_dir>"),
            None => text.into_owned(),
        }
    }

    fn periods(&self) -> impl Iterator<Item = (Timestamp, Timestamp)> {
        self.recording.period.into_iter().chain(self.other.period)
    }

    /// Whether a time is one of a run's own, in whichever zone.
    fn is_of_run(&self, found: &Captures, (first, last): (Timestamp, Timestamp)) -> bool {
        let number = |name: &str| found.name(name).and_then(|digits| digits.as_str().parse::<i64>().ok());
        if let Some(epoch) = number("epoch") {
            return self.is_recent(epoch);
        }
        let minute = number("minute").or(number("bare_minute")).unwrap_or(0);
        let second = number("second").or(number("bare_second")).unwrap_or(0);
        let earliest = first.as_second() - SKEW_SECONDS;
        let since = (minute * 60 + second - earliest).rem_euclid(ZONE_SECONDS);
        let days = earliest - 2 * DAY_SECONDS..last.as_second() + 2 * DAY_SECONDS;
        let is_on_the_day = found.name("year").is_none() || {
            let noon = format!("{}-{}-{}T12:00:00Z", &found["year"], &found["month"], &found["day"]);
            noon.parse::<Timestamp>().is_ok_and(|noon| days.contains(&noon.as_second()))
        };
        is_on_the_day && since <= last.as_second() + SKEW_SECONDS - earliest
    }

    fn is_recent(&self, epoch: i64) -> bool {
        self.periods()
            .any(|(first, last)| (first.as_second() - SKEW_SECONDS..=last.as_second() + SKEW_SECONDS).contains(&epoch))
    }
}

fn is_of_engine(key: &Value) -> bool {
    key.as_str().is_some_and(|name| OF_ENGINES.contains(&name) || name.starts_with("_ansible_"))
}

/// A diff without the names of its sides, unless it shows nothing.
fn without_headers(diff: &Value) -> Option<Value> {
    let mut diff = diff.as_map()?.clone();
    diff.retain(|key, _| key != "before_header" && key != "after_header");
    if diff.get("before") == diff.get("after") {
        diff.retain(|key, _| key != "before" && key != "after");
    }
    (!diff.is_empty()).then(|| diff.into())
}
