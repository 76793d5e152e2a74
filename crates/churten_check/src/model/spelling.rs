//! One meaning, however it is spelt.
//!
//! `site.port | default(80)` is also `site['port'] | ansible.builtin.d(80)`. A rule that asks through these functions
//! gives the same finding for both.

use churten_filters::{FILTERS, TESTS};
use churten_template::syntax::{Application, Expr, ExprKind};
use churten_value::Value;

/// The main name of a builtin filter, and any other as it is written.
pub(crate) fn filter_name(filter: &Application) -> &'static str {
    FILTERS.get(filter.name.as_str()).map_or(filter.name.as_str(), |builtin| builtin.name())
}

/// The main name of a builtin test, and any other as it is written.
pub(crate) fn test_name(test: &Application) -> &'static str {
    TESTS.get(test.name.as_str()).map_or(test.name.as_str(), |builtin| builtin.name())
}

/// The input of `input | wanted`.
pub(crate) fn filtered_by<'e>(expr: &'e Expr, wanted: &str) -> Option<&'e Expr> {
    match &expr.kind {
        ExprKind::Filter { input, filter } if filter_name(filter) == wanted => Some(input),
        _ => None,
    }
}

/// A test, with any `not` around it.
pub(crate) struct Question<'e> {
    pub subject: &'e Expr,
    /// Never `undefined`, which is `defined` the other way round.
    pub test: &'static str,
    /// Whether the whole is true if the test is.
    pub is_positive: bool,
}

pub(crate) fn question(expr: &Expr) -> Option<Question<'_>> {
    match &expr.kind {
        ExprKind::Not(inner) => question(inner).map(|inner| Question { is_positive: !inner.is_positive, ..inner }),
        ExprKind::Test { input, test } => Some(match test_name(test) {
            "undefined" => Question { subject: input, test: "defined", is_positive: false },
            test => Question { subject: input, test, is_positive: true },
        }),
        _ => None,
    }
}

/// The subject of `subject is defined`, but not of its opposite.
pub(crate) fn asked_to_be_defined(expr: &Expr) -> Option<&Expr> {
    question(expr).filter(|asked| asked.test == "defined" && asked.is_positive).map(|asked| asked.subject)
}

/// The two parts of `holder.name` or `holder['name']`.
pub(crate) fn member(expr: &Expr) -> Option<(&Expr, &str)> {
    match &expr.kind {
        ExprKind::Attribute { object, name } => Some((object, name.as_str())),
        ExprKind::Item { object, index } => Some((object, string(index)?)),
        _ => None,
    }
}

/// The holder of `holder.wanted`.
pub(crate) fn holder_of<'e>(expr: &'e Expr, wanted: &str) -> Option<&'e Expr> {
    member(expr).filter(|(_, name)| *name == wanted).map(|(holder, _)| holder)
}

/// The `name` of `name.member` or `name is test`, which is how a result is used.
pub(crate) fn asked_about(expr: &Expr) -> Option<&'static str> {
    let holder = member(expr).map(|(holder, _)| holder);
    name(holder.or_else(|| Some(question(expr)?.subject))?)
}

/// The name of a variable, or the last one of a chain of members.
pub(crate) fn last_name(expr: &Expr) -> Option<&str> {
    name(expr).or_else(|| Some(member(expr)?.1))
}

pub(crate) fn name(expr: &Expr) -> Option<&'static str> {
    if let ExprKind::Name(name) = expr.kind { Some(name.as_str()) } else { None }
}

/// Whether it is a string of several words that is written out.
pub(crate) fn is_sentence(expr: &Expr) -> bool {
    string(expr).is_some_and(|text| text.trim().contains(' '))
}

/// The text of a string that is written out.
pub(crate) fn string(expr: &Expr) -> Option<&str> {
    if let ExprKind::Literal(Value::Str(text)) = &expr.kind { Some(text) } else { None }
}

/// The only term of a `lookup` of the `builtin` that has no options.
pub(crate) fn lookup_term<'e>(expr: &'e Expr, builtin: &str) -> Option<&'e Expr> {
    let ExprKind::Call { callee, arguments } = &expr.kind else { return None };
    let [lookup, term] = &arguments.positional[..] else { return None };
    let is_of_builtin = name(callee) == Some("lookup") && churten_playbook::builtin_name(string(lookup)?) == builtin;
    (is_of_builtin && arguments.keywords.is_empty()).then_some(term)
}

/// The `HOME` of `lookup('env', 'HOME')`.
pub(crate) fn environment_name(expr: &Expr) -> Option<&str> {
    string(lookup_term(expr, "env")?)
}
