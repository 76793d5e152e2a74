//! A running task's variables, which grow with each item and each attempt.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use churten_actions::Storage;
use churten_playbook::Task;
use churten_python::PluginProcess;
use churten_source::Diagnostic;
use churten_template::{Binding, Effect, Recorder, Scope, Templar};
use churten_value::{Map, Text, Value};
use churten_vars::{ADDRESS, HostScope, is_connection_variable};

use super::{Outcome, looping};
use crate::Project;

pub(super) struct TaskScope {
    project: Project,
    now: Snapshot,
    /// For `now`, once something has been rendered with it.
    templar: OnceCell<Templar>,
    pub process: PluginProcess,
}

impl Drop for TaskScope {
    fn drop(&mut self) {
        self.process.end();
    }
}

#[derive(Clone)]
struct Snapshot {
    task: Arc<Task>,
    host: HostScope,
    delegate: Option<(Text, Rc<HostScope>)>,
    progress: Progress,
    effects: Rc<Recorder>,
}

/// The results so far, which `_task` and the registered names show.
#[derive(Clone, Default)]
struct Progress {
    latest: Option<Rc<Outcome>>,
    /// The finished items, if the task is a loop.
    items: Option<Rc<RefCell<Vec<Outcome>>>>,
    /// Whether `latest` is of an item that is not finished.
    is_mid_item: bool,
    /// Whether `latest` is of an attempt that conditions are about to judge.
    is_judging: bool,
    /// The whole task's result, once there is one.
    whole: Option<Map>,
}

impl TaskScope {
    pub fn new(project: &Project, task: &Arc<Task>, host: HostScope) -> Self {
        let now = Snapshot {
            task: task.clone(),
            host,
            delegate: None,
            progress: Progress::default(),
            effects: Rc::default(),
        };
        Self {
            project: project.clone(),
            now,
            templar: OnceCell::new(),
            process: PluginProcess::worker(project.python()),
        }
    }

    pub fn templar(&self) -> &Templar {
        let now = &self.now;
        self.templar.get_or_init(|| {
            self.project.task_templar(Rc::new(now.clone()), now.host.site(), now.effects.clone(), self.process.clone())
        })
    }

    /// Of all that is rendered for the task.
    pub fn effects(&self) -> &Rc<Recorder> {
        &self.now.effects
    }

    pub fn host(&self) -> &HostScope {
        &self.now.host
    }

    pub fn delegate(&self) -> Option<(&Text, &Rc<HostScope>)> {
        self.now.delegate.as_ref().map(|(name, scope)| (name, scope))
    }

    fn change(&mut self) -> &mut Snapshot {
        self.templar.take();
        &mut self.now
    }

    pub fn add(&mut self, variables: &Map) {
        self.change().host.add_locals(variables);
    }

    /// Lets the rest of the task see what an attempt stored.
    pub fn add_stored(&mut self, storage: Storage, variables: &Map) {
        match storage {
            _ if variables.is_empty() => {}
            Storage::Facts => self.change().host.add_facts(variables),
            _ => self.add(variables),
        }
    }

    pub fn set_delegate(&mut self, delegate: Option<(Text, Rc<HostScope>)>) {
        if delegate.is_some() || self.now.delegate.is_some() {
            self.change().delegate = delegate;
        }
    }

    pub fn record(&mut self, latest: &Outcome) {
        let progress = &mut self.change().progress;
        progress.latest = Some(Rc::new(latest.clone()));
        (progress.is_mid_item, progress.is_judging) = (true, false);
    }

    pub fn record_attempt(&mut self, latest: &Outcome) {
        self.record(latest);
        self.now.progress.is_judging = true;
    }

    pub fn begin_loop(&mut self) {
        self.change().progress.items = Some(Rc::default());
    }

    pub fn finish_item(&mut self, outcome: Outcome) {
        let progress = &mut self.change().progress;
        progress.items.iter().for_each(|items| items.borrow_mut().push(outcome.clone()));
        progress.is_mid_item = false;
    }

    pub fn finish_loop(&mut self) -> Vec<Outcome> {
        self.change().progress.items.as_ref().map(|items| items.take()).unwrap_or_default()
    }

    pub fn finish(&mut self, whole: Map) {
        let progress = &mut self.change().progress;
        (progress.whole, progress.is_judging) = (Some(whole), false);
    }
}

impl Scope for Snapshot {
    fn get(&self, name: &str) -> Option<Binding> {
        let register = self.task.register.iter().find(|register| register.name == name);
        if register.is_some() || name == "_task" {
            self.effects.record(Effect::ReadsOwnResult);
        }
        if let Some(register) = register.filter(|_| self.progress.has_result()) {
            return match &register.expression {
                None => self.progress.get("polymorphic_result"),
                Some(expression) => Some(Binding::Value(as_template(expression), expression.span())),
            };
        }
        match name {
            "_task" => Some(Binding::View(Rc::new(self.progress.clone()))),
            "ansible_delegated_vars" if self.delegate.is_some() => {
                self.delegate.clone().map(|delegate| Binding::View(Rc::new(DelegatedVars(delegate))))
            }
            _ => match &self.delegate {
                Some((delegate, scope)) if is_connection_variable(name) && self.host.definition(name).is_none() => {
                    of_delegate(delegate, scope, name)
                }
                _ => self.host.get(name),
            },
        }
    }

    fn names(&self) -> Vec<Text> {
        let mut names = self.host.names();
        for register in &self.task.register {
            self.effects.record(Effect::ReadsOwnResult);
            if self.progress.has_result() && !names.contains(&register.name) {
                names.push(register.name.clone());
            }
        }
        names
    }
}

/// A connection variable that the task's own host does not define describes the delegate, and is rendered there.
fn of_delegate(delegate: &Text, scope: &HostScope, name: &str) -> Option<Binding> {
    if ADDRESS.contains(&name) && ADDRESS.iter().all(|spelling| scope.definition(spelling).is_none()) {
        return Some(Binding::Value(delegate.clone().untrusted().into(), None));
    }
    let template = format!("{{{{ ansible_delegated_vars[ansible_delegated_vars | first].{name} }}}}");
    scope.get(name).map(|_| Binding::Value(Text::from(template).trusted().into(), None))
}

/// A statement, since a backslash in `{{ }}` would not be an escape as it is in an expression.
fn as_template(expression: &Value) -> Value {
    match expression {
        Value::Str(text) => text.derive(format!("{{% set value = {text} %}}{{{{ value }}}}")).at(None).into(),
        other => other.clone(),
    }
}

impl Progress {
    fn has_result(&self) -> bool {
        self.latest.is_some() || self.whole.is_some()
    }

    fn loop_result(&self) -> Option<Map> {
        let finished = self.items.as_ref()?.borrow();
        let so_far = || finished.iter().chain(self.latest.as_deref().filter(|_| self.is_mid_item)).cloned().collect();
        Some(self.whole.clone().unwrap_or_else(|| looping::summary(so_far()).to_registered()))
    }
}

impl Scope for Progress {
    fn get(&self, name: &str) -> Option<Binding> {
        let latest = || {
            let mut result = self.latest.as_ref()?.to_registered();
            // While the task runs, its conditions may count on these being there.
            for key in ["warnings", "deprecations"].into_iter().filter(|_| self.is_judging) {
                result.set_default(key, Vec::<Value>::new());
            }
            Some(result)
        };
        let (result, lack) = match name {
            "result" => (latest(), "the task has no result yet"),
            "polymorphic_result" => (self.whole.clone().or_else(latest), "the task has no result yet"),
            "loop_result" => (self.loop_result(), "this task has no loop"),
            _ => return None,
        };
        Some(match result {
            Some(result) => Binding::Value(result.into(), None),
            None => {
                let error = Diagnostic::error(format!("The _task.{name} property is unavailable: {lack}"));
                Binding::Failed(error.category(churten_source::Category::Undefined))
            }
        })
    }

    fn names(&self) -> Vec<Text> {
        Vec::new()
    }

    fn is_plain(&self) -> bool {
        true
    }

    fn type_name(&self) -> &'static str {
        "CurrentTask"
    }
}

struct DelegatedVars((Text, Rc<HostScope>));

impl Scope for DelegatedVars {
    fn get(&self, name: &str) -> Option<Binding> {
        let (delegate, scope) = &self.0;
        (delegate == name).then(|| Binding::View(scope.clone()))
    }

    fn names(&self) -> Vec<Text> {
        vec![self.0.0.clone()]
    }
}
