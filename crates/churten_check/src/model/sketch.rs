//! A text that a template may write, drawn without knowing any value.
//!
//! Each value is a `1`, and each loop has two rounds. The conditions have to agree with each other, or the text would
//! have two branches that no run writes together, so every setting is taken to be there and on. A template that keeps
//! state, or writes through an include, has no sketch.

use churten_template::syntax::{Comparison, Expr, ExprKind, For, Statement, Target};
use churten_value::Value;
use foldhash::HashMap;

use super::{guard, spelling, statements};

/// Each level doubles the text, so the loops within this many have one round.
const MAX_REPEATED_LOOPS: usize = 3;

#[derive(Default)]
pub(crate) struct Sketch {
    pub text: String,
    /// The offsets of the values that may bring lines or punctuation of their own.
    pub open_values: Vec<usize>,
    /// For each expression, its offset in `text` and that of its end in the template.
    marks: Vec<(usize, usize)>,
}

impl Sketch {
    pub fn of(body: &[Statement]) -> Option<Self> {
        let counters = statements::flattened(body).into_iter().filter_map(counter).collect();
        let mut drawing = Drawing { counters, ..Drawing::default() };
        drawing.statements(body)?;
        Some(drawing.sketch)
    }

    /// The offset in the template, whose text is `source`, of what stands at `offset` here.
    pub fn offset_in(&self, source: &str, offset: usize) -> usize {
        let (start, in_source) = self.marks.iter().rfind(|(own, _)| *own <= offset).copied().unwrap_or_default();
        let lines_between = self.text[start..offset].matches('\n').count();
        // Comments and tags have left nothing in the sketch, so the line is looked for by its text.
        let next_mark = self.marks.iter().map(|(own, _)| *own).find(|own| *own > offset).unwrap_or(self.text.len());
        let piece = self.text[offset..next_mark].lines().next().unwrap_or_default().trim_end();
        let skipped: usize = source[in_source..].split_inclusive('\n').take(lines_between).map(str::len).sum();
        let from = in_source + skipped;
        source[from..].find(piece).map_or(from, |found| from + found)
    }
}

#[derive(Default)]
struct Drawing {
    sketch: Sketch,
    /// The names in which the template keeps track of what it has written.
    counters: Vec<&'static str>,
    /// For each loop that is open, whether its round is the first, and whether it is the last.
    rounds: Vec<(bool, bool)>,
    /// By path, the one word that it is taken to equal, or the one type that it is taken to have.
    answers: HashMap<String, Value>,
}

impl Drawing {
    fn statements(&mut self, body: &[Statement]) -> Option<()> {
        for (index, statement) in body.iter().enumerate() {
            match statement {
                Statement::Text(text) => self.sketch.text.push_str(text.trim_start_matches('\u{feff}')),
                Statement::Print(expr) => self.print(expr, body.get(index + 1))?,
                Statement::If { branches, otherwise } => self.branches(branches, otherwise)?,
                Statement::For(each) => self.for_loop(each)?,
                Statement::With { body, .. } => self.statements(body)?,
                Statement::Do(_)
                | Statement::FromImport { .. }
                | Statement::Import { .. }
                | Statement::Macro(_)
                | Statement::Set { .. }
                | Statement::SetBlock { .. } => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn mark(&mut self, expr: &Expr) {
        self.sketch.marks.push((self.sketch.text.len(), expr.at.range().end));
    }

    fn print(&mut self, expr: &Expr, next: Option<&Statement>) -> Option<()> {
        self.mark(expr);
        let Some(shown) = self.chosen(expr)? else { return Some(()) };
        let Sketch { text, open_values, .. } = &mut self.sketch;
        if let ExprKind::Literal(Value::Str(literal)) = &shown.kind {
            text.push_str(literal);
            return Some(());
        }
        let after = if let Some(Statement::Text(after)) = next { after.as_str() } else { "\n" };
        let before = text.rsplit('\n').next().unwrap_or_default();
        let starts_line = before.trim_start_matches([' ', '\t', '-']).is_empty();
        if (starts_line && !after.starts_with(':')) || may_have_structure(shown) {
            open_values.push(text.len());
        }
        // What has a line to itself is a comment, or whole lines of the same format.
        if !(before.trim().is_empty() && after.trim_start_matches(' ').starts_with('\n')) {
            text.push('1');
        }
        Some(())
    }

    /// The side of an `if` or a `ternary` that is printed, if any is.
    fn chosen<'e>(&mut self, expr: &'e Expr) -> Option<Option<&'e Expr>> {
        let (condition, then, otherwise) = match &expr.kind {
            ExprKind::Conditional { condition, then, otherwise } => (&**condition, &**then, otherwise.as_deref()),
            ExprKind::Filter { input, filter } if spelling::filter_name(filter) == "ternary" => {
                (&**input, filter.arguments.positional.first()?, filter.arguments.positional.get(1))
            }
            _ => return Some(Some(expr)),
        };
        let is_separator = matches!(&then.kind, ExprKind::Literal(Value::Str(text)) if is_separator(text));
        let side = if self.decide(condition, is_separator)? { Some(then) } else { otherwise };
        side.map_or(Some(None), |side| self.chosen(side))
    }

    fn branches(&mut self, branches: &[(Expr, Vec<Statement>)], otherwise: &[Statement]) -> Option<()> {
        for (condition, body) in branches {
            self.mark(condition);
            if self.decide(condition, matches!(&body[..], [Statement::Text(text)] if is_separator(text)))? {
                return self.statements(body);
            }
        }
        self.statements(otherwise)
    }

    fn for_loop(&mut self, each: &For) -> Option<()> {
        if let Some(condition) = &each.condition
            && !self.truth(condition)?
        {
            return self.statements(&each.otherwise);
        }
        let is_repeated = self.rounds.len() < MAX_REPEATED_LOOPS;
        let rounds: &[(bool, bool)] = if is_repeated { &[(true, false), (false, true)] } else { &[(true, true)] };
        for round in rounds {
            self.mark(&each.items);
            self.rounds.push(*round);
            self.statements(&each.body)?;
            self.rounds.pop();
        }
        Some(())
    }

    /// A comma may hang on any way of finding the last item, of which only asking `loop` is followed.
    fn decide(&mut self, condition: &Expr, is_for_separator: bool) -> Option<bool> {
        let asks_loop = condition.any(|part| guard::is_name(part, "loop"));
        if is_for_separator && !asks_loop {
            return None;
        }
        self.truth(condition)
    }

    fn truth(&mut self, condition: &Expr) -> Option<bool> {
        let is_stateful =
            |part: &Expr| guard::is_name(part, "loop") || self.counters.iter().any(|name| guard::is_name(part, name));
        Some(match (&condition.kind, guard::path(condition).as_deref()) {
            (ExprKind::Not(inner), _) => !self.truth(inner)?,
            (ExprKind::And(left, right), _) => self.truth(left)? && self.truth(right)?,
            (ExprKind::Or(left, right), _) => self.truth(left)? || self.truth(right)?,
            (ExprKind::Literal(value), _) => value.is_truthy(),
            (_, Some("loop.first")) => self.rounds.last()?.0,
            (_, Some("loop.last")) => self.rounds.last()?.1,
            _ if condition.any(is_stateful) => return None,
            (ExprKind::Compare { first, rest }, _) => self.comparison(first, rest.first()?),
            (ExprKind::Test { input, test }, _) => match spelling::test_name(test) {
                "false" | "falsy" | "none" | "undefined" => false,
                "version" => !test.arguments.iter().any(is_less),
                "boolean" | "mapping" | "number" | "string" => {
                    self.answer(input, &spelling::test_name(test).into()).as_str() == Some(spelling::test_name(test))
                }
                _ => true,
            },
            _ => true,
        })
    }

    fn comparison(&mut self, left: &Expr, (comparison, right): &(Comparison, Expr)) -> bool {
        let mut is_equal = || match &right.kind {
            ExprKind::Literal(value) if !value.is_truthy() || value.to_switch() == Some(false) => false,
            ExprKind::Literal(value) if *comparison == Comparison::NotEqual => self.answer(left, &Value::None) == value,
            ExprKind::Literal(value) => self.answer(left, value) == value,
            ExprKind::List(items) if items.is_empty() => false,
            _ => true,
        };
        match comparison {
            Comparison::Equal => is_equal(),
            Comparison::NotEqual => !is_equal(),
            Comparison::Greater | Comparison::GreaterOrEqual | Comparison::In => true,
            Comparison::Less | Comparison::LessOrEqual | Comparison::NotIn => false,
        }
    }

    /// The word or the type of a value, which is the `first` that meets a condition.
    fn answer(&mut self, subject: &Expr, first: &Value) -> &Value {
        let path = guard::path(subject).or(guard::subject(subject).map(str::to_owned)).unwrap_or_default();
        self.answers.entry(path).or_insert_with(|| first.clone())
    }
}

/// A name that is set to something which the template goes on to change.
fn counter(statement: &Statement) -> Option<&'static str> {
    let Statement::Set { target: Target::Name(name), value } = statement else { return None };
    let is_start =
        matches!(value.kind, ExprKind::Call { .. } | ExprKind::Dict(_) | ExprKind::List(_) | ExprKind::Literal(_));
    (is_start || value.any(|part| guard::is_name(part, "loop"))).then(|| name.as_str())
}

fn is_less(operator: &Expr) -> bool {
    matches!(&operator.kind, ExprKind::Literal(Value::Str(sign)) if ["<", "<=", "le", "lt"].contains(&sign.as_str()))
}

fn is_separator(text: &str) -> bool {
    text.trim() == ","
}

/// Whether a value comes from a macro or a file, or is written as lines, or is put together with punctuation.
fn may_have_structure(expr: &Expr) -> bool {
    expr.any(|part| match &part.kind {
        ExprKind::Call { callee, .. } => matches!(callee.kind, ExprKind::Name(_)),
        ExprKind::Filter { filter, .. } => {
            ["comment", "indent", "to_nice_yaml", "to_yaml"].contains(&spelling::filter_name(filter))
        }
        ExprKind::Literal(Value::Str(text)) => text.contains(['\n', '"']) || text.contains("\\n"),
        ExprKind::Binary { left, .. } => matches!(left.kind, ExprKind::Literal(Value::Str(_))),
        ExprKind::Concat(_) | ExprKind::Slice { .. } => true,
        _ => false,
    })
}
