use churten_source::Diagnostic;
use churten_template::syntax::{self, Expr, ExprKind, Statement, Target};
use churten_value::Text;

use super::rule::Rule;
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "lost-assignment",
    summary: "A `set` within a template's `for`, which the code after the loop does not see.",
    details: "Each round of a `for` has its own variables. This is reported where the template has set the name before \
        the loop, and the rest of the round has no use for the new value.",
    mistake: r#"- debug:
    msg: >-
      {% set found = false %}{% for mount in ansible_mounts %}{% set found = true %}{% endfor %}{{ found }}"#,
    fixed: r#"- debug:
    msg: >-
      {% set all = namespace(found=false) %}{% for mount in ansible_mounts %}{% set all.found = true %}{% endfor %}
      {{ all.found }}"#,
};

/// The `body` of a `for` in `source`. `is_outer` says whether the template has set a name before the loop.
pub(crate) fn check(body: &[Statement], source: &Text, is_outer: impl Fn(&str) -> bool) -> Option<Finding> {
    let mut statements = Vec::new();
    flatten(body, &mut statements);
    statements.iter().enumerate().find_map(|(index, statement)| {
        let Statement::Set { target: Target::Name(name), value } = statement else { return None };
        let name = name.as_str();
        let may_use = |later: &&Statement| {
            matches!(later, Statement::Include { .. }) || later.expressions().into_iter().any(|expr| reads(expr, name))
        };
        // `set _ = list.append(…)` is there for its effect.
        let is_call = matches!(value.kind, ExprKind::Call { .. });
        let is_lost = is_outer(name) && !is_call && !statements[index + 1..].iter().any(may_use);
        is_lost.then(|| {
            let diagnostic = Diagnostic::warning(format!("`{name}` has this value only until the round ends"));
            RULE.finding(diagnostic.at(syntax::locate(source, value.at)).help("keep it in a `namespace()`"))
        })
    })
}

fn flatten<'t>(body: &'t [Statement], all: &mut Vec<&'t Statement>) {
    for statement in body {
        all.push(statement);
        statement.bodies().into_iter().for_each(|inner| flatten(inner, all));
    }
}

fn reads(expr: &Expr, name: &str) -> bool {
    let mut is_found = matches!(&expr.kind, ExprKind::Name(read) if read.as_str() == name);
    expr.for_each_child(|child| is_found = is_found || reads(child, name));
    is_found
}
