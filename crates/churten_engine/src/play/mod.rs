//! One play on one batch of hosts.
//!
//! A group of hosts walks the play's steps together, and a block or an include is a nested walk by some of them. Under
//! `linear` the whole batch is one group; under `free` and `host_pinned` each host is a group of its own. Workers only
//! produce outcomes. Whoever leads the group applies them to the [`State`].

mod debugger;
mod dispatch;
mod handler_table;
mod handlers;
mod include;
mod meta;
mod missed;
mod prepare;
mod prompt;
mod record;
mod resume;
mod roster;
mod start_at;
mod step;
mod turns;
mod walk;

use std::sync::{Mutex, MutexGuard};

use churten_events::Event;
use churten_inventory::HostId;
use churten_playbook::{RoleKey, Step, Strategy, Task};
use churten_source::Diagnostic;
use churten_value::Map;
use churten_vars::Site;
use foldhash::{HashMap, HashSet};

pub use prepare::PlayOutline;
pub(crate) use prepare::Prepared;

use crate::task::PlayView, WarmUp;
use crate::{Run, lock};
use handlers::Handlers;
use roster::{Named, Roster, Standing};
use turns::Turns;
use walk::Surroundings;

/// `free` gives a thread to this many hosts at once, or to `forks` if that is more. The others start as those finish.
const FREE_HOSTS: usize = 256;

/// Why the whole run stops.
pub(crate) enum Halt {
    Error(Diagnostic),
    Interrupted,
}

impl From<Diagnostic> for Halt {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

/// How much is over when a batch is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Batch,
    Play,
    Playbook,
}

pub(crate) struct PlayRun<'a> {
    run: &'a Run,
    prepared: &'a Prepared<'a>,
    /// The play's place in the run, from 1.
    number: usize,
    batch: &'a [HostId],
    state: Mutex<State>,
    turns: Turns,
    warm_up: WarmUp<'a>,
}

struct State {
    roster: Roster,
    /// The place in the play, outside any task.
    site: Site,
    handlers: Handlers,
    /// See `missed.rs`.
    missed: HashMap<HostId, Vec<Step>>,
    roles: HashMap<RoleKey, RoleProgress>,
    ending: Ending,
    /// Whether `any_errors_fatal` has failed the whole batch.
    was_fatal: bool,
}

#[derive(Default)]
struct RoleProgress {
    /// The hosts on which one of the role's tasks was not skipped.
    begun: HashSet<HostId>,
    completed: HashSet<HostId>,
}

impl<'a> PlayRun<'a> {
    pub fn new(run: &'a Run, prepared: &'a Prepared<'a>, number: usize, batch: &'a [HostId]) -> Self {
        let state = State {
            roster: Roster::new(&lock(&run.tally), lock(&prepared.named).clone(), Named::new(&run.project, batch)),
            site: prepared.outline.site.clone(),
            handlers: Handlers::new(&prepared.play.handlers),
            missed: HashMap::default(),
            roles: HashMap::default(),
            ending: Ending::Batch,
            was_fatal: false,
        };
        Self {
            run,
            prepared,
            number,
            batch,
            state: Mutex::new(state),
            turns: Turns::new(run.project.config().run.forks),
            warm_up: WarmUp::new(prepared.play),
        }
    }

    pub fn run(self) -> Result<Ending, Halt> {
        // Callbacks may ask for the play's lists of hosts.
        self.site();
        self.run.report(&Event::PlayStart(self.prepared.info(&self.run.project, self.batch)));
        let forks = self.run.project.config().run.forks;
        let outcome = match self.prepared.strategy {
            Strategy::Linear | Strategy::Debug => self.walk_play(self.batch),
            Strategy::Free => self.walk_apart(forks.max(FREE_HOSTS)),
            Strategy::HostPinned => self.walk_apart(forks),
        };
        let outcome = outcome.and_then(|()| Ok(self.end_batch()?));
        let state = self.state();
        let mut tally = lock(&self.run.tally);
        tally.failed.extend(state.roster.with_standing(self.batch, Standing::Failed));
        outcome?;
        let is_over = state.was_fatal && self.batch.iter().all(|&host| tally.has_lost(host));
        Ok(if is_over { Ending::Playbook } else { state.ending })
    }

    fn walk_apart(&self, threads: usize) -> Result<(), Halt> {
        let walk = |&host: &HostId| self.walk_play(&[host]);
        let mut first_halt = Ok(());
        dispatch::in_parallel(self.batch, threads, &walk, &mut |_, outcome| {
            if outcome.is_err() && first_halt.is_ok() {
                self.state().roster.end_all(self.batch);
                first_halt = outcome;
            }
        })?;
        first_halt?;
        // A host may have been pardoned by another after its own walk had ended.
        self.catch_up(self.batch, Surroundings::default())
    }

    fn walk_play(&self, hosts: &[HostId]) -> Result<(), Halt> {
        let Some(steps) = self.prepared.steps(self.batch) else { return Ok(()) };
        let around = Surroundings::default();
        if let Some(gathering) = &self.prepared.gathering {
            self.note_missed(&self.absent(hosts), &Step::Task(gathering.clone()));
            self.step(gathering, &self.hosts_to_gather(gathering, hosts)?, around)?;
        }
        self.walk(steps, hosts, around)?;
        self.run_owed_handlers(hosts)
    }

    fn is_lockstep(&self) -> bool {
        matches!(self.prepared.strategy, Strategy::Linear | Strategy::Debug)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// The place in the play, with its lists of hosts up to date.
    fn site(&self) -> Site {
        let state = &mut *self.state();
        state.roster.publish(&mut state.site);
        self.run.project.note_site(&state.site);
        state.site.clone()
    }
}

impl PlayView for PlayRun<'_> {
    fn is_due(&self, task: &Task, host: HostId) -> bool {
        !self.hosts_due(task, &[host]).is_empty()
    }

    fn has_notified_handlers(&self, host: HostId) -> bool {
        self.state().handlers.is_awaited_by(host)
    }

    fn warm_up(&self) -> &WarmUp<'_> {
        &self.warm_up
    }

    fn preview_include(&self, task: &Task, args: &Map, loop_vars: &Map) -> Option<Vec<Step>> {
        let (project, site) = (&self.run.project, self.site());
        let roles = site.play().map_or(&[][..], |play| play.roles());
        let included = project.parser().include(task, self.prepared.play, roles, args, loop_vars).ok()?;
        project.select_steps(&included.steps, &site).ok()
    }
}
