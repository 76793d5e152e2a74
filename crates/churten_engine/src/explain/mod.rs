//! Where a value comes from: the definition that won, those that it shadows, and the variables that it is built from.

mod indirect;

use churten_source::Result;
use churten_template::syntax::{Expr, ExprKind, Form, Statement, parse_cached};
use churten_template::{Syntax, Templar};
use churten_value::{Text, Value};
use churten_vars::{Definition, HostScope};
use foldhash::HashSet;

use crate::Project;

pub struct Explanation {
    pub expression: Text,
    /// `None` is `omit`.
    pub value: Result<Option<Value>>,
    /// Whether the value is, or is made from, something encrypted.
    pub is_secret: bool,
    /// If the expression is a variable or a part of one: the definition that counts, then those that it shadows.
    pub definitions: Vec<Definition>,
    /// The variables that it reads. One that comes up again has its own inputs only the first time.
    pub inputs: Vec<Explanation>,
}

/// A variable with the constant members that are read of it, as in `site.ports[0]`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Reference {
    written: Text,
    name: &'static str,
    members: Vec<Value>,
}

struct Explainer {
    scope: HostScope,
    templar: Templar,
    seen: HashSet<Text>,
    secret: HashSet<Text>,
}

impl Project {
    pub fn explain(&self, scope: &HostScope, expression: &Text) -> Result<Explanation> {
        let mut explanation = self.explain_named(scope.clone(), expression)?;
        indirect::add_inputs(&mut explanation, self, scope)?;
        if let (Err(error), true) = (&mut explanation.value, explanation.is_secret) {
            // It quotes the value at fault.
            error.label = None;
        }
        Ok(explanation)
    }

    /// With only the inputs that the expression and its variables name.
    fn explain_named(&self, scope: HostScope, expression: &Text) -> Result<Explanation> {
        let parsed = parse_cached(expression, Form::Expression, &Syntax::FILE)
            .map_err(|error| error.diagnostic(expression, Form::Expression))?;
        let (seen, secret) = Default::default();
        let mut explainer = Explainer { templar: self.templar(scope.clone()), scope, seen, secret };
        if let Some(reference) = parsed.as_expression().and_then(|whole| Reference::of(whole, expression)) {
            return Ok(explainer.reference(&Reference { written: expression.clone(), ..reference }));
        }
        let mut references = Vec::new();
        collect(&parsed.body, expression, &mut references);
        Ok(explainer.explanation(expression, Vec::new(), &references))
    }
}

impl Explainer {
    fn reference(&mut self, reference: &Reference) -> Explanation {
        let definitions: Vec<_> =
            self.scope.definitions(reference.name).into_iter().map(|it| reference.narrow(it)).collect();
        let mut references = Vec::new();
        if let Some(winner) = definitions.first().filter(|_| self.seen.insert(reference.written.clone())) {
            collect_in_value(&winner.value, &mut references);
        }
        self.explanation(&reference.written, definitions, &references)
    }

    fn explanation(
        &mut self,
        expression: &Text,
        definitions: Vec<Definition>,
        references: &[Reference],
    ) -> Explanation {
        let defined: Vec<&Reference> =
            references.iter().filter(|it| self.scope.definition(it.name).is_some()).collect();
        let inputs: Vec<Explanation> = defined.into_iter().map(|reference| self.reference(reference)).collect();
        if definitions.first().is_some_and(is_secret) || inputs.iter().any(|input| input.is_secret) {
            self.secret.insert(expression.clone());
        }
        Explanation {
            value: self.templar.evaluate(&expression.clone().trusted()),
            is_secret: self.secret.contains(expression),
            expression: expression.clone(),
            definitions,
            inputs,
        }
    }
}

/// Whether a definition is in an encrypted file, or holds an encrypted value.
pub fn is_secret(definition: &Definition) -> bool {
    fn holds_vault(value: &Value) -> bool {
        match value {
            Value::List(items) => items.iter().any(holds_vault),
            Value::Map(members) => members.values().any(holds_vault),
            other => matches!(other, Value::Vault(_)),
        }
    }
    definition.span.is_some_and(|span| span.source.get().is_secret()) || holds_vault(&definition.value)
}

impl Reference {
    fn of(expr: &Expr, source: &Text) -> Option<Self> {
        let (object, member) = match &expr.kind {
            ExprKind::Name(name) => {
                return Some(Self { written: name.as_str().into(), name: name.as_str(), members: Vec::new() });
            }
            ExprKind::Attribute { object, name } => (object, name.as_str().into()),
            ExprKind::Item { object, index } => match &index.kind {
                ExprKind::Literal(key) => (object, key.clone()),
                _ => return None,
            },
            _ => return None,
        };
        let mut reference = Self::of(object, source)?;
        reference.written = source.get(expr.at.range())?.into();
        reference.members.push(member);
        Some(reference)
    }

    /// The part of a definition that is read, as far as it is written out there.
    fn narrow(&self, mut definition: Definition) -> Definition {
        for member in &self.members {
            let inner = match &definition.value {
                Value::Map(map) => {
                    map.iter_spanned().find(|(key, ..)| *key == member).map(|(_, value, span)| (value, span))
                }
                Value::List(list) => member.as_int().and_then(|index| {
                    let index = usize::try_from(if index < 0 { index + list.len() as i64 } else { index }).ok()?;
                    Some((list.get(index)?, list.span_of(index)))
                }),
                _ => None,
            };
            let Some((value, span)) = inner else { break };
            definition = Definition { value: value.clone(), span: span.or(definition.span), ..definition };
        }
        definition
    }
}

fn collect_in_value(value: &Value, references: &mut Vec<Reference>) {
    match value {
        Value::Str(text) if text.is_template() => {
            if let Ok(parsed) = parse_cached(text, Form::Template, &Syntax::FILE) {
                collect(&parsed.body, text, references);
            }
        }
        Value::List(items) => items.iter().for_each(|item| collect_in_value(item, references)),
        Value::Map(members) => members.values().for_each(|member| collect_in_value(member, references)),
        _ => {}
    }
}

fn collect(statements: &[Statement], source: &Text, references: &mut Vec<Reference>) {
    for statement in statements {
        statement.expressions().into_iter().for_each(|expr| collect_in_expr(expr, source, references));
        statement.bodies().into_iter().for_each(|body| collect(body, source, references));
    }
}

fn collect_in_expr(expr: &Expr, source: &Text, references: &mut Vec<Reference>) {
    // In `ports.keys()` it is `ports` that is read.
    if let ExprKind::Call { callee, arguments } = &expr.kind
        && let ExprKind::Attribute { object, .. } = &callee.kind
    {
        return [&**object]
            .into_iter()
            .chain(arguments.iter())
            .for_each(|part| collect_in_expr(part, source, references));
    }
    match Reference::of(expr, source) {
        Some(reference) if references.contains(&reference) => {}
        Some(reference) => references.push(reference),
        None => expr.for_each_child(|child| collect_in_expr(child, source, references)),
    }
}
