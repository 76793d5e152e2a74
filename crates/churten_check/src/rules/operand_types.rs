use churten_source::Diagnostic;
use churten_template::Operator;
use churten_value::Type;

use super::Rule;
use crate::Finding;
use crate::infer::{Operand, types};

pub(super) const RULE: Rule = Rule {
    name: "operand-types",
    summary: "Arithmetic or ordering on types that do not allow it.",
    details: "A string is not added to a number or ordered against one, however much it looks like a number. \
        Multiplying such a string is no error but repeats it, so that is a warning.",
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
    let diagnostic = Diagnostic::error(message).at(right.span()).label(format!("this is {}", right.value.describe()));
    RULE.finding(right.value.explain(diagnostic).help("look in a list, or for a string in a string"))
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
    let diagnostic = diagnostic.at(blamed.span()).label(format!("this is {}", blamed.value.describe()));
    RULE.finding(other.value.explain(blamed.value.explain(diagnostic)).help(help))
}
