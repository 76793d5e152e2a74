//! The `copy` module: the host's half of `copy`, `template` and `assemble`.

mod offer;
mod tree;

use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use churten_params::{Params, RawMode, Returned, returns};
use churten_pystd::path::basename;
use churten_value::{Text, Value, bytes};
use rustix::fs::Access;

use super::file::make_directories;
use crate::files::{self, Algorithm, Content, FileAttributes, Replacement, directory_of};
use crate::{Change, CheckMode, Context, Failure, Module, OrFail, Reach, Success};

/// Whatever they hold, files in `/sys` claim the size of a page, and those in `/proc` none.
const LARGEST_PAGE: u64 = 64 << 10;

/// Put a file, a directory or some text on the host.
#[derive(Params)]
pub struct CopyFile {
    /// The file or directory to copy. With a trailing slash, only what the directory holds is copied.
    src: Option<PathBuf>,
    /// The text to write, in place of `src`. A list or a map is written as JSON.
    content: Option<Value>,
    /// Where it goes. With a trailing slash it is a directory, which is made if it is missing.
    dest: PathBuf,
    /// `src` is on the host, not on the controller.
    remote_src: bool,
    /// Replace a file whose content differs. If false, only missing files are copied.
    #[param(default = true)]
    force: bool,
    /// Keep the old file under a name with the time in it.
    backup: bool,
    /// A command that must accept the new file, which `%s` stands for, before it replaces the old one.
    #[param(empty_is_none)]
    validate: Option<String>,
    /// The mode of the directories that the copy makes.
    directory_mode: Option<RawMode>,
    /// Write to the target of a link at `dest`, not over the link.
    follow: bool,
    /// Copy what links in `src` point to, not the links. The default is true, unless `remote_src` is set.
    local_follow: Option<bool>,
    /// The SHA-1 checksum that the file must have.
    checksum: Option<String>,
    /// Decrypt a source that is in a vault.
    #[param(default = true)]
    #[expect(dead_code, reason = "the controller acts on it")]
    decrypt: bool,
    #[param(flatten)]
    attributes: FileAttributes,
    /// For action plugins: the file's name, if `dest` is a directory.
    #[param(name = "_original_basename")]
    original_basename: Option<PathBuf>,
}

impl Module for CopyFile {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        dest: str, src: str, path: str,
        /// The SHA-1 checksum of the content.
        checksum: str,
        /// The MD5 checksum of the content, if it was written.
        md5sum: str,
        /// Where the old file was kept.
        backup_file: str,
        state: str, owner: str, group: str, uid: int, gid: int, mode: str, size: int, secontext: str,
    };

    fn run(mut self, context: &Context) -> Result<Success, Failure> {
        if let Some(offer) = &context.request().offer {
            return self.receive(context, offer);
        }
        let source = self.source(context)?;
        let status = context.at(&source).metadata().or_fail(|| format!("Source {} not readable", source.display()))?;
        if self.attributes.mode == Some(RawMode::Text("preserve".into())) {
            self.attributes.mode = Some(RawMode::Number(status.mode.into()));
        }
        if status.is_dir() {
            self.copy_directory(context, &source)
        } else if status.is_file() {
            self.copy_file(context, &source)
        } else {
            Err(Failure::new(format!("cannot copy '{}': it is not a file", source.display())))
        }
    }
}

impl CopyFile {
    fn source(&self, context: &Context) -> Result<PathBuf, Failure> {
        let source = match (&self.src, &self.content) {
            (Some(source), None) => source,
            _ => return Err(Failure::new("src is required, and content is for the controller's half of copy")),
        };
        match context.at(source).exists() {
            false => Err(Failure::new(format!("Source {} not found", source.display()))),
            true if !context.at(source).allows(Access::READ_OK) => {
                Err(Failure::new(format!("Source {} not readable", source.display())))
            }
            true => Ok(source.clone()),
        }
    }

    fn copy_file(&self, context: &Context, source: &Path) -> Result<Success, Failure> {
        let checksum = context.at(source).checksum(Algorithm::Sha1)?;
        verify(&checksum, self.checksum.as_deref())?;
        let own_name = || bytes::to_path(basename(&bytes::from_path(source)));
        let target = self.target(context, &self.original_basename.clone().unwrap_or_else(own_name));
        if context.at(&target).exists() && !self.force {
            return Ok(already_there(source, &target));
        }
        let is_current =
            holds(context, &target, &checksum, context.at(source).metadata().map_or(0, |status| status.size))?;
        let change = if is_current { None } else { context.change()? };
        let outcome = match change {
            Some(change) => self.write(change, Content::File(source), &target, self.remote_src.then_some(source))?,
            None if self.names_directory() && !context.at(directory_of(&target)).exists() => {
                return Ok(would_make_directory(source, directory_of(&target)).with("dest", &target));
            }
            None => {
                check_directory(context, directory_of(&target))?;
                self.attributes.ensure(context, &target)?;
                Success::unchanged()
            }
        };
        let md5 = context.at(source).checksum(Algorithm::Md5)?;
        Ok(outcome.with("dest", target).with("src", source).with("md5sum", md5).with("checksum", checksum))
    }

    fn names_directory(&self) -> bool {
        self.dest.as_os_str().as_bytes().ends_with(b"/")
    }

    /// Where a file called `name` ends up.
    fn target(&self, context: &Context, name: &Path) -> PathBuf {
        let is_directory = self.names_directory() || context.at(&self.dest).is_dir();
        let target = match is_directory {
            true => self.dest.join(name),
            false if self.dest.parent() == Some(Path::new("")) => Path::new(".").join(&self.dest),
            false => self.dest.clone(),
        };
        let found = context.at(&target);
        if self.follow && found.is_symlink() && found.exists() { found.realpath() } else { target }
    }

    fn make_directory(&self, change: Change, path: &Path) -> Result<(), Failure> {
        let attributes = self.attributes.with_mode(self.directory_mode.clone());
        make_directories(change, path, |made| attributes.ensure(change.context(), made).map(drop))
    }

    /// Makes the directory that holds `target`, or checks that it is there.
    fn make_room(&self, change: Change, target: &Path) -> Result<(), Failure> {
        if self.names_directory() {
            self.make_directory(change, directory_of(target))?;
        }
        check_directory(change.context(), directory_of(target))
    }

    /// Validates, keeps a backup, and replaces `target`.
    fn write(
        &self,
        change: Change,
        content: Content<'_>,
        target: &Path,
        model: Option<&Path>,
    ) -> Result<Success, Failure> {
        let context = change.context();
        self.make_room(change, target)?;
        let validated = self.validated(context, content, target)?;
        let content = validated.as_deref().map_or(content, Content::File);
        let backup = if self.backup { files::backup(change, target)? } else { None };
        let replacement = Replacement::new(target, &self.attributes);
        let replacement = model.into_iter().fold(replacement, Replacement::modelled_on);
        replacement
            .install(change, content)
            .map_err(|failure| explain_refusal(context, failure, directory_of(target)))?;
        Ok(backup.into_iter().fold(Success::changed(), |outcome, backup| outcome.with("backup_file", backup)))
    }

    fn validated(&self, context: &Context, content: Content<'_>, target: &Path) -> Result<Option<PathBuf>, Failure> {
        let Some(command) = self.validate.as_deref() else { return Ok(None) };
        let Some(verdict) = files::validate(context, command, content, target, &self.attributes)? else {
            return Ok(None);
        };
        if verdict.output.success() {
            return Ok(Some(verdict.file));
        }
        Err(Failure::new("failed to validate")
            .with("exit_status", verdict.output.rc)
            .with("stdout", Text::from_bytes(&verdict.output.stdout))
            .with("stderr", Text::from_bytes(&verdict.output.stderr)))
    }
}

/// Whether `path` is a plain file with this content. Another size settles it, unless that may be made up.
fn holds(context: &Context, path: &Path, checksum: &str, size: u64) -> Result<bool, Failure> {
    let may_be_equal = |length: u64| length == size || length.max(size) <= LARGEST_PAGE || length.min(size) == 0;
    let path = context.at(path);
    let is_candidate = path.symlink_metadata().is_ok_and(|status| status.is_file() && may_be_equal(status.size));
    Ok(is_candidate && path.allows(Access::READ_OK) && path.checksum(Algorithm::Sha1)? == checksum)
}

fn verify(actual: &str, expected: Option<&str>) -> Result<(), Failure> {
    match expected {
        Some(expected) if !expected.is_empty() && expected != actual => {
            Err(Failure::new("the file that arrived has another checksum than expected, so it was not put in place")
                .with("checksum", actual)
                .with("expected_checksum", expected))
        }
        _ => Ok(()),
    }
}

fn check_directory(context: &Context, directory: &Path) -> Result<(), Failure> {
    let problem = match context.at(directory).metadata() {
        Ok(_) => return Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => "is not accessible",
        Err(_) => "does not exist",
    };
    Err(Failure::new(format!("Destination directory {} {problem}", directory.display())))
}

fn explain_refusal(context: &Context, failure: Failure, directory: &Path) -> Failure {
    if context.at(directory).allows(Access::WRITE_OK) {
        failure
    } else {
        Failure::new(format!("Destination {} not writable", directory.display()))
    }
}

fn already_there(source: &Path, target: &Path) -> Success {
    Success::unchanged().with("msg", "file already exists").with("src", source).with("dest", target)
}

fn would_make_directory(source: &Path, directory: &Path) -> Success {
    Success::changed()
        .with("msg", format!("dest directory {} would be created", directory.display()))
        .with("src", source)
}
