use std::cell::LazyCell;
use std::ops::RangeInclusive;

use churten_source::{Diagnostic, Span};
use churten_value::Value;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;
use crate::model::typos::one_typo_from;
use crate::model::words;

pub(super) const RULE: Rule = Rule {
    name: "malformed-argument",
    summary: "An argument of the right type that is not written as its module reads it.",
    details: "That is a file mode that is neither octal nor symbolic, an `age` or a `size` of `find` with an unknown \
        unit, a time of `cron` that is out of range or a bare `%` after its `date`, a misspelt `gather_subset`, a URL \
        with no scheme or two, a checksum of another algorithm, `==` or a file for `apt` and `=` for `pip`, `groups` \
        of a `user` with blanks between them, and a value of another parameter's kind, such as a mode as `owner`.",
    mistake: "- find: {paths: /var/log/app, age: 3days}",
    fixed: "- find: {paths: /var/log/app, age: 3d}",
};

/// Windows has further ones, so only a name that is near one of these counts.
const SUBSETS: [&str; 12] = [
    "all",
    "date_time",
    "default_ipv4",
    "devices",
    "distribution",
    "hardware",
    "interfaces",
    "mounts",
    "network",
    "pkg_mgr",
    "platform",
    "virtual",
];

/// One argument of a builtin module.
pub(crate) fn check(module: &str, name: &str, value: &Inferred, span: Option<Span>) -> Option<Finding> {
    if matches!((module, name), ("gather_facts" | "setup", "gather_subset")) {
        return of_subsets(&value.to_value()?, span);
    }
    let known = value.as_known().filter(|known| known.is_truthy() && !matches!(known, Value::List(_)))?;
    // Every argument comes here, and few need their text.
    let text = LazyCell::new(|| known.to_text());
    let (message, help) = match (module, name) {
        ("find", "age") if !is_quantity(&text, "smhdw") => ("this is no age", "end it with one of s, m, h, d and w"),
        ("find", "size") if !is_quantity(&text, "bkmgt") => ("this is no size", "end it with one of b, k, m, g and t"),
        ("pause", "minutes" | "seconds") if text.ends_with(char::is_alphabetic) => {
            ("this is no number", "leave the unit out")
        }
        ("cron", _) if range_of(name).is_some_and(|range| is_out_of_range(&text, range)) => {
            ("cron has no such time", "minutes go up to 59, hours to 23, days to 31, months to 12 and weekdays to 7")
        }
        ("cron", "hour" | "minute") if text.split_whitespace().count() == 5 => {
            ("this is a whole schedule, not one of its fields", "give each field its own parameter")
        }
        ("get_url" | "uri", "url") if text.split_once("://").is_some_and(|(_, rest)| words::is_web_address(rest)) => {
            ("this URL has two schemes", "leave one out")
        }
        ("wait_for", "host") if words::is_web_address(&text) => {
            ("`host` takes no URL", "give the name alone, or use `uri`")
        }
        ("apt", "name") if text.ends_with(".deb") => ("`name` takes no file", "give it as `deb`"),
        ("user", "group") if text.contains(',') => ("`group` takes one group", "give the others as `groups`"),
        (_, "group" | "owner") if text.len() == 4 && text.starts_with('0') && u32::from_str_radix(&text, 8).is_ok() => {
            ("this is a mode, not an account", "give it as `mode`")
        }
        ("get_url", "checksum") if has_other_length(&text) => {
            ("this checksum has not the length that its algorithm gives", "name the algorithm that has made it")
        }
        ("get_url" | "uri", "url") if lacks_scheme(&text) => ("this URL has no scheme", "start it with `https://`"),
        ("apt", "name") if text.contains("==") => ("`apt` knows no `==`", "write the version after one `=`"),
        ("pip", "name") if has_lone_equals(&text) => ("`pip` knows no single `=`", "write the version after `==`"),
        ("user", "groups") if is_several_words(&text) => {
            ("this is the name of one group, with its blanks", "give several as a list, or with commas")
        }
        _ => return None,
    };
    let diagnostic = Diagnostic::new(severity(!value.is_assumed && module != "user"), message).at(span);
    Some(RULE.finding(value.explain(diagnostic).help(help)))
}

/// `sha256:` before the 32 digits of an MD5.
fn has_other_length(checksum: &str) -> bool {
    const DIGITS: [(&str, usize); 6] =
        [("md5", 32), ("sha1", 40), ("sha224", 56), ("sha256", 64), ("sha384", 96), ("sha512", 128)];
    let Some((algorithm, digits)) = checksum.trim().split_once(':') else { return false };
    digits.chars().all(|digit| digit.is_ascii_hexdigit())
        && DIGITS.iter().any(|(_, length)| *length == digits.len())
        && DIGITS.iter().any(|(name, length)| *name == algorithm && *length != digits.len())
}

/// `localhost:9200/health` or `https:/example.org`.
fn lacks_scheme(url: &str) -> bool {
    url.contains('/') && url.starts_with(char::is_alphanumeric) && !url.contains("://") && !url.starts_with("file:")
}

/// `flask=1.2`
fn has_lone_equals(requirement: &str) -> bool {
    requirement.split_once('=').is_some_and(|(name, version)| {
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
            && version.starts_with(|first: char| first.is_ascii_digit())
    })
}

/// The `job` of a `cron`, as it is written.
pub(crate) fn of_job(job: &str, span: Option<Span>) -> Option<Finding> {
    let text = words::outside_braces(job);
    let is_bare =
        |(start, _): (usize, &str)| text[..start].ends_with(['+', '"', '\'']) && text[..start].contains("date ");
    (!job.contains("{%") && text.match_indices('%').any(is_bare)).then(|| {
        let diagnostic = Diagnostic::warning("cron ends the command at this `%`").at(span);
        RULE.finding(diagnostic.help("write each one as `\\%`"))
    })
}

/// A file mode that is a string, but neither octal nor symbolic.
pub(crate) fn of_mode(value: &Inferred, span: Option<Span>) -> Option<Finding> {
    let text = value.as_str().map(str::trim).filter(|text| !text.is_empty() && *text != "preserve")?;
    let is_clause = |clause: &str| {
        let changes = clause.trim_start_matches(['u', 'g', 'o', 'a']);
        changes.starts_with(['+', '-', '=']) && changes.chars().all(|letter| "+-=rwxXstugo".contains(letter))
    };
    let is_valid = u32::from_str_radix(text.trim_start_matches("0o"), 8).is_ok() || text.split(',').all(is_clause);
    let diagnostic = || value.explain(Diagnostic::error("this string is no file mode").at(span));
    (!is_valid).then(|| RULE.finding(diagnostic().help("write octal digits such as \"0644\", or `u=rw,go=r`")))
}

/// The `gather_subset` of a play or a task. A name after `!` may be anything.
pub(crate) fn of_subsets(subsets: &Value, span: Option<Span>) -> Option<Finding> {
    let names = subsets.as_items().iter().filter_map(Value::as_str).flat_map(|names| names.split(','));
    names.filter(|name| !name.starts_with('!') && !SUBSETS.contains(name)).find_map(|name| {
        let meant = one_typo_from(name, SUBSETS).or((name == "minimal").then_some("min"))?;
        let diagnostic = Diagnostic::error(format!("there is no subset of facts named `{name}`")).at(span);
        Some(RULE.finding(diagnostic).meaning(name, meant))
    })
}

fn is_quantity(text: &str, units: &str) -> bool {
    let text = text.to_lowercase();
    text.strip_suffix(|unit| units.contains(unit)).unwrap_or(&text).parse::<i64>().is_ok()
}

fn range_of(field: &str) -> Option<RangeInclusive<u32>> {
    match field {
        "minute" => Some(0..=59),
        "hour" => Some(0..=23),
        "day" | "dom" => Some(1..=31),
        "month" => Some(1..=12),
        "weekday" | "dow" => Some(0..=7),
        _ => None,
    }
}

/// A step, after `/`, may be of any size.
fn is_out_of_range(field: &str, range: RangeInclusive<u32>) -> bool {
    let mut bounds = field.split(',').filter_map(|part| part.split('/').next()).flat_map(|span| span.split('-'));
    bounds.any(|bound| bound.parse().is_ok_and(|number| !range.contains(&number)))
}

/// The groups of a Windows domain do have blanks, and mostly capitals or the word `domain`.
fn is_several_words(groups: &str) -> bool {
    groups.trim().contains(' ')
        && !groups.starts_with("domain ")
        && groups.chars().all(|letter| letter.is_ascii_lowercase() || " _-".contains(letter))
}
