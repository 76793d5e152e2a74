//! The names that the walk has seen defined, read and missing. They are judged at the end, when all are known.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use churten_source::Span;
use churten_value::{Map, Text};
use foldhash::{HashMap, HashSet};

use super::guard::Reach;
use super::place::{Place, PlaceId};
use super::project;
use super::wildcard::Wildcard;

#[derive(Default)]
pub(crate) struct Names {
    pub defined: HashMap<Text, Option<Span>>,
    /// Those that tasks set, on whichever host. In order, so that the same one is always suggested.
    pub assigned: BTreeSet<Text>,
    /// Those that tasks set under a name that is a template.
    pub computed: Vec<Wildcard>,
    /// The beginnings of the names that modules set as facts.
    pub facts: HashSet<String>,
    /// The groups that tasks make.
    pub groups: Vec<Wildcard>,
    /// Those among the `vars` of a task that includes nothing, each with its places.
    pub of_single_tasks: HashMap<Text, BTreeSet<Span>>,
    /// Those among the `vars` of a play, each with its places.
    pub of_plays: HashMap<Text, BTreeSet<Span>>,
    /// Those that templates set for themselves.
    pub local: HashSet<&'static str>,
    /// The paths that an `assert` or `fail` asks about.
    pub vouched: HashSet<String>,
    /// Those that stop a play if they are defined, such as the old name of a setting.
    pub refused: HashSet<String>,
    /// Those of them that do so whatever else holds.
    pub forbidden: HashSet<String>,
    /// The roles and playbooks that include a file of variables which git ignores.
    pub with_ignored_variables: HashSet<&'static Path>,
    /// Those that an argument spec has a `default` for, and that were undefined when the role began.
    pub documented_defaults: HashMap<Text, Option<Span>>,
    /// The roles that are not installed, and that something other than a test uses.
    pub roles_missing_outside_tests: BTreeSet<String>,
    /// The includes that give a variable to a place that reads it, and those that do not.
    pub callers: HashMap<(PlaceId, &'static str), Callers>,
    /// The places that read an undefined name under no condition on facts.
    pub needed_on_any_system: HashSet<PlaceId>,
    pub read: HashSet<&'static str>,
    /// The places that need a variable which is not there.
    pub undefined: HashMap<(PlaceId, &'static str), Need>,
    /// The places that ask for one with `default` or `is defined`.
    pub optional: HashMap<(PlaceId, &'static str), Place>,
    /// The places that do without one in silence, such as a task's name.
    pub harmless: HashMap<(PlaceId, &'static str), Place>,
    /// The members of unknown values that the project names only once, each with whether users give that value.
    pub lone_members: HashMap<Text, (Place, bool)>,
    /// By a module and a member that it is not known to return, the places that read that from its result.
    pub result_members: HashMap<Text, HashMap<Text, HashMap<PlaceId, Place>>>,
    /// By a module whose parameters are not known, the arguments of its calls.
    pub unknown_calls: HashMap<Text, HashMap<Span, Map>>,
    /// The words that are compared, looked for with `in` or taken for groups, each with its first place.
    pub sought: BTreeMap<Text, Place>,
    /// By the name of a variable or a member, the words that it is compared with.
    pub compared: HashMap<Text, HashMap<Text, Place>>,
}

#[derive(Default)]
pub(crate) struct Callers {
    pub giving: BTreeSet<Span>,
    pub lacking: BTreeSet<Span>,
}

/// What is known of why a variable is not there.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Lack {
    /// The place is a macro, or a template that no task is known to use, so its caller may set any name.
    Loose,
    /// Something that the walk does not see may define it.
    Unsure,
    /// It is a loop's variable, and there is no such loop.
    NoLoop,
    /// Nothing on the way here has set it, so only the inventory or `-e` can. `is_certain` is about getting here,
    /// and `play` is `None` for a role that is checked alone.
    Unset { is_certain: bool, play: Option<Span> },
    /// The `set_fact` that reads it is there to set it.
    NotYetSet,
    /// The task that sets it, here, may have been skipped.
    Skipped(Option<Span>),
    /// This host is sure to lack it.
    Host(Text),
}

pub(crate) struct Need {
    pub place: Place,
    /// The most telling reason other than a host.
    pub lack: Lack,
    /// The hosts that are known to lack it there, at the surest reach.
    pub hosts: Vec<Text>,
    pub reach: Reach,
}

impl Need {
    pub fn file(&self) -> Option<&'static Path> {
        self.place.id().0.map(Span::path)
    }

    pub fn role_name(&self) -> Option<&'static str> {
        project::role_holding(self.file()?)?.file_name()?.to_str()
    }
}

impl Names {
    pub fn note_sought(&mut self, word: &Text, place: impl FnOnce() -> Place) {
        self.sought.entry(word.clone()).or_insert_with(place);
    }

    pub fn note_defined(&mut self, name: &Text, span: Option<Span>) {
        self.defined.entry(name.clone()).or_insert(span);
    }

    pub fn note_assigned(&mut self, name: &Text) {
        if self.assigned.insert(name.clone()) {
            self.note_defined(name, name.span());
        }
    }

    pub fn note_undefined(&mut self, name: &'static str, place: Place, reach: Reach, lack: Lack) {
        let key = (place.id(), name);
        let first = Need { place, lack: Lack::Loose, hosts: Vec::new(), reach: Reach::Speculative };
        let need = self.undefined.entry(key).or_insert(first);
        if need.lack == Lack::Loose && lack != Lack::Loose {
            need.lack = Lack::Unsure;
        }
        match lack {
            Lack::Loose | Lack::Unsure => {}
            Lack::NoLoop | Lack::NotYetSet => need.lack = lack,
            _ if reach == Reach::Speculative => {}
            Lack::Unset { .. } if !matches!(need.lack, Lack::Unsure | Lack::Unset { is_certain: false, .. }) => {}
            Lack::Host(_) if reach > need.reach => {}
            Lack::Host(host) => {
                need.hosts.retain(|other| reach == need.reach && *other != host);
                need.hosts.push(host);
                need.reach = reach;
            }
            other => need.lack = other,
        }
    }
}
