//! Starting the login user's agent.

use std::io;
use std::time::Instant;

use churten_protocol::Peer;
use churten_protocol::startup::{self, Arrival, Image, Started, Supply};

use crate::route::{Route, Waiter};
use crate::watch::Watch;
use crate::{Error, Result, Transport};

/// Gives the process whose streams lead to the agent, and what the agent says of itself.
pub(crate) fn launch(route: &Route, images: &[Image], waiter: &Waiter) -> Result<(Peer, Arrival)> {
    if route.transport.is_local() {
        waiter.watch.note(|| "ESTABLISH LOCAL CONNECTION".into());
    }
    let supply = Supply::Cached { images, is_worth_packing: !route.transport.is_local() };
    route.retrying(waiter, |mut waiter| {
        // `executable` may be a login shell that sets the environment up; the script needs a POSIX one.
        let line = match route.executable.as_str() {
            "/bin/sh" | "" => "exec /bin/sh".into(),
            executable => format!("{executable} -c 'exec sh'"),
        };
        let mut peer = route.spawn(&line, false, &mut waiter)?;
        waiter.awaited = Some((route.host().into(), Instant::now()));
        let started = startup::start(&mut peer, &supply, route.login_timeout(), &mut waiter);
        conclude(route, &waiter.watch, peer, started)
    })
}

fn conclude(route: &Route, watch: &Watch, mut peer: Peer, started: io::Result<Started>) -> Result<(Peer, Arrival)> {
    let error = match started {
        Ok(Started::Ready(arrival)) => return Ok((peer, arrival)),
        Ok(Started::Unfit(reason)) => Error::NoAgent(reason),
        Ok(Started::Ended) => {
            let said = peer.heard.text();
            watch.blame_login(ended(route, peer.child.try_wait()?.and_then(|status| status.code()), &said), &said)
        }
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
