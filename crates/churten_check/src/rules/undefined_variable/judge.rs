//! What may define a name, and which name may have been meant.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use churten_source::{Diagnostic, Span, did_you_mean};
use churten_value::Text;

use super::RULE;
use crate::model::finding::Finding;
use crate::model::names::{Names, Need};
use crate::model::place::Place;
use crate::model::session::Session;
use crate::model::spelling;
use crate::model::typos::one_typo_from;
use crate::model::usage::Usage;
use crate::model::wildcard::Wildcard;
use crate::model::words;
use crate::model::{absent, fact_names, implied, outline, project, twins, typos};
use churten_template::syntax::Expr;

/// Tells a mistake from an input that the project expects its user to give.
pub(super) struct Judge<'a> {
    pub session: &'a Session,
    pub names: &'a Names,
    variables: OnceCell<Vec<&'a str>>,
    inputs: OnceCell<Vec<&'a str>>,
    unread_inputs: OnceCell<Vec<&'a str>>,
    /// The first words of the roles' defaults.
    prefixes: OnceCell<BTreeSet<&'a str>>,
    /// The items of lists that are one word with dashes, each with `_` in their place.
    dashed_items: OnceCell<BTreeSet<String>>,
    /// The variables that nothing reads.
    pub unread: OnceCell<Vec<(&'a str, Span)>>,
    /// The names that some place allows to be undefined.
    pub optional: BTreeSet<&'a str>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(session: &'a Session, names: &'a Names) -> Self {
        let optional = names.optional.keys().map(|(_, name)| *name).collect();
        Self {
            session,
            names,
            variables: OnceCell::new(),
            inputs: OnceCell::new(),
            unread_inputs: OnceCell::new(),
            prefixes: OnceCell::new(),
            dashed_items: OnceCell::new(),
            unread: OnceCell::new(),
            optional,
        }
    }

    /// `ansible_os_version`, which the project does not define either.
    pub(super) fn made_up_fact(&self, name: &str, place: &Place) -> Option<Finding> {
        let (facts, mention) = (self.session.modules.facts(), self.session.mentions.of(name));
        let short = name.strip_prefix("ansible_").filter(|short| fact_names::is_made_up(short, facts))?;
        if self.is_defined(name)
            || mention.has(Usage::InManual)
            || mention.has(Usage::Scripted)
            || mention.has(Usage::Local)
        {
            return None;
        }
        let diagnostic =
            Diagnostic::warning(format!("`{name}` is undefined, as there is no such fact")).at(place.span());
        let finding = RULE.finding(diagnostic.help("`churten doc setup` lists the facts")).caused_by(name);
        let of_engine = implied::MAGIC.contains(&short).then(|| short.to_owned());
        Some(match of_engine.or_else(|| Some(format!("ansible_{}", fact_names::meant(short, facts)?))) {
            Some(meant) => finding.meaning(name, &meant),
            None => finding,
        })
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        let mention = self.session.mentions.of(name);
        let may_be_computed = |wildcard: &Wildcard| match wildcard.fits_anything() {
            true => {
                mention.has(Usage::Key)
                    || outline::is_given_as_name(&self.session.mentions, name)
                    || self.is_listed_with_dashes(name)
            }
            false => wildcard.fits(name),
        };
        name == "item"
            || self.names.defined.contains_key(name)
            || mention.is_defined()
            || self.names.computed.iter().any(may_be_computed)
    }

    /// A list has `web-port`, of which a computed name may make `web_port`.
    fn is_listed_with_dashes(&self, name: &str) -> bool {
        self.dashed_items.get_or_init(|| outline::dashed_items(&self.session.mentions)).contains(name)
    }

    /// Whether Ansible, a vault or a role that is not installed may define the name.
    pub(super) fn may_come_from_elsewhere(&self, name: &str, need: &Need) -> bool {
        // A role hardly reads what another keeps to itself, and then not just once.
        let is_private =
            name.starts_with('_') && need.role_name().is_some() && self.session.mentions.of(name).is_lone();
        self.is_likely_from_elsewhere(name, need)
            || self.session.has_hidden_variables()
            || (self.session.may_lack_role(need.file()) && !self.is_of_project(name, need) && !is_private)
    }

    /// Whether the name itself, or its place, points to such a source.
    pub(super) fn is_likely_from_elsewhere(&self, name: &str, need: &Need) -> bool {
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
            || self.session.may_lack_role_where(file, |role| self.may_belong_to(name, role))
    }

    /// Where the project's own defaults start with the same word, as `harden_` does beside the role `harden-sysctl`, it
    /// takes the next word too.
    fn may_belong_to(&self, name: &str, role: &str) -> bool {
        let Some((first, rest)) = name.trim_start_matches('_').split_once('_') else {
            return starts_with_word_of(name, role);
        };
        let has_more_words =
            role.rsplit('.').next().is_some_and(|short| short.contains(['-', '_']) && short.starts_with(first));
        starts_with_word_of(name, role)
            && (!has_more_words || !self.prefixes().contains(first) || starts_with_word_of(rest, role))
    }

    fn prefixes(&self) -> &BTreeSet<&'a str> {
        self.prefixes.get_or_init(|| {
            let defaults =
                self.variables().iter().filter(|name| self.session.mentions.of(name).has(Usage::RoleDefault));
            defaults.filter_map(|name| name.split('_').next()).collect()
        })
    }

    fn is_of_project(&self, name: &str, need: &Need) -> bool {
        if let Some(role) = need.role_name() {
            return starts_with_word_of(name, role);
        }
        self.prefixes().iter().any(|prefix| starts_with_word_of(name, prefix))
    }

    pub(super) fn variables(&self) -> &[&'a str] {
        self.variables.get_or_init(|| {
            let defined = self.names.defined.keys().map(Text::as_str).chain(self.session.mentions.variables());
            let all: BTreeSet<&str> = defined.chain(implied::MAGIC).chain(["ansible_managed"]).collect();
            all.into_iter().collect()
        })
    }

    fn inputs(&self) -> &[&'a str] {
        self.inputs.get_or_init(|| self.session.mentions.inputs().collect())
    }

    pub(super) fn meant_in_other_order(&self, name: &str) -> Option<&'a str> {
        typos::reordered(name, self.variables().iter().chain(self.inputs()).copied())
    }

    /// With nothing to say which of two inputs is right, only a word that no other name has is a typo.
    pub(super) fn meant_input(&self, name: &str) -> Option<&'a str> {
        let inputs = self.inputs();
        let known = self.variables().iter().chain(inputs).copied();
        one_typo_from(name, inputs.iter().copied()).filter(|meant| {
            meant.trim_matches(['_', 's']) != name.trim_matches(['_', 's'])
                && !typos::differs_by_known_word(name, meant, known)
        })
    }

    /// One that the project tells its users of, and then reads nowhere.
    pub(super) fn meant_unread_input(&self, name: &str) -> Option<&'a str> {
        let unread = self.unread_inputs.get_or_init(|| self.session.mentions.unread_inputs().collect());
        one_typo_from(name, unread.iter().copied()).filter(|meant| !typos::is_other_form(name, meant))
    }

    /// A name that the project reads too, where the two differ in one word, which only `name` has.
    pub(super) fn meant_by_word(&self, name: &str) -> Option<&'a str> {
        const SHORTEST: usize = 6;
        let read = self.names.read.iter().copied();
        let meant = one_typo_from(name, read.clone()).filter(|meant| !typos::is_other_form(name, meant))?;
        let (own, other) = name.split('_').zip(meant.split('_')).find(|(own, other)| own != other)?;
        let users = |word: &str| read.clone().filter(|known| known.split('_').any(|own| own == word)).count();
        (other.len() >= SHORTEST && !typos::is_other_form(own, other) && users(own) == 1 && users(other) > 1)
            .then_some(meant)
    }

    /// `web_ports` for `ports`, within the role `web`.
    pub(super) fn meant_with_prefix(&self, name: &str, place: &Place) -> Option<&'a str> {
        let role = project::role_holding(place.id().0?.path())?;
        let of_directory = role.file_name()?.to_str()?.replace('-', "_");
        let is_prefixed = |other: &&&str| {
            other.strip_suffix(name).and_then(|start| start.strip_suffix('_')).is_some_and(|prefix| {
                prefix == of_directory || twins::is_usual_prefix(&self.session.mentions, role, prefix, other)
            })
        };
        let found = self.variables().iter().find(is_prefixed)?;
        // `web_ports: "{{ ports }}"` hands an input on.
        let definition = self.names.defined.get(*found).copied().flatten();
        Some(*found)
            .filter(|prefixed| !place.names(prefixed) && !definition.is_some_and(|key| place.is_in_value_of(key)))
    }

    /// A near name that a task of the same file registers, and that nothing there reads.
    pub(super) fn meant_result(&self, name: &str, place: &Place) -> Option<&'static str> {
        let text = place.id().0?.source.get().text();
        let results = text.lines().filter_map(|line| line.trim().strip_prefix("register: "));
        let is_asked_about = |expr: &Expr| spelling::asked_about(expr) == Some(name);
        let is_near = |result: &&str| {
            did_you_mean(name, [result]).is_some()
                || (typos::has_one_more_word(name, result) && place.has(is_asked_about))
        };
        results.filter(is_near).find(|result| words::split(text).filter(|word| word == result).count() == 1)
    }

    pub(super) fn meant(&self, name: &str) -> Option<&'a str> {
        one_typo_from(name, self.variables().iter().copied())
    }
}

/// A role's variables start with a word of its name, as far as they are its own.
fn starts_with_word_of(name: &str, role: &str) -> bool {
    let first_word = name.trim_start_matches('_').split('_').next().unwrap_or(name);
    // Many a repository is named `ansible-role-…`.
    first_word != "role" && role.split(['_', '-', '.', '/']).any(|word| word == first_word)
}
