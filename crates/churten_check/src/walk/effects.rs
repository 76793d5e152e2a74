//! What a task leaves for later ones: results, facts and variables.

use std::path::PathBuf;

use churten_loader::paths;
use churten_playbook::{Action, Meta, RAW_PARAMS, Task, check_variable_name};
use churten_value::{Text, Type, Value};
use churten_vars::Level;

use super::contract::{Argument, named};
use super::groups::Grouping;
use super::module::Module;
use super::run::Notification;
use super::{loops, role_arguments};
use crate::infer::evaluator::Infer;
use crate::infer::{conditions, variables};
use crate::model::guard::{Guard, Narrowing};
use crate::model::inferred::Inferred;
use crate::model::wildcard::Wildcard;
use crate::model::{definedness, guard, parsed, spelling, types};
use crate::rules::invalid_playbook;

/// Gathered over the items of a loop.
#[derive(Default)]
pub(super) struct Effects {
    pub assignments: Vec<(Text, Inferred, Level)>,
    pub notifications: Vec<Notification>,
    /// Whether the conditions are false for an item that the loop is sure to have.
    pub has_skipped_item: bool,
    /// What held for the call whose reach was surest.
    pub guard: Option<Guard>,
    pub item: Option<Type>,
    pub vouched: Vec<String>,
    pub written_files: Vec<String>,
    pub inclusions: Vec<Inclusion>,
    /// The files that are known to be written within the project.
    pub own_files: Vec<String>,
    /// The variables that are set under a name that is not known.
    pub computed: Vec<Wildcard>,
    pub grouping: Option<Grouping>,
}

impl Effects {
    /// Notes what one call does, and checks the conditions that see its result.
    pub fn gather(&mut self, infer: &mut Infer, task: &Task, module: &Module, args: Vec<Argument>) {
        if self.guard.as_ref().is_none_or(|surest| infer.guard.reach < surest.reach) {
            self.guard = Some(infer.guard.clone());
        }
        let keeps_item =
            !task.register.is_empty() || !matches!(task.action, Action::Module(_)) || module.builtin == "include_vars";
        let looping = task.looping.as_ref().filter(|_| keeps_item);
        let item = looping.and_then(|_| variables::read_variable(infer, &loops::names(task).0));
        if let Some(item) = item.as_ref().filter(|_| !task.register.is_empty()).map(|item| item.widened().to_type()) {
            self.item = Some(self.item.take().map_or(item.clone(), |earlier| types::join(earlier, item)));
        }
        let earlier_assignments = self.assignments.len();
        match (&task.action, module.builtin) {
            (Action::IncludeTasks(_) | Action::IncludeRole(_), _) | (_, "include_vars") => {
                self.inclusions.push(Inclusion { args: args.clone(), guard: infer.guard.clone(), item });
            }
            (Action::Meta(Meta::EndHost | Meta::EndPlay | Meta::EndRole), _) | (_, "assert" | "fail") => {
                let (refused, is_outright) = refused_names(task, module.builtin);
                let mut names = infer.session.names.borrow_mut();
                names.forbidden.extend(refused.iter().filter(|_| is_outright && !infer.may_fail).cloned());
                names.refused.extend(refused);
                drop(names);
                if !infer.may_fail {
                    self.vouch(infer, task);
                }
            }
            (Action::Module(call), "set_fact") => {
                self.computed.extend(call.args_template.as_ref().map(|_| Wildcard::of("")));
                call.args.keys().filter(|name| !name.is_plain()).for_each(|name| drop(infer.needed(name, None)));
                self.set_facts(infer, &args)
            }
            (Action::Module(call), "validate_argument_spec") => {
                let promises = role_arguments::check(infer, task, &call.args, &args);
                self.assignments.extend(promises.assignments);
                self.vouched.extend(promises.vouched);
            }
            (Action::Module(call), "add_host" | "group_by") => {
                self.grouping.get_or_insert_default().add(call, module.builtin, &args)
            }
            (Action::Module(call), "command" | "shell") => {
                // A program may write any file that it is given.
                let written = [RAW_PARAMS, "cmd", "creates"].into_iter().filter_map(|key| call.args.get_str(key));
                let files = written.flat_map(str::split_whitespace).filter(|word| !word.starts_with('/'));
                self.own_files.extend(files.filter(|word| word.contains('.')).map(str::to_owned));
            }
            _ => self.note_written(task, module, &args),
        }
        // Those conditions see what the task has just set.
        let set = self.assignments[earlier_assignments..].iter().filter(|_| module.builtin == "set_fact");
        set.clone().for_each(|(name, ..)| infer.bind(name.clone(), Inferred::unknown()));
        module.check_result_conditions(infer, task);
        set.for_each(|(name, ..)| infer.unbind(name));
    }

    fn note_written(&mut self, task: &Task, module: &Module, args: &[Argument]) {
        // A file that is looked for first is known to be missing at times, like one that is yet to be written.
        if module.builtin == "stat" {
            self.written_files.extend(written_name(task, args, "path").filter(|path| !path.starts_with("{{")));
        }
        for key in ["dest", "path"].into_iter().filter(|_| !["find", "slurp", "stat"].contains(&module.builtin)) {
            let Some(path) = written_name(task, args, key) else { continue };
            let is_in_project = ["playbook_dir", "role_path", "inventory_dir"].iter().any(|start| path.contains(start));
            if !path.starts_with("{{") || is_in_project {
                self.own_files.push(path.clone());
            }
            self.written_files.push(path);
        }
    }

    /// What a task that stops the play asks about is in order for the tasks after it.
    fn vouch(&mut self, infer: &mut Infer, task: &Task) {
        let start = infer.guard.narrowed.len();
        conditions::vouch(infer, &task.keywords.when);
        if let Action::Module(call) = &task.action {
            conditions::vouch(infer, call.args.get("that").map(Value::as_items).unwrap_or_default());
        }
        // Items of the wrong type stop the play here, so later tasks never see them.
        let tests_types = infer.guard.narrowed[start..].iter().any(|(_, narrowing)| *narrowing == Narrowing::Tested);
        if let Some(list) = looped_variable(task).filter(|_| tests_types)
            && variables::read_variable(infer, list).is_some()
        {
            self.assignments.push((list.into(), Inferred::unknown(), Level::SetFact));
        }
        let forbidden = &infer.session.names.borrow().forbidden;
        let paths = infer.guard.narrowed.drain(start..).map(|(path, _)| path);
        self.vouched.extend(paths.filter(|path| !forbidden.contains(path)));
    }

    fn set_facts(&mut self, infer: &mut Infer, args: &[Argument]) {
        for Argument { name, value, span } in args.iter().filter(|argument| argument.name != "cacheable") {
            match infer.attempt(&name.into()).as_str().filter(|_| name != RAW_PARAMS) {
                Some(known) => {
                    let name = Text::from(known).at(name.span());
                    infer.report(check_variable_name(&name.clone().into()).err().map(invalid_playbook::finding));
                    self.assignments.push((name.clone(), value.clone().defined_as(&name, *span), Level::SetFact));
                }
                None => self.computed.push(Wildcard::of(if name == RAW_PARAMS { "" } else { name })),
            }
        }
    }
}

/// The names in `that: name is undefined` of an `assert`, or in `when: name is defined` of another task that stops.
/// The flag says that no other condition has a say.
fn refused_names(task: &Task, module: &str) -> (Vec<String>, bool) {
    let asserted = if let Action::Module(call) = &task.action { call.args.get("that") } else { None };
    let conditions = asserted.map_or(&task.keywords.when[..], Value::as_items);
    let (mut names, mut has_alternatives) = (Vec::new(), false);
    for condition in conditions {
        parsed::condition(condition, |whole, _| {
            let clauses = guard::disjuncts(whole);
            has_alternatives |= clauses.len() > 1;
            let asked = clauses.into_iter().filter_map(definedness::definedness);
            names.extend(asked.filter(|(_, is_defined)| *is_defined == asserted.is_none()).map(|(name, _)| name));
            Some(())
        });
    }
    let is_outright = match module {
        "assert" => task.keywords.when.is_empty() && !has_alternatives,
        "fail" => conditions.len() == 1,
        _ => false,
    };
    (names, is_outright)
}

/// The name in `loop: "{{ name }}"`.
fn looped_variable(task: &Task) -> Option<&'static str> {
    parsed::expression(&task.looping.as_ref()?.items, |expr, _| spelling::name(expr))
}

/// The path that an argument names, or the part of it that is no template, unless it lies outside the project.
fn written_name(task: &Task, args: &[Argument], key: &str) -> Option<String> {
    let Action::Module(call) = &task.action else { return None };
    let path = named(args, key)?.value.as_str().or(call.args.get_str(key))?;
    let is_inside = |directory: &PathBuf| paths::resolve(path, directory).starts_with(directory);
    (!paths::is_rooted(path) || task.search_path.directories().iter().any(is_inside)).then(|| path.to_owned())
}

/// One call of an include.
pub(super) struct Inclusion {
    pub args: Vec<Argument>,
    pub guard: Guard,
    pub item: Option<Inferred>,
}
