//! The ends of pipes. None blocks for longer than it is told to, since the other end may have frozen.

use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};

use crate::{CHUNK_SIZE, Frame, FrameReader};

/// How much of the latest error output is kept to explain a lost connection.
pub(crate) const COMPLAINTS_KEPT: usize = 4096;

/// A stream of text from a child.
pub(crate) struct Source {
    pub file: File,
    pub is_open: bool,
    /// A terminal hangs up whenever nobody has its slave open.
    _slave: Option<OwnedFd>,
}

impl Source {
    pub fn new(fd: OwnedFd, slave: Option<OwnedFd>) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&fd, true)?;
        Ok(Self { file: fd.into(), is_open: true, _slave: slave })
    }

    pub fn watch(&self) -> Option<PollFd<'_>> {
        self.is_open.then(|| PollFd::new(&self.file, PollFlags::IN))
    }

    pub fn drain(&mut self, into: &mut Vec<u8>) {
        if self.is_open {
            self.is_open = match (&self.file).take(CHUNK_SIZE as u64).read_to_end(into) {
                Ok(size) => size == CHUNK_SIZE,
                Err(error) => is_transient(&error),
            };
        }
    }
}

/// The frames that a child sends.
pub struct Incoming {
    frames: FrameReader<File>,
    others: Vec<Source>,
    complaints: Vec<u8>,
    last_heard: Instant,
}

impl Incoming {
    pub(crate) fn new(frames: File, others: Vec<Source>) -> Self {
        Self { frames: FrameReader::new(frames), others, complaints: Vec::new(), last_heard: Instant::now() }
    }

    /// Leaves the descriptor's mode alone, for one that other processes share.
    pub fn shared(fd: OwnedFd) -> Self {
        Self::new(fd.into(), Vec::new())
    }

    /// The next frame, or none if it is not whole after `wait`.
    pub fn next(&mut self, wait: Duration) -> io::Result<Option<Frame>> {
        if !self.frames.has_buffered() {
            let frames = PollFd::new(self.frames.source(), PollFlags::IN);
            let mut watched: Vec<_> =
                [frames].into_iter().chain(self.others.iter().filter_map(Source::watch)).collect();
            poll(&mut watched, wait)?;
            let is_ready = |watched: &PollFd| !watched.revents().is_empty();
            let (has_frames, has_complaints) = (is_ready(&watched[0]), watched[1..].iter().any(is_ready));
            if has_complaints {
                self.collect_complaints();
            }
            if !has_frames {
                return Ok(None);
            }
            self.last_heard = Instant::now();
        }
        match self.frames.read() {
            Err(error) if is_transient(&error) => Ok(None),
            frame => frame.map(Some),
        }
    }

    /// When a byte of a frame last came.
    pub fn last_heard(&self) -> Instant {
        self.last_heard
    }

    /// The end of what the child wrote beside its frames.
    pub fn complaints(&mut self) -> String {
        self.collect_complaints();
        String::from_utf8_lossy(self.complaints.trim_ascii()).into_owned()
    }

    fn collect_complaints(&mut self) {
        self.others.iter_mut().for_each(|source| source.drain(&mut self.complaints));
        self.complaints.drain(..self.complaints.len().saturating_sub(COMPLAINTS_KEPT));
    }
}

/// Where frames are sent.
pub struct Outgoing(pub(crate) File);

impl Outgoing {
    pub(crate) fn new(fd: OwnedFd) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&fd, true)?;
        Ok(Self(fd.into()))
    }

    /// Leaves the descriptor's mode alone, for one that other processes share.
    pub fn shared(fd: OwnedFd) -> Self {
        Self(fd.into())
    }

    /// Writes the frames, in one system call if they fit. Whenever the reader lags, `stalled` is told whether it
    /// has taken anything since the last time, and may give up.
    pub fn send(&mut self, frames: &[Frame], mut stalled: impl FnMut(bool) -> io::Result<()>) -> io::Result<()> {
        let headers: Vec<_> = frames.iter().map(Frame::header).collect();
        let parts = headers.iter().zip(frames).flat_map(|(header, frame)| [&header[..], &frame.payload[..]]);
        let mut parts: Vec<_> = parts.filter(|part| !part.is_empty()).map(IoSlice::new).collect();
        let (mut unsent, mut has_progressed) = (&mut parts[..], true);
        while !unsent.is_empty() {
            match self.0.write_vectored(unsent) {
                Ok(size) => {
                    IoSlice::advance_slices(&mut unsent, size);
                    has_progressed = true;
                }
                Err(error) if is_transient(&error) => {
                    stalled(std::mem::take(&mut has_progressed))?;
                    poll(&mut [PollFd::from_borrowed_fd(self.0.as_fd(), PollFlags::OUT)], Duration::from_millis(10))?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

pub(crate) fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

pub(crate) fn poll(watched: &mut [PollFd], wait: Duration) -> io::Result<()> {
    match rustix::event::poll(watched, Timespec::try_from(wait).ok().as_ref()) {
        Ok(_) | Err(rustix::io::Errno::INTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
