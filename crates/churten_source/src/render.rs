//! A diagnostic as text, with its source quoted.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Severity, Span, secrets};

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
        self.render_under(Group::with_title(title), colour, 0)
    }

    /// What follows the message: the quoted source, notes and help. It is empty if there are none.
    pub fn render_context(&self, colour: bool, lines_above: usize) -> String {
        self.render_under(Group::with_level(Level::ERROR), colour, lines_above)
    }

    fn render_under<'a>(&'a self, mut group: Group<'a>, colour: bool, lines_above: usize) -> String {
        if let Some(span) = self.span {
            group = self.quote(group, span, lines_above);
        }
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let mut text = renderer.render(&[group]).trim_end().to_owned();
        let notes = self.notes.iter().map(|note| format!("note: {note}"));
        for line in notes.chain(self.help.iter().map(|help| format!("help: {help}"))) {
            if !text.is_empty() {
                text.push('\n');
            }
            text.push_str(&secrets::mask(&line));
        }
        text
    }

    fn quote<'a>(&'a self, group: Group<'a>, span: Span, lines_above: usize) -> Group<'a> {
        let source = span.source.get();
        let (text, position) = (source.text(), span.position());
        let path = source.short_path().to_string_lossy();
        // Of a span of several lines, such as a whole task, the first says enough.
        let line = source.line_range(position.line);
        let above = source.line_range(position.line.saturating_sub(lines_above).max(1)).start..line.start;
        let is_clear = secrets::mask(&text[above.clone()]) == text[above.clone()];
        let shown = if is_clear { above.start } else { line.start }..line.end;
        let quoted = &text[shown.clone()];
        // A long line is cut to fit, and masking cannot find half a secret.
        if self.is_sensitive || source.is_secret() || secrets::mask(quoted) != quoted {
            return group.element(Origin::path(path).line(position.line).char_column(position.column));
        }
        let within =
            |offset: u32| text.floor_char_boundary(offset as usize).clamp(shown.start, shown.end) - shown.start;
        let marked = AnnotationKind::Primary.span(within(span.start)..within(span.end.max(span.start)));
        let marked = marked.label(self.label.as_deref().map(secrets::mask));
        let first_line = position.line - text[shown.start..line.start].matches('\n').count();
        group.element(Snippet::source(quoted).path(path).line_start(first_line).fold(false).annotation(marked))
    }
}
