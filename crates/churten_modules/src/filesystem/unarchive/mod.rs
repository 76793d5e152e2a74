//! The `unarchive` module. The host's own `tar` and `unzip` do the unpacking, since `extra_opts` is written for them.

mod tar;
mod zip;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use churten_params::{Params, Returned, returns};
use churten_protocol::Mode;
use churten_pystd::fnmatch::fnmatch;
use churten_pystd::path::realpath;
use churten_value::{Text, bytes, map};

use crate::files::FileAttributes;
use crate::network::download;
use crate::{CheckMode, Context, Diff, Failure, Module, OrFail, Program, Success};

/// Unpack a tar or zip archive, unless its files are already there.
#[derive(Params)]
#[params(mutually_exclusive(include, exclude))]
pub struct Unarchive {
    /// The archive. With `remote_src` it may be a URL.
    src: PathBuf,
    /// The directory to unpack in, which must exist.
    dest: PathBuf,
    /// `src` is on the host, not on the controller.
    remote_src: bool,
    /// The opposite of `remote_src`.
    #[param(default = true)]
    #[expect(dead_code, reason = "the controller acts on it")]
    copy: bool,
    /// Decrypt an archive that is in a vault.
    #[param(default = true)]
    #[expect(dead_code, reason = "the controller acts on it")]
    decrypt: bool,
    /// Do nothing if this file exists.
    #[expect(dead_code, reason = "the controller acts on it")]
    creates: Option<PathBuf>,
    /// Unpack only these members.
    #[param(default = [])]
    include: Vec<String>,
    /// Wildcards for members to leave out.
    #[param(default = [])]
    exclude: Vec<String>,
    /// Keep files that are newer than the archive's.
    keep_newer: bool,
    /// More options for `tar` or `unzip`.
    #[param(default = [])]
    extra_opts: Vec<String>,
    /// List the members in the result.
    list_files: bool,
    /// Check the certificate of a URL's server.
    #[param(default = true)]
    validate_certs: bool,
    /// How many bytes of a file to read at a time, when comparing it with a zip archive.
    #[param(default = 65536)]
    io_buffer_size: usize,
    #[param(flatten)]
    attributes: FileAttributes,
}

/// An archive, compared with the destination.
struct Plan<'a> {
    /// The name that Ansible's results have for its kind.
    handler: &'static str,
    members: Vec<String>,
    /// Where the members end up, below the destination. A directory's ends in a slash.
    paths: Vec<String>,
    /// The command that unpacks it, if anything differs.
    unpack: Option<Program<'a>>,
    /// What differs, a line for each member.
    changes: String,
}

impl Module for Unarchive {
    const CHECK_MODE: CheckMode = CheckMode::Partial;
    const RETURNS: &'static [Returned] = returns! {
        dest: str, src: str, handler: str,
        /// The members, with `list_files`.
        files: [str],
        extract_results: { cmd: [str], rc: int, out: str, err: str },
        state: str, owner: str, group: str, uid: int, gid: int, mode: str, size: int, secontext: str,
    };

    fn run(mut self, context: &Context) -> Result<Success, Failure> {
        for word in self.extra_opts.iter_mut().chain(&mut self.include).chain(&mut self.exclude) {
            *word = context.expand(word);
        }
        if context.at(&self.dest).is_foreseen() || context.at(&self.src).is_foreseen() {
            context.cannot_foresee("an earlier task would change the archive or its destination");
            context.foresee_unknown_at(&self.dest, "an archive that is not unpacked yet");
        }
        let dest = self.destination(context)?;
        let (archive, magic) = self.archive(context)?;
        let plan = match zip::is_zip(&archive, &magic) {
            true => zip::plan(context, &self, &archive, &dest)?,
            false if context.request().mode == Mode::Check => {
                return Ok(Success::skipped(
                    "`unarchive` cannot foresee what tar would change, so check mode skips it",
                ));
            }
            false => tar::plan(context, &self, &archive, &dest, magic.starts_with(&[0x1f, 0x8b]))?,
        };

        let mut outcome = Success::new(plan.unpack.is_some())
            .with("handler", plan.handler)
            .with("dest", &self.dest)
            .with("src", &archive);
        let is_unpacked = plan.unpack.is_none();
        if !is_unpacked && context.is_planning() {
            let tops: BTreeSet<_> =
                plan.paths.iter().filter_map(|path| path.split('/').find(|part| *part != ".")).collect();
            tops.iter()
                .for_each(|top| context.foresee_unknown_at(&dest.join(top), "an archive that is not unpacked yet"));
        }
        if let Some(unpack) = plan.unpack
            && let Some(output) = context.change_with(&unpack)?
        {
            let [out, err] = [&output.stdout, &output.stderr].map(|stream| Text::from_bytes(stream));
            outcome.set(
                "extract_results",
                map! { "cmd" => unpack.words(), "rc" => output.rc, "out" => out, "err" => err },
            );
            if !output.success() {
                return Err(outcome.with("changed", false).fail(format!(
                    "failed to unpack {} to {}",
                    archive.display(),
                    dest.display()
                )));
            }
        }
        if !plan.changes.is_empty() {
            outcome.set("diff", Diff::prepared(plan.changes));
        }
        if !context.check_mode() || (is_unpacked && context.is_planning()) {
            self.set_attributes(context, &dest, &plan.paths)?;
        }
        Ok(if self.list_files { outcome.with("files", plan.members) } else { outcome })
    }
}

impl Unarchive {
    fn destination(&self, context: &Context) -> Result<PathBuf, Failure> {
        let given = self.dest.display();
        let dest = std::path::absolute(&self.dest).ok().filter(|dest| dest.is_dir());
        let dest: PathBuf =
            dest.ok_or_else(|| Failure::new(format!("dest '{given}' must be an existing dir")))?.components().collect();
        if self.dest.is_relative() {
            // Upstream's `unarchive` target matches on "absolute path".
            context.warn(format!(
                "`dest` is the relative path '{given}', which is taken as the absolute path '{}'",
                dest.display()
            ));
        }
        Ok(dest)
    }

    /// The archive's absolute path, after any download, and its first bytes.
    fn archive(&self, context: &Context) -> Result<(PathBuf, Vec<u8>), Failure> {
        let given = bytes::from_path(&self.src);
        let path = match self.src.exists() {
            true => std::path::absolute(&self.src).or_fail(|| "Invalid src")?,
            false if self.remote_src && given.contains("://") => download(context, &given, self.validate_certs)?,
            false => return Err(Failure::new(format!("Source '{given}' does not exist"))),
        };
        let mut magic = Vec::new();
        let read = std::fs::File::open(&path).and_then(|file| file.take(512).read_to_end(&mut magic));
        match read.or_fail(|| format!("Source '{}' not readable", path.display()))? {
            0 => Err(Failure::new(format!("the archive '{}' is empty: it has 0 bytes", path.display()))),
            _ => Ok((path, magic)),
        }
    }

    fn excludes(&self, member: &str) -> bool {
        self.exclude.iter().any(|pattern| fnmatch(member, pattern))
    }

    /// Gives the attributes to each of `paths`, and to the top directories that they only imply.
    fn set_attributes(&self, context: &Context, dest: &Path, paths: &[String]) -> Result<(), Failure> {
        if self.attributes.asks_nothing() {
            return Ok(());
        }
        let tops = paths.iter().filter_map(|path| Some(path.split_once('/')?.0));
        let names: BTreeSet<&str> = paths.iter().map(String::as_str).chain(tops).collect();
        let exits = links_that_leave(dest, paths);
        let attributes = self.attributes.with_ids(context);
        // Children come first, since a directory's new mode may close it.
        for name in names.into_iter().rev() {
            let relative = bytes::to_path(name.trim_start_matches('/'));
            let path = dest.join(&relative);
            // With its final slash, a directory's path is followed where it is a link.
            let mut passed = path.ancestors().skip(usize::from(!name.ends_with('/')));
            if relative.components().any(|part| part == Component::ParentDir) || passed.any(|path| exits.contains(path))
            {
                context
                    .warn(format!("The archive leads out of {}. What lies outside is left as it is.", dest.display()));
                continue;
            }
            if path.symlink_metadata().is_err() {
                return Err(Failure::new(format!(
                    "Cannot set the attributes of {}, which is not there after unpacking. If `extra_opts` renames \
                     members, set the attributes with a `file` task.",
                    path.display()
                )));
            }
            attributes.ensure(context, &path)?;
        }
        Ok(())
    }
}

/// The archive's own links that lead out of `dest`. Those that the host had before, as to another disk, are followed.
fn links_that_leave(dest: &Path, paths: &[String]) -> BTreeSet<PathBuf> {
    let real_dest = realpath(dest);
    let files = paths.iter().filter(|path| !path.is_empty() && !path.ends_with('/'));
    let files = files.map(|path| dest.join(bytes::to_path(path.trim_start_matches('/'))));
    files.filter(|path| path.is_symlink() && !realpath(path).starts_with(&real_dest)).collect()
}

/// Ansible's own tests match on "Unable to find required".
fn no_program(archive: &Path, name: &str) -> Failure {
    no_handler(archive, &format!("Unable to find required program `{name}` in PATH."))
}

fn no_handler(archive: &Path, reason: &str) -> Failure {
    let advice = "Check that the host has tar or unzip, and the program for this kind of compression.";
    Failure::new(format!("Failed to find handler for \"{}\". {advice}\n{reason}", archive.display()))
}
