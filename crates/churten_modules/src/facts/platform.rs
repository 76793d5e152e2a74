//! The kernel, the processor's architecture and the host's names.

use std::io::Read;

use churten_value::{Map, map};

use super::{Host, fully_qualified_name};
use crate::probe;

pub fn collect(host: &Host) -> Map {
    let uname = rustix::system::uname();
    let [node, machine] = [uname.nodename(), uname.machine()].map(|field| field.to_string_lossy());
    let fqdn = fully_qualified_name(host.context, &node);
    let is_x86_32 = matches!(&*machine, "i386" | "i486" | "i586" | "i686");
    let is_64_bit = userspace_is_64_bit();
    let mut facts = map! {
        "system" => uname.sysname().to_string_lossy(),
        "kernel" => uname.release().to_string_lossy(),
        "kernel_version" => uname.version().to_string_lossy(),
        "machine" => &*machine,
        "fqdn" => &fqdn,
        "hostname" => node.split('.').next(),
        "nodename" => &*node,
        "domain" => fqdn.split_once('.').map_or("", |(_, domain)| domain),
        "userspace_bits" => if is_64_bit { "64" } else { "32" },
        "architecture" => if is_x86_32 { "i386" } else { &machine },
    };
    if is_x86_32 || machine == "x86_64" {
        facts.insert("userspace_architecture", if is_64_bit { "x86_64" } else { "i386" });
    }
    if let Some(id) = probe::read("/var/lib/dbus/machine-id").or_else(|| probe::read("/etc/machine-id")) {
        facts.insert("machine_id", id.lines().next());
    }
    if let Some(python) = host.python() {
        facts.insert("python_version", &python.version);
    }
    facts
}

/// The agent is static, so its own word size says nothing about the host's programs.
fn userspace_is_64_bit() -> bool {
    const ELF_32: &[u8; 5] = b"\x7fELF\x01";
    let mut header = [0; 5];
    let read = std::fs::File::open("/bin/sh").and_then(|mut shell| shell.read_exact(&mut header));
    if read.is_ok() { &header != ELF_32 } else { usize::BITS == 64 }
}
