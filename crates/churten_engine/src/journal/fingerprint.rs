//! Telling whether a task is the one that a result was recorded for.

use churten_playbook::{Action, Play, Task};
use churten_value::Text;
use sha2::{Digest, Sha256};

/// Stands for all that is written in a task or handed down to it, but not for where it is written.
pub(crate) fn fingerprint(play: &Play, task: &Task, check_mode: bool) -> Text {
    let arguments = match &task.action {
        Action::Module(call) => format!("{call:?}"),
        Action::IncludeTasks(include) | Action::IncludeRole(include) => format!("{:?}", include.args),
        Action::Meta(meta) => meta.name().to_owned(),
    };
    let role = task.role.as_ref().map(|scope| (&scope.role.full_name, &scope.params));
    let place = (play.title(), role, &task.name, check_mode);
    let work = (&task.action_name, arguments, &task.keywords, &task.vars, &task.include_params);
    let repetition = (&task.looping, &task.loop_control, &task.until, &task.retries, &task.async_limit, &task.poll);
    let verdict = (&task.register, &task.changed_when, &task.failed_when);
    hex::encode(&Sha256::digest(format!("{place:?}{work:?}{repetition:?}{verdict:?}"))[..16]).into()
}
