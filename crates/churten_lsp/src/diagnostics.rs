//! Findings and their fixes.

use std::ops::Range;

use churten_check::{Analysis, Finding};
use churten_source::{Severity, secrets};
use lsp_server::Request;
use serde_json::{Value, json};

use crate::document::Document;

/// The request with which the server asks the worker for a document's findings.
pub(crate) const METHOD: &str = "churten/findings";

pub(crate) fn request(uri: &str) -> Request {
    Request::new(0.into(), METHOD.into(), json!({"textDocument": {"uri": uri}}))
}

pub(crate) fn of(document: Document, analysis: &Analysis) -> Value {
    analysis.findings.iter().map(|finding| diagnostic(document, finding)).collect()
}

fn range_of(finding: &Finding) -> Range<usize> {
    finding.diagnostic.span.map_or(0..0, |span| span.range().start..span.range().start + span.text().trim_end().len())
}

fn diagnostic(document: Document, finding: &Finding) -> Value {
    let found = &finding.diagnostic;
    let mut message = secrets::mask(&found.message).into_owned();
    let mut related = Vec::new();
    for note in &found.notes {
        message += &format!("\nnote: {}", note.masked());
        if let Some(span) = note.span.filter(|span| span.source.get().is_file()) {
            let location = Document::of(span).location(span.range());
            related.push(json!({"location": location, "message": secrets::mask(&note.text)}));
        }
    }
    if let Some(help) = &found.help {
        message += &format!("\nhelp: {}", secrets::mask(help));
    }
    json!({
        "range": document.range(range_of(finding)),
        "severity": if found.severity == Severity::Error { 1 } else { 2 },
        "source": "churten",
        "code": finding.rule(),
        "message": message,
        "relatedInformation": related,
    })
}

/// The fixes for the findings on the lines of `range`.
pub(crate) fn fixes(document: Document, uri: &str, analysis: &Analysis, range: &Value) -> Option<Value> {
    let start = document.offset(&json!({"line": range["start"]["line"], "character": 0}))?;
    let end = document.offset(&json!({"line": range["end"]["line"], "character": u32::MAX}))?;
    let mut actions = Vec::new();
    for finding in &analysis.findings {
        let place = range_of(finding);
        if place.end < start || end < place.start {
            continue;
        }
        let Some((span, replacement)) = finding.edit().filter(|(span, _)| span.path() == document.path) else {
            continue;
        };
        // A title may end up in a log, so it repeats a value only where a message would.
        let title = if span.is_quotable() { format!("Write {replacement}") } else { format!("Fix {}", finding.rule()) };
        actions.push(json!({
            "title": title,
            "kind": "quickfix",
            "isPreferred": finding.is_fixable(),
            "diagnostics": [diagnostic(document, finding)],
            "edit": {"changes": {uri: [{"range": document.range(span.range()), "newText": replacement}]}},
        }));
    }
    Some(actions.into())
}
