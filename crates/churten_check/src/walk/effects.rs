//! What a task leaves for later ones: results, facts and variables.

use std::rc::Rc;

use churten_params::Spec;
use churten_playbook::{Action, Meta, RAW_PARAMS, Register, Task, builtin_name};
use churten_value::{Text, Type, Value};
use churten_vars::Level;

use super::arguments::{self, Argument, Contract, named, promised_type};
use super::includes::Inclusion;
use super::play::Run;
use super::task::{Module, loop_names, runs_once};
use crate::infer::{Form, Guard, Infer, Inferred, Maker, Origin, Reach, Registration};
use crate::modules::{Basis, loop_result, opened};
use crate::rules::missing_parameter;

/// Gathered over the items of a loop.
#[derive(Default)]
pub(super) struct Effects {
    assignments: Vec<(Text, Inferred, Level)>,
    /// What held for the call whose reach was surest.
    guard: Option<Guard>,
    item: Option<Type>,
    vouched: Vec<String>,
    written_files: Vec<String>,
    inclusions: Vec<Inclusion>,
    is_untraceable: bool,
}

impl Effects {
    /// Notes what one call does, and checks the conditions that see its result.
    pub fn gather(&mut self, infer: &mut Infer, task: &Task, module: &Module, args: Vec<Argument>) {
        if self.guard.as_ref().is_none_or(|surest| infer.guard.reach < surest.reach) {
            self.guard = Some(infer.guard.clone());
        }
        let item = task.looping.as_ref().and_then(|_| infer.variable(&loop_names(task).0));
        if let Some(item) = item.as_ref().filter(|_| !task.register.is_empty()).map(|item| item.widened().to_type()) {
            self.item = Some(self.item.take().map_or(item.clone(), |earlier| crate::infer::types::join(earlier, item)));
        }
        match (&task.action, module.builtin) {
            (Action::IncludeTasks(_) | Action::IncludeRole(_), _) | (_, "include_vars") => {
                self.inclusions.push(Inclusion { args: args.clone(), guard: infer.guard.clone(), item });
            }
            (Action::Meta(Meta::EndHost | Meta::EndPlay | Meta::EndRole), _) | (_, "assert" | "fail") => {
                self.vouch(infer, task)
            }
            (_, "set_fact") => self.set_facts(infer, &args),
            (Action::Module(call), "validate_argument_spec") => self.role_arguments(infer, task, &call.args, &args),
            _ => self.written_files.extend(["dest", "path"].iter().filter_map(|key| written_name(task, &args, key))),
        }
        self.is_untraceable |= matches!(&task.action, Action::Module(call) if module.builtin == "set_fact" && call.args_template.is_some());
        self.after_result(infer, task, module);
    }

    fn after_result(&mut self, infer: &mut Infer, task: &Task, module: &Module) {
        for register in &task.register {
            let of = module.interface.result(loop_members(task, Type::Any));
            infer.bind(register.name.clone(), registered(task, register, of, Vec::new(), false, false));
        }
        for conditions in [&task.changed_when, &task.failed_when, &task.until, &task.loop_control.break_when] {
            let before = infer.guard.clone();
            infer.guard.reach = before.reach.max(Reach::Conditional);
            infer.require(conditions, task.span);
            infer.guard = before;
        }
        // The next item sees this one's result, or none.
        task.register.iter().for_each(|register| infer.bind(register.name.clone(), Inferred::unknown()));
    }

    /// What a task that stops the play asks about is in order for the tasks after it.
    fn vouch(&mut self, infer: &mut Infer, task: &Task) {
        let start = infer.guard.narrowed.len();
        infer.vouch(&task.keywords.when);
        if let Action::Module(call) = &task.action {
            infer.vouch(call.args.get("that").map(Value::as_items).unwrap_or_default());
        }
        self.vouched.extend(infer.guard.narrowed.drain(start..).map(|(path, _)| path));
    }

    fn set_facts(&mut self, infer: &mut Infer, args: &[Argument]) {
        for Argument { name, value, span } in args.iter().filter(|argument| argument.name != "cacheable") {
            match infer.attempt(&name.into()).as_str().filter(|_| name != RAW_PARAMS) {
                Some(known) => {
                    let name = Text::from(known).at(name.span());
                    self.assignments.push((name.clone(), value.clone().defined_as(&name, *span), Level::SetFact));
                }
                None => self.is_untraceable = true,
            }
        }
    }

    /// Holds the variables against a role's argument spec, whose types stand in for those that are unknown.
    fn role_arguments(&mut self, infer: &mut Infer, task: &Task, written: &churten_value::Map, args: &[Argument]) {
        let Some(Ok(spec)) = written.get("argument_spec").and_then(Value::as_map).map(Spec::from_options) else {
            return;
        };
        let owner = task.role.as_ref().map_or("validate_argument_spec", |scope| &scope.role.name);
        let contract = Contract { owner, spec: &spec, basis: Basis::Declared, whole: None };
        let provided =
            named(args, "provided_arguments").and_then(|provided| infer.members(&provided.value)).unwrap_or_default();
        let as_argument = |name: Text, value: Inferred| Argument { span: value.written.or(task.span), name, value };
        let provided: Vec<_> = provided.into_iter().map(|(name, value)| as_argument(name.to_text(), value)).collect();
        arguments::against(infer, &provided, contract);
        for param in spec.params.iter().filter(|param| named(&provided, &param.name).is_none()) {
            let name = Text::from(&param.name);
            let span = written.get("argument_spec").and_then(|options| options.as_map()?.key_span(&name));
            infer.session.names.borrow_mut().note_defined(&name, span);
            let is_closed = infer.state.host.is_some() && !infer.state.may_define(&name);
            match infer.variable(&name).map(|value| infer.settled(&value)) {
                Some(value) => arguments::value(infer, &as_argument(name, value), param, contract),
                None if !is_closed => {
                    self.assignments.push((
                        name.clone(),
                        Inferred::from(promised_type(&param.kind)).defined_as(&name, span),
                        Level::Connection,
                    ));
                }
                None if param.required && infer.guard.reach == Reach::Certain => {
                    infer.report(missing_parameter::finding(owner, &name, task.span, true));
                    self.vouched.push(name.to_string());
                }
                None => {}
            }
        }
    }
}

/// The path that an argument names, or the part of it that is no template.
fn written_name(task: &Task, args: &[Argument], key: &str) -> Option<String> {
    let Action::Module(call) = &task.action else { return None };
    named(args, key)?.value.as_str().or(call.args.get_str(key)).map(str::to_owned)
}

fn loop_members(task: &Task, item: Type) -> Vec<(Text, Type)> {
    let (name, index) = loop_names(task);
    task.looping
        .iter()
        .flat_map(|_| [(name.clone(), item.clone())].into_iter().chain(index.clone().map(|index| (index, Type::Int))))
        .collect()
}

fn registered(
    task: &Task,
    register: &Register,
    of: Type,
    conditions: Vec<Value>,
    has_loop: bool,
    is_skipped: bool,
) -> Inferred {
    if register.expression.is_some() {
        return Inferred::unknown();
    }
    let registration =
        Registration { module: builtin_name(&task.action_name).into(), has_loop, conditions, is_skipped };
    let origin = Origin { name: register.name.clone(), span: register.name.span(), maker: Maker::Task(registration) };
    Inferred { origin: Some(Rc::new(origin)), ..Form::Typed(of).into() }
}

impl Run<'_, '_> {
    pub(super) fn apply(&mut self, task: &Task, module: &Module, effects: Effects) {
        let guard = effects.guard.unwrap_or_default();
        let around = self.state.guard.clone();
        let always_runs =
            guard.reach == around.reach && guard.conditions.len() == around.conditions.len() && task.looping.is_none();
        let is_skipped = guard.reach == Reach::Speculative
            && !runs_once(task)
            && around.reach == Reach::Certain
            && self.state.sure_from == Level::Connection
            && task.looping.is_none();
        for (name, value, level) in effects.assignments {
            self.session.names.borrow_mut().note_defined(&name, name.span());
            if !is_skipped || !self.state.loop_variables.is_empty() {
                self.state.assign(
                    name,
                    value,
                    level,
                    always_runs && (around.reach != Reach::Speculative || task.keywords.when.is_empty()),
                );
            }
        }
        for register in &task.register {
            let one =
                module.interface.result(loop_members(task, effects.item.as_ref().map(opened).unwrap_or_default()));
            let whole = if task.looping.is_some() { loop_result(one) } else { one };
            let conditions =
                guard.conditions.iter().filter(|condition| self.may_well_fail(condition)).cloned().collect();
            let value = registered(task, register, whole, conditions, task.looping.is_some(), is_skipped);
            self.session.names.borrow_mut().note_defined(&register.name, register.name.span());
            self.state.assign(register.name.clone(), value, Level::SetFact, true);
        }
        self.state.vouched.extend(effects.vouched);
        effects.written_files.iter().for_each(|path| self.state.note_written(path));
        if effects.is_untraceable {
            self.state.lose_track(Level::SetFact);
        }
        self.note_facts(task, module);
        effects.inclusions.into_iter().for_each(|inclusion| self.include(task, inclusion));
    }

    /// A condition on an earlier result often only restates what the play has just seen to.
    fn may_well_fail(&self, condition: &Value) -> bool {
        let is_result = |word: &str| self.state.variables.get(word).is_some_and(|set| set.level == Level::SetFact);
        let text = condition.to_text();
        !text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| word == "ansible_check_mode" || is_result(word))
    }

    fn note_facts(&mut self, task: &Task, module: &Module) {
        let unseen: &[&'static str] = match module.builtin {
            "setup" | "gather_facts" => {
                self.state.has_facts = true;
                &["facter", "ohai"]
            }
            "getent" => &["getent_"],
            "package_facts" => &["packages"],
            "service_facts" => &["services"],
            "mount_facts" => &["mount_points", "aggregate_mounts"],
            "hostname" => &["ansible_"],
            // A host's groups, and so its variables, are no longer those of the inventory.
            "add_host" | "group_by" => return self.state.lose_track(Level::Play),
            _ if matches!(task.action, Action::Module(_)) && module.interface.may_set_facts => &[""],
            _ => &[],
        };
        self.state.unseen.extend(unseen);
    }

    /// The effects of a task that is not evaluated.
    pub(super) fn apply_blindly(&mut self, task: &Task) {
        let mut names: Vec<Text> = task.register.iter().map(|register| register.name.clone()).collect();
        match (&task.action, builtin_name(&task.action_name)) {
            (Action::Module(call), "set_fact") => names.extend(call.args.keys().map(Value::to_text)),
            (Action::IncludeTasks(_) | Action::IncludeRole(_), _) => self.knows_all_handlers = false,
            _ => {}
        }
        self.state.lose_track(Level::Connection);
        names.into_iter().for_each(|name| self.state.assign(name, Inferred::unknown(), Level::SetFact, true));
    }
}
