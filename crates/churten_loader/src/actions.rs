//! What a task's action name means: a module, an action plugin, or both.

use std::sync::Arc;

use churten_source::{Diagnostic, Result, did_you_mean, notices};
use churten_value::Value;

use crate::collections::BUILTIN;
use crate::{FullName, Loader, Plugin, PluginKind};

/// At least one of the two is there. An action runs if there is one, and usually calls the module itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResolvedAction {
    pub action: Option<Arc<Plugin>>,
    pub module: Option<Arc<Plugin>>,
}

impl ResolvedAction {
    /// The name that `module_defaults` and callbacks know the task's action by.
    pub fn name(&self) -> &str {
        let routed_module = self.module.as_ref().filter(|module| module.action_plugin.is_some());
        routed_module.or(self.action.as_ref()).or(self.module.as_ref()).map_or("", |plugin| &plugin.name)
    }

    /// The short name, if nothing shadows either half of a builtin.
    pub fn builtin(&self) -> Option<&'static str> {
        let mut halves = self.action.iter().chain(&self.module).map(|plugin| plugin.builtin());
        halves.next()?.filter(|_| halves.all(|other| other.is_some()))
    }
}

impl Loader {
    /// What a task's action `name` means, given the `collections` keyword. A removed name is an error.
    pub fn find_action(&self, name: &str, collections: &[String]) -> Result<Option<ResolvedAction>> {
        self.resolve_action(name, collections, true)
    }

    /// Like [`Loader::find_action`], without warning of a deprecated name.
    pub fn find_action_quietly(&self, name: &str, collections: &[String]) -> Result<Option<ResolvedAction>> {
        self.resolve_action(name, collections, false)
    }

    fn resolve_action(&self, name: &str, collections: &[String], announce: bool) -> Result<Option<ResolvedAction>> {
        for follow_moved in [false, true] {
            let as_module = self.resolve(PluginKind::Module, name, collections, follow_moved);
            let module = as_module.outcome.clone()?;
            let routed = module.as_ref().and_then(|module| module.action_plugin.as_deref());
            let as_action = self.resolve(PluginKind::Action, routed.unwrap_or(name), collections, follow_moved);
            let action = as_action.outcome.clone()?;
            if module.is_some() || action.is_some() {
                if announce {
                    if module.is_some() { as_module } else { as_action }.announce();
                }
                return Ok(Some(ResolvedAction { action, module }));
            }
        }
        Ok(None)
    }

    /// The error for an action name that means nothing, with the likeliest way out.
    pub fn unknown_action(&self, name: &str) -> Diagnostic {
        // ansible-lint matches on "couldn't resolve module/action".
        let error = Diagnostic::parse_error(format!(
            "couldn't resolve module/action '{name}': check its spelling, and that its collection is installed"
        ));
        if let Some(collection) = self.missing_collection(PluginKind::Module, name) {
            return error.help(format!("install its collection: `ansible-galaxy collection install {collection}`"));
        }
        let (prefix, short) = name.split_at(name.rfind('.').map_or(0, |dot| dot + 1));
        match did_you_mean(short, self.module_names(prefix.trim_end_matches('.'))) {
            Some(meant) => error.help(format!("did you mean `{prefix}{meant}`?")),
            None => error,
        }
    }

    /// The collection that `name` leads to, if that is not installed.
    pub fn missing_collection(&self, kind: PluginKind, name: &str) -> Option<String> {
        let target = self.final_name(kind, name).ok()?;
        let collection = FullName::parse(&target)?.collection;
        let is_core = [BUILTIN, crate::collections::LEGACY].contains(&collection);
        (!is_core && matches!(self.collection(collection), Ok(None))).then(|| collection.to_owned())
    }

    fn module_names(&self, collection: &str) -> Vec<String> {
        let kind = PluginKind::Module;
        let (builtins, files) = match self.collection(collection) {
            Ok(Some(found)) if collection != BUILTIN => (&[][..], self.plugin_files_in(kind, &found.plugin_dir(kind))),
            _ => (kind.builtin_names(), self.plugin_files(kind)),
        };
        let stems = files.iter().filter_map(|file| file.file_stem()?.to_str());
        builtins.iter().copied().chain(stems).map(str::to_owned).collect()
    }

    /// The [names](ResolvedAction::name) of the actions in a `module_defaults` group, or `None` if there is no such
    /// group. Members and extended groups that are not installed are left out.
    pub fn action_group(&self, group: &str) -> Result<Option<Vec<String>>> {
        let mut pending = vec![qualify(group, BUILTIN)];
        let mut members = Vec::new();
        let mut next = 0;
        while let Some(group) = pending.get(next).cloned() {
            next += 1;
            let Some((collection, entries)) = self.group_entries(&group)? else {
                if next == 1 {
                    return Ok(None);
                }
                continue;
            };
            self.validate_group(&group, entries.as_items());
            for entry in entries.as_items() {
                let action = entry.as_str().map(|action| self.find_action_quietly(&qualify(action, collection), &[]));
                members.extend(action.and_then(Result::ok).flatten().map(|action| action.name().to_owned()));
                let extended = entry.get("metadata").and_then(|metadata| metadata.get("extend_group"));
                for other in extended.into_iter().flat_map(Value::as_items).filter_map(Value::as_str) {
                    let other = qualify(other, collection);
                    if !pending.contains(&other) {
                        pending.push(other);
                    }
                }
            }
        }
        Ok(Some(members))
    }

    fn group_entries<'a>(&self, group: &'a str) -> Result<Option<(&'a str, Value)>> {
        let Some(name) = FullName::parse(group) else { return Ok(None) };
        let collection = self.collection(name.collection)?;
        let groups = collection.as_ref().and_then(|collection| collection.runtime().get("action_groups"));
        let entries = groups.and_then(|groups| groups.get(group).or_else(|| groups.get(name.resource)));
        Ok(entries.map(|entries| (name.collection, entries.clone())))
    }

    fn validate_group(&self, group: &str, entries: &[Value]) {
        let settings = entries.iter().filter(|entry| entry.as_str().is_none());
        for (index, entry) in settings.enumerate().filter(|_| self.config.run.validate_action_group_metadata) {
            // Upstream's `module_defaults` target matches on these words.
            let repeated = (index > 0).then(|| "The group contains multiple metadata entries.".to_owned());
            if let Some(fault) = metadata_fault(entry).or(repeated) {
                notices::warn(Diagnostic::warning(format!(
                    "Invalid metadata was found for action_group {group} while loading module_defaults. {fault}"
                )));
            }
        }
    }
}

fn metadata_fault(entry: &Value) -> Option<String> {
    let mut keys: Vec<&str> = entry.as_map().iter().flat_map(|map| map.names()).collect();
    keys.sort_unstable();
    let Some(metadata) = entry.get("metadata").filter(|_| keys.len() == 1) else {
        // Upstream's `module_defaults` target matches on these words.
        return Some(format!("The only expected key is metadata, but got keys: {}", keys.join(", ")));
    };
    let Some(metadata) = metadata.as_map() else {
        return Some(format!("The metadata is not a dictionary. Got {metadata}"));
    };
    let unexpected: Vec<&str> = metadata.names().filter(|key| *key != "extend_group").collect();
    if !unexpected.is_empty() {
        return Some(format!("The metadata contains unexpected keys: {}", unexpected.join(", ")));
    }
    let extended = metadata.get("extend_group").filter(|value| !matches!(value, Value::List(_) | Value::Str(_)))?;
    // Upstream's `module_defaults` target matches on these words.
    Some(format!("The metadata contains unexpected key types: extend_group is {extended} (expected type list)"))
}

fn qualify(name: &str, collection: &str) -> String {
    if FullName::parse(name).is_some() { name.to_owned() } else { format!("{collection}.{name}") }
}
