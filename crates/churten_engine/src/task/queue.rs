//! The one way by which modules reach a host. A lone task is a queue of one step, and a loop's items a longer one.

use std::collections::VecDeque;
use std::time::Instant;

use churten_actions::{Failure, Request, Task};
use churten_protocol::{Answer, Batch, Step, Stop};
use churten_transport::{Connection, Error};
use churten_value::Map;

use super::context::Context;
use super::early::{self, LookAhead};
use super::{Job, module};

/// The bytes of steps after which a batch is sent, however many are left.
pub(super) const MAX_BATCH_BYTES: usize = 4 << 20;

/// How many steps are prepared at once. It shrinks to twice what the last batch got done when that was cut short, so
/// that the work that is thrown away stays in proportion to the work that counts.
#[derive(Clone, Copy)]
pub(super) struct Window(usize);

impl Default for Window {
    fn default() -> Self {
        Self(usize::MAX)
    }
}

impl Window {
    pub fn size(self) -> usize {
        self.0
    }

    pub fn adjust(&mut self, finished: usize, was_cut_short: bool) {
        let base = if was_cut_short { finished.max(1) } else { self.0 };
        self.0 = base.saturating_mul(2);
    }
}

/// Runs `steps` in order until `stop`, and hands each answer over as it comes. There is at least one.
///
/// A step that was sent early has its answer already. The others go to the host in one batch, and with them the early
/// steps of the tasks that follow.
pub(super) fn send(
    job: &Job,
    connection: &Connection,
    steps: Vec<Step>,
    mut stop: Stop,
    look_ahead: LookAhead,
    each: &mut dyn FnMut(Answer),
) -> Result<(), Error> {
    let (agents, early_answers) = (&job.run.agents, &job.run.early_answers);
    let mut steps = VecDeque::from(steps);
    while let Some(mut answer) = steps.front().and_then(|step| early_answers.take(job.host, connection, step)) {
        steps.pop_front();
        if let Answer::Native(result) = &mut answer
            && let Some(entry) = result.log_entry.take()
        {
            agents.log(connection, entry)?;
        }
        let is_last = steps.is_empty() || stop.comes_after(&answer);
        each(answer);
        if is_last {
            return Ok(());
        }
    }

    let mut unanswered = steps.len();
    let mut early = early::steps_after(job, connection, steps.back(), look_ahead)?;
    steps.extend(early.take_steps());
    stop.early_steps_at_change = job.has_company;
    let sent = agents.run(connection, Batch { steps: steps.into(), stop, forecast: None }, &mut |answer| {
        if unanswered == 0 {
            return early.add_answer(answer);
        }
        unanswered -= 1;
        if answer.may_be_change() {
            early_answers.note_change();
            early.note_own_change();
        }
        each(answer);
    });
    match sent {
        Ok(()) => early_answers.keep(job.host, connection, early),
        Err(_) => early_answers.note_change(),
    }
    // If only early steps were lost, the next task finds out for itself.
    if unanswered == 0 { Ok(()) } else { sent }
}

pub(super) fn send_one(context: &Context, step: Step, look_ahead: LookAhead) -> Result<Answer, Error> {
    let connection = context.connection().map_err(|failure| Error::Failed(failure.to_string()))?;
    let (is_python, started) = (matches!(step, Step::Python(_)), Instant::now());
    let mut last = None;
    send(context.job, connection, vec![step], Stop::default(), look_ahead, &mut |answer| last = Some(answer))?;
    if is_python {
        context.add_python_duration(started.elapsed());
    }
    last.ok_or_else(|| Error::Failed("the host has not answered".into()))
}

/// See [`Task::run_in_a_row`].
pub(super) fn run_in_a_row(context: &Context, requests: Vec<Request>) -> Result<Vec<Map>, Failure> {
    let mut requests = VecDeque::from(requests);
    let takes_batches = requests.len() > 1 && context.job.run.agents.takes_batches(context.connection()?)?;
    let mut window = Window::default();
    let mut results: Vec<Map> = Vec::new();
    while !requests.is_empty() && !results.last().is_some_and(|last| last.is_true("failed")) {
        let step_of = |request: &Request| module::Call::new(context, &request.module).ok()?.step().ok()?;
        let steps: Vec<_> =
            requests.iter().take(if takes_batches { window.size() } else { 0 }).map_while(step_of).collect();
        let (sent, mut answers) = (steps.len(), Vec::new());
        if sent == 0 {
            results.extend(requests.pop_front().map(|request| request.carry_out(context)).transpose()?);
            continue;
        }
        let stop = Stop { at_failure: true, ..Stop::default() };
        send(context.job, context.connection()?, steps, stop, LookAhead::No, &mut |answer| answers.push(answer))?;
        window.adjust(answers.len(), answers.len() < sent);
        for (answer, request) in answers.into_iter().zip(std::iter::from_fn(|| requests.pop_front())) {
            let reply = module::Call::new(context, &request.module)?.read(Some(Ok(answer)))?;
            results.push(request.finish(context, reply)?);
        }
    }
    Ok(results)
}
