//! Matching two recordings by host and task.
//!
//! A task is known by where it is written, and by how often its host has been there before. So the order in which
//! hosts answer does not count, and a task that only one engine runs does not put the later ones out of step.

use std::collections::{BTreeMap, BTreeSet};

use churten_source::secrets::PLACEHOLDER;
use churten_value::{Map, Text, Value};
use similar::{DiffTag, TextDiff};

use super::recording::{Part, Recording, Task, TaskRun};
use super::steady::Steady;

/// Their success shows in the tasks that follow, and the engines report it differently.
const FLOW: [&str; 6] = ["include_tasks", "include_role", "import_tasks", "import_role", "include", "meta"];
const GATHERING: &str = "gather_facts";

#[derive(Default)]
pub struct Comparison {
    /// How many results of tasks both engines have.
    pub compared: usize,
    pub hosts: BTreeSet<Text>,
    pub differences: Vec<Difference>,
    /// Tasks that both skipped although their conditions held.
    pub not_tried: TaskList,
    /// Where both gave a host up, so that its later tasks did not run.
    pub failed: TaskList,
    pub unreachable: TaskList,
    pub needs_python: TaskList,
}

pub type TaskList = BTreeMap<Task, BTreeSet<Text>>;

pub struct Difference {
    pub host: Text,
    pub task: Task,
    /// Counted from 1.
    pub item: Option<usize>,
    pub detail: Detail,
}

#[derive(PartialEq)]
pub struct Detail {
    /// Such as `status`, `result.stat.mode` or `arguments.dest`.
    pub field: String,
    pub ansible: Side,
    pub churten: Side,
}

/// What one engine has in a field.
#[derive(PartialEq)]
pub enum Side {
    Nothing,
    Value(Value),
    /// The lines of a text that the other side lacks.
    Lines(Vec<String>),
    /// What may hold a secret that nobody declared is only described.
    Withheld(&'static str),
}

pub enum Verdict {
    Agree,
    Differ,
    /// They agree as far as they got, but a host could not be reached, or no task ran.
    Incomplete,
}

/// Where a task is written, and how often its host has been there before.
type Key<'a> = (&'a Text, i64, usize);

struct Sides<'a> {
    ansible: Steady<'a>,
    churten: Steady<'a>,
}

impl Comparison {
    pub fn of(ansible: &Recording, churten: &Recording, ignored_keys: &[String]) -> Self {
        let sides = Sides {
            ansible: Steady { recording: ansible, other: churten, ignored_keys },
            churten: Steady { recording: churten, other: ansible, ignored_keys },
        };
        let hosts: BTreeSet<Text> = ansible.hosts.keys().chain(churten.hosts.keys()).cloned().collect();
        let mut comparison = Self::default();
        for host in &hosts {
            comparison.add_host(host, &sides);
        }
        Self { hosts, ..comparison }
    }

    pub fn verdict(&self) -> Verdict {
        if !self.differences.is_empty() {
            Verdict::Differ
        } else if !self.unreachable.is_empty() || self.compared == 0 {
            Verdict::Incomplete
        } else {
            Verdict::Agree
        }
    }

    fn add_host(&mut self, host: &Text, sides: &Sides) {
        let (theirs, ours) = (keyed(sides.ansible.recording, host), keyed(sides.churten.recording, host));
        let is_lost = |runs: &[(Key, &TaskRun)]| runs.last().is_some_and(|(_, run)| is_given_up(&run.whole));
        let mut unmatched: BTreeMap<Key, &TaskRun> = ours.iter().copied().collect();
        let (mut alone, mut has_differing_status) = (Vec::new(), false);
        for (key, their_run) in &theirs {
            let Some(our_run) = unmatched.remove(key) else {
                alone.push((*their_run, true));
                continue;
            };
            self.compared += 1;
            has_differing_status |= their_run.whole.status != our_run.whole.status;
            self.add_task(host, their_run, our_run, sides);
        }
        alone.extend(ours.iter().filter(|(key, _)| unmatched.contains_key(key)).map(|(_, run)| (*run, false)));
        for (run, is_theirs) in alone {
            // The first engine may have filled a fact cache for the second.
            let is_cached = run.task.action == GATHERING && !run.whole.is_failure();
            let follows_failure = has_differing_status && is_lost(if is_theirs { &ours } else { &theirs });
            if !is_cached && !follows_failure {
                let (ran, lacking) = (Side::Value((&run.whole.status).into()), Side::Nothing);
                let (ansible, churten) = if is_theirs { (ran, lacking) } else { (lacking, ran) };
                self.add(host, &run.task, None, vec![Detail { field: "status".into(), ansible, churten }]);
            }
        }
        if let (Some((_, theirs)), Some((_, ours))) = (theirs.last(), ours.last())
            && is_given_up(&theirs.whole)
            && theirs.whole.status == ours.whole.status
        {
            let list = if ours.whole.status == "failed" { &mut self.failed } else { &mut self.unreachable };
            note(list, &ours.task, host);
        }
    }

    fn add_task(&mut self, host: &Text, theirs: &TaskRun, ours: &TaskRun, sides: &Sides) {
        let (task, before) = (&ours.task, self.differences.len());
        if theirs.items.len() != ours.items.len() {
            let [ansible, churten] = [theirs, ours].map(|run| Side::Value(run.items.len().into()));
            self.add(host, task, None, vec![Detail { field: "items".into(), ansible, churten }]);
        }
        for (index, (their_item, our_item)) in theirs.items.iter().zip(&ours.items).enumerate() {
            self.add(host, task, Some(index + 1), sides.differences(their_item, our_item, &task.action));
        }
        if theirs.items.is_empty() && ours.items.is_empty() {
            self.add(host, task, None, sides.differences(&theirs.whole, &ours.whole, &task.action));
        } else if self.differences.len() == before {
            self.add(host, task, None, status_difference(&theirs.whole, &ours.whole).into_iter().collect());
        }
        let parts = if ours.items.is_empty() { std::slice::from_ref(&ours.whole) } else { &ours.items };
        if parts.iter().any(is_not_tried) {
            note(&mut self.not_tried, task, host);
        }
        if ours.whole.used_python {
            note(&mut self.needs_python, task, host);
        }
    }

    fn add(&mut self, host: &Text, task: &Task, item: Option<usize>, details: Vec<Detail>) {
        let difference = |detail| Difference { host: host.clone(), task: task.clone(), item, detail };
        self.differences.extend(details.into_iter().map(difference));
    }
}

impl Sides<'_> {
    /// Of the status, the result and the arguments, only the first that differs is told; the others follow from it.
    fn differences(&self, theirs: &Part, ours: &Part, action: &str) -> Vec<Detail> {
        let mut found: Vec<Detail> = status_difference(theirs, ours).into_iter().collect();
        if !found.is_empty() {
            return found;
        }
        let omitted: Vec<&Text> = theirs.omitted.iter().chain(&ours.omitted).collect();
        let results = (self.ansible.result(theirs, action, &omitted), self.churten.result(ours, action, &omitted));
        compare_values("result".into(), Some(&results.0), Some(&results.1), &mut found);
        // ansible-core does not always say how far a task that was skipped or that failed had been rendered.
        if ours.is_failure() || (ours.status == "skipped" && !is_not_tried(ours)) {
            return found;
        }
        if theirs.delegate != ours.delegate {
            let delegates = (
                self.ansible.value(&theirs.delegate.clone().into()),
                self.churten.value(&ours.delegate.clone().into()),
            );
            compare_values("delegate".into(), Some(&delegates.0), Some(&delegates.1), &mut found);
        }
        if let (Some(their_args), Some(our_args), true) = (&theirs.args, &ours.args, found.is_empty()) {
            let args = (self.ansible.arguments(their_args), self.churten.arguments(our_args));
            compare_values("arguments".into(), Some(&args.0), Some(&args.1), &mut found);
            // A run never shows its arguments, and a module may take a password that is a secret to nobody else.
            found.iter_mut().for_each(Detail::withhold);
        }
        found
    }
}

impl Detail {
    fn withhold(&mut self) {
        for side in [&mut self.ansible, &mut self.churten] {
            match side {
                Side::Value(value) => *side = Side::Withheld(value.kind()),
                Side::Lines(_) => *side = Side::Withheld("a string"),
                Side::Nothing | Side::Withheld(_) => {}
            }
        }
    }
}

fn keyed<'a>(recording: &'a Recording, host: &Text) -> Vec<(Key<'a>, &'a TaskRun)> {
    let mut visits: BTreeMap<(&Text, i64), usize> = BTreeMap::new();
    let runs = recording.hosts.get(host).into_iter().flatten();
    let told = runs.filter(|run| !FLOW.contains(&run.task.action.as_str()) || run.whole.is_failure());
    let with_key = told.map(|run| {
        // A task that nobody wrote has no place that both engines agree on.
        let is_implicit = run.task.action == GATHERING || run.task.action == "validate_argument_spec";
        let place = if is_implicit { (&run.task.action, 0) } else { (&run.task.path, run.task.line) };
        let visit = visits.entry(place).and_modify(|count| *count += 1).or_default();
        ((place.0, place.1, *visit), run)
    });
    with_key.collect()
}

fn note(list: &mut TaskList, task: &Task, host: &Text) {
    list.entry(task.clone()).or_default().insert(host.clone());
}

fn is_given_up(part: &Part) -> bool {
    part.is_failure() && !part.is_ignored
}

/// A module that skips gives none of the reasons that an engine does.
fn is_not_tried(part: &Part) -> bool {
    let is_explained = ["skip_reason", "skipped_reason", "censored"].iter().any(|key| part.result.contains_key(key));
    part.status == "skipped" && !is_explained
}

fn status_difference(theirs: &Part, ours: &Part) -> Option<Detail> {
    let [ansible, churten] = [theirs, ours].map(|part| Side::Value((&part.status).into()));
    (theirs.status != ours.status).then(|| Detail { field: "status".into(), ansible, churten })
}

/// Adds each place at which two values differ. A type counts, so `1` is neither `1.0` nor `true`.
fn compare_values(field: String, theirs: Option<&Value>, ours: Option<&Value>, found: &mut Vec<Detail>) {
    match (theirs, ours) {
        (Some(Value::Map(theirs)), Some(Value::Map(ours))) => compare_members(&field, theirs, ours, found),
        (Some(Value::List(theirs)), Some(Value::List(ours))) if theirs.len() == ours.len() => {
            for (index, (theirs, ours)) in theirs.iter().zip(ours).enumerate() {
                compare_values(format!("{field}[{index}]"), Some(theirs), Some(ours), found);
            }
        }
        (Some(theirs), Some(ours)) if theirs.type_name() == ours.type_name() && theirs == ours => {}
        (Some(Value::Str(theirs)), Some(Value::Str(ours))) if theirs.contains('\n') || ours.contains('\n') => {
            let (ansible, churten) = differing_lines(theirs, ours);
            found.push(Detail { field, ansible: Side::Lines(ansible), churten: Side::Lines(churten) });
        }
        _ => {
            let [ansible, churten] = [theirs, ours].map(|side| side.cloned().map_or(Side::Nothing, Side::Value));
            let mut detail = Detail { field, ansible, churten };
            // A whole diff holds the whole file, with whatever secret it had before. And what stands where the other
            // side has a secret is probably one too.
            let has_secret = [theirs, ours].into_iter().flatten().any(|side| side.to_string().contains(PLACEHOLDER));
            let has_file = [theirs, ours].into_iter().flatten().any(holds_diff);
            if has_secret || has_file {
                detail.withhold();
            }
            found.push(detail);
        }
    }
}

fn compare_members(field: &str, theirs: &Map, ours: &Map, found: &mut Vec<Detail>) {
    for name in theirs.names().chain(ours.names().filter(|name| !theirs.contains_key(name))) {
        // Lines say again what their text says.
        let whole = name.strip_suffix("_lines").filter(|whole| theirs.contains_key(whole) && ours.contains_key(whole));
        if whole.is_none_or(|whole| theirs.get(whole) == ours.get(whole)) {
            compare_values(format!("{field}.{name}"), theirs.get(name), ours.get(name), found);
        }
    }
}

fn holds_diff(value: &Value) -> bool {
    value.as_items().iter().any(|item| item.get("before").is_some() || item.get("after").is_some())
}

/// The lines that only one of two texts has. A line in the place of one with a secret is hidden.
fn differing_lines(theirs: &str, ours: &str) -> (Vec<String>, Vec<String>) {
    let lines: [Vec<&str>; 2] = [theirs, ours].map(|text| text.split_inclusive('\n').collect());
    let mut found = (Vec::new(), Vec::new());
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_slices(&lines[0], &lines[1]);
    for change in diff.ops().iter().filter(|change| change.tag() != DiffTag::Equal) {
        let (theirs, ours) = (&lines[0][change.old_range()], &lines[1][change.new_range()]);
        let has_secret = theirs.iter().chain(ours).any(|line| line.contains(PLACEHOLDER));
        let shown =
            |line: &&str| if has_secret && !line.contains(PLACEHOLDER) { PLACEHOLDER } else { line }.to_string();
        found.0.extend(theirs.iter().map(shown));
        found.1.extend(ours.iter().map(shown));
    }
    found
}
