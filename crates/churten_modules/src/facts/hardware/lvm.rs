//! Volume groups, logical volumes and physical volumes.

use churten_value::{Map, Value, map};

use crate::facts::Host;
use crate::probe;

/// Each tool, and the columns to ask it for.
const REPORTS: [(&str, &str); 3] = [
    ("vgs", "vg_name,vg_size,vg_free,lv_count,pv_count"),
    ("lvs", "lv_name,lv_size,vg_name"),
    ("pvs", "pv_name,pv_size,pv_free,vg_name"),
];

pub fn collect(host: &Host) -> Value {
    if !rustix::process::getuid().is_root() || host.tool("vgs").is_none() {
        return "N/A".into();
    }
    let reports = probe::in_parallel(&REPORTS, |(tool, columns)| {
        let options = ["--noheadings", "--nosuffix", "--units", "g", "--separator", ",", "--options", columns];
        host.tool(tool).and_then(|tool| tool.args(options).read()).unwrap_or_default()
    });
    let volumes: Vec<[&str; 3]> = rows(&reports[1]).collect();
    let groups = rows(&reports[0]).map(|[name, size, free, volume_count, disk_count]| {
        let own = volumes
            .iter()
            .filter(|[.., group]| *group == name)
            .map(|[name, size, _]| (*name, map! { "size_g" => *size }));
        let facts = map! { "size_g" => size, "free_g" => free, "num_lvs" => volume_count, "num_pvs" => disk_count };
        (name, facts.with("lvs", own.collect::<Map>()))
    });
    let disks = rows(&reports[2]).map(|[name, size, free, group]| {
        (mapper_name(name), map! { "size_g" => size, "free_g" => free, "vg" => group })
    });
    let by_name = volumes.iter().map(|[name, size, group]| (*name, map! { "size_g" => *size, "vg" => *group }));
    map! { "lvs" => by_name.collect::<Map>(), "vgs" => groups.collect::<Map>(), "pvs" => disks.collect::<Map>() }.into()
}

fn rows<const COLUMNS: usize>(report: &str) -> impl Iterator<Item = [&str; COLUMNS]> {
    report.lines().filter_map(|line| line.trim().split(',').collect::<Vec<_>>().try_into().ok())
}

/// `/dev/dm-3` under its lasting name.
fn mapper_name(device: &str) -> String {
    let name =
        device.strip_prefix("/dev/dm-").and_then(|number| probe::read(format!("/sys/block/dm-{number}/dm/name")));
    name.map_or_else(|| device.to_owned(), |name| format!("/dev/mapper/{name}"))
}
