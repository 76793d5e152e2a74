//! The names that every template has, unless a variable takes them.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::LazyLock;

use churten_value::{Text, Type};

use super::objects::{Cycler, Joiner, Namespace};
use crate::methods::{self, dict::updated};
use crate::{Args, DictRef, Effect, Error, Function, Keywords, Object, Range, Rest, Result, Stringified, Templar, Val};

/// Their names, with `omit` and `self`.
pub const GLOBALS: [&str; 13] = [
    "_unforeseen",
    "cycler",
    "dict",
    "joiner",
    "lookup",
    "namespace",
    "now",
    "omit",
    "q",
    "query",
    "range",
    "self",
    "undef",
];

static FUNCTIONS: LazyLock<[Function; 10]> = LazyLock::new(|| {
    [
        Function::new("range(start, stop, step=1)", "The integers up to a bound.", range)
            .returns(|_| Type::list(Type::Int)),
        Function::new("lookup(_name, *terms, **keywords)", "Run a lookup.", lookup).accepting_undefined(),
        Function::new("query(_name, *terms, **keywords)", "Run a lookup, always for a list.", query)
            .alias(&["q"])
            .accepting_undefined()
            .returns(|_| Type::list(Type::Any)),
        Function::new("dict(*pairs, **keywords)", "A dictionary of pairs and keywords.", dict),
        Function::new("namespace(*pairs, **keywords)", "An object whose attributes a loop can set.", namespace),
        Function::new("now(utc=false, fmt)", "The date and time, or that as text.", now)
            .with_effect(Effect::ReadsClock),
        Function::new("undef(hint=none)", "An undefined value with a message of its own.", undef),
        Function::new("_unforeseen(cause)", "Stands for a value that is not known yet.", fail_as_unforeseen),
        Function::new("cycler(*items)", "An object that gives the items in turn.", cycler),
        Function::new("joiner(sep=', ')", "A function that gives nothing once, and then the separator.", joiner),
    ]
});

/// A global that is a function, for its signature.
pub fn global_function(name: &str) -> Option<&'static Function> {
    if !GLOBALS.contains(&name) {
        return None;
    }
    FUNCTIONS.iter().find(|function| function.name() == name || function.aliases().contains(&name))
}

pub(super) fn find(name: &str) -> Option<Val> {
    if name == "omit" { Some(Val::Omit) } else { global_function(name).map(|function| Val::object(Global(function))) }
}

pub(super) struct Global(&'static Function);

impl Global {
    pub fn is_lookup(&self) -> bool {
        matches!(self.0.name(), "lookup" | "query")
    }
}

impl Object for Global {
    fn type_name(&self) -> &'static str {
        "function"
    }

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        let is_class_method = self.0.name() == "dict" && name == "fromkeys";
        is_class_method.then(|| Val::from(DictRef::default()).attribute(name))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, templar: &Templar, args: Args<'_>) -> Result<Val> {
        self.0.call(templar, args)
    }
}

fn range(first: i64, stop: Option<i64>, step: i64) -> Result<Val> {
    if step == 0 {
        return Err(Error::new("range() arg 3 must not be zero"));
    }
    let (start, stop) = stop.map_or((0, first), |stop| (first, stop));
    Ok(Range { start, stop, step }.into())
}

fn lookup(templar: &Templar, name: Text, terms: Rest, keywords: Keywords) -> Result<Val> {
    templar.lookup(&name, Args { positional: &terms, keywords: &keywords }, false)
}

fn query(templar: &Templar, name: Text, terms: Rest, keywords: Keywords) -> Result<Val> {
    templar.lookup(&name, Args { positional: &terms, keywords: &keywords }, true)
}

fn dict(pairs: Rest, keywords: Keywords) -> Result<DictRef> {
    if let [Val::Dict(first)] = &*pairs
        && first.viewed().is_none()
    {
        first.read_all()?;
        return updated(first.copy(), Rest(Vec::new()), keywords);
    }
    updated(DictRef::default(), pairs, keywords)
}

fn namespace(pairs: Rest, keywords: Keywords) -> Result<Val> {
    dict(pairs, keywords).map(|members| Val::object(Namespace(members)))
}

fn now(utc: bool, format: Option<Text>) -> Val {
    let now = methods::datetime::now(utc);
    match format.filter(|format| !format.is_empty()) {
        Some(format) => methods::datetime::strftime(now, &format).into(),
        None => now.into(),
    }
}

fn undef(hint: Val) -> Result<Val> {
    Err(match &hint {
        Val::Str(hint) if !hint.is_empty() => Error::undefined(hint.as_str()),
        Val::Str(_) | Val::None => Error::undefined("Mandatory variable has not been overridden"),
        other => {
            Error::new(format!("The 'hint' argument must be of type 'str' or 'NoneType', not '{}'.", other.type_name()))
        }
    })
}

/// A value that stands for one which is not known yet. Whatever reads it, by any route, fails with `cause` and
/// [`Category::Unforeseen`], and `default` does not hide that.
pub fn unforeseen(cause: &str) -> churten_value::Value {
    // The cause may quote a host, so it goes in escaped.
    let escaped: String = cause.chars().map(|character| format!("\\U{:08x}", u32::from(character))).collect();
    let template = format!("{{% set cause = '{escaped}' %}}{{{{ _unforeseen(cause) }}}}");
    churten_value::Text::from(template).trusted().into()
}

fn fail_as_unforeseen(cause: Val) -> Result<Val> {
    Err(churten_source::Diagnostic::unforeseen(cause.to_text()?.as_str()).into())
}

fn cycler(items: Rest) -> Result<Val> {
    if items.is_empty() {
        return Err(Error::new("at least one item has to be provided"));
    }
    Ok(Val::object(Cycler { items: items.0, position: Cell::new(0) }))
}

fn joiner(separator: Stringified) -> Val {
    Val::object(Joiner { separator: separator.0, is_used: Cell::new(false) })
}
