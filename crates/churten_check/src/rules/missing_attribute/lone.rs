//! Where nothing is known of a value, a member is still a likely slip if the project has it once, and often has another
//! that is one typo away.

use churten_source::Diagnostic;
use churten_value::Text;

use super::RULE;
use crate::model::finding::Finding;
use crate::model::place::{self, Place};
use crate::model::session::Session;
use crate::model::typos::{self, one_typo_from};
use crate::model::{guard, spelling, words};

pub(crate) fn lone_members(session: &Session) -> Vec<Finding> {
    let (names, members) = (session.names.borrow(), Vec::from_iter(session.mentions.members()));
    let slip = |(name, (place, is_users)): (&Text, &(Place, bool))| {
        let meant = match is_users {
            true => meant_of_user(session, name, place, &members),
            false => meant_of_host(session, name, place),
        };
        let meant = meant.or_else(|| misspelt_stream(name))?;
        let diagnostic = Diagnostic::warning(format!("nothing else in the project has an attribute `{name}`"));
        Some(RULE.finding(diagnostic.at(place.span())).meaning(name, meant))
    };
    names.lone_members.iter().filter_map(slip).collect()
}

/// For a value that users give, of which any of the project's `members` may be meant.
fn meant_of_user<'a>(session: &Session, name: &str, place: &Place, members: &[&'a str]) -> Option<&'a str> {
    // A shorter one is near too many words, so there only its own file counts.
    const SHORTEST: usize = 6;
    let nearby =
        commoner_sibling(session, name, place).or_else(|| usual_member(name)).or_else(|| key_of_line(name, place));
    // `status_code` is no slip for `status_mode`.
    let is_slip = |meant: &&str| !typos::is_other_form(name, meant) && !session.vocabulary().tells_apart(name, meant);
    let in_project = || (name.len() >= SHORTEST).then(|| one_typo_from(name, members.iter().copied()))?;
    nearby
        .filter(|meant| is_rare_slip(session, name, meant))
        .or_else(|| in_project().filter(is_slip))
        .or_else(|| typos::reordered(name, members.iter().copied()))
}

/// What a host or a service returns may have any name, so there only its own siblings and the usual ones count.
fn meant_of_host(session: &Session, name: &str, place: &Place) -> Option<&'static str> {
    let sibling = commoner_sibling(session, name, place).filter(|other| !session.vocabulary().tells_apart(name, other));
    sibling.or_else(|| usual_member(name)).filter(|meant| is_rare_slip(session, name, meant))
}

fn is_rare_slip(session: &Session, name: &str, meant: &str) -> bool {
    session.vocabulary().count(name) <= 2 && !typos::is_other_form(name, meant)
}

/// Of two that are as rare as each other, the later one is taken for the slip.
fn commoner_sibling(session: &Session, name: &str, place: &Place) -> Option<&'static str> {
    let (count, span) = (|word: &str| session.vocabulary().count(word), place.span()?);
    let is_earlier = |other: &str| words::has_word(&span.source.get().text()[..span.range().start], other);
    sibling_of(name, place)
        .filter(|other| count(other) > count(name) || (count(other) == count(name) && is_earlier(other)))
}

/// What `name` is a slip for, among the members that results and items have most often.
fn usual_member(name: &str) -> Option<&'static str> {
    const USUAL: &str = "address changed content enabled exists failed files group name owner path results skipped \
        state status stderr stderr_lines stdout stdout_lines value version";
    // These are words of their own.
    let is_word =
        ["change", "enable", "exist", "fails", "file", "names", "result", "stat", "stats", "stated"].contains(&name);
    USUAL.split(' ').find(|usual| !is_word && typos::is_slip_of_finger(name, usual))
}

/// No word is near those for a program's output, so it does not matter how often the slip has been copied.
pub(crate) fn misspelt_stream(name: &str) -> Option<&'static str> {
    usual_member(name).filter(|meant| meant.starts_with("std"))
}

/// `dest` in `dest: "{{ item.dst }}"`.
fn key_of_line(name: &str, place: &Place) -> Option<&'static str> {
    let (key, _) = place::line_of(place.span()?).trim_start_matches([' ', '-']).split_once([':', '='])?;
    Some(key.trim_end()).filter(|key| typos::is_slip_of_finger(name, key))
}

/// A member that the same file reads from what has the same name, and that is one typo from `name`.
fn sibling_of(name: &str, place: &Place) -> Option<&'static str> {
    let text = place.span()?.source.get().text();
    let holder = guard::path(spelling::holder_of(place.expression()?, name)?)? + ".";
    let mut siblings =
        words::paths(text).filter_map(|(path, _)| Some(path.strip_prefix(&holder)?.split('.').next()?.to_owned()));
    let sibling = siblings.find(|sibling| typos::is_slip_of_finger(name, sibling))?;
    words::split(text).find(|word| *word == sibling)
}

/// A member that one place reads from a module's result, where several read a near one.
pub(crate) fn odd_members_of_results(session: &Session) -> Vec<Finding> {
    const SEVERAL: usize = 4;
    let mut findings = Vec::new();
    for (module, members) in &session.names.borrow().result_members {
        let usual =
            Vec::from_iter(members.iter().filter(|(_, places)| places.len() >= SEVERAL).map(|(name, _)| name.as_str()));
        for (name, places) in members.iter().filter(|(_, places)| places.len() == 1) {
            let Some((meant, place)) = one_typo_from(name, usual.iter().copied()).zip(places.values().next()) else {
                continue;
            };
            let diagnostic = Diagnostic::warning(format!("no other place reads `{name}` from a result of `{module}`"));
            findings.push(RULE.finding(diagnostic.at(place.span())).meaning(name, meant));
        }
    }
    findings
}
