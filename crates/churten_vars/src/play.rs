//! What a play gives all its tasks.

use std::sync::Arc;

use churten_config::Config;
use churten_loader::SearchPath;
use churten_playbook::{Play, Role};
use churten_value::{List, Map, Text, Value};

use crate::layer::Layers;
use crate::{Level, warn_if_reserved};

#[derive(Clone)]
pub struct PlayVars {
    pub(crate) vars: Map,
    pub(crate) files: Vec<Value>,
    pub(crate) search_path: SearchPath,
    pub(crate) role_defaults: Exports,
    pub(crate) role_vars: Exports,
    pub(crate) magic: Map,
    /// As it is written. Some variables count only under a Mitogen strategy.
    pub strategy: Option<Value>,
    /// Of the uses that give the play the same, only the last: a role may be included for each of many hosts or items.
    roles: Vec<Arc<Role>>,
    /// One for each use.
    role_names: List,
}

/// What public roles give the whole play.
#[derive(Clone, Default)]
pub(crate) struct Exports {
    /// All of them in one map, since a play may have hundreds of roles.
    pub merged: Map,
    pub each: Layers,
}

impl Exports {
    fn add(&mut self, config: &Config, level: Level, layers: Vec<Map>) {
        for vars in layers {
            warn_if_reserved(&vars);
            // A role's defaults come again with each role that depends on it, and then matter only where others have
            // since set the same names.
            config.combine(&mut self.merged, self.each.shadowed_part(&vars).as_ref().unwrap_or(&vars));
            self.each.remove(&vars);
            self.each.push(level, &vars);
        }
    }
}

impl PlayVars {
    /// `roles` are the play's, or while it is being loaded those that it has so far.
    pub fn new(config: &Config, play: &Play, roles: &[Arc<Role>]) -> Self {
        warn_if_reserved(&play.vars);
        let mut vars = Self {
            vars: play.vars.clone(),
            files: play.vars_files.clone(),
            search_path: play.search_path.clone(),
            role_defaults: Exports::default(),
            role_vars: Exports::default(),
            magic: Map::new().with("ansible_play_name", play.title()),
            strategy: play.strategy.clone(),
            roles: Vec::new(),
            role_names: List::new(),
        };
        vars.add_roles(config, roles);
        vars
    }

    pub fn roles(&self) -> &[Arc<Role>] {
        &self.roles
    }

    pub fn add_roles(&mut self, config: &Config, roles: &[Arc<Role>]) {
        for role in roles.iter().filter(|role| role.is_public) {
            self.role_defaults.add(config, Level::RoleDefaults, role.exported_defaults());
            self.role_vars.add(config, Level::Role, role.exported_vars());
        }
        for role in roles {
            self.roles.retain(|earlier| !earlier.gives_the_same_as(role));
            self.roles.push(role.clone());
        }
        self.role_names = self.role_names.followed_by(&roles.iter().map(|role| &role.full_name).collect());
    }

    /// Sets a play variable, as `vars_prompt` does.
    pub fn set(&mut self, name: Text, value: Value) {
        self.vars.insert(name, value);
    }

    pub fn set_name(&mut self, name: &Text) {
        self.magic.insert("ansible_play_name", name);
    }

    /// Sets the lists of hosts: all of the play's, those of them that are still in it, and those of the batch that
    /// are still in it or have failed.
    pub fn set_hosts(&mut self, all: List, remaining: List, batch: List, failed: List) {
        self.magic.extend([
            ("ansible_play_hosts_all", all),
            ("ansible_play_hosts", remaining),
            ("ansible_play_batch", batch.clone()),
            ("play_hosts", batch.clone()),
            ("ansible_current_hosts", batch),
            ("ansible_failed_hosts", failed),
        ]);
    }

    pub(crate) const ROLE_LISTS: [&str; 4] =
        ["ansible_role_names", "ansible_play_role_names", "ansible_dependent_role_names", "role_names"];

    /// The value of one of [`Self::ROLE_LISTS`].
    pub(crate) fn role_list(&self, name: &str) -> Option<Value> {
        let listed = || self.roles.iter();
        let dependencies = || listed().flat_map(|role| role.all_dependencies());
        match name {
            "ansible_play_role_names" | "role_names" => Some(self.role_names.clone().into()),
            "ansible_dependent_role_names" => Some(distinct_names(dependencies())),
            "ansible_role_names" => Some(distinct_names(dependencies().chain(listed()))),
            _ => None,
        }
    }
}

fn distinct_names<'a>(roles: impl Iterator<Item = &'a Arc<Role>>) -> Value {
    roles.map(|role| (&role.full_name, Value::None)).collect::<Map>().keys().collect()
}
