//! A strategy plugin drives ansible-core's internals, so a run that names one is handed to ansible-core whole.
//!
//! That is decided before a password is asked for or an inventory script is run, since ansible-core does those again.
//! The playbooks cannot be loaded so early, so only what their text says plainly is seen. Any other play that turns out
//! to have such a strategy fails when it begins.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use churten_loader::{Loader, PlaybookFile, paths};
use churten_playbook::{Strategy, builtin_name};
use churten_source::{Diagnostic, Result, notices};
use churten_value::Value;

use crate::commands::Invocation;
use crate::handover;

/// The first strategy plugin that a play has. Without playbooks there is one play, with the configured strategy.
pub fn find(loader: &Loader, playbooks: &[PlaybookFile]) -> Option<String> {
    let configured = &loader.config().run.strategy;
    let mut search = Search { loader, seen: HashSet::new(), directories: Vec::new(), names: Vec::new() };
    // Loading the playbooks warns of the same things.
    let (found, _) = notices::capture(|| {
        playbooks.iter().for_each(|file| search.read(&file.path));
        search.names.extend(playbooks.is_empty().then(|| configured.clone()));
        search.names.iter().find(|name| search.is_plugin(name)).cloned()
    });
    found
}

/// Becomes `ansible-COMMAND`. `own_flag` is one that was given and that only churten has.
pub fn hand_over(
    loader: &Loader,
    strategy: &str,
    command: &str,
    own_flag: Option<&str>,
    invocation: &Invocation,
) -> Result<u8> {
    let reason = format!("the strategy plugin `{strategy}` needs ansible-core");
    if let Some(flag) = own_flag {
        let error = Diagnostic::error(format!("{reason}, which has no {flag}"));
        return Err(error.help(format!("leave out {flag}, or use a builtin strategy")));
    }
    churten_python::installation(loader.config()).map_err(|error| error.note(&reason))?;
    notices::warn(Diagnostic::warning(format!("{reason}, so that carries out this whole run, at its speed")));
    handover::become_command(loader.config(), command, &invocation.arguments)
}

struct Search<'a> {
    loader: &'a Loader,
    seen: HashSet<PathBuf>,
    /// Those of the playbooks. The loader learns of an imported one's only when it is loaded.
    directories: Vec<PathBuf>,
    /// The strategy of each play.
    names: Vec<String>,
}

impl Search<'_> {
    /// What cannot be read is for the loader to report.
    fn read(&mut self, playbook: &Path) {
        // A pipe can be read only once.
        let Some(real) = playbook.canonicalize().ok().filter(|path| path.is_file()) else { return };
        if !self.seen.insert(real) {
            return;
        }
        let Ok(contents) = churten_loader::read(playbook) else { return };
        let (directory, configured) = (paths::parent(playbook), &self.loader.config().run.strategy);
        self.directories.push(directory.to_owned());
        // Most playbooks need not be parsed twice.
        let text = String::from_utf8_lossy(&contents.bytes);
        if !text.contains("strategy") && !text.contains("import_playbook") {
            self.names.push(configured.clone());
            return;
        }
        let Ok(entries) = churten_loader::parse(playbook, &contents, true) else { return };
        for entry in entries.as_items().iter().filter_map(Value::as_map) {
            let import = entry.names().find(|key| builtin_name(key) == "import_playbook");
            match import.and_then(|key| entry.get_str(key)) {
                Some(name) => {
                    if let Ok(file) = self.loader.find_playbook(name.trim(), directory) {
                        self.read(&file.path);
                    }
                }
                None => self.names.push(entry.get_str("strategy").unwrap_or(configured).into()),
            }
        }
    }

    fn is_plugin(&self, name: &str) -> bool {
        let is_beside = |directory: &PathBuf| directory.join(format!("strategy_plugins/{name}.py")).is_file();
        Strategy::is_plugin(name, self.loader)
            || (!Strategy::is_mitogen(name) && self.directories.iter().any(is_beside))
    }
}
