//! Collections: where they are installed, and what their `meta/runtime.yml` says.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use churten_config::Reaction;
use churten_source::{Diagnostic, Result, notices};
use churten_value::Value;

use crate::{ANSIBLE_VERSION, Loader, PluginKind, Route, paths, requirement};

pub(crate) const BUILTIN: &str = "ansible.builtin";
/// Stands for the project's own plugins, followed by the builtin ones.
pub(crate) const LEGACY: &str = "ansible.legacy";
const DIRECTORY: &str = "ansible_collections";

/// A name such as `community.general.ini_file`, taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FullName<'a> {
    pub collection: &'a str,
    /// The rest, in which dots stand for subdirectories.
    pub resource: &'a str,
}

impl<'a> FullName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (second_dot, _) = name.match_indices('.').nth(1)?;
        name.split('.')
            .all(is_word)
            .then(|| Self { collection: &name[..second_dot], resource: &name[second_dot + 1..] })
    }

    pub(crate) fn relative_path(&self) -> PathBuf {
        self.resource.split('.').collect()
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// An installed collection. For `ansible.builtin` it is the installed ansible-core.
#[derive(Debug)]
pub struct Collection {
    pub name: String,
    pub dir: PathBuf,
    runtime: Value,
    version: OnceLock<Option<String>>,
}

impl Collection {
    /// The `plugin_routing` entry for a name within the collection.
    pub fn route(&self, kind: PluginKind, resource: &str) -> Option<Route> {
        Some(Route::parse(self.runtime.get("plugin_routing")?.get(kind.collection_directory())?.get(resource)?))
    }

    /// The whole of `meta/runtime.yml`.
    pub fn runtime(&self) -> &Value {
        &self.runtime
    }

    /// From the manifest of an installed collection, or else from the `galaxy.yml` of a checkout.
    pub fn version(&self) -> Option<&str> {
        let load = |name: &str| {
            let file = self.dir.join(name);
            crate::parse(&file, &crate::read(&file).ok()?, false).ok()
        };
        let read = || {
            let details = match load("MANIFEST.json") {
                Some(manifest) => manifest.get("collection_info")?.clone(),
                None => load("galaxy.yml")?,
            };
            Some(details.get("version")?.to_string())
        };
        self.version.get_or_init(read).as_deref()
    }

    pub fn plugin_dir(&self, kind: PluginKind) -> PathBuf {
        self.dir.join("plugins").join(kind.collection_directory())
    }
}

impl Loader {
    /// The directories that may hold `ansible_collections`, apart from Python's: beside the playbooks, then configured.
    pub fn collection_roots(&self) -> Vec<PathBuf> {
        let beside_playbooks = self.playbook_dirs().into_iter().map(|dir| dir.join("collections"));
        let configured = self.config.paths.collections.iter().map(|path| root_of(path));
        beside_playbooks.chain(configured).collect()
    }

    fn site_collection_roots(&self) -> Vec<PathBuf> {
        let site = self.site();
        let scanned = site.import_path.iter().filter(|_| self.config.paths.collections_scan_sys_path);
        scanned.map(|path| root_of(path)).chain(site.core_dir.iter().map(|core| core.join("_internal"))).collect()
    }

    /// Lets `name` mean the clone of a collection in `directory`, before any that is installed.
    pub fn add_collection(&self, name: &str, directory: &Path) {
        self.clones.insert(name.to_owned(), paths::absolute(directory));
        self.collections.clear();
        self.resolutions.clear();
    }

    /// The names that [`Self::add_collection`] was given.
    pub fn added_collections(&self) -> Vec<String> {
        self.clones.keys()
    }

    /// The first installed collection of this name.
    pub fn collection(&self, name: &str) -> Result<Option<Arc<Collection>>> {
        self.collections.get_or(name, || {
            let Some(dir) = self.collection_dir(name) else { return Ok(None) };
            let file =
                dir.join(if name == BUILTIN { "config/ansible_builtin_runtime.yml" } else { "meta/runtime.yml" });
            let runtime = if file.is_file() { crate::parse(&file, &crate::read(&file)?, false)? } else { Value::None };
            let collection = Collection { name: name.to_owned(), dir, runtime, version: OnceLock::new() };
            self.check_requirement(&collection)?;
            Ok(Some(Arc::new(collection)))
        })
    }

    fn collection_dir(&self, name: &str) -> Option<PathBuf> {
        let (namespace, short) = name.split_once('.').filter(|(first, rest)| is_word(first) && is_word(rest))?;
        let search = |roots: Vec<PathBuf>| {
            roots.iter().map(|root| root.join(DIRECTORY).join(namespace).join(short)).find(|dir| dir.is_dir())
        };
        match name {
            BUILTIN => self.site().core_dir.clone(),
            LEGACY => None,
            _ => self
                .clones
                .get(name)
                .or_else(|| search(self.collection_roots()))
                .or_else(|| search(self.site_collection_roots())),
        }
    }

    fn check_requirement(&self, collection: &Collection) -> Result<()> {
        let Some(required) = collection.runtime.get("requires_ansible").filter(|value| value.is_truthy()) else {
            return Ok(());
        };
        let name = &collection.name;
        let mismatch = format!("Collection {name} does not support Ansible version {ANSIBLE_VERSION}");
        let is_met = requirement::is_met(&required.to_string(), ANSIBLE_VERSION);
        match (is_met, self.config.paths.collections_version_mismatch) {
            (Some(true), _) | (Some(false), Reaction::Ignore) => {}
            (Some(false), Reaction::Warning) => notices::warn(Diagnostic::warning(mismatch)),
            (Some(false), Reaction::Error) => return Err(Diagnostic::error(mismatch).at(required.span())),
            (None, _) => notices::warn(
                Diagnostic::warning(format!("the collection {name} has a `requires_ansible` that is no version range"))
                    .at(required.span())
                    .help("write a version specifier, such as \">=2.16\""),
            ),
        }
        Ok(())
    }

    /// The collection that `path` lies in, if that is the installed one of its name.
    pub fn collection_holding(&self, path: &Path) -> Option<String> {
        let path = paths::absolute(path);
        if let Some(name) = self.clones.key_where(|directory| path.starts_with(directory)) {
            return Some(name);
        }
        let mut parts = path.iter().skip_while(|part| *part != DIRECTORY).skip(1);
        let name = format!("{}.{}", parts.next()?.to_str()?, parts.next()?.to_str()?);
        path.starts_with(self.collection_dir(&name)?).then_some(name)
    }
}

/// A search path may name the `ansible_collections` directory or the one above it.
fn root_of(path: &Path) -> PathBuf {
    paths::absolute(if path.ends_with(DIRECTORY) { paths::parent(path) } else { path })
}
