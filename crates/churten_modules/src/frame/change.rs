//! The permission to change the host.
//!
//! A module reads the host freely, but writing a file or running a program that changes something takes a [`Change`].
//! It asks for one with [`Context::change`] once it knows that the host is not as the task wants it. That one question
//! makes the result `changed`, and its answer is all that differs between the ways in which a module is run:
//!
//! | The call is | The module gets |
//! |---|---|
//! | for real | a token that writes to the host |
//! | in check mode | none |
//! | part of a plan | a token that writes to the [`Forecast`](super::forecast::Forecast), or none if it needs programs |
//! | sent before its task's turn | an error, which ends it with nothing done |
//!
//! `clippy.toml` keeps the standard library's ways of writing out of the rest of the crate.

#![expect(clippy::disallowed_methods, reason = "this is where modules write")]

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{PermissionsExt, lchown, symlink};
use std::path::Path;

use churten_os::numbers::{S_IFDIR, S_IFLNK, S_IFMT, S_IFREG, S_ISGID};
use churten_protocol::forecast::{Body, Effect, Entry, Node};
use churten_protocol::{Declined, Mode};
use churten_pystd::shlex;
use churten_source::replace_with_link;
use churten_value::bytes::from_path;
use rustix::fs::{Access, AtFlags, CWD, Timestamps};

use crate::files::{directory_of, umask};
use crate::{Context, Failure, Output, Program};

#[derive(Clone, Copy)]
pub struct Change<'a> {
    context: &'a Context,
}

impl Context {
    /// Says that the host must change, which makes the result `changed`.
    pub fn change(&self) -> Result<Option<Change<'_>>, Failure> {
        self.notes().is_changed = true;
        self.attempt_change()
    }

    /// Like [`Context::change`], for a module that learns only afterwards whether anything is different.
    pub fn attempt_change(&self) -> Result<Option<Change<'_>>, Failure> {
        self.wait_for_turn()?;
        if self.check_mode() {
            return Ok(None);
        }
        self.notes().has_had_change = true;
        Ok(Some(Change { context: self }))
    }

    /// Changes the host by running `program`. In check mode there is no output.
    pub fn change_with(&self, program: &Program) -> Result<Option<Output>, Failure> {
        self.foresee_command(program);
        self.change()?.map(|change| program.run(change)).transpose()
    }

    /// Like [`Context::change_with`], and fails unless the program exits with zero.
    pub fn change_with_checked(&self, program: &Program) -> Result<Option<Output>, Failure> {
        self.foresee_command(program);
        self.change()?.map(|change| program.run_checked(change)).transpose()
    }

    /// Tells a plan's reader that `program` would run.
    pub fn foresee_command(&self, program: &Program) {
        if self.is_planning() {
            let mut words = program.words();
            words[0] = churten_pystd::path::basename(&words[0]).to_owned();
            self.notes().plan.commands.push(shlex::join(words));
        }
    }

    /// Ends an early call here, since what follows can be seen from outside, such as a request to a server.
    pub fn wait_for_turn(&self) -> Result<(), Failure> {
        self.notes().has_acted = true;
        if self.request().is_early { Err(self.decline(Declined::NeedsTurn)) } else { Ok(()) }
    }

    pub fn is_planning(&self) -> bool {
        self.request().mode == Mode::Plan
    }
}

impl<'a> Change<'a> {
    pub fn context(self) -> &'a Context {
        self.context
    }

    /// Whether it writes to the forecast, and not to the host.
    pub fn is_foreseen(self) -> bool {
        self.context.is_planning()
    }

    pub fn create_dir(self, path: &Path) -> io::Result<()> {
        if !self.is_foreseen() {
            return fs::create_dir(path);
        }
        self.refuse_if_taken(path)?;
        self.foresee(path, self.new_node(path, S_IFDIR | 0o777 & !umask(), Body::Directory))
    }

    pub fn create_dir_all(self, path: &Path) -> io::Result<()> {
        if !self.is_foreseen() {
            return fs::create_dir_all(path);
        }
        let is_missing = |directory: &&Path| *directory != "" && !self.context.at(directory).is_dir();
        let missing: Vec<&Path> = path.ancestors().take_while(is_missing).collect();
        missing.into_iter().rev().try_for_each(|directory| self.create_dir(directory))
    }

    /// Makes an empty file, unless there is one.
    pub fn touch(self, path: &Path) -> io::Result<()> {
        if !self.is_foreseen() {
            return fs::File::options().append(true).create(true).open(path).map(drop);
        }
        if self.context.at(path).exists() {
            return Ok(());
        }
        self.foresee(path, self.new_node(path, S_IFREG | 0o666 & !umask(), Body::Bytes(Vec::new())))
    }

    pub fn remove_file(self, path: &Path) -> io::Result<()> {
        if self.is_foreseen() { self.foresee_removal(path) } else { fs::remove_file(path) }
    }

    pub fn remove_dir_all(self, path: &Path) -> io::Result<()> {
        if self.is_foreseen() { self.foresee_removal(path) } else { fs::remove_dir_all(path) }
    }

    pub fn symlink(self, target: &Path, path: &Path) -> io::Result<()> {
        if !self.is_foreseen() {
            return replace_with_link(path, |place| symlink(target, place));
        }
        self.foresee(path, self.new_node(path, S_IFLNK | 0o777, Body::Link(from_path(target).into())))
    }

    pub fn hard_link(self, source: &Path, path: &Path) -> io::Result<()> {
        if !self.is_foreseen() {
            return replace_with_link(path, |place| fs::hard_link(source, place));
        }
        self.foresee(path, self.context.at(source).node()?)
    }

    /// Of the path itself, never of a link's target.
    pub fn set_owner(self, path: &Path, uid: Option<u32>, gid: Option<u32>) -> io::Result<()> {
        if !self.is_foreseen() {
            return lchown(path, uid, gid);
        }
        let node = self.context.at(path).node()?;
        let own = rustix::process::geteuid();
        if !own.is_root() && [Some(node.uid), uid].into_iter().flatten().any(|uid| uid != own.as_raw()) {
            return Err(io::Error::from_raw_os_error(libc::EPERM));
        }
        self.record(path, Entry::Present(Node { uid: uid.unwrap_or(node.uid), gid: gid.unwrap_or(node.gid), ..node }))
    }

    pub fn set_mode(self, path: &Path, mode: u32) -> io::Result<()> {
        if !self.is_foreseen() {
            return fs::set_permissions(path, Permissions::from_mode(mode));
        }
        self.set_owner(path, None, None)?;
        let node = self.context.at(path).node()?;
        self.record(path, Entry::Present(Node { mode: node.mode & S_IFMT | mode & 0o7777, ..node }))
    }

    /// A forecast keeps no times.
    pub fn set_times(self, path: &Path, times: &Timestamps) -> io::Result<()> {
        if self.is_foreseen() { Ok(()) } else { Ok(rustix::fs::utimensat(CWD, path, times, AtFlags::empty())?) }
    }

    /// A file that this user makes at `path`. A directory with the setgid bit passes on its group.
    pub(crate) fn new_node(self, path: &Path, mode: u32, body: Body) -> Node {
        let own =
            Node { mode, uid: rustix::process::geteuid().as_raw(), gid: rustix::process::getegid().as_raw(), body };
        match self.context.at(directory_of(path)).metadata() {
            Ok(parent) if parent.mode & S_ISGID != 0 => {
                let inherited = if mode & S_IFMT == S_IFDIR { S_ISGID } else { 0 };
                Node { gid: parent.gid, mode: mode | inherited, ..own }
            }
            _ => own,
        }
    }

    /// Puts `node` in the forecast, if it could be made.
    pub(crate) fn foresee(self, path: &Path, node: Node) -> io::Result<()> {
        self.refuse_unless_writable(directory_of(path))?;
        self.record(path, Entry::Present(node))
    }

    fn foresee_removal(self, path: &Path) -> io::Result<()> {
        self.context.at(path).symlink_metadata()?;
        self.refuse_unless_writable(directory_of(path))?;
        self.record(path, Entry::Absent)
    }

    fn record(self, path: &Path, entry: Entry) -> io::Result<()> {
        let place = self.context.at(path).place()?;
        self.context.foresee(Effect::Path(from_path(&place).into(), entry));
        Ok(())
    }

    fn refuse_if_taken(self, path: &Path) -> io::Result<()> {
        if self.context.at(path).symlink_metadata().is_ok() { Err(ErrorKind::AlreadyExists.into()) } else { Ok(()) }
    }

    fn refuse_unless_writable(self, directory: &Path) -> io::Result<()> {
        let directory = self.context.at(directory);
        if !directory.metadata()?.is_dir() {
            return Err(io::Error::from_raw_os_error(libc::ENOTDIR));
        }
        if directory.allows(Access::WRITE_OK) { Ok(()) } else { Err(io::Error::from_raw_os_error(libc::EACCES)) }
    }
}
