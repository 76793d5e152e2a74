//! INI files as Python's `ConfigParser` reads them by default.

use churten_value::{Map, Value};

const DEFAULTS: &str = "DEFAULT";
const MAX_REFERENCE_DEPTH: usize = 10;

pub type Sections = Vec<(String, Vec<(String, String)>)>;

/// `None` if a line is neither a header nor a setting, or if a name comes twice.
pub fn parse(text: &str) -> Option<Sections> {
    let mut sections = Sections::new();
    let mut key_indent = None;
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        if key_indent.is_some_and(|outer| content.is_empty() || indent > outer) {
            let (_, value) = sections.last_mut()?.1.last_mut()?;
            value.extend(["\n", content]);
        } else if let Some((name, _)) = content.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
            if name.is_empty() || (name != DEFAULTS && sections.iter().any(|(known, _)| known == name)) {
                return None;
            }
            sections.push((name.to_owned(), Vec::new()));
            key_indent = None;
        } else if !content.is_empty() {
            let (key, value) = content.split_once(['=', ':'])?;
            let (key, settings) = (key.trim().to_lowercase(), &mut sections.last_mut()?.1);
            if key.is_empty() || settings.iter().any(|(known, _)| *known == key) {
                return None;
            }
            settings.push((key, value.trim().to_owned()));
            key_indent = Some(indent);
        }
    }
    Some(sections)
}

/// Gives every section the settings of `[DEFAULT]`, and fills in `%(name)s` and `%%`.
pub fn interpolate(sections: &Sections) -> Result<Map, String> {
    let defaults = sections.iter().filter(|(name, _)| name == DEFAULTS).flat_map(|(_, settings)| settings);
    let mut result = Map::new();
    for (name, settings) in sections.iter().filter(|(name, _)| name != DEFAULTS) {
        let mut raw = Map::new();
        for (key, value) in settings.iter().chain(defaults.clone()) {
            raw.set_default(key, value.trim_end());
        }
        let filled = raw.iter().map(|(key, value)| Ok((key, fill(&value.to_string(), &raw, 1)?)));
        result.insert(name, filled.collect::<Result<Map, String>>()?);
    }
    Ok(result)
}

fn fill(text: &str, settings: &Map, depth: usize) -> Result<String, String> {
    if depth > MAX_REFERENCE_DEPTH {
        return Err(format!("Recursion limit exceeded in value substitution: {text}"));
    }
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('%') {
        filled.push_str(before);
        if let Some(after) = after.strip_prefix('%') {
            filled.push('%');
            rest = after;
        } else if let Some((name, after)) = after.strip_prefix('(').and_then(|inner| inner.split_once(")s")) {
            let value = settings.get_str(&name.to_lowercase());
            let value = value.ok_or_else(|| format!("Bad value substitution: '{name}' is not a valid option name"))?;
            filled.push_str(&fill(value, settings, depth + 1)?);
            rest = after;
        } else {
            let found = Value::from(format!("%{after}")).repr();
            return Err(format!("'%' must be followed by '%' or '(', found: {found}"));
        }
    }
    Ok(filled + rest)
}
