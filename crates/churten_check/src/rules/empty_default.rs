use churten_source::{Diagnostic, Span};
use churten_template::syntax::{Expr, ExprKind};
use churten_value::Type;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::guard::{self, Reach};
use crate::model::inferred::Inferred;

pub(super) const RULE: Rule = Rule {
    name: "empty-default",
    summary: "A default of `[]` where a dictionary is needed, or of `{}` where a list is.",
    details: "The task works for whoever sets the variable, and fails for whoever does not. This is reported for \
        `dict2items`, `.items()` and its like, and `loop`, where no condition keeps the default from them.",
    mistake: r#"- debug: {msg: "{{ app_ports | default([]) | dict2items }}"}"#,
    fixed: r#"- debug: {msg: "{{ app_ports | default({}) | dict2items }}"}"#,
};

#[derive(Clone, Copy)]
pub(crate) enum Needed {
    Dictionary,
    List,
}

impl Needed {
    fn warning(self, span: Option<Span>) -> Diagnostic {
        let (message, help) = match self {
            Self::Dictionary => ("this needs a dictionary, and its default is a list", "make that `{}`"),
            Self::List => ("this needs a list, and its default is a dictionary", "make that `[]`"),
        };
        Diagnostic::warning(message).at(span).help(help)
    }
}

/// `input`, which is taken for a dictionary, if it ends with `default([])`.
pub(crate) fn of_fallback(input: &Expr, locate: impl FnOnce(&Expr) -> Option<Span>) -> Option<Finding> {
    let fallback = guard::fallback(input).filter(|it| matches!(&it.kind, ExprKind::List(items) if items.is_empty()))?;
    Some(RULE.finding(Needed::Dictionary.warning(locate(fallback))))
}

pub(crate) fn check(
    value: &Inferred,
    needed: Needed,
    reach: Reach,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    // One that nothing can override has the wrong type for certain, which other rules report.
    if !value.is_placeholder() || !value.is_assumed || reach != Reach::Certain {
        return None;
    }
    if !matches!((needed, value.outer_type()), (Needed::Dictionary, Type::List(_)) | (Needed::List, Type::Map(_))) {
        return None;
    }
    let finding = RULE.finding(value.explain(needed.warning(span())));
    Some(match value.written {
        Some(default) => finding.caused_by(default.masked()),
        None => finding,
    })
}
