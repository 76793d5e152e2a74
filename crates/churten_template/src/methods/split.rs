//! String methods that cut and join.

use churten_pystd::text::{is_space, splitlines};
use churten_value::Text;

use crate::limits::{ITEMS, RENDER_SIZE};
use crate::{Error, Function, Result, Val};

pub(super) fn methods() -> Vec<Function> {
    vec![
        Function::new("split(self, sep, maxsplit=-1)", "Cut at a separator, or at white space.", split),
        Function::new("rsplit(self, sep, maxsplit=-1)", "Like `split`, counting from the right.", rsplit),
        Function::new("splitlines(self, keepends=false)", "Cut into lines.", |text: Text, keep_ends: bool| {
            pieces(splitlines(&text, keep_ends))
        }),
        Function::new("join(self, items)", "Join strings with this one between them.", join),
        Function::new(
            "strip(self, chars)",
            "Without these characters, or white space, at the ends.",
            |text: Text, chars| Text::from(text.trim_matches(among(chars))),
        ),
        Function::new("lstrip(self, chars)", "Like `strip`, at the start only.", |text: Text, chars| {
            Text::from(text.trim_start_matches(among(chars)))
        }),
        Function::new("rstrip(self, chars)", "Like `strip`, at the end only.", |text: Text, chars| {
            Text::from(text.trim_end_matches(among(chars)))
        }),
        Function::new("partition(self, sep)", "Cut in three at the first separator.", |text: Text, separator: Text| {
            let parts = text.split_once(not_empty(&separator)?).map(|(before, after)| [before, &separator, after]);
            Ok::<_, Error>(triple(parts.unwrap_or([&text, "", ""])))
        }),
        Function::new("rpartition(self, sep)", "Cut in three at the last separator.", |text: Text, separator: Text| {
            let parts = text.rsplit_once(not_empty(&separator)?).map(|(before, after)| [before, &separator, after]);
            Ok::<_, Error>(triple(parts.unwrap_or(["", "", &text])))
        }),
        Function::new("removeprefix(self, prefix)", "Without this start.", |text: Text, prefix: Text| {
            Text::from(text.strip_prefix(&*prefix).unwrap_or(&text))
        }),
        Function::new("removesuffix(self, suffix)", "Without this end.", |text: Text, suffix: Text| {
            Text::from(text.strip_suffix(&*suffix).unwrap_or(&text))
        }),
    ]
}

fn among(chars: Option<Text>) -> impl Fn(char) -> bool {
    move |c| chars.as_ref().map_or_else(|| is_space(c), |chars| chars.contains(c))
}

fn not_empty(separator: &str) -> Result<&str> {
    if separator.is_empty() { Err(Error::new("empty separator")) } else { Ok(separator) }
}

fn triple(parts: [&str; 3]) -> Val {
    Val::tuple(parts.map(Val::from).into())
}

fn pieces<'a>(pieces: impl Iterator<Item = &'a str>) -> Result<Vec<Text>> {
    let pieces: Vec<&str> = pieces.take(ITEMS.get().saturating_add(1)).collect();
    ITEMS.check(pieces.len())?;
    Ok(pieces.into_iter().map(Text::from).collect())
}

fn most_pieces(most_cuts: i64) -> usize {
    usize::try_from(most_cuts).map_or(usize::MAX, |cuts| cuts + 1)
}

fn split(text: Text, separator: Option<Text>, most_cuts: i64) -> Result<Vec<Text>> {
    match separator {
        Some(separator) => pieces(text.splitn(most_pieces(most_cuts), not_empty(&separator)?)),
        None => pieces(words(
            &text,
            most_pieces(most_cuts),
            |rest| rest.trim_start_matches(is_space),
            |rest| rest.split_once(is_space),
        )),
    }
}

fn rsplit(text: Text, separator: Option<Text>, most_cuts: i64) -> Result<Vec<Text>> {
    let mut pieces = match separator {
        Some(separator) => pieces(text.rsplitn(most_pieces(most_cuts), not_empty(&separator)?)),
        None => pieces(words(
            &text,
            most_pieces(most_cuts),
            |rest| rest.trim_end_matches(is_space),
            |rest| rest.rsplit_once(is_space).map(|(rest, word)| (word, rest)),
        )),
    }?;
    pieces.reverse();
    Ok(pieces)
}

/// At most `most` words from one end; the last has all that is left. `cut` gives a word and the rest.
fn words(
    mut rest: &str,
    most: usize,
    trim: fn(&str) -> &str,
    cut: fn(&str) -> Option<(&str, &str)>,
) -> impl Iterator<Item = &str> {
    (0..most).rev().map_while(move |to_come| {
        let trimmed = trim(rest);
        let word;
        (word, rest) = cut(trimmed).filter(|_| to_come > 0).unwrap_or((trimmed, ""));
        (!word.is_empty()).then_some(word)
    })
}

fn join(separator: Text, items: Val) -> Result<String> {
    let mut joined = String::new();
    for (index, item) in items.to_vec().map_err(|error| error.blame(1))?.iter().enumerate() {
        let Val::Str(text) = item else {
            let error = Error::new(format!("sequence item {index}: expected str instance, {} found", item.type_name()));
            return Err(error.help("the `join` filter takes items of any type").blame(1));
        };
        let separator = if index == 0 { "" } else { &separator };
        RENDER_SIZE.check(joined.len() + separator.len() + text.len())?;
        joined.extend([separator, text]);
    }
    Ok(joined)
}
