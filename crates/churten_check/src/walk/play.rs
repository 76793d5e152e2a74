//! One play, for one kind of host.

use std::cell::Cell;

use churten_config::Gathering;
use churten_playbook::{Keyword, Play};
use churten_value::{Type, Value};
use churten_vars::{Level, PlayVars, Site};

use super::carried::Carried;
use super::hosts::{self, HostKind};
use super::run::{Run, Setting};
use super::walker::Walker;
use super::{definitions, handlers, includes, loading, outcome, steps};
use crate::infer::infer_at;
use crate::model::audience::Audience;
use crate::model::gaps::Gap;
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;
use crate::model::place::Place;
use crate::model::session::Session;
use crate::model::state::{State, Unseen};
use crate::model::{absent, project, stand_ins};
use crate::rules::{invalid_keyword, malformed_argument, misplaced_keyword};
use churten_loader::paths;

/// `carried` is what earlier plays have left, and gains what this one leaves.
pub(super) fn walk_play(walker: &mut Walker, play: &Play, carried: &mut Carried, setting: Setting) {
    let session = walker.session;
    let vars = PlayVars::new(session.loader.config(), play, &play.roles);
    let site = Site::new(&session.variables, play.playbook_dir()).in_play(vars).with_files_read_once();
    let is_test = play.span.is_some_and(|span| project::is_test(span.path()));
    let stand_in = stand_ins::host_for(&session.variables.inventory(), play);
    let mut ends = Vec::new();
    for (position, kind) in audience(walker, play, &site, &carried.state, setting).into_iter().enumerate() {
        let mut run = Run {
            walker,
            session,
            play,
            site: site.clone(),
            state: opening_state(session, play, carried, kind.as_ref(), setting),
            handlers: play.handlers.clone(),
            knows_all_handlers: setting == Setting::Playbook,
            notifications: Vec::new(),
            flushed: 0,
            open_includes: Vec::new(),
            is_first_host: position == 0,
            environment_reach: Cell::new(None),
            host: kind.as_ref().map(|kind| kind.first).or(stand_in),
            is_test,
            last_connection: None,
        };
        walk_sections(&mut run);
        ends.push((run.state, kind.map(|kind| kind.hosts)));
    }
    ends.iter().for_each(|(end, hosts)| carried.absorb(end, hosts, Audience::of(play)));
}

/// The kinds of host that the play is walked for. `None` stands for any host.
fn audience(walker: &mut Walker, play: &Play, site: &Site, state: &State, setting: Setting) -> Vec<Option<HostKind>> {
    let session = walker.session;
    let has_hosts = session.has_inventory && setting != Setting::RoleAlone && !has_own_inventory(session, play);
    let scope = has_hosts.then(|| site.scope(None, &|_, name| Ok(name.clone())).ok()).flatten();
    let hosts = scope.and_then(|scope| loading::work_out(session, &scope, state, &play.search_path, &play.hosts).ok());
    let patterns: Vec<String> = hosts.iter().flat_map(Value::as_items).map(Value::to_string).collect();
    let kinds = if patterns.is_empty() { Vec::new() } else { hosts::kinds_of_host(walker, play, &patterns) };
    if kinds.is_empty() { vec![None] } else { kinds.into_iter().map(Some).collect() }
}

/// Molecule brings an inventory, and other tests are hardly run on one that lies outside them.
fn has_own_inventory(session: &Session, play: &Play) -> bool {
    let inventory = session.variables.inventory();
    let is_outside_tests =
        inventory.vars_directories().iter().any(|vars| !project::is_test(&paths::absolute(vars.base())));
    play.playbook_dir().iter().any(|part| part == "molecule")
        || (is_outside_tests && project::is_test(play.playbook_dir()))
}

fn opening_state(
    session: &Session,
    play: &Play,
    carried: &Carried,
    kind: Option<&HostKind>,
    setting: Setting,
) -> State {
    let mut state = carried.for_host(kind.map(|kind| kind.first), Audience::of(play));
    state.sure_from = if kind.is_some() && !state.may_define_anything() { Level::Connection } else { Level::Play };
    state.host = kind.map(|kind| kind.label.clone());
    state.play = play.span.filter(|_| setting != Setting::RoleAlone);
    state.knows_callers |= setting != Setting::RoleAlone;
    if session.has_vars_plugins() {
        session.note_gap(Gap::VarsPlugin, None);
    }
    if setting == Setting::Damaged {
        state.lose_track(Unseen::Anything, Level::Play);
    }
    state
}

fn walk_sections(run: &mut Run) {
    opening(run);
    for section in [&run.play.pre_tasks, &run.play.tasks, &run.play.post_tasks] {
        if !section.is_empty() {
            outcome::flush_handlers(run);
        }
        steps::walk_steps(run, section);
    }
    handlers::answer_notifications(run);
}

/// Notes each group or host that `hosts` names, so that a misspelt one can be told without an inventory.
fn note_hosts(session: &Session, hosts: &Value) {
    for source in hosts.as_items().iter().filter_map(Value::as_text).filter(|text| !text.is_template()) {
        let place = || Place::whole(source);
        let names = source.split([':', ',']).map(|pattern| pattern.trim_matches([' ', '!', '&']));
        names.for_each(|name| session.names.borrow_mut().note_sought(&name.into(), place));
    }
}

/// The play's own keywords and variables.
fn opening(run: &mut Run) {
    let (play, config) = (run.play, run.session.loader.config());
    drop_unreadable_vars_files(run);
    doubt_absent_vars_files(run);
    includes::note_empty_roles(run, &play.roles);
    for prompt in &play.vars_prompt {
        let name = prompt.name.to_text();
        let default = prompt.default.as_ref().filter(|default| default.as_str().is_some() && default.is_plain());
        let answer = Inferred::from(Type::Str).or_perhaps(&default.map(Inferred::known).unwrap_or_default());
        run.assign(name.clone(), answer.defined_as(&name, name.span()), Level::VarsFile, true);
    }
    let gathers = play
        .gather_facts
        .as_ref()
        .map_or(config.run.gathering != Gathering::Explicit, |switch| switch.to_switch() != Some(false));
    run.state.has_facts |= gathers || config.fact_cache.plugin != "memory";
    let Some(scope) = run.scope(None) else { return };
    let mut infer = infer_at(run.session, &scope, &run.state, &play.search_path);
    if run.session.focus.is_none()
        && run.walker.checked_scopes.insert((play.playbook_dir().to_owned(), run.host, play.vars_files.clone()))
    {
        definitions::check_scope(&mut infer, &scope);
    }
    definitions::check_each(&mut infer, &play.vars);
    for name in play.vars.keys() {
        run.session.names.borrow_mut().of_plays.entry(name.to_text()).or_default().extend(name.span());
    }
    misplaced_keyword::of_play(&play.vars, &run.session.mentions).into_iter().for_each(|finding| infer.report(finding));
    let of_roles = play.roles.iter().flat_map(|role| misplaced_keyword::of_role(&role.params, &run.session.mentions));
    of_roles.for_each(|finding| infer.report(finding));
    invalid_keyword::of_play(play).into_iter().for_each(|finding| infer.report(finding));
    infer.report(
        play.gather_subset.as_ref().and_then(|subsets| malformed_argument::of_subsets(subsets, subsets.span())),
    );
    let settings = [&play.name, &play.serial, &play.max_fail_percentage, &play.gather_facts].into_iter().flatten();
    note_hosts(run.session, &play.hosts);
    settings.chain([&play.hosts]).chain(&play.vars_files).for_each(|setting| infer.check_for_slips(setting));
    // Each task has these too, but the play may have no task that is checked.
    let keywords = Keyword::ALL.iter().flat_map(|(keyword, _)| play.keywords.get(*keyword));
    for value in keywords.chain(&play.keywords.environment).filter(|value| run.is_first_host && !value.is_plain()) {
        infer.at_most(Reach::Speculative, |infer| infer.needed(value, None));
    }
    for name in play.vars_files.iter().filter(|name| name.as_str().is_some()) {
        let value = if name.is_plain() { Inferred::known(name) } else { Inferred::unknown() };
        infer.require_file("vars", &value, name.span());
    }
}

/// One that is broken would keep every task from being checked.
fn drop_unreadable_vars_files(run: &mut Run) {
    let (session, play) = (run.session, run.play);
    let is_readable = |name: &Value| {
        let found = name.as_str().and_then(|name| play.search_path.find("vars", name).ok());
        found.is_none_or(|file| loading::load_vars(session, &file).is_some())
    };
    let vars_files: Vec<Value> =
        play.vars_files.iter().filter(|item| item.as_items().iter().all(is_readable)).cloned().collect();
    if vars_files.len() < play.vars_files.len() {
        let mut readable = play.clone();
        readable.vars_files = vars_files;
        let vars = PlayVars::new(session.loader.config(), &readable, &play.roles);
        run.site = run.site.clone().in_play(vars).with_files_read_once();
        run.state.lose_track(Unseen::Anything, Level::Role);
    }
}

/// One that a clone lacks may give a host what its inventory does not.
fn doubt_absent_vars_files(run: &mut Run) {
    let search_path = &run.play.search_path;
    let is_absent =
        |name: &str| search_path.find("vars", name).is_err() && absent::is_ignored(search_path, "vars", name);
    if run.state.host.is_some() && run.play.vars_files.iter().filter_map(Value::as_str).any(is_absent) {
        run.state.lose_track(Unseen::Anything, Level::Role);
    }
}
