//! What is shown of a variable, a module, a parameter or a filter. It is never a variable's value.

use churten_check::{Analysis, Workspace};
use churten_params::{Param, Spec};
use churten_playbook::builtin_name;
use churten_source::secrets;
use serde_json::{Value, json};

use crate::cursor::{Cursor, Subject};

const MAX_LISTED: usize = 12;

/// What `churten doc` says of a builtin.
pub struct Page {
    /// `module`, `filter`, `test` or `lookup`.
    pub kind: &'static str,
    pub name: &'static str,
    pub summary: String,
    pub text: String,
}

pub(crate) fn at(workspace: &Workspace, manual: &[Page], analysis: &Analysis, cursor: &Cursor) -> Option<Value> {
    let word = cursor.word();
    let page = |kind: &str| {
        let page = manual.iter().find(|page| page.kind == kind && page.name == builtin_name(word))?;
        Some(format!("```text\n{}```", page.text))
    };
    let markdown = match cursor.subject {
        Subject::Variable | Subject::Member(_) => variable(workspace, analysis, cursor)?,
        Subject::Plugin(kind) => page(kind)?,
        Subject::TaskKey => page("module").or_else(|| Some(module(word, &workspace.parameters(word)?)))?,
        Subject::Key => parameter(parameters_below(workspace, &cursor.keys)?.param(word)?),
        Subject::Literal | Subject::Value => return None,
    };
    Some(json!({
        "contents": {"kind": "markdown", "value": secrets::mask(&markdown)},
        "range": cursor.document.range(cursor.range.clone()),
    }))
}

/// The parameters that may stand below `keys`, of which the innermost comes first.
pub(crate) fn parameters_below(workspace: &Workspace, keys: &[&str]) -> Option<Spec> {
    let (key, above) = keys.split_first()?;
    let options = parameters_below(workspace, above).and_then(|spec| Some(spec.param(key)?.kind.options()?.clone()));
    options.or_else(|| workspace.parameters(key))
}

fn variable(workspace: &Workspace, analysis: &Analysis, cursor: &Cursor) -> Option<String> {
    let word = cursor.word();
    let observation = analysis.ending_at(cursor.range.end);
    let mut paragraphs = Vec::new();
    if let Some(observation) = observation {
        if let Some(origin) = &observation.origin {
            let place = observation.definition.map(|span| format!(" at {}", span.masked())).unwrap_or_default();
            paragraphs.push(format!("{origin}{place}."));
        }
        if !observation.members.is_empty() {
            paragraphs.push(format!("It has {}.", listing(observation.members.iter().map(|(name, _)| name.clone()))));
        }
    }
    if paragraphs.is_empty() && cursor.subject == Subject::Variable {
        let definitions = workspace.occurrences(word).into_iter().filter(|found| found.is_definition);
        let places: Vec<String> = definitions.map(|found| found.place()).collect();
        if !places.is_empty() {
            paragraphs.push(format!("It is set at {}.", listing(places.into_iter())));
        }
    }
    let kind = observation.and_then(|observation| observation.kind.as_deref());
    if kind.is_none() && paragraphs.is_empty() {
        return None;
    }
    paragraphs.insert(0, format!("`{word}`: {}", kind.unwrap_or("its type is not known")));
    Some(paragraphs.join("\n\n"))
}

fn listing(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MAX_LISTED);
    let shown = items.take(MAX_LISTED).map(|item| format!("`{item}`")).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

fn module(name: &str, spec: &Spec) -> String {
    let lines: Vec<String> = spec.params.iter().map(|param| format!("- `{}`: {}", param.name, traits(param))).collect();
    format!("`{name}` {}\n\n{}", spec.doc, lines.join("\n"))
}

fn parameter(param: &Param) -> String {
    format!("`{}`: {}\n\n{}", param.name, traits(param), param.doc)
}

pub(crate) fn traits(param: &Param) -> String {
    let mut traits = param.kind.name().to_string();
    if param.required {
        traits += ", required";
    }
    if let Some(choices) = &param.choices {
        traits += &format!(", one of {}", listing(choices.iter().map(ToString::to_string)));
    }
    traits
}
