//! Running the steps of a batch.

use std::io;
use std::time::Instant;

use churten_modules::Forecast;
use churten_protocol::{Answer, Batch, Declined, Finished, Kind, Step, encode};

use crate::call::Call;
use crate::{job, native, process, python, python_files, wrapper};

/// What an agent keeps between steps.
#[derive(Default)]
pub struct Runner {
    pub python: python::Server,
    forecast: Forecast,
}

impl Runner {
    pub fn run(&self, batch: Batch, call: &Call) -> io::Result<Finished> {
        let arrived = Instant::now();
        let interpreter = match batch.steps.first() {
            Some(Step::Native(module)) => module.python.clone().map(|python| (python, module.environment.clone())),
            _ => None,
        };
        let has_forecast = batch.forecast.is_none_or(|update| self.forecast.update(update));
        let answer = if has_forecast {
            self.run_steps(batch.steps, batch.stop, arrived, call)?
        } else {
            Answer::Declined(Declined::NeedsForecast)
        };
        let has_plain_python =
            interpreter.is_some_and(|(python, environment)| !wrapper::is_wrapper(&python, &environment));
        Ok(Finished { answer, has_plain_python, elapsed: arrived.elapsed() })
    }

    /// Sends every answer but the last, which it returns.
    fn run_steps(
        &self,
        steps: Vec<Step>,
        stop: churten_protocol::Stop,
        arrived: Instant,
        call: &Call,
    ) -> io::Result<Answer> {
        let mut steps = steps.into_iter();
        let mut step = steps.next().ok_or_else(|| io::Error::other("the batch has no step"))?;
        loop {
            let answer = self.run_step(step, call)?;
            let Some(next) = steps.next() else { return Ok(answer) };
            if stop.comes_between(&answer, &next) || call.outlet.is_outdated() || arrived.elapsed() > Batch::MAX_AGE {
                return Ok(answer);
            }
            call.send(Kind::Partial, encode(&answer)?)?;
            process::regain_directory();
            step = next;
        }
    }

    fn run_step(&self, step: Step, call: &Call) -> io::Result<Answer> {
        match step {
            Step::Native(module) => Ok(native::run_module(module, &self.forecast, call)),
            Step::Python(request) => python_files::serve(&self.python, request, call).map(Answer::Python),
            Step::Job(job) => {
                call.outlet.note_change();
                wrapper::refusal(&job.call).map_or_else(|| job::start(job), Ok)
            }
        }
    }
}
