//! `include_tasks` and `include_role`: loading once for the hosts that ask for the same, and running what was loaded.

use churten_events::{Event, Status, TaskKind};
use churten_inventory::HostId;
use churten_playbook::Step;
use churten_source::limits::Limit;
use churten_source::{Category, Result};
use churten_value::{Map, Value};
use foldhash::HashMap;

use super::step::GroupTask;
use super::{Halt, HostState, PlayRun, Surroundings, record, step, walk};
use crate::lock;
use crate::task::Outcome;

static INCLUDE_DEPTH: Limit = Limit::new("levels of dynamic includes", "CHURTEN_MAX_INCLUDE_DEPTH", 1000);

struct Request<'a> {
    /// The outcome of the first host that asked.
    outcome: &'a Outcome,
    hosts: Vec<HostId>,
}

/// What one include task brought in, each part with the hosts that run it.
#[derive(Default)]
pub(super) struct Loaded {
    parts: Vec<(Vec<Step>, Vec<HostId>)>,
    pub has_failure: bool,
}

pub(super) fn load_all(play: &PlayRun, current: &GroupTask, results: &[(HostId, Outcome)]) -> Result<Loaded> {
    let mut loaded = Loaded::default();
    for request in requests(if current.info.kind == TaskKind::Include { results } else { &[] }) {
        match load(play, current, &request) {
            Ok(steps) => loaded.parts.push((steps, request.hosts)),
            Err(error) if error.category == Category::Parse => return Err(error),
            Err(error) => {
                loaded.has_failure = true;
                let failure = Outcome { no_log: request.outcome.no_log, ..Outcome::of_include_error(error) };
                fail_include(play, current, &request.hosts, &failure)?;
            }
        }
    }
    Ok(loaded)
}

fn fail_include(play: &PlayRun, current: &GroupTask, hosts: &[HostId], failure: &Outcome) -> Result<()> {
    for &host in hosts {
        step::job(play, current, host).report_done(failure);
        record::count(play, current, host, failure);
        record::keep_failure(play, current, &[play.run.project.host_name(host)], failure)?;
    }
    Ok(())
}

pub(super) fn walk_all(play: &PlayRun, loaded: Loaded, around: Surroundings) -> Result<(), Halt> {
    loaded.parts.iter().enumerate().try_for_each(|(index, (steps, hosts))| {
        let upcoming = around.upcoming.filter(|_| index + 1 == loaded.parts.len());
        let around = Surroundings { include_depth: around.include_depth + 1, upcoming, ..around };
        let mut running = play.state().play_hosts.in_state(hosts, HostState::Running);
        running.extend(play.absent(hosts));
        walk::walk(play, steps, &running, around)
    })
}

fn load(play: &PlayRun, current: &GroupTask, request: &Request) -> Result<Vec<Step>> {
    let (project, args) = (&play.run.project, &request.outcome.args);
    INCLUDE_DEPTH
        .check(current.around.include_depth)
        .map_err(|error| error.at(current.task.span).note("a file or role probably includes itself without end"))?;
    let roles = current.site.play().map_or(&[][..], |play| play.roles());
    let loop_vars = request.outcome.item.as_ref().map_or_else(Map::new, |item| item.variables.clone());
    let included = project.parser().include(current.task, play.prepared.play, roles, args, &loop_vars)?;
    {
        let state = &mut *play.state();
        state.handlers.add(&included.handlers);
        if let Some(play) = state.site.play_mut().filter(|_| !included.roles.is_empty()) {
            play.add_roles(project.config(), &included.roles);
        }
    }
    let steps = match current.around.is_handler {
        true => included.steps,
        false => project.select_steps(&included.steps, &play.site())?,
    };
    let hosts: Vec<_> = request.hosts.iter().map(|&host| project.host_name(host)).collect();
    hosts.iter().for_each(|host| lock(&play.run.tally).counts(host).ok += 1);
    let what = included.file.as_deref().map(Value::from).or_else(|| args.get("name").cloned()).unwrap_or_default();
    let is_computed = current.info.args.values().any(|written| !written.is_plain());
    let what = if request.outcome.no_log && is_computed { "(censored due to no_log)".into() } else { what };
    let item_label = request.outcome.item_label();
    play.run.report(&Event::Included { task: current.info.clone(), what: what.to_text(), hosts, item_label });
    Ok(steps)
}

/// What the hosts ask for, in order, with equal requests of different hosts made one.
fn requests(results: &[(HostId, Outcome)]) -> Vec<Request<'_>> {
    let mut requests: Vec<Request> = Vec::new();
    // Requests are told apart by their text, since `1`, `1.0` and `true` are equal values.
    let mut known: HashMap<(String, usize, usize), usize> = HashMap::default();
    let mut loops: HashMap<String, usize> = HashMap::default();
    for (host, whole) in results {
        let next = loops.len();
        let which_loop = *loops.entry(format!("{:?}", whole.parts().first().and_then(all_items))).or_insert(next);
        let mut repeats: HashMap<String, usize> = HashMap::default();
        // A host's own includes stay in its order, so it joins none that is before its last.
        let mut earliest = 0;
        for outcome in whole.parts().iter().filter(|part| part.status() == Status::Ok && !part.is_unknown()) {
            let text = if results.len() > 1 { identity(outcome) } else { String::new() };
            let repeat = *repeats.entry(text.clone()).and_modify(|count| *count += 1).or_default();
            let index = known.entry((text, which_loop, repeat)).or_insert(requests.len());
            if *index < earliest || *index == requests.len() {
                *index = requests.len();
                requests.push(Request { outcome, hosts: Vec::new() });
            }
            requests[*index].hosts.push(*host);
            earliest = *index + 1;
        }
    }
    requests
}

/// What an outcome asks for, without [`all_items`], which are the same throughout a loop.
fn identity(outcome: &Outcome) -> String {
    let item = outcome.item.as_ref().map(|item| {
        let mut variables = item.variables.clone();
        if let Some(Value::Map(place)) = variables.get_mut("ansible_loop") {
            place.remove("allitems");
        }
        (variables, &item.label)
    });
    format!("{:?}{item:?}", outcome.args)
}

fn all_items(outcome: &Outcome) -> Option<&Value> {
    outcome.item.as_ref()?.variables.get("ansible_loop")?.get("allitems")
}
