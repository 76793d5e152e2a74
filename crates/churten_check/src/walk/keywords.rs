//! The keywords that are templated before a task's action runs.

use churten_params::{Kind, Param};
use churten_playbook::{Keyword, Task};
use churten_template::syntax;
use churten_value::{Text, Value};

use super::contract::{self, Argument};
use super::definitions;
use super::run::{Notification, Run};
use crate::infer::evaluator::Infer;
use crate::infer::variables;
use crate::model::modules::interface::Basis;
use crate::model::origin::Outcomes;
use crate::model::session::Session;
use crate::model::state::State;
use crate::rules::{misplaced_braces, parameter_type, template_syntax};

/// Gives what the task notifies.
pub(super) fn check(run: &Run, infer: &mut Infer, task: &Task) -> Vec<Notification> {
    task.name.iter().for_each(|name| check_name(infer, name));
    let control = &task.loop_control;
    control
        .label
        .iter()
        .chain(&control.pause)
        .chain(&control.loop_var)
        .for_each(|value| drop(infer.needed(value, None)));
    let inherited = Keyword::ALL.iter().filter_map(|(keyword, name)| {
        let value = task.keywords.get(*keyword).first()?;
        Some((*name, kind_of(*keyword)?, value))
    });
    let own = [("retries", &task.retries), ("delay", &task.delay), ("async", &task.async_limit), ("poll", &task.poll)];
    let own = own.into_iter().filter_map(|(name, value)| Some((name, Kind::Float, value.as_ref()?)));
    for (name, kind, written) in inherited.chain(own).filter(|(.., written)| !written.is_number()) {
        let argument = Argument { name: name.into(), value: infer.needed(written, None), span: written.span() };
        contract::check_value(infer, &argument, &Param::new(name, kind), Basis::Declared);
    }
    task.keywords.tags.iter().filter(|tag| !tag.is_plain()).for_each(|tag| drop(infer.needed(tag, None)));
    check_spelling(infer.session, task);
    check_bare_names(infer, task);
    environment(run, infer, task);
    notifications(infer, task)
}

fn check_spelling(session: &Session, task: &Task) {
    let of_accounts = [Keyword::BecomeUser, Keyword::DelegateTo, Keyword::RemoteUser];
    let values = of_accounts.iter().flat_map(|keyword| task.keywords.get(*keyword)).chain(&task.keywords.environment);
    for value in
        values.filter(|value| value.span().is_some_and(|span| session.seen.borrow_mut().arguments.insert(span)))
    {
        definitions::check_spelling(session, "", value, value.span());
    }
}

/// `delegate_to: groups.web[0]` or `environment: proxy_settings`, which lack their braces.
fn check_bare_names(infer: &mut Infer, task: &Task) {
    let is_of_groups = |host: &&Text| host.starts_with("groups[") || host.starts_with("groups.") && host.ends_with(']');
    let host = task.keywords.get(Keyword::DelegateTo).first().and_then(Value::as_text);
    let is_variable = |host: &str| {
        host.contains('_')
            && infer.session.mentions.of(host).is_defined()
            && infer.session.mentions.of(host).reads() > 0
    };
    let host = host.filter(|host| is_of_groups(host) || *host == "inventory_hostname" || is_variable(host));
    let layers = task.keywords.environment.iter().filter_map(Value::as_text).filter(|text| !text.contains(['{', '=']));
    let user = task.keywords.get(Keyword::BecomeUser).first().and_then(Value::as_text).filter(|user| {
        user.ends_with("_user")
            && variables::read_variable(infer, user).is_some_and(|value| value.as_str() != Some(user))
    });
    let named = [("delegate_to", host), ("become_user", user)]
        .into_iter()
        .filter_map(|(keyword, text)| Some((keyword, text?)))
        .chain(layers.map(|layer| ("environment", layer)));
    for (keyword, text) in named.filter(|(_, text)| !text.is_empty() && !text.is_template()) {
        infer.report(misplaced_braces::bare_name(keyword, text, text.span()));
    }
}

/// A name that cannot be rendered fails nothing, and is shown as an error message.
fn check_name(infer: &mut Infer, name: &Value) {
    let text = name.as_text().filter(|text| text.is_template());
    let parsed = text.map(|text| {
        syntax::parse_cached(text, syntax::Form::Template, &infer.session.inline_syntax)
            .map_err(|error| error.diagnostic(text, syntax::Form::Template))
    });
    match parsed {
        Some(Err(error)) => infer.session.report(template_syntax::finding(error, false)),
        _ => {
            let text = name.as_text().filter(|text| text.contains('}'));
            infer.session.report(text.and_then(|text| misplaced_braces::check(infer.session, text, name.span())));
            infer.check_for_slips(name);
        }
    }
}

/// The play's own is the same for all its tasks, so it is checked again only at a surer reach.
fn environment(run: &Run, infer: &mut Infer, task: &Task) {
    let is_done = run.environment_reach.get().is_some_and(|checked| checked <= infer.guard.reach);
    if !is_done {
        run.environment_reach.set(Some(infer.guard.reach));
    }
    let is_due = |layer: &&Value| !(is_done && run.play.keywords.environment.contains(layer));
    for layer in task.keywords.environment.iter().filter(is_due) {
        let variables = infer.needed(layer, None);
        for (name, value) in infer.members(&variables).iter().flatten() {
            infer.check_as_text(value);
            infer.report(parameter_type::in_environment(name, value).filter(|_| infer.has_firm_type(value)));
        }
    }
}

fn kind_of(keyword: Keyword) -> Option<Kind> {
    use Keyword::*;
    match keyword {
        AnyErrorsFatal | Become | CheckMode | DelegateFacts | Diff | IgnoreErrors | IgnoreUnreachable | NoLog
        | RunOnce => Some(Kind::Bool),
        BecomeExe | BecomeFlags | BecomeMethod | BecomeUser | Connection | Debugger | DelegateTo | RemoteUser => {
            Some(Kind::Str)
        }
        Port | Throttle | Timeout => Some(Kind::Float),
        Notify => None,
    }
}

fn notifications(infer: &mut Infer, task: &Task) -> Vec<Notification> {
    let mut all = Vec::new();
    for written in task.keywords.get(Keyword::Notify).first().into_iter().flat_map(Value::as_items) {
        let names = infer.needed(written, None);
        let is_sure = !infer.state.is_guessing && !names.has_assumed();
        let notify = |name: &Value| Notification {
            name: name.to_string(),
            span: written.span(),
            is_sure,
            guard: infer.guard.clone(),
        };
        all.extend(names.to_value().iter().flat_map(Value::as_items).map(notify));
    }
    all
}

/// The value of a keyword that is a switch: `None` for a template, and false if it is not set.
pub(super) fn switch(task: &Task, keyword: Keyword) -> Option<bool> {
    task.keywords.get(keyword).first().map_or(Some(false), Value::to_switch)
}

pub(super) fn is_async(task: &Task) -> bool {
    task.async_limit.as_ref().and_then(Value::as_int).is_some_and(|seconds| seconds > 0)
}

pub(super) fn runs_once(task: &Task) -> bool {
    switch(task, Keyword::RunOnce) != Some(false)
}

/// Whether the play goes on if the task fails.
pub(super) fn may_fail(task: &Task) -> bool {
    switch(task, Keyword::IgnoreErrors) != Some(false)
        || task.failed_when.iter().any(|when| when.to_switch() == Some(false))
}

/// `module` is the short name of a builtin, or empty.
pub(super) fn outcomes(task: &Task, module: &str, state: &State) -> Outcomes {
    let is_off = |conditions: &[Value]| conditions.iter().any(|condition| condition.to_switch() == Some(false));
    let only_looks = ["find", "slurp", "stat"].contains(&module) && task.changed_when.is_empty();
    Outcomes {
        // Other modules may give an `rc` and succeed.
        ends_play_on_failure: ["command", "raw", "script", "shell"].contains(&module)
            && !(may_fail(task) || state.is_failure_caught || state.is_guessing)
            && task.failed_when.is_empty(),
        never_fails: is_off(&task.failed_when),
        never_changes: only_looks || is_off(&task.changed_when),
    }
}
