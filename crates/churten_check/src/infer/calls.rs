//! Calls of methods, lookups and other globals.

use churten_template::syntax::{Arguments, Expr, ExprKind};
use churten_value::Type;

use super::{Infer, Inferred, guard, types};

#[rustfmt::skip]
const MUTATORS: [&str; 10] =
    ["append", "clear", "extend", "insert", "pop", "popitem", "remove", "setdefault", "update", "__setitem__"];

impl Infer<'_> {
    pub(super) fn call(&mut self, callee: &Expr, arguments: &Arguments) -> Inferred {
        let global = match &callee.kind {
            ExprKind::Name(name) if self.frame.locals.iter().all(|(local, _)| *local != name.as_str()) => name.as_str(),
            _ => "",
        };
        if matches!(global, "lookup" | "query" | "q") {
            return self.lookup(arguments, global != "lookup");
        }
        // A macro may test its arguments for being defined.
        self.forgiving(|this| arguments.iter().for_each(|argument| drop(this.expr(argument))));
        match &callee.kind {
            ExprKind::Attribute { object, name } => self.method(object, name.as_str(), callee),
            _ if global == "range" => Type::list(Type::Int).into(),
            _ if global == "dict" => Type::map(Type::Any).into(),
            _ => {
                self.strict(callee);
                Inferred::unknown()
            }
        }
    }

    fn method(&mut self, object: &Expr, name: &str, callee: &Expr) -> Inferred {
        let receiver = self.strict(object);
        if MUTATORS.contains(&name) {
            self.forget(object);
        }
        let of = self.firm_type(&receiver);
        if let Some(method) = types::method(&of, name) {
            return method.signature().result.clone().into();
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
        match (builtin, &terms[..]) {
            (Some("template"), [file]) if is_plain_call => {
                self.template_file(file, &self.session.file_syntax, self.locate(name.at))
            }
            (Some("env" | "file" | "pipe" | "password"), [term])
                if is_plain_call && !wants_list && term.outer_type() == Type::Str =>
            {
                return Type::Str.into();
            }
            _ => {}
        }
        if wants_list { Type::list(Type::Any).into() } else { Inferred::unknown() }
    }
}
