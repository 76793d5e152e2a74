//! Attributes, items and members.

use std::rc::Rc;

use churten_template::syntax::Expr;
use churten_value::{Type, Value};

use super::{Fault, Form, Infer, Inferred, Missing, Reach, guard, types};
use crate::rules::skipped_result;

impl Infer<'_> {
    /// The items of a list whose length is known.
    pub fn items(&mut self, list: &Inferred) -> Option<Vec<Inferred>> {
        match &list.form {
            Form::Items(items) => Some(items.iter().map(|item| item.clone().part_of(list)).collect()),
            Form::Known(Value::List(items)) | Form::Lazy(Value::List(items)) => Some(
                (0..items.len()).map(|index| self.value(&items[index], items.span_of(index)).part_of(list)).collect(),
            ),
            _ => None,
        }
    }

    /// The members of a map whose keys are known.
    pub fn members(&mut self, map: &Inferred) -> Option<Vec<(Value, Inferred)>> {
        match &map.form {
            Form::Members(members) => {
                Some(members.iter().map(|(key, member)| (key.clone(), member.clone().part_of(map))).collect())
            }
            Form::Known(Value::Map(members)) | Form::Lazy(Value::Map(members)) => {
                let entries = members.iter_spanned();
                Some(entries.map(|(key, member, span)| (key.clone(), self.value(member, span).part_of(map))).collect())
            }
            _ => None,
        }
    }

    /// What stands for any item of something that is looped over.
    pub fn any_item(&mut self, iterated: &Inferred) -> Inferred {
        match &iterated.form {
            Form::Typed(of) => Inferred::from(types::item(of)).part_of(iterated),
            _ => match self.forgiving(|this| this.items(iterated)).0.as_deref() {
                // An overridden list may hold items of other kinds, for which the code then has branches.
                Some([only]) if !only.is_undefined() => only.clone(),
                Some(items) => items.iter().cloned().reduce(|all, item| all.or(&item)).unwrap_or_default(),
                None => Inferred::unknown(),
            },
        }
    }

    /// `object.key` or `object[key]`. `expr` is the whole of that.
    pub(super) fn access(&mut self, object: &Inferred, key: &Value, expr: &Expr) -> Inferred {
        if object.is_undefined() {
            return object.clone();
        }
        if let Some(finding) = self.of_skipped_task(object, key, expr) {
            return self.missing(expr, Fault::Skipped(finding)).assumed_if(true);
        }
        let is_method =
            |name: &str| object.outer_type().alternatives().iter().any(|of| types::method(of, name).is_some());
        match self.member(object, key) {
            Some(member) => member.part_of(object),
            None if key.as_str().is_some_and(|name| is_method(name) || name.starts_with("__")) => Inferred::unknown(),
            None => {
                let fault = self.missing_member(object, key, expr);
                let is_unsure = object.is_assumed || matches!(object.form, Form::Typed(_));
                self.missing(expr, fault).assumed_if(is_unsure)
            }
        }
    }

    /// `None` if there is no such member.
    pub(super) fn member(&mut self, object: &Inferred, key: &Value) -> Option<Inferred> {
        let position = |length: usize| {
            let index = key.as_int()?;
            usize::try_from(if index < 0 { index + length as i64 } else { index }).ok().filter(|index| *index < length)
        };
        match &object.form {
            Form::Members(members) => members.iter().find(|(name, _)| name == key).map(|(_, member)| member.clone()),
            Form::Items(items) => Some(items[position(items.len())?].clone()),
            Form::Known(Value::Map(members)) | Form::Lazy(Value::Map(members)) => {
                Some(self.value(members.lookup(key)?, key.as_str().and_then(|name| members.span_of(name))))
            }
            Form::Known(Value::List(items)) | Form::Lazy(Value::List(items)) => {
                position(items.len()).map(|index| self.value(&items[index], items.span_of(index)))
            }
            _ => member_type(&object.to_type(), key).map(Inferred::from),
        }
    }

    fn of_skipped_task(&self, result: &Inferred, key: &Value, expr: &Expr) -> Option<crate::Finding> {
        let (registration, name) = (result.registration()?, key.as_str()?);
        let is_whole =
            guard::path(expr)?.strip_suffix(name)?.strip_suffix('.')? == result.origin.as_ref()?.name.as_str();
        let in_force = &self.guard.conditions;
        let is_unguarded = in_force.len() < registration.conditions.len()
            && in_force.iter().all(|condition| registration.conditions.contains(condition));
        let is_exposed = self.open_branches == 0
            && (is_unguarded || (registration.is_skipped && self.guard.reach == Reach::Certain));
        (is_whole && is_exposed).then(|| skipped_result::check(result, name, self.locate(expr.at))).flatten()
    }

    pub(super) fn missing_member(&self, object: &Inferred, key: &Value, expr: &Expr) -> Fault {
        match key.as_text().filter(|_| self.has_firm_type(object)) {
            Some(name) => Fault::Member { object: object.clone(), name: name.clone(), place: self.place(expr.at) },
            None => Fault::Excused,
        }
    }

    pub(super) fn missing(&self, expr: &Expr, fault: Fault) -> Inferred {
        let missing = Missing { path: guard::path(expr).unwrap_or_default(), reach: self.guard.reach, fault };
        Form::Undefined(Rc::new(missing)).into()
    }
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
