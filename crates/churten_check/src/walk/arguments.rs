//! A task's arguments.

use churten_params::Kind;
use churten_playbook::{Action, ModuleCall, RAW_PARAMS, Task};
use churten_value::{Map, Value};

use super::contract::{self, Argument, Contract, named};
use super::definitions::check_spelling;
use super::module::Module;
use super::{builtins, data_as_switch};
use crate::infer::evaluator::Infer;
use crate::model::guard::Reach;
use crate::model::inferred::{Form, Inferred};
use crate::model::modules::interface::Basis;
use crate::model::place;
use crate::rules::{invalid_choice, misplaced_braces, missing_else, missing_parameter, parameter_type, yaml_surprise};

/// Evaluates and checks the arguments of one call.
pub(super) fn check(infer: &mut Infer, task: &Task, module: &Module) -> Vec<Argument> {
    let call = match &task.action {
        Action::Module(call) => call,
        Action::IncludeTasks(include) | Action::IncludeRole(include) => return evaluate(infer, &include.args, module),
        Action::Meta(_) => return Vec::new(),
    };
    infer.needed(&task.action_name.clone().into(), None);
    let mut args = evaluate(infer, &call.args, module);
    let is_complete = add_weaker_arguments(infer, task, call, module, &mut args);
    if let Some(spec) = module.interface.spec.as_ref().filter(|_| module.builtin != "validate_argument_spec") {
        let has_more = !is_complete || (named(&args, RAW_PARAMS).is_some() && is_raw_spread(call, module));
        let whole = task.action_name.span().filter(|_| !has_more);
        let is_given = |argument: &&Argument| argument.name != RAW_PARAMS || !is_raw_spread(call, module);
        let given: Vec<Argument> = args.iter().filter(is_given).cloned().collect();
        Contract { owner: &task.action_name, spec, basis: module.interface.basis, whole }.check(infer, &given);
    }
    let short_name = task.action_name.rsplit('.').next().unwrap_or_default();
    if let Some(env) = named(&args, "env").filter(|_| parameter_type::WITH_TEXT_ENV.contains(&short_name)) {
        check_container_env(infer, env);
    }
    if let Some(span) = task.span.filter(|_| module.interface.spec.is_none() && module.builtin.is_empty()) {
        infer
            .session
            .names
            .borrow_mut()
            .unknown_calls
            .entry(short_name.into())
            .or_default()
            .insert(span, call.args.clone());
        for argument in args.iter().filter(|argument| infer.has_firm_type(&argument.value)) {
            infer.report(parameter_type::of_unknown_module(&argument.name, &argument.value, argument.span));
        }
    }
    if module.builtin != "set_fact" && module.param("state").is_none_or(|state| state.choices.is_none()) {
        infer.report(invalid_choice::of_unknown_state(&call.args));
    }
    if is_complete {
        let given = |name: &str| named(&args, name).map(|given| (&given.value, given.span));
        infer.report(missing_parameter::of_builtin(module.builtin, given));
    }
    builtins::check(infer, task, call, module.builtin, &args);
    data_as_switch::check(infer, task, call, module);
    args
}

fn check_container_env(infer: &mut Infer, env: &Argument) {
    for (name, value) in infer.members(&env.value).into_iter().flatten() {
        // Before 2.19, most templates gave a string.
        let is_literal = name.span().is_some_and(|span| !place::line_of(span).contains("{{"));
        if infer.has_firm_type(&value) && (is_literal || infer.session.target.has_strict_templates()) {
            infer.report(parameter_type::in_container_env(&name, &value, is_literal));
        }
    }
}

/// Whether the free form, if there is one, stands for other arguments and is no parameter itself.
fn is_raw_spread(call: &ModuleCall, module: &Module) -> bool {
    module.param(RAW_PARAMS).is_none()
        && (ModuleCall::takes_raw_params(module.builtin)
            || module.interface.basis != Basis::Declared
            || call.args.get_str(RAW_PARAMS).is_none_or(ModuleCall::is_all_template))
}

/// Adds what templates of whole maps and `module_defaults` give, and says whether all of that is known.
fn add_weaker_arguments(
    infer: &mut Infer,
    task: &Task,
    call: &ModuleCall,
    module: &Module,
    args: &mut Vec<Argument>,
) -> bool {
    let mut layers = Vec::new();
    let raw = named(args, RAW_PARAMS).filter(|_| !ModuleCall::takes_raw_params(module.builtin));
    if let Some(members) = raw.and_then(|raw| contract::spread(infer, &raw.value, raw.span)) {
        args.retain(|argument| argument.name != RAW_PARAMS);
        layers.push(Some(members));
    }
    let defaults: Vec<&Value> = task.keywords.defaults_for(&module.resolved_name).collect();
    for written in call.args_template.iter().chain(defaults.into_iter().rev()) {
        let map = infer.needed(written, None);
        layers.push(contract::spread(infer, &map, written.span()));
    }
    let is_complete = layers.iter().all(Option::is_some);
    for argument in layers.into_iter().map_while(|layer| layer).flatten() {
        if named(args, &argument.name).is_none() {
            args.push(argument);
        }
    }
    is_complete
}

fn evaluate(infer: &mut Infer, written: &Map, module: &Module) -> Vec<Argument> {
    let mut args = Vec::new();
    for (name, value, span) in written.iter_spanned() {
        infer.report(yaml_surprise::doubled_colon(name));
        let name = name.to_text();
        if span.is_none_or(|span| infer.session.seen.borrow_mut().arguments.insert(span)) {
            check_spelling(infer.session, &name, value, span);
        }
        if infer.session.target.has_strict_templates() && module.builtin != "assert" {
            infer.report(missing_else::check(value, &infer.guard, &|name| infer.definition_of(name)));
        }
        let is_exact = || {
            module.param(&name).is_some_and(|param| {
                matches!(param.kind, Kind::Path) || (matches!(param.kind, Kind::Str) && param.choices.is_some())
            })
        };
        infer.report(yaml_surprise::line_break_at_end(value, span).filter(|_| is_exact()));
        let is_text = || module.param(&name).is_some_and(|param| matches!(param.kind, Kind::Str | Kind::Path));
        let value = match (module.builtin, name.as_str()) {
            ("assert", "that") | ("validate_argument_spec", "argument_spec") => Inferred::unknown(),
            ("assert", _) => infer.at_most(Reach::Speculative, |infer| infer.needed(value, span)),
            ("validate_argument_spec", _) => infer.attempt(value),
            ("command" | "shell", "warn") if infer.session.target.has_warn_parameter() => continue,
            ("set_fact", _) => {
                infer.report(misplaced_braces::name_as_value(infer.session, &name, value, span));
                infer.assigning = Some(name.clone());
                let value = infer.needed(value, span);
                infer.assigning = None;
                value
            }
            (_, "msg" | "prompt") => infer.needed(value, span),
            ("command" | "raw" | "script" | "shell", RAW_PARAMS | "cmd") => {
                let line = value.as_text();
                infer.report(line.and_then(|line| misplaced_braces::name_in_command(infer.session, line, span)));
                infer.needed_as_words(value, span)
            }
            _ if is_text() => infer.needed_as_words(value, span),
            _ => infer.needed(value, span),
        };
        args.extend((!matches!(value.form, Form::Omit)).then_some(Argument { name, value, span }));
    }
    args
}
