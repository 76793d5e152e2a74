//! Attributes, items and members.

use churten_template::syntax::{Expr, ExprKind};
use churten_value::{Text, Type, Value};
use churten_vars::Level;

use super::evaluator::Infer;
use super::{facts, hostvars};
use crate::model::finding::Finding;
use crate::model::guard::{self, Reach};
use crate::model::inferred::{Absence, Fault, Form, Inferred, Missing};
use crate::model::names::Lack;
use crate::model::origin::Origin;
use crate::model::usage::Usage;
use crate::model::{definedness, spelling, types, words};
use crate::rules::missing_attribute::keys;
use crate::rules::{misplaced_braces, missing_attribute, never_equal, pointless_test, skipped_result};

/// `object.name`. `expr` is the whole of that.
pub(super) fn attribute_of(infer: &mut Infer, object: &Expr, name: &str, expr: &Expr) -> Inferred {
    if let Some(value) = hostvars::of_other_host(infer, object, name, expr) {
        return value;
    }
    if guard::is_name(object, "groups") {
        infer.session.names.borrow_mut().note_sought(&name.into(), || infer.place(expr.at));
    }
    if matches!(&object.kind, ExprKind::Name(root) if root.as_str() == "loop") && infer.frame.is_in_loop {
        infer.report(missing_attribute::of_loop(name, || infer.locate(expr.at)));
        if ["index", "index0", "length", "revindex", "revindex0"].contains(&name) {
            return Type::Int.into();
        }
    }
    // What a template sets for itself may be a `namespace`, which has members of any name.
    let is_local = guard::root(object).is_some_and(|root| infer.session.mentions.of(root).has(Usage::Local));
    let (object, key) = (infer.expr(object), Value::from(name));
    if ["items", "keys", "values"].contains(&name) && object.keys().contains(&key) {
        infer.report(missing_attribute::hidden_by_method(&object, name, infer.locate(expr.at)));
        return Inferred::unknown();
    }
    let of = infer.firm_type(&object);
    let is_method = match of {
        Type::Str => types::method(&of, name).is_some(),
        Type::Map(_) => ["items", "keys", "values"].contains(&name),
        // A dictionary's method comes before its key of the same name.
        Type::Any if !object.is_undefined() && !is_local => ["items", "keys", "values"].contains(&name),
        _ => false,
    };
    if is_method {
        // `value.keys is defined` asks for the type, so this counts only where the member is needed.
        let finding = missing_attribute::uncalled_method(&object, name, infer.locate(expr.at));
        let fault = if of == Type::Str { Fault::Found(finding) } else { Fault::Written(finding) };
        return infer.missing(expr, fault).assumed_if(true);
    }
    read_member(infer, &object, &key, expr)
}

/// `object[index]`. `expr` is the whole of that.
pub(super) fn item_of(infer: &mut Infer, object: &Expr, index: &Expr, expr: &Expr) -> Inferred {
    let was_key = std::mem::replace(&mut infer.frame.is_key, true);
    let key = infer.strict(index);
    infer.frame.is_key = was_key;
    if guard::is_name(object, "groups") {
        infer.note_sought(index);
    } else if guard::is_name(object, "hostvars") && matches!(index.kind, ExprKind::Literal(_)) {
        hostvars::check_host(infer, &key, expr);
    }
    let sure_name = key.as_str().filter(|_| !key.is_assumed);
    if let Some(value) = sure_name.and_then(|name| hostvars::of_other_host(infer, object, name, expr)) {
        return value;
    }
    let (table, object) = (object, infer.expr(object));
    let is_variable = |name: &str| infer.has_value(name) && !infer.session.mentions.of(name).has(Usage::Key);
    infer.report(misplaced_braces::as_key(table, &object, index, &infer.frame.source, is_variable));
    // `packages[distribution] | default(packages[os_family])` has keys of both kinds.
    let is_for_one_fact = guard::root(table).is_none_or(|name| {
        infer.frame.source.matches(&format!("{name}[")).count() < 2 || !infer.frame.source.contains("distribution")
    });
    if is_for_one_fact && infer.has_standard_values(&key, index) {
        infer.report(never_equal::impossible_key(&object, index));
    }
    let operand = infer.operand(&key, index);
    if let Some(finding) =
        keys::of_other_kind(&object, &infer.firm_type(&object), &operand).filter(|_| infer.has_firm_type(&key))
    {
        infer.report(finding);
        return Inferred::unknown();
    }
    if is_default_without_entry(infer, &object, &key) {
        return infer.missing(expr, Fault::Found(keys::of_default(&object, &operand))).assumed_if(true);
    }
    match (key.as_known(), &object.form) {
        (Some(known), _) if !key.is_assumed => read_member(infer, &object, known, expr),
        (_, Form::Undefined(_)) => object.with_stand_in(Inferred::unknown()),
        (Some(known), _) if infer.decide(&key).is_some() => {
            member_of(infer, &object, known).unwrap_or_default().part_of(&object).assumed_if(true)
        }
        (_, Form::Typed(Type::Map(shape))) if shape.fields.is_empty() => shape.rest.clone().unwrap_or_default().into(),
        (_, Form::Typed(of @ Type::List(_))) => Inferred::from(types::item(of)).part_of(&object),
        _ => Inferred::unknown(),
    }
}

fn is_default_without_entry(infer: &Infer, table: &Inferred, key: &Inferred) -> bool {
    let is_default = |origin: &Origin| infer.session.mentions.of(&origin.name).has(Usage::RoleDefault);
    let lacks = |known: &Value| {
        let keys = table.keys();
        !keys.is_empty() && !keys.contains(known)
    };
    key.is_assumed
        && table.written.is_some()
        && infer.guard.reach == Reach::Certain
        && !infer.session.merges_dictionaries
        && key.origin.as_deref().is_some_and(is_default)
        && key.as_known().is_some_and(|known| known.is_truthy() && lacks(known))
}

pub(super) fn read_member(infer: &mut Infer, object: &Inferred, key: &Value, expr: &Expr) -> Inferred {
    let name = key.as_str().unwrap_or_default();
    if let Some(member) = facts::special_member(infer, object, name, expr) {
        return member;
    }
    let absences = [of_skipped_task, without_content, of_absent_file];
    if let Some(finding) = absences.iter().find_map(|absence| absence(infer, object, name, expr)) {
        return infer.missing(expr, Fault::Found(finding)).assumed_if(true);
    }
    note_lone_member(infer, object, name, expr);
    note_result_member(infer, object, name, expr);
    if let Some(stand_in) = object.stand_in() {
        let member = read_member(infer, stand_in, key, expr);
        return object.clone().with_stand_in(member);
    } else if object.is_undefined() {
        return object.clone();
    }
    let is_method = |of: &Type| types::method(of, name).is_some();
    let is_unlikely = || missing_attribute::is_unlikely(object, name) || (key.is_number() && object.is_whole_result());
    match member_of(infer, object, key).filter(|_| !is_unlikely()) {
        Some(member) => member.part_of(object),
        None if is_of_failure(infer, object, name)
            || name.starts_with("__")
            || object.outer_type().alternatives().iter().any(is_method) =>
        {
            Inferred::unknown()
        }
        None => {
            let is_unsure = object.is_assumed || matches!(object.form, Form::Typed(_));
            infer.missing(expr, missing_member(infer, object, key, expr)).assumed_if(is_unsure)
        }
    }
}

pub(super) fn note_lone_member(infer: &Infer, object: &Inferred, name: &str, expr: &Expr) {
    let mentions = &infer.session.mentions;
    let is_of_user = |root: &str| !root.starts_with("ansible_") && !mentions.of(root).has(Usage::Assigned);
    // A filter such as `selectattr` names the member in a string, apart from its holder.
    let is_users = match spelling::string(expr) {
        Some(_) => !object.is_fact() && object.registration().is_none(),
        None => guard::root(expr).is_some_and(is_of_user),
    };
    let is_open = match &object.form {
        Form::Typed(Type::Map(shape)) => shape.fields.iter().all(|(field, _)| field != name),
        Form::Known(Value::Map(members)) | Form::Lazy(Value::Map(members)) => !members.contains_key(name),
        other => matches!(other, Form::Typed(Type::Any) | Form::Undefined(_)) || object.is_placeholder(),
    };
    if is_open
        && (mentions.is_rare(name) || missing_attribute::misspelt_stream(name).is_some())
        && mentions.of(name).is_only_read()
        // Names with capitals are those of some service.
        && !name.contains(char::is_uppercase)
        && types::method(&Type::Str, name).is_none()
    {
        infer.session.names.borrow_mut().lone_members.insert(name.into(), (infer.place(expr.at), is_users));
    }
}

fn note_result_member(infer: &Infer, result: &Inferred, name: &str, expr: &Expr) {
    let is_whole = match (guard::holder_of(expr).map(|holder| &holder.kind), &result.origin) {
        (Some(ExprKind::Name(root)), Some(origin)) => origin.name == root.as_str(),
        _ => false,
    };
    if let Some(task) = result.registration().filter(|task| is_whole && !task.has_loop && !name.is_empty())
        && !result.keys().contains(&name.into())
    {
        let (module, place) = (task.module.rsplit('.').next().unwrap_or_default(), infer.place(expr.at));
        let mut names = infer.session.names.borrow_mut();
        names
            .result_members
            .entry(module.into())
            .or_default()
            .entry(name.into())
            .or_default()
            .insert(place.id(), place);
    }
}

/// `None` if there is no such member.
fn member_of(infer: &mut Infer, object: &Inferred, key: &Value) -> Option<Inferred> {
    let position = |length: usize| {
        let index = key.as_int()?;
        usize::try_from(if index < 0 { index + length as i64 } else { index }).ok().filter(|index| *index < length)
    };
    match &object.form {
        Form::Members(members) => members.iter().find(|(name, _)| name == key).map(|(_, member)| member.clone()),
        Form::Items(items) => Some(items[position(items.len())?].clone()),
        Form::Known(Value::Map(members)) | Form::Lazy(Value::Map(members)) => {
            Some(infer.value(members.lookup(key)?, key.as_str().and_then(|name| members.span_of(name))))
        }
        Form::Known(Value::List(items)) | Form::Lazy(Value::List(items)) => {
            position(items.len()).map(|index| infer.value(&items[index], items.span_of(index)))
        }
        _ => member_type(&object.to_type(), key).map(Inferred::from),
    }
}

fn of_skipped_task(infer: &Infer, result: &Inferred, name: &str, expr: &Expr) -> Option<Finding> {
    let (task, path) = (result.registration().filter(|_| infer.open_branches == 0)?, guard::path(expr)?);
    let subject = path.strip_suffix(name)?.strip_suffix('.')?;
    let is_whole = result.origin.as_ref()?.name == subject;
    let is_sure = task.is_skipped && infer.guard.reach == Reach::Certain;
    let is_unguarded = definedness::has_fewer_conditions(&infer.guard, &task.conditions)
        && !loops_over_subject_of(infer, &task.conditions);
    let is_exposed = match task.has_loop {
        true => {
            (is_sure || (is_unguarded && infer.guard.narrowing(subject).is_none()))
                && !is_whole
                && infer.is_bound(subject)
                && task.interface.declares(name)
        }
        false => is_whole && (is_sure || is_unguarded),
    };
    is_exposed.then(|| skipped_result::check(result, name, infer.locate(expr.at))).flatten()
}

/// Whether the loop at hand is over a list that the conditions ask about, and so has no items if they are false.
fn loops_over_subject_of(infer: &Infer, conditions: &[Value]) -> bool {
    let lists = infer.bound.iter().filter_map(|(_, item)| Some(item.origin.as_ref()?.span?.text()));
    let mut names = lists.flat_map(words::split).filter(|word| word.contains('_'));
    names.any(|name| conditions.iter().any(|condition| words::has_word(&condition.to_text(), name)))
}

fn without_content(infer: &Infer, result: &Inferred, name: &str, expr: &Expr) -> Option<Finding> {
    let is_absent = name == "content"
        && result.registration().is_some_and(|task| task.lacks_content)
        && result.keys().contains(&"status".into());
    is_absent.then(|| missing_attribute::content_not_returned(result, infer.locate(expr.at)))
}

/// `when: not found.stat.isdir`, which is asked just because the path may not be there.
fn of_absent_file(infer: &Infer, status: &Inferred, name: &str, expr: &Expr) -> Option<Finding> {
    let result =
        guard::root(expr).filter(|_| ["isdir", "islnk", "isreg"].contains(&name) && status.is_file_status())?;
    let is_about_it = |path: &String| words::is_within(path, result);
    let is_guarded =
        infer.guard.narrowed.iter().any(|(path, _)| is_about_it(path)) || infer.state.vouched.iter().any(is_about_it);
    let is_negated = || infer.place(expr.at).parent().is_some_and(|parent| matches!(parent.kind, ExprKind::Not(_)));
    (!is_guarded && !infer.frame.open_parts.is_empty() && is_negated())
        .then(|| missing_attribute::of_absent_file(status, name, infer.locate(expr.at)))
}

fn missing_member(infer: &Infer, object: &Inferred, key: &Value, expr: &Expr) -> Fault {
    let mention = infer.session.mentions.of(&key.to_text());
    let may_be_merged = infer.session.merges_dictionaries && object.written.is_some() && mention.has(Usage::Key);
    if !infer.has_firm_type(object) || may_be_merged || key.as_str() == Some("") {
        return Fault::Excused;
    }
    let own_name = object.origin.as_ref().map(|origin| &origin.name).filter(|name| guard::root(expr) == Some(name));
    let is_in_playbook = |found: churten_vars::Definition| {
        (Level::Play..=Level::Task).contains(&found.level) && found.span.is_some() && found.span == object.written
    };
    let is_constant = !object.is_assumed
        && guard::is_fixed_path(expr)
        && own_name.and_then(|name| infer.scope.definition(name)).is_some_and(is_in_playbook);
    let is_picked =
        |name: &str| infer.guard.narrowed.iter().any(|(path, _)| path.split(['.', '[']).next() == Some(name));
    let is_listed_item = object.written.is_some()
        && guard::is_fixed_path(expr)
        && infer.open_branches == 0
        && own_name.is_some_and(|name| infer.is_own_item(name) && !is_picked(name));
    let is_unheard_of = object.written.is_some()
        && guard::is_fixed_path(expr)
        && !(mention.has(Usage::Key) || mention.has(Usage::Tested) || mention.is_defined() || mention.is_documented());
    let is_default = |name: &Text| {
        let is_set = infer.is_bound(name) || infer.state.variables.contains_key(name);
        !is_set && infer.scope.definition(name).is_some_and(|found| found.level == Level::RoleDefaults)
    };
    // Code that asks for a key which the default lacks is for those who give a dictionary of their own.
    let is_for_others = infer.guard.reach == Reach::Speculative
        && own_name.is_some_and(|name| {
            let lacks = |path: &str| {
                path.strip_prefix(name.as_str())
                    .and_then(|rest| rest.strip_prefix('.'))
                    .is_some_and(|key| !object.keys().contains(&key.into()))
            };
            infer.guard.narrowed.iter().any(|(path, _)| lacks(path))
        });
    let is_written_default =
        own_name.is_some_and(is_default) && guard::is_fixed_path(expr) && object.written.is_some() && !is_for_others;
    let parent =
        guard::path(expr).filter(|_| is_written_default).and_then(|path| Some(path.rsplit('.').nth(1)?.to_owned()));
    Fault::Member(Absence {
        object: object.clone(),
        key: key.clone(),
        is_constant,
        is_listed_item,
        is_unheard_of,
        parent,
        place: infer.place(expr.at),
    })
}

fn member_type(of: &Type, key: &Value) -> Option<Type> {
    match (of, key) {
        (Type::Any | Type::Date, _) => Some(Type::Any),
        (Type::Map(shape), _) => shape.member(&key.to_text()).cloned(),
        (Type::List(_) | Type::Str, Value::Int(_)) => Some(types::item(of)),
        (Type::Union(alternatives), _) => {
            alternatives.iter().filter_map(|one| member_type(one, key)).reduce(types::join)
        }
        _ => None,
    }
}

/// Any module that fails may tell how its program ended, and a condition on the result may have made sure that it did.
fn is_of_failure(infer: &Infer, object: &Inferred, name: &str) -> bool {
    let result = object.origin.as_ref().filter(|_| object.registration().is_some_and(|task| !task.has_loop));
    ["cmd", "rc", "stderr", "stdout"].contains(&name)
        && result.is_some_and(|result| infer.guard.narrowing(&result.name).is_some())
}

/// A guard hides a misspelt name for good.
pub(super) fn check_guarded(infer: &Infer, missing: &Missing) {
    match &missing.fault {
        // The task's own loop has another name for its item.
        Fault::Variable { name: "item", place, lack: Lack::NoLoop }
            if infer.has_own_loop() && infer.open_variables.is_empty() && infer.depth <= 1 =>
        {
            infer.session.names.borrow_mut().note_undefined("item", place.clone(), missing.reach, Lack::NoLoop);
        }
        Fault::Variable { name, place, .. } if churten_template::GLOBALS.contains(name) && missing.path == *name => {
            infer.report(pointless_test::of_global(name, place.span()));
        }
        Fault::Variable { name, place, .. } => {
            infer.session.names.borrow_mut().optional.insert((place.id(), name), place.clone());
        }
        Fault::Member(absence) => infer.report(missing_attribute::behind_guard(absence, &infer.session.mentions)),
        Fault::Found(_) | Fault::Written(_) | Fault::Excused => {}
    }
}
