//! A request's way back to the controller.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use churten_modules::{Cancel, LiveOutput, Stream};
use churten_protocol::{Failure, Frame, Kind, Lane, Outgoing, Reply, encode};

use crate::freshness::Freshness;
use crate::lock;

/// The agent's output, shared by all that write frames.
#[derive(Clone)]
pub struct Outlet {
    outgoing: Arc<Mutex<Outgoing>>,
    pub freshness: Arc<Freshness>,
    has_untold_change: Arc<AtomicBool>,
}

impl Outlet {
    pub fn new(outgoing: Outgoing) -> Self {
        Self { outgoing: Arc::new(Mutex::new(outgoing)), freshness: Arc::default(), has_untold_change: Arc::default() }
    }

    pub fn move_to(&self, outgoing: Outgoing) {
        *lock(&self.outgoing) = outgoing;
    }

    /// Whether the next module should run in a new agent.
    pub fn is_outdated(&self) -> bool {
        self.freshness.is_outdated()
    }

    /// A request may have changed the host.
    pub fn note_change(&self) {
        self.freshness.note_change();
        self.has_untold_change.store(true, Ordering::SeqCst);
    }

    /// Whoever waits for the frame learns first what decides where the next request goes.
    pub fn send(&self, frame: Frame) -> io::Result<()> {
        let is_awaited = frame.kind == Kind::Reply || (frame.kind == Kind::Pong && frame.id != 0);
        let mut frames = Vec::new();
        let mut outgoing = lock(&self.outgoing);
        if is_awaited && self.has_untold_change.swap(false, Ordering::SeqCst) {
            frames.push(Frame::empty(Kind::Changed, Lane::LOGIN, 0));
        }
        if is_awaited && self.is_outdated() {
            frames.push(Frame::empty(Kind::Outdated, Lane::LOGIN, 0));
        }
        frames.push(frame);
        outgoing.send(&frames, |_| Ok(()))
    }

    pub fn pong(&self, ping: &Frame) {
        if ping.id == 0 {
            self.show_life();
        } else {
            _ = self.send(Frame::empty(Kind::Pong, ping.lane, ping.id));
        }
    }

    /// Never waits for another writer, whose frame shows that we are alive as well as this one would.
    pub fn show_life(&self) {
        if let Ok(mut outgoing) = self.outgoing.try_lock() {
            _ = outgoing.send(&[Frame::empty(Kind::Pong, Lane::LOGIN, 0)], |_| Ok(()));
        }
    }

    /// If the output has closed so has the input, and the agent is about to end.
    pub fn reply(&self, lane: Lane, id: u32, reply: Reply) {
        let too_large = |error| encode(&Reply::Failure(Failure::Error(format!("The result cannot be sent: {error}."))));
        let payload = encode(&reply).or_else(too_large).unwrap_or_default();
        drop(reply);
        _ = self.send(Frame::new(Kind::Reply, lane, id, payload));
    }
}

/// One request that is being served.
#[derive(Clone)]
pub struct Call {
    pub id: u32,
    pub cancel: Cancel,
    pub outlet: Outlet,
}

impl Call {
    pub fn send(&self, kind: Kind, payload: Vec<u8>) -> io::Result<()> {
        self.check()?;
        self.outlet.send(Frame::new(kind, Lane::LOGIN, self.id, payload))
    }

    pub fn check(&self) -> io::Result<()> {
        if self.cancel.is_cancelled() { Err(io::Error::other("the task was cancelled")) } else { Ok(()) }
    }

    pub fn live_output(&self) -> LiveOutput {
        let call = self.clone();
        Arc::new(move |stream, bytes| {
            _ = call.send(if stream == Stream::Stdout { Kind::Stdout } else { Kind::Stderr }, bytes.to_vec());
        })
    }
}
