//! Source files, spans in them, and the one [`Diagnostic`] that loading, running and checking all report.
//!
//! The process-wide state that every layer needs lives here too: where warnings go, which strings are secret, the
//! limits on input, and what plugins have done to the environment.

mod diagnostic;
mod draft;
pub mod environment;
mod file;
pub mod limits;
pub mod notices;
mod quoting;
mod render;
pub mod secrets;
mod spelling;

pub use diagnostic::{Category, Details, Diagnostic, Note, Result, Severity, Sought};
pub use draft::{Draft, close_for_running, replace_with_link};
pub use file::{Position, Source, SourceId, Span, read_as_file, read_file};
pub use quoting::Quoting;
pub use spelling::did_you_mean;
