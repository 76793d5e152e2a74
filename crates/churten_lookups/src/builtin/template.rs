use churten_config::settings;
use churten_template::{Effect, Result, Syntax, Val};
use churten_value::{Map, Text};

use crate::{Call, Declaration, TemplateFile};

pub const LOOKUP: Declaration = Declaration::new("template", "Files under `templates`, rendered.", run)
    .options(Options::DECLARED)
    .only(Effect::ReadsFile);

settings! {
    struct Options {
        /// More variables for the template.
        variables: Map = "template_vars";
        /// What opens an expression.
        variable_start: String = "variable_start_string", default("{{");
        /// What closes an expression.
        variable_end: String = "variable_end_string", default("}}");
        /// What opens a comment.
        comment_start: String = "comment_start_string", default("{#");
        /// What closes a comment.
        comment_end: String = "comment_end_string", default("#}");
        /// Whether the line break after a block tag is dropped.
        trim_blocks: bool = "trim_blocks", default("true");
        /// Has no effect: text is never taken for data.
        _convert_data: bool = "convert_data";
        /// Has no effect: results always keep their type.
        _native: bool = "jinja2_native";
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let options = call.options(Options::resolve)?;
    let syntax = Syntax {
        variable_start: options.variable_start.into(),
        variable_end: options.variable_end.into(),
        comment_start: options.comment_start.into(),
        comment_end: options.comment_end.into(),
        trim_blocks: options.trim_blocks,
        ..Syntax::FILE
    };
    let search_path = call.context.search_path();
    let render = |name: &Text| {
        let file = TemplateFile::find(name, search_path).map_err(|error| {
            error.context(format_args!("the template file {name} could not be found for the lookup"))
        })?;
        // A fault in the template is its result, so that `errors='ignore'` covers only a file that is missing.
        Ok(file.evaluate(call.templar, call.config(), search_path, options.variables.clone(), &syntax))
    };
    call.strings()?.iter().map(render).collect()
}
