//! One play on one batch of hosts.
//!
//! A group of hosts walks the play's steps together, and a block or an include is a nested walk by some of them. Under
//! `linear` the whole batch is one group; under `free` and `host_pinned` each host is a group of its own. Workers only
//! produce outcomes. Whoever leads the group applies them to the [`State`].
//!
//! `walk` goes through steps and blocks, `step` has a group do one task, and `record` applies what comes of it.

mod debugger;
mod dispatch;
mod forks;
mod handler_table;
mod handlers;
mod hosts;
mod include;
mod meta;
mod missed;
mod prepare;
mod prompt;
mod record;
mod resume;
mod roles;
mod start_at;
mod step;
mod walk;

use std::sync::{Mutex, MutexGuard};

use churten_events::Event;
use churten_inventory::HostId;
use churten_playbook::{Step, Strategy, Task};
use churten_source::Diagnostic;
use churten_value::Map;
use churten_vars::Site;

pub use prepare::PlayOutline;
pub(crate) use prepare::PreparedPlay;

use crate::task::{PlayView, WarmUp};
use crate::{Journal, Run, lock};
use forks::Forks;
use handlers::Handlers;
use hosts::{HostList, HostState, PlayHosts};
use missed::MissedSteps;
use roles::RoleProgress;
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
    prepared: &'a PreparedPlay<'a>,
    /// The play's place in the run, from 1.
    number: usize,
    batch: &'a [HostId],
    state: Mutex<State>,
    forks: Forks,
    warm_up: WarmUp<'a>,
}

struct State {
    play_hosts: PlayHosts,
    /// The place in the play, outside any task.
    site: Site,
    handlers: Handlers,
    missed: MissedSteps,
    roles: RoleProgress,
    ending: Ending,
    /// Whether `any_errors_fatal` has failed the whole batch.
    was_fatal: bool,
}

impl<'a> PlayRun<'a> {
    pub fn new(run: &'a Run, prepared: &'a PreparedPlay<'a>, number: usize, batch: &'a [HostId]) -> Self {
        let state = State {
            play_hosts: PlayHosts::new(
                &lock(&run.tally),
                lock(&prepared.named).clone(),
                HostList::new(&run.project, batch),
            ),
            site: prepared.outline.site.clone(),
            handlers: Handlers::new(&prepared.play.handlers),
            missed: MissedSteps::default(),
            roles: RoleProgress::default(),
            ending: Ending::Batch,
            was_fatal: false,
        };
        Self {
            run,
            prepared,
            number,
            batch,
            state: Mutex::new(state),
            forks: Forks::new(run.project.config().run.forks),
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
        let outcome = outcome.and_then(|()| Ok(resume::end_batch(&self)?));
        let state = self.state();
        let mut tally = lock(&self.run.tally);
        tally.failed.extend(state.play_hosts.in_state(self.batch, HostState::Failed));
        outcome?;
        let is_over = state.was_fatal && self.batch.iter().all(|&host| tally.has_lost(host));
        Ok(if is_over { Ending::Playbook } else { state.ending })
    }

    fn walk_apart(&self, threads: usize) -> Result<(), Halt> {
        let walk = |&host: &HostId| self.walk_play(&[host]);
        let mut first_halt = Ok(());
        dispatch::in_parallel(self.batch, threads, &walk, &mut |_, outcome| {
            if outcome.is_err() && first_halt.is_ok() {
                self.state().play_hosts.end_all(self.batch);
                first_halt = outcome;
            }
        })?;
        first_halt?;
        // A host may have been pardoned by another after its own walk had ended.
        walk::catch_up(self, self.batch, Surroundings::default())
    }

    fn walk_play(&self, hosts: &[HostId]) -> Result<(), Halt> {
        let Some(steps) = self.prepared.steps(self.batch) else { return Ok(()) };
        let around = Surroundings::default();
        if let Some(gathering) = &self.prepared.gathering {
            let absent = self.absent(hosts);
            self.state().missed.add(&absent, &Step::Task(gathering.clone()));
            step::run(self, gathering, &resume::hosts_to_gather(self, gathering, hosts)?, around)?;
        }
        walk::walk(self, steps, hosts, around)?;
        resume::run_owed_handlers(self, hosts)
    }

    /// Those of `hosts` that are running, and have not been through the task's role before.
    fn hosts_due(&self, task: &Task, hosts: &[HostId]) -> Vec<HostId> {
        let state = self.state();
        state.roles.due(task, state.play_hosts.in_state(hosts, HostState::Running))
    }

    /// Those of `hosts` that are unreachable, or have yet to catch up.
    fn absent(&self, hosts: &[HostId]) -> Vec<HostId> {
        self.state().play_hosts.absent(hosts)
    }

    fn journal(&self) -> Option<&'a Journal> {
        self.run.options.journal.as_deref()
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
        state.play_hosts.publish(&mut state.site);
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
