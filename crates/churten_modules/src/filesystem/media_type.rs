//! What the host's `file` says of a file.

use std::path::Path;

use crate::Context;

/// The type and the character set. `file` is asked only where they depend on the content.
pub fn of(context: &Context, path: &Path) -> Option<(String, String)> {
    let program = context.require_executable("file").ok()?;
    let status = path.symlink_metadata().ok()?;
    let plain = match status.file_type() {
        kind if kind.is_dir() => Some("inode/directory"),
        kind if kind.is_file() && status.len() == 0 => Some("inode/x-empty"),
        // That variable has `file` follow links, and what it says of a broken one depends on its version.
        kind if kind.is_symlink() && path.exists() && context.env("POSIXLY_CORRECT").is_none() => Some("inode/symlink"),
        _ => None,
    };
    if let Some(kind) = plain {
        return Some((kind.into(), "binary".into()));
    }
    let answer = context.program(program).args(["--mime-type", "--mime-encoding", "--"]).arg(path).read()?;
    let (kind, charset) = answer.rsplit_once(':')?.1.split_once(';')?;
    Some((kind.trim().into(), charset.split_once('=')?.1.trim().into()))
}
