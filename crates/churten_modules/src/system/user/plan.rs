//! The commands that take an account from what it is to what the task asks for.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;

use super::User;
use crate::system::shadow_tools::Tools;
use crate::{Context, Failure, OrFail, Program, accounts, files};

const DAY: i64 = 86_400;

pub(super) type Steps<'a> = Result<Vec<Program<'a>>, Failure>;

impl User {
    pub(super) fn removal<'a>(&self, tools: Tools<'a>) -> Steps<'a> {
        if tools.is_busybox {
            return self.busybox_removal(tools.context);
        }
        let userdel = tools.get("userdel")?.flag("-f", self.force && !tools.local).flag("-r", self.remove);
        Ok(vec![userdel.args(["--", &self.name])])
    }

    pub(super) fn creation<'a>(&self, tools: Tools<'a>) -> Steps<'a> {
        if tools.is_busybox {
            return self.busybox_creation(tools.context);
        }
        self.group.as_deref().map(|group| find_group(tools.context, group)).transpose()?;
        let groups = self.wanted_groups(tools.context)?.unwrap_or_default();
        let name_is_taken = self.group.is_none() && find_group(tools.context, &self.name).is_ok();
        let mut useradd = tools
            .get("useradd")?
            .option("-u", self.uid)
            .flag("-o", self.uid.is_some() && self.non_unique)
            .option("-Z", self.seuser.as_ref().filter(|_| files::selinux_enabled()))
            .option("-g", self.group.as_ref())
            .flag(if tools.local { "-n" } else { "-N" }, name_is_taken)
            .option("-c", self.comment.as_ref())
            .option("-d", self.home.as_deref().map(Path::display))
            .option("-s", self.shell.as_deref().map(Path::display))
            .option("-f", self.password.password_expire_account_disable)
            .flag("-m", self.create_home && !tools.local)
            .flag("-M", !self.create_home)
            .option("-k", self.skeleton.as_ref().filter(|_| self.create_home))
            .option("-K", self.umask.as_ref().filter(|_| self.create_home).map(|umask| format!("UMASK={umask}")))
            .flag("-r", self.system)
            .option("-K", self.uid_min.map(|uid| format!("UID_MIN={uid}")))
            .option("-K", self.uid_max.map(|uid| format!("UID_MAX={uid}")));
        let mut later = Vec::new();
        if tools.local {
            later = self.local_steps(tools, self.expiry_day(), &groups, &BTreeSet::new())?;
        } else {
            useradd = useradd.option("-G", (!groups.is_empty()).then(|| joined(&groups)));
            useradd = useradd.option("-e", self.expiry_day().map(date_argument).transpose()?);
        }
        later.extend(self.password.setter(tools.context, &self.name)?);
        Ok([useradd.args(["--", &self.name])].into_iter().chain(later).collect())
    }

    pub(super) fn modification<'a>(&self, tools: Tools<'a>, account: &accounts::User) -> Steps<'a> {
        if tools.is_busybox {
            return self.busybox_modification(tools.context, account);
        }
        let shadow = self.needs_shadow().then(|| accounts::shadow(&self.name)).flatten();
        let hash =
            shadow.as_ref().filter(|_| account.password.len() <= 1).map_or(&account.password, |entry| &entry.password);
        let expiry =
            self.expiry_day().filter(|day| *day != shadow.as_ref().map_or(0, |entry| entry.expires.unwrap_or(-1)));
        let inactivity = shadow.as_ref().and_then(|entry| entry.inactivity).unwrap_or(-1);
        let (joining, leaving) = self.membership_changes(tools.context)?;
        let mut options = self.changed_fields(tools, account)?;
        let mut add = |flag: &str, value: String| options.extend([flag.to_owned(), value]);
        if let Some(days) = self.password.password_expire_account_disable.filter(|days| *days != inactivity) {
            add("-f", days.to_string());
        }
        let mut later = Vec::new();
        if tools.local {
            later = self.local_steps(tools, expiry, &joining, &leaving)?;
        } else {
            expiry.map(date_argument).transpose()?.into_iter().for_each(|date| add("-e", date));
            if !joining.is_empty() || !leaving.is_empty() {
                add(
                    if self.append { "-aG" } else { "-G" },
                    joined(&self.wanted_groups(tools.context)?.unwrap_or_default()),
                );
            }
        }
        if self.password.differs_from(hash) {
            later.extend(self.password.setter(tools.context, &self.name)?);
        } else {
            options.extend(self.password.lock_flag(hash).map(str::to_owned));
        }
        let usermod = (!options.is_empty()).then(|| tools.get("usermod")).transpose()?;
        Ok(usermod.map(|usermod| usermod.args(options).args(["--", &self.name])).into_iter().chain(later).collect())
    }

    fn needs_shadow(&self) -> bool {
        self.expires.is_some() || self.password.needs_shadow()
    }

    /// The options of `usermod` for the fields of the passwd entry that differ.
    fn changed_fields(&self, tools: Tools, account: &accounts::User) -> Result<Vec<String>, Failure> {
        let differing = |wanted: Option<&Path>, current: &Path| {
            wanted.filter(|path| path.as_os_str() != current.as_os_str()).map(|path| path.display().to_string())
        };
        let gid =
            self.group.as_deref().map(|group| find_group(tools.context, group)).transpose()?.map(|group| group.gid);
        let uid = self.uid.filter(|uid| *uid != account.uid);
        let home = differing(self.home.as_deref(), &account.home);
        let mut moves_home = home.is_some() && self.move_home;
        if moves_home && tools.local && !account.home.exists() {
            let old = account.home.display();
            // Upstream's `user` target matches on "Ignoring move_home since".
            tools.context.warn(format!("Ignoring move_home since there is no {old} to move, and `local` is set"));
            moves_home = false;
        }
        let fields = [
            ("-u", uid.map(|uid| uid.to_string())),
            ("-g", gid.filter(|gid| *gid != account.gid).map(|gid| gid.to_string())),
            ("-c", self.comment.clone().filter(|comment| *comment != account.gecos)),
            ("-d", home),
            ("-s", differing(self.shell.as_deref(), &account.shell)),
        ];
        let flags = [("-o", uid.is_some() && self.non_unique), ("-m", moves_home)];
        let fields = fields.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        Ok(fields.chain(flags.iter().filter(|(_, wanted)| *wanted).map(|(flag, _)| (*flag).to_owned())).collect())
    }

    /// The groups to join, and those to leave.
    pub(super) fn membership_changes(
        &self,
        context: &Context,
    ) -> Result<(BTreeSet<String>, BTreeSet<String>), Failure> {
        let Some(wanted) = self.wanted_groups(context)? else { return Ok(Default::default()) };
        let current: BTreeSet<_> = self.memberships(context).into_iter().map(|group| group.name).collect();
        Ok((&wanted - &current, if self.append { BTreeSet::new() } else { &current - &wanted }))
    }

    pub(super) fn wanted_groups(&self, context: &Context) -> Result<Option<BTreeSet<String>>, Failure> {
        let Some(groups) = &self.groups else { return Ok(None) };
        let names = groups.iter().flat_map(|entry| entry.split(',')).filter(|name| !name.is_empty());
        names.map(|name| Ok(find_group(context, name.trim())?.name)).collect::<Result<_, _>>().map(Some)
    }

    /// libuser has tools of their own for what `useradd` and `usermod` take as options.
    fn local_steps<'a>(
        &self,
        tools: Tools<'a>,
        expiry: Option<i64>,
        joining: &BTreeSet<String>,
        leaving: &BTreeSet<String>,
    ) -> Steps<'a> {
        let expiry = expiry.map(|day| Ok(tools.get("chage")?.args(["-E", &day.to_string(), "--", &self.name])));
        let memberships = joining.iter().map(|group| ("-M", group)).chain(leaving.iter().map(|group| ("-m", group)));
        let memberships =
            memberships.map(|(flag, group)| Ok(tools.get("groupmod")?.args([flag, &self.name, "--", group])));
        expiry.into_iter().chain(memberships).collect()
    }

    /// Days since 1970, or -1 for never.
    fn expiry_day(&self) -> Option<i64> {
        self.expires.map(|seconds| if seconds < 0.0 { -1 } else { seconds as i64 / DAY })
    }
}

pub(super) fn find_group(context: &Context, group: &str) -> Result<accounts::Group, Failure> {
    let found = group.parse().ok().and_then(|gid| context.group_by_id(gid)).or_else(|| context.group_by_name(group));
    found.ok_or_else(|| Failure::new(format!("Group {group} does not exist")))
}

fn date_argument(day: i64) -> Result<String, Failure> {
    if day < 0 {
        return Ok(String::new());
    }
    Ok(Timestamp::from_second(day * DAY).or_fail(|| "Invalid value for 'expires'")?.strftime("%Y-%m-%d").to_string())
}

fn joined(groups: &BTreeSet<String>) -> String {
    groups.iter().map(String::as_str).collect::<Vec<_>>().join(",")
}
