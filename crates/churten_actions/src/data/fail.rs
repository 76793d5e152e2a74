use churten_params::Params;
use churten_value::{Map, Value, map};

use crate::{Action, Failure, Task, parse};

pub const ACTION: Action = Action::new("fail", run).computing().taking::<Fail>();

/// Fail the host.
#[derive(Params)]
struct Fail {
    /// Why.
    #[param(default = "Failed as requested from task")]
    msg: Value,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let Fail { msg } = parse(task)?;
    Ok(map! { "failed" => true, "msg" => msg })
}
