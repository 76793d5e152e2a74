//! Processors, memory, firmware, disks and mounts.

mod devices;
mod firmware;
mod lvm;
pub mod mounts;
mod processor;

use churten_value::{Map, map};

use super::Host;
use crate::probe;

pub(super) fn collect(host: &Host) -> Map {
    let mut facts = processor::collect(host);
    for part in [memory(), firmware::collect(host), devices::collect(host), uptime()] {
        facts.update(&part);
    }
    facts.with("lvm", lvm::collect(host)).with("mounts", mounts::collect(host))
}

fn memory() -> Map {
    let Some(report) = probe::read("/proc/meminfo") else { return Map::new() };
    let megabytes = |key| Some(probe::value_of(&report, ':', key)?.split(' ').next()?.parse::<i64>().ok()? / 1024);
    let [total, free, swap_total, swap_free] = ["MemTotal", "MemFree", "SwapTotal", "SwapFree"].map(megabytes);
    let reclaimable: Option<i64> = [free, megabytes("Buffers"), megabytes("Cached")].into_iter().sum();
    let minus = |whole: Option<i64>, part: Option<i64>| Some(whole? - part?);
    map! {
        "memtotal_mb" => total,
        "memfree_mb" => free,
        "swaptotal_mb" => swap_total,
        "swapfree_mb" => swap_free,
        "memory_mb" => map! {
            "real" => map! { "total" => total, "used" => minus(total, free), "free" => free },
            "nocache" => map! { "free" => reclaimable, "used" => minus(total, reclaimable) },
            "swap" => map! {
                "total" => swap_total,
                "free" => swap_free,
                "used" => minus(swap_total, swap_free),
                "cached" => megabytes("SwapCached"),
            },
        },
    }
}

fn uptime() -> Map {
    let seconds = probe::text("/proc/uptime").split('.').next().and_then(|whole| whole.parse::<i64>().ok());
    seconds.map(|seconds| ("uptime_seconds", seconds)).into_iter().collect()
}
