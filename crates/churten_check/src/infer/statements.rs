//! Statements.

use churten_loader::PluginKind;
use churten_template::syntax::{Application, Expr, Macro, Statement, Target, Template};
use churten_value::{Type, Value};

use super::expressions::mentions;
use super::output::Output;
use super::{Infer, Inferred, Reach};
use crate::rules::parameter_type;

impl Infer<'_> {
    /// What a whole template gives. That of a file is not worked out.
    pub(super) fn output_of(&mut self, template: &Template, is_file: bool) -> Inferred {
        if let Some(expr) = template.as_expression().filter(|_| !self.frame.is_text) {
            return self.expr(expr);
        }
        self.frame.is_text |= gives_text(&template.body);
        let mut output = Output::new(is_file);
        let is_child = template.body.iter().any(|statement| matches!(statement, Statement::Extends(_)));
        self.at_most(if is_child { Reach::Speculative } else { Reach::Certain }, |this| {
            this.statements(&template.body, &mut output)
        });
        output.value()
    }

    fn statements(&mut self, body: &[Statement], output: &mut Output) {
        body.iter().for_each(|statement| self.statement(statement, output));
    }

    fn statement(&mut self, statement: &Statement, output: &mut Output) {
        match statement {
            Statement::Text(text) => output.write(text),
            Statement::Print(expr) => self.print(expr, output),
            Statement::If { branches, otherwise } => self.branches(branches, otherwise, output),
            Statement::Set { target, value } => {
                let value = self.expr(value);
                self.assign(target, value);
            }
            Statement::Do(expr) => drop(self.strict(expr)),
            Statement::Macro(definition) => {
                self.frame.locals.push((definition.name.as_str(), Inferred::unknown()));
                self.macro_body(definition);
            }
            Statement::Import { name, alias, .. } => {
                self.other_file(name, false);
                self.assign(&Target::Name(*alias), Inferred::unknown());
            }
            Statement::FromImport { name, names, .. } => {
                self.other_file(name, false);
                names.iter().for_each(|(_, local)| self.assign(&Target::Name(*local), Inferred::unknown()));
            }
            Statement::SetBlock { target, filters, body } => {
                self.filtered_body(filters, body);
                self.assign(target, Inferred::unknown());
            }
            _ => {
                output.is_open = true;
                self.opaque_statement(statement);
            }
        }
    }

    fn print(&mut self, expr: &Expr, output: &mut Output) {
        let value = if self.frame.is_text { self.as_text(expr) } else { self.strict(expr) };
        if let Some(before) = output.last_text().filter(|_| self.frame.is_words && self.has_firm_type(&value)) {
            self.report(parameter_type::among_words(&self.operand(&value, expr), before));
        }
        output.print(value);
    }

    /// The statements whose output is not followed.
    fn opaque_statement(&mut self, statement: &Statement) {
        match statement {
            Statement::For(each) => self.for_loop(each),
            Statement::FilterBlock { filters, body } => self.filtered_body(filters, body),
            Statement::With { bindings, body } => self.scoped(body, |this| {
                for (target, value) in bindings {
                    let value = this.expr(value);
                    this.assign(target, value);
                }
            }),
            Statement::CallBlock { callee, arguments, caller } => {
                self.call(callee, arguments);
                self.macro_body(caller);
            }
            Statement::Block(block) => self.at_most(Reach::Conditional, |this| this.scoped(&block.body, |_| {})),
            Statement::Extends(name) => drop(self.other_file(name, false)),
            Statement::Include { name, ignore_missing, .. } => self.include(name, *ignore_missing),
            _ => {}
        }
    }

    /// Runs `body` after `prepare`, and drops the names that either sets.
    pub(super) fn scoped(&mut self, body: &[Statement], prepare: impl FnOnce(&mut Self)) {
        const BOUNDARY: &str = "";
        self.frame.locals.push((BOUNDARY, Inferred::unknown()));
        prepare(self);
        self.statements(body, &mut Output::new(true));
        let boundary = self.frame.locals.iter().rposition(|(name, _)| *name == BOUNDARY);
        self.frame.locals.truncate(boundary.unwrap_or(0));
    }

    fn filtered_body(&mut self, filters: &[Application], body: &[Statement]) {
        for filter in filters {
            self.function(PluginKind::Filter, filter);
        }
        self.scoped(body, |_| {});
    }

    fn branches(&mut self, branches: &[(Expr, Vec<Statement>)], otherwise: &[Statement], output: &mut Output) {
        let Some(((condition, body), rest)) = branches.split_first() else { return self.statements(otherwise, output) };
        let switch = self.switch(condition, Some(&|path| prints(body, path)));
        let truth = self.decide(&switch);
        let first = self.branch(condition, truth, output, |this, output| this.statements(body, output));
        let second = match (rest, otherwise) {
            ([], []) => Output::default(),
            _ => self.branch(condition, truth.map(|truth| !truth), output, |this, output| {
                this.branches(rest, otherwise, output)
            }),
        };
        if truth.is_none() {
            output.print_either(&first, &second);
        }
        output.is_open |= switch.is_assumed;
    }

    /// A name that is set in a branch that may not be taken is unknown afterwards. Gives what such a branch prints.
    fn branch(
        &mut self,
        condition: &Expr,
        is_taken: Option<bool>,
        output: &mut Output,
        run: impl FnOnce(&mut Self, &mut Output),
    ) -> Output {
        let mut own = Output::new(output.is_open);
        if is_taken == Some(true) {
            run(self, output);
            return own;
        }
        const BOUNDARY: &str = " ";
        self.frame.locals.push((BOUNDARY, Inferred::unknown()));
        self.under(condition, is_taken, |this| run(this, &mut own));
        let boundary = self.frame.locals.iter().rposition(|(name, _)| *name == BOUNDARY).unwrap_or(0);
        self.frame.locals.remove(boundary);
        self.frame.locals[boundary..].iter_mut().for_each(|(_, value)| *value = Inferred::unknown());
        own
    }

    fn macro_body(&mut self, definition: &Macro) {
        let was_macro = std::mem::replace(&mut self.frame.is_macro, true);
        self.at_most(Reach::Speculative, |this| {
            this.scoped(&definition.body, |this| {
                let parameters = definition.parameters.iter().map(|(name, _)| name.as_str());
                this.frame
                    .locals
                    .extend(parameters.chain(["caller", "varargs", "kwargs"]).map(|name| (name, Inferred::unknown())));
            });
        });
        self.frame.is_macro = was_macro;
    }

    pub(super) fn assign(&mut self, target: &Target, value: Inferred) {
        match target {
            Target::Name(name) => {
                self.session.names.borrow_mut().note_local(name.as_str());
                // A list or map that a template sets is usually filled afterwards, perhaps through another name.
                let is_open = value.origin.is_none()
                    && value.truth().is_some()
                    && !matches!(value.as_known(), Some(Value::Str(_) | Value::Int(_) | Value::Bool(_)));
                let value = match value.outer_type() {
                    of @ (Type::List(_) | Type::Map(_)) if is_open => of.into(),
                    _ => value,
                };
                self.frame.locals.push((name.as_str(), value));
            }
            Target::Unpack { targets, .. } => {
                let parts = self.forgiving(|this| this.items(&value)).0.filter(|parts| parts.len() == targets.len());
                let mut parts = parts.into_iter().flatten();
                targets.iter().for_each(|target| self.assign(target, parts.next().unwrap_or_default()))
            }
            Target::Attribute { .. } => {}
        }
    }
}

/// Whether a template joins what it prints, and cannot give one value as it is.
fn gives_text(body: &[Statement]) -> bool {
    let is_printing = |statement: &Statement| match statement {
        Statement::Text(text) => !text.trim().is_empty(),
        Statement::For(each) => gives_text(&each.body),
        _ => false,
    };
    body.iter().any(is_printing) || body.iter().filter(|statement| matches!(statement, Statement::Print(_))).count() > 1
}

/// Whether `body` prints something that `path` is part of.
fn prints(body: &[Statement], path: &str) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Print(expr) | Statement::Set { value: expr, .. } => mentions(expr, path),
        Statement::If { branches, otherwise } => {
            branches.iter().any(|(_, body)| prints(body, path)) || prints(otherwise, path)
        }
        Statement::For(each) => prints(&each.body, path),
        _ => false,
    })
}
