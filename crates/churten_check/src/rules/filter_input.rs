use churten_source::{Diagnostic, Span};
use churten_template::{Function, ParameterKind};
use churten_value::Type;

use super::Rule;
use crate::Finding;
use crate::infer::{Operand, types};

pub(super) const RULE: Rule = Rule {
    name: "filter-input",
    summary: "A filter or test given a value or arguments that it cannot take.",
    details: "The input is held against the signature that the engine itself uses. Where the input is known and the \
        filter has no effects, the filter is tried on it.",
    mistake: r#"- debug: {msg: "{{ ports | dict2items }}"}
  vars: {ports: [80, 443]}"#,
    fixed: r#"- debug: {msg: "{{ ports | dict2items }}"}
  vars: {ports: {http: 80, https: 443}}"#,
};

pub(crate) fn wrong_type(function: &Function, input: &Operand, of: &Type) -> Option<Finding> {
    let first = function.signature().parameters.first().filter(|first| !types::may_fit(of, &first.accepts))?;
    let message =
        format!("`{}` needs {}, not {}", function.name(), types::describe(&first.accepts), input.value.kind());
    Some(about_input(function, input, message))
}

pub(crate) fn refused(function: &Function, input: &Operand, why: &str) -> Finding {
    about_input(function, input, format!("`{}` fails here: {why}", function.name()))
}

fn about_input(function: &Function, input: &Operand, message: String) -> Finding {
    let diagnostic = Diagnostic::error(message).at(input.span()).label(format!("this is {}", input.value.describe()));
    RULE.finding(input.value.explain(diagnostic).help(usage(function)))
}

/// `count` includes the input.
pub(crate) fn wrong_arguments(
    function: &Function,
    count: usize,
    keywords: &[&str],
    at: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    let (name, signature) = (function.name(), function.signature());
    let unknown =
        keywords.iter().find(|keyword| !signature.takes_any_keyword() && signature.position_of(keyword).is_none());
    let missing = signature.parameters.iter().skip(count).find(|parameter| {
        parameter.kind == ParameterKind::Either && parameter.default.is_none() && !keywords.contains(&parameter.name)
    });
    let message = match (unknown, missing) {
        (Some(keyword), _) => format!("`{name}` has no argument `{keyword}`"),
        (_, Some(parameter)) => format!("`{name}` needs the argument `{}`", parameter.name),
        _ if signature.most_positional().is_some_and(|most| count > most) => {
            format!("`{name}` is given too many arguments")
        }
        _ => return None,
    };
    Some(RULE.finding(Diagnostic::error(message).at(at()).help(usage(function))))
}

fn usage(function: &Function) -> String {
    format!("{}: {}", function.declaration(), function.doc())
}
