//! The line between the login user's agent and a become user's.
//!
//! With `log_input` or `log_output`, sudo records all that passes through a command's standard streams, which would be
//! every task's arguments, files and results. So the two agents use those streams only to agree on a socket.
//!
//! Any user can connect to a socket in the abstract namespace. The first agent binds it before it sends the name, and
//! accepts only the connection that presents a token, which goes with the name and serves once. Then it stops listening.
//! Where the second agent cannot connect, as from another network namespace, both stay with the standard streams.

use std::io::{self, ErrorKind, Read, Write};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::time::{Duration, Instant};

use churten_protocol::startup::{TICK, marker};
use churten_protocol::{Frame, Incoming, Kind, Lane, Outgoing, decode, encode};

use crate::call::Outlet;

/// The login user's side. Gives the socket, once the other agent has moved to it.
pub fn invite(outgoing: &mut Outgoing, incoming: &mut Incoming, timeout: Duration) -> io::Result<Option<UnixStream>> {
    let (name, token) = (format!("churten-{}", marker()?), marker()?);
    let Ok(listener) = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name)?) else { return Ok(None) };
    listener.set_nonblocking(true)?;
    outgoing.send(&[Frame::new(Kind::UseSocket, Lane::LOGIN, 0, encode(&(&name, &token))?)], |_| Ok(()))?;

    let started = Instant::now();
    let answer = loop {
        match incoming.next(TICK)? {
            Some(frame) if frame.kind == Kind::UseSocket => break frame,
            _ if started.elapsed() > timeout => return Err(ErrorKind::TimedOut.into()),
            _ => {}
        }
    };
    if !decode::<bool>(&answer.payload)? {
        return Ok(None);
    }
    // The token was written before the answer, so there is nothing to wait for.
    loop {
        let (mut socket, _) = listener.accept()?;
        socket.set_nonblocking(true)?;
        let mut presented = vec![0; token.len()];
        if socket.read_exact(&mut presented).is_ok() && presented == token.as_bytes() {
            return Ok(Some(socket));
        }
    }
}

/// The become user's side.
pub fn join(invitation: &Frame, incoming: &mut Incoming, outlet: &Outlet) -> io::Result<()> {
    let (name, token): (String, String) = decode(&invitation.payload)?;
    let connect = || -> io::Result<UnixStream> {
        let mut socket = UnixStream::connect_addr(&SocketAddr::from_abstract_name(&name)?)?;
        socket.write_all(token.as_bytes())?;
        Ok(socket)
    };
    let socket = connect().ok();
    outlet.send(Frame::new(Kind::UseSocket, Lane::LOGIN, 0, encode(&socket.is_some())?))?;
    if let Some(socket) = socket {
        outlet.move_to(Outgoing::new(socket.try_clone()?.into())?);
        *incoming = Incoming::new(socket.into());
    }
    Ok(())
}
