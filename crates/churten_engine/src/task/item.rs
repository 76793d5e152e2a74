//! One item of a task: whether it runs, where, and with which keywords.

use std::rc::Rc;
use std::time::{Duration, Instant};

use churten_actions::Call;
use churten_events::Event;
use churten_playbook::{Action, Keyword};
use churten_source::{Diagnostic, Result, notices};
use churten_template::{Effect, Templar};
use churten_transport::{Answer, Error};
use churten_value::{Map, Text, Value, map};
use churten_vars::HostScope;

use super::attempts::Work;
use super::context::Answered;
use super::outcome::{Fault, Item};
use super::{Job, Outcome, TaskScope, environment};
use crate::keyword::{KeywordType, first_false, inherited, read};

/// The keywords that bear on any outcome, even on a failure to work out the others.
pub(super) struct Guards {
    no_log: bool,
    ignores_errors: Result<bool>,
    ignores_unreachable: Result<bool>,
}

impl Guards {
    pub fn apply_to(&self, outcome: &mut Outcome) {
        outcome.no_log |= self.no_log;
        outcome.ignores_errors = self.ignores_errors == Ok(true);
        outcome.ignores_unreachable = self.ignores_unreachable == Ok(true);
    }
}

/// An item with its conditions, keywords and arguments worked out. Nothing has run yet.
pub(super) struct Ready {
    pub due: Result<Due, Fault>,
    pub notices: Vec<Diagnostic>,
    pub duration: Duration,
    item: Option<Item>,
    guards: Guards,
    delegate: Option<(Text, Rc<HostScope>)>,
}

pub(super) enum Due {
    /// The item is skipped, or all that it does is in its outcome.
    Nothing(Box<Outcome>),
    Action(Box<Work>),
}

impl Ready {
    /// Gives the item what the host said to its step, after so long a wait.
    pub fn answer(&mut self, answer: Option<Result<Answer, Error>>, wait: Duration) {
        self.duration += wait;
        if let Ok(Due::Action(work)) = &mut self.due {
            work.answered = answer.map(|answer| Answered { answer, wait });
        }
    }
}

impl Job<'_> {
    pub(super) fn run_item(
        &self,
        scope: &mut TaskScope,
        item: Option<Item>,
        loop_error: Option<Diagnostic>,
    ) -> Outcome {
        let ready = self.prepare(scope, item, loop_error);
        self.conclude(scope, ready)
    }

    /// `loop_error` is why the loop's items are not known, which matters only if the task is not skipped.
    pub(super) fn prepare(&self, scope: &mut TaskScope, item: Option<Item>, loop_error: Option<Diagnostic>) -> Ready {
        let started = Instant::now();
        item.iter().for_each(|item| scope.add(&item.variables));
        let ((due, guards), notices) = notices::capture(|| {
            let guards = self.guards(scope.templar());
            (self.due(scope, &guards, loop_error), guards)
        });
        let delegate = scope.delegate().map(|(name, scope)| (name.clone(), scope.clone()));
        Ready { due, notices, duration: started.elapsed(), item, guards, delegate }
    }

    /// Runs an item, when others may have been prepared since it was.
    pub(super) fn carry_out(&self, scope: &mut TaskScope, ready: Ready) -> Outcome {
        ready.item.iter().for_each(|item| scope.add(&item.variables));
        scope.set_delegate(ready.delegate.clone());
        self.conclude(scope, ready)
    }

    fn conclude(&self, scope: &mut TaskScope, ready: Ready) -> Outcome {
        let (started, Ready { due, notices, duration, item, guards, delegate }) = (Instant::now(), ready);
        let (attempted, raised) = notices::capture(|| match due? {
            Due::Nothing(outcome) => Ok(*outcome),
            Due::Action(work) => self.attempt_until_done(scope, *work, &item),
        });
        let mut outcome = attempted.unwrap_or_else(|fault| Outcome::of_fault(fault, self.task));
        guards.apply_to(&mut outcome);
        outcome.notices.extend(notices.into_iter().chain(raised));
        outcome.item = item;
        outcome.duration = duration + started.elapsed();
        if outcome.delegate.is_none() {
            outcome.delegate = delegate.map(|(name, _)| churten_events::Delegate { name, address: None });
        }
        if outcome.item.is_some() || !self.task.register.is_empty() {
            scope.record(&outcome);
        }
        outcome
    }

    pub(super) fn guards(&self, templar: &Templar) -> Guards {
        let switch = |keyword| self.keyword(templar, keyword).map(|value| value.unwrap_or(false));
        let no_log = self.keyword(templar, Keyword::NoLog).unwrap_or_else(|error| {
            // The task's own warnings are hidden from now on, and this one says why.
            let warning = Diagnostic::warning("`no_log` does not give true or false, so the task's output is hidden");
            self.run.report(&Event::Notice(warning.at(error.span).sensitive()));
            Some(true)
        });
        Guards {
            no_log: no_log.unwrap_or(self.run.project.config().run.no_log),
            ignores_errors: switch(Keyword::IgnoreErrors),
            ignores_unreachable: switch(Keyword::IgnoreUnreachable),
        }
    }

    pub(super) fn keyword<T: KeywordType>(&self, templar: &Templar, keyword: Keyword) -> Result<Option<T>> {
        inherited(templar, &self.task.keywords, keyword)
    }

    fn due(&self, scope: &mut TaskScope, guards: &Guards, loop_error: Option<Diagnostic>) -> Result<Due, Fault> {
        self.delegate(scope)?;
        match (first_false(scope.templar(), &self.task.keywords.when), loop_error) {
            (Ok(Some(condition)), _) => {
                let condition = condition.map_text(&|text| text.clone().untrusted());
                let skipped = Outcome::skipped("Conditional result was False").with("false_condition", condition);
                return Ok(Due::Nothing(skipped.into()));
            }
            (_, Some(error)) => return Err(error.into()),
            (Err(error), None) => return Err(Fault::during("A 'when' expression failed", error)),
            (Ok(None), None) => {}
        }
        guards.ignores_errors.clone().and(guards.ignores_unreachable.clone())?;
        self.keyword::<bool>(scope.templar(), Keyword::NoLog)?;
        match &self.task.action {
            Action::Module(written) => {
                let (action, name) = self.resolve_action(scope.templar())?;
                let args = self.arguments(scope.templar(), &action, written)?;
                let call = self.call(scope, name, args, guards.no_log)?;
                Ok(Due::Action(self.work(scope.templar(), action, call)?.into()))
            }
            Action::IncludeTasks(include) | Action::IncludeRole(include) => {
                let args =
                    self.render_arguments(scope.templar(), self.info.resolved_action.as_deref(), &include.args)?;
                Ok(Due::Nothing(Outcome { args, ..Outcome::default() }.into()))
            }
            Action::Meta(_) => Ok(Due::Nothing(Box::default())),
        }
    }

    /// Works out `delegate_to`, and gives the scope the delegate's variables.
    pub(super) fn delegate(&self, scope: &mut TaskScope) -> Result<()> {
        scope.set_delegate(None);
        let templar = scope.templar();
        let Some(name) = delegate_name(templar, self.task.keywords.get(Keyword::DelegateTo))? else { return Ok(()) };
        let render_file_name = |variables: &HostScope, name: &Value| {
            templar.effects().record(Effect::ReadsFile);
            templar.with_scope(Rc::new(variables.clone())).template_required(name)
        };
        let mut delegate = self.site.delegate_scope(&name, &render_file_name)?;
        delegate.add_locals(scope.host().locals());
        delegate.add_locals(&map! { "inventory_hostname" => &self.host_name });
        scope.set_delegate(Some((name, delegate.into())));
        Ok(())
    }

    fn call(&self, scope: &TaskScope, name: Text, args: Map, no_log: bool) -> Result<Call> {
        let (templar, project) = (scope.templar(), &self.run.project);
        let async_seconds = read::<i64>(templar, "async", &self.task.async_limit)?.filter(|seconds| *seconds > 0);
        Ok(Call {
            definition: self.task.clone(),
            host: self.host,
            host_name: self.host_name.clone(),
            delegate: scope.delegate().map(|(name, _)| name.clone()),
            delegate_facts: self.keyword(templar, Keyword::DelegateFacts)?.unwrap_or(false),
            check_mode: self.keyword(templar, Keyword::CheckMode)?.unwrap_or(project.options().check_mode),
            diff: self.keyword(templar, Keyword::Diff)?.unwrap_or(project.config().run.diff),
            environment: environment::render(templar, &self.task.keywords.environment)?,
            async_seconds: async_seconds.map(i64::unsigned_abs),
            deadline: None,
            name,
            args,
            no_log,
        })
    }

    pub(super) fn notifications(&self, templar: &Templar) -> Result<Vec<Text>> {
        let names: Value = self.keyword(templar, Keyword::Notify)?.unwrap_or_default();
        Ok(names.as_items().iter().map(Value::to_text).collect())
    }
}

/// Only `omit`, or a null that is written out, means that there is no delegate. A template that comes to nothing is an
/// error, since the task would otherwise run on a host that it is not meant for.
fn delegate_name(templar: &Templar, levels: &[Value]) -> Result<Option<Text>> {
    for written in levels.iter().take_while(|written| !written.is_none()) {
        let blame = |error: Diagnostic| error.at(written.span()).context("Error processing keyword 'delegate_to'");
        let Some(name) = templar.template(written).map_err(blame)? else { continue };
        if !name.is_truthy() {
            let error = Diagnostic::error(format!("Empty hostname produced from delegate_to: \"{written}\""));
            return Err(error.at(written.span()).help("to run on the task's own host, let the template give `omit`"));
        }
        return Ok(Some(name.to_text()));
    }
    Ok(None)
}
