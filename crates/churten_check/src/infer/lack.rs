//! Why a name has no value at the place that reads it.

use churten_template::syntax::{Expr, Symbol};
use churten_value::Value;

use super::evaluator::Infer;
use crate::model::guard::Reach;
use crate::model::inferred::{Fault, Inferred};
use crate::model::names::Lack;
use crate::model::usage::Usage;
use crate::model::{implied, outline, words};

pub(super) fn undefined(infer: &Infer, name: Symbol, expr: &Expr) -> Inferred {
    let (text, state) = (name.as_str(), infer.state);
    let is_ungathered = !state.has_facts && infer.session.modules.is_fact_variable(text);
    let is_implied = implied::may_be_implied(text) && !is_ungathered;
    let mentions = &infer.session.mentions;
    let knows_loops = infer.is_in_task && state.knows_callers && !state.is_guessing;
    let is_in_plain_sight = knows_loops && infer.open_branches == 0;
    let is_of_loop = text == "item" || mentions.of(text).has(Usage::LoopVariable);
    let lack = match &state.host {
        _ if is_implied => Lack::Unsure,
        Some(host) if !infer.may_define(text) && infer.guard.reach == Reach::Certain => Lack::Host(host.clone()),
        _ if is_of_loop && is_in_plain_sight => Lack::NoLoop,
        _ if text == "item" && is_among_own_loops(infer) => Lack::NoLoop,
        _ if is_of_loop
            && text != "item"
            && knows_loops
            && !mentions.of(text).has(Usage::Local)
            && infer.guard.narrowing(text).is_none()
            && !infer.frame.is_file =>
        {
            Lack::NoLoop
        }
        // `set_fact: {port: "{{ port }}"}` has an input evaluated once and for all.
        None if infer.assigning.as_deref() == Some(text) && words::is_only_name(&infer.frame.source, text) => {
            Lack::Unsure
        }
        _ if infer.assigning.as_deref() == Some(text) && infer.open_branches == 0 => Lack::NotYetSet,
        Some(host) if !infer.may_define(text) => Lack::Host(host.clone()),
        _ if is_in_plain_sight
            && !state.may_set(text, mentions)
            && !waits_for_task(infer)
            && !is_behind_switch(infer, text) =>
        {
            Lack::Unset { is_certain: infer.guard.reach == Reach::Certain, play: state.play }
        }
        _ => Lack::Unsure,
    };
    let is_about_system =
        |condition: &Value| ["ansible_", "os_", "_os", "distr"].iter().any(|word| condition.to_text().contains(word));
    if infer.is_in_task
        && infer.guard.reach != Reach::Speculative
        && !state.is_guessing
        && infer.open_branches == 0
        && !infer.guard.conditions.iter().any(is_about_system)
    {
        infer.session.names.borrow_mut().needed_on_any_system.insert(infer.place(expr.at).id());
    }
    undefined_for(infer, lack, name, expr)
}

/// Whether other tasks of the file have an `item` of their own, which shows that no loop around the file gives one.
fn is_among_own_loops(infer: &Infer) -> bool {
    let is_task =
        infer.is_in_task && !infer.frame.is_file && infer.open_variables.is_empty() && infer.open_branches == 0;
    infer
        .frame
        .source
        .span()
        .filter(|_| is_task)
        .is_some_and(|span| outline::has_own_items(&infer.session.mentions, span.path()))
}

/// Whether a condition here asks about what a task is yet to set. By then, others may have set their variables too.
fn waits_for_task(infer: &Infer) -> bool {
    let is_yet_to_be_set =
        |name: &str| infer.session.mentions.of(name).has(Usage::Assigned) && !infer.state.variables.contains_key(name);
    infer.guard.narrowed.iter().any(|(path, _)| is_yet_to_be_set(path))
}

/// Whether a condition here asks about a switch that a task has set, and may have set by whether `name` is defined.
fn is_behind_switch(infer: &Infer, name: &str) -> bool {
    let is_switch =
        |path: &String| infer.state.variables.get(path.as_str()).is_some_and(|set| set.value.registration().is_none());
    infer.guard.narrowed.iter().any(|(path, _)| is_switch(path))
        && infer.frame.source.span().is_some_and(|span| words::tests_path(span.source.get().text(), name))
}

pub(super) fn undefined_for(infer: &Infer, lack: Lack, name: Symbol, expr: &Expr) -> Inferred {
    let lack = match lack {
        _ if infer.frame.is_macro || infer.is_stray => Lack::Loose,
        Lack::NoLoop | Lack::NotYetSet => lack,
        _ if infer.guard.reach == Reach::Speculative => Lack::Unsure,
        lack => lack,
    };
    let is_assumed = !matches!(lack, Lack::Host(_));
    let fault = Fault::Variable { name: name.as_str(), place: infer.place(expr.at), lack };
    infer.missing(expr, fault).assumed_if(is_assumed)
}
