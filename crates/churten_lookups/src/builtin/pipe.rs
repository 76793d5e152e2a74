use churten_pystd::text::is_space;
use churten_template::{Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("pipe", "What shell commands print on the controller, without white space at the end.", run)
        .of_strings();

fn run(call: &Call) -> Result<Vec<Val>> {
    call.terms
        .iter()
        .map(|command| Ok(call.shell_output(&command.to_text()?)?.trim_end_matches(is_space).into()))
        .collect()
}
