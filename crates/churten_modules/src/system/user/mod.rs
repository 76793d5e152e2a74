mod busybox;
mod forecast;
mod home;
mod password;
mod plan;
mod ssh_key;

use std::path::PathBuf;

use churten_params::{Params, Returned, returns};

use super::busybox::manages_accounts;
use super::shadow_tools::{Tools, apply};
use crate::{CheckMode, Context, Failure, Module, Presence, Reach, Success, accounts, files};

/// Add, change or remove a user account.
#[derive(Params)]
#[params(required_if(append = true, groups))]
pub struct User {
    /// The login name.
    #[param(alias = "user")]
    name: String,
    /// Whether the account should exist.
    #[param(default = "present")]
    state: Presence,
    /// The user's id.
    uid: Option<u32>,
    /// Allow `uid` to be one that another user has.
    non_unique: bool,
    /// The lowest id that a new user may get.
    uid_min: Option<u32>,
    /// The highest id that a new user may get.
    uid_max: Option<u32>,
    /// Make a new account a system account.
    system: bool,
    /// The primary group, by name or id.
    group: Option<String>,
    /// The other groups. The user leaves those that are not listed, unless `append` is set.
    groups: Option<Vec<String>>,
    /// Only add the user to `groups`.
    append: bool,
    /// The description (GECOS).
    comment: Option<String>,
    /// The login shell.
    shell: Option<PathBuf>,
    /// The home directory.
    home: Option<PathBuf>,
    /// Make the home directory if it is missing.
    #[param(default = true, alias = "createhome")]
    create_home: bool,
    /// When `home` changes, move the old directory's contents.
    move_home: bool,
    /// The directory that a new home is copied from.
    skeleton: Option<String>,
    /// The umask with which a new home is made.
    umask: Option<String>,
    /// When the account expires, in seconds since 1970. A negative number means never.
    expires: Option<f64>,
    /// The SELinux user of a new account.
    seuser: Option<String>,
    /// With `state: absent`, remove the account even if it is in use. With `generate_ssh_key`, replace the key.
    force: bool,
    /// With `state: absent`, also remove the home directory and the mailbox.
    remove: bool,
    /// Look only at `/etc/passwd`, and change it with libuser's tools.
    local: Option<bool>,
    #[param(flatten)]
    password: password::Password,
    #[param(flatten)]
    ssh_key: ssh_key::SshKey,
    #[param(flatten)]
    _elsewhere: OtherSystems,
}

#[derive(Params)]
#[expect(dead_code, reason = "they mean nothing on Linux, but one task may serve several systems")]
struct OtherSystems {
    /// For the BSDs.
    login_class: Option<String>,
    /// For macOS.
    hidden: Option<bool>,
    /// For Solaris.
    profile: Option<String>,
    /// For Solaris.
    authorization: Option<String>,
    /// For Solaris.
    role: Option<String>,
}

impl Module for User {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        name: str,
        state: str,
        uid: int,
        /// The id of the primary group.
        group: int,
        /// The other groups, separated by commas.
        groups: str,
        comment: str,
        home: str,
        shell: str,
        /// `NOT_LOGGING_PASSWORD`, if a password was given.
        password: str,
        system: bool,
        create_home: bool,
        append: bool,
        move_home: bool,
        force: bool,
        remove: bool,
        ssh_fingerprint: str,
        ssh_key_file: str,
        ssh_public_key: str,
        stdout: str,
        stderr: str,
    };

    fn run(mut self, context: &Context) -> Result<Success, Failure> {
        // Ansible expands `~` and `$NAME` in whatever it passes to a program.
        self.comment = self.comment.map(|comment| context.expand(&comment));
        self.skeleton = self.skeleton.map(|skeleton| context.expand(&skeleton));
        let is_busybox = manages_accounts(context, &["alpine", "buildroot"], "useradd");
        let tools = Tools { context, local: self.local == Some(true), is_busybox };
        self.check_options(tools)?;
        let current = self.observe(tools);
        let mut outcome = Success::unchanged().with("name", &self.name).with("state", self.state.as_str());
        let exists = current.is_some();
        if exists != (self.state == Presence::Present) && context.change()?.is_none() {
            return self.foresee_coming_or_going(tools, current.as_ref());
        }
        let (steps, echoed) = match (self.state, &current) {
            (Presence::Absent, None) => return Ok(outcome),
            (Presence::Absent, Some(_)) => (self.removal(tools)?, [("force", self.force), ("remove", self.remove)]),
            (Presence::Present, None) => {
                (self.creation(tools)?, [("system", self.system), ("create_home", self.create_home)])
            }
            (Presence::Present, Some(account)) => {
                (self.modification(tools, account)?, [("append", self.append), ("move_home", self.move_home)])
            }
        };
        echoed.into_iter().for_each(|(key, value)| outcome.set(key, value));
        let made_home = !exists && self.prepare_home(context)?;
        apply(context, &self.name, &steps, &mut outcome)?;
        let mut is_changed = !steps.is_empty();
        if let Some(account) = current.as_ref().filter(|_| is_busybox && self.state == Presence::Present) {
            is_changed |= self.edit_passwd(context, account)?;
        }
        if let Some(account) = current.as_ref().filter(|_| is_changed && context.is_planning()) {
            self.foresee_modification(tools, account)?;
        }
        match if is_changed { self.observe(tools) } else { current } {
            Some(account) if self.state == Presence::Present => self.complete(context, &account, made_home, outcome),
            _ => Ok(outcome),
        }
    }
}

impl User {
    fn check_options(&self, tools: Tools) -> Result<(), Failure> {
        let shadow_only =
            [("umask", self.umask.is_some()), ("uid_min", self.uid_min.is_some()), ("uid_max", self.uid_max.is_some())];
        if let Some((name, _)) = shadow_only.iter().find(|(_, given)| *given && tools.local) {
            return Err(Failure::new(format!("`{name}` and `local` exclude each other")));
        }
        if let Some(seuser) = self.seuser.as_ref().filter(|_| !files::selinux_enabled()) {
            // Upstream's `user` target matches on "ignored".
            tools.context.warn(format!("`seuser: {seuser}` is ignored, since SELinux is off on this host"));
        }
        self.password.check(tools.context)
    }

    fn observe(&self, tools: Tools) -> Option<accounts::User> {
        tools.context.user_by_name(&self.name).filter(|_| !tools.local || accounts::is_local("passwd", &self.name))
    }

    fn memberships(&self, context: &Context) -> Vec<accounts::Group> {
        context.all_groups().into_iter().filter(|group| group.members.contains(&self.name)).collect()
    }

    /// Does what needs the account to exist, and describes it.
    fn complete(
        &self,
        context: &Context,
        account: &accounts::User,
        made_home: bool,
        mut outcome: Success,
    ) -> Result<Success, Failure> {
        self.settle_home(context, account, made_home)?;
        self.ssh_key.ensure(context, account, self.force, &mut outcome)?;
        apply(context, &self.name, self.password.ageing(context, &self.name)?.as_slice(), &mut outcome)?;
        if self.password.is_given() {
            outcome.set("password", "NOT_LOGGING_PASSWORD");
        }
        let others =
            self.memberships(context).into_iter().filter(|group| group.gid != account.gid).map(|group| group.name);
        for (key, id) in [("uid", account.uid), ("group", account.gid)] {
            if !accounts::is_placeholder_id(id) {
                outcome.set(key, id);
            }
        }
        Ok(outcome
            .with("comment", &account.gecos)
            .with("home", &account.home)
            .with("shell", &account.shell)
            .with("groups", others.collect::<Vec<_>>().join(",")))
    }
}
