//! The only unsafe code of this crate: libyaml's parser and emitter, each as a safe stream of events.
//!
//! Ansible reads and writes YAML with libyaml too, so what is accepted and how lines are folded agree with it.

#![expect(unsafe_code, reason = "libyaml has the interface of a C library")]

mod emitter;
mod parser;

use std::ffi::{CStr, c_char};

pub use emitter::{Emitter, Layout};
pub use parser::{Event, EventKind, Parser, Problem, Properties};

/// How a scalar is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
}

/// # Safety
/// `text` is null or points to a string that ends in NUL.
unsafe fn owned_c_string(text: *const c_char) -> Option<String> {
    // SAFETY: not null, and terminated by the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}
