//! What the tasks so far have left for one host.

use std::sync::Arc;

use churten_playbook::{Role, Task};
use churten_pystd::path::basename;
use churten_source::Span;
use churten_value::{Text, Value};
use churten_vars::Level;
use foldhash::{HashMap, HashSet};

use super::guard::{Guard, Reach};
use super::inferred::Inferred;
use super::mentions::Mentions;
use super::usage::Usage;
use super::wildcard::Wildcard;
use super::words;

#[derive(Clone)]
pub(crate) struct State {
    /// What a message calls the host. `None` stands for any host of an inventory that is not known.
    pub host: Option<Text>,
    /// A definition below this level may be overridden by one that the check cannot see.
    pub sure_from: Level,
    pub has_facts: bool,
    /// Whether a task has run something that may have written any file.
    pub has_run_program: bool,
    /// The `meta` tasks that may have ended a role, or with none the play, and the reach of what follows there.
    pub exits: Vec<(Option<Arc<Role>>, Reach)>,
    /// Whether the tasks at hand are in a file that an include may or may not mean.
    pub is_guessing: bool,
    /// Whether a test has a `rescue` around the tasks at hand, to see that they fail.
    pub expects_failure: bool,
    /// Whether a `rescue` or an `always` runs if one of the tasks at hand fails.
    pub is_failure_caught: bool,
    pub variables: HashMap<Text, Assignment>,
    /// The paths that an `assert` or `fail` has asked about, and that are in order from then on.
    pub vouched: HashSet<String>,
    /// Each `when: name is not defined`, with the task under it that has set that name.
    pub spent_conditions: Vec<(Span, Span)>,
    /// What the dynamic includes that lead here imply.
    pub guard: Guard,
    /// The innermost of those includes.
    pub caller: Option<Span>,
    /// Those of the looped includes that lead here.
    pub loop_variables: Vec<(Text, Inferred)>,
    /// What may have been defined out of the check's sight, each with the level that it would have.
    pub unseen: Vec<(Unseen, Level)>,
    /// The groups that tasks have made or added hosts to, if any have. Those that are not known are left out.
    pub changed_groups: Option<Vec<Text>>,
    /// Whether all that leads here is known, so that there is no loop around the task but those of `loop_variables`.
    pub knows_callers: bool,
    /// Where the play is written, unless it is made up around a role.
    pub play: Option<Span>,
    /// The names of the files that tasks have written, without their directories.
    pub written_files: HashSet<String>,
    /// Each assignment's name, with the one that it replaced.
    history: Vec<(Text, Option<Assignment>)>,
}

#[derive(Clone)]
pub(crate) struct Assignment {
    pub value: Inferred,
    pub level: Level,
    /// If not, the variable may still have the value of a weaker level.
    pub is_certain: bool,
    /// The conditions of the task that has set it, if no other has.
    pub conditions: Vec<Value>,
}

/// Some names. What is unknown is kept narrow, since each name in it can no longer be found undefined.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Unseen {
    Anything,
    StartingWith(&'static str),
    Fitting(Wildcard),
    Named(Text),
    /// Those that some file of the project uses in this way.
    UsedAs(Usage),
}

impl Unseen {
    /// What a file of variables may define, of which only the name as it is written is known.
    pub fn in_file_named(template: &str) -> Self {
        let is_users_own =
            !template.contains("{{") || template.starts_with(['/', '~']) || Wildcard::of(template).fits_anything();
        if is_users_own { Self::Anything } else { Self::in_files_of(template) }
    }

    /// What the project's files define that are of the kind which `template` names.
    pub fn in_files_of(template: &str) -> Self {
        if template.contains("group_vars") || template.contains("host_vars") {
            Self::UsedAs(Usage::HostVariable)
        } else if template.contains("defaults/main") || template.trim_end_matches('/').ends_with("defaults") {
            Self::UsedAs(Usage::RoleDefault)
        } else {
            Self::UsedAs(Usage::FileVariable)
        }
    }

    fn covers(&self, name: &str, mentions: &Mentions) -> bool {
        match self {
            Self::Anything => true,
            Self::StartingWith(start) => name.starts_with(start),
            Self::Fitting(wildcard) => wildcard.fits(name),
            Self::Named(own) => own == name,
            Self::UsedAs(usage) => mentions.of(name).has(*usage),
        }
    }
}

impl Default for State {
    fn default() -> Self {
        Self {
            host: None,
            sure_from: Level::Play,
            has_facts: false,
            has_run_program: false,
            exits: Vec::new(),
            is_guessing: false,
            expects_failure: false,
            is_failure_caught: false,
            variables: HashMap::default(),
            vouched: HashSet::default(),
            spent_conditions: Vec::new(),
            guard: Guard::default(),
            caller: None,
            loop_variables: Vec::new(),
            unseen: Vec::new(),
            changed_groups: None,
            knows_callers: false,
            play: None,
            written_files: HashSet::default(),
            history: Vec::new(),
        }
    }
}

impl State {
    pub fn may_define(&self, name: &str, mentions: &Mentions) -> bool {
        self.unseen.iter().any(|(names, _)| names.covers(name, mentions))
    }

    /// Like `may_define`, without the facts that an unknown module may bring under any name.
    pub fn may_set(&self, name: &str, mentions: &Mentions) -> bool {
        let mut of_tasks = self.unseen.iter().filter(|unseen| **unseen != (Unseen::Anything, Level::Connection));
        of_tasks.any(|(names, _)| names.covers(name, mentions))
    }

    pub fn may_define_anything(&self) -> bool {
        self.unseen.iter().any(|(names, _)| *names == Unseen::Anything)
    }

    /// Whether a definition of `name` at `level` may be overridden by one that the check cannot see.
    pub fn may_override(&self, name: &str, level: Level, mentions: &Mentions) -> bool {
        level < self.sure_from || self.unseen.iter().any(|(names, own)| level < *own && names.covers(name, mentions))
    }

    /// Whether every variable that has a known value is sure to have it.
    pub fn is_closed(&self) -> bool {
        self.sure_from == Level::Connection && self.unseen.iter().all(|(_, level)| *level == Level::Connection)
    }

    pub fn lacks_facts(&self) -> bool {
        self.host.is_some() && !self.has_facts
    }

    pub fn reach_after_exits(&self, task: &Task) -> Reach {
        let is_in = |role: &Arc<Role>| task.role.iter().flat_map(|own| &own.chain).any(|own| Arc::ptr_eq(own, role));
        let applying = self.exits.iter().filter(|(role, _)| role.as_ref().is_none_or(is_in));
        applying.map(|(_, reach)| *reach).max().unwrap_or_default()
    }

    pub fn may_have_written(&self, path: &str) -> bool {
        path.split('/').any(|part| self.written_files.contains(part))
    }

    pub fn note_written(&mut self, path: &str) {
        self.written_files.insert(basename(path.trim_end_matches('/')).to_owned());
    }

    /// Something that the check cannot see may have set these variables, up to `level`.
    pub fn lose_track(&mut self, names: Unseen, level: Level) {
        match self.unseen.iter_mut().find(|(known, _)| *known == names) {
            Some((_, known)) => *known = level.max(*known),
            None => self.unseen.push((names, level)),
        }
    }

    /// Some of the project's tasks have run that the check has not followed.
    pub fn lose_track_of_tasks(&mut self) {
        self.lose_track(Unseen::UsedAs(Usage::Assigned), Level::SetFact);
        self.lose_track(Unseen::UsedAs(Usage::FileVariable), Level::IncludedVars);
        self.lose_track(Unseen::StartingWith("ansible_"), Level::Connection);
    }

    /// `is_certain` is false if the task may not have run.
    pub fn assign(&mut self, name: Text, value: Inferred, level: Level, is_certain: bool) {
        let earlier = self.variables.get(&name).cloned();
        if earlier.as_ref().is_some_and(|earlier| earlier.level > level) {
            return;
        }
        let new = Assignment { value, level, is_certain: true, conditions: Vec::new() };
        self.variables.insert(name.clone(), if is_certain { new } else { new.or(earlier.as_ref()) });
        self.history.push((name, earlier));
    }

    pub fn mark(&self) -> usize {
        self.history.len()
    }

    /// Takes it that the assignments since `mark` may not have happened.
    pub fn doubt_since(&mut self, mark: usize) {
        let mut done = HashSet::default();
        for (name, earlier) in self.history[mark..].iter().filter(|(name, _)| done.insert(name)) {
            if let Some(latest) = self.variables.get_mut(name) {
                *latest = latest.clone().or(earlier.as_ref());
            }
        }
    }

    /// Notes the conditions of an include for the variables that its tasks, since `mark`, were the first to set.
    pub fn condition_since(&mut self, mark: usize, conditions: &[Value]) {
        for (name, _) in self.history[mark..].iter().filter(|(_, earlier)| earlier.is_none()) {
            let is_fallback = conditions.iter().any(|condition| words::has_word(&condition.to_text(), name));
            if let Some(set) = self.variables.get_mut(name)
                && set.conditions.is_empty()
                && set.level == Level::SetFact
                && !is_fallback
            {
                set.conditions = conditions.to_vec();
            }
        }
    }

    /// The variables that tasks of this play have set.
    pub fn assigned_names(&self) -> HashSet<&Text> {
        self.history.iter().map(|(name, _)| name).collect()
    }
}

impl Assignment {
    pub fn or(self, earlier: Option<&Assignment>) -> Self {
        match earlier {
            Some(earlier) => Self {
                value: self.value.or(&earlier.value),
                is_certain: earlier.is_certain,
                conditions: Vec::new(),
                ..self
            },
            None => Self { value: self.value.widened(), is_certain: false, ..self },
        }
    }
}
