//! The roles that a project has Galaxy install.

use churten_value::Value;
use foldhash::HashSet;

use super::files::is_yaml;
use super::mentions::Mentions;

/// The names in every `requirements.yml`, and the names that their sources would be installed under.
pub(crate) fn required_roles(mentions: &Mentions) -> HashSet<String> {
    let mut names = HashSet::default();
    for (path, text) in mentions.texts() {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if !is_yaml(path) || !(stem.contains("requirements") || stem == "galaxy") {
            continue;
        }
        let contents = churten_yaml::parse(text, false).unwrap_or_default();
        for entry in contents.get("roles").unwrap_or(&contents).as_items() {
            let written = [Some(entry), entry.get("name"), entry.get("role"), entry.get("src")];
            let parts = written.into_iter().flatten().filter_map(Value::as_str).flat_map(|text| text.split(','));
            names.extend(parts.map(|part| installed_name(part).to_owned()));
        }
    }
    names
}

/// The last part of a path or an address.
pub(crate) fn installed_name(source: &str) -> &str {
    source.rsplit('/').next().unwrap_or(source).trim_end_matches(".git").trim_end_matches(".tar.gz")
}
