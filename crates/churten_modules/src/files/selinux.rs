//! SELinux labels, which the kernel keeps in an extended attribute.

use std::io;
use std::path::{Path, PathBuf};

use churten_pystd::path::realpath;
use churten_value::bytes;
use rustix::fs::XattrFlags;

use super::file_contexts;
use crate::Context;

pub(super) const ATTRIBUTE: &str = "security.selinux";

pub fn is_enabled() -> bool {
    Path::new("/sys/fs/selinux/enforce").exists()
}

/// The label of the path itself, where SELinux is on.
pub fn label(path: &Path) -> Option<String> {
    if !is_enabled() {
        return None;
    }
    let mut label = [0; 4096];
    let length = rustix::fs::lgetxattr(path, ATTRIBUTE, &mut label[..]).ok()?;
    Some(String::from_utf8_lossy(&label[..length]).trim_end_matches('\0').to_owned())
}

pub(super) fn set_label(path: &Path, label: &str) -> io::Result<()> {
    Ok(rustix::fs::lsetxattr(path, ATTRIBUTE, format!("{label}\0").as_bytes(), XattrFlags::empty())?)
}

/// The label that the policy gives to `path`.
pub(super) fn default_label(context: &Context, path: &Path) -> Option<String> {
    if !is_enabled() {
        return None;
    }
    // As in libselinux, links are followed only if all of the path exists.
    let place = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
    let place: PathBuf = place.components().collect();
    file_contexts::label_for(&bytes::from_path(&place)).unwrap_or_else(|error| {
        let policy = file_contexts::location();
        context.warn(format!("No default SELinux label is set, since {} cannot be read: {error}", policy.display()));
        None
    })
}

/// Whether `path` is on a file system, such as NFS, whose files all have the label of the mount.
pub(super) fn has_fixed_label(context: &Context, path: &Path) -> bool {
    let mounts = std::fs::read_to_string("/proc/mounts").unwrap_or_default();
    let path = realpath(path);
    let holding = mounts.lines().filter_map(|line| {
        let mut fields = line.split(' ').skip(1);
        let point = bytes::to_path(&bytes::decode(&churten_pystd::text::escape_decode(fields.next()?)));
        path.starts_with(&point).then_some((point.components().count(), fields.next()?))
    });
    let special = &context.request().selinux_special_fs;
    holding.max_by_key(|(depth, _)| *depth).is_some_and(|(_, kind)| special.iter().any(|name| kind.contains(name)))
}

/// The user, role, type and level. Only the level can hold colons.
pub(super) fn fields(label: &str) -> Vec<&str> {
    label.splitn(4, ':').collect()
}
