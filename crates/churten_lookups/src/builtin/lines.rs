use churten_pystd::text::splitlines_ascii;
use churten_template::{Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("lines", "Each line that shell commands print on the controller.", run).of_strings();

fn run(call: &Call) -> Result<Vec<Val>> {
    let outputs = call.strings()?.iter().map(|command| call.shell_output(command)).collect::<Result<Vec<_>>>()?;
    Ok(outputs.iter().flat_map(|output| splitlines_ascii(output, false)).map(Val::from).collect())
}
