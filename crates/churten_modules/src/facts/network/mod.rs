//! Interfaces, their addresses, the default routes, and the host's names on storage networks.

mod interface;
mod netlink;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use churten_os::numbers::{RT_SCOPE_HOST, RT_SCOPE_LINK, RT_SCOPE_SITE, RT_SCOPE_UNIVERSE};
use churten_value::{List, Map, Value, map};

use super::Host;
use crate::probe;
use interface::Interface;
use netlink::{Address, Netlink};

/// The default route is the one to these public addresses. They are Ansible's, so that policy routing gives its answer.
const FAR_IPV4: Ipv4Addr = Ipv4Addr::new(8, 8, 8, 8);
const FAR_IPV6: Ipv6Addr = Ipv6Addr::new(0x2404, 0x6800, 0x400a, 0x800, 0, 0, 0, 0x1012);

pub fn collect(host: &Host) -> Map {
    let Some(netlink) = Netlink::open() else { return Map::new() };
    let interfaces: Vec<_> = probe::names("/sys/class/net").iter().filter_map(|name| Interface::read(name)).collect();
    let addresses = in_listing_order(netlink.addresses(), &interfaces);
    let mut by_name: Map = interfaces.iter().map(|interface| (&interface.name, interface.facts.clone())).collect();
    for (interface, address) in &addresses {
        file_address(&mut by_name, interface, address);
    }
    if let Some(ethtool) = host.tool("ethtool") {
        for (interface, abilities) in
            interfaces.iter().zip(probe::in_parallel(&interfaces, |each| each.abilities(&ethtool)))
        {
            change(&mut by_name, &interface.name, |facts| facts.update(&abilities));
        }
    }
    let mut facts: Map = by_name.iter().map(|(name, facts)| (name.to_string().replace(':', "_"), facts)).collect();
    let listed = |wanted: fn(&IpAddr) -> bool| -> Value {
        addresses
            .iter()
            .map(|(_, address)| address.local)
            .filter(|ip| wanted(ip) && !ip.is_loopback())
            .map(|ip| ip.to_string())
            .collect()
    };
    let own = |family| netlink.local_destinations(family).into_iter().map(|text| (text, true)).collect::<Map>();
    facts.update(&map! {
        "interfaces" => facts.keys().collect::<Value>(),
        "default_ipv4" => default_route(&netlink, FAR_IPV4.into(), &interfaces, &addresses),
        "default_ipv6" => default_route(&netlink, FAR_IPV6.into(), &interfaces, &addresses),
        "all_ipv4_addresses" => listed(IpAddr::is_ipv4),
        "all_ipv6_addresses" => listed(IpAddr::is_ipv6),
        "locally_reachable_ips" => map! {
            "ipv4" => own(libc::AF_INET).keys().collect::<Value>(),
            "ipv6" => own(libc::AF_INET6).keys().collect::<Value>(),
        },
    });
    facts
}

/// Interface by interface, and within each the primary addresses first.
fn in_listing_order(addresses: Vec<Address>, interfaces: &[Interface]) -> Vec<(&Interface, Address)> {
    let places: std::collections::HashMap<_, _> = interfaces.iter().map(|interface| interface.index).zip(0..).collect();
    let mut placed: Vec<(usize, _)> =
        addresses.into_iter().filter_map(|address| Some((*places.get(&Some(address.interface))?, address))).collect();
    placed.sort_by_key(|(place, address)| (*place, address.is_secondary));
    placed.into_iter().map(|(place, address)| (&interfaces[place], address)).collect()
}

/// An address with a label, such as `eth0:1`, counts as an interface of its own.
fn file_address(by_name: &mut Map, interface: &Interface, address: &Address) {
    let described = describe(address);
    if address.local.is_ipv6() {
        return change(by_name, &interface.name, |facts| append(facts, "ipv6", &described));
    }
    let label = address.label.as_ref().unwrap_or(&interface.name);
    change(by_name, label, |facts| {
        if address.is_secondary || facts.contains_key("ipv4") {
            append(facts, "ipv4_secondaries", &described);
        } else {
            facts.insert("ipv4", described.clone());
        }
    });
    if address.is_secondary && *label != interface.name {
        change(by_name, &interface.name, |facts| append(facts, "ipv4_secondaries", &described));
    }
}

fn change(by_name: &mut Map, name: &str, edit: impl FnOnce(&mut Map)) {
    by_name.set_default(name, Map::new());
    if let Some(Value::Map(facts)) = by_name.get_mut(name) {
        edit(facts);
    }
}

fn append(facts: &mut Map, key: &str, item: &Map) {
    facts.set_default(key, List::new());
    if let Some(Value::List(items)) = facts.get_mut(key) {
        items.push(item.clone());
    }
}

fn describe(address: &Address) -> Map {
    let IpAddr::V4(local) = address.local else {
        let scope = match address.scope {
            RT_SCOPE_UNIVERSE => "global".to_owned(),
            RT_SCOPE_SITE => "site".to_owned(),
            RT_SCOPE_LINK => "link".to_owned(),
            RT_SCOPE_HOST => "host".to_owned(),
            other => other.to_string(),
        };
        return map! { "address" => address.local.to_string(), "prefix" => address.prefix.to_string(), "scope" => scope };
    };
    let prefix = if address.has_peer { 32 } else { address.prefix };
    let netmask = Ipv4Addr::from(!u32::MAX.checked_shr(prefix.into()).unwrap_or(0));
    // Ansible misses the broadcast address in these two cases, and files rendered from the fact must come out the same.
    let broadcast = address.broadcast.filter(|_| !address.has_peer && !address.has_metric);
    map! {
        "address" => local.to_string(),
        "broadcast" => broadcast.map(|ip| ip.to_string()).unwrap_or_default(),
        "netmask" => netmask.to_string(),
        "network" => (local & netmask).to_string(),
        "prefix" => prefix.to_string(),
    }
}

fn default_route(netlink: &Netlink, far: IpAddr, interfaces: &[Interface], addresses: &[(&Interface, Address)]) -> Map {
    let Some(route) = netlink.route_to(far) else { return Map::new() };
    let outgoing = interfaces.iter().find(|interface| interface.index == route.interface);
    let parts = [
        ("gateway", route.gateway.map(|ip| ip.to_string())),
        ("interface", outgoing.map(|interface| interface.name.clone())),
        ("address", route.source.map(|ip| ip.to_string())),
    ];
    let mut facts: Map = parts.into_iter().filter(|(_, value)| value.is_some()).collect();
    if let Some((interface, address)) = addresses.iter().rfind(|(_, address)| Some(address.local) == route.source) {
        facts.update(&describe(address));
        facts.insert("macaddress", &interface.hardware_address);
        facts.extend(["mtu", "type"].map(|key| (key, interface.facts.get(key))));
        facts.extend(far.is_ipv4().then(|| ("alias", address.label.as_ref().unwrap_or(&interface.name))));
    }
    facts
}

pub fn iscsi(_: &Host) -> Map {
    let settings = probe::text("/etc/iscsi/initiatorname.iscsi");
    map! { "iscsi_iqn" => settings.lines().find_map(|line| line.strip_prefix("InitiatorName=")).unwrap_or_default() }
}

pub fn nvme(_: &Host) -> Map {
    map! { "hostnqn" => probe::text("/etc/nvme/hostnqn").lines().find(|line| line.starts_with("nqn.")).unwrap_or_default() }
}

pub fn fibre_channel(_: &Host) -> Map {
    let ports = probe::names("/sys/class/fc_host").into_iter();
    let names = ports.filter_map(|port| probe::read(format!("/sys/class/fc_host/{port}/port_name")));
    map! { "fibre_channel_wwn" => names.map(|name| name.trim_start_matches("0x").to_owned()).collect::<Value>() }
}
