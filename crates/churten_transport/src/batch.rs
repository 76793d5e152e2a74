//! Many modules in one round trip.

use churten_protocol::{Answer, Batch, Frame, Kind, Reply, Request, Step, Stop, decode};

use crate::connection::unexpected;
use crate::{Connection, Error, Result};

impl Connection {
    /// Whether the host has an agent, and is another machine, so that a round trip is worth saving. Finding out may
    /// take a login.
    pub fn takes_batches(&self) -> Result<bool> {
        if self.route.transport.is_local() {
            return Ok(false);
        }
        match self.agent() {
            Err(Error::NoAgent(_)) => Ok(false),
            agent => Ok(!agent?.link.arrival.is_on_controller),
        }
    }

    /// Runs the steps in order, and hands each answer over as it comes. The agent may stop early, but not before the
    /// first. After an error other than [`Error::Unreachable`], no step beyond the next unanswered one has begun.
    pub fn run_batch(&self, steps: Vec<Step>, stop: Stop, mut each: impl FnMut(Answer)) -> Result<()> {
        let (agent, count, mut answered) = (self.agent()?, steps.len(), 0);
        let mut exchange = self.begin(&agent, &Request::Batch(Batch { steps, stop }))?;
        let partial = |frame: Frame| {
            answered += 1;
            let is_expected = frame.kind == Kind::Partial && answered <= count;
            if is_expected { decode(&frame.payload).map(&mut each) } else { Err(unexpected()) }
        };
        self.finish(&mut exchange, partial, |reply| matches!(reply, Reply::Done).then_some(()))?;
        if answered == 0 { Err(exchange.refuse(&unexpected())) } else { Ok(()) }
    }
}
