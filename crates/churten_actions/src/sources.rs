//! The controller's files that an action sends as they are, for whoever must know whether it would send the same.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use churten_modules::Script;
use churten_modules::files::Algorithm;
use churten_value::{Map, Text, Value};

use crate::{Task, parse};

/// Each such file's path, with its checksum or whatever else is there. `builtin` is the action's short name. An action
/// that has none, being a plugin, is taken to follow the custom of naming its source `src`.
pub fn source_files(task: &dyn Task, builtin: Option<&str>) -> Map {
    let call = task.call();
    let mut walk = Walk { keeps_modes: call.args.get_str("mode") == Some("preserve"), ..Walk::default() };
    let subdirectories: &[&str] = if builtin.is_some() { &["files"] } else { &["files", "templates"] };
    for name in source_names(task, builtin) {
        for path in subdirectories.iter().filter_map(|below| call.definition.search_path.find(below, &name).ok()) {
            walk.add(&path, Path::new(name.as_str()));
        }
    }
    walk.found
}

fn source_names(task: &dyn Task, builtin: Option<&str>) -> Vec<Text> {
    let args = &task.call().args;
    let switch = |name| args.get(name).and_then(Value::to_switch);
    let is_remote = switch("remote_src").unwrap_or(builtin == Some("assemble")) || switch("copy") == Some(false);
    let mut names: Vec<Option<Text>> = Vec::new();
    match builtin {
        Some("script") => names.push(parse::<Script>(task).ok().and_then(|script| script.name().ok())),
        Some("fetch") => {}
        _ if is_remote || args.get_str("mode") == Some("pull") => {}
        _ => names.push(args.get("src").filter(|name| !name.is_none()).map(Value::to_text)),
    }
    if builtin == Some("uri") && args.get_str("body_format") == Some("form-multipart") && !is_remote {
        let fields = args.get("body").and_then(Value::as_map).into_iter().flat_map(Map::values);
        names.extend(fields.map(|field| field.get("filename").map(Value::to_text)));
    }
    names.into_iter().flatten().filter(|name| !name.is_empty()).collect()
}

#[derive(Default)]
struct Walk {
    keeps_modes: bool,
    /// The real directories that lead to the one at hand.
    above: Vec<PathBuf>,
    found: Map,
}

impl Walk {
    /// A link counts both by its text and by what it leads to, since a task may copy either.
    fn add(&mut self, path: &Path, name: &Path) {
        let status = path.metadata().ok();
        let checksum = status.as_ref().filter(|it| it.is_file()).and_then(|_| Algorithm::Sha256.of_file(path).ok());
        let mode = status.as_ref().filter(|_| self.keeps_modes).map(|it| i64::from(it.mode()));
        self.found.insert(name, vec![Value::from(checksum), mode.into(), path.read_link().ok().into()]);

        let Some(real) = status.filter(|it| it.is_dir()).and_then(|_| path.canonicalize().ok()) else { return };
        if self.above.iter().any(|directory| directory.starts_with(&real)) {
            return;
        }
        let mut members: Vec<_> = path.read_dir().into_iter().flatten().flatten().map(|it| it.file_name()).collect();
        members.sort();
        self.above.push(real);
        for member in members {
            self.add(&path.join(&member), &name.join(&member));
        }
        self.above.pop();
    }
}
