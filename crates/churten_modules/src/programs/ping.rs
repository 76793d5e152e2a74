//! The `ping` module.

use churten_params::{Params, Returned, returns};

use crate::{CheckMode, Context, Failure, Module, Reach, Success};

/// Check that modules can run on the host.
#[derive(Params)]
pub struct Ping {
    /// The answer to give. `crash` makes the module fail.
    #[param(default = "pong")]
    data: String,
}

impl Module for Ping {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! { ping: str };

    fn run(self, _: &Context) -> Result<Success, Failure> {
        if self.data == "crash" {
            return Err(Failure::new("Task failed: Module failed: boom"));
        }
        Ok(Success::unchanged().with("ping", self.data))
    }
}
