use churten_source::{Diagnostic, Span};
use churten_value::{Text, Value};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::guard::Guard;
use crate::model::inferred::Inferred;
use crate::model::state::State;
use crate::model::{definedness, words};

pub(super) const RULE: Rule = Rule {
    name: "skipped-result",
    summary: "A member of a result whose task may have been skipped.",
    details: "A skipped task registers only that it was skipped, so `stdout` and the like are undefined. This is \
        reported where the task has a condition and the use has none of its own, or only `is succeeded`, which is true \
        of a skipped task. It also replaces what another task has registered under the same name.",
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
        (true, true) => ("skips an item", "item"),
        (true, false) => ("may skip an item", "item"),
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

/// The place of the `earlier` result, if it and the one that is now registered as `name` are alternatives.
pub(crate) fn replaced(earlier: &Inferred, name: &Text, conditions: &[Value]) -> Option<Span> {
    const MAX_LINES: usize = 40;
    let task = earlier.registration()?;
    let (first, second) = (earlier.origin.as_ref()?.span?, name.span()?);
    let between = first.source.get().text().get(first.range().end..second.range().start)?;
    let is_of_own_task = |line: &str| ["changed_when:", "failed_when:", "until:"].iter().any(|key| line.contains(key));
    let are_alternatives = first.source == second.source
        && between.lines().count() <= MAX_LINES
        && task.conditions.iter().any(|condition| !conditions.contains(condition))
        && conditions.iter().any(|condition| !task.conditions.contains(condition))
        && between.lines().all(|line| !words::has_word(line, name) || is_of_own_task(line));
    are_alternatives.then_some(first)
}

/// A `result` is read where the task that registers it may have been skipped, and another may have run in its place.
pub(crate) fn overwritten(result: &Inferred) -> Option<Finding> {
    let (earlier, origin) = (result.registration()?.replaces?, result.origin.as_ref()?);
    let message = format!("this replaces the earlier `{}` even when the task is skipped", origin.name);
    let diagnostic = Diagnostic::warning(message).at(origin.span).note_at("that is registered", earlier);
    Some(RULE.finding(diagnostic.help("give each task a name of its own to register")))
}

/// `when: name is defined`, which is meant to ask whether the task that registers `name` has run.
pub(crate) fn taken_for_undefined(state: &State, guard: &Guard, conditions: &[Value]) -> Option<Finding> {
    let [condition] = conditions else { return None };
    let (name, is_defined) = definedness::of_condition(condition)?;
    let meant = if is_defined { "is not skipped" } else { "is skipped" };
    let result = &state.variables.get(name.as_str()).filter(|set| set.is_certain)?.value;
    result
        .registration()
        .filter(|task| !task.has_loop && definedness::has_fewer_conditions(guard, &task.conditions))?;
    let diagnostic = Diagnostic::warning(format!("`{name}` is defined also when its task is skipped"));
    Some(RULE.finding(result.explain(diagnostic.at(condition.span())).help(format!("write `{name} {meant}`"))))
}
