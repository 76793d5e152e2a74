//! What a function takes and gives.

use churten_value::{List, Map, Type, Value};

use crate::syntax::{ExprKind, Syntax, parse_expression};

#[derive(Clone, Debug)]
pub struct Signature {
    /// The first is the input of a filter or test, or the receiver of a method.
    pub parameters: Vec<Parameter>,
    pub result: Type,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub kind: ParameterKind,
    pub accepts: Type,
    /// `None` if the argument is required.
    pub default: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// By position or by keyword.
    Either,
    KeywordOnly,
    /// `*rest`
    Rest,
    /// `**keywords`
    Keywords,
}

impl Signature {
    /// `types` has each parameter's type, and whether it may be left out.
    pub(super) fn read(declaration: &'static str, types: Vec<(Type, bool)>, result: Type) -> Self {
        let inside = declaration.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or_default();
        let mut types = types.into_iter();
        let mut parameters = Vec::new();
        let mut plain = ParameterKind::Either;
        for written in split_parameters(inside) {
            let (name, default) = written.split_once('=').map_or((written, None), |(name, value)| (name, Some(value)));
            let kind = match name.as_bytes() {
                [b'*', b'*', ..] => ParameterKind::Keywords,
                [b'*', ..] => ParameterKind::Rest,
                _ => plain,
            };
            if kind == ParameterKind::Rest {
                plain = ParameterKind::KeywordOnly;
            }
            if name == "*" {
                continue;
            }
            let (accepts, is_optional) =
                types.next().unwrap_or_else(|| panic!("`{declaration}` has too many parameters"));
            let default =
                default.map(|text| literal(text).unwrap_or_else(|| panic!("`{declaration}` has a bad default")));
            let default = default.or(is_optional.then_some(Value::None));
            parameters.push(Parameter { name: name.trim_start_matches('*'), kind, accepts, default });
        }
        assert!(types.next().is_none(), "`{declaration}` has too few parameters");
        Self { parameters, result }
    }

    /// How many arguments can be given by position, or `None` if there is no bound.
    pub fn most_positional(&self) -> Option<usize> {
        let count = self.parameters.iter().take_while(|parameter| parameter.kind == ParameterKind::Either).count();
        self.parameters.get(count).is_none_or(|next| next.kind != ParameterKind::Rest).then_some(count)
    }

    /// The position of the parameter that takes the keyword `name` itself.
    pub fn position_of(&self, name: &str) -> Option<usize> {
        let takes_keyword = |kind| matches!(kind, ParameterKind::Either | ParameterKind::KeywordOnly);
        self.parameters.iter().position(|parameter| parameter.name == name && takes_keyword(parameter.kind))
    }

    pub fn takes_any_keyword(&self) -> bool {
        self.parameters.last().is_some_and(|parameter| parameter.kind == ParameterKind::Keywords)
    }
}

/// Splits at the commas that are not in quotes.
fn split_parameters(inside: &str) -> impl Iterator<Item = &str> {
    let mut quote = None;
    let is_separator = move |c: char| {
        match quote {
            Some(open) if open == c => quote = None,
            None if matches!(c, '\'' | '"') => quote = Some(c),
            _ => {}
        }
        c == ',' && quote.is_none()
    };
    inside.split(is_separator).map(str::trim).filter(|written| !written.is_empty())
}

fn literal(text: &str) -> Option<Value> {
    match parse_expression(text, &Syntax::FILE).ok()?.kind {
        ExprKind::Literal(value) => Some(value),
        ExprKind::EmbeddedTemplate(text) => Some(text.into()),
        ExprKind::Negative(_) => text.parse::<i64>().ok().map(Value::Int),
        ExprKind::List(items) if items.is_empty() => Some(List::new().into()),
        ExprKind::Dict(pairs) if pairs.is_empty() => Some(Map::new().into()),
        _ => None,
    }
}
