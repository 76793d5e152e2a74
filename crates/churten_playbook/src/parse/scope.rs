//! What is in force at one place in a play.

use std::path::PathBuf;
use std::sync::Arc;

use churten_loader::Loader;
use churten_source::{Category, Diagnostic, Result, notices};
use churten_value::Map;

use super::fields;
use crate::{Keywords, RoleScope};

#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub keywords: Arc<Keywords>,
    pub vars: Arc<[Map]>,
    pub include_params: Arc<[Map]>,
    pub role: Option<Arc<RoleScope>>,
    pub collections: Arc<[String]>,
    /// The collection that the playbook is part of.
    pub home_collection: Option<Arc<str>>,
    /// The includes and imports that lead here, from the outermost in.
    pub includers: Arc<[Includer]>,
    pub is_handler: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Includer {
    /// The directory part of the name that a task file was included by.
    File(PathBuf),
    Role(PathBuf),
}

impl Scope {
    /// The scope inside a play, block, import or task that has these keys.
    pub fn enter(&self, node: &Map, loader: &Loader) -> Result<Self> {
        let mut inner = self.with_keywords(&fields::keywords(node, loader)?);
        inner.add_vars(&fields::vars(node)?);
        if let Some(collections) = fields::collections(node)? {
            inner.collections = self.search_order(collections);
        }
        Ok(inner)
    }

    pub fn with_keywords(&self, own: &Keywords) -> Self {
        let keywords = if own.is_empty() { self.keywords.clone() } else { Arc::new(own.within(&self.keywords)) };
        Self { keywords, ..self.clone() }
    }

    pub fn add_vars(&mut self, vars: &Map) {
        if let Some(key) = vars.keys().find(|key| key.as_str() == Some("when")) {
            let warning = Diagnostic::warning("`when` has no effect below `vars`").at(key.span());
            notices::warn(warning.category(Category::NoEffect).help("indent it as far as `vars`"));
        }
        let mut vars = vars.clone();
        for hidden in ["tags", "when"] {
            if vars.contains_key(hidden) {
                vars.remove(hidden);
            }
        }
        if !vars.is_empty() {
            self.vars = with_last(&self.vars, vars);
        }
    }

    pub fn add_include_params(&mut self, params: &Map) {
        if !params.is_empty() {
            self.include_params = with_last(&self.include_params, params.clone());
        }
    }

    pub fn add_includer(&mut self, includer: Includer) {
        self.includers = with_last(&self.includers, includer);
    }

    /// The collections that a `collections` keyword makes short names mean.
    pub fn search_order(&self, mut named: Vec<String>) -> Arc<[String]> {
        if let Some(home) = self.home_collection.as_deref().filter(|home| named.iter().all(|name| name != home)) {
            named.insert(0, home.to_owned());
        }
        ending_in_core(named, "ansible.legacy")
    }
}

/// Appends `core`, unless the list is empty or already has a way to the builtins.
pub(super) fn ending_in_core(mut collections: Vec<String>, core: &str) -> Arc<[String]> {
    if !collections.is_empty() && !collections.iter().any(|name| name == "ansible.builtin" || name == "ansible.legacy")
    {
        collections.push(core.to_owned());
    }
    collections.into()
}

fn with_last<T: Clone>(items: &[T], last: T) -> Arc<[T]> {
    items.iter().cloned().chain([last]).collect()
}
