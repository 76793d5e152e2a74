//! Owner, group, mode, inode flags and SELinux label.

use std::path::Path;

use churten_os::numbers::{S_IFDIR, S_IFLNK, S_IFMT};
use churten_params::{Params, RawMode};
use churten_value::{Map, Value, bytes};

use super::{InodeFlags, Status, octal, resolve_mode, selinux};
use crate::{Change, Context, Failure, OrFail};

/// The parameters of every module that makes or changes a file.
#[derive(Params, Clone, Debug, Default)]
pub struct FileAttributes {
    /// The permissions: quoted octal digits such as `"0644"`, or symbolic such as `u=rw,go=r`.
    pub mode: Option<RawMode>,
    /// The owner's name or id.
    pub owner: Option<String>,
    /// The group's name or id.
    pub group: Option<String>,
    /// The user in the SELinux label, or `_default` for the policy's.
    pub seuser: Option<String>,
    /// The role in the SELinux label, or `_default` for the policy's.
    pub serole: Option<String>,
    /// The type in the SELinux label, or `_default` for the policy's.
    pub setype: Option<String>,
    /// The level in the SELinux label, or `_default` for the policy's.
    pub selevel: Option<String>,
    /// Inode flags as for `chattr`: `+i` adds, `-i` removes, and plain letters replace.
    #[param(alias = "attr")]
    pub attributes: Option<String>,
    /// Write in place where the file cannot be replaced atomically, as with a container's bind mounts.
    pub unsafe_writes: Option<bool>,
}

/// The attributes that a file has.
#[derive(Clone, Debug)]
pub(super) struct Current {
    pub uid: u32,
    pub gid: u32,
    /// With the bits of the file's type.
    pub mode: u32,
    pub label: Option<String>,
}

impl Current {
    pub fn new(status: &Status, label: Option<String>) -> Self {
        Current { uid: status.uid, gid: status.gid, mode: status.mode, label }
    }

    fn is(&self, kind: u32) -> bool {
        self.mode & S_IFMT == kind
    }
}

#[derive(Clone, Debug)]
pub(super) struct Transition<T> {
    from: T,
    pub to: T,
}

impl<T: PartialEq> Transition<T> {
    fn between(from: T, to: Option<T>) -> Option<Self> {
        to.filter(|to| *to != from).map(|to| Transition { from, to })
    }
}

/// What must be done to a file for it to have the wanted attributes.
#[derive(Clone, Debug, Default)]
pub struct AttributeChanges {
    label: Option<Transition<String>>,
    owner: Option<Transition<u32>>,
    group: Option<Transition<u32>>,
    pub(super) mode: Option<Transition<u32>>,
    /// From the present letters to an argument for `chattr`.
    flags: Option<Transition<String>>,
    /// In check mode, the file is yet to be made.
    pending: bool,
}

impl FileAttributes {
    /// Gives the path itself, never a link's target, these attributes. In check mode it only plans.
    pub fn ensure(&self, context: &Context, path: &Path) -> Result<AttributeChanges, Failure> {
        if self.asks_nothing() {
            return Ok(AttributeChanges::default());
        }
        let status = match context.at(path).symlink_metadata() {
            // In check mode, the file is yet to be made.
            Err(_) if context.change()?.is_none() => {
                return Ok(AttributeChanges { pending: true, ..Default::default() });
            }
            status => status.or_fail(|| format!("Cannot set the attributes of {}", path.display()))?,
        };
        let label = self.label_fields().iter().any(Option::is_some).then(|| selinux::label(path)).flatten();
        let changes = self.plan(context, path, &Current::new(&status, label))?;
        if changes.any()
            && let Some(change) = context.change()?
        {
            let applied = changes.apply(change, path).and_then(|()| changes.apply_flags(change, path));
            applied.map_err(|failure| failure.with("path", path))?;
        }
        Ok(changes)
    }

    /// The same, with another mode or none.
    pub fn with_mode(&self, mode: Option<RawMode>) -> Self {
        FileAttributes { mode, ..self.clone() }
    }

    /// Only the owner and the group.
    pub fn ownership(&self) -> Self {
        FileAttributes { owner: self.owner.clone(), group: self.group.clone(), ..Self::default() }
    }

    /// The same with ids for names, since looking one up for each of many files may start `getent` each time.
    pub fn with_ids(&self, context: &Context) -> Self {
        let known = |id: Result<Option<u32>, Failure>, name: &Option<String>| {
            id.map_or_else(|_| name.clone(), |id| id.map(|id| id.to_string()))
        };
        let (owner, group) = (known(self.uid(context), &self.owner), known(self.gid(context), &self.group));
        FileAttributes { owner, group, ..self.clone() }
    }

    pub fn uid(&self, context: &Context) -> Result<Option<u32>, Failure> {
        let find = |name: &String| name.parse().ok().or_else(|| Some(context.user_by_name(name)?.uid));
        let unknown = |name| Failure::new(format!("chown failed: failed to look up user {name}"));
        self.owner.as_ref().map(|name| find(name).ok_or_else(|| unknown(name))).transpose()
    }

    pub fn gid(&self, context: &Context) -> Result<Option<u32>, Failure> {
        let find = |name: &String| name.parse().ok().or_else(|| Some(context.group_by_name(name)?.gid));
        let unknown = |name| Failure::new(format!("chgrp failed: failed to look up group {name}"));
        self.group.as_ref().map(|name| find(name).ok_or_else(|| unknown(name))).transpose()
    }

    pub(super) fn allows_unsafe_writes(&self, context: &Context) -> bool {
        let from_environment = || Value::from(context.env("ANSIBLE_UNSAFE_WRITES")?.to_str()?).to_switch();
        self.unsafe_writes.or_else(from_environment).unwrap_or(false)
    }

    pub fn asks_nothing(&self) -> bool {
        self.mode.is_none()
            && [&self.owner, &self.group, &self.attributes].iter().all(|wish| wish.is_none())
            && (self.label_fields().iter().all(Option::is_none) || !selinux::is_enabled())
    }

    fn label_fields(&self) -> [Option<&str>; 4] {
        [&self.seuser, &self.serole, &self.setype, &self.selevel].map(Option::as_deref)
    }

    pub(super) fn plan(&self, context: &Context, path: &Path, now: &Current) -> Result<AttributeChanges, Failure> {
        let about_path = |failure: Failure| failure.with("path", path);
        let owner = Transition::between(now.uid, self.uid(context).map_err(about_path)?);
        let group = Transition::between(now.gid, self.gid(context).map_err(about_path)?);
        let mode = self.plan_mode(now, owner.is_some() || group.is_some()).map_err(about_path)?;
        let label = now.label.clone().and_then(|label| {
            let wanted = self.wanted_label(context, path, &label);
            Transition::between(label, Some(wanted)).filter(|_| !selinux::has_fixed_label(context, path))
        });
        Ok(AttributeChanges { label, owner, group, mode, flags: self.plan_flags(context, path), pending: false })
    }

    fn plan_mode(&self, now: &Current, changes_hands: bool) -> Result<Option<Transition<u32>>, Failure> {
        let Some(mode) = &self.mode else { return Ok(None) };
        let mut current = now.mode & 0o7777;
        if changes_hands && !now.is(S_IFDIR) {
            // The kernel drops these bits from a program that changes hands.
            current &= if current & 0o010 == 0 { !0o4000 } else { !0o6000 };
        }
        let wanted = resolve_mode(mode, current, now.is(S_IFDIR)).map_err(|details| {
            Failure::new("`mode` takes octal digits such as '0644', or symbols such as u=rw,go=r")
                .with("details", details)
        })?;
        Ok(Transition::between(current, Some(wanted)).filter(|_| !now.is(S_IFLNK)))
    }

    fn wanted_label(&self, context: &Context, path: &Path, current: &str) -> String {
        let wishes = self.label_fields();
        let policy = wishes.contains(&Some("_default")).then(|| selinux::default_label(context, path)).flatten();
        let policy = selinux::fields(policy.as_deref().unwrap_or(current));
        let choose = |(index, field)| match wishes[index] {
            Some("_default") => policy.get(index).copied().unwrap_or(field),
            wish => wish.unwrap_or(field),
        };
        selinux::fields(current).into_iter().enumerate().map(choose).collect::<Vec<_>>().join(":")
    }

    /// As in Ansible, removing a flag always counts as a change, and so does adding one beside others.
    fn plan_flags(&self, context: &Context, path: &Path) -> Option<Transition<String>> {
        let wish = self.attributes.as_deref()?;
        let (operator, letters) = if wish.starts_with(['+', '-']) { wish.split_at(1) } else { ("=", wish) };
        let from = InodeFlags::of(path).map(|flags| flags.letters()).unwrap_or_default();
        let needed = !letters.is_empty() && (from != letters || operator == "-");
        (needed && context.find_executable("chattr").is_some())
            .then(|| Transition { from, to: format!("{operator}{letters}") })
    }
}

impl AttributeChanges {
    /// Whether there is, or was, anything to do.
    pub fn any(&self) -> bool {
        self.pending || self.sides().next().is_some()
    }

    /// Adds the old and the new value of each change to the two sides of a diff.
    pub fn describe(&self, context: &Context, before: &mut Map, after: &mut Map) {
        // The id that a new account gets is not certain, so a plan shows names.
        let shown = |key, value: Value| {
            let id = value.as_int().and_then(|id| u32::try_from(id).ok()).filter(|_| context.is_planning());
            let name = match key {
                "owner" => id.and_then(|id| Some(context.user_by_id(id)?.name)),
                _ => id.and_then(|id| Some(context.group_by_id(id)?.name)),
            };
            name.map_or(value, Value::from)
        };
        for (key, sides) in self.sides() {
            let [from, to] = sides.map(|side| shown(key, side));
            before.insert(key, from);
            after.insert(key, to);
        }
    }

    fn sides(&self) -> impl Iterator<Item = (&'static str, [Value; 2])> {
        fn show<T>(change: &Option<Transition<T>>, value: impl Fn(&T) -> Value) -> Option<[Value; 2]> {
            change.as_ref().map(|change| [value(&change.from), value(&change.to)])
        }
        let all = [
            ("secontext", show(&self.label, |label| selinux::fields(label).into())),
            ("owner", show(&self.owner, |id| (*id).into())),
            ("group", show(&self.group, |id| (*id).into())),
            ("mode", show(&self.mode, |mode| octal(*mode).into())),
            ("attributes", show(&self.flags, |flags| flags.as_str().into())),
        ];
        all.into_iter().filter_map(|(key, sides)| Some((key, sides?)))
    }

    pub(super) fn changes_hands(&self) -> bool {
        self.owner.is_some() || self.group.is_some()
    }

    /// Applies all but the inode flags, which could forbid a rename.
    pub(super) fn apply(&self, change: Change, path: &Path) -> Result<(), Failure> {
        if let Some(label) = self.label.as_ref().filter(|_| !change.is_foreseen()) {
            selinux::set_label(path, &label.to).or_fail(|| format!("invalid selinux context {}", label.to))?;
        }
        if let Some(owner) = &self.owner {
            change.set_owner(path, Some(owner.to), None).or_fail(|| "chown failed")?;
        }
        if let Some(group) = &self.group {
            change.set_owner(path, None, Some(group.to)).or_fail(|| "chgrp failed")?;
        }
        if let Some(mode) = &self.mode {
            change.set_mode(path, mode.to).or_fail(|| "chmod failed")?;
        }
        Ok(())
    }

    pub(super) fn apply_flags(&self, change: Change, path: &Path) -> Result<(), Failure> {
        let Some(flags) = self.flags.as_ref().filter(|_| !change.is_foreseen()) else { return Ok(()) };
        let output = change.context().tool("chattr")?.arg(&flags.to).arg(Path::new(".").join(path)).run(change)?;
        if output.success() && output.stderr.is_empty() {
            return Ok(());
        }
        let details =
            format!("Error while setting attributes: {}", bytes::decode(&[output.stdout, output.stderr].concat()));
        Err(Failure::new("chattr failed").with("details", details))
    }
}
