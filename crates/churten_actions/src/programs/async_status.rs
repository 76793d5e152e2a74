use churten_value::Map;

use crate::{Action, Failure, Task};

pub const ACTION: Action = Action::new("async_status", run);

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let directory = &task.connection()?.settings().shell.async_dir;
    task.run_module("ansible.legacy.async_status", task.call().args.clone().with("_async_dir", directory))
}
