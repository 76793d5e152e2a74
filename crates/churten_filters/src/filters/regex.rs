//! Python's regular expressions. Patterns are compiled once for the process.

use churten_pystd::re::{self, Flags, Match, Regex};
use churten_template::limits::{ITEMS, RENDER_SIZE};
use churten_template::{Error, Function, Keywords, ListRef, Rest, Result, Stringified, Val};
use churten_value::{Text, Type};

use crate::{failure, types};

pub fn family() -> Vec<Function> {
    vec![
        Function::new(
            "regex_replace(value, pattern='', replacement='', ignorecase=false, multiline=false, count=0, mandatory_count=0)",
            "The text with each match, or the first `count`, replaced. The replacement may use `\\1` and `\\g<name>`.",
            replace,
        ),
        Function::new(
            "regex_search(value, regex, *groups, ignorecase=false, multiline=false, **kwargs)",
            "The first match, or a list of the groups named as `\\1` or `\\g<name>`. Null if nothing matches.",
            search,
        )
        .returns(|given| Type::None.or(if given.len() > 2 { types::any_list() } else { Type::Str })),
        Function::new(
            "regex_findall(value, regex, multiline=false, ignorecase=false)",
            "All matches, or their groups if the pattern has any.",
            find_all,
        ),
        Function::new(
            "regex_escape(string, re_type='python')",
            "A pattern that matches just this text, for `python`, `posix_basic` or `posix_extended`.",
            escape,
        ),
    ]
}

/// `pattern` is the first argument after the input.
pub(crate) fn compile(pattern: &str, ignore_case: bool, multiline: bool) -> Result<Regex> {
    let flags = Flags::IGNORECASE.when(ignore_case) | Flags::MULTILINE.when(multiline);
    re::compile(pattern, flags).map_err(|error| failure(error).blame(1))
}

fn replace(
    text: Stringified,
    pattern: Text,
    replacement: Text,
    ignore_case: bool,
    multiline: bool,
    count: i64,
    expected: i64,
) -> Result<String> {
    let regex = compile(&pattern, ignore_case, multiline)?;
    let replacement = re::Replacement::parse(&replacement, &regex).map_err(|error| failure(error).blame(2))?;
    let Ok(count) = usize::try_from(count) else { return Ok(text.to_string()) };
    let append = |found: &Match, output: &mut String| {
        if output.len() <= RENDER_SIZE.get() {
            replacement.append(found, output);
        }
    };
    let (output, made) = regex.sub_with(&text, count, append).map_err(failure)?;
    RENDER_SIZE.check(output.len())?;
    if expected != 0 && expected != made as i64 {
        return Err(Error::new(format!("the pattern should match {expected} times, but matches {made} times")));
    }
    Ok(output)
}

fn search(
    text: Stringified,
    pattern: Text,
    groups: Rest,
    ignore_case: bool,
    multiline: bool,
    unused: Keywords,
) -> Result<Val> {
    super::layout::warn_of_unused("regex_search", &unused);
    let regex = compile(&pattern, ignore_case, multiline)?;
    let groups = groups.iter().map(|reference| group_number(&regex, reference)).collect::<Result<Vec<_>>>()?;
    let Some(found) = regex.search(&text).map_err(failure)? else { return Ok(Val::None) };
    if groups.is_empty() {
        return Ok(found.as_str().into());
    }
    groups.into_iter().map(|group| Ok(found.group(group.ok_or_else(|| Error::new("no such group"))?))).collect()
}

/// `None` for a reference that is well formed but names no group, which matters only if there is a match.
fn group_number(regex: &Regex, reference: &Val) -> Result<Option<usize>> {
    let reference = reference.as_str().and_then(|reference| reference.strip_prefix('\\')).unwrap_or_default();
    if let Some(name) = reference.strip_prefix("g<").and_then(|rest| rest.strip_suffix('>')) {
        return Ok(regex.group_names().iter().find(|(known, _)| known == name).map(|(_, number)| *number));
    }
    let digits = &reference[..reference.bytes().take_while(u8::is_ascii_digit).count()];
    let number =
        digits.parse().map_err(|_| Error::new("Unknown argument").help("name a group as `\\1` or `\\g<name>`"))?;
    Ok(Some(number).filter(|number| *number <= regex.groups()))
}

fn find_all(text: Stringified, pattern: Text, multiline: bool, ignore_case: bool) -> Result<ListRef> {
    let regex = compile(&pattern, ignore_case, multiline)?;
    let (mut items, mut bytes) = (0, 0);
    let row = |groups: re::Result<Vec<&str>>| {
        let groups = groups.map_err(failure)?;
        items += groups.len();
        // Groups may overlap, so that they hold more than the text does.
        bytes += groups.iter().map(|group| group.len()).sum::<usize>();
        ITEMS.check(items)?;
        RENDER_SIZE.check(bytes.saturating_sub(text.len()))?;
        Ok(match groups[..] {
            [only] => only.into(),
            _ => Val::tuple(groups.into_iter().map(Val::from).collect()),
        })
    };
    regex.findall(&text).map(row).collect()
}

fn escape(text: Stringified, dialect: Text) -> Result<String> {
    let special = match dialect.as_str() {
        "python" => return Ok(re::escape(&text)),
        "posix_basic" => r"$*.[\]^",
        "posix_extended" => r"$()*+.?[\]^{|}",
        _ => return Err(Error::new(format!("Invalid regex type ({dialect})"))),
    };
    Ok(text.chars().flat_map(|letter| special.contains(letter).then_some('\\').into_iter().chain([letter])).collect())
}
