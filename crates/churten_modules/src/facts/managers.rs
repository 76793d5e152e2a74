//! Which package manager and which service manager the host uses.

use std::path::Path;

use churten_value::{Map, map};

use super::Host;
use crate::{Context, probe};

/// The first that exists counts.
const PACKAGE_MANAGERS: [(&str, &str); 21] = [
    ("/usr/sbin/sorcery", "sorcery"),
    ("/usr/bin/swupd", "swupd"),
    ("/usr/local/sbin/pkg", "pkgng"),
    ("/usr/bin/xbps-install", "xbps"),
    ("/usr/bin/pkg", "pkg5"),
    ("/usr/sbin/pkgadd", "svr4pkg"),
    ("/usr/bin/emerge", "portage"),
    ("/usr/sbin/pkg", "pkgng"),
    ("/sbin/apk", "apk"),
    ("/opt/homebrew/bin/brew", "homebrew"),
    ("/usr/local/bin/brew", "homebrew"),
    ("/usr/pkg/bin/pkgin", "pkgin"),
    ("/bin/opkg", "opkg"),
    ("/usr/bin/pacman", "pacman"),
    ("/usr/sbin/urpmi", "urpmi"),
    ("/usr/bin/zypper", "zypper"),
    ("/usr/bin/apt-get", "apt"),
    ("/usr/bin/dnf5", "dnf5"),
    ("/usr/bin/dnf-3", "dnf"),
    ("/usr/bin/yum", "dnf"),
    ("/usr/bin/rpm-ostree", "atomic_container"),
];

pub(super) fn packages(host: &Host) -> Map {
    let installed =
        || PACKAGE_MANAGERS.iter().find(|(path, _)| probe::exists(path)).map_or("unknown", |(_, name)| name);
    let rpm_owns_apt = || {
        let query = ["-q", "--whatprovides", "/usr/bin/apt-get"];
        probe::exists("/usr/bin/rpm") && host.context.program("/usr/bin/rpm").args(query).read().is_some()
    };
    let name = match host.distribution().family() {
        "RedHat" => red_hat_package_manager(),
        "Debian" => "apt",
        "Altlinux" if probe::exists("/usr/bin/apt-get") => "apt_rpm",
        _ if installed() == "apt" && rpm_owns_apt() => "apt_rpm",
        _ => installed(),
    };
    map! { "pkg_mgr" => name }
}

fn red_hat_package_manager() -> &'static str {
    if probe::exists("/run/ostree-booted") {
        return "atomic_container";
    }
    match ["/usr/bin/dnf", "/usr/bin/microdnf"].iter().find_map(|path| Path::new(path).canonicalize().ok()) {
        Some(program) if program == Path::new("/usr/bin/dnf5") => "dnf5",
        Some(_) => "dnf",
        None => "unknown",
    }
}

pub(super) fn services(host: &Host) -> Map {
    let first_process = probe::read("/proc/1/comm").or_else(|| probe::link_name("/sbin/init"));
    // `init` could be anything, and a shell means a container that has no init at all.
    let name = match first_process.as_deref().filter(|name| *name != "init" && !name.ends_with("sh")) {
        Some("procd") => "openwrt_init",
        Some("runit-init") => "runit",
        Some("svscan") => "svc",
        Some("openrc-init") => "openrc",
        Some(name) => name,
        None => installed_service_manager(host),
    };
    map! { "service_mgr" => name }
}

fn installed_service_manager(host: &Host) -> &'static str {
    let has = |tool| host.context.find_executable(tool).is_some();
    match host.distribution().name.as_str() {
        "OpenWrt" => "openwrt_init",
        "SMGL" => "simpleinit_msb",
        _ if runs_systemd(host.context) => "systemd",
        _ if has("initctl") && probe::exists("/etc/init") => "upstart",
        _ if probe::exists("/sbin/openrc") => "openrc",
        _ if has("systemctl") && probe::link_name("/sbin/init").as_deref() == Some("systemd") => "systemd",
        _ if probe::exists("/etc/init.d") => "sysvinit",
        _ if probe::exists("/etc/dinit.d") => "dinit",
        _ => "service",
    }
}

/// The test of `sd_booted(3)`.
pub fn runs_systemd(context: &Context) -> bool {
    probe::exists("/run/systemd/system") && context.find_executable("systemctl").is_some()
}

pub(super) fn systemd(host: &Host) -> Map {
    let describe = || {
        let banner = host.tool("systemctl").filter(|_| runs_systemd(host.context))?.arg("--version").read()?;
        let version: i64 = banner.split_whitespace().nth(1)?.parse().ok()?;
        Some(map! { "systemd" => map! { "features" => banner.lines().nth(1)?, "version" => version } })
    };
    describe().unwrap_or_default()
}
