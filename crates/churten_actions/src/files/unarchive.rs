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
        return Err(Failure::new("src (or content) and dest are required"));
    };
    if switch(args, "remote_src", false)? || !switch(args, "copy", true)? {
        return Ok(Planned::Module(Plan::module(MODULE, args.clone().with("remote_src", true))));
    }
    Ok(Planned::Longer(Box::new(move |task| upload_and_unpack(task, &source))))
}

fn upload_and_unpack(task: &dyn Task, source: &Text) -> Result<Map, Failure> {
    let args = &task.call().args;
    // The module looks at `creates` too, but only after the upload.
    if let Some(creates) = text(args, "creates")
        && let Some(path) = stat(task, &creates, false)?.unwrap_or_default().get("path")
    {
        return Ok(map! { "changed" => false, "skipped" => true, "msg" => format!("skipped, since {path} exists") });
    }
    if source.contains("://") {
        return Err(Failure::new("Unsupported option, an URI src is only supported when remote_src is True"));
    }
    let uploaded = Payload::of_file(task, &locate(task, "files", source)?)?.upload(task, "source", 0o600)?;
    task.run_module(MODULE, args.clone().with("src", uploaded))
}
