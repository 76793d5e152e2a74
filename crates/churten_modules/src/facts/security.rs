//! Security modules, capabilities and host keys.

use churten_value::{Map, Value, map};

use super::Host;
use crate::{files, probe};

pub fn apparmor(_: &Host) -> Map {
    let status = if probe::exists("/sys/kernel/security/apparmor") { "enabled" } else { "disabled" };
    map! { "apparmor" => map! { "status" => status } }
}

pub fn fips(_: &Host) -> Map {
    map! { "fips" => probe::number("/proc/sys/crypto/fips_enabled") == Some(1) }
}

pub fn selinux(_: &Host) -> Map {
    let is_enabled = files::selinux_enabled();
    let has_library = is_enabled || has_selinux_library();
    let status = match (is_enabled, has_library) {
        (true, _) => enabled_selinux(),
        (false, true) => map! { "status" => "disabled" },
        (false, false) => map! { "status" => "Missing selinux Python library" },
    };
    map! { "selinux" => status, "selinux_python_present" => has_library }
}

fn has_selinux_library() -> bool {
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let directories = [multiarch.as_str(), "lib64", "lib", "lib/arm-linux-gnueabihf", "lib/i386-linux-gnu"];
    directories
        .iter()
        .any(|directory| ["/usr", ""].iter().any(|top| probe::exists(format!("{top}/{directory}/libselinux.so.1"))))
}

fn enabled_selinux() -> Map {
    let configuration = probe::text("/etc/selinux/config");
    let setting = |key| probe::value_of(&configuration, '=', key);
    let mode = match probe::number("/sys/fs/selinux/enforce") {
        Some(1) => "enforcing",
        Some(0) => "permissive",
        _ => "unknown",
    };
    map! {
        "status" => "enabled",
        "policyvers" => probe::number("/sys/fs/selinux/policyvers").map_or(Value::from("unknown"), Value::from),
        "config_mode" => setting("SELINUX").unwrap_or("unknown").to_lowercase(),
        "mode" => mode,
        "type" => setting("SELINUXTYPE").unwrap_or("targeted"),
    }
}

pub fn capabilities(host: &Host) -> Map {
    let current = host.tool("capsh").and_then(|capsh| match all_or_no_capabilities() {
        Some(text) => Some(text.to_owned()),
        None => probe::value_of(&capsh.arg("--print").read()?, ':', "Current").map(str::to_owned),
    });
    let (enforced, listed) = match current.as_deref() {
        None => ("N/A", Value::from("N/A")),
        Some("=ep") => ("False", Value::from(Vec::<Value>::new())),
        Some(text) => ("True", text.split('=').nth(1).unwrap_or_default().split(',').map(str::trim).collect()),
    };
    map! { "system_capabilities_enforced" => enforced, "system_capabilities" => listed }
}

/// What `capsh` would print, in the two usual cases that need no names.
fn all_or_no_capabilities() -> Option<&'static str> {
    let sets = churten_os::capabilities()?;
    let all = (1_u64 << (probe::number("/proc/sys/kernel/cap_last_cap")?.clamp(0, 62) + 1)) - 1;
    match sets {
        [0, 0, 0] => Some("="),
        bits => (bits == [all, all, 0]).then_some("=ep"),
    }
}

pub fn host_keys(_: &Host) -> Map {
    let mut facts = Map::new();
    for algorithm in ["dsa", "rsa", "ecdsa", "ed25519"] {
        let read = |directory| probe::read(format!("{directory}/ssh_host_{algorithm}_key.pub"));
        let text = ["/etc/ssh", "/etc/openssh", "/etc"].into_iter().find_map(read).unwrap_or_default();
        if let [kind, key, ..] = text.split_whitespace().collect::<Vec<_>>()[..] {
            facts.insert(format!("ssh_host_key_{algorithm}_public"), key);
            facts.insert(format!("ssh_host_key_{algorithm}_public_keytype"), kind);
        }
    }
    facts
}
