//! Which of a host's agents a task talks to.

use std::collections::HashMap;
use std::sync::Arc;

use churten_protocol::{Become, Escalation, Frame, Kind, Lane, encode};

use super::{Link, lock};
use crate::privilege::Script;
use crate::watch::Watch;
use crate::{Error, Privilege, Result, Settings};

#[derive(Default)]
pub(super) struct Lanes {
    by_privilege: HashMap<Privilege, Occupancy>,
}

struct Occupancy {
    lane: Lane,
    escalation: Escalation,
    is_unprivileged: bool,
    may_have_agent: bool,
    /// Why the user cannot run an agent, once that is known.
    unfit: Option<String>,
    /// Shared with each task that is on the lane.
    tasks: Arc<()>,
}

impl Occupancy {
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.tasks) == 1
    }
}

impl Lanes {
    /// `userdel` and `usermod` refuse an account that has a process, so idle agents go before root or the login user,
    /// who may call `sudo`, does anything.
    fn retire_unprivileged(&mut self) -> Vec<Frame> {
        let idle = self.by_privilege.values_mut().filter(|lane| lane.is_unprivileged && lane.is_idle());
        idle.filter_map(|lane| {
            std::mem::take(&mut lane.may_have_agent).then(|| Frame::empty(Kind::Retire, lane.lane, 0))
        })
        .collect()
    }

    fn enter(&mut self, privilege: &Privilege, settings: &Settings, watch: &Watch) -> Result<(Frame, Arc<()>)> {
        let lane = Lane(self.by_privilege.len() as u32 + 1);
        let occupancy = match self.by_privilege.get_mut(privilege) {
            Some(occupancy) => occupancy,
            None => {
                let shell = if settings.executable == "/bin/sh" { "exec /bin/sh" } else { "exec sh" };
                let escalation = privilege.escalation(&settings.executable, &Script::for_bytes(shell)?)?;
                watch.note(|| format!("EXEC {}", escalation.command));
                let is_unprivileged = settings.is_becoming_unprivileged();
                let new = Occupancy {
                    lane,
                    escalation,
                    is_unprivileged,
                    may_have_agent: true,
                    unfit: None,
                    tasks: Arc::default(),
                };
                self.by_privilege.entry(privilege.clone()).or_insert(new)
            }
        };
        if let Some(reason) = &occupancy.unfit {
            return Err(Error::NoAgent(reason.clone()));
        }
        occupancy.may_have_agent = true;
        let (escalation, user) = (occupancy.escalation.clone(), privilege.user.clone());
        let payload = encode(&Become {
            escalation,
            user,
            is_unprivileged: occupancy.is_unprivileged,
            may_restart: occupancy.is_idle(),
        })?;
        Ok((Frame::new(Kind::Become, occupancy.lane, 0, payload), occupancy.tasks.clone()))
    }
}

/// A task's place on a link.
#[derive(Clone)]
pub(crate) struct Seat {
    pub link: Arc<Link>,
    pub lane: Lane,
    _task: Option<Arc<()>>,
}

impl Seat {
    /// Costs no round trip: if the user cannot be become, the first request is told.
    pub fn take(link: Arc<Link>, settings: &Settings, watch: &Watch) -> Result<Self> {
        // The lock is held until the frames are queued, so that they arrive in the order in which they were decided.
        let mut lanes = lock(&link.lanes);
        let entry = settings.privilege.as_ref().map(|privilege| lanes.enter(privilege, settings, watch)).transpose()?;
        let (frame, task) = entry.unzip();
        let lane = frame.as_ref().map_or(Lane::LOGIN, |frame| frame.lane);
        let mut frames = if settings.is_becoming_unprivileged() { Vec::new() } else { lanes.retire_unprivileged() };
        frames.extend(frame);
        lock(&link.queued).extend(frames);
        drop(lanes);
        Ok(Self { link, lane, _task: task })
    }

    pub fn mark_unfit(&self, reason: &str) {
        let mut lanes = lock(&self.link.lanes);
        if let Some(occupancy) = lanes.by_privilege.values_mut().find(|occupancy| occupancy.lane == self.lane) {
            occupancy.unfit = Some(reason.into());
        }
    }
}

impl Link {
    /// Makes way for a command that does not pass through the agent.
    pub fn retire_unprivileged(&self, watch: &Watch) -> Result<()> {
        let mut lanes = lock(&self.lanes);
        let frames = lanes.retire_unprivileged();
        let mut queued = lock(&self.queued);
        queued.extend(frames);
        let has_news = queued.iter().any(|frame| frame.kind == Kind::Retire);
        drop(queued);
        if has_news { self.ping(watch) } else { Ok(()) }
    }
}
