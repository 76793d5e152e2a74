//! An `ansible_python_interpreter` that is more than a Python.
//!
//! Ansible runs every module with that program, so a script or a command line there can set variables, change user or
//! enter a chroot for all of them. A native module would bypass it and work on the host itself. So modules are native
//! only where the setting names a plain Python, and otherwise run as ansible-core's, through the wrapper.

use std::path::{Path, PathBuf};

use churten_protocol::{Answer, Declined, Environment, ModuleCall};
use churten_value::bytes::to_path;

use crate::process;

/// The answer of a module that must not run natively.
pub fn refusal(module: &ModuleCall) -> Option<Answer> {
    let python = module.python.as_deref().filter(|_| module.honours_wrapper)?;
    is_wrapper(python, &module.environment)
        .then(|| Answer::Declined(Declined::Unsupported("`ansible_python_interpreter` is a wrapper".into())))
}

/// A Python that is missing is no wrapper, since native modules can do without one.
pub fn is_wrapper(command: &str, environment: &Environment) -> bool {
    let is_option = |word: &&str| word.starts_with('-');
    let words: Vec<_> = command.split_whitespace().collect();
    let program = match &words[..] {
        [] => return false,
        [_, _, ..] if to_path(command).is_file() => command,
        ["env" | "/usr/bin/env" | "/bin/env", program, options @ ..] | [program, options @ ..]
            if options.iter().all(is_option) =>
        {
            program
        }
        _ => return true,
    };
    match locate(program, environment) {
        Some(path) => !is_named_as_python(&path) || !process::is_compiled(&path),
        None => !is_named_as_python(Path::new(program)),
    }
}

/// The file that a shell would run, after any links.
fn locate(program: &str, environment: &Environment) -> Option<PathBuf> {
    let path = match program.strip_prefix("~/") {
        Some(in_home) => PathBuf::from(std::env::var_os("HOME")?).join(to_path(in_home)),
        None => {
            let search_path =
                environment.iter().rfind(|(name, _)| name == "PATH").map(|(_, value)| to_path(value).into());
            process::paths_tried_for(program, search_path).pop()?
        }
    };
    path.canonicalize().ok()
}

/// Such as `python`, `python3.13t` or `platform-python3.6`, and not `python-in-image`.
fn is_named_as_python(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut versions = ["python", "pypy", "platform-python"].iter().filter_map(|stem| name.strip_prefix(stem));
    versions.any(|version| version.chars().all(|letter| letter.is_ascii_digit() || ".dmt".contains(letter)))
}
