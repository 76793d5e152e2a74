//! Answers what any plugin may ask about the run: its plays, tasks, inventory and variables.

use std::ops::Range;
use std::sync::{Arc, Weak};

use churten_inventory::{Change, Inventory};
use churten_playbook::{Play, Task, all_tasks};
use churten_source::{Diagnostic, Result};
use churten_template::Templar;
use churten_value::{Map, Text, Value};

use super::variables::{self, Variables};
use super::{inventory, task};
use crate::{Caller, Python};

/// The run, as plugins see it. Plays are numbered from the run's first.
pub trait RunView: Send + Sync {
    fn variables(&self) -> &Arc<churten_vars::Variables>;

    fn plays_of_playbook(&self) -> Range<usize>;

    fn current_play(&self) -> Option<usize>;

    fn play(&self, number: usize) -> Option<Arc<Play>>;

    /// A task that a plugin has been told of, and the number of its play.
    fn task(&self, id: u64) -> Option<(Arc<Task>, Option<usize>)>;

    /// With the variables that there are in that play, at that task and for that host.
    fn templar(self: Arc<Self>, play: Option<usize>, task: Option<&Arc<Task>>, host: Option<&Text>) -> Result<Templar>;
}

impl Python {
    pub(crate) fn view(&self) -> Result<Arc<dyn RunView>> {
        let run = self.run.get().and_then(Weak::upgrade);
        run.ok_or_else(|| Diagnostic::error("a plugin asks about the run before it has begun"))
    }

    pub(crate) fn answer_for_run(&self, question: &str, details: &Map) -> Result<Value> {
        let asked = Question { run: self.view()?, details };
        let variables = asked.run.variables();
        let text = |name| details.get(name).map(Value::to_text).unwrap_or_default();
        let map = |name| details.get(name).and_then(Value::as_map).cloned().unwrap_or_default();
        match question {
            "play" => asked.play().map(|(play, number)| task::describe_play(&play, number).into()),
            "task" => asked.task().map(|(task, play)| task::describe_task(&task, play).into()),
            "tasks of play" => Ok(tasks_of(&asked.play()?.0)),
            "keywords" => Ok(task::rendered(&asked.task()?.0, &asked.templar()?, &Map::new()).into()),
            "all variables" => Ok(definitions(&asked.templar()?).into()),
            "inventory" => Ok(match &*self.vars.unfinished.lock() {
                Some(unfinished) => describe_if_changed(unfinished, "unfinished", details),
                None => describe_if_changed(&variables.inventory(), "whole", details),
            }),
            "change host" if self.vars.unfinished.lock().is_some() => {
                Err(Diagnostic::error("a vars plugin cannot change the inventory while that is being read")
                    .help("return the variables from `get_vars`"))
            }
            "change host" => {
                let groups = details.get("groups").map_or(&[][..], Value::as_items).iter().map(Value::to_text);
                let change = Change::AddHost { name: text("name"), groups: groups.collect(), vars: map("vars") };
                variables.change_inventory(change).map(Value::from)
            }
            "store" => {
                let store = match text("layer").as_str() {
                    "facts" => churten_vars::Variables::add_facts,
                    "included" => churten_vars::Variables::add_included,
                    _ => churten_vars::Variables::set,
                };
                store(variables, &text("host"), &map("variables")).map(|()| Value::None)
            }
            "clear facts" => variables.clear_facts(&text("host")).map(|()| Value::None),
            _ => {
                let templar = asked.run.clone().templar(None, None, None)?;
                let unknown = || Err(Diagnostic::error(format!("a plugin of this kind cannot ask for: {question}")));
                Variables::of(&templar).answer(question, details).unwrap_or_else(unknown)
            }
        }
    }
}

struct Question<'a> {
    run: Arc<dyn RunView>,
    details: &'a Map,
}

impl Question<'_> {
    fn number<T: TryFrom<i64>>(&self, name: &str) -> Option<T> {
        self.details.get(name)?.as_int()?.try_into().ok()
    }

    fn play(&self) -> Result<(Arc<Play>, usize)> {
        let play = self.number("play").and_then(|number| Some((self.run.play(number)?, number)));
        play.ok_or_else(|| Diagnostic::error("a plugin asks about a play that the run does not have"))
    }

    fn task(&self) -> Result<(Arc<Task>, Option<usize>)> {
        let task = self.number("task").and_then(|id| self.run.task(id));
        task.ok_or_else(|| Diagnostic::error("a plugin asks about a task that the run does not have"))
    }

    fn templar(&self) -> Result<Templar> {
        let (task, play_of_task) = self.task().ok().unzip();
        let play = self.number("play").or(play_of_task.flatten());
        self.run.clone().templar(play, task.as_ref(), self.details.get("host").and_then(Value::as_text))
    }
}

/// Where each task is written, and its id.
fn tasks_of(play: &Play) -> Value {
    let sections = [&play.pre_tasks, &play.tasks, &play.post_tasks];
    let all = sections.into_iter().flat_map(|steps| all_tasks(steps)).chain(play.handlers.iter().flatten());
    let written = all.filter(|task| !task.is_implicit && task.span.is_some());
    written.map(|task| vec![task::place(task.span), task::task_uuid(task).into()]).collect()
}

/// `hostvars` is for the other side to add, since it is read lazily.
fn definitions(templar: &Templar) -> Map {
    let names = templar.scope().names().into_iter().filter(|name| name != "hostvars");
    names.filter_map(|name| Some((name.clone(), variables::definition(templar, &name).ok()??))).collect()
}

fn describe_if_changed(inventory: &Inventory, state: &str, details: &Map) -> Value {
    let revision = format!("{state} {}", inventory.revision());
    let is_known = details.get_str("known") == Some(&revision);
    (!is_known).then(|| inventory::describe(inventory).with("revision", revision)).into()
}
