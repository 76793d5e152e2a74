//! What a task's action is.

use std::rc::Rc;

use churten_loader::PluginKind;
use churten_params::Param;
use churten_playbook::{Action, ModuleCall, RAW_PARAMS, Register, Task, builtin_name};
use churten_value::{Type, Value};

use super::{keywords, loops};
use crate::infer::evaluator::Infer;
use crate::infer::{conditions, plugins, python};
use crate::model::gaps::Gap;
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;
use crate::model::modules::interface::{Interface, loop_result};
use crate::model::moved;
use crate::model::origin::{Maker, Origin, Registration};
use crate::model::session::Session;
use crate::rules::{invalid_playbook, unknown_module};

pub(super) struct Module {
    /// The short name of a builtin; empty for anything else.
    pub builtin: &'static str,
    pub resolved_name: String,
    pub interface: Rc<Interface>,
}

impl Module {
    /// A name that means nothing is reported.
    pub fn of(session: &Session, task: &Task) -> Self {
        let module = Self::named(session, task);
        let is_left_running = keywords::is_async(task) && task.poll.as_ref().and_then(Value::as_int) == Some(0);
        if is_left_running { Self { interface: Rc::new(module.interface.left_running()), ..module } } else { module }
    }

    fn named(session: &Session, task: &Task) -> Self {
        let name = &task.action_name;
        if !matches!(task.action, Action::Module(_))
            || name.is_template()
            || (builtin_name(name) == "include" && session.target.has_bare_include())
        {
            return Self::unknown();
        }
        match session.loader.find_action(name, &task.collections) {
            Ok(Some(action)) => {
                let (builtin, interface) = (action.builtin().unwrap_or_default(), session.modules.interface(&action));
                // The project, or a collection in force, may have a `user` or a `group` of its own.
                let has_namesake = || {
                    (!builtin.is_empty() && session.mentions.has_plugin_file(name))
                        || (!task.collections.is_empty() && may_be_elsewhere(session, task))
                };
                if !name.contains('.') && is_meant_for_another(task, &interface) && has_namesake() {
                    return Self::unknown();
                }
                if builtin == "import_playbook" {
                    session.report(invalid_playbook::playbook_among_tasks(name.span()));
                    return Self::unknown();
                }
                python::note_action(session, task, &action);
                return Self { builtin, resolved_name: action.name().to_owned(), interface };
            }
            Ok(None) if may_be_elsewhere(session, task) => {
                let full_name =
                    session.loader.final_name(PluginKind::Module, name).unwrap_or_else(|_| name.to_string());
                return Self {
                    builtin: "",
                    interface: session.modules.of_missing(&full_name),
                    resolved_name: full_name,
                };
            }
            Ok(None) if session.mentions.has_plugin_file(name) => {
                session.note_gap(Gap::Plugin, name.to_string());
            }
            Ok(None) => {
                let mut error = session.loader.unknown_action(name).at(name.span());
                let short = name.trim_start_matches("ansible.legacy.");
                let moved = moved_in_other_number(session, short).filter(|_| error.help.is_none());
                let lacks_role = !session.required_roles().is_empty() || session.gaps.borrow().has(Gap::Role);
                // A role that is not installed may bring a `bf_assert`, but hardly an `asert`.
                let is_typo = error.help.is_some() && !(lacks_role && has_prefix_on_builtin(short));
                let is_stranger = !short.contains('.') && !is_typo;
                if is_stranger && moved.is_none() && (name.starts_with("zuul_") || lacks_role) {
                    session.note_gap(Gap::Module, name.to_string());
                } else {
                    error.help = error.help.take().or(moved.map(|meant| format!("did you mean `{meant}`?")));
                    session.report(unknown_module::finding(error, short, is_stranger));
                }
            }
            Err(removed) => session.report(unknown_module::finding(removed.at(name.span()), name, false)),
        }
        Self::unknown()
    }

    fn unknown() -> Self {
        Self { builtin: "", resolved_name: String::new(), interface: Rc::new(Interface::unknown()) }
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.interface.spec.as_ref()?.param(name)
    }

    /// The result of one call, in which a loop's item has the type `item`.
    fn result(&self, task: &Task, item: Type) -> Type {
        let (name, index) = loops::names(task);
        let of_loop = [(name, item)].into_iter().chain(index.map(|index| (index, Type::Int)));
        self.interface.result(of_loop.filter(|_| task.looping.is_some()).collect())
    }

    pub(super) fn registration(&self, task: &Task) -> Registration {
        let (module, interface) = (builtin_name(&task.action_name).into(), self.interface.clone());
        let is_asked_for_content = |call: &ModuleCall| {
            ["return_content", RAW_PARAMS].iter().any(|name| call.args.contains_key(name))
                || call.args_template.is_some()
                || task.keywords.defaults_for(&self.resolved_name).next().is_some()
        };
        let lacks_content =
            self.builtin == "uri" && matches!(&task.action, Action::Module(call) if !is_asked_for_content(call));
        Registration { module, interface, lacks_content, ..Registration::default() }
    }

    /// What later tasks find.
    pub(super) fn registered(&self, task: &Task, register: &Register, item: Type, of_task: Registration) -> Inferred {
        let (one, has_loop) = (self.result(task, item), task.looping.is_some());
        stored(register, if has_loop { loop_result(one) } else { one }, Registration { has_loop, ..of_task })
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
            conditions::require(infer, conditions, task.span);
            infer.guard = before;
        }
        // The next item sees this one's result, or none.
        task.register.iter().for_each(|register| infer.bind(register.name.clone(), Inferred::unknown()));
    }
}

/// One parameter that the module lacks is a slip, but several are another module's.
fn is_meant_for_another(task: &Task, interface: &Interface) -> bool {
    let (Action::Module(call), Some(spec)) = (&task.action, &interface.spec) else { return false };
    call.args.names().filter(|name| spec.param(name).is_none()).count() > 1
}

fn may_be_elsewhere(session: &Session, task: &Task) -> bool {
    let name = &task.action_name;
    let listed = task.collections.iter().filter(|_| !name.contains('.'));
    let mut names = listed.map(|collection| format!("{collection}.{name}")).chain([name.to_string()]);
    names.any(|name| plugins::may_be_installed_elsewhere(session, PluginKind::Module, &name))
}

fn stored(register: &Register, of: Type, registration: Registration) -> Inferred {
    if register.expression.is_some() {
        return Inferred::unknown();
    }
    let origin = Origin { name: register.name.clone(), span: register.name.span(), maker: Maker::Task(registration) };
    Inferred { origin: Some(Rc::new(origin)), ..of.into() }
}

fn has_prefix_on_builtin(name: &str) -> bool {
    name.split_once('_').is_some_and(|(_, rest)| PluginKind::Module.builtin_names().contains(&rest))
}

/// `authorized_key` for `authorized_keys`: a module that has moved to a collection, which need not be installed.
fn moved_in_other_number(session: &Session, name: &str) -> Option<String> {
    let other = name.strip_suffix('s').map_or_else(|| format!("{name}s"), str::to_owned);
    let is_redirected = session.loader.final_name(PluginKind::Module, &other).is_ok_and(|target| target != other);
    (is_redirected || moved::is_listed_module(&other)).then_some(other)
}
