//! What a plan's tasks so far would have done to each machine; see [`churten_protocol::forecast`].

use std::sync::{Arc, Mutex};
use std::time::Duration;

use churten_inventory::HostId;
use churten_protocol::forecast::{Effect, Update};
use churten_protocol::{Answer, Batch, Declined, Environment, Mode, Step};
use churten_transport::{AgentKey, Connection, MachineKey, Result};
use foldhash::{HashMap, HashSet};

use crate::{Agents, lock};

#[derive(Default)]
pub(crate) struct Forecasts {
    machines: Mutex<HashMap<MachineKey, Arc<Mutex<Machine>>>>,
    /// The hosts that may lack variables which a run would give them.
    lacking_variables: Mutex<HashSet<HostId>>,
}

#[derive(Default)]
pub(crate) struct Machine {
    effects: Vec<Effect>,
    /// How many of them each agent has been sent.
    given: HashMap<AgentKey, usize>,
    /// The paths, accounts and packages that they are about.
    subjects: HashSet<String>,
    /// A run would have changed it by now.
    pub has_change: bool,
    /// A run may have done more to it than the effects say.
    pub has_unknown_change: bool,
}

impl Forecasts {
    pub fn machine(&self, connection: &Connection) -> Arc<Mutex<Machine>> {
        lock(&self.machines).entry(connection.machine_key()).or_default().clone()
    }

    pub fn note_lacking_variables(&self, host: HostId) {
        lock(&self.lacking_variables).insert(host);
    }

    pub fn lacks_variables(&self, host: HostId) -> bool {
        lock(&self.lacking_variables).contains(&host)
    }

    /// Whether a run would have changed the controller by now, whose files tasks read.
    pub fn has_changed_controller(&self) -> bool {
        lock(&self.machines).iter().any(|(key, machine)| key.is_controller() && lock(machine).differs())
    }
}

impl Machine {
    pub fn add(&mut self, effect: Effect) {
        match &effect {
            Effect::Path(name, _) | Effect::User(name, _) | Effect::Group(name, _) | Effect::Package(name, _) => {
                self.subjects.insert(name.clone());
            }
            Effect::State { .. } | Effect::InstallScript { .. } => {}
        }
        self.effects.push(effect);
    }

    /// Whether it may be other than a run would find it.
    pub fn differs(&self) -> bool {
        self.has_change || self.has_unknown_change
    }

    /// Whether `text` names a path, an account or a package that would have changed.
    pub fn is_named_in(&self, text: &str) -> bool {
        let is_part_of_name = |letter: char| letter.is_alphanumeric() || "/._-+@".contains(letter);
        text.split(|letter| !is_part_of_name(letter)).any(|word| self.subjects.contains(word.trim_end_matches('/')))
    }

    fn update_for(&mut self, agent: AgentKey) -> Update {
        let start = self.given.insert(agent, self.effects.len()).unwrap_or(0);
        Update { start, effects: self.effects[start..].to_vec() }
    }
}

/// Brings each agent's forecast up to date with every batch, and collects the effects from the answers.
pub(crate) struct PlanningAgents {
    pub agents: Arc<dyn Agents>,
    pub forecasts: Arc<Forecasts>,
}

impl Agents for PlanningAgents {
    fn run(&self, connection: &Connection, batch: Batch, each: &mut dyn FnMut(Answer)) -> Result<()> {
        if !batch.steps.iter().any(|step| matches!(step, Step::Native(call) if call.mode == Mode::Plan)) {
            return self.agents.run(connection, batch, each);
        }
        let machine = self.forecasts.machine(connection);
        let mut collect = |mut answer: Answer| {
            if let Answer::Native(result) = &mut answer {
                let mut machine = lock(&machine);
                result.notes.effects.drain(..).for_each(|effect| machine.add(effect));
            }
            each(answer);
        };
        let update = lock(&machine).update_for(connection.agent_key());
        if update.start == 0 {
            return self.agents.run(connection, Batch { forecast: Some(update), ..batch }, &mut collect);
        }
        let mut has_forgotten = false;
        self.agents.run(connection, Batch { forecast: Some(update), ..batch.clone() }, &mut |answer| match answer {
            Answer::Declined(Declined::NeedsForecast) => has_forgotten = true,
            answer => collect(answer),
        })?;
        if !has_forgotten {
            return Ok(());
        }
        let whole = Update { start: 0, effects: lock(&machine).effects.clone() };
        self.agents.run(connection, Batch { forecast: Some(whole), ..batch }, &mut collect)
    }

    fn takes_batches(&self, connection: &Connection) -> Result<bool> {
        self.agents.takes_batches(connection)
    }

    fn round_trip(&self, connection: &Connection) -> Result<Option<Duration>> {
        self.agents.round_trip(connection)
    }

    fn log(&self, connection: &Connection, entry: String) -> Result<()> {
        self.agents.log(connection, entry)
    }

    fn obstacle(
        &self,
        connection: &Connection,
        python: Option<&str>,
        environment: &Environment,
    ) -> Result<Option<&'static str>> {
        self.agents.obstacle(connection, python, environment)
    }
}
