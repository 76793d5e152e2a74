//! The agent of one become user, seen from the login user's.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use churten_protocol::startup::{self, Attendant, Started, Supply, TICK};
use churten_protocol::{Become, Entrance, Failure, Frame, Incoming, Kind, Lane, Peer, Reply, encode};
use churten_value::bytes::to_path;

use super::loan::lend;
use crate::call::Outlet;
use crate::origins::{Account, Policy};
use crate::{lock, process};

/// One thread starts the agent and then writes to it; another reads from it.
pub struct Delegate {
    account: Account,
    policy: Policy,
    ledger: Arc<Ledger>,
    queue: Option<Sender<Frame>>,
    /// Closes when the agent has exited.
    exited: Receiver<()>,
}

struct Ledger {
    lane: Lane,
    outlet: Outlet,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_running: bool,
    is_unwanted: bool,
    is_outdated: bool,
    unanswered: HashSet<u32>,
    failure: Option<Failure>,
}

impl Delegate {
    pub fn start(lane: Lane, wanted: Become, outlet: Outlet) -> io::Result<Self> {
        let (account, policy) = (Account::of(&wanted.user), Policy::of_logins());
        let ledger = Arc::new(Ledger { lane, outlet, state: Mutex::default() });
        let ((queue, queued), (exiting, exited)) = (mpsc::channel(), mpsc::channel());
        let entrance =
            if wanted.escalation.has_login_shell() { Entrance::BecomeWithLoginShell } else { Entrance::Become };
        _ = queue.send(Frame::new(Kind::Introduce, lane, 0, encode(&entrance)?));
        let shared = ledger.clone();
        std::thread::Builder::new().spawn(move || {
            let outcome = launch(&wanted, &shared).and_then(|peer| feed(peer, queued, &shared).map_err(broken));
            shared.fail(outcome.err().unwrap_or(Failure::Lost(String::new())));
            drop(exiting);
        })?;
        Ok(Self { account, policy, ledger, queue: Some(queue), exited })
    }

    pub fn pass(&self, frame: Frame) {
        let (Ledger { lane, outlet, .. }, mut state) = (&*self.ledger, lock(&self.ledger.state));
        match (frame.kind, state.failure.clone()) {
            (Kind::Request, Some(failure)) => return outlet.reply(*lane, frame.id, Reply::Failure(failure)),
            (Kind::Request, None) => _ = state.unanswered.insert(frame.id),
            // The dialogue with the become method has a timeout of its own.
            (Kind::Ping, _) if !state.is_running => return outlet.pong(&frame),
            // A request that is cancelled while it waits for the agent never starts.
            (Kind::Cancel, _) if !state.is_running => _ = state.unanswered.remove(&frame.id),
            _ => {}
        }
        _ = self.queue.as_ref().map(|queue| queue.send(frame));
    }

    pub fn has_failed(&self) -> bool {
        lock(&self.ledger.state).failure.is_some()
    }

    /// Whether a new agent might start out differently.
    pub fn is_outdated(&mut self) -> bool {
        let has_said_so = lock(&self.ledger.state).is_outdated;
        has_said_so || self.account.has_changed() || self.policy.has_changed()
    }

    pub fn hang_up(&mut self) {
        lock(&self.ledger.state).is_unwanted = true;
        self.queue = None;
    }

    pub fn wait(&self, patience: Duration) {
        _ = self.exited.recv_timeout(patience);
    }
}

impl Ledger {
    /// Answers every request that is on the lane, now or later.
    fn fail(&self, failure: Failure) {
        let mut state = lock(&self.state);
        let failure = state.failure.get_or_insert(failure).clone();
        let unanswered = std::mem::take(&mut state.unanswered);
        drop(state);
        unanswered.into_iter().for_each(|id| self.outlet.reply(self.lane, id, Reply::Failure(failure.clone())));
    }
}

impl Attendant for &Ledger {
    fn listen(&mut self, peer: &mut Peer) -> io::Result<bool> {
        if lock(&self.state).is_unwanted { Err(ErrorKind::Interrupted.into()) } else { peer.listen(TICK, None) }
    }
}

fn launch(Become { escalation, is_unprivileged, .. }: &Become, mut ledger: &Ledger) -> Result<Peer, Failure> {
    process::regain_folder();
    let (entered, loan) = std::thread::scope(|scope| {
        let lending = is_unprivileged.then(|| std::thread::Builder::new().spawn_scoped(scope, lend));
        let entered = escalation.start(|program| Command::new(to_path(program)), &mut ledger);
        (entered, lending.and_then(|lending| lending.ok()?.join().ok()?))
    });
    let mut peer = entered.map_err(broken)?.map_err(Failure::Refused)?;
    peer.heard = Default::default();
    let program = process::own_program();
    let started = program.metadata().and_then(|metadata| {
        let (path, read) = (loan.as_deref().unwrap_or(&program).to_string_lossy(), || std::fs::read(&program));
        let supply = Supply::Running { path: &path, size: metadata.len(), read: &read };
        startup::start(&mut peer, &supply, escalation.patience, &mut ledger)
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
fn feed(peer: Peer, queued: Receiver<Frame>, ledger: &Arc<Ledger>) -> io::Result<()> {
    let (child, mut outgoing, incoming) = peer.into_frames()?;
    let shared = ledger.clone();
    let reader = std::thread::Builder::new().spawn(move || drain(incoming, &shared))?;
    lock(&ledger.state).is_running = true;
    let is_wanted = |frame: &Frame| frame.kind != Kind::Request || lock(&ledger.state).unanswered.contains(&frame.id);
    let frames = queued.iter().take_while(|_| !lock(&ledger.state).is_unwanted).filter(is_wanted);
    // If a write fails the agent has gone, which the reader reports.
    _ = frames
        .chain([Frame::empty(Kind::Bye, Lane::LOGIN, 0)])
        .try_for_each(|frame| outgoing.send(&[Frame { lane: Lane::LOGIN, ..frame }], |_| Ok(())));
    drop(outgoing);
    _ = reader.join();
    Peer::reap(child, Duration::from_secs(1));
    Ok(())
}

fn drain(mut incoming: Incoming, ledger: &Ledger) {
    while let Ok(frame) = incoming.next(Duration::from_secs(3600)) {
        let Some(frame) = frame else { continue };
        // An unprivileged agent may answer only what was asked of it, not what was asked of root.
        let mut state = lock(&ledger.state);
        let is_expected = match frame.kind {
            Kind::Reply => state.unanswered.remove(&frame.id),
            Kind::Pong => frame.id == 0,
            Kind::Outdated => {
                state.is_outdated = true;
                false
            }
            _ => state.unanswered.contains(&frame.id),
        };
        drop(state);
        if is_expected {
            _ = ledger.outlet.send(Frame { lane: ledger.lane, ..frame });
        }
    }
    ledger.fail(Failure::Lost(incoming.complaints()));
}
