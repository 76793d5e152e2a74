use std::rc::Rc;

use churten_pystd::path::basename;
use churten_value::{Map, Text, Value, map};

use super::payload::Payload;
use super::{locate, switch, text};
use crate::{Action, Failure, Progress, Request, Task};

pub const ACTION: Action = Action::stepwise("uri", start).with_async();

const MODULE: &str = "ansible.legacy.uri";

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    let args = &task.call().args;
    if task.call().check_mode {
        let message = "This action (uri) does not support check mode.";
        return Ok(Progress::Done(map! { "changed" => false, "skipped" => true, "msg" => message }));
    }
    match text(args, "src") {
        _ if switch(args, "remote_src", false)? => Ok(Progress::Request(Request::new(MODULE, args.clone()))),
        Some(source) => read(task, &source)?.send_to(Request::new(MODULE, args.clone()).module, basename(&source)),
        None if args.get_str("body_format") == Some("form-multipart") => Ok(Progress::Longer(Box::new(send_form))),
        None => Ok(Progress::Request(Request::new(MODULE, args.clone()))),
    }
}

fn send_form(task: &dyn Task) -> Result<Map, Failure> {
    let args = task.call().args.clone();
    let body = args.get("body").cloned().unwrap_or_default();
    let fields = body
        .as_map()
        .ok_or_else(|| Failure::new(format!("a multipart `body` takes a dictionary, not {}", body.type_name())))?;
    let fields: Map =
        fields.iter().map(|(name, field)| Ok((name, with_upload(task, field)?))).collect::<Result<_, Failure>>()?;
    task.run_module(MODULE, args.with("body", fields))
}

fn with_upload(task: &dyn Task, field: &Value) -> Result<Value, Failure> {
    match field.as_map().map(|part| (part, text(part, "filename"), text(part, "content"))) {
        Some((part, Some(file), None)) => {
            Ok(part.clone().with("filename", read(task, &file)?.upload(task, basename(&file), 0o600)?).into())
        }
        _ => Ok(field.clone()),
    }
}

/// A vault file is sent as it is.
fn read(task: &dyn Task, name: &Text) -> Result<Rc<Payload>, Failure> {
    Payload::read(&locate(task, "files", name)?, false).map(Rc::new)
}
