//! The folders of plugins that are in no collection: beside playbooks, in roles, and configured.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use churten_pystd::path::splitext;

use crate::{Loader, PluginKind, paths};

#[derive(Clone, Default)]
pub(crate) struct ProjectFolders {
    playbook_dirs: Vec<PathBuf>,
    plugins: Vec<(PluginKind, PathBuf)>,
}

impl Loader {
    /// Uses the plugins and the `collections` folder beside a playbook that the command line names.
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

    /// Uses `library` and the `*_plugins` folders in `dir` for the rest of the run. Earlier folders win.
    pub fn add_plugin_dirs(&self, dir: &Path) {
        let names = self.listing(dir);
        for kind in PluginKind::ALL.into_iter().filter(|kind| names.iter().any(|name| name == kind.project_folder())) {
            self.add_plugin_dir(kind, &dir.join(kind.project_folder()));
        }
    }

    /// Uses the plugins of one kind that lie directly in `folder`.
    pub fn add_plugin_dir(&self, kind: PluginKind, folder: &Path) {
        let Some(folder) = folder.canonicalize().ok().filter(|folder| folder.is_dir()) else { return };
        let mut project = self.project.write().unwrap_or_else(PoisonError::into_inner);
        let entry = (kind, folder);
        if !project.plugins.contains(&entry) {
            project.plugins.push(entry);
            self.resolutions.clear();
        }
    }

    /// A number that grows whenever a folder is added, which may change what a name means.
    pub fn generation(&self) -> usize {
        let project = self.project.read().unwrap_or_else(PoisonError::into_inner);
        project.plugins.len() + project.playbook_dirs.len()
    }

    pub fn playbook_dirs(&self) -> Vec<PathBuf> {
        self.project.read().unwrap_or_else(PoisonError::into_inner).playbook_dirs.clone()
    }

    /// The existing folders of one kind of plugin, in the order they are searched.
    pub fn plugin_dirs(&self, kind: PluginKind) -> Vec<PathBuf> {
        let project = self.project.read().unwrap_or_else(PoisonError::into_inner);
        let added = project.plugins.iter().filter(|(other, _)| *other == kind).map(|(_, folder)| folder.clone());
        added.chain(self.configured_folders.get_or(&kind, || self.expand_configured(kind))).collect()
    }

    /// A configured folder is searched two levels deep, except for libraries, whose subfolders are Python packages.
    fn expand_configured(&self, kind: PluginKind) -> Vec<PathBuf> {
        let subfolders = |folder: &PathBuf| -> Vec<PathBuf> {
            let names = self.listing(folder);
            let visible = names.iter().filter(|name| !name.starts_with('.') && *name != "__pycache__");
            visible.map(|name| folder.join(name)).filter(|path| path.is_dir()).collect()
        };
        let mut folders = Vec::new();
        for folder in kind.configured_folders(&self.config).iter().filter(|folder| folder.is_dir()) {
            if kind != PluginKind::ModuleUtils {
                let children = subfolders(folder);
                let grandchildren: Vec<_> = children.iter().flat_map(subfolders).collect();
                folders.extend(children.into_iter().chain(grandchildren));
            }
            folders.push(folder.clone());
        }
        folders
    }

    /// The plugin files in [`Loader::plugin_dirs`], in order. A filter's or test's name is known only to its file.
    pub fn plugin_files(&self, kind: PluginKind) -> Vec<PathBuf> {
        self.plugin_dirs(kind).iter().flat_map(|folder| self.plugin_files_in(kind, folder)).collect()
    }

    pub fn plugin_files_in(&self, kind: PluginKind, folder: &Path) -> Vec<PathBuf> {
        let names = self.listing(folder);
        let files = names.iter().filter(|file| self.is_plugin_file(kind, file)).map(|file| folder.join(file));
        files.filter(|path| path.is_file()).collect()
    }

    /// The file of the plugin `name` in one folder. A module may have any extension or none.
    pub(crate) fn plugin_file(&self, kind: PluginKind, folder: &Path, name: &str) -> Option<PathBuf> {
        let names = self.listing(folder);
        let first = names.partition_point(|file| file.as_str() < name);
        let matches = names[first..]
            .iter()
            .take_while(|file| file.starts_with(name))
            .filter(|file| (*file == name || splitext(file).0 == name) && self.is_plugin_file(kind, file))
            .filter(|file| folder.join(file).is_file());
        matches.min_by_key(|file| file.ends_with(".ps1")).map(|file| folder.join(file))
    }

    fn is_plugin_file(&self, kind: PluginKind, file: &str) -> bool {
        let ignored = &self.config.modules.ignored_extensions;
        file != "__init__.py"
            && match kind {
                PluginKind::Module => !ignored.iter().any(|ending| file.ends_with(ending.as_str())),
                _ => file.ends_with(".py"),
            }
    }

    fn listing(&self, folder: &Path) -> Arc<[String]> {
        self.listings.get_or(folder, || paths::names_in(folder).into())
    }
}
