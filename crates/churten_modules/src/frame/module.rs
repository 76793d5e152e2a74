//! The module trait, and the steps around every call.

use churten_params::{Choice, Params, Returned, Spec};
use churten_protocol::{Answer, Declined, Mode, ModuleResult};
use churten_value::{Map, Value};

use super::{audit, path_info};
use crate::files::advance_file_clock;
use crate::{Context, Failure, Request, Success};

/// A native module. The struct holds its parameters, and its doc comment is the module's documentation.
pub trait Module: Params {
    const CHECK_MODE: CheckMode;

    const REACH: Reach = Reach::Anything;

    /// The keys of the result; write them with [`churten_params::returns!`].
    const RETURNS: &'static [Returned];

    fn run(self, context: &Context) -> Result<Success, Failure>;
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

/// What a module does beside the changes that it makes through a [`Change`](crate::Change).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It may ask servers or run the user's programs, which may do anything.
    Anything,
    /// It only reads the host, perhaps with the system's tools. So it can be sent before its task's turn.
    Host,
    /// Moreover, it looks only through [`Context::at`] and runs no program to change anything. So a plan can let it
    /// make its changes in the forecast.
    Files,
}

/// What `doc` and `check` know of a module.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: &'static str,
    pub spec: Spec,
    pub returns: &'static [Returned],
    pub check_mode: CheckMode,
}

pub(crate) fn declare<M: Module>(name: &'static str) -> Declaration {
    Declaration { name, spec: M::documented(), returns: M::RETURNS, check_mode: M::CHECK_MODE }
}

pub(crate) fn execute<M: Module>(name: &str, arguments: &Map, request: Request) -> Answer {
    if request.is_early && M::REACH == Reach::Anything {
        return Answer::Declined(Declined::NeedsTurn);
    }
    let context = Context::new(request).writing_forecast(M::REACH == Reach::Files);
    let outcome = accept(name, M::spec(), arguments, &context).and_then(|values| {
        if context.check_mode() && M::CHECK_MODE == CheckMode::None {
            context.cannot_foresee("the module has no check mode");
            return Ok(Success::skipped(format!("remote module ({name}) does not support check mode")));
        }
        audit::note_call(&context, name, M::spec(), arguments, &values);
        M::from_validated(&values).map_err(Failure::new)?.run(&context)
    });
    finish(outcome, &context, M::REACH)
}

/// A mistake in the arguments is left to the collection's module, which has its own words for it.
pub(crate) fn execute_twin<M: Module>(name: &str, arguments: &Map, request: Request) -> Answer {
    let context = Context::new(request.clone());
    let validated = M::spec().validate_expanding(arguments, &|path| context.expand(path));
    if !validated.problems.is_empty() || M::from_validated(&validated.values).is_err() {
        return Answer::Declined(Declined::Unsupported("its arguments are not the usual ones".to_owned()));
    }
    execute::<M>(name, arguments, request)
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

fn finish(outcome: Result<Success, Failure>, context: &Context, reach: Reach) -> Answer {
    let is_changed = context.notes().is_changed;
    let mut values = match outcome {
        Ok(outcome) if is_changed => outcome.with("changed", true).into_map(),
        Ok(outcome) => outcome.into_map(),
        Err(failure) if failure.is_unsupported() => {
            return Answer::Declined(Declined::Unsupported(failure.message().to_owned()));
        }
        Err(failure) => failure.into_map(),
    };
    path_info::add(context, &mut values);
    let notes = std::mem::take(&mut *context.notes());
    if let Some(declined) = notes.declined {
        return Answer::Declined(declined);
    }
    if notes.has_had_change && context.request().mode == Mode::Apply {
        advance_file_clock();
    }
    if let Some(arguments) = notes.invocation {
        values.insert("invocation", Map::from_iter([("module_args", Value::from(arguments))]));
    }
    // These are the keys under which a Python module returns the same.
    let lists =
        [("warnings", notes.warnings), ("deprecations", notes.deprecations), ("_ansible_new_secrets", notes.secrets)];
    for (key, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        values.insert(key, items);
    }
    let has_only_read = reach != Reach::Anything && !notes.has_acted && notes.plan.effects.is_empty();
    Answer::Native(ModuleResult { values, has_only_read, content: None, log_entry: notes.log_entry, notes: notes.plan })
}
