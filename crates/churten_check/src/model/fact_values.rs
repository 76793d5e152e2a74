//! The words that facts have, and those that people take them to have.

use std::str::Split;

use super::typos::one_typo_from;

/// Some of the values of some facts. Others exist, so only a near miss counts.
const VALUES: [(&str, &str); 13] = [
    ("ActiveState", "activating active deactivating failed inactive"),
    ("architecture", "aarch64 x86_64"),
    (
        "distribution",
        "AlmaLinux Alpine Amazon Archlinux CentOS Debian Fedora FreeBSD Gentoo MacOSX OpenBSD OracleLinux RedHat Rocky \
        Ubuntu",
    ),
    ("distribution_release", "bionic bookworm bullseye buster focal jammy jessie noble stretch trixie trusty xenial"),
    ("os_family", "Alpine Archlinux Darwin Debian FreeBSD Gentoo OpenBSD RedHat Suse Windows"),
    ("pkg_mgr", "pacman portage zypper"),
    ("selinux.mode", "disabled enforcing permissive"),
    ("selinux.status", "disabled enabled"),
    ("services.state", "failed inactive running stopped unknown"),
    ("service_mgr", "launchd openrc systemd sysvinit upstart"),
    ("system", "Darwin FreeBSD Linux OpenBSD SunOS"),
    ("virtualization_role", "guest host"),
    ("virtualization_type", "container containerd docker openvz podman virtualbox"),
];
/// By fact, a word that people take for one of its values, and the value that it has there.
const MISTAKEN: [(&str, &str, &str); 27] = [
    ("ActiveState", "running", "active"),
    ("ActiveState", "started", "active"),
    ("ActiveState", "stopped", "inactive"),
    ("architecture", "amd64", "x86_64"),
    ("architecture", "arm64", "aarch64"),
    ("distribution", "Arch Linux", "Archlinux"),
    ("distribution", "Oracle Linux", "OracleLinux"),
    ("distribution", "Red Hat Enterprise Linux", "RedHat"),
    ("distribution", "RHEL", "RedHat"),
    ("distribution", "Rocky Linux", "Rocky"),
    ("distribution", "RockyLinux", "Rocky"),
    ("os_family", "AlmaLinux", "RedHat"),
    ("os_family", "Amazon", "RedHat"),
    ("os_family", "Arch Linux", "Archlinux"),
    ("os_family", "CentOS", "RedHat"),
    ("os_family", "Fedora", "RedHat"),
    ("os_family", "Rocky", "RedHat"),
    ("os_family", "Ubuntu", "Debian"),
    ("pkg_mgr", "apt-get", "apt"),
    ("pkg_mgr", "deb", "apt"),
    ("pkg_mgr", "dpkg", "apt"),
    ("pkg_mgr", "rpm", "dnf"),
    ("selinux.mode", "enabled", "enforcing"),
    ("selinux.status", "enforcing", "enabled"),
    ("service_mgr", "systemctl", "systemd"),
    ("services.state", "enabled", "running"),
    ("services.state", "started", "running"),
];

/// The `distribution_version` and the `distribution_release` of Ubuntu's long-term releases.
const UBUNTU: [(&str, &str); 5] =
    [("16.04", "xenial"), ("18.04", "bionic"), ("20.04", "focal"), ("22.04", "jammy"), ("24.04", "noble")];

fn fact_at(path: &str) -> Option<&str> {
    // That of `systemd`'s result is as fixed as a fact.
    if path.ends_with(".status.ActiveState") {
        return Some("ActiveState");
    }
    let fact = path.strip_prefix("ansible_facts.").or(path.strip_prefix("ansible_"))?;
    Some(if fact.starts_with("services") && fact.ends_with(".state") { "services.state" } else { fact })
}

/// The best known values of the fact at `path`.
pub(crate) fn usual(path: &str) -> Option<Split<'static, char>> {
    let fact = fact_at(path)?;
    Some(VALUES.iter().find(|(name, _)| *name == fact)?.1.split(' '))
}

/// The value of the fact at `path` that `written` seems to mean, if it is none itself.
pub(crate) fn meant<'a>(path: &str, written: &'a str) -> Option<&'a str> {
    let fact = fact_at(path)?;
    if fact == "distribution_major_version" {
        return written.split_once('.').map(|(major, _)| major);
    }
    if fact == "distribution_release" || fact == "distribution_version" {
        let mut pairs = UBUNTU
            .iter()
            .map(|&(number, name)| if fact == "distribution_release" { (number, name) } else { (name, number) });
        if let Some((_, meant)) = pairs.find(|(other, _)| *other == written) {
            return Some(meant);
        }
    }
    let values = usual(path)?;
    if values.clone().any(|value| value == written) {
        return None;
    }
    let mistaken = MISTAKEN.iter().find(|(name, word, _)| *name == fact && word.eq_ignore_ascii_case(written));
    // A comma within the quotes runs two items of a list together.
    let first_of_two = written.split_once(',').map(|(first, _)| first);
    mistaken.map(|(.., value)| *value).or(first_of_two).or_else(|| one_typo_from(written, values))
}

/// Whether a file's name, such as `setup-Debian`, has that of a distribution or a family of them.
pub(crate) fn names_system(name: &str) -> bool {
    let mut systems = ["ansible_distribution", "ansible_os_family"].into_iter().filter_map(usual).flatten();
    systems.any(|system| name.split(['-', '_', '.']).any(|word| word.eq_ignore_ascii_case(system)))
}
