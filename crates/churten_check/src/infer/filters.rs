//! Filters and tests.

use churten_loader::PluginKind;
use churten_template::Function;
use churten_template::syntax::{Application, Arguments, Comparison, Expr};
use churten_value::{Text, Type, Value};

use super::output::concatenation;
use super::{Form, Infer, Inferred, Reach, selections};
use crate::rules::{filter_input, float_version};
use crate::trials::Trial;

/// The values of a call's arguments; the input is the first.
struct Given {
    positional: Vec<Inferred>,
    keywords: Vec<(Text, Inferred)>,
}

type Keywords = Vec<(Text, Value)>;

impl Given {
    fn all(&self) -> impl Iterator<Item = &Inferred> {
        self.positional.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }

    fn to_values(&self) -> Option<(Vec<Value>, Keywords)> {
        let positional = self.positional.iter().map(Inferred::to_value).collect::<Option<_>>()?;
        let keywords = self.keywords.iter().map(|(name, value)| Some((name.clone(), value.to_value()?)));
        Some((positional, keywords.collect::<Option<_>>()?))
    }
}

const ORDERINGS: [(&str, Comparison); 4] = [
    ("lt", Comparison::Less),
    ("le", Comparison::LessOrEqual),
    ("gt", Comparison::Greater),
    ("ge", Comparison::GreaterOrEqual),
];

impl Infer<'_> {
    pub(super) fn filter(&mut self, input: &Expr, filter: &Application) -> Inferred {
        let Some(function) = self.function(PluginKind::Filter, filter) else { return self.foreign(input, filter) };
        let positional = &filter.arguments.positional[..];
        match (function.name(), positional) {
            ("default", _) => self.default(input, &filter.arguments),
            ("mandatory", _) => self.if_defined(input),
            ("ternary", [then, otherwise]) => self.choice(input, then, Some(otherwise)),
            ("ternary", _) => {
                self.peek_switch(input);
                self.apply(function, input, filter)
            }
            ("map", []) => self.map_attribute(input, &filter.arguments),
            ("string", []) => concatenation(&[self.as_text(input)]),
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
            self.peek_switch(input);
        }
        let ordering = ORDERINGS.iter().find(|(name, _)| *name == function.name());
        if let (Some((_, comparison)), [other]) = (ordering, &test.arguments.positional[..]) {
            let (left, right) = ((self.strict(input), input), (self.strict(other), other));
            return self.comparison(*comparison, &left, &right).unwrap_or(Type::Bool.into());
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

    fn if_defined(&mut self, expr: &Expr) -> Inferred {
        Some(self.optional(expr)).filter(|value| !value.is_undefined()).unwrap_or_default()
    }

    /// Looks at an input of which only the truth counts.
    fn peek_switch(&mut self, input: &Expr) {
        let value = self.if_defined(input);
        self.check_switch(&value, input, None);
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
            Some(true) => fallback.clone().assumed_if(value.is_assumed).or_perhaps(&fallback),
            Some(false) => value,
            None if fallback.outer_type() == value.outer_type() && matches!(value.outer_type(), Type::Str) => {
                value.widened().or_perhaps(&fallback)
            }
            None => value.either(&fallback),
        }
    }

    fn apply(&mut self, function: &'static Function, input: &Expr, application: &Application) -> Inferred {
        let arguments = &application.arguments;
        let is_lenient = function.accepts_undefined() || selections::sifts_undefined(function, arguments);
        let evaluate =
            |this: &mut Self, expr: &Expr| if is_lenient { this.if_defined(expr) } else { this.strict(expr) };
        let exprs = || [input].into_iter().chain(&arguments.positional);
        let given = Given {
            positional: exprs().map(|expr| evaluate(self, expr)).collect(),
            keywords: arguments.keywords.iter().map(|(name, expr)| (name.clone(), evaluate(self, expr))).collect(),
        };
        if arguments.spread.is_some() || arguments.spread_keywords.is_some() {
            return function.signature().result.clone().into();
        }
        let firm = |(value, expr)| self.has_firm_type(value).then(|| self.operand(value, expr));
        let operands: Vec<_> = given.positional.iter().zip(exprs()).map(firm).collect();
        let names: Vec<&str> = given.keywords.iter().map(|(name, _)| name.as_str()).collect();
        let fault = filter_input::wrong_types(function, &operands, &names).or_else(|| {
            filter_input::wrong_arguments(function, operands.len(), &names, || self.locate(application.name_at))
        });
        if fault.is_some() {
            self.report(fault);
            return Inferred::unknown();
        }
        self.report(filter_input::senseless(function, &operands).filter(|_| !self.frame.is_searched));
        self.check_values(function, &given.positional, arguments);
        let is_to_pairs = function.name() == "dict2items" && arguments.iter().next().is_none();
        is_to_pairs
            .then(|| self.pairs(&given.positional[0]))
            .flatten()
            .unwrap_or_else(|| self.result(function, given, input))
    }

    /// What some functions ask of their values beyond a type.
    fn check_values(&mut self, function: &Function, values: &[Inferred], arguments: &Arguments) {
        match (function.name(), values) {
            ("version", [one, two, rest @ ..]) => {
                [one, two].into_iter().for_each(|version| self.report(float_version::as_text(version)));
                let Some(operator) = rest.first().filter(|operator| !operator.is_assumed) else { return };
                let sample = operator.as_known().map(|operator| vec!["1".into(), "1".into(), operator.clone()]);
                if let Some(Trial::Failed(why)) =
                    sample.map(|sample| self.session.trials.run(function, sample, Vec::new()))
                {
                    let operand = self.operand(operator, &arguments.positional[1]);
                    self.report(filter_input::refused(function, &operand, &why, true));
                }
            }
            ("join", [list, ..]) => self.iteration(list).iter().flatten().for_each(|item| self.check_as_text(item)),
            (_, [list, ..]) => self.check_selection(function, list, arguments),
            _ => {}
        }
    }

    /// Runs the function if its arguments are known and it has no effects; otherwise its signature says the type.
    fn result(&mut self, function: &'static Function, mut given: Given, input: &Expr) -> Inferred {
        for value in given.positional.iter_mut().chain(given.keywords.iter_mut().map(|(_, value)| value)) {
            *value = self.settled(value);
        }
        let (is_assumed, reach) = (given.all().any(Inferred::has_assumed), self.guard.reach);
        let known = (!is_assumed || reach != Reach::Speculative).then(|| given.to_values()).flatten();
        match known.map(|(positional, keywords)| self.session.trials.run(function, positional, keywords)) {
            Some(Trial::Gave(value)) => return Inferred::known(value).assumed_if(is_assumed),
            Some(Trial::Failed(why)) if reach != Reach::Speculative && given.all().all(|value| self.is_firm(value)) => {
                let operand = self.operand(&given.positional[0], input);
                self.report(filter_input::refused(function, &operand, &why, reach == Reach::Certain));
            }
            _ => {}
        }
        let widened: Vec<Inferred> = given.positional.iter().map(Inferred::widened).collect();
        let result = function.result_type(&widened.iter().map(Inferred::to_type).collect::<Vec<_>>());
        let has_members = result.alternatives().iter().any(|of| matches!(of, Type::Any | Type::List(_) | Type::Map(_)));
        Inferred::from(result).assumed_if(has_members && widened.iter().any(|value| value.is_assumed))
    }
}
