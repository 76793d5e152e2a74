//! Working out what the next tasks will ask of a host, if none of them changes anything.
//!
//! Each is rendered on [trial](churten_template::Recorder::trial), so it leaves no trace. The guess ends at the first
//! task whose course is not clear by then: one that reads what an earlier one is yet to return, may fail on the
//! controller, or does more than read the host.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use churten_actions::{Progress, Storage, Task as _};
use churten_events::Status;
use churten_modules::Reach;
use churten_playbook::{Action, Keyword, Meta, Step, Task};
use churten_protocol::ModuleCall;
use churten_source::notices;
use churten_template::{Effect, unforeseen};
use churten_transport::Connection;
use churten_value::{Map, map};

use crate::task::backend::Backend;
use crate::task::context::Context;
use crate::task::prepare::{self, Prepared};
use crate::task::queue::MAX_BATCH_BYTES;
use crate::task::{Item, Job, Outcome, TaskScope, WarmUp, describe_as, looping, module, possible_effects};

const MAX_INCLUDE_DEPTH: usize = 8;

/// What a host does after its running task, unless something fails.
#[derive(Clone, Copy)]
pub(crate) struct Upcoming<'a> {
    pub steps: &'a [Step],
    pub then: Option<&'a Upcoming<'a>>,
    pub play: &'a dyn PlayView,
}

/// What the guess asks of the running play.
pub(crate) trait PlayView: Sync {
    /// False if the host has been through the task's role before.
    fn is_due(&self, task: &Task, host: churten_inventory::HostId) -> bool;

    fn has_notified_handlers(&self, host: churten_inventory::HostId) -> bool;

    fn warm_up(&self) -> &WarmUp<'_>;

    /// The steps that `include_tasks` would bring in.
    fn preview_include(&self, task: &Task, args: &Map, loop_vars: &Map) -> Option<Vec<Step>>;
}

struct Guess<'a> {
    running: &'a Job<'a>,
    play: &'a dyn PlayView,
    connection: &'a Connection,
    /// What the tasks so far will have set.
    variables: Map,
    calls: Vec<ModuleCall>,
    bytes: usize,
    max_calls: usize,
    started: Instant,
    round_trip: Duration,
    include_depth: usize,
}

pub(super) fn calls(
    running: &Job,
    upcoming: &Upcoming,
    connection: &Connection,
    max_calls: usize,
    round_trip: Duration,
) -> Vec<ModuleCall> {
    let mut guess = Guess {
        running,
        play: upcoming.play,
        connection,
        variables: Map::new(),
        calls: Vec::new(),
        bytes: 0,
        max_calls,
        started: Instant::now(),
        round_trip,
        include_depth: 0,
    };
    guess.register_unchanged(running.task);
    let mut parts = std::iter::successors(Some(upcoming), |part| part.then);
    _ = notices::capture(|| parts.try_for_each(|part| guess.steps(part.steps)));
    guess.calls
}

/// A command without `creates` or `removes` always runs.
pub(super) fn may_only_read(call: &ModuleCall) -> bool {
    let is_command = matches!(churten_playbook::builtin_name(&call.name), "command" | "shell");
    let is_guarded = call.args.contains_key("creates") || call.args.contains_key("removes");
    churten_modules::reach(&call.name) != Reach::Anything && (!is_command || is_guarded)
}

impl Guess<'_> {
    fn steps(&mut self, steps: &[Step]) -> ControlFlow<()> {
        for step in steps {
            match step {
                Step::Block(block) => {
                    self.steps(&block.block)?;
                    self.steps(&block.always)?;
                }
                Step::Task(task) if !self.play.is_due(task, self.running.host) => {}
                Step::Task(task) if self.task(task).is_some() => {}
                Step::Task(_) => return ControlFlow::Break(()),
            }
        }
        ControlFlow::Continue(())
    }

    /// `None` ends the guess.
    fn task(&mut self, task: &Arc<Task>) -> Option<()> {
        match task.action {
            Action::Meta(Meta::RoleComplete | Meta::Noop) => return Some(()),
            Action::Meta(Meta::FlushHandlers) => {
                return (!self.play.has_notified_handlers(self.running.host)).then_some(());
            }
            Action::Meta(_) => return None,
            Action::Module(_) | Action::IncludeTasks(_) | Action::IncludeRole(_) => {}
        }
        if [Keyword::RunOnce, Keyword::Throttle]
            .iter()
            .any(|keyword| task.keywords.get(*keyword).iter().any(|it| it.is_truthy()))
        {
            return None;
        }
        let run = self.running.run;
        let site = self.running.site.at_task(task).ok()?;
        let info = Arc::new(describe_as(&run.project, task, "".into()));
        let job = Job::new(run, task, &info, &site, self.running.host).with_variables(self.variables.clone());
        let mut scope = job.scope().ok()?;
        let items = on_trial(&mut scope, |scope| looping::preview_items(&job, scope))?;
        let is_loop = items.is_some();
        let mut known = None;
        for item in items.map_or_else(|| vec![None], |items| items.into_iter().map(Some).collect()) {
            known = self.item(&job, &mut scope, item)?;
        }
        match known.filter(|_| !is_loop) {
            Some(outcome) => self.register(task, outcome.to_registered()),
            None => self.register_unchanged(task),
        }
        Some(())
    }

    /// Gives the item's outcome if it does not need the host.
    fn item(&mut self, job: &Job, scope: &mut TaskScope, item: Option<Item>) -> Option<Option<Outcome>> {
        // Guessing is worth no more time than it saves.
        let allowance = self.round_trip * (self.calls.len() as u32 + 1);
        if self.calls.len() >= self.max_calls || self.bytes > MAX_BATCH_BYTES || self.started.elapsed() > allowance {
            return None;
        }
        let loop_vars = item.as_ref().map(|item| item.variables.clone()).unwrap_or_default();
        let work = match on_trial(scope, |scope| prepare::item(job, scope, item, None).prepared.ok())? {
            Prepared::Task(work) => work,
            Prepared::Done(outcome) if outcome.skipped => return Some(Some(*outcome)),
            Prepared::Done(outcome) => {
                return self.include(job.task, &outcome.args, &loop_vars).map(|()| Some(*outcome));
            }
        };
        let backend = Backend::named_by(&work.action);
        if work.is_watched() || !(backend.is_stepwise() || backend.only_computes()) {
            return None;
        }
        if backend.only_computes() {
            let outcome = on_trial(scope, |scope| {
                let context = Context::new(job, scope, work.call.clone());
                let mut outcome = Outcome::of_result(backend.run(&context, &work.action).ok()?);
                context.hand_over(&mut outcome);
                (outcome.status() != Status::Failed && job.task.failed_when.is_empty()).then_some(outcome)
            })?;
            for (_, variables) in outcome.stored.iter().filter(|(storage, _)| *storage != Storage::Facts) {
                scope.add(variables);
                self.variables.update(variables);
            }
            return Some(Some(outcome));
        }
        let step = on_trial(scope, |scope| {
            let context = Context::new(job, scope, work.call.clone());
            self.connection.is_like(context.connection().ok()?).then_some(())?;
            let Progress::Request(request) = backend.start(&context, &work.action).ok()?? else { return None };
            module::Call::new(&context, &request.module).ok()?.step().ok()?.filter(|_| !request.changes_controller)
        })?;
        self.bytes += step.size();
        let churten_protocol::Step::Native(call) = step else { return None };
        may_only_read(&call).then(|| self.calls.push(call))?;
        possible_effects::fails_only_with_module(job.task).then_some(None)
    }

    fn include(&mut self, task: &Task, args: &Map, loop_vars: &Map) -> Option<()> {
        // A role brings plugins and variables into the play as soon as it is loaded.
        if !matches!(task.action, Action::IncludeTasks(_)) || self.include_depth == MAX_INCLUDE_DEPTH {
            return None;
        }
        let steps = self.play.preview_include(task, args, loop_vars)?;
        self.include_depth += 1;
        let flow = self.steps(&steps);
        self.include_depth -= 1;
        flow.continue_value()
    }

    /// The result of a module that is yet to answer. All that is known is that it neither changes anything nor fails.
    fn register_unchanged(&mut self, task: &Task) {
        if task.register.is_empty() {
            return;
        }
        let returns = churten_modules::declaration(&task.action_name).map_or(&[][..], |module| module.returns);
        let keys =
            returns.iter().map(|returned| returned.name).chain(["msg", "rc", "results", "stdout", "stdout_lines"]);
        let mut result: Map = keys.map(|key| (key, unforeseen(""))).collect();
        result.update(&map! { "changed" => false, "failed" => false });
        if task.looping.is_none() {
            result.remove("results");
        }
        self.register(task, result);
    }

    fn register(&mut self, task: &Task, result: Map) {
        for register in &task.register {
            let value = if register.expression.is_none() { result.clone().into() } else { unforeseen("") };
            self.variables.insert(&register.name, value);
        }
    }
}

/// The result of `work`, unless it has any effect but reading the controller's files.
fn on_trial<T>(scope: &mut TaskScope, work: impl FnOnce(&mut TaskScope) -> Option<T>) -> Option<T> {
    let (result, effects) = scope.effects().clone().trial(|| work(scope))?;
    result.filter(|_| effects.has_only(&[Effect::ReadsFile]))
}
