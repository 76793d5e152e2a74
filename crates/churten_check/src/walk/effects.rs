//! What a task leaves for later ones: results, facts and variables.

use std::path::PathBuf;

use churten_loader::paths;
use churten_playbook::{Action, Keyword, Meta, RAW_PARAMS, Task, builtin_name};
use churten_value::{Text, Type, Value};
use churten_vars::Level;

use super::contract::{Argument, named};
use super::handlers::Notification;
use super::includes::Inclusion;
use super::module::Module;
use super::play::Run;
use super::{keywords, loops};
use crate::infer::{Guard, Infer, Inferred, Reach, types};
use crate::modules::opened;

/// Gathered over the items of a loop.
#[derive(Default)]
pub(super) struct Effects {
    pub assignments: Vec<(Text, Inferred, Level)>,
    pub notifications: Vec<Notification>,
    /// Whether the conditions are false for an item that the loop is sure to have.
    pub has_skipped_item: bool,
    /// What held for the call whose reach was surest.
    guard: Option<Guard>,
    item: Option<Type>,
    pub vouched: Vec<String>,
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
        let item = task.looping.as_ref().and_then(|_| infer.variable(&loops::names(task).0));
        if let Some(item) = item.as_ref().filter(|_| !task.register.is_empty()).map(|item| item.widened().to_type()) {
            self.item = Some(self.item.take().map_or(item.clone(), |earlier| types::join(earlier, item)));
        }
        match (&task.action, module.builtin) {
            (Action::IncludeTasks(_) | Action::IncludeRole(_), _) | (_, "include_vars") => {
                self.inclusions.push(Inclusion { args: args.clone(), guard: infer.guard.clone(), item });
            }
            (Action::Meta(Meta::EndHost | Meta::EndPlay | Meta::EndRole), _) | (_, "assert" | "fail") => {
                self.vouch(infer, task)
            }
            (Action::Module(call), "set_fact") => {
                self.is_untraceable |= call.args_template.is_some();
                self.set_facts(infer, &args)
            }
            (Action::Module(call), "validate_argument_spec") => self.role_arguments(infer, task, &call.args, &args),
            _ => self.written_files.extend(["dest", "path"].iter().filter_map(|key| written_name(task, &args, key))),
        }
        module.check_result_conditions(infer, task);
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
}

/// The path that an argument names, or the part of it that is no template, unless it lies outside the project.
fn written_name(task: &Task, args: &[Argument], key: &str) -> Option<String> {
    let Action::Module(call) = &task.action else { return None };
    let path = named(args, key)?.value.as_str().or(call.args.get_str(key))?;
    let is_inside = |folder: &PathBuf| paths::resolve(path, folder).starts_with(folder);
    (!paths::is_rooted(path) || task.search_path.folders().iter().any(is_inside)).then(|| path.to_owned())
}

impl Run<'_, '_> {
    pub(super) fn apply(&mut self, task: &Task, module: &Module, mut effects: Effects) {
        let guard = effects.guard.take().unwrap_or_default();
        let is_skipped = self.state.guard.reach == Reach::Certain
            && self.state.sure_from == Level::Connection
            && !keywords::runs_once(task)
            && if task.looping.is_some() { effects.has_skipped_item } else { guard.reach == Reach::Speculative };
        self.set_variables(task, &guard, effects.assignments, is_skipped && task.looping.is_none());
        for register in &task.register {
            let item = effects.item.as_ref().map(opened).unwrap_or_default();
            let conditions = guard.conditions.iter().filter(|when| self.may_well_fail(when)).cloned().collect();
            let result = module.registered(task, register, item, conditions, is_skipped);
            self.assign(register.name.clone(), result, Level::SetFact, true);
        }
        self.state.vouched.extend(effects.vouched);
        effects.written_files.iter().for_each(|path| self.state.note_written(path));
        if effects.is_untraceable {
            self.state.lose_track(Level::SetFact);
        }
        if matches!(task.action, Action::Meta(Meta::FlushHandlers)) {
            self.flush_handlers();
        }
        self.note_exit(task, guard.reach);
        self.note_unseen(task, module);
        effects.inclusions.into_iter().for_each(|inclusion| self.include(task, inclusion));
    }

    fn set_variables(
        &mut self,
        task: &Task,
        guard: &Guard,
        assignments: Vec<(Text, Inferred, Level)>,
        is_skipped: bool,
    ) {
        let around = &self.state.guard;
        let is_certain = guard.reach == around.reach
            && guard.conditions.len() == around.conditions.len()
            && task.looping.is_none()
            && (around.reach != Reach::Speculative || task.keywords.when.is_empty());
        for (name, value, level) in assignments {
            match is_skipped && self.state.loop_variables.is_empty() {
                true => self.session.names.borrow_mut().note_assigned(&name),
                false => self.assign(name, value, level, is_certain),
            }
        }
    }

    /// `reach` is that of the task itself.
    fn note_exit(&mut self, task: &Task, reach: Reach) {
        let ended_role = match task.action {
            Action::Meta(Meta::EndRole) => task.role.as_ref().map(|scope| scope.role.clone()),
            Action::Meta(Meta::EndBatch | Meta::EndHost | Meta::EndPlay) => None,
            _ => return,
        };
        match reach {
            Reach::Certain => self.state.exits.push((ended_role, Reach::Speculative)),
            Reach::Conditional => self.state.exits.push((ended_role, Reach::Conditional)),
            Reach::Speculative => {}
        }
    }

    /// A condition on an earlier result often only restates what the play has just seen to.
    fn may_well_fail(&self, condition: &Value) -> bool {
        let is_result = |word: &str| self.state.variables.get(word).is_some_and(|set| set.level == Level::SetFact);
        let text = condition.to_text();
        !text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| word == "ansible_check_mode" || is_result(word))
    }

    /// Notes the facts and files that the task may bring about.
    fn note_unseen(&mut self, task: &Task, module: &Module) {
        let is_module = matches!(task.action, Action::Module(_));
        self.state.has_run_program |=
            is_module && ["", "command", "git", "raw", "script", "shell", "unarchive"].contains(&module.builtin);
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
            _ if is_module && module.interface.may_set_facts => &[""],
            _ if keywords::switch(task, Keyword::DelegateFacts) != Some(false) => &[""],
            _ => &[],
        };
        self.state.unseen.extend(unseen);
    }

    /// The effects of a task that is not evaluated.
    pub(super) fn apply_blindly(&mut self, task: &Task) {
        self.knows_all_handlers &= !matches!(task.action, Action::IncludeTasks(_) | Action::IncludeRole(_));
        self.state.lose_track(Level::Connection);
        self.state.has_run_program = true;
        self.assign_blindly(task);
    }

    /// Forgets what is known of the variables that a task sets.
    pub(super) fn assign_blindly(&mut self, task: &Task) {
        let mut names: Vec<Text> = task.register.iter().map(|register| register.name.clone()).collect();
        match (&task.action, builtin_name(&task.action_name)) {
            (Action::Module(call), "set_fact") => names.extend(call.args.keys().map(Value::to_text)),
            (_, "include_tasks" | "include_vars") => self.state.lose_track(Level::Connection),
            _ => {}
        }
        names.into_iter().for_each(|name| self.assign(name, Inferred::unknown(), Level::SetFact, true));
    }
}
