use churten_source::{Diagnostic, Span};
use churten_value::{Text, Type};

use super::Rule;
use crate::Finding;
use crate::infer::{Inferred, Operand, types};

pub(super) const RULE: Rule = Rule {
    name: "loop-input",
    summary: "A loop over something that is not a list.",
    details: "`loop` needs a list and `with_dict` a dictionary. A bare name is a string, not the variable of that \
        name, so `with_items: packages` runs once, with the word. `--fix` adds the braces where the name is that \
        of a list.",
    mistake: r#"- debug: {msg: "{{ item }}"}
  loop: channels
  vars: {channels: [stable, testing]}"#,
    fixed: r#"- debug: {msg: "{{ item }}"}
  loop: "{{ channels }}"
  vars: {channels: [stable, testing]}"#,
};

/// The value of a task's `keyword`, whose type is `of`.
pub(crate) fn of_task(keyword: &str, value: &Inferred, of: &Type, span: Option<Span>) -> Option<Finding> {
    let (list, map) = (Type::list(Type::Any), Type::map(Type::Any));
    let (needs, fits) = if keyword == "loop" { ("a list", list) } else { ("a dictionary", list.or(map)) };
    let help = match of {
        _ if types::may_fit(of, &fits) => return None,
        Type::Map(_) => "loop over `… | dict2items`",
        Type::Str => "split it, as in `… | split(',')`, or put it in a list",
        _ => "put it in a list, or count with `range(…) | list`",
    };
    let diagnostic = Diagnostic::error(format!("`{keyword}` needs {needs}, not {}", value.kind())).at(span);
    Some(RULE.finding(value.explain(diagnostic.label(format!("this is {}", value.describe()))).help(help)))
}

/// A loop over the name of a list or map, where its value was meant.
pub(crate) fn bare_name(keyword: &str, name: &Text, variable: &Inferred) -> Option<Finding> {
    let span = name.span().filter(|_| matches!(variable.outer_type(), Type::List(_) | Type::Map(_)))?;
    let braced = format!("\"{{{{ {name} }}}}\"");
    let diagnostic =
        Diagnostic::error(format!("`{keyword}` is given the string \"{name}\", not the variable")).at(span);
    let finding = RULE.finding(diagnostic.help(format!("write `{braced}`")));
    Some(if matches!(variable.outer_type(), Type::List(_)) { finding.fixed_by(span, name, braced) } else { finding })
}

/// What a template's `for` runs over.
pub(crate) fn in_template(items: &Operand) -> Option<Finding> {
    let is_written_string =
        items.value.written.is_some() && items.value.as_str().is_some_and(|text| text.chars().count() > 1);
    let is_output = items.value.registration().is_some() && items.value.outer_type() == Type::Str;
    let diagnostic = match items.value.outer_type() {
        Type::Int | Type::Float | Type::Bool | Type::None => {
            Diagnostic::error(format!("cannot loop over {}", items.value.kind()))
        }
        _ if is_written_string || is_output => {
            Diagnostic::warning("this loops over the characters of a string").help("make it a list, or split it")
        }
        _ => return None,
    };
    Some(
        RULE.finding(
            items.value.explain(diagnostic.at(items.span()).label(format!("this is {}", items.value.describe()))),
        ),
    )
}
