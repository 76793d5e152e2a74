//! The part of `ansible._protomatter`, ansible-core's own collection for debugging, that asks what is known about a
//! value. It has to be native, since only the value itself is handed to Python.

use churten_template::{Error, Function, Result, Val};
use churten_value::Text;

use crate::types;

pub fn filters() -> Vec<Function> {
    vec![
        Function::new("ansible._protomatter.origin(value)", "Where the value is written, if that is known.", origin),
        Function::new(
            "ansible._protomatter.apply_trust(value)",
            "Lets a string be evaluated, wherever it is from.",
            trust,
        )
        .returns(types::same),
    ]
}

pub fn tests() -> Vec<Function> {
    vec![Function::new(
        "ansible._protomatter.tagged_with(value, tag_name)",
        "It has an `Origin`, is `TrustedAsTemplate`, or is a `VaultedValue`.",
        is_tagged_with,
    )]
}

fn origin(value: Val) -> Option<String> {
    let span = value.span()?;
    let (path, place) = (span.path().display(), span.position());
    Some(if span.source.get().is_file() { format!("{path}:{}:{}", place.line, place.column) } else { path.to_string() })
}

fn trust(value: Val) -> Val {
    if let Val::Str(text) = value { text.trusted().into() } else { value }
}

fn is_tagged_with(value: Val, tag: Text) -> Result<bool> {
    match tag.as_str() {
        "Origin" => Ok(value.span().is_some()),
        "TrustedAsTemplate" => Ok(value.as_text().is_some_and(Text::is_trusted)),
        "VaultedValue" => Ok(value.encrypted().is_some()),
        _ => Err(Error::new(format!("Unknown tag name '{tag}'."))),
    }
}
