//! The names that a template fails without.

use churten_source::{Diagnostic, Span, did_you_mean};

use super::judge::Judge;
use super::{RULE, unquoted, unread};
use crate::model::finding::{Finding, Stranger};
use crate::model::names::{Lack, Need};
use crate::model::usage::{FileKind, Usage};
use crate::model::words;
use crate::model::{files, implied, place, project, twins, typos};
use crate::rules::rule::severity;

impl Judge<'_> {
    pub(super) fn needed(&self, name: &str, need: &Need) -> Option<Finding> {
        if let Some(diagnostic) = self.out_of_reach(name, need) {
            let finding = RULE.finding(diagnostic.at(need.place.span()));
            let is_default = need.hosts.is_empty() && self.session.mentions.of(name).is_only(Usage::RoleDefault);
            return Some(if is_default { finding.about_stranger(Stranger::Default, name) } else { finding });
        }
        if unquoted::is_version_without_quotes(name, need) {
            return Some(RULE.finding(undefined(name, need).help("put the version in quotes")));
        }
        if let Some(meant) = self.meant_as_constant(name, need) {
            return Some(RULE.finding(undefined(name, need)).meaning(name, &meant));
        }
        if let Some(diagnostic) = self.missing_default(name, need) {
            return Some(RULE.finding(diagnostic));
        }
        let mention = self.session.mentions.of(name);
        if self.names.forbidden.contains(name) && !mention.is_defined() && !mention.has(Usage::Local) {
            let help = "the project refuses to run if it is defined, so read what has taken its place";
            return Some(RULE.finding(undefined(name, need).help(help)));
        }
        if self.is_defined(name) && !self.is_lacking_for_sure(name, need) {
            return self.defined_elsewhere(name, need);
        }
        if let Some(meant) = tested_with_its_start(name, need).filter(|_| !mention.has(Usage::Local)) {
            return Some(RULE.finding(undefined(name, need)).meaning(name, &meant));
        }
        if let Some(misspelt) = self.set_in_its_place(name, &need.place) {
            let help = format!("the template sets `{misspelt}`, which nothing reads; give both one name");
            return Some(RULE.finding(undefined(name, need).help(help)));
        }
        if self.is_unregistered_result(name, need) {
            let finding = RULE.finding(undefined(name, need).help("it is used as a result, and no task registers it"));
            return Some(match self.meant(name) {
                Some(meant) => finding.meaning(name, meant),
                None => finding.suggest(name, &self.names.assigned),
            });
        }
        if self.is_meant_to_be_given(name, need) { None } else { self.defined_nowhere(name, need) }
    }

    fn missing_default(&self, name: &str, need: &Need) -> Option<Diagnostic> {
        let note = match self.promised_default(name, need) {
            Some(promise) => format!("{promise} gives it a default, which nothing sets"),
            None if self.is_switch_of_tests(name, need) => "only tests set it".to_owned(),
            None => return Some(self.forgotten(name, need)?.at(need.place.span())),
        };
        Some(undefined(name, need).note(note).help("add it to the role's `defaults`"))
    }

    fn defined_elsewhere(&self, name: &str, need: &Need) -> Option<Finding> {
        let mentions = &self.session.mentions;
        let is_of_other_plays =
            matches!(need.lack, Lack::Unset { play: Some(_), .. }) && mentions.of(name).is_only(Usage::InlineVariable);
        if (is_of_other_plays || self.is_only_set_by_tests(name, need)) && self.is_optional_elsewhere(name, need) {
            return Some(optional_elsewhere(name, need));
        }
        if let Some(meant) = self.renamed_assignment(name, need) {
            return Some(unread::meaning(RULE.finding(undefined(name, need)), name, meant));
        }
        let (owner, meant) = twins::in_own_role(mentions, name, &need.place)?;
        let note = format!("it belongs to the role `{owner}`, which this one does not use");
        Some(RULE.finding(undefined(name, need).note(note)).meaning(name, &meant))
    }

    /// Whether the place itself shows that a caller, a user or a vault gives the name.
    fn is_meant_to_be_given(&self, name: &str, need: &Need) -> bool {
        let mention = self.session.mentions.of(name);
        let is_local = mention.has(Usage::Local) || mention.has(Usage::Key) || self.names.local.contains(name);
        // `_port: "{{ port }}"` takes an input in.
        let is_taken_in = need.place.span().is_some_and(|span| is_value_of(span, &format!("_{name}")));
        // An inventory's vault may have `_port` for its setting `port`.
        let is_in_vault = need.file().and_then(FileKind::of) == Some(FileKind::Yaml(Usage::HostVariable))
            && name.strip_prefix('_').is_some_and(|public| self.is_defined(public))
            && self.session.has_hidden_variables();
        (need.lack == Lack::Loose && is_local) || (is_taken_in && !self.is_lacking_for_sure(name, need)) || is_in_vault
    }

    fn defined_nowhere(&self, name: &str, need: &Need) -> Option<Finding> {
        let (mention, is_lacking_for_sure) = (self.session.mentions.of(name), self.is_lacking_for_sure(name, need));
        let is_lone = mention.reads() <= 1 && !mention.is_documented();
        let is_input =
            (mention.is_documented() && !self.is_private_and_commented_out(name)) || mention.has(Usage::Tested);
        let stranger = |kind, help: &str| {
            // A short word is near many others.
            let near = did_you_mean(name, self.variables())
                .filter(|other| name.len() > 4 && typos::differ_in_like_words(name, other));
            RULE.finding(undefined(name, need).help(help)).suggest(name, near).about_stranger(kind, name)
        };
        let is_unexplained = is_lacking_for_sure || !(is_input || self.may_come_from_elsewhere(name, need));
        let meant = self.meant(name).or_else(|| self.meant_with_prefix(name, &need.place));
        let meant = meant.or_else(|| self.meant_result(name, &need.place));
        match meant.or_else(|| is_lone.then(|| self.meant_input(name).or_else(|| self.meant_by_word(name)))?) {
            Some(meant) if is_lone || is_unexplained => {
                let mut diagnostic = undefined(name, need);
                diagnostic.severity = severity(!need.hosts.is_empty() && is_lone);
                Some(RULE.finding(diagnostic).meaning(name, meant))
            }
            _ if let Some(meant) = self.unread_namesake(name, &need.place) => {
                Some(unread::meaning(RULE.finding(undefined(name, need)), name, meant))
            }
            _ if !is_lacking_for_sure && is_default_from_outside(name, need) => None,
            _ if is_unexplained => {
                let help = "define it; if it is an input, name it in the README or give it to the check with `-e`";
                Some(stranger(Stranger::Variable, help))
            }
            _ if !is_input
                && (need.lack != Lack::Loose || is_lone)
                && !need.file().is_some_and(project::is_test)
                && !self.is_likely_from_elsewhere(name, need) =>
            {
                let help = "define it; if a vault or a role that is not installed does, name it in the README";
                Some(stranger(Stranger::Doubtful, help))
            }
            _ => self.is_optional_elsewhere(name, need).then(|| optional_elsewhere(name, need)),
        }
    }

    /// A template that nothing uses may lack all its variables for that one reason, and so may a play without a role.
    pub(super) fn cause(&self, name: &str, need: &Need) -> String {
        let mention = self.session.mentions.of(name);
        match (&need.lack, need.place.id().0) {
            (Lack::NoLoop, Some(place)) if name == "item" => format!("{name} {}", place.path().display()),
            (Lack::Loose, Some(template)) if !mention.is_defined() && self.meant(name).is_none() => {
                template.path().display().to_string()
            }
            (Lack::Unset { play: Some(play), .. }, _) if mention.is_defined() => play.masked(),
            _ => name.to_owned(),
        }
    }

    /// A name such as `__web_packages` is a role's own, so a comment that shows it offers nothing to users.
    fn is_private_and_commented_out(&self, name: &str) -> bool {
        let is_read_or_comment =
            |line: &str| !words::has_word(line, name) || line.trim_start().starts_with('#') || line.contains("{{");
        name.starts_with('_')
            && self
                .session
                .mentions
                .texts_using(name)
                .all(|(path, text)| files::is_yaml(path) && text.lines().all(is_read_or_comment))
    }

    /// Neither a user nor a vault gives a result, so little excuses the lack of one.
    fn is_unregistered_result(&self, name: &str, need: &Need) -> bool {
        need.place.reads_as_result(name)
            && need.hosts.is_empty()
            && need.lack != Lack::Loose
            && !self.session.mentions.of(name).has(Usage::Local)
            && (name.starts_with("ansible_") || !self.is_likely_from_elsewhere(name, need))
            && !implied::is_of_failure(name)
    }

    /// Whether the project takes the name for optional in some places, and still needs it in another.
    fn is_optional_elsewhere(&self, name: &str, need: &Need) -> bool {
        matches!(need.lack, Lack::Unset { .. })
            && !self.names.vouched.contains(name)
            && !self.session.mentions.of(name).has(Usage::Scripted)
            && self.optional.contains(name)
            && !self.is_shown_as_given(name)
            && !self.may_come_from_elsewhere(name, need)
    }
}

fn undefined(name: &str, need: &Need) -> Diagnostic {
    Diagnostic::warning(format!("`{name}` is undefined")).at(need.place.span())
}

fn optional_elsewhere(name: &str, need: &Need) -> Finding {
    let help = "other places allow for that with `default` or `is defined`; do so here, or define it";
    RULE.finding(undefined(name, need).help(help)).about_stranger(Stranger::Variable, name)
}

/// `web_log_host: "{{ log_host }}"` among a role's defaults, which takes in a setting that several roles share.
fn is_default_from_outside(name: &str, need: &Need) -> bool {
    let is_alias = |span: Span| {
        let key = place::line_of(span).split(':').next().unwrap_or_default();
        key.strip_suffix(name).is_some_and(|start| start.ends_with('_') && !start.starts_with(' '))
            && FileKind::of(span.path()) == Some(FileKind::Yaml(Usage::RoleDefault))
    };
    name.contains('_') && words::is_only_name(&need.place.source, name) && need.place.span().is_some_and(is_alias)
}

fn is_value_of(span: Span, variable: &str) -> bool {
    place::line_of(span).trim_start().split_once(':').is_some_and(|(key, _)| key == variable)
}

/// `site.title` for a `title` that is read just after `site.title is defined` or `site.title | default`.
fn tested_with_its_start(name: &str, need: &Need) -> Option<String> {
    const LINES: usize = 5;
    let span = need.place.span()?;
    let member = format!(".{name}");
    span.source.get().text()[..span.range().start].lines().rev().take(LINES).find_map(|line| {
        let (path, after) = words::paths(line).find(|(path, _)| path.ends_with(&member))?;
        let is_if = line.trim_start().starts_with("{% if") && line.ends_with("%}");
        let is_guard = words::is_tested(after) && (is_if || after.trim_start().starts_with("is "));
        Some(path).filter(|path| is_guard && !path.starts_with("vars."))
    })
}
