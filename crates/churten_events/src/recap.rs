//! The counts at the end of a playbook.

use std::collections::BTreeMap;

use churten_value::{Map, Text};

#[derive(Clone, Debug, Default)]
pub struct Recap {
    /// Each host on which something was counted.
    pub hosts: BTreeMap<Text, Counts>,
    /// What `set_stats` recorded, by host; `_run` is the whole run's.
    pub custom: BTreeMap<Text, Map>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub ok: u64,
    pub changed: u64,
    pub unreachable: u64,
    pub failed: u64,
    pub skipped: u64,
    pub rescued: u64,
    pub ignored: u64,
}
