pub(crate) mod values;

use std::path::Path;

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Syntax};
use churten_value::{Map, Text};

use super::rule::Rule;
use crate::model::files::is_yaml;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::project;
use crate::model::sketch::Sketch;

pub(super) const RULE: Rule = Rule {
    name: "invalid-output",
    summary: "A template that writes JSON or YAML which no program can read.",
    details: "The task succeeds, and the service fails to start. The template is tried with every condition met, a number \
        for each value and two items for each loop. That finds a comma too many or too few, an open quote or bracket, \
        and a line that is indented wrongly, as one is after an indented `{% if %}`. The format is that of `dest`, or \
        else of the template's name. A template that includes another, or is included, is left alone. A value is \
        reported where JSON or TOML needs quotes around it or has them twice, and so is `to_nice_yaml` without the \
        `indent` of its line.",
    mistake: r#"- copy:
    dest: /etc/peers.json
    content: '[{% for host in groups.all %}"{{ host }}"{% endfor %}]'"#,
    fixed: r#"- copy:
    dest: /etc/peers.json
    content: "{{ groups.all | to_json }}""#,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Json,
    Yaml,
}

impl Format {
    fn of(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_str()?;
        match name.trim_end_matches(".j2").rsplit_once('.')?.1 {
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }
}

/// What becomes of the text that a template file gives.
#[derive(Clone, Copy)]
pub(crate) enum Output<'a> {
    /// A task writes it to this `dest`, which may have templates.
    Written(&'a str),
    /// A lookup gives it, and what looks like JSON may then be read as YAML.
    Read,
    Unknown,
}

pub(crate) fn in_file(mentions: &Mentions, source: &Text, syntax: &Syntax, output: Output) -> Option<Finding> {
    let file = source.span()?.source;
    let by_name = Format::of(file.get().path());
    let format = match output {
        Output::Written(dest) if !dest.is_empty() && !dest.ends_with(['}', '/']) => {
            // Many a file of another format has no extension, and is named `.yml` in its role.
            let is_bare = Path::new(dest).extension().is_none();
            Format::of(Path::new(dest)).or(by_name.filter(|format| is_bare && *format == Format::Json))?
        }
        Output::Read => by_name.filter(|format| *format == Format::Yaml)?,
        Output::Written(_) | Output::Unknown => by_name?,
    };
    let (sketch, offset) = fault(source, syntax, format)?;
    let is_set_by_task = |option| mentions.texts_using(option).any(|(path, _)| is_yaml(path));
    let with_other_options = [
        is_set_by_task("lstrip_blocks").then(|| Syntax { lstrip_blocks: true, ..syntax.clone() }),
        is_set_by_task("trim_blocks").then(|| Syntax { trim_blocks: false, ..syntax.clone() }),
    ];
    let may_work = with_other_options.iter().flatten().any(|syntax| fault(source, syntax, format).is_none());
    let is_in_doubt = !matches!(output, Output::Written(_))
        && (is_of_other_format(&sketch, offset) || is_included(mentions, file.get().path()));
    let start = sketch.offset_in(source, offset);
    (!may_work && !is_in_doubt).then(|| finding(format, Some(file.span(start..source.ceil_char_boundary(start + 1)))))
}

/// The arguments of a `copy`, as they are written.
pub(crate) fn in_content(args: &Map) -> Option<Finding> {
    let format = Format::of(Path::new(args.get_str("dest")?))?;
    fault(args.get("content")?.as_text()?, &Syntax::INLINE, format)?;
    Some(finding(format, args.span_of("content")))
}

fn finding(format: Format, span: Option<Span>) -> Finding {
    let (name, help) = match format {
        Format::Json => ("JSON", "mend the commas, quotes or brackets up to here, or use `to_json`"),
        Format::Yaml => ("YAML", "mend the indentation, quotes or line breaks up to here, or use `to_nice_yaml`"),
    };
    let diagnostic = Diagnostic::warning(format!("what this writes stops being {name} here")).at(span);
    RULE.finding(diagnostic.note("that is with every condition met, and two items for each loop").help(help))
}

/// The template's sketch, and the offset at which that cannot be read.
fn fault(source: &Text, syntax: &Syntax, format: Format) -> Option<(Sketch, usize)> {
    let sketch = Sketch::of(&syntax::parse_cached(source, syntax::Form::Template, syntax).ok()?.body)?;
    let offset = first_error(&sketch, format).filter(|offset| !may_come_of_value(&sketch, *offset))?;
    Some((sketch, offset))
}

/// Whether the text fails from its start.
fn is_of_other_format(sketch: &Sketch, offset: usize) -> bool {
    sketch.text[..offset].lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).count() <= 1
}

fn is_included(mentions: &Mentions, template: &Path) -> bool {
    let name = template.file_name().unwrap_or_default().to_string_lossy();
    mentions.texts().any(|(path, text)| project::is_template(path) && path != template && text.contains(&*name))
}

fn first_error(sketch: &Sketch, format: Format) -> Option<usize> {
    let text = &sketch.text;
    // It is a template again, for another tool.
    if ["{{", "{%", "${ ", "@@"].iter().any(|sign| text.contains(sign)) || text.contains("  }}\n") {
        return None;
    }
    match format {
        Format::Json => json_error(text),
        Format::Yaml => churten_yaml::first_syntax_error(text),
    }
}

/// A part of a document, and one with comments, are for a reader that takes more than JSON.
fn json_error(text: &str) -> Option<usize> {
    let has_comments = text.lines().any(|line| line.trim_start().starts_with(['#', '/']));
    if has_comments || !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let error = serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>().find_map(Result::err)?;
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    // A value may be a key or a whole member.
    let is_at_value = text[offset..].starts_with('1') && !text[..offset].ends_with('"');
    (!is_at_value).then_some(offset)
}

/// Whether a value that may be more than a word stands on the line of `offset`, or on the one with text before it.
fn may_come_of_value(sketch: &Sketch, offset: usize) -> bool {
    let line_start = |offset: usize| sketch.text[..offset].rfind('\n').map_or(0, |end| end + 1);
    let start = line_start(sketch.text[..line_start(offset)].trim_end().len());
    let end = sketch.text[offset..].find('\n').map_or(sketch.text.len(), |length| offset + length);
    sketch.open_values.iter().any(|value| (start..=end).contains(value))
}
