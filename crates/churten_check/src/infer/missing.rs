//! Undefined values, which are a mistake only once something needs them.

use std::rc::Rc;

use churten_template::syntax::Expr;
use churten_value::Text;

use super::{Form, Infer, Inferred, Place, Reach, guard};
use crate::Finding;
use crate::rules::missing_attribute::{self, Absence};

/// A name that leads nowhere.
#[derive(Clone, Debug)]
pub(crate) struct Missing {
    /// Such as `server.port`, for a condition to vouch for.
    path: String,
    reach: Reach,
    fault: Fault,
}

#[derive(Clone, Debug)]
pub(super) enum Fault {
    /// Whether this is worth a finding depends on the rest of the project. `host` is one that is sure to lack it.
    Variable {
        name: &'static str,
        place: Place,
        host: Option<Text>,
    },
    Member(Absence),
    /// It is reported unless the place is not reached.
    Found(Finding),
    Excused,
}

impl Infer<'_> {
    /// The value of `expr`, which is undefined.
    pub(super) fn missing(&self, expr: &Expr, fault: Fault) -> Inferred {
        let missing = Missing { path: guard::path(expr).unwrap_or_default(), reach: self.guard.reach, fault };
        Form::Undefined(Rc::new(missing)).into()
    }

    /// Notes that `value` is needed, which fails if it is undefined.
    pub(super) fn used(&mut self, value: Inferred) -> Inferred {
        let Form::Undefined(missing) = &value.form else { return value };
        self.trip(missing);
        Inferred::unknown()
    }

    pub(super) fn trip(&mut self, missing: &Missing) {
        if self.guard.narrowing(&missing.path).is_none() && !self.state.vouched.contains(&missing.path) {
            self.tripped.push(Missing { reach: missing.reach.max(self.guard.reach), ..missing.clone() });
        }
    }

    /// Also says whether an undefined value was needed on the way.
    pub(super) fn forgiving<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = self.tripped.len();
        let value = evaluate(self);
        (value, !self.tripped.split_off(before).is_empty())
    }

    pub(super) fn report_trips(&mut self) {
        for Missing { reach, fault, .. } in std::mem::take(&mut self.tripped).into_iter().filter(|_| !self.is_probe) {
            match fault {
                Fault::Variable { name, place, host } => {
                    self.session.names.borrow_mut().note_undefined(name, place, reach, host)
                }
                Fault::Member(absence) => self.report(missing_attribute::check(&absence, reach)),
                Fault::Found(finding) if reach != Reach::Speculative => self.report(finding),
                Fault::Found(_) | Fault::Excused => {}
            }
        }
    }
}
