//! Reading YAML and JSON files, encrypted or not.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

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

/// What is read in place of some files, for a reader that runs nothing.
#[derive(Clone, Default)]
pub(crate) struct StandIns {
    unsaved: HashMap<PathBuf, String>,
    /// The files that could not be decrypted, if those are to count as empty.
    locked: Option<BTreeSet<PathBuf>>,
    /// Whether what has been read of a file stands for it from then on.
    are_files_fixed: bool,
}

/// Reads a file, or a pipe, to its end. A missing one is an error of category `NotFound`.
pub fn read(path: &Path) -> Result<Contents> {
    decrypted(path, churten_source::read_file(path).map_err(|error| unreadable(path, &error))?)
}

fn decrypted(path: &Path, bytes: Vec<u8>) -> Result<Contents> {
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
            return self.read_anew(path, Contents::register_code, "[]");
        };
        loaded.source.get().treat_as_code();
        Ok(loaded.value)
    }

    /// Like [`Loader::load`], for a file that a task may have changed. It is parsed again only if it differs.
    pub fn reload(&self, path: &Path) -> Result<Value> {
        let are_files_fixed = self.stand_ins.read().unwrap_or_else(PoisonError::into_inner).are_files_fixed;
        match are_files_fixed.then(|| self.data.get(&paths::absolute(path))).flatten() {
            Some(loaded) => Ok(loaded.value),
            None => self.read_anew(path, Contents::register, "{}"),
        }
    }

    /// The text of a template file, which is read once.
    pub fn load_text(&self, path: &Path) -> Result<SourceId> {
        let path = paths::absolute(path);
        if let Some(source) = self.texts.get(&path) {
            return Ok(source);
        }
        let source = self.contents(&path, "")?.register_code(&path);
        self.texts.insert(path, source);
        Ok(source)
    }

    /// From now on the file at `path` is taken to hold `text`, as it does in an editor.
    pub fn set_unsaved(&self, path: &Path, text: &str) {
        let path = paths::absolute(path);
        let mut stand_ins = self.stand_ins.write().unwrap_or_else(PoisonError::into_inner);
        if stand_ins.unsaved.get(&path).is_none_or(|known| known != text) {
            self.data.remove(&path);
            self.texts.remove(&path);
            stand_ins.unsaved.insert(path, text.to_owned());
        }
    }

    /// From now on a file that cannot be decrypted counts as empty.
    pub fn pass_over_locked_files(&self) {
        self.stand_ins.write().unwrap_or_else(PoisonError::into_inner).locked.get_or_insert_default();
    }

    /// From now on no file is read twice, as nothing is going to change one.
    pub fn take_files_as_fixed(&self) {
        self.stand_ins.write().unwrap_or_else(PoisonError::into_inner).are_files_fixed = true;
    }

    /// The files that have been passed over.
    pub fn locked_files(&self) -> Vec<PathBuf> {
        self.stand_ins.read().unwrap_or_else(PoisonError::into_inner).locked.iter().flatten().cloned().collect()
    }

    fn contents(&self, path: &Path, empty: &str) -> Result<Contents> {
        let plain = |text: &str| Contents { bytes: text.into(), was_encrypted: false };
        let unsaved = self.stand_ins.read().unwrap_or_else(PoisonError::into_inner).unsaved.get(path).cloned();
        if let Some(text) = unsaved.filter(|text| !churten_vault::is_encrypted(text.as_bytes())) {
            return Ok(plain(&text));
        }
        let bytes = churten_source::read_file(path).map_err(|error| unreadable(path, &error))?;
        decrypted(path, bytes).or_else(|error| {
            let mut stand_ins = self.stand_ins.write().unwrap_or_else(PoisonError::into_inner);
            stand_ins.locked.as_mut().ok_or(error)?.insert(path.to_owned());
            Ok(plain(empty))
        })
    }

    /// `empty` is what a locked file counts as.
    fn read_anew(&self, path: &Path, register: fn(&Contents, &Path) -> SourceId, empty: &str) -> Result<Value> {
        let path = paths::absolute(path);
        let contents = self.contents(&path, empty)?;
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
