//! The keys in `table[key]` that the table cannot have.

use churten_source::Diagnostic;
use churten_template::syntax::ExprKind;
use churten_value::{Type, Value};

use super::{RULE, listing};
use crate::model::finding::Finding;
use crate::model::inferred::{Form, Inferred};
use crate::model::operand::Operand;
use crate::model::spelling;

/// A `key` of which only the type matters. `of_table` is the table's type, as far as a finding may rest on it.
pub(crate) fn of_other_kind(table: &Inferred, of_table: &Type, key: &Operand) -> Option<Finding> {
    // A constant key is judged as any member is.
    if matches!(key.expr.kind, ExprKind::Literal(_)) {
        return None;
    }
    let keys = if matches!(table.form, Form::Typed(_)) { Vec::new() } else { table.keys() };
    let are_all = |test: fn(&Value) -> bool| !keys.is_empty() && keys.iter().all(test);
    let is_lowered = spelling::filtered_by(key.expr, "lower").is_some();
    let (message, help) = match key.value.outer_type() {
        Type::List(_) | Type::Map(_) if key.value.origin.is_some() || spelling::name(key.expr).is_some() => {
            (format!("{} cannot be a key", key.value.kind()), "pick one of its members")
        }
        Type::Str if matches!(of_table, Type::List(_)) && key.value.as_known().is_none() => {
            ("a list has no keys, and this is a string".to_owned(), "convert it with `int`, if it is a position")
        }
        Type::Str if are_all(Value::is_number) => {
            ("this is a string, and all the keys are numbers".to_owned(), "put the keys in quotes")
        }
        Type::Int if are_all(|key| key.as_str().is_some()) => {
            ("this is a number, and all the keys are strings".to_owned(), "convert it with `string`")
        }
        _ if is_lowered && are_all(|key| key.to_text().contains(char::is_uppercase)) => {
            ("this has no capitals, and all the keys have some".to_owned(), "remove `lower`")
        }
        _ => return None,
    };
    Some(RULE.finding(table.explain(key.blame(Diagnostic::warning(message))).help(help)))
}

/// A default that is no key of the `table` which it picks from, as when a version is raised without its checksum.
pub(crate) fn of_default(table: &Inferred, key: &Operand) -> Finding {
    let keys = Vec::from_iter(table.keys().iter().map(Value::to_text));
    let diagnostic =
        table.explain(key.blame(Diagnostic::warning("by its default this is a key that the dictionary lacks")));
    RULE.finding(diagnostic.help(format!("it has {}", listing(&keys))))
}
