//! Running modules on a host.

use std::time::{Duration, Instant};

use churten_protocol::{Answer, Batch, Frame, Kind, Reply, Request, Step, decode, python};

use crate::connection::unexpected;
use crate::link::{WrapperAnswer, lock};
use crate::{Connection, Error, Result};

/// Time in which no module ran, for `--profile`.
#[derive(Clone, Copy, Default)]
pub struct Waits {
    /// Requests and replies were on their way.
    pub network: Duration,
    pub python_startup: Duration,
}

impl std::ops::Add for Waits {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { network: self.network + other.network, python_startup: self.python_startup + other.python_startup }
    }
}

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

    /// The shortest time that the network has taken for a request and its reply, if there has been one.
    pub fn round_trip(&self) -> Result<Option<Duration>> {
        Ok(*lock(&self.agent()?.link.round_trip))
    }

    /// Runs the steps in order, and hands each answer over as it comes. The agent may stop early, but not before the
    /// first. After an error other than [`Error::Unreachable`], no step beyond the next unanswered one has begun.
    pub fn run(&self, batch: Batch, mut each: impl FnMut(Answer)) -> Result<()> {
        let mut each = |answer: Answer| {
            if let Answer::Python(python::Reply::Done { startup, .. }) = &answer {
                lock(&self.waits).python_startup += *startup;
            }
            each(answer);
        };
        let agent = self.agent()?;
        let mut unanswered = batch.steps.len();
        let interpreter = match batch.steps.first() {
            Some(Step::Native(call)) => call.python.clone().map(|python| (python, call.environment.clone())),
            _ => None,
        };
        let sent = Instant::now();
        let mut exchange = self.begin(&agent, &Request::Run(batch))?;
        let partial = |frame: Frame| {
            unanswered = unanswered.saturating_sub(1);
            let is_expected = frame.kind == Kind::Partial && unanswered > 0;
            if is_expected { decode(&frame.payload).map(&mut each) } else { Err(unexpected()) }
        };
        let last = |reply| if let Reply::Finished(finished) = reply { Some(finished) } else { None };
        let finished = self.finish(&mut exchange, partial, last)?;
        drop(exchange);

        let link = &agent.link;
        let waited = sent.elapsed().saturating_sub(finished.elapsed);
        lock(&self.waits).network += waited;
        let mut round_trip = lock(&link.round_trip);
        *round_trip = Some(round_trip.map_or(waited, |shortest| shortest.min(waited)));
        drop(round_trip);
        if let Some((python, environment)) = interpreter.filter(|_| finished.has_plain_python) {
            let question = (python, environment, link.machine.changes());
            *lock(&link.wrapper) = Some(WrapperAnswer { question, is_wrapper: false });
        }
        each(finished.answer);
        Ok(())
    }

    /// What its batches have waited for since this was last asked.
    pub fn take_waits(&self) -> Waits {
        std::mem::take(&mut lock(&self.waits))
    }

    pub fn run_one(&self, step: Step) -> Result<Answer> {
        let mut last = None;
        self.run(Batch::of(step), |answer| last = Some(answer))?;
        last.ok_or_else(|| Error::Failed(unexpected().to_string()))
    }

    /// Has the agent start a Python for later tasks, and does not wait for that.
    pub fn warm_up(&self, hint: &python::WarmUp) -> Result<()> {
        let agent = self.agent()?;
        agent.link.send(Frame::new(Kind::WarmUp, agent.lane, 0, churten_protocol::encode(hint)?), &self.watch)
    }

    pub fn run_python(&self, request: python::Request) -> Result<python::Reply> {
        match self.run_one(Step::Python(request))? {
            Answer::Python(reply) => Ok(reply),
            _ => Err(Error::Unreachable(format!("The host's reply was refused: {}.", unexpected()))),
        }
    }

    /// Puts an entry in the host's log, as the connection's user. It does not wait.
    pub fn log(&self, entry: String) -> Result<()> {
        let agent = self.agent()?;
        agent.link.send(Frame::new(Kind::Log, agent.lane, 0, entry.into_bytes()), &self.watch)
    }
}
