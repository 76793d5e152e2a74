use std::sync::Arc;

use churten_playbook::{Action, Keyword, Step, Task, builtin_name};
use churten_source::{Diagnostic, Span};
use churten_value::{Map, Value};
use foldhash::HashMap;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::words;

pub(super) const RULE: Rule = Rule {
    name: "duplicate-key",
    summary: "A key that is written twice, so that its first value is lost.",
    details: "YAML keeps only the last value, so a task with two `when`s runs under the second alone. A line that is \
        merely repeated is left alone. Two handlers of one name are reported too, as are two jobs of cron, and two \
        blocks in one file with one `marker`. So is a fact that the very next task sets again.",
    mistake: "- ping:
  when: ansible_system == 'Linux'
  when: not ansible_check_mode",
    fixed: "- ping:
  when:
    - ansible_system == 'Linux'
    - not ansible_check_mode",
};

/// `key` is a place that the YAML reader has warned of.
pub(crate) fn check(key: Span) -> Option<Finding> {
    // Each merge key brings its own dictionary.
    if key.text() == "<<" {
        return None;
    }
    let source = key.source.get();
    let line = |number: usize| &source.text()[source.line_range(number)];
    let column = key.range().start - source.line_range(key.line()).start;
    let value_on = |number: usize| line(number).get(column..)?.strip_prefix(key.text())?.strip_prefix(':');
    let value = value_on(key.line())?.trim();
    for number in (1..key.line()).rev() {
        let content = line(number).trim_start_matches([' ', '-']);
        let own_column = line(number).len() - content.len();
        if content.trim().is_empty() || content.starts_with('#') || own_column > column {
            continue;
        }
        if let Some(earlier) = value_on(number).filter(|_| own_column == column) {
            let is_repeated = earlier.trim() == value && !value.is_empty() && !value.starts_with(['|', '>']);
            let start = source.line_range(number).start + column;
            return (!is_repeated).then(|| finding(key, key.source.span(start..start + key.text().len())));
        }
        if words::indentation(line(number)) < column {
            break;
        }
    }
    None
}

fn finding(key: Span, earlier: Span) -> Finding {
    let name = if key.is_quotable() { format!("`{}`", key.text()) } else { "this key".to_owned() };
    let diagnostic = Diagnostic::warning(format!("{name} is written twice, and only this value counts")).at(key);
    RULE.finding(diagnostic.note_at("the value that is lost is", earlier).help("remove one, or make one of the two"))
}

/// Two handlers of one file that have one name, and do different things.
pub(crate) fn of_handlers<'t>(handlers: &'t [Arc<Task>]) -> Vec<Finding> {
    let arguments = |task: &'t Task| if let Action::Module(call) = &task.action { Some(&call.args) } else { None };
    let mut first_with = HashMap::default();
    let mut repeated = |handler: &'t Arc<Task>| {
        let (name, span) = (handler.name.as_ref()?, handler.span.filter(|_| handler.listen.is_empty())?);
        let first = *first_with.entry((span.source, name.to_text())).or_insert(handler);
        (first.span != handler.span && arguments(first) != arguments(handler)).then(|| {
            let diagnostic = Diagnostic::warning("two handlers have this name, and only one of them ever runs");
            RULE.finding(
                diagnostic.at(name.span()).note_at("the other is", first.span).help("give both the same `listen`"),
            )
        })
    };
    handlers.iter().filter_map(&mut repeated).collect()
}

/// Two tasks side by side that write one block of a file, or one job of cron, so that each undoes the other.
pub(crate) fn of_places(steps: &[Step]) -> Vec<Finding> {
    let mut first_at = HashMap::default();
    let repeated = |step: &Step| {
        let Step::Task(task) = step else { return None };
        let Action::Module(call) = &task.action else { return None };
        let (own_name, place, text): (_, &[&str], _) = match builtin_name(&task.action_name) {
            "blockinfile" => ("marker", &["path", "dest", "marker", "marker_begin", "marker_end"], "block"),
            "cron" => ("name", &["name", "user", "cron_file", "env"], "job"),
            _ => return None,
        };
        let is_present = call.args.get("state").is_none_or(|state| state.as_str() == Some("present"));
        let text = call.args.get(text).filter(|_| is_present && task.looping.is_none())?;
        let place: Vec<Option<Value>> = place.iter().map(|name| call.args.get(name).cloned()).collect();
        let host = [Keyword::DelegateTo, Keyword::BecomeUser].map(|keyword| task.keywords.get(keyword).to_vec());
        let vars: Vec<Value> = task.vars.iter().cloned().map(Value::from).collect();
        let key = (place, host, vars, task.keywords.when.clone(), task.keywords.tags.clone());
        let (first, first_text) = first_at.entry(key).or_insert((task.span, text.clone()));
        (first_text != text).then(|| {
            let diagnostic =
                Diagnostic::warning(format!("with the same `{own_name}`, this replaces what an earlier task writes"));
            let help = format!("give each its own `{own_name}`");
            RULE.finding(diagnostic.at(task.action_name.span()).note_at("that task is", *first).help(help))
        })
    };
    steps.iter().filter_map(repeated).collect()
}

/// Two tasks in a row, under the same conditions, of which the second sets a fact again without a look at it.
pub(crate) fn of_facts(steps: &[Step]) -> Vec<Finding> {
    fn facts(step: &Step) -> Option<(&Task, &Map)> {
        let Step::Task(task) = step else { return None };
        let Action::Module(call) = &task.action else { return None };
        let is_plain = task.looping.is_none() && task.keywords.get(Keyword::DelegateTo).is_empty();
        (builtin_name(&task.action_name) == "set_fact" && is_plain).then_some((task, &call.args))
    }
    let repeated = |pair: &[Step]| {
        let ((one, earlier), (two, later)) = (facts(&pair[0])?, facts(&pair[1])?);
        let is_alike = one.keywords.when == two.keywords.when
            && one.keywords.tags == two.keywords.tags
            && one.span?.source == two.span?.source;
        let is_lost = |(name, first): &(&Value, &Value)| {
            let name = name.to_text();
            let reads_it =
                |value: &Value| ["omit", name.as_str()].iter().any(|word| words::has_word(&value.to_text(), word));
            let mut others = later.values().chain(two.vars.iter().flat_map(Map::values)).chain(&two.keywords.when);
            // An empty value only says that the name is about to be set.
            name != "cacheable"
                && first.is_truthy()
                && later.get(&name).is_some_and(|second| second != *first)
                && !others.any(reads_it)
        };
        let name = earlier.iter().filter(|_| is_alike).find(is_lost)?.0.as_str()?;
        let diagnostic =
            Diagnostic::warning(format!("`{name}` is set again before anything reads it")).at(later.key_span(name));
        Some(
            RULE.finding(
                diagnostic
                    .note_at("the value that is lost is", earlier.key_span(name))
                    .help("remove one, or mend its name"),
            ),
        )
    };
    steps.windows(2).filter_map(repeated).collect()
}
