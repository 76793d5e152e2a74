use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use churten_modules::files::{Algorithm, folder_of};
use churten_params::{Params, returns};
use churten_pystd::path::{basename, normpath, realpath};
use churten_value::{Map, Text, Value, bytes, map};

use super::stat;
use crate::{Action, Failure, Task, parse};

pub const ACTION: Action = Action::new("fetch", run).taking::<Fetch>().returning(returns! {
    /// The file on the host.
    file: str,
    /// The file on the controller.
    dest: str,
    checksum: str, md5sum: str, remote_checksum: str,
});

/// Copy a file from the host to the controller.
#[derive(Params)]
struct Fetch {
    /// The file on the host.
    src: Text,
    /// The directory on the controller, in which the file is kept as `HOST/SRC`.
    dest: Text,
    /// `dest` is the file's path or, with a trailing slash, the directory that holds it.
    flat: bool,
    /// Fail if the file is missing or cannot be read.
    #[param(default = true)]
    fail_on_missing: bool,
    /// Fail if the file changes while it is fetched.
    #[param(default = true)]
    validate_checksum: bool,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    if task.call().check_mode {
        return Ok(
            map! { "changed" => false, "skipped" => true, "msg" => "check mode not (yet) supported for this module" },
        );
    }
    check_paths(&task.call().args)?;
    let fetch: Fetch = parse(task)?;
    let status = match stat(task, &fetch.src, true)?
        .map_err(|cause| format!("File is not readable. {cause}"))
        .and_then(|status| fetch.readable(status))
    {
        Ok(status) => status,
        Err(reason) if fetch.fail_on_missing => {
            return Ok(map! { "failed" => true, "file" => &fetch.src, "msg" => reason });
        }
        Err(reason) => {
            let message =
                if reason.ends_with("ignored") { reason } else { format!("{reason}, not transferring, ignored") };
            return Ok(map! { "changed" => false, "file" => &fetch.src, "msg" => message });
        }
    };
    let remote_path = status.get_str("path").unwrap_or(&fetch.src);
    let source = if fetch.src.starts_with('~') { remote_path } else { &fetch.src };
    let dest = fetch.destination(task, source)?;
    let checksum =
        |algorithm: Algorithm, path: &Path| algorithm.of_file(path).map_err(|failure| Failure::new(failure.message()));

    let remote_checksum = status.get_str("checksum");
    let mut result = map! { "changed" => false, "file" => source, "dest" => &dest, "checksum" => remote_checksum };
    if !dest.is_file() || remote_checksum != Some(&checksum(Algorithm::Sha1, &dest)?) {
        let failed =
            |error: io::Error| Failure::new(format!("Failed to fetch the file to {}: {error}", dest.display()));
        let target = realpath(&dest);
        let mut draft = draft_for(&target).map_err(failed)?;
        task.connection()?.get(remote_path, draft.as_file_mut())?;
        let arrived = checksum(Algorithm::Sha1, draft.path())?;
        result.update(
            &map! { "checksum" => &arrived, "remote_checksum" => remote_checksum, "remote_md5sum" => Value::None },
        );
        if fetch.validate_checksum && remote_checksum.is_some_and(|expected| expected != arrived) {
            return Ok(result.with("failed", true).with("msg", "checksum mismatch"));
        }
        draft.persist(target).map_err(|refusal| failed(refusal.error))?;
        result.insert("changed", true);
    }
    Ok(result.with("md5sum", checksum(Algorithm::Md5, &dest)?))
}

fn check_paths(args: &Map) -> Result<(), Failure> {
    match ["src", "dest"].map(|name| args.get(name).filter(|value| !value.is_none())) {
        [Some(Value::Str(_)), Some(Value::Str(_))] => Ok(()),
        [None, _] | [_, None] => Err(Failure::new("src and dest are required")),
        [_, Some(Value::Str(_))] => Err(Failure::new("Invalid type supplied for source option, it must be a string")),
        _ => Err(Failure::new("Invalid type supplied for dest option, it must be a string")),
    }
}

impl Fetch {
    fn readable(&self, status: Map) -> Result<Map, String> {
        match ["exists", "isdir", "readable"].map(|fact| status.is_true(fact)) {
            [false, _, _] => Err("the remote file does not exist, not transferring, ignored".into()),
            [_, true, _] => Err("remote file is a directory, fetch cannot work on directories".into()),
            [_, _, false] => Err(format!("File is not readable: {}", self.src)),
            _ => Ok(status),
        }
    }

    /// `source` may come from the host, so the result is checked to lie in `dest`.
    fn destination(&self, task: &dyn Task, source: &str) -> Result<PathBuf, Failure> {
        let home = |user: &str| if user.is_empty() { std::env::var("HOME").ok() } else { None };
        let playbook_dir = task.call().definition.search_path.playbook_dir();
        let base = playbook_dir.join(bytes::to_path(&churten_pystd::path::expanduser(&self.dest, home)));
        let base = normpath(&bytes::from_path(&base));
        let below = match (self.flat, self.dest.ends_with('/')) {
            (false, _) => format!("{}/{source}", task.call().host_name),
            (true, true) => basename(source).to_owned(),
            (true, false) if bytes::to_path(&base).is_dir() => {
                return Err(Failure::new(
                    "dest is an existing directory, use a trailing slash if you want to fetch src into that directory",
                ));
            }
            (true, false) => String::new(),
        };
        let dest = bytes::to_path(&normpath(&format!("{base}/{below}")));
        let shown = dest.display();
        if !dest.starts_with(bytes::to_path(&base)) {
            return Err(Failure::new(format!(
                "Detected directory traversal, expected to be contained in '{}' but got '{shown}'",
                self.dest
            )));
        }
        if dest.is_dir() {
            return Err(Failure::new(format!(
                "calculated dest '{shown}' is an existing directory, use another path that does not point to an existing directory"
            )));
        }
        Ok(dest)
    }
}

/// A file beside `path`, with the mode that `path` has or would get.
fn draft_for(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    std::fs::create_dir_all(folder_of(path))?;
    let old = path.metadata().ok().map(|status| status.permissions());
    let permissions = old.clone().unwrap_or_else(|| Permissions::from_mode(0o666));
    let draft = tempfile::Builder::new().prefix(".churten-").permissions(permissions).tempfile_in(folder_of(path))?;
    old.map_or(Ok(()), |old| draft.as_file().set_permissions(old))?;
    Ok(draft)
}
