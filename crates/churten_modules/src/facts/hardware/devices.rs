//! Block devices and their partitions, from sysfs.

use std::collections::BTreeMap;
use std::path::Path;

use churten_params::size::{self, Unit};
use churten_value::{Map, Value, map};

use crate::facts::Host;
use crate::{Program, probe};

/// For each kind of link, the sorted links to each device.
struct Links(Vec<(&'static str, BTreeMap<String, Vec<String>>)>);

struct Survey<'a> {
    links: Links,
    /// The output of `lspci -D`.
    controllers: String,
    sg_inq: Option<Program<'a>>,
}

pub fn collect(host: &Host) -> Map {
    if !probe::exists("/sys/block") {
        return map! { "devices" => Map::new() };
    }
    let names = probe::names("/sys/block");
    let survey = Survey {
        links: Links::read(&names),
        controllers: host.tool("lspci").and_then(|lspci| lspci.arg("-D").read()).unwrap_or_default(),
        sg_inq: host.tool("sg_inq"),
    };
    let devices: Map = names.iter().map(|name| (name, survey.disk(name))).collect();
    let links = survey.links.0.into_iter().map(|(kind, links)| (kind, links.into_iter().collect::<Map>()));
    map! { "devices" => devices, "device_links" => links.collect::<Map>() }
}

impl Links {
    fn read(disks: &[String]) -> Self {
        let from_udev = |directory: &str| {
            let directory = Path::new("/dev/disk").join(directory);
            group(
                probe::names(&directory)
                    .into_iter()
                    .filter_map(|link| Some((probe::link_name(directory.join(&link))?, link))),
            )
        };
        let parts = |disk: &String| {
            let disk = disk.clone();
            probe::names(format!("/sys/block/{disk}/slaves")).into_iter().map(move |part| (part, disk.clone()))
        };
        let kinds = [("ids", "by-id"), ("uuids", "by-uuid"), ("labels", "by-label"), ("paths", "by-path")];
        let mut links: Vec<_> = kinds.map(|(kind, directory)| (kind, from_udev(directory))).into();
        links.push(("masters", group(disks.iter().flat_map(parts))));
        Links(links)
    }

    fn of_kind(&self, wanted: &str, device: &str) -> &[String] {
        self.0
            .iter()
            .find(|(kind, _)| *kind == wanted)
            .and_then(|(_, links)| links.get(device))
            .map_or(&[], Vec::as_slice)
    }

    fn to(&self, device: &str) -> Map {
        self.0.iter().map(|(kind, _)| (*kind, self.of_kind(kind, device).to_vec())).collect()
    }
}

fn group(pairs: impl Iterator<Item = (String, String)>) -> BTreeMap<String, Vec<String>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    pairs.for_each(|(device, link)| groups.entry(device).or_default().push(link));
    groups.values_mut().for_each(|links| links.sort());
    groups
}

impl Survey<'_> {
    fn disk(&self, name: &str) -> Map {
        let directory = Path::new("/sys/block").join(name);
        let read = |file: &str| probe::read(directory.join(file));
        let mut facts = map! { "virtual" => 1, "links" => self.links.to(name) };
        let has_hardware = directory.join("device").exists();
        let detail = |key: &str| has_hardware.then(|| read(&format!("device/{key}"))).flatten();
        facts.extend(["vendor", "model", "sas_address", "sas_device_handle"].map(|key| (key, detail(key))));
        let serial = self.sg_inq.as_ref().map_or_else(|| detail("serial"), |tool| serial_from(tool, name));
        facts.extend(serial.map(|serial| ("serial", serial)));
        facts.extend(self.links.of_kind("ids", name).iter().filter_map(|id| Some(("wwn", id.strip_prefix("wwn-")?))));
        let partitions = probe::names(&directory).into_iter().filter(|entry| entry.starts_with(name));
        let scheduler = read("queue/scheduler").unwrap_or_default();
        let cannot_discard = read("queue/discard_max_hw_bytes").filter(|most| most == "0");
        facts.update(&map! {
            "removable" => read("removable"),
            "support_discard" => cannot_discard.or_else(|| read("queue/discard_granularity")),
            "partitions" => partitions.map(|part| (part.clone(), self.partition(&directory, &part))).collect::<Map>(),
            "rotational" => read("queue/rotational"),
            "scheduler_mode" => scheduler.split(['[', ']']).nth(1).unwrap_or_default(),
            "host" => self.controller(&directory).unwrap_or_default(),
        });
        with_extent(facts, &directory)
    }

    fn partition(&self, disk: &Path, name: &str) -> Map {
        let directory = disk.join(name);
        let facts = map! {
            "links" => self.links.to(name),
            "start" => probe::read(directory.join("start")).map_or(Value::from(0), Value::from),
            "uuid" => self.links.of_kind("uuids", name).first(),
        };
        with_extent(facts, &directory)
    }

    /// The description of the nearest PCI device above the disk.
    fn controller(&self, directory: &Path) -> Option<&str> {
        let place = directory.read_link().ok()?;
        let mut addresses = place.iter().rev().filter_map(|part| part.to_str());
        addresses
            .find_map(|address| self.controllers.lines().find_map(|line| line.strip_prefix(address)?.strip_prefix(' ')))
    }
}

fn serial_from(sg_inq: &Program, disk: &str) -> Option<String> {
    let report = sg_inq.clone().arg(format!("/dev/{disk}")).read()?;
    let (_, serial) =
        probe::pairs(&report, ':').find(|(key, _)| matches!(*key, "Unit serial number" | "Serial number"))?;
    serial.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|word| !word.is_empty()).map(str::to_owned)
}

/// Adds the size, and the device-mapper devices that are built on this one.
fn with_extent(facts: Map, directory: &Path) -> Map {
    // sysfs counts in units of 512 bytes, whatever the size of the device's own sectors.
    let bytes = probe::number(directory.join("size")).unwrap_or(0) * 512;
    let sector = probe::number(directory.join("queue/logical_block_size")).filter(|size| *size > 0);
    let holders = probe::names(directory.join("holders")).into_iter().filter(|holder| holder.starts_with("dm-"));
    let holders =
        holders.map(|holder| probe::read(directory.join(format!("holders/{holder}/dm/name"))).unwrap_or(holder));
    facts
        .with("sectorsize", sector.map_or(Value::from(512), |size| size.to_string().into()))
        .with("sectors", bytes / sector.unwrap_or(512))
        .with("size", size::format(bytes as f64, None, Unit::Byte))
        .with("holders", holders.collect::<Value>())
}
