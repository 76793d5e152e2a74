//! What the conditions around a place say about it.

use churten_template::syntax::{Comparison, Expr, ExprKind};
use churten_value::{Text, Value};

use super::spelling;

/// How sure it is that a place is reached, from the surest down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    #[default]
    Certain,
    /// That depends on something unknown.
    Conditional,
    /// Not with the values that are known, but it may be with others. Only types count here, not values.
    Speculative,
}

/// How much a condition that mentions a path excuses, from the least up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Narrowing {
    /// Being undefined.
    Defined,
    /// Also being empty, as in `ports is not none` or `ports != ""`.
    Filled,
    /// Also being no dictionary, as `result` in `result.rc is defined`.
    Asked,
    /// Also the type of a default, as in `size != "auto"`.
    Compared,
    /// Any type, as in `size is string`.
    Tested,
}

#[rustfmt::skip]
const TYPE_TESTS: [&str; 12] = [
    "boolean", "callable", "false", "float", "integer", "iterable", "mapping", "number", "sameas", "sequence", "string",
    "true",
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Guard {
    pub reach: Reach,
    pub narrowed: Vec<(String, Narrowing)>,
    /// The `when` conditions in force whose outcome is unknown.
    pub conditions: Vec<Value>,
}

impl Guard {
    /// Enters the code that `condition` decides about. `is_taken` is `None` if that cannot be told.
    pub fn assume(&mut self, condition: &Expr, is_taken: Option<bool>) {
        self.reach = self.reach.max(match is_taken {
            Some(true) => return,
            Some(false) => Reach::Speculative,
            None => Reach::Conditional,
        });
        self.narrow(condition, Narrowing::Defined);
    }

    /// What holds after either of two places.
    pub fn shared_with(mut self, other: Self) -> Self {
        self.conditions.retain(|condition| other.conditions.contains(condition));
        self.narrowed.retain(|narrowed| other.narrowed.contains(narrowed));
        Self { reach: self.reach.min(other.reach), ..self }
    }

    pub fn narrowing(&self, path: &str) -> Option<Narrowing> {
        self.narrowed.iter().filter(|(narrowed, _)| narrowed == path).map(|(_, narrowing)| *narrowing).max()
    }

    pub fn narrowing_of(&self, expr: &Expr) -> Option<Narrowing> {
        let root = root(expr)?;
        let may_be_narrowed = self.narrowed.iter().any(|(path, _)| path.starts_with(root));
        may_be_narrowed.then(|| self.narrowing(&path(expr)?)).flatten().or_else(|| self.narrowing_by_key(expr))
    }

    /// `given[key] is mapping` also says what kind of setting `defaults[key]` is.
    fn narrowing_by_key(&self, expr: &Expr) -> Option<Narrowing> {
        let ExprKind::Item { index, .. } = &expr.kind else { return None };
        let key = format!("[{}]", path(index)?);
        let is_tested =
            |(path, narrowing): &(String, Narrowing)| *narrowing == Narrowing::Tested && path.ends_with(&key);
        self.narrowed.iter().any(is_tested).then_some(Narrowing::Tested)
    }

    pub fn narrow(&mut self, expr: &Expr, narrowing: Narrowing) {
        self.narrowed.extend(path(expr).map(|path| (path, narrowing)));
        match &expr.kind {
            ExprKind::Test { input, test } if TYPE_TESTS.contains(&spelling::test_name(test)) => {
                self.narrow(input, Narrowing::Tested)
            }
            ExprKind::Test { input, test } if spelling::test_name(test) == "none" => {
                self.narrow(input, Narrowing::Filled)
            }
            ExprKind::Test { input, test } if ["defined", "undefined"].contains(&spelling::test_name(test)) => {
                if let ExprKind::Attribute { object, .. } | ExprKind::Item { object, .. } = &input.kind {
                    self.narrowed.extend(path(object).map(|path| (path, Narrowing::Asked)));
                }
                self.narrow(input, Narrowing::Defined);
            }
            ExprKind::Filter { input, filter } if spelling::filter_name(filter) == "type_debug" => {
                self.narrow(input, Narrowing::Tested);
            }
            ExprKind::Filter { input, filter } => {
                self.narrow(input, narrowing);
                filter.arguments.iter().for_each(|argument| self.narrow(argument, Narrowing::Defined));
            }
            ExprKind::Compare { first, rest } if matches!(&rest[..], [(Comparison::Equal | Comparison::NotEqual, other)] if is_empty(other)) => {
                self.narrow(first, Narrowing::Filled)
            }
            ExprKind::Compare { first, rest } => {
                let is_equality = |comparison| !is_ordering(comparison);
                let of_first = if rest.iter().any(|(how, _)| is_equality(*how)) {
                    Narrowing::Compared
                } else {
                    Narrowing::Defined
                };
                self.narrow(first, of_first);
                for (comparison, operand) in rest {
                    let is_searched = matches!(comparison, Comparison::In | Comparison::NotIn);
                    self.narrow(operand, if is_searched { Narrowing::Tested } else { of_first });
                }
            }
            // `x.keys()` and `x.get("a")` ask what `x` has.
            ExprKind::Call { callee, arguments } => {
                let is_of_text = spelling::member(callee).is_some_and(|(_, name)| {
                    ["endswith", "find", "lower", "split", "startswith", "strip"].contains(&name)
                });
                callee.for_each_child(|receiver| {
                    self.narrow(receiver, if is_of_text { Narrowing::Filled } else { Narrowing::Tested })
                });
                arguments.iter().for_each(|argument| self.narrow(argument, Narrowing::Defined));
            }
            _ => expr.for_each_child(|child| self.narrow(child, Narrowing::Defined)),
        }
    }
}

fn is_empty(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Literal(value) if value.is_none() || value.as_str() == Some(""))
}

pub(crate) fn is_ordering(comparison: Comparison) -> bool {
    matches!(comparison, Comparison::Less | Comparison::LessOrEqual | Comparison::Greater | Comparison::GreaterOrEqual)
}

/// The name that a chain of attributes and items starts from.
pub(crate) fn root(expr: &Expr) -> Option<&'static str> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name.as_str()),
        ExprKind::Attribute { object, .. } | ExprKind::Item { object, .. } => root(object),
        _ => None,
    }
}

/// What `expr` is an attribute or an item of.
pub(crate) fn holder_of(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Attribute { object, .. } | ExprKind::Item { object, .. } => Some(object),
        _ => None,
    }
}

/// Whether `expr` is that name and nothing more.
pub(crate) fn is_name(expr: &Expr, wanted: &str) -> bool {
    spelling::name(expr) == Some(wanted)
}

/// Like `root`, where the chain may have methods and filters too.
pub(crate) fn subject(expr: &Expr) -> Option<&'static str> {
    match &expr.kind {
        ExprKind::Attribute { object: inner, .. }
        | ExprKind::Item { object: inner, .. }
        | ExprKind::Call { callee: inner, .. }
        | ExprKind::Filter { input: inner, .. } => subject(inner),
        _ => root(expr),
    }
}

/// Whether `expr` is an attribute, or an item under a key that is written out.
pub(crate) fn is_fixed_path(expr: &Expr) -> bool {
    !matches!(&expr.kind, ExprKind::Item { index, .. } if !matches!(index.kind, ExprKind::Literal(_)))
}

/// `a.b` for `a.b` and `a["b"]`, if `expr` is a chain of that kind.
pub(crate) fn path(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name.as_str().to_owned()),
        ExprKind::Attribute { object, name } => Some(path(object)? + "." + name.as_str()),
        ExprKind::Item { object, index } => match &index.kind {
            ExprKind::Literal(key) => Some(path(object)? + "." + &key.to_text()),
            _ => Some(path(object)? + "[" + &path(index)? + "]"),
        },
        _ => None,
    }
}

pub(crate) fn mentions_path(expr: &Expr, wanted: &str) -> bool {
    expr.any(|part| path(part).is_some_and(|own| own == wanted))
}

/// The `80` of `port | default(80)`.
pub(crate) fn fallback(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Filter { filter, .. } = &expr.kind else { return None };
    filter.arguments.positional.first().filter(|_| spelling::filter_name(filter) == "default")
}

/// The parts that the outermost `and`s join.
pub(crate) fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::And(left, right) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![expr],
    }
}

/// The parts that the outermost `or`s join.
pub(crate) fn disjuncts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Or(left, right) => [disjuncts(left), disjuncts(right)].concat(),
        _ => vec![expr],
    }
}

/// A part of `source`, as if it were written as a condition of its own.
pub(crate) fn as_condition(part: &Expr, source: &Text) -> Value {
    match source.get(part.at.range()).filter(|text| text.len() < source.trim().len()) {
        Some(text) => Text::from(text).trusted().at(source.span()).into(),
        None => source.clone().into(),
    }
}

/// The two sides of `path == constant` and the like.
pub(crate) fn compared(expr: &Expr, comparison: Comparison) -> Option<(String, &Value)> {
    let ExprKind::Compare { first, rest } = &expr.kind else { return None };
    match &rest[..] {
        [(own, Expr { kind: ExprKind::Literal(constant), .. })] if *own == comparison => Some((path(first)?, constant)),
        _ => None,
    }
}
