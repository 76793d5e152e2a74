//! Sockets, cores and threads, from `/proc/cpuinfo`.

use std::collections::BTreeSet;

use churten_value::{Map, Value, map};

use crate::facts::Host;
use crate::probe;

/// The fields whose values make up the `processor` fact.
const DESCRIPTIVE: [&str; 6] = ["processor", "vendor_id", "model name", "Processor", "cpu", "Vendor"];

struct Fields<'a>(Vec<(&'a str, &'a str)>);

pub fn collect(host: &Host) -> Map {
    let fields = Fields(probe::pairs(host.processor_details(), ':').collect());
    if fields.0.is_empty() {
        return Map::new();
    }
    let described = fields.0.iter().filter(|(key, _)| DESCRIPTIVE.contains(key)).map(|(_, value)| *value);
    let [sockets, cores, threads, total] = fields.topology(&rustix::system::uname().machine().to_string_lossy());
    let usable = churten_os::usable_processors().unwrap_or(total);
    let mut facts = map! {
        "processor" => described.collect::<Value>(),
        "processor_count" => sockets,
        "processor_cores" => cores,
        "processor_threads_per_core" => threads,
        "processor_vcpus" => total,
        "processor_nproc" => usable,
    };
    facts.extend(fields.all("flags").last().map(|flags| ("flags", flags.split_whitespace().collect::<Value>())));
    facts
}

impl Fields<'_> {
    fn all(&self, wanted: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| *key == wanted).map(|(_, value)| *value)
    }

    fn number(&self, key: &str) -> Option<usize> {
        self.all(key).next()?.parse().ok()
    }

    /// Sockets, cores in each, threads in each core, and logical processors in all.
    fn topology(&self, machine: &str) -> [usize; 4] {
        let ratio = |whole: usize, parts: usize| (whole as f64 / parts as f64).round_ties_even() as usize;
        if machine == "s390x" {
            let (total, threads) =
                (self.number("# processors").unwrap_or(1), self.number("max thread id").unwrap_or(0) + 1);
            return [1, ratio(total, threads), threads, total];
        }
        let logical = self.number("ncpus active").unwrap_or_else(|| self.all("processor").count());
        let is_xen = probe::exists("/proc/xen") || probe::text("/sys/hypervisor/type") == "xen";
        if is_xen && self.all("flags").any(|flags| !flags.contains("vme")) {
            return [logical, logical, 1, logical];
        }
        let sockets = Some(self.all("physical id").collect::<BTreeSet<_>>().len()).filter(|count| *count > 0);
        let cores = self.number("cpu cores").filter(|count| *count > 0).unwrap_or(1);
        let (sockets, threads) = (sockets.unwrap_or(logical), ratio(self.number("siblings").unwrap_or(1), cores));
        [sockets, cores, threads, sockets * cores * threads]
    }
}
