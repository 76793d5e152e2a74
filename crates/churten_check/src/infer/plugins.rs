//! Which filters, tests and lookups there are. The files of Python ones are read, not run.

use std::path::Path;

use churten_filters::{FILTERS, Registry, TESTS};
use churten_loader::{FullName, PluginKind};
use churten_source::Span;
use churten_template::Function;

use super::python;
use crate::model::gaps::Gap;
use crate::model::session::{Found, Session};
use crate::model::typos::one_typo_from;
use crate::model::words::{Usage, is_among};
use crate::rules::unknown_plugin;

/// The short names that ansible-core once had and now sends to a collection.
const MOVED_FILTERS: &str = "cidr_merge comp_type5 gcp_kms_decrypt gcp_kms_encrypt hash_salt hwaddr ip4_hex ipaddr \
    ipmath ipsubnet ipv4 ipv6 ipwrap json_query k8s_config_resource_name network_in_network network_in_usable \
    next_nth_usable nthhost parse_cli parse_cli_textfsm parse_xml previous_nth_usable random_mac reduce_on_network \
    slaac type5_pw vlan_parser";
const MOVED_LOOKUPS: &str = "avi aws_account_attribute aws_secret aws_service_ip_ranges aws_ssm cartesian \
    chef_databag conjur_variable consul_kv cpm_metering cpm_status credstash cyberarkpassword dig dnstxt etcd filetree \
    flattened gcp_storage_file grafana_dashboard hashi_vault hiera k8s keyring laps_password lastpass lmdb_kv manifold \
    mongodb nios nios_next_ip nios_next_network onepassword onepassword_raw openshift passwordstore rabbitmq redis \
    shelvefile skydive";
/// Of the thousands of such modules, the common ones, and how the names of the big families start.
const MOVED_MODULES: &str = "acl alternatives apache2_module apk archive authorized_key capabilities composer cpanm \
    cronvar dpkg_divert filesystem firewalld flatpak gem git_config haproxy helm homebrew htpasswd ini_file \
    java_cert jenkins_plugin kernel_blacklist locale_gen lvg lvol mail make modprobe mount nmcli npm pacman pam_limits \
    pamd parted patch pids pkgng portage redhat_subscription seboolean sefcontext selinux seport slack snap \
    supervisorctl synchronize sysctl terraform timezone ufw virt xml yarn zfs zypper";
const MOVED_FAMILIES: &str = "aws_ azure_ cloudflare_ consul_ cs_ digital_ocean docker_ ec2 eos_ gcp_ grafana_ iam_ \
    ios_ ipa_ junos_ k8s ldap_ lxc_ lxd_ mongodb_ mysql_ nxos_ openssh_ openssl_ os_ ovirt_ podman_ postgresql_ \
    proxmox rabbitmq_ rds_ rhsm_ route53 s3_ selinux_ virt_ vmware_ win_ zabbix_ zypper_";

/// The builtin filter or test that `name` means. One that means nothing is reported.
pub(crate) fn find_function(
    session: &Session,
    kind: PluginKind,
    name: &str,
    at: impl FnOnce() -> Option<Span>,
) -> Option<&'static Function> {
    let registry: &'static Registry = if kind == PluginKind::Filter { &FILTERS } else { &TESTS };
    let key = (kind, name.to_owned(), session.loader.generation());
    let found = *session.functions.borrow_mut().entry(key).or_insert_with(|| search(session, kind, name, registry));
    match found {
        Found::Builtin(function) => return Some(function),
        Found::Plugin => {
            python::require_python(session, || format!("the {} `{name}`", kind.collection_directory()), at)
        }
        Found::Unknown => {}
        Found::Nothing { is_certain } => {
            let mut finding = unknown_plugin::finding(kind, name, &registry.names(), at(), is_certain);
            // No tool brings a plugin that is named as one of the project's own variables is.
            finding.stranger.take_if(|_| kind == PluginKind::Test && session.mentions.of(name).is_defined());
            session.report(finding)
        }
    }
    None
}

fn search(session: &Session, kind: PluginKind, name: &str, registry: &'static Registry) -> Found {
    let own_files = if name.starts_with("ansible.builtin.") { Vec::new() } else { session.loader.plugin_files(kind) };
    let short = name.rsplit('.').next().unwrap_or(name);
    if own_files.iter().any(|file| declares(&session.listings.text(file), short)) {
        return Found::Plugin;
    }
    if let Some(function) = registry.get(name) {
        return Found::Builtin(function);
    }
    let target = session.loader.final_name(kind, name).unwrap_or_else(|_| name.to_owned());
    if let Some(function) = registry.get(&target) {
        return Found::Builtin(function);
    }
    if is_set_up_by_project(session, name) {
        return Found::Unknown;
    }
    let is_typo = one_typo_from(short, registry.names()).is_some();
    if kind == PluginKind::Filter && name.starts_with("ansible.utils.ip") && is_slip_for_address_filter(short) {
        return Found::Nothing { is_certain: false };
    }
    let files = match FullName::parse(&target).map(|full| (full, session.loader.collection(full.collection))) {
        _ if may_be_installed_elsewhere(session, kind, name) => return Found::Unknown,
        Some((full, Ok(Some(collection)))) if !full.collection.starts_with("ansible.builtin") => {
            session.listings.below(&collection.plugin_dir(kind)).to_vec()
        }
        _ => own_files,
    };
    let leaf = target.rsplit('.').next().unwrap_or(short);
    match files
        .iter()
        .filter(|file| file.extension().is_some_and(|it| it == "py"))
        .all(|file| lists_its_names(&session.listings.text(file)))
    {
        _ if files.iter().any(|file| mentions(&session.listings.text(file), leaf)) => Found::Plugin,
        true => Found::Nothing { is_certain: true },
        false if is_typo => Found::Nothing { is_certain: false },
        false => Found::Plugin,
    }
}

/// Those of `ansible.utils` are known also where it is not installed.
fn is_slip_for_address_filter(name: &str) -> bool {
    !is_among(MOVED_FILTERS, name) && one_typo_from(name, MOVED_FILTERS.split(' ')).is_some()
}

/// Whether Molecule or Zuul brings the filter or test, or the project has it where Ansible does not look.
/// Also notes the gap.
fn is_set_up_by_project(session: &Session, name: &str) -> bool {
    // One of a collection needs its full name, however the project is set up.
    let is_of_collection = |file: &Path| file.ancestors().nth(3).is_some_and(|root| root.join("galaxy.yml").exists());
    let declares_it =
        |(file, text): (&Path, &str)| text.contains(name) && declares(text, name) && !is_of_collection(file);
    let is_set_up = ["molecule_", "zuul_"].iter().any(|start| name.starts_with(start))
        || (session.mentions.of(name).has(Usage::Scripted) && session.mentions.texts().any(declares_it));
    if is_set_up {
        session.note_gap(Gap::Plugin, name.to_owned());
    }
    is_set_up
}

/// The short name of the builtin lookup that `name` means. One that means nothing is reported.
pub(crate) fn find_lookup(session: &Session, name: &str, at: impl FnOnce() -> Option<Span>) -> Option<&'static str> {
    let (kind, builtins) = (PluginKind::Lookup, PluginKind::Lookup.builtin_names());
    match session.loader.find_plugin(kind, name, &[]) {
        Ok(Some(plugin)) if plugin.builtin().is_some() => return plugin.builtin(),
        Ok(Some(plugin))
            if (session.python.support.native_lookup)(&plugin.name).is_some() && plugin.collection().is_some() => {}
        Ok(Some(_)) => python::require_python(session, || format!("the lookup `{name}`"), at),
        _ if may_be_installed_elsewhere(session, kind, name) => {}
        _ => session.report(unknown_plugin::finding(kind, name, builtins, at(), true)),
    }
    None
}

/// Whether it is one of the most used modules that have moved to a collection. This needs no ansible-core.
pub(crate) fn is_moved_module(name: &str) -> bool {
    is_among(MOVED_MODULES, name)
}

/// Whether what is not found is something that this machine merely lacks.
pub(crate) fn may_be_installed_elsewhere(session: &Session, kind: PluginKind, name: &str) -> bool {
    let short = churten_playbook::builtin_name(name);
    let has_moved = match kind {
        PluginKind::Filter => is_among(MOVED_FILTERS, short),
        PluginKind::Lookup => is_among(MOVED_LOOKUPS, short),
        PluginKind::Module => is_moved_module(short) || MOVED_FAMILIES.split(' ').any(|start| short.starts_with(start)),
        _ => false,
    };
    if has_moved && !knows_moved_names(session) {
        session.note_gap(Gap::Module, short.to_owned());
        return true;
    }
    is_in_missing_collection(session, kind, name)
}

/// Also notes the gap.
pub(crate) fn is_in_missing_collection(session: &Session, kind: PluginKind, name: &str) -> bool {
    let Some(missing) = session.loader.missing_collection(kind, name) else { return false };
    if is_misspelt_collection(session, &missing) {
        return false;
    }
    session.note_gap(Gap::Collection, missing);
    true
}

/// Whether the name is a slip for that of a well-known collection, or of the project's own.
pub(crate) fn is_misspelt_collection(session: &Session, name: &str) -> bool {
    const WELL_KNOWN: [&str; 6] = [
        "ansible.builtin",
        "ansible.posix",
        "ansible.utils",
        "ansible.windows",
        "community.docker",
        "community.general",
    ];
    let own = session.loader.added_collections();
    let is_run_into = WELL_KNOWN.iter().any(|known| name != *known && name.ends_with(known));
    // The big namespaces have no such collections.
    let is_of_other_namespace = name.split_once('.').is_some_and(|(namespace, short)| {
        ["builtin", "general", "posix", "windows"].contains(&short)
            && !WELL_KNOWN.contains(&name)
            && (name != "community.windows")
            && ["amazon", "ansible", "community"].contains(&namespace)
    });
    is_of_other_namespace
        || is_run_into
        || one_typo_from(name, own.iter().map(String::as_str).chain(WELL_KNOWN)).is_some()
}

/// Only an installed ansible-core says where the names went that it once had.
fn knows_moved_names(session: &Session) -> bool {
    matches!(session.loader.collection("ansible.builtin"), Ok(Some(_)))
}

/// What follows `def filters` or `def tests` in a plugin.
fn table_of(source: &str) -> Option<&str> {
    source.split_once("def filters(").or_else(|| source.split_once("def tests(")).map(|(_, table)| table)
}

fn declares(source: &str, name: &str) -> bool {
    table_of(source)
        .is_some_and(|table| table.contains(&format!("'{name}':")) || table.contains(&format!("\"{name}\":")))
}

fn mentions(source: &str, name: &str) -> bool {
    [format!("'{name}'"), format!("\"{name}\""), format!("{name}=")].iter().any(|spelling| source.contains(spelling))
}

fn lists_its_names(source: &str) -> bool {
    table_of(source).is_none_or(|table| table.contains("return {") && !table.contains("**") && !table.contains(" for "))
}
