//! The line at the bottom of a terminal.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use churten_events::{Event, Status, TaskInfo};
use churten_value::Text;

use crate::{Masked, masked_format};

/// How often the line is drawn. A run that is quicker than this never shows one.
pub(crate) const TICK: Duration = Duration::from_millis(200);
const HOSTS_NAMED: usize = 3;

/// A silence has ended when it has not been reported for this long.
const SILENCE_REPORT_LIFE: Duration = Duration::from_millis(500);

/// How far the run has come.
pub(crate) struct Progress {
    started: Instant,
    is_lockstep: bool,
    hosts: usize,
    /// Hosts that failed and have not gone on since.
    stopped: HashSet<Text>,
    /// How many of them had stopped before this task.
    left_out: usize,
    /// How many hosts have finished each task.
    done: HashMap<u64, usize>,
    running: HashMap<Text, (Instant, Arc<TaskInfo>)>,
    latest: Option<Arc<TaskInfo>>,
    /// By address, how long a host has not answered, and when that was reported.
    silences: HashMap<String, (Duration, Instant)>,
}

impl Progress {
    pub fn new() -> Self {
        let (stopped, done, running, silences) = Default::default();
        Self {
            started: Instant::now(),
            is_lockstep: true,
            hosts: 0,
            stopped,
            left_out: 0,
            done,
            running,
            latest: None,
            silences,
        }
    }

    pub fn note_silence(&mut self, address: &str, length: Duration) {
        self.silences.insert(address.into(), (length, Instant::now()));
    }

    pub fn note(&mut self, event: &Event) {
        match event {
            Event::PlayStart(play) => {
                *self = Self {
                    started: self.started,
                    is_lockstep: play.is_lockstep(),
                    hosts: play.hosts.len(),
                    ..Self::new()
                };
            }
            Event::TaskStart(task) => {
                if self.is_lockstep {
                    self.done.clear();
                    self.left_out = self.stopped.len();
                }
                self.latest = Some(task.clone());
            }
            Event::HostStart { host, task } => {
                if self.stopped.remove(host) {
                    self.left_out = self.left_out.saturating_sub(1);
                }
                self.running.insert(host.clone(), (Instant::now(), task.clone()));
            }
            Event::TaskDone(result) => {
                self.running.remove(&result.host);
                *self.done.entry(result.task.id).or_default() += 1;
                if matches!(result.status, Status::Failed | Status::Unreachable) && !result.ignored {
                    self.stopped.insert(result.host.clone());
                }
            }
            Event::Recap(_) => self.latest = None,
            _ => {}
        }
    }

    /// `None` between playbooks, and while `pause` has the terminal.
    pub fn line(&self) -> Option<Masked> {
        let mut slowest: Vec<_> = self.running.iter().collect();
        slowest.sort_by_key(|(_, (since, _))| *since);
        let task = slowest.first().map_or(self.latest.as_ref()?, |(_, (_, task))| task);
        if slowest.iter().any(|(_, (_, task))| task.is_builtin("pause")) {
            return None;
        }
        let done = self.done.get(&task.id).copied().unwrap_or(0);
        let hosts = self.hosts.saturating_sub(self.left_out);
        let time = clock(self.started.elapsed());
        let mut line = masked_format!("[{time}] {done}/{hosts} {}", task.title());
        let silences = self.silences.iter().filter(|(_, (_, reported))| reported.elapsed() < SILENCE_REPORT_LIFE);
        if let Some((address, (length, _))) = silences.max_by_key(|(_, (length, _))| *length) {
            line += masked_format!(" | no answer from {} for {}s", address.as_str(), length.as_secs());
        }
        for (index, (host, (since, _))) in slowest.iter().take(HOSTS_NAMED).enumerate() {
            line += masked_format!(
                "{} {} {}s",
                if index == 0 { " | waiting for" } else { "," },
                *host,
                since.elapsed().as_secs()
            );
        }
        Some(line)
    }
}

/// `0:07`, or `1:02:07` from an hour on.
fn clock(elapsed: Duration) -> String {
    let seconds = elapsed.as_secs();
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}
