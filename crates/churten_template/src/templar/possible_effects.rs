//! The effects that a render could have, found without rendering.
//!
//! A trial render shows only the branches that it takes. That will not do for a condition on a result that does not
//! exist yet, so this goes through every branch of the parsed tree, and through the templates of each variable that it
//! names. What it cannot follow counts as [`Effect::Unknown`].

use churten_value::{Text, Value};
use foldhash::HashSet;

use super::{Binding, Callable, Templar};
use crate::function::Applies;
use crate::syntax::{Application, Expr, ExprKind, Form, Statement};
use crate::{Effect, Function, Syntax, global_function, methods_of};

/// Records with the templar's recorder what the templates and conditions that it is given could do.
pub struct PossibleEffects<'a> {
    templar: &'a Templar,
    /// The variables that have been followed.
    seen: HashSet<String>,
    waiting: Vec<Value>,
}

impl Templar {
    pub fn possible_effects(&self, add: impl FnOnce(&mut PossibleEffects)) -> crate::Effects {
        let mut search = PossibleEffects { templar: self, seen: HashSet::default(), waiting: Vec::new() };
        let ((), effects) = self.effects().watch(|| {
            add(&mut search);
            while let Some(value) = search.waiting.pop() {
                search.value(&value);
            }
        });
        effects
    }
}

impl PossibleEffects<'_> {
    pub fn add_templates<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        self.waiting.extend(values.into_iter().filter(|value| !value.is_plain()).cloned());
    }

    pub fn add_conditions<'v>(&mut self, conditions: impl IntoIterator<Item = &'v Value>) {
        for condition in conditions {
            match condition {
                Value::Bool(_) => {}
                // One that is a template may yield any expression.
                Value::Str(text) if !Syntax::FILE.may_be_template(text) => self.source(text, Form::Expression),
                _ => self.anything(),
            }
        }
    }

    /// For what may also read any variable.
    fn anything(&self) {
        self.templar.effects().record(Effect::Unknown);
        self.templar.effects().record(Effect::ReadsOwnResult);
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Str(text) => self.source(text, Form::Template),
            Value::List(items) => self.add_templates(items),
            Value::Map(members) => self.add_templates(members.values()),
            _ => self.anything(),
        }
    }

    fn source(&mut self, source: &Text, form: Form) {
        let Ok(template) = self.templar.parse(source, form, &Syntax::INLINE) else { return self.anything() };
        let mut statements: Vec<&Statement> = template.body.iter().collect();
        let mut expressions: Vec<&Expr> = Vec::new();
        while let Some(statement) = statements.pop() {
            self.statement(statement);
            expressions.extend(statement.expressions());
            statements.extend(statement.bodies().into_iter().flatten());
        }
        while let Some(expression) = expressions.pop() {
            self.expression(expression);
            expression.for_each_child(|child| expressions.push(child));
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Text(_)
            | Statement::Print(_)
            | Statement::If { .. }
            | Statement::For(_)
            | Statement::Set { .. }
            | Statement::With { .. }
            | Statement::Do(_)
            | Statement::Break
            | Statement::Continue => {}
            _ => self.anything(),
        }
    }

    fn expression(&mut self, expression: &Expr) {
        match &expression.kind {
            ExprKind::Name(name) => self.name(name),
            ExprKind::EmbeddedTemplate(_) => self.anything(),
            ExprKind::Filter { filter, .. } => self.application(self.templar.filter(&filter.name), filter),
            ExprKind::Test { test, .. } => self.application(self.templar.test(&test.name), test),
            ExprKind::Call { callee, .. } => match &callee.kind {
                ExprKind::Name(name) if global_function(name).is_some() => {}
                // Only the methods of dates have effects.
                ExprKind::Attribute { name, .. } => {
                    let methods = methods_of("date").iter().chain(methods_of("datetime"));
                    methods.filter(|method| method.name() == &**name).for_each(|method| self.function(method));
                }
                _ => self.anything(),
            },
            _ => {}
        }
    }

    fn name(&mut self, name: &str) {
        if !self.seen.insert(name.to_owned()) {
            return;
        }
        match global_function(name) {
            Some(function) if matches!(function.name(), "lookup" | "query") => self.anything(),
            Some(function) => self.function(function),
            None => {}
        }
        match self.templar.scope().get(name) {
            Some(Binding::Value(value, _)) => self.add_templates([&value]),
            Some(Binding::View(scope)) if scope.is_plain() => {}
            Some(Binding::View(_)) => self.templar.effects().record(Effect::Unknown),
            Some(Binding::OwnScope) => self.anything(),
            Some(Binding::Failed(_)) | None => {}
        }
    }

    fn function(&self, function: &Function) {
        if let Some(effect) = function.effect() {
            self.templar.effects().record(effect);
        }
    }

    fn application(&self, found: crate::Result<Callable>, application: &Application) {
        let Ok(Callable::Native(function)) = found else { return self.anything() };
        self.function(function);
        let Some(applies) = function.applies() else { return };
        if application.arguments.spread.is_some() {
            return self.anything();
        }
        let (Applies::Filter(position) | Applies::Test(position)) = applies;
        let Some(argument) = application.arguments.positional.get(position) else { return };
        let ExprKind::Literal(Value::Str(name)) = &argument.kind else { return self.anything() };
        let applied = match applies {
            Applies::Filter(_) => self.templar.filter(name),
            Applies::Test(_) => self.templar.test(name),
        };
        match applied {
            Ok(Callable::Native(function)) if function.applies().is_none() => self.function(function),
            _ => self.anything(),
        }
    }
}
