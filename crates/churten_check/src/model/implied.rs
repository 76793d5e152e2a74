//! The names that Ansible itself may define.

/// The variables of Ansible itself that people most often write.
#[rustfmt::skip]
pub(crate) const MAGIC: [&str; 21] = [
    "ansible_check_mode", "ansible_collection_name", "ansible_diff_mode", "ansible_facts", "ansible_limit",
    "ansible_parent_role_names", "ansible_play_batch", "ansible_play_hosts", "ansible_play_hosts_all",
    "ansible_playbook_python", "ansible_run_tags", "ansible_verbosity", "group_names", "groups", "hostvars",
    "inventory_dir", "inventory_hostname", "inventory_hostname_short", "omit", "playbook_dir", "role_path",
];

/// What follows `ansible_` in the longer names of facts, connections and the engine.
const FAMILIES: &str = "all async aws become bios board br check chassis collection config connection control \
    date default delegated dependent diff distribution docker effective failed flannel form host httpapi index \
    inventory is job kernel kubectl limit local locally loop machine module net netconf network os paramiko parent \
    play playbook private processor product psrp python real remote role run scp search selinux sftp shell skip ssh su \
    sudo swap system user userspace virtualization windows win winrm";

/// The names that only some runs have, or only some places, and those that people write to get an undefined value.
#[rustfmt::skip]
const OCCASIONAL: [&str; 19] = [
    "ansible_managed", "discovered_interpreter_python", "environment", "gather_subset", "module_setup", "role_name",
    "role_path", "template_destpath", "template_fullpath", "template_host", "template_mtime", "template_path",
    "template_run_date", "template_uid", "Undefined", "undefined", "mandatory", "raise", "throw",
];

/// The beginnings of what modules, AWX, Molecule, Packer and Zuul define.
const PREFIXES: [&str; 12] = [
    "awx_",
    "ec2_",
    "facter_",
    "getent_",
    "ohai_",
    "tower_",
    "discovered_interpreter_",
    "molecule_",
    "nodepool",
    "packer_build",
    "packer_http_addr",
    "zuul",
];

/// The facts that `setup` does not gather, each with the module that does.
pub(crate) const LATER_FACTS: [(&str, &str); 2] = [("packages", "package_facts"), ("services", "service_facts")];

/// Facts and connections bring names that no table lists, such as one for each network interface. Those are short,
/// have a digit, or belong to a known family.
pub(crate) fn may_be_implied(name: &str) -> bool {
    let Some(short) = name.strip_prefix("ansible_") else {
        return OCCASIONAL.contains(&name) || PREFIXES.iter().any(|start| name.starts_with(start));
    };
    let words: Vec<&str> = short.split('_').collect();
    words.len() <= 2 || short.contains(|c: char| c.is_ascii_digit()) || super::words::is_among(FAMILIES, words[0])
}

/// What a `rescue` is told of the task that has failed.
pub(crate) fn is_of_failure(name: &str) -> bool {
    name.starts_with("ansible_failed_")
}
