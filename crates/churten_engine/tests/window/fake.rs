//! Agents that keep their machines in memory, and follow the protocol's rules for batches and early steps.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use churten_engine::Agents;
use churten_protocol::{Answer, Batch, Declined, Environment, ModuleCall, ModuleResult, Step};
use churten_transport::{Connection, Error, Pool, Result};
use churten_value::{Map, map};

/// How many steps may be on their way at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Window {
    One,
    Many,
}

/// All that the hosts can tell of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct World {
    /// By machine and path.
    pub files: BTreeMap<(String, String), String>,
    /// The calls that each machine has logged, in order.
    pub logs: BTreeMap<String, Vec<String>>,
}

pub struct FakeAgents {
    pub window: Window,
    pub pool: Pool,
    pub world: Mutex<World>,
    /// Ctrl-C comes during the change after this many.
    pub changes_until_interrupt: Mutex<Option<usize>>,
    pub round_trips: Mutex<usize>,
}

/// Addresses that differ only after the first dot are of one machine.
fn machine_of(connection: &Connection) -> String {
    let address = connection.settings().transport.address().unwrap_or_default().to_string();
    address.split('.').next().unwrap().to_owned()
}

impl FakeAgents {
    fn answer(&self, machine: &str, call: &ModuleCall) -> Result<Answer> {
        let argument = |name| call.args.get(name).map(ToString::to_string);
        let path = argument("path").or_else(|| argument("creates")).or_else(|| argument("chdir")).unwrap();
        let place = (machine.to_owned(), path);
        let mut world = self.world.lock().unwrap();
        let old = world.files.get(&place).cloned();
        let (new, mut values): (_, Map) = match call.name.as_str() {
            "stat" => (old.clone(), map! { "stat" => map! { "exists" => old.is_some() } }),
            "slurp" => (old.clone(), map! { "content" => old.clone(), "failed" => old.is_none() }),
            "lineinfile" => (argument("line"), Map::new()),
            "file" => (None, Map::new()),
            _ if call.args.contains_key("creates") => (old.clone().or(Some("made".into())), map! { "rc" => 0 }),
            // A command does something new each time.
            _ => (Some(old.clone().unwrap_or_default() + "+"), map! { "rc" => 0 }),
        };
        let is_change = new != old;
        if is_change && call.is_early {
            return Ok(Answer::Declined(Declined::NeedsTurn));
        }
        let entry = format!("{} {:?}", call.name, call.args.values().map(ToString::to_string).collect::<Vec<_>>());
        if !call.is_early {
            world.logs.entry(machine.to_owned()).or_default().push(entry.clone());
        }
        match new {
            Some(content) => world.files.insert(place, content),
            None => world.files.remove(&place),
        };
        if is_change && let Some(left) = &mut *self.changes_until_interrupt.lock().unwrap() {
            if *left == 0 {
                self.pool.interrupt();
                return Err(Error::Interrupted);
            }
            *left -= 1;
        }
        values.insert("changed", is_change);
        let log_entry = call.is_early.then_some(entry);
        Ok(Answer::Native(ModuleResult { values, has_only_read: !is_change, log_entry, ..ModuleResult::default() }))
    }
}

impl Agents for FakeAgents {
    fn run(&self, connection: &Connection, batch: Batch, each: &mut dyn FnMut(Answer)) -> Result<()> {
        assert!(self.window == Window::Many || batch.steps.len() == 1);
        *self.round_trips.lock().unwrap() += 1;
        // A real agent does not wait for the controller between steps.
        let mut answers = Vec::new();
        let mut ending = Ok(());
        for step in &batch.steps {
            if answers.last().is_some_and(|answer| batch.stop.comes_between(answer, step)) {
                break;
            }
            let Step::Native(call) = step else { panic!("the playbooks have only native modules") };
            match self.answer(&machine_of(connection), call) {
                Ok(answer) => answers.push(answer),
                Err(error) => {
                    ending = Err(error);
                    break;
                }
            }
        }
        answers.into_iter().for_each(each);
        ending
    }

    fn takes_batches(&self, _: &Connection) -> Result<bool> {
        Ok(self.window == Window::Many)
    }

    fn round_trip(&self, _: &Connection) -> Result<Option<Duration>> {
        Ok((self.window == Window::Many).then_some(Duration::from_secs(1)))
    }

    fn log(&self, connection: &Connection, entry: String) -> Result<()> {
        self.world.lock().unwrap().logs.entry(machine_of(connection)).or_default().push(entry);
        Ok(())
    }

    fn obstacle(&self, _: &Connection, _: Option<&str>, _: &Environment) -> Result<Option<&'static str>> {
        Ok(None)
    }
}
