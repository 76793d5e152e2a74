//! `--extra-vars`.

use churten_loader::Loader;
use churten_playbook::split;
use churten_source::{Result, Source};
use churten_value::{Map, Text, Value};

use crate::flags::misuse;

/// All that the flags set, later ones over earlier ones.
pub fn load(arguments: &[String], loader: &Loader) -> Result<Map> {
    let mut vars = Map::new();
    for argument in arguments.iter().filter(|argument| !argument.is_empty()) {
        let more = match read(argument, loader)? {
            Value::Map(more) => more,
            other => {
                let name =
                    if argument.starts_with('@') { format!("'{argument}'") } else { "The argument of -e".into() };
                let message = format!("{name} does not hold a dictionary of variables");
                return Err(misuse(message).note(format!("it holds {}", other.describe())));
            }
        };
        loader.config().combine(&mut vars, &more);
    }
    Ok(vars)
}

fn read(argument: &str, loader: &Loader) -> Result<Value> {
    if let Some(file) = argument.strip_prefix('@') {
        return loader.load(&loader.config().expand_path(file));
    }
    if argument.starts_with(['/', '.']) {
        let message = format!("to read variables from the file '{argument}', put `@` before its name");
        return Err(misuse(message));
    }
    let text = from_flag("-e", argument);
    match text.span().filter(|_| argument.starts_with(['[', '{'])) {
        Some(span) => churten_yaml::load(span.source, true),
        None => split::key_values(&text, false).map(Value::from),
    }
}

/// The value of a flag as text that may be a template, and that errors can point into.
pub fn from_flag(flag: &str, value: &str) -> Text {
    let source = Source::named(format!("<CLI option '{flag}'>"), value).of_values().register();
    Text::from(value).trusted().at(source.span(0..value.len()))
}
