use churten_source::Diagnostic;
use churten_value::Type;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::operand::Operand;
use crate::model::types;

pub(super) const RULE: Rule = Rule {
    name: "never-equal",
    summary: "A comparison of a string with another type, which it never equals.",
    details: "`\"0\" == 0` is false, without any error. Command output and facts such as \
        `ansible_distribution_major_version` are strings, and `rc` is an integer.",
    mistake: "- command: nproc
  register: cores
- debug: {msg: one core}
  when: cores.stdout == 1",
    fixed: "- command: nproc
  register: cores
- debug: {msg: one core}
  when: cores.stdout | int == 1",
};

pub(crate) fn check(left: &Operand, right: &Operand) -> Option<Finding> {
    let (text, other) = if left.value.outer_type() == Type::Str { (left, right) } else { (right, left) };
    if other.value.registration().is_some() && matches!(other.value.outer_type(), Type::List(_) | Type::Map(_)) {
        let diagnostic = Diagnostic::warning(format!("a string never equals {}", other.value.kind()));
        let finding = || RULE.finding(other.blame(diagnostic).help("compare one of its members, such as `stdout`"));
        return (text.value.outer_type() == Type::Str).then(finding);
    }
    let other_type = other.value.outer_type();
    // `size == "auto"` asks which of two kinds a variable holds, so a string must look like the other kind.
    let resembles = |test: fn(&churten_value::Value) -> bool| text.value.as_known().is_none_or(test);
    let is_written_out = other.value.written.is_some() && !other.value.is_assumed;
    let conversion = match other_type {
        _ if text.value.outer_type() != Type::Str => return None,
        Type::Bool
            if (text.value.origin.is_some() || is_written_out) && resembles(|value| value.to_switch().is_some()) =>
        {
            "bool"
        }
        Type::Int if resembles(|value| value.to_string().trim().parse::<i64>().is_ok()) => "int",
        _ if types::is_number(&other_type) && resembles(|value| value.to_string().trim().parse::<f64>().is_ok()) => {
            "float"
        }
        _ => return None,
    };
    let (blamed, help) = match text.value.origin {
        None if text.value.as_known().is_some() => (other, format!("drop the quotes in {}", text.text())),
        _ => (text, format!("convert it: `{} | {conversion}`", text.text())),
    };
    let diagnostic = Diagnostic::warning(format!("a string never equals {}", other.value.kind()));
    Some(RULE.finding(blamed.blame(diagnostic).help(help)))
}

/// `text in result`, which looks among the keys where the output was meant.
pub(crate) fn among_keys(text: &Operand, result: &Operand) -> Option<Finding> {
    let (keys, name) = (result.value.registration().map(|_| result.value.keys())?, text.value.as_known()?);
    (keys.contains(&"stdout".into()) && keys.contains(&"cmd".into()) && !keys.contains(name)).then(|| {
        let diagnostic = Diagnostic::warning(format!("this looks for {} among the keys of a result", text.text()));
        RULE.finding(result.blame(diagnostic).help(format!("look in `{}.stdout`", result.text())))
    })
}
