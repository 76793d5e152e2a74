//! The `wait_for` module.

use std::io::{ErrorKind, Read};
use std::net::{IpAddr, Ipv6Addr, SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use churten_params::{Choice, Params, Returned, returns};
use churten_pystd::re::{self, Flags, Regex};
use churten_value::{Map, Value, bytes};

use super::command::given;
use crate::files::reason;
use crate::network::resolve;
use crate::{CheckMode, Context, Failure, Module, OrFail, Success};

/// In the order of their numbers in `/proc/net/tcp`, which start at 1.
const TCP_STATES: [&str; 6] = ["ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT"];

/// Wait for a port or a file, or for some time.
#[derive(Params)]
pub struct WaitFor {
    /// The host whose port to try, as this host sees it.
    #[param(default = "127.0.0.1")]
    host: String,
    /// The TCP port to wait for.
    port: Option<u16>,
    /// The file to wait for.
    path: Option<PathBuf>,
    /// Whether it should be there or gone. `drained` waits for a port's connections to end.
    #[param(default = "started")]
    state: State,
    /// Also wait for a match of this pattern, in the file or in what the port sends.
    search_regex: Option<String>,
    /// The seconds to wait at most, or without a port or a path the seconds to sleep.
    #[param(default = 300)]
    timeout: u64,
    /// The seconds to wait for each connection.
    #[param(default = 5)]
    connect_timeout: u64,
    /// The seconds to wait before the first look.
    #[param(default = 0)]
    delay: u64,
    /// The seconds between looks.
    #[param(default = 1)]
    sleep: u64,
    /// The TCP states of a connection that keeps a port from being drained.
    #[param(default = ["ESTABLISHED", "FIN_WAIT1", "FIN_WAIT2", "SYN_RECV", "SYN_SENT", "TIME_WAIT"])]
    active_connection_states: Vec<String>,
    /// Hosts whose connections do not keep a port from being drained.
    exclude_hosts: Option<Vec<String>>,
    /// The message to fail with.
    #[param(empty_is_none)]
    msg: Option<String>,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum State {
    Absent,
    Drained,
    Present,
    Started,
    Stopped,
}

/// The groups of the match in a file.
#[derive(Default)]
struct Found {
    groups: Vec<Value>,
    named: Map,
}

impl Module for WaitFor {
    const CHECK_MODE: CheckMode = CheckMode::None;
    const RETURNS: &'static [Returned] = returns! {
        /// The whole seconds that it waited.
        elapsed: int,
        match_groups: [str], match_groupdict: (map str), port: int, path: str, search_regex: str,
        state: str, owner: str, group: str, uid: int, gid: int, mode: str, size: int, secontext: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let started = Instant::now();
        let found = self.check().and_then(|()| self.wait(context, started));
        let elapsed = started.elapsed().as_secs();
        let found = found.map_err(|failure| failure.with("elapsed", elapsed))?;
        Ok(Success::unchanged()
            .with("state", self.state.as_str())
            .with("port", self.port)
            .with("path", self.path)
            .with("search_regex", self.search_regex)
            .with("match_groups", found.groups)
            .with("match_groupdict", found.named)
            .with("elapsed", elapsed))
    }
}

impl WaitFor {
    fn check(&self) -> Result<(), Failure> {
        let unknown_state = self.active_connection_states.iter().find(|state| !TCP_STATES.contains(&state.as_str()));
        Err(Failure::new(match (self.state, given(&self.path), unknown_state) {
            (_, Some(_), _) if self.port.is_some_and(|port| port != 0) => {
                "`port` and `path` exclude each other: wait for each in a task of its own".into()
            }
            (state @ (State::Stopped | State::Drained), Some(_), _) => {
                format!("`state: {state}` is for a `port`, not a `path`")
            }
            (State::Drained, _, _) if self.port.is_none() => "state=drained needs a port".into(),
            (state, _, _) if state != State::Drained && self.exclude_hosts.is_some() => {
                "`exclude_hosts` works only with `state: drained`".into()
            }
            (_, _, Some(state)) => format!("unknown active_connection_state ({state}) defined"),
            _ => return Ok(()),
        }))
    }

    fn wait(&self, context: &Context, started: Instant) -> Result<Found, Failure> {
        let regex = self.search_regex.as_deref().map(|pattern| re::compile(pattern, Flags::MULTILINE | Flags::ASCII));
        let regex = regex.transpose().or_fail(|| "Invalid regular expression")?;
        let timeout = Duration::from_secs(self.timeout);
        let left = || timeout.saturating_sub(started.elapsed());
        context.sleep(Duration::from_secs(self.delay))?;
        while !left().is_zero() || self.port.is_none() && given(&self.path).is_none() {
            let done = |is_done: bool| is_done.then(Found::default);
            let found = match (self.state, given(&self.path), self.port) {
                (_, None, None | Some(0)) => return context.sleep(timeout).map(|()| Found::default()),
                (State::Absent | State::Stopped, Some(path), _) => done(!path.exists()),
                (_, Some(path), _) => self.look_at_file(path, regex.as_ref())?,
                (State::Drained, _, Some(port)) => done(self.is_drained(context, port)?),
                (State::Absent | State::Stopped, _, Some(port)) => {
                    done(self.connect(context, port, Duration::MAX).is_none())
                }
                (_, _, Some(port)) => match (self.connect(context, port, left()), &regex) {
                    (Some(stream), Some(regex)) => done(sends_match(context, stream, regex, left)?),
                    (stream, _) => done(stream.is_some()),
                },
            };
            match found {
                Some(found) => return Ok(found),
                None => context.sleep(Duration::from_secs(self.sleep))?,
            }
        }
        Err(self.failure(format!("Timeout when waiting for {}", self.goal())))
    }

    fn failure(&self, default_message: String) -> Failure {
        Failure::new(self.msg.clone().unwrap_or(default_message))
    }

    fn goal(&self) -> String {
        let place = given(&self.path)
            .map_or_else(|| format!("{}:{}", self.host, self.port.unwrap_or(0)), |path| path.display().to_string());
        match (self.state, &self.search_regex, self.port) {
            (State::Drained, _, _) => format!("{place} to drain"),
            (State::Absent | State::Stopped, _, Some(_)) => format!("{place} to stop."),
            (State::Absent | State::Stopped, _, None) => format!("{place} to be absent."),
            (_, Some(pattern), _) => format!("search string {pattern} in {place}"),
            (_, None, Some(_)) => place,
            (_, None, None) => format!("file {place}"),
        }
    }

    fn look_at_file(&self, path: &Path, regex: Option<&Regex>) -> Result<Option<Found>, Failure> {
        match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(self.failure(format!("Failed to stat {}, {}", path.display(), reason(&error)))),
            Ok(_) => {}
        }
        let Some(regex) = regex else { return Ok(Some(Found::default())) };
        let Ok(content) = std::fs::read(path) else { return Ok(None) };
        Ok(regex.search(&bytes::decode(&content))?.map(|found| Found {
            groups: found.groups().map(Value::from).collect(),
            named: regex.group_names().iter().map(|(name, group)| (name, found.group(*group))).collect(),
        }))
    }

    fn connect(&self, context: &Context, port: u16, left: Duration) -> Option<TcpStream> {
        let timeout = left.min(Duration::from_secs(self.connect_timeout)).max(Duration::from_millis(100));
        let mut addresses = resolve(context, &self.host).ok()?.into_iter();
        addresses.find_map(|address| TcpStream::connect_timeout(&SocketAddr::new(address, port), timeout).ok())
    }

    fn is_drained(&self, context: &Context, port: u16) -> Result<bool, Failure> {
        let addresses = |host: &String| resolve(context, host).or_fail(|| format!("Cannot resolve {host}"));
        let own = addresses(&self.host)?;
        let excluded = self.exclude_hosts.iter().flatten().map(addresses).collect::<Result<Vec<_>, _>>()?.concat();
        let is_own =
            |ip: IpAddr| own.iter().any(|own| *own == ip || own.is_unspecified() && (own.is_ipv6() || ip.is_ipv4()));
        let tables =
            ["/proc/net/tcp", "/proc/net/tcp6"].map(|table| std::fs::read_to_string(table).unwrap_or_default());
        Ok(!tables.iter().flat_map(|table| table.lines()).filter_map(connection).any(|(local, remote, state)| {
            local.port() == port
                && is_own(local.ip())
                && !excluded.contains(&remote.ip())
                && self.active_connection_states.iter().any(|active| active == state)
        }))
    }
}

fn sends_match(
    context: &Context,
    mut stream: TcpStream,
    regex: &Regex,
    left: impl Fn() -> Duration,
) -> Result<bool, Failure> {
    stream.set_read_timeout(Some(Duration::from_millis(200))).or_fail(|| "Cannot set a timeout")?;
    let (mut received, mut chunk) = (Vec::new(), [0; 1 << 16]);
    while !left().is_zero() {
        context.cancel().check()?;
        match stream.read(&mut chunk) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => continue,
            Ok(0) | Err(_) => break,
            Ok(length) => received.extend_from_slice(&chunk[..length]),
        }
        if regex.is_found(&bytes::decode(&received))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The two ends and the state in a line of `/proc/net/tcp`.
fn connection(line: &str) -> Option<(SocketAddr, SocketAddr, &'static str)> {
    let mut fields = line.split_whitespace().skip(1);
    let (local, remote) = (endpoint(fields.next()?)?, endpoint(fields.next()?)?);
    let state = usize::from_str_radix(fields.next()?, 16).ok()?;
    Some((local, remote, TCP_STATES.get(state.checked_sub(1)?)?))
}

/// The kernel prints an address as 32-bit words in the processor's byte order.
fn endpoint(field: &str) -> Option<SocketAddr> {
    let (address, port) = field.split_once(':')?;
    let printed = hex::decode(address).ok()?;
    let octets: Vec<u8> =
        printed.as_chunks::<4>().0.iter().flat_map(|word| u32::from_be_bytes(*word).to_ne_bytes()).collect();
    let address = match <[u8; 4]>::try_from(&octets[..]) {
        Ok(octets) => IpAddr::from(octets),
        Err(_) => Ipv6Addr::from(<[u8; 16]>::try_from(octets).ok()?).to_canonical(),
    };
    Some(SocketAddr::new(address, u16::from_str_radix(port, 16).ok()?))
}
