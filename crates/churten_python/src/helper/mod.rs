//! Helper processes, in which plugins run on the controller.
//!
//! A helper serves one call at a time, and may ask questions meanwhile. If an answer needs another plugin, that call
//! takes another helper, so calls can nest as deeply as templates do.

mod patience;
mod process;
pub mod wire;
mod zygote;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use churten_loader::PluginKind;
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Text, Value, map};
use churten_vault::Keyring;

pub use patience::with_deadline;
pub use process::Helper;
use zygote::Zygote;

use crate::Python;

/// Whoever calls a plugin, and knows what it may ask for.
pub trait Caller {
    /// `details` has the members of the question's message.
    fn answer(&self, question: &str, _details: &Map) -> Result<Value> {
        Err(Diagnostic::error(format!("a plugin of this kind cannot ask for: {question}")))
    }

    /// The folder that relative paths start from, if it is not the first playbook's.
    fn base(&self) -> Option<PathBuf> {
        None
    }
}

/// The caller of plugins that run outside any task.
pub struct NoTask;

impl Caller for NoTask {}

#[derive(Default)]
pub struct Pool {
    zygote: OnceLock<Result<Zygote>>,
    /// The one used last is used next, since it has most likely loaded the plugin.
    idle: Mutex<Vec<Helper>>,
}

impl Python {
    /// Calls one of the functions that `python/helper/calls.py` lists, in any helper.
    pub(crate) fn call(&self, caller: &dyn Caller, function: &str, arguments: Map) -> Result<Value> {
        let mut helper = self.pool.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let outcome = self.call_in(&mut helper, caller, function, arguments);
        self.pool.idle.lock().unwrap_or_else(PoisonError::into_inner).extend(helper);
        outcome
    }

    /// Calls it in the helper that `slot` holds, for plugins that keep state. One is started if there is none.
    pub(crate) fn call_in(
        &self,
        slot: &mut Option<Helper>,
        caller: &dyn Caller,
        function: &str,
        arguments: Map,
    ) -> Result<Value> {
        let mut message = map! { "call" => function, "arguments" => arguments };
        let mut helper = match slot.take() {
            Some(helper) => helper,
            None => {
                message.insert("configure", self.configuration());
                self.start_helper()?
            }
        };
        let project = (self.loader.generation(), caller.base());
        if helper.project.as_ref() != Some(&project) {
            message.insert("look_in", self.folders(project.1.as_deref()));
            helper.project = Some(project);
        }
        let outcome = helper.call(message, caller, &*self.printer)?;
        *slot = Some(helper);
        outcome
    }

    fn start_helper(&self) -> Result<Helper> {
        let zygote = self.pool.zygote.get_or_init(|| Zygote::start(self.installation()?, self.loader.config()));
        let socket = zygote.as_ref().map_err(Clone::clone)?.fork();
        socket
            .and_then(Helper::new)
            .map_err(|error| Diagnostic::error(format!("cannot start a Python for plugins: {error}")))
    }

    fn configuration(&self) -> Map {
        let config = self.loader.config();
        let passwords = Keyring::installed().secrets().iter();
        let passwords = passwords.map(|secret| vec![Text::from(&secret.id), Text::from_bytes(&secret.password)]);
        let flags = config.flags.clone().with("verbosity", config.output.verbosity);
        map! { "flags" => flags, "vault_passwords" => passwords.collect::<Value>() }
    }

    fn folders(&self, base: Option<&Path>) -> Map {
        let playbooks = self.loader.playbook_dirs();
        let base = base.or(playbooks.first().map(PathBuf::as_path)).unwrap_or(self.loader.config().working_directory());
        let plugins = PluginKind::ALL.map(|kind| (kind.project_folder(), self.loader.plugin_dirs(kind)));
        map! {
            "base" => Text::from(base), "playbook_folders" => playbooks.clone(), "plugin_folders" => Map::from_iter(plugins),
        }
    }
}
