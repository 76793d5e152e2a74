//! The names that are read behind `default` or `is defined`.

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{Expr, ExprKind, Statement};

use super::judge::Judge;
use super::{RULE, unread};
use crate::model::finding::Finding;
use crate::model::place::{self, Place};
use crate::model::usage::Usage;
use crate::model::{guard, implied, spelling, statements, typos, words};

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
            return Some(RULE.finding(never()).meaning(name, &meant));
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
        if mention.is_lone() && is_key(name, place) && !implied::may_be_implied(name) {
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

        let reads = mentions.of(name).reads();
        if !mentions.is_rare(name) {
            return None;
        }
        let is_in_other_case =
            |word: &&str| *word != name && word.eq_ignore_ascii_case(name) && word.get(1..) == name.get(1..);
        let nearby = || {
            let meant = self.meant_with_prefix(name, place).or_else(|| self.used_beside(name, place));
            let meant =
                meant.or_else(|| self.result_with_same_member(name, place)).or_else(|| self.public_form(name, place));
            meant.or_else(|| words::split(&place.source).find(is_in_other_case))
        };
        let typo = || {
            let may_be_meant = |word: &&str| word.contains('_') || typos::is_plain_slip(name, word);
            let locals =
                words::split(&place.source).filter(may_be_meant).filter(|word| mentions.of(word).has(Usage::Local));
            let meant = self.meant(name).or_else(|| typos::one_typo_from(name, locals));
            let meant = meant.or_else(|| self.meant_input(name)).or_else(|| self.meant_in_other_order(name));
            let meant = meant
                .or_else(|| self.meant_unread_input(name))
                .or_else(|| typos::one_typo_from(name, read_next(place)));
            meant.filter(|meant| name.len() > 4 && !self.is_other_than(name, meant, place))
        };
        self.meant_result(name, place)
            .or_else(|| (reads <= 1).then(nearby)?)
            .or_else(typo)
            .or_else(|| self.meant_by_word(name))
    }

    /// `web_hosts` for `__web_hosts`. A role sets its private variables itself, so nobody else will.
    fn public_form(&self, name: &str, place: &Place) -> Option<&str> {
        let public = name.strip_prefix("__")?;
        self.variables().iter().copied().find(|other| *other == public && !place.names(other))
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
        let guards_near = needed_next(name, place) == Some(near);
        // A play's `hosts` are often left to `-e`, and what is written twice is less likely to be a slip.
        let is_deliberate = place.span().is_some_and(|span| place::line_of(span).contains("hosts:"))
            || self.session.mentions.of(name).reads() > 1;
        let is_lone_slip = self.session.mentions.of(name).is_lone()
            && self.session.is_lone_slip(name, near)
            && !place
                .enclosing()
                .into_iter()
                .filter_map(guard::fallback)
                .any(|fallback| guard::is_name(fallback, near));

        (is_beside && !is_gathering && !guards_near && !is_lone_slip)
            || (words::tests_path(&place.source, name) && is_in_same_list(near, place))
            || (!name.contains('_') && name.trim_end_matches('s') == near.trim_end_matches('s'))
            // A role's private `_port` is no slip for the setting `port`.
            || near.trim_start_matches('_') == name
            || (is_deliberate && letters(name) == letters(near))
            || typos::differs_by_known_word(name, near, self.variables().iter().copied())
    }

    /// `proxy_url` for `proxy_host_url is defined and proxy_url | length > 0`.
    fn needed_after_guard(&self, name: &str, place: &Place) -> Option<&'static str> {
        needed_next(name, place)
            .filter(|next| self.session.mentions.of(name).reads() == 1 && typos::are_one_word_apart(name, next))
    }

    /// `backup_dir` for `backup is defined`, where the lines around need the one and nothing has a use for the other.
    fn used_beside(&self, name: &str, place: &Place) -> Option<&'static str> {
        const LINES: usize = 8;
        let span = place.span().filter(|_| place.tested_path().as_deref() == Some(name))?;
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
        let (tested, span) = (place.tested_path()?, place.span()?);
        let member = tested.strip_prefix(name).filter(|member| member.starts_with('.'))?;
        let mut around = span.source.get().text().lines().skip(span.line().saturating_sub(LINES + 1)).take(2 * LINES);
        around.find_map(|line| {
            let is_needed = |other: &&str| words::paths(line).any(|(path, _)| path.strip_suffix(member) == Some(other));
            words::printed(line)
                .filter(is_needed)
                .find(|other| self.session.mentions.of(other).is_only(Usage::Assigned))
        })
    }

    /// `web_title` for `{% if title is defined %}{{ web_title }}`, where nothing has a use for the value of `title`.
    fn guarded_in_its_place(&self, name: &str, place: &Place) -> Option<&'static str> {
        let mentions = &self.session.mentions;
        let (condition, body) = place.branch().filter(|_| mentions.files_using(name).count() == 1)?;
        let uses = condition.descendants().into_iter().filter(|expr| guard::is_name(expr, name)).count();
        let is_only_tested = place.tested_path().as_deref() == Some(name)
            && (spelling::question(condition).is_some()
                || condition.any(|expr| spelling::filtered_by(expr, "length").is_some()))
            && mentions.of(name).reads() as usize == uses;
        let shares_word = |text: &str| {
            words::split(text).flat_map(|near| near.split('_')).any(|word| name.split('_').any(|own| own == word))
        };
        let is_about_it = |statement: &Statement| matches!(statement, Statement::Text(text) if shares_word(text));
        let is_optional = |other: &&str| {
            let mention = mentions.of(other);
            !mention.has(Usage::RoleDefault)
                && !mention.has(Usage::Local)
                && !guard::mentions_path(condition, other)
                && (body.iter().any(is_about_it) || statements::names_read(body).into_iter().any(shares_word))
                && !implied::may_be_implied(other)
                && *other != "item"
        };
        guard::subject(printed(body).next()?).filter(|_| is_only_tested).filter(is_optional)
    }
}

/// `site.title` or `site_title` for `{% if title is defined %}`, where what follows has only that.
fn tested_without_its_start(name: &str, place: &Place) -> Option<String> {
    let (_, body) = place.branch().filter(|_| place.tested_path().as_deref() == Some(name))?;
    if statements::names_read(body).contains(name) {
        return None;
    }
    let paths = printed(body).filter_map(|expr| expr.find_map(&guard::path));
    let printed = Vec::from_iter(paths.filter(|path| path.contains(name)));
    let has_start = |path: &String| path.strip_suffix(name).is_some_and(|start| start.ends_with(['.', '_']));
    printed.first().cloned().filter(|_| printed.iter().all(has_start))
}

fn printed(body: &[Statement]) -> impl Iterator<Item = &Expr> {
    let prints = statements::flattened(body).into_iter().filter(|statement| matches!(statement, Statement::Print(_)));
    prints.flat_map(Statement::expressions)
}

/// The first name after the `and` that follows the place.
fn read_next(place: &Place) -> Option<&'static str> {
    place.next_condition()?.find_map(&spelling::name)
}

/// The `other` of `name is defined and other …`, if nothing in the template allows that to be undefined.
fn needed_next(name: &str, place: &Place) -> Option<&'static str> {
    read_next(place)
        .filter(|next| place.tested_path().as_deref() == Some(name) && !words::tests_path(&place.source, next))
}

/// `found.image` for `when: image.id is defined`, in a task that prints `found.image.id`.
fn member_in_task(name: &str, place: &Place) -> Option<String> {
    const LINES: usize = 10;
    let (member, span) = (format!(".{}", place.tested_path()?), place.span()?);
    let above = span.source.get().text()[..span.range().start].lines().rev().take(LINES);
    let of_task = above.take_while(|line| !line.trim_start().starts_with("- name:"));
    let mut printed = of_task.flat_map(|line| line.split("{{").skip(1)).filter_map(|code| words::paths(code).next());
    printed.find_map(|(whole, _)| Some(format!("{}.{name}", whole.strip_suffix(&member)?)))
}

/// Whether the name stands in `table[name]`, where a guard is meant for the table's member.
fn is_key(name: &str, place: &Place) -> bool {
    place.enclosing().into_iter().any(|expr| match &expr.kind {
        ExprKind::Item { object, index } => {
            guard::root(object).is_some() && guard::root(index) == Some(name) && place.is_within(index)
        }
        _ => false,
    })
}

/// Whether another item of the list that the place is in reads `other`, as where an old name is still honoured.
fn is_in_same_list(other: &str, place: &Place) -> bool {
    let Some(span) = place.span() else { return false };
    let is_item = |line: &&str| line.trim_start().starts_with("- ") && line.contains("{{") && !line.contains(": ");
    let (above, below) = span.source.get().text().split_at(span.range().start);
    let neighbours = above.lines().rev().skip(1).take_while(is_item).chain(below.lines().skip(1).take_while(is_item));
    is_item(&place::line_of(span)) && neighbours.flat_map(words::printed).any(|name| name == other)
}
