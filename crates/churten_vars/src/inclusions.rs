//! Hosts that read the same files with `include_vars` share one map of what they have read.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use churten_config::Config;
use churten_value::{Map, Value};

/// Enough for the kinds of host that one task tells apart, such as by system and environment.
const REMEMBERED: usize = 64;

/// The latest come first.
#[derive(Default)]
pub(crate) struct Inclusions(Mutex<VecDeque<Inclusion>>);

struct Inclusion {
    before: Map,
    added: Map,
    after: Map,
}

impl Inclusions {
    pub fn add(&self, config: &Config, included: &mut Map, added: &Map) {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_alike = |known: &&Inclusion| is_same(&known.before, included) && is_same(&known.added, added);
        if let Some(known) = recent.iter().find(is_alike) {
            return included.clone_from(&known.after);
        }
        let before = included.clone();
        config.combine(included, added);
        recent.truncate(REMEMBERED - 1);
        recent.push_front(Inclusion { before, added: added.clone(), after: included.clone() });
    }
}

/// Equal maps will not do, since `1` equals `true` and trust is not compared. With `name`, each host has its own map
/// around the file's.
fn is_same(a: &Map, b: &Map) -> bool {
    let are_shared = |pair: ((&Value, &Value), (&Value, &Value))| matches!(pair, ((Value::Str(x), Value::Map(a)), (Value::Str(y), Value::Map(b))) if x == y && a.ptr_eq(b));
    a.ptr_eq(b) || a.len() == b.len() && a.iter().zip(b.iter()).all(are_shared)
}
