//! `--start-at-task`.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use churten_playbook::{Block, Step, Task};
use churten_pystd::fnmatch::fnmatch;
use churten_value::Value;

use crate::Run;

/// The steps from the task that the run starts at; `None` while that is in a later play.
pub(super) fn apply(run: &Run, steps: &[Step]) -> Option<Vec<Step>> {
    let Some(pattern) = run.options.start_at_task.as_ref().filter(|_| run.is_seeking_start.load(Ordering::Relaxed))
    else {
        return Some(steps.to_vec());
    };
    let rest = from_match(steps, pattern)?;
    run.is_seeking_start.store(false, Ordering::Relaxed);
    Some(rest)
}

fn from_match(steps: &[Step], pattern: &str) -> Option<Vec<Step>> {
    steps.iter().enumerate().find_map(|(index, step)| {
        let first = match step {
            Step::Task(task) => matches(task, pattern).then(|| step.clone())?,
            Step::Block(block) => Step::Block(Arc::new(block_from_match(block, pattern)?)),
        };
        Some([first].into_iter().chain(steps[index + 1..].iter().cloned()).collect())
    })
}

fn block_from_match(whole: &Block, pattern: &str) -> Option<Block> {
    match from_match(&whole.block, pattern) {
        Some(block) => Some(Block { block, ..whole.clone() }),
        None => Some(Block { always: from_match(&whole.always, pattern)?, ..Block::default() }),
    }
}

fn matches(task: &Task, pattern: &str) -> bool {
    let name = task.name.as_ref().map(Value::to_string);
    let title = task.title(name.as_deref());
    !task.is_implicit && name.iter().chain([&title]).any(|name| name == pattern || fnmatch(name, pattern))
}
