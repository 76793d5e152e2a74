//! Running a prepared item until it is done, and judging it: `timeout`, `changed_when`, `failed_when` and `until`.

use std::time::{Duration, Instant};

use churten_actions::{Call, Failure, Progress, Storage, Task as _};
use churten_events::{Delegate, Event};
use churten_source::{Category, Diagnostic, Result, notices};
use churten_value::{Map, Value, map};

use super::backend::Backend;
use super::context::Context;
use super::early::LookAhead;
use super::outcome::{Fault, Item, NO_TRACEBACK};
use super::prepare::{Attempts, Prepared, PreparedItem, PreparedTask};
use super::{Job, Outcome, TaskScope, module, planned, polling, replay};
use crate::keyword::all_hold;

/// Runs the item that was prepared last.
pub(super) fn item(job: &Job, scope: &mut TaskScope, prepared: PreparedItem, look_ahead: LookAhead) -> Outcome {
    let started = Instant::now();
    let PreparedItem { prepared, notices, duration, item, guards, delegate } = prepared;
    let (attempted, raised) = notices::capture(|| match prepared? {
        Prepared::Done(outcome) => Ok(*outcome),
        Prepared::Task(work) => attempt_until_done(job, scope, PreparedTask { look_ahead, ..*work }, &item),
    });
    let mut outcome = attempted.unwrap_or_else(|fault| Outcome::of_fault(fault, job.task));
    if let Some(forecasts) = &job.run.forecasts {
        planned::settle(forecasts, job, scope, &mut outcome);
    }
    guards.apply_to(job, &mut outcome);
    blame_device(job, &mut outcome);
    outcome.notices.extend(notices.into_iter().chain(raised));
    outcome.item = item;
    outcome.duration = duration + started.elapsed();
    if outcome.delegate.is_none() {
        outcome.delegate = delegate.map(|(name, _)| Delegate { name, address: None });
    }
    if outcome.item.is_some() || !job.task.register.is_empty() {
        scope.record(&outcome);
    }
    outcome
}

/// Makes a network device that is gone, silent or refuses the login unreachable.
///
/// To Ansible that is an ordinary failure, and plays rely on it: they wait for a reload with `until`, or try other
/// credentials in a `rescue`. So it stays one wherever the play would handle it.
fn blame_device(job: &Job, outcome: &mut Outcome) {
    let is_handled = outcome.ignores_errors || job.has_rescue || job.has_always;
    if let Some(reason) = outcome.device_fault.take()
        && outcome.failed
        && !is_handled
    {
        outcome.failed = false;
        outcome.unreachable = true;
        outcome.values.insert("msg", format!("Task failed: {reason}"));
        outcome.error = Some(Diagnostic::error(reason).category(Category::Unreachable).at(job.task.span));
    }
}

fn attempt_until_done(
    job: &Job,
    scope: &mut TaskScope,
    mut work: PreparedTask,
    item: &Option<Item>,
) -> Result<Outcome, Fault> {
    let Attempts { count: attempts, delay, .. } = work.attempts;
    let mut attempt = 0;
    loop {
        attempt += 1;
        let mut outcome = replay::attempt_or_replay(job, scope, &mut work)?;
        outcome.item = item.clone();
        outcome.notify = work.notify.clone();
        outcome.no_log |= work.call.no_log;
        if outcome.is_unknown() {
            return Ok(outcome);
        }
        show_stored(job, scope, &outcome);
        outcome.values.extend((attempts > 1 && !outcome.is_final).then_some(("attempts", attempt)));
        apply_verdicts(job, scope, &mut outcome);
        if attempts == 1 || is_done(job, scope, &outcome)? {
            return Ok(outcome);
        }
        if work.call.is_planned {
            return Err(Diagnostic::unforeseen("it would be tried again until it succeeds").into());
        }
        if attempt == attempts {
            return Ok(give_up(job, outcome, attempts - 1));
        }
        if outcome.was_replayed {
            continue;
        }
        // As in Ansible, the count includes the attempt that is about to be made.
        let outcome = outcome.with("retries", attempts).with("attempts", attempt + 1);
        job.run.report(&Event::Retry(job.result(&outcome)));
        job.pause(delay)?;
    }
}

/// Lets the rest of the task see what an attempt stored. That copies the host's facts, so it is left out where the
/// task has nothing more to render.
fn show_stored(job: &Job, scope: &mut TaskScope, outcome: &Outcome) {
    let task = job.task;
    let is_judged = !(task.changed_when.is_empty() && task.failed_when.is_empty() && task.until.is_empty());
    let is_projected = task.register.iter().any(|register| register.expression.is_some());
    if !(is_judged || is_projected || task.looping.is_some() || task.retries.is_some()) {
        return;
    }
    for (storage, variables) in &outcome.stored {
        if !outcome.delegates_facts || *storage == Storage::Registered {
            scope.add_stored(*storage, variables);
        }
    }
}

pub(super) fn attempt(job: &Job, scope: &TaskScope, work: &mut PreparedTask) -> Result<Outcome, Fault> {
    let (call, timeout) = (work.call.clone(), work.attempts.timeout);
    let deadline = timeout.and_then(|seconds| Instant::now().checked_add(Duration::from_secs(seconds)));
    let context = Context::new(job, scope, Call { deadline, ..call.clone() });
    let result = churten_python::with_deadline(deadline, || run_backend(&context, work));
    let mut outcome = match (result, timeout) {
        (_, Some(period)) if deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
            let error = Diagnostic::error(format!("Timed out after {period} second(s)."));
            let timed_out = map! { "frame" => "churten keeps no traceback of a timeout", "period" => period };
            Outcome::of_fault(error.into(), job.task).with("timedout", timed_out)
        }
        (Ok(result), _) => explained(job, Outcome::of_result(result)),
        (Err(failure), _) => Outcome::of_fault(failure.into(), job.task),
    };
    if call.async_seconds.is_some() && !outcome.failed && !outcome.skipped && !outcome.unreachable {
        outcome.connection = context.connection_name();
        outcome = explained(job, polling::poll(job, scope, &call, outcome)?);
    }
    if let Some(forecasts) = &job.run.forecasts {
        planned::review_attempt(forecasts, &context, &outcome);
    }
    context.hand_over(&mut outcome);
    Ok(outcome)
}

/// Takes the attempt up where it stands.
fn run_backend(context: &Context, work: &mut PreparedTask) -> Result<Map, Failure> {
    let early_answers = &context.job.run.early_answers;
    let progress = match work.progress.take() {
        Some(progress) => progress?,
        None => {
            let backend = Backend::choose(context, &work.action)?;
            let Some(progress) = backend.start(context, &work.action)? else {
                let result = backend.run(context, &work.action);
                if !backend.only_computes() {
                    early_answers.note_change();
                }
                return result;
            };
            progress
        }
    };
    let request = match progress {
        Progress::Request(request) => request,
        Progress::Done(result) => return Ok(result),
        Progress::Longer(rest) => {
            let result = rest(context);
            early_answers.note_change();
            return result;
        }
    };
    let call = module::Call::new(context, &request.module)?;
    let reply = match work.answer.take() {
        Some((answer, wait)) => {
            // The answer came with a batch, but the outcome is to name its connection as a lone task's does.
            context.connection()?;
            if matches!(answer, Ok(churten_protocol::Answer::Python(_))) {
                context.add_python_duration(wait);
            }
            call.read(Some(answer))?
        }
        None if work.is_watched() || request.changes_controller => call.send(LookAhead::No)?,
        None => call.send(work.look_ahead)?,
    };
    let changes_controller = request.changes_controller;
    let result = request.finish(context, reply);
    if changes_controller {
        early_answers.note_change();
    }
    result
}

/// Gives a failed result the error that points at its task.
fn explained(job: &Job, mut outcome: Outcome) -> Outcome {
    if (outcome.failed || outcome.unreachable) && outcome.error.is_none() {
        let cause = outcome.values.get("msg").filter(|msg| msg.is_truthy()).map(Value::to_string);
        let message = match cause.as_deref().unwrap_or("Unknown error.") {
            whole if whole.starts_with("Task failed: ") => whole.trim_start_matches("Task failed: ").to_owned(),
            cause => format!("{} failed: {cause}", culprit(&outcome)),
        };
        outcome.values.set_default("msg", format!("Task failed: {message}"));
        outcome.error = Some(Diagnostic::error(message).at(job.task.span));
    }
    outcome
}

/// Lets `changed_when` and `failed_when` overrule the action.
fn apply_verdicts(job: &Job, scope: &mut TaskScope, outcome: &mut Outcome) {
    if !outcome.skipped
        && !outcome.is_final
        && let Err(error) = try_verdicts(job, scope, outcome)
    {
        overrule(outcome, error);
    }
}

fn try_verdicts(job: &Job, scope: &mut TaskScope, outcome: &mut Outcome) -> Result<()> {
    let task = job.task;
    if !task.changed_when.is_empty() {
        outcome.changed = judge(job, scope, outcome, "changed_when", &task.changed_when)?;
    }
    if let Some(first) = task.failed_when.first() {
        let failed = judge(job, scope, outcome, "failed_when", &task.failed_when)?;
        suppress_error(outcome, "failed_when");
        if failed {
            // Upstream's `callback_default` target matches on these words.
            let error = Diagnostic::error("A 'failed_when' expression evaluated to 'True'.");
            overrule(outcome, error.at(first.span().or(task.span)));
        }
        outcome.failed = failed;
    }
    Ok(())
}

/// Evaluates conditions that see the outcome, and notes the verdict in it. An error takes the place of the outcome's.
pub(super) fn judge(
    job: &Job,
    scope: &mut TaskScope,
    outcome: &mut Outcome,
    keyword: &str,
    conditions: &[Value],
) -> Result<bool> {
    scope.record_attempt(outcome);
    let verdict = all_hold(scope.templar(), conditions);
    let noted = verdict.as_ref().map_or_else(|error| Value::from(&error.message), |holds| (*holds).into());
    outcome.values.insert(format!("{keyword}_result"), noted);
    verdict.map_err(|error| {
        suppress_error(outcome, keyword);
        error.at(job.task.span).context(format_args!("A '{keyword}' expression failed"))
    })
}

fn is_done(job: &Job, scope: &mut TaskScope, outcome: &Outcome) -> Result<bool, Fault> {
    if outcome.is_final || job.task.until.is_empty() {
        return Ok(outcome.is_final || !outcome.failed);
    }
    scope.record_attempt(outcome);
    all_hold(scope.templar(), &job.task.until).map_err(|error| Fault::during("An 'until' expression failed", error))
}

/// Running out of retries is a failure, unless `failed_when` has said otherwise.
fn give_up(job: &Job, mut outcome: Outcome, retries: i64) -> Outcome {
    if !outcome.failed && !outcome.values.contains_key("failed_when_result") {
        let place = job.task.until.first().and_then(Value::span).or(job.task.span);
        outcome.error = Some(Diagnostic::error(format!("`until` does not hold after {retries} retries")).at(place));
        outcome.failed = true;
    }
    outcome.with("attempts", retries)
}

/// Fails an outcome for a keyword's sake. A `msg` that the action gave stays.
pub(super) fn overrule(outcome: &mut Outcome, error: Diagnostic) {
    let is_own = |message: &Value| message.is_truthy() && !message.to_string().starts_with("Task failed: ");
    if !outcome.values.get("msg").is_some_and(is_own) {
        outcome.values.insert("msg", format!("Task failed: {} failed: {error}", culprit(outcome)));
    }
    outcome.failed = true;
    outcome.error = Some(error);
}

fn culprit(outcome: &Outcome) -> &'static str {
    if outcome.failed && outcome.values.contains_key("ansible_parsed") { "Module" } else { "Action" }
}

fn suppress_error(outcome: &mut Outcome, keyword: &str) {
    let traceback = outcome.traceback.take();
    if outcome.error.take().is_some() {
        outcome
            .values
            .insert(format!("{keyword}_suppressed_exception"), traceback.unwrap_or_else(|| NO_TRACEBACK.into()));
    }
}
