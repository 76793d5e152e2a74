//! Standard output and error, written so that nothing is lost without a word.
//!
//! Another process that shares a pipe or a terminal, such as `ssh` or Node, may have made it non-blocking. A write then
//! fails whenever the reader is behind, so it waits and is tried again. Any other failure, such as a full disk, must
//! not stop a run halfway through its hosts: it is told once, and the command ends with a failure. Only a reader that
//! has closed the pipe, as `head` does, has lost nothing that it wanted.

use std::io::{self, IsTerminal, Write};
use std::os::fd::BorrowedFd;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

static HAS_LOST_OUTPUT: AtomicBool = AtomicBool::new(false);

/// Writing to one is not buffered, and does not fail: see [`has_lost_output`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Whether something could not be written, so that the command must not report success.
pub fn has_lost_output() -> bool {
    HAS_LOST_OUTPUT.load(Ordering::Relaxed)
}

impl Stream {
    pub fn is_terminal(self) -> bool {
        self.descriptor().is_terminal()
    }

    pub fn send(self, bytes: &[u8]) {
        let Err(cause) = self.try_send(bytes) else { return };
        if cause == Errno::PIPE || HAS_LOST_OUTPUT.swap(true, Ordering::Relaxed) {
            return;
        }
        if self == Self::Stdout {
            let cause = io::Error::from(cause);
            Self::Stderr
                .send(format!("[ERROR]: cannot write to standard output, which is incomplete: {cause}\n").as_bytes());
        }
    }

    fn try_send(self, mut bytes: &[u8]) -> Result<(), Errno> {
        let descriptor = self.descriptor();
        while !bytes.is_empty() {
            match rustix::io::write(descriptor, bytes) {
                Ok(0) => return Err(Errno::IO),
                Ok(written) => bytes = &bytes[written..],
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => match poll(&mut [PollFd::new(&descriptor, PollFlags::OUT)], None) {
                    Ok(_) | Err(Errno::INTR) => {}
                    Err(cause) => return Err(cause),
                },
                Err(cause) => return Err(cause),
            }
        }
        Ok(())
    }

    fn descriptor(self) -> BorrowedFd<'static> {
        match self {
            Self::Stdout => rustix::stdio::stdout(),
            Self::Stderr => rustix::stdio::stderr(),
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
