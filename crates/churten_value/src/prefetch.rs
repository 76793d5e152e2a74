//! Having the processor load records before they are read. A walk over a long list otherwise spends much of its
//! time waiting for memory.

use crate::{List, Value};

const CACHE_LINE: usize = 64;

/// How many items ahead a record's head is fetched. Its entries follow at half the distance, once the pointer to them
/// has arrived.
const DISTANCE: usize = 8;

impl List {
    /// The items, for reading each in full.
    pub fn walk(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.iter().enumerate().inspect(|(index, _)| self.look_ahead(*index)).map(|(_, item)| item)
    }

    /// For a walk that has come to `index`.
    #[inline]
    pub fn look_ahead(&self, index: usize) {
        if let Some(Value::Map(far)) = self.get(index + DISTANCE) {
            far.prefetch_head();
        }
        if let Some(Value::Map(near)) = self.get(index + DISTANCE / 2) {
            near.prefetch_entries();
        }
    }
}

#[inline]
pub(crate) fn prefetch<T>(start: &T, bytes: usize) {
    for offset in (0..bytes).step_by(CACHE_LINE) {
        let _address = std::ptr::from_ref(start).cast::<i8>().wrapping_add(offset);
        // SAFETY: every x86-64 processor has the instruction, and it is only a hint, harmless for any address.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(_address, std::arch::x86_64::_MM_HINT_T0);
        }
    }
}
