//! How an event reaches ansible-runner: its data goes into a file, and the text that belongs to it between two
//! invisible markers on standard output.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;

use base64::Engine;
use churten_config::Config;
use churten_source::{Diagnostic, Result, Severity};
use churten_value::{Map, Value, json, map};
use jiff::Timestamp;

use crate::masking::masked;
use crate::screen::Screen;

const FAILURES: [&str; 3] = ["runner_on_failed", "runner_on_async_failed", "runner_on_item_failed"];

pub(crate) struct Channel {
    directory: PathBuf,
    /// What AWX wants on every event, such as `job_id`.
    job: Map,
    wants_data: fn(&str) -> bool,
    /// The size past which a result is left out.
    largest_result: usize,
    /// The playbook, play and task that are under way, which the data of every event has.
    pub context: Map,
    is_open: bool,
}

impl Channel {
    pub fn new(config: &Config) -> Result<Self> {
        let artifacts =
            config.env("AWX_ISOLATED_DATA_DIR").filter(|directory| !directory.is_empty()).ok_or_else(|| {
                Diagnostic::error("the awx_display callback needs AWX_ISOLATED_DATA_DIR")
                    .help("run it through ansible-runner")
            })?;
        let directory = artifacts.to_path().join("job_events");
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&directory);
        created.map_err(|error| Diagnostic::error(format!("cannot create {}: {error}", directory.display())))?;
        let number = |name: &str| config.env(name)?.parse::<usize>().ok();
        let is_on = |name| config.env(name).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let ids = ["job_id", "ad_hoc_command_id", "project_update_id"].into_iter();
        Ok(Self {
            directory,
            job: ids.filter_map(|id| Some((id, number(&id.to_uppercase())?))).collect(),
            wants_data: match (is_on("RUNNER_OMIT_EVENTS"), is_on("RUNNER_ONLY_FAILED_EVENTS")) {
                (true, _) => |_| false,
                (_, true) => |name| FAILURES.contains(&name),
                _ => |_| true,
            },
            largest_result: number("MAX_EVENT_RES").unwrap_or(700_000),
            context: Map::new(),
            is_open: false,
        })
    }

    /// Returns the event's id.
    fn record(&self, name: &str, own: &Map) -> io::Result<Value> {
        let mut data = self.context.clone();
        data.update(own);
        data.set_default("uuid", new_uuid());
        let uuid = data.get("uuid").cloned().unwrap_or_default();
        let mut event = map! { "event" => name, "pid" => i64::from(std::process::id()), "uuid" => &uuid, "created" => iso(Timestamp::now()) };
        event.update(&self.job);
        let parents = ["task_uuid", "play_uuid", "playbook_uuid"].into_iter().filter_map(|key| data.get(key));
        event.extend(parents.filter(|parent| **parent != uuid).take(1).map(|parent| ("parent_uuid", parent)));
        if data.get("res").is_some_and(|result| result.repr().len() > self.largest_result) {
            data.insert("res", Map::new());
        }
        event.insert("event_data", if (self.wants_data)(name) { data } else { Map::new() });

        // The runner reads the file only once it has seen the marker, so it never sees half of one.
        let path = self.directory.join(format!("{uuid}-partial.json"));
        let mut file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&path)?;
        let written = file.write_all(json::to_string(&event.into(), &json::Style::default()).as_bytes());
        written.inspect_err(|_| drop(fs::remove_file(&path))).map(|()| uuid)
    }
}

impl Screen {
    /// Makes what `show` writes the text of an event. Inside another event, it is part of that one's.
    pub fn as_event(&mut self, name: &str, data: &Map, show: impl FnOnce(&mut Screen)) {
        let Some(channel) = self.runner.as_mut().filter(|channel| !channel.is_open) else { return show(self) };
        channel.is_open = true;
        match channel.record(name, data) {
            Ok(uuid) => self.write_raw(&marker(map! { "uuid" => uuid })),
            Err(error) => self.warn(format!("cannot record an event for ansible-runner: {error}")),
        }
        show(self);
        self.write_raw(&marker(Map::new()));
        self.runner.iter_mut().for_each(|channel| channel.is_open = false);
    }

    pub fn as_notice_event(&mut self, severity: Severity, show: impl FnOnce(&mut Screen)) {
        let name = match severity {
            Severity::Deprecation => "deprecated",
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        self.as_event(name, &map! { name => true }, show);
    }
}

/// Base 64, after which the cursor goes back and the line is erased.
fn marker(contents: Map) -> String {
    let letters = base64::prelude::BASE64_STANDARD.encode(json::to_string(&contents.into(), &json::Style::default()));
    format!("\x1b[K{letters}\x1b[{}D\x1b[K", letters.len())
}

/// Secrets are masked in what people wrote or hosts returned, but not in ids and counts, which must stay usable.
pub(super) fn shown(value: impl Into<Value>) -> Value {
    masked(&value.into())
}

pub(super) fn new_uuid() -> String {
    let [high, low] = [(); 2].map(|()| getrandom::u64().unwrap_or_else(|_| Timestamp::now().as_nanosecond() as u64));
    let digits = format!("{:016x}{:016x}", high & !0xf000 | 0x4000, low >> 2 | 1 << 63);
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-")
}

pub(super) fn iso(moment: Timestamp) -> String {
    format!("{moment:.6}").replace('Z', "+00:00")
}
