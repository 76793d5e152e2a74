//! The keys that plays, roles, blocks and tasks have in common.

use churten_loader::Loader;
use churten_source::{Category, Diagnostic, Quoting, Result, notices};
use churten_value::{Map, Value};

use crate::{Keyword, Keywords, ModuleDefault};

/// The keys that one kind of node may have.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    /// What Ansible's messages call the node.
    pub owner: &'static str,
    pub groups: &'static [&'static [&'static str]],
}

#[rustfmt::skip]
pub(super) const EVERYWHERE: &[&str] = &[
    "any_errors_fatal", "become", "become_exe", "become_flags", "become_method", "become_user", "check_mode",
    "connection", "debugger", "diff", "environment", "ignore_errors", "ignore_unreachable", "module_defaults", "name",
    "no_log", "port", "remote_user", "run_once", "throttle", "timeout", "vars",
];
pub(super) const BELOW_PLAY: &[&str] = &["collections", "delegate_facts", "delegate_to", "tags", "when"];

#[rustfmt::skip]
const STRINGS: [&str; 12] = [
    "become_exe", "become_flags", "become_method", "become_user", "connection", "debugger", "delegate_to", "fact_path",
    "name", "order", "remote_user", "strategy",
];

impl Keys {
    pub fn all(self) -> impl Iterator<Item = &'static str> {
        self.groups.iter().flat_map(|group| group.iter().copied())
    }

    pub fn has(self, key: &Value) -> bool {
        key.as_str().is_some_and(|key| self.groups.iter().any(|group| group.contains(&key)))
    }

    pub fn check(self, node: &Map) -> Result<()> {
        node.keys().find(|key| !self.has(key)).map_or(Ok(()), |key| Err(self.refusal(key).at(node.span())))
    }

    pub fn refusal(self, key: &Value) -> Diagnostic {
        Diagnostic::parse_error(format!("'{key}' is not a valid attribute for a {}", self.owner))
            .at(key.span())
            .suggest(&key.to_text(), self.all())
    }
}

/// The value under `key`, unless it is missing or null.
pub(super) fn given(node: &Map, key: &str) -> Option<Value> {
    node.get(key).filter(|value| !value.is_none()).cloned()
}

/// The value under `key` as a list, of which it may be the only item.
pub(super) fn items(node: &Map, key: &str) -> Vec<Value> {
    node.get(key).into_iter().flat_map(Value::as_items).filter(|item| !item.is_none()).cloned().collect()
}

/// Keeps errors from quoting a play, block or task that is, or may turn out to be, under `no_log`.
pub(super) fn hide_if_no_log(node: &Map, inherited: &Keywords) {
    let no_log = node.get("no_log").or_else(|| inherited.get(Keyword::NoLog).first());
    if no_log.is_some_and(|no_log| !no_log.is_none() && no_log.to_switch() != Some(false)) {
        node.span().inspect(|span| span.restrict(Quoting::Nothing));
    }
}

pub(super) fn keywords(node: &Map, loader: &Loader) -> Result<Keywords> {
    let mut keywords = Keywords::default();
    for (key, value, span) in node.iter_spanned() {
        let Some(key) = key.as_str() else { continue };
        if matches!(value, Value::List(_) | Value::Map(_)) && STRINGS.contains(&key) {
            let message = format!("`{key}` takes a string, not {}", value.kind());
            return Err(Diagnostic::parse_error(message).at(span).help("put a value that starts with `{` in quotes"));
        }
        match (key, Keyword::from_name(key)) {
            (_, Some(keyword)) => keywords.set(keyword, value.clone()),
            ("when", _) => keywords.when = items(node, key),
            ("environment", _) => keywords.environment = items(node, key),
            ("tags", _) => keywords.tags = tags(value).map_err(|error| error.at(span))?,
            ("module_defaults", _) => {
                keywords.module_defaults = ModuleDefault::parse(value, loader).map_err(|error| error.at(span))?;
            }
            _ => {}
        }
    }
    Ok(keywords)
}

pub(super) fn tags(keyword: &Value) -> Result<Vec<Value>> {
    let tags: Vec<Value> = match keyword {
        Value::List(tags) => tags.iter().filter(|tag| !tag.is_none()).cloned().collect(),
        Value::Str(text)
            if text.is_template() && crate::ModuleCall::is_all_template(text) && text.matches("{{").count() == 1 =>
        {
            vec![keyword.clone()]
        }
        Value::Str(text) => text.split(',').map(|tag| text.derive(tag.trim()).into()).collect(),
        _ => return Err(Diagnostic::error("`tags` takes a list, or names with commas between them")),
    };
    let is_reserved = |tag: &&Value| matches!(tag.as_str(), Some("all" | "tagged" | "untagged"));
    let reserved: Value = tags.iter().filter(is_reserved).collect();
    if reserved.is_truthy() {
        // Upstream's `tags` target matches on "Found reserved tagnames".
        let notice =
            Diagnostic::warning(format!("Found reserved tagnames, which mean something else to --tags: {reserved}"))
                .at(keyword.span());
        notices::warn(notice.help("choose another name, since `--tags` and `--skip-tags` give this one a meaning"));
    }
    Ok(tags)
}

pub(super) fn vars(node: &Map) -> Result<Map> {
    match node.get_spanned("vars") {
        None | Some((Value::None, _)) => Ok(Map::new()),
        Some((Value::Map(vars), span)) => {
            vars.span().inspect(|span| span.restrict(Quoting::WithoutValues));
            vars.keys().try_for_each(check_variable_name).map_err(|error| error.at(span))?;
            Ok(vars.clone())
        }
        Some((other, span)) => Err(Diagnostic::parse_error("`vars` takes a dictionary")
            .at(span)
            .label(format!("this is {}", other.kind()))),
    }
}

pub(super) fn collections(node: &Map) -> Result<Option<Vec<String>>> {
    if given(node, "collections").is_none() {
        return Ok(None);
    }
    let names = strings(node, "collections")?;
    for name in names.iter().filter(|name| name.is_template()) {
        let message = format!("`collections` is never rendered, so {name} is taken as a collection's name");
        notices::warn(Diagnostic::warning(message).at(name.span()));
    }
    Ok(Some(names.iter().map(ToString::to_string).collect()))
}

pub(super) fn strings(node: &Map, key: &str) -> Result<Vec<churten_value::Text>> {
    let text = |item: &Value| {
        item.as_text().cloned().ok_or_else(|| {
            let message = format!("Keyword '{key}' items must be of type 'str', not '{}'.", item.type_name());
            Diagnostic::parse_error(message).at(node.span_of(key))
        })
    };
    node.get(key).into_iter().flat_map(Value::as_items).map(text).collect()
}

/// Fails unless a template could name a variable so.
pub fn check_variable_name(name: &Value) -> Result<()> {
    let is_valid = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !["true", "false", "none", "True", "False", "None", "not"].contains(&name)
    };
    let message = match name.as_str() {
        Some(name) if is_valid(name) => return Ok(()),
        Some(_) => format!("Invalid variable name {}.", name.repr()),
        None => format!("Invalid variable name '{name}' of type '{}'.", name.type_name()),
    };
    Err(Diagnostic::error(message)
        .at(name.span())
        .help("a name starts with a letter or underscore, and has only letters, digits and underscores"))
}

/// Warns of keywords that Ansible accepts on this node and does nothing with.
pub(super) fn warn_of_unused(node: &Map, used: &[&str], place: &str) {
    warn_of_no_effect(node, |key| EVERYWHERE.contains(&key) && !used.contains(&key), place);
}

pub(super) fn warn_of_no_effect(node: &Map, has_none: impl Fn(&str) -> bool, place: &str) {
    for key in node.names().filter(|key| has_none(key)) {
        let warning = Diagnostic::warning(format!("`{key}` has no effect {place}")).category(Category::NoEffect);
        notices::warn(warning.at(node.key_span(key)).help("put it on the plays or tasks that it is meant for"));
    }
}
