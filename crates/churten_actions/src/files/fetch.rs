use std::fs::Metadata;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use churten_modules::files::{Algorithm, advance_file_clock, directory_of};
use churten_params::{Params, returns};
use churten_protocol::{Download, Extras, MAX_ENCLOSED_BYTES};
use churten_pystd::path::{basename, expanduser, expandvars, normpath, realpath};
use churten_pystd::pwd;
use churten_source::Draft;
use churten_value::{Map, Text, Value, bytes, map};

use super::stat;
use crate::{Action, Failure, Progress, Reply, Task, parse};

pub const ACTION: Action = Action::stepwise("fetch", start).taking::<Fetch>().returning(returns! {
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

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    if task.call().check_mode {
        // Upstream's `fetch` target matches on "not (yet) supported".
        let message = "check mode is not (yet) supported by `fetch`";
        return Ok(Progress::Done(map! { "changed" => false, "skipped" => true, "msg" => message }));
    }
    check_paths(&task.call().args)?;
    let fetch: Fetch = parse(task)?;
    // A `flat` copy may be of another host's file, whose checksum is not for this one to know.
    let earlier_copy = (!fetch.flat).then(|| fetch.destination(task, &fetch.src).ok()).flatten();
    let earlier_copy = earlier_copy.filter(|dest| dest.metadata().is_ok_and(is_small_file));
    let download =
        Some(Download { unless_checksum: earlier_copy.and_then(|dest| Algorithm::Sha1.of_file(&dest).ok()) });
    let request = stat(&fetch.src, true).for_the_controller();
    Ok(Progress::Request(request.with_extras(Extras { download, ..Extras::default() }, move |task, reply| {
        let (found, content) = match reply {
            Reply::Result(found, content) => (found, content),
            _ => (stat(&fetch.src, true).carry_out(task)?, None),
        };
        match fetch.readable(&found) {
            Ok(status) => fetch.transfer(task, status, content.as_deref()),
            Err(reason) => Ok(fetch.give_up(reason)),
        }
    })))
}

fn is_small_file(status: Metadata) -> bool {
    status.is_file() && status.len() <= MAX_ENCLOSED_BYTES
}

fn check_paths(args: &Map) -> Result<(), Failure> {
    match ["src", "dest"].map(|name| args.get(name).filter(|value| !value.is_none())) {
        [Some(Value::Str(_)), Some(Value::Str(_))] => Ok(()),
        [None, _] | [_, None] => Err(Failure::misused("src and dest are required")),
        // Upstream's `fetch` target matches on "Invalid type supplied for source".
        [_, Some(Value::Str(_))] => {
            Err(Failure::misused("Invalid type supplied for source: `src` takes a path, as a string"))
        }
        _ => Err(Failure::misused("Invalid type supplied for dest: `dest` takes a path, as a string")),
    }
}

impl Fetch {
    /// The file's status, out of the result of `stat`.
    fn readable<'a>(&self, result: &'a Map) -> Result<&'a Map, String> {
        let status = result.get("stat").and_then(Value::as_map).ok_or_else(|| {
            let cause = result.get_str("msg").unwrap_or_default();
            // Upstream's `fetch` target matches on "File is not readable".
            format!("File is not readable on the host ({}): {cause}", self.src)
        })?;
        match ["exists", "isdir", "readable"].map(|fact| status.is_true(fact)) {
            // Upstream's `fetch` target matches on "remote file does not exist" and ", ignored".
            [false, _, _] => Err("the remote file does not exist: nothing fetched, ignored".into()),
            // Upstream's `fetch` target matches on "is a directory".
            [_, true, _] => {
                Err("`src` is a directory, and `fetch` takes only files: list them with `find`, and loop".into())
            }
            [_, _, false] => Err(format!("File is not readable: {}", self.src)),
            _ => Ok(status),
        }
    }

    fn give_up(&self, reason: String) -> Map {
        if self.fail_on_missing {
            return map! { "failed" => true, "file" => &self.src, "msg" => reason };
        }
        let message = if reason.ends_with("ignored") { reason } else { format!("{reason}, not transferring, ignored") };
        map! { "changed" => false, "file" => &self.src, "msg" => message }
    }

    /// `content` is the file's, if that came with its status.
    fn transfer(&self, task: &dyn Task, status: &Map, content: Option<&[u8]>) -> Result<Map, Failure> {
        let remote_path = status.get_str("path").unwrap_or(&self.src);
        let source = if self.src.starts_with('~') { remote_path } else { &self.src };
        let (dest, remote_checksum) = (self.destination(task, source)?, status.get_str("checksum"));
        let mut result = map! { "changed" => false, "file" => source, "dest" => &dest, "checksum" => remote_checksum };
        if !dest.is_file() || remote_checksum != Some(&Algorithm::Sha1.of_file(&dest)?) {
            let failed = |error: io::Error| {
                Failure::misused(format!("cannot write the fetched file to {}: {error}", dest.display()))
            };
            let target = realpath(&dest);
            let mut draft = draft_for(&target).map_err(failed)?;
            match content {
                Some(content) => draft.file().write_all(content).map_err(failed)?,
                None => task.connection()?.get(remote_path, draft.file())?,
            }
            let arrived = Algorithm::Sha1.of_file(draft.path())?;
            // Under become Ansible reads the file only once, so a log that grows meanwhile is no failure.
            let is_read_once = task.connection()?.settings().privilege.is_some();
            let expected = remote_checksum.filter(|_| !is_read_once).unwrap_or(&arrived);
            result.update(
                &map! { "checksum" => &arrived, "remote_checksum" => expected, "remote_md5sum" => Value::None },
            );
            if self.validate_checksum && expected != arrived {
                return Ok(result.with("failed", true).with("msg", "checksum mismatch"));
            }
            draft.replace().map_err(failed)?;
            advance_file_clock();
            result.insert("changed", true);
        }
        Ok(result.with("md5sum", Algorithm::Md5.of_file(&dest)?))
    }

    /// `source` may come from the host, so the result is checked to lie in `dest`.
    fn destination(&self, task: &dyn Task, source: &str) -> Result<PathBuf, Failure> {
        let home = |user: &str| if user.is_empty() { std::env::var("HOME").ok() } else { pwd::home_of(user) };
        let given = expanduser(&expandvars(&self.dest, |name| std::env::var(name).ok()), home);
        let playbook_dir = task.call().definition.search_path.playbook_dir();
        let base = playbook_dir.join(bytes::to_path(&given));
        let base = normpath(&bytes::from_path(&base));
        let below = match (self.flat, self.dest.ends_with('/')) {
            (false, _) => format!("{}/{source}", task.call().host_name),
            (true, true) => basename(source).to_owned(),
            (true, false) if bytes::to_path(&base).is_dir() => {
                // Upstream's `fetch` target matches on "dest is an existing directory".
                return Err(Failure::misused("dest is an existing directory: end it with `/` to put the file inside"));
            }
            (true, false) => String::new(),
        };
        let dest = bytes::to_path(&normpath(&format!("{base}/{below}")));
        let shown = dest.display();
        if !dest.starts_with(bytes::to_path(&base)) {
            return Err(Failure::misused(format!(
                "the file must stay inside '{}', but its path leads to '{shown}'",
                self.dest
            )));
        }
        if dest.is_dir() {
            // Upstream's `fetch` target matches on "calculated dest '…' is an existing directory".
            return Err(Failure::misused(format!(
                "calculated dest '{shown}' is an existing directory: remove it, or choose another `dest`"
            )));
        }
        Ok(dest)
    }
}

/// A file beside `path`, with the mode that `path` has or would get.
fn draft_for(path: &Path) -> io::Result<Draft> {
    std::fs::create_dir_all(directory_of(path))?;
    Draft::with_usual_mode(path)
}
