//! Reading YAML and JSON files, encrypted or not.

use std::io;
use std::path::Path;

use churten_source::{Category, Diagnostic, Result, Source, SourceId};
use churten_value::{Value, bytes};

use crate::{Loader, paths, search};

/// A file's bytes, decrypted if need be.
#[derive(Clone, Debug)]
pub struct Contents {
    pub bytes: Vec<u8>,
    pub was_encrypted: bool,
}

#[derive(Clone)]
pub(crate) struct Loaded {
    source: SourceId,
    value: Value,
}

/// Reads a file, or a pipe, to its end. A missing one is an error of category `NotFound`.
pub fn read(path: &Path) -> Result<Contents> {
    let bytes = churten_source::read_file(path).map_err(|error| unreadable(path, &error))?;
    if !churten_vault::is_encrypted(&bytes) {
        return Ok(Contents { bytes, was_encrypted: false });
    }
    let bytes =
        churten_vault::decrypt(&bytes).map_err(|error| error.note(format!("the file is {}", path.display())))?;
    Ok(Contents { bytes, was_encrypted: true })
}

/// Parses what was read from `path`. Each call keeps the text for good, so prefer [`Loader::load`].
pub fn parse(path: &Path, contents: &Contents, trusted: bool) -> Result<Value> {
    churten_yaml::load(contents.register(path), trusted)
}

impl Contents {
    /// Like [`Contents::register`], for plays, tasks or a template, whose lines errors quote whole.
    pub fn register_code(&self, path: &Path) -> SourceId {
        let source = self.register(path);
        source.get().treat_as_code();
        source
    }

    /// Makes the text one that spans can point into. Errors leave out the values in it.
    pub fn register(&self, path: &Path) -> SourceId {
        let source = Source::file(path, bytes::decode(&self.bytes)).of_values();
        if self.was_encrypted { source.secret() } else { source }.register()
    }
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::NotFound => search::not_found(&bytes::from_path(path), &[]),
        io::ErrorKind::FileTooLarge => {
            Diagnostic::error(format!("{}: {error}", path.display())).category(Category::Limit)
        }
        _ => Diagnostic::parse_error(format!("cannot read '{}': {error}", path.display())),
    }
}

impl Loader {
    /// The data in a file, whose strings may be templates. The file is read once in a run.
    pub fn load(&self, path: &Path) -> Result<Value> {
        self.data.get(&paths::absolute(path)).map_or_else(|| self.reload(path), |loaded| Ok(loaded.value))
    }

    /// Like [`Loader::load`], for plays or tasks, whose lines errors quote whole.
    pub fn load_code(&self, path: &Path) -> Result<Value> {
        let Some(loaded) = self.data.get(&paths::absolute(path)) else {
            return self.read_anew(path, Contents::register_code);
        };
        loaded.source.get().treat_as_code();
        Ok(loaded.value)
    }

    /// Like [`Loader::load`], for a file that a task may have changed. It is parsed again only if it differs.
    pub fn reload(&self, path: &Path) -> Result<Value> {
        self.read_anew(path, Contents::register)
    }

    fn read_anew(&self, path: &Path, register: fn(&Contents, &Path) -> SourceId) -> Result<Value> {
        let path = paths::absolute(path);
        let contents = read(&path)?;
        let is_current = |loaded: &Loaded| loaded.source.get().text() == bytes::decode(&contents.bytes);
        if let Some(loaded) = self.data.get(&path).filter(is_current) {
            return Ok(loaded.value);
        }
        let source = register(&contents, &path);
        let value = churten_yaml::load(source, true)?;
        self.data.insert(path, Loaded { source, value: value.clone() });
        Ok(value)
    }
}
