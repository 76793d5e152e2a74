//! Sending the items of a loop to their host together, so that the loop costs one round trip.
//!
//! Items after the first are rendered [ahead](churten_template::ahead) of their turn. The batch ends before one that
//! reads an earlier item's result, and the agent ends it after one that returns facts. What was rendered beyond that
//! point is dropped, so no item runs differently than it would alone.
//!
//! `fetch` changes the controller, where templates can look. Its steps change nothing, so each of its items is rendered
//! again in its turn, and takes the answer only if it still asks the same.

use std::collections::VecDeque;
use std::time::Instant;

use churten_actions::{Failure, Planned, Task};
use churten_source::notices;
use churten_template::ahead;
use churten_transport::{Answer, Connection, Error, Step};

use super::context::Context;
use super::item::{Due, Ready};
use super::{Item, Job, Outcome, TaskScope};

/// The bytes of requests after which a batch is sent, however many items are left.
const MOST_BYTES: usize = 4 << 20;

/// After this many batches that could not be sent or ended early, the rest goes one by one.
pub(super) const MOST_HITCHES: usize = 3;

/// What an item needs of the host.
enum Need {
    Nothing,
    OneStep(Box<Step>),
    /// Several requests, or a decision between them.
    More,
}

#[derive(Default)]
struct Gathered {
    items: VecDeque<Waiting>,
    changes_controller: bool,
    /// An item that fails is then tried again before the next one runs.
    stops_at_failure: bool,
    steps: Vec<Step>,
    bytes: usize,
    /// Whether an item could not come along.
    is_cut_short: bool,
}

struct Waiting {
    ready: Ready,
    has_step: bool,
    /// The item and its step, if it must be rendered again.
    tentative: Option<(Item, Option<Step>)>,
}

type Done<'a> = dyn FnMut(&mut TaskScope, Outcome) + 'a;

impl Job<'_> {
    /// Runs `first`, and as many of `rest` as can go with it. Says whether that went without a hitch, since each hitch
    /// wastes the rendering of some items.
    pub(super) fn run_together(
        &self,
        scope: &mut TaskScope,
        first: Item,
        rest: impl Iterator<Item = Item>,
        done: &mut Done,
    ) -> bool {
        let mut first = self.prepare(scope, Some(first), None);
        let mut way = None;
        let need = self.need(scope, &mut first, |context| {
            way = Some(context.connect(context.connection()?.settings().clone()));
            Ok(context.connection()?.takes_batches()?)
        });
        match (need, way) {
            (Need::OneStep(step), Some(connection)) => {
                let mut gathered = Gathered { changes_controller: changes_controller(&first), ..Gathered::default() };
                gathered.add(first, Some(*step), None);
                self.gather(scope, &connection, rest, &mut gathered);
                self.send(scope, &connection, gathered, done)
            }
            (need, _) => {
                let outcome = self.carry_out(scope, first);
                done(scope, outcome);
                matches!(need, Need::Nothing)
            }
        }
    }

    fn gather(&self, scope: &mut TaskScope, way: &Connection, rest: impl Iterator<Item = Item>, into: &mut Gathered) {
        for item in rest {
            let tentative = into.changes_controller.then(|| item.clone());
            match ahead::attempt(|| self.render(scope, way, item)) {
                Some((Need::Nothing, ready)) => into.add(ready, None, tentative),
                Some((Need::OneStep(step), ready)) if changes_controller(&ready) == into.changes_controller => {
                    into.add(ready, Some(*step), tentative);
                }
                _ => return into.is_cut_short = true,
            }
            if into.bytes > MOST_BYTES {
                return;
            }
        }
    }

    fn render(&self, scope: &mut TaskScope, way: &Connection, item: Item) -> (Need, Ready) {
        let mut ready = self.prepare(scope, Some(item), None);
        (self.need(scope, &mut ready, |context| Ok(way.is_like(context.connection()?))), ready)
    }

    /// The item as it stands in its turn, and whether the answer to its step is of use.
    fn in_turn(&self, scope: &mut TaskScope, way: &Connection, waiting: Waiting) -> (Ready, bool) {
        let Some((item, sent)) = waiting.tentative else { return (waiting.ready, waiting.has_step) };
        let (need, ready) = self.render(scope, way, item);
        (ready, matches!((need, sent), (Need::OneStep(step), Some(sent)) if step.is_same_as(&sent)))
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
        if work.is_watched() || (may_be_retried && !self.retries_only_failures()) || !Context::can_plan(&work.action) {
            return Need::More;
        }
        let started = Instant::now();
        let context = Context::new(self, scope, work.call.clone());
        let (need, raised) = notices::capture(|| {
            if !can_join(&context)? {
                return Ok(Need::More);
            }
            work.planned = context.plan(&work.action)?.map(Ok);
            let step = match &work.planned {
                Some(Ok(Planned::Module(plan))) if may_be_retried && plan.changes_controller => None,
                Some(Ok(Planned::Module(plan))) => context.step_of_plan(plan),
                Some(Ok(Planned::Done(_))) => return Ok(Need::Nothing),
                Some(_) => None,
                None => context.step_of_module(&work.action),
            };
            // The host cannot tell whether a Python module has failed.
            let step = step.filter(|step| !may_be_retried || matches!(step, Step::Native(_)));
            Ok(step.map_or(Need::More, |step| Need::OneStep(step.into())))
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

    fn send(&self, scope: &mut TaskScope, connection: &Connection, gathered: Gathered, done: &mut Done) -> bool {
        let Gathered { mut items, steps, is_cut_short, stops_at_failure, .. } = gathered;
        let (mut unanswered, mut was_ended, mut waiting_since) = (steps.len(), false, Instant::now());
        // Finishes the items up to the next that has a step.
        let mut advance = |mut answer: Option<Result<Answer, Error>>| {
            while let Some(waiting) = items.pop_front() {
                let has_step = waiting.has_step;
                let (mut ready, is_answered) = self.in_turn(scope, connection, waiting);
                if is_answered {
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
        let sent = connection.run_batch(steps, stops_at_failure, |answer| {
            (unanswered, was_ended) =
                (unanswered - 1, answer.ends_batch() || (stops_at_failure && answer.may_be_failure()));
            advance(Some(Ok(answer)));
        });
        match sent {
            Ok(()) if unanswered == 0 && !was_ended => {
                advance(None);
                return !is_cut_short;
            }
            Ok(()) => {}
            // Any of them may have run, so none is sent again.
            Err(lost @ Error::Unreachable(_)) => (0..unanswered).for_each(|_| advance(Some(Err(lost.clone())))),
            Err(_) if unanswered == 0 => {}
            Err(Error::NoAgent(_)) => advance(None),
            Err(error) => advance(Some(Err(error))),
        }
        false
    }
}

fn changes_controller(ready: &Ready) -> bool {
    let Ok(Due::Action(work)) = &ready.due else { return false };
    matches!(&work.planned, Some(Ok(Planned::Module(plan))) if plan.changes_controller)
}

impl Gathered {
    fn add(&mut self, ready: Ready, step: Option<Step>, tentative: Option<Item>) {
        let tentative = tentative.map(|item| (item, step.clone()));
        self.stops_at_failure |= matches!(&ready.due, Ok(Due::Action(work)) if work.may_be_retried());
        self.items.push_back(Waiting { ready, has_step: step.is_some(), tentative });
        self.bytes += step.as_ref().map_or(0, Step::size);
        self.steps.extend(step);
    }
}
