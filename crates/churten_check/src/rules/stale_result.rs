use churten_playbook::Task;
use churten_source::Diagnostic;
use churten_template::syntax::Expr;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::state::State;
use crate::model::{guard, parsed, spelling};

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
    let result_of = |name: &str| Some(&state.variables.get(name)?.value).filter(|value| value.registration().is_some());
    let all = [("until", &task.until), ("failed_when", &task.failed_when), ("changed_when", &task.changed_when)];
    all.into_iter().find_map(|(keyword, conditions)| {
        let asked = |expr: &Expr| spelling::asked_about(expr).filter(|name| result_of(name).is_some());
        let other = parsed::any_part(conditions, |part, _| part.find_map(&asked))?;
        let result = result_of(other)?;
        if parsed::count(conditions, |expr| is_fresh(task, expr)) > 0 {
            return None;
        }
        // A probe that changes nothing itself tells whether the task after it does.
        if keyword == "changed_when" && result.registration()?.outcomes.never_changes {
            return None;
        }
        let is_own = |expr: &Expr| own.is_some_and(|own| guard::is_name(expr, own));
        let is_status = |expr: &Expr| spelling::holder_of(expr, "rc").is_some_and(|it| guard::is_name(it, other));
        let is_half_renamed = parsed::count(&task.changed_when, is_own) > 0 && parsed::count(conditions, is_status) > 0;
        if keyword != "until" && !is_unread && !is_half_renamed {
            return None;
        }
        let diagnostic = Diagnostic::warning(format!("`{keyword}` reads `{other}`, the result of an earlier task"));
        let diagnostic = result.explain(diagnostic.at(conditions.first()?.span()));
        let finding = RULE.finding(diagnostic.help("`register` this task's result, and read that"));
        Some(match own {
            Some(own) => finding.meaning(other, own),
            None => finding,
        })
    })
}

/// Whether `expr` is a name whose value may differ from one attempt to the next.
fn is_fresh(task: &Task, expr: &Expr) -> bool {
    spelling::name(expr).is_some_and(|name| {
        task.register.iter().any(|register| register.name == name)
            || ["lookup", "now", "q", "query", "_task"].contains(&name)
            || name.starts_with("ansible_")
    })
}
