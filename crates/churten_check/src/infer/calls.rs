//! Calls of methods, lookups and other globals.

use churten_template::syntax::{Arguments, Expr, ExprKind, Symbol};
use churten_value::Type;

use super::evaluator::Infer;
use super::{access, collections, hostvars, plugins, templates, variables};
use crate::model::guard::{self, Reach};
use crate::model::inferred::Inferred;
use crate::model::types;
use crate::rules::{missing_attribute, operand_types, unknown_parameter};

#[rustfmt::skip]
const MUTATORS: [&str; 10] =
    ["append", "clear", "extend", "insert", "pop", "popitem", "remove", "setdefault", "update", "__setitem__"];

/// The lookups whose results `lookup` joins into one string.
const GIVE_TEXT: [&str; 7] = ["env", "file", "fileglob", "lines", "password", "pipe", "sequence"];

pub(super) fn call(infer: &mut Infer, callee: &Expr, arguments: &Arguments) -> Inferred {
    let global = match &callee.kind {
        ExprKind::Name(name) if infer.frame.locals.iter().all(|(local, _)| *local != name.as_str()) => name.as_str(),
        _ => "",
    };
    if matches!(global, "lookup" | "query" | "q") {
        return call_lookup(infer, arguments, global != "lookup");
    }
    if global == "range" {
        return call_range(infer, arguments);
    }
    // A macro may test its arguments for being defined.
    for argument in arguments.iter() {
        infer.noting_slips(|infer| {
            let value = infer.expr(argument);
            infer.used(value)
        });
    }
    match &callee.kind {
        ExprKind::Attribute { object, name } => call_method(infer, object, name.as_str(), callee),
        _ if global == "dict" => Type::map(Type::Any).into(),
        _ => {
            let value = infer.strict(callee);
            if !infer.frame.is_macro && !infer.is_stray {
                infer.report(operand_types::called(&infer.operand(&value, callee), callee));
            }
            Inferred::unknown()
        }
    }
}

fn call_range(infer: &mut Infer, arguments: &Arguments) -> Inferred {
    for expr in &arguments.positional {
        let bound = infer.strict(expr);
        if !types::may_fit(&infer.firm_type(&bound), &Type::Int) {
            infer.report(operand_types::not_a_number("`range` needs an integer", &infer.operand(&bound, expr)));
        }
    }
    Type::list(Type::Int).into()
}

fn call_method(infer: &mut Infer, object: &Expr, name: &str, callee: &Expr) -> Inferred {
    let receiver = infer.strict(object);
    if MUTATORS.contains(&name) {
        forget(infer, object);
    }
    if let Some(finding) = missing_attribute::of_python_2(name, || infer.locate(callee.at)) {
        infer.report(finding);
        return Inferred::unknown();
    }
    if ["items", "keys", "values"].contains(&name) {
        collections::check_as_dictionary(infer, &receiver, object);
    }
    let of = infer.firm_type(&receiver);
    if let Some(method) = types::method(&of, name) {
        let view = match name {
            "items" => collections::map_entries(infer, &receiver, |key, value| Inferred::list(vec![key, value])),
            "keys" => collections::map_entries(infer, &receiver, |key, _| key),
            "values" => collections::map_entries(infer, &receiver, |_, value| value),
            _ => None,
        };
        return view.unwrap_or_else(|| method.signature().result.clone().into());
    }
    let member = access::read_member(infer, &receiver, &name.into(), callee);
    infer.used(member);
    Inferred::unknown()
}

/// What is changed in place is unknown for the rest of the template.
fn forget(infer: &mut Infer, expr: &Expr) {
    let Some(name) = guard::root(expr) else { return };
    let locals = &mut infer.frame.locals;
    locals.iter_mut().filter(|(local, _)| *local == name).for_each(|(_, value)| *value = Inferred::unknown());
    locals.insert(0, (name, Inferred::unknown()));
}

fn call_lookup(infer: &mut Infer, arguments: &Arguments, wants_list: bool) -> Inferred {
    let Some((name, terms)) = arguments.positional.split_first() else { return Inferred::unknown() };
    let written = infer.strict(name);
    let builtin =
        written.as_str().and_then(|written| plugins::find_lookup(infer.session, written, || infer.locate(name.at)));
    let is_lenient =
        matches!(builtin, None | Some("first_found")) || arguments.keywords.iter().any(|(key, _)| key == "errors");
    let mut evaluate = |expr| match is_lenient {
        true => infer.noting_slips(|infer| {
            let value = infer.expr(expr);
            infer.settle(&value);
            value
        }),
        false => infer.strict(expr),
    };
    let terms: Vec<Inferred> = terms.iter().map(&mut evaluate).collect();
    arguments.keywords.iter().for_each(|(_, value)| drop(evaluate(value)));

    if let Some((lookup, options)) =
        builtin.and_then(|name| Some((name, (infer.session.python.support.native_lookup)(name)?)))
    {
        for (keyword, value) in &arguments.keywords {
            infer.report(unknown_parameter::of_lookup(lookup, options, keyword, || infer.locate(value.at)));
        }
    }

    let is_plain_call =
        arguments.keywords.is_empty() && arguments.spread.is_none() && arguments.spread_keywords.is_none();
    let value = match (builtin, &terms[..]) {
        (Some(builtin), [term]) if is_plain_call => lookup_of_one(infer, builtin, term, &arguments.positional[1]),
        (Some("vars"), [_]) => {
            hostvars::check_name(infer, &arguments.positional[1]);
            Inferred::unknown()
        }
        _ => Inferred::unknown(),
    };
    if wants_list { Type::list(Type::Any).into() } else { value }
}

/// What `lookup` gives for a builtin with one term and no options.
fn lookup_of_one(infer: &mut Infer, builtin: &str, term: &Inferred, expr: &Expr) -> Inferred {
    // A definition looks for its files from whichever task reads it.
    let knows_search_path = infer.is_in_task || infer.is_stray;
    if builtin == "file" && infer.is_in_task {
        templates::unrendered_file(infer, term, infer.locate(expr.at));
    }
    match (builtin, term.as_str()) {
        ("template" | "file", Some(name))
            if !knows_search_path && infer.search_path.find("templates", name).is_err() => {}
        ("template", _) => templates::template_file(infer, term, &infer.session.file_syntax, infer.locate(expr.at)),
        ("file", Some(_)) if infer.guard.reach == Reach::Certain && !infer.state.has_run_program => {
            infer.require_file("files", term, infer.locate(expr.at))
        }
        ("vars", Some(name)) if !term.is_assumed => {
            let value = variables::read_variable(infer, name)
                .unwrap_or_else(|| variables::undefined(infer, Symbol::new(name), expr));
            return infer.used(value);
        }
        _ => {}
    }
    if GIVE_TEXT.contains(&builtin) && term.outer_type() == Type::Str { Type::Str.into() } else { Inferred::unknown() }
}
