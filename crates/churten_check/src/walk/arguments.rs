//! A task's arguments, held against what its module declares.

use churten_params::{Kind, Param, Spec};
use churten_playbook::{Action, ModuleCall, RAW_PARAMS, Task};
use churten_source::Span;
use churten_template::syntax::Syntax;
use churten_value::{Map, Text, Type, Value};

use super::definitions::check_spelling;
use super::task::Module;
use crate::infer::{Form, Infer, Inferred, Reach};
use crate::modules::Basis;
use crate::rules::{
    decimal_mode, float_version, invalid_choice, missing_file, missing_parameter, parameter_type, unknown_parameter,
    yaml_surprise,
};

#[derive(Clone)]
pub(super) struct Argument {
    pub name: Text,
    pub value: Inferred,
    pub span: Option<Span>,
}

/// What the arguments are held against.
#[derive(Clone, Copy)]
pub(super) struct Contract<'a> {
    pub owner: &'a str,
    pub spec: &'a Spec,
    pub basis: Basis,
    /// Where to report what is missing, or `None` if more arguments may come from elsewhere.
    pub whole: Option<Span>,
}

pub(super) fn named<'a>(args: &'a [Argument], name: &str) -> Option<&'a Argument> {
    args.iter().find(|argument| argument.name == name)
}

/// Evaluates and checks the arguments of one call.
pub(super) fn check(infer: &mut Infer, task: &Task, module: &Module) -> Vec<Argument> {
    let call = match &task.action {
        Action::Module(call) => call,
        Action::IncludeTasks(include) | Action::IncludeRole(include) => return evaluate(infer, &include.args, ""),
        Action::Meta(_) => return Vec::new(),
    };
    infer.needed(&task.action_name.clone().into(), None);
    call.args_template.iter().for_each(|template| drop(infer.needed(template, None)));
    let args = evaluate(infer, &call.args, module.builtin);
    if let Some(spec) = module.interface.spec.as_ref().filter(|_| module.builtin != "validate_argument_spec") {
        let is_spread = |argument: &Argument| {
            argument.name == RAW_PARAMS
                && spec.param(RAW_PARAMS).is_none()
                && (ModuleCall::takes_raw_params(module.builtin)
                    || module.interface.basis != Basis::Declared
                    || call.args.get_str(RAW_PARAMS).is_none_or(ModuleCall::is_all_template))
        };
        let has_more = call.args_template.is_some()
            || args.iter().any(is_spread)
            || task.keywords.defaults_for(&module.resolved_name).next().is_some();
        let whole = task.action_name.span().filter(|_| !has_more);
        let given: Vec<Argument> = args.iter().filter(|argument| !is_spread(argument)).cloned().collect();
        against(infer, &given, Contract { owner: &task.action_name, spec, basis: module.interface.basis, whole });
    }
    for mode in args.iter().filter(|argument| ["mode", "directory_mode"].contains(&argument.name.as_str())) {
        let is_file_mode = module.builtin != "set_fact";
        infer.report(
            mode.value.as_known().and_then(|known| decimal_mode::check(known, mode.value.written, is_file_mode)),
        );
    }
    builtin(infer, task, call, module.builtin, &args);
    args
}

fn evaluate(infer: &mut Infer, written: &Map, builtin: &str) -> Vec<Argument> {
    let mut args = Vec::new();
    for (name, value, span) in written.iter_spanned() {
        let name = name.to_text();
        check_spelling(infer.session, &name, value, span);
        let value = match (builtin, name.as_str()) {
            ("assert", "that") | ("validate_argument_spec", "argument_spec") => Inferred::unknown(),
            ("assert", _) => infer.at_most(Reach::Speculative, |infer| infer.needed(value, span)),
            ("validate_argument_spec", _) => infer.attempt(value),
            _ => infer.needed(value, span),
        };
        args.extend((!matches!(value.form, Form::Omit)).then_some(Argument { name, value, span }));
    }
    args
}

pub(super) fn against(infer: &mut Infer, args: &[Argument], contract: Contract) {
    let Contract { owner, spec, basis, whole } = contract;
    let is_certain = basis != Basis::Documented;
    let mut has_unknown = false;
    for argument in args.iter().filter(|argument| !argument.name.contains("{{")) {
        match spec.param(&argument.name) {
            Some(param) => value(infer, argument, param, contract),
            None if basis == Basis::Partial && crate::rules::one_slip_from(&argument.name, spec.names()).is_none() => {}
            None => {
                has_unknown = true;
                // An argument that is omitted never reaches the module.
                let is_certain = is_certain && !argument.span.is_some_and(|span| span.text().contains("omit"));
                infer.report(unknown_parameter::finding(
                    owner,
                    &argument.name,
                    spec,
                    argument.name.span().or(argument.span),
                    is_certain,
                ));
            }
        }
    }
    // A misspelt parameter is also a missing one, and one finding says enough.
    if whole.is_none() || has_unknown {
        return;
    }
    let given = |param: &Param| param.names().find_map(|name| named(args, name));
    for param in spec.params.iter().filter(|param| param.required && given(param).is_none()) {
        infer.report(missing_parameter::finding(owner, &param.name, whole, is_certain));
    }
    if spec.rules.is_empty() {
        return;
    }
    // An argument whose value is not known may be `omit`, so it can only help.
    let firm = |argument: &Argument| argument.value.to_value().filter(|_| infer.is_firm(&argument.value));
    let perhaps = |param: &Param| {
        given(param).map(|argument| firm(argument).unwrap_or(f64::NAN.into())).or(param.default.clone())
    };
    let most: Map = spec.params.iter().filter_map(|param| Some((param.name.as_str(), perhaps(param)?))).collect();
    let least: Map = spec.params.iter().filter_map(|param| Some((param.name.as_str(), firm(given(param)?)?))).collect();
    for rule in spec.rules.iter().filter(|_| is_certain) {
        let values = if matches!(rule, churten_params::Rule::MutuallyExclusive(_)) { &least } else { &most };
        let is_sure =
            !matches!(rule, churten_params::Rule::RequiredTogether(_) | churten_params::Rule::RequiredBy { .. })
                || rule.violation(&least).is_some();
        infer.report(
            rule.violation(values)
                .filter(|_| is_sure)
                .map(|violation| missing_parameter::broken_rule(owner, &violation, whole)),
        );
    }
}

pub(super) fn value(infer: &mut Infer, argument: &Argument, param: &Param, contract: Contract) {
    let (value, span, is_certain) = (&argument.value, argument.span, contract.basis != Basis::Documented);
    if let Some(finding) = parameter_type::check(param, value, &infer.firm_type(value), span, is_certain) {
        return infer.report(finding);
    }
    if matches!(param.kind, Kind::Str | Kind::Path) && param.choices.is_none() {
        infer.report(float_version::as_text(value).or_else(|| yaml_surprise::as_text(value)));
    }
    if let Some(spec) = param.kind.options() {
        for item in infer.items(value).unwrap_or_else(|| vec![value.clone()]) {
            let Some(members) = infer.members(&item).filter(|_| !item.is_assumed) else { continue };
            let inner = |(name, value): (Value, Inferred)| Argument {
                name: name.to_text(),
                span: value.written.or(span),
                value,
            };
            let inner: Vec<Argument> =
                members.into_iter().map(inner).filter(|inner| !matches!(inner.value.form, Form::Omit)).collect();
            against(infer, &inner, Contract { owner: &param.name, spec, whole: item.written.or(span), ..contract });
        }
    } else if may_refuse(param)
        && let Some(known) = value.to_value().filter(|known| infer.is_firm(value) && !known.is_none())
    {
        let alone = Spec { params: vec![Param { no_log: false, ..param.clone() }], ..Spec::default() };
        for problem in alone.validate(&Map::new().with(&param.name, known)).problems.iter().take(1) {
            infer.report(invalid_choice::check(problem, value, span, is_certain));
            infer.report(parameter_type::refused(problem, value, span, is_certain));
        }
    }
}

fn may_refuse(param: &Param) -> bool {
    param.choices.is_some() || !matches!(param.kind, Kind::Str | Kind::Path | Kind::Raw)
}

/// The builtins whose arguments are expressions or name files of the project.
fn builtin(infer: &mut Infer, task: &Task, call: &ModuleCall, name: &str, args: &[Argument]) {
    let is_off = |name: &str| {
        named(args, name).is_none_or(|switch| switch.value.as_known().and_then(Value::to_switch) == Some(false))
    };
    match (name, named(args, "src")) {
        ("assert", _) => {
            let that = call.args.get("that").map(Value::as_items).unwrap_or_default();
            let before = infer.guard.clone();
            // One template may give the whole list.
            if let [only] = that
                && !only.is_plain()
            {
                infer.needed(only, None);
            } else {
                infer.require(that, task.span);
            }
            infer.guard = before;
        }
        ("debug", _) => {
            let expression = call.args.get("var").filter(|var| var.is_plain()).and_then(Value::as_text);
            expression
                .into_iter()
                .for_each(|var| drop(infer.at_most(Reach::Conditional, |infer| infer.bare_expression(var))));
        }
        ("template", Some(source)) => {
            if let Some(syntax) = template_syntax(infer, args) {
                infer.rendered_file(&source.value, &syntax, source.span);
            }
        }
        ("copy" | "unarchive", Some(source)) if is_off("remote_src") && named(args, "copy").is_none() => {
            infer.report(missing_file::check(infer, "files", &source.value, source.span));
        }
        _ => {}
    }
}

/// `None` if the delimiters are not known.
fn template_syntax(infer: &Infer, args: &[Argument]) -> Option<Syntax> {
    let mut syntax = infer.session.file_syntax.clone();
    for option in args.iter().filter(|argument| argument.name.ends_with("_string")) {
        syntax.set(&option.name, option.value.as_known()?).ok()?;
    }
    Some(syntax)
}

/// The type that a role's argument spec promises.
pub(super) fn promised_type(kind: &Kind) -> Type {
    match kind {
        Kind::Str | Kind::Path => Type::Str,
        Kind::Bool => Type::Bool,
        Kind::Int => Type::Int,
        Kind::Float => Type::number(),
        Kind::List(item) => Type::list(promised_type(item)),
        Kind::Dict(_) => Type::map(Type::Any),
        _ => Type::Any,
    }
}
