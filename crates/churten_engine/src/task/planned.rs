//! A task in `churten plan`, which never guesses.
//!
//! The task runs in check mode, and a native module sees the host as the earlier tasks would leave it. Whatever else
//! could make a run go otherwise makes the result **unknown**: a module that only a run can try, one that sees the real
//! host where that would have changed, or a failure that an unknown task before it might prevent. The variables that
//! an unknown task would set are [unforeseen], so a task that reads one is unknown in turn.

use churten_actions::Storage;
use churten_events::PlanNotes;
use churten_playbook::{Action, Keyword, builtin_name};
use churten_protocol::forecast::{Effect, Entry};
use churten_source::{Category, Diagnostic, Result};
use churten_template::{Templar, unforeseen};
use churten_value::{Map, Value, map};

use super::backend::Backend;
use super::context::Context;
use super::{Job, Outcome, Target, TaskScope, arguments, is_set_fact};
use crate::forecasts::{Forecasts, Machine};
use crate::keyword::first_false;
use crate::lock;

/// Modules that may bring any file or account with them.
const INSTALLERS: [&str; 6] = ["apt", "dnf", "dnf5", "package", "pip", "yum"];

/// Modules that leave their `path` or `dest` alone.
const READERS: [&str; 5] = ["fetch", "find", "slurp", "stat", "wait_for"];

/// Modules that leave the same at their path, whatever was there.
const OVERWRITERS: [&str; 3] = ["copy", "file", "template"];

/// The task's variables as they are in a run.
pub(super) fn as_in_a_run(templar: &Templar) -> Templar {
    templar.with_variables(map! { "ansible_check_mode" => false })
}

/// The first of the task's conditions that would not hold in a run.
///
/// `when: not ansible_check_mode` mostly guards a task that needs an earlier one's work, and a plan can foresee that.
/// But it may also guard work that check mode would not hold back, so only a module in check mode is tried.
pub(super) fn unmet_condition<'a>(job: &'a Job, templar: &Templar) -> Result<Option<&'a Value>> {
    let conditions = &job.task.keywords.when;
    let unmet = first_false(&as_in_a_run(templar), conditions)?;
    if unmet.is_some() || matches!(first_false(templar, conditions), Ok(None)) {
        return Ok(unmet);
    }
    if works_on_host(job, templar) && job.keyword(templar, Keyword::CheckMode)? != Some(false) {
        return Ok(None);
    }
    Err(Diagnostic::unforeseen("its `when` keeps it out of check mode"))
}

/// Looks at an action's result before the task's conditions do, since those could hide a doubt.
pub(super) fn review_attempt(forecasts: &Forecasts, context: &Context, outcome: &Outcome) {
    let call = &context.call;
    let machine = match context.connection_in_use() {
        Some(connection) => forecasts.machine(connection),
        // The action has passed over the task without asking the host.
        None if outcome.skipped && works_on_host(context.job, context.scope.templar()) => Default::default(),
        None => return,
    };
    let is_foreseen = call.is_planned && context.is_answered_natively();
    let doubt = doubt(&lock(&machine), is_foreseen, &call.args, outcome);
    let notes = PlanNotes {
        has_run: !call.check_mode,
        is_only_checked: call.check_mode && !call.is_planned,
        unknown: doubt,
        commands: Vec::new(),
    };
    context.add_plan_notes(notes);
}

fn doubt(machine: &Machine, is_foreseen: bool, args: &Map, outcome: &Outcome) -> Option<String> {
    let cause = if outcome.failed && (machine.has_unknown_change || (machine.has_change && !is_foreseen)) {
        return Some(format!("it fails now, but an earlier task may put that right: {}", message_of(outcome)));
    } else if is_foreseen || outcome.failed || outcome.unreachable {
        return None;
    } else if outcome.skipped {
        "the module has no check mode"
    } else if args.values().any(|value| machine.is_named_in(&value.to_string())) {
        "it looks at the real host, where an earlier task would change something that it names"
    } else {
        return None;
    };
    Some(cause.to_owned())
}

/// Makes a finished item unknown if it has to be, and notes what it means for the tasks that follow.
pub(super) fn settle(forecasts: &Forecasts, job: &Job, scope: &TaskScope, outcome: &mut Outcome) {
    let cause = outcome.plan.unknown.take().or_else(|| doubt_of_error(forecasts, job, outcome));
    let is_change = outcome.changed && !outcome.plan.has_run && !outcome.plan.is_only_checked;
    if cause.is_none() && !is_change {
        return;
    }
    if works_on_host(job, scope.templar()) && !outcome.plan.has_run {
        note_on_machine(forecasts, job, scope, outcome, cause.is_some());
    }
    match cause {
        Some(cause) => make_unknown(forecasts, job, scope, outcome, cause),
        None if !job.task.register.is_empty() && !outcome.is_answered_natively => {
            forecasts.note_lacking_variables(job.host)
        }
        None => {}
    }
}

fn doubt_of_error(forecasts: &Forecasts, job: &Job, outcome: &Outcome) -> Option<String> {
    let error = outcome.error.as_ref().filter(|_| outcome.failed)?;
    match error.category {
        Category::Unforeseen => Some(error.message.clone()),
        Category::Undefined if forecasts.lacks_variables(job.host) => {
            Some(format!("an earlier task may define what it lacks: {}", error.message))
        }
        Category::NotFound if forecasts.has_changed_controller() => {
            Some(format!("an earlier task may make the file that it lacks: {}", error.message))
        }
        _ => None,
    }
}

fn note_on_machine(forecasts: &Forecasts, job: &Job, scope: &TaskScope, outcome: &Outcome, is_unknown: bool) {
    let Ok(settings) = Target::new(job, scope).settings() else { return };
    let name = job.info.resolved_action.as_deref().map_or("", builtin_name);
    let only_reads =
        READERS.contains(&name) || name.ends_with("_facts") || job.task.changed_when == [Value::Bool(false)];
    if only_reads {
        return;
    }
    let has_effects = outcome.is_answered_natively && !outcome.failed;
    let path = path_of(job, scope.templar());
    let machine = forecasts.machine(&job.run.pool.connection(settings));
    let mut machine = lock(&machine);
    machine.has_change = true;
    machine.has_unknown_change |= is_unknown || !has_effects;
    let is_path_known = has_effects && (!is_unknown || OVERWRITERS.contains(&name));
    if let Some(path) = path.filter(|_| !is_path_known) {
        machine.add(Effect::Path(path, Entry::Unknown(format!("the task \"{}\"", job.info.title()))));
    }
    if INSTALLERS.contains(&name) && !has_effects {
        machine.add(Effect::InstallScript { package: format!("the packages of \"{}\"", job.info.title()), text: None });
    }
    job.run.early_answers.note_change();
}

/// The file that the task is about. It may be known where other arguments are not.
fn path_of(job: &Job, templar: &Templar) -> Option<String> {
    let Action::Module(call) = &job.task.action else { return None };
    let render = |name| Some(templar.template(call.args.get(name)?).ok()??.to_string());
    let mut path = render("dest").or_else(|| render("path")).filter(|path| path.starts_with('/'))?;
    if let Some(source) = render("src").filter(|_| path.ends_with('/')) {
        path += churten_pystd::path::basename(&source);
    }
    Some(path.trim_end_matches('/').to_owned()).filter(|path| !path.is_empty())
}

fn make_unknown(forecasts: &Forecasts, job: &Job, scope: &TaskScope, outcome: &mut Outcome, cause: String) {
    let unknown_values = |names: &Map| names.names().map(|name| (name, unknown_variable(job, name))).collect::<Map>();
    let mut stored: Vec<_> =
        outcome.stored.iter().map(|(storage, variables)| (*storage, unknown_values(variables))).collect();
    match &job.task.action {
        Action::Module(call) if is_set_fact(job.info) => {
            let mut variables = unknown_values(&call.args);
            variables.remove("cacheable");
            stored.push((Storage::SetFact, variables));
        }
        Action::Module(_) if !job.info.is_builtin("include_vars") && !job.task.action_name.ends_with("_facts") => {}
        _ => forecasts.note_lacking_variables(job.host),
    }
    if !matches!(job.task.action, Action::Module(_)) {
        note_on_machine(forecasts, job, scope, outcome, true);
    }
    let notify: Value = job.keyword(scope.templar(), Keyword::Notify).ok().flatten().unwrap_or_default();
    let old = std::mem::take(outcome);
    *outcome = Outcome {
        values: Map::new(),
        changed: false,
        failed: false,
        skipped: false,
        error: None,
        traceback: None,
        notify: notify.as_items().iter().map(Value::to_text).collect(),
        plan: PlanNotes { unknown: Some(cause), ..old.plan },
        stored,
        ..old
    };
}

pub(super) fn unknown_variable(job: &Job, name: &str) -> Value {
    unforeseen(&format!("it reads `{name}`, which the unknown task \"{}\" sets", job.info.title()))
}

/// Check mode leaves out of a result what only the change would tell, such as a new user's `uid`.
pub(super) fn with_unknown_returns(job: &Job, mut result: Map) -> Map {
    let name = job.info.resolved_action.as_deref().map_or("", builtin_name);
    for returned in churten_modules::declaration(name).map_or(&[][..], |module| module.returns) {
        let cause = format!("it reads `{}`, which only a run of \"{}\" returns", returned.name, job.info.title());
        result.set_default(returned.name, unforeseen(&cause));
    }
    result
}

fn works_on_host(job: &Job, templar: &Templar) -> bool {
    let Action::Module(_) = job.task.action else { return false };
    arguments::resolve_action(job, templar).is_ok_and(|(action, _)| Backend::named_by(&action).is_on_host())
}

fn message_of(outcome: &Outcome) -> String {
    let message = outcome.values.get("msg").map(Value::to_string).unwrap_or_default();
    message.lines().next().unwrap_or_default().to_owned()
}
