//! One network interface, from sysfs and `ethtool`.

use std::path::Path;

use churten_os::numbers::{ARPHRD_ETHER, ARPHRD_INFINIBAND, ARPHRD_LOOPBACK, ARPHRD_NONE, ARPHRD_PPP};
use churten_value::{Map, Value, map};

use crate::{Program, probe};

pub struct Interface {
    pub name: String,
    pub index: Option<u32>,
    /// The hardware address, even where it is all zeros.
    pub hardware_address: String,
    pub facts: Map,
}

impl Interface {
    pub fn read(name: &str) -> Option<Self> {
        let directory = Path::new("/sys/class/net").join(name);
        let read = |file: &str| probe::read(directory.join(file));
        let number = |file: &str| probe::number(directory.join(file)).map(Value::from);
        let hardware_address = read("address").unwrap_or_default();
        let flags = read("flags").and_then(|flags| i32::from_str_radix(flags.trim_start_matches("0x"), 16).ok());
        let optional = [
            (
                "macaddress",
                Some(&hardware_address)
                    .filter(|mac| !["", "00:00:00:00:00:00"].contains(&mac.as_str()))
                    .map(Value::from),
            ),
            ("mtu", number("mtu")),
            ("active", read("operstate").map(|state| (state != "down").into())),
            ("module", probe::link_name(directory.join("device/driver/module")).map(Value::from)),
            ("type", read("type").map(|number| kind(&number).into())),
            ("perm_macaddress", read("bonding_slave/perm_hwaddr").map(Value::from)),
            ("pciid", probe::link_name(directory.join("device")).map(Value::from)),
            ("speed", number("speed")),
            ("promisc", flags.map(|flags| (flags & libc::IFF_PROMISC != 0).into())),
        ];
        let mut facts = map! { "device" => name };
        facts.extend(optional.into_iter().filter(|(_, value)| value.is_some()));
        facts.update(&bridge(&directory).or_else(|| bond(&directory.join("bonding"))).unwrap_or_default());
        let index = read("ifindex").and_then(|index| index.parse().ok());
        directory.is_dir().then(|| Interface { name: name.to_owned(), index, hardware_address, facts })
    }

    /// Offloads and timestamping.
    pub fn abilities(&self, ethtool: &Program) -> Map {
        let mut facts = Map::new();
        if let Some(report) = ethtool.clone().args(["-k", &self.name]).read() {
            let features = probe::pairs(&report, ':').filter(|(_, state)| !state.is_empty());
            facts.insert("features", features.map(|(name, state)| (name.replace('-', "_"), state)).collect::<Map>());
        }
        if let Some(report) = ethtool.clone().args(["-T", &self.name]).read() {
            let constants = |prefix| -> Value {
                let words = report.split(|c: char| !c.is_alphanumeric() && c != '_');
                words.filter_map(|word| word.strip_prefix(prefix)).map(str::to_lowercase).collect()
            };
            facts.insert("timestamping", constants("SOF_TIMESTAMPING_"));
            facts.insert("hw_timestamp_filters", constants("HWTSTAMP_FILTER_"));
            let clock = probe::value_of(&report, ':', "PTP Hardware Clock").and_then(|index| index.parse::<i64>().ok());
            facts.extend(clock.map(|index| ("phc_index", index)));
        }
        facts
    }
}

fn kind(hardware_type: &str) -> &'static str {
    match hardware_type.parse() {
        Ok(ARPHRD_ETHER) => "ether",
        Ok(ARPHRD_INFINIBAND) => "infiniband",
        Ok(ARPHRD_PPP) => "ppp",
        Ok(ARPHRD_LOOPBACK) => "loopback",
        Ok(ARPHRD_NONE) => "tunnel",
        _ => "unknown",
    }
}

fn bridge(directory: &Path) -> Option<Map> {
    Some(map! {
        "type" => "bridge",
        "id" => probe::read(directory.join("bridge/bridge_id"))?,
        "interfaces" => probe::names(directory.join("brif")),
        "stp" => probe::number(directory.join("bridge/stp_state")) == Some(1),
    })
}

fn bond(directory: &Path) -> Option<Map> {
    let first_word = |file: &str| Some(probe::read(directory.join(file))?.split(' ').next()?.to_owned());
    let mut facts = map! {
        "type" => "bonding",
        "mode" => first_word("mode")?,
        "slaves" => probe::text(directory.join("slaves")).split_whitespace().collect::<Value>(),
        "miimon" => first_word("miimon"),
        "lacp_rate" => first_word("lacp_rate"),
    };
    if let Some(primary) = first_word("primary") {
        facts.insert("primary", primary);
        facts.insert("all_slaves_active", probe::number(directory.join("all_slaves_active")) == Some(1));
    }
    Some(facts)
}
