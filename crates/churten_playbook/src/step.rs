//! The order of tasks.

use std::sync::Arc;

use crate::Task;

/// A block without `rescue` and `always` only hands down keywords, so its tasks stand in its place.
#[derive(Clone, Debug)]
pub enum Step {
    Task(Arc<Task>),
    Block(Arc<Block>),
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub block: Vec<Step>,
    pub rescue: Vec<Step>,
    pub always: Vec<Step>,
}

/// Handlers that are written together. A name means the first handler that has it, in the last group that has one.
pub type HandlerGroup = Vec<Arc<Task>>;

impl Block {
    /// Appends the block to `steps`, or just its tasks if nothing else is left of it.
    pub(crate) fn append_to(self, steps: &mut Vec<Step>) {
        if self.rescue.is_empty() && self.always.is_empty() {
            steps.extend(self.block);
        } else {
            steps.push(Step::Block(Arc::new(self)));
        }
    }
}

impl From<Task> for Step {
    fn from(task: Task) -> Self {
        Self::Task(Arc::new(task))
    }
}

/// Every task in `steps` as written, with those of `rescue` and `always`.
pub fn all_tasks(steps: &[Step]) -> impl Iterator<Item = &Arc<Task>> {
    let mut open = vec![steps.iter()];
    std::iter::from_fn(move || {
        loop {
            match open.last_mut()?.next() {
                Some(Step::Task(task)) => return Some(task),
                Some(Step::Block(block)) => open.extend([block.always.iter(), block.rescue.iter(), block.block.iter()]),
                None => drop(open.pop()),
            }
        }
    })
}
