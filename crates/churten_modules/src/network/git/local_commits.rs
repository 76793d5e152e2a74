//! Keeps an update without `force` from dropping commits that were made in the clone.
//!
//! This is asked before anything is fetched. Afterwards, a commit that the remote has rewritten or that lies beyond a
//! shallow clone's new edge would look like one that the remote never had.

use super::Git;
use super::repository::{Repository, Version};
use crate::{Context, Failure};

impl Git {
    pub(super) fn refuse_to_drop_commits(
        &self,
        context: &Context,
        repository: &Repository<'_>,
        version: &Version<'_>,
    ) -> Result<(), Failure> {
        let branch = match version {
            Version::Head => repository.current_branch().ok(),
            Version::Branch { name, .. } => Some((*name).to_owned()),
            Version::Tag { .. } | Version::Commit(_) => None,
        };
        if let Some(branch) = branch
            && self.is_ahead_of_remote(context, repository, version, &branch)?
        {
            return Err(would_be_lost(&format!("{}/{branch}", self.remote)));
        }
        if has_commit_on_no_branch(repository) && !is_at(repository, version) {
            return Err(would_be_lost(&self.version));
        }
        Ok(())
    }

    fn is_ahead_of_remote(
        &self,
        context: &Context,
        repository: &Repository<'_>,
        version: &Version<'_>,
        branch: &str,
    ) -> Result<bool, Failure> {
        let local = format!("refs/heads/{branch}");
        if !has_commits_outside(repository, &local, "--remotes") {
            return Ok(false);
        }
        // The remote may have had them and been rewritten since, which the log of the tracking branch shows.
        let tip = repository.ask(&["rev-parse", &local]);
        let upstream = format!("refs/remotes/{}/{branch}", self.remote);
        if repository.ask(&["merge-base", "--fork-point", &upstream, &local]) == tip {
            return Ok(false);
        }
        // Or they have reached it by another way than this remote's name.
        if tip == Some(repository.remote_commit(context, version, true)?) {
            return Ok(false);
        }
        let Some(change) = context.attempt_change()? else { return Ok(true) };
        repository.git(["fetch", &repository.url, &self.tracking_refspec(branch)]).run(change)?;
        Ok(has_commits_outside(repository, &local, "--remotes"))
    }
}

/// Playbooks match on "local commits will be lost".
pub(super) fn would_be_lost(target: &str) -> Failure {
    Failure::new(format!(
        "Cannot move to {target}: local commits will be lost. Push them, or set `force: true` to discard them."
    ))
}

/// `references` is an option of `git rev-list`.
fn has_commits_outside(repository: &Repository<'_>, tip: &str, references: &str) -> bool {
    repository.ask(&["rev-list", "-n1", tip, "--not", references, "--"]).is_some_and(|commit| !commit.is_empty())
}

/// Whether `HEAD` is detached at a commit that was made here. One that was only checked out may also be on no branch,
/// as with a `refspec`, but can be fetched again.
fn has_commit_on_no_branch(repository: &Repository<'_>) -> bool {
    if !has_commits_outside(repository, "HEAD", "--glob=refs/*") {
        return false;
    }
    let last_move = repository.ask(&["reflog", "-n1", "--format=%gs", "HEAD"]).unwrap_or_default();
    let command = last_move.split([' ', ':']).next().unwrap_or_default();
    !matches!(command, "" | "checkout" | "clone" | "reset")
}

fn is_at(repository: &Repository<'_>, version: &Version<'_>) -> bool {
    let commit = match version {
        Version::Head => None,
        Version::Branch { commit, .. } | Version::Tag { commit, .. } => Some(commit.clone()),
        Version::Commit(name) => repository.ask(&["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]),
    };
    commit == Some(repository.head())
}
