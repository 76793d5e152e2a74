//! Rendering one item of a task: whether it runs, where, and with which arguments and keywords. Nothing runs here.

use std::rc::Rc;
use std::time::{Duration, Instant};

use churten_actions::{Call, Failure, Progress};
use churten_events::Event;
use churten_loader::ResolvedAction;
use churten_playbook::{Action, Keyword};
use churten_protocol::Answer;
use churten_source::{Diagnostic, Result, notices};
use churten_template::{Effect, Templar};
use churten_transport::Error;
use churten_value::{Map, Text, Value, map};
use churten_vars::HostScope;

use super::early::LookAhead;
use super::outcome::{Fault, Item};
use super::{Job, Outcome, TaskScope, arguments, environment, planned};
use crate::keyword::{first_false, read};

const DEFAULT_RETRIES: i64 = 3;
const DEFAULT_DELAY: f64 = 5.0;
const MAX_TIMEOUT: i64 = 100_000_000;

/// An item with its conditions, keywords and arguments worked out.
pub(super) struct PreparedItem {
    pub prepared: Result<Prepared, Fault>,
    pub notices: Vec<Diagnostic>,
    pub duration: Duration,
    pub item: Option<Item>,
    pub guards: Guards,
    pub delegate: Option<(Text, Rc<HostScope>)>,
}

pub(super) enum Prepared {
    /// The item is skipped, or all that it does is in its outcome.
    Done(Box<Outcome>),
    Task(Box<PreparedTask>),
}

/// An action or module, and all that is needed to run it.
pub(super) struct PreparedTask {
    pub action: ResolvedAction,
    pub call: Call,
    pub attempts: Attempts,
    pub notify: Vec<Text>,
    pub look_ahead: LookAhead,
    /// How far the first attempt has got, if it has been started.
    pub progress: Option<Result<Progress, Failure>>,
    /// To the request in `progress`, if that has gone with those of other items, and how long it took.
    pub answer: Option<(Result<Answer, Error>, Duration)>,
}

/// `retries`, `delay` and `timeout`.
#[derive(Clone, Copy)]
pub(super) struct Attempts {
    pub count: i64,
    pub delay: f64,
    /// Seconds for each.
    pub timeout: Option<u64>,
}

impl PreparedTask {
    /// Whether something watches over the action, to end it.
    pub fn is_watched(&self) -> bool {
        self.attempts.timeout.is_some() || self.call.async_seconds.is_some()
    }

    pub fn may_be_retried(&self) -> bool {
        self.attempts.count > 1
    }
}

/// The keywords that bear on any outcome, even on a failure to work out the others.
pub(super) struct Guards {
    /// An error counts as true.
    no_log: Result<bool>,
    ignores_errors: Result<bool>,
    ignores_unreachable: Result<bool>,
}

impl Guards {
    pub fn read(job: &Job, templar: &Templar) -> Self {
        let switch = |keyword, default| job.keyword(templar, keyword).map(|value| value.unwrap_or(default));
        Self {
            no_log: switch(Keyword::NoLog, job.run.project.config().run.no_log),
            ignores_errors: switch(Keyword::IgnoreErrors, false),
            ignores_unreachable: switch(Keyword::IgnoreUnreachable, false),
        }
    }

    pub fn apply_to(&self, job: &Job, outcome: &mut Outcome) {
        if let Err(error) = &self.no_log {
            // The task's own warnings are hidden, and this one says why.
            let warning = Diagnostic::warning("`no_log` does not give true or false, so the task's output is hidden");
            job.run.report(&Event::Notice(warning.at(error.span).sensitive()));
        }
        outcome.no_log |= self.no_log != Ok(false);
        outcome.ignores_errors = self.ignores_errors == Ok(true);
        outcome.ignores_unreachable = self.ignores_unreachable == Ok(true);
    }
}

/// `loop_error` is why the loop's items are not known, which matters only if the task is not skipped.
pub(super) fn item(
    job: &Job,
    scope: &mut TaskScope,
    item: Option<Item>,
    loop_error: Option<Diagnostic>,
) -> PreparedItem {
    let started = Instant::now();
    item.iter().for_each(|item| scope.add(&item.variables));
    let ((prepared, guards), notices) = notices::capture(|| {
        let guards = Guards::read(job, scope.templar());
        (render(job, scope, &guards, loop_error), guards)
    });
    let delegate = scope.delegate().map(|(name, scope)| (name.clone(), scope.clone()));
    PreparedItem { prepared, notices, duration: started.elapsed(), item, guards, delegate }
}

fn attempts(job: &Job, templar: &Templar) -> Result<Attempts> {
    let by_default = if job.task.until.is_empty() { 0 } else { DEFAULT_RETRIES };
    let timeout = job.keyword::<i64>(templar, Keyword::Timeout)?;
    if let Some(seconds) = timeout.filter(|seconds| !(0..=MAX_TIMEOUT).contains(seconds)) {
        // Upstream's `task-timeout` target matches on "Timeout -1 is invalid".
        return Err(Diagnostic::error(format!("Timeout {seconds} is invalid: give from 0 to {MAX_TIMEOUT} seconds")));
    }
    let timeout = timeout.map_or(job.run.project.config().run.task_timeout, i64::unsigned_abs);
    let retries = read(templar, "retries", &job.task.retries)?.unwrap_or(by_default);
    let delay: f64 = read(templar, "delay", &job.task.delay)?.unwrap_or(DEFAULT_DELAY);
    Ok(Attempts {
        count: retries.clamp(0, i64::MAX - 1) + 1,
        delay: if delay < 0.0 { 1.0 } else { delay },
        timeout: (timeout > 0).then_some(timeout),
    })
}

fn render(
    job: &Job,
    scope: &mut TaskScope,
    guards: &Guards,
    loop_error: Option<Diagnostic>,
) -> Result<Prepared, Fault> {
    delegate(job, scope)?;
    let unmet_condition = match job.run.forecasts {
        Some(_) => planned::unmet_condition(job, scope.templar()),
        None => first_false(scope.templar(), &job.task.keywords.when),
    };
    match (unmet_condition, loop_error) {
        (Ok(Some(condition)), _) => {
            let condition = condition.map_text(&|text| text.clone().untrusted());
            let skipped = Outcome::skipped("Conditional result was False").with("false_condition", condition);
            return Ok(Prepared::Done(skipped.into()));
        }
        (_, Some(error)) => return Err(error.into()),
        (Err(error), None) => return Err(Fault::during("A 'when' expression failed", error)),
        (Ok(None), None) => {}
    }
    guards.ignores_errors.clone().and(guards.ignores_unreachable.clone())?;
    let no_log = guards.no_log.clone()?;
    match &job.task.action {
        Action::Module(written) => {
            let (action, name) = arguments::resolve_action(job, scope.templar())?;
            let args = arguments::render(job, scope.templar(), &action, written)?;
            let call = call(job, scope, name, args, no_log)?;
            let (attempts, notify) = (attempts(job, scope.templar())?, notifications(job, scope.templar())?);
            let work = PreparedTask {
                action,
                call,
                attempts,
                notify,
                look_ahead: LookAhead::No,
                progress: None,
                answer: None,
            };
            Ok(Prepared::Task(work.into()))
        }
        Action::IncludeTasks(include) | Action::IncludeRole(include) => {
            let args = arguments::render_plain(scope.templar(), job.info.resolved_action.as_deref(), &include.args)?;
            Ok(Prepared::Done(Outcome { args, ..Outcome::default() }.into()))
        }
        Action::Meta(_) => Ok(Prepared::Done(Box::default())),
    }
}

/// Works out `delegate_to`, and gives the scope the delegate's variables.
pub(super) fn delegate(job: &Job, scope: &mut TaskScope) -> Result<()> {
    scope.set_delegate(None);
    let templar = scope.templar();
    let Some(name) = delegate_name(templar, job.task.keywords.get(Keyword::DelegateTo))? else { return Ok(()) };
    let render_file_name = |variables: &HostScope, name: &Value| {
        templar.effects().record(Effect::ReadsFile);
        templar.with_scope(Rc::new(variables.clone())).template_required(name)
    };
    let mut delegate = job.site.delegate_scope(&name, &render_file_name)?;
    delegate.add_locals(scope.host().locals());
    delegate.add_locals(&map! { "inventory_hostname" => &job.host_name });
    scope.set_delegate(Some((name, delegate.into())));
    Ok(())
}

fn call(job: &Job, scope: &TaskScope, name: Text, args: Map, no_log: bool) -> Result<Call> {
    let (templar, project) = (scope.templar(), &job.run.project);
    let async_seconds = read::<i64>(templar, "async", &job.task.async_limit)?.filter(|seconds| *seconds > 0);
    let check_mode = job.keyword(templar, Keyword::CheckMode)?.unwrap_or(project.options().check_mode);
    let is_planned = check_mode
        && job.run.forecasts.is_some()
        && job.keyword(&planned::as_in_a_run(templar), Keyword::CheckMode)? != Some(true);
    if is_planned && async_seconds.is_some() {
        return Err(Diagnostic::unforeseen("it runs in the background"));
    }
    let gathers_facts = matches!(name.rsplit('.').next(), Some("gather_facts" | "setup"));
    Ok(Call {
        definition: job.task.clone(),
        host: job.host,
        host_name: job.host_name.clone(),
        delegate: scope.delegate().map(|(name, _)| name.clone()),
        delegate_facts: job.keyword(templar, Keyword::DelegateFacts)?.unwrap_or(false),
        check_mode,
        is_planned,
        diff: job.keyword(templar, Keyword::Diff)?.unwrap_or(project.config().run.diff),
        environment: environment::render(templar, &job.task.keywords.environment, gathers_facts)?,
        async_seconds: async_seconds.map(i64::unsigned_abs),
        deadline: None,
        name,
        args,
        no_log,
    })
}

fn notifications(job: &Job, templar: &Templar) -> Result<Vec<Text>> {
    let names: Value = job.keyword(templar, Keyword::Notify)?.unwrap_or_default();
    Ok(names.as_items().iter().map(Value::to_text).collect())
}

/// Only `omit`, or a null that is written out, means that there is no delegate. A template that comes to nothing is an
/// error, since the task would otherwise run on a host that it is not meant for.
fn delegate_name(templar: &Templar, levels: &[Value]) -> Result<Option<Text>> {
    for written in levels.iter().take_while(|written| !written.is_none()) {
        let blame = |error: Diagnostic| error.at(written.span()).context("Error processing keyword 'delegate_to'");
        let Some(name) = templar.template(written).map_err(blame)? else { continue };
        if !name.is_truthy() {
            let error = Diagnostic::error(format!("Empty hostname produced from delegate_to: \"{written}\""));
            return Err(error.at(written.span()).help("to run on the task's own host, let the template give `omit`"));
        }
        return Ok(Some(name.to_text()));
    }
    Ok(None)
}
