//! The loop that reads frames. It never waits for a request, so that it can always cancel one or answer a ping.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use churten_modules::Cancel;
use churten_protocol::{Failure, Frame, Incoming, Kind, Lane, Outgoing, Reply, Request, decode, startup};
use churten_value::bytes::{from_path, to_path};

use crate::call::{Call, Outlet};
use crate::files::{self, TempDirs};
use crate::relay::{Relay, socket};
use crate::workers::Workers;
use crate::{batch, freshness, lock, native, process, wrapper};

/// How long cancelled requests get to clean up before the agent exits.
const GRACE: Duration = Duration::from_secs(2);

/// How often the controller hears from us while a frame trickles in. Its pings are stuck behind that frame.
const LIFE_SIGN_INTERVAL: Duration = Duration::from_millis(500);

/// What the threads that serve requests share.
#[derive(Default)]
struct Shared {
    active: Mutex<HashMap<u32, Active>>,
    finished: Condvar,
    temp_dirs: TempDirs,
    runner: batch::Runner,
}

struct Active {
    cancel: Cancel,
    /// Where the data of an upload goes. The controller sends only a window's worth ahead.
    chunks: Option<Sender<Vec<u8>>>,
}

struct Server {
    shared: Arc<Shared>,
    outlet: Outlet,
    workers: Workers,
    relay: Relay,
}

pub fn serve(marker: &str) -> io::Result<()> {
    process::catch_signals();
    let (input, output) = process::take_streams()?;
    let mut output = File::from(output);
    output.write_all(startup::ready_line(marker).as_bytes())?;
    let outlet = Outlet::new(Outgoing::in_packets(output.into()));
    let relay = Relay::new(outlet.clone());
    let mut server = Server { shared: Arc::default(), outlet, workers: Workers::default(), relay };
    let outcome = server.read(Incoming::new(input));
    server.shut_down();
    outcome
}

impl Server {
    fn read(&mut self, mut incoming: Incoming) -> io::Result<()> {
        let mut last_sign = Instant::now();
        while !process::is_signalled() {
            let heard_before = incoming.last_heard();
            match incoming.next(Duration::from_secs(1)) {
                Ok(None) if incoming.last_heard() > heard_before && last_sign.elapsed() > LIFE_SIGN_INTERVAL => {
                    self.outlet.show_life();
                    last_sign = Instant::now();
                }
                Ok(None) => {}
                Ok(Some(frame)) if frame.lane != Lane::LOGIN => self.relay.pass(frame)?,
                Ok(Some(frame)) if frame.kind == Kind::Bye => break,
                Ok(Some(frame)) if frame.kind == Kind::UseSocket => socket::join(&frame, &mut incoming, &self.outlet)?,
                Ok(Some(frame)) => self.handle(frame),
                Err(error) if error.kind() == ErrorKind::InvalidData => return Err(error),
                Err(_) => break,
            }
        }
        Ok(())
    }

    fn handle(&mut self, frame: Frame) {
        match frame.kind {
            Kind::Request => {
                self.relay.note_request(Lane::LOGIN);
                self.begin(frame);
            }
            Kind::Changed => self.outlet.freshness.note_change(),
            Kind::Log => churten_modules::write_log_entry(&String::from_utf8_lossy(&frame.payload)),
            Kind::WarmUp => _ = decode(&frame.payload).and_then(|hint| self.shared.runner.python.warm_up(hint)),
            Kind::Ping => self.outlet.pong(&frame),
            Kind::Introduce => {
                _ = decode(&frame.payload).map(|entrance| self.outlet.freshness.watch(entrance));
                // An agent that serves one task says so at once, so that no other joins while that one runs.
                if self.outlet.freshness.is_for_one_task() {
                    _ = self.outlet.send(Frame::empty(Kind::Outdated, Lane::LOGIN, 0));
                }
            }
            Kind::Data => {
                let active = lock(&self.shared.active);
                _ = active
                    .get(&frame.id)
                    .and_then(|active| active.chunks.as_ref())
                    .map(|chunks| chunks.send(frame.payload));
            }
            Kind::Cancel => {
                let cancel = lock(&self.shared.active).get_mut(&frame.id).map(Active::stop_feeding);
                cancel.inspect(Cancel::cancel);
            }
            _ => {}
        }
    }

    fn begin(&self, Frame { id, payload, .. }: Frame) {
        let call = Call { id, cancel: Cancel::default(), outlet: self.outlet.clone() };
        let (chunks, received) = mpsc::channel();
        lock(&self.shared.active).insert(id, Active { cancel: call.cancel.clone(), chunks: Some(chunks) });
        let shared = self.shared.clone();
        let work = move || {
            let answer = || shared.answer(decode(&{ payload })?, &received, &call);
            let answer = panic::catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|cause| Err(crash(&*cause)));
            shared.end(id, &call.outlet, answer);
        };
        if let Err(error) = self.workers.run(work) {
            self.shared.end(id, &self.outlet, Err(error));
        }
    }

    fn shut_down(mut self) {
        self.relay.hang_up();
        let cancels: Vec<_> = lock(&self.shared.active).values_mut().map(Active::stop_feeding).collect();
        for cancel in cancels {
            // Each may wait a while for its commands.
            let spare = cancel.clone();
            _ = std::thread::Builder::new().spawn(move || cancel.cancel()).inspect_err(|_| spare.cancel());
        }
        churten_modules::wait_for_own_transactions();
        drop(self.shared.finished.wait_timeout_while(lock(&self.shared.active), GRACE, |active| !active.is_empty()));
        self.shared.runner.python.shut_down();
        self.shared.temp_dirs.clear();
        self.relay.wait();
    }
}

impl Active {
    fn stop_feeding(&mut self) -> Cancel {
        self.chunks = None;
        self.cancel.clone()
    }
}

impl Shared {
    fn answer(&self, request: Request, chunks: &Receiver<Vec<u8>>, call: &Call) -> io::Result<Reply> {
        call.check()?;
        process::regain_directory();
        if freshness::is_change(&request) {
            call.outlet.note_change();
        }
        Ok(match request {
            Request::Run(batch) => Reply::Finished(self.runner.run(batch, call)?.into()),
            Request::Exec(exec) => Reply::Exec(native::exec(exec, call)?),
            Request::Put(put) => Reply::Path(files::put(&put, chunks, &self.temp_dirs, call)?),
            Request::Get(path) => files::get(&path, call).map(|()| Reply::Done)?,
            Request::MakeTemp(places) => Reply::Path(from_path(&self.temp_dirs.make(&places)?).into()),
            Request::IsWrapper(python, environment) => Reply::Flag(wrapper::is_wrapper(&python, &environment)),
            Request::RemoveTemp(path) => {
                self.temp_dirs.remove(&to_path(&path));
                Reply::Done
            }
        })
    }

    fn end(&self, id: u32, outlet: &Outlet, answer: io::Result<Reply>) {
        outlet.reply(Lane::LOGIN, id, answer.unwrap_or_else(|error| Reply::Failure(Failure::Error(error.to_string()))));
        lock(&self.active).remove(&id);
        self.finished.notify_all();
    }
}

fn crash(cause: &(dyn std::any::Any + Send)) -> io::Error {
    let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
    io::Error::other(format!("The agent crashed in this task, which is a bug: {}", message.unwrap_or("no cause given")))
}
