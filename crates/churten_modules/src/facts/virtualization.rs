//! Whether the host is a container, a virtual machine or a hypervisor.

use churten_value::{Map, Value, map};

use super::Host;
use crate::probe;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Guest,
    Host,
}

/// The signs that were found, most telling first.
#[derive(Default)]
struct Signs(Vec<(String, Role)>);

/// A DMI field, the values it may have, and the hypervisor that they point to.
const FIRMWARE: [(&str, &[&str], &str); 15] = [
    ("product_name", &["KVM", "KVM Server", "Bochs", "AHV", "CloudStack KVM Hypervisor"], "kvm"),
    ("sys_vendor", &["oVirt"], "oVirt"),
    ("product_family", &["RHV"], "RHV"),
    ("product_name", &["RHEV Hypervisor"], "RHEV"),
    ("product_name", &["VMware*"], "VMware"),
    ("product_name", &["OpenStack Compute", "OpenStack Nova"], "openstack"),
    ("product_name", &["BHYVE"], "bhyve"),
    ("bios_vendor", &["Xen"], "xen"),
    ("bios_vendor", &["innotek GmbH"], "virtualbox"),
    ("bios_vendor", &["Amazon EC2", "DigitalOcean", "Hetzner", "Linode"], "kvm"),
    ("sys_vendor", &["QEMU", "Amazon EC2", "DigitalOcean", "Google", "Scaleway", "Nutanix"], "kvm"),
    ("sys_vendor", &["KubeVirt"], "KubeVirt"),
    ("sys_vendor", &["Microsoft Corporation"], "VirtualPC"),
    ("sys_vendor", &["Parallels Software International Inc."], "parallels"),
    ("sys_vendor", &["OpenStack Foundation"], "openstack"),
];

/// A field of `/proc/cpuinfo`, text in it, and the hypervisor that it points to.
const PROCESSORS: [(&str, &str, &str); 6] = [
    ("model name", "QEMU Virtual CPU", "kvm"),
    ("vendor_id", "User Mode Linux", "uml"),
    ("model name", "UML", "uml"),
    ("machine", "(emulated by qemu)", "kvm"),
    ("vendor_id", "PowerVM Lx86", "powervm_lx86"),
    ("vendor_id", "IBM/S390", "PR/SM"),
];

pub fn collect(host: &Host) -> Map {
    let mut signs = Signs::default();
    signs.containers();
    signs.xen_and_firmware();
    signs.processor(host);
    signs.kernel();
    let (technology, role) = match signs.0.first() {
        Some((name, _)) if name == "PR/SM" => (name.as_str(), "LPAR"),
        Some((name, Role::Guest)) => (name.as_str(), "guest"),
        Some((name, Role::Host)) => (name.as_str(), "host"),
        None => ("NA", "NA"),
    };
    map! {
        "virtualization_type" => technology,
        "virtualization_role" => role,
        "virtualization_tech_guest" => signs.with_role(Role::Guest),
        "virtualization_tech_host" => signs.with_role(Role::Host),
    }
}

impl Signs {
    fn note(&mut self, seen: bool, technology: &str, role: Role) {
        if seen && !self.0.iter().any(|known| known.0 == technology && known.1 == role) {
            self.0.push((technology.to_owned(), role));
        }
    }

    fn with_role(&self, role: Role) -> Value {
        self.0.iter().filter(|sign| sign.1 == role).map(|sign| &sign.0).collect()
    }

    fn containers(&mut self) {
        for group in probe::text("/proc/1/cgroup").lines() {
            let is_docker_scope = group.contains("/docker-") && group.contains(".scope");
            self.note(group.contains("/docker/") || is_docker_scope, "docker", Role::Guest);
            self.note(group.contains("/lxc/") || group.contains("/machine.slice/machine-lxc"), "lxc", Role::Guest);
            self.note(group.contains("/system.slice/containerd.service"), "containerd", Role::Guest);
        }
        for manager in probe::text("/proc/1/environ").split('\0').filter_map(|pair| pair.strip_prefix("container=")) {
            self.note(manager.starts_with("lxc"), "lxc", Role::Guest);
            self.note(manager.starts_with("podman"), "podman", Role::Guest);
            self.note(!manager.is_empty(), "container", Role::Guest);
        }
        let openvz_role = if probe::exists("/proc/bc") { Role::Host } else { Role::Guest };
        self.note(probe::exists("/proc/vz") && !probe::exists("/proc/lve"), "openvz", openvz_role);
        let manager = probe::text("/run/systemd/container");
        self.note(!manager.is_empty(), &manager, Role::Guest);
        self.note(probe::exists("/.dockerenv") || probe::exists("/.dockerinit"), "docker", Role::Guest);
        self.note(self.0.iter().any(|sign| sign.1 == Role::Guest), "container", Role::Guest);
    }

    fn xen_and_firmware(&mut self) {
        let is_control_domain = probe::text("/proc/xen/capabilities").contains("control_d");
        self.note(probe::exists("/proc/xen"), "xen", if is_control_domain { Role::Host } else { Role::Guest });
        for (field, patterns, technology) in FIRMWARE {
            let value = probe::text(format!("/sys/devices/virtual/dmi/id/{field}"));
            let fits = |pattern: &&str| churten_pystd::fnmatch::fnmatch(&value, pattern);
            self.note(!value.is_empty() && patterns.iter().any(fits), technology, Role::Guest);
        }
    }

    fn processor(&mut self, host: &Host) {
        if let Some(context) = probe::value_of(&probe::text("/proc/self/status"), ':', "VxID") {
            self.note(true, "linux_vserver", if context == "0" { Role::Host } else { Role::Guest });
        }
        let details = host.processor_details();
        for (field, text, technology) in PROCESSORS {
            if !probe::value_of(details, ':', field).is_some_and(|value| value.contains(text)) {
                continue;
            }
            if technology == "PR/SM" {
                let report = host.tool("lscpu").and_then(|lscpu| lscpu.read());
                let hypervisor =
                    report.as_ref().map_or(Some("ibm_systemz"), |text| probe::value_of(text, ':', "Hypervisor"));
                self.note(hypervisor.is_some(), hypervisor.unwrap_or_default(), Role::Guest);
            }
            self.note(true, technology, Role::Guest);
        }
    }

    fn kernel(&mut self) {
        let modules = probe::text("/proc/modules");
        let is_loaded = |name| modules.lines().any(|line| line.split(' ').next() == Some(name));
        let runs_vdsm =
            || probe::names("/proc").iter().any(|id| probe::text(format!("/proc/{id}/comm")).starts_with("vdsm"));
        self.note(is_loaded("kvm") && probe::exists("/rhev") && runs_vdsm(), "RHEV", Role::Host);
        self.note(is_loaded("kvm"), "kvm", Role::Host);
        self.note(is_loaded("vboxdrv"), "virtualbox", Role::Host);
        // Ansible lists virtio among the host technologies, although it is the sign of a guest.
        self.note(self.0.is_empty() && is_loaded("virtio"), "kvm", Role::Guest);
        self.note(is_loaded("virtio") || probe::exists("/dev/kvm"), "kvm", Role::Host);
    }
}
