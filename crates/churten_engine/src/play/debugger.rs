//! The task debugger. Its expressions are Jinja's, which has Python's syntax for all that people type here.

use std::sync::Arc;

use churten_events::Status;
use churten_inventory::HostId;
use churten_playbook::{Action, Keyword, Strategy, Task};
use churten_source::{Diagnostic, Result};
use churten_template::Templar;
use churten_value::{Map, Text, Value, map};

use super::step::GroupTask;
use super::{Halt, PlayRun};
use crate::keyword::inherited;
use crate::task::{self, Job, Outcome};

const HELP: &str = "p EXPRESSION          show it; there are task, task_vars, host and result
task.args[NAME] = X   change an argument; `del task.args[NAME]` removes one
task_vars[NAME] = X   change a variable for this task
r, redo               run the task again
c, continue           go on
q, quit               end the run";

/// What the person has changed about a task.
#[derive(Default)]
pub(super) struct Edits {
    /// `None` removes the argument.
    args: Vec<(Value, Option<Value>)>,
    variables: Map,
}

/// Opens the debugger if the outcome calls for that, and gives the new outcome if the task was run again.
pub(super) fn open_if_wanted(
    play: &PlayRun,
    current: &GroupTask,
    host: HostId,
    outcome: &Outcome,
    edits: &mut Edits,
) -> Result<Option<Outcome>, Halt> {
    if !wants_debugger(play, current, host, outcome)? {
        return Ok(None);
    }
    let prompt = format!("[{}] TASK: {} (debug)> ", play.run.project.host_name(host), current.info.title());
    loop {
        let line = play.run.ask(&prompt, false)?.ok_or(Halt::Interrupted)?;
        match line.trim() {
            "q" | "quit" => return Err(Halt::Interrupted),
            "c" | "continue" => return Ok(None),
            "r" | "redo" => {
                let task = Arc::new(edits.applied_to(current.task));
                let job = Job::new(play.run, &task, &current.info, &current.site, host);
                return Ok(Some(job.with_variables(edits.variables.clone()).run()));
            }
            "" | "u" | "update_task" => {}
            "h" | "help" => play.run.tell(0, HELP.to_owned()),
            command => match edits.obey(command, &debugger_templar(play, current, host, outcome, edits)?) {
                Ok(None) => {}
                Ok(Some(shown)) => play.run.tell(0, shown),
                Err(error) => play.run.tell(0, format!("***{error}")),
            },
        }
    }
}

fn wants_debugger(play: &PlayRun, current: &GroupTask, host: HostId, outcome: &Outcome) -> Result<bool> {
    let (project, status) = (&play.run.project, outcome.status());
    let settings = &project.config().run;
    let has_failed = status == Status::Failed && !(settings.task_debugger_ignore_errors && outcome.is_ignored());
    let is_enabled = settings.task_debugger || play.prepared.strategy == Strategy::Debug;
    let by_default = is_enabled && (has_failed || status == Status::Unreachable);
    if current.task.keywords.get(Keyword::Debugger).is_empty() {
        return Ok(by_default);
    }
    let templar = project.templar_at(&current.site, Some(host))?;
    Ok(match inherited::<Text>(&templar, &current.task.keywords, Keyword::Debugger)?.as_deref() {
        Some("always") => true,
        Some("never") => false,
        Some("on_failed") => by_default || has_failed,
        Some("on_unreachable") => by_default || status == Status::Unreachable,
        Some("on_skipped") => by_default || status == Status::Skipped,
        _ => by_default,
    })
}

fn debugger_templar(
    play: &PlayRun,
    current: &GroupTask,
    host: HostId,
    outcome: &Outcome,
    edits: &Edits,
) -> Result<Templar> {
    let mut args = outcome.args.clone();
    edits.change(&mut args);
    let result = outcome.to_registered();
    let mut scope = play.run.project.scope(&current.site, Some(host))?;
    scope.add_locals(&edits.variables);
    scope.add_locals(&map! {
        "task" => task::as_map(current.task, &current.info, &args),
        "host" => play.run.project.host_name(host),
        "result" => result.clone().with("_result", result),
    });
    Ok(play.run.project.templar(scope))
}

impl Edits {
    /// Carries out a command, and gives what it shows.
    fn obey(&mut self, command: &str, templar: &Templar) -> Result<Option<String>> {
        let evaluate = |source: &str| -> Result<Value> {
            let expression = Text::from(source.trim().replace("task_vars", "vars")).trusted();
            Ok(templar.evaluate(&expression)?.unwrap_or_default())
        };
        let key = |target: &str, owner: &str| {
            Some(evaluate(target.trim().strip_prefix(owner)?.strip_prefix('[')?.strip_suffix(']')?))
        };
        let assignment =
            command.split_once('=').filter(|(target, value)| target.trim().ends_with(']') && !value.starts_with('='));
        if let Some(expression) = command.strip_prefix("p ").or_else(|| command.strip_prefix("pprint ")) {
            return Ok(Some(evaluate(expression)?.repr()));
        } else if let Some(name) = command.strip_prefix("del ").and_then(|target| key(target, "task.args")) {
            self.args.push((name?, None));
        } else if let Some((target, value)) = assignment {
            // What was typed may be a template, but not what it copies from a result.
            let value = evaluate(value)?.map_text(&|text| text.clone().trusted_if(value.contains(text.as_str())));
            match (key(target, "task.args"), key(target, "task_vars")) {
                (Some(name), _) => self.args.push((name?, Some(value))),
                (_, Some(name)) => drop(self.variables.insert(name?, value)),
                _ => return Err(Diagnostic::error("only task.args[NAME] and task_vars[NAME] can be set")),
            }
        } else {
            return Ok(Some(evaluate(command)?.repr()));
        }
        Ok(None)
    }

    fn change(&self, args: &mut Map) {
        for (name, value) in &self.args {
            match value {
                Some(value) => drop(args.insert(name, value)),
                None => args.retain(|other, _| other != name),
            }
        }
    }

    fn applied_to(&self, task: &Task) -> Task {
        let mut task = task.clone();
        match &mut task.action {
            Action::Module(call) => self.change(&mut call.args),
            Action::IncludeTasks(include) | Action::IncludeRole(include) => self.change(&mut include.args),
            Action::Meta(_) => {}
        }
        task
    }
}
