//! Cloning, fetching and checking out.

use churten_pystd::path::realpath;

use super::Git;
use super::local_commits::would_be_lost;
use super::repository::{Repository, Version};
use crate::{Change, Failure, Program};

/// Runs a step whose failure has words of its own.
fn step(change: Change, program: &Program<'_>, failure: &str) -> Result<(), Failure> {
    let output = program.run(change)?;
    if output.success() { Ok(()) } else { Err(output.failure(failure).with("cmd", program.words())) }
}

impl Git {
    fn shallow_depth(&self) -> Option<u32> {
        self.depth.filter(|depth| *depth > 0)
    }

    pub(super) fn make_clone(
        &self,
        change: Change,
        repository: &Repository<'_>,
        version: &Version<'_>,
    ) -> Result<(), Failure> {
        let name = match version {
            Version::Branch { name, .. } | Version::Tag { name, .. } => Some(name),
            Version::Head | Version::Commit(_) => None,
        };
        let mut depth = self.shallow_depth();
        if matches!(version, Version::Commit(_)) && self.refspec.is_none() && depth.take().is_some() {
            change
                .context()
                .warn("`depth` has no effect on a commit's hash: name a branch or tag in `version`, or add `refspec`");
        }
        let clone = repository.program.clone().arg("clone").flag("--bare", self.bare);
        clone
            .option("--origin", Some(&self.remote).filter(|_| !self.bare))
            .option("--depth", depth)
            .option("--branch", name.filter(|_| self.single_branch || depth.is_some() && self.refspec.is_none()))
            .option("--reference", self.reference.as_ref())
            .flag("--single-branch", self.single_branch)
            .option(
                "--separate-git-dir",
                self.separate_git_dir.as_ref().map(|directory| realpath(directory).display().to_string()),
            )
            .arg(&repository.url)
            .arg(&repository.directory)
            .run_checked(change)?;
        if self.bare && self.remote != "origin" {
            repository.git(["remote", "add", &self.remote, &repository.url]).run_checked(change)?;
        }
        if let Some(refspec) = &self.refspec {
            repository.git(["fetch"]).option("--depth", depth).args([&self.remote, refspec]).run_checked(change)?;
        }
        Ok(())
    }

    pub(super) fn fetch(
        &self,
        change: Change,
        repository: &Repository<'_>,
        version: &Version<'_>,
    ) -> Result<(), Failure> {
        if repository.url_differs() {
            repository.git(["remote", "set-url", &self.remote, &repository.url]).run_checked(change)?;
        }
        let narrow =
            self.shallow_depth().map(|_| self.shallow_refspecs(repository, version)).transpose()?.unwrap_or_default();
        let fetch = repository.git(["fetch"]).flag("--force", self.force);
        let fetch = match (narrow.is_empty(), self.bare) {
            (false, _) => fetch.option("--depth", self.depth).arg(&self.remote).args(narrow),
            (true, true) => {
                fetch.args([&self.remote, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]).args(&self.refspec)
            }
            (true, false) => fetch.args(["--tags", &self.remote]).args(&self.refspec),
        };
        let output = fetch.run(change)?;
        if output.success() {
            return Ok(());
        }
        let message =
            format!("Failed to download remote objects and refs: {} {}", output.stdout_text(), output.stderr_text());
        Err(Failure::new(message).with("cmd", fetch.words()))
    }

    /// The least that a shallow clone must fetch. For a bare commit that is not known, so it is nothing.
    fn shallow_refspecs(&self, repository: &Repository<'_>, version: &Version<'_>) -> Result<Vec<String>, Failure> {
        Ok(match (&self.refspec, version) {
            (Some(refspec), _) => vec![refspec.clone()],
            (None, Version::Head) => vec![repository.current_branch()?],
            (None, Version::Branch { name, .. }) => {
                let is_checked_out = !self.bare && repository.current_branch().is_ok_and(|current| current == *name);
                let local = (!is_checked_out).then(|| format!("+refs/heads/{name}:refs/heads/{name}"));
                local.into_iter().chain([self.tracking_refspec(name)]).collect()
            }
            (None, Version::Tag { name, .. }) => vec![format!("+refs/tags/{name}:refs/tags/{name}")],
            (None, Version::Commit(_)) => Vec::new(),
        })
    }

    pub(super) fn tracking_refspec(&self, branch: &str) -> String {
        format!("+refs/heads/{branch}:refs/remotes/{}/{branch}", self.remote)
    }

    pub(super) fn switch(
        &self,
        change: Change,
        repository: &Repository<'_>,
        version: &Version<'_>,
    ) -> Result<(), Failure> {
        match version {
            Version::Head => {
                let branch = repository.current_branch()?;
                let failure = format!("Failed to checkout branch {branch}");
                step(change, &repository.git(["checkout", "--force", &branch]), &failure)?;
                step(change, &repository.git(["reset", "--hard", &format!("{}/{branch}", self.remote)]), &failure)
            }
            Version::Branch { name, .. } => self.switch_to_branch(change, repository, name),
            Version::Tag { name, .. } | Version::Commit(name) => {
                step(change, &repository.git(["checkout", "--force", name]), &format!("Failed to checkout {name}"))
            }
        }
    }

    fn switch_to_branch(&self, change: Change, repository: &Repository<'_>, name: &str) -> Result<(), Failure> {
        let (upstream, failure) = (format!("{}/{name}", self.remote), format!("Failed to checkout {name}"));
        if !repository.has_branch(name) {
            if self.shallow_depth().is_none() {
                return step(change, &repository.git(["checkout", "--track", "-b", name, &upstream]), &failure);
            }
            let refspecs = [format!("+refs/heads/{name}:refs/heads/{name}"), self.tracking_refspec(name)];
            let fetch = repository.git(["fetch"]).option("--depth", self.depth).arg(&self.remote).args(refspecs);
            step(change, &fetch, &format!("cannot fetch the branch {name}"))?;
        }
        step(change, &repository.git(["checkout", "--force", name]), &failure)?;
        if self.force {
            return step(change, &repository.git(["reset", "--hard", &upstream]), &failure);
        }
        if repository.git(["merge-base", "--is-ancestor", "HEAD", &upstream]).query()?.rc == 1 {
            return Err(would_be_lost(&upstream));
        }
        step(change, &repository.git(["merge", "--ff-only", &upstream]), &failure)
    }

    pub(super) fn verify_signature(&self, repository: &Repository<'_>) -> Result<(), Failure> {
        let is_tag = repository.ask(&["cat-file", "-t", &self.version]).as_deref() == Some("tag");
        let output =
            repository.git([if is_tag { "verify-tag" } else { "verify-commit" }, "--raw", &self.version]).query()?;
        if !output.success() {
            // Upstream's `git` target matches on these words.
            return Err(output.failure(format!("Failed to verify GPG signature of commit/tag \"{}\"", self.version)));
        }
        // GnuPG gives the signing key's fingerprint first, and its primary key's last.
        let status = output.stderr_text();
        let fields: Vec<&str> = status
            .lines()
            .find_map(|line| line.strip_prefix("[GNUPG:] VALIDSIG "))
            .unwrap_or_default()
            .split(' ')
            .collect();
        let keys = [fields.first(), fields.get(9)].map(|key| key.copied().unwrap_or_default());
        if self.gpg_allowlist.is_empty()
            || self.gpg_allowlist.iter().any(|allowed| !allowed.is_empty() && keys.contains(&allowed.as_str()))
        {
            return Ok(());
        }
        Err(output.failure(format!("the commit is signed with the key \"{}\", which `gpg_allowlist` lacks", keys[0])))
    }
}
