//! `config validate`.

use churten_config::Config;
use churten_source::Diagnostic;
use churten_value::Map;

use super::declared::{leaves, places};
use crate::screen;

/// Reports what nothing declares, and returns the exit code.
pub fn run(config: &Config, declared: &Map, of_environment: bool) -> u8 {
    let kind = if of_environment { "env" } else { "ini" };
    let known: Vec<&Map> =
        leaves(declared).into_iter().flat_map(|(_, declaration)| places(declaration, kind)).collect();
    let unknown = if of_environment { unknown_variables(&known) } else { unknown_keys(config, &known) };
    if unknown.is_empty() {
        screen::print("All configurations seem valid!");
        return 0;
    }
    let note = "ansible-core was not asked, so the options of plugins count as unknown";
    let is_complete = declared.contains_key("PLUGINS");
    unknown.into_iter().for_each(|error| screen::error(if is_complete { error } else { error.note(note) }));
    1
}

fn unknown_variables(known: &[&Map]) -> Vec<Diagnostic> {
    let names = || known.iter().filter_map(|place| place.get_str("name")).chain(["ANSIBLE_CONFIG", "ANSIBLE_DEV_HOME"]);
    let is_for_us = |name: &String| {
        name.strip_prefix("ANSIBLE_").is_some_and(|rest| !rest.starts_with("TEST_") && !rest.starts_with("LINT_"))
    };
    let set = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_for_us);
    let unknown = set.filter(|name| !names().any(|known| known == name));
    unknown
        .map(|name| Diagnostic::error(format!("Found unknown environment variable '{name}'.")).suggest(&name, names()))
        .collect()
}

fn unknown_keys(config: &Config, known: &[&Map]) -> Vec<Diagnostic> {
    let Some(file) = config.file() else { return Vec::new() };
    let path = file.path().display();
    let mut errors = Vec::new();
    for (section, entries) in file.sections() {
        let in_section = known.iter().filter(|place| place.get_str("section") == Some(section));
        let keys: Vec<&str> = in_section.filter_map(|place| place.get_str("key")).collect();
        if keys.is_empty() {
            let error = Diagnostic::error(format!("Found unknown section '{section}' in '{path}'.")).at(section.span());
            errors.push(error.suggest(section, known.iter().filter_map(|place| place.get_str("section"))));
            continue;
        }
        errors.extend(entries.names().filter(|key| !keys.contains(key)).map(|key| {
            let error = Diagnostic::error(format!("'{path}' has the key '{key}' in [{section}], which is no setting"));
            error.at(entries.span_of(key)).suggest(key, &keys)
        }));
    }
    errors
}
