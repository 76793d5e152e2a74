//! Feeds a running program and collects its output, on the calling thread.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use crate::{LiveOutput, Stream};

/// A daemon that a program starts may hold its pipes for ever. Once the program has ended, this much silence is the
/// end of its output.
const QUIET: Duration = Duration::from_secs(1);
/// On a terminal, the output ends with the program. This is how often to look whether it has.
const TERMINAL_TICK: Duration = Duration::from_millis(10);
const CHUNK: usize = 64 * 1024;

pub struct Pump<'a> {
    pub input: &'a [u8],
    /// Where the output comes, if not through pipes.
    pub terminal: Option<&'a File>,
    pub deadline: Option<Instant>,
    /// For each stream.
    pub max_bytes: Option<usize>,
    pub live: Option<&'a LiveOutput>,
}

struct Source {
    stream: Stream,
    pipe: Option<OwnedFd>,
    bytes: Vec<u8>,
}

impl Pump<'_> {
    /// Standard output and error. The child has ended when this succeeds, but it is not yet reaped.
    pub fn run(mut self, child: &mut Child) -> io::Result<[Vec<u8>; 2]> {
        let mut sink = child.stdin.take().map(OwnedFd::from);
        if let Some(pipe) = &sink {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        let terminal = self.terminal.map(File::try_clone).transpose()?.map(OwnedFd::from);
        let mut sources = [
            Source {
                stream: Stream::Stdout,
                pipe: child.stdout.take().map(OwnedFd::from).or(terminal),
                bytes: Vec::new(),
            },
            Source { stream: Stream::Stderr, pipe: child.stderr.take().map(OwnedFd::from), bytes: Vec::new() },
        ];
        while sink.is_some() || sources.iter().any(|source| source.pipe.is_some()) {
            let is_over = self.terminal.is_some() && has_ended(child, WaitIdOptions::NOHANG)?;
            let patience = self.terminal.map_or(QUIET, |_| if is_over { Duration::ZERO } else { TERMINAL_TICK });
            let ready = self.wait_for([&sources[0].pipe, &sources[1].pipe, &sink], patience)?;
            if ready == [false; 3] && (is_over || self.terminal.is_none() && has_ended(child, WaitIdOptions::NOHANG)?) {
                break;
            }
            for (source, _) in sources.iter_mut().zip(ready).filter(|(_, ready)| *ready) {
                self.drain(source)?;
            }
            if ready[2] {
                self.feed(&mut sink);
            }
        }
        self.wait_for_end(child)?;
        Ok(sources.map(|source| source.bytes))
    }

    /// Which of standard output, error and input are ready.
    fn wait_for(&self, pipes: [&Option<OwnedFd>; 3], patience: Duration) -> io::Result<[bool; 3]> {
        let interests = pipes.into_iter().zip([PollFlags::IN, PollFlags::IN, PollFlags::OUT]);
        let mut open: Vec<_> = interests.filter_map(|(pipe, flags)| Some(PollFd::new(pipe.as_ref()?, flags))).collect();
        let patience = Timespec::try_from(self.time_left()?.min(patience)).map_err(io::Error::other)?;
        rustix::io::retry_on_intr(|| poll(&mut open, Some(&patience)))?;
        let mut events = open.iter().map(|pipe| !pipe.revents().is_empty());
        Ok(pipes.map(|pipe| pipe.is_some() && events.next() == Some(true)))
    }

    fn drain(&self, source: &mut Source) -> io::Result<()> {
        let Some(pipe) = &source.pipe else { return Ok(()) };
        let start = source.bytes.len();
        source.bytes.reserve(CHUNK);
        match rustix::io::read(pipe, rustix::buffer::spare_capacity(&mut source.bytes)) {
            // A terminal gives that error once nothing has it open.
            Ok(0) | Err(Errno::IO) => source.pipe = None,
            Ok(_) => self.live.iter().for_each(|show| show(source.stream, &source.bytes[start..])),
            Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        match self.max_bytes.filter(|most| source.bytes.len() > *most) {
            None => Ok(()),
            Some(most) => Err(io::Error::other(format!(
                "it was ended after writing more than {most} bytes (the limit is set by CHURTEN_MAX_MESSAGE)"
            ))),
        }
    }

    fn feed(&mut self, sink: &mut Option<OwnedFd>) {
        let Some(pipe) = sink else { return };
        match rustix::io::write(pipe, self.input) {
            Ok(written) => self.input = &self.input[written..],
            Err(Errno::AGAIN | Errno::INTR) => {}
            // A program is free not to read all of its input.
            Err(_) => self.input = &[],
        }
        if self.input.is_empty() {
            *sink = None;
        }
    }

    fn wait_for_end(&self, child: &Child) -> io::Result<()> {
        let options = if self.deadline.is_some() { WaitIdOptions::NOHANG } else { WaitIdOptions::empty() };
        let mut pause = Duration::from_micros(50);
        while !has_ended(child, options)? {
            std::thread::sleep(self.time_left()?.min(pause));
            pause = (pause * 2).min(QUIET);
        }
        Ok(())
    }

    fn time_left(&self) -> io::Result<Duration> {
        let Some(deadline) = self.deadline else { return Ok(Duration::MAX) };
        deadline.checked_duration_since(Instant::now()).ok_or_else(|| io::ErrorKind::TimedOut.into())
    }
}

fn has_ended(child: &Child, options: WaitIdOptions) -> io::Result<bool> {
    let options = options | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    Ok(rustix::io::retry_on_intr(|| waitid(WaitId::Pid(Pid::from_child(child)), options))?.is_some())
}
