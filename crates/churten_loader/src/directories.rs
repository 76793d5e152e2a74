//! The directories of plugins that are in no collection: beside playbooks, in roles, and configured.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use churten_pystd::path::splitext;

use crate::{Loader, PluginKind, paths};

#[derive(Clone, Default)]
pub(crate) struct ProjectDirectories {
    playbook_dirs: Vec<PathBuf>,
    plugins: Vec<(PluginKind, PathBuf)>,
}

impl Loader {
    /// Uses the plugins and the `collections` directory beside a playbook that the command line names.
    pub fn add_playbook_dir(&self, dir: &Path) {
        let dir = paths::absolute(dir);
        self.add_plugin_dirs(&dir);
        let mut project = self.project.write().unwrap_or_else(PoisonError::into_inner);
        if !project.playbook_dirs.contains(&dir) {
            project.playbook_dirs.push(dir);
            self.collections.clear();
            self.resolutions.clear();
        }
    }

    /// Uses `library` and the `*_plugins` directories in `dir` for the rest of the run. Earlier directories win.
    pub fn add_plugin_dirs(&self, dir: &Path) {
        let names = self.listing(dir);
        for kind in PluginKind::ALL.into_iter().filter(|kind| names.iter().any(|name| name == kind.project_directory()))
        {
            self.add_plugin_dir(kind, &dir.join(kind.project_directory()));
        }
    }

    /// Uses the plugins of one kind that lie directly in `directory`.
    pub fn add_plugin_dir(&self, kind: PluginKind, directory: &Path) {
        let Some(directory) = directory.canonicalize().ok().filter(|directory| directory.is_dir()) else { return };
        let mut project = self.project.write().unwrap_or_else(PoisonError::into_inner);
        let entry = (kind, directory);
        if !project.plugins.contains(&entry) {
            project.plugins.push(entry);
            self.resolutions.clear();
        }
    }

    /// A number that grows whenever a directory is added, which may change what a name means.
    pub fn generation(&self) -> usize {
        let project = self.project.read().unwrap_or_else(PoisonError::into_inner);
        project.plugins.len() + project.playbook_dirs.len()
    }

    pub fn playbook_dirs(&self) -> Vec<PathBuf> {
        self.project.read().unwrap_or_else(PoisonError::into_inner).playbook_dirs.clone()
    }

    /// The existing directories of one kind of plugin, in the order they are searched.
    pub fn plugin_dirs(&self, kind: PluginKind) -> Vec<PathBuf> {
        let project = self.project.read().unwrap_or_else(PoisonError::into_inner);
        let added = project.plugins.iter().filter(|(other, _)| *other == kind).map(|(_, directory)| directory.clone());
        added.chain(self.configured_directories.get_or(&kind, || self.expand_configured(kind))).collect()
    }

    /// A configured directory is searched two levels deep, except for libraries, whose subdirectories are Python packages.
    fn expand_configured(&self, kind: PluginKind) -> Vec<PathBuf> {
        let subdirectories = |directory: &PathBuf| -> Vec<PathBuf> {
            let names = self.listing(directory);
            let visible = names.iter().filter(|name| !name.starts_with('.') && *name != "__pycache__");
            visible.map(|name| directory.join(name)).filter(|path| path.is_dir()).collect()
        };
        let mut directories = Vec::new();
        for directory in kind.configured_directories(&self.config).iter().filter(|directory| directory.is_dir()) {
            if kind != PluginKind::ModuleUtils {
                let children = subdirectories(directory);
                let grandchildren: Vec<_> = children.iter().flat_map(subdirectories).collect();
                directories.extend(children.into_iter().chain(grandchildren));
            }
            directories.push(directory.clone());
        }
        directories
    }

    /// The plugin files in [`Loader::plugin_dirs`], in order. A filter's or test's name is known only to its file.
    pub fn plugin_files(&self, kind: PluginKind) -> Vec<PathBuf> {
        self.plugin_dirs(kind).iter().flat_map(|directory| self.plugin_files_in(kind, directory)).collect()
    }

    pub fn plugin_files_in(&self, kind: PluginKind, directory: &Path) -> Vec<PathBuf> {
        let names = self.listing(directory);
        let files = names.iter().filter(|file| self.is_plugin_file(kind, file)).map(|file| directory.join(file));
        files.filter(|path| path.is_file()).collect()
    }

    /// The file of the plugin `name` in one directory. A module may have any extension or none.
    pub(crate) fn plugin_file(&self, kind: PluginKind, directory: &Path, name: &str) -> Option<PathBuf> {
        let names = self.listing(directory);
        let first = names.partition_point(|file| file.as_str() < name);
        let matches = names[first..]
            .iter()
            .take_while(|file| file.starts_with(name))
            .filter(|file| (*file == name || splitext(file).0 == name) && self.is_plugin_file(kind, file))
            .filter(|file| directory.join(file).is_file());
        matches.min_by_key(|file| file.ends_with(".ps1")).map(|file| directory.join(file))
    }

    fn is_plugin_file(&self, kind: PluginKind, file: &str) -> bool {
        let ignored = &self.config.modules.ignored_extensions;
        file != "__init__.py"
            && match kind {
                PluginKind::Module => !ignored.iter().any(|ending| file.ends_with(ending.as_str())),
                _ => file.ends_with(".py"),
            }
    }

    fn listing(&self, directory: &Path) -> Arc<[String]> {
        self.listings.get_or(directory, || paths::names_in(directory).into())
    }
}
