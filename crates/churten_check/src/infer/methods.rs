//! Calls of methods.

use churten_template::Function;
use churten_template::syntax::{Arguments, Expr, ExprKind};
use churten_value::Type;

use super::evaluator::Infer;
use super::{access, collections, fallbacks, formats};
use crate::model::inferred::{Form, Inferred};
use crate::model::typos::one_typo_from;
use crate::model::usage::Usage;
use crate::model::{guard, spelling, types};
use crate::rules::{filter_input, invalid_call, missing_attribute};

#[rustfmt::skip]
const MUTATORS: [&str; 10] =
    ["append", "clear", "extend", "insert", "pop", "popitem", "remove", "setdefault", "update", "__setitem__"];

/// `object.name(arguments)`
pub(super) struct MethodCall<'a> {
    pub object: &'a Expr,
    pub name: &'a str,
    /// The object and the name together.
    pub callee: &'a Expr,
    pub arguments: &'a Arguments,
    /// Those of the arguments, the positional ones first.
    pub values: &'a [Inferred],
}

pub(super) fn call(infer: &mut Infer, call: &MethodCall) -> Inferred {
    let MethodCall { object, name, callee, .. } = *call;
    let receiver = infer.strict(object);
    let is_data = is_data(infer, object);
    if MUTATORS.contains(&name) {
        forget(infer, object);
    }
    if infer.open_variables.is_empty()
        && infer.assigning.as_deref().is_some_and(|assigned| guard::path(object).as_deref() == Some(assigned))
    {
        infer.report(invalid_call::assigned_to_itself(name, callee, &infer.frame.source));
    }
    if let Some(finding) = missing_attribute::of_python_2(name, || infer.locate(callee.at)) {
        infer.report(finding);
        return Inferred::unknown();
    }
    if let [only] = call.values {
        infer
            .report(only.as_str().and_then(|word| invalid_call::stripped_word(name, word, || infer.locate(callee.at))));
    }
    if ["find", "split", "splitlines", "startswith"].contains(&name) && spelling::holder_of(object, "content").is_some()
    {
        infer.report(filter_input::still_encoded(&receiver, infer.locate(object.at)));
    }
    fallbacks::check_receiver(infer, object, name);
    if ["items", "keys", "values"].contains(&name) {
        collections::check_as_dictionary(infer, &receiver, object);
    }
    let of = infer.firm_type(&receiver);
    let pairs = Type::list(Type::list(Type::Any));
    let Some(method) = types::method(&of, name) else {
        if (of == Type::Any && is_data) || is_misspelt(infer, name) {
            check_for_any_type(infer, call);
        }
        let member = access::read_member(infer, &receiver, &name.into(), callee);
        infer.used(member);
        return match name {
            "items" => pairs.into(),
            _ if of == Type::Any && is_data => result_for_any_type(name).into(),
            _ => Inferred::unknown(),
        };
    };
    check_arguments(infer, method, &receiver, call);
    let view = match name {
        "items" => collections::map_entries(infer, &receiver, |key, value| Inferred::list(vec![key, value]))
            .or_else(|| Some(pairs.into())),
        "get" => entry_or_fallback(&receiver, call.values),
        "keys" => collections::map_entries(infer, &receiver, |key, _| key),
        "values" => collections::map_entries(infer, &receiver, |_, value| value),
        _ => None,
    };
    view.unwrap_or_else(|| method.signature().result.clone().into())
}

/// What a method gives, if that is the same for each type that has one of this name.
fn result_for_any_type(name: &str) -> Type {
    let mut results =
        types::all_methods().filter(|method| method.name() == name).map(|method| &method.signature().result);
    let first = results.next().filter(|first| **first != Type::None);
    first.filter(|first| results.all(|other| other == *first)).cloned().unwrap_or_default()
}

/// What `get` gives of a dictionary whose values all have one type.
fn entry_or_fallback(map: &Inferred, arguments: &[Inferred]) -> Option<Inferred> {
    let Form::Typed(Type::Map(shape)) = &map.form else { return None };
    let entry = shape.rest.clone().filter(|_| shape.fields.is_empty())?;
    Some(types::join(entry, arguments.get(1).map_or(Type::None, Inferred::outer_type)).into())
}

/// Whether the name is one typo from that of a method, and is no macro's.
fn is_misspelt(infer: &Infer, name: &str) -> bool {
    !types::is_any_method(name)
        && !infer.session.mentions.of(name).has(Usage::Local)
        && one_typo_from(name, types::all_methods().map(Function::name)).is_some()
}

/// Whether it is a variable or a part of one. What a template sets for itself may have macros as its members.
fn is_data(infer: &Infer, expr: &Expr) -> bool {
    guard::root(expr).is_some_and(|root| {
        let may_be_local = infer.frame.is_file && infer.session.mentions.of(root).has(Usage::Local);
        !may_be_local && !infer.frame.has_local(root) && !churten_template::GLOBALS.contains(&root) && root != "loop"
    })
}

fn check_for_any_type(infer: &Infer, MethodCall { name, callee, arguments, .. }: &MethodCall) {
    let candidates: Vec<&Function> = types::all_methods().filter(|method| method.name() == *name).collect();
    // Before 2.19, a plugin could give an object of its own.
    let is_of_plugin = || infer.session.mentions.is_in_script(&format!("def {name}("));
    if candidates.is_empty() && !name.starts_with('_') && !is_of_plugin() {
        infer.report(invalid_call::unknown_method(name, infer.locate(callee.at)));
    } else if !arguments.has_spread() {
        infer.report(invalid_call::of_method(&candidates, arguments, false, || infer.locate(callee.at)));
    }
}

fn check_arguments(infer: &Infer, method: &Function, receiver: &Inferred, call: &MethodCall) {
    let MethodCall { object, name, callee, arguments, values } = *call;
    if arguments.has_spread() {
        return;
    }
    let firm = |(value, expr)| infer.has_firm_type(value).then(|| infer.operand(value, expr));
    let operands: Vec<_> = values.iter().zip(&arguments.positional).map(firm).collect();
    let finding = invalid_call::of_method(&[method], arguments, true, || infer.locate(callee.at));
    infer.report(finding.or_else(|| invalid_call::wrong_type(method, &operands)));
    match (name, arguments.positional.first()) {
        ("endswith" | "startswith", Some(list @ Expr { kind: ExprKind::List(_), .. })) => {
            infer.report(invalid_call::list_for_tuple(name, infer.locate(list.at)));
        }
        ("format", _) => formats::check_braces(infer, &infer.operand(receiver, object), arguments),
        _ => {}
    }
}

/// What is changed in place is unknown for the rest of the template.
fn forget(infer: &mut Infer, expr: &Expr) {
    let Some(name) = guard::root(expr) else { return };
    let locals = &mut infer.frame.locals;
    locals.iter_mut().filter(|(local, _)| *local == name).for_each(|(_, value)| *value = Inferred::unknown());
    locals.insert(0, (name, Inferred::unknown()));
}
