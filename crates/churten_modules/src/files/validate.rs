//! Checking new content with the user's command before it replaces a file.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use churten_pystd::shlex;
use churten_value::bytes;

use super::{Content, FileAttributes};
use crate::{Context, Failure, OrFail, Output};

/// What a `validate` command said.
pub struct Verdict {
    pub output: Output,
    /// The file that it read. This is what gets installed, since some commands also tidy it.
    pub file: PathBuf,
}

impl Verdict {
    /// Fails unless the command succeeded.
    pub fn accept(self) -> Result<Self, Failure> {
        if self.output.success() {
            return Ok(self);
        }
        Err(Failure::new(format!("failed to validate: rc:{} error:{}", self.output.rc, self.output.stderr_text())))
    }
}

/// Runs `command`, with `%s` standing for a private copy of `content`.
///
/// The copy has the extension of `destination` and the owner and mode in `attributes`, which some commands look at.
/// A plan runs no command, and so has no verdict.
pub fn validate(
    context: &Context,
    command: &str,
    content: Content<'_>,
    destination: &Path,
    attributes: &FileAttributes,
) -> Result<Option<Verdict>, Failure> {
    if !command.contains("%s") {
        return Err(Failure::new(format!("validate must contain %s: {command}")));
    }
    let words = shlex::split(command).or_fail(|| "Invalid command syntax in validate")?;
    context.wait_for_turn()?;
    if context.is_planning() {
        return Ok(None);
    }
    let file = context.temp_dir()?.join(".source").with_extension(destination.extension().unwrap_or_default());
    let copy = File::options().write(true).create(true).truncate(true).mode(0o600).open(&file);
    copy.and_then(|mut copy| content.write_to(&mut copy)).or_fail(|| format!("Cannot write {}", file.display()))?;
    attributes.ownership().with_mode(attributes.mode.clone()).ensure(context, &file)?;

    let name = bytes::from_path(&file);
    let fill_in = |word: &String| word.split("%%").map(|part| part.replace("%s", &name)).collect::<Vec<_>>().join("%");
    let mut words = words.iter().map(|word| context.expand_path(bytes::to_path(&fill_in(word))));
    let output = context.program(words.next().unwrap_or_default()).args(words).query()?;
    Ok(Some(Verdict { output, file }))
}
