//! Reaching a server: directly, through a proxy or through a Unix socket, with or without TLS.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::proxy::Proxy;
use super::wire::{self, Message};
use super::{Address, Error, Headers, Limits, Request, Response, tls};
use crate::files::reason;
use crate::network::resolve;
use crate::{Context, Failure};

pub trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}

const PROXY_AUTHORIZATION: &str = "Proxy-Authorization";

/// Sends one request over a connection of its own.
pub fn exchange(
    context: &Context,
    limits: Limits,
    request: &Request<'_>,
    address: &Address,
    mut headers: Headers,
) -> Result<Response, Error> {
    if !address.host.is_ascii() {
        return Err(Failure::unsupported("a host name that is not ASCII needs Python's IDNA tables").into());
    }
    let may_use_proxy = request.options.use_proxy && request.unix_socket.is_none();
    let proxy = if may_use_proxy { Proxy::find(context, address)? } else { None };
    if let Some(authorization) = proxy.as_ref().and_then(|proxy| proxy.authorization.as_ref()) {
        headers.set(PROXY_AUTHORIZATION, authorization);
    }
    let tunnel = match proxy {
        Some(_) if address.is_secure() => Some(tunnel_request(address, &headers)?),
        _ => None,
    };
    // The proxy's password goes neither through its tunnel nor to a server that a redirect leads to directly.
    if tunnel.is_some() || proxy.is_none() && request.has_been_sent {
        headers.remove(PROXY_AUTHORIZATION);
    }
    if !headers.contains("Host") {
        headers.0.insert(0, ("Host".into(), address.authority.clone()));
    }
    headers.set("Connection", "close");
    let target = if proxy.is_some() && tunnel.is_none() { address.absolute_target() } else { address.target() };
    let message = Message::new(&request.method, &target, headers, request.body.as_ref())?;

    let mut peer = proxy.as_ref().map_or(address, |proxy| &proxy.address);
    let timeout = Some(request.timeout).filter(|timeout| !timeout.is_zero());
    let stream = match request.unix_socket {
        Some(path) => unix_stream(path, timeout),
        None => tcp_stream(context, peer, timeout),
    };
    let mut stream = stream.map_err(|error| unreachable(&error))?;
    if let Some(tunnel) = tunnel {
        open_tunnel(&mut stream, tunnel, limits).map_err(|error| unreachable(&error))?;
        peer = address;
    }
    if peer.is_secure() {
        stream = tls::start(context, request, peer, stream)?;
    }
    let sent = message.send(&mut stream).map_err(|error| unreachable(&error))?;
    sent.receive(BufReader::with_capacity(1 << 16, stream), limits)
        .map_err(|error| Error::Network(format!("Connection failure: {}", describe(&error))))
}

fn tunnel_request(address: &Address, headers: &Headers) -> Result<Message<'static>, Failure> {
    let host = if address.host.contains(':') { format!("[{}]", address.host) } else { address.host.clone() };
    let target = format!("{host}:{}", address.port);
    let mut own = Headers(vec![("Host".into(), target.clone())]);
    if let Some(authorization) = headers.first(PROXY_AUTHORIZATION) {
        own.set(PROXY_AUTHORIZATION, authorization);
    }
    Message::new("CONNECT", &target, own, None)
}

fn open_tunnel(stream: &mut dyn Stream, request: Message<'_>, limits: Limits) -> io::Result<()> {
    request.send(stream)?;
    // The server says nothing until the client starts TLS, so the buffer cannot take too much.
    let head = wire::read_head(&mut BufReader::new(stream), limits)?;
    match head.status {
        200..300 => Ok(()),
        status => Err(io::Error::other(format!("Tunnel connection failed: {status} {}", head.reason))),
    }
}

pub fn unreachable(error: &io::Error) -> Error {
    Error::Network(format!("Request failed: <urlopen error {}>", describe(error)))
}

fn describe(error: &io::Error) -> String {
    match (error.kind(), error.raw_os_error()) {
        (ErrorKind::TimedOut | ErrorKind::WouldBlock, _) => "timed out".into(),
        (_, Some(number)) => format!("[Errno {number}] {}", reason(error)),
        _ => error.to_string(),
    }
}

fn unix_stream(path: &std::path::Path, timeout: Option<Duration>) -> io::Result<Box<dyn Stream>> {
    let stream = UnixStream::connect(path)?;
    stream.set_read_timeout(timeout).and(stream.set_write_timeout(timeout))?;
    Ok(Box::new(stream))
}

fn tcp_stream(context: &Context, address: &Address, timeout: Option<Duration>) -> io::Result<Box<dyn Stream>> {
    let mut last_error = io::Error::from(ErrorKind::AddrNotAvailable);
    for peer in resolve(context, &address.host)?.into_iter().map(|ip| SocketAddr::new(ip, address.port)) {
        match timeout.map_or_else(|| TcpStream::connect(peer), |timeout| TcpStream::connect_timeout(&peer, timeout)) {
            Ok(stream) => {
                stream
                    .set_read_timeout(timeout)
                    .and(stream.set_write_timeout(timeout))
                    .and(stream.set_nodelay(true))?;
                return Ok(Box::new(stream));
            }
            Err(error) => last_error = error,
        }
    }
    Err(last_error)
}
