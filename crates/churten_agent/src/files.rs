//! Files that stream to and from the controller, and the temporary directories that hold them.

use std::collections::HashMap;
use std::fs::{DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::Receiver;

use churten_modules::Context;
use churten_modules::files::advance_file_clock;
use churten_protocol::{CHUNK_SIZE, Destination, Kind, Put, TempPlaces};
use churten_source::close_for_running;
use churten_value::bytes::{from_path, to_path};
use tempfile::TempDir;

use crate::call::Call;
use crate::lock;

/// The directories that this agent has made for the controller, by path.
#[derive(Default)]
pub struct TempDirs(Mutex<HashMap<PathBuf, TempDir>>);

impl TempDirs {
    pub fn make(&self, places: &TempPlaces) -> io::Result<PathBuf> {
        let directory = make_temp_dir(places)?;
        let path = directory.path().to_owned();
        lock(&self.0).insert(path.clone(), directory);
        Ok(path)
    }

    pub fn remove(&self, path: &Path) {
        let removed = lock(&self.0).remove(path);
        drop(removed);
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}

/// A private directory in the first of `places` that can be written.
pub fn make_temp_dir(places: &TempPlaces) -> io::Result<TempDir> {
    let mut faults = Vec::new();
    for place in places.iter() {
        let parent = Context::default().expand_path(to_path(place));
        match make_in(&parent, places.keep) {
            Ok(directory) => return Ok(directory),
            Err(error) => faults.push(format!("{}: {}", parent.display(), error.kind())),
        }
    }
    let faults = faults.join("; ");
    Err(io::Error::other(format!(
        "Failed to create temporary directory ({faults}). Set remote_tmp to a directory that can be written."
    )))
}

fn make_in(parent: &Path, keep: bool) -> io::Result<TempDir> {
    DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
    let private = Permissions::from_mode(0o700);
    tempfile::Builder::new().prefix("churten-").permissions(private).disable_cleanup(keep).tempdir_in(parent)
}

/// Returns the path of the file.
pub fn put(put: &Put, chunks: &Receiver<Vec<u8>>, temp_dirs: &TempDirs, call: &Call) -> io::Result<String> {
    let (path, directory) = match &put.destination {
        Destination::Path(path) => (Context::default().expand_user(path), None),
        Destination::Temporary { name, places } => {
            let directory = temp_dirs.make(places)?;
            (from_path(&temporary_file(&directory, name)).into_owned(), Some(directory))
        }
    };
    write(&to_path(&path), put.mode, |file| receive(file, chunks, call)).map_err(|error| {
        directory.inspect(|directory| temp_dirs.remove(directory));
        io::Error::other(format!("Cannot write {path}: {error}"))
    })?;
    if matches!(put.destination, Destination::Path(_)) {
        advance_file_clock();
    }
    Ok(path)
}

pub fn temporary_file(directory: &Path, name: &str) -> PathBuf {
    directory.join(to_path(&name.replace('/', "_")))
}

/// The file gets `mode` if it is new, and can be run at once.
pub fn write(path: &Path, mode: u32, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut file = File::options().write(true).create(true).truncate(true).mode(mode).open(path)?;
    fill(&mut file)?;
    close_for_running(file, path);
    Ok(())
}

fn receive(file: &mut File, chunks: &Receiver<Vec<u8>>, call: &Call) -> io::Result<()> {
    for chunk in chunks {
        if chunk.is_empty() {
            return Ok(());
        }
        file.write_all(&chunk)?;
        call.send(Kind::Ack, Vec::new())?;
    }
    Err(ErrorKind::UnexpectedEof.into())
}

/// The output's own pace holds the reading back.
pub fn get(path: &str, call: &Call) -> io::Result<()> {
    let send = || {
        let file = File::open(to_path(&Context::default().expand_user(path)))?;
        loop {
            let mut chunk = Vec::with_capacity(CHUNK_SIZE);
            if (&file).take(CHUNK_SIZE as u64).read_to_end(&mut chunk)? == 0 {
                return Ok(());
            }
            call.send(Kind::Data, chunk)?;
        }
    };
    send().map_err(|error: io::Error| io::Error::other(format!("Cannot read {path}: {error}")))
}
