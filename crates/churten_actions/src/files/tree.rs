//! What a directory on the controller holds.

use std::path::{Path, PathBuf};

use churten_modules::files::Listing;
use churten_pystd::path::{join, realpath};
use churten_value::bytes;

use super::payload::unreadable;
use crate::Failure;

/// Each name is the path below the destination.
#[derive(Default)]
pub struct Tree {
    pub files: Vec<(PathBuf, String)>,
    pub directories: Vec<String>,
    /// What each link holds.
    pub links: Vec<(PathBuf, String)>,
}

impl Tree {
    pub fn read(root: &Path, only_contents: bool, follow: bool) -> Result<Self, Failure> {
        let mut tree = Tree::default();
        let prefix = if only_contents { String::new() } else { name_of(root) };
        tree.add(root, &prefix, follow, &mut Vec::new())?;
        Ok(tree)
    }

    /// `above` holds the real directories that lead here. A link to one of them, or to a parent of one, stays a link.
    fn add(&mut self, directory: &Path, prefix: &str, follow: bool, above: &mut Vec<PathBuf>) -> Result<(), Failure> {
        let mut listing = Listing::of(directory).map_err(|error| unreadable(directory, &error))?;
        listing.files.sort();
        listing.directories.sort();
        above.push(realpath(directory));
        for path in listing.files.into_iter().chain(listing.directories) {
            let name = join(prefix, &name_of(&path));
            let leads_back = |real: PathBuf| above.iter().any(|directory| directory.starts_with(&real));
            match path.read_link() {
                Ok(target) if !follow || !(path.is_file() || path.is_dir()) || leads_back(realpath(&path)) => {
                    self.links.push((target, name));
                }
                _ if path.is_dir() => {
                    self.directories.push(name.clone());
                    self.add(&path, &name, follow, above)?;
                }
                _ => self.files.push((path, name)),
            }
        }
        above.pop();
        Ok(())
    }
}

fn name_of(path: &Path) -> String {
    bytes::from_path(Path::new(path.file_name().unwrap_or_default())).into_owned()
}
