use churten_source::secrets;
use churten_template::{Effect, Result, Val};
use churten_value::Text;

use crate::call::read_text;
use crate::{Call, Declaration};

pub const LOOKUP: Declaration =
    Declaration::new("unvault", "The contents of files under `files`, which are masked in output from then on.", run)
        .of_strings()
        .only(Effect::ReadsFile);

fn run(call: &Call) -> Result<Vec<Val>> {
    let contents = |name: &Text| read_text(&call.find_file("files", name)?).inspect(|text| secrets::register(text));
    call.strings()?.iter().map(|name| contents(name).map(Val::Str)).collect()
}
