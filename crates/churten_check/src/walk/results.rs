//! What `register` stores.

use std::rc::Rc;

use churten_playbook::{Register, Task, builtin_name};
use churten_value::{Type, Value};

use super::loops;
use super::module::Module;
use crate::infer::{Infer, Inferred, Maker, Origin, Reach, Registration};
use crate::modules::loop_result;

impl Module {
    /// The result of one call, in which a loop's item has the type `item`.
    fn result(&self, task: &Task, item: Type) -> Type {
        let (name, index) = loops::names(task);
        let of_loop = [(name, item)].into_iter().chain(index.map(|index| (index, Type::Int)));
        self.interface.result(of_loop.filter(|_| task.looping.is_some()).collect())
    }

    fn registration(&self, task: &Task) -> Registration {
        let (module, interface) = (builtin_name(&task.action_name).into(), self.interface.clone());
        Registration { module, interface, has_loop: false, conditions: Vec::new(), is_skipped: false }
    }

    /// What later tasks find. `conditions` and `is_skipped` are those of [`Registration`].
    pub(super) fn registered(
        &self,
        task: &Task,
        register: &Register,
        item: Type,
        conditions: Vec<Value>,
        is_skipped: bool,
    ) -> Inferred {
        let (one, has_loop) = (self.result(task, item), task.looping.is_some());
        let registration = Registration { has_loop, conditions, is_skipped, ..self.registration(task) };
        stored(register, if has_loop { loop_result(one) } else { one }, registration)
    }

    /// Checks the conditions that see the result of one call.
    pub(super) fn check_result_conditions(&self, infer: &mut Infer, task: &Task) {
        let all = [&task.changed_when, &task.failed_when, &task.until, &task.loop_control.break_when];
        for conditions in all.into_iter().filter(|conditions| !conditions.is_empty()) {
            for register in &task.register {
                infer.bind(
                    register.name.clone(),
                    stored(register, self.result(task, Type::Any), self.registration(task)),
                );
            }
            let before = infer.guard.clone();
            infer.guard.reach = before.reach.max(Reach::Conditional);
            infer.require(conditions, task.span);
            infer.guard = before;
        }
        // The next item sees this one's result, or none.
        task.register.iter().for_each(|register| infer.bind(register.name.clone(), Inferred::unknown()));
    }
}

fn stored(register: &Register, of: Type, registration: Registration) -> Inferred {
    if register.expression.is_some() {
        return Inferred::unknown();
    }
    let origin = Origin { name: register.name.clone(), span: register.name.span(), maker: Maker::Task(registration) };
    Inferred { origin: Some(Rc::new(origin)), ..of.into() }
}
