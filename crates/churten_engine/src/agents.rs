//! All that the engine asks of hosts' agents in order to run modules. Tests put a fake in their place.

use std::time::Duration;

use churten_protocol::python::WarmUp;
use churten_protocol::{Answer, Batch, Environment};
use churten_transport::{Connection, Result};

/// Each method but [`Agents::obstacle`] is the [`Connection`]'s of the same name.
pub trait Agents: Send + Sync {
    fn run(&self, connection: &Connection, batch: Batch, each: &mut dyn FnMut(Answer)) -> Result<()>;

    fn takes_batches(&self, connection: &Connection) -> Result<bool>;

    fn round_trip(&self, connection: &Connection) -> Result<Option<Duration>>;

    fn log(&self, connection: &Connection, entry: String) -> Result<()>;

    /// Only a hint, which may be dropped.
    fn warm_up(&self, _: &Connection, _: &WarmUp) -> Result<()> {
        Ok(())
    }

    /// Why no native module can run there, if none can. `python` is the interpreter, if one is named.
    fn obstacle(
        &self,
        connection: &Connection,
        python: Option<&str>,
        environment: &Environment,
    ) -> Result<Option<&'static str>>;
}

pub(crate) struct RealAgents;

impl Agents for RealAgents {
    fn run(&self, connection: &Connection, batch: Batch, each: &mut dyn FnMut(Answer)) -> Result<()> {
        connection.run(batch, each)
    }

    fn takes_batches(&self, connection: &Connection) -> Result<bool> {
        connection.takes_batches()
    }

    fn round_trip(&self, connection: &Connection) -> Result<Option<Duration>> {
        connection.round_trip()
    }

    fn log(&self, connection: &Connection, entry: String) -> Result<()> {
        connection.log(entry)
    }

    fn warm_up(&self, connection: &Connection, hint: &WarmUp) -> Result<()> {
        connection.warm_up(hint)
    }

    fn obstacle(
        &self,
        connection: &Connection,
        python: Option<&str>,
        environment: &Environment,
    ) -> Result<Option<&'static str>> {
        if !connection.has_agent()? {
            return Ok(Some("no agent fits the host"));
        }
        match python {
            Some(python) if connection.is_wrapper(python, environment)? => {
                Ok(Some("`ansible_python_interpreter` is a wrapper"))
            }
            _ => Ok(None),
        }
    }
}
