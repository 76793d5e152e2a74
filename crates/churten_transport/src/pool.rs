//! The links of a run, one for each route.
//!
//! A link is kept only while no playbook can tell. Its agent says when it is outdated. Beyond that, Ansible's login ends
//! once it has been idle for `ControlPersist`, or at once without a control master. A link that is past that time is
//! replaced if the machine has been changed, and is closed before another user works there, who may remove its account.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use churten_protocol::Peer;
use churten_source::limits::Limit;
use churten_source::{Diagnostic, notices};
use rustix::process::{Resource, Rlimit};

use crate::askpass::User;
use crate::launch::launch;
use crate::link::{Link, lock};
use crate::machine::Machine;
use crate::route::{Address, Route, Waiter};
use crate::watch::Watch;
use crate::{Connection, Error, Image, Prompter, Result, Settings, SilenceReport};

static OPEN_LINKS: Limit = Limit::new("connections kept open", "CHURTEN_MAX_CONNECTIONS", 1000);

const DESCRIPTORS_A_LINK: u64 = 3;
const DESCRIPTORS_FOR_THE_REST: u64 = 256;

/// How long a login gets to end, where the next task depends on that.
const LOGOUT_TIMEOUT: Duration = Duration::from_secs(10);

/// Cheap to clone, and shared by all threads.
#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    images: &'static [Image],
    is_agent_off: bool,
    user: Option<Arc<User>>,
    watch: Watch,
    slots: Mutex<HashMap<Route, Slot>>,
    /// In the order of opening.
    opened: Mutex<Vec<Slot>>,
    /// By what their agents say of them.
    machines: Mutex<HashMap<String, Arc<Machine>>>,
    machines_by_address: Mutex<HashMap<Address, Arc<Machine>>>,
    capacity: OnceLock<usize>,
    reasons_told: Mutex<HashSet<String>>,
}

/// Locked while its link is being opened.
type Slot = Arc<Mutex<State>>;

#[derive(Default)]
enum State {
    #[default]
    Closed,
    Open(Arc<Link>),
    /// Those who were waiting when an attempt failed take its error rather than each waiting as long again.
    Failed(Instant, Error),
}

impl Pool {
    /// `images` are the agents to send to hosts. `prompter` asks the user, if there is one, what `ssh` wants to know.
    pub fn new(images: &'static [Image], prompter: Option<Prompter>) -> Self {
        let is_on = |value: String| churten_value::Value::from(value).to_switch() == Some(true);
        Self(Arc::new(Shared {
            images,
            is_agent_off: std::env::var("CHURTEN_NO_AGENT").is_ok_and(is_on),
            user: prompter.map(|prompter| Arc::new(User::new(prompter))),
            watch: Watch::default(),
            slots: Mutex::default(),
            opened: Mutex::default(),
            machines: Mutex::default(),
            machines_by_address: Mutex::default(),
            capacity: OnceLock::new(),
            reasons_told: Mutex::default(),
        }))
    }

    pub fn on_silence(&self, report: SilenceReport) {
        _ = self.0.watch.silence_report.set(report);
    }

    /// For one task. Nothing is opened until the connection is used.
    pub fn connection(&self, settings: Settings) -> Connection {
        Connection::new(self.clone(), settings, self.0.watch.clone())
    }

    /// Makes every request, now and later, end with [`Error::Interrupted`].
    pub fn interrupt(&self) {
        self.0.watch.interrupt();
    }

    /// Waits, unless the run is interrupted or `deadline` passes first.
    pub fn sleep(&self, duration: std::time::Duration, deadline: Option<std::time::Instant>) -> Result<()> {
        let mut watch = self.0.watch.clone();
        watch.deadline = deadline;
        watch.sleep(duration)
    }

    pub fn is_interrupted(&self) -> bool {
        self.0.watch.is_interrupted()
    }

    /// Ends all agents. After an interrupt, waits a moment for them to end their commands.
    pub fn close(&self) {
        let opened = std::mem::take(&mut *lock(&self.0.opened));
        let children: Vec<_> = opened.iter().filter_map(|slot| open_link(slot)?.hang_up()).collect();
        if self.0.watch.is_interrupted() {
            let end = Instant::now() + Duration::from_secs(3);
            for mut child in children {
                Peer::dismiss(&mut child, end.saturating_duration_since(Instant::now()));
            }
        }
    }

    /// Drops every agent of the host and its control masters, so that the next task logs in afresh.
    /// Requests that are under way finish first.
    pub fn reset(&self, settings: &Settings) -> Result<()> {
        let asked = Route::of(settings);
        self.slot(&asked);
        let address = asked.address();
        let routes = lock(&self.0.slots).extract_if(|route, _| route.has_address(&address)).collect::<Vec<_>>();
        for (route, slot) in routes {
            *lock(&slot) = State::Closed;
            route.stop_control_master()?;
        }
        Ok(())
    }

    pub(crate) fn waiter(&self, watch: &Watch) -> Waiter {
        Waiter::new(watch.clone(), self.0.user.clone())
    }

    /// The route's link, only if it is open already.
    fn existing_link(&self, route: &Route) -> Option<Arc<Link>> {
        open_link(lock(&self.0.slots).get(route)?)
    }

    /// The route's link, ready for a task.
    pub(crate) fn link(&self, route: &Route, watch: &Watch) -> Result<Arc<Link>> {
        let link = self.reuse_or_launch(route, watch)?;
        self.make_way(&link.machine, route, watch);
        Ok(link)
    }

    /// Comes before a command that needs no link.
    pub(crate) fn make_way_for_command(&self, route: &Route, watch: &Watch) {
        if let Some(link) = self.existing_link(route) {
            // A link that fails here has no agents left either.
            _ = link.retire_idle_agents(watch);
        }
        if let Some(machine) = self.machine_at(route) {
            self.make_way(&machine, route, watch);
        }
    }

    /// Comes after such a command.
    pub(crate) fn note_command(&self, route: &Route) {
        if let Some(machine) = self.machine_at(route) {
            machine.note_change();
        }
        if let Some(link) = self.existing_link(route) {
            link.note_use();
        }
    }

    fn machine_at(&self, route: &Route) -> Option<Arc<Machine>> {
        lock(&self.0.machines_by_address).get(&route.address()).cloned()
    }

    /// Ends what the machine's other routes keep running and Ansible would not, since it would block `userdel`.
    fn make_way(&self, machine: &Machine, own: &Route, watch: &Watch) {
        for route in machine.routes_beside(own) {
            let user = route.transport.user();
            let may_be_removed = user != own.transport.user() && user.as_deref() != Some("root");
            if may_be_removed && let Some(link) = self.take_if_outlived(&route) {
                if link.has_control_master() {
                    _ = route.stop_control_master();
                }
                link.hang_up().into_iter().for_each(|child| Peer::reap(child, LOGOUT_TIMEOUT));
            } else if let Some(link) = self.existing_link(&route) {
                _ = link.retire_idle_agents(watch);
            }
        }
    }

    fn take_if_outlived(&self, route: &Route) -> Option<Arc<Link>> {
        let slot = lock(&self.0.slots).get(route)?.clone();
        let mut state = slot.try_lock().ok()?;
        let State::Open(link) = &*state else { return None };
        let link = has_outlived_login(link).then(|| link.clone())?;
        *state = State::Closed;
        Some(link)
    }

    fn reuse_or_launch(&self, route: &Route, watch: &Watch) -> Result<Arc<Link>> {
        if self.0.is_agent_off {
            return Err(self.no_agent("CHURTEN_NO_AGENT is set".into()));
        }
        let (asked, slot) = (Instant::now(), self.slot(route));
        let mut state = lock(&slot);
        match &*state {
            State::Open(link) if link.has_control_master() && has_outlived_login(link) && link.has_seen_change() => {
                *state = State::Closed;
                route.stop_control_master()?;
            }
            State::Open(link) if link.is_usable(watch)? => return Ok(link.clone()),
            State::Failed(when, error) if *when > asked || matches!(error, Error::NoAgent(_)) => {
                return Err(error.clone());
            }
            _ => *state = State::Closed,
        }
        self.make_room(&slot);
        let launched = match launch(route, self.0.images, &self.waiter(watch)) {
            Ok((peer, arrival)) => {
                let machine = self.register_machine(route, &arrival.machine);
                Link::new(peer, arrival, route, machine).map(Arc::new)
            }
            Err(Error::NoAgent(reason)) => Err(self.no_agent(reason)),
            Err(error) => Err(error),
        };
        match &launched {
            Ok(link) => *state = State::Open(link.clone()),
            Err(Error::TimedOut | Error::Interrupted) => {}
            Err(error) => *state = State::Failed(Instant::now(), error.clone()),
        }
        launched.map_err(|error| watch.check().err().unwrap_or(error))
    }

    fn register_machine(&self, route: &Route, identity: &str) -> Arc<Machine> {
        let machine = match identity {
            "" => self.machine_at(route).unwrap_or_default(),
            _ => lock(&self.0.machines).entry(identity.into()).or_default().clone(),
        };
        machine.add_route(route);
        lock(&self.0.machines_by_address).insert(route.address(), machine.clone());
        machine
    }

    /// The error, after telling the user if this reason is new.
    pub(crate) fn no_agent(&self, reason: String) -> Error {
        if lock(&self.0.reasons_told).insert(reason.clone()) {
            let message = format!("Tasks run as ansible-core's Python modules, which is slower, where {reason}.");
            notices::warn(Diagnostic::warning(message));
        }
        Error::NoAgent(reason)
    }

    fn slot(&self, route: &Route) -> Slot {
        let mut slots = lock(&self.0.slots);
        slots.get(route).cloned().unwrap_or_else(|| slots.entry(route.clone()).or_default().clone())
    }

    /// Closes the newest idle link if the pool is full. Lockstep visits hosts in a cycle, so the oldest is the one
    /// that is wanted next.
    fn make_room(&self, newcomer: &Slot) {
        let mut opened = lock(&self.0.opened);
        opened.retain(|slot| !Arc::ptr_eq(slot, newcomer));
        if opened.len() >= *self.0.capacity.get_or_init(capacity) {
            opened.retain(|slot| slot.try_lock().map_or(true, |state| matches!(*state, State::Open(_))));
        }
        let close_if_idle = |slot: &Slot| {
            let Ok(mut state) = slot.try_lock() else { return false };
            let is_idle = matches!(&*state, State::Open(link) if Arc::strong_count(link) == 1);
            is_idle.then(|| *state = State::Closed).is_some()
        };
        if opened.len() >= *self.0.capacity.get_or_init(capacity)
            && let Some(index) = opened.iter().rposition(close_if_idle)
        {
            opened.remove(index);
        }
        opened.push(newcomer.clone());
    }
}

/// For the link in a slot, which no task has if the slot alone does.
fn has_outlived_login(link: &Arc<Link>) -> bool {
    Arc::strong_count(link) == 1 && link.has_outlived_login()
}

fn open_link(slot: &Slot) -> Option<Arc<Link>> {
    if let State::Open(link) = &*slot.try_lock().ok()? { Some(link.clone()) } else { None }
}

/// How many links the descriptors allow.
fn capacity() -> usize {
    let Rlimit { current, .. } = rustix::process::getrlimit(Resource::Nofile);
    let room = current.unwrap_or(u64::MAX).saturating_sub(DESCRIPTORS_FOR_THE_REST) / DESCRIPTORS_A_LINK;
    OPEN_LINKS.get().min(room.try_into().unwrap_or(usize::MAX)).max(1)
}
