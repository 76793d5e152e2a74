//! An undefined name beside a near one that nothing reads.
//!
//! Either alone has excuses: the one may be an input, and the other may be left over. Together they are what a
//! half-done renaming leaves, whatever a manual says of them.

use churten_source::Span;

use super::judge::Judge;
use crate::model::finding::Finding;
use crate::model::names::Need;
use crate::model::place::Place;
use crate::model::usage::Usage;
use crate::model::{implied, looks, place, project, statements, typos};

const MAX_UNREAD: usize = 3;

impl<'a> Judge<'a> {
    /// The variable that `name`, which nothing defines, stands for at `place`, and where that is set.
    pub(super) fn unread_namesake(&self, name: &str, place: &Place) -> Option<(&'a str, Span)> {
        let mentions = &self.session.mentions;
        let (file, mention) = (place.id().0?.path(), mentions.of(name));
        if mention.has(Usage::Local)
            || mention.has(Usage::Scripted)
            || implied::may_be_implied(name)
            || name.starts_with("vault_")
        {
            return None;
        }
        let role = project::role_holding(file);
        if role.is_none() && !looks::like_playbook(file, mentions.text_of(file)) {
            return None;
        }
        let defaults = role.map(|role| role.join("defaults"));
        let is_at_hand = |span: Span| span.path().starts_with(defaults.as_deref().unwrap_or(file));
        let at_hand = Vec::from_iter(self.unread().iter().filter(|(_, span)| is_at_hand(*span)));
        // Many are read under computed names, or by a role that is not here.
        let is_stray = at_hand.len() <= MAX_UNREAD;
        let is_near = |other: &str| {
            let has_prefix = name.len() > 4 && other.len() <= name.len() + 3 && other.ends_with(name);
            typos::one_typo_from(name, [other]).is_some()
                || (is_stray && (has_prefix || typos::differ_in_inner_word(name, other)))
        };
        // `web_port: "{{ port }}"` hands a value on.
        let mut near = at_hand.into_iter().filter(|(other, span)| is_near(other) && !place.is_in_value_of(*span));
        near.next().copied().filter(|_| near.next().is_none())
    }

    /// The slip for `name` that the template sets and nothing reads, where only other templates set `name`.
    pub(super) fn set_in_its_place(&self, name: &str, place: &Place) -> Option<&'static str> {
        let mentions = &self.session.mentions;
        let statements = mentions.of(name).has(Usage::Local).then(|| place.statements())?;
        let mut set = statements.into_iter().filter_map(|statement| Some(statements::assignment(statement)?.0));
        set.find(|other| typos::is_plain_slip(other, name) && mentions.of(other).count() == 1)
    }

    /// What a task above `need` in its file sets and nothing reads, where only other roles and playbooks set `name`.
    pub(super) fn renamed_assignment(&self, name: &str, need: &Need) -> Option<(&'a str, Span)> {
        let (mentions, place) = (&self.session.mentions, need.place.id().0?);
        let owner = project::role_holding(place.path()).unwrap_or(place.path());
        if !mentions.of(name).is_only(Usage::Assigned)
            || mentions.files_defining(name).iter().any(|file| file.starts_with(owner))
        {
            return None;
        }
        let above = self.names.assigned.iter().filter_map(|other| {
            Some((other.as_str(), other.span().filter(|span| span.source == place.source && span.start < place.start)?))
        });
        let is_unread = |(other, _): &(&str, Span)| mentions.of(other).count() == 1;
        let is_result =
            |(_, span): &(&str, Span)| place::line_of(*span).contains("register") && need.place.reads_as_result(name);
        let nearest = above.clone().max_by_key(|(_, span)| span.start).filter(is_unread).filter(is_result);
        nearest.or_else(|| above.filter(is_unread).find(|(other, _)| typos::are_one_word_apart(name, other)))
    }

    /// What tasks register is often not read.
    fn unread(&self) -> &[(&'a str, Span)] {
        self.unread.get_or_init(|| {
            let is_unread = |name: &str| {
                let mention = self.session.mentions.of(name);
                mention.reads() == 0
                    && !mention.has(Usage::Scripted)
                    && !self.names.read.contains(name)
                    && !self.names.assigned.contains(name)
                    && !name.starts_with("ansible_")
            };
            let placed = self.names.defined.iter().filter_map(|(name, span)| Some((name.as_str(), (*span)?)));
            placed.filter(|(name, _)| is_unread(name)).collect()
        })
    }
}

/// Adds to the `finding` for `name` that the other may be meant.
pub(super) fn meaning(mut finding: Finding, name: &str, (meant, span): (&str, Span)) -> Finding {
    finding.diagnostic = finding.diagnostic.note_at(format!("nothing reads `{meant}`, which is set"), span);
    finding.meaning(name, meant)
}
