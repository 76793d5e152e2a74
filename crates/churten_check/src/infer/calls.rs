//! Calls of lookups and other globals.

use churten_template::syntax::{Arguments, Expr, ExprKind, Symbol};
use churten_value::Type;

use super::evaluator::Infer;
use super::methods::{self, MethodCall};
use super::{hostvars, lack, macros, plugins, templates, variables};
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;
use crate::model::usage::Usage;
use crate::model::{project, types};
use crate::rules::invalid_output::Output;
use crate::rules::{invalid_call, literal_argument, operand_types, unknown_parameter};

/// The lookups whose results `lookup` joins into one string.
const GIVE_TEXT: [&str; 8] =
    ["env", "file", "fileglob", "inventory_hostnames", "lines", "password", "pipe", "sequence"];

pub(super) fn call(infer: &mut Infer, callee: &Expr, arguments: &Arguments) -> Inferred {
    let global = match &callee.kind {
        ExprKind::Name(name) if !infer.frame.has_local(name.as_str()) => name.as_str(),
        _ => "",
    };
    if matches!(global, "lookup" | "query" | "q") {
        return call_lookup(infer, arguments, global != "lookup");
    }
    if global == "range" {
        return call_range(infer, arguments);
    }
    // A macro may test its arguments for being defined, and a method needs them.
    let is_method = matches!(&callee.kind, ExprKind::Attribute { name, .. } if types::is_any_method(name.as_str()));
    let evaluate = |argument| match is_method {
        true => infer.strict(argument),
        false => infer.noting_slips(|infer| infer.strict(argument)),
    };
    let values: Vec<Inferred> = arguments.iter().map(evaluate).collect();
    macros::check_call(infer, callee, arguments);
    if let Some(function) = churten_template::global_function(global).filter(|_| !arguments.has_spread()) {
        infer.report(invalid_call::of_function(function, arguments, || infer.locate(callee.at)));
    }
    match &callee.kind {
        ExprKind::Attribute { object, name } => {
            methods::call(infer, &MethodCall { object, name: name.as_str(), callee, arguments, values: &values })
        }
        _ if global == "dict" => Type::map(Type::Any).into(),
        _ if churten_template::GLOBALS.contains(&global) => Inferred::unknown(),
        _ if is_nobodys(infer, global) => {
            infer.report(invalid_call::unknown_function(global, infer.locate(callee.at)));
            Inferred::unknown()
        }
        _ => {
            let value = infer.strict(callee);
            if !infer.frame.is_macro && !infer.is_stray {
                infer.report(operand_types::called(&infer.operand(&value, callee), callee));
            }
            Inferred::unknown()
        }
    }
}

/// Whether no template of the project has a macro of this name, and no variable has it either.
fn is_nobodys(infer: &Infer, name: &str) -> bool {
    let mention = infer.session.mentions.of(name);
    // A template that no task is known to use may be for a tool with functions of its own.
    let is_in_sight = !infer.is_stray && !name.is_empty() && !infer.has_value(name);
    // Many things are named `default`, and none of them is a function.
    let is_of_project = name != "default" && (mention.is_defined() || mention.has(Usage::Scripted));
    is_in_sight && !mention.has(Usage::Local) && !is_of_project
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

fn call_lookup(infer: &mut Infer, arguments: &Arguments, wants_list: bool) -> Inferred {
    let Some((name, terms)) = arguments.positional.split_first() else { return Inferred::unknown() };
    let written = infer.strict(name);
    let builtin =
        written.as_str().and_then(|written| plugins::find_lookup(infer.session, written, || infer.locate(name.at)));
    let is_lenient =
        matches!(builtin, None | Some("first_found")) || arguments.keywords.iter().any(|(key, _)| key == "errors");
    let was_rendering = std::mem::replace(&mut infer.frame.renders_strings, true);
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
    infer.frame.renders_strings = was_rendering;

    if let Some((lookup, options)) =
        builtin.and_then(|name| Some((name, (infer.session.python.support.native_lookup)(name)?)))
    {
        for (keyword, value) in &arguments.keywords {
            infer.report(unknown_parameter::of_lookup(lookup, options, keyword, || infer.locate(value.at)));
        }
    }

    let is_plain_call = arguments.keywords.is_empty() && !arguments.has_spread();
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
    let is_in_role = || infer.frame.source.span().and_then(|span| project::role_holding(span.path())).is_some();
    let knows_search_path = infer.is_in_task || (infer.is_stray && is_in_role());
    if builtin == "password"
        && let Some((term, options)) = term.as_str().zip((infer.session.python.support.native_lookup)(builtin))
    {
        infer.report(unknown_parameter::in_term(builtin, options, term, || infer.locate(expr.at)));
    }
    if let ("fileglob", Some(pattern)) = (builtin, term.as_str()) {
        infer.report(literal_argument::wildcard_in_directory(pattern, || infer.locate(expr.at)));
    }
    if let ("env", Some(name)) = (builtin, term.as_str()) {
        infer.report(literal_argument::name_with_dollar(name, || infer.locate(expr.at)));
    }
    if builtin == "file" && infer.is_in_task {
        templates::unrendered_file(infer, term, infer.locate(expr.at));
    }
    match (builtin, term.as_str()) {
        ("template" | "file", Some(name))
            if !knows_search_path && infer.search_path.find("templates", name).is_err() => {}
        ("template", _) => {
            templates::template_file(infer, term, &infer.session.file_syntax, Output::Read, infer.locate(expr.at))
        }
        ("file", Some(_)) if infer.guard.reach == Reach::Certain && !infer.state.has_run_program => {
            infer.require_file("files", term, infer.locate(expr.at))
        }
        // A condition may guard a name that is put together, by putting it together again.
        ("vars", Some(name))
            if !term.is_assumed
                && (infer.guard.reach == Reach::Certain || matches!(expr.kind, ExprKind::Literal(_))) =>
        {
            let value = variables::read_variable(infer, name)
                .unwrap_or_else(|| lack::undefined(infer, Symbol::new(name), expr));
            return infer.used(value);
        }
        _ => {}
    }
    let is_text = match builtin {
        "template" => templates::gives_text(infer, term),
        _ => {
            GIVE_TEXT.contains(&builtin)
                && (["env", "file", "pipe"].contains(&builtin) || term.outer_type() == Type::Str)
        }
    };
    // An older ansible-core reads text that looks like JSON as data.
    let may_be_data = ["file", "pipe", "template"].contains(&builtin) && !infer.session.target.has_strict_templates();
    if is_text && !may_be_data { Type::Str.into() } else { Inferred::unknown() }
}
