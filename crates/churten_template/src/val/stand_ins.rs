//! Taking values out of a render and back, when some of their members cannot be stored.

use std::cell::RefCell;

use churten_value::{Text, Value, map};

use super::{Storing, Val};
use crate::Result;

/// The key of the one-entry map that stands in. Its value is a position, as trusted text, which no host can make.
const KEY: &str = "\0stand-in";

/// The undefined values, failures and `omit`s in the arguments of a plugin from outside. A plugin may never look at
/// them, or pass them on, so they must not fail before it runs.
#[derive(Default)]
pub struct StandIns(RefCell<Vec<Val>>);

impl StandIns {
    /// Like [`Val::to_value`], with a stand-in for each such member. A range is a list.
    pub fn store(&self, val: &Val) -> Result<Value> {
        let stand_in = |val: &Val| match val {
            Val::Range(_) => Some(val.to_vec().and_then(|items| Val::list(items).to_value())),
            Val::Fault(_) | Val::Omit => {
                let mut held = self.0.borrow_mut();
                held.push(val.clone());
                Some(Ok(map! { KEY => Text::from((held.len() - 1).to_string()).trusted() }.into()))
            }
            _ => None,
        };
        Storing::new(&stand_in).value(val)
    }

    /// What each stand-in is, by position: `omit`, `undefined` or `failed`, and a message.
    pub fn describe(&self) -> Value {
        let describe = |val: &Val| match val {
            Val::Fault(error) => {
                vec![if error.is_undefined() { "undefined" } else { "failed" }.to_owned(), error.message()]
            }
            _ => vec!["omit".to_owned(), String::new()],
        };
        self.0.borrow().iter().map(describe).collect()
    }

    /// A plugin's result, with the stand-ins replaced by what they stood for.
    pub fn restore(&self, value: &Value) -> Result<Val> {
        let held = |position: &Value| {
            let position: usize = position.as_text().filter(|text| text.is_trusted())?.parse().ok()?;
            self.0.borrow().get(position).cloned()
        };
        match value {
            _ if self.0.borrow().is_empty() => Ok(value.into()),
            Value::List(items) => items.iter().map(|item| self.restore(item)).collect(),
            Value::Map(map) if let Some(original) = map.get(KEY).and_then(held) => Ok(original),
            Value::Map(map) => {
                let entries = map.iter().map(|(key, member)| Ok((Val::from_key(key), self.restore(member)?)));
                Val::dict(entries.collect::<Result<Vec<_>>>()?)
            }
            scalar => Ok(scalar.into()),
        }
    }
}
