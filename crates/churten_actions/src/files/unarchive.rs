use std::rc::Rc;

use churten_value::{Text, map};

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
        return Err(Failure::new("src (or content) and dest are required"));
    };
    if switch(args, "remote_src", false)? || !switch(args, "copy", true)? {
        return Ok(Planned::Module(Plan::module(MODULE, args.clone().with("remote_src", true))));
    }
    match text(args, "creates") {
        Some(creates) => Ok(unpack_unless(creates, source)),
        None => read_archive(task, &source)?.send_to(MODULE, "source", args.clone()),
    }
}

fn read_archive(task: &dyn Task, source: &Text) -> Result<Rc<Payload>, Failure> {
    if source.contains("://") {
        return Err(Failure::new("Unsupported option, an URI src is only supported when remote_src is True"));
    }
    Payload::of_file(task, &locate(task, "files", source)?).map(Rc::new)
}

/// Looking first spares the upload on every run but the first.
fn unpack_unless(creates: Text, source: Text) -> Planned {
    Planned::Longer(Box::new(move |task| match stat(&creates, false).carry_out(task)?.get("stat") {
        Some(status) if let Some(path) = status.get("path") => {
            Ok(map! { "changed" => false, "skipped" => true, "msg" => format!("skipped, since {path} exists") })
        }
        _ => read_archive(task, &source)?.send_to(MODULE, "source", task.call().args.clone())?.carry_out(task),
    }))
}
