use std::cell::OnceCell;
use std::collections::BTreeSet;

use churten_source::{Diagnostic, Span};
use churten_value::Text;

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::gaps::Gap;
use crate::model::guard::Reach;
use crate::model::names::{Lack, Names, Need};
use crate::model::place::{Place, PlaceId};
use crate::model::session::Session;
use crate::model::typos::one_typo_from;
use crate::model::wildcard::Wildcard;
use crate::model::words::Usage;
use crate::model::{implied, project};

pub(super) const RULE: Rule = Rule {
    name: "undefined-variable",
    summary: "A variable that is undefined for some or all hosts.",
    details: "A name that nothing in the project defines, documents or tests is a warning, since `-e` may give it. So \
        is a likely typo, also behind `default` or `is defined`, and a variable that is set only under a condition. \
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
    RULE.finding(diagnostic.help("a definition hides the weaker ones of its name, so give the new value another name"))
}

/// A member of `ansible_facts`.
pub(crate) fn ungathered(name: &str, span: Option<Span>) -> Finding {
    RULE.finding(Diagnostic::error(format!("`ansible_facts.{name}` is undefined")).at(span).help(UNGATHERED))
}

/// Judges all the names that the walk has missed.
pub(crate) fn findings(session: &Session) -> Vec<Finding> {
    let names = session.names.borrow();
    let judge = Judge { session, names: &names, variables: OnceCell::new() };
    let is_asked_for = |((whole, _), name): &(PlaceId, &str)| {
        whole.is_some() && session.is_in_focus(*whole) && !session.was_removed(name)
    };
    let mut findings = Vec::new();
    for ((_, name), need) in names.undefined.iter().filter(|(key, _)| is_asked_for(key)) {
        findings
            .extend(judge.needed(name, need).map(|found| RULE.finding(found.at(need.place.span())).caused_by(name)));
    }
    for ((_, name), place) in names.optional.iter().filter(|(key, _)| is_asked_for(key)) {
        findings.extend(judge.optional(name, place).map(|found| RULE.finding(found.at(place.span())).caused_by(name)));
    }
    findings
}

/// Tells a mistake from an input that the project expects its user to give.
struct Judge<'a> {
    session: &'a Session,
    names: &'a Names,
    variables: OnceCell<Vec<&'a str>>,
}

impl<'a> Judge<'a> {
    fn needed(&self, name: &str, need: &Need) -> Option<Diagnostic> {
        let (mention, is_sure) = (self.session.mentions.of(name), !need.hosts.is_empty());
        let undefined = |is_certain| Diagnostic::new(severity(is_certain), format!("`{name}` is undefined"));
        let is_set_once =
            mention.definitions() <= 1 && !mention.is_documented() && !self.session.has_hidden_variables();
        if let Some(definition) = self.names.defined.get(name).filter(|_| is_sure && need.reach == Reach::Certain) {
            return Some(lacking(name, need, *definition));
        }
        match need.lack {
            Lack::NoLoop if mention.definitions() == 0 => {
                return Some(undefined(false).help("the task has no loop, or its loop has another `loop_var`"));
            }
            Lack::NotYetSet if is_set_once && !mention.has(Usage::Tested) => {
                return Some(undefined(false).help("only this task sets it, so give it a `default` here"));
            }
            Lack::Skipped(condition) if is_set_once => {
                let diagnostic =
                    Diagnostic::warning(format!("`{name}` is undefined where the task that sets it is skipped"));
                let diagnostic = diagnostic.note_at("that task runs only under the condition", condition);
                return Some(diagnostic.help("give it a `default`, or use the same condition here"));
            }
            _ => {}
        }
        let is_lacking_for_sure = is_sure && need.reach == Reach::Certain;
        if self.is_defined(name) && !is_lacking_for_sure {
            return None;
        }
        let is_lone = mention.reads() <= 1 && !mention.is_documented();
        let is_input = mention.is_documented() || mention.has(Usage::Tested);
        let is_local = mention.has(Usage::Local) || mention.has(Usage::Key) || self.names.local.contains(name);
        if need.lack == Lack::Loose && is_local {
            return None;
        }
        let is_unexplained = is_lacking_for_sure || !(is_input || self.may_come_from_elsewhere(name, need));
        match self.meant(name) {
            Some(meant) if is_lone || is_unexplained => {
                Some(undefined(is_sure && is_lone).help(format!("did you mean `{meant}`?")))
            }
            _ if is_unexplained => {
                let help = "define it; if it is an input, name it in the README or give it to the check with `-e`";
                Some(undefined(false).help(help).suggest(name, self.variables()))
            }
            _ => None,
        }
    }

    /// A name behind `default` or `is defined` may well be unset, so only a typo counts.
    fn optional(&self, name: &str, place: &Place) -> Option<Diagnostic> {
        let mention = self.session.mentions.of(name);
        if self.is_defined(name) || mention.is_documented() || mention.has(Usage::Local) || mention.reads() > 1 {
            return None;
        }
        // `ports | default(port)` knows of both.
        let meant = self.meant(name).filter(|meant| !place.names(meant))?;
        let diagnostic = Diagnostic::warning(format!("`{name}` is never defined, so this always counts as unset"));
        Some(diagnostic.help(format!("did you mean `{meant}`?")))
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
        if implied::may_be_implied(name) || self.session.has_hidden_variables() || name.starts_with("vault_") {
            return true;
        }
        if self.names.facts.iter().any(|start| name.starts_with(start)) {
            return true;
        }
        let gaps = self.session.gaps.borrow();
        if !gaps.has(Gap::Role) {
            return false;
        }
        // A role's variables start with its name, as far as they are its own.
        let first_word = name.trim_start_matches('_').split('_').next().unwrap_or(name);
        let has_word = |role: &str| role.split(['_', '-', '.', '/']).any(|word| word == first_word);
        let own_role = need.place.id().0.and_then(|span| project::role_holding(span.path())?.file_name()?.to_str());
        !own_role.is_some_and(has_word) || gaps.subjects(Gap::Role).any(has_word)
    }

    fn variables(&self) -> &[&'a str] {
        self.variables.get_or_init(|| {
            let defined = self.names.defined.keys().map(Text::as_str).chain(self.session.mentions.variables());
            let all: BTreeSet<&str> = defined.chain(implied::MAGIC).collect();
            all.into_iter().collect()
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
