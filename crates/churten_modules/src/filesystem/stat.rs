//! The `stat` module.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use churten_os::numbers::{S_IFBLK, S_IFCHR, S_IFIFO, S_IFSOCK};
use churten_params::{Params, Returned, returns};
use churten_value::{Map, Value, map};
use rustix::fs::Access;

use super::media_type;
use crate::files::{Algorithm, InodeFlags, Status, reason, selinux_label};
use crate::{CheckMode, Context, Failure, Module, Reach, Success, probe};

/// The size from which a file is summed up while `file` looks at it.
const WORTH_A_THREAD: u64 = 1 << 20;

const UNFORESEEABLE: [&str; 7] = ["atime", "mtime", "ctime", "inode", "dev", "blocks", "disk_usage_bytes"];

/// Describe a file.
#[derive(Params)]
pub struct Stat {
    /// The file to describe.
    #[param(alias = "dest", alias = "name")]
    path: PathBuf,
    /// Describe a link's target, not the link.
    follow: bool,
    /// Read the file for its `checksum`.
    #[param(default = true)]
    get_checksum: bool,
    /// The kind of checksum.
    #[param(alias = "checksum", alias = "checksum_algo", default = "sha1")]
    checksum_algorithm: Algorithm,
    /// Ask the program `file` for `mimetype` and `charset`.
    #[param(alias = "mime", alias = "mime_type", alias = "mime-type", default = true)]
    get_mime: bool,
    /// Read the inode flags.
    #[param(alias = "attr", alias = "attributes", default = true)]
    get_attributes: bool,
    /// Read the SELinux label.
    get_selinux_context: bool,
}

/// What `stat` says of a file. `find` says the part of it that needs no further look.
pub(super) const DESCRIPTION: &[Returned] = returns! {
    /// If this is false, it is the only key.
    exists: bool,
    path: str, mode: str, uid: int, gid: int, pw_name: str, gr_name: str,
    size: int, inode: int, dev: int, nlink: int, blocks: int, block_size: int, disk_usage_bytes: int, device_type: int,
    atime: float, mtime: float, ctime: float,
    isdir: bool, ischr: bool, isblk: bool, isreg: bool, isfifo: bool, islnk: bool, issock: bool,
    rusr: bool, wusr: bool, xusr: bool, rgrp: bool, wgrp: bool, xgrp: bool, roth: bool, woth: bool, xoth: bool,
    isuid: bool, isgid: bool, readable: bool, writeable: bool, executable: bool,
    /// Where a link finally leads.
    lnk_source: str,
    /// What a link holds.
    lnk_target: str,
    checksum: str, mimetype: str, charset: str, version: str, attributes: [str], attr_flags: str, selinux_context: [str],
};

impl Module for Stat {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! { stat: (DESCRIPTION) };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let path = self.path.as_path();
        let found = context.at(path);
        let status = match if self.follow { found.metadata() } else { found.symlink_metadata() } {
            Ok(status) => status,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Success::unchanged().with("stat", map! { "exists" => false }));
            }
            Err(error) => return Err(Failure::new(reason(&error))),
        };
        let mut stat = map! { "exists" => true };
        stat.update(&describe(path, &status));
        stat.update(&map! {
            "block_size" => status.block_size,
            "device_type" => status.rdev,
            "readable" => found.allows(Access::READ_OK),
            "writeable" => found.allows(Access::WRITE_OK),
            "executable" => found.allows(Access::EXEC_OK),
        });
        if status.is_symlink() {
            stat.update(&map! { "lnk_source" => found.realpath(), "lnk_target" => found.read_link().ok() });
        }
        stat.extend(context.user_by_id(status.uid).map(|user| ("pw_name", user.name)));
        stat.extend(context.group_by_id(status.gid).map(|group| ("gr_name", group.name)));
        let is_real = found.is_real() && context.at(&found.realpath()).is_real();
        if !is_real {
            // Whatever reads one of these in a plan is then listed as unknown.
            stat.retain(|key, _| !key.as_str().is_some_and(|key| UNFORESEEABLE.contains(&key)));
        }
        let has_checksum = self.get_checksum && status.is_file() && stat.is_true("readable");
        let sum_up = || has_checksum.then(|| found.checksum(self.checksum_algorithm));
        let describe = || (self.get_mime && is_real).then(|| media_type::of(context, path));
        let (checksum, media) = match has_checksum && self.get_mime && status.size > WORTH_A_THREAD {
            false => (sum_up(), describe()),
            true => std::thread::scope(|scope| {
                let (summing, media) = (scope.spawn(sum_up), describe());
                (probe::joined(summing), media)
            }),
        };
        stat.extend(checksum.transpose()?.map(|checksum| ("checksum", checksum)));
        if let Some(media) = media {
            let (kind, charset) = media.unwrap_or_else(|| ("unknown".into(), "unknown".into()));
            stat.update(&map! { "mimetype" => kind, "charset" => charset });
        }
        if self.get_attributes && is_real {
            stat.update(&inode_flags(path));
        }
        if self.get_selinux_context {
            let fields = selinux_label(path).map(|label| label.splitn(4, ':').collect::<Value>());
            stat.insert("selinux_context", fields.unwrap_or_else(|| vec![Value::None; 3].into()));
        }
        Ok(Success::unchanged().with("stat", stat))
    }
}

pub(super) fn describe(path: &Path, status: &Status) -> Map {
    let mode = status.mode;
    let mut description = map! {
        "path" => path, "mode" => format!("{:04o}", mode & 0o7777),
        "isdir" => status.is_dir(), "ischr" => status.is(S_IFCHR), "isblk" => status.is(S_IFBLK),
        "isreg" => status.is_file(), "isfifo" => status.is(S_IFIFO), "islnk" => status.is_symlink(), "issock" => status.is(S_IFSOCK),
        "uid" => status.uid, "gid" => status.gid, "size" => status.size,
        "inode" => status.ino, "dev" => status.dev, "nlink" => status.nlink,
        "atime" => status.atime,
        "mtime" => status.mtime,
        "ctime" => status.ctime,
        "blocks" => status.blocks, "disk_usage_bytes" => status.blocks * 512,
    };
    let names = ["xoth", "woth", "roth", "xgrp", "wgrp", "rgrp", "xusr", "wusr", "rusr"];
    let bits = names.into_iter().zip(0..).chain([("isgid", 10), ("isuid", 11)]);
    description.extend(bits.map(|(name, bit)| (name, mode & 1 << bit != 0)));
    description
}

fn inode_flags(path: &Path) -> Map {
    match InodeFlags::of(path).and_then(|flags| Some((flags.version()?, flags))) {
        Some((version, flags)) => {
            map! { "version" => version.to_string(), "attributes" => flags.names(), "attr_flags" => flags.letters() }
        }
        None => map! { "version" => Value::None, "attributes" => Vec::<Value>::new(), "attr_flags" => "" },
    }
}
