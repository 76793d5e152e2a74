//! Variables and arguments as they are written, whether or not anything reads them.

use churten_source::Span;
use churten_template::Scope;
use churten_value::{Map, Value};
use churten_vars::{HostScope, Level};

use crate::infer::{Infer, Reach};
use crate::rules::{decimal_mode, float_version, yaml_surprise};
use crate::session::Session;

pub(super) fn check_all(infer: &mut Infer, vars: &Map) {
    if vars.span().is_none_or(|span| infer.session.seen.borrow_mut().definitions.insert(span)) {
        vars.iter_spanned().for_each(|(name, value, span)| check(infer, name, value, span));
    }
}

/// The variables of the inventory, of `vars_files` and of the command line.
pub(super) fn check_scope(infer: &mut Infer, scope: &HostScope) {
    for name in scope.names() {
        let definition = scope.definition(&name);
        if let Some(found) = definition
            .filter(|found| matches!(found.level, Level::Group | Level::Host | Level::VarsFile | Level::Extra))
        {
            check(infer, &name.into(), &found.value, found.span);
        }
    }
}

fn check(infer: &mut Infer, name: &Value, value: &Value, span: Option<Span>) {
    infer.session.names.borrow_mut().note_defined(&name.to_text(), name.span().or(span));
    let is_new = |span: Span| infer.session.seen.borrow_mut().values.insert(span);
    if span.is_none_or(is_new) {
        check_spelling(infer.session, &name.to_text(), value, span);
        infer.at_most(Reach::Speculative, |infer| infer.needed(value, span));
    }
}

/// Looks for numbers and booleans that were meant as text. `key` is the nearest key above the value.
pub(super) fn check_spelling(session: &Session, key: &str, value: &Value, span: Option<Span>) {
    match value {
        Value::Map(members) => {
            members
                .iter_spanned()
                .for_each(|(key, member, span)| check_spelling(session, &key.to_text(), member, span));
        }
        Value::List(items) => {
            let words = items.iter().filter(|item| item.as_str().is_some()).count();
            for (index, item) in items.iter().enumerate() {
                session.report(yaml_surprise::written(
                    item,
                    items.span_of(index),
                    words > 0 && words + 1 == items.len(),
                ));
                check_spelling(session, key, item, items.span_of(index));
            }
        }
        _ if value.is_number() => {
            session.report(
                yaml_surprise::written(value, span, false).or_else(|| float_version::written(key, value, span)),
            );
            session.report(
                (key == "mode" || key.ends_with("_mode")).then(|| decimal_mode::check(value, span, false)).flatten(),
            );
        }
        _ => {}
    }
}
