//! Which filters, tests and lookups there are. The files of Python ones are read, not run.

use std::cell::RefCell;
use std::path::Path;

use churten_filters::{FILTERS, Registry, TESTS};
use churten_loader::{FullName, PluginKind};
use churten_source::Span;
use churten_template::Function;
use foldhash::HashMap;

use crate::files::text_of;
use crate::rules::unknown_plugin;
use crate::session::Session;
use crate::slips::one_slip_from;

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

/// By kind, name and the loader's generation.
#[derive(Default)]
pub(crate) struct FoundFunctions(RefCell<HashMap<(PluginKind, String, usize), Found>>);

#[derive(Clone, Copy)]
enum Found {
    Builtin(&'static Function),
    Plugin,
    /// It may be a plugin that this machine lacks, or one that makes up its names.
    Unknown,
    Nothing {
        is_certain: bool,
    },
}

impl Session {
    /// The builtin filter or test that `name` means. One that means nothing is reported.
    pub fn find_function(
        &self,
        kind: PluginKind,
        name: &str,
        at: impl FnOnce() -> Option<Span>,
    ) -> Option<&'static Function> {
        let registry: &'static Registry = if kind == PluginKind::Filter { &FILTERS } else { &TESTS };
        let key = (kind, name.to_owned(), self.loader.generation());
        let found = *self.functions.0.borrow_mut().entry(key).or_insert_with(|| self.search(kind, name, registry));
        match found {
            Found::Builtin(function) => return Some(function),
            Found::Plugin => self.require_python(|| format!("the {} `{name}`", kind.collection_folder()), at),
            Found::Unknown => {}
            Found::Nothing { is_certain } => {
                self.report(unknown_plugin::finding(kind, name, &registry.names(), at(), is_certain))
            }
        }
        None
    }

    fn search(&self, kind: PluginKind, name: &str, registry: &'static Registry) -> Found {
        let own_files = if name.starts_with("ansible.builtin.") { Vec::new() } else { self.loader.plugin_files(kind) };
        let short = name.rsplit('.').next().unwrap_or(name);
        if own_files.iter().any(|file| declares(file, short)) {
            return Found::Plugin;
        }
        if let Some(function) = registry.get(name) {
            return Found::Builtin(function);
        }
        let target = self.loader.final_name(kind, name).unwrap_or_else(|_| name.to_owned());
        if let Some(function) = registry.get(&target) {
            return Found::Builtin(function);
        }
        let is_slip = one_slip_from(short, registry.names()).is_some();
        let files = match FullName::parse(&target).map(|full| (full, self.loader.collection(full.collection))) {
            _ if self.may_be_installed_elsewhere(kind, name) => return Found::Unknown,
            Some((full, Ok(Some(collection)))) if !full.collection.starts_with("ansible.builtin") => {
                self.listings.below(&collection.plugin_dir(kind)).to_vec()
            }
            _ => own_files,
        };
        let leaf = target.rsplit('.').next().unwrap_or(short);
        match files
            .iter()
            .filter(|file| file.extension().is_some_and(|it| it == "py"))
            .all(|file| lists_its_names(file))
        {
            _ if files.iter().any(|file| mentions(file, leaf)) => Found::Plugin,
            true => Found::Nothing { is_certain: true },
            false if is_slip => Found::Nothing { is_certain: false },
            false => Found::Plugin,
        }
    }

    /// The short name of the builtin lookup that `name` means. One that means nothing is reported.
    pub fn find_lookup(&self, name: &str, at: impl FnOnce() -> Option<Span>) -> Option<&'static str> {
        let (kind, builtins) = (PluginKind::Lookup, PluginKind::Lookup.builtin_names());
        match self.loader.find_plugin(kind, name, &[]) {
            Ok(Some(plugin)) if plugin.builtin().is_some() => return plugin.builtin(),
            Ok(Some(plugin))
                if (self.python.support.is_native_lookup)(&plugin.name) && plugin.collection().is_some() => {}
            Ok(Some(_)) => self.require_python(|| format!("the lookup `{name}`"), at),
            _ if self.may_be_installed_elsewhere(kind, name) => {}
            _ => self.report(unknown_plugin::finding(kind, name, builtins, at(), true)),
        }
        None
    }

    /// Whether a filter, test or lookup that is not found is one that this machine merely lacks.
    pub fn may_be_installed_elsewhere(&self, kind: PluginKind, name: &str) -> bool {
        let moved = match kind {
            PluginKind::Filter => MOVED_FILTERS,
            PluginKind::Lookup => MOVED_LOOKUPS,
            _ => "",
        };
        self.is_in_missing_collection(kind, name)
            || (moved.split(' ').any(|moved| moved == churten_playbook::builtin_name(name))
                && !self.knows_moved_names())
    }

    /// Also notes the gap. A slip in `ansible.builtin` is no such collection.
    pub fn is_in_missing_collection(&self, kind: PluginKind, name: &str) -> bool {
        let missing = self.loader.missing_collection(kind, name);
        missing
            .filter(|name| one_slip_from(name, ["ansible.builtin"]).is_none())
            .map(|name| self.note_missing_collection(name))
            .is_some()
    }

    /// Only an installed ansible-core says where the names went that it once had.
    pub fn knows_moved_names(&self) -> bool {
        matches!(self.loader.collection("ansible.builtin"), Ok(Some(_)))
    }
}

/// What follows `def filters` or `def tests` in a plugin.
fn table_of(file: &Path) -> Option<String> {
    let source = text_of(file);
    source.split_once("def filters(").or_else(|| source.split_once("def tests(")).map(|(_, table)| table.to_owned())
}

fn declares(file: &Path, name: &str) -> bool {
    table_of(file).is_some_and(|table| table.contains(&format!("'{name}':")) || table.contains(&format!("\"{name}\":")))
}

fn mentions(file: &Path, name: &str) -> bool {
    let source = text_of(file);
    [format!("'{name}'"), format!("\"{name}\""), format!("{name}=")].iter().any(|spelling| source.contains(spelling))
}

fn lists_its_names(file: &Path) -> bool {
    table_of(file).is_none_or(|table| table.contains("return {") && !table.contains("**") && !table.contains(" for "))
}
