//! Playbook files and `import_playbook`.

use std::path::Path;
use std::sync::Arc;

use churten_loader::{PlaybookFile, paths};
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Value};

use super::fields::{self, EVERYWHERE, Keys};
use super::{IMPORT_DEPTH, ImportSite, PLAY_SIZE, Parser};
use crate::{Play, Playbook};

const IMPORT_NAMES: &[&str] = &["import_playbook", "ansible.builtin.import_playbook", "ansible.legacy.import_playbook"];
const IMPORT: Keys = Keys { owner: "PlaybookInclude", groups: &[EVERYWHERE, IMPORT_NAMES, &["tags", "when"]] };

/// What the `import_playbook` lines that lead to a play give it.
#[derive(Clone, Default)]
pub(super) struct Imports {
    pub vars: Map,
    pub when: Vec<Value>,
    pub tags: Vec<Value>,
    pub home_collection: Option<Arc<str>>,
    pub depth: usize,
}

impl Parser<'_> {
    /// Loads a playbook with all that it imports. Tell the loader of its directory first.
    pub fn playbook(&self, file: &PlaybookFile) -> Result<Playbook> {
        let mut plays = Vec::new();
        self.playbook_file(file, Imports::default(), &mut plays)?;
        Ok(Playbook { path: file.path.clone(), plays })
    }

    fn playbook_file(&self, file: &PlaybookFile, mut imports: Imports, plays: &mut Vec<Arc<Play>>) -> Result<()> {
        let (directory, shown) = (paths::parent(&file.path), file.path.display());
        let refusal = match self.loader.load_code(&file.path)? {
            Value::None => format!("Empty playbook, nothing to do: {shown}"),
            // Upstream's `playbook` target matches on these words.
            Value::List(entries) if entries.is_empty() => format!("A playbook must contain at least one play: {shown}"),
            Value::List(entries) => {
                self.loader.add_plugin_dirs(directory);
                imports.home_collection = file.collection.as_deref().map(Arc::from).or(imports.home_collection);
                for (index, entry) in entries.iter().enumerate() {
                    let outcome = self.playbook_entry(entry, directory, &imports, plays);
                    self.tolerate(outcome.map_err(|error| error.at(entries.span_of(index))))?;
                }
                return Ok(());
            }
            other => format!("a playbook is a list of plays, but {shown} holds a {}", other.type_name()),
        };
        Err(Diagnostic::parse_error(refusal))
    }

    fn playbook_entry(
        &self,
        entry: &Value,
        directory: &Path,
        imports: &Imports,
        plays: &mut Vec<Arc<Play>>,
    ) -> Result<()> {
        let node = entry
            .as_map()
            .ok_or_else(|| Diagnostic::parse_error("each item of a playbook is a play or an `import_playbook`"))?;
        let node = &self.with_import_for_include(node)?;
        let mut keys: Vec<&str> = node.names().filter(|key| IMPORT_NAMES.contains(key)).collect();
        keys.sort_unstable();
        match keys[..] {
            [] => plays.push(Arc::new(self.imported_play(node, directory, imports)?)),
            [key] => self.import_playbook(node, key, directory, imports, plays)?,
            _ => {
                return Err(Diagnostic::error(format!(
                    "Found conflicting import_playbook actions: {}",
                    keys.join(", ")
                )));
            }
        }
        PLAY_SIZE.check(plays.len())
    }

    fn import_playbook(
        &self,
        node: &Map,
        key: &str,
        directory: &Path,
        outer: &Imports,
        plays: &mut Vec<Arc<Play>>,
    ) -> Result<()> {
        IMPORT.check(node)?;
        IMPORT_DEPTH.check(outer.depth).map_err(|error| error.note("a playbook probably imports itself"))?;
        fields::warn_of_unused(node, &["name", "vars"], "on `import_playbook`");
        let mut imports = Imports { vars: fields::vars(node)?, depth: outer.depth + 1, ..outer.clone() };
        imports.vars.update(&outer.vars);
        imports.when.extend(fields::items(node, "when"));
        for tags in node.get("tags").cloned().into_iter().chain(imports.vars.remove("tags")) {
            imports.tags.extend(fields::tags(&tags).map_err(|error| error.at(node.span_of("tags")))?);
        }

        let site = ImportSite {
            playbook_dir: directory,
            play: None,
            roles: &[],
            task: None,
            import_vars: Some(&imports.vars),
        };
        let file = match self.render(node.get(key).unwrap_or(&Value::None), &site)? {
            Value::Str(name) if !name.is_empty() => self.loader.find_playbook(name.trim(), directory)?,
            other => {
                let message = format!("'import_playbook' must be a playbook's name, not {}", other.describe());
                return Err(Diagnostic::parse_error(message));
            }
        };
        self.playbook_file(&file, imports, plays).map_err(|error| error.at(node.span_of(key)))
    }
}
