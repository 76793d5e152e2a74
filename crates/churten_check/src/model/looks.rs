//! Telling what a file is by the look of its text, so that one with broken YAML is still told.

use std::path::Path;

use churten_loader::PluginKind;
use churten_loader::paths::parent;

use super::typos;

fn content_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_content =
        |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%']) && !line.starts_with("---");
    text.trim_start_matches('\u{feff}').lines().filter(is_content)
}

/// For a list, what each line holds that starts where the keys of its items do.
fn item_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let key_column = |line: &str| line.len() - line.trim_start_matches(['-', ' ']).len();
    let is_list = content_lines(text).next().is_some_and(|first| first.trim_start().starts_with(['-', '[']));
    // A dash may have a line to itself.
    let lines = content_lines(text).take_while(move |_| is_list).filter(|line| line.trim() != "-");
    let column = lines.clone().next().map_or(0, key_column);
    lines.filter(move |line| key_column(line) == column).map(move |line| &line[column..])
}

fn key_of(line: &str) -> &str {
    churten_playbook::builtin_name(line.split(':').next().unwrap_or_default())
}

/// Whether the items of a file have the keys of plays.
pub(crate) fn like_playbook(path: &Path, text: &str) -> bool {
    let has_any = |keys: &[&str]| {
        item_lines(text).any(|line| {
            keys.contains(&key_of(line).trim_matches(['"', '\'', ' ']))
                || (line.starts_with(['{', '[']) && keys.iter().any(|key| has_flow_key(line, key)))
        })
    };
    let has_work = || has_any(&["post_tasks", "pre_tasks", "roles", "tasks"]);
    let has_slip_for = |key: &str| item_lines(text).any(|line| typos::is_plain_slip(key_of(line), key));
    // In a directory of tasks, a key of a play may have strayed into a task.
    let is_play = match parent(path).ends_with("tasks") {
        true => has_any(&["hosts"]) && has_work(),
        false => {
            has_any(&["hosts"])
                || (has_work() && has_any(&["become", "gather_facts", "host", "remote_user", "vars_files"]))
        }
    };
    // A rulebook of Event-Driven Ansible has `hosts` too.
    (is_play
        || has_any(&["import_playbook"])
        || has_slip_for("import_playbook")
        || (has_work() && has_slip_for("hosts")))
        && !item_lines(text).any(|line| line.trim_end() == "sources:")
}

/// Whether the dictionary that a line starts with, alone or first in a list, has the key.
fn has_flow_key(line: &str, key: &str) -> bool {
    let mut depth = 0;
    line.trim_start_matches(['[', ' ']).split_inclusive(['{', '}', '[', ']', ',']).any(|part| {
        let is_key =
            depth == 1 && part.split_once(':').is_some_and(|(own, _)| own.trim_matches([' ', '"', '\'']) == key);
        depth += i32::from(part.ends_with(['{', '['])) - i32::from(part.ends_with(['}', ']']));
        is_key
    })
}

/// Whether the text is a list that has the keys of tasks.
pub(super) fn like_tasks(path: &Path, text: &str) -> bool {
    const OF_TASKS: [&str; 8] =
        ["ansible.builtin.", "block:", "become:", "debug:", "loop:", "notify:", "register:", "when:"];
    let mut lines = content_lines(text).map(str::trim).peekable();
    let is_list = lines.peek().is_some_and(|first| first.starts_with("- ") && first.contains(':'));
    let is_task_key = |line: &str| {
        let key = line.trim_start_matches(['-', ' ', '{']);
        OF_TASKS.iter().any(|start| key.starts_with(start))
            || key.split_once(':').is_some_and(|(name, _)| is_module(name))
    };
    is_list && (parent(path).ends_with("tasks") || lines.any(is_task_key))
}

/// Whether the items have keys that only tasks have. A list of accounts may have `user`, `group` and `shell`, and
/// other tools have a `register` too.
pub(crate) fn like_nothing_but_tasks(text: &str) -> bool {
    const ONLY_OF_TASKS: [&str; 5] = ["import_role", "import_tasks", "include_role", "include_tasks", "set_fact"];
    let keys = || item_lines(text).filter_map(|line| Some(line.split_once(':')?.0));
    keys().any(|key| key.starts_with("ansible.builtin.") || ONLY_OF_TASKS.contains(&key))
        || (keys().any(|key| key == "name")
            && keys().any(is_full_name)
            && keys().any(|key| ["loop", "register", "tags", "when"].contains(&key)))
        || (keys().any(|key| key == "register") && keys().any(is_module))
}

/// Whether a file below a role's `tasks` holds variables, or is for another tool, such as a manifest for Kubernetes.
pub(crate) fn like_data_among_tasks(path: &Path, text: &str) -> bool {
    const OF_TASKS: [&str; 7] = ["block", "handlers", "hosts", "name", "tasks", "vars", "when"];
    let has_line = |start: &str| text.lines().any(|line| line.starts_with(start));
    let is_set_apart = ["tasks/files", "tasks/templates", "tasks/vars"].iter().any(|part| parent(path).ends_with(part));
    // A task that has lost its dash is no data.
    let is_task_key = |key: &str| OF_TASKS.contains(&key) || PluginKind::Module.builtin_names().contains(&key);
    let has_variables = like_variables(text)
        && path.ancestors().any(|directory| directory.ends_with("tasks"))
        && path.file_stem().is_some_and(|stem| stem != "main")
        && !text.lines().filter_map(|line| line.split_once(':')).any(|(key, _)| is_task_key(key));
    has_line("apiVersion:") || ((is_set_apart || has_variables) && !has_line("- "))
}

fn is_full_name(key: &str) -> bool {
    churten_loader::FullName::parse(key).is_some()
}

fn is_module(name: &str) -> bool {
    name.len() > 4 && PluginKind::Module.builtin_names().contains(&name)
}

/// Whether the text starts with a variable's name and a colon.
pub(crate) fn like_variables(text: &str) -> bool {
    let first_key = content_lines(text).next().and_then(|line| line.split_once(':'));
    first_key.is_some_and(|(key, _)| key.chars().all(super::words::is_word_character))
}
