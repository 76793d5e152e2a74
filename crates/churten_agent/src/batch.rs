//! Modules that the controller has sent together.

use std::io;
use std::time::Instant;

use churten_protocol::{Answer, Batch, Kind, Step, encode};

use crate::call::Call;
use crate::{native, process, python};

pub fn run(batch: Batch, python: &python::Server, call: &Call) -> io::Result<()> {
    let arrived = Instant::now();
    for step in batch.steps {
        let answer = match step {
            Step::Native(module) => Answer::Native(native::run_module(module, call)),
            Step::Python(request) => Answer::Python(crate::python_files::serve(python, request, call)?),
        };
        call.send(Kind::Partial, encode(&answer)?)?;
        if batch.stop.comes_after(&answer) || call.outlet.is_outdated() || arrived.elapsed() > Batch::MAX_AGE {
            break;
        }
        process::regain_folder();
    }
    Ok(())
}
