use std::collections::HashSet;
use std::path::Path;

use churten_modules::files::FileAttributes;
use churten_params::Params;
use churten_pystd::path::{basename, join};
use churten_value::{Map, Text, Value, bytes, json, map};

use super::payload::Payload;
use super::tree::Tree;
use super::{locate, switch, text};
use crate::{Action, Failure, Progress, Request, Task};

pub const ACTION: Action = Action::stepwise("copy", start).with_agent();

/// How many files of a directory are held in memory, and sent, at once.
const FILES_AT_ONCE: usize = 128;

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    let args = &task.call().args;
    refuse_internal_arguments(args)?;
    let content = args.get("content").filter(|content| !content.is_none());
    let request = match (text(args, "src"), content, text(args, "dest")) {
        (None, None, _) => Err(Failure::new("src (or content) is required")),
        (_, _, None) => Err(Failure::new("dest is required")),
        (Some(_), Some(_), _) => Err(Failure::new("src and content are mutually exclusive")),
        // Upstream's `copy` target matches on these words.
        (_, Some(_), Some(dest)) if dest.ends_with('/') => Err(Failure::new("can not use content with a dir as dest")),
        (_, Some(content), _) => Payload::new(content_bytes(content), None).deliver_alone(task, None, args),
        (Some(_), _, _) if switch(args, "remote_src", false)? => Ok(Request::new("ansible.legacy.copy", args.clone())),
        (Some(source), _, Some(dest)) => {
            let path = locate(task, "files", &source)?;
            if path.is_dir() {
                let copy = move |task: &dyn Task| copy_tree(task, &path, source.ends_with('/'), &join(&dest, ""));
                return Ok(Progress::Longer(Box::new(copy)));
            }
            Payload::of_file(task, &path)?.deliver_alone(task, Some(basename(&bytes::from_path(&path))), args)
        }
    };
    request.map(Progress::Request)
}

pub(super) fn refuse_internal_arguments(args: &Map) -> Result<(), Failure> {
    match ["_original_basename", "_diff_peek"].into_iter().find(|name| args.contains_key(name)) {
        Some(name) => Err(Failure::new(format!("Invalid parameter specified: \"{name}\""))),
        None => Ok(()),
    }
}

fn content_bytes(content: &Value) -> Vec<u8> {
    let text: Text = match content {
        Value::List(_) | Value::Map(_) => json::to_string(content, &json::Style::default()).into(),
        scalar => scalar.to_text(),
    };
    text.to_bytes().into_owned()
}

/// Copies each file, then makes the directories that hold no file, then the links. The first failure ends it.
fn copy_tree(task: &dyn Task, source: &Path, only_contents: bool, dest: &str) -> Result<Map, Failure> {
    let mut args = task.call().args.clone().with("dest", dest);
    let tree = Tree::read(source, only_contents, switch(&args, "local_follow", true)?)?;
    if !tree.directories.is_empty() {
        args.insert("follow", false);
    }
    let mut results = Vec::new();
    let mut implied = HashSet::new();
    for files in tree.files.chunks(FILES_AT_ONCE) {
        let requests =
            files.iter().map(|(path, name)| Payload::of_file(task, path)?.deliver(task, Some(name), &args, Map::new()));
        for (result, (_, name)) in task.run_in_a_row(requests.collect::<Result<_, _>>()?)?.into_iter().zip(files) {
            if result.is_true("failed") {
                return Ok(result);
            }
            // A file that was kept has no result.
            if !result.is_empty() {
                results.push(result);
                implied.extend(Path::new(name).ancestors());
            }
        }
    }
    results.extend(task.run_in_a_row(directories_and_links(&tree, &implied, &args, dest))?);
    if let Some(failure) = results.pop_if(|result| result.is_true("failed")) {
        return Ok(failure);
    }
    let changed = results.iter().any(|result| result.is_true("changed"));
    let alone = results.into_iter().next().filter(|_| tree.files.len() == 1);
    Ok(alone.unwrap_or_else(|| map! { "dest" => dest, "src" => source }).with("changed", changed))
}

/// Without the directories that copying the files has `implied`.
fn directories_and_links(tree: &Tree, implied: &HashSet<&Path>, args: &Map, dest: &str) -> Vec<Request> {
    let mut attributes = args.clone();
    attributes.retain(|key, value| FileAttributes::spec().param(&key.to_text()).is_some() && value != "preserve");
    let directory = attributes.clone().with("state", "directory").with("mode", args.get("directory_mode"));
    let link = attributes.with("state", "link").with("force", true).with("follow", tree.directories.is_empty());
    let empty = tree.directories.iter().filter(|name| !implied.contains(Path::new(name)));
    let links = tree.links.iter().map(|(target, name)| (link.clone().with("src", target), name));
    let both = empty.map(|name| (directory.clone(), name)).chain(links);
    both.map(|(args, name)| Request::new("ansible.builtin.file", args.with("path", join(dest, name)))).collect()
}
