//! Small configuration files that a module owns whole.

use std::io::{self, ErrorKind};
use std::path::Path;

use churten_params::RawMode;
use churten_pystd::path::realpath;
use churten_value::bytes;

use crate::files::{Content, FileAttributes, Replacement};
use crate::{Context, Failure, OrFail};

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, Failure> {
    let content = unless_missing(std::fs::read(path)).or_fail(|| format!("Cannot read {}", path.display()))?;
    Ok(content.map(|content| bytes::decode(&content).into_owned()))
}

/// Replaces the file atomically, except in check mode. Only a new one gets `mode`.
pub fn write(context: &Context, path: &Path, text: &str, mode: u32) -> Result<(), Failure> {
    if context.check_mode() {
        return Ok(());
    }
    let attributes =
        FileAttributes { mode: (!path.exists()).then_some(RawMode::Number(mode.into())), ..Default::default() };
    Replacement::new(&realpath(path), &attributes).install(context, Content::Bytes(&bytes::encode(text))).map(drop)
}

/// Removes the file, except in check mode, and says whether there was one.
pub fn remove(context: &Context, path: &Path) -> Result<bool, Failure> {
    let removed = if context.check_mode() { path.symlink_metadata().map(drop) } else { std::fs::remove_file(path) };
    Ok(unless_missing(removed).or_fail(|| format!("Cannot remove {}", path.display()))?.is_some())
}

pub fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    result.map(Some).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(None) } else { Err(error) })
}
