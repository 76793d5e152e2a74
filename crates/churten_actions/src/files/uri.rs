use churten_pystd::path::basename;
use churten_value::{Map, Text, Value};

use super::payload::Payload;
use super::{locate, switch, text};
use crate::{Action, Failure, Task};

pub const ACTION: Action = Action::new("uri", run).with_async();

/// Uploads the files that the request sends.
fn run(task: &dyn Task) -> Result<Map, Failure> {
    let mut args = task.call().args.clone();
    if task.call().check_mode {
        return Ok(
            churten_value::map! { "changed" => false, "skipped" => true, "msg" => "This action (uri) does not support check mode." },
        );
    }
    if switch(&args, "remote_src", false)? {
        return task.run_module("ansible.legacy.uri", args);
    }
    if let Some(source) = text(&args, "src") {
        args.insert("src", upload(task, &source)?);
    } else if args.get_str("body_format") == Some("form-multipart") {
        let body = args.get("body").cloned().unwrap_or_default();
        let fields = body
            .as_map()
            .ok_or_else(|| Failure::new(format!("body must be mapping, cannot be type {}", body.type_name())))?;
        let fields: Map =
            fields.iter().map(|(name, field)| Ok((name, with_upload(task, field)?))).collect::<Result<_, Failure>>()?;
        args.insert("body", fields);
    }
    task.run_module("ansible.legacy.uri", args)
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
