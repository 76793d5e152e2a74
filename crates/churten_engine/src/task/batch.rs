//! Sending the items of a loop to their host together, so that the loop costs one round trip.
//!
//! Ansible renders an item, runs it and judges it before it looks at the next. Here the items after the first are
//! rendered before their turn, on [trial](churten_template::Recorder::trial), and an item joins the batch only if its
//! effects show that nothing before it can make a difference to it. One that reads the controller's files is the
//! exception: it joins on condition that no earlier item changes anything, and the agent stops at the first that may.
//! The agent also stops after an item that returns facts. Whatever was rendered beyond the stop is thrown away.
//!
//! An item is judged while the host runs the next, so `changed_when` and its like must be pure too; see `possible_effects.rs`.

use std::collections::VecDeque;
use std::time::Instant;

use churten_actions::{Failure, Progress, Task};
use churten_protocol::{Answer, Step, Stop};
use churten_source::notices;
use churten_template::Effect;
use churten_transport::{Connection, Error};

use super::backend::Backend;
use super::context::Context;
use super::early::LookAhead;
use super::prepare::{self, Prepared, PreparedItem, PreparedTask};
use super::queue::{self, MAX_BATCH_BYTES};
use super::{Item, Job, Outcome, TaskScope, evaluate, module, possible_effects};

/// What an item asks of the host.
enum Requests {
    None,
    One(Box<Step>),
    /// Several, or a decision between them.
    Many,
}

/// Items that are prepared, and their steps.
struct ItemBatch<'a> {
    job: &'a Job<'a>,
    /// Each with whether it has a step.
    items: VecDeque<(PreparedItem, bool)>,
    steps: Vec<Step>,
    stop: Stop,
    bytes: usize,
    /// Whether an item could not come along.
    is_cut_short: bool,
}

type OnItemDone<'a> = dyn FnMut(&mut TaskScope, Outcome) + 'a;

/// Runs `first`, and as many of `rest` as can go with it. `look_ahead` holds if all can. Says whether any of them was
/// rendered in vain.
pub(super) fn run_together(
    job: &Job,
    scope: &mut TaskScope,
    first: Item,
    rest: impl Iterator<Item = Item>,
    mut look_ahead: LookAhead,
    done: &mut OnItemDone,
) -> bool {
    let mut first = prepare::item(job, scope, Some(first), None);
    let mut connection = None;
    let requests = start(job, scope, &mut first, |context| {
        connection = Some(context.connect(context.connection()?.settings().clone()));
        Ok(job.run.agents.takes_batches(context.connection()?)?)
    });
    let (Requests::One(step), Some(connection)) = (requests, connection) else {
        let outcome = evaluate::item(job, scope, first, LookAhead::No);
        done(scope, outcome);
        return false;
    };
    let mut batch = ItemBatch {
        job,
        items: VecDeque::new(),
        steps: Vec::new(),
        stop: Stop::default(),
        bytes: 0,
        is_cut_short: false,
    };
    batch.push(first, Some(*step));
    for item in rest {
        let is_full = batch.bytes > MAX_BATCH_BYTES;
        if is_full || !batch.try_to_add(scope, &connection, item) {
            batch.is_cut_short = !is_full;
            look_ahead = LookAhead::No;
            break;
        }
    }
    batch.send(scope, &connection, look_ahead, done)
}

/// Takes the item's action as far as its request, provided that its connection `can_join` the batch.
fn start(
    job: &Job,
    scope: &TaskScope,
    item: &mut PreparedItem,
    can_join: impl FnOnce(&Context) -> Result<bool, Failure>,
) -> Requests {
    let Ok(Prepared::Task(prepared)) = &mut item.prepared else { return Requests::None };
    let may_be_retried = prepared.may_be_retried();
    if prepared.is_watched() || !Backend::named_by(&prepared.action).is_stepwise() {
        return Requests::Many;
    }
    if may_be_retried && !possible_effects::retries_only_failures(job.task) {
        return Requests::Many;
    }
    let started = Instant::now();
    let context = Context::new(job, scope, prepared.call.clone());
    let (requests, raised) =
        notices::capture(|| if can_join(&context)? { start_work(&context, prepared) } else { Ok(Requests::Many) });
    item.notices.extend(raised);
    item.duration += started.elapsed();
    match requests {
        // Another attempt may get further.
        Ok(Requests::None) if may_be_retried => Requests::Many,
        Ok(requests) => requests,
        Err(failure) => {
            prepared.progress = Some(Err(failure));
            if may_be_retried { Requests::Many } else { Requests::None }
        }
    }
}

fn start_work(context: &Context, prepared: &mut PreparedTask) -> Result<Requests, Failure> {
    let progress = Backend::choose(context, &prepared.action)?.start(context, &prepared.action)?;
    let requests = match &progress {
        Some(Progress::Done(_)) => Requests::None,
        Some(Progress::Request(request)) if !request.changes_controller => {
            match module::Call::new(context, &request.module)?.step()? {
                // Only the controller can be sure whether a Python module has failed.
                Some(Step::Python(_)) if prepared.may_be_retried() => Requests::Many,
                Some(step) => Requests::One(step.into()),
                None => Requests::Many,
            }
        }
        _ => Requests::Many,
    };
    prepared.progress = progress.map(Ok);
    Ok(requests)
}

impl ItemBatch<'_> {
    fn push(&mut self, item: PreparedItem, step: Option<Step>) {
        self.stop.at_failure |= matches!(&item.prepared, Ok(Prepared::Task(prepared)) if prepared.may_be_retried());
        self.items.push_back((item, step.is_some()));
        self.bytes += step.as_ref().map_or(0, Step::size);
        self.steps.extend(step);
    }

    fn try_to_add(&mut self, scope: &mut TaskScope, connection: &Connection, item: Item) -> bool {
        let trial = scope.effects().clone().trial(|| {
            let mut item = prepare::item(self.job, scope, Some(item), None);
            let requests = start(self.job, scope, &mut item, |context| Ok(connection.is_like(context.connection()?)));
            (item, requests)
        });
        let Some(((item, requests), effects)) = trial else { return false };
        let step = match requests {
            Requests::None => None,
            Requests::One(step) => Some(*step),
            Requests::Many => return false,
        };
        if !effects.has_only(&[Effect::Varies, Effect::ReadsFile]) {
            return false;
        }
        self.stop.at_change |= effects.has(Effect::ReadsFile);
        self.push(item, step);
        true
    }

    /// Says whether any item was left over.
    fn send(
        self,
        scope: &mut TaskScope,
        connection: &Connection,
        look_ahead: LookAhead,
        done: &mut OnItemDone,
    ) -> bool {
        let Self { job, mut items, steps, stop, is_cut_short, .. } = self;
        let mut unanswered = steps.len();
        let mut has_stopped = false;
        let mut waiting_since = Instant::now();
        // Finishes the items up to and including the next that has a step.
        let mut advance = |mut answer: Option<Result<Answer, Error>>| {
            while let Some((mut item, has_step)) = items.pop_front() {
                if let (true, Ok(Prepared::Task(prepared))) = (has_step, &mut item.prepared) {
                    item.duration += waiting_since.elapsed();
                    prepared.answer = answer.take().map(|answer| (answer, waiting_since.elapsed()));
                }
                // Other items have been prepared since.
                item.item.iter().for_each(|item| scope.add(&item.variables));
                scope.set_delegate(item.delegate.clone());
                let mut outcome = evaluate::item(job, scope, item, LookAhead::No);
                outcome.waits = outcome.waits + connection.take_waits();
                done(scope, outcome);
                if has_step {
                    break;
                }
            }
            waiting_since = Instant::now();
        };
        let sent = queue::send(job, connection, steps, stop, look_ahead, &mut |answer| {
            unanswered -= 1;
            has_stopped = unanswered == 0 && stop.comes_after(&answer);
            advance(Some(Ok(answer)));
        });
        match sent {
            Ok(()) if unanswered == 0 && !has_stopped => {
                advance(None);
                return is_cut_short;
            }
            Ok(()) => {}
            // Any of them may have run, so none is sent again.
            Err(lost @ Error::Unreachable(_)) => (0..unanswered).for_each(|_| advance(Some(Err(lost.clone())))),
            Err(error) => advance(Some(Err(error))),
        }
        true
    }
}
