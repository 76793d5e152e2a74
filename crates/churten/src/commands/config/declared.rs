//! Declarations as data, in the shape that `config list` prints.

use churten_config::{Config, Overrides, Setting, base};
use churten_source::Result;
use churten_value::{Map, Value, map};

use crate::handover;

/// The base settings by name, then `GALAXY_SERVERS` and `PLUGINS`, under which more are nested.
pub fn all(config: &Config, with_plugins: bool) -> Result<Map> {
    let mut declared = describe_all(config, base::all());
    let servers = galaxy_servers(config)?.into_iter().map(|(name, settings)| (name, describe_all(config, &settings)));
    declared.insert("GALAXY_SERVERS", servers.collect::<Map>());
    if with_plugins {
        let theirs = handover::ask(config, "config", &["list", "--type=all", "--format=json"])?;
        declared.insert("PLUGINS", theirs.get("PLUGINS").cloned());
    }
    Ok(declared)
}

/// Each declaration in `declared`, however deeply it is nested, with its name.
pub fn leaves(declared: &Map) -> Vec<(&Value, &Map)> {
    let entries = declared.iter().filter_map(|(name, entry)| Some((name, entry.as_map()?)));
    let is_leaf = |entry: &Map| entry.get("description").is_some_and(|about| about.as_map().is_none());
    entries.flat_map(|(name, entry)| if is_leaf(entry) { vec![(name, entry)] } else { leaves(entry) }).collect()
}

/// The places of one kind (`ini`, `env` or `vars`) where a setting can be written, weakest first.
pub fn places<'a>(declaration: &'a Map, kind: &str) -> impl Iterator<Item = &'a Map> + use<'a> {
    declaration.get(kind).into_iter().flat_map(Value::as_items).filter_map(Value::as_map)
}

/// The settings of each server in `galaxy.server_list`, which has a section of its own.
pub fn galaxy_servers(config: &Config) -> Result<Vec<(String, Vec<Setting>)>> {
    // Declarations are static, and these few are made once in a process.
    let names = |name: String| &*Vec::leak(vec![&*name.leak()]);
    let settings = |server: &str| {
        let text = |name, about| Setting::of::<String>(name, about);
        let mut settings = vec![
            text("url", "The server's address."),
            text("username", "The user to log in as."),
            text("password", "That user's password."),
            text("token", "The token to log in with."),
            text("auth_url", "Where the token is exchanged, for single sign-on."),
            Setting::of::<bool>("validate_certs", "Whether the server's certificate is checked."),
            text("client_id", "The client's id, for single sign-on."),
            text("client_secret", "The client's secret, for single sign-on."),
            Setting::of::<u64>("timeout", "Seconds to wait for the server."),
        ];
        for setting in &mut settings {
            setting.ini = names(format!("galaxy_server.{server}.{}", setting.name));
            setting.env = names(format!("ANSIBLE_GALAXY_SERVER_{server}_{}", setting.name).to_uppercase());
        }
        settings
    };
    let servers = base::Tools::galaxy_server_list(config, &Overrides::NONE)?.into_iter().flatten();
    Ok(servers.filter(|server| !server.is_empty()).map(|server| (server.clone(), settings(&server))).collect())
}

fn describe_all<'a>(config: &Config, settings: impl IntoIterator<Item = &'a Setting>) -> Map {
    settings.into_iter().map(|setting| (setting.name, describe(config, setting))).collect()
}

fn describe(config: &Config, setting: &Setting) -> Map {
    let named = |names: &[&str]| names.iter().map(|&name| map! { "name" => name }).collect::<Value>();
    let keys = setting.ini.iter().filter_map(|name| name.rsplit_once('.'));
    let mut entry = map! {
        "description" => setting.about(),
        "type" => setting.kind.name(),
        "default" => config.default_of(setting).value,
        "choices" => setting.choices.to_vec(),
        "env" => named(setting.env),
        "ini" => keys.map(|(section, key)| map! { "section" => section, "key" => key }).collect::<Value>(),
        "vars" => named(setting.vars),
    };
    entry.retain(|name, value| value.is_truthy() || name.as_str() == Some("default"));
    entry
}
