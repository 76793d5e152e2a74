//! What the controller and the agent say to each other, and how one process starts another that speaks it.
//!
//! A [`Frame`] carries one message, which postcard encodes. Both ends come from the same build, so nothing is
//! versioned. Whatever is read may come from a hostile host, so sizes and depth are bounded.

mod batch;
mod call;
mod escalation;
pub mod forecast;
mod frame;
mod message;
pub mod packet;
mod peer;
mod pipe;
pub mod python;
pub mod startup;
pub mod value;

pub use batch::{Answer, Batch, Declined, ModuleResult, Step, Stop};
pub use call::{Audit, Download, Extras, MAX_ENCLOSED_BYTES, Mode, ModuleCall, Offer, Precondition, Session, Upload};
pub use escalation::{Escalation, Prompt, Refusal, RefusalCause};
pub use frame::{CHUNK_SIZE, Frame, FrameReader, Kind, Lane, MESSAGE_SIZE, UPLOAD_WINDOW, decode, encode};
pub use message::{
    Become, BecomeMethod, Destination, Entrance, Environment, Exec, Failure, Finished, Job, Output, Put, Reply,
    Request, Stream, TempPlaces,
};
pub use peer::{Peer, Terminal, Transcript};
pub use pipe::{Incoming, Outgoing};
