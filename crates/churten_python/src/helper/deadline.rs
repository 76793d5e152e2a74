//! How long a plugin is waited for.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read};
use std::time::Instant;

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs `work`, and ends any plugin that it is still waiting for at `deadline`. Templates lie between a task and its
/// plugins, so this belongs to the thread and is not passed down.
pub fn with_deadline<T>(deadline: Option<Instant>, work: impl FnOnce() -> T) -> T {
    let outer = DEADLINE.replace(deadline);
    let result = work();
    DEADLINE.set(outer);
    result
}

/// Reads from a stream that has a short timeout, until the deadline.
pub struct UntilDeadline<'a, R>(pub &'a mut R);

impl<R: Read> Read for UntilDeadline<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while DEADLINE.get().is_none_or(|deadline| Instant::now() < deadline) {
            match self.0.read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                done => return done,
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}
