//! Filter, test and lookup plugins.

use std::collections::HashSet;
use std::fs;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use churten_loader::{FullName, PluginKind};
use churten_source::{Result, notices};
use churten_template::{Args, Callable, DynamicFunction, Lookup, LookupCall, StandIns, Templar, Val};
use churten_value::{Map, map};
use regex::Regex;

use super::variables::Variables;
use crate::Python;
use crate::helper::NoTask;
use crate::memo::Memo;

/// What is known of the filters or of the tests in Python files. New folders may change any of it.
#[derive(Default)]
pub struct Catalogue {
    /// The names that the project's own files seem to define, and the loader's generation when they were read.
    mentioned: RwLock<Option<(usize, HashSet<String>)>>,
    /// The full name of each that Python was asked about, by generation and name.
    found: Memo<(usize, String), Option<String>>,
}

impl Python {
    /// The Python filter or test of this name. If `is_native`, that is one of the project's that shadows ours.
    pub fn function(self: &Arc<Self>, kind: PluginKind, name: &str, is_native: bool) -> Result<Option<Callable>> {
        let catalogue = if kind == PluginKind::Filter { &self.filters } else { &self.tests };
        let own_name = name.strip_prefix("ansible.legacy.").unwrap_or(name);
        if is_native && !self.is_mentioned(catalogue, kind, own_name) {
            return Ok(None);
        }
        let full_name = catalogue.found.get_or_try((self.loader.generation(), name.to_owned()), || {
            if !self.may_exist(kind, own_name)? {
                return Ok(None);
            }
            let found =
                self.call(&NoTask, "find function", map! { "kind" => kind.collection_folder(), "name" => name })?;
            Ok(found.as_str().map(String::from))
        })?;
        let full_name = full_name.filter(|full_name| !(is_native && full_name.starts_with("ansible.builtin.")));
        let function = |full_name| Function { python: self.clone(), kind, name: name.to_owned(), full_name };
        Ok(full_name.map(|full_name| Callable::Dynamic(Rc::new(function(full_name)))))
    }

    /// The lookup plugin of this name, which the loader has found.
    pub fn lookup(self: &Arc<Self>, name: &str) -> Rc<dyn Lookup> {
        Rc::new(PythonLookup { python: self.clone(), name: name.to_owned() })
    }

    /// A misspelt name should not need Python to be reported.
    fn may_exist(&self, kind: PluginKind, name: &str) -> Result<bool> {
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

    fn is_mentioned(&self, catalogue: &Catalogue, kind: PluginKind, name: &str) -> bool {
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
    python: Arc<Python>,
    kind: PluginKind,
    name: String,
    full_name: String,
}

impl DynamicFunction for Function {
    fn call(&self, templar: &Templar, args: Args<'_>) -> churten_template::Result<Val> {
        let kind = self.kind.collection_folder();
        match self.python.call_in_template(templar, "function", map! { "kind" => kind, "name" => &self.name }, args) {
            Ok(result) if self.kind == PluginKind::Test => Ok(result.is_truthy()?.into()),
            outcome => {
                outcome.map_err(|error| error.context(format_args!("The {kind} plugin '{}' failed", self.full_name)))
            }
        }
    }
}

struct PythonLookup {
    python: Arc<Python>,
    name: String,
}

impl Lookup for PythonLookup {
    fn run(&self, call: &LookupCall<'_>) -> churten_template::Result<Vec<Val>> {
        // A native lookup may have handed the call over, with fewer effects declared.
        call.templar.effects().permit(churten_template::Effect::Unknown)?;
        let options: Vec<_> = call.keywords.iter().filter(|(_, value)| !matches!(value, Val::Omit)).cloned().collect();
        let details = map! { "name" => &self.name, "is_loop" => call.is_loop };
        let args = Args { positional: call.terms, keywords: &options };
        Ok(self.python.call_in_template(call.templar, "lookup", details, args)?.iter()?.collect())
    }

    /// Only the plugin knows whether it does.
    fn accepts_undefined(&self) -> bool {
        true
    }
}

impl Python {
    fn call_in_template(
        &self,
        templar: &Templar,
        call: &str,
        details: Map,
        args: Args<'_>,
    ) -> churten_template::Result<Val> {
        let stand_ins = StandIns::default();
        let positional = stand_ins.store(&Val::list(args.positional.to_vec()))?;
        let keywords =
            stand_ins.store(&Val::dict(args.keywords.iter().map(|(name, val)| (name.into(), val.clone())))?)?;
        let details = details.with("args", positional).with("kwargs", keywords).with("stand_ins", stand_ins.describe());
        let (result, raised) = notices::capture(|| self.call(&Variables::of(templar), call, details));
        for mut notice in raised {
            // It points at the same line as the error.
            notice.is_sensitive |= result.as_ref().is_err_and(|error| error.is_sensitive);
            notices::warn(notice);
        }
        stand_ins.restore(&result?)
    }
}
