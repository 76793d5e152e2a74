//! The declared types of the facts, under their names in `ansible_facts`.
//!
//! A host has more: one for each network interface, and those of `facter` and `ohai`.

use churten_params::{Returned, returns};

const IPV4: &[Returned] = returns! {
    address: str, broadcast: str, netmask: str, network: str, prefix: str,
    gateway: str, interface: str, alias: str, macaddress: str, mtu: int, type: str,
};

const IPV6: &[Returned] = returns! {
    address: str, prefix: str, scope: str, gateway: str, interface: str, macaddress: str, mtu: int, type: str,
};

const DATE_TIME: &[Returned] = returns! {
    year: str, month: str, weekday: str, weekday_number: str, weeknumber: str, day: str,
    hour: str, minute: str, second: str, epoch: str, epoch_int: str, date: str, time: str,
    iso8601: str, iso8601_micro: str, iso8601_basic: str, iso8601_basic_short: str, tz: str, tz_dst: str, tz_offset: str,
};

const MOUNT: &[Returned] = returns! {
    mount: str, device: str, fstype: str, options: str, dump: int, passno: int, uuid: str, note: str,
    size_total: int, size_available: int, block_size: int, block_total: int, block_available: int, block_used: int,
    inode_total: int, inode_available: int, inode_used: int,
};

const PYTHON: &[Returned] = returns! {
    version: { major: int, minor: int, micro: int, releaselevel: str, serial: int },
    version_info: [any], executable: str, has_sslcontext: bool, type: str,
};

pub const FACTS: &[Returned] = returns! {
    gather_subset: [str], module_setup: bool,

    system: str, kernel: str, kernel_version: str, machine: str, machine_id: str, architecture: str,
    userspace_bits: str, userspace_architecture: str, hostname: str, nodename: str, fqdn: str, domain: str,
    python: (PYTHON), python_version: str,
    cmdline: (map any), proc_cmdline: (map any), loadavg: (map float), is_chroot: bool, uptime_seconds: int,
    date_time: (DATE_TIME), env: (map str), local: (map any),

    distribution: str, distribution_release: str, distribution_version: str, distribution_major_version: str,
    distribution_minor_version: str, distribution_cpe_name: any, distribution_file_path: str,
    distribution_file_variety: str, distribution_file_parsed: bool, distribution_file_search_string: str, os_family: str,
    lsb: { id: str, description: str, release: str, codename: str, major_release: str },
    pkg_mgr: str, service_mgr: str, systemd: { version: int, features: str },

    selinux: { status: str, policyvers: any, config_mode: str, mode: str, type: str }, selinux_python_present: bool,
    apparmor: { status: str }, fips: bool, system_capabilities: any, system_capabilities_enforced: str,
    ssh_host_key_dsa_public: str, ssh_host_key_dsa_public_keytype: str,
    ssh_host_key_rsa_public: str, ssh_host_key_rsa_public_keytype: str,
    ssh_host_key_ecdsa_public: str, ssh_host_key_ecdsa_public_keytype: str,
    ssh_host_key_ed25519_public: str, ssh_host_key_ed25519_public_keytype: str,

    user_id: str, user_uid: int, user_gid: int, user_gecos: str, user_dir: str, user_shell: str,
    real_user_id: int, effective_user_id: int, real_group_id: int, effective_group_id: int,

    virtualization_type: str, virtualization_role: str, virtualization_tech_guest: [str], virtualization_tech_host: [str],

    processor: [str], flags: [str], processor_count: int, processor_cores: int, processor_threads_per_core: int,
    processor_vcpus: int, processor_nproc: int,
    memtotal_mb: int, memfree_mb: int, swaptotal_mb: int, swapfree_mb: int,
    memory_mb: {
        real: { total: int, used: int, free: int },
        nocache: { used: int, free: int },
        swap: { total: int, used: int, free: int, cached: int },
    },
    bios_date: str, bios_vendor: str, bios_version: str,
    board_asset_tag: str, board_name: str, board_serial: str, board_vendor: str, board_version: str,
    chassis_asset_tag: str, chassis_serial: str, chassis_vendor: str, chassis_version: str, form_factor: str,
    product_name: str, product_serial: str, product_uuid: str, product_version: str, system_vendor: str,
    devices: (map (map any)), device_links: (map (map [str])), lvm: any, mounts: [(MOUNT)],

    interfaces: [str], default_ipv4: (IPV4), default_ipv6: (IPV6), all_ipv4_addresses: [str], all_ipv6_addresses: [str],
    locally_reachable_ips: { ipv4: [str], ipv6: [str] },
    dns: { nameservers: [str], domain: str, search: [str], sortlist: [str], options: (map any) },
    iscsi_iqn: str, hostnqn: str, fibre_channel_wwn: [str],
};
