//! Findings for people, scripts and code hosts.

use std::path::Path;

use churten_loader::paths;
use churten_source::{Note, Position, Severity, Span, secrets};
use churten_value::json::{self, Style};
use churten_value::{Map, Value, map};

use crate::model::finding::Finding;
use crate::rules::RULES;
use crate::rules::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text {
        colour: bool,
    },
    Json,
    Sarif,
    /// The workflow commands of GitHub Actions.
    Github,
}

/// A finding's plain facts, with secrets masked.
struct Record {
    path: String,
    start: Position,
    severity: &'static str,
    rule: &'static str,
    message: String,
    notes: Vec<String>,
    help: Option<String>,
}

impl Format {
    /// The whole document, without a final newline.
    pub fn write(self, findings: &[Finding]) -> String {
        let records = findings.iter().map(Record::of);
        let pretty = |value: Value| json::to_string(&value, &Style { indent: Some("  "), ..Style::default() });
        match self {
            Self::Text { colour } => {
                findings.iter().map(|finding| finding.diagnostic.render(colour) + "\n").collect::<Vec<_>>().join("\n")
            }
            Self::Json => pretty(records.map(|record| record.json()).collect()),
            Self::Sarif => pretty(sarif(records.map(|record| record.sarif()).collect())),
            Self::Github => records.map(|record| record.github()).collect::<Vec<_>>().join("\n"),
        }
    }
}

impl Record {
    fn of(finding: &Finding) -> Self {
        let (diagnostic, masked) = (&finding.diagnostic, |text: &str| secrets::mask(text).into_owned());
        Self {
            path: diagnostic.span.map(|span| relative_path(span, &paths::absolute(Path::new(".")))).unwrap_or_default(),
            start: diagnostic.span.map_or(Position { line: 1, column: 1 }, |span| span.position()),
            severity: if diagnostic.severity == Severity::Error { "error" } else { "warning" },
            rule: finding.rule(),
            message: masked(&diagnostic.message),
            notes: diagnostic.notes.iter().map(Note::masked).collect(),
            help: diagnostic.help.as_deref().map(masked),
        }
    }

    fn whole_message(&self) -> String {
        let notes = self.notes.iter().map(|note| format!("\nnote: {note}"));
        [self.message.clone()]
            .into_iter()
            .chain(notes)
            .chain(self.help.iter().map(|help| format!("\nhelp: {help}")))
            .collect()
    }

    fn json(self) -> Map {
        map! {
            "path" => self.path, "line" => self.start.line, "column" => self.start.column, "severity" => self.severity,
            "rule" => self.rule, "message" => self.message, "notes" => self.notes, "help" => self.help,
        }
    }

    fn sarif(self) -> Map {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-~".contains(&byte);
        let uri: String = self
            .path
            .bytes()
            .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
            .collect();
        let place = map! {
            "artifactLocation" => map! { "uri" => if uri.starts_with('/') { format!("file://{uri}") } else { uri } },
            "region" => map! { "startLine" => self.start.line, "startColumn" => self.start.column },
        };
        map! {
            "ruleId" => self.rule,
            "level" => self.severity,
            "message" => map! { "text" => self.whole_message() },
            "locations" => vec![map! { "physicalLocation" => place }],
        }
    }

    fn github(self) -> String {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let file = data(&self.path).replace(':', "%3A").replace(',', "%2C");
        let Position { line, column } = self.start;
        format!(
            "::{} file={file},line={line},col={column},title={}::{}",
            self.severity,
            self.rule,
            data(&self.whole_message())
        )
    }
}

fn sarif(results: Value) -> Value {
    let describe = |rule: &Rule| {
        let text = |text: &str| map! { "text" => text };
        map! { "id" => rule.name, "shortDescription" => text(rule.summary), "fullDescription" => text(rule.details) }
    };
    let rules: Value = RULES.iter().map(describe).collect();
    let driver = map! { "name" => "churten", "version" => env!("CARGO_PKG_VERSION"), "rules" => rules };
    let run = map! { "tool" => map! { "driver" => driver }, "columnKind" => "unicodeCodePoints", "results" => results };
    map! { "$schema" => "https://json.schemastore.org/sarif-2.1.0.json", "version" => "2.1.0", "runs" => vec![run] }
        .into()
}

/// The way from the directory `base` to the file of `span`, which code hosts need to find it.
pub(crate) fn relative_path(span: Span, base: &Path) -> String {
    let path = span.path();
    let shared = base.ancestors().enumerate().find_map(|(steps, above)| Some((steps, path.strip_prefix(above).ok()?)));
    match shared {
        Some((steps, rest)) => "../".repeat(steps) + &rest.to_string_lossy(),
        None => path.display().to_string(),
    }
}
