//! Gathering a run's results into a plan.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use churten_config::{Config, Overrides};
use churten_events::{Event, Status, TaskInfo, TaskKind, TaskResult};
use churten_source::{Result, Span};
use churten_value::Text;
use indexmap::IndexMap;

use super::{Detail, Entry, Plan, PlanFormat, PlanOutput, Section, Variant, json, text};
use crate::diff::Diff;
use crate::options::Results;
use crate::palette::Hue;
use crate::screen::Screen;
use crate::{Format, Masked};

pub(crate) struct Collector {
    output: PlanOutput,
    results: Results,
    diff_context: usize,
    /// In the order of the plays.
    hosts: IndexMap<Text, Host>,
    tasks: IndexMap<(Section, TaskKey), Grouped>,
    is_complete: bool,
}

/// A task is told by its place and title, and by how often the host has been there before.
type TaskKey = (Option<Span>, String, usize);

#[derive(Default)]
struct Host {
    visits: HashMap<(Option<Span>, String), usize>,
    /// What the items of its running task have come to.
    running: Parts,
    /// The handlers that it may run, each with the reason, and those that it would.
    possible_handlers: IndexMap<Option<Span>, (Arc<TaskInfo>, String)>,
    sure_handlers: HashSet<Option<Span>>,
}

#[derive(Default)]
struct Parts {
    change: Detail,
    /// The diff of the item that is about to be reported.
    diff: Option<Diff>,
    is_change: bool,
    has_run: bool,
    unknown: Option<String>,
    failure: Option<String>,
}

struct Grouped {
    task: Arc<TaskInfo>,
    /// By what they have in common: the hosts' numbers, the first of them, and its detail.
    variants: HashMap<String, (Vec<usize>, usize, Detail)>,
}

impl Collector {
    pub fn new(config: &Config, output: PlanOutput) -> Result<Self> {
        Ok(Self {
            results: Results::resolve(config, &Overrides::default())?,
            diff_context: config.output.diff_context,
            hosts: IndexMap::new(),
            tasks: IndexMap::new(),
            is_complete: false,
            output,
        })
    }

    fn host(&mut self, name: &Text) -> &mut Host {
        self.hosts.entry(name.clone()).or_default()
    }

    fn finish_task(&mut self, result: &TaskResult) {
        let (task, host) = (&result.task, self.host(&result.host));
        let parts = std::mem::take(&mut host.running);
        let is_handler = task.is_handler && task.kind == TaskKind::Module && result.status != Status::Skipped;
        if task.is_handler {
            host.sure_handlers.insert(task.span);
        }
        let is_failure = matches!(result.status, Status::Failed | Status::Unreachable) && !result.ignored;
        let is_rescued = result.status == Status::Failed && result.has_rescue;
        let because = |reason| Detail { reason, ..Detail::default() };

        let mut found = Vec::new();
        if is_failure && !is_rescued {
            found.push((Section::Failures, because(parts.failure.unwrap_or_else(|| cause_of(result)))));
        }
        if is_handler || parts.is_change {
            found.push((if is_handler { Section::Handlers } else { Section::Changes }, parts.change));
        }
        found.extend(parts.unknown.map(|reason| (Section::Unknown, because(reason))));
        found.extend(parts.has_run.then(|| (Section::Ran, Detail::default())));

        let visits = host.visits.entry((task.span, task.title())).or_default();
        *visits += 1;
        let visit = *visits;
        let number = self.hosts.get_index_of(&result.host).unwrap_or_default();
        for (section, detail) in found {
            self.add(section, task, visit, number, detail);
        }
    }

    fn add(&mut self, section: Section, task: &Arc<TaskInfo>, visit: usize, host: usize, detail: Detail) {
        let grouped = self.tasks.entry((section, (task.span, task.title(), visit)));
        let grouped = grouped.or_insert_with(|| Grouped { task: task.clone(), variants: HashMap::new() });
        let (hosts, first, shown) =
            grouped.variants.entry(essence(&detail)).or_insert((Vec::new(), host, Detail::default()));
        hosts.push(host);
        if host <= *first {
            (*first, *shown) = (host, detail);
        }
    }

    fn plan(&mut self) -> Plan {
        for number in 0..self.hosts.len() {
            let host = &mut self.hosts[number];
            let mut possible = std::mem::take(&mut host.possible_handlers);
            possible.retain(|span, _| !host.sure_handlers.contains(span));
            for (handler, reason) in possible.into_values() {
                self.add(Section::Unknown, &handler, 0, number, Detail { reason, ..Detail::default() });
            }
        }
        let names: Vec<String> = self.hosts.keys().map(masked).collect();
        let mut entries: Vec<Entry> =
            self.tasks.drain(..).map(|((section, _), grouped)| grouped.into_entry(section, &names)).collect();
        entries.sort_by_key(|entry| entry.section);
        Plan { entries, hosts: names.len(), is_complete: self.is_complete }
    }
}

impl Format for Collector {
    fn show(&mut self, event: &Event, screen: &mut Screen) {
        match event {
            Event::PlaybookStart { .. } => self.is_complete = false,
            Event::Recap(_) => self.is_complete = true,
            Event::PlayStart(play) => play.hosts.iter().for_each(|name| _ = self.host(name)),
            Event::Diff(result) if result.changed => {
                let diff =
                    result.values.get("diff").map(|diffs| Diff::new(diffs, &self.results, self.diff_context, screen));
                self.host(&result.host).running.diff = diff;
            }
            Event::ItemDone(result) | Event::TaskDone(result) => {
                result.notices.iter().for_each(|notice| screen.notice(notice, true));
                if !result.is_loop_summary {
                    self.host(&result.host).running.add(result);
                }
                if matches!(event, Event::TaskDone(_)) {
                    self.finish_task(result);
                }
            }
            Event::PossiblyNotified { handler, host, task } => {
                let reason =
                    masked(format!("this handler runs if the unknown task \"{}\" changes anything", task.title()));
                self.host(host).possible_handlers.entry(handler.span).or_insert((handler.clone(), reason));
            }
            _ => {}
        }
    }

    fn finish(&mut self, screen: &mut Screen) {
        let plan = self.plan();
        let is_whole = screen.verbosity > 0;
        let lines = match self.output.format {
            PlanFormat::Text => text::plain(&plan, is_whole),
            PlanFormat::Markdown => text::markdown(&plan, is_whole),
            PlanFormat::Json => vec![(json::write(&plan), None)],
        };
        for (line, hue) in lines {
            screen.parts(&[(Masked::already(line), hue)]);
        }
        self.output.exit_code.store(plan.exit_code(), Ordering::Relaxed);
    }
}

impl Parts {
    fn add(&mut self, result: &TaskResult) {
        let (notes, diff) = (&result.plan, self.diff.take().unwrap_or_default());
        self.has_run |= notes.has_run;
        if let Some(cause) = &notes.unknown {
            self.unknown.get_or_insert_with(|| masked(cause));
        }
        if matches!(result.status, Status::Failed | Status::Unreachable) {
            self.failure.get_or_insert_with(|| cause_of(result));
        }
        // `add_host` and its like call themselves changed, and change no host.
        let is_on_host = result.connection.is_some() || result.task.is_builtin("reboot");
        if !result.changed || result.status != Status::Ok || !is_on_host || notes.has_run || notes.is_only_checked {
            return;
        }
        self.is_change = true;
        if diff.is_empty() && notes.commands.is_empty() {
            self.change.items.extend(result.item_label.iter().map(masked));
        }
        self.change
            .diff
            .extend(diff.lines().filter(|(line, _)| !line.is_empty()).map(|(line, hue)| (line.to_owned(), hue)));
        self.change.commands.extend(notes.commands.iter().map(masked));
    }
}

impl Grouped {
    fn into_entry(self, section: Section, names: &[String]) -> Entry {
        let mut variants: Vec<_> = self.variants.into_values().collect();
        variants.sort_by_key(|(hosts, first, _)| (std::cmp::Reverse(hosts.len()), *first));
        let variants = variants.into_iter().map(|(mut hosts, _, detail)| {
            hosts.sort_unstable();
            Variant { hosts: hosts.into_iter().map(|number| names[number].clone()).collect(), detail }
        });
        let task = &self.task;
        Entry {
            section,
            task: masked(task.title()),
            role: task.role.as_ref().map(masked),
            place: task.span.map(masked),
            variants: variants.collect(),
        }
    }
}

/// What hosts must have in common to be shown as one.
fn essence(detail: &Detail) -> String {
    let mut lines = Vec::new();
    let mut is_in_hunk = false;
    let mut rest = detail.diff.iter().peekable();
    while let Some((line, hue)) = rest.next() {
        if line.starts_with("--- before") && rest.next_if(|(next, _)| next.starts_with("+++ after")).is_some() {
            continue;
        }
        is_in_hunk |= *hue == Some(Hue::DiffLines);
        let is_context = is_in_hunk && line.starts_with(' ');
        if *hue != Some(Hue::DiffLines) && !is_context {
            lines.push(line);
        }
    }
    format!("{lines:?}{:?}{:?}{}", detail.commands, detail.items, detail.reason)
}

fn cause_of(result: &TaskResult) -> String {
    let error = result.error.as_ref().map(|error| masked(&error.message));
    error.or_else(|| result.values.get("msg").map(masked)).unwrap_or_else(|| result.status.name().to_owned())
}

fn masked(text: impl Into<Masked>) -> String {
    text.into().to_string()
}
