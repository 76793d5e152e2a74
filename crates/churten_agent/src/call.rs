//! A request's way back to the controller.

use std::io;
use std::sync::{Arc, Mutex, OnceLock};

use churten_modules::{Cancel, LiveOutput, Stream};
use churten_protocol::{Entrance, Failure, Frame, Kind, Lane, Outgoing, Reply, encode};

use crate::lock;
use crate::origins::Start;

/// The agent's output, shared by all that write frames.
#[derive(Clone)]
pub struct Outlet {
    outgoing: Arc<Mutex<Outgoing>>,
    start: Arc<OnceLock<Start>>,
}

impl Outlet {
    pub fn new(outgoing: Outgoing) -> Self {
        Self { outgoing: Arc::new(Mutex::new(outgoing)), start: Arc::default() }
    }

    /// From now on, each reply is preceded by a warning if a new agent might start out differently.
    pub fn watch(&self, entrance: Entrance) {
        self.start.get_or_init(|| Start::through(entrance));
    }

    pub fn is_outdated(&self) -> bool {
        self.start.get().is_some_and(Start::is_outdated)
    }

    pub fn send(&self, frame: Frame) -> io::Result<()> {
        let warning =
            (frame.kind == Kind::Reply && self.is_outdated()).then(|| Frame::empty(Kind::Outdated, Lane::LOGIN, 0));
        lock(&self.outgoing).send(&warning.into_iter().chain([frame]).collect::<Vec<_>>(), |_| Ok(()))
    }

    /// Never waits for another writer, whose frame shows that we are alive as well as this one would.
    pub fn pong(&self, ping: &Frame) {
        let pong = Frame::empty(Kind::Pong, ping.lane, ping.id);
        match self.outgoing.try_lock() {
            Ok(mut outgoing) => _ = outgoing.send(&[pong], |_| Ok(())),
            // One with an id is waited for.
            Err(_) if ping.id != 0 => _ = self.send(pong),
            Err(_) => {}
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
