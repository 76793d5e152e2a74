//! The names that are meant as words, keys or constants.

use super::judge::Judge;
use crate::model::names::{Lack, Need};
use crate::model::place::Place;
use crate::model::words::{self, Usage};
use crate::model::{implied, outline};

impl Judge<'_> {
    /// What to write in place of a `name` that is meant as no variable.
    pub(super) fn meant_as_constant(&self, name: &str, need: &Need) -> Option<String> {
        let quoted = || format!("'{name}'");
        if self.lacks_quotes(name, &need.place) && need.lack != Lack::Loose {
            return Some(quoted());
        }
        if self.is_defined(name) || self.session.mentions.of(name).has(Usage::Local) {
            return None;
        }
        let is_word = is_key_without_quotes(name, need)
            || (is_word_without_quotes(name, need) && !self.may_come_from_elsewhere(name, need));
        constant_for(name).map(str::to_owned).or(is_word.then(quoted))
    }

    /// `state == present` or `server[port]`, where the project has the word elsewhere, but never reads or sets it.
    pub(super) fn lacks_quotes(&self, name: &str, place: &Place) -> bool {
        let mention = self.session.mentions.of(name);
        let (before, after) =
            (place.source.get(..place.at.range().start).unwrap_or_default().trim_end(), place.after());
        let is_compared = (before.ends_with("==") || before.ends_with("!="))
            && !name.contains('_')
            && !["int", "length"].iter().any(|number| words::has_word(before, number))
            && !after.trim_start().starts_with(['.', '[', '|', '(']);
        let is_key = before.ends_with('[')
            && before[..before.len() - 1].ends_with(|last| words::is_word_character(last) || last == ']')
            && after.starts_with(']');
        let is_set = [Usage::RoleDefault, Usage::InlineVariable, Usage::Assigned, Usage::LoopVariable, Usage::Local]
            .into_iter()
            .any(|usage| mention.has(usage));
        let is_word_elsewhere = || match is_key {
            true => {
                (mention.has(Usage::Key) && !name.contains('_')) || outline::is_member(&self.session.mentions, name)
            }
            false => {
                name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
                    || outline::is_value(&self.session.mentions, name)
            }
        };
        (is_compared || is_key)
            && !is_set
            && name != "item"
            && !self.names.defined.contains_key(name)
            && !implied::may_be_implied(name)
            && self.names.undefined.keys().filter(|(_, other)| *other == name).count() <= 2
            && is_word_elsewhere()
    }
}

/// What Jinja has for a constant of YAML.
fn constant_for(name: &str) -> Option<&'static str> {
    match name {
        "null" => Some("none"),
        "yes" | "TRUE" => Some("true"),
        "no" | "FALSE" => Some("false"),
        _ => None,
    }
}

/// `state == present` or `default(present)`, where the same file has the word as a string.
fn is_word_without_quotes(name: &str, need: &Need) -> bool {
    let Some(span) = need.place.span().filter(|_| !name.contains('_') && need.lack != Lack::Loose) else {
        return false;
    };
    let (before, after) =
        (&span.source.get().text()[..span.range().start], &span.source.get().text()[span.range().end..]);
    let is_operand = ["==", "!=", "in [", "default("].iter().any(|sign| before.trim_end().ends_with(sign))
        && !after.starts_with(['.', '[']);
    let spellings = [format!("'{name}'"), format!("\"{name}\""), format!(": {name}\n")];
    is_operand && spellings.iter().any(|spelling| before.contains(spelling) || after.contains(spelling))
}

/// `v1.26.0`
pub(super) fn is_version_without_quotes(name: &str, need: &Need) -> bool {
    let after = need.place.after();
    name.strip_prefix('v').is_some_and(|major| major.parse::<u8>().is_ok())
        && after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

/// `port in server and server.port > 80`
fn is_key_without_quotes(name: &str, need: &Need) -> bool {
    let after = need.place.after();
    let holder =
        after.strip_prefix(" in ").or(after.strip_prefix(" not in ")).and_then(|rest| rest.split([' ', ')']).next());
    holder.is_some_and(|holder| words::has_word(&need.place.source, &format!("{holder}.{name}")))
}
