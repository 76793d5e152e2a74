//! Outcomes as JSON, with every value keeping its type and trust.

use churten_actions::Storage;
use churten_events::{Delegate, Detail};
use churten_source::{Diagnostic, Severity};
use churten_value::{DateTime, Encrypted, Map, Text, Value, json, map};
use sha2::{Digest, Sha256};

use crate::task::{Item, Outcome};

const STORAGES: [(Storage, &str); 4] = [
    (Storage::Facts, "facts"),
    (Storage::IncludedVars, "include_vars"),
    (Storage::SetFact, "set_fact"),
    (Storage::Registered, "registered"),
];
const DETAILS: [(Detail, &str); 3] =
    [(Detail::WhenVerbose, "verbose"), (Detail::Always, "always"), (Detail::Never, "never")];

/// Stands for a value, its types and the order of its keys.
pub(crate) fn digest(value: impl Into<Value>) -> Text {
    let text = json::to_string(&tagged(&value.into()), &json::Style::default());
    hex::encode(&Sha256::digest(text)[..16]).into()
}

/// The outcome of one attempt, before any of its task's conditions has judged it.
pub(super) fn encode(outcome: &Outcome) -> Value {
    tagged(&fields(outcome).into())
}

/// Reads what [`encode`] gives, and the outcome of a whole task as version 1 has it.
pub(super) fn decode(encoded: &Value) -> Option<Outcome> {
    from_fields(&untagged(encoded)?)
}

fn name_in<T: PartialEq>(table: &[(T, &'static str)], wanted: &T) -> Option<&'static str> {
    table.iter().find(|(known, _)| known == wanted).map(|(_, name)| *name)
}

fn named<T: Copy>(table: &[(T, &str)], wanted: &Value) -> Option<T> {
    table.iter().find(|(_, name)| wanted == *name).map(|(known, _)| *known)
}

/// What is false or empty is left out.
fn fields(outcome: &Outcome) -> Map {
    let stored = outcome.stored.iter().map(|(storage, variables)| (name_in(&STORAGES, storage), variables.clone()));
    let warnings = outcome.notices.iter().filter(|notice| notice.severity == Severity::Warning);
    let mut fields = map! {
        "values" => outcome.values.clone(),
        "changed" => outcome.changed,
        "failed" => outcome.failed,
        "skipped" => outcome.skipped,
        "unreachable" => outcome.unreachable,
        "is_final" => outcome.is_final,
        "error" => outcome.error.as_ref().map(|error| &error.message),
        "traceback" => outcome.traceback.clone(),
        "warnings" => warnings.map(|warning| &warning.message).collect::<Value>(),
        "deprecations" => outcome.deprecations.clone(),
        "no_log" => outcome.no_log,
        "detail" => name_in(&DETAILS, &outcome.detail),
        "action" => outcome.action.clone(),
        "connection" => outcome.connection.clone(),
        "delegate" => outcome.delegate.as_ref().map(|delegate| &delegate.name),
        "address" => outcome.delegate.as_ref().and_then(|delegate| delegate.address.clone()),
        "stored" => stored.collect::<Map>(),
    };
    fields.retain(|_, value| value.is_truthy());
    fields
}

fn from_fields(fields: &Value) -> Option<Outcome> {
    let fields = fields.as_map()?;
    let map = |name| fields.get(name).and_then(Value::as_map).cloned().unwrap_or_default();
    let text = |name| fields.get(name).map(Value::to_text);
    let list = |name| fields.get(name).map_or(&[][..], Value::as_items);
    let stored = |(name, variables): (&Value, &Value)| Some((named(&STORAGES, name)?, variables.as_map()?.clone()));
    let item = |item: &Value| {
        Some(Item { variables: item.get("variables")?.as_map()?.clone(), label: item.get("label")?.clone() })
    };
    Some(Outcome {
        values: map("values"),
        changed: fields.is_true("changed"),
        failed: fields.is_true("failed"),
        skipped: fields.is_true("skipped"),
        unreachable: fields.is_true("unreachable"),
        was_replayed: true,
        is_final: fields.is_true("is_final"),
        error: text("error").map(|message| Diagnostic::error(message.as_str())),
        traceback: fields.get("traceback").cloned(),
        notices: list("warnings").iter().map(|message| Diagnostic::warning(message.to_string())).collect(),
        deprecations: list("deprecations").to_vec(),
        no_log: fields.is_true("no_log"),
        detail: named(&DETAILS, fields.get("detail")?)?,
        ignores_errors: fields.is_true("ignores_errors"),
        ignores_unreachable: fields.is_true("ignores_unreachable"),
        notify: list("notify").iter().map(Value::to_text).collect(),
        action: text("action"),
        connection: text("connection"),
        delegate: text("delegate").map(|name| Delegate { name, address: text("address") }),
        delegates_facts: fields.is_true("delegates_facts"),
        stored: map("stored").iter().map(stored).collect::<Option<_>>()?,
        registered: map("registered"),
        item: fields.get("item").and_then(item),
        items: match fields.get("items") {
            Some(items) => Some(items.as_items().iter().map(from_fields).collect::<Option<_>>()?),
            None => None,
        },
        ..Outcome::default()
    })
}

/// Every JSON object in the result has one key, which names a type, so no value of a host's can pass for another.
fn tagged(value: &Value) -> Value {
    let tag = |name: &str, content: Value| map! { name => content }.into();
    match value {
        Value::Str(text) if text.is_trusted() => tag("trusted", value.clone()),
        Value::Date(date) => tag("date", date.to_string().into()),
        Value::DateTime(time) => tag("datetime", vec![Value::from(time.civil.to_string()), time.offset.into()].into()),
        Value::Vault(encrypted) => tag("vault", tagged(&encrypted.ciphertext().into())),
        Value::List(items) => items.iter().map(tagged).collect(),
        Value::Map(map) => tag("map", map.iter().flat_map(|(key, member)| [tagged(key), tagged(member)]).collect()),
        plain => plain.clone(),
    }
}

fn untagged(value: &Value) -> Option<Value> {
    let (tag, content) = match value {
        Value::List(items) => return items.iter().map(untagged).collect(),
        Value::Map(map) => map.get_index(0)?,
        plain => return Some(plain.clone()),
    };
    Some(match (tag.as_str()?, content.as_items()) {
        ("trusted", [Value::Str(text)]) => Text::trusted(text.clone()).into(),
        ("date", [Value::Str(text)]) => Value::Date(text.parse().ok()?),
        ("datetime", [Value::Str(civil), offset]) => {
            DateTime { civil: civil.parse().ok()?, offset: offset.as_int().map(|seconds| seconds as i32) }.into()
        }
        ("vault", [ciphertext]) => Encrypted::new(untagged(ciphertext)?.to_text()).into(),
        ("map", members) => {
            let entry = |pair: &[Value]| Some((untagged(&pair[0])?, untagged(pair.get(1)?)?));
            members.chunks(2).map(entry).collect::<Option<Map>>()?.into()
        }
        _ => return None,
    })
}
