//! The actions that run commands without a module, or wait.

pub mod async_status;
mod keyboard;
pub mod pause;
pub mod raw;
pub mod reboot;
pub mod script;
pub mod wait_for_connection;

use churten_params::Params;

use crate::{Failure, Task, parse};

/// Like [`parse`], with the words that these older actions have for an unknown parameter.
fn parse_options<P: Params>(task: &dyn Task) -> Result<P, Failure> {
    let call = task.call();
    let unknown: Vec<&str> = call.args.names().filter(|name| P::spec().param(name).is_none()).collect();
    let Some(first) = unknown.first() else { return parse(task) };
    let error = churten_source::Diagnostic::error(format!("Invalid options for {}: {}", call.name, unknown.join(",")));
    let known = P::spec().params.iter().map(|param| &param.name);
    Err(Failure::Refused(error.at(call.args.key_span(first)).suggest(first, known)))
}
