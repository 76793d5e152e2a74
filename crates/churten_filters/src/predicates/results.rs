//! How a task ended, from its registered result.

use churten_source::{Diagnostic, notices};
use churten_template::{DictRef, Error, Function, Result, Val};

use crate::types;

pub fn family() -> Vec<Function> {
    vec![
        test("failed(result)", "The task failed.", |result| is_set(result, "failed")).alias(&["failure"]),
        test("succeeded(result)", "The task did not fail.", |result| Ok(!is_set(result, "failed")?))
            .alias(&["success", "successful"]),
        test("changed(result)", "The task, or some item of its loop, changed something.", is_changed)
            .alias(&["change"]),
        test("skipped(result)", "The task was skipped.", |result| is_set(result, "skipped")).alias(&["skip"]),
        test("unreachable(result)", "The host could not be reached.", |result| is_set(result, "unreachable")),
        test("reachable(result)", "The host could be reached.", |result| Ok(!is_set(result, "unreachable")?)),
        test("timedout(result)", "The task ran past its `timeout`.", has_timed_out),
        test("started(result)", "The asynchronous task has started.", |result| has_reached(result, "started")),
        test("finished(result)", "The asynchronous task has finished.", |result| has_reached(result, "finished")),
    ]
}

fn test(declaration: &'static str, doc: &'static str, holds: fn(&DictRef) -> Result<bool>) -> Function {
    let body = move |result: Val| {
        let name = declaration.split('(').next().unwrap_or_default();
        holds(result.as_dict().ok_or_else(|| Error::new(format!("The '{name}' test expects a dictionary")).blame(0))?)
    };
    Function::new(declaration, doc, body).input(types::any_map)
}

fn is_set(result: &DictRef, key: &str) -> Result<bool> {
    result.get_str(key).unwrap_or_default().is_truthy()
}

fn is_changed(result: &DictRef) -> Result<bool> {
    let (None, Some(Val::List(items))) = (result.get_str("changed"), result.get_str("results")) else {
        return is_set(result, "changed");
    };
    items
        .iter()
        .try_fold(false, |any, item| Ok(any || item.as_dict().map_or(Ok(false), |item| is_set(item, "changed"))?))
}

fn has_timed_out(result: &DictRef) -> Result<bool> {
    result.get_str("timedout").as_ref().and_then(Val::as_dict).map_or(Ok(false), |details| is_set(details, "period"))
}

fn has_reached(result: &DictRef, stage: &str) -> Result<bool> {
    let Some(flag) = result.get_str(stage) else {
        notices::warn(Diagnostic::warning(format!(
            "`{stage}` is a test for the result of a task with `async`, which this is not"
        )));
        return Ok(true);
    };
    flag.is_truthy()
}
