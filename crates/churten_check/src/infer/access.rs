//! Attributes, items and members.

use churten_template::syntax::Expr;
use churten_value::{Type, Value};
use churten_vars::Level;

use super::{Fault, Form, Infer, Inferred, Reach, guard, types};
use crate::Finding;
use crate::rules::missing_attribute::{self, Absence};
use crate::rules::{skipped_result, undefined_variable};

impl Infer<'_> {
    /// `object.name`. `expr` is the whole of that.
    pub(super) fn attribute(&mut self, object: &Expr, name: &str, expr: &Expr) -> Inferred {
        if let Some(value) = self.of_other_host(object, name, expr) {
            return value;
        }
        let (object, key) = (self.expr(object), Value::from(name));
        if ["items", "keys", "values"].contains(&name) && object.keys().contains(&key) {
            self.report(missing_attribute::hidden_by_method(&object, name, self.locate(expr.at)));
            return Inferred::unknown();
        }
        self.access(&object, &key, expr)
    }

    /// `object[index]`. `expr` is the whole of that.
    pub(super) fn item(&mut self, object: &Expr, index: &Expr, expr: &Expr) -> Inferred {
        let key = self.strict(index);
        let sure_name = key.as_str().filter(|_| !key.is_assumed);
        if let Some(value) = sure_name.and_then(|name| self.of_other_host(object, name, expr)) {
            return value;
        }
        let object = self.expr(object);
        match (key.as_known(), &object.form) {
            (_, Form::Undefined(_)) => object,
            (Some(known), _) if !key.is_assumed => self.access(&object, known, expr),
            (Some(known), _) if self.decide(&key).is_some() => {
                self.member(&object, known).unwrap_or_default().part_of(&object).assumed_if(true)
            }
            (_, Form::Typed(Type::Map(shape))) if shape.fields.is_empty() => {
                shape.rest.clone().unwrap_or_default().into()
            }
            (_, Form::Typed(of @ Type::List(_))) => Inferred::from(types::item(of)).part_of(&object),
            _ => Inferred::unknown(),
        }
    }

    pub(super) fn access(&mut self, object: &Inferred, key: &Value, expr: &Expr) -> Inferred {
        if object.is_undefined() {
            return object.clone();
        }
        let name = key.as_str().unwrap_or_default();
        if let Some(finding) =
            self.of_skipped_task(object, name, expr).or_else(|| self.without_facts(object, name, expr))
        {
            return self.missing(expr, Fault::Found(finding)).assumed_if(true);
        }
        let is_method = |of: &Type| types::method(of, name).is_some();
        match self.member(object, key).filter(|_| !missing_attribute::is_unlikely(object, name)) {
            Some(member) => member.part_of(object),
            None if name.starts_with("__") || object.outer_type().alternatives().iter().any(is_method) => {
                Inferred::unknown()
            }
            None => {
                let is_unsure = object.is_assumed || matches!(object.form, Form::Typed(_));
                self.missing(expr, self.missing_member(object, key, expr)).assumed_if(is_unsure)
            }
        }
    }

    /// `None` if there is no such member.
    fn member(&mut self, object: &Inferred, key: &Value) -> Option<Inferred> {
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

    fn of_skipped_task(&self, result: &Inferred, name: &str, expr: &Expr) -> Option<Finding> {
        let (task, path) = (result.registration().filter(|_| self.open_branches == 0)?, guard::path(expr)?);
        let subject = path.strip_suffix(name)?.strip_suffix('.')?;
        let is_whole = result.origin.as_ref()?.name == subject;
        let is_sure = task.is_skipped && self.guard.reach == Reach::Certain;
        let in_force = &self.guard.conditions;
        let is_unguarded = in_force.len() < task.conditions.len()
            && in_force.iter().all(|condition| task.conditions.contains(condition));
        let is_exposed = match task.has_loop {
            true => is_sure && !is_whole && self.is_bound(subject) && task.interface.declares(name),
            false => is_whole && (is_sure || is_unguarded),
        };
        is_exposed.then(|| skipped_result::check(result, name, self.locate(expr.at))).flatten()
    }

    /// A member of `ansible_facts` before any are gathered.
    fn without_facts(&self, object: &Inferred, name: &str, expr: &Expr) -> Option<Finding> {
        let is_absent = object.is_fact()
            && self.state.lacks_facts()
            && self.guard.reach == Reach::Certain
            && guard::root(expr) == Some("ansible_facts")
            && !self.state.may_define("ansible_")
            && !self.state.variables.contains_key(name)
            && object.keys().contains(&name.into());
        is_absent.then(|| undefined_variable::ungathered(name, self.locate(expr.at)))
    }

    fn missing_member(&self, object: &Inferred, key: &Value, expr: &Expr) -> Fault {
        if !self.has_firm_type(object) {
            return Fault::Excused;
        }
        let own_name = object.origin.as_ref().map(|origin| &origin.name).filter(|name| guard::root(expr) == Some(name));
        let is_in_playbook = |found: churten_vars::Definition| {
            (Level::Play..=Level::Task).contains(&found.level) && found.span.is_some() && found.span == object.written
        };
        let is_constant = !object.is_assumed
            && guard::is_fixed_path(expr)
            && own_name.and_then(|name| self.scope.definition(name)).is_some_and(is_in_playbook);
        Fault::Member(Absence { object: object.clone(), key: key.clone(), is_constant, place: self.place(expr.at) })
    }

    pub(super) fn is_bound(&self, name: &str) -> bool {
        self.bound.iter().any(|(bound, _)| bound == name)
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
