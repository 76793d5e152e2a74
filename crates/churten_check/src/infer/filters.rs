//! Filters and tests.

use churten_loader::PluginKind;
use churten_template::Function;
use churten_template::syntax::{Application, Arguments, Comparison, Expr, ExprKind};
use churten_value::{Text, Type, Value};

use super::evaluator::Infer;
use super::printed::concatenation;
use super::{access, collections, fallbacks, operators, options, plugins, selections, switches};
use crate::model::guard::{self, Reach};
use crate::model::inferred::{Form, Inferred};
use crate::model::spelling;
use crate::model::trials::Trial;
use crate::rules::{
    faulty_logic, filter_input, float_version, invalid_pattern, misplaced_braces, misplaced_guard, pointless_test,
    unfit_default, yaml_surprise,
};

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

pub(super) fn apply_filter(infer: &mut Infer, input: &Expr, filter: &Application) -> Inferred {
    let Some(function) = function_of(infer, PluginKind::Filter, filter) else { return foreign(infer, input, filter) };
    fallbacks::check_filter(infer, function, input, &filter.arguments);
    let positional = &filter.arguments.positional[..];
    if ["default", "mandatory"].contains(&function.name()) && !filter.arguments.has_spread() {
        let keywords = Vec::from_iter(filter.arguments.keywords.iter().map(|(name, _)| name.as_str()));
        infer.report(filter_input::wrong_arguments(function, positional.len() + 1, &keywords, || {
            infer.locate(filter.name_at)
        }));
    }
    match (function.name(), positional) {
        ("default", _) => with_default(infer, input, &filter.arguments),
        ("mandatory", _) => if_defined(infer, input),
        ("ternary", [then, otherwise]) => switches::choice(infer, input, then, Some(otherwise)),
        ("ternary", _) => {
            switches::evaluate_switch(infer, input, None);
            apply(infer, function, input, filter)
        }
        ("map", []) => {
            if !filter.arguments.has_spread() && filter.arguments.keywords.iter().all(|(name, _)| name != "attribute") {
                infer.report(filter_input::map_without_attribute(infer.locate(filter.name_at)));
            }
            selections::map_attribute(infer, input, &filter.arguments)
        }
        ("map", [function_name, source, name])
            if spelling::string(function_name) == Some("extract") && guard::root(source) == Some("hostvars") =>
        {
            let list = apply(infer, function, input, filter);
            selections::extracted(infer, name).unwrap_or(list)
        }
        ("string", []) => concatenation(&[infer.as_text(input)]),
        ("bool", []) if spelling::filtered_by(input, "length").is_some() => {
            infer.report(filter_input::bool_of_count(infer.locate(filter.name_at)));
            apply(infer, function, input, filter)
        }
        ("length", []) if is_trimmed_collection(infer, input) => Type::Int.into(),
        _ => apply(infer, function, input, filter),
    }
}

/// `value | trim | length` is a common test for a setting that was left empty, whatever its type.
fn is_trimmed_collection(infer: &mut Infer, expr: &Expr) -> bool {
    spelling::filtered_by(expr, "trim")
        .is_some_and(|input| matches!(infer.strict(input).outer_type(), Type::List(_) | Type::Map(_)))
}

pub(super) fn apply_test(infer: &mut Infer, input: &Expr, test: &Application) -> Inferred {
    let Some(function) = function_of(infer, PluginKind::Test, test) else {
        foreign(infer, input, test);
        return Type::Bool.into();
    };
    if let asked @ ("defined" | "undefined") = function.name() {
        infer.report(faulty_logic::defined_text(input, &infer.frame.source));
        // `is defined and … != ''` does no harm.
        if !infer.frame.source.contains(" and ") && !infer.frame.source.contains(" or ") {
            infer.report(pointless_test::of_definedness(input, &infer.frame.source));
            infer.report(filter_input::environment_as_optional(input, || infer.locate(input.at)));
        }
        let value = optional(infer, input);
        return match value.form {
            // A task registers a result even when it is skipped.
            Form::Typed(_) if is_set_for_sure(infer, input) => Inferred::known(asked == "defined"),
            Form::Typed(_) => Type::Bool.into(),
            Form::Undefined(_) if value.is_assumed => Type::Bool.into(),
            _ => Inferred::known(value.is_undefined() == (asked == "undefined")).assumed_if(value.is_assumed),
        };
    }
    if function.name() == "truthy" && test.arguments.is_empty() {
        peek_switch(infer, input);
    }
    let ordering = ORDERINGS.iter().find(|(name, _)| *name == function.name());
    if let (Some((_, comparison)), [other]) = (ordering, &test.arguments.positional[..]) {
        let (left, right) = ((infer.strict(input), input), (infer.strict(other), other));
        return operators::compare(infer, *comparison, &left, &right).unwrap_or(Type::Bool.into());
    }
    Some(apply(infer, function, input, test)).filter(|result| result.as_known().is_some()).unwrap_or(Type::Bool.into())
}

fn is_set_for_sure(infer: &Infer, expr: &Expr) -> bool {
    let ExprKind::Name(name) = expr.kind else { return false };
    let set = infer.state.variables.get(name.as_str()).filter(|_| !infer.is_bound(name.as_str()));
    set.is_some_and(|set| set.is_certain && (set.value.registration().is_some() || set.value.outer_type() != Type::Any))
}

/// The builtin that an application means, if it means one.
pub(super) fn function_of(infer: &Infer, kind: PluginKind, application: &Application) -> Option<&'static Function> {
    plugins::find_function(infer.session, kind, application.name.as_str(), || infer.locate(application.name_at))
}

/// Nothing is known of a plugin, not even whether it needs its arguments defined.
fn foreign(infer: &mut Infer, input: &Expr, application: &Application) -> Inferred {
    let value = infer.strict(input);
    if application.name.as_str().ends_with("json_query") {
        infer.report(filter_input::queried_text(&infer.operand(&value, input)));
    }
    application.arguments.iter().for_each(|argument| drop(infer.strict(argument)));
    Inferred::unknown()
}

/// An expression that may be undefined, or need something that is.
fn optional(infer: &mut Infer, expr: &Expr) -> Inferred {
    let (value, tripped) = infer.catching(|infer| infer.expr(expr));
    // `site.ports | first | default(80)` hides a misspelt `site` or `ports` as well.
    tripped.iter().for_each(|missing| access::check_guarded(infer, missing));
    if !tripped.is_empty() {
        return Inferred::unknown();
    }
    let Form::Undefined(missing) = &value.form else { return value };
    access::check_guarded(infer, missing);
    // What an `assert` has asked for comes from `-e`, if from nowhere else.
    if infer.state.vouched.contains(&missing.path) { Inferred::unknown() } else { value }
}

fn if_defined(infer: &mut Infer, expr: &Expr) -> Inferred {
    Some(optional(infer, expr)).filter(|value| !value.is_undefined()).unwrap_or_default()
}

/// Looks at an input of which only the truth counts.
fn peek_switch(infer: &mut Infer, input: &Expr) {
    let value = if_defined(infer, input);
    switches::check_switch(infer, &value, input, None);
}

fn with_default(infer: &mut Infer, input: &Expr, arguments: &Arguments) -> Inferred {
    let argument = |position: usize, name: &str| {
        arguments.positional.get(position).or_else(|| Some(&arguments.keywords.iter().find(|(key, _)| key == name)?.1))
    };
    infer.report(filter_input::constant_with_default(input, || infer.locate(input.at)));
    if argument(1, "boolean").is_none() && needs_what_may_lack(infer, input) {
        infer.report(filter_input::default_too_late(infer.locate(input.at)));
    }
    infer.report(pointless_test::switch_stuck_on(input, arguments, &infer.frame.source));
    if let Some(fallback) = argument(0, "default_value").filter(|_| !infer.frame.is_key) {
        infer.report(misplaced_braces::quoted_fallback(infer.session, input, fallback, || infer.locate(fallback.at)));
    }

    let is_empty = |fallback: &Expr| match &fallback.kind {
        ExprKind::Literal(value) => !value.is_truthy() || value.to_switch() == Some(false),
        _ => matches!(guard::root(fallback), Some("omit" | "null")),
    };
    if argument(1, "boolean").is_none() && argument(0, "default_value").is_some_and(|fallback| !is_empty(fallback)) {
        infer.report(filter_input::environment_as_optional(input, || infer.locate(input.at)));
        if is_search_of_text(infer, input) {
            infer.report(unfit_default::after_search(infer.locate(input.at)));
        }
    }
    let value = optional(infer, input);
    let replaces_empty = argument(1, "boolean").is_some_and(|switch| infer.strict(switch).truth() != Some(false));
    // It is the match that people write for, and with groups that is a list.
    if spelling::filtered_by(input, "regex_search").is_some() && matches!(value.form, Form::Typed(Type::List(_))) {
        arguments.iter().for_each(|argument| drop(infer.strict(argument)));
        return value;
    }
    let is_replaced = match value.form {
        Form::Undefined(_) => Some(true).filter(|_| !value.is_assumed),
        Form::Typed(_) => None,
        _ if replaces_empty => infer.decide(&value).map(|truth| !truth),
        _ => Some(false),
    };
    if let Some(fallback) = argument(0, "default_value").filter(|_| is_replaced != Some(false) && !replaces_empty) {
        infer.report(misplaced_guard::of_default(input, fallback, &infer.frame.source));
    }
    let fallback = infer.under(input, is_replaced, |infer| match argument(0, "default_value") {
        Some(fallback) if is_replaced == Some(true) => infer.expr(fallback),
        Some(fallback) => infer.strict(fallback),
        None => Inferred::known(""),
    });
    let is_result_or_output = || value.is_whole_result() || infer.operand(&value, input).is_output();
    match is_replaced {
        Some(true) => fallback.clone().assumed_if(value.is_assumed).or_perhaps(&fallback),
        Some(false) => value,
        // `result | default([])` is a list only where the task has not run.
        None if matches!(fallback.outer_type(), Type::List(_)) && is_result_or_output() => value,
        // What the environment gives in place of a switch is a word.
        None if fallback.outer_type() == Type::Bool && spelling::environment_name(input).is_some() => {
            Inferred::unknown().or_perhaps(&Inferred::known("false"))
        }
        None if fallback.outer_type() == value.outer_type() && matches!(value.outer_type(), Type::Str) => {
            value.widened().or_perhaps(&fallback)
        }
        None => value.either(&fallback),
    }
}

fn apply(infer: &mut Infer, function: &'static Function, input: &Expr, application: &Application) -> Inferred {
    let arguments = &application.arguments;
    let is_lenient = function.accepts_undefined() || selections::sifts_undefined(function, arguments);
    let evaluate =
        |infer: &mut Infer, expr: &Expr| if is_lenient { if_defined(infer, expr) } else { infer.strict(expr) };
    let exprs = || [input].into_iter().chain(&arguments.positional);
    let given = Given {
        positional: exprs().map(|expr| evaluate(infer, expr)).collect(),
        keywords: arguments.keywords.iter().map(|(name, expr)| (name.clone(), evaluate(infer, expr))).collect(),
    };
    if arguments.has_spread() {
        return function.signature().result.clone().into();
    }
    let firm = |(value, expr)| infer.has_firm_type(value).then(|| infer.operand(value, expr));
    let operands: Vec<_> = given.positional.iter().zip(exprs()).map(firm).collect();
    let names: Vec<&str> = given.keywords.iter().map(|(name, _)| name.as_str()).collect();
    let fault = filter_input::wrong_types(function, &operands, &names).or_else(|| {
        filter_input::wrong_arguments(function, operands.len(), &names, || infer.locate(application.name_at))
    });
    if fault.is_some() {
        infer.report(fault);
        return Inferred::unknown();
    }
    infer.report(filter_input::senseless(function, &operands).filter(|_| !infer.frame.is_searched));
    check_values(infer, function, &given.positional, input, arguments);
    if let Some(why) = options::failure(infer, function, &given.positional, &given.keywords) {
        infer.report(filter_input::refused(function, &infer.operand(&given.positional[0], input), &why, true));
        return Inferred::unknown();
    }
    let is_to_pairs = function.name() == "dict2items" && arguments.is_empty();
    if is_to_pairs {
        collections::check_as_dictionary(infer, &given.positional[0], input);
        collections::to_pairs(infer, &given.positional[0])
    } else {
        result_of(infer, function, given, input)
    }
}

/// What some functions ask of their values beyond a type.
fn check_values(infer: &mut Infer, function: &Function, values: &[Inferred], input: &Expr, arguments: &Arguments) {
    match (function.name(), values) {
        ("version", [one, two, ..]) => {
            [one, two].into_iter().for_each(|version| infer.report(float_version::as_text(version)));
            if infer.guard.narrowing_of(input).is_none()
                && !guard::root(input).is_some_and(|name| infer.state.vouched.contains(name))
            {
                infer.report(unfit_default::as_version(one, infer.guard.reach, || infer.locate(input.at)));
            }
        }
        (name, [_, pattern, ..]) if invalid_pattern::is_taken_by(name) => {
            let locate = |position: usize| infer.locate(arguments.positional[position].at);
            infer.report(invalid_pattern::check(pattern, || locate(0)));
            infer.report(invalid_pattern::backspace(&arguments.positional[0], &infer.frame.source));
            if let ("regex_replace", Some(replacement)) = (name, values.get(2)) {
                infer.report(invalid_pattern::in_replacement(pattern, replacement, || locate(1)));
                if values.len() == 3 && arguments.keywords.is_empty() {
                    infer.report(invalid_pattern::matching_more(pattern, replacement, || locate(0)));
                }
            }
        }
        ("bool", [value]) => infer.report(unfit_default::as_switch(value, || infer.locate(input.at))),
        ("none", [value]) if guard::root(input).is_some() => {
            infer.report(yaml_surprise::none_as_word(value, || infer.locate(input.at)));
        }
        ("replace", [_, old, ..]) => {
            infer.report(invalid_pattern::taken_as_text(old, || infer.locate(arguments.positional[0].at)));
        }
        ("strftime", [_, time, ..]) => {
            infer.report(filter_input::format_as_time(function, &infer.operand(time, &arguments.positional[0])));
        }
        ("join", [list, ..]) if arguments.keywords.is_empty() => {
            collections::iteration(infer, list).iter().flatten().for_each(|item| infer.check_as_text(item))
        }
        (_, [list, ..]) => selections::check_selection(infer, function, list, arguments),
        _ => {}
    }
}

/// Runs the function if its arguments are known and it has no effects; otherwise its signature says the type.
fn result_of(infer: &mut Infer, function: &'static Function, mut given: Given, input: &Expr) -> Inferred {
    for value in given.positional.iter_mut().chain(given.keywords.iter_mut().map(|(_, value)| value)) {
        *value = infer.settled(value);
    }
    let (is_assumed, reach) = (given.all().any(Inferred::has_assumed), infer.guard.reach);
    let known = (!is_assumed || reach != Reach::Speculative).then(|| given.to_values()).flatten();
    match known.map(|(positional, keywords)| infer.session.trials.run(function, positional, keywords)) {
        Some(Trial::Gave(value)) => {
            return Inferred::known(value).assumed_if(is_assumed).made_as(&function.signature().result);
        }
        Some(Trial::Failed(why)) if reach != Reach::Speculative && given.all().all(|value| infer.is_firm(value)) => {
            let operand = infer.operand(&given.positional[0], input);
            infer.report(filter_input::refused(function, &operand, &why, reach == Reach::Certain));
        }
        Some(Trial::Failed(_)) => fallbacks::check_unset(infer, &given.positional[0], input, function.name()),
        _ => {}
    }
    if function.name() == "urlsplit" && given.all().count() == 1 {
        return Type::map(Type::Any).into();
    }
    // Where it finds nothing it gives none, but it is the match that people write for.
    if function.name() == "regex_search" && given.positional.len() > 2 {
        return Type::list(Type::Str).into();
    }
    let widened: Vec<Inferred> = given.positional.iter().map(Inferred::widened).collect();
    let result = function.result_type(&widened.iter().map(Inferred::to_type).collect::<Vec<_>>());
    let has_members = result.alternatives().iter().any(|of| matches!(of, Type::Any | Type::List(_) | Type::Map(_)));
    Inferred::from(result).assumed_if(has_members && widened.iter().any(|value| value.is_assumed))
}

/// `text | regex_search(…)`, where the text is known to be there.
fn is_search_of_text(infer: &mut Infer, expr: &Expr) -> bool {
    let Some(input) = spelling::filtered_by(expr, "regex_search") else { return false };
    let (text, is_missing) = infer.forgiving(|infer| infer.strict(input));
    !is_missing && text.outer_type() == Type::Str
}

/// `('a' ~ name)` or `[item.port]`, which fail on an undefined part before a filter gets to see them.
fn needs_what_may_lack(infer: &mut Infer, expr: &Expr) -> bool {
    if !matches!(
        expr.kind,
        ExprKind::Binary { .. } | ExprKind::Concat(_) | ExprKind::List(_) | ExprKind::Not(_) | ExprKind::Compare { .. }
    ) {
        return false;
    }
    let mut is_found = false;
    expr.for_each_child(|part| {
        let Some(path) = guard::path(part).filter(|path| infer.guard.narrowing(path).is_none()) else { return };
        let (value, _) = infer.forgiving(|infer| infer.expr(part));
        is_found |= value.is_undefined() || (path.starts_with("item.") && value.outer_type() == Type::Any);
    });
    is_found
}
