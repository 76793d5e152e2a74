//! The `for` loops of templates.

use churten_template::syntax::{For, Statement, Target};

use super::{Infer, Inferred, MOST_ITEMS, MOST_STEPS, Reach};
use crate::rules::loop_input;

impl Infer<'_> {
    pub(super) fn for_loop(&mut self, each: &For) {
        let iterated = self.strict(&each.items);
        let items = self.rounds(each, &iterated);
        if self.has_firm_type(&iterated) {
            let operand = self.operand(&iterated, &each.items);
            self.report(loop_input::in_template(&operand));
            if let Target::Unpack { targets, .. } = &each.target {
                self.report(items.first().and_then(|item| loop_input::unpacked(&operand, item, targets.len())));
            }
        }
        self.under(&each.items, self.decide(&iterated), |this| {
            items.into_iter().for_each(|item| this.round(each, item));
        });
        self.at_most(Reach::Speculative, |this| this.scoped(&each.otherwise, |_| {}));
    }

    /// The items to go through the body with: each if that is sure and cheap, or else one that stands for them all.
    fn rounds(&mut self, each: &For, iterated: &Inferred) -> Vec<Inferred> {
        if each.recursive {
            return vec![Inferred::unknown()];
        }
        let is_worthwhile = !iterated.is_assumed && self.steps < MOST_STEPS / 10 && !may_leave(&each.body);
        let all = is_worthwhile.then(|| self.iteration(iterated)).flatten();
        let all = all.filter(|all| (1..=MOST_ITEMS).contains(&all.len()) && !all.iter().any(Inferred::is_undefined));
        all.unwrap_or_else(|| vec![self.any_item(iterated)])
    }

    fn round(&mut self, each: &For, item: Inferred) {
        let (reach, narrowed) = (self.guard.reach, self.guard.narrowed.len());
        self.scoped(&each.body, |this| {
            this.frame.locals.push(("loop", Inferred::unknown()));
            this.assign(&each.target, item);
            if let Some(condition) = &each.condition {
                let switch = this.switch(condition, None);
                this.guard.assume(condition, this.decide(&switch));
            }
            if may_leave(&each.body) {
                this.guard.reach = this.guard.reach.max(Reach::Conditional);
            }
        });
        self.guard.narrowed.truncate(narrowed);
        self.guard.reach = reach;
    }
}

fn may_leave(body: &[Statement]) -> bool {
    body.iter().any(|statement| match statement {
        Statement::If { branches, otherwise } => {
            branches.iter().any(|(_, body)| may_leave(body)) || may_leave(otherwise)
        }
        other => matches!(other, Statement::Break | Statement::Continue),
    })
}
