//! Changing the letters of a string.

use churten_pystd::{shlex, text};
use churten_template::{Error, Function, Keywords, ListRef, Operator, Rest, Result, Stringified, Templar, Val};
use churten_value::{Text, Type};

use crate::{string_method, types};

pub fn family() -> Vec<Function> {
    vec![
        Function::new("upper(s)", "The text in upper case.", |text: Stringified| text.to_uppercase()),
        Function::new("lower(s)", "The text in lower case.", |text: Stringified| text.to_lowercase()),
        Function::new("capitalize(s)", "The text with only its first letter in upper case.", capitalize),
        Function::new("title(s)", "The text with the first letter of each word in upper case.", title),
        Function::new("trim(value, chars)", "The text without white space, or other characters, at its ends.", trim),
        Function::new("replace(s, old, new, count)", "The text with `old` replaced by `new`.", replace),
        Function::new("format(value, *args, **kwargs)", "The arguments filled into a `%s` format.", format)
            .returns(types::string),
        Function::new("split(value, sep, maxsplit=-1)", "The parts between separators, or the words.", split)
            .returns(types::strings),
        Function::new("quote(a)", "The text as one word for a shell.", quote),
        Function::new("wordcount(s)", "The number of words.", wordcount).returns(|_| Type::Int),
    ]
}

fn capitalize(templar: &Templar, text: Stringified) -> Result<Text> {
    string_method(templar, text.0, "capitalize", &[])
}

/// Unlike Python's method, this starts no word after an apostrophe or an underscore.
fn title(text: Stringified) -> String {
    let words = text.split_inclusive(|letter| text::is_space(letter) || "-({[<".contains(letter));
    let parts = words.map(|word| word.split_at(word.ceil_char_boundary(1)));
    parts.map(|(first, rest)| first.to_uppercase() + &rest.to_lowercase()).collect()
}

fn trim(text: Stringified, letters: Option<Text>) -> Text {
    match letters {
        Some(letters) => text.trim_matches(|letter| letters.contains(letter)).into(),
        None => text::strip(&text).into(),
    }
}

fn replace(
    templar: &Templar,
    text: Stringified,
    old: Stringified,
    new: Stringified,
    count: Option<i64>,
) -> Result<Text> {
    string_method(templar, text.0, "replace", &[old.0.into(), new.0.into(), count.unwrap_or(-1).into()])
}

fn format(format: Stringified, positional: Rest, named: Keywords) -> Result<Val> {
    let arguments = match (positional.is_empty(), named.is_empty()) {
        (_, true) => Val::tuple(positional.0),
        (true, false) => Val::dict(named.0.into_iter().map(|(name, value)| (name.into(), value)))?,
        (false, false) => return Err(Error::new("can't handle positional and keyword arguments at the same time")),
    };
    Val::Str(format.0).binary(Operator::Modulo, &arguments)
}

fn split(templar: &Templar, text: Text, separator: Option<Text>, most: i64) -> Result<ListRef> {
    string_method(templar, text, "split", &[separator.into(), most.into()])
}

fn quote(text: Option<Stringified>) -> String {
    shlex::quote(text.as_deref().unwrap_or_default()).into_owned()
}

fn wordcount(text: Stringified) -> usize {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty()).count()
}
