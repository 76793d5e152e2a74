//! Where a variable, a handler, a role or a file is defined, and where it is used.

use std::path::{Path, PathBuf};

use churten_check::{Workspace, role_holding};
use churten_loader::{FullName, paths};
use churten_playbook::Task;
use serde_json::Value;

use crate::cursor::{Cursor, Subject};
use crate::document::Document;

pub(crate) fn definitions(workspace: &Workspace, cursor: &Cursor) -> Vec<Value> {
    let start_of = |path: PathBuf| Document { path: &path, text: "" }.location(0..0);
    let is_role = matches!(
        (cursor.key(0), cursor.key(1)),
        ("role" | "roles" | "dependencies", _) | ("name", "include_role" | "import_role" | "roles" | "dependencies")
    );
    match cursor.subject {
        Subject::Variable => variable(workspace, cursor, |is_definition| is_definition),
        Subject::Member(_) | Subject::Plugin(_) | Subject::TaskKey => Vec::new(),
        _ if cursor.key(0) == "notify" => handler(workspace, cursor, |is_definition| is_definition),
        _ if is_role => role(workspace, cursor).map(start_of).into_iter().collect(),
        _ => file(workspace, cursor).map(start_of).into_iter().collect(),
    }
}

pub(crate) fn references(workspace: &Workspace, cursor: &Cursor, with_definitions: bool) -> Vec<Value> {
    let is_wanted = |is_definition: bool| with_definitions || !is_definition;
    match (&cursor.subject, cursor.key(0)) {
        (Subject::Value | Subject::Key, "notify" | "listen") | (Subject::Value, "name") => {
            handler(workspace, cursor, is_wanted)
        }
        (Subject::Variable | Subject::Key, _) | (Subject::Value, "register" | "loop_var") => {
            variable(workspace, cursor, is_wanted)
        }
        _ => Vec::new(),
    }
}

/// The fewer directories that a file shares with the document, the further it is.
fn distance(cursor: &Cursor, path: &Path) -> usize {
    let own = cursor.document.path;
    own.iter().count() - own.iter().zip(path).take_while(|(one, two)| one == two).count()
}

/// The nearest places come first. `is_wanted` is told whether one is a definition.
fn variable(workspace: &Workspace, cursor: &Cursor, is_wanted: impl Fn(bool) -> bool) -> Vec<Value> {
    let name = cursor.word();
    let mut found = workspace.occurrences(name);
    found.retain(|occurrence| is_wanted(occurrence.is_definition));
    found.sort_by_key(|occurrence| distance(cursor, occurrence.path));
    found
        .iter()
        .map(|it| Document { path: it.path, text: it.text }.location(it.offset..it.offset + name.len()))
        .collect()
}

fn handler(workspace: &Workspace, cursor: &Cursor, is_wanted: impl Fn(bool) -> bool) -> Vec<Value> {
    let written = cursor.scalar();
    let name = Task::bare_handler_name(written);
    let mut found = Vec::new();
    for (path, text) in workspace.texts().filter(|_| !name.is_empty()) {
        let document = Document { path, text };
        for (offset, _) in text.match_indices(name) {
            let other = Cursor::at(document, offset);
            let is_among_handlers = other.keys.contains(&"handlers") || path.iter().any(|part| part == "handlers");
            let is_definition = match other.key(0) {
                "listen" => true,
                "name" if is_among_handlers && matches!(other.key(1), "" | "handlers" | "block") => true,
                "notify" => false,
                _ => continue,
            };
            if is_wanted(is_definition) && other.scalar().rsplit(" : ").next() == Some(name) {
                found.push((distance(cursor, path), document.location(offset..offset + name.len())));
            }
        }
    }
    found.sort_by_key(|(distance, _)| *distance);
    found.into_iter().map(|(_, location)| location).collect()
}

/// The first file of the role that the cursor names.
fn role(workspace: &Workspace, cursor: &Cursor) -> Option<PathBuf> {
    let directory = role_directory(workspace, cursor, cursor.word())?;
    let mains =
        ["tasks", "meta", "defaults"].map(|part| ["main.yml", "main.yaml"].map(|main| directory.join(part).join(main)));
    mains.into_iter().flatten().find(|main| main.is_file())
}

fn role_directory(workspace: &Workspace, cursor: &Cursor, name: &str) -> Option<PathBuf> {
    let loader = workspace.loader();
    let of_collection = FullName::parse(name)
        .and_then(|full| Some(loader.collection(full.collection).ok()??.dir.join("roles").join(full.resource)));
    let nearby = cursor.document.path.ancestors().skip(1).map(|directory| directory.join("roles"));
    let searched = nearby
        .chain(loader.config().paths.roles.iter().cloned())
        .chain([paths::parent(cursor.document.path).to_owned()]);
    let mut candidates = of_collection.into_iter().chain(searched.map(|directory| paths::resolve(name, &directory)));
    candidates.find(|directory| !name.is_empty() && directory.is_dir())
}

/// The file that the cursor names: in the role, beside the document, or in the project above that.
fn file(workspace: &Workspace, cursor: &Cursor) -> Option<PathBuf> {
    let (own, name) = (cursor.document.path, cursor.word().trim_start_matches('/'));
    if cursor.key(0) == "tasks_from" {
        let tasks = role_directory(workspace, cursor, included_role(cursor)?)?.join("tasks");
        return ["", ".yml", ".yaml"]
            .map(|end| tasks.join(format!("{name}{end}")))
            .into_iter()
            .find(|file| file.is_file());
    }
    let parts: &[&str] = match (cursor.key(0), cursor.key(1)) {
        ("include_vars" | "vars_files", _) | (_, "include_vars") => &["vars", ""],
        ("include_tasks" | "import_tasks", _) | (_, "include_tasks" | "import_tasks") => &["", "tasks"],
        (_, "copy" | "unarchive") | ("script", _) => &["files", ""],
        _ => &["templates", "", "files"],
    };
    let bases = [paths::parent(own)].into_iter().chain(role_holding(own)).chain(own.ancestors().skip(2).take(3));
    let mut candidates = bases.flat_map(|base| parts.iter().map(move |part| paths::resolve(name, &base.join(part))));
    candidates.find(|file| file.is_file())
}

/// The `name` that stands beside `tasks_from`, on the nearest line that has one.
fn included_role<'a>(cursor: &Cursor<'a>) -> Option<&'a str> {
    let names = cursor.document.text.match_indices("name: ").map(|(start, key)| start + key.len());
    let mut near: Vec<usize> = names.collect();
    near.sort_by_key(|offset| offset.abs_diff(cursor.offset));
    let mut others = near.into_iter().take(4).map(|offset| Cursor::at(cursor.document, offset));
    others.find(|other| other.key(1) == cursor.key(1)).map(|other| other.scalar())
}
