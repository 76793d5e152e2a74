use churten_source::{Diagnostic, Span};
use churten_value::Value;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;

pub(super) const RULE: Rule = Rule {
    name: "skipped-result",
    summary: "A member of a result whose task may have been skipped.",
    details: "A skipped task registers only that it was skipped, so `stdout` and the like are undefined. This is \
        reported where the task has a condition and the use has none of its own.",
    mistake: r#"- command: getenforce
  register: mode
  when: ansible_os_family == "RedHat"
- debug: {msg: "{{ mode.stdout }}"}"#,
    fixed: r#"- command: getenforce
  register: mode
  when: ansible_os_family == "RedHat"
- debug: {msg: "{{ mode.stdout }}"}
  when: mode is not skipped"#,
};

const OF_SKIPPED: [&str; 7] = ["changed", "failed", "false_condition", "results", "skip_reason", "skipped", "get"];

pub(crate) fn check(result: &Inferred, member: &str, span: Option<Span>) -> Option<Finding> {
    let task = result.registration().filter(|_| !OF_SKIPPED.contains(&member))?;
    let name = &result.origin.as_ref()?.name;
    let (how, subject) = match (task.has_loop, task.is_skipped) {
        (true, _) => ("skips an item", "item"),
        (false, true) => ("is skipped", name.as_str()),
        (false, false) => ("may be skipped", name.as_str()),
    };
    let message = format!("the task that registers `{name}` {how}, and then there is no `{member}`");
    let diagnostic = result
        .explain(Diagnostic::new(severity(task.is_skipped), message).at(span))
        .help(format!("add `when: {subject} is not skipped`, or a `default`"));
    Some(
        RULE.finding(match task.conditions.last().and_then(Value::span) {
            Some(condition) => diagnostic.note_at("it runs only under the condition", condition),
            None => diagnostic,
        })
        .caused_by(name),
    )
}
