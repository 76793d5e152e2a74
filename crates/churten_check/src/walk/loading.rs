//! Loading with the engine's parser, whose errors become findings.

use std::cell::RefCell;
use std::path::Path;

use churten_loader::{FullName, PluginKind, SearchPath, paths};
use churten_playbook::{ImportSite, Parser, StaticTemplar};
use churten_pystd::path::basename;
use churten_source::{Category, Diagnostic, Result, Sought, Span};
use churten_value::{Map, Value};
use churten_vars::{HostScope, PlayVars, Site};

use crate::infer::{infer_at, plugins};
use crate::model::files::{self, is_yaml};
use crate::model::finding::Stranger;
use crate::model::gaps::Gap;
use crate::model::session::Session;
use crate::model::state::State;
use crate::model::typos::one_typo_from;
use crate::model::usage::Usage;
use crate::model::words;
use crate::model::{absent, looks, place, project, recovery, requirements, typos};
use crate::rules::{invalid_playbook, missing_file, undefined_variable};

/// What `load` gives, and whether nothing had to be left out. `at` is the place for an error that has none.
pub(super) fn parse<T>(
    session: &Session,
    at: Option<Span>,
    load: impl FnOnce(Parser) -> Result<T>,
) -> (Option<T>, bool) {
    let faults = RefCell::new(Vec::new());
    let templar = ImportNames(session);
    let loaded = load(Parser::new(&session.loader, &templar).collecting(&faults));
    let loaded = loaded.map_err(|fault| faults.borrow_mut().push(fault)).ok();
    let is_whole = faults.borrow().iter().all(|fault| matches!(fault.category, Category::Outdated { .. }));
    faults.into_inner().into_iter().for_each(|fault| report_fault(session, fault.at(at)));
    (loaded, is_whole)
}

/// The maps of a variable file, or `None` if it cannot be read.
pub(super) fn load_vars(session: &Session, file: &Path) -> Option<Vec<Map>> {
    let contents = session.loader.load(file).map_err(|fault| report_fault(session, fault)).ok()?;
    Some(contents.as_items().iter().filter_map(Value::as_map).cloned().collect())
}

/// An error that comes of what this machine lacks is a gap in the check, not a mistake in the project.
pub(super) fn report_fault(session: &Session, fault: Diagnostic) {
    if let Category::Outdated { minor } = fault.category {
        return session.report(session.target.is_at_least(minor).then(|| invalid_playbook::outdated(fault, minor)));
    }
    let written = fault.span.map_or("", |span| span.text().trim().trim_matches(['"', '\'']));
    if let Some(role) = uninstalled_role(session, &fault, written) {
        let is_of_test =
            fault.span.is_some_and(|span| project::is_test(span.path()) || is_role_around(&role, span.path()));
        return session.note_missing_role(role, is_of_test);
    }
    let lookup = written.strip_prefix("with_");
    let is_lookup =
        lookup.is_some_and(|lookup| plugins::may_be_installed_elsewhere(session, PluginKind::Lookup, lookup));
    // `cis_1.2.yml` has the look of a full name, but of files only a playbook can have one.
    let is_file =
        is_yaml(Path::new(written)) && !fault.span.is_some_and(|span| place::line_of(span).contains("import_playbook"));
    // A module that stands where none may is a mistake, whichever collection it is from.
    let is_malformed = fault.category == Category::Parse && fault.sought.is_none();
    let may_be_in_collection = !is_file && !is_malformed;
    let has_moved = matches!(fault.sought, Some(Sought::Action))
        && plugins::may_be_installed_elsewhere(session, PluginKind::Module, written);
    if is_lookup
        || has_moved
        || (may_be_in_collection
            && plugins::is_in_missing_collection(session, PluginKind::Module, written.trim_start_matches("group/")))
    {
        return;
    }
    // A strategy, a lookup to loop with, or a name in `module_defaults`.
    if fault.category != Category::NotFound && session.mentions.has_plugin_file(lookup.unwrap_or(written)) {
        return session.note_gap(Gap::Plugin, written.to_owned());
    }
    match fault.category {
        Category::Undefined => match words::printed(written).find(|name| is_known_only_in_run(session, name)) {
            Some(name) => session.report(undefined_variable::in_import(name, fault.span)),
            None => session.note_gap(Gap::Import, fault.span.map(Span::masked)),
        },
        Category::NotFound => report_missing(session, fault, written),
        _ => session.report(invalid_playbook::finding(fault)),
    }
}

/// Whether it takes a host or a task to give the name a value, and nothing suggests that `-e` does.
fn is_known_only_in_run(session: &Session, name: &str) -> bool {
    let mention = session.mentions.of(name);
    let is_of_host = ["ansible_facts", "inventory_hostname"].contains(&name) || session.modules.is_fact_variable(name);
    if is_of_host { !mention.is_defined() } else { mention.is_only(Usage::Assigned) && !mention.is_documented() }
}

/// A file or a role that is `written` where the loader has not found it.
fn report_missing(session: &Session, fault: Diagnostic, written: &str) {
    let file = fault.span.map(Span::path);
    // A file is found from the directory of whatever includes the one that names it, which may be out of sight. And
    // what runs a test may do so from anywhere.
    let is_found_otherwise = |file: &Path| {
        let is_above = project::role_holding(file).is_none()
            && file.ancestors().skip(2).take(2).any(|directory| directory.join(written).is_file());
        let is_included = || !looks::like_playbook(file, &files::text_of(file));
        paths::parent(file).join(written).is_file()
            || (is_above && is_included())
            || (project::is_test(file) && session.mentions.has_file_like(basename(written)))
    };
    let is_checked =
        |file: &Path| session.seen.borrow().task_files.contains(paths::resolve(written, paths::parent(file)).as_path());
    if file.is_some_and(is_checked) {
        return;
    }
    if file.is_some_and(is_found_otherwise) {
        return session.note_gap(Gap::Include, fault.span.map(Span::masked));
    }
    let is_role = names_role(&fault, written);
    let is_left_out = |file: &Path| {
        let roles = session
            .loader
            .config()
            .paths
            .roles
            .iter()
            .cloned()
            .chain([paths::parent(file).join("roles")])
            .filter(|_| is_role);
        // It is also looked for beside the playbook, which may be further up.
        let may_hold_it = |above: &&Path| written.contains('/') && paths::parent(&above.join(written)).is_dir();
        let above = file.ancestors().skip(2).take(2).filter(may_hold_it);
        let mut places = roles.chain([paths::parent(file)].into_iter().chain(above).map(Path::to_owned));
        places.any(|place| absent::is_left_out_of_clone(&paths::resolve(written, &place)))
            || project::is_fetched_for_test(file, written)
            || absent::is_made_by_setup(&session.mentions, &paths::resolve(written, paths::parent(file)), written)
    };
    let rendered = match &fault.sought {
        Some(Sought::File(path)) if !path.ends_with(written) => path.clone(),
        _ => written.to_owned(),
    };
    let is_beside_project = |file: &Path| {
        let is_installed = paths::is_rooted(written) && !session.mentions.is_in_project(Path::new(written));
        is_installed
            || (written.contains("../")
                && absent::is_beside_clone(&paths::resolve(&rendered, paths::parent(file)), file))
    };
    let is_slip = |file: &Path| {
        if is_role {
            return has_near_name(&fault) || is_slip_in_path(written, file);
        }
        let there = files::names_in(paths::parent(&paths::resolve(written, paths::parent(file))));
        there.iter().any(|other| typos::is_plain_slip(basename(written), other))
    };
    if file.is_some_and(|file| (is_left_out(file) || is_beside_project(file)) && !is_slip(file)) {
        return session.note_gap(Gap::NotCloned, written.to_owned());
    }
    // The path for roles may be set where the check cannot see it, and the name of a role on Galaxy may well be near
    // that of one which is here.
    let may_be_elsewhere = is_role
        && !written.contains('/')
        && match written.split('.').count() {
            1 => !has_near_name(&fault),
            parts => parts == 2,
        };

    // A baseline must not depend on where the project lies.
    let is_outside = paths::is_rooted(&rendered) && !session.mentions.is_in_project(Path::new(&rendered));
    let finding = missing_file::finding(fault, if is_outside { written } else { &rendered }, !may_be_elsewhere);
    let finding = finding.about_stranger(if may_be_elsewhere { Stranger::Role } else { Stranger::File }, written);
    session.report(match file.filter(|_| !is_role) {
        Some(file) => finding.caused_by(paths::resolve(written, paths::parent(file)).display()),
        None => finding.caused_by(written),
    });
}

/// Whether a role is there whose name the missing one may be a slip for, and not only one that begins as it does.
fn has_near_name(fault: &Diagnostic) -> bool {
    matches!(&fault.sought, Some(Sought::Role { name, nearest: Some(meant) }) if strsim::osa_distance(name, meant) <= 2)
}

/// A playbook of a collection counts as a role, as it brings some and is installed as they are.
fn names_role(fault: &Diagnostic, written: &str) -> bool {
    matches!(fault.sought, Some(Sought::Role { .. }))
        || (FullName::parse(written).is_some() && !is_yaml(Path::new(written)))
}

/// The role that is `written` where something was not found, if Galaxy is meant to bring that.
fn uninstalled_role(session: &Session, fault: &Diagnostic, written: &str) -> Option<String> {
    if fault.category != Category::NotFound
        || !names_role(fault, written)
        || is_slip_in_path(written, fault.span?.path())
    {
        return None;
    }
    let name = requirements::installed_name(written.lines().next()?);
    let collection = FullName::parse(name).map(|full| full.collection);
    if collection.is_some_and(|collection| plugins::is_misspelt_collection(session, collection)) {
        return None;
    }
    let is_own_collection = collection.is_some_and(|it| matches!(session.loader.collection(it), Ok(Some(_))));
    // `owner.web/environment` is a role within that one.
    let outermost = written.split('/').next().filter(|first| !first.starts_with('.')).unwrap_or_default();
    let has_namespace = outermost.contains('.') && !written.contains(char::is_whitespace) && !is_own_collection;
    // Galaxy installs what a role depends on, unless that is a typo for a role that is here.
    let is_dependency = paths::parent(fault.span?.path()).ends_with("meta");
    let may_be_in_collection =
        !name.contains('.') && fault.span?.source.get().text().lines().any(|line| line.trim() == "collections:");
    let is_brought = has_namespace
        || is_dependency
        || may_be_in_collection
        || (name == written && !is_own_collection && may_get_roles_from_tool(fault.span?.path()));
    // What Galaxy installs may hold further roles.
    let is_required = written.split('/').chain([name]).any(|part| session.required_roles().contains(part));
    if !is_required && one_typo_from(name, session.required_roles().iter().map(String::as_str)).is_some() {
        return None;
    }
    // A repository of roles is installed under a name of its own.
    let file = fault.span?.path();
    let is_in_repository = written.split_once('/').filter(|_| !written.starts_with('.')).is_some_and(|(_, within)| {
        let has_it = |directory: &Path| directory.join(within).is_dir();
        file.ancestors().any(|directory| has_it(directory) && (within.contains('/') || directory.join(".git").exists()))
    });
    (is_in_repository
        || is_required
        || is_role_around(name, fault.span?.path())
        || (is_brought && fault.help.is_none()))
    .then(|| name.to_owned())
}

/// Whether a role such as `apps/web`, which `file` names, is one typo from another in the same directory.
fn is_slip_in_path(written: &str, file: &Path) -> bool {
    let Some((directory, name)) = written.rsplit_once('/') else { return false };
    let mut others = file.ancestors().skip(1).take(6).flat_map(|above| files::names_in(&above.join(directory)));
    others.any(|other| typos::is_plain_slip(name, &other))
}

/// Whether a playbook within a role, such as a test, may mean that role by the name that it is installed under.
fn is_role_around(name: &str, file: &Path) -> bool {
    let last_word = name.rsplit(['.', '-', '_']).next().unwrap_or(name);
    let is_meant = |role: &Path| {
        let is_own_name = role.to_string_lossy().ends_with(last_word)
            || words::has_word(&files::text_of(&role.join("meta/main.yml")), last_word);
        role.join("tasks").is_dir() && role.join("meta").is_dir() && is_own_name
    };
    project::role_holding(file).is_none() && file.ancestors().skip(1).any(is_meant)
}

/// Whether the playbook is a role's test, or its project uses Zuul or submodules, all of which bring roles.
fn may_get_roles_from_tool(file: &Path) -> bool {
    const SIGNS: [&str; 5] = [".gitmodules", ".zuul.d", ".zuul.yaml", "zuul.d", "zuul.yaml"];
    file.ancestors().skip(1).any(|directory| {
        (project::is_test_directory(directory) && paths::parent(directory).join("tasks").is_dir())
            || SIGNS.iter().any(|name| directory.join(name).exists())
    })
}

/// Reports each error of a file's YAML, and has the loader go on without those parts.
pub(super) fn mend(session: &Session, file: &Path, is_code: bool) {
    let Some(damage) = recovery::mend(&session.loader, file, is_code) else { return };
    match invalid_playbook::template_of_variables(&damage.errors).filter(|_| !is_code) {
        Some(finding) => session.report(finding),
        None => damage.errors.into_iter().for_each(|error| session.report(invalid_playbook::finding(error))),
    }
    let mut seen = session.seen.borrow_mut();
    seen.damaged_files.insert(file.to_owned());
    seen.removed_text.push_str(&damage.removed);
}

/// `value` if it can be worked out from the variables in `scope`.
pub(super) fn work_out(
    session: &Session,
    scope: &HostScope,
    state: &State,
    search_path: &SearchPath,
    value: &Value,
) -> Result<Value> {
    let worked_out = infer_at(session, scope, state, search_path).attempt(value).to_value();
    worked_out.ok_or_else(|| Diagnostic::error("the value is not known").category(Category::Undefined))
}

/// Works out the names of static imports.
struct ImportNames<'a>(&'a Session);

impl StaticTemplar for ImportNames<'_> {
    fn render(&self, value: &Value, at: &ImportSite) -> Result<Value> {
        let mut site = Site::new(&self.0.variables, at.playbook_dir);
        if let Some(play) = at.play {
            site = site.in_play(PlayVars::new(self.0.loader.config(), play, at.roles));
        }
        if let Some(task) = at.task {
            site = site.at_task(&task.clone().into())?;
        }
        let (state, search_path) = (State::default(), SearchPath::new([], at.playbook_dir));
        let mut scope = site.scope(None, &|scope, name| work_out(self.0, scope, &state, &search_path, name))?;
        if let Some(vars) = at.import_vars {
            scope.add_locals(vars);
            scope.add_locals(&self.0.variables.extra_vars());
        }
        work_out(self.0, &scope, &state, &search_path, value)
    }
}
