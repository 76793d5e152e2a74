use churten_template::{Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new("url", "The lines of the documents at URLs.", run).of_strings();

fn run(call: &Call) -> Result<Vec<Val>> {
    call.ask_python("the `url` lookup needs ansible-core")
}
