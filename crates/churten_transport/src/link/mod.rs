//! The open line to a host's agents.
//!
//! A link has no thread. Whoever waits for a frame reads the next one, and leaves it in its owner's inbox; the others
//! sleep until it is their turn. With one request in flight, that is a plain write and a plain read.

mod exchange;
mod lanes;

use std::collections::{HashMap, VecDeque};
use std::io::{self, ErrorKind};
use std::process::Child;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use churten_protocol::startup::Arrival;
use churten_protocol::{Environment, Frame, Incoming, Kind, Lane, MESSAGE_SIZE, Outgoing, Peer, encode};

pub(crate) use self::exchange::Exchange;
pub(crate) use self::lanes::AgentHandle;
use self::lanes::Lanes;
use crate::machine::Machine;
use crate::route::Route;
use crate::watch::{Watch, silence_limit};
use crate::{Error, Result};

/// After this long without a frame, the host may have restarted without the connection having noticed.
const FRESH_FOR: Duration = Duration::from_secs(5);

pub(crate) struct Link {
    child: Mutex<Option<Child>>,
    outgoing: Mutex<Option<Outgoing>>,
    /// Frames that go before the next one that is sent, in the same write.
    queued: Mutex<Vec<Frame>>,
    mail: Mutex<Mail>,
    arrived: Condvar,
    lanes: Mutex<Lanes>,
    host: String,
    login_lifetime: Duration,
    last_used: Mutex<Instant>,
    /// What [`Machine::changes`] was when the agent started.
    changes_at_start: u64,
    pub arrival: Arrival,
    pub machine: Arc<Machine>,
    pub wrapper: Mutex<Option<WrapperAnswer>>,
    /// The shortest so far.
    pub round_trip: Mutex<Option<Duration>>,
}

/// The agent's latest answer to whether an interpreter is a wrapper.
pub(crate) struct WrapperAnswer {
    /// The interpreter, the task's environment, and [`Machine::changes`] at the time.
    pub question: (String, Environment, u64),
    pub is_wrapper: bool,
}

struct Mail {
    /// Taken out by the thread that is reading.
    incoming: Option<Incoming>,
    inboxes: HashMap<u32, Inbox>,
    last_id: u32,
    last_heard: Instant,
    broken: Option<String>,
    is_silent: bool,
    /// For each lane that is in use, whether its agent has said that it is outdated.
    outdated: HashMap<Lane, bool>,
    /// How many of the machine's changes the agent knows of.
    changes_known: u64,
}

#[derive(Default)]
struct Inbox {
    frames: VecDeque<Frame>,
    weight: usize,
}

fn weight(frame: &Frame) -> usize {
    frame.payload.len() + size_of::<Frame>()
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    pub fn new(peer: Peer, arrival: Arrival, route: &Route, machine: Arc<Machine>) -> Result<Self> {
        let introduction = route.entrance().as_ref().map(encode).transpose()?;
        let introduction = introduction.map(|payload| Frame::new(Kind::Introduce, Lane::LOGIN, 0, payload));
        let (child, outgoing, incoming) = peer.into_frames()?;
        let mail = Mail {
            incoming: Some(incoming),
            inboxes: HashMap::new(),
            last_id: 0,
            last_heard: Instant::now(),
            broken: None,
            is_silent: false,
            outdated: HashMap::from([(Lane::LOGIN, false)]),
            changes_known: machine.changes(),
        };
        Ok(Self {
            child: Mutex::new(Some(child)),
            outgoing: Mutex::new(Some(outgoing)),
            queued: Mutex::new(introduction.into_iter().collect()),
            mail: Mutex::new(mail),
            arrived: Condvar::new(),
            lanes: Mutex::default(),
            host: route.host().into(),
            login_lifetime: route.login_lifetime(),
            last_used: Mutex::new(Instant::now()),
            changes_at_start: machine.changes(),
            arrival,
            machine,
            wrapper: Mutex::default(),
            round_trip: Mutex::default(),
        })
    }

    /// Finds out whether the link still works, and is what a new one would be, before anything that matters is sent,
    /// since that is never sent twice. It takes a round trip only after a pause, or a change by another route.
    pub fn is_usable(&self, watch: &Watch) -> Result<bool> {
        let mut mail = self.read(lock(&self.mail), Duration::ZERO);
        if mail.broken.is_some() || mail.is_outdated(Lane::LOGIN) {
            return Ok(false);
        }
        let changes = self.machine.changes();
        let has_news = std::mem::replace(&mut mail.changes_known, changes) != changes;
        if !has_news && mail.last_heard.elapsed() < FRESH_FOR {
            return Ok(true);
        }
        drop(mail);
        if has_news {
            lock(&self.queued).push(Frame::empty(Kind::Changed, Lane::LOGIN, 0));
        }
        match self.ping(watch) {
            Err(Error::Unreachable(_)) if !lock(&self.mail).is_silent => Ok(false),
            outcome => outcome.map(|()| !self.is_outdated(Lane::LOGIN)),
        }
    }

    pub fn note_use(&self) {
        *lock(&self.last_used) = Instant::now();
    }

    /// Whether Ansible's login would have ended by now.
    pub fn has_outlived_login(&self) -> bool {
        lock(&self.last_used).elapsed() >= self.login_lifetime
    }

    pub fn has_control_master(&self) -> bool {
        !self.login_lifetime.is_zero()
    }

    pub fn has_seen_change(&self) -> bool {
        self.machine.changes() != self.changes_at_start
    }

    /// Waits until the login agent has dealt with all that is queued.
    pub fn ping(&self, watch: &Watch) -> Result<()> {
        Exchange::begin(self, Lane::LOGIN, watch, Kind::Ping, Vec::new())?.next().map(drop)
    }

    pub fn is_broken(&self) -> bool {
        lock(&self.mail).broken.is_some()
    }

    /// Whether a new agent on that lane might start out differently.
    pub fn is_outdated(&self, lane: Lane) -> bool {
        lock(&self.mail).is_outdated(lane)
    }

    /// Closes the agent's input, on which it ends its commands, cleans up and exits.
    pub fn hang_up(&self) -> Option<Child> {
        lock(&self.outgoing).take();
        lock(&self.child).take()
    }

    pub fn send(&self, frame: Frame, watch: &Watch) -> Result<()> {
        let mut last_progress = Instant::now();
        let stalled = |has_progressed| {
            // The agent may be waiting for us to read.
            let mail = self.read(lock(&self.mail), Duration::ZERO);
            last_progress = if has_progressed { Instant::now() } else { last_progress.max(mail.last_heard) };
            let is_over = watch.is_interrupted() || mail.broken.is_some();
            drop(mail);
            self.bear_silence(last_progress.elapsed(), watch)?;
            if is_over { Err(ErrorKind::BrokenPipe.into()) } else { Ok(()) }
        };
        let sent = match lock(&self.outgoing).as_mut() {
            Some(outgoing) => {
                let mut frames = std::mem::take(&mut *lock(&self.queued));
                frames.push(frame);
                outgoing.send(&frames, stalled)
            }
            None => Err(ErrorKind::BrokenPipe.into()),
        };
        sent.map_err(|error| {
            // What the other end said as it went is the better explanation.
            drop(self.read(lock(&self.mail), Duration::ZERO));
            watch.blame(self.abandon(describe(&error, "")))
        })
    }

    /// Shows that the host has been silent for `length`, and gives it up at the limit.
    fn bear_silence(&self, length: Duration, watch: &Watch) -> Result<()> {
        watch.note_silence(&self.host, length);
        let Some(limit) = silence_limit().filter(|limit| length > *limit) else { return Ok(()) };
        lock(&self.mail).is_silent = true;
        Err(self.abandon(format!(
            "The host has stopped answering: nothing came for {} seconds. To wait longer, raise CHURTEN_SILENCE_SECONDS.",
            limit.as_secs()
        )))
    }

    /// Gives the link up, for good.
    fn abandon(&self, reason: String) -> Error {
        let reason = lock(&self.mail).broken.get_or_insert(reason).clone();
        self.arrived.notify_all();
        Error::Unreachable(reason)
    }

    fn open_inbox(&self) -> u32 {
        let mut mail = lock(&self.mail);
        mail.last_id = mail.last_id.checked_add(1).unwrap_or(1);
        let id = mail.last_id;
        mail.inboxes.insert(id, Inbox::default());
        id
    }

    /// The next frame of request `id`, or none if it is not among those that come within `wait`.
    fn receive(&self, id: u32, wait: Duration) -> Result<Option<Frame>> {
        let mut mail = lock(&self.mail);
        if let Some(frame) = mail.take(id) {
            return Ok(Some(frame));
        }
        mail = self.read(mail, wait);
        match (mail.take(id), &mail.broken) {
            (None, Some(reason)) => Err(Error::Unreachable(reason.clone())),
            (frame, _) => Ok(frame),
        }
    }

    /// Reads and delivers a frame, or waits for the thread that is doing so.
    fn read<'a>(&'a self, mut mail: MutexGuard<'a, Mail>, wait: Duration) -> MutexGuard<'a, Mail> {
        if mail.broken.is_some() {
            return mail;
        }
        let Some(mut incoming) = mail.incoming.take() else {
            return self.arrived.wait_timeout(mail, wait).unwrap_or_else(PoisonError::into_inner).0;
        };
        drop(mail);
        let read = incoming.next(wait);
        let mut mail = lock(&self.mail);
        if let Err(error) = read.and_then(|frame| frame.map_or(Ok(()), |frame| mail.deliver(frame, &self.machine))) {
            mail.broken.get_or_insert(describe(&error, &incoming.complaints()));
        }
        mail.last_heard = incoming.last_heard();
        mail.incoming = Some(incoming);
        self.arrived.notify_all();
        mail
    }
}

impl Mail {
    /// A frame that nobody waits for belongs to a cancelled request, or answers a ping.
    fn deliver(&mut self, frame: Frame, machine: &Machine) -> io::Result<()> {
        match frame.kind {
            Kind::Outdated => _ = self.outdated.entry(frame.lane).and_modify(|is_outdated| *is_outdated = true),
            Kind::Changed => {
                machine.note_change();
                self.changes_known += 1;
            }
            _ => {}
        }
        let Some(inbox) = self.inboxes.get_mut(&frame.id) else { return Ok(()) };
        if inbox.weight > MESSAGE_SIZE.get() {
            return Err(io::Error::new(ErrorKind::InvalidData, "it sent more than was asked for"));
        }
        inbox.weight += weight(&frame);
        inbox.frames.push_back(frame);
        Ok(())
    }

    fn take(&mut self, id: u32) -> Option<Frame> {
        let inbox = self.inboxes.get_mut(&id)?;
        inbox.frames.pop_front().inspect(|frame| inbox.weight -= weight(frame))
    }

    fn is_outdated(&self, lane: Lane) -> bool {
        self.outdated.get(&lane) == Some(&true)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Some(mut child) = self.hang_up() {
            let grace = if self.is_broken() { Duration::ZERO } else { Duration::from_secs(5) };
            // Should no thread be had, the child is reaped when the run ends.
            let _ = std::thread::Builder::new().spawn(move || {
                Peer::dismiss(&mut child, grace);
                child.wait()
            });
        }
    }
}

fn describe(error: &io::Error, complaints: &str) -> String {
    match error.kind() {
        ErrorKind::InvalidData => format!("The host's reply was refused: {error}."),
        _ if complaints.is_empty() => "The connection to the host was lost, or its agent was killed.".into(),
        _ => format!("The connection to the host was lost: {complaints}"),
    }
}
