//! The table of fact collectors, and what `gather_subset` selects from it.

use std::collections::BTreeSet;

use churten_value::Map;

use super::{
    Host, date_time, distribution, external, hardware, kernel, local, managers, network, platform, python, resolver,
    security, session, virtualization,
};
use crate::Failure;

pub struct Collector {
    name: &'static str,
    pub collect: fn(&Host) -> Map,
    /// Other names that select it.
    aliases: &'static str,
    /// Collectors whose facts come with its own.
    needs: &'static str,
    is_minimal: bool,
    /// It may run a program or ask the network.
    pub may_wait: bool,
    pub prefix: &'static str,
}

const fn optional(name: &'static str, collect: fn(&Host) -> Map) -> Collector {
    Collector { name, collect, aliases: "", needs: "", is_minimal: false, may_wait: false, prefix: "ansible" }
}

const fn minimal(name: &'static str, collect: fn(&Host) -> Map) -> Collector {
    Collector { is_minimal: true, ..optional(name, collect) }
}

impl Collector {
    const fn aliases(self, aliases: &'static str) -> Self {
        Collector { aliases, ..self }
    }

    const fn needs(self, needs: &'static str) -> Self {
        Collector { needs, ..self }
    }

    const fn waits(self) -> Self {
        Collector { may_wait: true, ..self }
    }

    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.split_whitespace())
    }
}

static COLLECTORS: &[Collector] = &[
    // Its program takes the longest, so it starts first.
    optional("systemd", managers::systemd).waits(),
    minimal("platform", platform::collect)
        .aliases("system kernel kernel_version machine python_version architecture machine_id")
        .waits(),
    minimal("distribution", distribution::collect).aliases(
        "distribution_version distribution_release distribution_major_version distribution_cpe_name os_family",
    ),
    minimal("lsb", distribution::lsb).waits(),
    minimal("selinux", security::selinux),
    minimal("apparmor", security::apparmor),
    optional("chroot", kernel::chroot).aliases("is_chroot"),
    minimal("fips", security::fips),
    minimal("python", python::collect).waits(),
    minimal("caps", security::capabilities).aliases("system_capabilities system_capabilities_enforced").waits(),
    minimal("pkg_mgr", managers::packages).needs("distribution"),
    minimal("service_mgr", managers::services).needs("platform distribution"),
    minimal("cmdline", kernel::command_line),
    minimal("date_time", date_time::collect),
    minimal("env", session::environment),
    optional("loadavg", kernel::load_average),
    minimal("ssh_pub_keys", security::host_keys).aliases(
        "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public ssh_host_key_ecdsa_public \
         ssh_host_key_ed25519_public",
    ),
    minimal("user", session::user).aliases(
        "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids",
    ),
    optional("virtual", virtualization::collect)
        .aliases("virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host"),
    optional("hardware", hardware::collect)
        .aliases("processor processor_cores processor_count mounts devices")
        .needs("platform")
        .waits(),
    minimal("dns", resolver::collect),
    optional("fibre_channel_wwn", network::fibre_channel),
    optional("iscsi", network::iscsi),
    optional("nvme", network::nvme),
    optional("network", network::collect)
        .aliases("interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses")
        .needs("platform distribution"),
    minimal("local", local::collect),
    Collector { prefix: "facter", ..optional("facter", external::facter) },
    Collector { prefix: "ohai", ..optional("ohai", external::ohai) },
];

/// A name that is asked for outright is gathered even if another entry excludes it.
pub fn select(subsets: &[String]) -> Result<Vec<&'static Collector>, Failure> {
    let all: BTreeSet<&str> = COLLECTORS.iter().flat_map(Collector::names).collect();
    let minimal: BTreeSet<&str> = COLLECTORS.iter().filter(|each| each.is_minimal).map(|each| each.name).collect();
    let (mut wanted, mut named) = (minimal.clone(), BTreeSet::new());
    let mut excluded = BTreeSet::new();
    for subset in subsets.iter().map(String::as_str) {
        match (subset, subset.strip_prefix('!')) {
            ("min", _) => {}
            ("all", _) => wanted.extend(&all),
            (_, Some("min")) => excluded.extend(&minimal),
            (_, Some("all")) => excluded.extend(all.difference(&minimal)),
            (_, Some(name)) => {
                excluded.insert(name);
                for alias in COLLECTORS.iter().filter(|each| each.name == name).flat_map(Collector::names) {
                    excluded.insert(alias);
                }
            }
            (name, None) if all.contains(name) => drop(named.insert(name)),
            (name, None) => {
                let allowed = all.into_iter().collect::<Vec<_>>().join(", ");
                // Upstream's `gathering_facts` target matches on "Bad subset '…' given to Ansible".
                let message = format!("Bad subset '{name}' given to Ansible: `gather_subset` takes all, {allowed}");
                return Err(Failure::new(message));
            }
        }
    }
    named.extend(wanted.difference(&excluded));
    let is_chosen = |collector: &&Collector| collector.names().any(|name| named.contains(name));
    let needed: Vec<_> = COLLECTORS.iter().filter(is_chosen).flat_map(|each| each.needs.split_whitespace()).collect();
    Ok(COLLECTORS.iter().filter(|each| is_chosen(each) || needed.contains(&each.name)).collect())
}
