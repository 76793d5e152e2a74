//! Batches and early steps are shortcuts that nobody can see: a window of one step and a window of many give the same
//! events, the same files and the same entries in the hosts' logs.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod fake;
mod playbooks;

use std::path::Path;
use std::sync::{Arc, Mutex};

use churten_config::{Config, Environment};
use churten_engine::{Journal, JournalOptions, Project, ProjectOptions, Run, RunOptions};
use churten_events::{Console, Event, Reporter};
use churten_loader::Loader;
use churten_python::{CommandLine, Python};
use churten_transport::Pool;
use fake::{FakeAgents, Window, World};
use playbooks::{INCLUDED, INVENTORY, PATHS};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Default)]
struct Recording(Mutex<Vec<String>>);

impl Reporter for Recording {
    fn report(&self, event: &Event) {
        self.0.lock().unwrap().push(match event {
            Event::TaskStart(task) => format!("task {}", task.title()),
            Event::HostStart { host, .. } => format!("start {host}"),
            Event::ItemDone(result) | Event::TaskDone(result) | Event::Retry(result) => {
                let values = churten_value::Value::from(result.values.clone());
                format!("{} {:?} {:?} {values}", result.host, result.connection, result.status)
            }
            Event::Notified { handler, host } => format!("{host} notifies {}", handler.title()),
            Event::Recap(recap) => format!("{:?}", recap.hosts.values()),
            _ => return,
        });
    }
}

struct NoTerminal;

impl Console for NoTerminal {
    fn is_interactive(&self) -> bool {
        false
    }

    fn ask(&self, _: &str, _: bool) -> churten_source::Result<Option<String>> {
        Ok(None)
    }
}

/// What a run leaves that anyone can see.
#[derive(Debug, PartialEq, Eq)]
struct Seen {
    events: Vec<String>,
    world: World,
    exit_code: u8,
}

/// A project, and the machines that it is run on.
struct Site {
    directory: tempfile::TempDir,
    window: Window,
    world: World,
    round_trips: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Journaling {
    Off,
    Start,
    Resume,
}

impl Site {
    /// Each machine starts with `present` of the files, as most tasks want them.
    fn new(playbook: &str, present: usize, window: Window) -> Self {
        let directory = tempfile::tempdir().unwrap();
        for (name, text) in [("play.yml", playbook), ("inventory", INVENTORY), ("included.yml", INCLUDED)] {
            std::fs::write(directory.path().join(name), text).unwrap();
        }
        let mut world = World::default();
        for machine in ["first", "second"] {
            world.files.extend(PATHS[..present].iter().map(|path| ((machine.into(), (*path).into()), "x".into())));
        }
        Self { directory, window, world, round_trips: 0 }
    }

    fn run(&mut self, changes_until_interrupt: Option<usize>, journaling: Journaling) -> Seen {
        let (directory, recording) = (self.directory.path(), Arc::new(Recording::default()));
        let project = open_project(directory, recording.clone());
        let file = project.loader().find_playbook("play.yml", directory).unwrap();
        let journal = (journaling != Journaling::Off).then(|| {
            let path = directory.join("journal");
            let earlier = (journaling == Journaling::Resume).then(|| path.clone());
            let options = JournalOptions { path, earlier, playbooks: vec![file.path.clone()], start_at_task: None };
            Arc::new(Journal::open(&project, &options).unwrap())
        });
        let pool = Pool::new(&[], None);
        let agents = Arc::new(FakeAgents {
            window: self.window,
            pool: pool.clone(),
            world: self.world.clone().into(),
            changes_until_interrupt: changes_until_interrupt.into(),
            round_trips: 0.into(),
        });
        let options = RunOptions { journal, ..RunOptions::default() };
        let run = Run::new(project.clone(), pool, Arc::new(NoTerminal), options).with_agents(agents.clone());
        run.playbook(&project.load_playbook(&file).unwrap()).unwrap();
        let exit_code = run.finish();
        self.world = agents.world.lock().unwrap().clone();
        self.round_trips = *agents.round_trips.lock().unwrap();
        let events = recording.0.lock().unwrap().clone();
        Seen { events, world: self.world.clone(), exit_code }
    }
}

fn open_project(directory: &Path, reporter: Arc<dyn Reporter>) -> Project {
    // With one fork, hosts that share a machine take their turns in a known order.
    let variables = [("HOME", directory.to_str().unwrap()), ("ANSIBLE_FORKS", "1")];
    let config = Config::new(Environment::new(variables, directory.to_owned()), None).unwrap();
    let loader = Arc::new(Loader::new(Arc::new(config), Default::default).unwrap());
    let python = Arc::new(Python::new(loader.clone(), CommandLine::default(), |_, _| {}));
    let inventory_sources = vec![directory.join("inventory").display().to_string()];
    let options = ProjectOptions { inventory_sources, base_dir: directory.to_owned(), ..ProjectOptions::default() };
    let project = Project::new(loader, python, reporter, options).unwrap();
    project.load_inventory(false).unwrap();
    project
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, max_shrink_iters: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_run_and_the_next_are_the_same(playbook in playbooks::playbook(), present in 0..=PATHS.len()) {
        let [one, many] = [Window::One, Window::Many].map(|window| {
            let mut site = Site::new(&playbook, present, window);
            [site.run(None, Journaling::Off), site.run(None, Journaling::Off)]
        });
        prop_assert_eq!(one, many, "{}", playbook);
    }

    #[test]
    fn an_interrupted_run_and_its_resumption_are_the_same(playbook in playbooks::playbook(), present in 2..=PATHS.len(), changes in 0..4usize) {
        let [one, many] = [Window::One, Window::Many].map(|window| {
            let mut site = Site::new(&playbook, present, window);
            let first = site.run(Some(changes), Journaling::Start);
            let second = (first.exit_code != 0).then(|| site.run(None, Journaling::Resume));
            (first, second)
        });
        prop_assert_eq!(one, many, "{}", playbook);
    }
}

#[test]
fn tasks_that_change_nothing_share_a_round_trip() {
    let tasks = "    - {lineinfile: {path: /a, line: x}, register: result}\n    - {stat: {path: /b}, when: result is not changed}\n";
    let playbook = format!("- hosts: all\n  gather_facts: false\n  tasks:\n{}", tasks.repeat(10));
    let round_trips = [Window::One, Window::Many].map(|window| {
        let mut site = Site::new(&playbook, PATHS.len(), window);
        assert_eq!(site.run(None, Journaling::Off).exit_code, 0);
        site.round_trips
    });
    assert_eq!(round_trips, [60, 3]);
}

#[test]
fn an_interrupt_in_a_loop_keeps_the_items_that_had_ended() {
    let task = "{lineinfile: {path: '{{ item }}', line: x}, loop: [/a, /b, /c, /d]}";
    let playbook = format!("[{{hosts: one, gather_facts: false, tasks: [{task}]}}]");
    let [one, many] = [Window::One, Window::Many].map(|window| {
        let mut site = Site::new(&playbook, 2, window);
        [site.run(Some(0), Journaling::Start), site.run(None, Journaling::Resume)]
    });
    assert_eq!(one, many);
}
