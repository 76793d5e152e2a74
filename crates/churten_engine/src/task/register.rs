//! `register`.

use churten_playbook::Register;
use churten_source::{Diagnostic, Result};
use churten_template::Templar;
use churten_value::{Text, Value, repr};

use super::{Job, Outcome, TaskScope, planned};

pub(super) fn fill(job: &Job, scope: &mut TaskScope, outcome: &mut Outcome) {
    if job.task.register.is_empty() {
        return;
    }
    if outcome.is_unknown() {
        let names = job.task.register.iter().map(|register| &register.name);
        outcome.registered.extend(names.map(|name| (name, planned::unknown_variable(job, name))));
        return;
    }
    let mut whole = outcome.to_registered();
    if job.run.forecasts.is_some() && outcome.changed && outcome.items.is_none() && !outcome.plan.has_run {
        whole = planned::with_unknown_returns(job, whole);
    }
    scope.finish(whole.clone());
    let mut faults = Vec::new();
    for Register { name, expression } in &job.task.register {
        let value = expression.as_ref().map_or_else(|| Ok(whole.clone().into()), |it| project(scope.templar(), it));
        let value = value.unwrap_or_else(|error| {
            let stand_in = undefined(name, &error);
            faults.push(error.context(format_args!("Register projection '{name}' failed")));
            stand_in
        });
        outcome.registered.insert_at(name, value, name.span());
    }
    if let Some((first, others)) = faults.split_first() {
        let summary = format!("errors in {} out of {} register projections", faults.len(), job.task.register.len());
        let others = others.iter().chain(&outcome.error);
        let error = others.fold(first.clone().context(summary), |all, other| all.note_at(&other.message, other.span));
        (outcome.failed, outcome.error) = (true, Some(error));
    }
}

fn project(templar: &Templar, expression: &Value) -> Result<Value> {
    let Value::Str(text) = expression else { return templar.template_required(expression) };
    templar.evaluate(text)?.ok_or_else(|| {
        Diagnostic::error("the template gave `omit`, but there is nothing here to leave out").at(text.span())
    })
}

/// A value that is undefined, and says why where it is used. The error may quote a host, so it goes in escaped.
fn undefined(name: &str, error: &Diagnostic) -> Value {
    let hint = format!("{} is undefined, since the expression that registers it failed: {error}", repr::string(name));
    let escaped: String = hint.chars().map(|character| format!("\\U{:08x}", u32::from(character))).collect();
    Text::from(format!("{{% set hint = '{escaped}' %}}{{{{ undef(hint) }}}}")).trusted().into()
}
