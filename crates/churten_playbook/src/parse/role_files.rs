//! Reading the files of a role.

use std::path::{Path, PathBuf};

use churten_loader::{RoleDirectory, find_vars_files, paths};
use churten_source::{Category, Diagnostic, Result};
use churten_value::{List, Map, Text, Value};

use super::Parser;
use super::fields::{self, EVERYWHERE, Keys};

const META: Keys = Keys {
    owner: "RoleMetadata",
    groups: &[EVERYWHERE, &["allow_duplicates", "argument_specs", "collections", "dependencies", "galaxy_info"]],
};

pub(super) struct RoleFiles<'a> {
    pub parser: Parser<'a>,
    pub directory: &'a RoleDirectory,
}

impl RoleFiles<'_> {
    /// The layers of `defaults` or `vars`.
    pub fn variables(&self, part: &str, entry: Option<&Text>) -> Result<Vec<Map>> {
        let mut layers = Vec::new();
        for file in self.find(part, entry, true)? {
            match self.parser.loader.load(&file)? {
                Value::Map(layer) => layers.push(layer),
                other if other.is_truthy() => return Err(self.misshapen(part, "a dictionary of variables", &other)),
                _ => {}
            }
        }
        Ok(layers)
    }

    /// The entries of `tasks` or `handlers`.
    pub fn tasks(&self, part: &str, entry: Option<&Text>) -> Result<List> {
        match self.single(part, entry)? {
            Value::List(entries) => Ok(entries),
            other if other.is_truthy() => Err(self.misshapen(part, "a list of tasks", &other)),
            _ => Ok(List::new()),
        }
    }

    pub fn meta(&self) -> Result<Map> {
        match self.single("meta", None)? {
            Value::Map(meta) => {
                META.check(&meta)?;
                fields::warn_of_unused(&meta, &["name"], "in a role's meta file");
                Ok(meta)
            }
            other if other.is_truthy() => Err(self.misshapen("meta", "a dictionary", &other)),
            _ => Ok(Map::new()),
        }
    }

    /// Those of `meta/argument_specs.yml` if that file is there, and else those of `meta`.
    pub fn argument_specs(&self, meta: &Map) -> Result<Map> {
        let extensions = &self.parser.loader.config().variables.yaml_extensions;
        let mut files =
            extensions.iter().map(|extension| self.directory.path.join(format!("meta/argument_specs{extension}")));
        let holder = match files.find(|file| file.is_file()) {
            Some(file) => self.parser.loader.load_code(&file)?,
            None => meta.clone().into(),
        };
        Ok(holder.get("argument_specs").and_then(Value::as_map).cloned().unwrap_or_default())
    }

    fn single(&self, part: &str, entry: Option<&Text>) -> Result<Value> {
        self.find(part, entry, false)?.first().map_or(Ok(Value::None), |file| self.parser.loader.load_code(file))
    }

    fn find(&self, part: &str, entry: Option<&Text>, allow_directory: bool) -> Result<Vec<PathBuf>> {
        let directory = self.directory.path.join(part);
        let (span, entry) = (entry.and_then(Text::span), entry.map(Text::as_str));
        let search = || self.search(&directory, part, entry, allow_directory);
        match self.parser.memory {
            Some(memory) => memory.role_files((directory.clone(), entry.map(str::to_owned)), search),
            None => search(),
        }
        .map_err(|error| error.at(span))
    }

    /// A file that is asked for by name must be there; `main` need not be.
    fn search(&self, directory: &Path, part: &str, entry: Option<&str>, allow_directory: bool) -> Result<Vec<PathBuf>> {
        let Some(entry) = entry else {
            let extensions = [".yml", ".yaml", ".json", ""];
            return if directory.is_dir() {
                find_vars_files(directory, "main", &extensions, allow_directory)
            } else {
                Ok(Vec::new())
            };
        };
        let files = find_vars_files(directory, entry, &["", ".yml", ".yaml", ".json"], allow_directory)?;
        let message = match files.iter().find(|file| !paths::absolute(file).starts_with(paths::absolute(directory))) {
            // Upstream's `roles` target matches on "as it is not inside the expected role path".
            Some(stray) => format!(
                "'{}' is refused for the role {}, as it is not inside the expected role path '{}'",
                stray.display(),
                self.directory.name,
                directory.display()
            ),
            None if !directory.is_dir() => format!("the role has no directory '{part}/' that can be read"),
            None if files.is_empty() => format!("Could not find specified file in role: {part}/{entry}"),
            None => return Ok(files.iter().map(|file| paths::absolute(file)).collect()),
        };
        Err(Diagnostic::error(message).category(Category::NotFound))
    }

    fn misshapen(&self, part: &str, shape: &str, found: &Value) -> Diagnostic {
        let message = format!("a file in {part}/ of the role '{}' has to hold {shape}", self.directory.name);
        Diagnostic::parse_error(message).at(found.span()).label(format!("this is {}", found.kind()))
    }
}
