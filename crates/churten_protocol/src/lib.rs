//! What the controller and the agent say to each other, and how one process starts another that speaks it.
//!
//! A [`Frame`] carries one message, which postcard encodes. Both ends come from the same build, so nothing is
//! versioned. Whatever is read may come from a hostile host, so sizes and depth are bounded.

mod batch;
mod errand;
mod escalation;
mod frame;
mod message;
pub mod packet;
mod peer;
mod pipe;
pub mod python;
pub mod startup;
pub mod value;

pub use batch::{Answer, Batch, Step, Stop};
pub use errand::{Errand, MOST_ENCLOSED};
pub use escalation::{Escalation, Prompt, Refusal, RefusalCause};
pub use frame::{CHUNK_SIZE, Frame, FrameReader, Kind, Lane, MESSAGE_SIZE, UPLOAD_WINDOW, decode, encode};
pub use message::{
    Audit, Become, BecomeMethod, Destination, Entrance, Environment, Exec, Failure, Job, ModuleCall, Outcome, Output,
    Put, Reply, Request, Stream, TempPlaces,
};
pub use peer::{Peer, Terminal, Transcript};
pub use pipe::{Incoming, Outgoing};
