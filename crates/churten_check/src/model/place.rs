//! Places in templates, which are costly to find in their files, and so are found only for a finding.

use std::sync::Arc;

use churten_playbook::Task;
use churten_source::Span;
use churten_template::syntax::{self, Expr, Extent, Statement, Template};
use churten_value::{Map, Text};

use super::{guard, spelling, statements, words};

/// A part of a template.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Text,
    pub at: Extent,
    /// What `source` parses to.
    pub tree: Option<Arc<Template>>,
}

/// Tells one place from another.
pub(crate) type PlaceId = (Option<Span>, u32);

impl Place {
    /// All of a text that is no template.
    pub fn whole(source: &Text) -> Self {
        let end = u32::try_from(source.len()).unwrap_or(u32::MAX);
        Self { source: source.clone(), at: Extent { start: 0, end }, tree: None }
    }

    pub fn id(&self) -> PlaceId {
        (self.source.span(), self.at.start)
    }

    /// Whether the word stands on the same line, or in the same short template.
    pub fn names(&self, word: &str) -> bool {
        let has_word = |text: &str| words::has_word(text, word);
        (self.source.len() < 500 && has_word(&self.source)) || self.span().map(line_of).is_some_and(has_word)
    }

    /// Whether it is in the value of `key`, which starts on that line, or below it if that has no other.
    pub fn is_in_value_of(&self, key: Span) -> bool {
        let below = usize::from(line_of(key).trim_end().ends_with([':', '>', '|', '-']));
        self.source.span().is_some_and(|value| {
            value.source == key.source && (key.line()..=key.line() + below).contains(&value.line())
        })
    }

    /// Whether the template reads from `name` what a task's result has.
    pub fn reads_as_result(&self, name: &str) -> bool {
        const MEMBERS: [&str; 8] =
            ["changed", "rc", "results", "stat", "stderr", "stdout", "stdout_lines", "user_input"];
        const TESTS: [&str; 3] = ["changed", "failed", "succeeded"];
        self.has(|expr| match (spelling::member(expr), spelling::question(expr)) {
            (Some((holder, member)), _) => guard::is_name(holder, name) && MEMBERS.contains(&member),
            (_, Some(asked)) => guard::is_name(asked.subject, name) && TESTS.contains(&asked.test),
            _ => false,
        })
    }

    /// Whether any expression of the template passes the `test`.
    pub fn has(&self, test: impl Fn(&Expr) -> bool) -> bool {
        self.statements().into_iter().flat_map(Statement::expressions).any(|expr| expr.any(&test))
    }

    pub fn statements(&self) -> Vec<&Statement> {
        self.tree.as_ref().map(|tree| statements::flattened(&tree.body)).unwrap_or_default()
    }

    pub fn is_within(&self, expr: &Expr) -> bool {
        expr.at.start <= self.at.start && self.at.end <= expr.at.end
    }

    /// The expression here, and then each that holds it, from the inside out.
    pub fn enclosing(&self) -> Vec<&Expr> {
        let whole = self.statements().into_iter().flat_map(Statement::expressions).find(|expr| self.is_within(expr));
        whole.into_iter().flat_map(Expr::descendants).filter(|expr| self.is_within(expr)).rev().collect()
    }

    pub fn expression(&self) -> Option<&Expr> {
        self.enclosing().first().copied()
    }

    /// The expression that has this place as one of its own parts.
    pub fn parent(&self) -> Option<&Expr> {
        self.enclosing().get(1).copied()
    }

    /// The `site.port` of `site.port is defined`, if this place is in such a test.
    pub fn tested_path(&self) -> Option<String> {
        let question = self.enclosing().into_iter().rev().find(|expr| spelling::question(expr).is_some())?;
        guard::path(spelling::asked_to_be_defined(question)?)
    }

    /// What follows the `and` after the condition that this place is in.
    pub fn next_condition(&self) -> Option<&Expr> {
        let conjuncts = self.enclosing().into_iter().map(guard::conjuncts);
        conjuncts.filter_map(|parts| parts.into_iter().skip_while(|part| !self.is_within(part)).nth(1)).next()
    }

    /// The condition of the `if` or `elif` that this place is in, and what that guards.
    pub fn branch(&self) -> Option<(&Expr, &[Statement])> {
        self.statements().into_iter().find_map(|statement| {
            let Statement::If { branches, .. } = statement else { return None };
            branches
                .iter()
                .find(|(condition, _)| self.is_within(condition))
                .map(|(condition, body)| (condition, &body[..]))
        })
    }

    pub fn span(&self) -> Option<Span> {
        syntax::locate(&self.source, self.at)
    }
}

/// The line on which `span` starts.
pub(crate) fn line_of(span: Span) -> &'static str {
    let source = span.source.get();
    &source.text()[source.line_range(span.line())]
}

/// Whether `span` stands within `task`, and so is not that of a block or a play around it.
pub(crate) fn is_of_task(span: Option<Span>, task: &Task) -> bool {
    span.zip(task.span)
        .is_some_and(|(span, task)| span.source == task.source && span.start > task.start && span.end <= task.end)
}

/// The `vars` that are written on the task itself.
pub(crate) fn own_vars(task: &Task) -> Option<&Map> {
    task.vars.last().filter(|vars| is_of_task(vars.span(), task))
}
