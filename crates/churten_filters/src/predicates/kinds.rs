//! What kind of value something is.

use churten_template::{Function, Result, Templar, Val};
use churten_value::Text;

pub fn family() -> Vec<Function> {
    let kind = |declaration, doc, is: fn(&Val) -> bool| Function::new(declaration, doc, move |value: Val| is(&value));
    vec![
        Function::new("defined(value)", "The variable or member exists.", is_defined).accepting_undefined(),
        Function::new("undefined(value)", "The variable or member does not exist.", |value: Val| {
            is_defined(value).map(|is| !is)
        })
        .accepting_undefined(),
        kind("none(value)", "It is null.", Val::is_none),
        kind("boolean(value)", "It is true or false.", |value| matches!(value, Val::Bool(_))),
        kind("true(value)", "It is the boolean true.", |value| matches!(value, Val::Bool(true))),
        kind("false(value)", "It is the boolean false.", |value| matches!(value, Val::Bool(false))),
        kind("integer(value)", "It is an integer, and no boolean.", |value| {
            matches!(value, Val::Int(_) | Val::BigInt(_))
        }),
        kind("float(value)", "It is a float.", |value| matches!(value, Val::Float(_))),
        kind("number(value)", "It is an integer, a float or a boolean.", Val::is_number),
        kind("nan(x)", "It is the float that is not a number.", |value| value.to_f64().is_some_and(f64::is_nan))
            .alias(&["isnan"]),
        kind("string(value)", "It is a string.", |value| value.as_str().is_some()),
        kind("escaped(value)", "It is text that is marked safe for HTML.", |value| {
            value.as_text().is_some_and(Text::is_markup)
        }),
        kind("mapping(value)", "It is a dictionary.", |value| value.as_dict().is_some()),
        kind("sequence(value)", "It has a length and members: a list, a string or a dictionary.", Val::is_iterable),
        kind("iterable(value)", "It can be looped over: a list, a string or a dictionary.", Val::is_iterable),
        kind(
            "callable(obj)",
            "It is a macro, function or method.",
            |value| matches!(value, Val::Object(it) if it.is_callable()),
        ),
        Function::new(
            "truthy(value, convert_bool=false)",
            "It is not false, zero or empty, nor, if asked, `no` or `off`.",
            is_truthy,
        ),
        Function::new("falsy(value, convert_bool=false)", "It is not `truthy`.", |value: Val, convert: bool| {
            is_truthy(value, convert).map(|is| !is)
        }),
        Function::new("vault_encrypted(value)", "It is a `!vault` value.", is_encrypted).accepting_undefined(),
        Function::new("filter(value)", "There is a filter of this name.", |templar: &Templar, name: Text| {
            !matches!(templar.plugins().filter(&name), Ok(None))
        }),
        Function::new("test(value)", "There is a test of this name.", |templar: &Templar, name: Text| {
            !matches!(templar.plugins().test(&name), Ok(None))
        }),
    ]
}

fn is_defined(value: Val) -> Result<bool> {
    Ok(!value.is_undefined() && !matches!(value.check()?, Val::Blank))
}

fn is_truthy(value: Val, convert: bool) -> Result<bool> {
    let switch = value.check()?.as_scalar().filter(|_| convert).and_then(|scalar| scalar.to_switch());
    switch.map_or_else(|| value.is_truthy(), Ok)
}

fn is_encrypted(value: Val) -> Result<bool> {
    match value.encrypted() {
        Some(encrypted) => Ok(churten_vault::is_encrypted(encrypted.ciphertext().as_bytes())),
        None => value.check().map(|_| false),
    }
}
