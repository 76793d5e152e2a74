//! What installing and removing packages would do, for the later tasks of a plan.
//!
//! Most roles install a package and then edit its files. So the packages are downloaded to the task's temporary
//! directory and looked into. What their scripts would make cannot be known: whatever those name is unknown.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use churten_protocol::forecast::{Body, Effect, Entry, Node};
use churten_value::bytes::{decode, from_path};

use super::tool;
use crate::files::{Listing, descendants};
use crate::{Context, probe};

/// A plan downloads no more than this for one task. The packages may then make anything.
const MAX_DOWNLOAD_BYTES: u64 = 256 << 20;

/// The content of a file in `/etc` is kept up to this size.
const MAX_KEPT_BYTES: u64 = 256 << 10;

/// Many files that no role looks at.
const LEFT_OUT: [&str; 3] = ["usr/share/doc", "usr/share/man", "usr/share/locale"];

/// What an earlier task would have done to the package, if anything.
pub fn is_installed(context: &Context, name: &str) -> Option<bool> {
    context.forecast()?.packages.get(name.split(':').next()?).copied()
}

/// `output` is that of `apt-get --simulate`.
pub fn note_simulation(context: &Context, output: &str) {
    let mut arriving = Vec::new();
    for line in output.lines() {
        let mut words = line.split(' ');
        let (Some(verb), Some(name)) = (words.next(), words.next()) else { continue };
        let version = words.find_map(|word| word.strip_prefix('('));
        match (verb, version) {
            ("Inst", Some(version)) if is_installed(context, name) != Some(true) => arriving.push((name, version)),
            ("Remv" | "Purg", _) => note_removal(context, name, verb == "Purg"),
            _ => {}
        }
    }
    for (name, _) in &arriving {
        context.foresee(Effect::Package((*name).to_owned(), true));
    }
    if let Some((name, _)) = arriving.last()
        && note_contents(context, &arriving).is_none()
    {
        context.foresee(Effect::InstallScript { package: (*name).to_owned(), text: None });
    }
}

fn note_removal(context: &Context, name: &str, is_purged: bool) {
    context.foresee(Effect::Package(name.to_owned(), false));
    let listing = tool(context, "dpkg").ok().and_then(|dpkg| dpkg.args(["--listfiles", "--", name]).read());
    for path in listing.unwrap_or_default().lines().map(Path::new) {
        let stays = path.is_dir() || (path.starts_with("/etc") && !is_purged);
        if let Some(place) = context.at(path).place().ok().filter(|_| path.is_absolute() && !stays) {
            context.foresee(Effect::Path(from_path(&place).into(), Entry::Absent));
        }
    }
}

fn note_contents(context: &Context, packages: &[(&str, &str)]) -> Option<()> {
    let downloads = tempfile::tempdir_in(context.temp_dir().ok()?).ok()?;
    let wanted = packages.iter().map(|(name, version)| format!("{name}={version}"));
    let download = tool(context, "apt-get").ok()?.dir(downloads.path()).arg("download");
    let addresses = download.clone().args(["--print-uris", "--"]).args(wanted.clone()).read()?;
    let size: u64 = addresses.lines().filter_map(|line| line.split(' ').nth(2)?.parse::<u64>().ok()).sum();
    if size > MAX_DOWNLOAD_BYTES {
        return None;
    }
    download.arg("--").args(wanted).read()?;
    for file in Listing::of(downloads.path()).ok()?.files {
        let unpacked = tempfile::tempdir_in(downloads.path()).ok()?;
        let root = unpacked.path().join("root");
        tool(context, "dpkg-deb").ok()?.arg("--raw-extract").arg(&file).arg(&root).read()?;
        let package = file.file_name()?.to_str()?.split('_').next()?.to_owned();
        let scripts = ["preinst", "postinst"].map(|name| probe::text(root.join("DEBIAN").join(name)));
        let script = scripts.join("\n");
        let content = descendants(&Context::default(), &root);
        for path in content.directories.iter().chain(&content.files) {
            note_file(context, path, path.strip_prefix(&root).ok()?);
        }
        for directory in &content.directories {
            let path = Path::new("/").join(directory.strip_prefix(&root).ok()?);
            if may_give_away(&script, &path) {
                context.foresee_unknown_at(&path, &format!("the scripts of {package}"));
            }
        }
        context.foresee(Effect::InstallScript { package, text: Some(script) });
    }
    Some(())
}

/// A package has its directories for data and logs owned by root, and leaves the true owner to its scripts.
fn may_give_away(script: &str, directory: &Path) -> bool {
    let is_named = || script.contains(&*directory.to_string_lossy());
    directory.starts_with("/var") && !directory.exists() && script.contains("chown") && is_named()
}

fn note_file(context: &Context, unpacked: &Path, name: &Path) -> Option<()> {
    if name.starts_with("DEBIAN") || LEFT_OUT.iter().any(|directory| name.starts_with(directory)) {
        return None;
    }
    let place: PathBuf = context.at(&Path::new("/").join(name)).place().ok()?;
    let status = unpacked.symlink_metadata().ok()?;
    let is_there = match context.forecast()?.entry(&place) {
        Some(entry) => !matches!(entry, Entry::Absent),
        None => place.symlink_metadata().is_ok(),
    };
    let is_configuration = name.starts_with("etc");
    let body = if is_there && (status.is_dir() || is_configuration) {
        return None;
    } else if status.is_dir() {
        Body::Directory
    } else if status.is_symlink() {
        Body::Link(decode(unpacked.read_link().ok()?.as_os_str().as_encoded_bytes()).into())
    } else if is_configuration && status.len() <= MAX_KEPT_BYTES {
        Body::Bytes(std::fs::read(unpacked).ok()?)
    } else {
        Body::Summary { checksum: None, size: status.len() }
    };
    let node = Node { mode: status.mode(), uid: status.uid(), gid: status.gid(), body };
    context.foresee(Effect::Path(from_path(&place).into(), Entry::Present(node)));
    Some(())
}
