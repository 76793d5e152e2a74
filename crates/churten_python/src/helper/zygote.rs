//! The process that has imported ansible-core, and forks the main one.

use std::io::{self, BufReader, IoSlice, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};

use churten_config::Config;
use churten_protocol::python::Program;
use churten_source::{Diagnostic, Result};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags};

use crate::Installation;

macro_rules! sources {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../python/helper/", $name, ".py")))),*] };
}

/// The process ends, with all that it forked, when this socket closes.
pub struct Zygote(UnixStream);

impl Zygote {
    pub fn start(installation: &Installation, config: &Config) -> Result<Self> {
        let failure = |cause: &dyn std::fmt::Display| {
            Diagnostic::error(format!("cannot start {} for plugins: {cause}", installation.interpreter.display()))
        };
        let modules = sources![
            "actions",
            "askpass",
            "bridge",
            "cache",
            "callbacks",
            "calls",
            "children",
            "controller",
            "deferred",
            "device",
            "hosts",
            "inventory",
            "libraries",
            "lifeline",
            "persistent",
            "playbook",
            "preloading",
            "process_state",
            "project",
            "stand_in",
            "templating",
            "values",
            "variables",
            "written",
            "zygote"
        ];
        let program = Program::new("churten_helper", &modules, "zygote");
        let (control, theirs) = UnixStream::pair().map_err(|error| failure(&error))?;
        let mut command = Command::new(&installation.interpreter);
        command.args(["-c", &program.reader()]).stdin(OwnedFd::from(theirs)).stderr(Stdio::piped());
        if let Some(file) = config.file() {
            command.env("ANSIBLE_CONFIG", file.path());
        }
        let mut child = command.spawn().map_err(|error| failure(&error))?;
        drop(command);
        // Reading all along keeps warnings at import from filling the pipe.
        let complaints = child.stderr.take().map(|mut stderr| {
            std::thread::spawn(move || {
                let mut text = Vec::new();
                _ = stderr.read_to_end(&mut text);
                _ = child.wait();
                text
            })
        });
        if program.start(&mut BufReader::new(&control)).is_err() {
            let text = complaints.and_then(|reader| reader.join().ok()).unwrap_or_default();
            let text = String::from_utf8_lossy(text.trim_ascii());
            return Err(failure(&text.lines().last().unwrap_or("it ended at once")).note(text));
        }
        Ok(Self(control))
    }

    /// The line to a new main process, and the socket over which that is [handed](hand_over) its workers' lines.
    pub fn fork(&self) -> io::Result<(UnixStream, UnixStream)> {
        let (line, their_line) = UnixStream::pair()?;
        let (handover, their_handover) = UnixStream::pair()?;
        hand_over(&self.0, &[their_line.as_fd(), their_handover.as_fd()])?;
        Ok((line, handover))
    }
}

/// Gives up to two descriptors to the process at the other end of `socket`.
pub fn hand_over(socket: &UnixStream, descriptors: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(descriptors));
    rustix::net::sendmsg(socket, &[IoSlice::new(b"+")], &mut attached, SendFlags::empty())?;
    Ok(())
}
