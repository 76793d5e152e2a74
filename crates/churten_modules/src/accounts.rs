//! Users and groups, without NSS, which a static binary cannot load. That rules out the C library's functions, and `nix`.
//!
//! The files in `/etc` answer first. `getent` is asked only when `nsswitch.conf` names a source that might know more.

use std::path::{Path, PathBuf};

use churten_protocol::forecast::Effect;

use crate::Context;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct User {
    pub name: String,
    /// Usually `x`, which points to the shadow file.
    pub password: String,
    pub uid: u32,
    pub gid: u32,
    pub gecos: String,
    pub home: PathBuf,
    pub shell: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub name: String,
    pub gid: u32,
    pub members: Vec<String>,
}

/// An entry of the shadow database. The numbers count days, and are `None` when the field is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shadow {
    pub password: String,
    pub min_age: Option<i64>,
    pub max_age: Option<i64>,
    pub warning: Option<i64>,
    pub inactivity: Option<i64>,
    pub expires: Option<i64>,
}

/// The accounts as the earlier tasks of a plan would leave them. Outside a plan, these are the functions below.
impl Context {
    pub fn user_by_name(&self, name: &str) -> Option<User> {
        let foreseen = self.forecast().and_then(|foreseen| foreseen.users.get(name).cloned());
        let user = foreseen.map_or_else(|| user_by_name(name), |line| User::parse(&line?));
        user.or_else(|| self.suspect_package_account(name))
    }

    pub fn group_by_name(&self, name: &str) -> Option<Group> {
        let foreseen = self.forecast().and_then(|foreseen| foreseen.groups.get(name).cloned());
        let group = foreseen.map_or_else(|| group_by_name(name), |line| Group::parse(&line?));
        group.or_else(|| self.suspect_package_account(name))
    }

    pub fn user_by_id(&self, uid: u32) -> Option<User> {
        let Some(foreseen) = self.forecast() else { return user_by_id(uid) };
        let new = foreseen.users.values().flatten().filter_map(|line| User::parse(line)).find(|user| user.uid == uid);
        new.or_else(|| user_by_id(uid).filter(|user| !foreseen.users.contains_key(&user.name)))
    }

    pub fn group_by_id(&self, gid: u32) -> Option<Group> {
        let Some(foreseen) = self.forecast() else { return group_by_id(gid) };
        let new = foreseen.groups.values().flatten().filter_map(|line| Group::parse(line)).find(|it| it.gid == gid);
        new.or_else(|| group_by_id(gid).filter(|group| !foreseen.groups.contains_key(&group.name)))
    }

    pub fn all_groups(&self) -> Vec<Group> {
        let mut groups = all_groups();
        if let Some(foreseen) = self.forecast() {
            groups.retain(|group| !foreseen.groups.contains_key(&group.name));
            groups.extend(foreseen.groups.values().flatten().filter_map(|line| Group::parse(line)));
        }
        groups
    }

    pub(crate) fn foresee_user(&self, user: &User) {
        let User { name, password, uid, gid, gecos, home, shell } = user;
        let line = format!("{name}:{password}:{uid}:{gid}:{gecos}:{}:{}", home.display(), shell.display());
        self.foresee(Effect::User(name.clone(), Some(line)));
    }

    pub(crate) fn foresee_group(&self, Group { name, gid, members }: &Group) {
        self.foresee(Effect::Group(name.clone(), Some(format!("{name}:x:{gid}:{}", members.join(",")))));
    }

    /// Stands for the id that a new account would get, which depends on what else is installed by then.
    pub(crate) fn placeholder_id(&self) -> u32 {
        FIRST_PLACEHOLDER_ID + self.forecast().map_or(0, |foreseen| foreseen.users.len() + foreseen.groups.len()) as u32
    }

    fn suspect_package_account<T>(&self, name: &str) -> Option<T> {
        let package = self.forecast()?.package_that_names(name)?.to_owned();
        self.cannot_foresee(format!("installing {package} may add the account {name}"));
        None
    }
}

pub(crate) fn is_placeholder_id(id: u32) -> bool {
    (FIRST_PLACEHOLDER_ID..u32::MAX).contains(&id)
}

pub fn user_by_name(name: &str) -> Option<User> {
    look_up("passwd", NAME, name, User::parse)
}

pub fn user_by_id(uid: u32) -> Option<User> {
    look_up("passwd", ID, &uid.to_string(), User::parse)
}

/// The user that this process runs as.
pub fn current_user() -> Option<User> {
    user_by_id(rustix::process::getuid().as_raw())
}

pub fn group_by_name(name: &str) -> Option<Group> {
    look_up("group", NAME, name, Group::parse)
}

pub fn group_by_id(gid: u32) -> Option<Group> {
    look_up("group", ID, &gid.to_string(), Group::parse)
}

/// `None` also when this user may not read the shadow database.
pub fn shadow(name: &str) -> Option<Shadow> {
    look_up("shadow", NAME, name, Shadow::parse)
}

/// Every group that can have members.
pub fn all_groups() -> Vec<Group> {
    // Without stored user records, systemd knows only root, nobody and the groups of running services.
    let has_records = || SYSTEMD_RECORDS.iter().any(|path| Path::new(path).exists());
    let knows_more = |source: &String| source != "files" && (source != "systemd" || has_records());
    let listed = sources("group").iter().any(knows_more).then(|| getent(&["group"])).flatten();
    listed.unwrap_or_else(|| read_database("group")).lines().filter_map(Group::parse).collect()
}

/// Whether `/etc/passwd` or `/etc/group` itself has an entry called `name`.
pub fn is_local(database: &str, name: &str) -> bool {
    read_database(database).lines().any(|line| field(line, NAME) == Some(name))
}

/// The sources that `nsswitch.conf` lists for a database, in order.
pub(crate) fn sources(database: &str) -> Vec<String> {
    let configuration = read_database("nsswitch.conf");
    let lines = configuration.lines().filter_map(|line| line.split('#').next()?.split_once(':'));
    let listed = lines.filter(|(name, _)| name.trim() == database).flat_map(|(_, sources)| sources.split_whitespace());
    listed.filter(|word| !word.contains(['[', ']', '='])).map(str::to_owned).collect()
}

/// Far above what `useradd` gives out.
const FIRST_PLACEHOLDER_ID: u32 = 4_000_000_000;
const NAME: usize = 0;
const ID: usize = 2;
const SYSTEMD_RECORDS: [&str; 5] =
    ["/etc/userdb", "/run/userdb", "/run/host/userdb", "/usr/lib/userdb", "/run/systemd/userdb/io.systemd.Home"];

fn look_up<T>(database: &str, column: usize, key: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
    // Comparing again also drops what `getent` finds by taking a name made of digits for an id.
    let find = |text: String| text.lines().filter(|line| field(line, column) == Some(key)).find_map(parse);
    find(read_database(database)).or_else(|| {
        let knows_more = sources(database).iter().any(|source| source != "files");
        let answer = knows_more.then(|| getent(&["--", database, key]))??;
        // A directory may spell the name in another case, or add its domain.
        let is_by_name = column == NAME && key.parse::<u32>().is_err();
        if is_by_name { answer.lines().find_map(parse) } else { find(answer) }
    })
}

fn read_database(name: &str) -> String {
    churten_value::bytes::decode(&std::fs::read(Path::new("/etc").join(name)).unwrap_or_default()).into_owned()
}

fn getent(arguments: &[&str]) -> Option<String> {
    let context = Context::default();
    context.program(context.find_executable_in("getent", &["/usr/bin"])?).args(arguments).read()
}

fn field(line: &str, column: usize) -> Option<&str> {
    line.split(':').nth(column).filter(|_| !line.starts_with(['#', '+', '-']))
}

impl User {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(7, ':');
        Some(User {
            name: fields.next()?.to_owned(),
            password: fields.next()?.to_owned(),
            uid: fields.next()?.parse().ok()?,
            gid: fields.next()?.parse().ok()?,
            gecos: fields.next().unwrap_or_default().to_owned(),
            home: fields.next().unwrap_or_default().into(),
            shell: fields.next().unwrap_or_default().into(),
        })
    }
}

impl Group {
    fn parse(line: &str) -> Option<Self> {
        let members = field(line, 3).unwrap_or_default().split(',').map(str::trim).filter(|name| !name.is_empty());
        Some(Group {
            name: field(line, NAME)?.to_owned(),
            gid: field(line, ID)?.parse().ok()?,
            members: members.map(str::to_owned).collect(),
        })
    }
}

impl Shadow {
    fn parse(line: &str) -> Option<Self> {
        let days = |column| field(line, column)?.parse().ok().filter(|days| *days != -1);
        Some(Shadow {
            password: field(line, 1)?.to_owned(),
            min_age: days(3),
            max_age: days(4),
            warning: days(5),
            inactivity: days(6),
            expires: days(7),
        })
    }
}
