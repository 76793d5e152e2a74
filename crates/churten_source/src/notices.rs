//! Where warnings go. Any layer may raise one; the binary decides how they are shown.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Diagnostic;

type Sink = Arc<dyn Fn(Diagnostic) + Send + Sync>;

enum Destination {
    /// Warnings from reading the configuration come before anything can show them.
    Waiting(Vec<Diagnostic>),
    Sink(Sink),
}

static DESTINATION: Mutex<Destination> = Mutex::new(Destination::Waiting(Vec::new()));

thread_local! {
    static CAPTURED: RefCell<Option<Vec<Diagnostic>>> = const { RefCell::new(None) };
}

/// Sends all warnings to `sink`, beginning with those raised so far.
pub fn set_sink(sink: impl Fn(Diagnostic) + Send + Sync + 'static) {
    let sink: Sink = Arc::new(sink);
    let before = std::mem::replace(
        &mut *DESTINATION.lock().unwrap_or_else(PoisonError::into_inner),
        Destination::Sink(sink.clone()),
    );
    if let Destination::Waiting(waiting) = before {
        waiting.into_iter().for_each(&*sink);
    }
}

/// Raises a warning or a deprecation.
pub fn warn(notice: Diagnostic) {
    if CAPTURED.with_borrow(Option::is_some) {
        return CAPTURED.with_borrow_mut(|captured| captured.get_or_insert_default().push(notice));
    }
    let sink = match &mut *DESTINATION.lock().unwrap_or_else(PoisonError::into_inner) {
        Destination::Waiting(waiting) => return waiting.push(notice),
        Destination::Sink(sink) => sink.clone(),
    };
    sink(notice);
}

/// Runs `work`, and returns the warnings that it raised on this thread instead of sending them on.
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, Vec<Diagnostic>) {
    let outer = CAPTURED.replace(Some(Vec::new()));
    let result = work();
    (result, CAPTURED.replace(outer).unwrap_or_default())
}
