//! What `plan.rs` does, with BusyBox's programs.

use std::collections::BTreeSet;
use std::path::Path;

use super::User;
use super::plan::{Steps, find_group};
use crate::system::busybox::{check_fields, edit_entry, warn_of_unused};
use crate::{Context, Failure, Program, accounts, probe};

const UID: usize = 2;
const GID: usize = 3;
const COMMENT: usize = 4;
const HOME: usize = 5;
const SHELL: usize = 6;

impl User {
    pub(super) fn busybox_removal<'a>(&self, context: &'a Context) -> Steps<'a> {
        Ok(vec![context.tool("deluser")?.flag("--remove-home", self.remove).arg(&self.name)])
    }

    pub(super) fn busybox_creation<'a>(&self, context: &'a Context) -> Steps<'a> {
        self.warn_for_busybox(context);
        let primary = self.group.as_deref().map(|group| find_group(context, group)).transpose()?.map(|it| it.name);
        let mut groups = self.wanted_groups(context)?.unwrap_or_default();
        groups.retain(|group| Some(group) != primary.as_ref());
        let adduser = context
            .tool("adduser")?
            .arg("-D")
            .option("-u", self.uid)
            .option("-G", primary)
            .option("-g", self.comment.as_ref())
            .option("-h", self.home.as_deref().map(Path::display))
            .option("-s", self.shell.as_deref().map(Path::display))
            .flag("-H", !self.create_home)
            .option("-k", self.skeleton.as_ref())
            .flag("-S", self.system)
            .option("-K", self.umask.as_ref().map(|umask| format!("UMASK={umask}")))
            .option("-K", self.uid_min.map(|uid| format!("UID_MIN={uid}")))
            .option("-K", self.uid_max.map(|uid| format!("UID_MAX={uid}")));
        // `adduser -D` locks the account, against SSH keys too.
        let unlock = self.password.busybox_setter(context, &self.name, None)?;
        let mut steps: Vec<_> = [adduser.args(["--", &self.name])].into_iter().chain(unlock).collect();
        steps.extend(self.for_each_group(context, "adduser", &groups)?);
        Ok(steps)
    }

    /// All but the entry in `/etc/passwd`, which comes after these.
    pub(super) fn busybox_modification<'a>(&self, context: &'a Context, account: &accounts::User) -> Steps<'a> {
        self.warn_for_busybox(context);
        check_fields(&self.busybox_fields(context, account)?)?;
        let (joining, leaving) = self.busybox_membership_changes(context, account)?;
        let mut steps = self.for_each_group(context, "adduser", &joining)?;
        steps.extend(self.for_each_group(context, "delgroup", &leaving)?);

        let shadow = accounts::shadow(&self.name).filter(|_| account.password.len() <= 1);
        let hash = shadow.as_ref().map_or(&account.password, |entry| &entry.password);
        steps.extend(self.password.busybox_setter(context, &self.name, Some(hash))?);

        if let Some(home) = self.home.as_ref().filter(|home| self.move_home && **home != account.home) {
            match context.tool("usermod") {
                Ok(usermod) => steps.push(usermod.arg("-d").arg(home).args(["-m", "--", &self.name])),
                Err(_) => context.warn("The old home is not moved, since this host has no `usermod`"),
            }
        }
        Ok(steps)
    }

    /// Says whether the entry had to change.
    pub(super) fn edit_passwd(&self, context: &Context, account: &accounts::User) -> Result<bool, Failure> {
        let fields = self.busybox_fields(context, account)?;
        if fields.is_empty() {
            return Ok(false);
        }
        edit_entry(context, "/etc/passwd", &self.name, &fields)?;
        Ok(true)
    }

    /// The fields that differ. As in Ansible, an empty value asks for nothing.
    fn busybox_fields(&self, context: &Context, account: &accounts::User) -> Result<Vec<(usize, String)>, Failure> {
        let gid = self.group.as_deref().map(|group| find_group(context, group)).transpose()?.map(|group| group.gid);
        let text = |path: &Path| path.display().to_string();
        let fields = [
            (UID, self.uid.map(|uid| uid.to_string()), account.uid.to_string()),
            (GID, gid.map(|gid| gid.to_string()), account.gid.to_string()),
            (COMMENT, self.comment.clone(), account.gecos.clone()),
            (HOME, self.home.as_deref().map(text), text(&account.home)),
            (SHELL, self.shell.as_deref().map(text), text(&account.shell)),
        ];
        let differing = |(column, wanted, current): (usize, Option<String>, String)| {
            Some((column, wanted.filter(|wanted| !wanted.is_empty() && *wanted != current)?))
        };
        Ok(fields.into_iter().filter_map(differing).collect())
    }

    /// BusyBox lists a user among the members of the primary group, which Ansible leaves as it is.
    pub(super) fn busybox_membership_changes(
        &self,
        context: &Context,
        account: &accounts::User,
    ) -> Result<(BTreeSet<String>, BTreeSet<String>), Failure> {
        let (mut joining, mut leaving) = self.membership_changes(context)?;
        if let Some(primary) = context.group_by_id(account.gid) {
            joining.remove(&primary.name);
            leaving.remove(&primary.name);
        }
        if self.wanted_groups(context)?.is_some_and(|groups| groups.is_empty()) {
            warn_of_unused(context, &[("groups: []", !leaving.is_empty())]);
            leaving.clear();
        }
        Ok((joining, leaving))
    }

    fn for_each_group<'a>(&self, context: &'a Context, tool: &str, groups: &BTreeSet<String>) -> Steps<'a> {
        let step =
            |group: &String| -> Result<Program<'a>, Failure> { Ok(context.tool(tool)?.args([&self.name, group])) };
        groups.iter().map(step).collect()
    }

    fn warn_for_busybox(&self, context: &Context) {
        let disables = self.password.password_expire_account_disable.is_some();
        warn_of_unused(context, &[("expires", self.expires.is_some()), ("password_expire_account_disable", disables)]);
        let Some(shell) = self.shell.as_ref().filter(|_| probe::exists("/etc/shells")) else { return };
        if !probe::text("/etc/shells").lines().any(|line| shell.as_os_str() == line.trim()) {
            context.warn(format!("/etc/shells does not list {}", shell.display()));
        }
    }
}
