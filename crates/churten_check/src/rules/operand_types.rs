use churten_source::{Diagnostic, Span};
use churten_template::Operator;
use churten_template::syntax::{Expr, ExprKind};
use churten_value::{Type, Value};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::operand::Operand;
use crate::model::{files, spelling, types};

pub(super) const RULE: Rule = Rule {
    name: "operand-types",
    summary: "Arithmetic or ordering on types that do not allow it.",
    details: "A string is not added to a number or ordered against one, however much it looks like a number. \
        Multiplying such a string is no error but repeats it, and two of them are ordered as words; those are \
        warnings. So is a size such as `{{ memory / 2 }}m`, which is printed with a fraction.",
    mistake: r#"- command: nproc
  register: cores
- debug: {msg: "{{ cores.stdout + 1 }}"}"#,
    fixed: r#"- command: nproc
  register: cores
- debug: {msg: "{{ cores.stdout | int + 1 }}"}"#,
};

pub(crate) fn arithmetic(operator: Operator, left: &Operand, right: &Operand) -> Finding {
    let (one, two) = (left.value.kind(), right.value.kind());
    let message = match operator {
        Operator::Add => format!("cannot add {one} and {two}"),
        Operator::Subtract => format!("cannot subtract {two} from {one}"),
        Operator::Multiply => format!("cannot multiply {one} by {two}"),
        Operator::Divide | Operator::FloorDivide | Operator::Modulo => format!("cannot divide {one} by {two}"),
        Operator::Power => format!("cannot raise {one} to the power of {two}"),
    };
    blame(Diagnostic::error(message), left, right)
}

pub(crate) fn ordering(left: &Operand, right: &Operand) -> Finding {
    blame(Diagnostic::error(format!("cannot order {} and {}", left.value.kind(), right.value.kind())), left, right)
}

pub(crate) fn membership(left: &Operand, right: &Operand) -> Finding {
    let message = format!("cannot look for {} in {}", left.value.kind(), right.value.kind());
    RULE.finding(right.blame(Diagnostic::error(message)).help("look in a list, or for a string in a string"))
}

/// `need` says what wants a number.
pub(crate) fn not_a_number(need: &str, operand: &Operand) -> Finding {
    let diagnostic = Diagnostic::error(format!("{need}, not {}", operand.value.kind()));
    RULE.finding(operand.blame(diagnostic).help(format!("convert it: `({}) | int`", operand.text())))
}

/// `callee(…)`. A value before a bracket is usually a sum that lacks its `+`.
pub(crate) fn called(operand: &Operand, callee: &Expr) -> Option<Finding> {
    // These may give a macro or a method.
    const PICKING: [&str; 5] = ["attr", "extract", "first", "last", "random"];
    let is_data = operand.value.outer_type() != Type::Any && !operand.value.is_placeholder();
    let is_filtered =
        matches!(&callee.kind, ExprKind::Filter { filter, .. } if !PICKING.contains(&spelling::filter_name(filter)));
    let diagnostic = Diagnostic::new(severity(is_data), "this value is called as if it were a function");
    (is_data || is_filtered).then(|| RULE.finding(operand.blame(diagnostic).help("put an operator before the `(`")))
}

/// Two strings that are ordered, of which one is a small number. Years, modes and padded numbers order well enough.
pub(crate) fn digits_as_text(left: &Operand, right: &Operand) -> Option<Finding> {
    let is_number = |text: &str| text.parse::<u16>().is_ok_and(|number| number < 100 && number.to_string() == text);
    let known = [left, right].map(|operand| operand.value.as_str().map(is_number));
    let blamed = if left.value.origin.is_some() || left.value.as_known().is_none() { left } else { right };
    let are_strings = [left, right].iter().all(|operand| operand.value.outer_type() == Type::Str);
    // No system that has got to such a version still has a supported one of one digit.
    let is_late = |operand: &Operand| {
        operand.value.as_str().is_some_and(|text| text.parse().is_ok_and(|number: u16| (14..100).contains(&number)))
    };
    let is_harmless = (blamed.value.is_fact()
        || spelling::last_name(blamed.expr).is_some_and(|name| name.ends_with("version")))
        && (is_late(left) || is_late(right));
    let has_version = [left, right].iter().any(|operand| operand.value.as_str().is_some_and(is_long_version));
    let has_number = known.contains(&Some(true)) && !known.contains(&Some(false));
    ((are_strings && has_number && !is_harmless) || has_version).then(|| {
        let diagnostic = Diagnostic::warning("strings are ordered letter by letter, so \"10\" is less than \"9\"");
        RULE.finding(blamed.blame(diagnostic).help("convert both sides with `int`, or use the test `version`"))
            .caused_by(blamed.text())
    })
}

/// Such as `1.9.2`, but not a date or an address.
pub(super) fn is_long_version(text: &str) -> bool {
    let parts: Vec<&str> = text.trim_start_matches('v').split('.').collect();
    parts.len() == 3 && parts.iter().all(|part| part.len() <= 2 && part.parse::<u8>().is_ok())
}

pub(crate) fn repetition(left: &Operand, right: &Operand) -> Option<Finding> {
    let is_count = |operand: &Operand| match operand.value.as_str() {
        Some(text) => operand.value.origin.is_some() && text.trim().parse::<f64>().is_ok(),
        None => operand.value.registration().is_some() && operand.value.outer_type() == Type::Str,
    };
    (is_count(left) || is_count(right))
        .then(|| blame(Diagnostic::warning("multiplying a string repeats it"), left, right))
}

/// Points at the operand that is likelier to be wrong: a string beside a number, or else one from a variable.
fn blame(diagnostic: Diagnostic, left: &Operand, right: &Operand) -> Finding {
    let is_string = |operand: &Operand| operand.value.outer_type() == Type::Str;
    let suspicion = |operand: &Operand| (operand.value.origin.is_some(), is_string(operand));
    let (blamed, other) = if suspicion(right) > suspicion(left) { (right, left) } else { (left, right) };
    let text = blamed.text();
    let help = match (blamed.value.outer_type(), other.value.outer_type()) {
        (Type::Str, number) if types::is_number(&number) => format!("convert it: `{text} | int`"),
        (number, Type::Str) if types::is_number(&number) => "join text with `~`, or make both sides numbers".to_owned(),
        (Type::Map(_), Type::Map(_)) => "merge dictionaries with `combine`".to_owned(),
        (Type::List(_), number) if types::is_number(&number) => format!("count it: `{text} | length`"),
        (Type::List(_), _) => format!("put the other side in a list, or `{text} | join`"),
        (_, Type::List(_)) => format!("put it in a list: `[{text}]`"),
        _ => "convert both sides to one type".to_owned(),
    };
    RULE.finding(other.value.explain(blamed.blame(diagnostic)).help(help))
}

/// `{{ memory / 2 }}m`, which prints `1024.0m`. `after` is the text that follows the expression.
pub(crate) fn fraction_with_unit(expr: &Expr, after: &str, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    let unit = after.split(|letter: char| !letter.is_alphanumeric()).next()?;
    let span = (["g", "G", "k", "K", "m", "M"].contains(&unit) && is_fraction(expr)).then(span)??;
    // systemd takes such sizes.
    (!files::has_any_extension(span.path(), &["service", "slice"])).then(|| {
        let diagnostic = Diagnostic::warning("this is a float, so the size is printed with a fraction such as `.0`");
        RULE.finding(diagnostic.at(span).help("write `(…) | int`"))
    })
}

fn is_fraction(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary { operator: Operator::Divide, .. } | ExprKind::Literal(Value::Float(_)) => true,
        ExprKind::Binary { operator: Operator::Add | Operator::Multiply | Operator::Subtract, left, right } => {
            is_fraction(left) || is_fraction(right)
        }
        ExprKind::Filter { input, filter }
            if spelling::filter_name(filter) == "round" && filter.arguments.is_empty() =>
        {
            is_fraction(input)
        }
        _ => false,
    }
}

/// The `list` that a task loops over is ordered against a number at `span`.
pub(crate) fn uncounted(list: &str, span: Option<Span>) -> Finding {
    let diagnostic =
        Diagnostic::warning(format!("the task loops over `{list}`, and a list cannot be ordered against a number"));
    RULE.finding(diagnostic.at(span).help(format!("count it: `{list} | length`")))
}
