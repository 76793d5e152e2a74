//! The arguments of filters and tests that say how they work, and can be tried whatever the input is.

use churten_pystd::re;
use churten_template::Function;
use churten_value::{Map, Text, Value};

use super::evaluator::Infer;
use super::formats;
use crate::model::inferred::Inferred;
use crate::model::trials::Trial;

/// The usual algorithms of `password_hash`, which is too slow to try.
const PASSWORD_HASHES: [&str; 5] = ["blowfish", "md5", "sha256", "sha512", "yescrypt"];

/// Why `function` fails on these arguments, the first of which is its input, if that has no bearing on it.
pub(super) fn failure(
    infer: &Infer,
    function: &Function,
    positional: &[Inferred],
    keywords: &[(Text, Inferred)],
) -> Option<String> {
    let sure = |value: &Inferred| value.as_known().filter(|_| !value.is_assumed).cloned();
    let (input, rest) = positional.split_first().filter(|(_, rest)| rest.len() + keywords.len() > 0)?;
    let (stand_ins, options): (Vec<Value>, _) = match function.name() {
        "password_hash" => return misspelt_hash(sure(rest.first()?)?.as_str()?),
        "combine" if !keywords.is_empty() => (vec![Map::new().into(), Map::new().into()], &[][..]),
        "format" if keywords.is_empty() => {
            let values = rest.iter().map(|value| formats::stand_in(infer, value));
            ([sure(input)?].into_iter().chain(values).collect(), &[][..])
        }
        "regex_search" => return failing_search(&rest.iter().map(sure).collect::<Option<Vec<_>>>()?, keywords),
        "version" => (vec!["1.0.0".into(), "1.0.0".into()], rest.get(1..)?),
        "dictsort" => (vec![Map::new().into()], rest),
        "human_readable" | "human_to_bytes" | "round" => (vec![1.into()], rest),
        "to_json" | "to_nice_json" | "to_nice_yaml" | "to_yaml" => (vec![1.into()], rest),
        "b64decode" | "b64encode" | "comment" | "hash" | "regex_escape" | "split" | "urlsplit" => {
            (vec!["AAAA".into()], rest)
        }
        _ => return None,
    };
    let positional = stand_ins.into_iter().map(Some).chain(options.iter().map(sure)).collect::<Option<_>>()?;
    let keywords = keywords.iter().map(|(name, value)| Some((name.clone(), sure(value)?))).collect::<Option<_>>()?;
    match infer.session.trials.run(function, positional, keywords) {
        Trial::Failed(why) => Some(why),
        Trial::Gave(_) | Trial::NotRun => None,
    }
}

/// Some versions of ansible-core take any name that passlib has, so only another spelling of a usual one counts.
fn misspelt_hash(name: &str) -> Option<String> {
    let plain = name.to_lowercase().replace('-', "");
    let meant = PASSWORD_HASHES.into_iter().find(|known| *known == plain && *known != name)?;
    Some(format!("the algorithm is written `{meant}`"))
}

/// `arguments` are the pattern and the groups. The filter passes over a keyword that it does not know.
fn failing_search(arguments: &[Value], keywords: &[(Text, Inferred)]) -> Option<String> {
    if let Some((name, _)) = keywords.iter().find(|(name, _)| name != "ignorecase" && name != "multiline") {
        return Some(format!("it has no option `{name}`"));
    }
    let (pattern, groups) = arguments.split_first()?;
    let count = re::compile(pattern.as_str()?, re::Flags::default()).ok()?.groups();
    groups.iter().find_map(|group| match group.as_str().and_then(|text| text.strip_prefix('\\')) {
        None if group.to_text().starts_with(char::is_control) => None,
        None => Some("a group is named as `\\1` or `\\g<name>`".to_owned()),
        Some(number) => number
            .parse()
            .is_ok_and(|number: usize| number > count)
            .then(|| format!("the pattern has no group {number}")),
    })
}
