//! The agent of one become user, seen from the login user's.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use churten_protocol::startup::{self, Listener, Started, Supply, TICK};
use churten_protocol::{Become, Entrance, Failure, Frame, Incoming, Kind, Lane, Outgoing, Peer, Reply, encode};
use churten_value::bytes::{from_path, to_path};

use super::shared_agent::share_agent;
use super::socket;
use crate::call::Outlet;
use crate::{lock, process};

/// An agent checks before each reply whether it is outdated. Its word holds for this long, if nothing else has run.
const CHECK_HOLDS_FOR: Duration = Duration::from_millis(100);

/// An agent that takes longer to say whether it is outdated is replaced.
const CHECK_TIMEOUT: Duration = Duration::from_secs(5);

/// One thread starts the agent and then writes to it; another reads from it.
pub struct BecomeAgent {
    shared: Arc<Shared>,
    queue: Option<Sender<Frame>>,
    /// Has a message when the agent has answered a check.
    checked: Receiver<()>,
    /// Closes when the agent has exited.
    exited: Receiver<()>,
    /// How many changes the login user's agent had counted when this one was last told.
    changes_told: u64,
}

struct Shared {
    lane: Lane,
    outlet: Outlet,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_running: bool,
    is_unwanted: bool,
    is_outdated: bool,
    last_reply: Option<Instant>,
    unanswered: HashSet<u32>,
    failure: Option<Failure>,
}

impl BecomeAgent {
    pub fn start(lane: Lane, wanted: Become, outlet: Outlet) -> io::Result<Self> {
        let changes_told = outlet.freshness.changes();
        let (queue, queued) = mpsc::channel();
        _ = queue.send(Frame::new(Kind::Introduce, lane, 0, encode(&entrance(&wanted, &outlet))?));
        let shared = Arc::new(Shared { lane, outlet, state: Mutex::default() });
        let (exiting, exited) = mpsc::channel();
        let (checking, checked) = mpsc::channel();
        let agent = Self { shared: shared.clone(), queue: Some(queue), checked, exited, changes_told };
        std::thread::Builder::new().spawn(move || {
            let timeout = wanted.escalation.timeout;
            let outcome = launch(&wanted, &shared)
                .and_then(|peer| feed(peer, timeout, queued, checking, &shared).map_err(broken));
            shared.fail(outcome.err().unwrap_or(Failure::Lost(String::new())));
            drop(exiting);
        })?;
        Ok(agent)
    }

    pub fn pass(&self, frame: Frame) {
        let (Shared { lane, outlet, .. }, mut state) = (&*self.shared, lock(&self.shared.state));
        match (frame.kind, state.failure.clone()) {
            (Kind::Request, Some(failure)) => return outlet.reply(*lane, frame.id, Reply::Failure(failure)),
            (Kind::Request, None) => _ = state.unanswered.insert(frame.id),
            // The dialogue with the become method has a timeout of its own.
            (Kind::Ping, _) if !state.is_running => return outlet.pong(&frame),
            // A request that is cancelled while it waits for the agent never starts.
            (Kind::Cancel, _) if !state.is_running => _ = state.unanswered.remove(&frame.id),
            _ => {}
        }
        self.send(frame);
    }

    fn send(&self, frame: Frame) {
        _ = self.queue.as_ref().map(|queue| queue.send(frame));
    }

    pub fn has_failed(&self) -> bool {
        lock(&self.shared.state).failure.is_some()
    }

    /// Whether a new agent might start out differently. Only the agent itself can read all that decides it.
    pub fn is_outdated(&mut self, had_latest_request: bool) -> bool {
        let state = lock(&self.shared.state);
        let changes = self.shared.outlet.freshness.changes();
        let has_just_checked = state.last_reply.is_some_and(|when| when.elapsed() < CHECK_HOLDS_FOR);
        let is_certain = had_latest_request && has_just_checked && changes == self.changes_told;
        if state.is_outdated || !state.is_running || is_certain {
            return state.is_outdated;
        }
        drop(state);
        if changes != self.changes_told {
            self.changes_told = changes;
            self.send(Frame::empty(Kind::Changed, self.shared.lane, 0));
        }
        self.send(Frame::empty(Kind::Ping, self.shared.lane, 1));
        self.checked.recv_timeout(CHECK_TIMEOUT).is_err() || lock(&self.shared.state).is_outdated
    }

    pub fn hang_up(&mut self) {
        lock(&self.shared.state).is_unwanted = true;
        self.queue = None;
    }

    pub fn wait(&self, timeout: Duration) {
        _ = self.exited.recv_timeout(timeout);
    }
}

impl Shared {
    /// Answers every request that is on the lane, now or later.
    fn fail(&self, failure: Failure) {
        let mut state = lock(&self.state);
        let failure = state.failure.get_or_insert(failure).clone();
        let unanswered = std::mem::take(&mut state.unanswered);
        drop(state);
        unanswered.into_iter().for_each(|id| self.outlet.reply(self.lane, id, Reply::Failure(failure.clone())));
    }
}

impl Listener for &Shared {
    fn listen(&mut self, peer: &mut Peer) -> io::Result<bool> {
        if lock(&self.state).is_unwanted { Err(ErrorKind::Interrupted.into()) } else { peer.listen(TICK, None) }
    }
}

fn entrance(wanted: &Become, outlet: &Outlet) -> Entrance {
    let [program, shell] = &wanted.programs;
    Entrance::Become {
        method: wanted.method,
        program_paths: process::paths_tried_for(program, None).iter().map(|path| from_path(path).into()).collect(),
        shell: shell.clone(),
        login_uid: rustix::process::getuid().as_raw(),
        is_under_login: outlet.freshness.is_login(),
    }
}

fn launch(Become { escalation, is_unprivileged, .. }: &Become, mut shared: &Shared) -> Result<Peer, Failure> {
    process::regain_directory();
    let (entered, copy) = std::thread::scope(|scope| {
        let sharing = is_unprivileged.then(|| std::thread::Builder::new().spawn_scoped(scope, share_agent));
        let entered = escalation.start(|program| Command::new(to_path(program)), &mut shared);
        (entered, sharing.and_then(|sharing| sharing.ok()?.join().ok()?))
    });
    let mut peer = entered.map_err(broken)?.map_err(Failure::Refused)?;
    peer.heard = Default::default();
    let program = process::own_program();
    let started = program.metadata().and_then(|metadata| {
        let (path, read) = (copy.as_deref().unwrap_or(&program).to_string_lossy(), || std::fs::read(&program));
        let supply = Supply::Running { path: &path, size: metadata.len(), read: &read };
        startup::start(&mut peer, &supply, escalation.timeout, &mut shared)
    });
    let failure = match started {
        Ok(Started::Ready(_)) => return Ok(peer),
        Ok(Started::Unfit(reason)) => Failure::Unfit(reason),
        Ok(Started::Ended) => Failure::Unfit(format!("the become user cannot start the agent: {}", peer.heard.text())),
        Ok(Started::Silent) => Failure::Lost(peer.heard.text()),
        Err(error) => broken(error),
    };
    peer.kill();
    Err(failure)
}

fn broken(error: io::Error) -> Failure {
    Failure::Error(format!("Cannot start the agent of the become user: {error}"))
}

/// Writes queued frames to the agent until the lane is hung up, then waits for it to exit.
fn feed(
    peer: Peer,
    timeout: Duration,
    queued: Receiver<Frame>,
    checking: Sender<()>,
    shared: &Arc<Shared>,
) -> io::Result<()> {
    let (child, mut outgoing, mut incoming) = peer.into_frames()?;
    // It stays open, since it may be a terminal, which would hang up.
    let mut _standard_input = None;
    if let Some(socket) = socket::invite(&mut outgoing, &mut incoming, timeout)? {
        _standard_input = Some(std::mem::replace(&mut outgoing, Outgoing::new(socket.try_clone()?.into())?));
        incoming.move_to(socket.into())?;
    }
    let for_reader = shared.clone();
    let reader = std::thread::Builder::new().spawn(move || drain(incoming, &checking, &for_reader))?;
    lock(&shared.state).is_running = true;
    let is_wanted = |frame: &Frame| frame.kind != Kind::Request || lock(&shared.state).unanswered.contains(&frame.id);
    let frames = queued.iter().take_while(|_| !lock(&shared.state).is_unwanted).filter(is_wanted);
    // If a write fails the agent has gone, which the reader reports.
    _ = frames
        .chain([Frame::empty(Kind::Bye, Lane::LOGIN, 0)])
        .try_for_each(|frame| outgoing.send(&[Frame { lane: Lane::LOGIN, ..frame }], |_| Ok(())));
    drop(outgoing);
    _ = reader.join();
    Peer::reap(child, Duration::from_secs(1));
    Ok(())
}

fn drain(mut incoming: Incoming, checking: &Sender<()>, shared: &Shared) {
    while let Ok(frame) = incoming.next(Duration::from_secs(3600)) {
        let Some(frame) = frame else { continue };
        // An unprivileged agent may answer only what was asked of it, not what was asked of root.
        let mut state = lock(&shared.state);
        let is_for_controller = match frame.kind {
            Kind::Reply => {
                state.last_reply = Some(Instant::now());
                state.unanswered.remove(&frame.id)
            }
            Kind::Pong if frame.id != 0 => {
                _ = checking.send(());
                false
            }
            Kind::Pong => true,
            Kind::Changed => {
                shared.outlet.note_change();
                false
            }
            // Between tasks it answers a check, and the agent is replaced before the controller could act.
            Kind::Outdated => {
                state.is_outdated = true;
                !state.unanswered.is_empty()
            }
            _ => state.unanswered.contains(&frame.id),
        };
        drop(state);
        if is_for_controller {
            _ = shared.outlet.send(Frame { lane: shared.lane, ..frame });
        }
    }
    shared.fail(Failure::Lost(incoming.complaints()));
}
