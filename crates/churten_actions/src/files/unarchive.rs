use std::rc::Rc;

use churten_protocol::{Extras, Precondition};
use churten_value::{Map, Text, map};

use super::payload::Payload;
use super::{locate, stat, switch, text};
use crate::{Action, Failure, Progress, Reply, Request, Task};

pub const ACTION: Action = Action::stepwise("unarchive", start);

const MODULE: &str = "ansible.legacy.unarchive";

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    let args = &task.call().args;
    if args.contains_key("copy") && args.contains_key("remote_src") {
        return Err(Failure::misused("parameters are mutually exclusive: ('copy', 'remote_src')"));
    }
    let (Some(source), Some(_)) = (text(args, "src"), text(args, "dest")) else {
        return Err(Failure::misused("`unarchive` needs both `src` and `dest`"));
    };
    let is_remote = switch(args, "remote_src", false)? || !switch(args, "copy", true)?;
    let args = if is_remote { args.clone().with("remote_src", true) } else { args.clone() };
    let Some(creates) = text(&args, "creates") else { return unpack(task, &source, is_remote, args) };

    // Looking first spares the upload on every run but the first.
    let precondition = Some(Precondition::Missing { path: creates.to_string(), lacks_content: !is_remote });
    let request = Request::new(MODULE, args.clone());
    Ok(Progress::Request(request.with_extras(Extras { precondition, ..Extras::default() }, move |task, reply| {
        let reply = if let Reply::NotRun = reply { look_for(task, &creates)? } else { reply };
        match reply {
            Reply::Exists(path) => {
                Ok(map! { "changed" => false, "skipped" => true, "msg" => format!("skipped, since {path} exists") })
            }
            Reply::NeedsContent => unpack(task, &source, is_remote, args)?.carry_out(task),
            reply => reply.into_result(),
        }
    })))
}

fn unpack(task: &dyn Task, source: &Text, is_remote: bool, args: Map) -> Result<Progress, Failure> {
    if is_remote {
        return Ok(Progress::Request(Request::new(MODULE, args)));
    }
    if source.contains("://") {
        return Err(Failure::misused("a URL in `src` is downloaded by the host: set `remote_src: true`"));
    }
    Rc::new(Payload::of_file(task, &locate(task, "files", source)?)?)
        .send_to(Request::new(MODULE, args).module, "source")
}

/// The precondition's reply, for a module in Python, which pays no heed to `creates`.
fn look_for(task: &dyn Task, creates: &Text) -> Result<Reply, Failure> {
    Ok(match stat(creates, false).carry_out(task)?.get("stat").and_then(|status| status.get("path")) {
        Some(path) => Reply::Exists(path.to_string()),
        None => Reply::NeedsContent,
    })
}
