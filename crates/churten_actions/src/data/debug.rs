use churten_events::Detail;
use churten_params::Params;
use churten_source::{Diagnostic, notices};
use churten_value::{Map, Value, map};

use crate::{Action, Failure, Storage, Task, parse};

pub const ACTION: Action = Action::new("debug", run).computing().taking::<Debug>();

/// Show a message, or the value of an expression.
#[derive(Params)]
#[params(mutually_exclusive(msg, var))]
struct Debug {
    /// What to show.
    #[param(default = "Hello world!")]
    msg: Value,
    /// An expression to show, written without `{{ }}`.
    var: Option<Value>,
    /// How many `-v` it takes for anything to be shown.
    #[param(default = 0)]
    verbosity: i64,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let Debug { msg, var, verbosity } = parse(task)?;
    task.store(Storage::Facts, Map::new());
    if verbosity > task.config().output.verbosity as i64 {
        let reason = "Verbosity threshold not met.";
        return Ok(map! { "skipped" => true, "skipped_reason" => reason, "msg" => reason });
    }
    let shown = match var {
        Some(Value::Str(expression)) if !expression.is_empty() => {
            let value = task.templar().evaluate_best_effort(&expression);
            let value = value.map_err(|error| error.context("Error while resolving `var` expression"))?;
            map! { &expression => value.unwrap_or_else(|| omitted(&expression)) }
        }
        Some(Value::Str(_)) | None => map! { "msg" => task.call().args.get("msg").unwrap_or(&msg) },
        Some(other) => {
            let kind = other.type_name();
            // Upstream's `debug` target matches on "is not a string and conversion is not allowed".
            let message = format!(
                "`var` is of type {kind}, which is not a string and conversion is not allowed: give a variable's \
                 name, without braces"
            );
            let error = Diagnostic::error(message).at(task.call().args.span_of("var"));
            return Err(Failure::Refused(error.help("`var` takes an expression without `{{ }}`; or use `msg`")));
        }
    };
    task.set_detail(Detail::Always);
    Ok(shown)
}

fn omitted(expression: &churten_value::Text) -> Value {
    // Upstream's `debug` target matches on "could not be omitted".
    let message = "`var` gave `omit`, but it could not be omitted, so a placeholder is shown";
    notices::warn(Diagnostic::warning(message).at(expression.span()));
    "<<Omit>>".into()
}
