//! The keys that describe the file a result names.

use std::os::unix::fs::MetadataExt;

use churten_value::{Map, Text, Value};

use crate::accounts;
use crate::files::{octal, selinux_label};

/// If `path` or `dest` in `result` names something that exists, adds its owner, mode, kind and size.
pub fn add(result: &mut Map) {
    let Some(path) = result.get("path").or(result.get("dest")).and_then(Value::as_text).map(Text::to_path) else {
        return;
    };
    let Ok(status) = path.symlink_metadata() else { return };
    let state = match status.file_type() {
        kind if kind.is_symlink() && !path.exists() => return,
        kind if kind.is_symlink() => "link",
        kind if kind.is_dir() => "directory",
        _ if status.nlink() > 1 => "hard",
        _ => "file",
    };
    result.insert("uid", status.uid());
    result.insert("gid", status.gid());
    result
        .insert("owner", accounts::user_by_id(status.uid()).map_or_else(|| status.uid().to_string(), |user| user.name));
    result.insert(
        "group",
        accounts::group_by_id(status.gid()).map_or_else(|| status.gid().to_string(), |group| group.name),
    );
    result.insert("mode", octal(status.mode()));
    result.insert("state", state);
    if let Some(label) = selinux_label(&path) {
        result.insert("secontext", label);
    }
    result.insert("size", status.size());
}
