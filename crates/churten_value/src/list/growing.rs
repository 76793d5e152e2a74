//! Lists that begin alike and share that beginning, so that adding to a long list does not copy it.

#![expect(unsafe_code, reason = "one list reads the start of a buffer while another adds to its end")]

use std::ptr::NonNull;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Value;

/// The first values of a buffer. The buffer is only ever added to, and never beyond its capacity, so they stay where
/// they are and as they are.
#[derive(Clone)]
pub(super) struct Growing {
    buffer: Arc<Mutex<Vec<Value>>>,
    values: NonNull<[Value]>,
}

// SAFETY: `values` is only read, and `Value` is `Send` and `Sync`.
unsafe impl Send for Growing {}
// SAFETY: as above.
unsafe impl Sync for Growing {}

impl Growing {
    /// Its spare capacity is the room to grow in.
    pub fn new(buffer: Vec<Value>) -> Self {
        Self { values: buffer.as_slice().into(), buffer: Arc::new(Mutex::new(buffer)) }
    }

    pub fn as_slice(&self) -> &[Value] {
        // SAFETY: `buffer` keeps the values alive, and nothing moves or changes them.
        unsafe { self.values.as_ref() }
    }

    /// These values and then `added`, unless there is no room, or another list has taken it.
    pub fn followed_by(&self, added: &[Value]) -> Option<Self> {
        let mut buffer = self.buffer.lock().unwrap_or_else(PoisonError::into_inner);
        if buffer.len() != self.values.len() || buffer.capacity() - buffer.len() < added.len() {
            return None;
        }
        buffer.extend_from_slice(added);
        Some(Self { buffer: self.buffer.clone(), values: buffer.as_slice().into() })
    }
}
