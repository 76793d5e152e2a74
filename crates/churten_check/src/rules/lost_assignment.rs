use std::collections::{BTreeMap, BTreeSet};

use churten_source::Diagnostic;
use churten_template::syntax::{self, Expr, ExprKind, Statement};
use churten_value::Text;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::statements::{assignment, flattened, names_read};
use crate::model::{guard, typos};

pub(super) const RULE: Rule = Rule {
    name: "lost-assignment",
    summary: "A `set` in a template whose value is lost, as one within a `for` is after the loop.",
    details: "Each round of a `for` has its own variables. This is reported where the template has set the name before \
        the loop, and the rest of the round has no use for the new value. So is a `set` that nothing reads, if \
        the template reads a near name.",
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
    let statements = flattened(body);
    statements.iter().enumerate().find_map(|(index, statement)| {
        let (name, value) = assignment(statement)?;
        let may_use = |later: &&Statement| {
            matches!(later, Statement::Include { .. })
                || later.expressions().into_iter().any(|expr| guard::mentions_path(expr, name))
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

/// A name that a whole template sets and never reads, where it reads a near one.
pub(crate) fn unread(body: &[Statement], source: &Text, mentions: &Mentions) -> Option<Finding> {
    let statements = flattened(body);
    let has_others =
        statements.iter().any(|statement| matches!(statement, Statement::Include { .. } | Statement::Extends(_)));
    let read = names_read(body);
    let may_be_read = |name: &str| read.contains(name) || (has_others && mentions.of(name).reads() > 0);
    let set = statements.iter().filter_map(|statement| Some(assignment(statement)?.0));
    let used: BTreeSet<&str> = set.filter(|name| read.contains(name)).collect();
    let in_branch = |branch: &[Statement]| {
        let own: BTreeMap<&str, &Expr> = branch.iter().filter_map(assignment).collect();
        own.iter().filter(|(name, _)| !may_be_read(name)).find_map(|(name, value)| {
            let of_other_branch = near_name(name, used.iter().copied().filter(|other| !own.contains_key(other)));
            // Any other is reported as undefined.
            let has_value = |other: &str| mentions.of(other).is_defined() || used.contains(other);
            let slips = read.iter().copied().filter(|other| typos::is_plain_slip(name, other) && has_value(other));
            let meant = of_other_branch.or_else(|| slips.min().filter(|_| mentions.of(name).reads() == 0))?;
            let diagnostic = Diagnostic::warning(format!("the template sets `{name}`, and never reads it"));
            Some(RULE.finding(diagnostic.at(syntax::locate(source, value.at))).meaning(name, meant))
        })
    };
    in_branch(body).or_else(|| statements.iter().flat_map(|statement| statement.bodies()).find_map(in_branch))
}

/// One that is a typo from `name`, or whose last word `name` cuts short.
fn near_name<'a>(name: &str, mut others: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let is_longer = |other: &&str| other.strip_prefix(name).is_some_and(|end| !end.contains('_'));
    typos::one_typo_from(name, others.clone())
        .or_else(|| others.find(is_longer).filter(|_| name.trim_matches('_').contains('_')))
}
