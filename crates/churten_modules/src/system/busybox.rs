//! BusyBox's programs for accounts. They add and remove, but cannot change an entry, so that is done in its file.

use std::path::Path;

use churten_value::bytes;

use crate::files::{self, EditLock};
use crate::{Context, Failure, OrFail, probe};

/// Ansible goes by the distribution, even where the shadow suite is installed too. `usual_tool` is the one of that
/// suite without which there is no other choice.
pub fn manages_accounts(context: &Context, distributions: &[&str], usual_tool: &str) -> bool {
    if !probe::exists("/bin/busybox") {
        return false;
    }
    let release = probe::text("/etc/os-release");
    let distribution = probe::value_of(&release, '=', "ID").unwrap_or_default().trim_matches(['"', '\'']);
    distributions.contains(&distribution) || context.find_executable(usual_tool).is_none()
}

pub fn check_fields(fields: &[(usize, String)]) -> Result<(), Failure> {
    if fields.iter().any(|(_, value)| value.contains([':', '\n'])) {
        return Err(Failure::new("An account's comment, home and shell cannot hold a colon or a line break"));
    }
    Ok(())
}

/// Sets fields, each given with its column, of the entry `name` in `/etc/passwd` or `/etc/group`.
pub fn edit_entry(context: &Context, file: &str, name: &str, fields: &[(usize, String)]) -> Result<(), Failure> {
    check_fields(fields)?;
    let path = Path::new(file);
    let Some(change) = context.change()? else { return Ok(()) };
    let _lock = EditLock::acquire(context, path)?;
    let content = std::fs::read(path).or_fail(|| format!("Cannot read {file}"))?;
    let mut lines: Vec<String> = bytes::decode(&content).split('\n').map(str::to_owned).collect();
    let Some(line) = lines.iter_mut().find(|line| line.split(':').next() == Some(name)) else {
        return Err(Failure::new(format!("{name} is not in {file}, so it cannot be changed here")).with("name", name));
    };
    let new_value = |column| fields.iter().find(|(wanted, _)| *wanted == column).map(|(_, value)| value.as_str());
    let entry: Vec<&str> = line.split(':').enumerate().map(|(column, old)| new_value(column).unwrap_or(old)).collect();
    *line = entry.join(":");
    if file == "/etc/passwd" {
        files::backup(change, path)?;
    }
    files::write_atomically(change, path, &bytes::encode(&lines.join("\n")))
}

/// For parameters that Ansible passes over in silence on such a host. Each comes with whether it is given.
pub fn warn_of_unused(context: &Context, parameters: &[(&str, bool)]) {
    for (name, _) in parameters.iter().filter(|(_, is_given)| *is_given) {
        context.warn(format!("`{name}` has no effect here, since BusyBox manages this host's accounts"));
    }
}
