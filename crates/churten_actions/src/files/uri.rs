use churten_pystd::path::basename;
use churten_value::{Map, Text, Value, map};

use super::payload::Payload;
use super::{locate, switch, text};
use crate::{Action, Failure, Plan, Planned, Task};

pub const ACTION: Action = Action::planning("uri", plan).with_async();

const MODULE: &str = "ansible.legacy.uri";

fn plan(task: &dyn Task) -> Result<Planned, Failure> {
    let args = &task.call().args;
    if task.call().check_mode {
        let message = "This action (uri) does not support check mode.";
        return Ok(Planned::Done(map! { "changed" => false, "skipped" => true, "msg" => message }));
    }
    let may_send_files = text(args, "src").is_some() || args.get_str("body_format") == Some("form-multipart");
    Ok(match !switch(args, "remote_src", false)? && may_send_files {
        true => Planned::Longer(Box::new(upload_and_request)),
        false => Planned::Module(Plan::module(MODULE, args.clone())),
    })
}

fn upload_and_request(task: &dyn Task) -> Result<Map, Failure> {
    let mut args = task.call().args.clone();
    if let Some(source) = text(&args, "src") {
        args.insert("src", upload(task, &source)?);
    } else {
        let body = args.get("body").cloned().unwrap_or_default();
        let fields = body
            .as_map()
            .ok_or_else(|| Failure::new(format!("body must be mapping, cannot be type {}", body.type_name())))?;
        let fields: Map =
            fields.iter().map(|(name, field)| Ok((name, with_upload(task, field)?))).collect::<Result<_, Failure>>()?;
        args.insert("body", fields);
    }
    task.run_module(MODULE, args)
}

fn with_upload(task: &dyn Task, field: &Value) -> Result<Value, Failure> {
    match field.as_map().map(|part| (part, text(part, "filename"), text(part, "content"))) {
        Some((part, Some(file), None)) => Ok(part.clone().with("filename", upload(task, &file)?).into()),
        _ => Ok(field.clone()),
    }
}

fn upload(task: &dyn Task, name: &Text) -> Result<String, Failure> {
    Payload::of_file(task, &locate(task, "files", name)?)?.upload(task, basename(name), 0o600)
}
