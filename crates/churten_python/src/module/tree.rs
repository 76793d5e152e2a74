//! The files that a Python module needs on a host: its own, and the `module_utils` that it imports.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use churten_loader::{FullName, Loader, PluginKind, Retirement};
use churten_source::{Diagnostic, Result, notices};
use sha2::{Digest, Sha256};

use super::imports::{self, Import};
use crate::Installation;

/// What every module imports, and a warm Python therefore holds.
const ALWAYS_NEEDED: &str = "\
import ansible.module_utils._internal._ansiballz._loader
import ansible.module_utils._internal._json._profiles._module_legacy_c2m
import ansible.module_utils._internal._json._profiles._module_legacy_m2c
import ansible.module_utils.json_utils
";

const PARAMETERS: &str = "ansible/module_utils/common/parameters.py";

/// Changing the library's file, and not the loaded code, makes this hold in a module that respawns too.
const KEEP_STRUCTURE: &str = "
from ansible.module_utils._whole_arguments import keeping_structure as _keeping_structure
_validate_argument_types = _keeping_structure(_validate_argument_types)
";

/// A directory of Python files.
#[derive(Debug)]
pub struct Tree {
    /// A hash of the content, under which hosts keep it.
    pub name: String,
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Tree {
    /// The part of ansible-core's library that all modules use, as far as the project does not replace it.
    pub fn core(loader: &Loader, installation: &Installation) -> Result<Self> {
        let mut collector = Collector::new(loader, installation, None, "ansible-core");
        let header = format!("__version__ = {:?}\n__author__ = \"Ansible, Inc.\"\n", installation.version);
        collector.files.insert("ansible/__init__.py".into(), header.into());
        collector.add(&["ansible".into(), "module_utils".into()], true, Vec::new())?;
        for package in ["legacy", "modules"] {
            collector.add_package(&["ansible".into(), package.into()])?;
        }
        collector.follow(&[], ALWAYS_NEEDED.as_bytes())?;
        if !loader.config().own.stringify_untyped
            && let Some(validation) = collector.files.get_mut(PARAMETERS)
        {
            validation.extend(KEEP_STRUCTURE.bytes());
            let source = include_str!("../../python/whole_arguments.py");
            collector.files.insert("ansible/module_utils/_whole_arguments.py".into(), source.into());
        }
        Ok(collector.finish())
    }

    /// Whether the library has `_ansible_<name>` among its settings. It refuses those that it does not know.
    pub fn knows_setting(&self, name: &str) -> bool {
        self.files.get(PARAMETERS).is_some_and(|source| memchr::memmem::find(source, name.as_bytes()).is_some())
    }

    /// The module with the dotted `name`, and whatever it needs that `core` lacks.
    pub fn module(
        loader: &Loader,
        installation: &Installation,
        core: &Tree,
        name: &str,
        source: &[u8],
    ) -> Result<Self> {
        let mut collector = Collector::new(loader, installation, Some(core), name);
        collector.add(&split(name), false, source.to_vec())?;
        Ok(collector.finish())
    }
}

fn split(dotted: &str) -> Vec<String> {
    dotted.split('.').map(String::from).collect()
}

fn file_name(parts: &[String], is_package: bool) -> String {
    parts.join("/") + if is_package { "/__init__.py" } else { ".py" }
}

/// A name below `module_utils`, in ansible-core or in a collection.
struct Utility<'a> {
    collection: Option<String>,
    rest: &'a [String],
}

impl<'a> Utility<'a> {
    fn of(parts: &'a [String]) -> Option<Self> {
        match parts {
            [root, directory, rest @ ..] if root == "ansible" && directory == "module_utils" => {
                Some(Self { collection: None, rest })
            }
            [root, namespace, name, plugins, directory, rest @ ..]
                if root == "ansible_collections" && plugins == "plugins" && directory == "module_utils" =>
            {
                Some(Self { collection: Some(format!("{namespace}.{name}")), rest })
            }
            _ => None,
        }
    }
}

struct Collector<'a> {
    loader: &'a Loader,
    core: Option<&'a Tree>,
    /// Where `ansible.module_utils` is looked for.
    directories: Vec<PathBuf>,
    module: &'a str,
    files: BTreeMap<String, Vec<u8>>,
}

impl<'a> Collector<'a> {
    fn new(loader: &'a Loader, installation: &Installation, core: Option<&'a Tree>, module: &'a str) -> Self {
        let mut directories = loader.plugin_dirs(PluginKind::ModuleUtils);
        directories.push(installation.core_dir.join("module_utils"));
        Self { loader, core, directories, module, files: BTreeMap::new() }
    }

    fn finish(self) -> Tree {
        let mut hash = Sha256::new_with_prefix(self.core.map_or("", |core| &core.name));
        for (path, content) in &self.files {
            hash.update(format!("{path}\0{}\0", content.len()));
            hash.update(content);
        }
        Tree { name: hex::encode(&hash.finalize()[..16]), files: self.files }
    }

    fn has(&self, parts: &[String]) -> bool {
        let has_file = |file: &String| {
            self.files.contains_key(file) || self.core.is_some_and(|core| core.files.contains_key(file))
        };
        has_file(&file_name(parts, false)) || has_file(&file_name(parts, true))
    }

    /// Adds a file, the packages above it, and all that they import.
    fn add(&mut self, parts: &[String], is_package: bool, source: Vec<u8>) -> Result<()> {
        self.files.insert(file_name(parts, is_package), source.clone());
        let parent = &parts[..parts.len() - 1];
        self.add_package(parent)?;
        self.follow(if is_package { parts } else { parent }, &source)
    }

    /// A package that has no `__init__.py`, or whose own must stay on the controller, gets an empty one.
    fn add_package(&mut self, parts: &[String]) -> Result<()> {
        if parts.is_empty() || self.try_add(parts, false)? { Ok(()) } else { self.add(parts, true, Vec::new()) }
    }

    /// Adds what a file in `package` imports and embeds.
    fn follow(&mut self, package: &[String], source: &[u8]) -> Result<()> {
        let absolute = |level: usize, parts: &[String]| match level {
            0 => parts.to_vec(),
            _ => [&package[..(package.len() + 1).saturating_sub(level)], parts].concat(),
        };
        let needs = imports::scan(&String::from_utf8_lossy(source));
        for Import { level, parts, is_nested } in &needs.imports {
            self.import(&absolute(*level, parts), !is_nested)?;
        }
        let may_embed = needs.imports.iter().any(|import| import.parts.iter().any(|part| part == "embed"));
        for (anchor, file) in needs.embeds.iter().filter(|_| may_embed) {
            let name = anchor.trim_start_matches('.');
            let parts = if name.is_empty() { Vec::new() } else { split(name) };
            self.embed(&absolute(anchor.len() - name.len(), &parts), file)?;
        }
        Ok(())
    }

    fn import(&mut self, parts: &[String], is_required: bool) -> Result<()> {
        let Some(utility) = Utility::of(parts) else { return Ok(()) };
        // The last part may be a function or a class, and `six` makes its submodules as it runs.
        let candidates = match utility.rest {
            [] => return self.add_package(parts),
            [six, ..] if six == "six" && utility.collection.is_none() => vec![&parts[..3]],
            [_] => vec![parts],
            _ => vec![parts, &parts[..parts.len() - 1]],
        };
        for candidate in &candidates {
            if self.try_add(candidate, is_required)? {
                return Ok(());
            }
        }
        if !is_required {
            return Ok(());
        }
        let names: Vec<_> = candidates.iter().map(|candidate| format!("'{}'", candidate.join("."))).collect();
        let (module, names) = (self.module, names.join(", "));
        // Upstream's `module_utils` target matches on these words.
        Err(Diagnostic::error(format!(
            "Could not find imported module support code for {module}. Looked for ([{names}])"
        )))
    }

    /// Whether the name is a utility, which is then in the tree.
    fn try_add(&mut self, parts: &[String], is_required: bool) -> Result<bool> {
        if self.has(parts) {
            return Ok(true);
        }
        let Some(utility) = Utility::of(parts).filter(|utility| !utility.rest.is_empty()) else { return Ok(false) };
        let directories = self.directories_of(&utility, parts, is_required)?;
        let file = directories.iter().find_map(|directory| {
            let read =
                |is_package| Some((is_package, fs::read(directory.join(file_name(utility.rest, is_package))).ok()?));
            read(true).or_else(|| read(false))
        });
        // A collection's redirects beat its files, but a project's files beat ansible-core's redirects.
        let may_redirect =
            utility.collection.is_some() || (file.is_none() && !self.is_member(parts, &directories, &utility));
        let redirect = if may_redirect { self.redirect(&utility, parts)? } else { None };
        let Some((is_package, source)) = redirect.map(|source| (true, source)).or(file) else { return Ok(false) };
        self.add(parts, is_package, source)?;
        Ok(true)
    }

    /// Whether the name is of something inside a utility. That is the usual miss, and reading ansible-core's long
    /// list of redirects for it would take more time than all the rest.
    fn is_member(&self, parts: &[String], directories: &[PathBuf], utility: &Utility) -> bool {
        let outer = &utility.rest[..utility.rest.len() - 1];
        let is_file =
            |is_package| directories.iter().any(|directory| directory.join(file_name(outer, is_package)).is_file());
        let is_capitalised = parts.last().is_some_and(|last| last.starts_with(char::is_uppercase));
        !outer.is_empty() && (self.core.is_none() || is_capitalised || is_file(false) || outer[0] == "six")
    }

    fn directories_of(&self, utility: &Utility, parts: &[String], is_required: bool) -> Result<Vec<PathBuf>> {
        let Some(name) = &utility.collection else { return Ok(self.directories.clone()) };
        match self.loader.collection(name)? {
            Some(collection) => Ok(vec![collection.plugin_dir(PluginKind::ModuleUtils)]),
            None if is_required => Err(Diagnostic::error(format!(
                "error processing module_util {} loading redirected collection {name}: unable to locate collection {name}",
                parts.join(".")
            ))
            .help(format!("install it with `ansible-galaxy collection install {name}`"))),
            None => Ok(Vec::new()),
        }
    }

    /// The source of a package that stands for the one to which the utility has moved.
    fn redirect(&self, utility: &Utility, parts: &[String]) -> Result<Option<Vec<u8>>> {
        let owner = utility.collection.as_deref().unwrap_or("ansible.builtin");
        let route =
            self.loader.collection(owner)?.and_then(|it| it.route(PluginKind::ModuleUtils, &utility.rest.join(".")));
        let Some(route) = route else { return Ok(None) };
        let removal = |Retirement { advice, .. }: &Retirement| match advice.as_str() {
            "" => format!("module_util {} has been removed.", parts.join(".")),
            advice => format!("module_util {} has been removed ({advice}).", parts.join(".")),
        };
        if let Some(tombstone) = &route.tombstone {
            return Err(Diagnostic::error(removal(tombstone)));
        }
        if let Some(deprecation) = &route.deprecation {
            notices::warn(Diagnostic::deprecation(removal(deprecation)));
        }
        let Some(target) = route.redirect else { return Ok(None) };
        let target = match FullName::parse(&target) {
            _ if target.starts_with("ansible_collections.") => target.clone(),
            Some(FullName { collection, resource }) => {
                format!("ansible_collections.{collection}.plugins.module_utils.{resource}")
            }
            None => return Err(Diagnostic::error(format!("invalid redirect for {}: {target}", parts.join(".")))),
        };
        Ok(Some(format!("import sys\nimport {target} as target\nsys.modules[__name__] = target\n").into()))
    }

    fn embed(&mut self, package: &[String], file: &str) -> Result<()> {
        let directories = match package {
            [root, namespace, name, rest @ ..] if root == "ansible_collections" => {
                let collection = self.loader.collection(&format!("{namespace}.{name}"))?;
                Vec::from_iter(collection.map(|collection| collection.dir.join(rest.join("/"))))
            }
            [root, rest @ ..] if root == "ansible" => {
                self.directories.iter().filter_map(|directory| Some(directory.parent()?.join(rest.join("/")))).collect()
            }
            // Upstream's `ansiballz_python` target matches on these words.
            _ => return Err(Diagnostic::error("Embed must be an ansible/ansible_collections resource.")),
        };
        let is_plain_name = !file.contains('/');
        let content =
            directories.iter().find_map(|directory| fs::read(directory.join(file)).ok()).filter(|_| is_plain_name);
        // Upstream's `ansiballz_python` target matches on these words.
        let missing = || Diagnostic::error(format!("Embed resource '{file}' not found while packaging module."));
        self.files.insert(format!("{}/{file}", package.join("/")), content.ok_or_else(missing)?);
        self.add_package(package)
    }
}
