//! The process that has imported ansible-core, and forks helpers.

use std::io::{self, BufReader, IoSlice, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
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

/// The process ends, with its helpers, when this socket closes.
pub struct Zygote(UnixStream);

impl Zygote {
    pub fn start(installation: &Installation, config: &Config) -> Result<Self> {
        let failure = |cause: &dyn std::fmt::Display| {
            Diagnostic::error(format!("cannot start {} for plugins: {cause}", installation.interpreter.display()))
        };
        let modules = sources![
            "actions",
            "bridge",
            "cache",
            "callbacks",
            "calls",
            "controller",
            "inventory",
            "playbook",
            "project",
            "stand_in",
            "templating",
            "values",
            "variables",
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

    /// The socket of a new helper.
    pub fn fork(&self) -> io::Result<UnixStream> {
        let (ours, theirs) = UnixStream::pair()?;
        let descriptors = [theirs.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&descriptors));
        rustix::net::sendmsg(&self.0, &[IoSlice::new(b"+")], &mut attached, SendFlags::empty())?;
        Ok(ours)
    }
}
