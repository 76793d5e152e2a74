//! One use of a role, and the variables that it gives.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::Arc;

use churten_source::Span;
use churten_value::{Map, Text, Value};

use crate::Keywords;

/// A role as one line of `roles`, `dependencies`, `import_role` or `include_role` uses it. Its tasks are among the
/// play's steps and point to it. Every `Vec<Map>` here runs from the lowest precedence to the highest.
#[derive(Debug)]
pub struct Role {
    /// The name without its collection.
    pub name: String,
    pub full_name: String,
    pub collection: Option<String>,
    pub path: PathBuf,
    /// Where it is used.
    pub span: Option<Span>,
    pub key: RoleKey,
    /// Whether it runs on a host that has completed a role with the same key.
    pub allow_duplicates: bool,
    /// Whether the whole play sees its [defaults](Self::exported_defaults) and [vars](Self::exported_vars).
    pub is_public: bool,
    /// The keys beside `role:` that are no keywords.
    pub params: Map,
    /// The `vars` keyword where it is used.
    pub call_vars: Map,
    /// The files of `defaults/`.
    pub defaults: Vec<Map>,
    /// The files of `vars/`.
    pub vars: Vec<Map>,
    /// The argument specs by entry point.
    pub argument_specs: Map,
    pub dependencies: Vec<Arc<Role>>,
    pub(crate) keywords: Keywords,
    pub(crate) collections: Arc<[String]>,
    pub(crate) entry: Entry,
}

/// Which of a role's files one use of it reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub tasks: Option<Text>,
    pub handlers: Option<Text>,
    pub defaults: Option<Text>,
    pub vars: Option<Text>,
}

/// Equal for uses of a role that count as the same, of which a host runs only the first in a play.
#[derive(Clone, Debug, PartialEq)]
pub struct RoleKey(pub(crate) Arc<Identity>);

#[derive(Debug, PartialEq)]
pub(crate) struct Identity {
    pub full_name: String,
    pub path: PathBuf,
    pub entry: Entry,
    pub is_included: bool,
    pub params: Map,
    pub call_vars: Map,
    /// Of the four fields around it. See [`digest`].
    pub digest: u64,
    pub when: Vec<Value>,
    pub tags: Vec<Value>,
}

/// Equal for equal variables, in any order, and equal keywords. It leaves out large values, such as all the items of a
/// loop.
pub(crate) fn digest(params: &Map, vars: &Map, keywords: &Keywords) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let small = params.iter().chain(vars.iter()).filter(|(_, value)| value.summary().members < 1000);
    let of_keywords = hasher.hash_one((&keywords.when, &keywords.tags));
    small.map(|entry| hasher.hash_one(entry)).fold(of_keywords, u64::wrapping_add)
}

impl Eq for RoleKey {}

impl std::hash::Hash for RoleKey {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let identity = &self.0;
        (&identity.full_name, &identity.entry).hash(state);
        // Keeps a role that is included once for each of many items from colliding with itself.
        state.write_u64(identity.digest);
    }
}

impl Role {
    /// Its dependencies at any depth, in the order they run.
    pub fn all_dependencies(&self) -> Vec<&Arc<Role>> {
        self.dependencies.iter().flat_map(|direct| direct.all_dependencies().into_iter().chain([direct])).collect()
    }

    /// Whether both uses give a play the same names of roles and the same variables.
    pub fn gives_the_same_as(&self, other: &Self) -> bool {
        self.full_name == other.full_name
            && (&self.path, &self.entry, self.is_public) == (&other.path, &other.entry, other.is_public)
            && self.dependencies.len() == other.dependencies.len()
            && self.dependencies.iter().zip(&other.dependencies).all(|(ours, theirs)| ours.gives_the_same_as(theirs))
    }

    pub fn exported_defaults(&self) -> Vec<Map> {
        let inherited = self.all_dependencies().into_iter().flat_map(|role| &role.defaults);
        last_of_each(inherited.chain(&self.defaults))
    }

    pub fn exported_vars(&self) -> Vec<Map> {
        let mut distinct: Vec<&Role> = Vec::new();
        for dependency in self.all_dependencies() {
            if distinct.iter().all(|earlier| earlier.key != dependency.key) {
                distinct.push(dependency);
            }
        }
        last_of_each(distinct.into_iter().chain([self]).flat_map(|role| &role.vars))
    }
}

/// What a task gets from the role that it is in. Every `Vec<Map>` runs from the lowest precedence to the highest.
#[derive(Debug)]
pub struct RoleScope {
    pub role: Arc<Role>,
    /// The roles that depend on it or include it, from the outermost in, and last the role itself.
    pub chain: Vec<Arc<Role>>,
    /// Rank just above the play's public roles' defaults.
    pub defaults: Vec<Map>,
    /// Rank just above the play's public roles' vars.
    pub vars: Vec<Map>,
    /// Rank just below include parameters.
    pub params: Vec<Map>,
}

impl RoleScope {
    pub(crate) fn new(role: &Arc<Role>, outer: Option<&RoleScope>) -> Self {
        let chain: Vec<Arc<Role>> = outer.into_iter().flat_map(|outer| &outer.chain).chain([role]).cloned().collect();
        let of_dependencies = role.all_dependencies().into_iter().flat_map(|role| &role.defaults);
        let of_callers = chain.iter().flat_map(|role| [&role.call_vars].into_iter().chain(&role.vars));
        Self {
            defaults: last_of_each(of_dependencies.chain(chain.iter().flat_map(|role| &role.defaults))),
            vars: last_of_each(of_callers.chain(&role.exported_vars()).chain([&role.call_vars])),
            params: last_of_each(chain.iter().map(|role| &role.params)),
            role: role.clone(),
            chain,
        }
    }
}

/// The layers that matter: one that is empty, or that comes again later, changes nothing.
fn last_of_each<'a>(layers: impl DoubleEndedIterator<Item = &'a Map>) -> Vec<Map> {
    let mut kept: Vec<Map> = Vec::new();
    for layer in layers.rev().filter(|layer| !layer.is_empty()) {
        if !kept.iter().any(|later| later.ptr_eq(layer)) {
            kept.push(layer.clone());
        }
    }
    kept.reverse();
    kept
}
