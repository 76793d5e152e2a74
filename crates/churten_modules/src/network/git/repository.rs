//! Questions about a clone and its remote.

use std::ffi::OsStr;
use std::path::PathBuf;

use churten_pystd::path::realpath;
use churten_value::bytes;

use crate::{Context, Failure, Program};

pub struct Repository<'a> {
    pub program: Program<'a>,
    /// The clone, which may not exist yet.
    pub directory: PathBuf,
    pub url: String,
    pub remote: &'a str,
    pub is_bare: bool,
}

/// What the `version` parameter names on the remote.
pub enum Version<'a> {
    Head,
    Branch { name: &'a str, commit: String },
    Tag { name: &'a str, commit: String },
    Commit(&'a str),
}

impl<'a> Repository<'a> {
    pub fn git(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Program<'a> {
        let program = self.program.clone().args(arguments);
        if self.directory.is_dir() { program.dir(&self.directory) } else { program }
    }

    /// The line that a command prints, if it succeeds.
    pub fn ask(&self, arguments: &[&str]) -> Option<String> {
        self.git(arguments).read().map(|answer| answer.trim_end().to_owned())
    }

    /// Where Git's own files are, or will be.
    pub fn git_dir(&self) -> Result<PathBuf, Failure> {
        let path = if self.is_bare { self.directory.clone() } else { self.directory.join(".git") };
        if !path.is_file() {
            return Ok(path);
        }
        let pointer = std::fs::read(&path).unwrap_or_default();
        let target = bytes::decode(&pointer)
            .strip_prefix("gitdir: ")
            .map(|target| self.directory.join(bytes::to_path(target.trim_end())));
        target.filter(|target| target.is_dir()).ok_or_else(|| {
            Failure::new("the `.git` file does not lead to a repository: correct its `gitdir:` line, or clone again")
        })
    }

    pub fn head(&self) -> String {
        self.ask(&["rev-parse", "HEAD"]).unwrap_or_else(|| "HEAD".into())
    }

    /// Files that Git does not track do not count.
    pub fn has_local_changes(&self) -> Result<bool, Failure> {
        let status = self.git(["status", "--porcelain", "--untracked-files=no"]).env("GIT_OPTIONAL_LOCKS", "0");
        Ok(!status.query_checked()?.stdout.is_empty())
    }

    pub fn has_branch(&self, name: &str) -> bool {
        self.ask(&["rev-parse", "--verify", "--quiet", &format!("refs/heads/{name}")]).is_some()
    }

    /// The branch that is checked out, or else the remote's main one.
    pub fn current_branch(&self) -> Result<String, Failure> {
        let target = |name: &str, prefix: &str| {
            Some(self.ask(&["symbolic-ref", "--quiet", name])?.strip_prefix(prefix)?.to_owned())
        };
        let remote = format!("refs/remotes/{}/", self.remote);
        let branch = target("HEAD", "refs/heads/").or_else(|| target(&format!("{remote}HEAD"), &remote));
        branch
            .filter(|name| !name.starts_with('-'))
            .ok_or_else(|| Failure::new("Cannot tell which branch HEAD means; set `version`"))
    }

    pub fn url_differs(&self) -> bool {
        let current = self.ask(&["ls-remote", "--get-url", self.remote]);
        current.is_some_and(|current| current != self.url && realpath(&current) != realpath(&self.url))
    }

    /// Asks the remote once whether `name` is a branch or a tag.
    pub fn look_up<'v>(&self, name: &'v str) -> Result<Version<'v>, Failure> {
        if name == "HEAD" {
            return Ok(Version::Head);
        }
        let references = [format!("refs/heads/{name}"), format!("refs/tags/{name}^{{}}"), format!("refs/tags/{name}")];
        Ok(match self.remote_commits(references)? {
            [Some(commit), _, _] => Version::Branch { name, commit },
            [_, Some(commit), _] | [_, _, Some(commit)] => Version::Tag { name, commit },
            _ => Version::Commit(name),
        })
    }

    fn remote_commits<const N: usize>(&self, references: [String; N]) -> Result<[Option<String>; N], Failure> {
        let output = self.git(["ls-remote", &self.url]).args(&references).query_checked()?;
        let listing = output.stdout_text();
        let pairs = || listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(references.map(|wanted| pairs().find(|(_, name)| *name == wanted).map(|(commit, _)| commit.to_owned())))
    }

    /// The commit that an update would end at. It changes nothing.
    pub fn remote_commit(&self, context: &Context, version: &Version<'_>, is_cloned: bool) -> Result<String, Failure> {
        match version {
            Version::Branch { commit, .. } | Version::Tag { commit, .. } => Ok(commit.clone()),
            Version::Head => {
                let reference =
                    if is_cloned { format!("refs/heads/{}", self.current_branch()?) } else { "HEAD".into() };
                let [commit] = self.remote_commits([reference])?;
                commit.ok_or_else(|| Failure::new("cannot tell which commit the remote's HEAD is"))
            }
            Version::Commit(name) => {
                if let Some(known) = is_cloned
                    .then(|| self.ask(&["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]))
                    .flatten()
                {
                    return Ok(known);
                }
                let scratch = self.program.clone().dir(context.temp_dir()?);
                scratch.clone().arg("init").query_checked()?;
                scratch.args(["fetch", "--dry-run", &self.url, name]).query_checked().map(|_| (*name).to_owned())
            }
        }
    }
}
