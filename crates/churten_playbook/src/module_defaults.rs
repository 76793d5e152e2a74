//! The `module_defaults` keyword, with its names resolved.

use std::sync::Arc;

use churten_loader::Loader;
use churten_source::{Category, Diagnostic, Result, Sought};
use churten_value::Value;

use crate::Keywords;

/// Arguments for one action, or for a group of them.
#[derive(Clone, Debug)]
pub struct ModuleDefault {
    /// An action's resolved name, or `group/` and a group's full name.
    pub key: Arc<str>,
    /// The resolved names of a group's actions.
    pub members: Option<Arc<[String]>>,
    /// A map, or a template of one.
    pub args: Value,
}

impl Keywords {
    /// The default arguments of the action with this [resolved name](churten_loader::ResolvedAction::name). Each is a
    /// map or a template of one, and later ones override earlier ones.
    pub fn defaults_for<'a>(&'a self, action: &'a str) -> impl Iterator<Item = &'a Value> {
        let all = self.module_defaults.iter();
        let of_groups =
            all.clone().filter(move |entry| entry.members.iter().any(|all| all.iter().any(|m| m == action)));
        of_groups.chain(all.filter(move |entry| &*entry.key == action)).map(|entry| &entry.args)
    }
}

impl ModuleDefault {
    pub(crate) fn parse(keyword: &Value, loader: &Loader) -> Result<Vec<Self>> {
        let mut entries = Vec::new();
        for layer in keyword.as_items() {
            let layer = layer.as_map().ok_or_else(|| {
                Diagnostic::parse_error(
                    "`module_defaults` takes a dictionary, or a list of them, whose keys name modules or groups \
                     without templates",
                )
                .at(layer.span())
                .help("only the values may be templates, as in `ping: \"{{ ping_defaults }}\"`")
            })?;
            for (name, args) in layer.iter() {
                let resolved = Self::resolve(&name.to_text(), args, loader).map_err(|error| error.at(name.span()))?;
                entries = Self::within(&resolved, &entries);
            }
        }
        Ok(entries)
    }

    fn resolve(name: &str, args: &Value, loader: &Loader) -> Result<Vec<Self>> {
        let entry = |key: &str, members| Self { key: key.into(), members, args: args.clone() };
        if let Some(group) = name.strip_prefix("group/") {
            let group = if group.contains('.') { group.to_owned() } else { format!("ansible.builtin.{group}") };
            let members = loader.action_group(&group)?.ok_or_else(|| {
                unresolved(format!(
                    "could not resolve the module_defaults group {group}: check its name, and that its collection \
                     is installed"
                ))
            })?;
            return Ok(vec![entry(&format!("group/{group}"), Some(members.into()))]);
        }
        let short = name.strip_prefix("ansible.legacy.").or((name.split('.').count() < 3).then_some(name));
        let full = short.map_or_else(|| name.to_owned(), |short| format!("ansible.legacy.{short}"));
        let action = loader.find_action(&full, &[])?.ok_or_else(|| {
            let mut error = unresolved(format!("Could not resolve action {full} in module_defaults"));
            error.help = loader.unknown_action(name).help.take();
            error
        })?;
        let mut entries = vec![entry(action.name(), None)];
        // A short name also covers the builtin that the project's own module shadows.
        if let Some(short) = short.filter(|short| churten_loader::PluginKind::Module.builtin_names().contains(short)) {
            entries.push(entry(&format!("ansible.builtin.{short}"), None));
        }
        Ok(entries)
    }

    /// An inner entry replaces an outer one of the same key whole.
    pub(crate) fn within(inner: &[Self], outer: &[Self]) -> Vec<Self> {
        let mut entries = outer.to_vec();
        for entry in inner {
            match entries.iter_mut().find(|other| other.key == entry.key) {
                Some(other) => *other = entry.clone(),
                None => entries.push(entry.clone()),
            }
        }
        entries
    }
}

fn unresolved(message: String) -> Diagnostic {
    Diagnostic::error(message).not_found(Sought::Action).category(Category::Parse)
}
