//! What a string looks like.

use churten_pystd::urllib::Url;
use churten_template::{Error, Function, Result, Stringified, Templar, Val};
use churten_value::Text;

use crate::filters::regex::compile;
use crate::{failure, string_method};

pub fn family() -> Vec<Function> {
    let anchored = |how: &'static str| {
        move |text: Stringified, pattern: Text, ignore_case: bool, multiline: bool| {
            matches(&text, &pattern, ignore_case, multiline, how)
        }
    };
    let case = |method| move |templar: &Templar, text: Stringified| string_method::<bool>(templar, text.0, method, &[]);
    vec![
        Function::new("lower(value)", "It has letters, all in lower case.", case("islower")),
        Function::new("upper(value)", "It has letters, all in upper case.", case("isupper")),
        Function::new(
            "match(value, pattern='', ignorecase=false, multiline=false)",
            "Its start matches the pattern.",
            anchored("match"),
        ),
        Function::new(
            "search(value, pattern='', ignorecase=false, multiline=false)",
            "A part matches the pattern.",
            anchored("search"),
        ),
        Function::new(
            "regex(value, pattern='', ignorecase=false, multiline=false, match_type='search')",
            "It matches the pattern, by `search`, `match` or `fullmatch`.",
            |text: Stringified, pattern: Text, ignore_case: bool, multiline: bool, how: Text| {
                matches(&text, &pattern, ignore_case, multiline, &how)
            },
        ),
        Function::new(
            "uri(value, schemes)",
            "It can be read as a URI, with one of the schemes if any are given.",
            is_uri,
        ),
        Function::new("url(value, schemes)", "It is a URI that has a host, or is a `file:` one.", is_url),
        Function::new("urn(value)", "It is a URI that starts with `urn:`.", |text: Val| {
            parse(&text).is_some_and(|url| url.scheme == "urn")
        }),
    ]
}

fn matches(text: &str, pattern: &str, ignore_case: bool, multiline: bool, how: &str) -> Result<bool> {
    let regex = compile(pattern, ignore_case, multiline)?;
    let found = match how {
        "search" => regex.is_found(text),
        "match" => regex.match_start(text).map(|found| found.is_some()),
        "fullmatch" => regex.fullmatch(text).map(|found| found.is_some()),
        // Upstream's `test_core` target matches on "Invalid match_type specified.".
        _ => return Err(Error::new("Invalid match_type specified. Use search, match or fullmatch.")),
    };
    found.map_err(failure)
}

fn parse(text: &Val) -> Option<Url> {
    Url::split(text.as_str()?).ok()
}

fn is_uri(text: Val, schemes: Option<Val>) -> Result<bool> {
    match (parse(&text), schemes) {
        (Some(url), Some(schemes)) if schemes.is_truthy()? => schemes.contains(&url.scheme.into()),
        (url, _) => Ok(url.is_some()),
    }
}

fn is_url(text: Val, schemes: Option<Val>) -> Result<bool> {
    Ok(parse(&text).is_some_and(|url| !url.netloc.is_empty() || url.scheme == "file") && is_uri(text, schemes)?)
}
