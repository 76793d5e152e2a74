//! A task's result as JSON or YAML.

use churten_events::{Detail, TaskInfo, TaskResult};
use churten_value::json::{self, Style};
use churten_value::{Map, Text, Value};
use churten_yaml::DumpOptions;

use crate::masking::{Masked, masked, masked_document, masked_result};
use crate::options::{LineWidth, ResultFormat, Results};
use crate::screen::Screen;

const LINE_BREAKS: [char; 4] = ['\n', '\u{85}', '\u{2028}', '\u{2029}'];
/// From this verbosity on, results are indented and have their `invocation` and `diff`.
const FULL_VERBOSITY: usize = 3;

impl Results {
    /// For the callbacks that have no options about results.
    pub(crate) const FIXED: Self =
        Self { format: ResultFormat::Json, indentation: 4, line_width: LineWidth::Default, pretty: None };

    /// `indent` is what the callback would like; settings and verbosity may overrule it.
    pub(crate) fn write(&self, values: &Map, detail: Detail, indent: Option<usize>, screen: &Screen) -> Masked {
        let is_full = screen.verbosity >= FULL_VERBOSITY;
        let wants_indent =
            detail == Detail::Always || is_full || self.pretty.unwrap_or(self.format == ResultFormat::Yaml);
        let indent = match indent {
            _ if self.pretty == Some(false) => None,
            None | Some(0) if wants_indent => Some(self.indentation),
            asked => asked,
        };
        let mut values = values.clone();
        values.retain(|key, _| match key.as_str() {
            Some("invocation" | "diff") => is_full,
            Some("exception" | "warnings" | "deprecations") => false,
            _ => true,
        });
        for (whole, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines")] {
            if self.is_lossy() && values.contains_key(whole) && values.contains_key(lines) {
                values.insert(lines, "<omitted>");
            }
        }
        let values = masked_result(&without_internal_members(&values));
        masked_document(match self.format {
            ResultFormat::Json => to_json(&values, indent, false),
            ResultFormat::Yaml => format!("\n{}", self.to_yaml(&values, indent, indent.unwrap_or(4), screen)),
        })
    }

    /// One side of a diff that is a map.
    pub(crate) fn write_state(&self, state: &Value, screen: &Screen) -> String {
        let text = match self.format {
            ResultFormat::Json => to_json(state, Some(self.indentation), true),
            ResultFormat::Yaml => self.to_yaml(state, Some(self.indentation), 4, screen),
        };
        text + "\n"
    }

    fn is_lossy(&self) -> bool {
        self.format == ResultFormat::Yaml && self.pretty != Some(false)
    }

    fn to_yaml(&self, value: &Value, indent: Option<usize>, margin: usize, screen: &Screen) -> String {
        let mut options = DumpOptions::block(indent.and_then(|indent| indent.try_into().ok()).unwrap_or(2));
        options.literal_blocks = true;
        match self.line_width {
            LineWidth::Default => {}
            LineWidth::NoBreak => options.layout.width = -1,
            LineWidth::Terminal => options.layout.width = screen.columns.try_into().unwrap_or(-1),
        }
        let value = if self.is_lossy() { value.map_text(&fit_for_block) } else { value.clone() };
        let text = churten_yaml::dump(&value, &options).unwrap_or_else(|_| to_json(&value, indent, true));
        let margin = " ".repeat(margin);
        text.split_inclusive('\n').flat_map(|line| [if line.trim().is_empty() { "" } else { &margin }, line]).collect()
    }
}

fn to_json(value: &Value, indent: Option<usize>, ensure_ascii: bool) -> String {
    let indent = indent.map(|width| " ".repeat(width));
    json::to_string(value, &Style { indent: indent.as_deref(), separators: None, sort_keys: true, ensure_ascii })
}

fn without_internal_keys(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(without_internal_keys).collect(),
        Value::Map(members) => without_internal_members(members).into(),
        _ => value.clone(),
    }
}

fn without_internal_members(members: &Map) -> Map {
    let public = members.iter().filter(|(key, _)| key.as_str().is_none_or(|key| !key.starts_with("_ansible_")));
    public.map(|(key, member)| (key, without_internal_keys(member))).collect()
}

/// Drops what would keep YAML from writing several lines as a `|` block: tabs, control characters, trailing spaces.
fn fit_for_block(text: &Text) -> Text {
    if !text.contains(LINE_BREAKS) {
        return text.clone();
    }
    let (mut fitted, mut column) = (String::with_capacity(text.len()), 0);
    for character in text.trim_end().chars() {
        let width = if character == '\t' { 8 - column % 8 } else { 1 };
        column = if matches!(character, '\n' | '\r') { 0 } else { column + width };
        match character {
            '\t' => fitted.extend(std::iter::repeat_n(' ', width)),
            _ if LINE_BREAKS.contains(&character) => {
                fitted.truncate(fitted.trim_end_matches(' ').len());
                fitted.push(character);
            }
            '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {}
            _ if character.is_control() => {}
            _ => fitted.push(character),
        }
    }
    fitted.into()
}

/// The values worth showing: of a `debug` task, only what it was asked to show.
pub(crate) fn essentials(result: &TaskResult) -> Map {
    const BOOKKEEPING: [&str; 8] = [
        "changed",
        "failed",
        "skipped",
        "invocation",
        "skip_reason",
        "ansible_loop_var",
        "ansible_index_var",
        "ansible_loop",
    ];
    let mut values = result.values.clone();
    if result.is_loop_summary {
        values.remove("results");
    }
    if result.task.is_builtin("debug") {
        let has_message = values.contains_key("msg");
        values
            .retain(|key, _| if has_message { *key == *"msg" } else { !BOOKKEEPING.iter().any(|name| *key == **name) });
    }
    values
}

/// What follows the host or the verdict of a result that this run did not get itself.
pub(crate) fn replay_mark(result: &TaskResult) -> &'static str {
    if result.is_replayed { " (replayed)" } else { "" }
}

/// Whether the task's result is a program's output rather than a record.
pub(crate) fn is_command(task: &TaskInfo) -> bool {
    ["command", "shell", "raw"].iter().any(|name| task.is_builtin(name))
}

/// One member of a result as text; empty if it is missing.
pub(crate) fn member(result: &TaskResult, key: &str) -> String {
    result.values.get(key).map(|value| masked(value).to_string()).unwrap_or_default()
}

pub(crate) fn return_code(result: &TaskResult) -> Masked {
    match result.values.get("rc") {
        None => Masked::already("-1"),
        Some(Value::Int(code)) => (*code).into(),
        Some(other) => other.into(),
    }
}

/// `key=value, …` of a task's arguments as they are written.
pub(crate) fn written_arguments(task: &TaskInfo) -> String {
    task.args.iter().map(|(key, value)| format!("{key}={}", masked(value))).collect::<Vec<_>>().join(", ")
}
