//! The signs that a role was meant to have a default for a name.

use std::path::Path;

use churten_source::Diagnostic;
use churten_value::Value;

use super::judge::Judge;
use crate::model::names::{Lack, Need};
use crate::model::usage::Usage;
use crate::model::{outline, peers, project, spelling};

impl Judge<'_> {
    /// Where the project tells of a default for a role's variable that only tests and examples set.
    pub(super) fn promised_default(&self, name: &str, need: &Need) -> Option<String> {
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
        let is_needed =
            !mention.is_defined() && !mention.has(Usage::Tested) && !self.may_come_from_elsewhere(name, need);
        if let Some((file, line)) = is_needed.then(|| outline::shown_default(mentions, name)).flatten() {
            return Some(format!("line {line} of {}", file.file_name()?.display()));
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
        let (manual, line) = (is_candidate && !is_set()).then(|| {
            outline::promised_default(mentions, name)
                .or_else(|| outline::listed_default(mentions, name, project::role_holding(need.file()?)?))
        })??;
        Some(format!("line {line} of {}", manual.file_name()?.display()))
    }

    /// The name is defined for other systems or in other roles, where it is needed just as here.
    pub(super) fn forgotten(&self, name: &str, need: &Need) -> Option<Diagnostic> {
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
    pub(super) fn is_switch_of_tests(&self, name: &str, need: &Need) -> bool {
        let mentions = &self.session.mentions;
        let is_converted = matches!(need.lack, Lack::Unset { .. })
            && need.place.parent().is_some_and(|parent| spelling::filtered_by(parent, "bool").is_some());
        let is_given_switches = || {
            let given = outline::words_given_to(mentions, name);
            need.lack != Lack::Loose
                && !mentions.of(name).has(Usage::Tested)
                && !given.is_empty()
                && given.iter().all(|word| Value::from(*word).to_switch().is_some())
        };
        !mentions.of(name).is_documented()
            && !self.names.vouched.contains(name)
            && self.is_only_set_by_tests(name, need)
            && (is_converted || is_given_switches())
    }

    /// What a role's tests give it, a user need not.
    pub(super) fn is_only_set_by_tests(&self, name: &str, need: &Need) -> bool {
        let files = self.session.mentions.files_defining(name);
        !files.is_empty() && files.into_iter().all(project::is_test) && !need.file().is_none_or(project::is_test)
    }
}
