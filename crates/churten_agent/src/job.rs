//! Async tasks. A job is another run of this program, in a session of its own, that outlives the agent. It reports
//! through a file, in the form that Ansible's `async_status` reads.

use std::fs::DirBuilder;
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use churten_modules::{Cancel, Context, Request};
use churten_protocol::startup::TICK;
use churten_protocol::{Answer, Declined, Job, Peer, Terminal, decode, encode};
use churten_source::Draft;
use churten_value::bytes::{from_path, to_path};
use churten_value::{Map, Value, json};

use crate::{job_start, native, process};

/// How long the agent waits to hear that the module falls back, which modules decide before they do anything slow.
const FALLBACK_WAIT: Duration = Duration::from_millis(250);
const CLEANUP_WAIT: Duration = Duration::from_secs(2);

pub fn start(job: Job) -> io::Result<Answer> {
    let directory = Context::default().expand_path(to_path(&job.directory));
    if let Err(error) = DirBuilder::new().recursive(true).mode(0o700).create(&directory) {
        return Ok(Answer::of_values(failure(format!(
            "could not create directory: {} - {error}",
            directory.display()
        ))));
    }
    let mut command = Command::new(process::own_program());
    command.arg0("churten-agent").arg("job");
    let mut peer = Peer::spawn(command, Terminal::None)?;
    let clock = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let id = format!("j{}.{}", clock.as_micros() % 1_000_000_000_000, peer.child.id());
    let path = directory.join(&id);
    let started = Map::new().with("started", true).with("finished", false).with("ansible_job_id", id);
    let fallback = write(&path, &started).and_then(|()| hand_over(&mut peer, &job, &path));
    let mut child = peer.child;
    std::thread::Builder::new().spawn(move || child.wait())?;
    Ok(match fallback? {
        Some(reason) => std::fs::remove_file(&path).map(|()| Answer::Declined(Declined::Unsupported(reason)))?,
        None => Answer::of_values(started.with("results_file", path).with("changed", true).with("failed", false)),
    })
}

/// Returns the reason, if the module falls back.
fn hand_over(peer: &mut Peer, job: &Job, path: &Path) -> io::Result<Option<String>> {
    let message = encode(&(job, from_path(path)))?;
    let mut unsent = &message[..];
    while !unsent.is_empty() {
        unsent = &unsent[peer.offer(unsent, TICK)?..];
    }
    peer.close_input();
    let runs_program = matches!(job.call.name.rsplit('.').next(), Some("command" | "shell"));
    if !runs_program {
        peer.listen(FALLBACK_WAIT, None)?;
    }
    job_start::wait(peer.child.id(), runs_program);
    peer.listen(Duration::ZERO, None)?;
    Ok(Some(String::from_utf8_lossy(&peer.heard.stdout).into_owned()).filter(|reason| !reason.is_empty()))
}

/// The job's own process.
pub fn run() -> io::Result<()> {
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    let mut message = Vec::new();
    io::stdin().read_to_end(&mut message)?;
    let (job, path): (Job, String) = decode(&message)?;
    let (path, cancel, (finished, outcome)) = (to_path(&path), Cancel::default(), mpsc::channel());
    let (call, request) = (job.call, Request { cancel: cancel.clone(), ..Request::default() });
    std::thread::Builder::new().stack_size(8 << 20).spawn(move || drop(finished.send(native::run(&call, request))))?;
    match outcome.recv_timeout(time_limit(job.time_limit_seconds)) {
        Ok(Answer::Native(result)) => write(&path, &result.values),
        Ok(Answer::Declined(Declined::Unsupported(reason))) => {
            write(
                &path,
                &failure(format!("This task needs ansible-core's own module ({reason}). Run it without async.")),
            )?;
            writeln!(io::stdout(), "{reason}")
        }
        Ok(_) | Err(mpsc::RecvTimeoutError::Disconnected) => write(&path, &failure("The module crashed.".into())),
        Err(mpsc::RecvTimeoutError::Timeout) => {
            cancel.cancel();
            // A controller that is polling reports the timeout in its own words, if it gets there first.
            std::thread::sleep(Duration::from_secs(1));
            let written =
                write(&path, &failure("Timeout exceeded".into()).with("child_pid", i64::from(std::process::id())));
            churten_modules::wait_for_own_transactions();
            // The module gets to end the rest of its programs, and to clean up.
            _ = outcome.recv_timeout(CLEANUP_WAIT);
            written
        }
    }
}

/// Ansible looks at a longer job only every five seconds, and jobs have come to rely on the slack.
fn time_limit(seconds: u64) -> Duration {
    Duration::from_secs(if seconds <= 5 { seconds } else { seconds.div_ceil(5).saturating_mul(5) })
}

fn failure(message: String) -> Map {
    Map::new().with("failed", true).with("msg", message)
}

/// The file is replaced whole, and only its owner can read it: a result may hold secrets.
fn write(path: &Path, result: &Map) -> io::Result<()> {
    let mut draft = Draft::private(path)?;
    draft.file().write_all(json::to_string(&Value::Map(result.clone()), &json::Style::default()).as_bytes())?;
    draft.replace()
}
