//! Choosing between values, some of which may be undefined.

use churten_template::{Error, Function, Result, Val};
use churten_value::Type;

use crate::types::{self, argument};

pub fn family() -> Vec<Function> {
    vec![
        Function::new(
            "default(value, default_value='', boolean=false)",
            "The value, or the default if it is undefined. With `boolean`, also if it is false or empty.",
            default,
        )
        .alias(&["d"])
        .accepting_undefined()
        .returns(|given| types::same(given).or(argument(given, 1))),
        Function::new(
            "mandatory(a, msg)",
            "The value, or an error that no `default` hides if it is undefined.",
            mandatory,
        )
        .accepting_undefined()
        .returns(types::same),
        Function::new(
            "ternary(value, true_val, false_val, none_val)",
            "One of two values, by the truth of the input, or a third if that is null.",
            ternary,
        )
        .accepting_undefined()
        .returns(|given| given.iter().skip(3).cloned().fold(argument(given, 1).or(argument(given, 2)), Type::or)),
        Function::new("type_debug(obj)", "Python's name for the value's type.", |value: Val| value.type_name())
            .accepting_undefined(),
    ]
}

fn default(value: Val, default_value: Val, boolean: Val) -> Result<Val> {
    let Val::Bool(boolean) = boolean else { return Err(Error::expected("a boolean", &boolean).blame(2)) };
    Ok(if value.is_undefined() || boolean && !value.is_truthy()? { default_value } else { value })
}

fn mandatory(value: Val, message: Option<Val>) -> Result<Val> {
    let message = match (&value, message) {
        _ if !value.is_undefined() => return Ok(value),
        (_, Some(message)) => message.to_text()?.to_string(),
        (Val::Fault(error), None) if let Some(name) = error.undefined_name() => {
            format!("Mandatory variable '{name}' not defined.")
        }
        _ => "Mandatory variable not defined.".into(),
    };
    Err(Error::new(message))
}

fn ternary(value: Val, if_true: Val, if_false: Val, if_none: Option<Val>) -> Result<Val> {
    Ok(match if_none {
        Some(if_none) if value.is_none() => if_none,
        _ if value.is_truthy()? => if_true,
        _ => if_false,
    })
}
