//! Reaching a server: directly, through a proxy or through a Unix socket, with or without TLS.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use super::message::{self, Headers};
use super::{Address, Error, Limits, Request, Response, auth, tls};
use crate::files::reason;
use crate::network::resolve;
use crate::{Context, Failure};

pub trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}

/// A connection for one request.
pub struct Connection {
    stream: Box<dyn Stream>,
    /// The proxy that reads the request. One that only carries TLS does not count.
    proxy: Option<Address>,
    limits: Limits,
}

pub fn open(context: &Context, limits: Limits, request: &Request<'_>, address: &Address) -> Result<Connection, Error> {
    let proxy =
        if request.options.use_proxy && request.unix_socket.is_none() { proxy_for(context, address)? } else { None };
    let first_hop = proxy.as_ref().unwrap_or(address);
    let timeout = Some(request.timeout).filter(|timeout| !timeout.is_zero());
    let stream = match request.unix_socket {
        Some(path) => unix_stream(path, timeout),
        None => tcp_stream(context, first_hop, timeout),
    };
    let mut stream = stream.map_err(|error| unreachable(&error))?;
    if !address.is_secure() {
        let stream = if first_hop.is_secure() { tls::start(context, request, first_hop, stream)? } else { stream };
        return Ok(Connection { stream, proxy, limits });
    }
    if let Some(proxy) = &proxy {
        tunnel(&mut stream, limits, proxy, address).map_err(|error| unreachable(&error))?;
    }
    Ok(Connection { stream: tls::start(context, request, address, stream)?, proxy: None, limits })
}

impl Connection {
    pub fn exchange(
        mut self,
        request: &Request<'_>,
        address: &Address,
        mut headers: Headers,
    ) -> Result<Response, Error> {
        if headers.get("Host").is_none() {
            headers.0.insert(0, ("Host".into(), address.authority.clone()));
        }
        headers.set("Connection", "close");
        headers.0.extend(self.proxy.as_ref().and_then(proxy_login));
        let target = if self.proxy.is_some() { address.to_string() } else { address.target() };
        let sent = message::write_request(&mut self.stream, &request.method, &target, headers, request.body.as_ref());
        if let Err(error) = &sent
            && !matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset)
        {
            return Err(unreachable(error));
        }
        // A server that refuses an upload may close before it has read it, and still have said why.
        message::read_response(BufReader::with_capacity(1 << 16, self.stream), self.limits, &request.method)
            .map_err(|error| Error::Network(format!("Connection failure: {}", describe(&error))))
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

/// The task's environment chooses the proxy. Lower-case names win.
fn proxy_for(context: &Context, address: &Address) -> Result<Option<Address>, Failure> {
    let setting =
        |name: &str| context.env_text(name).or_else(|| context.env_text(&name.to_uppercase())).unwrap_or_default();
    let (proxy, exceptions) = (setting(&format!("{}_proxy", address.scheme())), setting("no_proxy").to_lowercase());
    let names = [format!(".{}", address.host), format!(".{}", address.authority.to_lowercase())];
    let mut suffixes =
        exceptions.split(',').map(|name| name.trim().trim_start_matches('.')).filter(|name| !name.is_empty());
    if proxy.is_empty()
        || exceptions == "*"
        || suffixes.any(|suffix| names.iter().any(|name| name.ends_with(&format!(".{suffix}"))))
    {
        return Ok(None);
    }
    Address::parse(&if proxy.contains("://") { proxy } else { format!("http://{proxy}") }).map(Some)
}

fn proxy_login(proxy: &Address) -> Option<(String, String)> {
    proxy.login.as_ref().map(|(username, password)| ("Proxy-Authorization".into(), auth::basic(username, password)))
}

fn tunnel(stream: &mut dyn Stream, limits: Limits, proxy: &Address, address: &Address) -> io::Result<()> {
    let host = if address.host.contains(':') { format!("[{}]", address.host) } else { address.host.clone() };
    let target = format!("{host}:{}", address.port);
    let headers = Headers([("Host".into(), target.clone())].into_iter().chain(proxy_login(proxy)).collect());
    message::write_request(stream, "CONNECT", &target, headers, None)?;
    // The server says nothing until the client starts TLS, so the buffer cannot take too much.
    match message::read_head(&mut BufReader::new(stream), limits)? {
        (200..300, _, _) => Ok(()),
        (status, reason, _) => Err(io::Error::other(format!("Tunnel connection failed: {status} {reason}"))),
    }
}
