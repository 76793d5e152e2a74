//! Names with ranges: `web[01:20]`, `db-[a:f]`, `10.0.[0:8:2].1`.

use churten_source::{Category, Diagnostic, Result};

use crate::edit::HOSTS;

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// Every name that `pattern` stands for, the last range counting fastest.
///
/// An error that is not of [`Category::Parse`] means that the brackets may be something other than a range.
pub(crate) fn expand(pattern: &str) -> Result<Vec<String>> {
    let mut names = vec![String::new()];
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('[') {
        let (range, after) = after.split_once(']').ok_or_else(|| invalid("a host range lacks its `]`"))?;
        let items = items(range)?;
        check_count(names.len().saturating_mul(items.len()))?;
        names = names.iter().flat_map(|name| items.iter().map(move |item| format!("{name}{before}{item}"))).collect();
        rest = after;
    }
    names.iter_mut().for_each(|name| name.push_str(rest));
    Ok(names)
}

fn items(range: &str) -> Result<Vec<String>> {
    let (first, last, step) = match range.split(':').collect::<Vec<_>>()[..] {
        [first, last] => (first, last, "1"),
        [first, last, step] => (first, last, step),
        _ => return Err(Diagnostic::error("a range of hosts is written [first:last] or [first:last:step]")),
    };
    if last.is_empty() {
        return Err(Diagnostic::error("host range must specify end value"));
    }
    let first = if first.is_empty() { "0" } else { first };
    let width = if first.starts_with('0') && first.len() > 1 { first.len() } else { 0 };
    if width != 0 && width != last.len() {
        return Err(Diagnostic::error(
            "a range of hosts with leading zeros needs both ends of one width, as in [01:10]",
        ));
    }
    let step: usize =
        step.parse().ok().filter(|&step| step > 0).ok_or_else(|| invalid("a range's step must be 1 or more"))?;
    if let (Some(first), Some(last)) = (LETTERS.find(first), LETTERS.find(last)) {
        if first > last {
            return Err(Diagnostic::error("host range must have begin <= end"));
        }
        return Ok(LETTERS[first..=last].chars().step_by(step).map(String::from).collect());
    }
    let (Ok(first), Ok(last)) = (first.parse::<usize>(), last.parse::<usize>()) else {
        return Err(invalid(format!("the range [{range}] is neither of two numbers nor of two letters")));
    };
    check_count(last.saturating_sub(first) / step)?;
    Ok((first..=last).step_by(step).map(|number| format!("{number:0width$}")).collect())
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::parse_error(message).help("a range looks like [01:20], [a:f] or [0:8:2]")
}

fn check_count(count: usize) -> Result<()> {
    HOSTS.check(count).map_err(|error| error.category(Category::Parse))
}
