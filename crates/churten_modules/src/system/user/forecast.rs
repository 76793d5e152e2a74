//! What the account tools would do, for the later tasks of a plan.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use churten_os::numbers::{S_IFDIR, S_IFMT};
use churten_protocol::forecast::{Body, Effect, Entry, Node};
use churten_value::bytes::from_path;

use super::plan::find_group;
use super::{User, home};
use crate::files::descendants;
use crate::system::shadow_tools::Tools;
use crate::{Context, Failure, Success, accounts, probe};

impl User {
    /// The result of adding or removing the account, when that is not done for real.
    pub(super) fn foresee_coming_or_going(
        &self,
        tools: Tools,
        current: Option<&accounts::User>,
    ) -> Result<Success, Failure> {
        let context = tools.context;
        // In check mode, the groups that a new account needs may not have been made yet.
        if !context.is_planning() {
            return Ok(Success::changed());
        }
        let outcome = Success::changed().with("name", &self.name).with("state", self.state.as_str());
        let steps = if current.is_some() { self.removal(tools)? } else { self.creation(tools)? };
        steps.iter().for_each(|step| context.foresee_command(step));
        if let Some(account) = current {
            context.foresee(Effect::User(self.name.clone(), None));
            // userdel takes the account's own group with it.
            let has_own_groups = probe::text("/etc/login.defs")
                .lines()
                .any(|line| line.split_whitespace().eq(["USERGROUPS_ENAB", "yes"]));
            let own_group = context.group_by_id(account.gid).filter(|group| group.name == self.name);
            if has_own_groups && own_group.is_some_and(|group| group.members.iter().all(|name| *name == self.name)) {
                context.foresee(Effect::Group(self.name.clone(), None));
            }
            if self.remove {
                foresee_path(context, &account.home, Entry::Absent);
            }
            return Ok(outcome);
        }
        if tools.is_busybox {
            context.cannot_foresee("BusyBox's defaults for a new account are set when it is compiled");
        }
        let account = self.foresee_creation(context)?;
        self.complete(context, &account, false, outcome)
    }

    fn foresee_creation(&self, context: &Context) -> Result<accounts::User, Failure> {
        let defaults = probe::text("/etc/default/useradd");
        let default = |key, usual| PathBuf::from(probe::value_of(&defaults, '=', key).unwrap_or(usual));
        let gid = match (&self.group, context.group_by_name(&self.name)) {
            (Some(group), _) => find_group(context, group)?.gid,
            (None, Some(_)) => probe::value_of(&defaults, '=', "GROUP").and_then(|gid| gid.parse().ok()).unwrap_or(100),
            (None, None) => {
                let group =
                    accounts::Group { name: self.name.clone(), gid: context.placeholder_id(), members: Vec::new() };
                context.foresee_group(&group);
                group.gid
            }
        };
        let account = accounts::User {
            name: self.name.clone(),
            password: "x".into(),
            uid: self.uid.unwrap_or_else(|| context.placeholder_id()),
            gid,
            gecos: self.comment.clone().unwrap_or_default(),
            home: self.home.clone().unwrap_or_else(|| default("HOME", "/home").join(&self.name)),
            shell: self.shell.clone().unwrap_or_else(|| default("SHELL", "")),
        };
        context.foresee_user(&account);
        self.foresee_memberships(context, self.membership_changes(context)?)?;
        Ok(account)
    }

    pub(super) fn foresee_modification(&self, tools: Tools, old: &accounts::User) -> Result<(), Failure> {
        let context = tools.context;
        let memberships = if tools.is_busybox {
            self.busybox_membership_changes(context, old)?
        } else {
            self.membership_changes(context)?
        };
        let gid = self.group.as_deref().map(|group| find_group(context, group)).transpose()?.map(|group| group.gid);
        let account = accounts::User {
            uid: self.uid.unwrap_or(old.uid),
            gid: gid.unwrap_or(old.gid),
            gecos: self.comment.clone().unwrap_or_else(|| old.gecos.clone()),
            home: self.home.clone().unwrap_or_else(|| old.home.clone()),
            shell: self.shell.clone().unwrap_or_else(|| old.shell.clone()),
            ..old.clone()
        };
        if (account.uid, account.gid) != (old.uid, old.gid) || (self.move_home && account.home != old.home) {
            for home in [&old.home, &account.home] {
                context.foresee_unknown_at(home, "usermod, which moves it or changes its owner");
            }
        }
        context.foresee_user(&account);
        self.foresee_memberships(context, memberships)
    }

    fn foresee_memberships(
        &self,
        context: &Context,
        (joining, leaving): (BTreeSet<String>, BTreeSet<String>),
    ) -> Result<(), Failure> {
        for name in joining.union(&leaving) {
            let mut group = find_group(context, name)?;
            group.members.retain(|member| *member != self.name);
            group.members.extend(joining.contains(name).then(|| self.name.clone()));
            context.foresee_group(&group);
        }
        Ok(())
    }

    /// A new home, filled from the skeleton.
    pub(super) fn foresee_home(&self, context: &Context, account: &accounts::User, home: &Path) {
        let owned = |mode, body| Entry::Present(Node { mode, uid: account.uid, gid: account.gid, body });
        let parents: Vec<_> = home.ancestors().skip(1).take_while(|parent| !context.at(parent).exists()).collect();
        for parent in parents.into_iter().rev() {
            let node = Node { mode: S_IFDIR | 0o755, uid: 0, gid: 0, body: Body::Directory };
            foresee_path(context, parent, Entry::Present(node));
        }
        foresee_path(context, home, owned(S_IFDIR | home::home_mode(), Body::Directory));
        let skeleton = self.skeleton();
        let content = descendants(context, skeleton);
        for source in content.directories.iter().chain(&content.files) {
            let (Ok(node), Ok(name)) = (context.at(source).node(), source.strip_prefix(skeleton)) else { continue };
            let body = if node.mode & S_IFMT == S_IFDIR { Body::Directory } else { node.body };
            foresee_path(context, &home.join(name), owned(node.mode, body));
        }
    }
}

fn foresee_path(context: &Context, path: &Path, entry: Entry) {
    if let Ok(place) = context.at(path).place() {
        context.foresee(Effect::Path(from_path(&place).into(), entry));
    }
}
