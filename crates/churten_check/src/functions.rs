//! Which filters, tests and lookups there are, and trying the harmless ones on known values.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use churten_filters::{FILTERS, Registry, TESTS};
use churten_loader::{FullName, PluginKind};
use churten_source::{Diagnostic, Span};
use churten_template::{Args, Callable, Function, Lookup, Plugins, Settings, Templar, Val};
use churten_value::{Map, Text, Value};
use foldhash::HashMap;

use crate::rules::{one_slip_from, unknown_plugin};
use crate::session::Session;

/// These are slow, touch secrets, or depend on the machine.
#[rustfmt::skip]
const NEVER_RUN: [&str; 11] = [
    "combinations", "expanduser", "mask_secrets", "password_hash", "permutations", "product", "register_secret",
    "strftime", "undef", "unvault", "vault",
];

pub(crate) struct Functions {
    templar: Templar,
    harmless: Rc<Harmless>,
    /// By kind, name and the loader's generation.
    found: RefCell<HashMap<(PluginKind, String, usize), Found>>,
}

#[derive(Clone, Copy)]
enum Found {
    Builtin(&'static Function),
    Plugin,
    Nothing { is_certain: bool },
}

pub(crate) enum Trial {
    Gave(Value),
    Failed(String),
    NotRun,
}

/// Gives `map` and `select` only the functions that may run.
#[derive(Default)]
struct Harmless {
    has_declined: Cell<bool>,
}

impl Default for Functions {
    fn default() -> Self {
        let harmless = Rc::new(Harmless::default());
        let templar = Templar::new(Rc::new(Map::new()), harmless.clone(), Settings::default());
        Self { templar, harmless, found: RefCell::default() }
    }
}

fn is_harmless(function: &Function) -> bool {
    !function.is_volatile() && !NEVER_RUN.contains(&function.name())
}

impl Functions {
    pub fn try_out(&self, function: &Function, positional: Vec<Value>, keywords: Vec<(Text, Value)>) -> Trial {
        if !is_harmless(function) {
            return Trial::NotRun;
        }
        let positional: Vec<Val> = positional.into_iter().map(Val::from).collect();
        let keywords: Vec<(Text, Val)> = keywords.into_iter().map(|(name, value)| (name, value.into())).collect();
        let result = function.call(&self.templar, Args { positional: &positional, keywords: &keywords });
        match (result.map(|val| val.to_value()), self.harmless.has_declined.take()) {
            (Ok(Ok(value)), false) if value.is_plain() => Trial::Gave(value),
            (Err(error), false) if !error.is_undefined() => Trial::Failed(error.message()),
            _ => Trial::NotRun,
        }
    }
}

impl Harmless {
    fn offer(&self, function: Option<&'static Function>) -> Result<Option<Callable>, Diagnostic> {
        let function = function.filter(|function| is_harmless(function));
        self.has_declined.set(self.has_declined.get() || function.is_none());
        Ok(function.map(Callable::Native))
    }
}

impl Plugins for Harmless {
    fn filter(&self, name: &str) -> Result<Option<Callable>, Diagnostic> {
        self.offer(FILTERS.get(name))
    }

    fn test(&self, name: &str) -> Result<Option<Callable>, Diagnostic> {
        self.offer(TESTS.get(name))
    }

    fn lookup(&self, _: &str) -> Result<Option<Rc<dyn Lookup>>, Diagnostic> {
        Ok(None)
    }

    fn load_template(&self, _: &str, _: &[PathBuf]) -> Result<Option<Text>, Diagnostic> {
        Ok(None)
    }
}

impl Session {
    /// The builtin filter or test that `name` means. One that means nothing is reported.
    pub fn find_function(
        &self,
        kind: PluginKind,
        name: &str,
        at: impl FnOnce() -> Option<Span>,
    ) -> Option<&'static Function> {
        let registry: &'static Registry = if kind == PluginKind::Filter { &FILTERS } else { &TESTS };
        let key = (kind, name.to_owned(), self.loader.generation());
        match *self.functions.found.borrow_mut().entry(key).or_insert_with(|| self.search(kind, name, registry)) {
            Found::Builtin(function) => return Some(function),
            Found::Plugin => {}
            Found::Nothing { is_certain } => {
                self.report(unknown_plugin::finding(kind, name, &registry.names(), at(), is_certain))
            }
        }
        None
    }

    fn search(&self, kind: PluginKind, name: &str, registry: &'static Registry) -> Found {
        let own_files = if name.starts_with("ansible.builtin.") { Vec::new() } else { self.loader.plugin_files(kind) };
        let short = name.rsplit('.').next().unwrap_or(name);
        if own_files.iter().any(|file| declares(file, short)) {
            return Found::Plugin;
        }
        if let Some(function) = registry.get(name) {
            return Found::Builtin(function);
        }
        let target = self.loader.final_name(kind, name).unwrap_or_else(|_| name.to_owned());
        let is_slip = one_slip_from(short, registry.names()).is_some();
        let files = match FullName::parse(&target).map(|full| (full, self.loader.collection(full.collection))) {
            _ if self.is_in_missing_collection(kind, name) => return Found::Plugin,
            Some((full, Ok(Some(collection)))) if !full.collection.starts_with("ansible.builtin") => {
                crate::project::files_below(&collection.plugin_dir(kind))
            }
            // Only an installed ansible-core says where the names went that it once had.
            None if !self.knows_moved_names() && !is_slip => return Found::Plugin,
            _ => own_files,
        };
        let leaf = target.rsplit('.').next().unwrap_or(short);
        match files
            .iter()
            .filter(|file| file.extension().is_some_and(|it| it == "py"))
            .all(|file| lists_its_names(file))
        {
            _ if files.iter().any(|file| mentions(file, leaf)) || registry.get(&target).is_some() => Found::Plugin,
            true => Found::Nothing { is_certain: true },
            false if is_slip => Found::Nothing { is_certain: false },
            false => Found::Plugin,
        }
    }

    /// The short name of the builtin lookup that `name` means. One that means nothing is reported.
    pub fn find_lookup(&self, name: &str, at: impl FnOnce() -> Option<Span>) -> Option<&'static str> {
        let (kind, builtins) = (PluginKind::Lookup, PluginKind::Lookup.builtin_names());
        match self.loader.find_plugin(kind, name, &[]) {
            Ok(Some(plugin)) => return plugin.builtin(),
            _ if self.is_in_missing_collection(kind, name) => {}
            _ if !self.knows_moved_names() && one_slip_from(name, builtins.iter().copied()).is_none() => {}
            _ => self.report(unknown_plugin::finding(kind, name, builtins, at(), true)),
        }
        None
    }

    /// Also notes the gap. A slip in `ansible.builtin` is no such collection.
    pub fn is_in_missing_collection(&self, kind: PluginKind, name: &str) -> bool {
        let missing = self.loader.missing_collection(kind, name);
        missing
            .filter(|name| one_slip_from(name, ["ansible.builtin"]).is_none())
            .map(|name| self.note_missing_collection(name))
            .is_some()
    }

    pub fn knows_moved_names(&self) -> bool {
        matches!(self.loader.collection("ansible.builtin"), Ok(Some(_)))
    }
}

fn source_of(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

/// What follows `def filters` or `def tests` in a plugin.
fn table_of(file: &Path) -> Option<String> {
    let source = source_of(file);
    source.split_once("def filters(").or_else(|| source.split_once("def tests(")).map(|(_, table)| table.to_owned())
}

fn declares(file: &Path, name: &str) -> bool {
    table_of(file).is_some_and(|table| table.contains(&format!("'{name}':")) || table.contains(&format!("\"{name}\":")))
}

fn mentions(file: &Path, name: &str) -> bool {
    let source = source_of(file);
    [format!("'{name}'"), format!("\"{name}\""), format!("{name}=")].iter().any(|spelling| source.contains(spelling))
}

fn lists_its_names(file: &Path) -> bool {
    table_of(file).is_none_or(|table| table.contains("return {") && !table.contains("**") && !table.contains(" for "))
}
