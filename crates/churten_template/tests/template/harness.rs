//! A templar with a few filters of its own.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use churten_source::{Diagnostic, Source};
use churten_template::{Callable, Function, Lookup, LookupCall, Plugins, Result, Scope, Settings, Templar, Val};
use churten_value::{Map, Text, Value};

pub fn test_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

pub fn yaml(name: &str, text: &str) -> Map {
    let value = churten_yaml::load(Source::file(name, text).register(), true).expect("valid YAML");
    value.as_map().cloned().unwrap_or_default()
}

pub fn templar(scope: impl Scope + 'static) -> Templar {
    Templar::new(Rc::new(scope), Rc::new(Examples), Settings::default())
}

pub fn trusted(text: &str) -> Value {
    Text::from(text).trusted().into()
}

fn default(value: Val, fallback: Val, boolean: bool) -> Result<Val> {
    Ok(if value.is_undefined() || (boolean && !value.is_truthy()?) { fallback } else { value })
}

fn defined(value: Val) -> Result<bool> {
    Ok(!value.is_undefined() && !matches!(value.check()?, Val::Blank))
}

static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    vec![
        Function::new("default(value, fallback='', boolean=false)", "", default).accepting_undefined(),
        Function::new("type_debug(value)", "", |value: Val| value.type_name()).accepting_undefined(),
        Function::new("length(value)", "", |value: Val| value.length()),
        Function::new("list(value)", "", |items: Vec<Val>| items),
        Function::new("string(value)", "", |value: Val| value.to_text()),
        Function::new("defined(value)", "", defined).accepting_undefined(),
        Function::new("eq(a, b)", "", |a: Val, b: Val| a.equals(&b)),
    ]
});

struct Examples;

impl Plugins for Examples {
    fn filter(&self, name: &str) -> Result<Option<Callable>, Diagnostic> {
        Ok(FUNCTIONS.iter().find(|function| function.name() == name).map(Callable::Native))
    }

    fn test(&self, name: &str) -> Result<Option<Callable>, Diagnostic> {
        self.filter(name)
    }

    fn lookup(&self, name: &str) -> Result<Option<Rc<dyn Lookup>>, Diagnostic> {
        Ok((name == "list").then(|| Rc::new(Self) as _))
    }

    fn load_template(&self, name: &str, _: &[PathBuf]) -> Result<Option<Text>, Diagnostic> {
        let Ok(text) = std::fs::read_to_string(test_file("oracle/files").join(name)) else { return Ok(None) };
        Ok(Some(Text::from(&text).at(Source::file(name, &text).register().span(0..text.len()))))
    }

    fn filter_names(&self) -> Vec<&'static str> {
        FUNCTIONS.iter().map(Function::name).collect()
    }
}

impl Lookup for Examples {
    fn run(&self, call: &LookupCall<'_>) -> Result<Vec<Val>> {
        Ok(call.terms.to_vec())
    }
}
