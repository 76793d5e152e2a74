//! Statements, and what a whole template gives.

use churten_loader::PluginKind;
use churten_template::syntax::{Application, Expr, For, Macro, Statement, Target, Template};
use churten_value::{Type, Value};

use super::expressions::{concatenation, mentions};
use super::{Infer, Inferred, Reach};
use crate::rules::loop_input;

/// What a template prints.
#[derive(Default)]
pub(super) struct Output {
    /// The pieces that are printed whatever happens.
    pieces: Vec<Inferred>,
    has_text: bool,
    /// Whether more may be printed.
    is_open: bool,
}

impl Infer<'_> {
    pub(super) fn output_of(&mut self, template: &Template) -> Inferred {
        if let Some(expr) = template.as_expression().filter(|_| !self.frame.is_text) {
            return self.expr(expr);
        }
        self.frame.is_text |=
            template.body.iter().any(|statement| matches!(statement, Statement::Text(text) if !text.trim().is_empty()));
        let mut output = Output::default();
        let is_child = template.body.iter().any(|statement| matches!(statement, Statement::Extends(_)));
        self.at_most(if is_child { Reach::Speculative } else { Reach::Certain }, |this| {
            this.statements(&template.body, &mut output)
        });
        match (&output.pieces[..], output.is_open) {
            ([only], false) => only.clone(),
            (pieces, false) if output.has_text => concatenation(pieces),
            _ if output.has_text => Type::Str.into(),
            _ => Inferred::unknown(),
        }
    }

    fn statements(&mut self, body: &[Statement], output: &mut Output) {
        body.iter().for_each(|statement| self.statement(statement, output));
    }

    fn statement(&mut self, statement: &Statement, output: &mut Output) {
        match statement {
            Statement::Text(text) => {
                output.pieces.push(Inferred::known(text.clone().untrusted()));
                output.has_text = true;
            }
            Statement::Print(expr) => {
                output.pieces.push(if self.frame.is_text { self.as_text(expr) } else { self.strict(expr) })
            }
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
            Statement::Import { alias, .. } => self.assign(&Target::Name(*alias), Inferred::unknown()),
            Statement::FromImport { names, .. } => {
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
            Statement::Include { name, ignore_missing, .. } => self.include(name, *ignore_missing),
            _ => {}
        }
    }

    /// Runs `body` after `prepare`, and drops the names that either sets.
    fn scoped(&mut self, body: &[Statement], prepare: impl FnOnce(&mut Self)) {
        const BOUNDARY: &str = "";
        self.frame.locals.push((BOUNDARY, Inferred::unknown()));
        prepare(self);
        self.statements(body, &mut Output::default());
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
        self.branch(condition, truth, output, |this, output| this.statements(body, output));
        if !rest.is_empty() || !otherwise.is_empty() {
            self.branch(condition, truth.map(|truth| !truth), output, |this, output| {
                this.branches(rest, otherwise, output)
            });
        }
        output.is_open |= switch.is_assumed;
    }

    /// A name that is set in a branch that may not be taken is unknown afterwards.
    fn branch(
        &mut self,
        condition: &Expr,
        is_taken: Option<bool>,
        output: &mut Output,
        run: impl FnOnce(&mut Self, &mut Output),
    ) {
        if is_taken == Some(true) {
            return run(self, output);
        }
        const BOUNDARY: &str = " ";
        self.frame.locals.push((BOUNDARY, Inferred::unknown()));
        self.under(condition, is_taken, |this| run(this, &mut Output::default()));
        output.is_open |= is_taken.is_none();
        let boundary = self.frame.locals.iter().rposition(|(name, _)| *name == BOUNDARY).unwrap_or(0);
        self.frame.locals.remove(boundary);
        self.frame.locals[boundary..].iter_mut().for_each(|(_, value)| *value = Inferred::unknown());
    }

    fn for_loop(&mut self, each: &For) {
        let iterated = self.strict(&each.items);
        if self.has_firm_type(&iterated) {
            self.report(loop_input::in_template(&self.operand(&iterated, &each.items)));
        }
        let item = self.any_item(&iterated);
        self.under(&each.items, self.decide(&iterated), |this| {
            let (reach, narrowed) = (this.guard.reach, this.guard.narrowed.len());
            this.scoped(&each.body, |this| {
                this.frame.locals.push(("loop", Inferred::unknown()));
                this.assign(&each.target, if each.recursive { Inferred::unknown() } else { item });
                if let Some(condition) = &each.condition {
                    this.switch(condition, None);
                    this.guard.assume(condition, None);
                }
            });
            this.guard.narrowed.truncate(narrowed);
            this.guard.reach = reach;
        });
        self.at_most(Reach::Speculative, |this| this.scoped(&each.otherwise, |_| {}));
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

    fn assign(&mut self, target: &Target, value: Inferred) {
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
                targets.iter().for_each(|target| self.assign(target, Inferred::unknown()))
            }
            Target::Attribute { .. } => {}
        }
    }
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
