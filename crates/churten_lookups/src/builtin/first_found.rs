use churten_config::{Overrides, settings};
use churten_loader::paths;
use churten_pystd::path;
use churten_source::limits::NESTING;
use churten_source::{Diagnostic, notices};
use churten_template::{Effect, Error, Result, Val};
use churten_value::{Map, Text, Value};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new(
    "first_found",
    "The path of the first file that exists. A term is a name, a list of terms, or a dictionary of the options.",
    run,
)
.options(Options::DECLARED)
.of_strings()
.accepting_undefined()
.only(Effect::ReadsFile);

settings! {
    struct Options {
        /// The names to try.
        files: Vec<Value> = "files";
        /// The directories to try them in.
        paths: Vec<Value> = "paths";
        /// Whether finding none gives no result instead of an error.
        skip: bool = "skip", default("false");
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let mut search = Search { call, options: call.options(Options::resolve)?, candidates: Vec::new() };
    let skips_by_keyword = search.options.skip;
    let terms = defined_parts(&Val::list(call.terms.to_vec()), call.is_loop, 0)?;
    search.add(&if terms.as_items().is_empty() { search.options.files.clone().into() } else { terms })?;

    let action = call.context.action();
    let kind = ["template", "var"].into_iter().find(|kind| action.contains(kind)).unwrap_or("file");
    let (subdirectory, search_path) = (format!("{kind}s"), call.context.search_path());
    let mut places = search.candidates.iter().flat_map(|name| search_path.candidates(&subdirectory, name));
    match places.find(|place| place.exists()) {
        Some(found) => Ok(vec![Text::from(paths::absolute(&found).as_path()).into()]),
        None if search.options.skip || skips_by_keyword => Ok(Vec::new()),
        None => Err(Diagnostic::error("No file was found when using first_found.")
            .note(format!("the names tried are: {}", search.candidates.join(", ")))
            .help("if that is no failure, add `skip: true`")
            .into()),
    }
}

/// A loop passes over a name that uses something undefined.
fn defined_parts(value: &Val, is_loop: bool, depth: usize) -> Result<Value> {
    NESTING.check(depth)?;
    let is_kept = |member: &Val| !(matches!(member, Val::Omit) || is_loop && member.is_undefined());
    let part = |member: Val| defined_parts(&member, is_loop, depth + 1);
    match value {
        Val::List(_) | Val::Tuple(_) => value.iter()?.filter(is_kept).map(part).collect(),
        Val::Dict(dict) => {
            let entries = dict.iter().filter(|(_, member)| is_kept(member));
            entries.map(|(key, member)| Ok((key.to_value()?, part(member)?))).collect::<Result<Map>>().map(Value::Map)
        }
        _ => value.to_value(),
    }
}

struct Search<'a> {
    call: &'a Call<'a>,
    /// Those of the last dictionary, which hold for the names after it too.
    options: Options,
    candidates: Vec<String>,
}

impl Search<'_> {
    fn add(&mut self, term: &Value) -> Result<()> {
        let names = match term {
            Value::List(terms) => return terms.iter().try_for_each(|term| self.add(term)),
            Value::Str(_) => split(std::slice::from_ref(term), ",;")?,
            Value::Map(options) => {
                self.options = Options::resolve(self.call.config(), &Overrides::direct(options))?;
                split(&self.options.files, ",;")?
            }
            _ => {
                let found = term.type_name();
                return Err(Error::new(format!("`first_found` takes strings, lists and dictionaries, not '{found}'")));
            }
        };
        match &split(&self.options.paths, ",:;")?[..] {
            [] => self.candidates.extend(names),
            directories => {
                self.candidates.extend(
                    directories.iter().flat_map(|directory| names.iter().map(|name| path::join(directory, name))),
                );
            }
        }
        Ok(())
    }
}

fn split(values: &[Value], separators: &str) -> Result<Vec<String>> {
    let is_separator = |letter| separators.contains(letter);
    let mut pieces = Vec::new();
    for value in values {
        match value {
            Value::List(inner) => pieces.extend(split(inner, separators)?),
            Value::Str(text) if text.contains(is_separator) => {
                let message = format!("Automatic splitting of a `first_found` name on '{separators}' is deprecated.");
                notices::warn(Diagnostic::deprecation(message).at(text.span()).help("give a list"));
                pieces.extend(text.split(is_separator).map(str::to_owned));
            }
            Value::Str(text) => pieces.push(text.to_string()),
            other => {
                return Err(Error::new(format!("expected the name of a file or directory, not {}", other.describe())));
            }
        }
    }
    Ok(pieces)
}
