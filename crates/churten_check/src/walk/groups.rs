//! What `group_by` and `add_host` do to the inventory.

use churten_inventory::GroupId;
use churten_playbook::ModuleCall;
use churten_value::{Text, Value};
use churten_vars::Level;
use foldhash::HashSet;

use super::contract::Argument;
use super::run::Run;
use crate::model::session::Session;
use crate::model::state::Unseen;
use crate::model::usage::Usage;
use crate::model::wildcard::Wildcard;

/// Gathered over the items of a loop.
#[derive(Default)]
pub(super) struct Grouping {
    known: Vec<Text>,
    unknown: Vec<Wildcard>,
    /// Those that `add_host` gives.
    variables: Vec<Text>,
}

impl Grouping {
    pub fn add(&mut self, call: &ModuleCall, module: &str, args: &[Argument]) {
        const GROUPS: [&str; 5] = ["key", "parents", "group", "groups", "groupname"];
        for argument in args {
            if !GROUPS.contains(&argument.name.as_str()) {
                self.variables.extend((module == "add_host" && argument.name != "name").then(|| argument.name.clone()));
                continue;
            }
            match argument.value.to_value().filter(|_| !argument.value.has_assumed()) {
                Some(known) => {
                    let names = known.as_items().iter().filter_map(Value::as_str).flat_map(|names| names.split(','));
                    self.known.extend(names.map(|name| Text::from(name.trim())));
                }
                None => self.unknown.push(Wildcard::of(call.args.get_str(&argument.name).unwrap_or_default())),
            }
        }
    }

    /// A host that joins a group gains the variables of that group, and no others.
    pub fn apply(self, run: &mut Run) {
        let session = run.session;
        let exact = self.known.iter().map(|name| Wildcard { start: name.to_string(), end: name.to_string() });
        let groups: Vec<Wildcard> = exact.chain(self.unknown).collect();
        for name in &self.variables {
            session.names.borrow_mut().note_assigned(name);
        }
        for name in self.variables.into_iter().chain(variables_of(session, &groups)) {
            run.state.lose_track(Unseen::Named(name), Level::Play);
        }
        if groups.iter().any(Wildcard::fits_anything) {
            run.state.lose_track(Unseen::UsedAs(Usage::HostVariable), Level::Play);
        }
        // `all` is there, so that the change is noted even if no name is known.
        run.state.changed_groups.get_or_insert_with(|| vec!["all".into()]).extend(self.known);
        session.names.borrow_mut().groups.extend(groups);
    }
}

/// The variables of the groups that fit, and of the groups above those.
fn variables_of(session: &Session, wildcards: &[Wildcard]) -> Vec<Text> {
    let fits = |name: &str| wildcards.iter().any(|wildcard| !wildcard.fits_anything() && wildcard.fits(name));
    let inventory = session.variables.inventory();
    let mut pending: Vec<GroupId> = inventory.groups().filter(|id| fits(inventory.group(*id).name())).collect();
    let (mut groups, mut names) = (HashSet::default(), Vec::new());
    while let Some(group) = pending.pop().map(|id| inventory.group(id)) {
        if group.name() != "all" && groups.insert(group.name().as_str()) {
            names.extend(group.vars().keys().map(Value::to_text));
            pending.extend(group.parents());
        }
    }
    for (group, variables) in session.group_variables() {
        if fits(group) || groups.contains(group.as_str()) {
            names.extend_from_slice(variables);
        }
    }
    names
}
