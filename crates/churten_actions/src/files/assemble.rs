use churten_modules::{Context, Fragments};
use churten_value::Map;

use super::payload::Payload;
use super::{locate, split, switch, text};
use crate::{Action, Failure, Progress, Request, Task};

pub const ACTION: Action = Action::stepwise("assemble", start).with_agent();

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    let args = &task.call().args;
    let (Some(source), Some(_)) = (text(args, "src"), text(args, "dest")) else {
        return Err(Failure::misused("src and dest are required"));
    };
    if switch(args, "remote_src", true)? {
        return Ok(Progress::Request(Request::new("ansible.legacy.assemble", args.clone())));
    }

    let (mut fragments, for_copy): (Fragments, Map) = split(args)?;
    // On the controller, Ansible adds a newline even to a delimiter that has one.
    fragments.delimiter = fragments.delimiter.filter(|text| !text.is_empty()).map(|text| text + "\n");
    let directory = locate(task, "files", &source)?;
    let paths = fragments.list(&Context::default(), &directory)?;
    let pieces: Vec<_> = paths.iter().map(|path| Payload::of_file(task, path)?.to_bytes()).collect::<Result<_, _>>()?;
    let delivery =
        Payload::new(fragments.join(&pieces), Some(directory)).deliver_alone(task, Some("src"), &for_copy)?;
    Ok(Progress::Request(delivery.then(|_, mut result| {
        // Its diff stands alone, where that of `copy` is in a list.
        let diff = result.remove("diff").and_then(|diffs| diffs.as_items().first().cloned());
        result.extend(diff.map(|diff| ("diff", diff)));
        Ok(result)
    })))
}
