use churten_source::Diagnostic;
use churten_template::syntax::{self, Expr, ExprKind, Syntax};
use churten_value::Value;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::guard::{self, Guard};

pub(super) const RULE: Rule = Rule {
    name: "missing-else",
    summary: "An `if` without `else` as a whole argument.",
    details: "Within a text, such an `if` prints nothing when it is false. As a whole argument, or a whole item of \
        one, it then has no value, and since ansible-core 2.19 the task fails. It is also found in a variable that the \
        argument or a condition names, and left alone where the task's `when` asks about the same thing.",
    mistake: r#"- debug: {msg: "{{ 'virtual' if ansible_virtualization_role == 'guest' }}"}"#,
    fixed: r#"- debug: {msg: "{{ 'virtual' if ansible_virtualization_role == 'guest' else '' }}"}"#,
};

/// An argument as it is written. `definition_of` gives the written value of a variable.
pub(crate) fn check(value: &Value, guard: &Guard, definition_of: &dyn Fn(&str) -> Option<Value>) -> Option<Finding> {
    let text = match value {
        _ if value.is_plain() => return None,
        Value::List(items) => return items.iter().find_map(|item| check(item, guard, definition_of)),
        Value::Map(members) => return members.values().find_map(|member| check(member, guard, definition_of)),
        _ => value.as_text()?,
    };
    let template = syntax::parse_cached(text, syntax::Form::Template, &Syntax::INLINE).ok()?;
    let expr = template.as_expression()?;
    if let ExprKind::Name(name) = expr.kind {
        return check(&definition_of(name.as_str())?, guard, &|_| None);
    }
    // A chain such as `a if one else b if two` is taken to list every case that there is.
    let ExprKind::Conditional { condition, otherwise: None, .. } = &expr.kind else { return None };
    if is_asked_about(condition, guard) {
        return None;
    }
    let diagnostic = Diagnostic::warning("this `if` has no `else`, so the task fails when it is false");
    let help = "add one, such as `else ''` or `else omit`";
    Some(
        RULE.finding(diagnostic.at(syntax::locate(text, condition.at)).help(help))
            .caused_by(text.span()?.path().display()),
    )
}

fn is_asked_about(condition: &Expr, guard: &Guard) -> bool {
    condition.any(|part| guard::path(part).is_some_and(|path| guard.narrowing(&path).is_some()))
}
