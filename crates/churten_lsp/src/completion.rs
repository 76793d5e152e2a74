//! What may be typed at the cursor. The editor narrows the list down as more is typed.

use std::ops::Range;

use churten_check::Workspace;
use churten_loader::{FullName, PluginKind};
use churten_params::Kind;
use serde_json::{Value, json};

use crate::cursor::{Cursor, Subject, line_around};
use crate::hover::{self, Page, parameters_below};

/// A large project has thousands of variables, which are then asked for again with each key.
const MAX_ITEMS: usize = 500;

#[rustfmt::skip]
const KEYWORDS: [&str; 28] = [
    "always", "args", "async", "become", "become_user", "block", "changed_when", "check_mode", "delay", "delegate_to",
    "diff", "environment", "failed_when", "ignore_errors", "listen", "loop", "loop_control", "name", "no_log", "notify",
    "register", "rescue", "retries", "run_once", "tags", "until", "vars", "when",
];

/// The protocol's numbers.
#[derive(Clone, Copy)]
enum ItemKind {
    Function = 3,
    Field = 5,
    Variable = 6,
    Module = 9,
    Property = 10,
    Keyword = 14,
    Choice = 20,
}

struct Item {
    label: String,
    kind: ItemKind,
    detail: Option<String>,
}

impl ItemKind {
    fn item(self, label: impl ToString, detail: impl Into<Option<String>>) -> Item {
        Item { label: label.to_string(), kind: self, detail: detail.into() }
    }
}

pub(crate) fn at(workspace: &Workspace, manual: &[Page], cursor: &Cursor) -> Value {
    let typed = &cursor.document.text[cursor.range.start..cursor.offset];
    let mut items = match &cursor.subject {
        Subject::Variable => workspace.variables().iter().map(|name| ItemKind::Variable.item(name, None)).collect(),
        Subject::Member(object) => members(workspace, cursor, object.clone()),
        Subject::Plugin(kind) => builtins(manual, kind, typed, ItemKind::Function),
        Subject::TaskKey => task_keys(workspace, manual, typed),
        Subject::Key => {
            let params = parameters_below(workspace, &cursor.keys).into_iter().flat_map(|spec| spec.params);
            params.map(|param| ItemKind::Property.item(&param.name, hover::traits(&param))).collect()
        }
        Subject::Value => choices(workspace, cursor).unwrap_or_default(),
        Subject::Literal => Vec::new(),
    };
    let is_incomplete = items.len() > MAX_ITEMS || cursor.subject == Subject::TaskKey;
    if items.len() > MAX_ITEMS {
        items.retain(|item| item.label.contains(typed));
        items.sort_by_key(|item| !item.label.starts_with(typed));
        items.truncate(MAX_ITEMS);
    }
    let range = cursor.document.range(cursor.range.start..cursor.offset);
    let written = |Item { label, kind, detail }: Item| {
        let mut item = json!({"label": label, "kind": kind as u8, "textEdit": {"range": range, "newText": label}});
        if let Some(detail) = detail {
            item["detail"] = detail.into();
        }
        item
    };
    json!({"isIncomplete": is_incomplete, "items": items.into_iter().map(written).collect::<Value>()})
}

fn builtins(manual: &[Page], kind: &str, typed: &str, item_kind: ItemKind) -> Vec<Item> {
    let prefix = if typed.starts_with("ansible.") { "ansible.builtin." } else { "" };
    let pages = manual.iter().filter(|page| page.kind == kind);
    pages.map(|page| item_kind.item(format!("{prefix}{}", page.name), page.summary.clone())).collect()
}

/// Keywords, builtin modules, the project's own, and those of the collection whose name is typed.
fn task_keys(workspace: &Workspace, manual: &[Page], typed: &str) -> Vec<Item> {
    let loader = workspace.loader();
    let mut items = builtins(manual, "module", typed, ItemKind::Module);
    items.extend(KEYWORDS.map(|keyword| ItemKind::Keyword.item(keyword, None)));
    let whole = format!("{typed}_");
    let collection = FullName::parse(&whole).map(|name| name.collection).filter(|name| *name != "ansible.builtin");
    let (prefix, files) = match collection.map(|name| (name, loader.collection(name))) {
        Some((name, Ok(Some(found)))) => {
            let listed = std::fs::read_dir(found.plugin_dir(PluginKind::Module)).into_iter().flatten().flatten();
            (format!("{name}."), listed.map(|entry| entry.path()).collect())
        }
        _ => (String::new(), loader.plugin_files(PluginKind::Module)),
    };
    let names = files.iter().filter_map(|file| file.file_stem()?.to_str()).filter(|name| !name.starts_with('_'));
    items.extend(names.map(|name| ItemKind::Module.item(format!("{prefix}{name}"), None)));
    items
}

fn choices(workspace: &Workspace, cursor: &Cursor) -> Option<Vec<Item>> {
    let (key, above) = cursor.keys.split_first()?;
    let spec = parameters_below(workspace, above)?;
    let param = spec.param(key)?;
    match (&param.choices, &param.kind) {
        (Some(choices), _) => Some(choices.iter().map(|choice| ItemKind::Choice.item(choice, None)).collect()),
        (None, Kind::Bool) => Some(["true", "false"].map(|word| ItemKind::Choice.item(word, None)).into()),
        _ => None,
    }
}

/// `result.` does not parse, so the checker is asked about texts that do: first with only the dot taken out, then with
/// the rest of the line replaced by whatever may close the expression.
fn members(workspace: &Workspace, cursor: &Cursor, object: Range<usize>) -> Vec<Item> {
    let (path, text) = (cursor.document.path, cursor.document.text);
    let line = line_around(text, cursor.offset);
    let (head, tail) = (&text[..object.end], &text[line.end..]);
    let before = &text[line.start..object.start];
    let open_quote = ['"', '\''].into_iter().filter(|quote| before.matches(*quote).count() % 2 == 1);
    let parentheses = ")".repeat(before.matches('(').count().saturating_sub(before.matches(')').count()));
    let markup = match (before.rfind("{{"), before.rfind("{%")) {
        (None, None) => "",
        (value, statement) if value > statement => " }}",
        _ => " %}",
    };
    let closing = format!("{parentheses}{markup}{}", open_quote.collect::<String>());
    let mut attempts = vec![format!("{head}{}", &text[cursor.range.end..]), format!("{head}{closing}{tail}")];
    attempts.extend(["}", "{% endif %}", "{% endfor %}"].map(|end| format!("{head}{closing}{end}{tail}")));
    let found = attempts.iter().find_map(|attempt| {
        let analysis = workspace.analyse(path, attempt);
        analysis.ending_at(object.end).map(|observation| observation.members.clone())
    });
    workspace.loader().set_unsaved(path, text);
    found.into_iter().flatten().map(|(name, kind)| ItemKind::Field.item(name, kind)).collect()
}
