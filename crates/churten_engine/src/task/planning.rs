//! An action's request to the host, made ready before the action runs.

use std::collections::VecDeque;
use std::time::Duration;

use churten_actions::{Body, Failure, Plan, Planned, Task};
use churten_loader::{Plugin, ResolvedAction};
use churten_transport::{Answer, Errand, Error, ModuleCall, Step, Stop};
use churten_value::Map;

use super::batch::Window;
use super::context::{Answered, Context};
use super::modules::{Handover, has_python_action, native_action};

impl Context<'_> {
    /// Whether the action is only a module, or can stop at its request.
    pub fn can_plan(resolved: &ResolvedAction) -> bool {
        match native_action(resolved) {
            Some(action) => matches!(action.body, Body::Planning(_)),
            None => !has_python_action(resolved),
        }
    }

    /// A module without an action has no plan.
    pub fn plan(&self, resolved: &ResolvedAction) -> Result<Option<Planned>, Failure> {
        match native_action(resolved).map(|action| action.body) {
            Some(Body::Planning(plan)) => plan(self).map(Some),
            _ => Ok(None),
        }
    }

    /// Whether a plan would be of no use, since ansible-core's own action is going to run.
    pub fn is_left_to_python(&self, resolved: &ResolvedAction) -> Result<bool, Failure> {
        native_action(resolved).map_or(Ok(false), |action| Ok(self.obstacle_to(action)?.is_some()))
    }

    pub fn step_of_module(&self, resolved: &ResolvedAction) -> Option<Step> {
        self.step(resolved.module.as_ref()?, &self.call.name, &self.call.args, None)
    }

    pub fn step_of_plan(&self, plan: &Plan) -> Option<Step> {
        self.step(&*self.find_module(&plan.module).ok()?, &plan.module, &plan.args, plan.errand())
    }

    /// If there is none, running the module in the usual way deals with the reason.
    fn step(&self, module: &Plugin, name: &str, args: &Map, errand: Option<&Errand>) -> Option<Step> {
        let (step, _) = self.scope.effects().trial(|| {
            if let Some(builtin) = module.builtin() {
                match self.native_call(builtin, name, args).ok()? {
                    Ok(call) => return Some(Step::Native(ModuleCall { errand: errand.cloned(), ..call })),
                    Err(_) if self.config().own.native_only => return None,
                    Err(_) => {}
                }
            }
            if errand.is_some() {
                return None;
            }
            let task = self.module_task(module, name, args, Handover::default()).ok()?;
            self.job.run.project.python().request(&task).ok()?.map(Step::Python)
        })?;
        step
    }

    /// See [`Task::run_in_a_row`].
    pub fn carry_out_all(&self, mut plans: VecDeque<Plan>) -> Result<Vec<Map>, Failure> {
        let takes_batches = plans.len() > 1 && self.connection()?.takes_batches()?;
        let mut window = Window::new();
        let mut results: Vec<Map> = Vec::new();
        while !plans.is_empty() && !results.last().is_some_and(|last| last.is_true("failed")) {
            let to_batch = plans.iter().take(if takes_batches { window.size() } else { 0 });
            let steps: Vec<_> = to_batch.map_while(|plan| self.step_of_plan(plan)).collect();
            let sent = steps.len();
            let answers = if sent == 0 { vec![None] } else { self.answers_to(steps)? };
            window.adjust(answers.len(), answers.len() < sent);
            for (answer, plan) in answers.into_iter().zip(std::iter::from_fn(|| plans.pop_front())) {
                self.shared.answered.set(answer.map(|answer| Answered { answer: Ok(answer), wait: Duration::ZERO }));
                results.push(plan.carry_out(self)?);
            }
        }
        Ok(results)
    }

    /// One for each step that has run, or else `None` for the first.
    fn answers_to(&self, steps: Vec<Step>) -> Result<Vec<Option<Answer>>, Failure> {
        let mut answers = Vec::new();
        let stop = Stop { at_failure: true, at_change: false };
        match self.connection()?.run_batch(steps, stop, |answer| answers.push(Some(answer))) {
            Err(Error::NoAgent(_)) => Ok(vec![None]),
            sent => Ok(sent.map(|()| answers)?),
        }
    }
}
