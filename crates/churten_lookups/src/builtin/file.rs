use churten_config::settings;
use churten_pystd::text::is_space;
use churten_template::{Effect, Result, Val};
use churten_value::Text;

use crate::call::read_text;
use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new("file", "The contents of files under `files`.", run)
    .options(Options::DECLARED)
    .of_strings()
    .only(Effect::ReadsFile);

settings! {
    struct Options {
        /// Whether white space at the start is dropped.
        trim_start: bool = "lstrip", default("false");
        /// Whether white space at the end is dropped.
        trim_end: bool = "rstrip", default("true");
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let options = call.options(Options::resolve)?;
    let contents = |name: &Text| {
        let text = call.find_file("files", name).and_then(|path| read_text(&path));
        let text = text.map_err(|error| error.context(format_args!("Unable to access the file '{name}'")))?;
        let text = if options.trim_start { text.trim_start_matches(is_space) } else { &text };
        Ok(if options.trim_end { text.trim_end_matches(is_space) } else { text }.into())
    };
    call.strings()?.iter().map(contents).collect()
}
