use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr, ExprKind, Statement, Syntax, Target};
use churten_value::{Text, Value};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::finding::Stranger;
use crate::model::gaps::Gap;
use crate::model::guard::Reach;
use crate::model::names::Callers;
use crate::model::names::{Lack, Names, Need};
use crate::model::outline;
use crate::model::peers;
use crate::model::place::{Place, PlaceId};
use crate::model::session::Session;
use crate::model::typos::one_typo_from;
use crate::model::wildcard::Wildcard;
use crate::model::words;
use crate::model::words::Usage;
use crate::model::{absent, typos};
use crate::model::{implied, project, twins};

pub(super) const RULE: Rule = Rule {
    name: "undefined-variable",
    summary: "A variable that is undefined for some or all hosts.",
    details: "A name that nothing in the project defines, documents or tests is a warning, since `-e` may give it. So \
        is a likely typo, also behind `default` or `is defined`, and a variable that is set only under a condition, \
        by a later task, by a loop that is not there, or by a role that the play lacks. \
        With an inventory, each kind of host is checked with its own variables, and one that lacks a variable is an \
        error.",
    mistake: r#"- debug: {msg: "{{ relase_directory }}"}
  vars: {release_directory: releases}"#,
    fixed: r#"- debug: {msg: "{{ release_directory }}"}
  vars: {release_directory: releases}"#,
};

const UNGATHERED: &str = "it is a fact, and no facts have been gathered";

pub(crate) fn circular(name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::error(format!("`{name}` is defined in terms of itself")).at(span);
    let help = "a definition hides the weaker ones of its name, so give the new value another name";
    RULE.finding(diagnostic.help(help)).caused_by(name)
}

/// `name: "prefix-{{ name }}"` or `name: "{{ name | default(1) }}"`. Either this definition wins and never ends, or it
/// has no effect.
pub(crate) fn built_on_itself(name: &str, value: &Value, span: Option<Span>) -> Option<Finding> {
    let text = value.as_text().filter(|text| text.is_template() && text.contains(name))?;
    let template = syntax::parse_cached(text, syntax::Form::Template, &Syntax::INLINE).ok()?;
    let is_own = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(read) if read.as_str() == name);
    let builds_on_it = |statement: &Statement| match statement {
        Statement::Print(Expr { kind: ExprKind::Binary { left, right, .. }, .. }) => is_own(left) || is_own(right),
        Statement::Print(Expr { kind: ExprKind::Filter { input, .. }, .. }) => is_own(input),
        Statement::Print(expr) => template.body.len() > 1 && is_own(expr),
        _ => false,
    };
    let hides_it = |statement: &Statement| match statement {
        Statement::Set { target: Target::Name(local), .. } => local.as_str() == name,
        _ => false,
    };
    let is_circular = template.body.iter().any(builds_on_it) && !template.body.iter().any(hides_it);
    let mut finding = is_circular.then(|| circular(name, span))?;
    finding.diagnostic.severity = severity(false);
    // It is a habit, and one file has many.
    Some(finding.caused_by(span?.path().display()))
}

/// A member of `ansible_facts`.
pub(crate) fn ungathered(name: &str, span: Option<Span>) -> Finding {
    RULE.finding(Diagnostic::error(format!("`ansible_facts.{name}` is undefined")).at(span).help(UNGATHERED))
}

/// `hostvars[…].name`, where only a role's defaults have that name.
pub(crate) fn default_through_hostvars(name: &str, span: Option<Span>, definition: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{name}` is a role's default, and `hostvars` does not have those"))
        .at(span)
        .note_at("it is set", definition)
        .help(format!("read `{name}` directly, or add `| default({name})`"));
    RULE.finding(diagnostic).caused_by(name)
}

/// Judges all the names that the walk has missed.
pub(crate) fn findings(session: &Session) -> Vec<Finding> {
    let names = session.names.borrow();
    let judge = Judge { session, names: &names, variables: OnceCell::new(), inputs: OnceCell::new() };
    let is_asked_for = |((whole, _), name): &(PlaceId, &str)| {
        whole.is_some() && session.is_in_focus(*whole) && !session.was_removed(name)
    };
    let mut findings = Vec::new();
    for ((_, name), need) in names.undefined.iter().filter(|(key, _)| is_asked_for(key)) {
        findings.extend(judge.needed(name, need).map(|finding| finding.caused_by(judge.cause(name, need))));
    }
    for (key, callers) in names.callers.iter().filter(|(key, _)| names.undefined.contains_key(key)) {
        findings.extend(forgetful_callers(key.1, callers, &names.undefined[key]));
    }
    for ((_, name), place) in names.optional.iter().filter(|(key, _)| is_asked_for(key)) {
        findings.extend(judge.optional(name, place).map(|finding| finding.caused_by(name)));
    }
    findings
}

/// The includes that do not give a variable which most others of the same tasks give.
fn forgetful_callers(name: &str, callers: &Callers, need: &Need) -> Vec<Finding> {
    let lacking: Vec<&Span> = callers.lacking.difference(&callers.giving).collect();
    let finding = |caller: &&Span| {
        let diagnostic = Diagnostic::warning(format!("`{name}` is undefined in what this includes"))
            .at(**caller)
            .note_at("it is read", need.place.span());
        RULE.finding(
            diagnostic
                .note_at("another include gives it,", callers.giving.first().copied())
                .help("add it to the `vars` here"),
        )
    };
    lacking.iter().filter(|_| callers.giving.len() > lacking.len()).map(finding).collect()
}

/// A role or a project that lacks many variables does so for one reason: they are in an inventory that is not at hand.
/// `inputs` has the first place of each.
pub(crate) fn of_inputs(owner: &str, inputs: &BTreeMap<String, Span>) -> Option<Finding> {
    let (name, span) = inputs.iter().min_by_key(|(_, span)| (span.path(), span.start))?;
    // With the count in the message, a baseline does not hide one more.
    let message = format!("`{name}` is undefined, like {} other variables of {owner}", inputs.len() - 1);
    let others = inputs.iter().filter(|(other, _)| *other != name);
    let listed = Vec::from_iter(others.map(|(other, span)| format!("`{other}` at {}", span.masked()))).join(", ");
    let help = "if they are inputs, name them in the README, or give the check their inventory with `-i`";
    Some(RULE.finding(Diagnostic::warning(message).at(*span).note(format!("they are {listed}")).help(help)))
}

/// Tells a mistake from an input that the project expects its user to give.
struct Judge<'a> {
    session: &'a Session,
    names: &'a Names,
    variables: OnceCell<Vec<&'a str>>,
    inputs: OnceCell<Vec<&'a str>>,
}

impl<'a> Judge<'a> {
    fn needed(&self, name: &str, need: &Need) -> Option<Finding> {
        if let Some(diagnostic) = self.out_of_reach(name, need) {
            return Some(RULE.finding(diagnostic.at(need.place.span())));
        }
        let mention = self.session.mentions.of(name);
        let undefined =
            |is_certain| Diagnostic::new(severity(is_certain), format!("`{name}` is undefined")).at(need.place.span());
        let is_lacking_for_sure = self.is_lacking_for_sure(name, need);
        if let Some(promise) = self.promised_default(name, need) {
            let help = "add it to the role's `defaults`";
            return Some(RULE.finding(
                undefined(false).note(format!("{promise} gives it a default, which nothing sets")).help(help),
            ));
        }
        if self.is_switch_of_tests(name, need) {
            return Some(
                RULE.finding(undefined(false).note("only tests set it").help("add it to the role's `defaults`")),
            );
        }
        if let Some(diagnostic) = self.forgotten(name, need) {
            return Some(RULE.finding(diagnostic.at(need.place.span())));
        }
        let optional_elsewhere = || {
            let help = "other places allow for that with `default` or `is defined`; do so here, or define it";
            RULE.finding(undefined(false).help(help)).about_stranger(Stranger::Variable, name)
        };
        if self.is_defined(name) && !is_lacking_for_sure {
            if self.is_optional_elsewhere(name, need) && self.is_only_set_by_tests(name, need) {
                return Some(optional_elsewhere());
            }
            let (owner, meant) = twins::in_own_role(&self.session.mentions, name, &need.place)?;
            let diagnostic =
                undefined(false).note(format!("it belongs to the role `{owner}`, which this one does not use"));
            return Some(RULE.finding(diagnostic).meaning(name, &meant));
        }
        if is_word_without_quotes(name, need) && !mention.has(Usage::Local) && !self.may_come_from_elsewhere(name, need)
        {
            return Some(RULE.finding(undefined(false)).meaning(name, &format!("'{name}'")));
        }
        let is_lone = mention.reads() <= 1 && !mention.is_documented();
        let is_input = mention.is_documented() || mention.has(Usage::Tested);
        let is_local = mention.has(Usage::Local) || mention.has(Usage::Key) || self.names.local.contains(name);
        if need.lack == Lack::Loose && is_local {
            return None;
        }
        let is_unexplained = is_lacking_for_sure || !(is_input || self.may_come_from_elsewhere(name, need));
        match self.meant(name).or_else(|| is_lone.then(|| self.meant_input(name))?) {
            Some(meant) if is_lone || is_unexplained => {
                Some(RULE.finding(undefined(!need.hosts.is_empty() && is_lone)).meaning(name, meant))
            }
            _ if is_unexplained => {
                let help = "define it; if it is an input, name it in the README or give it to the check with `-e`";
                Some(
                    RULE.finding(undefined(false).help(help))
                        .suggest(name, self.variables())
                        .about_stranger(Stranger::Variable, name),
                )
            }
            _ if !is_input
                && need.lack != Lack::Loose
                && !need.file().is_some_and(project::is_test)
                && !self.is_likely_from_elsewhere(name, need) =>
            {
                let help = "define it; if a vault or a role that is not installed does, name it in the README";
                Some(
                    RULE.finding(undefined(false).help(help))
                        .suggest(name, self.variables())
                        .about_stranger(Stranger::Doubtful, name),
                )
            }
            _ => self.is_optional_elsewhere(name, need).then(optional_elsewhere),
        }
    }

    /// A template that nothing uses may lack all its variables for that one reason, and so may a play without a role.
    fn cause(&self, name: &str, need: &Need) -> String {
        let mention = self.session.mentions.of(name);
        match (&need.lack, need.place.id().0) {
            (Lack::Loose, Some(template)) if !mention.is_defined() && self.meant(name).is_none() => {
                template.path().display().to_string()
            }
            (Lack::Unset { play: Some(play), .. }, _) if mention.is_defined() => play.masked(),
            _ => name.to_owned(),
        }
    }

    /// What a manual names, and no file of variables has, is an input that `-e` gives.
    fn is_lacking_for_sure(&self, name: &str, need: &Need) -> bool {
        let is_in_no_file = self.names.assigned.contains(name) || !self.names.defined.contains_key(name);
        let is_input = is_in_no_file && self.session.mentions.of(name).has(Usage::InManual);
        let is_in_sample = || self.session.mentions.files_defining(name).into_iter().any(absent::is_sample);
        !need.hosts.is_empty() && need.reach == Reach::Certain && !is_input && !is_in_sample()
    }

    /// The project defines the name, but not for this place.
    fn out_of_reach(&self, name: &str, need: &Need) -> Option<Diagnostic> {
        let (mention, definition) = (self.session.mentions.of(name), self.names.defined.get(name));
        if let Some(definition) = definition.filter(|_| self.is_lacking_for_sure(name, need)) {
            let mut diagnostic = lacking(name, need, *definition);
            // What only another playbook's tasks set, this one may get with `-e`.
            let is_of_others = definition.is_some_and(|span| {
                Some(span.path()) != need.file()
                    && project::role_holding(span.path()) != need.file().and_then(project::role_holding)
            });
            let is_declared =
                [Usage::HostVariable, Usage::RoleDefault, Usage::FileVariable].iter().any(|usage| mention.has(*usage));
            diagnostic.severity = severity(is_declared || !is_of_others);
            return Some(diagnostic);
        }
        let undefined = |how: &str| Diagnostic::warning(format!("`{name}` is undefined{how}"));
        let is_set_once =
            mention.definitions() <= 1 && !mention.is_documented() && !self.session.has_hidden_variables();
        match need.lack {
            Lack::NoLoop if name == "item" || (mention.definitions() == 0 && !mention.has(Usage::InManual)) => {
                Some(undefined("").help("the task has no loop, or its loop has another `loop_var` or `index_var`"))
            }
            Lack::NotYetSet if is_set_once && !mention.has(Usage::Tested) => {
                Some(undefined("").help("only this task sets it, so give it a `default` here"))
            }
            Lack::Skipped(condition) if is_set_once || self.is_known_to_be_skippable(name) => Some(
                undefined(" where the task that sets it is skipped")
                    .note_at("that task runs only under the condition", condition)
                    .help("give it a `default`, or use the same condition here"),
            ),
            Lack::Unset { play, .. } if self.is_only_set_elsewhere(name, need, play.is_some()) => Some(
                play.iter()
                    .fold(undefined(" here"), |diagnostic, play| {
                        diagnostic.note_at("nothing sets it in the play", *play)
                    })
                    .note_at("a definition that does not reach here is", definition.copied().flatten())
                    .help("run the role or task that sets it first, or give it a `default`"),
            ),
            _ => None,
        }
    }

    /// Whether only tasks set the name, and the project itself asks somewhere whether one has.
    fn is_known_to_be_skippable(&self, name: &str) -> bool {
        let (mentions, questions) =
            (&self.session.mentions, ["is defined", "is undefined"].map(|test| format!("{name} {test}")));
        mentions.of(name).is_only(Usage::Assigned)
            && !mentions.of(name).has(Usage::InManual)
            && mentions.texts().any(|(_, text)| questions.iter().any(|question| words::has_word(text, question)))
    }

    /// Whether only tasks and roles define the name, and nothing suggests that a user does.
    fn is_only_set_elsewhere(&self, name: &str, need: &Need, is_in_playbook: bool) -> bool {
        const OF_USERS: [Usage; 5] =
            [Usage::HostVariable, Usage::FileVariable, Usage::InlineVariable, Usage::InManual, Usage::Scripted];
        let mentions = &self.session.mentions;
        let mention = mentions.of(name);
        if mention.definitions() == 0
            || OF_USERS.iter().any(|usage| mention.has(*usage))
            || self.session.has_hidden_variables()
            || self.may_lack_role(need.file())
            || !self.names.defined.contains_key(name)
        {
            return false;
        }
        // Whatever else a role is used with may run before it.
        let own_role = need.file().and_then(project::role_holding);
        is_in_playbook
            || own_role.is_some_and(|role| mentions.files_defining(name).iter().all(|file| file.starts_with(role)))
    }

    /// Whether the project takes the name for optional in some places, and still needs it in another.
    fn is_optional_elsewhere(&self, name: &str, need: &Need) -> bool {
        matches!(need.lack, Lack::Unset { .. })
            && !self.names.vouched.contains(name)
            && !self.session.mentions.of(name).has(Usage::Scripted)
            && self.names.optional.keys().any(|(_, optional)| *optional == name)
            && !self.may_come_from_elsewhere(name, need)
    }

    /// Where the project tells of a default for a role's variable that only tests and examples set.
    fn promised_default(&self, name: &str, need: &Need) -> Option<String> {
        let mentions = &self.session.mentions;
        let mention = mentions.of(name);
        if let Some(spec) = self.names.documented_defaults.get(name).filter(|_| {
            !mention.has(Usage::RoleDefault)
                && !mention.has(Usage::Assigned)
                && !mention.has(Usage::HostVariable)
                && !mention.has(Usage::FileVariable)
        }) {
            return spec.map(|spec| format!("the argument spec at {}", spec.masked()));
        }
        let is_candidate = mention.has(Usage::InManual)
            && name.contains('_')
            && !mention.has(Usage::RoleDefault)
            && need.lack != Lack::Loose
            && need.role_name().is_some()
            && !self.names.vouched.contains(name)
            && !self.may_come_from_elsewhere(name, need);
        let is_set = || {
            mentions
                .files_defining(name)
                .into_iter()
                .any(|file| !project::is_test(file) && !file.ends_with("argument_specs.yml"))
        };
        let (manual, line) = (is_candidate && !is_set()).then(|| outline::promised_default(mentions, name))??;
        Some(format!("line {line} of {}", manual.file_name()?.display()))
    }

    /// The name is defined for other systems or in other roles, where it is needed just as here.
    fn forgotten(&self, name: &str, need: &Need) -> Option<Diagnostic> {
        let mentions = &self.session.mentions;
        let role = need.file().and_then(project::role_holding).filter(|_| !self.names.vouched.contains(name))?;
        let short = |file: &Path| file.strip_prefix(role).unwrap_or(file).display().to_string();
        if mentions.of(name).is_only(Usage::FileVariable)
            && self.names.needed_on_any_system.contains(&need.place.id())
            && let Some((lacking, other)) = peers::system_without(mentions, name, role)
        {
            let diagnostic = Diagnostic::warning(format!("`{name}` is undefined where {} is used", short(lacking)));
            return Some(diagnostic.help(format!("define it there, as {} does, or in `defaults`", short(other))));
        }
        let is_unset = matches!(need.lack, Lack::Unset { .. }) && mentions.of(name).definitions() > 2;
        let count = is_unset.then(|| peers::roles_with_own(mentions, name, role))??;
        Some(
            Diagnostic::warning(format!("`{name}` is undefined in this role"))
                .note(format!("{count} other roles that read it define their own"))
                .help("add it to the role's `defaults`"),
        )
    }

    /// A switch has a default, unless it was forgotten.
    fn is_switch_of_tests(&self, name: &str, need: &Need) -> bool {
        matches!(need.lack, Lack::Unset { .. })
            && need.place.source.contains(&format!("{name} | bool"))
            && !self.session.mentions.of(name).is_documented()
            && !self.names.vouched.contains(name)
            && self.is_only_set_by_tests(name, need)
    }

    /// What a role's tests give it, a user need not.
    fn is_only_set_by_tests(&self, name: &str, need: &Need) -> bool {
        let files = self.session.mentions.files_defining(name);
        !files.is_empty() && files.into_iter().all(project::is_test) && !need.file().is_none_or(project::is_test)
    }

    /// A name behind `default` or `is defined` may well be unset, so only a typo counts.
    fn optional(&self, name: &str, place: &Place) -> Option<Finding> {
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
        let is_result = [".changed", ".rc", ".results", ".stat", ".stdout", " is changed", " is failed"]
            .iter()
            .any(|usage| words::has_word(&place.source, &format!("{name}{usage}")));
        if is_result && !self.may_lack_role(place.id().0.map(Span::path)) {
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
        let in_other_case = || {
            place
                .source
                .split(|c| !words::is_word_character(c))
                .find(|word| *word != name && word.eq_ignore_ascii_case(name) && word.get(1..) == name.get(1..))
        };
        if let Some(meant) = in_other_case() {
            return Some(RULE.finding(never()).meaning(name, meant));
        }
        let meant = self.meant(name).filter(|_| name.len() > 4)?;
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

    /// `web_title` for `{% if title is defined %}{{ web_title }}`, where nothing has a use for the value of `title`.
    fn guarded_in_its_place(&self, name: &str, place: &Place) -> Option<&'static str> {
        let span = place.span().filter(|_| self.session.mentions.files_with(name) == 1)?;
        let text = span.source.get().text();
        let (condition, body) = text[span.range().end..].strip_prefix(" is defined")?.split_once("%}")?;
        let body = body.split("{% e").next()?;
        let is_only_tested = (condition.trim_matches([' ', '-']).is_empty() || condition.contains("length"))
            && self.session.mentions.of(name).reads() as usize == 1 + condition.matches(name).count();
        let mut printed = body
            .split("{{")
            .skip(1)
            .filter_map(|rest| rest.trim_start().split(|c| !words::is_word_character(c)).next());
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

    fn is_defined(&self, name: &str) -> bool {
        let mention = self.session.mentions.of(name);
        let may_be_computed = |wildcard: &Wildcard| match wildcard.fits_anything() {
            true => mention.has(Usage::Key),
            false => wildcard.fits(name),
        };
        name == "item"
            || self.names.defined.contains_key(name)
            || mention.is_defined()
            || self.names.computed.iter().any(may_be_computed)
    }

    /// Whether Ansible, a vault or a role that is not installed may define the name.
    fn may_come_from_elsewhere(&self, name: &str, need: &Need) -> bool {
        self.is_likely_from_elsewhere(name, need)
            || self.session.has_hidden_variables()
            || (self.may_lack_role(need.file()) && !self.is_of_project(name, need))
    }

    /// Whether the name itself, or its place, points to such a source.
    fn is_likely_from_elsewhere(&self, name: &str, need: &Need) -> bool {
        let file = need.file();
        let is_secret =
            name.starts_with("vault_") || (self.session.has_hidden_variables() && absent::looks_like_secret(name));
        // `ansible-test` gives its tests the variables of a file that is not committed.
        let is_given_variables = |file: &Path| {
            project::is_integration_test(file)
                || self.names.with_ignored_variables.iter().any(|owner| file.starts_with(owner))
        };
        implied::may_be_implied(name)
            || is_secret
            || self.names.facts.iter().any(|start| name.starts_with(start))
            || file.is_some_and(is_given_variables)
            || (self.may_lack_role(file)
                && self.session.gaps.borrow().subjects(Gap::Role).any(|role| starts_with_word_of(name, role)))
    }

    fn is_of_project(&self, name: &str, need: &Need) -> bool {
        let is_alike = |other: &&str| {
            starts_with_word_of(name, other.split('_').next().unwrap_or_default())
                && self.session.mentions.of(other).has(Usage::RoleDefault)
        };
        need.role_name().map_or_else(|| self.variables().iter().any(is_alike), |role| starts_with_word_of(name, role))
    }

    /// Whether `file` may run beside a role that is not installed. What only tests use has no bearing on the rest.
    fn may_lack_role(&self, file: Option<&Path>) -> bool {
        self.session.gaps.borrow().has(Gap::Role)
            && (self.names.lacks_role_outside_tests || file.is_some_and(project::is_test))
    }

    fn variables(&self) -> &[&'a str] {
        self.variables.get_or_init(|| {
            let defined = self.names.defined.keys().map(Text::as_str).chain(self.session.mentions.variables());
            let all: BTreeSet<&str> = defined.chain(implied::MAGIC).chain(["ansible_managed"]).collect();
            all.into_iter().collect()
        })
    }

    /// With nothing to say which of two inputs is right, only a word that no other name has is a typo.
    fn meant_input(&self, name: &str) -> Option<&'a str> {
        let inputs = self.inputs.get_or_init(|| self.session.mentions.inputs().collect());
        let known = self.variables().iter().chain(inputs).copied();
        one_typo_from(name, inputs.iter().copied()).filter(|meant| {
            meant.trim_matches(['_', 's']) != name.trim_matches(['_', 's'])
                && !typos::differs_by_known_word(name, meant, known)
        })
    }

    fn meant(&self, name: &str) -> Option<&'a str> {
        one_typo_from(name, self.variables().iter().copied())
    }
}

/// A variable that is defined, but not for these hosts or not here.
fn lacking(name: &str, need: &Need, definition: Option<Span>) -> Diagnostic {
    const MAX_HOSTS: usize = 3;
    let (shown, others) = need.hosts.split_at(need.hosts.len().min(MAX_HOSTS));
    let hosts = shown.join(", ") + if others.is_empty() { "" } else { " and others" };
    let diagnostic = Diagnostic::error(format!("`{name}` is undefined for {hosts}"));
    match definition {
        None if name.starts_with("ansible_") => diagnostic.help(UNGATHERED),
        _ => diagnostic
            .note_at("a definition that does not reach here is", definition)
            .help("define it for these hosts too, or give it a `default`"),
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

/// A role's variables start with a word of its name, as far as they are its own.
fn starts_with_word_of(name: &str, role: &str) -> bool {
    let first_word = name.trim_start_matches('_').split('_').next().unwrap_or(name);
    role.split(['_', '-', '.', '/']).any(|word| word == first_word)
}
