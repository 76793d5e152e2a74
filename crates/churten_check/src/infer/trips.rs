//! The undefined values that an evaluation has needed.
//!
//! An undefined value is no mistake until something needs it. That *trips*, and a trip is reported only if no
//! `default` or `is defined` around it forgives it.

use std::rc::Rc;

use churten_source::Severity;
use churten_template::syntax::Expr;

use super::evaluator::Infer;
use crate::model::guard::{self, Reach};
use crate::model::inferred::{Fault, Form, Inferred, Missing};
use crate::rules::missing_attribute;

impl Infer<'_> {
    /// The value of `expr`, which is undefined.
    pub(super) fn missing(&self, expr: &Expr, fault: Fault) -> Inferred {
        let missing = Missing {
            path: guard::path(expr).unwrap_or_default(),
            reach: self.guard.reach,
            fault,
            stand_in: Inferred::unknown(),
        };
        Form::Undefined(Rc::new(missing)).into()
    }

    /// Notes that `value` is needed, which fails if it is undefined.
    pub(super) fn used(&mut self, value: Inferred) -> Inferred {
        let Form::Undefined(missing) = &value.form else { return value };
        self.trip(missing);
        self.used(missing.stand_in.clone())
    }

    pub(super) fn trip(&mut self, missing: &Missing) {
        if self.guard.narrowing(&missing.path).is_none() && !self.state.vouched.contains(&missing.path) {
            self.tripped.push(Missing { reach: missing.reach.max(self.guard.reach), ..missing.clone() });
        }
    }

    /// Also says whether an undefined value was needed on the way.
    pub(super) fn forgiving<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let (value, tripped) = self.catching(evaluate);
        (value, !tripped.is_empty())
    }

    /// Also gives what `evaluate` has tripped over, which is then not reported.
    pub(super) fn catching<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> (T, Vec<Missing>) {
        let before = self.tripped.len();
        let value = evaluate(self);
        (value, self.tripped.split_off(before))
    }

    /// For a place that does without what is undefined, and so hides a misspelt name.
    pub(super) fn noting_slips<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let (value, tripped) = self.catching(evaluate);
        for missing in tripped {
            match missing.fault {
                Fault::Variable { name, place, .. } => {
                    self.session.names.borrow_mut().harmless.insert((place.id(), name), place);
                }
                Fault::Member(absence) if absence.object.is_fact() => {
                    self.report(missing_attribute::behind_guard(&absence, &self.session.mentions));
                }
                _ => {}
            }
        }
        value
    }

    pub(super) fn report_trips(&mut self) {
        for Missing { reach, fault, .. } in std::mem::take(&mut self.tripped).into_iter().filter(|_| !self.is_probe) {
            match fault {
                Fault::Variable { name, place, lack } => {
                    self.missed.push((name, place.clone()));
                    self.session.names.borrow_mut().note_undefined(name, place, reach, lack)
                }
                Fault::Member(absence) => {
                    let mut finding = missing_attribute::check(&absence, reach, &self.session.mentions);
                    if let Some(finding) = finding.as_mut().filter(|_| self.only_shows) {
                        finding.diagnostic.severity = Severity::Warning;
                    }
                    self.report(finding)
                }
                Fault::Found(finding) if reach != Reach::Speculative => self.report(finding),
                Fault::Written(finding) => self.report(finding),
                Fault::Found(_) | Fault::Excused => {}
            }
        }
    }
}
