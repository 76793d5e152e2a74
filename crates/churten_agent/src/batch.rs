//! Modules that the controller has sent together.

use std::io;

use churten_protocol::{Answer, Batch, Kind, Step, encode};

use crate::call::Call;
use crate::origins::Account;
use crate::{native, process, python};

pub fn run(batch: Batch, python: &python::Server, call: &Call) -> io::Result<()> {
    let mut account = batch.user.as_deref().map(Account::of);
    for step in batch.steps {
        let answer = match step {
            Step::Native(module) => Answer::Native(native::run_module(module, call)),
            Step::Python(request) => Answer::Python(python.serve(request, call)?),
        };
        call.send(Kind::Partial, encode(&answer)?)?;
        let has_failed = batch.stops_at_failure && answer.may_be_failure();
        let is_outdated = account.as_mut().is_some_and(Account::has_changed) || call.outlet.is_outdated();
        if has_failed || answer.ends_batch() || is_outdated {
            break;
        }
        process::regain_folder();
    }
    Ok(())
}
