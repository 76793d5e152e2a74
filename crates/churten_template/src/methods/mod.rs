//! The methods and properties of Python's built-in types. Each method is a [`Function`] that takes its receiver first.

mod bytes;
mod case;
pub(crate) mod datetime;
pub(crate) mod dict;
mod list;
mod number;
mod search;
mod split;
mod string;

use std::sync::LazyLock;

use crate::{Args, Error, Function, Object, Result, Templar, Val};

type Table = LazyLock<Vec<Function>>;

static STR: Table = LazyLock::new(|| {
    [split::methods(), search::methods(), string::methods(), case::methods()].into_iter().flatten().collect()
});
static BYTES: Table = LazyLock::new(bytes::methods);
static LIST: Table = LazyLock::new(list::methods);
static SEQUENCE: Table = LazyLock::new(list::sequence_methods);
static DICT: Table = LazyLock::new(dict::methods);
static INT: Table = LazyLock::new(number::integer_methods);
static FLOAT: Table = LazyLock::new(number::float_methods);
static DATE: Table = LazyLock::new(datetime::date_methods);
static DATETIME: Table = LazyLock::new(datetime::methods);
static TIME: Table = LazyLock::new(datetime::time_methods);
static TIMEZONE: Table = LazyLock::new(datetime::zone_methods);
static TIMEDELTA: Table = LazyLock::new(datetime::delta_methods);

/// The methods of the type that Python calls `type_name`.
pub fn methods_of(type_name: &str) -> &'static [Function] {
    match type_name {
        "str" => &STR,
        "bytes" => &BYTES,
        "list" => &LIST,
        "tuple" | "range" => &SEQUENCE,
        "dict" => &DICT,
        "int" | "bool" => &INT,
        "float" => &FLOAT,
        "date" => &DATE,
        "datetime" => &DATETIME,
        "time" => &TIME,
        "timedelta" => &TIMEDELTA,
        "timezone" => &TIMEZONE,
        _ => &[],
    }
}

pub(crate) fn find(receiver: &Val, name: &str) -> Option<&'static Function> {
    let methods = if let Val::Dict(_) = receiver { &DICT } else { methods_of(receiver.type_name()) };
    methods.iter().find(|method| method.name() == name)
}

/// A property, or a method bound to `receiver`.
pub(crate) fn attribute(receiver: &Val, name: &str) -> Option<Val> {
    match find(receiver, name) {
        Some(method) => Some(Val::object(Bound { receiver: receiver.clone(), method })),
        None => property(receiver, name),
    }
}

fn property(receiver: &Val, name: &str) -> Option<Val> {
    match (receiver, name) {
        (Val::Dict(_) | Val::List(_) | Val::Str(_), _) => None,
        (Val::Tuple(tuple), _) => tuple.field(name).cloned(),
        (Val::Range(range), "start") => Some(range.start.into()),
        (Val::Range(range), "stop") => Some(range.stop.into()),
        (Val::Range(range), "step") => Some(range.step.into()),
        _ if receiver.is_number() => number::property(receiver, name),
        _ => datetime::property(receiver, name),
    }
}

impl Val {
    /// `self.name(arguments)`, for filters that do what a method does.
    pub fn call_method(&self, templar: &Templar, name: &str, arguments: &[Val]) -> Result<Val> {
        let method = find(self.check()?, name)
            .ok_or_else(|| Error::new(format!("'{}' object has no attribute '{name}'", self.type_name())))?;
        Bound { receiver: self.clone(), method }.call(templar, Args::new(arguments))
    }
}

struct Bound {
    receiver: Val,
    method: &'static Function,
}

impl Object for Bound {
    fn type_name(&self) -> &'static str {
        "method"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, templar: &Templar, args: Args<'_>) -> Result<Val> {
        let positional = [std::slice::from_ref(&self.receiver), args.positional].concat();
        self.method.call(templar, Args { positional: &positional, ..args }).map_err(Error::unblamed)
    }

    fn repr(&self) -> Result<String> {
        Ok(format!("<built-in method {} of {} object>", self.method.name(), self.receiver.type_name()))
    }
}
