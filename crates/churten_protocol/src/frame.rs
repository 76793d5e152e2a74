//! The envelope of every message.

use std::io::{self, ErrorKind, Read};

use churten_source::limits::Limit;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The most that one message may hold. Files travel in chunks and have no limit.
pub static MESSAGE_SIZE: Limit = Limit::new("bytes in one message to or from a host", "CHURTEN_MAX_MESSAGE", 1 << 30);

/// The most that one [`Kind::Data`] frame holds.
pub const CHUNK_SIZE: usize = 128 << 10;

/// How many chunks of an upload may be on their way without a [`Kind::Ack`].
pub const UPLOAD_WINDOW: usize = 64;

const HEADER_SIZE: usize = 13;

/// Which agent on a host a frame is for, or from. The login user's agent relays the frames of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lane(pub u32);

impl Lane {
    pub const LOGIN: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// A [`Request`](crate::Request). Exactly one [`Kind::Reply`] with its id ends it.
    Request = 0xE0,
    /// The request's result is no longer wanted: end its commands.
    Cancel,
    /// A [`Become`](crate::Become): how to start the agent of this lane. It precedes each task on the lane.
    Become,
    /// End the agent of this lane before reading on.
    Retire,
    /// End as if the input had closed, which a terminal cannot signal.
    Bye,
    Ping,
    Pong,
    /// A piece of a file, in either direction. An empty one ends an upload.
    Data,
    /// One piece of an upload is written.
    Ack,
    /// Live output of a command.
    Stdout,
    Stderr,
    /// The [`Answer`](crate::Answer) to one step in a batch.
    Partial,
    /// A [`Reply`](crate::Reply).
    Reply,
    /// The first frame to an agent that may need replacing: its [`Entrance`](crate::Entrance).
    Introduce,
    /// From an agent, ahead of a reply or a pong: a new agent on this lane might start out differently.
    Outdated,
    /// From an agent, ahead of a reply: a request may have changed the host. To an agent: something else may have.
    Changed,
    /// To a become user's agent: the name of a socket to go on with, and a token to present there. It is answered with
    /// one byte, which says whether the agent has connected.
    UseSocket,
    /// The [log entry](crate::ModuleResult::log_entry) of an early step whose turn has come. It has no answer.
    Log,
    /// A [hint](crate::python::WarmUp) that a Python will be needed. It has no answer.
    WarmUp,
}

impl Kind {
    fn from_code(code: u8) -> Option<Self> {
        use Kind::*;
        [Request, Cancel, Become, Retire, Bye, Ping, Pong, Data, Ack, Stdout, Stderr, Partial, Reply]
            .into_iter()
            .chain([Introduce, Outdated, Changed, UseSocket, Log, WarmUp])
            .find(|kind| *kind as u8 == code)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub kind: Kind,
    pub lane: Lane,
    /// The request that the frame belongs to.
    pub id: u32,
    pub payload: Vec<u8>,
}

impl Frame {
    pub fn new(kind: Kind, lane: Lane, id: u32, payload: Vec<u8>) -> Self {
        Self { kind, lane, id, payload }
    }

    pub fn empty(kind: Kind, lane: Lane, id: u32) -> Self {
        Self::new(kind, lane, id, Vec::new())
    }

    /// What precedes the payload on the wire.
    pub fn header(&self) -> [u8; HEADER_SIZE] {
        let mut header = [self.kind as u8; HEADER_SIZE];
        let words = [self.lane.0, self.id, u32::try_from(self.payload.len()).unwrap_or(u32::MAX)];
        for (place, word) in header[1..].chunks_exact_mut(4).zip(words) {
            place.copy_from_slice(&word.to_le_bytes());
        }
        header
    }
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let payload = postcard::to_stdvec(message).map_err(|error| invalid(format!("cannot encode a message: {error}")))?;
    check_size(payload.len())?;
    Ok(payload)
}

pub fn decode<T: DeserializeOwned>(payload: &[u8]) -> io::Result<T> {
    postcard::from_bytes(payload).map_err(|_| {
        invalid("a message is malformed, or is past the limits CHURTEN_MAX_NESTING and CHURTEN_MAX_RESULT_VALUES")
    })
}

fn check_size(size: usize) -> io::Result<()> {
    MESSAGE_SIZE.check(size).map_err(|exceeded| invalid(exceeded.message.clone()))
}

fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message.into())
}

/// Reads frames. When the source has run dry, the next call goes on where this one stopped.
pub struct FrameReader<R> {
    source: R,
    header: Vec<u8>,
    payload: Vec<u8>,
}

impl<R: Read> FrameReader<R> {
    pub fn new(source: R) -> Self {
        Self { source, header: Vec::new(), payload: Vec::new() }
    }

    pub fn source_mut(&mut self) -> &mut R {
        &mut self.source
    }

    pub fn read(&mut self) -> io::Result<Frame> {
        fill(&mut self.source, &mut self.header, HEADER_SIZE)?;
        let kind = Kind::from_code(self.header[0]).ok_or_else(|| invalid("a frame is malformed"))?;
        let (words, _) = self.header[1..].as_chunks::<4>();
        let [lane, id, size] = [0, 1, 2].map(|index| u32::from_le_bytes(words[index]));
        check_size(size as usize)?;
        fill(&mut self.source, &mut self.payload, size as usize)?;
        self.header.clear();
        Ok(Frame::new(kind, Lane(lane), id, std::mem::take(&mut self.payload)))
    }
}

/// Memory is taken as the bytes come, not on the word of the header.
fn fill(source: &mut impl Read, buffer: &mut Vec<u8>, size: usize) -> io::Result<()> {
    let missing = size - buffer.len();
    buffer.reserve(missing.min(CHUNK_SIZE));
    source.take(missing as u64).read_to_end(buffer)?;
    if buffer.len() < size { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
}
