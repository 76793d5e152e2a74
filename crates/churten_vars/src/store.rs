//! What lasts for a whole run.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use churten_config::Config;
use churten_inventory::{Change, ForeignPlugins, HostId, Inventory, Validity};
use churten_loader::Loader;
use churten_source::{Result, Severity, notices};
use churten_value::{Map, Text, Value};
use foldhash::{HashMap, HashSet};

use crate::cache::FactCache;
use crate::directories::Directories;
use crate::inclusions::Inclusions;
use crate::{Facts, warn_if_reserved};

/// What [`Variables`] is given from outside the project's files.
pub struct Outside {
    pub extra_vars: Map,
    /// The magic variables that stand for flags, such as `ansible_check_mode`.
    pub options: Map,
    /// Gives `ansible_playbook_python`, which few runs need.
    pub playbook_python: Box<dyn Fn() -> Value + Send + Sync>,
    pub fact_cache: Option<Box<dyn FactCache>>,
    pub plugins: Arc<dyn ForeignPlugins>,
}

pub struct Variables {
    pub(crate) loader: Arc<Loader>,
    pub(crate) outside: Outside,
    /// Those of `outside`, as plugins have changed them.
    extra_vars: RwLock<Map>,
    inventory: RwLock<Inventory>,
    staged: Mutex<Staged>,
    inclusions: Inclusions,
    /// How many tasks may have written variable files.
    files_revision: AtomicU64,
    inventory_revision: AtomicU64,
    /// The one that was asked for, or read from a file.
    pub(crate) connection_password: std::sync::OnceLock<Text>,
    /// By name, since a delegate need not be in the inventory.
    hosts: RwLock<HashMap<Text, HostState>>,
    directories: Mutex<HashMap<Vec<PathBuf>, Arc<Directories>>>,
    /// The hosts with facts that the fact cache does not have yet.
    unsaved: Mutex<HashSet<Text>>,
}

/// What running tasks have done to the inventory.
#[derive(Default)]
struct Staged {
    /// Each with whether it made a difference.
    changes: Vec<(Change, bool)>,
    /// A copy that has them already, and so tells whether another changes anything. It is kept for later tasks.
    ahead: Option<Inventory>,
}

/// What tasks have left for one host.
#[derive(Clone, Default)]
pub(crate) struct HostState {
    pub facts: Facts,
    pub included: Map,
    pub set: Map,
}

impl Variables {
    /// The inventory starts empty, since reading one may take templates.
    pub fn new(loader: Arc<Loader>, outside: Outside) -> Self {
        warn_if_reserved(&outside.extra_vars);
        let inventory = RwLock::new(Inventory::new(loader.config().clone()));
        Self {
            extra_vars: outside.extra_vars.clone().into(),
            loader,
            outside,
            inventory,
            staged: Mutex::default(),
            inclusions: Inclusions::default(),
            files_revision: AtomicU64::new(0),
            inventory_revision: AtomicU64::new(0),
            connection_password: std::sync::OnceLock::new(),
            hosts: RwLock::default(),
            directories: Mutex::default(),
            unsaved: Mutex::default(),
        }
    }

    pub fn config(&self) -> &Config {
        self.loader.config()
    }

    pub fn extra_vars(&self) -> Map {
        self.extra_vars.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_extra_vars(&self, variables: Map) {
        *self.extra_vars.write().unwrap_or_else(PoisonError::into_inner) = variables;
    }

    /// Hold it briefly, and render nothing meanwhile: a task on another thread may be waiting to change it.
    pub fn inventory(&self) -> RwLockReadGuard<'_, Inventory> {
        self.inventory.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says whether the change makes a difference. As in Ansible, the task that makes it does not see it: it shows
    /// after [`Variables::commit_changes`].
    pub fn stage_change(&self, change: Change) -> Result<bool> {
        let staged = &mut *self.staged();
        let applied = staged.ahead.get_or_insert_with(|| self.inventory().clone()).apply(change.clone());
        staged.changes.push((change, applied == Ok(true)));
        applied
    }

    /// Makes a change that shows at once, as a callback's does.
    pub fn change_inventory(&self, change: Change) -> Result<bool> {
        if let Some(ahead) = &mut self.staged().ahead {
            ahead.apply(change.clone())?;
        }
        self.inventory_to_change().apply(change)
    }

    /// Gives the hosts that `add_host` has added or changed.
    pub fn commit_changes(&self) -> Vec<HostId> {
        let mut added = Vec::new();
        for (change, made_a_difference) in self.staged().changes.drain(..) {
            let mut inventory = self.inventory_to_change();
            // Its task has reported any warning or error.
            _ = notices::capture(|| inventory.apply(change.clone()));
            if let (Change::AddHost { name, .. }, true) = (change, made_a_difference) {
                added.extend(inventory.listed_host(&name));
            }
        }
        added
    }

    fn staged(&self) -> MutexGuard<'_, Staged> {
        self.staged.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn replace_inventory(&self, inventory: Inventory) {
        *self.inventory_to_change() = inventory;
        self.staged().ahead = None;
        self.directories
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .values()
            .for_each(|directories| directories.forget_hosts());
    }

    /// Has the files of hosts that have had no task yet read again.
    pub fn note_files_may_have_changed(&self) {
        self.files_revision.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn until_files_change(&self) -> Validity {
        Validity::Revision(self.files_revision.load(Ordering::Relaxed))
    }

    /// Grows whenever the inventory changes.
    pub fn inventory_revision(&self) -> u64 {
        self.inventory_revision.load(Ordering::Relaxed)
    }

    fn inventory_to_change(&self) -> RwLockWriteGuard<'_, Inventory> {
        self.inventory_revision.fetch_add(1, Ordering::Relaxed);
        self.inventory.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn facts(&self, host: &Text) -> Result<Facts> {
        Ok(self.state(host)?.facts)
    }

    /// The fact cache gets them at the next [`Variables::save_facts`].
    pub fn add_facts(&self, host: &Text, facts: &Map) -> Result<()> {
        warn_if_reserved(facts);
        self.change(host, |state| state.facts.update(facts, self.config().variables.inject_facts))?;
        if self.outside.fact_cache.is_some() {
            self.unsaved().insert(host.clone());
        }
        Ok(())
    }

    pub fn has_unsaved_facts(&self) -> bool {
        !self.unsaved().is_empty()
    }

    pub fn save_facts(&self) {
        let Some(cache) = &self.outside.fact_cache else { return };
        // The lock is held throughout, so that whoever else asks waits until all is written.
        for host in self.unsaved().drain() {
            // The run has the facts either way; only the next one will have to gather again.
            if let Err(mut error) = self.facts(&host).and_then(|facts| cache.save(&host, facts.raw())) {
                error.severity = Severity::Warning;
                notices::warn(error);
            }
        }
    }

    fn unsaved(&self) -> MutexGuard<'_, HashSet<Text>> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn clear_facts(&self, host: &Text) -> Result<()> {
        self.unsaved().remove(host);
        self.outside.fact_cache.iter().try_for_each(|cache| cache.forget(host))?;
        self.change(host, |state| state.facts = self.no_facts())
    }

    /// Keeps what `include_vars` read.
    pub fn add_included(&self, host: &Text, variables: &Map) -> Result<()> {
        warn_if_reserved(variables);
        self.change(host, |state| self.inclusions.add(self.config(), &mut state.included, variables))
    }

    /// Keeps what `set_fact` or `register` gave.
    pub fn set(&self, host: &Text, variables: &Map) -> Result<()> {
        warn_if_reserved(variables);
        self.change(host, |state| state.set.update(variables))
    }

    /// Lets go of what tasks have left without freeing it, which takes long and is needless just before the process ends.
    pub fn abandon(&self) {
        std::mem::forget(std::mem::take(&mut *self.hosts.write().unwrap_or_else(PoisonError::into_inner)));
    }

    pub(crate) fn state(&self, host: &Text) -> Result<HostState> {
        let known = self.hosts.read().unwrap_or_else(PoisonError::into_inner).get(host).cloned();
        known.map_or_else(|| self.change(host, |state| state.clone()), Ok)
    }

    fn change<T>(&self, host: &Text, change: impl FnOnce(&mut HostState) -> T) -> Result<T> {
        let hosts = || self.hosts.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(state) = hosts().get_mut(host) {
            return Ok(change(state));
        }
        let mut facts = self.no_facts();
        if let Some(cached) = self.outside.fact_cache.as_ref().map(|cache| cache.load(host)).transpose()?.flatten() {
            facts.update(&cached, self.config().variables.inject_facts);
        }
        Ok(change(hosts().entry(host.clone()).or_insert(HostState { facts, ..HostState::default() })))
    }

    fn no_facts(&self) -> Facts {
        let mut facts = Facts::default();
        facts.update(&Map::new(), self.config().variables.inject_facts);
        facts
    }

    pub(crate) fn directories(&self, paths: Vec<PathBuf>) -> Arc<Directories> {
        let mut known = self.directories.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(paths).or_insert_with_key(|paths| Arc::new(Directories::new(self, paths))).clone()
    }
}
