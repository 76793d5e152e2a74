//! The names that are read behind `default` or `is defined`.

use churten_source::{Diagnostic, Span};

use super::RULE;
use super::judge::Judge;
use crate::model::finding::Finding;
use crate::model::implied;
use crate::model::place::Place;
use crate::model::typos;
use crate::model::words;
use crate::model::words::Usage;

impl Judge<'_> {
    /// A name behind `default` or `is defined` may well be unset, so only a typo counts.
    pub(super) fn optional(&self, name: &str, place: &Place) -> Option<Finding> {
        let mention = self.session.mentions.of(name);
        if self.is_defined(name)
            || mention.is_documented()
            || mention.has(Usage::Local)
            || self.names.refused.contains(name)
        {
            return None;
        }
        let never = || {
            Diagnostic::warning(format!("`{name}` is never defined, so this always counts as unset")).at(place.span())
        };
        if place.reads_as_result(name) && !self.may_lack_role(place.id().0.map(Span::path)) {
            return Some(
                RULE.finding(never().help("it is used as a result, and no task registers it"))
                    .suggest(name, &self.names.assigned),
            );
        }
        if let Some(meant) = self.guarded_in_its_place(name, place) {
            return Some(RULE.finding(never()).meaning(name, meant));
        }
        if mention.reads() > 1 {
            return None;
        }
        if let Some(meant) = self.meant_with_prefix(name, place).or_else(|| self.used_beside(name, place)) {
            return Some(RULE.finding(never()).meaning(name, meant));
        }
        let in_other_case = || {
            words::split(&place.source)
                .find(|word| *word != name && word.eq_ignore_ascii_case(name) && word.get(1..) == name.get(1..))
        };
        if let Some(meant) = in_other_case() {
            return Some(RULE.finding(never()).meaning(name, meant));
        }
        let is_local = |word: &&str| word.contains('_') && self.session.mentions.of(word).has(Usage::Local);
        let locals = words::split(&place.source).filter(is_local);
        let meant = self.meant(name).or_else(|| typos::one_typo_from(name, locals)).or_else(|| self.meant_input(name));
        let meant = meant.or_else(|| self.meant_in_other_order(name)).filter(|_| name.len() > 4)?;
        // `ports | default(port)` knows of both, but `ports: "{{ port | default([]) + … }}"` means to add to itself.
        // And a role's private `_port` is no slip for the setting `port`.
        let is_gathering = ["+", "combine", "union"].iter().any(|sign| place.source.contains(sign))
            && self.names.assigned.contains(meant)
            && !words::has_word(&place.source, meant);
        let is_meant_as_it_is = (place.names(meant) && !is_gathering)
            || (!name.contains('_') && name.trim_end_matches('s') == meant.trim_end_matches('s'))
            || meant.trim_start_matches('_') == name
            || typos::differs_by_known_word(name, meant, self.variables().iter().copied());
        if is_meant_as_it_is {
            return None;
        }
        Some(RULE.finding(never()).meaning(name, meant))
    }

    /// `backup_dir` for `backup is defined`, where the lines around need the one and nothing has a use for the other.
    fn used_beside(&self, name: &str, place: &Place) -> Option<&'static str> {
        const LINES: usize = 8;
        let span = place.span().filter(|_| place.source.contains(&format!("{name} is defined")))?;
        let text = span.source.get().text();
        let mut around =
            text.lines().skip(span.line().saturating_sub(LINES + 1)).take(2 * LINES).flat_map(words::split);
        around.find(|other| {
            (typos::has_one_more_word(other, name) || typos::has_one_more_word(name, other))
                && self.session.mentions.of(other).is_only(Usage::Assigned)
                && !place.names(other)
        })
    }

    /// `web_title` for `{% if title is defined %}{{ web_title }}`, where nothing has a use for the value of `title`.
    fn guarded_in_its_place(&self, name: &str, place: &Place) -> Option<&'static str> {
        let span = place.span().filter(|_| self.session.mentions.files_using(name).count() == 1)?;
        let text = span.source.get().text();
        let (condition, body) = text[span.range().end..].strip_prefix(" is defined")?.split_once("%}")?;
        let body = body.split("{% e").next()?;
        let is_only_tested = (condition.trim_matches([' ', '-']).is_empty() || condition.contains("length"))
            && self.session.mentions.of(name).reads() as usize == 1 + condition.matches(name).count();
        let mut printed = body.split("{{").skip(1).filter_map(|rest| words::split(rest.trim_start()).next());
        let is_optional = |other: &&str| {
            let mention = self.session.mentions.of(other);
            !mention.has(Usage::RoleDefault)
                && !mention.has(Usage::Local)
                && !condition.contains(*other)
                && !implied::may_be_implied(other)
                && *other != "item"
        };
        printed.next().filter(|_| is_only_tested).filter(is_optional)
    }
}
