//! The `git` module.

mod checkout;
mod local_commits;
mod repository;
mod submodules;

use std::path::{Path, PathBuf};

use churten_params::{Params, RawMode, Returned, returns};
use churten_pystd::path::{normpath, realpath};
use churten_pystd::shlex::quote;
use churten_value::{Value, bytes};

use crate::files::{Algorithm, Content, FileAttributes, Replacement};
use crate::{Change, CheckMode, Context, Diff, Failure, Module, OrFail, Program, Success};
use repository::{Repository, Version};

/// Clone a Git repository, and keep it at a branch, tag or commit.
#[derive(Params)]
#[params(
    mutually_exclusive(separate_git_dir, bare),
    mutually_exclusive(accept_hostkey, accept_newhostkey),
    required_by(archive_prefix, archive)
)]
pub struct Git {
    /// The repository's URL or path.
    #[param(alias = "name")]
    repo: String,
    /// The directory of the clone. It is needed unless `clone` is false.
    #[param(empty_is_none)]
    dest: Option<PathBuf>,
    /// A branch, a tag or a commit. `HEAD` is the branch that is checked out.
    #[param(default = "HEAD")]
    version: String,
    /// The name of the remote.
    #[param(default = "origin")]
    remote: String,
    /// One more refspec to fetch.
    #[param(empty_is_none)]
    refspec: Option<String>,
    /// A local repository to borrow objects from.
    #[param(empty_is_none)]
    reference: Option<String>,
    /// Discard local changes and commits.
    force: bool,
    /// Fetch only this many commits of history.
    depth: Option<u32>,
    /// Clone if there is no clone yet.
    #[param(default = true)]
    clone: bool,
    /// Update a clone that is there.
    #[param(default = true)]
    update: bool,
    /// Make a repository without a work tree.
    bare: bool,
    /// Also check out the submodules.
    #[param(default = true)]
    recursive: bool,
    /// Put each submodule at the tip of its branch, not at the recorded commit.
    track_submodules: bool,
    /// Clone only the branch that `version` names.
    single_branch: bool,
    /// Keep Git's own files in this directory.
    #[param(empty_is_none)]
    separate_git_dir: Option<PathBuf>,
    /// The commit or tag must have a good signature.
    verify_commit: bool,
    /// The fingerprints of the keys that may have made that signature.
    #[param(default = [])]
    gpg_allowlist: Vec<String>,
    /// Accept any SSH host key, even one that has changed.
    accept_hostkey: bool,
    /// Accept the SSH key of a host that is not known yet.
    accept_newhostkey: bool,
    /// The private SSH key, on the host.
    #[param(empty_is_none)]
    key_file: Option<PathBuf>,
    /// More options for `ssh`.
    ssh_opts: Option<String>,
    /// The Git program.
    #[param(empty_is_none)]
    executable: Option<PathBuf>,
    /// The umask for the files of the clone, in quoted octal digits.
    umask: Option<Value>,
    /// Also write the tree to this `.zip`, `.tar`, `.tar.gz` or `.tgz` file.
    #[param(empty_is_none)]
    archive: Option<PathBuf>,
    /// What to put before each path in the archive.
    archive_prefix: Option<String>,
}

impl Module for Git {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const RETURNS: &'static [Returned] = returns! {
        /// The commit that was checked out, or null.
        before: str,
        after: str, remote_url_changed: bool, submodules_changed: bool, git_dir_before: str, git_dir_now: str,
    };

    fn run(mut self, context: &Context) -> Result<Success, Failure> {
        self.expand_words(context);
        let repository = self.repository(context)?;
        let mut outcome = Success::unchanged().with("before", Value::None);
        let is_cloned =
            self.dest.is_some() && self.place_git_dir(context, &repository, &mut outcome)?.join("config").exists();
        let before = is_cloned.then(|| repository.head());
        outcome.set("before", before.as_ref());
        if is_cloned && !self.update {
            return self.with_archive(context, &repository, outcome.with("after", before));
        }

        let is_dirty = is_cloned && !self.bare && repository.has_local_changes()?;
        let dirty_note = format!("Local modifications exist in the destination: {}", repository.directory.display());
        if is_dirty && !self.force {
            return Err(outcome.fail(format!("{dirty_note} (force=no).")));
        }
        let version = repository.look_up(&self.version)?;
        if is_cloned && !self.bare && !self.force {
            self.refuse_to_drop_commits(context, &repository, &version)?;
        }
        let url_differs = is_cloned && repository.url_differs();
        if is_cloned {
            outcome.set("remote_url_changed", url_differs);
        }
        let change = if is_cloned || self.clone { context.attempt_change()? } else { None };
        let Some(change) = change else {
            let after = repository.remote_commit(context, &version, is_cloned)?;
            outcome.note_change(before.as_ref() != Some(&after) || url_differs || is_dirty);
            if outcome.is_changed() && self.clone {
                context.foresee_unknown_at(&repository.directory, "a checkout by git");
            }
            return Ok(with_diff(context, &repository, before.as_deref(), &after, outcome));
        };

        if is_dirty {
            repository.git(["reset", "--hard", "HEAD"]).run_checked(change)?;
            outcome.set("msg", dirty_note);
        }
        let submodules_changed = self.bring_to(change, &repository, &version, is_cloned)?;
        if submodules_changed {
            outcome.set("submodules_changed", true);
        }
        let after = repository.head();
        outcome.note_change(before.as_ref() != Some(&after) || url_differs || is_dirty || submodules_changed);
        self.with_archive(context, &repository, with_diff(context, &repository, before.as_deref(), &after, outcome))
    }
}

impl Git {
    /// Ansible expands `~` and `$NAME` in every word that it gives to a program.
    fn expand_words(&mut self, context: &Context) {
        let path = context.expand_user(&self.repo);
        // Git ignores `--depth` for a plain path.
        if path.starts_with('/') {
            self.repo = format!("file://{path}");
        }
        let optional = [&mut self.refspec, &mut self.reference, &mut self.archive_prefix].into_iter().flatten();
        for word in [&mut self.repo, &mut self.version, &mut self.remote].into_iter().chain(optional) {
            *word = context.expand(word);
        }
    }

    fn repository<'a>(&'a self, context: &'a Context) -> Result<Repository<'a>, Failure> {
        if let Some(word) = [&self.repo, &self.version, &self.remote]
            .into_iter()
            .chain(&self.refspec)
            .find(|word| word.starts_with('-'))
        {
            return Err(Failure::new(format!("`{word}` starts with a dash, so Git would take it for an option")));
        }
        let directory = match &self.dest {
            Some(dest) => std::path::absolute(dest).or_fail(|| "Invalid dest")?,
            None if self.clone => {
                return Err(Failure::new("`git` needs `dest`, except with `clone: false`"));
            }
            None => context.temp_dir()?.to_owned(),
        };
        let url = self.repo.clone();
        let directory = bytes::to_path(&normpath(&bytes::from_path(&directory)));
        Ok(Repository { program: self.program(context)?, directory, url, remote: &self.remote, is_bare: self.bare })
    }

    fn program<'a>(&self, context: &'a Context) -> Result<Program<'a>, Failure> {
        let program = self.executable.as_ref().map_or_else(|| context.tool("git"), |path| Ok(context.program(path)))?;
        let ssh =
            context.env_text("GIT_SSH").or_else(|| context.env_text("GIT_SSH_COMMAND")).unwrap_or_else(|| "ssh".into());
        let options = [
            context.env_text("GIT_SSH_OPTS"),
            self.ssh_opts.clone(),
            self.accept_hostkey.then(|| "-o StrictHostKeyChecking=no".into()),
            self.accept_newhostkey.then(|| "-o StrictHostKeyChecking=accept-new".into()),
            Some("-o BatchMode=yes".into()),
            self.key_file.as_ref().map(|key| format!("-i {} -o IdentitiesOnly=yes", quote(&bytes::from_path(key)))),
        ];
        let ssh = options.into_iter().flatten().fold(ssh, |command, option| format!("{command} {option}"));
        let program = program.untranslated().env("GIT_SSH_COMMAND", ssh).env("GIT_TERMINAL_PROMPT", "0");
        Ok(match self.umask()? {
            Some(umask) => program.umask(umask),
            None => program,
        })
    }

    fn umask(&self) -> Result<Option<u32>, Failure> {
        match &self.umask {
            None => Ok(None),
            Some(Value::Str(digits)) => {
                let digits = digits.trim().trim_start_matches("0o");
                u32::from_str_radix(digits, 8).map(Some).or_fail(|| "`umask` takes octal digits, such as '022'")
            }
            Some(_) => Err(Failure::new("`umask` takes octal digits in quotes, such as '022'")),
        }
    }

    /// Moves Git's files to `separate_git_dir` if they are elsewhere, and says where they are.
    fn place_git_dir(
        &self,
        context: &Context,
        repository: &Repository<'_>,
        outcome: &mut Success,
    ) -> Result<PathBuf, Failure> {
        let current = repository.git_dir()?;
        let Some(wanted) = self
            .separate_git_dir
            .as_ref()
            .map(realpath)
            .filter(|wanted| current.exists() && *wanted != realpath(&current))
        else {
            return Ok(current);
        };
        let Some(change) = context.change()? else { return Ok(current) };
        if wanted.exists() {
            return Err(Failure::new(format!(
                "`separate_git_dir` has to be a new path, and {} exists",
                wanted.display()
            )));
        }
        repository.git(["init", "--separate-git-dir"]).arg(&wanted).run_checked(change)?;
        outcome.set("git_dir_before", current);
        outcome.set("git_dir_now", &wanted);
        Ok(wanted)
    }

    /// Clones or fetches, and checks out. The result is whether submodules changed.
    fn bring_to(
        &self,
        change: Change,
        repository: &Repository<'_>,
        version: &Version<'_>,
        is_cloned: bool,
    ) -> Result<bool, Failure> {
        if is_cloned {
            self.fetch(change, repository, version)?;
        } else {
            self.make_clone(change, repository, version)?;
        }
        if !self.bare {
            self.switch(change, repository, version)?;
        }
        if self.verify_commit {
            self.verify_signature(repository)?;
        }
        if !self.recursive || self.bare || !submodules::are_behind(change, repository, self.track_submodules)? {
            return Ok(false);
        }
        submodules::update(change, repository, self.track_submodules, self.force).map(|()| true)
    }

    /// With an archive, `changed` is about the archive alone.
    fn with_archive(
        &self,
        context: &Context,
        repository: &Repository<'_>,
        outcome: Success,
    ) -> Result<Success, Failure> {
        let Some(archive) = &self.archive else { return Ok(outcome) };
        let format = match archive.extension().and_then(|extension| extension.to_str()) {
            Some("gz") => "tar.gz",
            Some(format @ ("zip" | "tar" | "tgz")) => format,
            _ => {
                return Err(Failure::new(format!(
                    "cannot tell the archive's format from the name {}",
                    archive.display()
                )));
            }
        };
        let Some(change) = context.attempt_change()? else { return Ok(outcome.with("changed", true)) };
        // Git writes it from within the clone.
        let archive = &repository.directory.join(archive);
        let draft = context.temp_dir()?.join("archive");
        let command = repository.git(["archive", "--format", format, "--output"]).arg(&draft);
        let output = command.option("--prefix", self.archive_prefix.as_ref()).arg(&self.version).query()?;
        if !output.success() {
            return Err(Failure::new("git could not write the archive").with("details", output.stderr_text()));
        }
        let checksum = |path: &Path| Algorithm::Sha1.of_file(path);
        let differs = !archive.exists() || checksum(archive)? != checksum(&draft)?;
        if differs {
            let mode = self.umask()?.map(|umask| RawMode::Number((0o666 & !umask).into()));
            Replacement::new(archive, &FileAttributes::default().with_mode(mode))
                .install(change, Content::File(&draft))?;
        }
        Ok(outcome.with("changed", differs))
    }
}

/// Check mode fetches nothing, so it can show the changes only if it already has both commits.
fn with_diff(
    context: &Context,
    repository: &Repository<'_>,
    before: Option<&str>,
    after: &str,
    outcome: Success,
) -> Success {
    let outcome = outcome.with("after", after);
    let text = match before {
        _ if !context.wants_diff() || before == Some(after) => return outcome,
        None => format!(">> Newly checked out {after}"),
        Some(before) => match repository.git(["diff", before, after]).read() {
            Some(changes) if changes.is_empty() => format!(">> No visual differences between {before} and {after}"),
            Some(changes) => changes,
            None => format!(">> Moving from {before} to {after}"),
        },
    };
    outcome.with("diff", Diff::prepared(text))
}
