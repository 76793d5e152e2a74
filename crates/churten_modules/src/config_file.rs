//! Small configuration files that a module owns whole.

use std::io::{self, ErrorKind};
use std::path::Path;

use churten_params::RawMode;
use churten_value::bytes;

use crate::files::{Content, FileAttributes, Replacement};
use crate::{Change, Context, Failure, OrFail};

/// `None` if there is no such file.
pub fn read(context: &Context, path: &Path) -> Result<Option<String>, Failure> {
    let content = unless_missing(context.at(path).read()).or_fail(|| format!("Cannot read {}", path.display()))?;
    Ok(content.map(|content| bytes::decode(&content).into_owned()))
}

/// Replaces the file atomically. Only a new one gets `mode`.
pub fn write(change: Change, path: &Path, text: &str, mode: u32) -> Result<(), Failure> {
    let old = change.context().at(path);
    let attributes = FileAttributes::default().with_mode((!old.exists()).then_some(RawMode::Number(mode.into())));
    Replacement::new(&old.realpath(), &attributes).install(change, Content::Bytes(&bytes::encode(text))).map(drop)
}

/// Removes the file, if there is one.
pub fn ensure_absent(context: &Context, path: &Path) -> Result<(), Failure> {
    let failed = || format!("Cannot remove {}", path.display());
    if unless_missing(context.at(path).symlink_metadata()).or_fail(failed)?.is_some()
        && let Some(change) = context.change()?
    {
        unless_missing(change.remove_file(path)).or_fail(failed)?;
    }
    Ok(())
}

pub fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    result.map(Some).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(None) } else { Err(error) })
}
