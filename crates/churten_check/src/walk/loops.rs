//! A task's loop.

use churten_playbook::{Action, Loop, RAW_PARAMS, Task, builtin_name};
use churten_value::{Map, Text, Type, Value};

use super::definitions;
use crate::infer::collections::{self, MAX_ITEMS};
use crate::infer::evaluator::Infer;
use crate::infer::{conditions, fallbacks, variables};
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;
use crate::model::{definedness, parsed, spelling, words};
use crate::rules::unfit_default::{self, Needed};
use crate::rules::{idle_loop, literal_argument, loop_input, missing_file};

/// An include is followed for each item only if there are no more than these.
const MAX_INCLUDED_ITEMS: usize = 4;

/// The names of a loop's item and index.
pub(super) fn names(task: &Task) -> (Text, Option<Text>) {
    let control = &task.loop_control;
    (control.loop_var.as_ref().map_or("item".into(), Value::to_text), control.index_var.as_ref().map(Value::to_text))
}

pub(super) fn bind(infer: &mut Infer, task: &Task, item: Inferred) {
    let (name, index) = names(task);
    for name in index.iter().chain([&name]) {
        infer.session.names.borrow_mut().note_defined(name, name.span().or(task.span));
    }
    index.into_iter().for_each(|index| infer.bind(index, Type::Int.into()));
    let span = task.looping.as_ref().and_then(|looping| looping.items.span());
    infer.bind(name.clone(), item.defined_as(&name, span));
}

/// The items to check the task with, each with how sure it is that the loop has such an item.
pub(super) fn items(infer: &mut Infer, task: &Task, looping: &Loop) -> Vec<(Inferred, Reach)> {
    // A loop's value may be undefined where the task's conditions are false, so those come first.
    let (before, (name, _)) = (infer.guard.clone(), names(task));
    bind(infer, task, Inferred::unknown());
    conditions::require(infer, &task.keywords.when, task.span);
    let is_about_item = |when: &Value| when.to_text().contains(name.as_str());
    if infer.guard.reach == Reach::Conditional && infer.guard.conditions.iter().all(is_about_item) {
        infer.guard.reach = before.reach;
    }

    // Without items, a condition that needs one fails, and those after it guard nothing.
    if let Some(position) = task.keywords.when.iter().position(|when| needs_item(when, &name)) {
        infer.guard = before.clone();
        conditions::require(infer, &task.keywords.when[..position], task.span);
    }
    infer.unbind(&name);
    let list = list(infer, looping);
    let is_unflattened = looping.lookup.is_none() && looping.items.as_list().is_some();
    let any_item = |infer: &mut Infer| {
        let of_expression = looping
            .lookup
            .is_none()
            .then(|| parsed::expression(&looping.items, |expr, _| Some(collections::any_item_of(infer, &list, expr))));
        of_expression.flatten().unwrap_or_else(|| collections::any_item(infer, &list))
    };
    let items = match infer.items(&list) {
        Some(all) if all.is_empty() => vec![(any_item(infer), Reach::Speculative)],
        Some(all) if matches!(task.action, Action::Module(_)) || all.len() <= MAX_INCLUDED_ITEMS => {
            let rest = (all.len() > MAX_ITEMS).then(|| (collections::any_item(infer, &list), Reach::Conditional));
            // A list that is written as an item stays one, whatever a user puts in it.
            let as_item = |item: Inferred| if is_unflattened { item.made_as(&Type::list(Type::Any)) } else { item };
            all.into_iter().take(MAX_ITEMS).map(|item| (as_item(item), Reach::Certain)).chain(rest).collect()
        }
        _ => vec![(any_item(infer), Reach::Certain)],
    };
    infer.guard = before;
    items
}

fn needs_item(condition: &Value, item: &str) -> bool {
    parsed::condition(condition, |expr, _| Some(definedness::needs(expr, item))) == Some(true)
}

/// Looks at what a task, whose rounds have been evaluated, does with its items.
pub(super) fn check_use(infer: &Infer, task: &Task, looping: &Loop, module: &str) {
    // A loop around the task's own may be the extended one.
    if infer.session.mentions.of("extended").count() == 0 {
        infer.report(loop_input::not_extended(task));
    }
    if looping.lookup.as_deref().is_some_and(|lookup| !["dict", "items", "list"].contains(&builtin_name(lookup))) {
        return;
    }
    let (item, index) = names(task);
    if ["copy", "template"].contains(&module) {
        infer.report(idle_loop::same_destination(task, looping, &item));
    }
    let is_read = index.iter().chain([&item]).any(|name| infer.read_bound.contains(name));
    if !is_read && task.loop_control.loop_var.is_none() {
        infer.report(
            infer
                .missed
                .iter()
                .find_map(|(name, place)| idle_loop::other_name(task, name, place, &infer.session.mentions)),
        );
    }
    // What is not evaluated here may read it: a template, a lookup, a module's own action, or a user's value.
    let Action::Module(call) = &task.action else { return };
    let has_use =
        |value: &Value| ["lookup(", "ansible_loop", item.as_str()].iter().any(|it| value.to_text().contains(it));
    let may_hide_use = |value: &Value| {
        has_use(value)
            || words::printed(&value.to_text()).any(|name| infer.definition_of(name).is_some_and(|it| has_use(&it)))
    };
    let has_several = !matches!(&looping.items, Value::List(items) if items.len() < 2) && index.is_none();
    if is_read && has_several && task.vars.is_empty() {
        infer.report(idle_loop::same_place(task, module, may_hide_use));
    }
    // The action of another collection may render a file that it is given.
    let may_render = module.is_empty()
        && (call.args_template.is_some()
            || call.args.names().any(|name| ["src", "template", RAW_PARAMS].contains(&name)));
    let is_in_sight = !task.action_name.contains("template")
        && module != "include_vars"
        && !may_render
        && task.register.is_empty()
        && !call.args.values().chain(task.vars.iter().flat_map(Map::values)).any(may_hide_use);
    // A loop over a variable may stand for the condition that it has items.
    let is_harmless = looping.items.as_str().is_some_and(|written| {
        module == "set_fact"
            || looping.lookup.as_deref() == Some("dict")
            || written.contains("'equalto'")
            || module == "fail"
    });
    if is_in_sight && !is_read && !is_harmless {
        infer.report(idle_loop::unread(looping, &item));
    }
}

/// The list that a loop runs over.
fn list(infer: &mut Infer, looping: &Loop) -> Inferred {
    let (written, lookup) = (&looping.items, looping.lookup.as_deref().map(builtin_name));
    definitions::check_spelling(infer.session, "", written, written.span());
    let sum = loop_input::sum_as_text(written).filter(|_| matches!(lookup, None | Some("items" | "list")));
    if sum.is_some() {
        infer.report(sum);
        return Inferred::unknown();
    }
    if let Some((lookup, options)) = lookup.zip(lookup.and_then(infer.session.python.support.native_lookup)) {
        infer.report(loop_input::malformed_terms(lookup, options, written));
    }
    if lookup.is_none() {
        infer.report(unfit_default::of_loop(written));
    }
    for pattern in written.as_items().iter().filter_map(Value::as_text).filter(|_| lookup == Some("fileglob")) {
        infer.report(literal_argument::wildcard_in_directory(pattern, || pattern.span()));
    }
    if has_bare_name(infer, lookup, written) {
        return Inferred::unknown();
    }
    if lookup == Some("first_found") {
        infer.check_for_slips(written);
        infer.report(loop_input::first_found_options(written));
        if !infer.may_fail {
            infer.report(missing_file::among_first_found(infer.search_path, written));
        }
        return Type::list(Type::Str).into();
    }
    // All items are worked out first, also those that a condition then skips.
    let value = infer.needed(written, None);
    if infer.has_firm_type(&value) {
        let item = if lookup == Some("dict") { collections::any_item(infer, &value) } else { Inferred::unknown() };
        infer.report(loop_input::of_task(lookup, &value, &item, written.span()));
    }
    if lookup == Some("subelements") {
        check_subelements(infer, &value, written);
    }
    if lookup.is_none() {
        fallbacks::check_loop(infer, &value, written);
        if may_be_lone_pair(infer, written) {
            infer.report(loop_input::lookup_for_query(written.span()));
        }
        infer.report(unfit_default::of_variable(&value, Needed::List, infer.guard.reach, || written.span()));
    }
    through_lookup(infer, lookup, value)
}

/// `lookup('dict', name)`, unless that dictionary is known to have several keys.
fn may_be_lone_pair(infer: &mut Infer, written: &Value) -> bool {
    let term = parsed::expression(written, |expr, _| spelling::name(spelling::lookup_term(expr, "dict")?));
    term.is_some_and(|name| variables::read_variable(infer, name).unwrap_or_default().keys().len() < 2)
}

/// Each item of the first of the `terms` has to have the key that the second names.
fn check_subelements(infer: &mut Infer, terms: &Inferred, written: &Value) {
    let Some([list, key]) = infer.items(terms).and_then(|terms| <[Inferred; 2]>::try_from(terms).ok()) else { return };
    let Some(key) = key.as_known().filter(|key| key.as_str().is_some_and(|key| !key.contains('.'))) else { return };
    let items = infer.items(&list).unwrap_or_default();
    let is_written_map = |item: &&Inferred| item.written.is_some() && matches!(item.outer_type(), Type::Map(_));
    let lacking = items.iter().filter(is_written_map).find(|item| !item.keys().contains(key));
    if let Some(item) = lacking.filter(|_| infer.guard.reach != Reach::Speculative) {
        infer.report(loop_input::without_subelements(item, key, key.span().or(written.span())));
    }
}

/// Reports each name of a variable that stands where its value was meant.
fn has_bare_name(infer: &mut Infer, lookup: Option<&str>, written: &Value) -> bool {
    let lists = match lookup {
        Some("nested" | "together") => written.as_items(),
        Some("subelements") => written.as_items().get(..1).unwrap_or_default(),
        _ => std::slice::from_ref(written),
    };
    let takes_one_list = written.as_str().is_some() && matches!(lookup, None | Some("dict" | "items" | "list"));
    let mut is_found = false;
    for name in lists.iter().filter_map(Value::as_text).filter(|name| !name.is_template()) {
        let keyword = lookup.map_or("loop".to_owned(), |lookup| format!("with_{lookup}"));
        let finding = match conditions::path_value(infer, name).filter(|value| value.outer_type() != Type::Any) {
            Some(value) => loop_input::bare_name(&keyword, name, &value),
            None => loop_input::bare_input(&keyword, name, &infer.session.mentions).filter(|_| takes_one_list),
        };
        is_found |= finding.is_some();
        infer.report(finding);
    }
    is_found
}

fn through_lookup(infer: &mut Infer, lookup: Option<&str>, value: Inferred) -> Inferred {
    match (lookup, value.outer_type()) {
        (None | Some("list"), Type::List(_)) => value,
        (Some("items"), Type::List(_)) => flattened(infer, &value),
        (Some("items"), Type::Map(_)) if !value.is_placeholder() && !value.is_whole_result() => {
            Inferred::list(vec![value])
        }
        (Some("dict"), _) => collections::to_pairs(infer, &value),
        (Some("indexed_items"), Type::List(_)) => {
            let items = flattened(infer, &value);
            Inferred::list(vec![Inferred::list(vec![Type::Int.into(), collections::any_item(infer, &items)])])
        }
        (Some("indexed_items"), _) => Inferred::list(vec![Inferred::list(vec![Type::Int.into(), Inferred::unknown()])]),
        (Some("filetree" | "community.general.filetree"), _) => Type::list(Type::map(Type::Any)).into(),
        (Some("fileglob" | "inventory_hostnames" | "lines" | "sequence"), _) => Type::list(Type::Str).into(),
        (Some(lookup @ ("nested" | "subelements" | "together")), _) => tuple(infer, lookup, &value)
            .map_or_else(|| Type::list(Type::list(Type::Any)).into(), |tuple| Inferred::list(vec![tuple])),
        _ => Inferred::unknown(),
    }
}

fn is_scalar_or_map(value: &Inferred) -> bool {
    value.outer_type().alternatives().iter().all(|of| !matches!(of, Type::Any | Type::List(_)))
}

fn flattened(infer: &mut Infer, list: &Inferred) -> Inferred {
    let Some(items) = infer.items(list) else {
        return if is_scalar_or_map(&collections::any_item(infer, list)) { list.clone() } else { Inferred::unknown() };
    };
    let spread = |item: Inferred| match infer.items(&item) {
        Some(inner) => inner,
        None if is_scalar_or_map(&item) => vec![item],
        None => vec![Inferred::unknown()],
    };
    Inferred::list(items.into_iter().flat_map(spread).collect()).assumed_if(list.is_assumed)
}

/// What stands for any item of a lookup that combines the items of its terms.
fn tuple(infer: &mut Infer, lookup: &str, terms: &Inferred) -> Option<Inferred> {
    let terms = infer.items(terms)?;
    let is_list = |term: &Inferred| matches!(term.outer_type(), Type::List(_));
    let mut parts: Vec<_> = terms
        .iter()
        .map(|term| if is_list(term) { collections::any_item(infer, term) } else { Inferred::unknown() })
        .collect();
    if lookup == "subelements" {
        parts = vec![parts.into_iter().next()?, Inferred::unknown()];
    }
    // `nested` spreads the items that are lists, which shifts the others.
    (lookup != "nested" || parts.iter().all(is_scalar_or_map)).then(|| Inferred::list(parts))
}
