//! The actions that move files between the controller and a host.

pub mod assemble;
pub mod copy;
pub mod fetch;
pub mod payload;
pub mod template;
mod tree;
pub mod unarchive;
pub mod uri;

use std::path::PathBuf;

use churten_params::Params;
use churten_template::Effect;
use churten_value::{Map, Text, Value, map};

use crate::{Failure, Request, Task};

/// An argument that is given and not empty, as text.
fn text(args: &Map, name: &str) -> Option<Text> {
    args.get(name).filter(|value| !value.is_none()).map(Value::to_text).filter(|text| !text.is_empty())
}

fn switch(args: &Map, name: &str, default: bool) -> Result<bool, Failure> {
    let value = args.get(name).filter(|value| !value.is_none());
    let invalid = || Failure::new(format!("argument '{name}' is not a valid boolean"));
    value.map_or(Ok(default), |value| value.to_switch().ok_or_else(invalid))
}

/// Parses the arguments that `P` declares, and gives the others back.
fn split<P: Params>(args: &Map) -> Result<(P, Map), Failure> {
    let (mut own, others): (Map, Map) = args.iter().partition(|(key, _)| P::spec().param(&key.to_text()).is_some());
    own.retain(|_, value| !value.is_none());
    Ok((P::parse(&own).map_err(|problem| Failure::new(problem.message))?, others))
}

/// Looks for a file of the playbook or role, first in its `subdirectory`. `failed_when` cannot excuse a missing one.
pub(crate) fn locate(task: &dyn Task, subdirectory: &str, name: &Text) -> Result<PathBuf, Failure> {
    task.templar().effects().record(Effect::ReadsFile);
    let found = task.call().definition.search_path.find(subdirectory, name);
    found.map_err(|error| Failure::Error(error.at(name.span())))
}

fn stat(path: &Text, checksum: bool) -> Request {
    let args = map! { "path" => path, "follow" => true, "get_checksum" => checksum, "get_mime" => false, "get_attributes" => false };
    Request::new("ansible.builtin.stat", args)
}
