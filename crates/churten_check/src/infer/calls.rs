//! Calls of methods, lookups and other globals.

use churten_template::syntax::{Arguments, Expr, ExprKind, Symbol};
use churten_value::Type;

use super::{Infer, Inferred, Reach, guard, types};
use crate::rules::{missing_file, operand_types};

#[rustfmt::skip]
const MUTATORS: [&str; 10] =
    ["append", "clear", "extend", "insert", "pop", "popitem", "remove", "setdefault", "update", "__setitem__"];

/// The lookups whose results `lookup` joins into one string.
const GIVE_TEXT: [&str; 7] = ["env", "file", "fileglob", "lines", "password", "pipe", "sequence"];

impl Infer<'_> {
    pub(super) fn call(&mut self, callee: &Expr, arguments: &Arguments) -> Inferred {
        let global = match &callee.kind {
            ExprKind::Name(name) if self.frame.locals.iter().all(|(local, _)| *local != name.as_str()) => name.as_str(),
            _ => "",
        };
        if matches!(global, "lookup" | "query" | "q") {
            return self.lookup(arguments, global != "lookup");
        }
        if global == "range" {
            return self.range(arguments);
        }
        // A macro may test its arguments for being defined.
        self.forgiving(|this| arguments.iter().for_each(|argument| drop(this.expr(argument))));
        match &callee.kind {
            ExprKind::Attribute { object, name } => self.method(object, name.as_str(), callee),
            _ if global == "dict" => Type::map(Type::Any).into(),
            _ => {
                self.strict(callee);
                Inferred::unknown()
            }
        }
    }

    fn range(&mut self, arguments: &Arguments) -> Inferred {
        for expr in &arguments.positional {
            let bound = self.strict(expr);
            if !types::may_fit(&self.firm_type(&bound), &Type::Int) {
                self.report(operand_types::not_a_number("`range` needs an integer", &self.operand(&bound, expr)));
            }
        }
        Type::list(Type::Int).into()
    }

    fn method(&mut self, object: &Expr, name: &str, callee: &Expr) -> Inferred {
        let receiver = self.strict(object);
        if MUTATORS.contains(&name) {
            self.forget(object);
        }
        let of = self.firm_type(&receiver);
        if let Some(method) = types::method(&of, name) {
            let view = match name {
                "items" => self.entries(&receiver, |key, value| Inferred::list(vec![key, value])),
                "keys" => self.entries(&receiver, |key, _| key),
                "values" => self.entries(&receiver, |_, value| value),
                _ => None,
            };
            return view.unwrap_or_else(|| method.signature().result.clone().into());
        }
        let member = self.access(&receiver, &name.into(), callee);
        self.used(member);
        Inferred::unknown()
    }

    /// What is changed in place is unknown for the rest of the template.
    fn forget(&mut self, expr: &Expr) {
        let Some(name) = guard::root(expr) else { return };
        let locals = &mut self.frame.locals;
        locals.iter_mut().filter(|(local, _)| *local == name).for_each(|(_, value)| *value = Inferred::unknown());
        locals.insert(0, (name, Inferred::unknown()));
    }

    fn lookup(&mut self, arguments: &Arguments, wants_list: bool) -> Inferred {
        let Some((name, terms)) = arguments.positional.split_first() else { return Inferred::unknown() };
        let written = self.strict(name);
        let builtin = written.as_str().and_then(|written| self.session.find_lookup(written, || self.locate(name.at)));
        let is_lenient =
            matches!(builtin, None | Some("first_found")) || arguments.keywords.iter().any(|(key, _)| key == "errors");
        let mut evaluate = |expr| if is_lenient { self.forgiving(|this| this.expr(expr)).0 } else { self.strict(expr) };
        let terms: Vec<Inferred> = terms.iter().map(&mut evaluate).collect();
        arguments.keywords.iter().for_each(|(_, value)| drop(evaluate(value)));

        let is_plain_call =
            arguments.keywords.is_empty() && arguments.spread.is_none() && arguments.spread_keywords.is_none();
        let value = match (builtin, &terms[..]) {
            (Some(builtin), [term]) if is_plain_call => self.lookup_of_one(builtin, term, &arguments.positional[1]),
            _ => Inferred::unknown(),
        };
        if wants_list { Type::list(Type::Any).into() } else { value }
    }

    /// What `lookup` gives for a builtin with one term and no options.
    fn lookup_of_one(&mut self, builtin: &str, term: &Inferred, expr: &Expr) -> Inferred {
        match (builtin, term.as_str()) {
            ("template", _) => self.template_file(term, &self.session.file_syntax, self.locate(expr.at)),
            ("file", Some(_)) if self.guard.reach == Reach::Certain && !self.state.has_run_program => {
                self.report(missing_file::check(self, "files", term, self.locate(expr.at)))
            }
            ("vars", Some(name)) if !term.is_assumed => {
                let value = self.variable(name).unwrap_or_else(|| self.undefined(Symbol::new(name), expr));
                return self.used(value);
            }
            _ => {}
        }
        if GIVE_TEXT.contains(&builtin) && term.outer_type() == Type::Str {
            Type::Str.into()
        } else {
            Inferred::unknown()
        }
    }
}
