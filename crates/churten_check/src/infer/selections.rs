//! `map`, `select` and their like, which name attributes and other functions in strings.

use churten_loader::PluginKind;
use churten_template::Function;
use churten_template::syntax::{Arguments, Expr, ExprKind};
use churten_value::{Type, Value};

use super::collections::{self, MAX_ITEMS};
use super::evaluator::Infer;
use super::{access, hostvars, plugins, variables};
use crate::model::inferred::{Form, Inferred};
use crate::model::spelling;
use crate::rules::{filter_input, invalid_pattern, missing_attribute, never_equal, string_as_switch};

/// Whether the function is told to deal with undefined items, as in `select("defined")`.
pub(super) fn sifts_undefined(function: &Function, arguments: &Arguments) -> bool {
    let named = named_function(function, arguments).and_then(|(_, name)| spelling::string(name));
    matches!(named.map(churten_playbook::builtin_name), Some("defined" | "undefined" | "default" | "d"))
}

fn named_function<'e>(function: &Function, arguments: &'e Arguments) -> Option<(PluginKind, &'e Expr)> {
    let (kind, position) = match function.name() {
        "map" => (PluginKind::Filter, 0),
        "select" | "reject" => (PluginKind::Test, 0),
        "selectattr" | "rejectattr" => (PluginKind::Test, 1),
        _ => return None,
    };
    Some((kind, arguments.positional.get(position)?))
}

pub(super) fn check_selection(infer: &mut Infer, function: &Function, list: &Inferred, arguments: &Arguments) {
    let named = named_function(function, arguments);
    if let Some((kind, name, at)) = named.and_then(|(kind, name)| Some((kind, spelling::string(name)?, name.at))) {
        let inner = plugins::find_function(infer.session, kind, name, || infer.locate(at));
        let pattern = arguments.positional.iter().skip_while(|argument| argument.at != at).nth(1);
        if let Some((text, pattern)) =
            pattern.and_then(spelling::string).zip(pattern).filter(|_| invalid_pattern::is_taken_by(name))
        {
            let (text, at) = (Inferred::known(text), || infer.locate(pattern.at));
            infer.report(invalid_pattern::check(&text, at));
            infer.report(invalid_pattern::backspace(pattern, &infer.frame.source));
            if let ("regex_replace", [_, _, replacement], []) =
                (name, &arguments.positional[..], &arguments.keywords[..])
            {
                let new = spelling::string(replacement).map(Inferred::known).unwrap_or_default();
                infer.report(invalid_pattern::in_replacement(&text, &new, || infer.locate(replacement.at)));
                infer.report(invalid_pattern::matching_more(&text, &new, at));
            }
        }
        if let Some(inner) = inner.filter(|_| list.is_list_of_records() && arguments.positional[0].at == at) {
            infer.report(filter_input::of_records(inner, list, || infer.locate(at)));
        }
        // Each item takes the place of the name among the arguments.
        let count = arguments.positional.iter().skip_while(|argument| argument.at != at).count();
        let keywords: Vec<&str> = arguments.keywords.iter().map(|(name, _)| name.as_str()).collect();
        infer.report(
            inner.and_then(|inner| filter_input::wrong_arguments(inner, count, &keywords, || infer.locate(at))),
        );
    }
    if ["join", "max", "min", "sort", "sum", "unique"].contains(&function.name())
        && let Some((_, attribute)) = arguments.keywords.iter().find(|(name, _)| name == "attribute")
        && spelling::string(attribute).is_some_and(|path| !path.contains(','))
    {
        attributes_of(infer, list, attribute);
    }
    let is_by_attribute = matches!(function.name(), "selectattr" | "rejectattr");
    let is_needed =
        named.is_none_or(|(_, test)| spelling::string(test).is_some()) && !sifts_undefined(function, arguments);
    let Some(attribute) = arguments.positional.first().filter(|_| is_by_attribute) else { return };
    if !is_needed {
        // Any item may lack the member, so only one that none can have counts.
        let any_item = collections::any_item(infer, list);
        let mut member = if matches!(any_item.form, Form::Typed(_))
            || list.truth() != Some(true)
            || any_item.keys().contains(&"value".into())
        {
            any_item
        } else {
            Inferred::unknown()
        }
        .part_of(list);
        for name in spelling::string(attribute)
            .into_iter()
            .flat_map(|path| path.split('.'))
            .take_while(|name| name.parse::<i64>().is_err())
        {
            member = access::read_member(infer, &member, &name.into(), attribute);
        }
        if let Form::Undefined(missing) = &member.form {
            access::check_guarded(infer, missing);
        }
        return;
    }
    let members = attributes_of(infer, list, attribute).0;
    match &arguments.positional[1..] {
        [] => {
            members.iter().for_each(|member| infer.report(string_as_switch::check(&infer.operand(member, attribute))))
        }
        [test, other @ Expr { kind: ExprKind::Literal(constant), .. }]
            if matches!(spelling::string(test), Some("==" | "eq" | "equalto" | "!=" | "ne")) =>
        {
            let constant = Inferred::known(constant);
            let with_each = members.iter().map(|member| {
                let member = Some(member).filter(|member| infer.has_firm_type(member))?;
                never_equal::check(&infer.operand(member, attribute), &infer.operand(&constant, other))
            });
            infer.report(with_each.collect::<Option<Vec<_>>>().and_then(|findings| findings.into_iter().next()));
        }
        _ => {}
    }
}

pub(super) fn map_attribute(infer: &mut Infer, input: &Expr, arguments: &Arguments) -> Inferred {
    let list = infer.strict(input);
    arguments.iter().for_each(|argument| drop(infer.strict(argument)));
    let (members, is_each) = match &arguments.keywords[..] {
        [(name, attribute)] if name == "attribute" => attributes_of(infer, &list, attribute),
        _ => (Vec::new(), false),
    };
    if is_each {
        return Inferred::list(members).assumed_if(list.is_assumed);
    }
    let any = members.first().map(Inferred::widened).unwrap_or_default();
    Inferred::from(Type::list(any.to_type())).assumed_if(any.is_assumed)
}

/// The attribute of each item if the flag is set, or else of one that stands for them all.
fn attributes_of(infer: &mut Infer, list: &Inferred, attribute: &Expr) -> (Vec<Inferred>, bool) {
    let Some(path) = spelling::string(attribute) else { return (Vec::new(), false) };
    let each = collections::iteration(infer, list).filter(|items| (1..=MAX_ITEMS).contains(&items.len()));
    let is_each = each.is_some();
    let mut items = each.unwrap_or_else(|| vec![collections::any_item(infer, list)]);
    for key in path.split('.').map(|key| key.parse().map_or_else(|_| key.into(), Value::Int)) {
        let mut member = |item: &Inferred| {
            let member = access::read_member(infer, item, &key, attribute);
            infer.used(member)
        };
        items = items.iter().map(&mut member).collect();
    }
    (items, is_each)
}

/// What `map('extract', hostvars, keys)` gives, if the keys lead to a fact.
pub(super) fn extracted(infer: &mut Infer, keys: &Expr) -> Option<Inferred> {
    if let Some(path) = spelling::string(keys).filter(|name| name.contains('.')) {
        infer.report(missing_attribute::dotted_name(path, infer.locate(keys.at)));
        return None;
    }
    let (name, members) = match &keys.kind {
        ExprKind::List(keys) => keys.split_first()?,
        _ => (keys, &[][..]),
    };
    hostvars::check_name(infer, name);
    let mut value = variables::fact_named(infer, &spelling::string(name)?.into())?;
    for member in members {
        let inner = access::read_member(infer, &value, &spelling::string(member)?.into(), member);
        value = infer.used(inner);
    }
    Some(Inferred::from(Type::list(value.to_type())).part_of(&value))
}
