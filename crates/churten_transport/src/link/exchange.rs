//! One request, from its first frame to its last.

use std::time::{Duration, Instant};

use churten_protocol::startup::TICK;
use churten_protocol::{Frame, Kind, Lane};

use super::{Link, describe, lock};
use crate::watch::Watch;
use crate::{Error, Result};

/// A host that has been quiet for this long is asked for a sign of life.
const PING_INTERVAL: Duration = Duration::from_secs(2);

/// Dropping it before the reply has come cancels the request.
pub(crate) struct Exchange<'a> {
    link: &'a Link,
    watch: &'a Watch,
    lane: Lane,
    id: u32,
    is_request: bool,
    is_finished: bool,
    last_sent: Instant,
    /// When the ping went that is still unanswered.
    pinged: Option<Instant>,
}

impl<'a> Exchange<'a> {
    pub fn begin(link: &'a Link, lane: Lane, watch: &'a Watch, kind: Kind, payload: Vec<u8>) -> Result<Self> {
        let id = link.open_inbox();
        let mut exchange = Self {
            link,
            watch,
            lane,
            id,
            is_request: kind == Kind::Request,
            is_finished: false,
            last_sent: Instant::now(),
            pinged: None,
        };
        link.send(Frame::new(kind, lane, id, payload), watch)?;
        exchange.last_sent = Instant::now();
        Ok(exchange)
    }

    pub fn send_data(&mut self, data: Vec<u8>) -> Result<()> {
        self.watch.check()?;
        self.link.send(Frame::new(Kind::Data, self.lane, self.id, data), self.watch)?;
        self.last_sent = Instant::now();
        Ok(())
    }

    /// Lets the request run on without anybody waiting for it.
    pub fn detach(mut self) {
        self.is_finished = true;
    }

    pub fn next(&mut self) -> Result<Frame> {
        loop {
            let received = self.link.receive(self.id, TICK).map_err(|lost| self.watch.blame(lost))?;
            self.is_finished = received.as_ref().is_some_and(|frame| matches!(frame.kind, Kind::Reply | Kind::Pong));
            if !self.is_finished {
                self.watch.check()?;
            }
            match received {
                Some(frame) => return Ok(frame),
                None => self.check_for_life()?,
            }
        }
    }

    /// The error for a reply that makes no sense, after which nothing from this host is believed.
    pub fn refuse(&self, fault: &std::io::Error) -> Error {
        self.link.abandon(describe(fault, ""))
    }

    /// Any byte from the host is life, whichever request it is for. The time counts from a ping, not from the last
    /// byte, in case it is we who were suspended.
    fn check_for_life(&mut self) -> Result<()> {
        let last_heard = lock(&self.link.mail).last_heard;
        match self.pinged.filter(|pinged| *pinged > last_heard) {
            Some(pinged) => self.link.bear_silence(pinged.elapsed(), self.watch),
            None if last_heard.max(self.last_sent).elapsed() > PING_INTERVAL => {
                self.pinged = Some(Instant::now());
                self.link.send(Frame::empty(Kind::Ping, self.lane, 0), self.watch)
            }
            None => Ok(()),
        }
    }
}

impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        lock(&self.link.mail).inboxes.remove(&self.id);
        if self.is_request {
            self.link.note_use();
        }
        if !self.is_finished && !self.link.is_broken() {
            // If this fails the link is gone, and with it the request.
            let _ = self.link.send(Frame::empty(Kind::Cancel, self.lane, self.id), self.watch);
        }
    }
}
