//! Starting the login user's agent.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::time::Instant;

use churten_protocol::Peer;
use churten_protocol::startup::{self, Arrival, Image, Started, Supply};
use rustix::fs::MemfdFlags;

use crate::route::{Route, Waiter};
use crate::{Error, Result, Transport};

/// Gives the process whose streams lead to the agent, and what the agent says of itself.
pub(crate) fn launch(route: &Route, images: &[Image], waiter: &Waiter) -> Result<(Peer, Arrival)> {
    // Where the kernel forbids executing memory, the agent is cached as on any other host.
    if route.transport.is_local()
        && let Some(image) = images.iter().find(|image| image.machine == std::env::consts::ARCH)
        && let Ok((mut peer, marker)) = spawn_from_memory(route, image)
    {
        waiter.watch.note(|| "ESTABLISH LOCAL CONNECTION".into());
        let started = startup::wait(&mut peer, &marker, route.login_timeout(), &mut waiter.another());
        return conclude(route, peer, started);
    }
    route.retrying(waiter, |mut waiter| {
        // `executable` may be a login shell that sets the environment up; the script needs a POSIX one.
        let line = match route.executable.as_str() {
            "/bin/sh" | "" => "exec /bin/sh".into(),
            executable => format!("{executable} -c 'exec sh'"),
        };
        let mut peer = route.spawn(&line, false, &mut waiter)?;
        waiter.awaited = Some((route.host().into(), Instant::now()));
        let started = startup::start(&mut peer, &Supply::Cached(images), route.login_timeout(), &mut waiter);
        conclude(route, peer, started)
    })
}

fn spawn_from_memory(route: &Route, image: &Image) -> io::Result<(Peer, String)> {
    let mut file = File::from(rustix::fs::memfd_create("churten-agent", MemfdFlags::CLOEXEC)?);
    file.write_all(image.bytes)?;
    let marker = startup::marker()?;
    let mut command = route.local_command(&format!("/proc/self/fd/{}", file.as_raw_fd()));
    command.arg0("churten-agent").args(["serve", &marker]);
    Ok((Peer::spawn(command, route.local_terminal())?, marker))
}

fn conclude(route: &Route, mut peer: Peer, started: io::Result<Started>) -> Result<(Peer, Arrival)> {
    let error = match started {
        Ok(Started::Ready(arrival)) => return Ok((peer, arrival)),
        Ok(Started::Unfit(reason)) => Error::NoAgent(reason),
        Ok(Started::Ended) => ended(route, peer.child.try_wait()?.and_then(|status| status.code()), &peer.heard.text()),
        Ok(Started::Silent) => {
            let (seconds, said) = (route.login_timeout().as_secs(), peer.heard.text());
            Error::Unreachable(
                format!("The host gave no answer for {seconds} seconds while logging in. {said}").trim().into(),
            )
        }
        Err(error) => error.into(),
    };
    peer.kill();
    Err(error)
}

fn ended(route: &Route, code: Option<i32>, said: &str) -> Error {
    /// What a shell exits with when it finds a program and cannot execute it.
    const NOT_EXECUTABLE: i32 = 126;
    match (route.failure(code, said), &route.transport) {
        (Some(error), _) => error,
        (None, Transport::Container(container)) => {
            Error::Unreachable(format!("Failed to enter the container {}: {said}", container.name))
        }
        (None, _) if code == Some(NOT_EXECUTABLE) || said.contains("churten") => {
            Error::NoAgent(format!("the agent does not start: {said}"))
        }
        (None, _) => Error::Unreachable(format!("The login shell ended without starting the agent: {said}")),
    }
}
