//! `--profile`: where the time went.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use churten_events::{Event, Status, TaskInfo};
use churten_source::Span;
use churten_value::Text;

use crate::screen::Screen;
use crate::{Format, Masked, masked_format};

const TASKS_SHOWN: usize = 10;

pub(super) struct Profile {
    started: Instant,
    /// By place and title, so that a task counts as one however often it is included.
    tasks: HashMap<(Option<Span>, String), Timing>,
    /// How often each has run, and for how long, over all hosts.
    modules: HashMap<Text, (usize, Duration)>,
    python_startup: Duration,
    network_wait: Duration,
}

#[derive(Default)]
struct Timing {
    /// How long at least one host was at the task.
    wall: Duration,
    running: usize,
    busy_since: Option<Instant>,
    /// The sums over hosts.
    hosts: Duration,
    python: Duration,
}

impl Profile {
    pub fn new() -> Self {
        Self {
            started: Instant::now(),
            tasks: HashMap::new(),
            modules: HashMap::new(),
            python_startup: Duration::ZERO,
            network_wait: Duration::ZERO,
        }
    }

    fn show_modules(&self, in_tasks: Duration, screen: &mut Screen) {
        let mut modules: Vec<_> = self.modules.iter().collect();
        modules.sort_by_key(|(name, (_, time))| (std::cmp::Reverse(*time), name.as_str()));
        screen.line("\n    time   share   tasks  module", None);
        for (name, (count, time)) in modules.into_iter().take(TASKS_SHOWN) {
            let (seconds, share) = (time.as_secs_f64(), percent(*time, in_tasks));
            screen.line(masked_format!("{seconds:7.2}s  {share:5.0}%  {count:6}  {}", name), None);
        }
    }

    fn timing(&mut self, task: &TaskInfo) -> &mut Timing {
        self.tasks.entry((task.span, task.title())).or_default()
    }
}

impl Format for Profile {
    fn show(&mut self, event: &Event, _: &mut Screen) {
        match event {
            Event::HostStart { task, .. } => {
                let timing = self.timing(task);
                timing.running += 1;
                timing.busy_since.get_or_insert_with(Instant::now);
            }
            Event::TaskDone(result) => {
                self.python_startup += result.python_startup;
                self.network_wait += result.network_wait;
                if result.status != Status::Skipped {
                    let name = result.task.resolved_action.as_ref().unwrap_or(&result.task.action);
                    let (count, time) = self.modules.entry(name.clone()).or_default();
                    *count += 1;
                    *time += result.duration;
                }
                let timing = self.timing(&result.task);
                timing.hosts += result.duration;
                timing.python += result.python_duration;
                timing.running = timing.running.saturating_sub(1);
                timing.wall +=
                    timing.busy_since.take_if(|_| timing.running == 0).map_or(Duration::ZERO, |since| since.elapsed());
            }
            _ => {}
        }
    }

    fn finish(&mut self, screen: &mut Screen) {
        let total = self.started.elapsed();
        let wall = |timing: &Timing| timing.wall + timing.busy_since.map_or(Duration::ZERO, |since| since.elapsed());
        let mut tasks: Vec<_> = self.tasks.iter().map(|(task, timing)| (wall(timing), task, timing)).collect();
        tasks.sort_by(|(a, ..), (b, ..)| b.cmp(a));
        screen.banner("PROFILE");
        screen.line("    time  of run  Python  task", None);
        for (wall, (span, title), timing) in tasks.iter().take(TASKS_SHOWN) {
            let (share, python) = (percent(*wall, total), percent(timing.python, timing.hosts));
            let place = span.map(|span| masked_format!(" ({})", span)).unwrap_or_default();
            let seconds = wall.as_secs_f64();
            screen.line(masked_format!("{seconds:7.2}s  {share:5.0}%  {python:5.0}%  {}{place}", title), None);
        }
        let sum = |part: fn(&Timing) -> Duration| self.tasks.values().map(part).sum::<Duration>();
        let (hosts, python) = (sum(|timing| timing.hosts), sum(|timing| timing.python));
        self.show_modules(hosts, screen);
        let [total, in_tasks, in_python] = [total, hosts, python].map(|time| time.as_secs_f64());
        let share = percent(python, hosts);
        let summary =
            format!("Python took {in_python:.2}s ({share:.0}%) of the {in_tasks:.2}s that hosts spent in tasks.");
        screen.line(Masked::already(format!("\nThe run took {total:.2}s. {summary}")), None);
        for (what, time) in [("Python to start", self.python_startup), ("the network", self.network_wait)] {
            let (seconds, share) = (time.as_secs_f64(), percent(time, hosts));
            screen.line(Masked::already(format!("Waiting for {what} took {seconds:.2}s ({share:.0}%).")), None);
        }
    }
}

fn percent(part: Duration, whole: Duration) -> f64 {
    if whole.is_zero() { 0.0 } else { (100.0 * part.div_duration_f64(whole)).min(100.0) }
}
