//! The Python that modules written in it would run on. A host without one has no Python facts.

use std::path::PathBuf;

use churten_value::{Map, Value, map};

use super::Host;
use crate::Context;

/// Best first, as Ansible's interpreter discovery tries them.
const CANDIDATES: [&str; 9] = [
    "python3.15",
    "python3.14",
    "python3.13",
    "python3.12",
    "python3.11",
    "python3.10",
    "python3.9",
    "/usr/bin/python3",
    "python3",
];

pub(super) struct Python {
    executable: PathBuf,
    /// Such as `3.11.2` or `3.14.0rc1`.
    pub version: String,
    implementation: &'static str,
}

/// The interpreter that the request names, or else the one that discovery would choose.
pub fn interpreter(context: &Context) -> Option<PathBuf> {
    match &context.request().python {
        // The setting may be a command, such as `/usr/bin/env python3`.
        Some(named) => {
            context.find_executable(named).or_else(|| context.find_executable(named.to_str()?.rsplit(' ').next()?))
        }
        // Discovery does not see the task's `environment`.
        None => CANDIDATES.iter().find_map(|name| Context::default().find_executable(name)),
    }
}

impl Python {
    /// `-V` answers before the interpreter loads any of its library.
    pub fn describe(host: &Host) -> Option<Self> {
        let executable = interpreter(host.context)?;
        let banner = host.context.program(&executable).arg("-V").timeout(host.timeout).read()?;
        let version = banner.strip_prefix("Python ")?.split_whitespace().next()?.to_owned();
        Some(Python { executable, version, implementation: if banner.contains("PyPy") { "pypy" } else { "cpython" } })
    }
}

pub(super) fn collect(host: &Host) -> Map {
    let Some(python) = host.python() else { return Map::new() };
    let mut numbers = python.version.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse::<i64>().ok());
    let [major, minor, micro, serial] = [(); 4].map(|()| numbers.next().unwrap_or(0));
    let levels = [("rc", "candidate"), ("a", "alpha"), ("b", "beta")];
    let level = levels.iter().find(|(mark, _)| python.version.contains(mark)).map_or("final", |(_, level)| level);
    let version =
        map! { "major" => major, "minor" => minor, "micro" => micro, "releaselevel" => level, "serial" => serial };
    map! {
        "python" => map! {
            "version_info" => version.values().collect::<Value>(),
            "version" => version,
            "executable" => &python.executable,
            "has_sslcontext" => true,
            "type" => python.implementation,
        },
    }
}
