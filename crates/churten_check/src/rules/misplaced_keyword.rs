use churten_playbook::{Action, RAW_PARAMS, Task};
use churten_source::{Diagnostic, Span};
use churten_value::{Map, Text, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;

pub(super) const RULE: Rule = Rule {
    name: "misplaced-keyword",
    summary: "A task's keyword that is indented too far, and so has no effect.",
    details: "Below `set_fact`, `add_host`, `vars` or `environment`, a `when` or a `register` is only a variable, and \
        at the end of a script it is one more line. Neither is an error in a run. The same is reported for a module \
        whose parameters are not known.",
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

/// `takes_any_name` says that nothing else holds the task's arguments against a declaration.
pub(crate) fn check(task: &Task, takes_any_name: bool, mentions: &Mentions) -> Vec<Finding> {
    let call = if let Action::Module(call) = &task.action { Some(call) } else { None };
    let environment = task.keywords.environment.iter().filter_map(Value::as_map);
    let arguments = call.map(|call| &call.args).filter(|_| takes_any_name);
    let keys = task.vars.iter().chain(environment).chain(arguments).flat_map(Map::keys).filter_map(Value::as_text);
    // `vars: {become_user: web}` beside `become_user: "{{ become_user }}"` is meant.
    let is_misplaced = |key: &&Text| KEYWORDS.contains(&key.as_str()) && !is_read(mentions, key);
    let of_keys = keys.filter(is_misplaced).map(|key| finding(key, key.span()));
    let script = call.and_then(|call| call.args.get(RAW_PARAMS).or(call.args.get("cmd"))?.as_text());
    of_keys.chain(script.and_then(ending_script)).collect()
}

/// The parser takes a `when` out of `vars`, so only its `warning` tells of that.
pub(crate) fn dropped(warning: &Diagnostic) -> Option<Finding> {
    warning.message.starts_with("`when` has no effect").then(|| finding("when", warning.span))
}

fn is_read(mentions: &Mentions, name: &str) -> bool {
    let printed = format!("{{{{ {name} ");
    mentions.of(name).reads() > 0 && mentions.texts_using(name).any(|(_, text)| text.contains(&printed))
}

fn ending_script(script: &Text) -> Option<Finding> {
    let (_, last_line) = script.trim_end().rsplit_once('\n')?;
    let (key, _) = last_line.trim_start().split_once(": ").filter(|(key, _)| KEYWORDS.contains(key))?;
    let span = script.span()?;
    let start = span.range().start + span.text().rfind(&format!("{key}: "))?;
    Some(finding(key, Some(span.source.span(start..start + key.len()))))
}

fn finding(keyword: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{keyword}` is no keyword of the task here")).at(span);
    RULE.finding(diagnostic.help("indent it as far as the module's name"))
}
