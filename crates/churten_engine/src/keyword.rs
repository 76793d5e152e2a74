//! Reading keywords: rendered, and converted to the type that each one has.

use churten_playbook::{Keyword, Keywords};
use churten_source::{Diagnostic, Result, Span};
use churten_template::Templar;
use churten_value::{Text, Value};

pub(crate) trait KeywordType: Sized {
    const NAME: &str;

    fn convert(value: &Value) -> Option<Self>;
}

impl KeywordType for bool {
    const NAME: &str = "bool";

    fn convert(value: &Value) -> Option<Self> {
        value.to_switch()
    }
}

impl KeywordType for f64 {
    const NAME: &str = "float";

    fn convert(value: &Value) -> Option<Self> {
        value.to_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
    }
}

impl KeywordType for i64 {
    const NAME: &str = "int";

    fn convert(value: &Value) -> Option<Self> {
        value.as_int().or_else(|| f64::convert(value).filter(|number| number.fract() == 0.0).map(|whole| whole as i64))
    }
}

impl KeywordType for Text {
    const NAME: &str = "string";

    fn convert(value: &Value) -> Option<Self> {
        Some(value.to_text())
    }
}

impl KeywordType for Value {
    const NAME: &str = "any";

    fn convert(value: &Value) -> Option<Self> {
        Some(value.clone())
    }
}

/// The first of `values` that is not `omit`, unless that is null.
pub(crate) fn read<'a, T: KeywordType>(
    templar: &Templar,
    name: &str,
    values: impl IntoIterator<Item = &'a Value>,
) -> Result<Option<T>> {
    for written in values {
        let blame =
            |error: Diagnostic| error.at(written.span()).context(format_args!("Error processing keyword '{name}'"));
        let Some(value) = templar.template(written).map_err(blame)? else { continue };
        if value.is_none() {
            break;
        }
        let refusal = || {
            // What is written as the keyword is in the quoted line anyway. What a template gave may be a secret.
            let is_written = written.is_plain() && written.span().is_none_or(Span::is_quotable);
            let shown = if is_written { value.repr() } else { format!("of type '{}'", value.type_name()) };
            // Upstream's `loop-validation` target matches on these words.
            Diagnostic::error(format!("The value {shown} could not be converted to '{}'.", T::NAME))
        };
        return T::convert(&value)
            .map(Some)
            .ok_or_else(|| blame(refusal().label(format!("this is {}", value.describe()))));
    }
    Ok(None)
}

pub(crate) fn inherited<T: KeywordType>(templar: &Templar, keywords: &Keywords, keyword: Keyword) -> Result<Option<T>> {
    read(templar, keyword.name(), keywords.get(keyword))
}

/// The first of `conditions` that does not hold.
pub(crate) fn first_false<'a>(templar: &Templar, conditions: &'a [Value]) -> Result<Option<&'a Value>> {
    for condition in conditions {
        if !templar.condition(condition)? {
            return Ok(Some(condition));
        }
    }
    Ok(None)
}

pub(crate) fn all_hold(templar: &Templar, conditions: &[Value]) -> Result<bool> {
    Ok(first_false(templar, conditions)?.is_none())
}
