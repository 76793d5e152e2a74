//! Rendering ahead of time: before work has been done that would otherwise come first.
//!
//! That is sound only while nothing is rendered that the work could influence, or that has an effect of its own.
//! Whatever is of that kind calls [`object`] first.

use std::cell::Cell;

use churten_source::{Diagnostic, Result};

thread_local! {
    /// While this thread is ahead, whether something has objected.
    static HAS_OBJECTION: Cell<Option<bool>> = const { Cell::new(None) };
}

/// The result of `work`, unless something in it must wait for its turn.
pub fn attempt<T>(work: impl FnOnce() -> T) -> Option<T> {
    let outer = HAS_OBJECTION.replace(Some(false));
    let result = work();
    let has_objection = HAS_OBJECTION.get() == Some(true);
    HAS_OBJECTION.set(outer.map(|earlier| earlier || has_objection));
    (!has_objection).then_some(result)
}

/// Spoils an [`attempt`] that is under way, and then fails. What has no effect may go on regardless.
pub fn object() -> Result<()> {
    if HAS_OBJECTION.get().is_none() {
        return Ok(());
    }
    HAS_OBJECTION.set(Some(true));
    Err(Diagnostic::error("this cannot be rendered ahead of time"))
}
