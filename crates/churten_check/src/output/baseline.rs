//! The findings that a project has chosen to live with for now, so that only new ones fail a check.
//!
//! An entry is a file, a rule and a message, so it still holds when lines move. Its line only tells which of several
//! like findings is the new one.

use std::path::Path;

use churten_loader::paths;
use churten_source::{Diagnostic, Result, Span, secrets};
use churten_value::{Value, json, map};
use churten_vault::replacement::{Access, Replacement};

use super::formats;
use crate::model::finding::Finding;

#[derive(PartialEq)]
struct Entry {
    path: String,
    rule: String,
    message: String,
}

impl Entry {
    /// Paths are from the baseline's own directory, so it does not matter where the check is started.
    fn of(finding: &Finding, baseline: &Path) -> (Self, usize) {
        let (span, base) = (finding.diagnostic.span, paths::absolute(baseline));
        let path = span.map(|span| formats::relative_path(span, paths::parent(&base))).unwrap_or_default();
        let message = secrets::mask(&finding.diagnostic.message).into_owned();
        (Self { path, rule: finding.rule().to_owned(), message }, span.map_or(0, Span::line))
    }

    fn read(value: &Value) -> Option<(Self, usize)> {
        let text = |key: &str| Some(value.get(key)?.as_str()?.to_owned());
        let line = usize::try_from(value.get("line")?.as_int()?).ok()?;
        Some((Self { path: text("path")?, rule: text("rule")?, message: text("message")? }, line))
    }
}

pub fn write(file: &Path, findings: &[Finding]) -> Result<()> {
    let entry = |finding| {
        let (Entry { path, rule, message }, line) = Entry::of(finding, file);
        map! { "path" => path, "line" => line, "rule" => rule, "message" => message }
    };
    let style = json::Style { indent: Some("  "), ..json::Style::default() };
    let text = json::to_string(&findings.iter().map(entry).collect(), &style) + "\n";
    Replacement::prepare(file, Access::AsBefore)?.commit(text.as_bytes())
}

/// Takes the known findings out, and says how many they were.
pub fn subtract(file: &Path, findings: &mut Vec<Finding>) -> Result<usize> {
    let help = "write it with `churten check --write-baseline FILE`";
    let contents = churten_loader::read(file)
        .map_err(|_| Diagnostic::error(format!("cannot read the baseline '{}'", file.display())).help(help))?;
    let entries = churten_loader::parse(file, &contents, false).map_err(|error| error.help(help))?;
    let known = entries.as_items().iter().map(Entry::read).collect::<Option<Vec<_>>>();
    let mut known =
        known.ok_or_else(|| Diagnostic::error(format!("'{}' is no baseline", file.display())).help(help))?;
    let before = findings.len();
    for must_match_line in [true, false] {
        findings.retain(|finding| {
            let (entry, line) = Entry::of(finding, file);
            let position = known.iter().position(|other| other.0 == entry && (other.1 == line || !must_match_line));
            position.map(|position| known.swap_remove(position)).is_none()
        });
    }
    Ok(before - findings.len())
}
