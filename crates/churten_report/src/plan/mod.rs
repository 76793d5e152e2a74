//! `churten plan`: what a run would do, told by task and not by host.
//!
//! The results of one task are grouped by what they have in common. For a change that is the lines that come and go,
//! so hosts stay together where only a file's name or the lines around differ. All text in a [`Plan`] is masked.

mod collector;
mod json;
mod text;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

pub(crate) use collector::Collector;

use crate::palette::Hue;

const EXIT_CHANGES: u8 = 1;
const EXIT_FAILURE: u8 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlanFormat {
    #[default]
    Text,
    Markdown,
    Json,
}

/// How a plan is to be shown, and what it came to.
#[derive(Clone, Debug)]
pub struct PlanOutput {
    format: PlanFormat,
    exit_code: Arc<AtomicU8>,
}

impl PlanOutput {
    pub fn new(format: PlanFormat) -> Self {
        Self { format, exit_code: Arc::new(EXIT_FAILURE.into()) }
    }

    /// Once the report is finished: 0 without a change, 1 with one, and 2 if a task would fail or there is no plan.
    pub fn exit_code(&self) -> u8 {
        self.exit_code.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Section {
    Changes,
    Handlers,
    Unknown,
    /// Tasks with `check_mode: false`.
    Ran,
    Failures,
}

struct Plan {
    /// By section, then in the order of the run.
    entries: Vec<Entry>,
    hosts: usize,
    /// False if an error or an interrupt ended it.
    is_complete: bool,
}

/// One task in one section.
struct Entry {
    section: Section,
    task: String,
    role: Option<String>,
    /// File and line.
    place: Option<String>,
    /// Those with the most hosts come first.
    variants: Vec<Variant>,
}

/// The hosts on which a task does the same.
struct Variant {
    hosts: Vec<String>,
    /// As it is on the first of them.
    detail: Detail,
}

#[derive(Default)]
struct Detail {
    diff: Vec<(String, Option<Hue>)>,
    commands: Vec<String>,
    /// The labels of the items that change and have nothing else to show.
    items: Vec<String>,
    /// Why it is unknown, or fails.
    reason: String,
}

/// How many tasks are in each section.
#[derive(Clone, Copy, Default)]
struct Counts {
    changes: usize,
    handlers: usize,
    unknown: usize,
    failures: usize,
}

impl Plan {
    fn section(&self, section: Section) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.section == section)
    }

    fn counts(&self) -> Counts {
        self.entries.iter().fold(Counts::default(), Counts::with)
    }

    /// Tasks outside any role are under `None`.
    fn counts_by_role(&self) -> BTreeMap<Option<&str>, Counts> {
        let mut roles: BTreeMap<_, Counts> = BTreeMap::new();
        for entry in self.entries.iter().filter(|entry| entry.section != Section::Ran) {
            let counts = roles.entry(entry.role.as_deref()).or_default();
            *counts = counts.with(entry);
        }
        roles
    }

    fn changed_hosts(&self) -> usize {
        let variants =
            self.section(Section::Changes).chain(self.section(Section::Handlers)).flat_map(|entry| &entry.variants);
        variants.flat_map(|variant| &variant.hosts).collect::<HashSet<_>>().len()
    }

    fn exit_code(&self) -> u8 {
        let counts = self.counts();
        if !self.is_complete || counts.failures > 0 {
            EXIT_FAILURE
        } else if counts.changes + counts.handlers > 0 {
            EXIT_CHANGES
        } else {
            0
        }
    }
}

impl Counts {
    fn with(mut self, entry: &Entry) -> Self {
        match entry.section {
            Section::Changes => self.changes += 1,
            Section::Handlers => self.handlers += 1,
            Section::Unknown => self.unknown += 1,
            Section::Failures => self.failures += 1,
            Section::Ran => {}
        }
        self
    }
}
