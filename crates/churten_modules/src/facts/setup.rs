use std::path::PathBuf;
use std::time::Duration;

use churten_params::{Params, Returned, returns};
use churten_pystd::fnmatch::Pattern;
use churten_value::{Map, Value};

use super::Host;
use super::shape::FACTS;
use super::subsets::{self, Collector};
use crate::{CheckMode, Context, Failure, Module, Success, probe};

/// Gather facts about the host.
#[derive(Params)]
pub struct Setup {
    /// The groups of facts to gather, such as `all`, `min`, `hardware`, `network` or `virtual`. A leading `!` leaves
    /// a group out. `min` is included unless `!min` is given.
    #[param(default = ["all"])]
    gather_subset: Vec<String>,
    /// Seconds to wait for one mount or one system tool.
    #[param(default = 10)]
    gather_timeout: u64,
    /// Return only the facts whose names fit one of these shell patterns. The prefix `ansible_` may be left out.
    #[param(default = [])]
    filter: Vec<String>,
    /// The directory of `*.fact` files that become `ansible_local`: JSON, INI, or programs that print either.
    #[param(default = "/etc/ansible/facts.d")]
    fact_path: PathBuf,
}

impl Module for Setup {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const RETURNS: &'static [Returned] = returns! {
        /// The facts. They are declared as `ansible_facts` holds them; the result has `ansible_` before each name.
        ansible_facts: (FACTS),
    };

    fn run(mut self, context: &Context) -> Result<Success, Failure> {
        if self.gather_subset.is_empty() {
            self.gather_subset.push("all".to_owned());
        }
        let timeout = Duration::from_secs(if self.gather_timeout == 0 { 10 } else { self.gather_timeout });
        let host = Host::new(context, &self.fact_path, timeout);
        let mut facts = gather(&host, &subsets::select(&self.gather_subset)?);
        context.cancel().check()?;
        facts.insert("gather_subset", self.gather_subset.clone());
        facts.insert("module_setup", true);
        if !self.filter.is_empty() && !self.filter.iter().any(String::is_empty) {
            let patterns = self.patterns();
            facts.retain(|name, _| patterns.iter().any(|pattern| pattern.matches(name.as_str().unwrap_or_default())));
        }
        Ok(Success::facts(facts))
    }
}

impl Setup {
    fn patterns(&self) -> Vec<Pattern> {
        let has_prefix = |text: &&String| ["ansible_", "facter", "ohai"].iter().any(|prefix| text.starts_with(prefix));
        let prefixed = self.filter.iter().filter(|text| !has_prefix(text)).map(|text| format!("ansible_{text}"));
        self.filter.iter().cloned().chain(prefixed).map(|text| Pattern::new(&text)).collect()
    }
}

/// Collectors that may wait for a program get a thread each, while this one does the rest.
fn gather(host: &Host, collectors: &[&Collector]) -> Map {
    std::thread::scope(|scope| {
        let start = |collector: &&Collector| {
            let collect = collector.collect;
            collector.may_wait.then(|| scope.spawn(move || collect(host)))
        };
        let threads: Vec<_> = collectors.iter().map(start).collect();
        let quick: Vec<_> = collectors.iter().map(|each| (!each.may_wait).then(|| (each.collect)(host))).collect();
        let mut facts = Map::with_capacity(128);
        for ((collector, thread), quick) in collectors.iter().zip(threads).zip(quick) {
            let found = thread.map(probe::joined).or(quick).unwrap_or_default();
            let named = |name: &Value| format!("{}_{name}", collector.prefix).replace('-', "_");
            facts.extend(found.iter().map(|(name, value)| (named(name), value)));
        }
        facts
    })
}
