//! How often a task is checked.
//!
//! A role that hundreds of plays share would take most of a check's time. So once a project has had its share of
//! repeats, a task is checked again only with other variables of its own than before, which is where a new mistake
//! can come from.

use std::hash::BuildHasher;

use churten_playbook::{Play, Task};
use churten_source::Span;
use churten_value::{Text, Value};
use foldhash::{HashMap, HashSet};

use crate::model::gaps::Gap;
use crate::model::session::Session;
use crate::model::state::State;

/// How often a task is checked with the same variables for each kind of host. A handler is only ever checked in this
/// many plays, after which the parser no longer gives each play its own copy.
pub(super) const MAX_VISITS: usize = 4;
/// That, where the hosts are not known, and so one visit differs little from the next.
const MAX_VISITS_FOR_ANY_HOST: usize = 1;
/// How often one task is checked again, for all kinds of host together.
const MAX_REPEATS_OF_TASK: usize = 100;
const FREE_REPEATS: usize = 1000;
/// How many tasks of other files are checked for an editor, which waits for the answer.
const MAX_OUT_OF_FOCUS: usize = 120;

#[derive(Default)]
pub(super) struct Visits {
    /// By task and host, how often it has been checked with each set of variables.
    counts: HashMap<(Span, Option<Text>), HashMap<u64, usize>>,
    repeats: usize,
    /// By task, those of them that have been admitted.
    admitted_repeats: HashMap<Span, usize>,
    /// The conditions that some task has been checked with. Those of a role's line or an import come with known tasks.
    conditions: HashSet<Span>,
    out_of_focus: usize,
}

impl Visits {
    /// Counts a visit, and says whether the task is to be checked at it.
    pub fn admit(&mut self, session: &Session, task: &Task, play: &Play, state: &State, is_first_host: bool) -> bool {
        let Some(span) = task.span.filter(|span| span.source.get().is_file()) else { return true };
        if !session.is_in_focus(task.span) {
            self.out_of_focus += 1;
            if self.out_of_focus > MAX_OUT_OF_FOCUS {
                return false;
            }
        }
        let contexts = self.counts.entry((span, state.host.clone().filter(|_| !task.is_handler))).or_default();
        let is_first = contexts.is_empty();
        if is_first {
            let mut seen = session.seen.borrow_mut();
            seen.tasks.insert(span);
            seen.task_files.insert(span.path());
        } else {
            self.repeats += 1;
        }
        if task.is_handler {
            let visits = contexts.entry(0).or_default();
            *visits += usize::from(is_first_host || *visits == 0);
            return *visits <= MAX_VISITS;
        }
        let visits = contexts.entry(context_of(task, play)).or_default();
        *visits += 1;
        let known_conditions = self.conditions.len();
        self.conditions.extend(task.keywords.when.iter().filter_map(Value::span));
        if is_first || self.repeats <= FREE_REPEATS || self.conditions.len() > known_conditions {
            return true;
        }
        if *visits > if state.host.is_some() { MAX_VISITS } else { MAX_VISITS_FOR_ANY_HOST } {
            return false;
        }
        let admitted = self.admitted_repeats.entry(span).or_default();
        *admitted += 1;
        if *admitted > MAX_REPEATS_OF_TASK && *visits == 1 {
            session.note_gap(Gap::Repeats, span.source.get().short_path().display().to_string());
        }
        *admitted <= MAX_REPEATS_OF_TASK
    }
}

/// Stands for the places where the variables that come with the task are written.
fn context_of(task: &Task, play: &Play) -> u64 {
    let roles = task.role.iter().flat_map(|scope| &scope.chain);
    let of_roles = roles.flat_map(|role| [&role.params, &role.call_vars]);
    let maps = task.vars.iter().chain(task.include_params.iter()).chain(of_roles).chain([&play.vars]);
    let places: Vec<Span> = maps.filter_map(|vars| vars.iter_spanned().find_map(|(_, _, span)| span)).collect();
    foldhash::fast::FixedState::default().hash_one(places)
}
