//! The values that break the format of the file that they are printed into.

use churten_source::Diagnostic;
use churten_template::syntax::{Expr, ExprKind};
use churten_value::{Type, Value};

use super::RULE;
use crate::model::files::has_any_extension;
use crate::model::finding::Finding;
use crate::model::operand::Operand;
use crate::model::spelling;
use crate::model::statements::Surroundings;

type Fault = (&'static str, String);

/// What a template file prints.
pub(crate) fn check(printed: &Operand, Surroundings { before, after }: Surroundings) -> Option<Finding> {
    let file = printed.source.span()?.path();
    let (before, after) = (before.rsplit_once('\n')?.1, after.lines().next().unwrap_or_default().trim_end());
    let (message, help) = match before.trim() {
        _ if has_any_extension(file, &["yaml", "yml"]) => as_block(printed, before)?,
        key if (has_any_extension(file, &["json"]) || printed.source.starts_with("{\n")) && key.starts_with('"') => {
            match after.trim_end_matches(',') {
                "" if key.ends_with("\":") => as_bare_word(printed)?,
                "\"" if key.ends_with(": \"") => as_quoted(printed)?,
                _ => return None,
            }
        }
        key if has_any_extension(file, &["hcl", "toml"])
            && key.ends_with('=')
            && !key.starts_with(['#', '/'])
            && after.is_empty() =>
        {
            as_switch(printed).or_else(|| as_bare_word(printed))?
        }
        _ => return None,
    };
    Some(
        RULE.finding(printed.blame(Diagnostic::warning(message)).help(help))
            .caused_by(format!("{message} {}", file.display())),
    )
}

fn texts<'a>(printed: &'a Operand) -> impl Iterator<Item = &'a str> {
    printed.value.as_known().into_iter().chain(printed.value.candidates()).filter_map(Value::as_str)
}

fn as_bare_word(printed: &Operand) -> Option<Fault> {
    let is_word = |text: &str| {
        text.starts_with(|first: char| first.is_alphabetic() || first == '/')
            && !["false", "null", "true"].contains(&text.trim())
    };
    let is_address = |text: &str| text.parse::<std::net::Ipv4Addr>().is_ok();
    texts(printed).any(|text| is_word(text) || is_address(text)).then(|| {
        (
            "this string is printed without the quotes that the file's format needs",
            format!("write `{} | to_json`", printed.text()),
        )
    })
}

fn as_quoted(printed: &Operand) -> Option<Fault> {
    spelling::filtered_by(printed.expr, "to_json")?;
    texts(printed)
        .any(|text| text.contains('"'))
        .then(|| ("`to_json` brings quotes of its own", "remove those around it".to_owned()))
}

fn as_switch(printed: &Operand) -> Option<Fault> {
    (printed.value.outer_type() == Type::Bool).then(|| {
        (
            "a boolean is printed with a capital, which the file's format does not take",
            format!("write `{} | lower`", printed.text()),
        )
    })
}

/// Only the first line of what `to_nice_yaml` gives starts after the text `before` it.
fn as_block(printed: &Operand, before: &str) -> Option<Fault> {
    let mut expr = printed.expr;
    let mut indentation = 0;
    while let ExprKind::Filter { input, filter } = &expr.kind {
        match spelling::filter_name(filter) {
            "trim" => {}
            "indent" => indentation += width(&filter.arguments.iter().collect::<Vec<_>>())?,
            "to_nice_yaml" => break,
            _ => return None,
        }
        expr = input;
    }
    spelling::filtered_by(expr, "to_nice_yaml")?;
    let is_aligned = usize::try_from(indentation) == Ok(before.len());
    (before.chars().all(|sign| sign == ' ') && !is_aligned).then(|| {
        (
            "the lines of this block are not indented as far as its first",
            format!("end it with `| indent({})`", before.len()),
        )
    })
}

/// That of an `indent` with these arguments, unless it indents the first line too.
fn width(arguments: &[&Expr]) -> Option<i64> {
    match arguments {
        [] => Some(4),
        [Expr { kind: ExprKind::Literal(width), .. }] => width.as_int(),
        _ => None,
    }
}
