//! String methods that look for a part. Positions count characters.

use churten_value::Text;

use crate::limits::RENDER_SIZE;
use crate::{Argument, Error, Function, Result, Val};

type Bound = Option<i64>;

pub(super) fn methods() -> Vec<Function> {
    vec![
        Function::new("startswith(self, prefix, start, end)", "Whether it starts so.", |text, prefix, start, end| {
            has_affix(text, prefix, start, end, |text, prefix| text.starts_with(prefix))
        }),
        Function::new("endswith(self, suffix, start, end)", "Whether it ends so.", |text, suffix, start, end| {
            has_affix(text, suffix, start, end, |text, suffix| text.ends_with(suffix))
        }),
        Function::new("replace(self, old, new, count=-1)", "With one part replaced by another.", replace),
        Function::new(
            "find(self, sub, start, end)",
            "The first position of a part, or -1.",
            |text, part, start, end| position(text, part, start, end, false).unwrap_or(-1),
        ),
        Function::new(
            "rfind(self, sub, start, end)",
            "The last position of a part, or -1.",
            |text, part, start, end| position(text, part, start, end, true).unwrap_or(-1),
        ),
        Function::new("index(self, sub, start, end)", "The first position of a part.", |text, part, start, end| {
            position(text, part, start, end, false).ok_or_else(|| Error::new("substring not found"))
        }),
        Function::new("rindex(self, sub, start, end)", "The last position of a part.", |text, part, start, end| {
            position(text, part, start, end, true).ok_or_else(|| Error::new("substring not found"))
        }),
        Function::new(
            "count(self, sub, start, end)",
            "How often a part occurs.",
            |text: Text, part: Text, start, end| {
                window(&text, start, end).map_or(0, |(_, window)| window.matches(&*part).count())
            },
        ),
    ]
}

/// The text between two bounds, and the position that it starts at. `None` if they are the wrong way round.
fn window(text: &str, start: Bound, end: Bound) -> Option<(i64, &str)> {
    if start.is_none() && end.is_none() {
        return Some((0, text));
    }
    let length = text.chars().count() as i64;
    let absolute = |bound: i64| if bound < 0 { (bound + length).max(0) } else { bound };
    let (start, end) = (start.map_or(0, absolute), end.map_or(length, absolute).min(length));
    let offset = |position: i64| text.char_indices().nth(position as usize).map_or(text.len(), |(offset, _)| offset);
    (start <= end).then(|| (start, &text[offset(start)..offset(end)]))
}

fn position(text: Text, part: Text, start: Bound, end: Bound, from_the_right: bool) -> Option<i64> {
    let (start, window) = window(&text, start, end)?;
    let offset = if from_the_right { window.rfind(&*part) } else { window.find(&*part) }?;
    Some(start + window[..offset].chars().count() as i64)
}

fn has_affix(text: Text, affix: Val, start: Bound, end: Bound, has: fn(&str, &str) -> bool) -> Result<bool> {
    let window = window(&text, start, end);
    for affix in if let Val::Tuple(several) = &affix { several } else { std::slice::from_ref(&affix) } {
        let affix =
            Text::from_val(affix).map_err(|error| error.help("give one string, or a tuple: `('a', 'b')`").blame(1))?;
        if window.is_some_and(|(_, window)| has(window, &affix)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn replace(text: Text, old: Text, new: Text, count: i64) -> Result<String> {
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    if new.len() > old.len() {
        let growth = text.matches(&*old).take(count).count().saturating_mul(new.len() - old.len());
        RENDER_SIZE.check(text.len().saturating_add(growth))?;
    }
    Ok(text.replacen(&*old, &new, count))
}
