//! A spec that is written as data: a role's `argument_specs`, or the `options` of a Python module's documentation.

use churten_source::{Diagnostic, Result};
use churten_value::{Map, Value};

use crate::{Kind, Param, Rule, Spec};

impl Spec {
    /// Reads a map from each parameter's name to its `type`, `default`, `choices`, `options` and so on.
    pub fn from_options(options: &Map) -> Result<Spec> {
        let params = options.iter().map(|(name, entry)| param(&name.to_string(), entry));
        Ok(Spec { params: params.collect::<Result<_>>()?, ..Spec::default() })
    }

    /// Adds the rules that `holder` has under `mutually_exclusive`, `required_if` and the like.
    pub fn with_rules_from(mut self, holder: &Map) -> Self {
        let entries = |key| holder.get(key).map(Value::as_items).unwrap_or_default();
        self.rules.extend(entries("mutually_exclusive").iter().map(names).map(Rule::MutuallyExclusive));
        self.rules.extend(entries("required_together").iter().map(names).map(Rule::RequiredTogether));
        self.rules.extend(entries("required_one_of").iter().map(names).map(Rule::RequiredOneOf));
        for entry in entries("required_if") {
            if let [key, value, needs, any @ ..] = entry.as_items() {
                let any = any.iter().any(Value::is_truthy);
                self.rules.push(Rule::RequiredIf {
                    key: key.to_string(),
                    value: value.clone(),
                    needs: names(needs),
                    any,
                });
            }
        }
        for (key, needs) in holder.get("required_by").and_then(Value::as_map).into_iter().flat_map(Map::iter) {
            self.rules.push(Rule::RequiredBy { key: key.to_string(), needs: names(needs) });
        }
        self
    }
}

fn param(name: &str, entry: &Value) -> Result<Param> {
    let invalid = |message: String| Diagnostic::error(message).at(entry.span());
    let Some(entry) = entry.as_map() else {
        return Err(invalid(format!("the specification of `{name}` is {}, not a dictionary", entry.describe())));
    };
    let given = |key| entry.get(key).filter(|value| !value.is_none());
    let list = |key| match given(key) {
        Some(Value::List(items)) => Ok(Some(items.to_vec())),
        Some(Value::Map(described)) => Ok(Some(described.keys().cloned().collect())),
        Some(other) => Err(invalid(format!("the {key} of `{name}` must be a list, not {}", other.describe()))),
        None => Ok(None),
    };
    if entry.is_true("required") && given("default").is_some() {
        return Err(invalid(format!("the parameter {name} is declared as required, so it cannot have a default")));
    }
    Ok(Param {
        aliases: list("aliases")?.unwrap_or_default().iter().map(Value::to_string).collect(),
        required: entry.is_true("required"),
        default: given("default").cloned(),
        choices: list("choices")?,
        no_log: entry.is_true("no_log"),
        apply_defaults: entry.is_true("apply_defaults"),
        removed_in: given("removed_in_version").map(Value::to_string),
        doc: given("description").map(names).unwrap_or_default().join("\n").into(),
        ..Param::new(name, kind(entry.get_str("type").unwrap_or("str"), entry)?)
    })
}

fn kind(name: &str, entry: &Map) -> Result<Kind> {
    Ok(match name {
        "str" => Kind::Str,
        "bool" => Kind::Bool,
        "int" => Kind::Int,
        "float" => Kind::Float,
        "path" => Kind::Path,
        "raw" => Kind::Raw,
        "json" | "jsonarg" => Kind::Json,
        "bytes" => Kind::Bytes,
        "bits" => Kind::Bits,
        "list" => Kind::List(Box::new(match entry.get_str("elements").unwrap_or("raw") {
            "list" => Kind::List(Box::new(Kind::Raw)),
            element => kind(element, entry)?,
        })),
        "dict" => match entry.get("options").or(entry.get("suboptions")).and_then(Value::as_map) {
            Some(options) => Kind::Dict(Some(Box::new(Spec::from_options(options)?.with_rules_from(entry)))),
            None => Kind::Dict(None),
        },
        unknown => Kind::Unknown(unknown.to_owned()),
    })
}

/// One string, or a list of them.
fn names(value: &Value) -> Vec<String> {
    value.as_items().iter().map(Value::to_string).collect()
}
