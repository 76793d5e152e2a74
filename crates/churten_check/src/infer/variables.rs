//! Reading a variable, in the engine's order of precedence.

use std::rc::Rc;
use std::sync::Arc;

use churten_template::syntax::{Expr, Symbol};
use churten_value::{Shape, Text, Type, Value};
use churten_vars::{Definition, Level};

use super::evaluator::Infer;
use super::{facts, lack};
use crate::model::guard::Reach;
use crate::model::inferred::{Fault, Form, Inferred};
use crate::model::names::Lack;
use crate::model::origin::{Maker, Origin, Registration};
use crate::model::usage::Usage;
use crate::model::{definedness, elsewhere, implied, words};
use crate::rules::{idle_loop, skipped_result, undefined_variable};

pub(super) fn read_name(infer: &mut Infer, name: Symbol, expr: &Expr) -> Inferred {
    match infer.frame.locals.iter().rev().find(|(local, _)| *local == name.as_str()) {
        Some((_, value)) if infer.frame.is_macro || is_for_other_items(infer, value) => Inferred::unknown(),
        Some((_, value)) => value.clone(),
        None if is_circular(infer, name.as_str()) => {
            // That has a warning of its own, where it is written.
            if is_input_of_inventory(infer, name.as_str()) {
                return Inferred::unknown();
            }
            // Where nothing else gives it a value, it is meant to come from `-e`, which hides this definition.
            let mention = infer.session.mentions.of(name.as_str());
            let is_input = mention.is_only(Usage::InlineVariable) && mention.is_documented();
            infer.report(undefined_variable::circular(name.as_str(), infer.locate(expr.at), !is_input));
            Inferred::unknown()
        }
        None if is_handed_to_itself(infer, name.as_str()) => {
            infer.report(undefined_variable::circular(name.as_str(), infer.locate(expr.at), false));
            Inferred::unknown()
        }
        None => {
            infer.session.names.borrow_mut().read.insert(name.as_str());
            check_hidden_item(infer, name.as_str(), expr);
            check_skipped_assignment(infer, name, expr);
            check_overwritten_result(infer, name.as_str());
            note_caller(infer, name.as_str(), expr);
            if let Some(missing) = facts::ungathered_variable(infer, name.as_str(), expr) {
                return missing;
            }
            read_variable(infer, name.as_str()).unwrap_or_else(|| {
                let reader = infer.frame.source.span().filter(|_| !infer.frame.is_macro && !infer.is_stray);
                let stand_in = reader.and_then(|reader| elsewhere::value(infer.session, name.as_str(), reader.path()));
                lack::undefined(infer, name, expr).with_stand_in(stand_in.unwrap_or_default())
            })
        }
    }
}

/// Code that a condition on a loop's item rules out is meant for other items, of which this one says nothing.
fn is_for_other_items(infer: &Infer, value: &Inferred) -> bool {
    let is_of_loop = |path: &String| {
        let root = path.split(['.', '[']).next().unwrap_or_default();
        infer.is_bound(root) || infer.frame.has_local(root)
    };
    infer.guard.reach == Reach::Speculative
        && value.registration().is_none()
        && infer.guard.narrowed.iter().any(|(path, _)| is_of_loop(path))
}

/// `region: "{{ region }}"` in an inventory, which says that `-e` gives it.
fn is_input_of_inventory(infer: &Infer, name: &str) -> bool {
    infer.scope.definition(name).is_some_and(|found| {
        matches!(found.level, Level::Group | Level::Host)
            && found.value.as_str().is_some_and(|text| words::is_only_name(text, name))
    })
}

/// Whether reading the variable here is sure to lead back to here.
fn is_circular(infer: &Infer, name: &str) -> bool {
    infer.open_variables.iter().any(|open| open == name)
        && infer.guard.reach == Reach::Certain
        && infer.state.host.is_some()
        && !infer.may_define(name)
        && !infer.state.variables.contains_key(name)
}

/// `port: "{{ port }}"` for a role or an include, which is meant to hand on the play's own value, and hides that.
fn is_handed_to_itself(infer: &Infer, name: &str) -> bool {
    if !infer.is_in_task || infer.open_variables.last().is_none_or(|open| open != name) {
        return false;
    }
    let definitions = infer.scope.definitions(name);
    let Some((own, hidden)) = definitions.split_first() else { return false };
    let is_of_play = |other: &Definition| (Level::Group..=Level::VarsFile).contains(&other.level);
    matches!(own.level, Level::Role | Level::Task | Level::RoleParams | Level::IncludeParams)
        && own.value.as_text() == Some(&infer.frame.source)
        && infer.guard.reach != Reach::Speculative
        && infer.open_branches == 0
        && match infer.state.variables.get(name) {
            Some(set) => set.level < own.level,
            None => hidden.iter().any(is_of_play) && (own.level > Level::SetFact || !is_assigned(infer, name)),
        }
}

fn is_assigned(infer: &Infer, name: &str) -> bool {
    infer.session.mentions.of(name).has(Usage::Assigned)
}

/// The variable's value, or `None` if nothing is known to define it.
pub(crate) fn read_variable(infer: &mut Infer, name: &str) -> Option<Inferred> {
    let is_speculative = infer.guard.reach == Reach::Speculative;
    let bound = infer.bound.iter().rev().find(|(bound, _)| bound == name);
    infer.read_bound.extend(bound.map(|(name, _)| name.clone()));
    let mut value = match bound {
        Some((_, value)) if is_for_other_items(infer, value) => Inferred::unknown(),
        Some((_, value)) => value.clone(),
        None => remembered(infer, name, is_speculative)?,
    };
    value.is_assumed |= is_speculative && !matches!(value.form, Form::Typed(_));
    Some(value)
}

fn remembered(infer: &mut Infer, name: &str, is_speculative: bool) -> Option<Inferred> {
    let table = usize::from(is_speculative);
    if let Some((value, trips)) = infer.variables[table].get(name).cloned() {
        trips.iter().for_each(|missing| infer.trip(missing));
        return Some(value);
    }
    let name = Text::from(name);
    infer.read_names.insert(name.clone());
    // A definition that leads back to itself finds this.
    infer.variables[table].insert(name.clone(), (Inferred::unknown(), Vec::new()));
    let before = infer.tripped.len();
    infer.open_variables.push(name.clone());
    let value = look_up(infer, &name);
    infer.open_variables.pop();
    match &value {
        Some(value) => infer.variables[table].insert(name, (value.clone(), infer.tripped[before..].to_vec())),
        None => infer.variables[table].remove(&name),
    };
    value
}

fn look_up(infer: &mut Infer, name: &Text) -> Option<Inferred> {
    if let Some(magic) = magic_variable(infer, name) {
        return Some(magic);
    }
    let definition = infer.scope.definition(name);
    let level = definition.as_ref().map(|definition| definition.level);
    if let Some(set) = infer.state.variables.get(name).filter(|set| Some(set.level) > level) {
        let below =
            definition.filter(|_| !set.is_certain).map(|definition| value_of_definition(infer, name, &definition));
        return Some(below.map_or_else(|| set.value.clone(), |below| set.value.or(&below)));
    }
    if level.is_none()
        && ["getent_group", "getent_passwd", "getent_shadow"].contains(&name.as_str())
        && infer.may_define(name)
    {
        // Each entry is a list of its fields, all of them strings.
        let origin = Origin { name: name.clone(), span: None, maker: Maker::Facts };
        return Some(Inferred { origin: Some(Rc::new(origin)), ..Type::map(Type::list(Type::Str)).into() });
    }
    let may_be_fact = level <= Some(Level::Facts) && (name == "ansible_facts" || !infer.state.lacks_facts());
    let fact = may_be_fact.then(|| fact_named(infer, name)).flatten();
    fact.or_else(|| Some(value_of_definition(infer, name, &definition?)))
}

pub(super) fn value_of_definition(infer: &mut Infer, name: &Text, definition: &Definition) -> Inferred {
    // Code that this host or caller does not reach may be meant for those that have other values.
    let is_of_caller = matches!(definition.level, Level::RoleParams | Level::IncludeParams);
    let is_of_host = infer.state.host.is_some() && matches!(definition.level, Level::Group | Level::Host);
    if (is_of_host || is_of_caller) && infer.guard.reach == Reach::Speculative {
        return Inferred::unknown();
    }
    let is_overridable = infer.state.may_override(name, definition.level, &infer.session.mentions)
        || (definition.level < Level::Role && infer.session.has_hidden_variables())
        // That is how a playbook lists what it expects from `-e`.
        || (definition.level == Level::Play && definition.value.is_none());
    let value = within_budget(infer, definition).defined_as(name, definition.span);
    let is_typed = matches!(value.form, Form::Typed(_));
    value.assumed_if(is_overridable && !is_typed)
}

/// Some projects build a whole configuration in one variable, which hundreds of tasks then read. Its mistakes show the
/// first few times, so after that it is unknown.
fn within_budget(infer: &mut Infer, definition: &Definition) -> Inferred {
    const COSTLY_STEPS: usize = 300;
    const MAX_EVALUATIONS: usize = 3;
    let Some(span) = definition.span.filter(|_| !definition.value.is_plain()) else {
        return infer.value(&definition.value, definition.span);
    };
    let key = (span, infer.state.host.clone());
    if infer.session.seen.borrow().costly_values.get(&key).is_some_and(|count| *count >= MAX_EVALUATIONS) {
        return Inferred::unknown();
    }
    let before = infer.steps;
    let value = infer.value(&definition.value, definition.span);
    if infer.steps > before + COSTLY_STEPS {
        *infer.session.seen.borrow_mut().costly_values.entry(key).or_default() += 1;
    }
    value
}

pub(super) fn fact_named(infer: &Infer, name: &Text) -> Option<Inferred> {
    let facts = infer.session.modules.facts();
    let of = match name.strip_prefix("ansible_")? {
        "facts" => Type::Map(facts.clone()),
        short => facts.fields.iter().find(|(fact, _)| fact == short)?.1.clone(),
    };
    let origin = Origin { name: name.clone(), span: None, maker: Maker::Facts };
    Some(Inferred { origin: Some(Rc::new(origin)), ..of.into() })
}

/// The variables that only a run gives a value, and those that only an inventory does.
fn magic_variable(infer: &Infer, name: &str) -> Option<Inferred> {
    let (names, has_host) =
        (|| Type::list(Type::Str), infer.state.host.is_some() && !infer.state.may_define_anything());
    let has_groups = has_host && infer.state.changed_groups.is_none();
    Some(Inferred::from(match name {
        "inventory_hostname" | "inventory_hostname_short" if !has_host => Type::Str,
        "ansible_connection" | "ansible_python_interpreter" if infer.state.host.is_none() => Type::Str,
        "group_names" if !has_groups => names(),
        "groups" if !has_groups && infer.session.has_inventory => return Some(open_groups(infer)),
        "groups" if !has_host => Type::map(names()),
        "ansible_play_hosts" | "ansible_play_hosts_all" | "ansible_play_batch" | "play_hosts" => names(),
        "ansible_role_names" | "ansible_play_role_names" | "ansible_dependent_role_names" | "role_names" => names(),
        "ansible_run_tags" | "ansible_skip_tags" => names(),
        "ansible_check_mode" | "ansible_diff_mode" => Type::Bool,
        "ansible_verbosity" | "ansible_forks" => Type::Int,
        "ansible_playbook_python" | "ansible_play_name" | "role_uuid" => Type::Str,
        "ansible_version" => {
            let numbers = ["major", "minor", "revision"].map(|part| (part, Type::Int));
            Type::record([("full", Type::Str), ("string", Type::Str)].into_iter().chain(numbers))
        }
        "hostvars" | "vars" => Type::map(Type::Any),
        "inventory_dir" | "inventory_file" | "_task" => Type::Any,
        // A role that is checked alone is named by its path.
        "role_name" | "ansible_role_name" if infer.state.play.is_none() => Type::Str,
        "omit" => return Some(Form::Omit.into()),
        "self" | "undef" => Type::Any,
        _ => return None,
    }))
}

/// Notes whether the include that leads here gives a variable that only such callers define.
fn note_caller(infer: &Infer, name: &'static str, expr: &Expr) {
    let (state, mentions) = (infer.state, &infer.session.mentions);
    let Some(caller) = state.caller.filter(|_| {
        infer.is_in_task && mentions.of(name).is_only(Usage::InlineVariable) && !mentions.of(name).has(Usage::InManual)
    }) else {
        return;
    };
    let is_given = infer.scope.definition(name).is_some();
    let is_lacking = !is_given
        && !infer.is_bound(name)
        && !state.is_guessing
        && infer.guard.reach != Reach::Speculative
        && infer.open_branches == 0;
    let mut names = infer.session.names.borrow_mut();
    let callers = names.callers.entry((infer.place(expr.at).id(), name)).or_default();
    callers.giving.extend(is_given.then_some(caller));
    callers.lacking.extend(is_lacking.then_some(caller));
}

/// Trips if only a task with conditions sets the variable, and this place has fewer.
fn check_skipped_assignment(infer: &mut Infer, name: Symbol, expr: &Expr) {
    let (name, state) = (name.as_str(), infer.state);
    let Some(set) = state.variables.get(name).filter(|set| !set.is_certain) else { return };
    let is_exposed = infer.open_branches + infer.assumed_branches == 0
        && (definedness::has_fewer_conditions(&infer.guard, &set.conditions) || is_asked_otherwise(infer, name, &set.conditions))
        && !infer.is_bound(name)
        && !implied::may_be_implied(name)
        // An include that was not followed may have come to the same task again.
        && !state.may_set(name, &infer.session.mentions)
        && infer.scope.definition(name).is_none();
    if is_exposed {
        let lack = Lack::Skipped(set.conditions.last().and_then(Value::span));
        let fault = Fault::Variable { name, place: infer.place(expr.at), lack };
        infer.used(infer.missing(expr, fault));
    }
}

/// What an include hands on is evaluated when it is read, and so with the item of whichever loop is innermost then.
fn check_hidden_item(infer: &Infer, name: &str, expr: &Expr) {
    let is_hidden = infer.hidden_item.as_deref() == Some(name);
    let handed_on =
        infer.open_variables.last().filter(|_| is_hidden).filter(|variable| {
            infer.scope.definition(variable).is_some_and(|found| found.level == Level::IncludeParams)
        });
    if let Some(variable) = handed_on {
        infer.report(idle_loop::hidden_item(variable, name, infer.locate(expr.at)));
    }
}

fn check_overwritten_result(infer: &Infer, name: &str) {
    let Some(result) = infer.state.variables.get(name).map(|set| &set.value) else { return };
    let is_under_its_conditions =
        |task: &Registration| task.conditions.iter().all(|own| infer.guard.conditions.contains(own));
    if infer.is_in_task
        && !infer.is_bound(name)
        && result.registration().is_some_and(|task| !is_under_its_conditions(task))
    {
        infer.report(skipped_result::overwritten(result));
    }
}

/// Whether the conditions here have nothing to do with the `others`, under which `name` is set. One on what a task has
/// set may have, and a list that gathers items may be known to get some.
fn is_asked_otherwise(infer: &Infer, name: &str, others: &[Value]) -> bool {
    let (mentions, own) = (&infer.session.mentions, &infer.guard.conditions);
    let only_in = |these: &[Value], those: &[Value]| {
        Vec::from_iter(these.iter().filter(|it| !those.contains(it)).map(Value::to_text))
    };
    let (own, others) = (only_in(own, others), only_in(others, own));
    let is_related = |word: &str| {
        (word.contains('_') || mentions.of(word).is_defined())
            && (infer.state.variables.contains_key(word) || others.iter().any(|other| words::has_word(other, word)))
    };
    !others.is_empty()
        && !mentions.of(name).has(Usage::Tested)
        && !own.iter().flat_map(|text| words::split(text)).any(is_related)
}

/// `groups` where tasks may have changed them: the names that are known, with room for more.
fn open_groups(infer: &Infer) -> Inferred {
    let inventory = infer.session.variables.inventory();
    let listed = inventory.groups_variable().keys().map(Value::to_text);
    let names = listed.chain(infer.state.changed_groups.iter().flatten().cloned());
    let hosts = Type::list(Type::Str);
    Type::Map(Arc::new(Shape { fields: names.map(|name| (name, hosts.clone())).collect(), rest: Some(hosts) })).into()
}
