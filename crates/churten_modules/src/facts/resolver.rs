//! Name resolution: its settings, and the host's own full name.

use std::net::IpAddr;

use churten_value::{Map, Value, map};

use super::Host;
use crate::{Context, accounts, probe};

pub(super) fn collect(_: &Host) -> Map {
    let mut dns = Map::new();
    for line in probe::text("/etc/resolv.conf").lines() {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("nameserver") => {
                let known = dns.get("nameservers").map(Value::as_items).unwrap_or_default();
                let servers: Value = known.iter().cloned().chain(words.map(Value::from)).collect();
                dns.insert("nameservers", servers);
            }
            Some("domain") => dns.extend(words.next().map(|domain| ("domain", domain))),
            Some(key @ ("search" | "sortlist")) => drop(dns.insert(key, words.collect::<Value>())),
            Some("options") => drop(dns.insert("options", words.map(option).collect::<Map>())),
            _ => {}
        }
    }
    map! { "dns" => dns }
}

fn option(word: &str) -> (&str, Value) {
    let (name, value) = word.split_once(':').unwrap_or((word, ""));
    (name, if value.is_empty() { true.into() } else { value.into() })
}

/// As Python's `getfqdn`: the first name with a dot that the address of `name` resolves back to.
pub fn fully_qualified_name(context: &Context, name: &str) -> String {
    let sources = accounts::sources("hosts");
    let files_come_first = sources.first().is_none_or(|source| source == "files");
    let from_files = files_come_first.then(|| names_in_hosts_file(&probe::text("/etc/hosts"), name)).flatten();
    let names = from_files.or_else(|| names_from_getent(context, name)).unwrap_or_default();
    names.iter().find(|name| name.contains('.')).or(names.first()).map_or(name, String::as_str).to_owned()
}

fn names_in_hosts_file(hosts: &str, name: &str) -> Option<Vec<String>> {
    let entries: Vec<_> = hosts.lines().filter_map(entry).collect();
    let listing = entries.iter().filter(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name)));
    // Of several addresses the resolver prefers the IPv6 loopback, and one that needs no IPv6 route over the rest.
    let (address, _) = listing.min_by_key(|(address, _)| match address {
        IpAddr::V6(address) if address.is_loopback() => 0,
        IpAddr::V4(_) => 1,
        IpAddr::V6(_) => 2,
    })?;
    entries.iter().find(|(known, _)| known == address).map(|(_, names)| names.clone())
}

fn names_from_getent(context: &Context, name: &str) -> Option<Vec<String>> {
    let getent = context.tool("getent").ok()?;
    let (address, _) = getent.clone().args(["--", "ahosts", name]).read()?.lines().find_map(entry)?;
    getent.args(["hosts", &address.to_string()]).read()?.lines().find_map(entry).map(|(_, names)| names)
}

fn entry(line: &str) -> Option<(IpAddr, Vec<String>)> {
    let mut words = line.split('#').next()?.split_whitespace();
    Some((words.next()?.parse().ok()?, words.map(str::to_owned).collect()))
}
