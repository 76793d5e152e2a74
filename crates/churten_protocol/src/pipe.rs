//! The ends of pipes. None blocks for longer than it is told to, since the other end may have frozen.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};

use crate::packet::{Unpacker, pack};
use crate::{CHUNK_SIZE, Frame, FrameReader};

/// How much of the latest error output is kept to explain a lost connection.
pub(crate) const COMPLAINTS_KEPT: usize = 4096;

/// What a pipe holds.
const READ_SIZE: usize = 64 << 10;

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

/// The frames that another process sends.
pub struct Incoming {
    file: File,
    /// Where the frames come in [packets](crate::packet).
    unpacker: Option<Unpacker>,
    frames: FrameReader<VecDeque<u8>>,
    others: Vec<Source>,
    complaints: Vec<u8>,
    last_heard: Instant,
}

impl Incoming {
    /// Leaves the descriptor's mode alone, since other processes may share it.
    pub fn new(fd: OwnedFd) -> Self {
        Self {
            file: fd.into(),
            unpacker: None,
            frames: FrameReader::new(VecDeque::new()),
            others: Vec::new(),
            complaints: Vec::new(),
            last_heard: Instant::now(),
        }
    }

    /// For an agent's standard output, beside its `others`.
    pub(crate) fn in_packets(stdout: File, others: Vec<Source>) -> Self {
        Self { unpacker: Some(Unpacker::default()), others, ..Self::new(stdout.into()) }
    }

    /// From now on the frames come from `socket`, and whatever comes the old way is a complaint.
    pub fn move_to(&mut self, socket: OwnedFd) -> io::Result<()> {
        let old = std::mem::replace(&mut self.file, socket.into());
        self.others.push(Source::new(old.into(), None)?);
        self.unpacker = None;
        Ok(())
    }

    /// The next frame, or none if it is not whole with the bytes that come first within `wait`.
    pub fn next(&mut self, wait: Duration) -> io::Result<Option<Frame>> {
        if let Some(frame) = self.whole_frame()? {
            return Ok(Some(frame));
        }
        let frames = PollFd::new(&self.file, PollFlags::IN);
        let mut watched: Vec<_> = [frames].into_iter().chain(self.others.iter().filter_map(Source::watch)).collect();
        poll(&mut watched, wait)?;
        let is_ready = |watched: &PollFd| !watched.revents().is_empty();
        let (has_frames, has_complaints) = (is_ready(&watched[0]), watched[1..].iter().any(is_ready));
        if has_complaints {
            self.collect_complaints();
        }
        if has_frames {
            self.read_once()?;
        }
        self.whole_frame()
    }

    /// A second read might block.
    fn read_once(&mut self) -> io::Result<()> {
        let mut buffer = [const { MaybeUninit::uninit() }; READ_SIZE];
        let bytes = match rustix::io::read(&self.file, &mut buffer).map_err(io::Error::from) {
            Ok(([], _)) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok((bytes, _)) => &*bytes,
            Err(error) if is_transient(&error) => return Ok(()),
            Err(error) => return Err(error),
        };
        let content = self.frames.source_mut();
        match &mut self.unpacker {
            Some(unpacker) => unpacker.unpack(bytes, content)?,
            None => content.extend(bytes),
        }
        if !content.is_empty() {
            self.last_heard = Instant::now();
        }
        Ok(())
    }

    fn whole_frame(&mut self) -> io::Result<Option<Frame>> {
        if self.frames.source_mut().is_empty() {
            return Ok(None);
        }
        match self.frames.read() {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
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
pub struct Outgoing {
    pub(crate) file: File,
    is_in_packets: bool,
}

impl Outgoing {
    /// For a descriptor that nobody else has.
    pub fn new(fd: OwnedFd) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&fd, true)?;
        Ok(Self { file: fd.into(), is_in_packets: false })
    }

    /// For an agent's standard output, which other processes share. Its mode is left alone.
    pub fn in_packets(fd: OwnedFd) -> Self {
        Self { file: fd.into(), is_in_packets: true }
    }

    /// Writes the frames, in one system call if they fit. Whenever the reader lags, `stalled` is told whether it
    /// has taken anything since the last time, and may give up.
    pub fn send(&mut self, frames: &[Frame], mut stalled: impl FnMut(bool) -> io::Result<()>) -> io::Result<()> {
        let headers: Vec<_> = frames.iter().map(Frame::header).collect();
        let parts = headers.iter().zip(frames).flat_map(|(header, frame)| [&header[..], &frame.payload[..]]);
        if self.is_in_packets {
            return pack(parts, |packet| self.write(&mut [IoSlice::new(packet)], &mut stalled));
        }
        let mut parts: Vec<_> = parts.filter(|part| !part.is_empty()).map(IoSlice::new).collect();
        self.write(&mut parts, &mut stalled)
    }

    fn write(
        &mut self,
        mut unsent: &mut [IoSlice],
        stalled: &mut impl FnMut(bool) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut has_progressed = true;
        while !unsent.is_empty() {
            match self.file.write_vectored(unsent) {
                Ok(size) => {
                    IoSlice::advance_slices(&mut unsent, size);
                    has_progressed = true;
                }
                Err(error) if is_transient(&error) => {
                    stalled(std::mem::take(&mut has_progressed))?;
                    poll(
                        &mut [PollFd::from_borrowed_fd(self.file.as_fd(), PollFlags::OUT)],
                        Duration::from_millis(10),
                    )?;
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
