//! JSON, byte for byte as Python writes it.

use churten_template::limits::RENDER_SIZE;
use churten_template::{Argument, Error, Function, Keywords, Result, Val};
use churten_value::json::{self, Style};
use churten_value::{Map, Text, Value};

pub fn family() -> Vec<Function> {
    vec![
        Function::new("from_json(a, profile)", "The value that JSON text stands for.", from_json),
        Function::new(
            "to_json(a, profile, *, indent, sort_keys=false, **kwargs)",
            "The value as JSON. Takes Python's `separators`, `ensure_ascii` and `allow_nan` too.",
            to_json,
        ),
        Function::new(
            "to_nice_json(a, indent=4, sort_keys=true, **kwargs)",
            "The value as indented JSON with sorted keys.",
            to_nice_json,
        ),
        Function::new("tojson(value, indent)", "The value as JSON with sorted keys, safe inside HTML.", to_html_json),
    ]
}

fn from_json(text: Val, profile: Option<Text>) -> Result<Value> {
    let is_inventory = profile.as_deref() == Some("inventory_legacy");
    check_profile(profile.filter(|_| !is_inventory))?;
    let text = match &text {
        Val::Str(text) => text.clone(),
        Val::Bytes(bytes) => Text::from_bytes(bytes),
        other => {
            let error =
                Error::new(format!("the JSON object must be str, bytes or bytearray, not {}", other.type_name()));
            return Err(error.help("the value is data already, so leave out `from_json`").blame(0));
        }
    };
    let value = json::parse(&text).map_err(|error| Error::from(error).blame(0))?;
    Ok(if is_inventory { as_inventory(&value, text.is_trusted()) } else { value })
}

/// Reads what `inventory --list` writes. Variables are as trusted as the text, but for those that are marked.
fn as_inventory(listing: &Value, is_trusted: bool) -> Value {
    let member = |(key, value): (&Value, &Value)| {
        let is_variables = matches!(key.as_str(), Some("vars" | "hostvars")) && is_trusted;
        (key.clone(), churten_yaml::unwrap_marked(&value.map_text(&|text| text.clone().trusted_if(is_variables))))
    };
    let group = |body: &Value| body.as_map().map_or(body.clone(), |body| Value::Map(body.iter().map(member).collect()));
    let groups = |groups: &Map| Value::Map(groups.iter().map(|(name, body)| (name, group(body))).collect());
    listing.as_map().map_or(listing.clone(), groups)
}

fn check_profile(profile: Option<Text>) -> Result<()> {
    match profile.as_deref() {
        None | Some("" | "tagless") => Ok(()),
        Some(other) => {
            Err(Error::new(format!("the JSON profile '{other}' is internal to ansible-core, and not supported")))
        }
    }
}

fn to_json(
    value: Val,
    profile: Option<Text>,
    indent: Option<Val>,
    sort_keys: bool,
    mut options: Keywords,
) -> Result<String> {
    check_profile(profile)?;
    let separators = options.take::<Option<Vec<Text>>>("separators")?.flatten();
    let separators = match separators.as_deref() {
        None => None,
        Some([between, after_key]) => Some((between.as_str(), after_key.as_str())),
        Some(_) => return Err(Error::new("`separators` is a pair of strings")),
    };
    let ensure_ascii = options.take("ensure_ascii")?.unwrap_or(true);
    let allow_nan = options.take("allow_nan")?.unwrap_or(true);
    // Ansible accepts these, and they change nothing that can be written here.
    for name in ["vault_to_text", "preprocess_unsafe", "check_circular", "skipkeys"] {
        options.take::<Val>(name)?;
    }
    options.finish()?;

    let value = if let Val::Range(_) = value { Val::list(value.to_vec()?) } else { value }.to_value()?;
    if !allow_nan && has_infinite(&value) {
        return Err(Error::new("Out of range float values are not JSON compliant").blame(0));
    }
    let indent = indent.as_ref().map(margin).transpose()?;
    let value = if sort_keys { with_text_keys(&value)?.unwrap_or(value) } else { value };
    write(&value, &Style { indent: indent.as_deref(), separators, sort_keys, ensure_ascii })
}

fn write(value: &Value, style: &Style) -> Result<String> {
    let text = json::to_string_until(value, style, RENDER_SIZE.get());
    RENDER_SIZE.check(text.len())?;
    Ok(text)
}

fn to_nice_json(value: Val, indent: Option<Val>, sort_keys: bool, mut options: Keywords) -> Result<String> {
    options.take::<Val>("separators")?;
    options.0.push(("separators".into(), vec![",", ": "].into()));
    to_json(value, options.take("profile")?, indent, sort_keys, options)
}

fn to_html_json(value: Value, indent: Option<Val>) -> Result<Text> {
    let indent = indent.as_ref().map(margin).transpose()?;
    let text = write(&value, &Style { indent: indent.as_deref(), sort_keys: true, ..Style::default() })?;
    let escaped =
        "<>&'".chars().fold(text, |text, letter| text.replace(letter, &format!("\\u{:04x}", u32::from(letter))));
    Ok(Text::from(escaped).markup())
}

fn margin(indent: &Val) -> Result<String> {
    const WIDEST: i64 = 1000;
    match indent.as_str().map_or_else(|| i64::from_val(indent), |text| Ok(text.len() as i64))? {
        width if width > WIDEST => Err(Error::new(format!("the indent is wider than {WIDEST}"))),
        width => Ok(indent.as_str().map_or_else(|| " ".repeat(width.max(0) as usize), str::to_owned)),
    }
}

fn has_infinite(value: &Value) -> bool {
    match value {
        Value::Float(number) => !number.is_finite(),
        Value::List(list) => list.iter().any(has_infinite),
        Value::Map(map) => map.values().any(has_infinite),
        _ => false,
    }
}

/// Ansible sorts keys by their text, so 10 comes before 9. `None` if all keys are text already.
fn with_text_keys(value: &Value) -> Result<Option<Value>> {
    fn has_other_keys(value: &Value) -> bool {
        match value {
            Value::List(list) => list.iter().any(has_other_keys),
            Value::Map(map) => map.iter().any(|(key, member)| key.as_str().is_none() || has_other_keys(member)),
            _ => false,
        }
    }
    Ok(if has_other_keys(value) { json::parse(&write(value, &Style::default())?).ok() } else { None })
}
