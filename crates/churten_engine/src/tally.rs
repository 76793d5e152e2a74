//! What a run counts, and which hosts it has lost.

use churten_events::{Counts, Recap};
use churten_inventory::HostId;
use churten_value::{Map, Text, Value};
use foldhash::HashSet;

/// The name under which the whole run's custom figures are kept.
const WHOLE_RUN: &str = "_run";

#[derive(Default)]
pub(crate) struct Tally {
    pub recap: Recap,
    /// Hosts with a failure that nothing rescued. Later plays leave them out.
    pub failed: HashSet<HostId>,
    pub unreachable: HashSet<HostId>,
}

impl Tally {
    pub fn counts(&mut self, host: &Text) -> &mut Counts {
        self.recap.hosts.entry(host.clone()).or_default()
    }

    pub fn has_lost(&self, host: HostId) -> bool {
        self.failed.contains(&host) || self.unreachable.contains(&host)
    }

    /// Records the `ansible_stats` of a result that stands for `hosts`.
    pub fn add_custom(&mut self, stats: &Map, hosts: &[Text]) {
        let Some(Value::Map(data)) = stats.get("data") else { return };
        let whole_run = [Text::from(WHOLE_RUN)];
        for owner in if stats.is_true("per_host") { hosts } else { &whole_run } {
            let figures = self.recap.custom.entry(owner.clone()).or_default();
            for (name, value) in data.iter() {
                let earlier = figures.lookup(name).filter(|_| stats.is_true("aggregate"));
                let figure = earlier.map_or_else(|| value.clone(), |earlier| add(earlier, value));
                figures.insert(name, figure);
            }
        }
    }
}

/// A figure of another type than the earlier one is dropped.
fn add(earlier: &Value, later: &Value) -> Value {
    match (earlier, later) {
        (Value::Float(a), Value::Float(b)) => (a + b).into(),
        (Value::Str(a), Value::Str(b)) => format!("{a}{b}").into(),
        (Value::List(a), Value::List(b)) => a.followed_by(b).into(),
        (Value::Map(a), Value::Map(b)) => {
            let mut merged = a.clone();
            merged.merge(b);
            merged.into()
        }
        _ => earlier.to_bigint().zip(later.to_bigint()).map_or_else(|| earlier.clone(), |(a, b)| (a + b).into()),
    }
}
