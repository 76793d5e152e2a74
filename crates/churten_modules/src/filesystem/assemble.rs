//! The `assemble` module.

use std::path::{Path, PathBuf};

use churten_params::{Params, Returned, returns};
use churten_pystd::re::{self, Flags};
use churten_pystd::text::escape_decode;
use churten_value::{Text, bytes, map};

use crate::files::{self, Algorithm, Content, FileAttributes, Replacement, Verdict};
use crate::{CheckMode, Context, Failure, Module, OrFail, Reach, Success};

/// Join the files of a directory, in the order of their names, into one file.
#[derive(Params)]
pub struct Assemble {
    /// The directory that holds the fragments.
    src: PathBuf,
    /// The file to write.
    dest: PathBuf,
    #[param(flatten)]
    fragments: Fragments,
    /// `src` is on the host, not on the controller.
    #[param(default = true)]
    #[expect(dead_code, reason = "the controller acts on it")]
    remote_src: bool,
    /// Decrypt fragments on the controller that are in a vault.
    #[param(default = true)]
    #[expect(dead_code, reason = "the controller acts on it")]
    decrypt: bool,
    /// Keep the old file under a name with the time in it.
    backup: bool,
    /// A command that must accept the new file, which `%s` stands for, before it replaces the old one.
    #[param(empty_is_none)]
    validate: Option<String>,
    #[param(flatten)]
    attributes: FileAttributes,
}

/// Which files of a directory are joined, and how. The controller uses it too.
#[derive(Params)]
pub struct Fragments {
    /// A line to put between fragments. Backslash escapes work.
    pub delimiter: Option<String>,
    /// Take only the files whose names hold a match of this pattern.
    regexp: Option<String>,
    /// Leave out names that start with a dot.
    ignore_hidden: bool,
}

impl Fragments {
    pub fn list(&self, context: &Context, directory: &Path) -> Result<Vec<PathBuf>, Failure> {
        if !context.at(directory).is_dir() {
            let problem = if context.at(directory).exists() { "is not a directory" } else { "does not exist" };
            return Err(Failure::new(format!("Source ({}) {problem}", directory.display())));
        }
        let regexp = self.regexp.as_deref().unwrap_or_default();
        let regex = re::compile(regexp, Flags::NONE)
            .map_err(|error| Failure::new(format!("Invalid Regexp ({error}) in \"{regexp}\"")))?;
        let mut paths = Vec::new();
        for path in context.at(directory).listing().or_fail(|| format!("Cannot read {}", directory.display()))?.files {
            let name = bytes::from_path(Path::new(path.file_name().unwrap_or_default()));
            if context.at(&path).is_file() && !(self.ignore_hidden && name.starts_with('.')) && regex.is_found(&name)? {
                paths.push(path);
            }
        }
        paths.sort();
        Ok(paths)
    }

    /// Each fragment, and the delimiter, starts on a line of its own.
    pub fn join(&self, fragments: &[Vec<u8>]) -> Vec<u8> {
        let delimiter = self.delimiter.as_deref().filter(|text| !text.is_empty()).map(escape_decode);
        let Some((last, others)) = fragments.split_last() else { return Vec::new() };
        let mut joined = Vec::new();
        for piece in others.iter().flat_map(|fragment| [Some(fragment), delimiter.as_ref()]).flatten() {
            joined.extend_from_slice(piece);
            joined.extend((!piece.ends_with(b"\n")).then_some(b'\n'));
        }
        joined.extend_from_slice(last);
        joined
    }
}

impl Module for Assemble {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        dest: str, src: str, checksum: str, md5sum: str, backup_file: str,
        /// What the `validate` command said.
        validation: { rc: int, stdout: str, stderr: str },
        state: str, owner: str, group: str, uid: int, gid: int, mode: str, size: int, secontext: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let read = |path: &PathBuf| context.at(path).read().or_fail(|| format!("Cannot read {}", path.display()));
        let fragments: Vec<_> = self.fragments.list(context, &self.src)?.iter().map(read).collect::<Result<_, _>>()?;
        let joined = self.fragments.join(&fragments);
        let checksum = Algorithm::Sha1.of_bytes(&joined);
        let differs = !context.at(&self.dest).exists() || context.at(&self.dest).checksum(Algorithm::Sha1)? != checksum;
        let mut outcome = Success::new(differs)
            .with("src", &self.src)
            .with("dest", &self.dest)
            .with("checksum", checksum)
            .with("md5sum", Algorithm::Md5.of_bytes(&joined))
            .with("msg", "OK");

        let command = self.validate.as_deref().filter(|_| differs);
        let check = |command| {
            files::validate(context, command, Content::Bytes(&joined), &self.dest, &FileAttributes::default())
        };
        let verdict = command.map(check).transpose()?.flatten().map(Verdict::accept).transpose()?;
        if let Some(output) = verdict.as_ref().map(|verdict| &verdict.output) {
            let [stdout, stderr] = [&output.stdout, &output.stderr].map(|stream| Text::from_bytes(stream));
            outcome.set("validation", map! { "rc" => output.rc, "stdout" => stdout, "stderr" => stderr });
        }
        let Some(change) = (if differs { context.change()? } else { None }) else {
            self.attributes.ensure(context, &self.dest)?;
            return Ok(outcome);
        };
        if let Some(backup) = self.backup.then(|| files::backup(change, &self.dest)).transpose()?.flatten() {
            outcome.set("backup_file", backup);
        }
        let content = verdict.as_ref().map_or(Content::Bytes(&joined), |verdict| Content::File(&verdict.file));
        Replacement::new(&self.dest, &self.attributes).inheriting_through_link().install(change, content)?;
        Ok(outcome)
    }
}
