//! String methods that pad, format and translate.

use churten_value::Text;

use crate::limits::RENDER_SIZE;
use crate::{Args, Argument, DictRef, Error, Function, Keywords, Rest, Result, Val, format};

pub(super) fn methods() -> Vec<Function> {
    vec![
        Function::new(
            "format(self, *values, **named)",
            "Fill in the `{}` fields.",
            |text: Text, values: Rest, named: Keywords| {
                format::braces(&text, Args { positional: &values, keywords: &named })
            },
        ),
        Function::new(
            "format_map(self, mapping)",
            "Fill in the named fields from a dictionary.",
            |text: Text, mapping: Val| {
                format::braces(&text, Args { positional: &[], keywords: &Keywords::from_val(&mapping)? })
            },
        ),
        Function::new("ljust(self, width, fillchar=' ')", "Padded on the right.", |text, width, fill| {
            pad(text, width, fill, |_| 0)
        }),
        Function::new("rjust(self, width, fillchar=' ')", "Padded on the left.", |text, width, fill| {
            pad(text, width, fill, |missing| missing)
        }),
        Function::new("center(self, width, fillchar=' ')", "Padded on both sides.", |text, width: i64, fill| {
            pad(text, width, fill, |missing| missing / 2 + (missing & width as usize & 1))
        }),
        Function::new("zfill(self, width)", "Padded with zeros, after any sign.", zero_fill),
        Function::new("expandtabs(self, tabsize=8)", "With spaces for tabs.", expand_tabs),
        Function::new("encode(self, encoding='utf-8', errors='strict')", "As bytes.", super::bytes::encode),
        Function::new("maketrans(self, x, y, z)", "A table for `translate`.", make_table),
        Function::new("translate(self, table)", "With characters replaced by a table.", translate),
    ]
}

/// `on_left` says how much of the padding goes before the text.
fn pad(text: Text, width: i64, fill: Text, on_left: impl Fn(usize) -> usize) -> Result<String> {
    if fill.chars().count() != 1 {
        return Err(Error::new("The fill character must be exactly one character long").blame(2));
    }
    let missing = usize::try_from(width).unwrap_or(0).saturating_sub(text.chars().count());
    RENDER_SIZE.check(missing.saturating_mul(fill.len()))?;
    Ok(fill.repeat(on_left(missing)) + &text + &fill.repeat(missing - on_left(missing)))
}

fn zero_fill(text: Text, width: i64) -> Result<String> {
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    Ok(sign.to_owned() + &pad(digits.into(), width.saturating_sub(sign.len() as i64), "0".into(), |missing| missing)?)
}

fn expand_tabs(text: Text, size: i64) -> Result<String> {
    let size = usize::try_from(size).unwrap_or(0);
    let (mut expanded, mut column) = (String::new(), 0usize);
    for c in text.chars() {
        if c != '\t' {
            expanded.push(c);
            column = if matches!(c, '\n' | '\r') { 0 } else { column + 1 };
        } else if size > 0 {
            RENDER_SIZE.check(expanded.len().saturating_add(size))?;
            expanded.extend(std::iter::repeat_n(' ', size - column % size));
            column = 0;
        }
    }
    Ok(expanded)
}

fn code(c: char) -> Val {
    u32::from(c).into()
}

fn make_table(_: Text, from: Val, to: Option<Text>, dropped: Option<Text>) -> Result<Val> {
    let Some(to) = to else {
        let entry = |(key, value): (Val, Val)| match key.as_str().map(str::parse::<char>) {
            Some(Ok(only)) => Ok((code(only), value)),
            _ => i64::from_val(&key).map(|_| (key, value)),
        };
        return Val::dict(DictRef::from_val(&from)?.items()?.into_iter().map(entry).collect::<Result<Vec<_>>>()?);
    };
    let from = Text::from_val(&from)?;
    if from.chars().count() != to.chars().count() {
        return Err(Error::new("the first two maketrans arguments must have equal length"));
    }
    let dropped = dropped.unwrap_or_default();
    Val::dict(from.chars().map(code).zip(to.chars().map(code)).chain(dropped.chars().map(|c| (code(c), Val::None))))
}

fn translate(text: Text, table: DictRef) -> Result<String> {
    let mut translated = String::new();
    for c in text.chars() {
        match table.get(&code(c))? {
            None => translated.push(c),
            Some(Val::None) => {}
            Some(replacement @ Val::Str(_)) => replacement.write_text(&mut translated)?,
            Some(other) => translated.push(format::character(&other)?),
        }
    }
    Ok(translated)
}
