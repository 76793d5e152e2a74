//! Filter, test and lookup plugins.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::rc::Rc;
use std::sync::{LazyLock, PoisonError, RwLock};

use churten_loader::{FullName, PluginKind};
use churten_source::Result;
use churten_template::{Args, Callable, DynamicFunction, Lookup, LookupCall, Templar, Val};
use churten_value::map;
use parking_lot::Mutex;
use regex::Regex;

use crate::helper::NoTask;
use crate::{PluginProcess, Python};

/// What is known of the filters or of the tests in Python files. New directories may change any of it.
#[derive(Default)]
pub struct Catalogue {
    /// The names that the project's own files seem to define, and the loader's generation when they were read.
    mentioned: RwLock<Option<(usize, HashSet<String>)>>,
    /// The full name of each that Python has found, by generation and name.
    found: Mutex<HashMap<(usize, String), String>>,
}

impl PluginProcess {
    /// The Python filter or test of this name. If `is_native`, that is one of the project's that shadows ours.
    pub fn function(&self, kind: PluginKind, name: &str, is_native: bool) -> Result<Option<Callable>> {
        let python = self.python();
        if is_native && !python.may_shadow(kind, name) {
            return Ok(None);
        }
        let (found, key) = (&python.catalogue(kind).found, (python.loader.generation(), name.to_owned()));
        let known = found.lock().get(&key).cloned();
        let full_name = match known {
            Some(full_name) => full_name,
            None if !python.may_exist(kind, name)? => return Ok(None),
            None => {
                let arguments = map! { "kind" => kind.collection_directory(), "name" => name };
                let answer = self.call((kind.collection_directory(), name), &NoTask, "find function", arguments)?;
                let Some(full_name) = answer.as_str() else { return Ok(None) };
                found.lock().insert(key, full_name.to_owned());
                full_name.to_owned()
            }
        };
        if is_native && full_name.starts_with("ansible.builtin.") {
            return Ok(None);
        }
        python.note_use(kind, name);
        Ok(Some(Callable::Dynamic(Rc::new(Function { process: self.clone(), kind, name: name.to_owned(), full_name }))))
    }

    /// The lookup plugin of this name, which the loader has found.
    pub fn lookup(&self, name: &str) -> Rc<dyn Lookup> {
        self.python().note_use(PluginKind::Lookup, name);
        Rc::new(PythonLookup { process: self.clone(), name: name.to_owned() })
    }
}

impl Python {
    fn catalogue(&self, kind: PluginKind) -> &Catalogue {
        if kind == PluginKind::Filter { &self.filters } else { &self.tests }
    }

    fn note_use(&self, kind: PluginKind, name: &str) {
        self.used_in_templates.lock().insert(format!("{} `{name}`", kind.collection_directory()));
    }

    /// The filters, tests and lookups that have needed Python so far.
    pub fn used_in_templates(&self) -> Vec<String> {
        self.used_in_templates.lock().iter().cloned().collect()
    }

    /// A misspelt name should not need Python to be reported.
    pub fn may_exist(&self, kind: PluginKind, name: &str) -> Result<bool> {
        let name = name.strip_prefix("ansible.legacy.").unwrap_or(name);
        if !name.contains('.') && !self.loader.plugin_files(kind).is_empty() {
            return Ok(true);
        }
        // What is wrong with a collection's redirects is for ansible-core to say, in the words that plays know.
        let Ok(name) = self.loader.final_name(kind, name) else { return Ok(true) };
        match FullName::parse(&name) {
            Some(name) if name.collection != "ansible.builtin" => {
                Ok(self.loader.collection(name.collection)?.is_some())
            }
            _ => Ok(false),
        }
    }

    /// Whether one of the project's own files seems to define a filter or test of this name.
    pub fn may_shadow(&self, kind: PluginKind, name: &str) -> bool {
        let (catalogue, name) = (self.catalogue(kind), name.strip_prefix("ansible.legacy.").unwrap_or(name));
        let generation = self.loader.generation();
        if let Some((read_at, names)) = &*catalogue.mentioned.read().unwrap_or_else(PoisonError::into_inner)
            && *read_at == generation
        {
            return names.contains(name);
        }
        let sources = self.loader.plugin_files(kind).into_iter().filter_map(|file| fs::read(file).ok());
        let names: HashSet<_> = sources.flat_map(|source| defined_names(&String::from_utf8_lossy(&source))).collect();
        let is_mentioned = names.contains(name);
        *catalogue.mentioned.write().unwrap_or_else(PoisonError::into_inner) = Some((generation, names));
        is_mentioned
    }
}

/// The names that a plugin file may define, told from its text. One too many only starts Python for nothing.
///
/// A `filters` method that returns a literal dict has them all; otherwise any word of the file may be one.
fn defined_names(source: &str) -> Vec<String> {
    static LITERAL: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        Regex::new(
            r#"def (?:filters|tests)\(self\)[^:]*:\s*(?:#.*\s*|"""[^"]*"""\s*|'''[^']*'''\s*)*return\s*\{([^{}*]*)\}\s*?\n"#,
        )
    });
    let literal = LITERAL.as_ref().ok().and_then(|pattern| pattern.captures(source)?.get(1));
    match literal.map(|body| body.as_str()).filter(|body| !body.contains(" for ")) {
        Some(body) => body.split(['"', '\'']).map(String::from).collect(),
        None => {
            source.split(|character: char| !character.is_alphanumeric() && character != '_').map(String::from).collect()
        }
    }
}

struct Function {
    process: PluginProcess,
    kind: PluginKind,
    name: String,
    full_name: String,
}

impl DynamicFunction for Function {
    fn call(&self, templar: &Templar, args: Args<'_>) -> churten_template::Result<Val> {
        let kind = self.kind.collection_directory();
        let details = map! { "kind" => kind, "name" => &self.name };
        match self.process.call_in_template((kind, &self.name), templar, "function", details, args) {
            Ok(result) if self.kind == PluginKind::Test => Ok(result.is_truthy()?.into()),
            outcome => {
                outcome.map_err(|error| error.context(format_args!("The {kind} plugin '{}' failed", self.full_name)))
            }
        }
    }
}

struct PythonLookup {
    process: PluginProcess,
    name: String,
}

impl Lookup for PythonLookup {
    fn run(&self, call: &LookupCall<'_>) -> churten_template::Result<Vec<Val>> {
        // A native lookup may have handed the call over, with fewer effects declared.
        call.templar.effects().permit(churten_template::Effect::Unknown)?;
        let options: Vec<_> = call.keywords.iter().filter(|(_, value)| !matches!(value, Val::Omit)).cloned().collect();
        let details = map! { "name" => &self.name, "is_loop" => call.is_loop };
        let args = Args { positional: call.terms, keywords: &options };
        Ok(self
            .process
            .call_in_template(("lookup", &self.name), call.templar, "lookup", details, args)?
            .iter()?
            .collect())
    }

    /// Only the plugin knows whether it does.
    fn accepts_undefined(&self) -> bool {
        true
    }
}
