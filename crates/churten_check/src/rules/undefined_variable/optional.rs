//! The names that are read behind `default` or `is defined`.

use churten_source::{Diagnostic, Span};

use super::judge::Judge;
use super::{RULE, unread};
use crate::model::finding::Finding;
use crate::model::place::{self, Place};
use crate::model::words::Usage;
use crate::model::{implied, typos, words};

impl Judge<'_> {
    /// A name behind `default` or `is defined` may well be unset, so only a typo counts.
    pub(super) fn optional(&self, name: &str, place: &Place) -> Option<Finding> {
        let mention = self.session.mentions.of(name);
        if self.lacks_quotes(name, place) {
            let diagnostic = Diagnostic::warning(format!("`{name}` is undefined, so this always counts as unset"));
            return Some(RULE.finding(diagnostic.at(place.span())).meaning(name, &format!("'{name}'")));
        }
        if self.is_defined(name) || mention.has(Usage::Local) || self.names.refused.contains(name) {
            return None;
        }
        let never = || {
            Diagnostic::warning(format!("`{name}` is never defined, so this always counts as unset")).at(place.span())
        };
        let with_start = tested_without_its_start(name, place).or_else(|| member_in_task(name, place));
        if let Some(meant) = with_start.filter(|_| !implied::may_be_implied(name)) {
            return Some(RULE.finding(never()).meaning(name, meant));
        }
        if let Some(meant) = self.unread_namesake(name, place) {
            return Some(unread::meaning(RULE.finding(never()), name, meant));
        }
        if let Some(meant) = self.needed_after_guard(name, place) {
            return Some(RULE.finding(never()).meaning(name, meant));
        }
        if mention.is_documented() {
            return None;
        }
        if mention.is_lone() && is_key(place) && !implied::may_be_implied(name) {
            return Some(RULE.finding(never().help("define it, or put it in quotes if it is the key itself")));
        }
        if place.reads_as_result(name) && !self.session.may_lack_role(place.id().0.map(Span::path)) {
            return Some(
                RULE.finding(never().help("it is used as a result, and no task registers it"))
                    .suggest(name, &self.names.assigned),
            );
        }
        let meant = self.guarded_in_its_place(name, place).or_else(|| self.slip_for(name, place))?;
        Some(RULE.finding(never()).meaning(name, meant))
    }

    /// What a name stands for that is read in one place, or twice as in `{% if port is defined %}{{ port }}`.
    fn slip_for<'p>(&'p self, name: &str, place: &'p Place) -> Option<&'p str> {
        let mentions = &self.session.mentions;
        // As many as `is defined and name` has.
        const NEXT_WORDS: usize = 5;
        let reads = mentions.of(name).reads();
        if !mentions.is_rare(name) {
            return None;
        }
        let is_in_other_case =
            |word: &&str| *word != name && word.eq_ignore_ascii_case(name) && word.get(1..) == name.get(1..);
        let nearby = || {
            let meant = self.meant_with_prefix(name, place).or_else(|| self.used_beside(name, place));
            let meant = meant.or_else(|| self.result_with_same_member(name, place));
            meant.or_else(|| words::split(&place.source).find(is_in_other_case))
        };
        let typo = || {
            let locals =
                words::split(&place.source).filter(|word| word.contains('_') && mentions.of(word).has(Usage::Local));
            let meant = self.meant(name).or_else(|| typos::one_typo_from(name, locals));
            let meant = meant.or_else(|| self.meant_input(name)).or_else(|| self.meant_in_other_order(name));
            let meant = meant
                .or_else(|| self.meant_unread_input(name))
                .or_else(|| typos::one_typo_from(name, words::split(place.after()).take(NEXT_WORDS)));
            meant.filter(|meant| name.len() > 4 && !self.is_other_than(name, meant, place))
        };
        self.meant_result(name, place)
            .or_else(|| (reads <= 1).then(nearby)?)
            .or_else(typo)
            .or_else(|| self.meant_by_word(name))
    }

    /// Whether `name` is meant as it is, though `near` is one typo from it.
    fn is_other_than(&self, name: &str, near: &str, place: &Place) -> bool {
        // `ports | default(port)` knows of both, but `ports: "{{ port | default([]) + … }}"` means to add to itself.
        let is_gathering = ["+", "combine", "union"].iter().any(|sign| place.source.contains(sign))
            && self.names.assigned.contains(near)
            && !words::has_word(&place.source, near);
        let letters = |name: &str| name.trim_start_matches('_').to_lowercase().replace('s', "");
        // The key of the line may be a module's parameter, which its variable is often named after.
        let is_parameter =
            place.span().is_some_and(|span| place::line_of(span).trim_start().starts_with(&format!("{near}:")))
                && !words::has_word(&place.source, near)
                && letters(name) != letters(near);
        let is_beside = place.names(near) && !is_parameter;
        let guards_near = place.after().starts_with(&format!(" is defined and {near}"))
            && !place.source.contains(&format!("{near} is defined"));
        // A play's `hosts` are often left to `-e`, and what is written twice is less likely to be a slip.
        let is_deliberate = place.span().is_some_and(|span| place::line_of(span).contains("hosts:"))
            || self.session.mentions.of(name).reads() > 1;

        (is_beside && !is_gathering && !guards_near)
            || (!name.contains('_') && name.trim_end_matches('s') == near.trim_end_matches('s'))
            // A role's private `_port` is no slip for the setting `port`.
            || near.trim_start_matches('_') == name
            || (is_deliberate && letters(name) == letters(near))
            || typos::differs_by_known_word(name, near, self.variables().iter().copied())
    }

    /// `proxy_url` for `proxy_host_url is defined and proxy_url | length > 0`.
    fn needed_after_guard<'p>(&self, name: &str, place: &'p Place) -> Option<&'p str> {
        let rest =
            place.after().strip_prefix(" is defined and ").filter(|_| self.session.mentions.of(name).reads() == 1)?;
        let next = words::split(rest).next().filter(|next| !words::is_tested(&rest[next.len()..]))?;
        (typos::are_one_word_apart(name, next) && !place.source.contains(&format!("{next} is defined"))).then_some(next)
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

    /// `archive` for `when: backup.path is defined`, in a task that needs `archive.path`.
    fn result_with_same_member(&self, name: &str, place: &Place) -> Option<&'static str> {
        const LINES: usize = 5;
        let member = place.source.trim().strip_prefix(name)?.strip_suffix(" is defined")?;
        let span = place.span().filter(|_| member.starts_with('.'))?;
        let around = span.source.get().text().lines().skip(span.line().saturating_sub(LINES + 1)).take(2 * LINES);
        let mut owners = around.filter_map(|line| line.split_once(&format!("{member} }}}}"))?.0.rsplit(' ').next());
        owners.find(|other| self.session.mentions.of(other).is_only(Usage::Assigned))
    }

    /// `web_title` for `{% if title is defined %}{{ web_title }}`, where nothing has a use for the value of `title`.
    fn guarded_in_its_place(&self, name: &str, place: &Place) -> Option<&'static str> {
        let span = place.span().filter(|_| self.session.mentions.files_using(name).count() == 1)?;
        let text = span.source.get().text();
        let (condition, body) = text[span.range().end..].strip_prefix(" is defined")?.split_once("%}")?;
        let body = body.split("{% e").next()?;
        let is_only_tested = (condition.trim_matches([' ', '-']).is_empty() || condition.contains("length"))
            && self.session.mentions.of(name).reads() as usize == 1 + condition.matches(name).count();
        let is_optional = |other: &&str| {
            let mention = self.session.mentions.of(other);
            !mention.has(Usage::RoleDefault)
                && !mention.has(Usage::Local)
                && !condition.contains(*other)
                && words::split(body)
                    .flat_map(|near| near.split('_'))
                    .any(|word| name.split('_').any(|own| own == word))
                && !implied::may_be_implied(other)
                && *other != "item"
        };
        words::printed(body).next().filter(|_| is_only_tested).filter(is_optional)
    }
}

/// `site.title` or `site_title` for `{% if title is defined %}`, where what follows has only that.
fn tested_without_its_start(name: &str, place: &Place) -> Option<&'static str> {
    let span = place.span()?;
    let (_, body) = span.source.get().text()[span.range().end..].strip_prefix(" is defined")?.split_once("%}")?;
    let codes = body.split("{% e").next()?.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
    let paths = |code: &'static str| code.trim_start().split(|sign| !words::is_word_character(sign) && sign != '.');
    if codes.clone().flat_map(paths).any(|path| path.split('.').next() == Some(name)) {
        return None;
    }
    let printed: Vec<&str> = codes.filter_map(|code| paths(code).next()).filter(|path| path.contains(name)).collect();
    let has_start = |path: &&str| path.strip_suffix(name).is_some_and(|start| start.ends_with(['.', '_']));
    printed.first().copied().filter(|_| printed.iter().all(has_start))
}

/// `found.image` for `when: image.id is defined`, in a task that prints `found.image.id`.
fn member_in_task(name: &str, place: &Place) -> Option<&'static str> {
    const LINES: usize = 10;
    let path = place.source.trim().strip_suffix(" is defined").filter(|path| path.starts_with(name))?;
    let span = place.span()?;
    let above = span.source.get().text()[..span.range().start].lines().rev().take(LINES);
    let of_task = above.take_while(|line| !line.trim_start().starts_with("- name:"));
    let mut printed = of_task.flat_map(|line| line.split("{{ ").skip(1)).filter_map(|code| code.split(' ').next());
    let whole = printed.find(|whole| whole.strip_suffix(path).is_some_and(|start| start.ends_with('.')))?;
    whole.get(..whole.len() - path.len() + name.len())
}

/// Whether the name stands in `table[name]`, where a guard is meant for the table's member.
fn is_key(place: &Place) -> bool {
    let Some(span) = place.span() else { return false };
    let text = span.source.get().text();
    let follows_table =
        text[..span.range().start].strip_suffix('[').is_some_and(|before| before.ends_with(words::is_word_character));
    follows_table && text[span.range().end..].starts_with([']', '.'])
}
