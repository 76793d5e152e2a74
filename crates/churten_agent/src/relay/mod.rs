//! Become: the login user's agent starts an agent for each other user, and passes its frames on unread.

mod become_agent;
mod shared_agent;
pub mod socket;

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use churten_protocol::{Become, Failure, Frame, Kind, Lane, Reply, decode};

use self::become_agent::BecomeAgent;
use crate::call::Outlet;

/// How long an agent that has been told to end is waited for. It has its own commands and Pythons to wait for.
const GRACE: Duration = Duration::from_secs(6);

pub struct Relay {
    outlet: Outlet,
    agents: HashMap<Lane, BecomeAgent>,
    /// Where the latest request went.
    latest_lane: Lane,
}

impl Relay {
    pub fn new(outlet: Outlet) -> Self {
        Self { outlet, agents: HashMap::new(), latest_lane: Lane::LOGIN }
    }

    pub fn note_request(&mut self, lane: Lane) {
        self.latest_lane = lane;
    }

    pub fn pass(&mut self, frame: Frame) -> io::Result<()> {
        if frame.kind == Kind::Request {
            self.note_request(frame.lane);
        }
        match (frame.kind, self.agents.get(&frame.lane)) {
            (Kind::Become, _) => self.enter(frame.lane, decode(&frame.payload)?)?,
            (Kind::Retire, _) => self.retire(frame.lane),
            (_, Some(agent)) => agent.pass(frame),
            (Kind::Request, None) => {
                self.outlet.reply(frame.lane, frame.id, Reply::Failure(Failure::Lost(String::new())))
            }
            (_, None) => {}
        }
        Ok(())
    }

    fn enter(&mut self, lane: Lane, wanted: Become) -> io::Result<()> {
        if let Some(agent) = self.agents.get_mut(&lane)
            && !agent.has_failed()
            && !(wanted.may_restart && agent.is_outdated(self.latest_lane == lane))
        {
            return Ok(());
        }
        self.retire(lane);
        self.agents.insert(lane, BecomeAgent::start(lane, wanted, self.outlet.clone())?);
        Ok(())
    }

    fn retire(&mut self, lane: Lane) {
        if let Some(mut agent) = self.agents.remove(&lane) {
            agent.hang_up();
            agent.wait(GRACE);
        }
    }

    pub fn hang_up(&mut self) {
        self.agents.values_mut().for_each(BecomeAgent::hang_up);
    }

    pub fn wait(self) {
        let end = Instant::now() + GRACE;
        self.agents.values().for_each(|agent| agent.wait(end.saturating_duration_since(Instant::now())));
    }
}
