//! Starting a host's Python before the first task that needs it.
//!
//! A Python takes as long to start and import ansible-core's library as dozens of native tasks take to run. So the first
//! native task after the facts looks through the rest of the play, once for all hosts. It waits for the facts because
//! most roles name Python modules for other systems, which their conditions rule out. The result is only a hint: a
//! Python that is not needed is ended, and one that is missing or out of date is started when its task comes.

use std::sync::{Arc, Mutex, OnceLock};

use churten_actions::Task as _;
use churten_inventory::HostId;
use churten_loader::Loader;
use churten_playbook::{Action, ImportSite, Keyword, Parser, Play, StaticTemplar, Step, Task};
use churten_protocol::{ModuleCall, python};
use churten_source::{Result, notices};
use churten_transport::Error;
use churten_value::{Map, Value};
use foldhash::HashSet;

use super::context::Context;
use super::{Upcoming, twin};
use crate::keyword::first_false;
use crate::{Project, lock};

const MAX_INCLUDES: usize = 64;

/// What one batch of a play knows of this.
pub(crate) struct WarmUp<'a> {
    play: &'a Play,
    need: OnceLock<Option<Need>>,
    warmed: Mutex<HashSet<HostId>>,
}

/// The first task that is likely to run a Python module on the host, and the name of the library that it imports.
struct Need {
    task: Arc<Task>,
    core: String,
}

impl<'a> WarmUp<'a> {
    pub fn new(play: &'a Play) -> Self {
        Self { play, need: OnceLock::new(), warmed: Mutex::default() }
    }
}

/// `call` is about to be sent. An error is that of reaching the host.
pub(super) fn consider(context: &Context, call: &ModuleCall) -> Result<(), Error> {
    let job = context.job;
    let (Some(upcoming), Ok(connection)) = (job.upcoming, context.connection()) else { return Ok(()) };
    let state = upcoming.play.warm_up();
    if matches!(state.need.get(), Some(None)) || job.awaits_journal() || !job.run.agents.takes_batches(connection)? {
        return Ok(());
    }
    let Some(need) = state.need.get_or_init(|| find_need(context, state.play, upcoming)) else { return Ok(()) };
    // No agent is started for this, so it waits for a task that goes to the same one.
    if !is_run_alike(job.task, &need.task) || !lock(&state.warmed).insert(job.host) {
        return Ok(());
    }
    let (interpreter, environment) = (call.python.clone(), call.environment.clone());
    job.run.agents.warm_up(connection, &python::WarmUp { interpreter, environment, core: need.core.clone() })
}

fn is_run_alike(one: &Task, other: &Task) -> bool {
    use Keyword::{Become, BecomeMethod, BecomeUser, Connection, DelegateTo, RemoteUser};
    let keywords = [Become, BecomeMethod, BecomeUser, Connection, DelegateTo, RemoteUser];
    let is_same = |keyword: &Keyword| one.keywords.get(*keyword).first() == other.keywords.get(*keyword).first();
    keywords.iter().all(is_same) && one.keywords.environment == other.keywords.environment
}

fn find_need(context: &Context, play: &Play, upcoming: &Upcoming) -> Option<Need> {
    let mut search = Search { context, play, loader: context.loader().scratch_copy(), includes: 0 };
    let mut parts = std::iter::successors(Some(upcoming), |part| part.then);
    let (need, _) = notices::capture(|| {
        let task = parts.find_map(|part| search.steps(part.steps))?;
        Some(Need { task, core: context.job.run.project.python().core_name()? })
    });
    need
}

/// It sees the variables of the running task, which are most of those of later ones.
struct Search<'a> {
    context: &'a Context<'a>,
    play: &'a Play,
    loader: Loader,
    includes: usize,
}

impl Search<'_> {
    fn steps(&mut self, steps: &[Step]) -> Option<Arc<Task>> {
        steps.iter().find_map(|step| match step {
            Step::Block(block) => self.steps(&block.block).or_else(|| self.steps(&block.always)),
            Step::Task(task) => self.task(task),
        })
    }

    fn task(&mut self, task: &Arc<Task>) -> Option<Arc<Task>> {
        match &task.action {
            Action::Module(_) if self.is_python_on_host(task) && self.is_likely_to_run(task) => Some(task.clone()),
            Action::IncludeTasks(include) | Action::IncludeRole(include) if self.is_likely_to_run(task) => {
                let steps = self.included(task, &include.args)?;
                self.steps(&steps)
            }
            _ => None,
        }
    }

    fn is_python_on_host(&self, task: &Task) -> bool {
        if task.action_name.is_template() || !task.keywords.get(Keyword::DelegateTo).is_empty() {
            return false;
        }
        let Ok(Some(action)) = self.loader.find_action_quietly(&task.action_name, &task.collections) else {
            return false;
        };
        let is_twin = action.module.as_deref().is_none_or(|module| twin::stands_in_for(module, &self.loader));
        !is_twin && Project::action_needs_python(&action)
    }

    /// A condition that cannot be judged yet mostly waits for a change, or in a loop reads the item.
    fn is_likely_to_run(&self, task: &Task) -> bool {
        let templar = self.context.templar();
        let holds = self.on_trial(|| Ok(first_false(templar, &task.keywords.when)?.is_none()));
        let Some(looping) = &task.looping else { return holds == Some(true) };
        let has_items = || self.on_trial(|| Ok(templar.template_required(&looping.items)?.is_truthy()));
        holds != Some(false) && has_items() == Some(true)
    }

    fn included(&mut self, task: &Task, args: &Map) -> Option<Vec<Step>> {
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return None;
        }
        let args = self.on_trial(|| self.context.templar().template_required(&args.clone().into()))?;
        let parser = Parser::new(&self.loader, &*self);
        let included = parser.include(task, self.play, &self.play.roles, args.as_map()?, &Map::new()).ok()?;
        Some(included.steps)
    }

    fn on_trial<T>(&self, render: impl FnOnce() -> Result<T>) -> Option<T> {
        let (result, _) = self.context.scope.effects().trial(render)?;
        result.ok()
    }
}

impl StaticTemplar for Search<'_> {
    fn render(&self, value: &Value, _: &ImportSite) -> Result<Value> {
        let rendered = self.on_trial(|| self.context.templar().template_required(value));
        rendered.ok_or_else(|| churten_source::Diagnostic::error("the name is not known yet"))
    }
}
