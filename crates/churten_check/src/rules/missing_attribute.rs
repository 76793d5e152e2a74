use churten_source::Diagnostic;
use churten_value::{Text, Type};

use super::{Rule, one_slip_from, severity};
use crate::Finding;
use crate::infer::{Form, Inferred, Place, Reach};

pub(super) const RULE: Rule = Rule {
    name: "missing-attribute",
    summary: "An attribute or key that the value does not have.",
    details: "The shape of a registered result is that of its module, and after a loop it has `results` instead. A \
        dictionary that users may override, such as a role's default, may gain keys, so there only a name one \
        slip away from a known key is reported. An attribute behind `default` or `is defined` is never a \
        finding.",
    mistake: r#"- command: uptime
  register: load
- debug: {msg: "{{ load.output }}"}"#,
    fixed: r#"- command: uptime
  register: load
- debug: {msg: "{{ load.stdout }}"}"#,
};

/// `object` has no `name`, which is needed at `place`.
pub(crate) fn check(object: &Inferred, name: &str, place: &Place, reach: Reach) -> Option<Finding> {
    let keys = &object.keys();
    let is_map = matches!(object.outer_type(), Type::Map(_));
    let is_slip = one_slip_from(name, keys.iter().map(Text::as_str)).is_some();
    let is_certain = match object.form {
        _ if is_map && object.is_assumed && is_slip => false,
        _ if is_map && object.is_assumed => return None,
        Form::Typed(_) => true,
        _ if is_slip || !is_map || reach == Reach::Certain => true,
        _ => return None,
    };
    let looped = object.registration().is_some_and(|task| task.has_loop) && keys.iter().any(|key| key == "results");
    let subject = if is_map && object.registration().is_some() { "this result".to_owned() } else { object.describe() };
    let diagnostic = object.explain(
        Diagnostic::new(severity(is_certain), format!("{subject} has no attribute `{name}`")).at(place.span()),
    );
    let diagnostic = match object.outer_type() {
        _ if looped => diagnostic.help(format!("each item has its own result: `….results | map(attribute='{name}')`")),
        Type::List(_) => diagnostic.help(format!("pick an item, or take it from each with `map(attribute='{name}')`")),
        Type::Map(_) => diagnostic.help(format!("it has {}", listing(keys))),
        _ => diagnostic,
    };
    Some(RULE.finding(if looped && !is_slip { diagnostic } else { diagnostic.suggest(name, keys) }))
}

fn listing(keys: &[Text]) -> String {
    const MOST: usize = 8;
    let shown: Vec<String> = keys.iter().take(MOST).map(|key| format!("`{key}`")).collect();
    match keys.len() {
        0 => "no keys".to_owned(),
        1..=MOST => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - MOST),
    }
}
