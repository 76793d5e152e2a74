//! Finding and calling filters, tests, lookups and included files.

use churten_source::{Category, Diagnostic, Severity, notices};
use churten_value::{Text, Value, repr};

use super::{Callable, LookupCall, Templar};
use crate::val::Storing;
use crate::{Args, Effect, Error, Result, Val};

impl Templar {
    /// The filter of this name, for `map` and the evaluator.
    pub fn filter(&self, name: &str) -> Result<Callable> {
        let plugins = self.plugins();
        plugins.filter(name)?.ok_or_else(|| not_found("filter", name, plugins.filter_names()))
    }

    /// The test of this name, for `select` and the evaluator.
    pub fn test(&self, name: &str) -> Result<Callable> {
        let plugins = self.plugins();
        plugins.test(name)?.ok_or_else(|| not_found("test", name, plugins.test_names()))
    }

    /// The items of a `with_NAME: terms` loop.
    pub fn loop_items(&self, name: &str, terms: &Value) -> Result<Vec<Value>, Diagnostic> {
        let terms_given = match self.lazy(terms) {
            Val::List(list) => list.iter().collect(),
            Val::Tuple(tuple) => tuple.to_vec(),
            single => vec![single],
        };
        let items = self
            .run_lookup(name, Args::new(&terms_given), true, "strict")
            .and_then(|items| Val::list(items.unwrap_or_default()).to_value());
        Ok(items.map_err(|error| Diagnostic::from(error).at(terms.span()))?.as_items().to_vec())
    }

    /// `lookup(name, …)`, or `query(name, …)` if `wants_list`.
    pub fn lookup(&self, name: &str, args: Args<'_>, wants_list: bool) -> Result<Val> {
        let wants_list = wants_list || args.keyword("wantlist").map_or(Ok(false), Val::is_truthy)?;
        let errors = args.keyword("errors").map(Val::check).transpose()?.and_then(Val::as_str).unwrap_or("strict");
        let keywords: Vec<_> =
            args.keywords.iter().filter(|(key, _)| key != "wantlist" && key != "errors").cloned().collect();
        let results = self.run_lookup(name, Args { keywords: &keywords, ..args }, false, errors)?;
        Ok(match results {
            _ if wants_list => Val::list(results.unwrap_or_default()),
            None => Val::None,
            Some(mut results) if results.len() == 1 => results.remove(0),
            Some(results) => match results.iter().map(Val::as_str).collect::<Option<Vec<_>>>() {
                Some(strings) if !strings.is_empty() => strings.join(",").into(),
                _ => Val::list(results),
            },
        })
    }

    /// `None` if the lookup failed and `errors` lets that pass.
    fn run_lookup(&self, name: &str, args: Args<'_>, is_loop: bool, errors: &str) -> Result<Option<Vec<Val>>> {
        let quoted = repr::string(name);
        let lookup = self
            .plugins()
            .lookup(name)?
            .ok_or_else(|| Error::new(format!("The lookup plugin {quoted} was not found.")))?;
        if !lookup.accepts_undefined() {
            args.check()?;
        }
        if let Some(effect) = lookup.effect() {
            self.effects().permit(effect)?;
        }
        let call = LookupCall { templar: self, terms: args.positional, keywords: args.keywords, is_loop };
        let error = match self.session().nested(|| lookup.run(&call)) {
            Ok(results) => return Ok(Some(results)),
            Err(error) => error.unblamed(),
        };
        match errors {
            _ if error.is_undefined() => Err(error),
            "ignore" | "warn" if let Some(fault) = fault_in(&call) => Err(fault),
            "ignore" => Ok(None),
            "warn" => {
                let mut warning = Diagnostic::from(error);
                warning.severity = Severity::Warning;
                notices::warn(warning.context(format_args!("the lookup plugin {quoted} failed")));
                Ok(None)
            }
            _ => Err(error.context(format_args!("The lookup plugin {quoted} failed"))),
        }
    }

    /// The first of `names` that can be found.
    pub(crate) fn load_template(&self, names: &[Text]) -> Result<Option<Text>> {
        self.effects().record(Effect::ReadsFile);
        for name in names.iter().filter(|name| name.split('/').all(|part| part != "..")) {
            if let Some(text) = self.plugins().load_template(name.trim_start_matches('/'), self.search_path())? {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    pub(crate) fn template_not_found(&self, names: &[Text]) -> Error {
        let names: Vec<_> = names.iter().map(|name| repr::string(name)).collect();
        let directories: Vec<_> = self.search_path().iter().map(|path| repr::string(&path.to_string_lossy())).collect();
        let searched =
            if directories.is_empty() { "the playbook's directory".to_owned() } else { directories.join(", ") };
        let message = format!("{} not found in search paths: {searched}", names.join(", "));
        Diagnostic::error(message).category(Category::NotFound).into()
    }

    fn search_path(&self) -> &[std::path::PathBuf] {
        self.0.search_path.as_deref().unwrap_or_default()
    }
}

/// The first broken template inside the lookup's arguments. What is only undefined there may be what a lookup skips.
fn fault_in(call: &LookupCall) -> Option<Error> {
    let trip = |val: &Val| match val {
        Val::Fault(fault) if !fault.is_undefined() => Some(Err(fault.clone())),
        Val::List(_) | Val::Dict(_) | Val::Tuple(_) => None,
        _ => Some(Ok(Value::None)),
    };
    let mut arguments = call.terms.iter().chain(call.keywords.iter().map(|(_, value)| value));
    arguments.find_map(|argument| Storing::new(&trip).value(argument).err())
}

fn not_found(kind: &str, name: &str, known: Vec<&str>) -> Error {
    Diagnostic::error(format!("No {kind} named {}.", repr::string(name))).suggest(name, known).into()
}
