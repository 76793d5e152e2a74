//! Filters and tests.

use churten_loader::PluginKind;
use churten_template::Function;
use churten_template::syntax::{Application, Arguments, Expr, ExprKind};
use churten_value::{Text, Type, Value};

use super::{Form, Infer, Inferred, Reach, types};
use crate::functions::Trial;
use crate::rules::{filter_input, float_version};

/// The values of a call's arguments; the input is the first.
struct Given {
    positional: Vec<Inferred>,
    keywords: Vec<(Text, Inferred)>,
}

impl Infer<'_> {
    pub(super) fn filter(&mut self, input: &Expr, filter: &Application, whole: &Expr) -> Inferred {
        let Some(function) = self.function(PluginKind::Filter, filter) else { return self.foreign(input, filter) };
        let positional = &filter.arguments.positional[..];
        match (function.name(), positional) {
            ("default", _) => self.default(input, &filter.arguments),
            ("mandatory", _) => Some(self.optional(input)).filter(|value| !value.is_undefined()).unwrap_or_default(),
            ("ternary", [then, otherwise]) => self.choice(input, then, Some(otherwise)),
            ("map", []) => self.map_attribute(input, &filter.arguments, whole),
            ("string", []) => super::expressions::concatenation(&[self.as_text(input)]),
            _ => self.apply(function, input, filter),
        }
    }

    pub(super) fn test(&mut self, input: &Expr, test: &Application) -> Inferred {
        let Some(function) = self.function(PluginKind::Test, test) else {
            self.foreign(input, test);
            return Type::Bool.into();
        };
        if let asked @ ("defined" | "undefined") = function.name() {
            let value = self.optional(input);
            return match value.form {
                Form::Typed(_) => Type::Bool.into(),
                Form::Undefined(_) if value.is_assumed => Type::Bool.into(),
                _ => Inferred::known(value.is_undefined() == (asked == "undefined")).assumed_if(value.is_assumed),
            };
        }
        if function.name() == "truthy" && test.arguments.iter().next().is_none() {
            self.peek_switch(input, None);
        }
        Some(self.apply(function, input, test))
            .filter(|result| result.as_known().is_some())
            .unwrap_or(Type::Bool.into())
    }

    /// The builtin that an application means, if it means one.
    pub(super) fn function(&self, kind: PluginKind, application: &Application) -> Option<&'static Function> {
        self.session.find_function(kind, application.name.as_str(), || self.locate(application.name_at))
    }

    /// Nothing is known of a plugin, not even whether it needs its arguments defined.
    fn foreign(&mut self, input: &Expr, application: &Application) -> Inferred {
        self.strict(input);
        application.arguments.iter().for_each(|argument| drop(self.strict(argument)));
        Inferred::unknown()
    }

    /// An expression that may be undefined, or need something that is.
    fn optional(&mut self, expr: &Expr) -> Inferred {
        match self.forgiving(|this| this.expr(expr)) {
            (_, true) => Inferred::unknown(),
            (value, false) => value,
        }
    }

    fn default(&mut self, input: &Expr, arguments: &Arguments) -> Inferred {
        let argument = |position: usize, name: &str| {
            arguments
                .positional
                .get(position)
                .or_else(|| Some(&arguments.keywords.iter().find(|(key, _)| key == name)?.1))
        };
        let value = self.optional(input);
        let replaces_empty = argument(1, "boolean").is_some_and(|switch| self.strict(switch).truth() != Some(false));
        let is_replaced = match value.form {
            Form::Undefined(_) => Some(true).filter(|_| !value.is_assumed),
            Form::Typed(_) => None,
            _ if replaces_empty => self.decide(&value).map(|truth| !truth),
            _ => Some(false),
        };
        let fallback = self.under(input, is_replaced, |this| match argument(0, "default_value") {
            Some(fallback) => this.expr(fallback),
            None => Inferred::known(""),
        });
        match is_replaced {
            Some(true) => fallback.assumed_if(value.is_assumed),
            Some(false) => value,
            None if fallback.outer_type() == value.outer_type() && matches!(value.outer_type(), Type::Str) => {
                value.widened()
            }
            None => value.or(&fallback),
        }
    }

    fn map_attribute(&mut self, input: &Expr, arguments: &Arguments, whole: &Expr) -> Inferred {
        let list = self.strict(input);
        let keywords: Vec<_> = arguments.keywords.iter().map(|(name, value)| (name, self.strict(value))).collect();
        let item = self.any_item(&list);
        let key = match &keywords[..] {
            [(name, key)] if *name == "attribute" => {
                key.as_str().filter(|key| !key.contains('.') && key.parse::<i64>().is_err())
            }
            _ => None,
        };
        let Some(key) = key.map(Value::from).filter(|_| !item.is_undefined()) else {
            return Type::list(Type::Any).into();
        };
        let member = self.member(&item, &key).unwrap_or_else(|| {
            let missing = self.missing(whole, self.missing_member(&item.widened(), &key, whole));
            self.used(missing)
        });
        Inferred::from(Type::list(member.widened().to_type()))
            .assumed_if(member.widened().is_assumed || item.is_assumed)
    }

    fn apply(&mut self, function: &'static Function, input: &Expr, application: &Application) -> Inferred {
        let arguments = &application.arguments;
        let evaluate = |this: &mut Self, expr: &Expr| match function.accepts_undefined() {
            true => Some(this.optional(expr)).filter(|value| !value.is_undefined()).unwrap_or_default(),
            false => this.strict(expr),
        };
        let given = Given {
            positional: [input].into_iter().chain(&arguments.positional).map(|expr| evaluate(self, expr)).collect(),
            keywords: arguments.keywords.iter().map(|(name, expr)| (name.clone(), evaluate(self, expr))).collect(),
        };
        if arguments.spread.is_some() || arguments.spread_keywords.is_some() {
            return function.signature().result.clone().into();
        }
        self.check_named_function(function, arguments);
        if function.name() == "version" {
            given.positional.iter().take(2).for_each(|version| self.report(float_version::as_text(version)));
        }
        let operand = self.operand(&given.positional[0], input);
        let names: Vec<&str> = given.keywords.iter().map(|(name, _)| name.as_str()).collect();
        let fault = filter_input::wrong_type(function, &operand, &self.firm_type(operand.value)).or_else(|| {
            filter_input::wrong_arguments(function, given.positional.len(), &names, || self.locate(application.name_at))
        });
        if fault.is_some() {
            self.report(fault);
            return Inferred::unknown();
        }
        self.result(function, given, input)
    }

    /// `map`, `select` and their like name another filter or test in a string.
    fn check_named_function(&self, function: &Function, arguments: &Arguments) {
        let (kind, position) = match function.name() {
            "map" => (PluginKind::Filter, 0),
            "select" | "reject" => (PluginKind::Test, 0),
            "selectattr" | "rejectattr" => (PluginKind::Test, 1),
            _ => return,
        };
        if let Some(Expr { kind: ExprKind::Literal(Value::Str(name)), at }) = arguments.positional.get(position) {
            self.session.find_function(kind, name, || self.locate(*at));
        }
    }

    /// Runs the function if its arguments are known and it has no effects; otherwise its signature says the type.
    fn result(&mut self, function: &'static Function, mut given: Given, input: &Expr) -> Inferred {
        for value in given.positional.iter_mut().chain(given.keywords.iter_mut().map(|(_, value)| value)) {
            *value = self.settled(value);
        }
        let all = || given.positional.iter().chain(given.keywords.iter().map(|(_, value)| value));
        let is_assumed = all().any(Inferred::has_assumed);
        let known = || {
            let positional = given.positional.iter().map(Inferred::to_value).collect::<Option<Vec<_>>>()?;
            let keywords = given.keywords.iter().map(|(name, value)| Some((name.clone(), value.to_value()?)));
            Some((positional, keywords.collect::<Option<Vec<_>>>()?))
        };
        let may_run = !(is_assumed && self.guard.reach == Reach::Speculative);
        match may_run
            .then(known)
            .flatten()
            .map(|(positional, keywords)| self.session.functions.try_out(function, positional, keywords))
        {
            Some(Trial::Gave(value)) => return Inferred::known(value).assumed_if(is_assumed),
            Some(Trial::Failed(why))
                if all().all(|value| self.is_firm(value)) && self.guard.reach == Reach::Certain =>
            {
                self.report(filter_input::refused(function, &self.operand(&given.positional[0], input), &why));
            }
            _ => {}
        }
        let widened: Vec<Inferred> = given.positional.iter().map(Inferred::widened).collect();
        let result = function.result_type(&widened.iter().map(Inferred::to_type).collect::<Vec<_>>());
        let has_members = types::may_fit(&result, &Type::list(Type::Any).or(Type::map(Type::Any)));
        Inferred::from(result).assumed_if(has_members && widened.iter().any(|value| value.is_assumed))
    }
}
