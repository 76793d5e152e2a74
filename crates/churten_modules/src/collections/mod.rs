//! Native twins of the most used modules of collections.
//!
//! A collection's module is somebody else's code, which changes from release to release. So a twin stands in only for
//! the versions that it was compared with, and only for the regular cases. For anything else it answers
//! [`Failure::unsupported`] before it has changed anything, and the collection's own Python runs: for a mistake in the
//! task, whose message is then the collection's, for a file that the original would treat oddly, and for a change that
//! is slow in any case. That is why these files have few errors of their own.

pub mod alternatives;
pub mod authorized_key;
pub mod ini_file;
pub mod locale_gen;
pub mod modprobe;
pub mod mount;
pub mod pam_limits;
pub mod sysctl;
pub mod timezone;

use std::io::ErrorKind;
use std::path::Path;

use crate::{Context, Failure};

/// A line for each module and version: its full name, the collection's version and the SHA-256 of its file.
const COMPARED: &str = include_str!("compared.tsv");

fn compared() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    COMPARED.lines().filter_map(|line| {
        let mut fields = line.split('\t');
        Some((fields.next()?, fields.next()?, fields.next()?))
    })
}

/// Whether the module with this full name has a twin for any version.
pub fn has_twin(name: &str) -> bool {
    compared().any(|(module, ..)| module == name)
}

/// The SHA-256 of the file that the twin stands in for, if it was compared with this version of the collection.
pub fn compared_checksum(name: &str, version: &str) -> Option<&'static str> {
    let (.., checksum) = compared().find(|row| (row.0, row.1) == (name, version))?;
    Some(checksum)
}

/// Leaves the task to the collection's module unless `condition` holds.
fn require(condition: bool, otherwise: &str) -> Result<(), Failure> {
    if condition { Ok(()) } else { Err(Failure::unsupported(otherwise)) }
}

/// Whether Python and Rust split and trim this text alike, and Python writes it back as it read it.
fn is_plain(text: &str) -> bool {
    let is_odd = |letter: char| letter.is_control() || letter.is_whitespace() || letter == '\u{feff}';
    text.chars().all(|letter| matches!(letter, ' ' | '\t' | '\n') || !is_odd(letter))
}

fn require_plain_lines<'a>(texts: impl IntoIterator<Item = &'a String>) -> Result<(), Failure> {
    let is_plain_line = |text: &String| is_plain(text) && !text.contains('\n');
    require(texts.into_iter().all(is_plain_line), "a parameter has a line break or a control character")
}

/// Whether a program gets this argument as it is. Ansible expands variables and `~` in every one.
fn is_literal(argument: &str) -> bool {
    !argument.contains('$') && !argument.starts_with('~')
}

/// The text of a file, or `None` if there is no such file.
fn read_text(context: &Context, path: &Path) -> Result<Option<String>, Failure> {
    require(path.is_absolute(), "the path is relative")?;
    let file = context.at(path);
    match file.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound && !file.is_symlink() => return Ok(None),
        status => require(status.is_ok_and(|status| status.is_file()), "the path is not a regular file")?,
    }
    let text = file.read().ok().and_then(|bytes| String::from_utf8(bytes).ok());
    match text {
        Some(text) if is_plain(&text) => Ok(Some(text)),
        _ => Err(Failure::unsupported("the file cannot be read as plain UTF-8 with LF")),
    }
}

/// Whether a line can be added to `text` without joining its last one.
fn ends_with_whole_line(text: &str) -> bool {
    text.is_empty() || text.ends_with('\n')
}
