//! The administrator's list of modules that may not be used.

use std::path::Path;

use churten_source::{Diagnostic, Result, notices};
use churten_value::Value;

const DEFAULT_FILE: &str = "/etc/ansible/plugin_filters.yml";

pub(crate) fn read(configured: Option<&Path>) -> Result<Vec<String>> {
    let file = configured.unwrap_or(Path::new(DEFAULT_FILE));
    if configured.is_none() && !file.exists() {
        return Ok(Vec::new());
    }
    let names = names_in(file).unwrap_or_else(|fault| {
        notices::warn(Diagnostic::warning(format!("The plugin filter file, {} {fault}. Skipping.", file.display())));
        Vec::new()
    });
    if names.iter().any(|name| name == "stat") {
        // Upstream's `plugin_filtering` target matches on these words.
        return Err(Diagnostic::error(format!(
            "The stat module was specified in the module reject list file, {}, but Ansible will not function without \
             the stat module.  Please remove stat from the reject list.",
            file.display()
        )));
    }
    Ok(names)
}

fn names_in(file: &Path) -> Result<Vec<String>, String> {
    let contents = crate::read(file).map_err(|_| "does not exist or cannot be read")?;
    let settings = crate::parse(file, &contents, false).map_err(|error| format!("was not parsable: {error}"))?;
    if settings.get("filter_version").is_none_or(|version| version.to_string().trim() != "1.0") {
        return Err("does not have `filter_version: '1.0'`".to_owned());
    }
    let names = settings.get("module_rejectlist").and_then(Value::as_list);
    Ok(names.ok_or("has no list under `module_rejectlist`")?.iter().map(Value::to_string).collect())
}
