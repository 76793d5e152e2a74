//! Where an attempt meets the journal: its request is worked out, and then either answered from there or recorded.

use churten_actions::{Failure, Place, Planned};
use churten_loader::ResolvedAction;
use churten_source::Diagnostic;
use churten_template::Scope;
use churten_transport::{Error, Transport};
use churten_value::{Map, Value, map};
use churten_vars::Level;

use super::attempts::Work;
use super::context::Context;
use super::modules::{has_python_action, native_action};
use super::outcome::Fault;
use super::{Job, Outcome, TaskScope};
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

impl Job<'_> {
    pub(super) fn attempt_or_replay(&self, scope: &TaskScope, work: &mut Work) -> Result<Outcome, Fault> {
        let Some(transcript) = self.transcript.filter(|_| native_action(&work.action).is_none_or(is_recorded)) else {
            return self.attempt(scope, work);
        };
        let context = Context::new(self, scope, work.call.clone());
        let request = match context.request(work, transcript) {
            Ok(request) => request,
            Err(failure) => return self.fail_unsent(scope, work, failure),
        };
        match transcript.replay(&request) {
            Some(Some(recorded)) => return Ok(as_replayed(recorded, work)),
            Some(None) => return self.attempt(scope, work),
            None => {}
        }
        // A source file that is gone, or a vault without its password, must not cost the journal anything.
        if transcript.has_results_at_stake()
            && work.planned.is_none()
            && Context::can_plan(&work.action)
            && let Err(failure) = context.plan(&work.action)
        {
            return self.fail_unsent(scope, work, failure);
        }
        if transcript.before_sending(&request, &work.notify).is_err() {
            // The play asks the journal for the reason.
            return Err(Failure::Connection(Error::Interrupted).into());
        }
        context.drop_plan_unless_native(work);
        let mut outcome = self.attempt(scope, work)?;
        outcome.no_log |= work.call.no_log;
        transcript.add(request, &outcome);
        Ok(outcome)
    }

    /// The outcome of an attempt that does not get as far as a request.
    fn fail_unsent(&self, scope: &TaskScope, work: &mut Work, failure: Failure) -> Result<Outcome, Fault> {
        work.planned = Some(Err(failure));
        self.attempt(scope, work)
    }

    /// Whether each item must wait for its turn, to be compared with the journal before it is sent.
    pub(super) fn awaits_journal(&self) -> bool {
        self.transcript.is_some_and(|transcript| !transcript.has_sent())
    }
}

fn as_replayed(recorded: Outcome, work: &mut Work) -> Outcome {
    work.planned = None;
    let call = &work.call;
    Outcome { args: call.args.clone(), delegates_facts: call.delegate.is_some() && call.delegate_facts, ..recorded }
}

impl Context<'_> {
    fn request(&self, work: &mut Work, transcript: &Transcript) -> Result<Request, Failure> {
        let (call, native) = (&self.call, native_action(&work.action));
        let route = match self.route() {
            _ if native.is_some_and(|action| action.place == Place::Controller) => Map::new(),
            Err(error) if transcript.has_results_at_stake() => return Err(error.into()),
            // An action plugin may have no use for a connection.
            route => route.unwrap_or_default(),
        };
        let environment: Map = call.environment.iter().map(|(name, value)| (name, value)).collect();
        let arguments = map! {
            "action" => work.action.name(),
            "args" => call.args.clone(),
            "environment" => environment,
            "check_mode" => call.check_mode,
            "is_async" => call.async_seconds.is_some(),
            "variables" => has_python_action(&work.action).then(|| self.variables_as_written()),
        };
        let sent = match native.map(|action| action.name) {
            Some("template") => self.rendered_template(work)?,
            None if !has_python_action(&work.action) => Map::new(),
            builtin => churten_actions::source_files(self, builtin),
        };
        let files = map! { "sent" => sent, "code" => self.code(&work.action)? };
        Ok(Request { route: digest(route), call: digest(arguments), files: digest(files) })
    }

    fn route(&self) -> Result<Map, Diagnostic> {
        let target = &self.shared.target;
        let settings = target.settings()?;
        let mut route = journal::route(&settings).with("delegate", self.call.delegate.clone());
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
    fn rendered_template(&self, work: &mut Work) -> Result<Map, Failure> {
        let planned = match work.planned.take() {
            Some(planned) => Some(planned?),
            None => self.plan(&work.action)?,
        };
        let args = if let Some(Planned::Module(plan)) = &planned { plan.args.clone() } else { Map::new() };
        work.planned = planned.map(Ok);
        Ok(args)
    }

    /// A plan is of no use where ansible-core's own action runs instead.
    fn drop_plan_unless_native(&self, work: &mut Work) {
        if work.planned.is_none() || work.answered.is_some() {
            return;
        }
        if self.is_reached_by_plugin() || self.call.async_seconds.is_some() {
            work.planned = None;
            return;
        }
        match self.is_left_to_python(&work.action) {
            Ok(false) => {}
            Ok(true) => work.planned = None,
            Err(failure) => work.planned = Some(Err(failure)),
        }
    }

    /// Stands for the code of an action and a module that are not builtin.
    fn code(&self, resolved: &ResolvedAction) -> Result<Value, Failure> {
        let action = resolved.action.as_ref().and_then(|plugin| std::fs::read(plugin.path()?).ok());
        let module = resolved.module.as_ref().filter(|module| module.builtin().is_none());
        let module = match module.map(|module| self.job.run.project.python().module_hash(module)) {
            // The module of an action plugin may be no more than its documentation.
            Some(Err(error)) if resolved.action.is_none() => return Err(error.into()),
            other => other.and_then(Result::ok),
        };
        Ok(vec![Value::from(action.map(|text| churten_value::Text::from_bytes(&text))), module.into()].into())
    }

    /// An action plugin is handed every variable, and may read any. Facts are left out, since a fact cache may have been
    /// filled since, and so are the variables that describe the run.
    fn variables_as_written(&self) -> Map {
        let (host, find) = (self.scope.host(), self.scope.host().finder());
        let mut names = host.names();
        names.sort();
        let defined = names.into_iter().filter_map(|name| Some((find(&name)?, name)));
        let written = defined.filter(|(definition, _)| !matches!(definition.level, Level::Magic | Level::Facts));
        written.map(|(definition, name)| (name, definition.value)).collect::<Map>().with("item", host.locals().clone())
    }
}
