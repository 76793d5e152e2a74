//! A play's handlers, and which of them a notification leads to.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use churten_playbook::{HandlerGroup, Task};
use churten_source::{Diagnostic, notices};
use churten_value::{Text, Value};
use churten_vars::Site;
use foldhash::HashMap;

use crate::Project;

#[derive(Default)]
pub(super) struct HandlerTable {
    /// In the order they run.
    all: Vec<Handler>,
    by_name: HashMap<Text, Rank>,
    by_topic: HashMap<Text, Listeners>,
    /// Those whose names are templates. As in Ansible, each is rendered when a search first gets as far as it.
    unrendered: BTreeSet<Rank>,
}

pub(super) struct Handler {
    pub task: Arc<Task>,
    /// Once it has been rendered.
    pub name: Option<Text>,
}

/// The order of a search: the group that was loaded last comes first, and within a group the first handler.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    group: Reverse<usize>,
    index: usize,
}

#[derive(Default)]
struct Listeners {
    /// By the name as it is written. Each use of a role brings its handlers again, and only one copy counts.
    named: HashMap<Value, Rank>,
    nameless: Vec<Rank>,
}

impl HandlerTable {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, index: usize) -> &Handler {
        &self.all[index]
    }

    pub fn add(&mut self, groups: &[HandlerGroup]) {
        for tasks in groups {
            let group = Reverse(self.all.len());
            for task in tasks {
                self.add_one(task, Rank { group, index: self.all.len() });
            }
        }
    }

    fn add_one(&mut self, task: &Arc<Task>, rank: Rank) {
        self.all.push(Handler { task: task.clone(), name: None });
        match &task.name {
            Some(name) if name.is_plain() => self.set_name(rank, name.to_text()),
            Some(_) => _ = self.unrendered.insert(rank),
            None => {}
        }
        for topic in &task.listen {
            let listeners = self.by_topic.entry(topic.clone()).or_default();
            match &task.name {
                Some(name) => keep_first(listeners.named.entry(name.clone()).or_insert(rank), rank),
                None => listeners.nameless.push(rank),
            }
        }
    }

    fn set_name(&mut self, rank: Rank, name: Text) {
        let handler = &mut self.all[rank.index];
        for spelling in handler.task.handler_names(&name) {
            keep_first(self.by_name.entry(spelling).or_insert(rank), rank);
        }
        handler.name = Some(name);
    }

    /// The handler that has this name, and those that listen to it.
    pub fn find(&mut self, project: &Project, site: &Site, notification: &Text) -> Vec<usize> {
        let mut next = self.unrendered.first().copied();
        while let Some(rank) = next {
            if self.by_name.get(notification).is_some_and(|found| *found < rank) {
                break;
            }
            next = self.unrendered.range(rank..).nth(1).copied();
            if let Some(name) = render_name(project, site, &self.all[rank.index].task) {
                self.unrendered.remove(&rank);
                self.set_name(rank, name);
            }
        }
        let mut listening: Vec<Rank> = Vec::new();
        if let Some(listeners) = self.by_topic.get(notification) {
            listening.extend(listeners.named.values().chain(&listeners.nameless));
            listening.sort();
        }
        self.by_name.get(notification).into_iter().chain(&listening).map(|rank| rank.index).collect()
    }

    /// Candidates for "did you mean".
    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.all.iter().flat_map(|handler| handler.name.iter().chain(&handler.task.listen))
    }
}

fn keep_first(kept: &mut Rank, other: Rank) {
    *kept = other.min(*kept);
}

fn render_name(project: &Project, site: &Site, task: &Arc<Task>) -> Option<Text> {
    let written = task.name.as_ref()?;
    match site.at_task(task).and_then(|site| project.templar_at(&site, None)?.template_required(written)) {
        Ok(name) => Some(name.to_text()),
        Err(_) if !task.listen.is_empty() => None,
        Err(error) => {
            // Upstream's `handlers` target matches on the words before the colon.
            notices::warn(Diagnostic::warning(format!(
                "Handler '{written}' is unusable: it has no `listen`, and its name, which cannot use a \
                 host's variables, does not render: {error}"
            )));
            None
        }
    }
}
