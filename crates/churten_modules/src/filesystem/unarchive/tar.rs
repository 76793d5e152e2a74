//! Archives for GNU tar.

use std::path::Path;

use churten_pystd::text::escape_decode;
use churten_value::bytes;

use super::{Plan, Unarchive, no_handler, no_program};
use crate::{Context, Failure};

/// How `tar --diff` ends a line about a member that must be unpacked, whatever the task's attributes.
const DIFFERENCES: [&str; 5] = [
    ": Mod time differs",
    ": Symlink differs",
    ": Contents differ",
    ": Size differs",
    ": Cannot stat: No such file or directory",
];

pub fn plan<'a>(
    context: &'a Context,
    task: &Unarchive,
    archive: &Path,
    dest: &Path,
    is_gzip: bool,
) -> Result<Plan<'a>, Failure> {
    let tar = context.tool("gtar").or_else(|_| context.tool("tar")).map_err(|_| no_program(archive, "tar"))?;
    let tar = tar.untranslated().dir(dest);
    let command = |action: &str, says_gzip: bool| {
        let with_ownership = action != "--list";
        let option = |name: &str, value: &Option<String>| {
            value.as_ref().filter(|_| with_ownership).map(|value| format!("--{name}={value}"))
        };
        tar.clone()
            .args([action, "-C"])
            .arg(dest)
            .flag("-z", says_gzip)
            .flag("--show-transformed-names", !task.extra_opts.is_empty())
            .args(&task.extra_opts)
            .args(option("owner", &task.attributes.owner))
            .args(option("group", &task.attributes.group))
            .flag("--keep-newer-files", task.keep_newer && action == "--extract")
            .args(task.exclude.iter().map(|pattern| format!("--exclude={}", pattern.trim_end_matches('/'))))
            .arg("-f")
            .arg(archive)
            .args(&task.include)
    };
    if !tar.clone().arg("--version").read().is_some_and(|version| version.contains("GNU")) {
        return Err(no_handler(archive, "GNU tar required."));
    }
    let mut says_gzip = is_gzip;
    let mut listing = command("--list", says_gzip).query()?;
    if !listing.success() && says_gzip && !task.extra_opts.is_empty() {
        // The options may name a decompressor such as `pigz`, and tar takes only one.
        says_gzip = false;
        listing = command("--list", says_gzip).query()?;
    }
    if !listing.success() {
        // Upstream's `unarchive` target matches on these words.
        return Err(no_handler(archive, &format!("Unable to list files in the archive: {}", listing.stderr_text())));
    }
    let name_in = |line: &str| bytes::decode(&escape_decode(line.strip_prefix('/').unwrap_or(line))).into_owned();
    let members: Vec<String> =
        bytes::decode(&listing.stdout).lines().map(name_in).filter(|name| !task.excludes(name)).collect();
    if members.is_empty() {
        return Err(no_handler(archive, "the archive holds no files, so there is nothing to unpack"));
    }

    let comparison = command("--diff", says_gzip).query()?;
    let report = [comparison.stdout_text(), comparison.stderr_text()].join("\n");
    let unpack = report.lines().any(|line| is_difference(task, line)).then(|| command("--extract", says_gzip));
    let handler = if says_gzip { "TgzArchive" } else { "TarArchive" };
    Ok(Plan { handler, paths: members.clone(), members, unpack, changes: String::new() })
}

/// An attribute that the task sets is expected to differ from the archive's, and only root can restore owners.
fn is_difference(task: &Unarchive, line: &str) -> bool {
    let is_root = rustix::process::getuid().is_root();
    match line.rsplit_once(": ").map_or("", |(_, finding)| finding) {
        "Uid differs" => is_root && task.attributes.owner.is_none(),
        "Gid differs" => is_root && task.attributes.group.is_none(),
        "Mode differs" => task.attributes.mode.is_none(),
        // `--strip-components` leaves the top directory with an empty name.
        _ if line.contains(": : Warning") => false,
        _ => {
            DIFFERENCES.iter().any(|ending| line.ends_with(ending))
                || line.contains(": Invalid owner")
                || line.contains(": Invalid group")
        }
    }
}
