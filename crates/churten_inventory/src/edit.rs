//! Building an inventory. Each change forgets only what it makes untrue.

use std::path::Path;
use std::sync::Arc;

use churten_config::{GroupCharacters, HashBehaviour};
use churten_source::limits::{Limit, NESTING};
use churten_source::{Diagnostic, Result, Span, notices};
use churten_value::{Map, Text, Value};

use crate::group::safe_name;
use crate::{Group, GroupId, Host, HostId, Inventory, VarsDirectory, is_localhost};

pub(crate) static HOSTS: Limit = Limit::new("hosts", "CHURTEN_MAX_HOSTS", 500_000);

impl Inventory {
    /// Adds a group unless it is there. `force_valid_group_names` may change its name.
    pub fn add_group(&mut self, name: &str) -> Result<GroupId> {
        if name.is_empty() {
            return Err(Diagnostic::error("a group needs a name, and this one is empty or false"));
        }
        if let Some(id) = self.find_group(name) {
            return Ok(id);
        }
        let name = Text::from(self.allowed_group_name(name));
        let next = GroupId(self.groups.len() as u32);
        let id = *self.group_ids.entry(name.clone()).or_insert(next);
        if id == next {
            self.groups.push(Group::new(name));
            self.changed();
        }
        Ok(id)
    }

    /// Adds a host unless it is there. Only a new one takes the `port`.
    pub fn add_host(&mut self, name: &str, port: Option<i64>) -> Result<HostId> {
        if name.is_empty() {
            return Err(Diagnostic::error("a host needs a name, and this one is empty"));
        }
        if let Some(id) = self.listed_host(name) {
            return Ok(id);
        }
        HOSTS.check(self.listed.len() + 1)?;
        let name = Text::from(name);
        let id = *self.host_ids.entry(name.clone()).or_insert_with(|| {
            self.hosts.push(Host::new(name.clone().into()));
            HostId(self.hosts.len() as u32 - 1)
        });
        self.listed.push(id);
        let source_vars = self.source_vars.clone();
        let host = self.host_mut(id);
        host.is_listed = true;
        host.vars = source_vars;
        if let Some(port) = port.filter(|&port| port != 0) {
            host.vars.insert("ansible_port", port);
        }
        if is_localhost(&name) && *self.localhost.get_or_insert(id) != id {
            let first = self.localhost.map_or("", |first| self.host(first).name());
            let message = format!("both {name} and {first} name the local host; {first} is the one that stands for it");
            notices::warn(Diagnostic::warning(message));
        }
        Ok(id)
    }

    /// Has the `group_vars` and `host_vars` of a directory read, after those that are known.
    pub fn add_vars_directory(&mut self, directory: VarsDirectory) {
        self.vars_directories.push(Arc::new(directory));
    }

    pub fn remove_host(&mut self, host: HostId) {
        for group in std::mem::take(&mut self.host_mut(host).direct_groups) {
            self.groups[group.index()].added_hosts.retain(|&other| other != host);
            self.forget_members(group);
        }
        self.host_mut(host).is_listed = false;
        self.listed.retain(|&other| other != host);
        self.localhost.take_if(|localhost| *localhost == host);
    }

    /// Puts a host in a group, and says whether it was not there before.
    pub fn add_to_group(&mut self, group: GroupId, host: HostId) -> bool {
        if self.host(host).direct_groups.contains(&group) {
            return false;
        }
        self.host_mut(host).direct_groups.push(group);
        self.groups[group.index()].added_hosts.push(host);
        self.forget_members(group);
        true
    }

    /// Puts a group in another, and says whether it was not there before.
    pub fn add_child(&mut self, parent: GroupId, child: GroupId) -> Result<bool> {
        if self.group(child).parents.contains(&parent) {
            return Ok(false);
        }
        if child == GroupId::ALL || self.reachable(&[parent], Group::parents).contains(&child) {
            let (child, parent) = (self.group(child).name(), self.group(parent).name());
            let message =
                format!("the group '{child}' cannot be a child of '{parent}', since it would then contain itself");
            return Err(Diagnostic::error(message));
        }
        self.groups[parent.index()].children.push(child);
        self.groups[child.index()].parents.push(parent);
        self.forget_members(parent);
        self.forget_hosts_below(child);
        self.deepen(child, self.group(parent).depth + 1)?;
        Ok(true)
    }

    pub fn set_host_variable(&mut self, host: HostId, name: &Value, value: Value, span: Option<Span>) {
        let behaviour = self.config.variables.hash_behaviour;
        define(&mut self.host_mut(host).vars, name, value, span, behaviour);
    }

    /// Sets a variable of a group, or its priority.
    pub fn set_group_variable(&mut self, group: GroupId, name: &Value, value: Value, span: Option<Span>) {
        if name.as_str() == Some("ansible_group_priority") {
            return self.set_priority(group, &value, span);
        }
        define(&mut self.groups[group.index()].vars, name, value, span, self.config.variables.hash_behaviour);
    }

    pub fn set_host_variables(&mut self, host: HostId, vars: &Map) {
        vars.iter_spanned().for_each(|(name, value, span)| self.set_host_variable(host, name, value.clone(), span));
    }

    pub fn set_group_variables(&mut self, group: GroupId, vars: &Map) {
        vars.iter_spanned().for_each(|(name, value, span)| self.set_group_variable(group, name, value.clone(), span));
    }

    /// Puts every group under `all`, and exactly the hosts without a group in `ungrouped`.
    pub fn reconcile(&mut self) -> Result<()> {
        self.groups().try_for_each(|group| self.settle_group(group))?;
        self.listed.clone().into_iter().for_each(|host| self.settle_host(host));
        Ok(())
    }

    pub(crate) fn settle_group(&mut self, group: GroupId) -> Result<()> {
        if group != GroupId::ALL && self.group(group).parents.is_empty() {
            self.add_child(GroupId::ALL, group)?;
        }
        let name = self.group(group).name();
        if self.listed_host(name).is_some() {
            notices::warn(Diagnostic::warning(format!(
                "{name} names both a host and a group: rename one, so that patterns can tell them apart"
            )));
        }
        Ok(())
    }

    pub(crate) fn settle_host(&mut self, id: HostId) {
        let host = self.host(id);
        let is_grouped = host.direct_groups.iter().any(|&group| group != GroupId::ALL && group != GroupId::UNGROUPED);
        if is_grouped && host.direct_groups.contains(&GroupId::UNGROUPED) {
            self.host_mut(id).direct_groups.retain(|&group| group != GroupId::UNGROUPED);
            self.forget_members(GroupId::UNGROUPED);
        } else if !is_grouped && !host.is_implicit {
            self.add_to_group(GroupId::UNGROUPED, id);
        }
    }

    pub(crate) fn allowed_group_name(&self, name: &str) -> String {
        let safe = safe_name(name);
        let warn = |outcome: &str| {
            // Upstream's `inventory-invalid-group` target matches on these words.
            let message = format!("Invalid characters were found in group names {outcome}");
            notices::warn(Diagnostic::warning(message).help("set force_valid_group_names to `ignore` to allow them"));
        };
        match self.config.inventory.invalid_group_characters {
            _ if safe == name => {}
            GroupCharacters::Silently => {}
            GroupCharacters::Always => warn("and automatically replaced"),
            GroupCharacters::Ignore => return name.to_owned(),
            GroupCharacters::Never => {
                warn("but not replaced");
                return name.to_owned();
            }
        }
        safe
    }

    fn set_priority(&mut self, group: GroupId, value: &Value, span: Option<Span>) {
        let priority = match value {
            Value::Bool(flag) => Some(i64::from(*flag)),
            Value::Float(number) => Some(*number as i64),
            other => other.to_text().trim().parse().ok(),
        };
        let Some(priority) = priority else {
            let message =
                format!("the priority '{value}' of the group '{}' is not an integer", self.group(group).name());
            return notices::warn(Diagnostic::warning(message).at(span).help("use a whole number"));
        };
        self.groups[group.index()].priority = priority;
        self.forget_hosts_below(group);
    }

    fn deepen(&mut self, group: GroupId, depth: usize) -> Result<()> {
        let mut pending = vec![(group, depth)];
        while let Some((id, depth)) = pending.pop() {
            NESTING.check(depth)?;
            let group = &mut self.groups[id.index()];
            if group.depth < depth {
                group.depth = depth;
                pending.extend(group.children.iter().map(|&child| (child, depth + 1)));
            }
        }
        Ok(())
    }

    pub(crate) fn host_mut(&mut self, id: HostId) -> &mut Host {
        self.changed();
        let host = &mut self.hosts[id.index()];
        host.revision = self.revision;
        host.all_groups.take();
        host
    }

    fn forget_members(&mut self, group: GroupId) {
        for id in self.reachable(&[group], Group::parents) {
            self.groups[id.index()].members.take();
            self.groups[id.index()].member_names.take();
        }
        self.changed();
    }

    fn forget_hosts_below(&mut self, group: GroupId) {
        for &host in self.members(group).clone().iter() {
            self.host_mut(host);
        }
    }

    fn changed(&mut self) {
        self.revision += 1;
        self.groups_variable.take();
        self.within_limit.take();
    }
}

fn define(vars: &mut Map, name: &Value, mut value: Value, span: Option<Span>, behaviour: HashBehaviour) {
    if !name.as_str().is_some_and(is_variable_name) {
        let message = format!("Accepting inventory variable with invalid name {}.", name.repr());
        let help = "a name has only letters, digits and underscores, and does not start with a digit";
        notices::warn(Diagnostic::deprecation(message).at(name.span().or(span)).help(help));
    }
    if let (HashBehaviour::Merge, Some(Value::Map(old)), Value::Map(new)) = (behaviour, vars.lookup(name), &value) {
        let mut merged = old.clone();
        merged.merge(new);
        value = merged.into();
    }
    let name = name.as_text().map_or_else(|| name.clone(), |name| name.clone().untrusted().into());
    vars.insert_at(name, value, span);
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The variables that say where a host was first met.
pub(crate) fn source_vars(source: Option<&str>) -> Map {
    let directory = source.map(Path::new).filter(|path| path.is_file()).and_then(Path::parent).map(Text::from);
    Map::new().with("inventory_file", source).with("inventory_dir", directory)
}
