//! Gives Python modules the two promises that native ones keep about files: edits of one file take turns, and a later
//! task's files get later times.

use std::io;
use std::path::PathBuf;

use churten_modules::files::{EditLock, advance_file_clock};
use churten_modules::{Context, Request};
use churten_protocol::python::{self, Reply};
use churten_value::bytes::{decode, to_path};
use churten_value::{Value, json};

use crate::call::Call;

/// The modules that read a file, edit it and write it back. Others must not wait for their `path`, since they may be
/// waiting for an edit of it.
#[rustfmt::skip]
const EDITORS: [&str; 19] = [
    "alternatives", "apt_repository", "authorized_key", "blockinfile", "cron", "cronvar", "crypttab", "htpasswd",
    "ini_file", "interfaces_file", "known_hosts", "lineinfile", "mount", "pam_limits", "pamd", "replace", "ssh_config",
    "sysctl", "xml",
];

pub fn serve(server: &crate::python::Server, request: python::Request, call: &Call) -> io::Result<Reply> {
    let context = Context::new(Request { cancel: call.cancel.clone(), ..Request::default() });
    let lock = edited_file(&context, &request).map(|path| EditLock::acquire(&context, &path));
    let _lock = lock.transpose().map_err(|failure| io::Error::other(failure.message().to_owned()))?;
    let reply = server.serve(request, call)?;
    if let Reply::Done { output, .. } = &reply
        && !reports_no_change(&output.stdout)
    {
        advance_file_clock();
    }
    Ok(reply)
}

/// Where the arguments do not name the file, all calls of the module take turns.
fn edited_file(context: &Context, request: &python::Request) -> Option<PathBuf> {
    let header = json::parse(&request.header).ok()?;
    let module = header.get("module")?.as_str()?.rsplit('.').next()?;
    if !EDITORS.contains(&module) {
        return None;
    }
    let parameters = json::parse(&request.parameters).ok()?;
    let arguments = parameters.get("ANSIBLE_MODULE_ARGS")?;
    let named = ["path", "dest"].iter().find_map(|name| arguments.get(name)?.as_str());
    // The `path` of `mount` is the mount point, and its file is `/etc/fstab`.
    Some(match named.filter(|_| module != "mount") {
        Some(path) => context.expand_path(to_path(path)),
        None => PathBuf::from(format!("/{module}")),
    })
}

fn reports_no_change(stdout: &[u8]) -> bool {
    match json::parse(&decode(stdout)) {
        Ok(Value::Map(result)) => !result.is_true("changed") && !result.is_true("failed"),
        _ => false,
    }
}
