//! Walking a project: its playbooks, then whatever of its roles those do not reach.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use churten_loader::{SearchPath, paths};
use churten_playbook::{Memory, Task};
use churten_value::{Map, Text, Value, map};
use churten_vars::{HostScope, Site};
use foldhash::{HashMap, HashSet};

use super::carried::Carried;
use super::run::Setting;
use super::visits::{self, Visits};
use super::walker::Walker;
use super::{definitions, loading, play};
use crate::infer::evaluator::Infer;
use crate::infer::{infer_at, templates};
use crate::model::gaps::Gap;
use crate::model::guard::Reach;
use crate::model::project::{self, Project, base_of};
use crate::model::session::Session;
use crate::model::state::State;
use crate::model::wildcard::Wildcard;
use crate::model::{files, looks, outline, peers, words};
use crate::rules::unused_setting;

/// So many of the project's variables in a file show that the file is Ansible's too.
const SEVERAL_VARIABLES: usize = 3;

pub(crate) fn walk_project(session: &Session, project: &Project) {
    let walker = &mut Walker {
        session,
        memory: &Memory::new(visits::MAX_VISITS),
        visits: Visits::default(),
        role_includers: session.mentions.texts().flat_map(|(_, text)| outline::looped_role_includes(text)).collect(),
        import_endings: Vec::new(),
        roles: BTreeMap::new(),
        roles_outside_tests: HashSet::default(),
        host_traits: HashMap::default(),
        checked_scopes: HashSet::default(),
    };
    mend_files(session, project);
    walk_playbooks(walker, &project.playbooks);
    project.roles.iter().for_each(|role| rest_of_role(walker, role));
    project.task_files.iter().for_each(|file| task_file(walker, file));
    for (task, scope) in walker.roles.values() {
        stray_files(session, task, scope);
    }
    for role in project.roles.iter().filter(|role| !was_walked(walker, role)) {
        outside_any_play(session, &role.join("tasks"), |infer| files_of_role(infer, role));
    }
    project.unnamed_templates.iter().for_each(|file| unnamed_template(session, file));
    let unnamed = project.unnamed_vars_files.iter().filter(|file| holds_own_variables(session, file));
    for file in project.vars_files.iter().chain(unnamed) {
        outside_any_play(session, file, |infer| drop(definitions::check_file(infer, file)));
    }
    for file in &project.templates {
        outside_any_play(session, file, |infer| templates::lone_file(infer, file));
    }
}

fn mend_files(session: &Session, project: &Project) {
    let of_roles = |parts| project.roles.iter().flat_map(move |role| session.listings.data_files(role, parts));
    let code_of_roles = of_roles(&["tasks", "handlers", "meta"][..])
        .filter(|file| !looks::like_data_among_tasks(file, session.mentions.text_of(file)));
    for file in project.playbooks.iter().chain(&project.task_files).cloned().chain(code_of_roles) {
        loading::mend(session, &file, true);
    }
    for file in project.vars_files.iter().cloned().chain(of_roles(&["defaults", "vars"][..])) {
        loading::mend(session, &file, false);
    }
}

/// Checks a file of tasks that is in no role, unless a playbook has led to it.
fn task_file(walker: &mut Walker, file: &Path) {
    if by_either_path(file, |file| walker.session.seen.borrow().task_files.contains(file)) {
        return;
    }
    let directory = paths::parent(file);
    let is_part = directory.ends_with("tasks") || directory.ends_with("handlers");
    let base = if is_part { paths::parent(directory) } else { directory };
    walk_alone(walker, map! { "ansible.builtin.import_tasks" => file }, base, Reach::Conditional, false);
}

/// Walks a play that is made up around one task.
fn walk_alone(walker: &mut Walker, task: Map, base: &Path, reach: Reach, knows_callers: bool) {
    let node = map! { "hosts" => "all", "tasks" => vec![task] };
    let (made_up, _) =
        loading::parse(walker.session, None, |parser| parser.remembering(walker.memory).play(&node, base));
    let mut carried = Carried::default();
    carried.state.guard.reach = reach;
    carried.state.knows_callers = knows_callers;
    if let Some(made_up) = made_up {
        play::walk_play(walker, &made_up, &mut carried, Setting::RoleAlone);
    }
}

/// Whether `test` holds for the path, with or without its links resolved.
fn by_either_path(path: &Path, test: impl Fn(&Path) -> bool) -> bool {
    test(path) || path.canonicalize().is_ok_and(|real| test(&real))
}

/// Those that no other imports come first, so that a play is met with what the plays before it have left.
fn walk_playbooks(walker: &mut Walker, all: &[PathBuf]) {
    let mut imported = HashSet::default();
    for playbook in all {
        for name in imports_of(walker, playbook) {
            if name.contains("{{") {
                walker.import_endings.push(Wildcard::of(&name).end);
            } else {
                imported.insert(paths::resolve(&name, paths::parent(playbook)));
            }
        }
    }

    let (inner, outer): (Vec<_>, Vec<_>) = all.iter().partition(|playbook| imported.contains(*playbook));
    outer.into_iter().for_each(|playbook| walk_playbook(walker, playbook));
    // One that only imports others has nothing that those do not bring themselves.
    let is_play = |entry: &Value| entry.get("hosts").is_some();
    for playbook in inner {
        if walker.session.loader.load(playbook).map_or(true, |entries| entries.as_items().iter().any(is_play)) {
            walk_playbook(walker, playbook);
        }
    }
}

/// The names of the playbooks that one imports.
fn imports_of(walker: &Walker, playbook: &Path) -> Vec<Text> {
    let contents = walker.session.loader.load(playbook).unwrap_or_default();
    let entries = contents.as_items().iter().filter_map(Value::as_map).flat_map(|entry| entry.iter());
    let names = entries.filter(|(key, _)| key.as_str().is_some_and(|key| key.ends_with("import_playbook")));
    names.filter_map(|(_, name)| name.as_text().cloned()).collect()
}

fn walk_playbook(walker: &mut Walker, path: &Path) {
    let contents = walker.session.loader.load(path).unwrap_or_default();
    // What has kept all of it from being read is reported already.
    if contents.is_none() && walker.session.seen.borrow().damaged_files.contains(path) {
        return;
    }
    if contents.span().is_some_and(|span| walker.session.seen.borrow().playbooks.contains(&span.source)) {
        return;
    }
    let file = churten_loader::PlaybookFile {
        path: path.to_owned(),
        collection: walker.session.loader.collection_holding(path),
    };
    let (playbook, is_whole) =
        loading::parse(walker.session, contents.span(), |parser| parser.remembering(walker.memory).playbook(&file));
    let mut carried = Carried::default();
    carried.state.has_facts = walker.import_endings.iter().any(|ending| path.to_string_lossy().ends_with(ending));
    for play in playbook.iter().flat_map(|playbook| &playbook.plays) {
        walker.session.seen.borrow_mut().playbooks.extend(play.span.map(|span| span.source));
        play::walk_play(walker, play, &mut carried, if is_whole { Setting::Playbook } else { Setting::Damaged });
    }
}

/// A role without any task is never walked.
fn was_walked(walker: &Walker, role: &Path) -> bool {
    by_either_path(role, |role| walker.roles.contains_key(role.as_os_str()))
}

/// Checks the task files of a role that no playbook has led to, `main` first.
fn rest_of_role(walker: &mut Walker, role: &Path) {
    let directory = role.join("tasks");
    let mut files = walker.session.listings.data_files(role, &["tasks"]);
    files.sort_by_key(|file| file.with_extension("") != directory.join("main"));
    // What its tests give a role, its users need not.
    if !by_either_path(role, |role| walker.roles_outside_tests.contains(role)) {
        role_alone(walker, role, None);
    }
    for file in files.into_iter().filter(|file| is_wanted(walker.session, file)) {
        if by_either_path(&file, |file| walker.session.seen.borrow().task_files.contains(file)) {
            continue;
        }
        // People keep a playbook that tries the role among its tasks.
        let text = walker.session.mentions.text_of(&file);
        if looks::like_playbook(&file, text) {
            walk_playbook(walker, &file);
        } else if !looks::like_data_among_tasks(&file, text) {
            role_alone(walker, role, file.strip_prefix(&directory).ok());
        }
    }
    tasks_elsewhere_in_role(walker, role);
}

/// Those in a directory such as `hooks`, which the role includes by a name that users may change.
fn tasks_elsewhere_in_role(walker: &mut Walker, role: &Path) {
    const USUAL: &str = "defaults files handlers library meta molecule roles tasks templates test tests vars";
    let session = walker.session;
    for (file, text) in session.mentions.texts_below(role) {
        let Ok(within) = file.strip_prefix(role) else { continue };
        let directory = paths::parent(within).to_string_lossy();
        let is_unseen = directory.starts_with(char::is_alphabetic)
            && !directory.contains('/')
            && !words::is_among(USUAL, &directory)
            && !session.seen.borrow().task_files.contains(file);
        if is_unseen
            && files::is_yaml(file)
            && is_wanted(session, file)
            && looks::like_nothing_but_tasks(text)
            && !looks::like_playbook(file, text)
            && !project::is_test(file)
        {
            walk_alone(walker, map! { "ansible.builtin.import_tasks" => file }, role, Reach::Speculative, false);
        }
    }
}

/// `entry` is a task file other than `main`, which is meant to be reached with variables that it lacks here.
fn role_alone(walker: &mut Walker, role: &Path, entry: Option<&Path>) {
    let (loader, short) = (&walker.session.loader, role.file_name().unwrap_or_default().to_string_lossy());
    let root = paths::parent(paths::parent(role));
    let is_in_roles = paths::parent(role).ends_with("roles")
        && (root.join("galaxy.yml").exists() || project::collection_of(role) == Some(root));
    let in_collection = loader.collection_holding(role).filter(|_| is_in_roles && !short.contains(['-', '.']));
    let name = in_collection.map_or(Value::from(role), |collection| format!("{collection}.{short}").into());
    let mut args = map! { "name" => name };
    args.extend(entry.map(|entry| ("tasks_from", entry)));
    let reach = if entry.is_some() { Reach::Speculative } else { Reach::Certain };
    // Only `include_role` can put a loop around a role.
    let knows_callers = entry.is_none() && !walker.role_includers.iter().any(|text| text.contains(&*short));
    walk_alone(walker, map! { "ansible.builtin.import_role" => args }, base_of(role), reach, knows_callers);
}

fn stray_files(session: &Session, task: &Task, scope: &HostScope) {
    let Some(role) = task.role.as_ref().map(|scope| &scope.role) else { return };
    files_of_role(&mut infer_at(session, scope, &State::default(), &task.search_path), &role.path);
}

/// The templates and variable files of a role that no task is known to read.
fn files_of_role(infer: &mut Infer, role: &Path) {
    let session = infer.session;
    unused_setting::misspelt_directories(session, role).into_iter().for_each(|finding| session.report(finding));
    for file in session.listings.data_files(role, &["defaults", "vars"]) {
        definitions::check_file(infer, &file);
    }
    definitions::check_dependencies(infer, role);
    for file in session.listings.below(&role.join("templates")).iter() {
        let is_put_aside = files::has_any_extension(file, &["bak", "old", "orig", "unused"]);
        if is_put_aside || !is_wanted(session, file) || session.seen.borrow().templates.contains_key(file) {
            continue;
        }
        // Without `.j2`, it may be another tool's, such as Helm's.
        if project::is_template(file) || templates::prints_own_variables(session, file, 1) {
            templates::stray_file(infer, file);
        } else {
            note_left_out(session, file);
        }
    }
    for file in session.listings.below(&role.join("files")).iter().filter(|file| project::is_template(file)) {
        if is_wanted(session, file) && !session.seen.borrow().templates.contains_key(file) {
            templates::check_syntax(session, file);
        }
    }
}

/// A template outside any role may be another tool's, or be rendered by a role that is not installed.
fn unnamed_template(session: &Session, file: &Path) {
    if session.seen.borrow().templates.contains_key(file) {
        return;
    }
    if !templates::check_syntax(session, file) {
        return;
    }
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_named = || session.mentions.texts().any(|(path, text)| files::is_yaml(path) && text.contains(&*name));
    let prints = |fewest| templates::prints_own_variables(session, file, fewest);
    if prints(SEVERAL_VARIABLES) || (prints(1) && is_named()) {
        outside_any_play(session, file, |infer| templates::stray_file(infer, file));
    } else {
        note_left_out(session, file);
    }
}

fn note_left_out(session: &Session, template: &Path) {
    if session.mentions.text_of(template).contains("{{") {
        session.note_gap(Gap::Template, files::shown(template));
    }
}

/// Whether a YAML file that lies where no variables are expected sets some that the project reads, and prints its own.
fn holds_own_variables(session: &Session, file: &Path) -> bool {
    let is_read_elsewhere = |name: &&String| {
        name.contains('_')
            && session.mentions.files_using(name).any(|other| other != file)
            && session.mentions.of(name).reads() > 0
    };
    peers::variables_in(session.mentions.text_of(file)).iter().filter(is_read_elsewhere).count() >= SEVERAL_VARIABLES
        && templates::prints_own_variables(session, file, SEVERAL_VARIABLES)
        && session.loader.load(file).is_ok()
}

fn is_wanted(session: &Session, file: &Path) -> bool {
    session.focus.as_ref().is_none_or(|focus| focus.file == file)
}

fn outside_any_play(session: &Session, file: &Path, check: impl FnOnce(&mut Infer)) {
    let (state, directory) = (State::default(), paths::parent(file));
    let Ok(scope) = Site::new(&session.variables, directory).scope(None, &|_, name| Ok(name.clone())) else { return };
    let search_path = SearchPath::new([], directory);
    check(&mut infer_at(session, &scope, &state, &search_path));
}
