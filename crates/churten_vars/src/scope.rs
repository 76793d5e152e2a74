//! The variables of one host at one place.

use std::rc::Rc;
use std::sync::Arc;

use churten_config::HashBehaviour;
use churten_source::{Diagnostic, Result, notices};
use churten_template::{Binding, Scope};
use churten_value::{Map, Text, Value};
use foldhash::HashSet;

use crate::directories::HostLayers;
use crate::hostvars::HostVars;
use crate::layer::{Layers, definition_in, winner};
use crate::store::HostState;
use crate::{Definition, Level, PlayVars, Site, connection};

const OF_RUN: [&str; 3] = ["playbook_dir", "ansible_playbook_python", "groups"];
const OF_TASK: [&str; 2] = ["environment", "ansible_search_path"];
const OF_ROLE: [&str; 5] = ["role_name", "role_path", "role_uuid", "ansible_collection_name", "ansible_role_name"];

/// A snapshot, which later tasks do not change. Cheap to clone.
#[derive(Clone)]
pub struct HostScope {
    pub(crate) site: Site,
    pub(crate) host: Option<Arc<HostLayers>>,
    state: Option<HostState>,
    pub(crate) vars_files: Layers,
    extra_vars: Map,
    /// What a running task adds for itself, such as `item`. It wins over everything.
    local: Map,
    /// The facts that the running task has returned. As in Ansible, they outrank other variables until it ends.
    fresh_facts: Map,
    /// Whether the names of `vars_files` are being rendered, which do not see the levels from role variables to
    /// include parameters.
    pub(crate) is_naming_files: bool,
    /// Whether this is a member of `hostvars`, which does not hold `hostvars` again.
    pub(crate) is_member: bool,
}

/// Whether layers that are also kept merged are told apart.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Merged,
    Each,
}

impl HostScope {
    pub(crate) fn new(site: Site, host: Option<Arc<HostLayers>>) -> Result<Self> {
        let state = host.as_ref().map(|host| site.variables.state(&host.name)).transpose()?;
        Ok(Self {
            extra_vars: site.variables.extra_vars(),
            site,
            host,
            state,
            vars_files: Layers::default(),
            local: Map::new(),
            fresh_facts: Map::new(),
            is_naming_files: false,
            is_member: false,
        })
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn locals(&self) -> &Map {
        &self.local
    }

    /// Adds variables that win over all others.
    pub fn add_locals(&mut self, variables: &Map) {
        self.local.update(variables);
    }

    /// Adds facts to this snapshot alone.
    pub fn add_facts(&mut self, facts: &Map) {
        let inject = self.site.variables.config().variables.inject_facts;
        let Some(state) = &mut self.state else { return };
        state.facts.update(facts, inject);
        let variables = state.facts.variables();
        self.fresh_facts.extend(facts.keys().filter_map(|name| Some((name, variables.lookup(name)?))));
    }

    pub(crate) fn has_fact(&self, name: &str) -> bool {
        self.state.as_ref().is_some_and(|state| state.facts.raw().is_true(name))
    }

    /// The definition of `name` that counts. What only the connection's settings would give is not among them.
    pub fn definition(&self, name: &str) -> Option<Definition> {
        self.definition_among(self.layers(Detail::Merged), name)
    }

    /// [`HostScope::definition`], made ready for many names of which few are set.
    pub fn finder(&self) -> impl Fn(&str) -> Option<Definition> {
        let layers: Vec<_> = self.layers(Detail::Merged).filter(|(_, vars)| !vars.is_empty()).collect();
        move |name| self.definition_among(layers.iter().copied(), name)
    }

    fn definition_among<'a>(&self, layers: impl Iterator<Item = (Level, &'a Map)>, name: &str) -> Option<Definition> {
        if let Some(own) = definition_in(&self.local, Level::Magic, name).or_else(|| self.computed(name)) {
            return Some(own);
        }
        let merge = self.site.variables.config().variables.hash_behaviour == HashBehaviour::Merge;
        winner(layers.filter_map(|(level, vars)| definition_in(vars, level, name)), merge)
    }

    /// Every definition of `name`, from the one that counts down to the weakest that it shadows.
    pub fn definitions(&self, name: &str) -> Vec<Definition> {
        let own = definition_in(&self.local, Level::Magic, name).into_iter().chain(self.computed(name));
        let layered = self.layers(Detail::Each).filter_map(|(level, vars)| definition_in(vars, level, name));
        let mut definitions: Vec<Definition> = Vec::new();
        for definition in own.chain(layered).chain(connection::implied(self, name)) {
            // A role's variables reach its tasks both as the role's and as the play's.
            if definition.span.is_none() || definitions.iter().all(|known| known.span != definition.span) {
                definitions.push(definition);
            }
        }
        definitions
    }

    /// The order of precedence, strongest first.
    fn layers(&self, detail: Detail) -> impl Iterator<Item = (Level, &Map)> {
        let (outside, play) = (&self.site.variables.outside, self.site.play.as_deref());
        let (task, state) = (self.site.task.as_deref(), self.state.as_ref());
        let role = task.and_then(|task| task.role.as_deref());
        let is_hidden = |level: &Level| self.is_naming_files && (Level::Role..=Level::IncludeParams).contains(level);
        let exported = move |level, pick: fn(&PlayVars) -> &crate::play::Exports| {
            let each = play.filter(|_| detail == Detail::Each).into_iter();
            one(level, play.filter(|_| detail == Detail::Merged).map(|play| &pick(play).merged))
                .chain(each.flat_map(move |play| pick(play).each.strongest_first()))
        };
        one(Level::Magic, play.map(|play| &play.magic))
            .chain([
                (Level::Magic, &outside.options),
                (Level::Facts, &self.fresh_facts),
                (Level::Extra, &self.extra_vars),
            ])
            .chain(several(Level::IncludeParams, task.map(|task| &*task.include_params)))
            .chain(several(Level::RoleParams, role.map(|role| &*role.params)))
            .chain(one(Level::SetFact, state.map(|state| &state.set)))
            .chain(one(Level::IncludedVars, state.map(|state| &state.included)))
            .chain(several(Level::Task, task.map(|task| &*task.vars)))
            .chain(several(Level::Role, role.map(|role| &*role.vars)))
            .chain(exported(Level::Role, |play| &play.role_vars))
            .chain(self.vars_files.strongest_first())
            .chain(one(Level::Play, play.map(|play| &play.vars)))
            .chain(one(Level::Facts, state.map(|state| state.facts.variables())))
            .chain(self.host.iter().flat_map(|host| host.layers.strongest_first()))
            .chain(several(Level::RoleDefaults, role.map(|role| &*role.defaults)))
            .chain(exported(Level::RoleDefaults, |play| &play.role_defaults))
            .filter(move |(level, _)| !is_hidden(level))
    }

    /// The magic variables that are worked out when they are read.
    fn computed(&self, name: &str) -> Option<Definition> {
        let (site, task) = (&self.site, self.site.task.as_deref());
        let role = || Some(&task?.role.as_ref()?.role);
        let value: Value = match name {
            "playbook_dir" => (&site.playbook_dir).into(),
            "ansible_playbook_python" => (site.variables.outside.playbook_python)(),
            "groups" => site.variables.inventory().groups_variable().clone().into(),
            "environment" => task?.keywords.environment.clone().into(),
            "ansible_search_path" => task?.search_path.directories().iter().collect(),
            "role_name" => (&role()?.name).into(),
            "role_path" => (&role()?.path).into(),
            "role_uuid" => format!("00000000-0000-4000-8000-{:012x}", Arc::as_ptr(role()?).addr() >> 4).into(),
            "ansible_collection_name" => role()?.collection.as_ref().into(),
            "ansible_role_name" => (&role()?.full_name).into(),
            _ => site.play.as_ref()?.role_list(name)?,
        };
        Some(Definition { value, span: None, level: Level::Magic })
    }
}

fn one(level: Level, vars: Option<&Map>) -> impl Iterator<Item = (Level, &Map)> {
    vars.into_iter().map(move |vars| (level, vars))
}

fn several(level: Level, weakest_first: Option<&[Map]>) -> impl Iterator<Item = (Level, &Map)> {
    weakest_first.unwrap_or_default().iter().rev().map(move |vars| (level, vars))
}

impl Scope for HostScope {
    fn get(&self, name: &str) -> Option<Binding> {
        match name {
            "hostvars" if !self.is_member => Some(Binding::View(Rc::new(HostVars::new(self.site.bare())))),
            "vars" if self.site.play.is_some() => {
                // Upstream's `var_templating` target matches on these words.
                let deprecation = Diagnostic::deprecation("The internal \"vars\" dictionary is deprecated.");
                notices::warn(deprecation.help("use the `vars` and `varnames` lookups"));
                Some(Binding::OwnScope)
            }
            _ => {
                let definition = self.definition(name).or_else(|| connection::implied(self, name))?;
                Some(Binding::Value(definition.value, definition.span))
            }
        }
    }

    fn names(&self) -> Vec<Text> {
        let mut layers: Vec<&Map> = self.layers(Detail::Merged).map(|(_, vars)| vars).collect();
        layers.reverse();
        let defined = layers.into_iter().chain([&self.local]).flat_map(Map::keys).filter_map(Value::as_text).cloned();
        let (play, task) = (self.site.play.as_ref(), self.site.task.as_ref());
        let magic = OF_RUN
            .into_iter()
            .chain(play.into_iter().flat_map(|_| PlayVars::ROLE_LISTS))
            .chain(task.into_iter().flat_map(|_| OF_TASK))
            .chain(task.into_iter().flat_map(|task| &task.role).flat_map(|_| OF_ROLE))
            .chain((!self.is_member).then_some("hostvars"));
        let mut seen = HashSet::default();
        defined.chain(magic.map(Text::from)).filter(|name| name != "vars" && seen.insert(name.clone())).collect()
    }

    fn type_name(&self) -> &'static str {
        if self.is_member { "HostVarsVars" } else { "dict" }
    }
}
