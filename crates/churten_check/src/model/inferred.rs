//! What is known of a value without running anything.

use std::mem::discriminant;
use std::rc::Rc;

use churten_source::{Diagnostic, Span};
use churten_value::{Map, Text, Type, Value};

use super::finding::Finding;
use super::guard::Reach;
use super::names::Lack;
use super::origin::{Maker, Origin, Registration};
use super::place::Place;
use super::types;

#[derive(Clone, Debug, Default)]
pub(crate) struct Inferred {
    pub form: Form,
    /// Where the value itself is written, if it is written out.
    pub written: Option<Span>,
    pub origin: Option<Rc<Origin>>,
    /// Whether it rests on something that a user may well override, such as a role's default.
    pub is_assumed: bool,
    /// Some values that it has under some condition, such as the fallback of a `default`.
    pub candidates: Option<Rc<[Value]>>,
    /// For an empty list that a filter or a method has made: the type of the items that it has with other inputs.
    pub item: Option<Type>,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// Only the type is known; `Any` if nothing is.
    Typed(Type),
    /// A value without templates.
    Known(Value),
    /// A list or map whose templates are looked at when a member is read.
    Lazy(Value),
    Items(Rc<[Inferred]>),
    Members(Rc<[(Value, Inferred)]>),
    Undefined(Rc<Missing>),
    Omit,
}

impl Default for Form {
    fn default() -> Self {
        Self::Typed(Type::Any)
    }
}

impl From<Form> for Inferred {
    fn from(form: Form) -> Self {
        Self { form, ..Self::default() }
    }
}

impl From<Type> for Inferred {
    fn from(of: Type) -> Self {
        Form::Typed(of).into()
    }
}

impl Inferred {
    pub fn unknown() -> Self {
        Self::default()
    }

    pub fn known(value: impl Into<Value>) -> Self {
        Form::Known(value.into()).into()
    }

    pub fn list(items: Vec<Inferred>) -> Self {
        Form::Items(items.into()).into()
    }

    pub fn assumed_if(mut self, is_assumed: bool) -> Self {
        self.is_assumed |= is_assumed;
        self
    }

    /// Keeps the type of a list that a function makes, `of`, where the default that it is made of has no items to show it.
    pub fn made_as(mut self, of: &Type) -> Self {
        if let Type::List(item) = of
            && self.is_assumed
            && self.truth() == Some(false)
            && matches!(self.outer_type(), Type::List(_))
        {
            self.item = Some((**item).clone());
        }
        self
    }

    /// Marks the value as read out of `whole`, unless it knows better where it comes from.
    pub fn part_of(mut self, whole: &Inferred) -> Self {
        self.origin = self.origin.or_else(|| whole.origin.clone());
        self.assumed_if(whole.is_assumed)
    }

    pub fn defined_as(mut self, name: &Text, span: Option<Span>) -> Self {
        self.origin.get_or_insert_with(|| Rc::new(Origin { name: name.clone(), span, maker: Maker::Definition }));
        self
    }

    pub fn as_known(&self) -> Option<&Value> {
        if let Form::Known(value) = &self.form { Some(value) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_known()?.as_str()
    }

    /// The whole value, if every part of it is known.
    pub fn to_value(&self) -> Option<Value> {
        match &self.form {
            Form::Known(value) => Some(value.clone()),
            Form::Items(items) => items.iter().map(Self::to_value).collect(),
            Form::Members(members) => members
                .iter()
                .map(|(key, member)| Some((key, member.to_value()?)))
                .collect::<Option<Map>>()
                .map(Value::Map),
            _ => None,
        }
    }

    /// Whether the value or any part of it is assumed.
    pub fn has_assumed(&self) -> bool {
        self.is_assumed
            || match &self.form {
                Form::Items(items) => items.iter().any(Self::has_assumed),
                Form::Members(members) => members.iter().any(|(_, member)| member.has_assumed()),
                _ => false,
            }
    }

    pub fn candidates(&self) -> &[Value] {
        self.candidates.as_deref().unwrap_or_default()
    }

    /// Adds the scalars that `other` is or may be to the candidates.
    pub fn or_perhaps(self, other: &Inferred) -> Self {
        const MAX: usize = 8;
        let own = other.as_known().filter(|known| !other.is_assumed && (known.is_number() || known.as_str().is_some()));
        let all: Vec<Value> =
            self.candidates().iter().chain(own).chain(other.candidates()).take(MAX).cloned().collect();
        Self { candidates: (!all.is_empty()).then(|| all.into()), ..self }
    }

    /// Whether it is a string that is written out in YAML or that a task has given, and so no list of characters.
    pub fn is_wording(&self) -> bool {
        match self.as_str() {
            Some(text) => self.written.is_some() && text.chars().nth(1).is_some(),
            None => self.registration().is_some() && self.outer_type() == Type::Str,
        }
    }

    /// Whether it is a list of dictionaries that a module or a host gives, or that is written out.
    pub fn is_list_of_records(&self) -> bool {
        match &self.form {
            Form::Typed(Type::List(item)) => {
                (self.registration().is_some() || self.is_fact()) && matches!(**item, Type::Map(_))
            }
            Form::Known(Value::List(items)) | Form::Lazy(Value::List(items)) => {
                self.written.is_some() && !items.is_empty() && items.iter().all(|item| item.as_map().is_some())
            }
            _ => false,
        }
    }

    /// Whether it is all that a task has registered, or all of one item's result.
    pub fn is_whole_result(&self) -> bool {
        self.registration().is_some()
            && matches!(self.outer_type(), Type::Map(_))
            && self.keys().contains(&"changed".into())
    }

    /// Whether it is the `stat` in a result of that module, which is there also for a file that is not.
    pub fn is_file_status(&self) -> bool {
        self.registration().is_some_and(|task| task.module == "stat") && self.keys().contains(&"exists".into())
    }

    /// The keys of a map, as far as they are known.
    pub fn keys(&self) -> Vec<Value> {
        match &self.form {
            Form::Known(Value::Map(members)) | Form::Lazy(Value::Map(members)) => members.keys().cloned().collect(),
            Form::Members(members) => members.iter().map(|(key, _)| key.clone()).collect(),
            Form::Typed(Type::Map(shape)) => shape.fields.iter().map(|(name, _)| name.clone().into()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.form, Form::Undefined(_))
    }

    /// Whether it is empty or off, which is how a default says "set me", whatever type is meant.
    pub fn is_placeholder(&self) -> bool {
        self.truth() == Some(false)
            && self.item.is_none()
            && !matches!(self.form, Form::Known(Value::Int(_) | Value::Float(_)))
    }

    pub fn truth(&self) -> Option<bool> {
        match &self.form {
            Form::Known(value) | Form::Lazy(value) => Some(value.is_truthy()),
            Form::Items(items) => Some(!items.is_empty()),
            Form::Members(members) => Some(!members.is_empty()),
            Form::Typed(_) | Form::Undefined(_) | Form::Omit => None,
        }
    }

    pub fn to_type(&self) -> Type {
        let of_part = |part: &Inferred| if part.is_placeholder() { Type::Any } else { part.to_type() };
        match &self.form {
            _ if let Some(item) = &self.item => Type::list(item.clone()),
            Form::Typed(of) => of.clone(),
            Form::Known(value) | Form::Lazy(value) => types::of(value),
            Form::Items(items) => Type::list(items.iter().map(of_part).reduce(types::join).unwrap_or_default()),
            Form::Members(members) => {
                Type::record(members.iter().map(|(key, member)| (key.to_text(), of_part(member))))
            }
            Form::Undefined(_) | Form::Omit => Type::Any,
        }
    }

    /// The type without those of its members, which is cheap to find.
    pub fn outer_type(&self) -> Type {
        match &self.form {
            Form::Known(Value::List(_)) | Form::Lazy(Value::List(_)) | Form::Items(_) => Type::list(Type::Any),
            Form::Known(Value::Map(_)) | Form::Lazy(Value::Map(_)) | Form::Members(_) => Type::map(Type::Any),
            _ => self.to_type(),
        }
    }

    /// Forgets the value and keeps the type.
    pub fn widened(&self) -> Self {
        match &self.form {
            Form::Typed(_) => self.clone(),
            _ if self.is_placeholder() => Self::unknown(),
            _ => {
                let is_container = matches!(self.outer_type(), Type::List(_) | Type::Map(_));
                Self { form: Form::Typed(self.to_type()), written: None, item: None, ..self.clone() }
                    .assumed_if(is_container)
            }
        }
    }

    /// Whether it has just a `key` and a `value`, as what `dict2items` gives does.
    pub fn is_entry(&self) -> bool {
        self.keys() == [Value::from("key"), Value::from("value")]
    }

    /// What an undefined value is in a run that does define it.
    pub fn stand_in(&self) -> Option<&Inferred> {
        let Form::Undefined(missing) = &self.form else { return None };
        Some(&missing.stand_in).filter(|value| !matches!(value.form, Form::Typed(Type::Any)))
    }

    pub fn with_stand_in(mut self, stand_in: Inferred) -> Self {
        if let Form::Undefined(missing) = &mut self.form {
            Rc::make_mut(missing).stand_in = stand_in;
        }
        self
    }

    /// What is known of a value that is one or the other.
    pub fn or(&self, other: &Inferred) -> Self {
        match (&self.form, &other.form) {
            (Form::Known(one), Form::Known(two)) if one == two && one.type_name() == two.type_name() => {
                self.clone().assumed_if(other.is_assumed)
            }
            (Form::Known(Value::Bool(_)), Form::Known(Value::Bool(_))) => Type::Bool.into(),
            _ if self.is_empty_like(other) => {
                Self::from(other.outer_type()).assumed_if(other.is_assumed).defined_like(self, other)
            }
            _ if other.is_empty_like(self) => other.or(self),
            _ => {
                let (one, two) = (self.widened(), other.widened());
                let joined = Self::from(types::join(one.to_type(), two.to_type()));
                joined.assumed_if(one.is_assumed || two.is_assumed).defined_like(self, other)
            }
        }
    }

    /// Like `or`, where a condition chooses, so that both are candidates.
    pub fn either(&self, other: &Inferred) -> Self {
        self.or(other).or_perhaps(self).or_perhaps(other)
    }

    /// Whether it is empty for sure, and of the same type as `other`.
    fn is_empty_like(&self, other: &Inferred) -> bool {
        self.is_placeholder()
            && !self.is_assumed
            && discriminant(&self.outer_type()) == discriminant(&other.outer_type())
    }

    /// A result keeps its origin only alone, since what is said of its task would not hold for the other value.
    fn defined_like(mut self, one: &Inferred, two: &Inferred) -> Self {
        let is_definition = |origin: &&Rc<Origin>| matches!(origin.maker, Maker::Definition);
        self.origin = one.origin.iter().chain(&two.origin).find(is_definition).cloned();
        self
    }

    /// Such as `an empty string`, or `a list`.
    pub fn describe(&self) -> String {
        match &self.form {
            Form::Known(value) if !matches!(value, Value::List(_) | Value::Map(_)) => value.describe(),
            _ => self.kind(),
        }
    }

    pub fn kind(&self) -> String {
        types::describe(&self.outer_type())
    }

    pub fn registration(&self) -> Option<&Registration> {
        match &self.origin.as_ref()?.maker {
            Maker::Task(registration) => Some(registration),
            Maker::Definition | Maker::Facts => None,
        }
    }

    pub fn is_fact(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| matches!(origin.maker, Maker::Facts))
    }

    /// Says what the value is, and where it came from.
    pub fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.explain(diagnostic.label(format!("this is {}", self.describe())))
    }

    /// Adds where the value came from.
    pub fn explain(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Some(Origin { name, span, maker }) = self.origin.as_deref() else { return diagnostic };
        match maker {
            Maker::Definition => diagnostic.note_at(format!("it comes from `{name}`, set"), self.written.or(*span)),
            Maker::Facts => diagnostic.note(format!("`{name}` is gathered from the host")),
            Maker::Task(Registration { module, has_loop, .. }) => {
                let looped = if *has_loop { " in a loop" } else { "" };
                diagnostic.note_at(format!("`{name}` is the result of `{module}`{looped}, registered"), *span)
            }
        }
    }
}

/// A name that leads nowhere.
#[derive(Clone, Debug)]
pub(crate) struct Missing {
    /// Such as `server.port`, for a condition to vouch for.
    pub path: String,
    pub reach: Reach,
    pub fault: Fault,
    /// What it is in a run that does define it.
    pub stand_in: Inferred,
}

#[derive(Clone, Debug)]
pub(crate) enum Fault {
    /// Whether this is worth a finding depends on the rest of the project.
    Variable {
        name: &'static str,
        place: Place,
        lack: Lack,
    },
    Member(Absence),
    /// It is reported unless the place is not reached.
    Found(Finding),
    /// It holds whatever the values are, and so also in code that the known ones do not reach.
    Written(Finding),
    Excused,
}

/// A member that is read and is not there.
#[derive(Clone, Debug)]
pub(crate) struct Absence {
    pub object: Inferred,
    pub key: Value,
    pub place: Place,
    /// Whether the object is written in the playbook or a role's `vars`, and so is the same for all hosts.
    pub is_constant: bool,
    /// Whether the object is written out in the task's own loop, and no condition picks among the items.
    pub is_listed_item: bool,
    /// Whether the object is written out, and no file of the project has or documents such a key.
    pub is_unheard_of: bool,
    /// The variable or key whose value the object is, if it is written out in a role's defaults.
    pub parent: Option<String>,
}
