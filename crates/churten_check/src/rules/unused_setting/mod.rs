mod unread;

use std::collections::BTreeMap;
use std::path::Path;

use churten_playbook::{Action, Role, Task};
use churten_source::{Diagnostic, Span};
use churten_value::{Map, Text, Value};
use churten_vars::Level;
pub(crate) use unread::variables;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::session::Session;
use crate::model::state::State;
use crate::model::{place, typos, words};

pub(super) const RULE: Rule = Rule {
    name: "unused-setting",
    summary: "A setting that has no effect, mostly since its name is misspelt.",
    details: "A variable that nothing reads is reported if it is one typo from a name that is read, or from a \
        connection's setting, or differs from one only in its role's prefix. That includes what `set_fact` and \
        `register` set. So is a key that one item of a list has where all others have a near one. With an inventory, \
        so is a file in `group_vars` or `host_vars` for a group or host that does not exist, unless the project names \
        it elsewhere. So is a role's `default` or `handler` directory, one of a task's `vars` that an earlier \
        `set_fact` hides, and a fact or a result that is named `groups`. So is a role's parameter that is one of its \
        defaults but for the prefix or one word, and a default whose key in a template is given its neighbour's \
        variable. A block that the extended template lacks is never printed.",
    mistake: r#"- debug: {msg: "{{ app_workers }}"}
  vars: {app_workers: 2}
- debug: {msg: "{{ app_workers | default(2) }}"}
  vars: {app_worker: 8}"#,
    fixed: r#"- debug: {msg: "{{ app_workers }}"}
  vars: {app_workers: 2}
- debug: {msg: "{{ app_workers | default(2) }}"}
  vars: {app_workers: 8}"#,
};

/// `file` holds the variables of `name`, which is not among the inventory's `known` names. `noun` is "group" or "host".
pub(crate) fn stray_file(noun: &str, name: &str, known: &[&str], file: Span) -> Finding {
    let diagnostic =
        Diagnostic::warning(format!("the inventory has no {noun} `{name}`, so these variables are never used"));
    let help = format!("add the {noun} to the inventory, or remove the file");
    RULE.finding(diagnostic.at(file).help(help).suggest(name, known)).caused_by(name)
}

/// The directories of a role that lack their `s`, such as `default`.
pub(crate) fn misspelt_directories(session: &Session, role: &Path) -> Vec<Finding> {
    let misspelt = |meant: &str| {
        let name = meant.trim_end_matches('s');
        let file = role.join(name).join("main.yml");
        let is_named = || session.mentions.texts_below(role).any(|(_, text)| text.contains(&format!("{name}/main")));
        if session.mentions.text_of(&file).is_empty() || role.join(meant).exists() || is_named() {
            return None;
        }
        let start = session.loader.load(&file).ok()?.span()?.source.span(0..0);
        let diagnostic = Diagnostic::warning(format!("a role's `{name}` is never read")).at(start);
        Some(RULE.finding(diagnostic.help(format!("name the directory `{meant}`"))))
    };
    ["defaults", "handlers", "tasks", "vars"].into_iter().filter_map(misspelt).collect()
}

/// A key that one of several `items` has in place of a near one that nearly all others have.
pub(crate) fn odd_key<'v>(session: &Session, items: impl Iterator<Item = &'v Value>) -> Option<Finding> {
    let maps = items.map(Value::as_map).collect::<Option<Vec<&Map>>>().filter(|maps| maps.len() > 2)?;
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for name in maps.iter().flat_map(|map| map.keys().filter_map(Value::as_str)) {
        *counts.entry(name).or_default() += 1;
    }
    let is_usual = |count: usize| count + 1 == maps.len() || (count > 3 && count * 4 >= maps.len() * 3);
    let usual = Vec::from_iter(counts.iter().filter(|(_, count)| is_usual(**count)).map(|(name, _)| *name));
    maps.iter().find_map(|map| {
        let lacking = Vec::from_iter(usual.iter().filter(|name| !map.contains_key(name)));
        map.keys().find_map(|key| {
            let name = key.as_str().filter(|name| !lacking.is_empty() && session.mentions.of(name).count() == 1)?;
            // A table by system or region has keys that are near each other.
            let is_word = name.len() > 3 && !name.contains(|letter: char| letter.is_ascii_digit());
            let meant = lacking.iter().find(|other| is_word && strsim::osa_distance(name, other) <= 2)?;
            let diagnostic = Diagnostic::warning(format!("only this item has a key `{name}`, and nothing reads it"));
            Some(RULE.finding(diagnostic.at(key.span())).meaning(name, meant))
        })
    })
}

/// A fact or a result under a name that Ansible gives its own value for each task.
pub(crate) fn hidden_by_ansible(task: &Task, module: &str) -> Option<Finding> {
    let is_hidden = |name: &&Text| match name.as_str() {
        "groups" | "playbook_dir" => true,
        "role_name" | "role_path" => task.role.is_some(),
        _ => false,
    };
    let facts = match &task.action {
        Action::Module(call) if module == "set_fact" => Some(call.args.keys().filter_map(Value::as_text)),
        _ => None,
    };
    let name =
        task.register.iter().map(|register| &register.name).chain(facts.into_iter().flatten()).find(is_hidden)?;
    let diagnostic = Diagnostic::warning(format!("this has no effect, since Ansible's own `{name}` is stronger"));
    Some(RULE.finding(diagnostic.at(name.span().or(task.span)).help("give it another name")))
}

/// One of a task's own `vars` that an earlier `set_fact` or `register` hides.
pub(crate) fn hidden_by_fact(task: &Task, state: &State) -> Option<Finding> {
    let (start, vars) = (task.span?, place::own_vars(task).filter(|_| matches!(task.action, Action::Module(_)))?);
    vars.iter().find_map(|(name, value)| {
        let set = state.variables.get(name.as_str()?).filter(|set| set.is_certain && set.level == Level::SetFact)?;
        let origin =
            set.value.origin.as_ref()?.span.filter(|span| span.source == start.source && span.line() < start.line())?;
        if words::has_word(&value.to_text(), name.as_str()?) {
            return None;
        }
        let diagnostic = Diagnostic::warning(format!("this has no effect, since an earlier task has set `{name}`"));
        let diagnostic =
            diagnostic.at(name.span()).note_at("a task's `vars` are weaker than what is set", Some(origin));
        Some(RULE.finding(diagnostic.help("give one of the two another name")))
    })
}

/// The variables that a `role` is `given` and never reads, where it has a default of nearly that name.
pub(crate) fn of_role(mentions: &Mentions, role: &Role, given: &Map) -> Vec<Finding> {
    let defaults = Vec::from_iter(role.defaults.iter().flat_map(Map::names));
    let unread = |key: &Text| {
        let is_meant = |default: &&&str| {
            let prefix = default.strip_suffix(key.as_str()).and_then(|start| start.strip_suffix('_'));
            prefix.is_some_and(|prefix| defaults.iter().all(|other| other.starts_with(prefix)) && defaults.len() > 1)
        };
        let mention = mentions.of(key);
        let is_unheard_of = mention.reads() == 0 && !mention.is_documented();
        let is_renamed =
            |default: &&&str| is_unheard_of && typos::are_one_word_apart(key, default) && !given.contains_key(default);
        let mut renamed = defaults.iter().filter(is_renamed);
        let only_renamed = renamed.next().filter(|_| renamed.next().is_none());
        let meant = defaults.iter().find(is_meant).or(only_renamed).filter(|meant| !given.contains_key(meant))?;
        let is_handed_on = given.values().any(|value| words::has_word(&value.to_text(), key));
        let uses_roles =
            || mentions.texts_below(&role.path).any(|(_, text)| text.contains("_role:") || text.contains("- role:"));
        (!is_handed_on && !mentions.is_read_below(key, &role.path) && !uses_roles()).then(|| {
            let diagnostic = Diagnostic::warning(format!("the role `{}` does not read `{key}`", role.name));
            RULE.finding(diagnostic.at(key.span())).meaning(key, meant)
        })
    };
    given.keys().filter_map(Value::as_text).filter_map(unread).collect()
}

/// The block `name` of a template that extends one with the `known` blocks.
pub(crate) fn of_block(name: &str, known: &[&str], span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!(
        "the template that this one extends has no block `{name}`, so it is never printed"
    ));
    RULE.finding(diagnostic.at(span).help(format!("it has {}", known.join(", ")))).suggest(name, known)
}
