//! The `ansible.cfg` of a project that is only read.
//!
//! People check a clone or a pull request, and open one in an editor, before they trust it. So there its settings may
//! neither start a program nor have a file written. What the environment, the command line or the user's own settings
//! name is the user's choice.

use std::path::Path;

use churten_config::Config;
use churten_value::Text;

/// Whether the project's file gives the setting `key`, and the environment's `variable` does not replace it.
fn is_set_by_project(config: &Config, key: &str, variable: &str) -> bool {
    let is_of_project = |path: &Path| path.starts_with(config.working_directory()) && !path.ends_with(".ansible.cfg");
    config.env(variable).is_none()
        && config.file().is_some_and(|file| is_of_project(file.path()) && file.get(key).is_some())
}

pub fn drop_log(config: &mut Config) {
    if is_set_by_project(config, "defaults.log_path", "ANSIBLE_LOG_PATH") {
        config.output.log_path = None;
    }
}

/// Says whether there was one. A virtual environment stays, as its library is found without starting it.
pub fn drop_python(config: &mut Config) -> bool {
    let must_be_started =
        is_set_by_project(config, "churten.python", "CHURTEN_PYTHON") && !churten_python::is_plainly_installed(config);
    config.own.python.take_if(|_| must_be_started).is_some()
}

/// Says whether there was one. A file that holds a password stays.
pub fn drop_password_scripts(config: &mut Config) -> bool {
    let has_own_file = is_set_by_project(config, "defaults.vault_password_file", "ANSIBLE_VAULT_PASSWORD_FILE");
    let has_own_ids = is_set_by_project(config, "defaults.vault_identity_list", "ANSIBLE_VAULT_IDENTITY_LIST");
    let vault = &mut config.vault;
    let script =
        vault.password_file.take_if(|file| has_own_file && churten_vault::is_script(&Text::from(file.as_path())));
    let count = vault.identity_list.len();
    vault
        .identity_list
        .retain(|id| !(has_own_ids && churten_vault::is_script(id.split_once('@').map_or(id, |(_, source)| source))));
    script.is_some() || vault.identity_list.len() < count
}
