//! What `include_tasks`, `include_role` and `include_vars` name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_loader::paths;
use churten_playbook::{Action, RAW_PARAMS, Role, Step, Task};
use churten_pystd::path::basename;
use churten_source::{Category, Span};
use churten_value::{Map, Text, Type, Value};
use churten_vars::Level;

use super::contract::{Argument, named};
use super::effects::Inclusion;
use super::run::Run;
use super::{definitions, keywords, loading};
use crate::infer::infer_at;
use crate::model::files::is_yaml;
use crate::model::gaps::Gap;
use crate::model::guard::Reach;
use crate::model::inferred::{Form, Inferred};
use crate::model::session::Session;
use crate::model::state::Unseen;
use crate::model::wildcard::Wildcard;
use crate::model::{absent, looks, project};
use crate::rules::missing_file::{self, Search};
use crate::rules::{invalid_playbook, unused_setting};

pub(super) enum Resolved {
    /// There are no tasks to follow.
    Nothing,
    /// `must_exist` says whether it is a finding if there is no such file or role.
    Known {
        args: Map,
        must_exist: bool,
    },
    AnyOf(Vec<PathBuf>),
}

/// `include_vars` is carried out here, as it brings no tasks.
pub(super) fn resolve(run: &mut Run, task: &Arc<Task>, inclusion: &Inclusion) -> Resolved {
    match &task.action {
        Action::IncludeTasks(include) => resolve_tasks(run, task, &include.args, inclusion),
        Action::IncludeRole(_) => resolve_role(run, task, inclusion),
        _ => {
            include_vars(run, task, &inclusion.args);
            Resolved::Nothing
        }
    }
}

fn resolve_tasks(run: &mut Run, task: &Task, written: &Map, inclusion: &Inclusion) -> Resolved {
    let file = named(&inclusion.args, "file");
    let search = Search {
        path: &task.search_path,
        state: &run.state,
        listings: &run.session.listings,
        reach: inclusion.guard.reach,
    };
    let Some((name, file)) = file.and_then(|file| Some((file.value.as_known()?, file))) else {
        run.session.report(file.and_then(|file| missing_file::fitting_nothing(search, "tasks", file.span?)));
        let files = files_that_fit(run.session, task, written.get_str("file").unwrap_or_default());
        if files.is_empty() {
            give_up_on_name(run, task);
        }
        return Resolved::AnyOf(files);
    };
    let must_exist = missing_file::must_exist(&file.value, search);
    if file.value.is_assumed {
        run.state.lose_track_of_tasks();
    }
    let placed = name.as_text().map_or(name.clone(), |name| name.clone().at(file.span).into());
    Resolved::Known { args: Map::new().with("file", placed), must_exist }
}

/// A name that is not known may be that of any file that fits its fixed ends, beside the task's or in its role.
fn files_that_fit(session: &Session, task: &Task, template: &str) -> Vec<PathBuf> {
    let wildcard = Wildcard::of(template);
    let is_narrow = task.role.is_some() || !wildcard.start.is_empty();
    let Some(beside) = task.span.map(|span| paths::parent(span.path()).to_owned()).filter(|_| is_narrow) else {
        return Vec::new();
    };
    let (subdirectory, start) = wildcard.start.rsplit_once('/').unwrap_or(("", &wildcard.start));
    let rest = Wildcard { start: start.to_owned(), end: wildcard.end.clone() };
    let of_role = task.role.as_ref().map(|scope| scope.role.path.join("tasks"));
    for directory in [beside].into_iter().chain(of_role) {
        let directory = paths::resolve(subdirectory, &directory);
        // What `/tmp/{{ name }}.yml` names is made by the run, and has nothing to do with what lies there now.
        let is_of_role = task.role.as_ref().is_some_and(|scope| directory.starts_with(&scope.role.path));
        if !is_of_role && !session.mentions.is_in_project(&directory) {
            continue;
        }
        let fits = |file: &&PathBuf| {
            let name = file.strip_prefix(&directory).unwrap_or(file).to_string_lossy();
            let text = session.mentions.text_of(file);
            let is_of_other_kind = || looks::like_variables(text) || looks::like_playbook(file, text);
            is_yaml(file)
                && rest.fits(&name)
                && !is_of_other_kind()
                && (!name.contains('/') || template[subdirectory.len()..].contains("}/"))
        };
        let files: Vec<PathBuf> = session.listings.below(&directory).iter().filter(fits).cloned().collect();
        if !files.is_empty() {
            return files;
        }
    }
    Vec::new()
}

fn resolve_role(run: &mut Run, task: &Task, inclusion: &Inclusion) -> Resolved {
    let known = inclusion.args.iter().map(|argument| Some((&argument.name, argument.value.to_value()?)));
    let Some(args) = known.collect::<Option<Map>>() else {
        give_up_on_name(run, task);
        return Resolved::Nothing;
    };
    let name = args.get_str("name").unwrap_or_default();
    let is_outside = paths::is_rooted(name) && !run.session.mentions.is_in_project(&paths::absolute(Path::new(name)));
    if is_outside && !Path::new(name).exists() {
        run.session.note_gap(Gap::NotCloned, basename(name).to_owned());
    }
    let must_exist = !is_outside && inclusion.args.iter().all(|argument| !argument.value.is_assumed);
    Resolved::Known { args, must_exist }
}

fn give_up_on_name(run: &mut Run, task: &Task) {
    run.session.note_gap(Gap::Include, task.span.map(Span::masked));
    give_up(run);
}

fn give_up(run: &mut Run) {
    run.knows_all_handlers = false;
    run.state.lose_track_of_tasks();
    run.state.lose_track(Unseen::Anything, Level::Role);
}

/// Gives the included steps, and adds the roles and handlers that come with them to the play.
pub(super) fn load(run: &mut Run, task: &Arc<Task>, args: &Map, must_exist: bool) -> Option<Vec<Step>> {
    let roles = run.site.play().map(|play| play.roles().to_vec()).unwrap_or_default();
    let (included, is_whole) = loading::parse(run.session, task.span, |parser| {
        match parser.include(task, run.play, &roles, args, &Map::new()) {
            Err(error) if error.category == Category::NotFound && !must_exist => Ok(None),
            loaded => loaded.map(Some),
        }
    });
    let included = included.flatten();
    if included.is_none() {
        hand_over(run, task);
    }
    if !is_whole || included.is_none() {
        give_up(run);
    }
    let included = included?;
    note_empty_roles(run, &included.roles);
    if let (Action::IncludeRole(include), [role]) = (&task.action, &included.roles[..]) {
        unused_setting::of_role(&run.session.mentions, role, &include.own_vars)
            .into_iter()
            .for_each(|finding| run.session.report(finding));
    }
    if let Some(play) = run.site.play_mut() {
        play.add_roles(run.session.loader.config(), &included.roles);
    }
    run.handlers.extend(included.handlers);
    Some(included.steps)
}

/// A submodule that is not checked out is an empty directory, which loads as a role without tasks.
pub(super) fn note_empty_roles(run: &mut Run, roles: &[Arc<Role>]) {
    let is_empty = |role: &&Arc<Role>| {
        role.defaults.is_empty() && role.path.read_dir().is_ok_and(|mut entries| entries.next().is_none())
    };
    for role in roles.iter().filter(is_empty) {
        run.session.note_missing_role(role.name.to_string(), run.is_test);
        give_up(run);
    }
}

/// The `vars` of an `include_role` whose role is not at hand. It is sure to read what it is given.
fn hand_over(run: &mut Run, task: &Arc<Task>) {
    let Action::IncludeRole(include) = &task.action else { return };
    let Some(scope) = run.scope(Some(task)) else { return };
    let mut infer = infer_at(run.session, &scope, &run.state, &task.search_path);
    for (name, value, span) in include.own_vars.iter_spanned() {
        run.session.names.borrow_mut().read.extend(name.span().map(Span::text));
        infer.at_most(Reach::Conditional, |infer| infer.needed(value, span));
    }
}

fn include_vars(run: &mut Run, task: &Arc<Task>, args: &[Argument]) {
    let file = named(args, "file").or(named(args, RAW_PARAMS));
    let found =
        file.and_then(|file| task.search_path.find("vars", file.value.as_str()?).ok()).filter(|found| !found.is_dir());
    let Some(scope) = run.scope(Some(task)) else { return };
    let mut infer = infer_at(run.session, &scope, &run.state, &task.search_path);
    infer.may_fail = keywords::may_fail(task);
    if let Some(file) = file {
        infer.require_file("vars", &file.value, file.span);
    }
    if let Some(contents) = found.as_ref().and_then(|found| run.session.loader.load(found).ok()) {
        infer.report(invalid_playbook::not_variables(&contents, file.and_then(|file| file.span)));
    }
    let layers = found.and_then(|found| definitions::check_file(&mut infer, &found));
    let mut assignments = Vec::new();
    for (name, value, span) in layers.iter().flatten().flat_map(Map::iter_spanned) {
        // A template there is evaluated when it is read, which may be with other variables than now.
        let value = if value.is_plain() { infer.needed(value, span) } else { infer.attempt(value).widened() };
        assignments.push((name.to_text(), value.defined_as(&name.to_text(), span)));
    }
    let is_assumed = file.is_some_and(|file| file.value.is_assumed);
    if let Some(holder) = named(args, "name") {
        let members = Form::Members(assignments.drain(..).map(|(name, value)| (name.into(), value)).collect());
        // An empty file is there to be filled.
        let is_known =
            !matches!(&members, Form::Members(members) if members.is_empty()) && !run.session.has_hidden_variables();
        let whole: Inferred = if is_known { members.into() } else { Type::map(Type::Any).into() };
        assignments.extend(holder.value.as_known().map(|name| (name.to_text(), whole)));
    } else if let Some(written) = file.filter(|_| layers.is_none()).and_then(|file| file.value.as_str())
        && let Some(naming) = task.span.map(Span::path)
        && absent::is_ignored(&task.search_path, "vars", written)
    {
        run.session.names.borrow_mut().with_ignored_variables.insert(project::role_holding(naming).unwrap_or(naming));
        run.session.note_gap(Gap::IgnoredVariables, basename(written).to_owned());
        run.state.lose_track(Unseen::Anything, Level::IncludedVars);
    } else if layers.is_none() || is_assumed {
        for name in variables_in_directory(run.session, task, args) {
            run.state.lose_track(Unseen::Named(name), Level::IncludedVars);
        }
        run.state.lose_track(variables_of_unknown_file(task), Level::IncludedVars);
    }
    for (name, value) in assignments {
        run.assign(name, value.assumed_if(is_assumed), Level::IncludedVars, true);
    }
}

/// Those in the `dir` of an `include_vars`. Its other arguments may leave any of the files out.
fn variables_in_directory(session: &Session, task: &Task, args: &[Argument]) -> Vec<Text> {
    let written = named(args, "dir").and_then(|directory| directory.value.as_str());
    let found = written.and_then(|written| task.search_path.find("vars", written).ok());
    let Some(directory) = found.map(|found| paths::absolute(&found)).filter(|it| session.mentions.is_in_project(it))
    else {
        return Vec::new();
    };
    let files = session.listings.below(&directory);
    let contents = files.iter().filter(|file| is_yaml(file)).filter_map(|file| session.loader.load(file).ok());
    contents
        .flat_map(|variables| Vec::from_iter(variables.as_map().into_iter().flat_map(Map::keys).map(Value::to_text)))
        .collect()
}

/// What the file of an `include_vars` may define, where it is not known which file that is.
fn variables_of_unknown_file(task: &Task) -> Unseen {
    let Action::Module(call) = &task.action else { return Unseen::Anything };
    let written = ["file", "dir", RAW_PARAMS].iter().find_map(|key| call.args.get_str(key)).unwrap_or_default();
    let is_searched = written.contains("first_found") || task.looping.is_some() || call.args.contains_key("dir");
    if is_searched { Unseen::in_files_of(written) } else { Unseen::in_file_named(written) }
}
