//! Variables and arguments as they are written, whether or not anything reads them.

use std::path::Path;

use churten_playbook::RAW_PARAMS;
use churten_source::Span;
use churten_template::{Scope, syntax};
use churten_value::{Map, Value};
use churten_vars::{HostScope, Level};

use super::loading;
use crate::infer::conditions;
use crate::infer::evaluator::Infer;
use crate::model::guard::Reach;
use crate::model::session::Session;
use crate::rules::{
    decimal_mode, float_version, ini_comment, literal_argument, lost_assignment, misplaced_braces, undefined_variable,
    unlikely_argument, unstable_value, unused_setting, yaml_surprise,
};

pub(super) fn is_unchecked(session: &Session, vars: &Map) -> bool {
    !vars.is_empty() && vars.span().is_none_or(|span| !session.seen.borrow().definitions.contains(&span))
}

/// Gives the maps of a file of variables, unless it cannot be read.
pub(super) fn check_file(infer: &mut Infer, file: &Path) -> Option<Vec<Map>> {
    loading::load_vars(infer.session, file).inspect(|maps| maps.iter().for_each(|vars| check_all(infer, vars)))
}

pub(super) fn check_all(infer: &mut Infer, vars: &Map) {
    if vars.span().is_none_or(|span| infer.session.seen.borrow_mut().definitions.insert(span)) {
        check_each(infer, vars);
    }
}

/// Also for a map that has been met before: an `import_playbook` adds its variables to those of the play.
pub(super) fn check_each(infer: &mut Infer, vars: &Map) {
    vars.iter_spanned().for_each(|(name, value, span)| check(infer, name, value, span));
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
    infer.session.report(yaml_surprise::key_without_colon(name, value).or_else(|| yaml_surprise::doubled_colon(name)));
    let is_new = |span: Span| infer.session.seen.borrow_mut().values.insert(span);
    if infer.session.is_in_focus(span) && span.is_none_or(is_new) {
        infer.session.report(ini_comment::check(&name.to_text(), value, span));
        infer.session.report(undefined_variable::built_on_itself(&name.to_text(), value, span));
        infer.session.report(unstable_value::check(&name.to_text(), value, span, &infer.session.mentions));
        check_spelling(infer.session, &name.to_text(), value, span);
        infer.session.report(misplaced_braces::name_as_value(infer.session, &name.to_text(), value, span));
        infer.at_most(Reach::Speculative, |infer| infer.needed(value, span));
    }
}

/// Looks for numbers and booleans that were meant as text, and text that was meant as a template.
/// `key` is the nearest key above the value.
pub(super) fn check_spelling(session: &Session, key: &str, value: &Value, span: Option<Span>) {
    let is_lone = |words: usize, all: usize| words > 0 && words + 1 == all;
    match value {
        Value::Map(members) => {
            session.report(unused_setting::odd_key(session, members.values()));
            let is_among_words = is_lone(members.names().count(), members.len());
            for (key, member, span) in members.iter_spanned() {
                session.report(span.filter(|_| is_among_words).and_then(|span| yaml_surprise::key(key, span)));
                session.report(yaml_surprise::doubled_colon(key));
                check_spelling(session, &key.to_text(), member, span);
            }
        }
        Value::List(items) => {
            session.report(unused_setting::odd_key(session, items.iter()));
            let is_among_words = is_lone(items.iter().filter_map(Value::as_str).count(), items.len());
            for (index, item) in items.iter().enumerate() {
                session.report(yaml_surprise::written(item, items.span_of(index), is_among_words));
                session.report(yaml_surprise::item(item, items.span_of(index)));
                check_spelling(session, key, item, items.span_of(index));
            }
        }
        Value::Str(text) => {
            // The conditions of an `assert` need no braces, and a line for a file may hold any quote.
            if key != "that" {
                session.report(misplaced_braces::check(session, text, span));
                let is_free_text = ["content", "description", "insertafter", "insertbefore", "line", "replace"]
                    .contains(&key)
                    || key.ends_with("msg")
                    || key.contains('"');
                if !is_free_text
                    || (["line", "replace"].contains(&key) && (text.ends_with('"') || text.ends_with("}}'")))
                {
                    session.report(yaml_surprise::stray_quote(text, span));
                }
                session.report(yaml_surprise::quoted_block(text, key, span));
                if !is_free_text {
                    let is_for_shell = ["cmd", "command", "job", RAW_PARAMS].iter().any(|word| key.contains(word));
                    session.report(yaml_surprise::inner_quotes(text, span).filter(|_| !is_for_shell));
                    let is_pattern = key.contains("search") || key.contains("regex");
                    session.report(literal_argument::blanks_around(text, span).filter(|_| !is_pattern));
                }
            }
            session.report(yaml_surprise::misspelt_switch(text, span));
            session.report(unlikely_argument::of_date_format(text, span));
            session.report(misplaced_braces::bare_expression(session, key, text, span));
            session.report(misplaced_braces::bare_operator(key, text, span));
            if text.is_trusted()
                && text.contains("{%")
                && let Ok(template) = syntax::parse_cached(text, syntax::Form::Template, &session.inline_syntax)
            {
                session.report(lost_assignment::unread(&template.body, text, &session.mentions));
            }
        }
        _ if value.is_number() => {
            let surprise = yaml_surprise::written(value, span, false);
            session.report(surprise.or_else(|| float_version::written(key, value, span)));
            if key == "mode" || key.ends_with("_mode") {
                session.report(decimal_mode::check(value, span, false));
            }
        }
        _ => {}
    }
}

/// What a role gives to the roles that it depends on, which need not be installed.
pub(super) fn check_dependencies(infer: &mut Infer, role: &Path) {
    let session = infer.session;
    let files = session.listings.data_files(role, &["meta"]);
    let main = files.iter().find(|file| file.file_stem().is_some_and(|stem| stem == "main"));
    let meta = main.and_then(|file| session.loader.load_code(file).ok()).unwrap_or_default();
    let lines = meta.get("dependencies").map(Value::as_items).unwrap_or_default();
    for (key, value, span) in lines.iter().filter_map(Value::as_map).flat_map(Map::iter_spanned) {
        let before = infer.guard.clone();
        infer.guard.reach = Reach::Speculative;
        match key.as_str() {
            Some("when") => conditions::require(infer, value.as_items(), span),
            _ => drop(infer.needed(value, span)),
        }
        infer.guard = before;
    }
}
