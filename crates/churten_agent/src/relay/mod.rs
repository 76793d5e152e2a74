//! Become: the login user's agent starts an agent for each other user, and passes its frames on unread.

mod delegate;
mod loan;

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use churten_protocol::{Become, Failure, Frame, Kind, Lane, Reply, decode};

use self::delegate::Delegate;
use crate::call::Outlet;

/// How long an agent that has been told to end is waited for.
const GRACE: Duration = Duration::from_secs(3);

pub struct Relay {
    outlet: Outlet,
    delegates: HashMap<Lane, Delegate>,
}

impl Relay {
    pub fn new(outlet: Outlet) -> Self {
        Self { outlet, delegates: HashMap::new() }
    }

    pub fn pass(&mut self, frame: Frame) -> io::Result<()> {
        match (frame.kind, self.delegates.get(&frame.lane)) {
            (Kind::Become, _) => self.enter(frame.lane, decode(&frame.payload)?)?,
            (Kind::Retire, _) => self.retire(frame.lane),
            (_, Some(delegate)) => delegate.pass(frame),
            (Kind::Request, None) => {
                self.outlet.reply(frame.lane, frame.id, Reply::Failure(Failure::Lost(String::new())))
            }
            (_, None) => {}
        }
        Ok(())
    }

    fn enter(&mut self, lane: Lane, wanted: Become) -> io::Result<()> {
        if let Some(delegate) = self.delegates.get_mut(&lane)
            && !delegate.has_failed()
            && !(wanted.may_restart && delegate.is_outdated())
        {
            return Ok(());
        }
        self.retire(lane);
        self.delegates.insert(lane, Delegate::start(lane, wanted, self.outlet.clone())?);
        Ok(())
    }

    fn retire(&mut self, lane: Lane) {
        if let Some(mut delegate) = self.delegates.remove(&lane) {
            delegate.hang_up();
            delegate.wait(GRACE);
        }
    }

    pub fn hang_up(&mut self) {
        self.delegates.values_mut().for_each(Delegate::hang_up);
    }

    pub fn wait(self) {
        let end = Instant::now() + GRACE;
        self.delegates.values().for_each(|delegate| delegate.wait(end.saturating_duration_since(Instant::now())));
    }
}
