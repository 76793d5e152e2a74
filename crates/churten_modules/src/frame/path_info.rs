//! The keys that describe the file a result names.

use churten_value::{Map, Text, Value};

use crate::Context;
use crate::files::{octal, selinux_label};

/// If `path` or `dest` in `result` names something that exists, adds its owner, mode, kind and size.
pub fn add(context: &Context, result: &mut Map) {
    let Some(path) = result.get("path").or(result.get("dest")).and_then(Value::as_text).map(Text::to_path) else {
        return;
    };
    // A plan's module may just have said that later tasks cannot know this path, which is no doubt about its own result.
    let unknown = context.notes().plan.unknown.clone();
    let found = context.at(&path).symlink_metadata().ok().filter(|it| !it.is_symlink() || context.at(&path).exists());
    context.notes().plan.unknown = unknown;
    let Some(status) = found else { return };
    let state = if status.is_symlink() {
        "link"
    } else if status.is_dir() {
        "directory"
    } else if status.nlink > 1 {
        "hard"
    } else {
        "file"
    };
    let owner = context.user_by_id(status.uid).map_or_else(|| status.uid.to_string(), |user| user.name);
    let group = context.group_by_id(status.gid).map_or_else(|| status.gid.to_string(), |group| group.name);
    result.insert("uid", status.uid);
    result.insert("gid", status.gid);
    result.insert("owner", owner);
    result.insert("group", group);
    result.insert("mode", octal(status.mode));
    result.insert("state", state);
    if let Some(label) = selinux_label(&path) {
        result.insert("secontext", label);
    }
    result.insert("size", status.size);
}
