//! The journal's file: a line of JSON for each record, only ever appended to.
//!
//! Opening a file locks and reads it, and changes nothing. So a run that is refused, or whose playbook cannot be read,
//! leaves an earlier journal as it was.

use std::fs::{File, OpenOptions, Permissions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use churten_source::{Diagnostic, Draft, Result};
use churten_value::{Map, Value, bytes, json, map};

const FORMAT: &str = "churten-journal";
const VERSION: i64 = 2;

pub(super) struct JournalFile {
    file: File,
    path: PathBuf,
    /// The bytes of its whole lines, as it was found. A crash may have cut the last one short.
    whole_length: u64,
    is_synced: bool,
}

/// What a file held when it was opened.
pub(super) struct Contents {
    text: String,
    path: PathBuf,
}

#[derive(Default)]
pub(super) struct Records {
    pub is_version_1: bool,
    pub lines: Vec<Map>,
}

impl JournalFile {
    /// Opens a file to write to, which is made if there is none.
    pub fn create(path: &Path) -> Result<(Self, Contents)> {
        let mut options = OpenOptions::new();
        options.read(true).append(true).create(true).mode(0o600);
        let opened = Self::open_with(path, &options).map_err(|error| failure("write", path, error))?;
        opened.ok_or_else(|| failure("write", path, io::Error::other("it is some other file, which is left as it is")))
    }

    /// Opens a file to resume from.
    pub fn open(path: &Path, is_written_too: bool) -> Result<(Self, Contents)> {
        let mut options = OpenOptions::new();
        options.read(true).append(is_written_too);
        let opened = Self::open_with(path, &options).map_err(|error| failure("open", path, error))?;
        opened.ok_or_else(|| not_a_journal(path))
    }

    /// `None` if it is not a journal.
    fn open_with(path: &Path, options: &OpenOptions) -> io::Result<Option<(Self, Contents)>> {
        // Reading a pipe would wait for ever, and a device's mode is not ours to change.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Ok(None);
        }
        let mut file = options.open(path)?;
        match file.try_lock() {
            Err(TryLockError::Error(error)) => return Err(error),
            Ok(()) if is_at(&file, path) => {}
            _ => return Err(io::Error::other("another run is using it")),
        }
        let mut contents = Vec::new();
        (&file).take(64).read_to_end(&mut contents)?;
        if !is_start_of_journal(&contents) {
            return Ok(None);
        }
        file.read_to_end(&mut contents)?;
        contents.truncate(contents.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        let journal = Self { file, path: path.to_owned(), whole_length: contents.len() as u64, is_synced: true };
        Ok(Some((journal, Contents { text: bytes::decode(&contents).into_owned(), path: path.to_owned() })))
    }

    /// Makes ready to add to what the file holds.
    pub fn keep_contents(&mut self) -> Result<()> {
        let made_private = self.file.set_permissions(Permissions::from_mode(0o600));
        made_private.and_then(|()| self.file.set_len(self.whole_length)).map_err(|error| self.cannot_write(error))
    }

    /// Leaves only `records` in the file.
    pub fn start_with(&mut self, records: &[Map]) -> Result<()> {
        self.whole_length = 0;
        self.keep_contents()?;
        self.write(&text_of(records))?;
        self.sync()
    }

    /// Like [`JournalFile::start_with`], for records that are nowhere else: a crash leaves the old file or the new.
    pub fn replace_with(&mut self, records: &[Map]) -> Result<()> {
        let replace = || {
            let mut draft = Draft::private(&self.path.canonicalize()?)?;
            draft.file().lock()?;
            rustix::fs::fcntl_setfl(draft.file(), rustix::fs::OFlags::APPEND)?;
            draft.file().write_all(text_of(records).as_bytes())?;
            draft.replace_durably()
        };
        self.file = replace().map_err(|error| self.cannot_write(error))?;
        Ok(())
    }

    pub fn append(&mut self, record: Map) -> Result<()> {
        self.write(&line_of(record))
    }

    /// Makes sure that what is written survives a loss of power.
    pub fn sync(&mut self) -> Result<()> {
        if !self.is_synced {
            self.file.sync_data().map_err(|error| self.cannot_write(error))?;
            self.is_synced = true;
        }
        Ok(())
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.is_synced = false;
        self.file.write_all(text.as_bytes()).map_err(|error| self.cannot_write(error))
    }

    fn cannot_write(&self, error: io::Error) -> Diagnostic {
        failure("write", &self.path, error)
    }
}

impl Contents {
    pub fn parse(&self) -> Result<Records> {
        let as_record = |line| json::parse(line).ok()?.as_map().cloned();
        let mut lines = self.text.lines();
        let Some(first) = lines.next() else { return Ok(Records::default()) };
        let header = as_record(first).ok_or_else(|| not_a_journal(&self.path))?;
        let is_version_1 = match header.get("version").and_then(Value::as_int) {
            Some(1) => true,
            Some(VERSION) => false,
            _ => {
                let message = format!("cannot resume from {}: a newer churten wrote it", self.path.display());
                return Err(Diagnostic::error(message).help("resume with that release"));
            }
        };
        let lines = lines.enumerate().map(|(index, line)| as_record(line).ok_or_else(|| self.blame(index, damaged())));
        Ok(Records { is_version_1, lines: lines.collect::<Result<_>>()? })
    }

    /// Says which record `error` is about.
    pub fn blame(&self, index: usize, error: Diagnostic) -> Diagnostic {
        error.context(format_args!("cannot resume from {}:{}", self.path.display(), index + 2))
    }
}

pub(super) fn damaged() -> Diagnostic {
    Diagnostic::error("the line is damaged").help("run without --resume")
}

pub(super) fn is_same_file(one: &Path, other: &Path) -> bool {
    let place = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    one == other || place(one).is_some_and(|found| Some(found) == place(other))
}

/// Whether `file` is still the one at `path`. The run that had the lock may have replaced it.
fn is_at(file: &File, path: &Path) -> bool {
    let (Ok(opened), Ok(found)) = (file.metadata(), path.metadata()) else { return false };
    (opened.dev(), opened.ino()) == (found.dev(), found.ino())
}

/// A crash may have cut even the first line short.
fn is_start_of_journal(start: &[u8]) -> bool {
    format!("{{\"format\": \"{FORMAT}\"").bytes().zip(start).all(|(expected, found)| expected == *found)
}

fn text_of(records: &[Map]) -> String {
    let header = map! { "format" => FORMAT, "version" => VERSION };
    [header].into_iter().chain(records.iter().cloned()).map(line_of).collect()
}

fn line_of(record: Map) -> String {
    json::to_string(&record.into(), &json::Style::default()) + "\n"
}

fn not_a_journal(path: &Path) -> Diagnostic {
    Diagnostic::error(format!("cannot resume from {}: it is not a journal", path.display()))
        .help("give a file that --journal wrote")
}

fn failure(verb: &str, path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {verb} the journal {}: {error}", path.display()))
}
