//! A role's argument spec.

use churten_params::{Kind, Spec};
use churten_playbook::Task;
use churten_value::{Map, Text, Type, Value};
use churten_vars::Level;

use super::contract::{self, Argument, Contract, named};
use crate::infer::evaluator::Infer;
use crate::infer::variables;
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;
use crate::model::modules::interface::Basis;
use crate::rules::missing_parameter;

fn promised_type(kind: &Kind) -> Type {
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

/// What holding the variables against a spec leaves for the role's tasks.
#[derive(Default)]
pub(super) struct Promises {
    pub assignments: Vec<(Text, Inferred, Level)>,
    pub vouched: Vec<String>,
}

/// Holds the variables against the spec, whose types stand in for those that are unknown.
pub(super) fn check(infer: &mut Infer, task: &Task, written: &Map, args: &[Argument]) -> Promises {
    let mut promises = Promises::default();
    let Some(options) = written.get("argument_spec").and_then(Value::as_map) else { return promises };
    let Ok(spec) = &Spec::from_options(options) else { return promises };
    let owner = task.role.as_ref().map_or("validate_argument_spec", |scope| &scope.role.name);
    let provided = named(args, "provided_arguments");
    let provided = provided.and_then(|map| contract::spread(infer, &map.value, task.span)).unwrap_or_default();
    Contract { owner, spec, basis: Basis::Role, whole: None }.check(infer, &provided);
    for param in spec.params.iter().filter(|param| named(&provided, &param.name).is_none()) {
        let (name, span) = (Text::from(&param.name), options.key_span(&param.name));
        infer.session.names.borrow_mut().note_defined(&name, span);
        match variables::read_variable(infer, &name).map(|value| infer.settled(&value)) {
            Some(value) => {
                let argument = Argument { name, span: value.written.or(task.span), value };
                contract::check_value(infer, &argument, param, Basis::Role);
            }
            // A spec's `default` is only documentation, so the variable stays undefined.
            None if param.default.is_some() => {
                infer.session.names.borrow_mut().documented_defaults.insert(name, span);
            }
            None if infer.state.host.is_none() || infer.may_define(&name) => {
                let promised =
                    Inferred::from(if options.get(&param.name).is_some_and(|option| option.get("type").is_some()) {
                        promised_type(&param.kind)
                    } else {
                        Type::Any
                    })
                    .defined_as(&name, span);
                promises.assignments.push((name, promised, Level::Connection));
            }
            None if param.required && infer.guard.reach == Reach::Certain => {
                infer.report(missing_parameter::finding(owner, &name, task.span, true));
                promises.vouched.push(name.to_string());
            }
            None => {}
        }
    }
    promises
}
