//! Modules that the controller has sent together.

use std::io;

use churten_protocol::{Answer, Batch, Kind, Step, encode};

use crate::call::Call;
use crate::relay::Origins;
use crate::{native, python};

pub fn run(batch: Batch, python: &python::Server, call: &Call) -> io::Result<()> {
    let mut origins = batch.user.as_deref().map(Origins::of);
    for step in batch.steps {
        let answer = match step {
            Step::Native(module) => Answer::Native(native::run_module(module, call)),
            Step::Python(request) => Answer::Python(python.serve(request, call)?),
        };
        call.send(Kind::Partial, encode(&answer)?)?;
        let has_failed = batch.stops_at_failure && answer.may_be_failure();
        if has_failed || answer.ends_batch() || origins.as_mut().is_some_and(Origins::have_changed) {
            break;
        }
    }
    Ok(())
}
