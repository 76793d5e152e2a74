//! Running an action until it is done: `timeout`, `changed_when`, `failed_when` and `until`.

use std::time::{Duration, Instant};

use churten_actions::{Call, Failure, Planned, Storage};
use churten_events::Event;
use churten_loader::ResolvedAction;
use churten_playbook::Keyword;
use churten_source::{Diagnostic, Result};
use churten_template::Templar;
use churten_value::{Text, Value, map};

use super::context::{Answered, Context};
use super::outcome::{Fault, Item, NO_TRACEBACK};
use super::{Job, Outcome, TaskScope};
use crate::keyword::{all_hold, read};

const DEFAULT_RETRIES: i64 = 3;
const LONGEST_TIMEOUT: i64 = 100_000_000;
const DEFAULT_DELAY: f64 = 5.0;

struct Patience {
    attempts: i64,
    delay: f64,
    /// Seconds for each attempt.
    timeout: Option<u64>,
}

/// An action, and all that is needed to run it.
pub(super) struct Work {
    pub action: ResolvedAction,
    pub call: Call,
    /// How far the action has got, if its first attempt has been begun.
    pub planned: Option<Result<Planned, Failure>>,
    pub answered: Option<Answered>,
    patience: Patience,
    pub notify: Vec<Text>,
}

impl Work {
    /// Whether something watches over the action, to end it.
    pub fn is_watched(&self) -> bool {
        self.patience.timeout.is_some() || self.call.async_seconds.is_some()
    }

    pub fn may_be_retried(&self) -> bool {
        self.patience.attempts > 1
    }
}

impl Job<'_> {
    pub(super) fn work(&self, templar: &Templar, action: ResolvedAction, call: Call) -> Result<Work> {
        let (patience, notify) = (self.patience(templar)?, self.notifications(templar)?);
        Ok(Work { action, call, planned: None, answered: None, patience, notify })
    }

    pub(super) fn attempt_until_done(
        &self,
        scope: &mut TaskScope,
        mut work: Work,
        item: &Option<Item>,
    ) -> Result<Outcome, Fault> {
        let Patience { attempts, delay, .. } = work.patience;
        let mut attempt = 0;
        loop {
            attempt += 1;
            let mut outcome = self.attempt_or_replay(scope, &mut work)?;
            (outcome.item, outcome.notify) = (item.clone(), work.notify.clone());
            outcome.no_log |= work.call.no_log;
            self.show_stored(scope, &outcome);
            outcome.values.extend((attempts > 1 && !outcome.is_final).then_some(("attempts", attempt)));
            self.apply_verdicts(scope, &mut outcome);
            if attempts == 1 || self.is_done(scope, &outcome)? {
                return Ok(outcome);
            }
            if attempt == attempts {
                return Ok(self.give_up(outcome, attempts - 1));
            }
            if outcome.was_replayed {
                continue;
            }
            // As in Ansible, the count includes the attempt that is about to be made.
            let outcome = outcome.with("retries", attempts).with("attempts", attempt + 1);
            self.run.report(&Event::Retry(self.result(&outcome)));
            self.pause(delay)?;
        }
    }

    /// Lets the rest of the task see what an attempt stored. That copies the host's facts, so it is left out where the
    /// task has nothing more to render.
    fn show_stored(&self, scope: &mut TaskScope, outcome: &Outcome) {
        let task = self.task;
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

    fn patience(&self, templar: &Templar) -> Result<Patience> {
        let by_default = if self.task.until.is_empty() { 0 } else { DEFAULT_RETRIES };
        let timeout = self.keyword::<i64>(templar, Keyword::Timeout)?;
        if let Some(seconds) = timeout.filter(|seconds| !(0..=LONGEST_TIMEOUT).contains(seconds)) {
            // Upstream's `task-timeout` target matches on "Timeout -1 is invalid".
            let message = format!("Timeout {seconds} is invalid: give from 0 to {LONGEST_TIMEOUT} seconds");
            return Err(Diagnostic::error(message));
        }
        let timeout = timeout.map_or(self.run.project.config().run.task_timeout, i64::unsigned_abs);
        Ok(Patience {
            attempts: read(templar, "retries", &self.task.retries)?.unwrap_or(by_default).clamp(0, i64::MAX - 1) + 1,
            delay: read(templar, "delay", &self.task.delay)?
                .map_or(DEFAULT_DELAY, |s: f64| if s < 0.0 { 1.0 } else { s }),
            timeout: (timeout > 0).then_some(timeout),
        })
    }

    pub(super) fn attempt(&self, scope: &TaskScope, work: &mut Work) -> Result<Outcome, Fault> {
        let (call, timeout) = (&work.call, work.patience.timeout);
        let deadline = timeout.and_then(|seconds| Instant::now().checked_add(Duration::from_secs(seconds)));
        let context = Context::new(self, scope, Call { deadline, ..call.clone() });
        context.shared.answered.set(work.answered.take());
        let result = match work.planned.take() {
            Some(planned) => planned.and_then(|planned| planned.carry_out(&context)),
            None => context.run(&work.action),
        };
        let mut outcome = match (result, timeout) {
            (_, Some(period)) if deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                let error = Diagnostic::error(format!("Timed out after {period} second(s)."));
                let timed_out = map! { "frame" => "churten keeps no traceback of a timeout", "period" => period };
                Outcome::of_fault(error.into(), self.task).with("timedout", timed_out)
            }
            (Ok(result), _) => self.explained(Outcome::of_result(result)),
            (Err(failure), _) => Outcome::of_fault(failure.into(), self.task),
        };
        if call.async_seconds.is_some() && !outcome.failed && !outcome.skipped && !outcome.unreachable {
            outcome.connection = context.connection_name();
            outcome = self.explained(self.poll(scope, call, outcome)?);
        }
        context.hand_over(&mut outcome);
        Ok(outcome)
    }

    /// Gives a failed result the error that points at its task.
    fn explained(&self, mut outcome: Outcome) -> Outcome {
        if (outcome.failed || outcome.unreachable) && outcome.error.is_none() {
            let cause = outcome.values.get("msg").filter(|msg| msg.is_truthy()).map(Value::to_string);
            let message = match cause.as_deref().unwrap_or("Unknown error.") {
                whole if whole.starts_with("Task failed: ") => whole.trim_start_matches("Task failed: ").to_owned(),
                cause => format!("{} failed: {cause}", culprit(&outcome)),
            };
            outcome.values.set_default("msg", format!("Task failed: {message}"));
            outcome.error = Some(Diagnostic::error(message).at(self.task.span));
        }
        outcome
    }

    /// Lets `changed_when` and `failed_when` overrule the action.
    fn apply_verdicts(&self, scope: &mut TaskScope, outcome: &mut Outcome) {
        if !outcome.skipped
            && !outcome.is_final
            && let Err(error) = self.try_verdicts(scope, outcome)
        {
            overrule(outcome, error);
        }
    }

    fn try_verdicts(&self, scope: &mut TaskScope, outcome: &mut Outcome) -> Result<()> {
        let task = self.task;
        if !task.changed_when.is_empty() {
            outcome.changed = self.judge(scope, outcome, "changed_when", &task.changed_when)?;
        }
        if let Some(first) = task.failed_when.first() {
            let failed = self.judge(scope, outcome, "failed_when", &task.failed_when)?;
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
        &self,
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
            error.at(self.task.span).context(format_args!("A '{keyword}' expression failed"))
        })
    }

    fn is_done(&self, scope: &mut TaskScope, outcome: &Outcome) -> Result<bool, Fault> {
        if outcome.is_final || self.task.until.is_empty() {
            return Ok(outcome.is_final || !outcome.failed);
        }
        scope.record_attempt(outcome);
        all_hold(scope.templar(), &self.task.until)
            .map_err(|error| Fault::during("An 'until' expression failed", error))
    }

    /// Running out of retries is a failure, unless `failed_when` has said otherwise.
    fn give_up(&self, mut outcome: Outcome, retries: i64) -> Outcome {
        if !outcome.failed && !outcome.values.contains_key("failed_when_result") {
            let place = self.task.until.first().and_then(Value::span).or(self.task.span);
            outcome.error = Some(Diagnostic::error(format!("`until` does not hold after {retries} retries")).at(place));
            outcome.failed = true;
        }
        outcome.with("attempts", retries)
    }
}

/// Fails an outcome for a keyword's sake. A `msg` that the action gave stays.
pub(super) fn overrule(outcome: &mut Outcome, error: Diagnostic) {
    let is_own = |message: &Value| message.is_truthy() && !message.to_string().starts_with("Task failed: ");
    if !outcome.values.get("msg").is_some_and(is_own) {
        outcome.values.insert("msg", format!("Task failed: {} failed: {error}", culprit(outcome)));
    }
    (outcome.failed, outcome.error) = (true, Some(error));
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
