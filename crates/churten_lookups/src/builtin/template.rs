use std::rc::Rc;

use churten_config::settings;
use churten_template::{Binding, DictRef, Effect, LookupCall, Result, Scope, Syntax, Val};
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
    // Another host's variables are rendered only as the template reads them.
    let of_host = call.keyword("template_vars").and_then(Val::as_dict).filter(|dict| dict.is_of_another_host());
    let is_option = |(name, _): &&(Text, Val)| of_host.is_none() || name != "template_vars";
    let keywords: Vec<_> = call.keywords.iter().filter(is_option).cloned().collect();
    let options =
        Call { given: &LookupCall { keywords: &keywords, ..*call.given }, ..*call }.options(Options::resolve)?;
    let variables: Rc<dyn Scope> = match of_host {
        Some(dict) => Rc::new(Members(dict.clone())),
        None => Rc::new(options.variables),
    };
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
            error.context(format_args!("the `template` lookup cannot find {name} in its search path"))
        })?;
        // A fault in the template is its result, so that `errors='ignore'` covers only a file that is missing.
        Ok(file.evaluate(call.templar, call.config(), search_path, variables.clone(), &syntax))
    };
    call.strings()?.iter().map(render).collect()
}

/// The members of a dictionary as variables, each rendered in its own scope when it is read.
struct Members(DictRef);

impl Scope for Members {
    fn get(&self, name: &str) -> Option<Binding> {
        let member = self.0.get_str(name).filter(|member| !matches!(member, Val::Omit))?;
        Some(member.to_value().map_or_else(|error| Binding::Failed(error.into()), |value| Binding::Value(value, None)))
    }

    fn names(&self) -> Vec<Text> {
        self.0.keys().iter().filter_map(Val::as_text).cloned().collect()
    }
}
