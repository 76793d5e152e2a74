//! The plays and tasks that events are about.

use churten_source::Span;
use churten_value::{Map, Text};

#[derive(Clone, Debug)]
pub struct PlayInfo {
    /// Unique in the run, and the same for all batches of a play.
    pub id: u64,
    pub name: Text,
    /// The patterns of `hosts`.
    pub patterns: Vec<Text>,
    /// The hosts of this batch.
    pub hosts: Vec<Text>,
    /// The strategy's short name.
    pub strategy: &'static str,
    pub check_mode: bool,
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct TaskInfo {
    /// Unique in the run.
    pub id: u64,
    pub kind: TaskKind,
    /// The task's own name, templated; empty if it has none.
    pub name: Text,
    pub role: Option<Text>,
    /// The module as it is written.
    pub action: Text,
    /// The module's full name, such as `ansible.builtin.debug`, unless that depends on the host.
    pub resolved_action: Option<Text>,
    /// The arguments as they are written.
    pub args: Map,
    pub tags: Vec<Text>,
    pub is_handler: bool,
    pub has_loop: bool,
    /// The `items` of `with_items`.
    pub loop_lookup: Option<Text>,
    pub check_mode: bool,
    /// True also where `no_log` is a template.
    pub no_log: bool,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    Module,
    /// `include_tasks` or `include_role`, whose success is told by [`Event::Included`](crate::Event::Included).
    Include,
    Meta,
}

impl PlayInfo {
    /// Whether all hosts do each task together.
    pub fn is_lockstep(&self) -> bool {
        self.strategy == "linear"
    }
}

impl TaskInfo {
    /// What a banner calls the task: `role : name`, with the action standing in for a missing name.
    pub fn title(&self) -> String {
        let name = if self.name.is_empty() { &self.action } else { &self.name };
        self.role.as_ref().map_or_else(|| name.to_string(), |role| format!("{role} : {name}"))
    }

    /// Whether the task runs the builtin module `name`.
    pub fn is_builtin(&self, name: &str) -> bool {
        self.resolved_action.as_ref().and_then(|full| full.strip_prefix("ansible.builtin.")) == Some(name)
    }
}
