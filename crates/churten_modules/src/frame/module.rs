//! The module trait, and the steps around every call.

use churten_params::{Choice, Params, Returned, Spec};
use churten_value::{Map, Value};

use super::path_info;
use crate::files::advance_file_clock;
use crate::{Context, Failure, Outcome, Request};

/// A native module. The struct holds its parameters, and its doc comment is the module's documentation.
pub trait Module: Params {
    const CHECK_MODE: CheckMode;

    /// The keys of the result; write them with [`churten_params::returns!`].
    const RETURNS: &'static [Returned];

    fn run(self, context: &Context) -> Result<Outcome, Failure>;
}

/// The `state` of many modules: whether something should exist.
#[derive(Choice, Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    Absent,
    Present,
}

/// How much a module can tell without changing anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckMode {
    Full,
    /// It runs in check mode, and skips itself when it cannot tell.
    Partial,
    /// It is skipped in check mode.
    None,
}

/// What `doc` and `check` know of a module.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: &'static str,
    pub spec: Spec,
    pub returns: &'static [Returned],
    pub check_mode: CheckMode,
}

#[derive(Debug)]
pub enum Reply {
    /// The result, failed or not. As from a Python module, `warnings`, `deprecations` and `_ansible_new_secrets` are
    /// among its keys.
    Done(Map),
    /// Nothing was changed, and ansible-core's own module must do the task, for this reason.
    Fallback(String),
}

pub(crate) fn declare<M: Module>(name: &'static str) -> Declaration {
    Declaration { name, spec: M::documented(), returns: M::RETURNS, check_mode: M::CHECK_MODE }
}

pub(crate) fn execute<M: Module>(name: &str, arguments: &Map, request: Request) -> Reply {
    let context = Context::new(request);
    let outcome = accept(name, M::spec(), arguments, &context).and_then(|values| {
        if context.check_mode() && M::CHECK_MODE == CheckMode::None {
            return Ok(Outcome::skipped(format!("remote module ({name}) does not support check mode")));
        }
        if let Some(audit) = &context.request().audit {
            let mut audit = audit.clone();
            // The value of a `no_log` parameter may also be part of another.
            audit.secrets.extend(context.notes().secrets.iter().map(Value::to_string));
            audit.log(name, M::spec(), arguments, &values);
        }
        let outcome = M::from_validated(&values).map_err(Failure::new)?.run(&context);
        let may_have_written = outcome.as_ref().map_or(true, Outcome::is_changed);
        if may_have_written && !context.check_mode() {
            advance_file_clock();
        }
        outcome
    });
    finish(outcome, context)
}

fn accept(name: &str, spec: &Spec, arguments: &Map, context: &Context) -> Result<Map, Failure> {
    let validated = spec.validate_expanding(arguments, &|path| context.expand(path));
    validated.secrets.into_iter().for_each(|secret| context.add_secret(secret));
    validated.warnings.into_iter().for_each(|warning| context.warn(warning));
    validated.deprecations.into_iter().for_each(|notice| context.deprecate(notice.message, &notice.version));
    if context.request().inject_invocation {
        context.notes().invocation = Some(validated.values.clone());
    }
    match validated.problems.first() {
        Some(problem) => Err(Failure::new(problem.task_message(name))),
        None => Ok(validated.values),
    }
}

fn finish(outcome: Result<Outcome, Failure>, context: Context) -> Reply {
    let mut result = match outcome {
        Ok(outcome) => outcome.into_map(),
        Err(failure) if failure.is_unsupported() => return Reply::Fallback(failure.message().to_owned()),
        Err(failure) => failure.into_map(),
    };
    path_info::add(&mut result);
    let notes = std::mem::take(&mut *context.notes());
    if let Some(arguments) = notes.invocation {
        result.insert("invocation", Map::from_iter([("module_args", Value::from(arguments))]));
    }
    let lists =
        [("warnings", notes.warnings), ("deprecations", notes.deprecations), ("_ansible_new_secrets", notes.secrets)];
    for (key, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        result.insert(key, items);
    }
    Reply::Done(result)
}
