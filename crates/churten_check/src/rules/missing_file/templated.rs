//! The names of files that a template gives, of which only the fixed parts are known.

use std::path::PathBuf;

use churten_loader::paths;
use churten_pystd::fnmatch::fnmatch;
use churten_pystd::path::{basename, dirname};
use churten_source::{Diagnostic, Span};
use churten_value::Text;

use super::{RULE, Search};
use crate::model::finding::{Finding, Stranger};
use crate::model::{absent, fact_values, guard, parsed, project, spelling, words};

pub(super) fn check(search: Search, directory: &str, span: Span) -> Option<Finding> {
    of_directory(search, directory, span)
        .or_else(|| fitting_nothing(search, directory, span))
        .or_else(|| below_unknown_root(search, span))
}

/// `{{ base }}/roles/web/files/site.conf`, where a directory above `span` has `roles/web/files`, but not that file.
fn below_unknown_root(search: Search, span: Span) -> Option<Finding> {
    let (_, tail) = span.text().trim_matches(['"', '\'']).strip_prefix("{{")?.split_once("}}/")?;
    if tail.contains(['{', '*'])
        || tail.contains("..")
        || tail.matches('/').count() < 2
        || search.state.may_have_written(basename(tail))
    {
        return None;
    }
    // The last directory may be the slip.
    let start = if tail.matches('/').count() > 2 { dirname(dirname(tail)) } else { dirname(tail) };
    let mut roots =
        span.path().ancestors().skip(1).take_while(|above| above.ancestors().any(|it| it.join(".git").exists()));
    let file = roots.find(|above| above.join(start).is_dir())?.join(tail);
    (!file.exists() && !absent::is_left_out_of_clone(&file) && !absent::is_private(tail)).then(|| {
        let diagnostic = Diagnostic::warning(format!("there is no file `{tail}`")).at(span);
        RULE.finding(diagnostic.help(format!("the project has `{start}`, but not this file in it")))
    })
}

/// A name that is not known, but starts with a directory that is, as `sites/{{ name }}.conf` at `span` does.
fn of_directory(search: Search, directory: &str, span: Span) -> Option<Finding> {
    let (start, _) = span.text().trim_start_matches(['"', '\'']).split_once("{{")?;
    let written = dirname(start);
    let is_plain = written.chars().all(|letter| words::is_word_character(letter) || "-./".contains(letter));
    let is_absent = |place: &PathBuf| !place.exists() && !absent::is_left_out_of_clone(place);
    let is_missing = is_plain
        && !written.is_empty()
        && !paths::is_rooted(written)
        && !search.state.may_have_written(written)
        && (directory == "templates" || directory == "vars" || !search.state.has_run_program)
        && search.path.candidates(directory, written).iter().all(is_absent)
        && !absent::is_ignored(search.path, directory, &format!("{written}/file"))
        && !absent::is_private(written)
        && !absent::is_beside_clone(&paths::resolve(written, search.path.playbook_dir()), span.path())
        // A role may expect files beside a playbook that is not at hand.
        && search.state.play.is_some_and(|play| !project::is_test(play.path()));
    is_missing.then(|| {
        let diagnostic = Diagnostic::warning(format!("there is no directory `{written}`")).at(span);
        let finding =
            RULE.finding(diagnostic.help(format!("put it in `{directory}/` of the role, or beside the playbook")));
        let finding = finding.about_stranger(Stranger::File, written).caused_by(written);
        Finding { awaited_file: Some(basename(written).to_owned()), ..finding }
    })
}

/// A name at `span` that no file fits, where it would fit some but for a slip.
pub(crate) fn fitting_nothing(search: Search, directory: &str, span: Span) -> Option<Finding> {
    let template = span.text().trim_matches(['"', '\'']);
    let pattern = words::outside_braces(template).replace('…', "*");
    if !pattern.chars().all(|letter| words::is_word_character(letter) || "*-./".contains(letter))
        || !pattern.contains('*')
        || pattern.starts_with('/')
    {
        return None;
    }
    let fixed = dirname(pattern.split('*').next()?);
    let rest = pattern[fixed.len()..].trim_start_matches('/');
    let mut places = search.path.candidates(directory, fixed);
    places.push(paths::resolve(fixed, paths::parent(span.path())));
    let names = names_below(search, &places);
    if let Some((wanted, there)) = in_other_case(template, &names).filter(|_| fixed.is_empty()) {
        let diagnostic =
            Diagnostic::warning(format!("this gives `{wanted}`, and the file is named `{there}`")).at(span);
        return Some(RULE.finding(diagnostic.help("use one letter case for both; `| lower` gives the small letters")));
    }
    // A value at the start may bring a directory of its own, so there the ending alone says little.
    let fits = |pattern: &str| names.iter().any(|name| fnmatch(name, pattern));
    if fits(rest) || rest.starts_with("*/") || search.state.may_have_written(template) {
        return None;
    }
    let meant = near_patterns(rest).into_iter().find(|other| fits(other))?;
    let diagnostic = Diagnostic::warning(format!("no file fits `{rest}`")).at(span);
    Some(RULE.finding(diagnostic.help(format!("some fit `{meant}`"))))
}

/// The files that a name which is looked for in these places may lead to. Those of the whole project would fit any
/// ending.
fn names_below(search: Search, places: &[PathBuf]) -> Vec<String> {
    let in_place = |place: &PathBuf| {
        let (files, start) = (search.listings.below(place), place.as_os_str().len());
        let deepest = if place == search.path.playbook_dir() { 1 } else { usize::MAX };
        // As text, since to compare the parts of so many paths is slow.
        let names = files.iter().filter_map(|file| Some(file.to_str()?.get(start..)?.trim_start_matches('/')));
        Vec::from_iter(names.filter(|name| name.match_indices('/').nth(deepest).is_none()).map(str::to_owned))
    };
    places.iter().flat_map(in_place).collect()
}

fn near_patterns(pattern: &str) -> [String; 6] {
    [
        format!("{pattern}.j2"),
        pattern.trim_end_matches(".j2").to_owned(),
        pattern.replace(".yml", ".yaml"),
        pattern.replace(".yaml", ".yml"),
        pattern.replace('_', "-"),
        pattern.replace('-', "_"),
    ]
}

/// For `{{ ansible_os_family }}.yml` beside `debian.yml` and no `Debian.yml`, those two names.
fn in_other_case<'n>(template: &str, names: &'n [String]) -> Option<(String, &'n str)> {
    let (start, rest) = template.split_once("{{")?;
    let (code, end) = rest.split_once("}}").filter(|(_, end)| !end.contains("{{"))?;
    let (fact, is_lower) = parsed::condition(&Text::from(code).trusted().into(), |expr, _| {
        let lowered = spelling::filtered_by(expr, "lower");
        Some((guard::path(lowered.unwrap_or(expr))?, lowered.is_some()))
    })?;
    let name_for =
        |value: &str| format!("{start}{}{end}", if is_lower { value.to_lowercase() } else { value.to_owned() });
    let wanted = Vec::from_iter(fact_values::usual(&fact)?.map(name_for));
    wanted.iter().filter(|name| !names.contains(name)).find_map(|name| {
        let there = names.iter().find(|other| other.eq_ignore_ascii_case(name))?;
        Some((name.clone(), there.as_str()))
    })
}
