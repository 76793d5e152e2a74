//! Takes a plugin's arguments out of a render and its result back in, where they hold what no variable can.
//!
//! Such a value crosses as a **stand-in**: a map whose member [`KEY`] names the kind. That name is trusted text, which
//! no host can make. An undefined value or a failure is held here, since the plugin may never look at it, or may pass
//! it on. An object, such as a macro of the template's or an instance of the plugin's, stays on its own side, and the
//! other side asks about it by its number. `python/helper/stand_in.py` is the other half.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicI64, Ordering};

use churten_source::notices;
use churten_template::{Args, Error, Object, Result, Templar, Val};
use churten_value::{Map, Text, Value, map};
use jiff::SignedDuration;
use parking_lot::Mutex;

use super::variables::Variables;
use crate::{Caller, PluginProcess};

const KEY: &str = "\0stand-in";

impl PluginProcess {
    /// Calls `function` with a template's arguments, and changes those in place that the plugin has.
    pub(super) fn call_in_template(
        &self,
        plugin: (&str, &str),
        templar: &Templar,
        function: &str,
        details: Map,
        args: Args<'_>,
    ) -> Result<Val> {
        let exchange = Exchange { process: self, templar, held: RefCell::default(), has_stand_ins: Cell::new(false) };
        let positional = exchange.store(&Val::list(args.positional.to_vec()))?;
        let keywords =
            exchange.store(&Val::dict(args.keywords.iter().map(|(name, val)| (name.into(), val.clone())))?)?;
        let arguments =
            map! { "args" => positional, "kwargs" => keywords, "has_stand_ins" => exchange.has_stand_ins.get() };
        let (answer, raised) =
            notices::capture(|| self.call(plugin, &exchange, function, details.with("arguments", arguments)));
        for mut notice in raised {
            // It points at the same line as the error.
            notice.is_sensitive |= answer.as_ref().is_err_and(|error| error.is_sensitive);
            notices::warn(notice);
        }
        let answer = answer?.as_map().cloned().unwrap_or_default();
        let restore = |value: &Value| match answer.is_true("has_stand_ins") {
            true => exchange.restore(value),
            false => Ok(value.into()),
        };
        for change in answer.get("changed").map_or(&[][..], Value::as_items) {
            let [place, content] = change.as_items() else { continue };
            let by_position = place.as_int().and_then(|index| args.positional.get(usize::try_from(index).ok()?));
            match (by_position.or_else(|| args.keyword(place.as_str()?)), restore(content)?) {
                (Some(Val::List(list)), Val::List(changed)) => list.replace(changed.iter().collect()),
                (Some(Val::Dict(dict)), Val::Dict(changed)) => {
                    dict.clear();
                    dict.update(&changed);
                }
                _ => {}
            }
        }
        restore(answer.get("result").unwrap_or(&Value::None))
    }
}

/// The stand-ins of one call.
struct Exchange<'a> {
    process: &'a PluginProcess,
    templar: &'a Templar,
    /// No two calls use the same number, so an object that a plugin has kept is never taken for another.
    held: RefCell<HashMap<i64, Val>>,
    has_stand_ins: Cell<bool>,
}

impl Exchange<'_> {
    fn store(&self, val: &Val) -> Result<Value> {
        val.to_value_with(&|val| self.substitute(val).transpose())
    }

    fn substitute(&self, val: &Val) -> Result<Option<Value>> {
        let (kind, detail): (&str, Value) = match val {
            Val::Range(_) => return Val::list(val.to_vec()?).to_value().map(Some),
            Val::Omit => ("omit", Value::None),
            Val::Tuple(items) => ("tuple", self.store(&Val::list(items.to_vec()))?),
            Val::Bytes(bytes) => ("bytes", Text::from_bytes(bytes).into()),
            Val::TimeDelta(length) => ("timedelta", i64::try_from(length.as_micros()).unwrap_or(i64::MAX).into()),
            Val::Dict(_) if val.type_name() == "HostVars" => ("hostvars", Value::None),
            Val::Dict(host) if val.type_name() == "HostVarsVars" => {
                ("host", host.get_str("inventory_hostname").unwrap_or_default().to_value()?)
            }
            Val::Fault(error) if error.is_undefined() => self.hold(val, "undefined", error.message()),
            Val::Fault(error) => self.hold(val, "failed", error.message()),
            Val::Object(_) => match val.downcast::<PluginObject>() {
                Some(theirs) => ("object", vec![theirs.number.clone()].into()),
                None => self.hold(val, "object", String::new()),
            },
            _ => return Ok(None),
        };
        self.has_stand_ins.set(true);
        Ok(Some(map! { KEY => Text::from(kind).trusted(), "detail" => detail }.into()))
    }

    fn hold(&self, val: &Val, kind: &str, message: String) -> (&'static str, Value) {
        static NEXT_NUMBER: AtomicI64 = AtomicI64::new(0);
        let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        self.held.borrow_mut().insert(number, val.clone());
        let ciphertext = val.encrypted().map(|vault| vault.ciphertext().clone().untrusted());
        ("held", vec![Value::from(number), kind.into(), message.into(), ciphertext.into()].into())
    }

    fn held(&self, number: &Value) -> Result<Val> {
        let held = number.as_int().and_then(|number| self.held.borrow().get(&number).cloned());
        held.ok_or_else(|| Error::new("a Python plugin uses a template's object after the call that gave it"))
    }

    fn restore(&self, value: &Value) -> Result<Val> {
        match value {
            Value::List(items) => items.iter().map(|item| self.restore(item)).collect(),
            Value::Map(map) => match map.get(KEY).and_then(Value::as_text).filter(|kind| kind.is_trusted()) {
                Some(kind) => self.original(kind, map.get("detail").unwrap_or(&Value::None)),
                None => {
                    let entries = map.iter().map(|(key, member)| Ok((key.into(), self.restore(member)?)));
                    Val::dict(entries.collect::<Result<Vec<_>>>()?)
                }
            },
            scalar => Ok(scalar.into()),
        }
    }

    fn original(&self, kind: &str, detail: &Value) -> Result<Val> {
        let hostvars = || self.templar.read("hostvars").ok_or_else(|| Error::undefined("'hostvars' is undefined"));
        Ok(match (kind, detail.as_items()) {
            ("omit", _) => Val::Omit,
            ("tuple", _) => Val::tuple(self.restore(detail)?.to_vec()?),
            ("bytes", _) => Val::Bytes(Rc::from(&*detail.to_text().to_bytes())),
            ("timedelta", _) => Val::TimeDelta(SignedDuration::from_micros(detail.as_int().unwrap_or_default())),
            ("hostvars", _) => hostvars()?,
            ("host", _) => hostvars()?.item(&detail.into()),
            ("object", [number, type_name, is_callable]) => Val::object(PluginObject {
                process: self.process.clone(),
                templar: self.templar.clone(),
                number: number.clone(),
                type_name: interned(&type_name.to_text()),
                is_callable: is_callable.is_truthy(),
            }),
            _ => self.held(detail)?,
        })
    }

    /// Does something for the plugin to one of the template's objects.
    fn use_held(&self, details: &Map) -> Result<Value> {
        let object = self.held(details.get("number").unwrap_or(&Value::None))?;
        let arguments = self.restore(details.get("arguments").unwrap_or(&Value::None))?;
        let positional = arguments.item(&Val::Int(0)).to_vec()?;
        let result = match (details.get_str("operation"), &object) {
            (Some("attribute"), _) => {
                Val::list(positional.iter().filter_map(|name| object.own_attribute(name.as_str()?)).collect())
            }
            (Some("call"), Val::Object(callee)) => {
                let named = arguments.item(&Val::Int(1)).as_dict().map(|named| named.items()).transpose()?;
                let keyword = |(name, value): (Val, Val)| Ok((name.to_text()?, value));
                let keywords = named.into_iter().flatten().map(keyword).collect::<Result<Vec<_>>>()?;
                callee.call(self.templar, Args { positional: &positional, keywords: &keywords })?.defined()?
            }
            _ => object.to_text()?.into(),
        };
        self.store(&result)
    }
}

impl Caller for Exchange<'_> {
    fn answer(&self, question: &str, details: &Map) -> Option<churten_source::Result<Value>> {
        match question {
            "object" => Some(self.use_held(details).map_err(Into::into)),
            _ => Variables::of(self.templar).answer(question, details),
        }
    }

    fn base(&self) -> Option<PathBuf> {
        Variables::of(self.templar).base()
    }
}

/// A run meets few types, so their names are kept for good.
fn interned(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock();
    let known = names.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
    names.insert(known);
    known
}

/// An object that a plugin has returned. A template can read it, call it, print it and pass it to other plugins.
#[derive(Clone)]
struct PluginObject {
    process: PluginProcess,
    templar: Templar,
    number: Value,
    type_name: &'static str,
    is_callable: bool,
}

impl PluginObject {
    fn ask(&self, operation: &str, args: Args<'_>) -> Result<Val> {
        let positional = [&[Val::object(self.clone())], args.positional].concat();
        let (details, args) = (map! { "operation" => operation }, Args { positional: &positional, ..args });
        self.process.call_in_template(("import", "sys"), &self.templar, "object", details, args)
    }
}

impl Object for PluginObject {
    fn type_name(&self) -> &'static str {
        self.type_name
    }

    fn attribute(self: Rc<Self>, name: &str) -> Option<Val> {
        // As in Jinja's sandbox.
        if name.starts_with('_') {
            return None;
        }
        match self.ask("attribute", Args::new(&[name.into()])) {
            Ok(found) => found.own_item(&Val::Int(0)),
            Err(error) => Some(error.into()),
        }
    }

    fn is_callable(&self) -> bool {
        self.is_callable
    }

    fn call(&self, _: &Templar, args: Args<'_>) -> Result<Val> {
        self.ask("call", args)
    }

    fn equals(&self, other: &Val) -> Result<bool> {
        self.ask("equals", Args::new(std::slice::from_ref(other)))?.is_truthy()
    }

    fn repr(&self) -> Result<String> {
        Ok(self.ask("text", Args::new(&[]))?.to_text()?.to_string())
    }
}
