//! Which of a host's agents a task talks to.
//!
//! The login user's agent has lane 0, and each way of becoming another user gets a lane of its own. An outdated agent
//! on an idle lane is replaced on the host, at no cost in round trips. One that other tasks are still using is left to
//! them, and the next task gets a new lane.

use std::collections::HashMap;
use std::sync::Arc;

use churten_protocol::{Become, Escalation, Frame, Kind, Lane, encode};

use super::{Link, lock};
use crate::privilege::Script;
use crate::watch::Watch;
use crate::{Error, Privilege, Result, Settings};

#[derive(Default)]
pub(super) struct Lanes {
    by_privilege: HashMap<Privilege, LaneState>,
    /// Those that take no more tasks.
    outdated: Vec<LaneState>,
    last_number: u32,
}

struct LaneState {
    lane: Lane,
    escalation: Escalation,
    is_unprivileged: bool,
    may_have_agent: bool,
    /// Why the user cannot run an agent, once that is known.
    unfit: Option<String>,
    /// Shared with each task that is on the lane.
    tasks: Arc<()>,
}

impl LaneState {
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.tasks) == 1
    }
}

impl Lanes {
    /// `userdel` and `usermod` refuse an account that has a process, so an unprivileged user's idle agent goes before
    /// anybody else does anything.
    fn retire_idle(&mut self, link: &Link) -> Vec<Frame> {
        let mut retired = Vec::new();
        for state in self.outdated.extract_if(.., |state| state.is_idle()) {
            lock(&link.mail).outdated.remove(&state.lane);
            retired.push(state.lane);
        }
        for state in self.by_privilege.values_mut() {
            if state.is_unprivileged && state.may_have_agent && state.is_idle() {
                state.may_have_agent = false;
                retired.push(state.lane);
            }
        }
        retired.into_iter().map(|lane| Frame::empty(Kind::Retire, lane, 0)).collect()
    }

    fn enter(
        &mut self,
        link: &Link,
        privilege: &Privilege,
        settings: &Settings,
        watch: &Watch,
    ) -> Result<(Frame, Arc<()>)> {
        if self.by_privilege.get(privilege).is_some_and(|state| !state.is_idle() && link.is_outdated(state.lane)) {
            self.outdated.extend(self.by_privilege.remove(privilege));
        }
        let state = match self.by_privilege.get_mut(privilege) {
            Some(state) => state,
            None => {
                let shell = if settings.executable == "/bin/sh" { "exec /bin/sh" } else { "exec sh" };
                let escalation = privilege.escalation(&settings.executable, &Script::for_bytes(shell)?)?;
                watch.note(|| format!("EXEC {}", escalation.command));
                self.last_number += 1;
                let new = LaneState {
                    lane: Lane(self.last_number),
                    escalation,
                    is_unprivileged: settings.is_becoming_unprivileged(),
                    may_have_agent: true,
                    unfit: None,
                    tasks: Arc::default(),
                };
                self.by_privilege.entry(privilege.clone()).or_insert(new)
            }
        };
        if let Some(reason) = &state.unfit {
            return Err(Error::NoAgent(reason.clone()));
        }
        state.may_have_agent = true;
        if state.is_idle() {
            lock(&link.mail).outdated.insert(state.lane, false);
        }
        let payload = encode(&Become {
            escalation: state.escalation.clone(),
            method: privilege.plain_method().filter(|_| !settings.executable.contains(' ')),
            programs: [privilege.program().into(), settings.executable.clone()],
            is_unprivileged: state.is_unprivileged,
            may_restart: state.is_idle(),
        })?;
        Ok((Frame::new(Kind::Become, state.lane, 0, payload), state.tasks.clone()))
    }
}

/// A task's hold on an agent, which is not replaced meanwhile.
#[derive(Clone)]
pub(crate) struct AgentHandle {
    pub link: Arc<Link>,
    pub lane: Lane,
    _task: Option<Arc<()>>,
}

impl AgentHandle {
    /// Costs no round trip: if the user cannot be become, the first request is told.
    pub fn new(link: Arc<Link>, settings: &Settings, watch: &Watch) -> Result<Self> {
        // The lock is held until the frames are queued, so that they arrive in the order in which they were decided.
        let mut lanes = lock(&link.lanes);
        let entry = settings.privilege.as_ref().map(|privilege| lanes.enter(&link, privilege, settings, watch));
        let (frame, task) = entry.transpose()?.unzip();
        let lane = frame.as_ref().map_or(Lane::LOGIN, |frame| frame.lane);
        let mut frames = lanes.retire_idle(&link);
        frames.extend(frame);
        lock(&link.queued).extend(frames);
        drop(lanes);
        Ok(Self { link, lane, _task: task })
    }

    pub fn is_outdated(&self) -> bool {
        self.link.is_outdated(Lane::LOGIN) || self.link.is_outdated(self.lane)
    }

    pub fn mark_unfit(&self, reason: &str) {
        let mut lanes = lock(&self.link.lanes);
        if let Some(state) = lanes.by_privilege.values_mut().find(|state| state.lane == self.lane) {
            state.unfit = Some(reason.into());
        }
    }
}

impl Link {
    /// Makes way for a command that does not pass through this link.
    pub fn retire_idle_agents(&self, watch: &Watch) -> Result<()> {
        let mut lanes = lock(&self.lanes);
        let frames = lanes.retire_idle(self);
        let mut queued = lock(&self.queued);
        queued.extend(frames);
        let has_news = queued.iter().any(|frame| frame.kind == Kind::Retire);
        drop(queued);
        drop(lanes);
        if has_news { self.ping(watch) } else { Ok(()) }
    }
}
