//! A diagnostic as text, with its source quoted and its secrets masked.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::quoting::{Excerpt, excerpt};
use crate::{Diagnostic, Note, Severity, Span, secrets};

impl Diagnostic {
    /// The whole diagnostic, without a final newline.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Deprecation => Level::WARNING.with_name("deprecation"),
        };
        let mut title = level.primary_title(secrets::mask(&self.message));
        if let Some(rule) = self.rule {
            title = title.id(rule);
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let context = self.render_context(colour, 0);
        format!("{}\n{context}", renderer.render(&[Group::with_title(title)])).trim_end().to_owned()
    }

    /// What follows the message: the place, the quoted source, notes and help. It is empty if there are none.
    pub fn render_context(&self, colour: bool, lines_above: usize) -> String {
        let Some(span) = self.span else { return self.render_details(colour, lines_above) };
        let margin = " ".repeat(span.line().to_string().len());
        let details = self.render_details(colour, lines_above);
        format!("{margin}--> {}\n{details}", place(span)).trim_end().to_owned()
    }

    /// The place as Ansible gives it, `path:line:column`.
    pub fn render_origin(&self) -> Option<String> {
        self.within.or(self.span).map(place)
    }

    /// What follows the place.
    pub fn render_details(&self, colour: bool, lines_above: usize) -> String {
        let mut lines = Vec::new();
        match self.span.and_then(|span| self.quote(span, colour, lines_above)) {
            Some(quoted) => lines.push(quoted),
            None => lines.extend(self.label.iter().map(|label| format!("note: {}", secrets::mask(label)))),
        }
        lines.extend(self.notes.iter().map(Note::masked).map(|note| format!("note: {note}")));
        lines.extend(self.help.iter().map(|help| format!("help: {}", secrets::mask(help))));
        lines.join("\n")
    }

    /// Of a span of several lines, such as a whole task, the first says enough.
    fn quote(&self, span: Span, colour: bool, lines_above: usize) -> Option<String> {
        let (source, number) = (span.source.get(), span.line());
        let line = source.line_range(number);
        // A long line is cut to fit, and masking cannot find half a secret.
        let is_clear = |text: &str| secrets::ranges(text).is_empty();
        let Excerpt { text, marked } =
            excerpt(span, line.clone()).filter(|it| !self.is_sensitive && is_clear(&it.text))?;

        let above = span.source.span(source.line_range(number.saturating_sub(lines_above).max(1)).start..line.start);
        let above = if above.is_quotable() && is_clear(above.text()) { above.text() } else { "" };
        let marked = AnnotationKind::Primary.span(above.len() + marked.start..above.len() + marked.end);
        let snippet = Snippet::source(format!("{above}{text}"))
            .line_start(number - above.matches('\n').count())
            .fold(false)
            .annotation(marked.label(self.label.as_deref().map(secrets::mask)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        Some(renderer.render(&[Group::with_level(Level::ERROR).element(snippet)]).trim_end().to_owned())
    }
}

fn place(span: Span) -> String {
    let path = span.source.get().short_path().to_string_lossy();
    let position = span.position();
    format!("{}:{}:{}", secrets::mask(&path), position.line, position.column)
}
