//! The names that the project defines, but not for the place that reads them.

use std::path::Path;

use churten_loader::paths;
use churten_source::{Diagnostic, Span};

use super::UNGATHERED;
use super::judge::Judge;
use crate::model::guard::Reach;
use crate::model::names::{Lack, Need};
use crate::model::usage::Usage;
use crate::model::{absent, project, words};
use crate::rules::rule::severity;

impl Judge<'_> {
    /// The project defines the name, but not for this place.
    pub(super) fn out_of_reach(&self, name: &str, need: &Need) -> Option<Diagnostic> {
        let (mention, definition) = (self.session.mentions.of(name), self.names.defined.get(name));
        if let Some(definition) = definition.filter(|_| self.is_lacking_for_sure(name, need)) {
            let mut diagnostic = lacking(name, need, *definition);
            // What only another playbook's tasks set, this one may get with `-e`.
            let is_of_others = definition.is_some_and(|span| {
                Some(span.path()) != need.file()
                    && project::role_holding(span.path()) != need.file().and_then(project::role_holding)
            });
            let is_declared = mention.has(Usage::HostVariable);
            diagnostic.severity = severity(is_declared || !(is_of_others || mention.is_documented()));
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
            Lack::Unset { play, .. } if self.is_only_set_elsewhere(name, need, is_real_playbook(play, need)) => Some(
                play.iter()
                    .fold(undefined(" here"), |diagnostic, play| {
                        diagnostic.note_at("nothing sets it in the play", *play)
                    })
                    .note_at("a definition that does not reach here is", definition.copied().flatten())
                    .help("run the role or task that sets it first, or give it a `default`"),
            ),
            Lack::Unset { .. } | Lack::Unsure if let Some(definition) = self.of_another_play(name, need) => Some(
                undefined(" here")
                    .note_at("the `vars` of a play hold for that play alone, like those", definition)
                    .help("give this play the variable too"),
            ),
            Lack::Unset { .. } | Lack::Unsure => self.of_another_task(name, need).map(|definition| {
                undefined(" here")
                    .note_at("the `vars` of a task hold for that task alone, like those", definition)
                    .help("give this task the variable too, or put both in a block that has it")
            }),
            _ => None,
        }
    }

    /// Where another play of the same file has the name among its `vars`, if nothing but `vars` defines it.
    fn of_another_play(&self, name: &str, need: &Need) -> Option<Span> {
        let (places, mention) = (self.names.of_plays.get(name)?, self.session.mentions.of(name));
        let is_only_inline =
            mention.is_only(Usage::InlineVariable) && !self.is_shown_as_given(name) && !name.starts_with("ansible_");
        places.iter().copied().find(|place| is_only_inline && Some(place.path()) == need.file())
    }

    /// Where another task of the same file has the name among its own `vars`, if only such tasks define it.
    fn of_another_task(&self, name: &str, need: &Need) -> Option<Span> {
        let (places, mention) = (self.names.of_single_tasks.get(name)?, self.session.mentions.of(name));
        let is_all = places.len() == mention.definitions() as usize
            && !mention.has(Usage::InManual)
            && !mention.has(Usage::LoopVariable);
        let is_in_task = self.names.needed_on_any_system.contains(&need.place.id());
        places.iter().copied().find(|place| is_all && is_in_task && Some(place.path()) == need.file())
    }

    /// What a manual names or a sample command gives, and no file of variables has, is an input that `-e` gives.
    pub(super) fn is_lacking_for_sure(&self, name: &str, need: &Need) -> bool {
        if need.hosts.is_empty() || need.reach != Reach::Certain {
            return false;
        }
        let mention = self.session.mentions.of(name);
        let is_in_no_file = self.names.assigned.contains(name) || !self.names.defined.contains_key(name);
        let is_in_no_inventory = !mention.has(Usage::HostVariable) && !mention.has(Usage::FileVariable);
        let is_input = (is_in_no_file && mention.has(Usage::InManual))
            || ((is_in_no_file || is_in_no_inventory) && self.is_shown_as_given(name));
        let is_in_sample = || self.session.mentions.files_defining(name).into_iter().any(absent::is_sample);
        !is_input && !is_in_sample() && !self.is_in_file_for_command_line(name)
    }

    /// Whether a command in a manual or a script gives the variable with `-e`.
    pub(super) fn is_shown_as_given(&self, name: &str) -> bool {
        let given = format!("{name}=");
        let shows_it = |line: &str| line.contains(&given) && (line.contains("-e ") || line.contains("--extra-vars"));
        self.session.mentions.texts_using(name).any(|(_, text)| text.contains(&given) && text.lines().any(shows_it))
    }

    /// Whether a script or a manual that gives files with `-e @…` names one that defines the variable.
    fn is_in_file_for_command_line(&self, name: &str) -> bool {
        let mentions = &self.session.mentions;
        let gives_files = |line: &str| line.contains('@') && (line.contains("-e ") || line.contains("--extra-vars"));
        let is_given = |file: &Path| {
            let short = file.strip_prefix(paths::parent(paths::parent(file))).unwrap_or(file).to_string_lossy();
            mentions.texts().any(|(_, text)| text.contains(&*short) && text.lines().any(gives_files))
        };
        mentions.of(name).is_only(Usage::FileVariable) && mentions.files_defining(name).into_iter().any(is_given)
    }

    /// Whether only tasks set the name, and the project itself asks somewhere whether one has.
    fn is_known_to_be_skippable(&self, name: &str) -> bool {
        let (mentions, questions) =
            (&self.session.mentions, ["is defined", "is undefined"].map(|test| format!("{name} {test}")));
        mentions.of(name).is_only(Usage::Assigned)
            && !mentions.of(name).has(Usage::InManual)
            && mentions
                .texts_using(name)
                .any(|(_, text)| questions.iter().any(|question| words::has_word(text, question)))
    }

    /// Whether only tasks and roles define the name, and nothing suggests that a user does.
    fn is_only_set_elsewhere(&self, name: &str, need: &Need, is_in_playbook: bool) -> bool {
        // What more files use may well be in a vault, or in an inventory that is not at hand.
        const FEW_FILES: usize = 3;
        const OF_USERS: [Usage; 5] =
            [Usage::HostVariable, Usage::FileVariable, Usage::InlineVariable, Usage::InManual, Usage::Scripted];
        let mentions = &self.session.mentions;
        let mention = mentions.of(name);
        if mention.definitions() == 0
            || OF_USERS.iter().any(|usage| mention.has(*usage))
            || self.is_likely_from_elsewhere(name, need)
            || ((self.session.has_hidden_variables() || self.session.may_lack_role(need.file()))
                && mentions.files_using(name).count() > FEW_FILES)
            || !self.names.defined.contains_key(name)
        {
            return false;
        }
        // Whatever else a role is used with may run before it.
        let own_role = need.file().and_then(project::role_holding);
        is_in_playbook
            || own_role.is_some_and(|role| mentions.files_defining(name).iter().all(|file| file.starts_with(role)))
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

/// A test's play for one role is often a skeleton that nobody runs, and says as little as the role alone.
fn is_real_playbook(play: Option<Span>, need: &Need) -> bool {
    play.is_some_and(|play| !project::is_test(play.path()) || need.file().is_some_and(project::is_test))
}
