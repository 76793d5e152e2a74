//! Finding roles and playbooks, in the project and in collections.

use std::path::{Path, PathBuf};

use churten_pystd::path::basename;
use churten_source::{Diagnostic, Result, Sought, did_you_mean};

use crate::collections::BUILTIN;
use crate::{FullName, Loader, paths};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RoleDirectory {
    /// The name without its collection.
    pub name: String,
    pub collection: Option<String>,
    pub path: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlaybookFile {
    pub path: PathBuf,
    /// The collection that it is part of, in which its short names are looked for first.
    pub collection: Option<String>,
}

impl Loader {
    /// The role that `name` means. `siblings` is the directory that holds the role which depends on it, if any.
    pub fn find_role(
        &self,
        name: &str,
        collections: &[String],
        playbook_dir: &Path,
        siblings: Option<&Path>,
    ) -> Result<RoleDirectory> {
        if let Some(role) = self.find_collection_role(name, collections)? {
            return Ok(role);
        }
        let mut directories = vec![playbook_dir.join("roles")];
        directories.extend(self.config.paths.roles.iter().cloned());
        directories.extend(siblings.into_iter().chain([playbook_dir]).map(Path::to_owned));

        // Most places lack the role, and `canonicalize` would look at each part of their paths.
        let existing =
            |directory: &Path| Some(paths::resolve(name, directory)).filter(|path| path.exists())?.canonicalize().ok();
        let in_directories = directories.iter().find_map(|directory| existing(directory)).map(|path| (name, path));
        match in_directories.or_else(|| Some((basename(name), existing(Path::new(""))?))) {
            Some((name, path)) => Ok(RoleDirectory { name: name.to_owned(), collection: None, path }),
            None => {
                let places = directories.iter().map(|directory| directory.display().to_string());
                let places: Vec<String> = collections.iter().cloned().chain(places).collect();
                // Only a near name is worth a look at the disk.
                let roles_in = |directory: &PathBuf| {
                    let near =
                        paths::names_in(directory).into_iter().filter(|other| did_you_mean(name, [other]).is_some());
                    Vec::from_iter(near.filter(|other| directory.join(other).is_dir()))
                };
                let nearest = did_you_mean(name, directories.iter().flat_map(roles_in));
                let error = Diagnostic::error(format!("The role '{name}' was not found in: {}", places.join(":")));
                Err(error.suggest(name, &nearest).not_found(Sought::Role { name: name.to_owned(), nearest }))
            }
        }
    }

    fn find_collection_role(&self, name: &str, collections: &[String]) -> Result<Option<RoleDirectory>> {
        let candidates = match FullName::parse(name) {
            Some(full_name) => vec![full_name],
            None if name.contains('/') => Vec::new(),
            None => collections.iter().map(|collection| FullName { collection, resource: name }).collect(),
        };
        for candidate in candidates.iter().filter(|candidate| candidate.collection != BUILTIN) {
            let Some(collection) = self.collection(candidate.collection)? else { continue };
            let path = collection.dir.join("roles").join(candidate.relative_path());
            if path.is_dir() {
                let name = candidate.resource.rsplit('.').next().unwrap_or_default().to_owned();
                return Ok(Some(RoleDirectory { name, collection: Some(collection.name.clone()), path }));
            }
        }
        Ok(None)
    }

    /// The playbook that `name` means: one in a collection, or else a path from `base`, which need not exist.
    pub fn find_playbook(&self, name: &str, base: &Path) -> Result<PlaybookFile> {
        const EXTENSIONS: [&str; 3] = ["", ".yml", ".yaml"];
        let stem = name.strip_suffix(".yml").or_else(|| name.strip_suffix(".yaml")).unwrap_or(name);
        if let Some(full_name) = FullName::parse(stem)
            && let Some(collection) = self.collection(full_name.collection)?
        {
            let file = collection.dir.join("playbooks").join(full_name.relative_path());
            let mut candidates = EXTENSIONS.iter().map(|extension| {
                let mut candidate = file.clone().into_os_string();
                candidate.push(format!("{}{extension}", &name[stem.len()..]));
                PathBuf::from(candidate)
            });
            if let Some(path) = candidates.find(|candidate| candidate.is_file()) {
                return Ok(PlaybookFile { path, collection: Some(collection.name.clone()) });
            }
        }
        let path = paths::absolute(&base.join(churten_value::bytes::to_path(name)));
        Ok(PlaybookFile { collection: self.collection_holding(&path), path })
    }
}
