//! From a plugin's name to the builtin or the file that it means.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use churten_source::{Diagnostic, Result, notices};

use crate::collections::{BUILTIN, LEGACY};
use crate::{FullName, Loader, PluginKind, Route, builtin, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plugin {
    pub kind: PluginKind,
    /// The name after all redirects: `ansible.builtin.copy`, `community.general.ini_file`, or a bare name for a
    /// plugin that is in no collection.
    pub name: String,
    pub provider: Provider,
    /// For a module, the action that its collection says runs it.
    pub action_plugin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Provider {
    /// A plugin of `ansible.builtin`, by its short name.
    Builtin(&'static str),
    File(PathBuf),
}

impl Plugin {
    pub fn builtin(&self) -> Option<&'static str> {
        match self.provider {
            Provider::Builtin(name) => Some(name),
            Provider::File(_) => None,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.provider {
            Provider::Builtin(_) => None,
            Provider::File(path) => Some(path),
        }
    }

    pub fn collection(&self) -> Option<&str> {
        FullName::parse(&self.name).map(|name| name.collection)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Query {
    pub kind: PluginKind,
    pub name: String,
    pub collections: Vec<String>,
    /// Whether to ask the installed ansible-core where a name that it once had went.
    pub follow_moved: bool,
}

pub(crate) struct Resolution {
    pub outcome: Result<Option<Arc<Plugin>>>,
    /// The names that the first one was redirected to, in order.
    pub redirects: Vec<String>,
    deprecations: Vec<Diagnostic>,
    is_announced: AtomicBool,
}

impl Resolution {
    /// Warns of the deprecated names on the way, the first time only.
    pub fn announce(&self) {
        if !self.deprecations.is_empty() && !self.is_announced.swap(true, Ordering::Relaxed) {
            self.deprecations.iter().cloned().for_each(notices::warn);
        }
    }
}

impl Loader {
    /// The plugin that `name` means, given the `collections` keyword. A removed name is an error.
    pub fn find_plugin(&self, kind: PluginKind, name: &str, collections: &[String]) -> Result<Option<Arc<Plugin>>> {
        let resolution = self.resolve(kind, name, collections, true);
        resolution.announce();
        resolution.outcome.clone()
    }

    /// The name at the end of the redirects from `name`, whether or not a file has it. This is all that can be said
    /// of a filter or test without running its file, or of a plugin whose collection is missing.
    pub fn final_name(&self, kind: PluginKind, name: &str) -> Result<String> {
        let resolution = self.resolve(kind, name, &[], true);
        resolution.outcome.clone()?;
        Ok(resolution.redirects.last().map_or(name, String::as_str).to_owned())
    }

    pub(crate) fn resolve(
        &self,
        kind: PluginKind,
        name: &str,
        collections: &[String],
        follow_moved: bool,
    ) -> Arc<Resolution> {
        let collections = if name.contains('.') { Vec::new() } else { collections.to_vec() };
        let query = Query { kind, name: name.to_owned(), collections, follow_moved };
        self.resolutions.get_or(&query, || {
            let mut search = Search { loader: self, query: &query, redirects: Vec::new(), deprecations: Vec::new() };
            let outcome = search.run();
            let Search { redirects, deprecations, .. } = search;
            Arc::new(Resolution { outcome, redirects, deprecations, is_announced: AtomicBool::new(false) })
        })
    }
}

enum Found {
    Plugin(Plugin),
    Redirect(String),
}

struct Search<'a> {
    loader: &'a Loader,
    query: &'a Query,
    redirects: Vec<String>,
    deprecations: Vec<Diagnostic>,
}

impl Search<'_> {
    fn run(&mut self) -> Result<Option<Arc<Plugin>>> {
        let mut name = self.query.name.clone();
        loop {
            name = match self.step(&name)? {
                None => return Ok(None),
                Some(Found::Plugin(plugin)) => return Ok(Some(Arc::new(plugin))),
                Some(Found::Redirect(target)) => target,
            };
            if self.redirects.contains(&name) {
                let (first, path) = (&self.query.name, self.redirects.join(", "));
                return Err(Diagnostic::error(format!("the redirects of {first} lead in a circle: {path}")));
            }
            self.redirects.push(name.clone());
        }
    }

    fn step(&mut self, name: &str) -> Result<Option<Found>> {
        let is_action = matches!(self.query.kind, PluginKind::Module | PluginKind::Action);
        if is_action && self.loader.rejected_modules.iter().any(|rejected| rejected == name) {
            return Ok(None);
        }
        if let Some(full_name) = FullName::parse(name) {
            return self.in_collection(full_name);
        }
        if self.query.collections.is_empty() {
            return self.in_project(name);
        }
        for collection in &self.query.collections {
            if let Some(found) = self.in_collection(FullName { collection, resource: name })? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn in_collection(&mut self, name: FullName) -> Result<Option<Found>> {
        let kind = self.query.kind;
        let collection = match name.collection {
            LEGACY => return self.in_project(name.resource),
            BUILTIN => return self.among_builtins(name.resource),
            other => self.loader.collection(other)?,
        };
        let Some(collection) = collection else { return Ok(None) };
        let route = collection.route(kind, name.resource).unwrap_or_default();
        if let Some(redirect) = self.follow(&route, name)? {
            return Ok(Some(redirect));
        }
        let path = collection.plugin_dir(kind).join(name.relative_path());
        let leaf = name.resource.rsplit('.').next().unwrap_or_default();
        let file = self.loader.plugin_file(kind, paths::parent(&path), leaf);
        let full_name = format!("{}.{}", name.collection, name.resource);
        Ok(file.map(|file| self.found(full_name, Provider::File(file), route.action_plugin)))
    }

    /// The project's own plugins shadow the builtin ones.
    fn in_project(&mut self, name: &str) -> Result<Option<Found>> {
        if let Some(own) = self.own_file(name) {
            return Ok(Some(own));
        }
        if !self.query.kind.builtin_names().contains(&name)
            && let Some(own) = self.own_file(&format!("_{name}"))
        {
            let notice = Diagnostic::deprecation(format!("Plugin '{name}' automatically redirected to '_{name}'."));
            self.deprecations.push(notice.help(format!("write `_{name}`, or rename the file")));
            return Ok(Some(own));
        }
        self.among_builtins(name)
    }

    fn own_file(&self, name: &str) -> Option<Found> {
        let (loader, kind) = (self.loader, self.query.kind);
        let file = loader.plugin_dirs(kind).iter().find_map(|directory| loader.plugin_file(kind, directory, name))?;
        Some(self.found(name.to_owned(), Provider::File(file), None))
    }

    fn among_builtins(&mut self, name: &str) -> Result<Option<Found>> {
        let kind = self.query.kind;
        let known = kind.builtin_names().iter().find(|known| **known == name);
        let mut route = builtin::route(kind, name);
        if route.is_none() && known.is_none() && self.query.follow_moved {
            route = self.loader.collection(BUILTIN)?.and_then(|core| core.route(kind, name));
        }
        let redirect = self.follow(&route.unwrap_or_default(), FullName { collection: BUILTIN, resource: name })?;
        Ok(redirect
            .or_else(|| known.map(|name| self.found(format!("{BUILTIN}.{name}"), Provider::Builtin(name), None))))
    }

    fn follow(&mut self, route: &Route, FullName { collection, resource }: FullName) -> Result<Option<Found>> {
        if let Some(tombstone) = &route.tombstone {
            let opening = format!("The '{collection}.{resource}' {} has been removed.", self.query.kind.noun());
            return Err(Diagnostic::error(tombstone.announce(&opening, "was removed", collection)));
        }
        if let Some(deprecation) = &route.deprecation {
            let opening = format!("{collection}.{resource} has been deprecated.");
            let message = deprecation.announce(&opening, "will be removed", collection);
            self.deprecations.push(Diagnostic::deprecation(message));
        }
        match &route.redirect {
            // Upstream's `collections` target matches on these words.
            Some(target) if FullName::parse(target).is_none() => Err(Diagnostic::error(format!(
                "Collection {collection} contains invalid redirect for {collection}.{resource}: {target}. \
                 Redirects must use fully qualified collection names."
            ))),
            target => Ok(target.clone().map(Found::Redirect)),
        }
    }

    fn found(&self, name: String, provider: Provider, action_plugin: Option<String>) -> Found {
        Found::Plugin(Plugin { kind: self.query.kind, name, provider, action_plugin })
    }
}
