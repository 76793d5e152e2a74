//! Where an attempt meets the journal: its request is worked out, and then either answered from there or recorded.

use churten_actions::{Failure, Place, Progress};
use churten_loader::ResolvedAction;
use churten_source::Diagnostic;
use churten_template::Scope;
use churten_transport::{Error, Transport};
use churten_value::{Map, Value, map};
use churten_vars::Level;

use super::backend::Backend;
use super::context::Context;
use super::outcome::Fault;
use super::prepare::PreparedTask;
use super::{Job, Outcome, TaskScope, evaluate};
use crate::journal::{self, Request, Transcript, digest};

/// Variables that can lead a module elsewhere, beside those that a connection's settings hold.
const ROUTE_VARIABLES: [&str; 2] = ["ansible_python_interpreter", "mitogen_via"];

/// Those of them that every connection plugin has. Its own begin with its name.
const PLUGIN_VARIABLES: [&str; 5] =
    ["ansible_host", "ansible_port", "ansible_user", "ansible_ssh_host", "ansible_ssh_port"];

/// Whether the results of a builtin action are recorded. The others change nothing but variables, and ask nobody.
pub(crate) fn is_recorded(action: &churten_actions::Action) -> bool {
    action.place == Place::Host || action.name == "pause"
}

pub(super) fn attempt_or_replay(job: &Job, scope: &TaskScope, prepared: &mut PreparedTask) -> Result<Outcome, Fault> {
    let backend = Backend::named_by(&prepared.action);
    let is_left_out = matches!(backend, Backend::Action(action) if !is_recorded(action));
    let Some(transcript) = job.transcript.filter(|_| !is_left_out) else {
        return evaluate::attempt(job, scope, prepared);
    };
    let context = Context::new(job, scope, prepared.call.clone());
    let request = match request(&context, prepared, transcript) {
        Ok(request) => request,
        Err(failure) => return fail_unsent(job, scope, prepared, failure),
    };
    match transcript.replay(&request) {
        Some(Some(recorded)) => return Ok(as_replayed(recorded, prepared)),
        Some(None) => return evaluate::attempt(job, scope, prepared),
        None => {}
    }
    // A source file that is gone, or a vault without its password, must not cost the journal anything.
    if transcript.has_results_at_stake()
        && prepared.progress.is_none()
        && let Err(failure) = backend.start(&context, &prepared.action)
    {
        return fail_unsent(job, scope, prepared, failure);
    }
    if transcript.before_sending(&request, &prepared.notify).is_err() {
        // The play asks the journal for the reason.
        return Err(Failure::Connection(Error::Interrupted).into());
    }
    // What was started for the journal's sake is of no use where ansible-core's own action runs instead.
    if prepared.progress.is_some() && prepared.answer.is_none() {
        match Backend::choose(&context, &prepared.action) {
            Ok(Backend::Python) => prepared.progress = None,
            Ok(_) => {}
            Err(failure) => prepared.progress = Some(Err(failure)),
        }
    }
    let mut outcome = evaluate::attempt(job, scope, prepared)?;
    outcome.no_log |= prepared.call.no_log;
    transcript.add(request, &outcome);
    Ok(outcome)
}

/// The outcome of an attempt that does not get as far as a request.
fn fail_unsent(job: &Job, scope: &TaskScope, prepared: &mut PreparedTask, failure: Failure) -> Result<Outcome, Fault> {
    prepared.progress = Some(Err(failure));
    evaluate::attempt(job, scope, prepared)
}

fn as_replayed(recorded: Outcome, prepared: &mut PreparedTask) -> Outcome {
    prepared.progress = None;
    let call = &prepared.call;
    Outcome { args: call.args.clone(), delegates_facts: call.delegate.is_some() && call.delegate_facts, ..recorded }
}

fn request(context: &Context, prepared: &mut PreparedTask, transcript: &Transcript) -> Result<Request, Failure> {
    let (call, backend) = (&context.call, Backend::named_by(&prepared.action));
    let native = if let Backend::Action(action) = backend { Some(action) } else { None };
    let is_python = matches!(backend, Backend::Python);
    let route = match route(context) {
        _ if native.is_some_and(|action| action.place == Place::Controller) => Map::new(),
        Err(error) if transcript.has_results_at_stake() => return Err(error.into()),
        // An action plugin may have no use for a connection.
        route => route.unwrap_or_default(),
    };
    let environment: Map = call.environment.iter().map(|(name, value)| (name, value)).collect();
    let arguments = map! {
        "action" => prepared.action.name(),
        "args" => call.args.clone(),
        "environment" => environment,
        "check_mode" => call.check_mode,
        "is_async" => call.async_seconds.is_some(),
        "variables" => is_python.then(|| variables_as_written(context)),
    };
    let sent = match native.map(|action| action.name) {
        Some("template") => rendered_template(context, prepared)?,
        None if !is_python => Map::new(),
        builtin => churten_actions::source_files(context, builtin),
    };
    let files = map! { "sent" => sent, "code" => code(context, &prepared.action)? };
    Ok(Request { route: digest(route), call: digest(arguments), files: digest(files) })
}

fn route(context: &Context) -> Result<Map, Diagnostic> {
    let target = &context.shared.target;
    let settings = target.settings()?;
    let mut route = journal::route(&settings).with("delegate", context.call.delegate.clone());
    let mut names: Vec<String> = ROUTE_VARIABLES.map(String::from).into();
    if matches!(settings.transport, Transport::Plugin(_) | Transport::Container(_)) {
        let own = format!("ansible_{}_", settings.transport.name().rsplit('.').next().unwrap_or_default());
        let defined = target.templar.scope().names();
        let is_of_route = |name: &str| name.starts_with(&own) && !name.contains("pass") && !name.contains("token");
        names.extend(PLUGIN_VARIABLES.map(String::from));
        names.extend(defined.iter().filter(|name| is_of_route(name)).map(|name| name.to_string()));
    }
    for name in names {
        // One that cannot be rendered matters only to what reads it, and that then fails.
        route.extend(target.variable(&name).ok().flatten().map(|value| (name, value)));
    }
    Ok(route)
}

/// The text is rendered once, for the journal and the host alike, since rendering may run a program.
fn rendered_template(context: &Context, prepared: &mut PreparedTask) -> Result<Map, Failure> {
    let progress = match prepared.progress.take() {
        Some(progress) => Some(progress?),
        None => Backend::named_by(&prepared.action).start(context, &prepared.action)?,
    };
    let mut args = Map::new();
    if let Some(Progress::Request(request)) = &progress {
        let checksum = request.module.extras.offer.as_ref().map(|offer| &offer.checksum);
        args = request.module.args.clone().with("checksum of the text", checksum);
    }
    prepared.progress = progress.map(Ok);
    Ok(args)
}

/// Stands for the code of an action and a module that are not builtin.
fn code(context: &Context, resolved: &ResolvedAction) -> Result<Value, Failure> {
    let action = resolved.action.as_ref().and_then(|plugin| std::fs::read(plugin.path()?).ok());
    let module = resolved.module.as_ref().filter(|module| module.builtin().is_none());
    let module = match module.map(|module| context.job.run.project.python().module_hash(module)) {
        // The module of an action plugin may be no more than its documentation.
        Some(Err(error)) if resolved.action.is_none() => return Err(error.into()),
        other => other.and_then(Result::ok),
    };
    Ok(vec![Value::from(action.map(|text| churten_value::Text::from_bytes(&text))), module.into()].into())
}

/// An action plugin is handed every variable, and may read any. Facts are left out, since a fact cache may have been
/// filled since, and so are the variables that describe the run.
fn variables_as_written(context: &Context) -> Map {
    let (host, find) = (context.scope.host(), context.scope.host().finder());
    let mut names = host.names();
    names.sort();
    let defined = names.into_iter().filter_map(|name| Some((find(&name)?, name)));
    let written = defined.filter(|(definition, _)| !matches!(definition.level, Level::Magic | Level::Facts));
    written.map(|(definition, name)| (name, definition.value)).collect::<Map>().with("item", host.locals().clone())
}
