//! Walking a project: its playbooks, then whatever of its roles those do not reach.

mod arguments;
mod builtins;
mod carried;
mod contract;
mod definitions;
mod effects;
mod handlers;
mod hosts;
mod includes;
mod keywords;
mod loading;
mod loops;
mod module;
mod play;
mod results;
mod role_arguments;
mod state;
mod task;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_inventory::HostId;
use churten_loader::{SearchPath, paths};
use churten_playbook::{Memory, Play, Task};
use churten_source::Span;
use churten_value::{Text, Value, map};
use churten_vars::{HostScope, Site};
use foldhash::{HashMap, HashSet};

use carried::Carried;
pub(crate) use state::State;

use crate::Project;
use crate::infer::{Infer, Reach};
use crate::project::collection_of;
use crate::session::Session;

struct Walker<'a> {
    session: &'a Session,
    memory: &'a Memory,
    /// How often each task has been checked for each host.
    visits: HashMap<(Span, Option<Text>), usize>,
    all_visits: usize,
    /// For each role that has been met, one of its tasks and the variables there.
    roles: BTreeMap<OsString, (Arc<Task>, HostScope)>,
    /// What tells a host from the others of its groups, by playbook folder.
    host_traits: HashMap<(PathBuf, HostId), u64>,
    /// The playbook folders, hosts and `vars_files` whose variables have been checked.
    checked_scopes: HashSet<(PathBuf, Option<HostId>, Vec<Value>)>,
}

pub(crate) fn project(session: &Session, project: &Project) {
    let mut walker = Walker {
        session,
        memory: &Memory::new(task::MOST_VISITS),
        visits: HashMap::default(),
        all_visits: 0,
        roles: BTreeMap::new(),
        host_traits: HashMap::default(),
        checked_scopes: HashSet::default(),
    };
    // A playbook may use the plugins that another playbook or a role of the project brings.
    project.playbooks.iter().for_each(|playbook| session.loader.add_playbook_dir(paths::parent(playbook)));
    project.roles.iter().for_each(|role| session.loader.add_playbook_dir(base_of(role)));
    let own_roles = project.roles.iter().filter(|role| collection_of(role).is_none());
    own_roles.for_each(|role| session.loader.add_plugin_dirs(role));

    walker.playbooks(&project.playbooks);
    project.roles.iter().for_each(|role| walker.rest_of_role(role));
    for (task, scope) in walker.roles.values() {
        stray_files(session, task, scope);
    }
    project.vars_files.iter().for_each(|file| vars_file(session, file));
}

/// The folder in which a playbook that uses the role would be.
fn base_of(role: &Path) -> &Path {
    role.ancestors().find(|folder| folder.ends_with("roles")).map_or(paths::parent(role), paths::parent)
}

/// Whether `test` holds for the path, with or without its links resolved.
fn by_either_path(path: &Path, test: impl Fn(&Path) -> bool) -> bool {
    test(path) || path.canonicalize().is_ok_and(|real| test(&real))
}

impl Walker<'_> {
    /// Those that no other imports come first, so that a play is met with what the plays before it have left.
    fn playbooks(&mut self, all: &[PathBuf]) {
        let imported: HashSet<PathBuf> = all.iter().flat_map(|playbook| self.imports_of(playbook)).collect();
        let (inner, outer): (Vec<_>, Vec<_>) = all.iter().partition(|playbook| imported.contains(*playbook));
        outer.into_iter().for_each(|playbook| self.playbook(playbook));
        // One that only imports others has nothing that those do not bring themselves.
        let is_play = |entry: &Value| entry.get("hosts").is_some();
        for playbook in inner {
            if self.session.loader.load(playbook).map_or(true, |entries| entries.as_items().iter().any(is_play)) {
                self.playbook(playbook);
            }
        }
    }

    /// The playbooks that one imports by a plain path.
    fn imports_of(&self, playbook: &Path) -> Vec<PathBuf> {
        let contents = self.session.loader.load(playbook).unwrap_or_default();
        let entries = contents.as_items().iter().filter_map(Value::as_map).flat_map(|entry| entry.iter());
        let names = entries.filter(|(key, _)| key.as_str().is_some_and(|key| key.ends_with("import_playbook")));
        names.filter_map(|(_, name)| Some(paths::resolve(name.as_str()?, paths::parent(playbook)))).collect()
    }

    fn playbook(&mut self, path: &Path) {
        let contents = self.session.loader.load(path).unwrap_or_default();
        if contents.span().is_some_and(|span| self.session.seen.borrow().playbooks.contains(&span.source)) {
            return;
        }
        let file = churten_loader::PlaybookFile {
            path: path.to_owned(),
            collection: self.session.loader.collection_holding(path),
        };
        let (playbook, is_whole) =
            self.session.parse(contents.span(), |parser| parser.remembering(self.memory).playbook(&file));
        let mut carried = Carried::default();
        for play in playbook.iter().flat_map(|playbook| &playbook.plays) {
            self.session.seen.borrow_mut().playbooks.extend(play.span.map(|span| span.source));
            self.play(play, &mut carried, if is_whole { play::Setting::Playbook } else { play::Setting::Damaged });
        }
    }

    /// Checks the task files of a role that no playbook has led to, `main` first.
    fn rest_of_role(&mut self, role: &Path) {
        let folder = role.join("tasks");
        let mut files = self.session.listings.data_files(role, &["tasks"]);
        files.sort_by_key(|file| file.with_extension("") != folder.join("main"));
        if !by_either_path(role, |role| self.roles.contains_key(role.as_os_str())) {
            self.role_alone(role, None);
        }
        for file in files {
            if !by_either_path(&file, |file| self.session.seen.borrow().task_files.contains(file)) {
                self.role_alone(role, file.strip_prefix(&folder).ok());
            }
        }
    }

    /// `entry` is a task file other than `main`, which is meant to be reached with variables that it lacks here.
    fn role_alone(&mut self, role: &Path, entry: Option<&Path>) {
        let (loader, short) = (&self.session.loader, role.file_name().unwrap_or_default().to_string_lossy());
        let in_collection = loader.collection_holding(role).filter(|_| paths::parent(role).ends_with("roles"));
        let name = in_collection.map_or(Value::from(role), |collection| format!("{collection}.{short}").into());
        let mut args = map! { "name" => name };
        args.extend(entry.map(|entry| ("tasks_from", entry)));
        let node = map! { "hosts" => "all", "tasks" => vec![map! { "ansible.builtin.import_role" => args }] };
        let (play, _): (Option<Play>, _) =
            self.session.parse(None, |parser| parser.remembering(self.memory).play(&node, base_of(role)));
        let mut carried = Carried::default();
        carried.state.guard.reach = if entry.is_some() { Reach::Speculative } else { Reach::Certain };
        play.iter().for_each(|play| self.play(play, &mut carried, play::Setting::RoleAlone));
    }
}

/// The templates and variable files of a role that no task is known to read.
fn stray_files(session: &Session, task: &Task, scope: &HostScope) {
    let Some(role) = task.role.as_ref().map(|scope| &scope.role) else { return };
    let state = State::default();
    let mut infer = Infer::new(session, scope, &state, &task.search_path);
    for file in session.listings.data_files(&role.path, &["defaults", "vars"]) {
        definitions::check_file(&mut infer, &file);
    }
    for file in session.listings.templates(&role.path) {
        if !session.seen.borrow().templates.contains_key(&file) {
            infer.stray_file(&file);
        }
    }
}

fn vars_file(session: &Session, file: &Path) {
    let (state, folder) = (State::default(), paths::parent(file));
    let Ok(scope) = Site::new(&session.variables, folder).scope(None, &|_, name| Ok(name.clone())) else { return };
    let search_path = SearchPath::new([], folder);
    let mut infer = Infer::new(session, &scope, &state, &search_path);
    definitions::check_file(&mut infer, file);
}
