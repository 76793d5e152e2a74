//! An action's work, cut in two at its request to the host, so that many such requests can travel together.

use churten_transport::Errand;
use churten_value::Map;

use crate::{Failure, Task};

type Finish = Box<dyn FnOnce(&dyn Task, Map) -> Result<Map, Failure>>;
type Rest = Box<dyn FnOnce(&dyn Task) -> Result<Map, Failure>>;

/// A module to run, and what to make of its result. Drawing it up changes nothing.
pub struct Plan {
    /// A name as [`Task::run_module`] takes it.
    pub module: String,
    pub args: Map,
    /// Whether what follows the module changes files on the controller, which the next module might read.
    pub changes_controller: bool,
    /// With what is done instead if it cannot be run.
    errand: Option<(Errand, Rest)>,
    finish: Finish,
}

impl Plan {
    pub fn module(name: impl Into<String>, args: Map) -> Self {
        Self {
            module: name.into(),
            args,
            changes_controller: false,
            errand: None,
            finish: Box::new(|_, result| Ok(result)),
        }
    }

    /// `long_way` gives the module's result where [`Task::run_with_errand`] gives none.
    pub fn with_errand(
        self,
        errand: Errand,
        long_way: impl FnOnce(&dyn Task) -> Result<Map, Failure> + 'static,
    ) -> Self {
        Self { errand: Some((errand, Box::new(long_way))), ..self }
    }

    pub fn for_the_controller(self) -> Self {
        Self { changes_controller: true, ..self }
    }

    pub fn errand(&self) -> Option<&Errand> {
        self.errand.as_ref().map(|(errand, _)| errand)
    }

    pub fn then(self, next: impl FnOnce(&dyn Task, Map) -> Result<Map, Failure> + 'static) -> Self {
        let first = self.finish;
        Self { finish: Box::new(|task, result| next(task, first(task, result)?)), ..self }
    }

    pub fn carry_out(self, task: &dyn Task) -> Result<Map, Failure> {
        let result = match self.errand {
            None => task.run_module(&self.module, self.args)?,
            Some((errand, long_way)) => {
                task.run_with_errand(&self.module, &self.args, errand)?.map_or_else(|| long_way(task), Ok)?
            }
        };
        (self.finish)(task, result)
    }
}

/// How far an action gets before it needs the host.
pub enum Planned {
    Module(Plan),
    /// The result, for which the host was not needed.
    Done(Map),
    /// It takes more than one request, which this makes.
    Longer(Rest),
}

impl Planned {
    pub fn carry_out(self, task: &dyn Task) -> Result<Map, Failure> {
        match self {
            Self::Module(plan) => plan.carry_out(task),
            Self::Done(result) => Ok(result),
            Self::Longer(run) => run(task),
        }
    }
}
