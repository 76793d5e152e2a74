use churten_playbook::{Action, Task};
use churten_source::{Category, Diagnostic, Span};
use churten_value::{Map, Text, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::modules::interface::{Basis, Interface};
use crate::model::session::Session;
use crate::model::typos::one_typo_from;
use crate::model::words;

pub(super) const RULE: Rule = Rule {
    name: "misplaced-keyword",
    summary: "A keyword that is indented too far, and so has no effect.",
    details: "Below `set_fact`, `add_host`, `vars` or `environment`, a `when` or a `register` is only a variable, and \
        at the end of a script or another text it is one more line, as a parameter is. Neither is an error in a run. \
        The same is reported for a module whose parameters are not known, and there for a `notify` that names a \
        handler. Beside `role:`, a `tasks_from`, a `loop` or a misspelt keyword is only a variable too. An import does \
        nothing with `register`, nor `import_playbook` with `become`.",
    mistake: "- set_fact:
    web_user: apache
    when: ansible_os_family == 'RedHat'",
    fixed: "- set_fact:
    web_user: apache
  when: ansible_os_family == 'RedHat'",
};

/// Those that no module has as a parameter, and that hardly anyone takes for a variable's name.
#[rustfmt::skip]
const KEYWORDS: [&str; 16] = [
    "become", "become_user", "changed_when", "check_mode", "delegate_facts", "delegate_to", "failed_when",
    "ignore_errors", "loop", "loop_control", "no_log", "register", "run_once", "when", "with_dict", "with_items",
];

pub(crate) fn check(task: &Task, interface: &Interface, session: &Session) -> Vec<Finding> {
    let takes_any_name = interface.spec.is_none() || interface.basis == Basis::Partial;
    let call = if let Action::Module(call) = &task.action { Some(call) } else { None };
    let environment = task.keywords.environment.iter().filter_map(Value::as_map);
    let arguments = call.map(|call| &call.args).filter(|_| takes_any_name);
    let entries = task.vars.iter().chain(environment).chain(arguments).flat_map(Map::iter);
    // A condition has no braces, so with them it is a value that a plugin takes.
    let is_handed_on = |key: &Value, value: &Value| {
        key.as_str() == Some("when") && value.as_str().is_some_and(|text| text.starts_with("{{"))
    };
    let keys = entries.filter(|(key, value)| !is_handed_on(key, value)).filter_map(|(key, _)| key.as_text());
    // Some modules have a `notify` of their own.
    let names_handler =
        |value: &Value| value.as_items().iter().filter_map(Value::as_str).any(|name| session.handlers().has(name));
    let notify = arguments
        .into_iter()
        .flat_map(Map::iter)
        .find(|(key, value)| key.as_str() == Some("notify") && names_handler(value));
    let handlers = notify.and_then(|(key, _)| key.as_text());
    // `vars: {become_user: web}` beside `become_user: "{{ become_user }}"` is meant.
    let is_misplaced = |key: &&Text| KEYWORDS.contains(&key.as_str()) && !is_read(&session.mentions, key);
    let of_keys = keys.filter(is_misplaced).chain(handlers).map(|key| finding(key, key.span()));
    let texts = call.into_iter().flat_map(|call| call.args.values()).filter_map(Value::as_text);
    of_keys.chain(texts.filter_map(|text| ending(text, interface))).collect()
}

/// The `vars` of a play.
pub(crate) fn of_play(vars: &Map, mentions: &Mentions) -> Vec<Finding> {
    const OF_PLAYS: [&str; 9] = [
        "become",
        "become_user",
        "gather_facts",
        "handlers",
        "post_tasks",
        "pre_tasks",
        "roles",
        "tasks",
        "vars_files",
    ];
    let keys = vars.keys().filter_map(Value::as_text).filter(|key| OF_PLAYS.contains(&key.as_str()));
    let in_play = |key: &Text| {
        let diagnostic = Diagnostic::warning(format!("`{key}` is only a variable here")).at(key.span());
        RULE.finding(diagnostic.help("indent it as far as `hosts`"))
    };
    keys.filter(|key| !is_read(mentions, key)).map(in_play).collect()
}

/// The keys beside `role:`, where any that is no keyword is a variable.
pub(crate) fn of_role(params: &Map, mentions: &Mentions) -> Vec<Finding> {
    const OF_INCLUDES: [&str; 6] = ["defaults_from", "loop", "tasks_from", "vars_from", "with_dict", "with_items"];
    const OF_ROLES: [&str; 6] = ["become", "become_user", "delegate_to", "tags", "vars", "when"];
    let misplaced = |key: &Text| {
        let meant = one_typo_from(key, OF_ROLES).or((key == "sudo").then_some("become"));
        let help = match meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => OF_INCLUDES.contains(&key.as_str()).then(|| "use `include_role`, which takes it".to_owned())?,
        };
        let diagnostic = Diagnostic::warning(format!("`{key}` is only a variable here")).at(key.span());
        Some(RULE.finding(diagnostic.help(help)).caused_by(key))
    };
    let keys = params.keys().filter_map(Value::as_text);
    keys.filter(|key| key == &"loop" || mentions.of(key).reads() == 0).filter_map(misplaced).collect()
}

/// The parser leaves out a keyword that has no effect, so only its `warning` tells of that.
pub(crate) fn dropped(warning: &Diagnostic) -> Option<Finding> {
    (warning.category == Category::NoEffect).then(|| RULE.finding(warning.clone()))
}

fn is_read(mentions: &Mentions, name: &str) -> bool {
    mentions.of(name).reads() > 0
        && mentions.texts_using(name).any(|(_, text)| words::printed(text).any(|printed| printed == name))
}

/// A keyword or a parameter as the last line of a block of text, unless that text is YAML itself.
fn ending(text: &Text, interface: &Interface) -> Option<Finding> {
    let (before, last_line) = text.trim_end().rsplit_once('\n')?;
    let (key, _) = last_line.trim_start().split_once(": ")?;
    let is_parameter = interface.spec.as_ref().is_some_and(|spec| spec.param(key).is_some());
    let is_like_yaml = before.lines().any(|line| line.split_whitespace().take(2).any(|word| word.ends_with(':')));
    let span = text.span().filter(|_| (is_parameter || KEYWORDS.contains(&key)) && !is_like_yaml)?;
    let start = span.range().start + span.text().rfind(&format!("{key}: "))?;
    let diagnostic = Diagnostic::warning(format!("`{key}` is only one more line of the text here"));
    Some(RULE.finding(diagnostic.at(span.source.span(start..start + key.len())).help("indent it less")))
}

fn finding(keyword: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{keyword}` is no keyword of the task here")).at(span);
    RULE.finding(diagnostic.help("indent it as far as the module's name"))
}
