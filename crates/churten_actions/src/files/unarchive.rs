use std::rc::Rc;

use churten_transport::Errand;
use churten_value::{Map, Text, map};

use super::payload::Payload;
use super::{locate, stat, switch, text};
use crate::{Action, Failure, Plan, Planned, Task};

pub const ACTION: Action = Action::planning("unarchive", plan);

const MODULE: &str = "ansible.legacy.unarchive";

fn plan(task: &dyn Task) -> Result<Planned, Failure> {
    let args = &task.call().args;
    if args.contains_key("copy") && args.contains_key("remote_src") {
        return Err(Failure::new("parameters are mutually exclusive: ('copy', 'remote_src')"));
    }
    let (Some(source), Some(_)) = (text(args, "src"), text(args, "dest")) else {
        return Err(Failure::new("`unarchive` needs both `src` and `dest`"));
    };
    let is_remote = switch(args, "remote_src", false)? || !switch(args, "copy", true)?;
    let args = if is_remote { args.clone().with("remote_src", true) } else { args.clone() };
    let Some(creates) = text(&args, "creates") else { return unpack(task, &source, is_remote, args) };

    // Looking first spares the upload on every run but the first.
    let errand = Errand::Unless { path: creates.to_string(), lacks_content: !is_remote };
    let plan = Plan::module(MODULE, args.clone()).with_errand(errand, move |task| look_for(task, &creates));
    Ok(Planned::Module(plan.then(move |task, result| match result.get(Errand::FOUND) {
        Some(path) => {
            Ok(map! { "changed" => false, "skipped" => true, "msg" => format!("skipped, since {path} exists") })
        }
        None if result.is_true(Errand::WANTS_CONTENT) => unpack(task, &source, is_remote, args)?.carry_out(task),
        None => Ok(result),
    })))
}

fn unpack(task: &dyn Task, source: &Text, is_remote: bool, args: Map) -> Result<Planned, Failure> {
    if is_remote {
        return Ok(Planned::Module(Plan::module(MODULE, args)));
    }
    if source.contains("://") {
        return Err(Failure::new("a URL in `src` is downloaded by the host: set `remote_src: true`"));
    }
    Rc::new(Payload::of_file(task, &locate(task, "files", source)?)?).send_to(MODULE, "source", args)
}

/// The errand's answer, for a module in Python, which pays no heed to `creates`.
fn look_for(task: &dyn Task, creates: &Text) -> Result<Map, Failure> {
    Ok(match stat(creates, false).carry_out(task)?.get("stat").and_then(|status| status.get("path")) {
        Some(path) => map! { Errand::FOUND => path },
        None => map! { Errand::WANTS_CONTENT => true },
    })
}
