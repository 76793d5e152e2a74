//! The processes in which plugins run on the controller. They are arranged as Ansible's are.
//!
//! One **main process** runs the inventory, vars, cache and callback plugins, one call at a time. What these do to its
//! environment, its umask or the extra variables is done to the controller's too, and lasts for the run.
//!
//! Each host's task that needs a plugin gets a **worker**, forked from the main process as that is then. It runs the
//! task's filters, tests, lookups, action and connection, and ends with the task, and so does whatever they did to it.
//! The main process imports a plugin before the fork, so that the workers need not.
//!
//! A process may ask questions during a call. If an answer needs another plugin, that call is made in the same process,
//! inside the first. So a thread may take the main process's lock again, and must hold no other lock that an answer
//! could need while it waits for that one.

mod deadline;
mod process;
pub mod wire;
mod worker;
mod zygote;

use std::cell::RefCell;
use std::collections::HashSet;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::OnceLock;

use churten_inventory::HostId;
use churten_loader::PluginKind;
use churten_source::environment::{self, Changes};
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Text, Value, map};
use churten_vault::Keyring;
use parking_lot::{Mutex, ReentrantMutex};
use rustix::fs::Mode;

pub use deadline::with_deadline;
use process::{Helper, Listener, Told};
pub use worker::PluginProcess;
use zygote::Zygote;

use crate::Python;

/// Whoever calls a plugin, and knows what it may ask for.
pub trait Caller {
    /// `details` has the members of the question's message. What the caller does not know is asked of the whole run.
    fn answer(&self, _question: &str, _details: &Map) -> Option<Result<Value>> {
        None
    }

    /// The directory that relative paths start from, if it is not the current playbook's.
    fn base(&self) -> Option<PathBuf> {
        None
    }
}

/// The caller of plugins that run outside any task.
pub struct NoTask;

impl Caller for NoTask {}

#[derive(Default)]
pub struct Processes {
    zygote: OnceLock<Result<Zygote>>,
    main: ReentrantMutex<RefCell<Option<Main>>>,
    /// What workers have had to load by themselves since the last fork, each a kind and a name.
    to_preload: Mutex<Vec<Value>>,
    /// The socket of each network device's process, with each host whose tasks have used it.
    devices: Mutex<HashSet<(HostId, String)>>,
}

struct Main {
    helper: Helper,
    handover: UnixStream,
    /// Counts from one. A plugin that ends the main process makes the next call start another.
    number: usize,
}

impl Python {
    /// Calls one of the functions that `python/helper/calls.py` lists, in the main process.
    pub(crate) fn call_main(&self, caller: &dyn Caller, function: &str, arguments: Map) -> Result<Value> {
        self.with_main(|main, opening| self.call_in(&main.helper, caller, None, opening, function, arguments))
    }

    /// Has the main process load a plugin before it forks the next worker.
    pub(crate) fn preload(&self, kind: &str, name: &str) {
        self.processes.to_preload.lock().push(vec![kind, name].into());
    }

    /// `socket` leads to the process that holds the connection.
    pub(crate) fn note_device(&self, host: HostId, socket: &str) {
        self.processes.devices.lock().insert((host, socket.into()));
    }

    /// Logs out of the network devices that this host's tasks have reached.
    pub fn reset_devices(&self, host: HostId) -> Result<()> {
        let devices = self.processes.devices.lock().clone();
        for (_, socket) in devices.into_iter().filter(|(user, _)| *user == host) {
            self.call_main(&NoTask, "reset device", Map::new().with("path", socket))?;
        }
        Ok(())
    }

    /// Logs out of all network devices, as Ansible does after each batch of a play.
    pub fn disconnect_devices(&self) {
        let devices = std::mem::take(&mut *self.processes.devices.lock());
        if !devices.is_empty() {
            // If the main process has ended, so have the connections.
            _ = self.call_main(&NoTask, "disconnect devices", Map::new());
        }
    }

    pub(crate) fn main_processes_started(&self) -> usize {
        self.processes.main.lock().borrow().as_ref().map_or(0, |main| main.number)
    }

    /// Whether the main process of this number is still there.
    pub(crate) fn is_main_process(&self, number: usize) -> bool {
        let main = self.processes.main.lock();
        main.borrow().as_ref().is_some_and(|main| main.number == number && !main.helper.is_gone())
    }

    /// A new worker, in which `plugin`, a kind and a name, is loaded.
    fn fork_worker(&self, plugin: (&str, &str)) -> Result<Helper> {
        self.with_main(|main, opening| {
            let (ours, theirs) = UnixStream::pair().map_err(cannot_start)?;
            // If the main process has ended, the call says so.
            _ = zygote::hand_over(&main.handover, &[theirs.as_fd()]);
            let mut preload = std::mem::take(&mut *self.processes.to_preload.lock());
            preload.push(vec![plugin.0, plugin.1].into());
            let forked = self.call_in(&main.helper, &NoTask, None, opening, "fork", map! { "preload" => preload });
            // It may not have taken the line, and would then give that to the next worker.
            forked.inspect_err(|_| main.helper.kill())?;
            Helper::new(ours, main.helper.told.borrow().clone()).map_err(cannot_start)
        })
    }

    /// `work` is also given what its message must open with. One task's `timeout` does not end what serves them all.
    fn with_main<T>(&self, work: impl FnOnce(&Main, Map) -> Result<T>) -> Result<T> {
        let slot = self.processes.main.lock();
        let mut opening = Map::new();
        // It is borrowed if this call is inside another.
        if let Ok(mut slot) = slot.try_borrow_mut()
            && slot.as_ref().is_none_or(|main| main.helper.is_gone())
        {
            *slot = Some(self.start_main(slot.as_ref().map_or(1, |main| main.number + 1))?);
            opening.insert("configure", self.configuration());
        }
        let main = slot.borrow();
        let main = main.as_ref().ok_or_else(|| Diagnostic::error("the Python for plugins is not started"))?;
        with_deadline(None, || work(main, opening))
    }

    fn start_main(&self, number: usize) -> Result<Main> {
        let zygote = self.processes.zygote.get_or_init(|| Zygote::start(self.installation()?, self.loader.config()));
        let (line, handover) = zygote.as_ref().map_err(Clone::clone)?.fork().map_err(cannot_start)?;
        Ok(Main { helper: Helper::new(line, Told::default()).map_err(cannot_start)?, handover, number })
    }

    /// `worker_environment` is where a worker's changes are kept. The main process has none.
    fn call_in(
        &self,
        helper: &Helper,
        caller: &dyn Caller,
        worker_environment: Option<&RefCell<Changes>>,
        opening: Map,
        function: &str,
        arguments: Map,
    ) -> Result<Value> {
        let mut message = opening.with("call", function).with("arguments", arguments);
        let generation = self.loader.generation();
        if helper.told.borrow_mut().generation.replace(generation) != Some(generation) {
            message.insert("look_in", self.directories());
        }
        let base = caller.base().unwrap_or_else(|| self.current_base());
        if helper.told.borrow_mut().base.replace(base.clone()).as_ref() != Some(&base) {
            message.insert("base", base);
        }
        helper.call(message, &Dialogue { python: self, caller, worker_environment })
    }

    fn current_base(&self) -> PathBuf {
        let of_play = self.view().ok().and_then(|run| Some(run.play(run.current_play()?)?.playbook_dir().to_owned()));
        let of_playbook = || self.loader.playbook_dirs().into_iter().next();
        of_play.or_else(of_playbook).unwrap_or_else(|| self.loader.config().working_directory().to_owned())
    }

    fn configuration(&self) -> Map {
        let config = self.loader.config();
        let passwords = Keyring::installed().secrets().iter();
        let passwords = passwords.map(|secret| vec![Text::from(&secret.id), Text::from_bytes(&secret.password)]);
        let only_tags = Some(config.run.only_tags.clone()).filter(|tags| !tags.is_empty());
        let mut flags = self.command_line.arguments.clone();
        flags.update(&config.flags);
        flags.update(&map! {
            "verbosity" => config.output.verbosity, "skip_tags" => config.run.skip_tags.clone(),
            "tags" => only_tags.unwrap_or_else(|| vec!["all".to_owned()]), "force_handlers" => config.run.force_handlers,
        });
        let extra_vars = self.view().map_or(self.command_line.extra_vars.clone(), |run| run.variables().extra_vars());
        map! { "flags" => flags, "vault_passwords" => passwords.collect::<Value>(), "extra_vars" => extra_vars }
    }

    fn directories(&self) -> Map {
        let plugins = PluginKind::ALL.map(|kind| (kind.project_directory(), self.loader.plugin_dirs(kind)));
        map! { "playbook_directories" => self.loader.playbook_dirs(), "plugin_directories" => Map::from_iter(plugins) }
    }

    /// Does to the controller what a plugin has done to the main process.
    fn follow_main(&self, state: &Map) {
        if let Some(changes) = environment_changes(state) {
            environment::change(changes);
            self.loader.config().forget_resolved();
        }
        if let Some(mask) = state.get("umask").and_then(|mask| mask.as_int()?.try_into().ok()) {
            rustix::process::umask(Mode::from_bits_truncate(mask));
            environment::change(Changes::default());
        }
        if let (Some(Value::Map(changed)), Ok(run)) = (state.get("extra_vars"), self.view()) {
            let dropped = state.get("dropped_extra_vars").map_or(&[][..], Value::as_items);
            let mut extra_vars = run.variables().extra_vars();
            extra_vars.retain(|name, _| !dropped.contains(name));
            extra_vars.update(changed);
            run.variables().set_extra_vars(extra_vars);
        }
    }
}

fn environment_changes(state: &Map) -> Option<Changes> {
    let mut changes = Changes::default();
    for change in state.get("environment")?.as_items() {
        if let [Value::Str(name), value] = change.as_items() {
            changes.set(name.to_path().into(), value.as_text().map(|value| value.to_path().into()));
        }
    }
    Some(changes)
}

fn cannot_start(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot start a Python for plugins: {error}"))
}

struct Dialogue<'a> {
    python: &'a Python,
    caller: &'a dyn Caller,
    worker_environment: Option<&'a RefCell<Changes>>,
}

impl Listener for Dialogue<'_> {
    fn answer(&self, question: &str, details: &Map) -> Result<Value> {
        self.caller.answer(question, details).unwrap_or_else(|| self.python.answer_for_run(question, details))
    }

    fn print(&self, is_stderr: bool, text: &str) {
        (self.python.printer)(is_stderr, text);
    }

    fn note_state(&self, state: &Map) {
        match self.worker_environment {
            Some(own) => own.borrow_mut().extend(environment_changes(state).unwrap_or_default()),
            None => self.python.follow_main(state),
        }
    }

    fn note_used(&self, used: &[Value]) {
        self.python.processes.to_preload.lock().extend_from_slice(used);
    }
}
