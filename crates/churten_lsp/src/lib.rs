//! The checker as a language server.
//!
//! A source text lives as long as its process, so that any value can carry a span, and the loader reads each file and
//! setting once. That suits a run, but not a day of typing. So there are two processes: the *server* speaks to the
//! editor and holds nothing but the open documents, and a *worker* holds the project and answers. The server replaces
//! the worker after some edits, and whenever files change on disk. One that dies is replaced too.

mod completion;
mod cursor;
mod diagnostics;
mod document;
mod hover;
mod navigation;
mod server;
mod supervisor;
mod worker;

pub use hover::Page;
pub use server::serve;
pub use worker::work;
