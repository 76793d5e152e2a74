use churten_params::{Params, Spec, returns};
use churten_source::Diagnostic;
use churten_value::{Map, Value, map};

use crate::{Action, Failure, Task, parse};

pub const ACTION: Action =
    Action::new("validate_argument_spec", run).computing().taking::<ValidateArgumentSpec>().returning(returns! {
        argument_errors: [str],
        argument_spec_data: (map any),
        validate_args_context: (map any),
    });

/// Hold variables against an argument spec.
#[derive(Params)]
struct ValidateArgumentSpec {
    /// The options, as in a role's `argument_specs`.
    #[param(required)]
    argument_spec: Value,
    /// Values that take the place of the variables of the same names.
    provided_arguments: Option<Value>,
    /// What is being validated, which is repeated in the result.
    validate_args_context: Option<Value>,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    if !task.call().args.contains_key("argument_spec") {
        return Err(Diagnostic::error("`validate_argument_spec` needs `argument_spec`").into());
    }
    let params: ValidateArgumentSpec = parse(task)?;
    let options = as_map("argument_spec", Some(params.argument_spec))?;
    let mut arguments = Map::new();
    for name in options.names() {
        arguments.extend(task.templar().variable(name)?.map(|value| (name, value)));
    }
    task.config().combine(&mut arguments, &as_map("provided_arguments", params.provided_arguments)?);

    let validated = Spec::from_options(&options)?.validate(&arguments);
    validated.publish();
    let errors: Vec<String> = validated.problems.into_iter().map(|problem| problem.message).collect();
    let result = map! { "validate_args_context" => params.validate_args_context.unwrap_or_else(|| Map::new().into()) };
    if errors.is_empty() {
        return Ok(result.with("msg", "The arg spec validation passed"));
    }
    let message = format!("Validation of arguments failed:\n{}", errors.join("\n"));
    Ok(result
        .with("failed", true)
        .with("msg", message)
        .with("argument_spec_data", options)
        .with("argument_errors", errors))
}

fn as_map(name: &str, value: Option<Value>) -> Result<Map, Diagnostic> {
    match value {
        None => Ok(Map::new()),
        Some(Value::Map(map)) => Ok(map),
        Some(other) => {
            let message = format!("Incorrect type for {name}, expected dict and got <class '{}'>", other.type_name());
            Err(Diagnostic::error(message).at(other.span()))
        }
    }
}
