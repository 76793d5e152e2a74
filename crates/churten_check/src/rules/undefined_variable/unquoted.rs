//! The names that are meant as words, keys or constants.

use churten_template::syntax::{Comparison, Expr, ExprKind};

use super::judge::Judge;
use crate::model::names::{Lack, Need};
use crate::model::place::Place;
use crate::model::usage::Usage;
use crate::model::{guard, implied, outline, spelling};

impl Judge<'_> {
    /// What to write in place of a `name` that is meant as no variable.
    pub(super) fn meant_as_constant(&self, name: &str, need: &Need) -> Option<String> {
        let quoted = || format!("'{name}'");
        if (self.lacks_quotes(name, &need.place) && need.lack != Lack::Loose) || is_key_without_quotes(name, need) {
            return Some(quoted());
        }
        if self.is_defined(name) || self.session.mentions.of(name).has(Usage::Local) {
            return None;
        }
        let is_word = is_word_without_quotes(name, need) && !self.may_come_from_elsewhere(name, need);
        constant_for(name).map(str::to_owned).or(is_word.then(quoted))
    }

    /// `state == present` or `server[port]`, where the project has the word elsewhere, but never reads or sets it.
    pub(super) fn lacks_quotes(&self, name: &str, place: &Place) -> bool {
        let mention = self.session.mentions.of(name);
        let is_key = match position(place) {
            Some(Position::Key) => true,
            Some(Position::Compared) if !name.contains('_') => false,
            _ => return false,
        };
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
        !is_set
            && name != "item"
            && !self.names.defined.contains_key(name)
            && !implied::may_be_implied(name)
            && self.names.undefined.keys().filter(|(_, other)| *other == name).count() <= 2
            && is_word_elsewhere()
    }
}

/// The places where people write words.
enum Position {
    /// `state == word`
    Compared,
    /// `server[word]`
    Key,
    /// `state in [word]` or `state | default(word)`
    Offered,
}

fn position(place: &Place) -> Option<Position> {
    let enclosing = place.enclosing();
    let is_number = |expr: &Expr| ["int", "length"].iter().any(|name| spelling::filtered_by(expr, name).is_some());
    match &enclosing.get(1)?.kind {
        ExprKind::Compare { first, rest } if !place.is_within(first) && !is_number(first) => {
            matches!(rest[..], [(Comparison::Equal | Comparison::NotEqual, _)]).then_some(Position::Compared)
        }
        ExprKind::Item { index, .. } if place.is_within(index) => Some(Position::Key),
        ExprKind::List(_) if matches!(enclosing.get(2)?.kind, ExprKind::Compare { .. }) => Some(Position::Offered),
        _ => guard::fallback(enclosing[1]).filter(|fallback| place.is_within(fallback)).map(|_| Position::Offered),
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
    let spellings = [format!("'{name}'"), format!("\"{name}\"")];
    let has_it =
        |line: &str| spellings.iter().any(|quoted| line.contains(quoted)) || line.ends_with(&format!(": {name}"));
    matches!(position(&need.place), Some(Position::Compared | Position::Offered))
        && span.source.get().text().lines().any(has_it)
}

/// `v1.26.0`
pub(super) fn is_version_without_quotes(name: &str, need: &Need) -> bool {
    let is_number = |index: &Expr| matches!(&index.kind, ExprKind::Literal(value) if value.is_number());
    name.strip_prefix('v').is_some_and(|major| major.parse::<u8>().is_ok())
        && matches!(need.place.parent(), Some(Expr { kind: ExprKind::Item { index, .. }, .. }) if is_number(index))
}

/// `port in server and server.port > 80`
fn is_key_without_quotes(name: &str, need: &Need) -> bool {
    let Some(Expr { kind: ExprKind::Compare { first, rest }, .. }) = need.place.parent() else { return false };
    let [(Comparison::In | Comparison::NotIn, holder)] = &rest[..] else { return false };
    let text_of = |expr: &Expr| need.place.source.get(expr.at.range());
    let is_member =
        |expr: &Expr| spelling::holder_of(expr, name).is_some_and(|other| text_of(other) == text_of(holder));
    need.place.is_within(first) && need.place.has(is_member)
}
