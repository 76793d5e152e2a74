//! Which filters, tests and lookups there are. The files of Python ones are read, not run.

use std::path::Path;

use churten_filters::{FILTERS, Registry, TESTS};
use churten_loader::{FullName, PluginKind};
use churten_source::Span;
use churten_template::Function;

use super::python;
use crate::model::gaps::Gap;
use crate::model::moved;
use crate::model::session::{Found, Session};
use crate::model::typos::one_typo_from;
use crate::model::usage::Usage;
use crate::model::words::is_among;
use crate::rules::unknown_plugin;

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
        Found::Plugin => python::note_need(session, || format!("the {} {name}", kind.collection_directory())),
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
    !is_among(moved::FILTERS, name) && one_typo_from(name, moved::FILTERS.split(' ')).is_some()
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
        Ok(Some(_)) => python::note_need(session, || format!("the lookup {name}")),
        _ if may_be_installed_elsewhere(session, kind, name) => {}
        _ => session.report(unknown_plugin::finding(kind, name, builtins, at(), true)),
    }
    None
}

/// Whether what is not found is something that this machine merely lacks.
pub(crate) fn may_be_installed_elsewhere(session: &Session, kind: PluginKind, name: &str) -> bool {
    let short = churten_playbook::builtin_name(name);
    if moved::has_moved(kind, short) && !knows_moved_names(session) {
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
