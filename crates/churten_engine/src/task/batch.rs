//! Sending the items of a loop to their host together, so that the loop costs one round trip.
//!
//! Ansible renders an item, runs it and judges it before it looks at the next. Here the items after the first are
//! rendered before their turn, on [trial](churten_template::Recorder::trial), and an item joins the batch only if its
//! effects show that nothing before it can make a difference to it. One that reads the controller's files is the
//! exception: it joins on condition that no earlier item changes anything, and the agent stops at the first that does.
//! The agent also stops after an item that returns facts. Whatever was rendered beyond the stop is thrown away.
//!
//! An item is judged while the host runs the next, so `changed_when` and its like must be pure too; see `possible_effects.rs`.

use std::collections::VecDeque;
use std::time::Instant;

use churten_actions::{Failure, Planned, Task};
use churten_source::notices;
use churten_template::Effect;
use churten_transport::{Answer, Connection, Error, Step, Stop};

use super::context::Context;
use super::item::{Due, Ready};
use super::{Item, Job, Outcome, TaskScope, possible_effects};

/// The bytes of requests after which a batch is sent, however many items are left.
const MAX_BATCH_BYTES: usize = 4 << 20;

/// How many items are made ready at once. It shrinks to twice what the last batch got done when that was cut short,
/// so that the work that is thrown away stays in proportion to the work that counts.
pub(super) struct Window(usize);

impl Window {
    pub fn new() -> Self {
        Self(usize::MAX)
    }

    pub fn size(&self) -> usize {
        self.0
    }

    pub fn adjust(&mut self, finished: usize, was_cut_short: bool) {
        let base = if was_cut_short { finished.max(1) } else { self.0 };
        self.0 = base.saturating_mul(2);
    }
}

/// What an item needs of the host.
enum Need {
    Nothing,
    OneStep(Box<Step>),
    /// Several requests, or a decision between them.
    More,
}

#[derive(Default)]
struct Queue {
    items: VecDeque<QueuedItem>,
    steps: Vec<Step>,
    stop: Stop,
    bytes: usize,
    /// Whether a step may change something without saying so.
    may_hide_change: bool,
    /// Whether an item could not come along.
    is_cut_short: bool,
}

struct QueuedItem {
    ready: Ready,
    has_step: bool,
}

type OnItemDone<'a> = dyn FnMut(&mut TaskScope, Outcome) + 'a;

impl Job<'_> {
    /// Runs `first`, and as many of `rest` as can go with it. Says whether any of those was rendered in vain.
    pub(super) fn run_together(
        &self,
        scope: &mut TaskScope,
        first: Item,
        rest: impl Iterator<Item = Item>,
        done: &mut OnItemDone,
    ) -> bool {
        let mut first = self.prepare(scope, Some(first), None);
        let mut connection = None;
        let need = self.need(scope, &mut first, |context| {
            connection = Some(context.connect(context.connection()?.settings().clone()));
            Ok(context.connection()?.takes_batches()?)
        });
        let (Need::OneStep(step), Some(connection)) = (need, connection) else {
            let outcome = self.carry_out(scope, first);
            done(scope, outcome);
            return false;
        };
        let mut queue = Queue::default();
        queue.push(first, Some(*step));
        for item in rest {
            if queue.bytes > MAX_BATCH_BYTES {
                break;
            }
            if !self.try_to_queue(scope, &connection, item, &mut queue) {
                queue.is_cut_short = true;
                break;
            }
        }
        self.send(scope, &connection, queue, done)
    }

    fn try_to_queue(&self, scope: &mut TaskScope, connection: &Connection, item: Item, queue: &mut Queue) -> bool {
        let trial = scope.effects().clone().trial(|| {
            let mut ready = self.prepare(scope, Some(item), None);
            let need = self.need(scope, &mut ready, |context| Ok(connection.is_like(context.connection()?)));
            (ready, need)
        });
        let Some(((ready, need), effects)) = trial else { return false };
        let step = match need {
            Need::Nothing => None,
            Need::OneStep(step) => Some(*step),
            Need::More => return false,
        };
        if !effects.has_only(&[Effect::Varies, Effect::ReadsFile]) {
            return false;
        }
        if effects.has(Effect::ReadsFile) {
            if queue.may_hide_change {
                return false;
            }
            queue.stop.at_change = true;
        }
        queue.push(ready, step);
        true
    }

    /// Takes the item's action as far as its request, provided that its connection `can_join` the batch.
    fn need(
        &self,
        scope: &TaskScope,
        ready: &mut Ready,
        can_join: impl FnOnce(&Context) -> Result<bool, Failure>,
    ) -> Need {
        let Ok(Due::Action(work)) = &mut ready.due else { return Need::Nothing };
        let may_be_retried = work.may_be_retried();
        if work.is_watched() || !Context::can_plan(&work.action) {
            return Need::More;
        }
        if may_be_retried && !possible_effects::retries_only_failures(self.task) {
            return Need::More;
        }
        let started = Instant::now();
        let context = Context::new(self, scope, work.call.clone());
        let (need, raised) = notices::capture(|| {
            if !can_join(&context)? || context.is_left_to_python(&work.action)? {
                return Ok(Need::More);
            }
            work.planned = context.plan(&work.action)?.map(Ok);
            let step = match &work.planned {
                Some(Ok(Planned::Module(plan))) if !plan.changes_controller => context.step_of_plan(plan),
                Some(Ok(Planned::Done(_))) => return Ok(Need::Nothing),
                Some(_) => None,
                None => context.step_of_module(&work.action),
            };
            Ok(match step {
                None => Need::More,
                // The host cannot tell whether a Python module has failed.
                Some(Step::Python(_)) if may_be_retried => Need::More,
                Some(step) => Need::OneStep(step.into()),
            })
        });
        ready.notices.extend(raised);
        ready.duration += started.elapsed();
        let need = need.unwrap_or_else(|failure| {
            work.planned = Some(Err(failure));
            Need::Nothing
        });
        // Another attempt may get further.
        if may_be_retried && matches!(need, Need::Nothing) { Need::More } else { need }
    }

    /// Says whether any item was left over.
    fn send(&self, scope: &mut TaskScope, connection: &Connection, queue: Queue, done: &mut OnItemDone) -> bool {
        let Queue { mut items, steps, stop, is_cut_short, .. } = queue;
        let mut unanswered = steps.len();
        let mut has_stopped = false;
        let mut waiting_since = Instant::now();
        // Finishes the items up to and including the next that has a step.
        let mut advance = |mut answer: Option<Result<Answer, Error>>| {
            while let Some(QueuedItem { mut ready, has_step }) = items.pop_front() {
                if has_step {
                    ready.answer(answer.take(), waiting_since.elapsed());
                }
                let outcome = self.carry_out(scope, ready);
                done(scope, outcome);
                if has_step {
                    break;
                }
            }
            waiting_since = Instant::now();
        };
        let sent = connection.run_batch(steps, stop, |answer| {
            unanswered -= 1;
            has_stopped = stop.comes_after(&answer);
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
            Err(_) if unanswered == 0 => {}
            Err(Error::NoAgent(_)) => advance(None),
            Err(error) => advance(Some(Err(error))),
        }
        true
    }
}

impl Queue {
    fn push(&mut self, ready: Ready, step: Option<Step>) {
        self.stop.at_failure |= matches!(&ready.due, Ok(Due::Action(work)) if work.may_be_retried());
        self.items.push_back(QueuedItem { ready, has_step: step.is_some() });
        if let Some(step) = step {
            self.bytes += step.size();
            self.may_hide_change |= !step.reports_every_change();
            self.steps.push(step);
        }
    }
}
