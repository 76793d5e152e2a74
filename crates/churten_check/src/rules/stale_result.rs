use churten_playbook::Task;
use churten_source::Diagnostic;
use churten_value::Value;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::state::State;
use crate::model::words;

pub(super) const RULE: Rule = Rule {
    name: "stale-result",
    summary: "A task that is judged by the result of an earlier one.",
    details: "An `until` that reads only another task's result is the same on every attempt. A `failed_when` or a \
        `changed_when` that does so is reported where nothing reads the task's own result, and so is a `failed_when` \
        beside a `changed_when` that does. Both come of copying a task. A `changed_when` may ask a task that only \
        looks.",
    mistake: "- command: systemctl is-active db
  register: db
- command: systemctl is-active web
  register: web
  until: db.rc == 0",
    fixed: "- command: systemctl is-active db
  register: db
- command: systemctl is-active web
  register: web
  until: web.rc == 0",
};

pub(crate) fn check(task: &Task, state: &State, mentions: &Mentions) -> Option<Finding> {
    let own = task.register.first().map(|register| register.name.as_str());
    let is_unread = own.is_some_and(|own| mentions.of(own).reads() == 0);
    let of_outcome = [("failed_when", &task.failed_when), ("changed_when", &task.changed_when)];
    let reads_own = |condition: &Value| own.is_some_and(|own| words::has_word(&condition.to_text(), own));
    let is_half_renamed = task.changed_when.iter().any(reads_own);
    let mut all = [("until", &task.until)].into_iter().chain(of_outcome);
    all.find_map(|(keyword, conditions)| {
        let text = Vec::from_iter(conditions.iter().filter_map(Value::as_str)).join(" ");
        // These may differ from one attempt to the next.
        let is_fresh = |word: &str| {
            task.register.iter().any(|register| register.name == word)
                || ["lookup", "now", "q", "query", "_task"].contains(&word)
                || word.starts_with("ansible_")
        };
        let is_result = |word: &&str| text.contains(&format!("{word}.")) || text.contains(&format!("{word} is "));
        let result_of = |word| Some(&state.variables.get(word)?.value).filter(|value| value.registration().is_some());
        let other = words::split(&text).filter(is_result).find(|word| result_of(*word).is_some());
        let other = other.filter(|_| !words::split(&text).any(is_fresh))?;
        // A probe that changes nothing itself tells whether the task after it does.
        if keyword == "changed_when" && result_of(other)?.registration()?.outcomes.never_changes {
            return None;
        }
        if keyword != "until" && !is_unread && !(is_half_renamed && text.starts_with(&format!("{other}.rc"))) {
            return None;
        }
        let diagnostic = Diagnostic::warning(format!("`{keyword}` reads `{other}`, the result of an earlier task"));
        let diagnostic = result_of(other)?.explain(diagnostic.at(conditions.first()?.span()));
        let finding = RULE.finding(diagnostic.help("`register` this task's result, and read that"));
        Some(match own {
            Some(own) => finding.meaning(other, own),
            None => finding,
        })
    })
}
