//! `ansible.posix.mount`. It edits the table of file systems, and leaves mounting and unmounting to the original.

use std::path::{Path, PathBuf};

use churten_params::{Choice, Params, Returned};
use churten_value::bytes::from_path;

use super::{read_text, require, require_plain_lines};
use crate::files::{self, Content, EditLock, FileAttributes, Replacement};
use crate::{CheckMode, Context, Failure, Module, Reach, Success};

/// Keep a file system in `fstab`, and mounted.
#[derive(Params)]
#[params(
    required_if(state = "mounted", src, fstype),
    required_if(state = "present", src, fstype),
    required_if(state = "ephemeral", src, fstype)
)]
pub struct Mount {
    /// The mount point.
    #[param(alias = "name")]
    path: PathBuf,
    /// The device, or whatever else is mounted.
    src: Option<PathBuf>,
    /// The kind of file system.
    fstype: Option<String>,
    /// Its options, with commas between them.
    opts: Option<String>,
    /// The options are a secret.
    opts_no_log: bool,
    /// The fifth field of the entry.
    #[param(default = "0")]
    dump: String,
    /// The sixth field of the entry.
    #[param(default = "0")]
    passno: String,
    /// What should be true of the entry and the mount.
    state: State,
    /// The table, if it is not `/etc/fstab`.
    fstab: Option<String>,
    /// Whether it is mounted when the host starts.
    #[param(default = true)]
    boot: bool,
    /// Keep the old table under a name with the time in it.
    backup: bool,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum State {
    Absent,
    AbsentFromFstab,
    Mounted,
    Present,
    Unmounted,
    Remounted,
    Ephemeral,
}

impl Module for Mount {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = &[];

    fn run(self, context: &Context) -> Result<Success, Failure> {
        require(!self.opts_no_log, "the options are a secret")?;
        require_plain_lines(&self.entry())?;
        let table = Path::new(self.fstab.as_deref().unwrap_or("/etc/fstab"));
        let _lock = EditLock::acquire(context, table)?;
        let text = read_text(context, table)?.ok_or_else(|| Failure::unsupported("the table is missing"))?;
        let edited = match self.state {
            State::Present | State::Mounted => self.with_entry(&text)?,
            State::Absent | State::AbsentFromFstab => self.without_entry(&text),
            State::Unmounted | State::Remounted | State::Ephemeral => None,
        };
        let is_only_about_table = match self.state {
            State::Present | State::AbsentFromFstab => true,
            State::Mounted => edited.is_none() && starts_another_file_system(context, &self.path),
            State::Absent => edited.is_none() || context.at(&self.path).symlink_metadata().is_err(),
            State::Unmounted => !starts_another_file_system(context, &self.path) && !may_be_mounted_on(&self.path),
            State::Remounted | State::Ephemeral => false,
        };
        require(is_only_about_table, "something has to be mounted or unmounted")?;

        if self.boot && self.options().split(',').any(|option| option == "noauto") {
            context.warn("`opts` has `noauto`, so `boot` has no effect.");
        }
        let mut outcome = self.outcome(table);
        if let Some(edited) = edited {
            let backup = self.write(context, table, &edited)?;
            if let Some(backup) = backup.filter(|_| self.state == State::Present) {
                outcome.set("backup_file", backup);
            }
        }
        Ok(outcome)
    }
}

impl Mount {
    fn options(&self) -> String {
        let given = self.opts.as_deref().unwrap_or("defaults");
        if self.boot { given.to_owned() } else { format!("{given},noauto") }
    }

    /// The six fields, as the table spells them.
    fn entry(&self) -> [String; 6] {
        let source = self.src.as_deref().map(from_path).unwrap_or_default();
        let kind = self.fstype.as_deref().unwrap_or_default();
        let fields = [&*source, &from_path(&self.path), kind, &self.options(), &self.dump, &self.passno];
        fields.map(|field| field.replace('\\', r"\134").replace(' ', r"\040").replace('&', r"\046"))
    }

    /// All swap areas have the mount point `none`, so their sources tell them apart.
    fn is_own(&self, fields: &[&str]) -> bool {
        let is_other_swap = match (fields, &self.src) {
            ([source, "none", "swap", ..], Some(own)) => *source != from_path(own),
            _ => false,
        };
        fields[1] == self.entry()[1] && !is_other_swap
    }

    /// The new table, if it has to change.
    fn with_entry(&self, text: &str) -> Result<Option<String>, Failure> {
        require(self.src.is_some() && self.fstype.is_some(), "the source or the kind is null")?;
        let entry = self.entry();
        let mut lines: Vec<&str> = text.lines().collect();
        let mut own = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let fields: Vec<&str> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
            if (4..=6).contains(&fields.len()) && self.is_own(&fields) {
                own.push((index, fields));
            }
        }
        let new_line = entry.join(" ");
        match &own[..] {
            [] => lines.push(&new_line),
            [(_, fields)] if *fields == entry => return Ok(None),
            [(index, _)] => lines[*index] = &new_line,
            _ => return Err(Failure::unsupported("the table has the mount point twice")),
        }
        Ok(Some(lines.join("\n") + "\n"))
    }

    /// Only an entry with all six fields and no comment is removed.
    fn without_entry(&self, text: &str) -> Option<String> {
        let is_kept = |line: &&str| {
            let fields: Vec<&str> = line.split_whitespace().collect();
            fields.len() != 6 || fields[0].starts_with('#') || !self.is_own(&fields)
        };
        let kept: String = text.split_inclusive('\n').filter(is_kept).collect();
        (kept != text).then_some(kept)
    }

    /// Returns the backup. The original writes in place, which is the last resort here.
    fn write(&self, context: &Context, table: &Path, text: &str) -> Result<Option<PathBuf>, Failure> {
        let file = context.at(table);
        let is_replaceable = file.metadata().is_ok_and(|status| status.nlink == 1);
        require(is_replaceable && file.allows(rustix::fs::Access::WRITE_OK), "the table cannot be replaced")?;
        let Some(change) = context.change()? else { return Ok(None) };
        let backup = if self.backup { files::backup(change, table)? } else { None };
        let attributes = FileAttributes { unsafe_writes: Some(true), ..FileAttributes::default() };
        Replacement::new(&file.realpath(), &attributes).install(change, Content::Bytes(text.as_bytes()))?;
        Ok(backup)
    }

    fn outcome(&self, table: &Path) -> Success {
        let mut outcome = Success::unchanged()
            .with("name", self.path.as_path())
            .with("opts", self.options())
            .with("dump", &self.dump)
            .with("passno", &self.passno)
            .with("fstab", table)
            .with("boot", if self.boot { "yes" } else { "no" })
            .with("backup_file", "");
        if let Some(source) = self.src.as_deref() {
            outcome.set("src", source);
        }
        if let Some(kind) = &self.fstype {
            outcome.set("fstype", kind);
        }
        outcome
    }
}

/// This misses a bind mount within one file system.
fn starts_another_file_system(context: &Context, path: &Path) -> bool {
    context.needs_real(path);
    let (Ok(own), Ok(parent)) = (path.symlink_metadata(), path.join("..").metadata()) else { return false };
    let (own, parent) = (files::Status::from(own), files::Status::from(parent));
    own.is_dir() && (own.dev != parent.dev || own.ino == parent.ino)
}

/// True unless the kernel's list shows that nothing is mounted there.
fn may_be_mounted_on(path: &Path) -> bool {
    let Ok(mounts) = std::fs::read_to_string("/proc/self/mountinfo") else { return true };
    let is_other_file = path.symlink_metadata().is_ok_and(|status| !status.is_dir());
    is_other_file || mounts.lines().any(|line| line.split(' ').nth(4).map(Path::new) == Some(path))
}
