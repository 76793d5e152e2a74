//! The journal's file: a line of JSON for each record, only ever appended to.

use std::fs::{File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use churten_source::{Diagnostic, Result};
use churten_value::{Map, Value, bytes, json, map};

const FORMAT: &str = "churten-journal";
const VERSION: i64 = 1;

pub(super) struct JournalFile {
    file: File,
    path: PathBuf,
    is_synced: bool,
}

impl JournalFile {
    /// Opens `path` for writing, and gives the records of `earlier`, which it then starts with.
    pub fn open(path: &Path, earlier: Option<&Path>) -> Result<(Self, Vec<Map>)> {
        let contents = earlier.map(|earlier| std::fs::read(earlier).map_err(|error| failure("read", earlier, error)));
        let mut contents = contents.transpose()?.unwrap_or_default();
        if !contents.contains(&b'\n') && !is_start_of_journal(&contents) {
            return Err(not_a_journal(earlier.unwrap_or(path)));
        }
        // A crash may have cut the last line short.
        contents.truncate(contents.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        let records = parse(&bytes::decode(&contents), earlier.unwrap_or(path))?;
        let file = take_over(path, earlier, &contents).map_err(|error| failure("write", path, error))?;
        let mut journal = Self { file, path: path.to_owned(), is_synced: false };
        if contents.is_empty() {
            journal.append(map! { "format" => FORMAT, "version" => VERSION })?;
        }
        Ok((journal, records))
    }

    pub fn append(&mut self, record: Map) -> Result<()> {
        let line = json::to_string(&record.into(), &json::Style::default()) + "\n";
        self.is_synced = false;
        self.file.write_all(line.as_bytes()).map_err(|error| failure("write", &self.path, error))
    }

    pub fn sync(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.is_synced, true) {
            true => Ok(()),
            false => self.file.sync_data().map_err(|error| failure("write", &self.path, error)),
        }
    }
}

/// A crash may have cut even the first line short.
fn is_start_of_journal(start: &[u8]) -> bool {
    format!("{{\"format\": \"{FORMAT}\"").bytes().zip(start).all(|(expected, found)| expected == *found)
}

/// Locks the file and leaves `contents` in it.
fn take_over(path: &Path, earlier: Option<&Path>, contents: &[u8]) -> io::Result<File> {
    let mut file = OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path)?;
    file.try_lock().map_err(|_| io::Error::other("another run is using it"))?;
    let mut start = Vec::new();
    (&file).take(64).read_to_end(&mut start)?;
    if !is_start_of_journal(&start) {
        return Err(io::Error::other("it is some other file, which is left as it is"));
    }
    file.set_permissions(Permissions::from_mode(0o600))?;
    let own = file.metadata()?;
    let is_same = earlier
        .and_then(|earlier| earlier.metadata().ok())
        .is_some_and(|it| (it.dev(), it.ino()) == (own.dev(), own.ino()));
    file.set_len(if is_same { contents.len() as u64 } else { 0 })?;
    file.write_all(if is_same { &[] } else { contents })?;
    Ok(file)
}

fn parse(text: &str, path: &Path) -> Result<Vec<Map>> {
    let refuse = |cause: String| Diagnostic::error(format!("cannot resume from {}{cause}", path.display()));
    let mut lines = text.lines().map(|line| json::parse(line).ok()?.as_map().cloned());
    match lines.next().map(|header| header.filter(|header| header.get_str("format") == Some(FORMAT))) {
        None => return Ok(Vec::new()),
        Some(None) => return Err(not_a_journal(path)),
        Some(Some(header)) if header.get("version") == Some(&Value::Int(VERSION)) => {}
        Some(Some(_)) => return Err(refuse(": a newer churten wrote it".to_owned()).help("resume with that release")),
    }
    let damaged = |index: usize| refuse(format!(":{}: the line is damaged", index + 2)).help("run without --resume");
    lines.enumerate().map(|(index, record)| record.ok_or_else(|| damaged(index))).collect()
}

fn not_a_journal(path: &Path) -> Diagnostic {
    Diagnostic::error(format!("cannot resume from {}: it is not a journal", path.display()))
        .help("give a file that --journal wrote")
}

fn failure(verb: &str, path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {verb} the journal {}: {error}", path.display()))
}
