//! Getting from a shell that reads its input to a running agent.
//!
//! The shell is sent `start.sh`. It and the agent answer in lines that begin with a random marker, so banners and
//! the chatter of login scripts are skipped. With the agent cached, nothing more is sent before frames begin.

use std::fmt::Write;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use churten_pystd::shlex::quote;
use memchr::memmem;

use crate::Peer;

/// How much may be written before the agent speaks.
pub const NOISE_LIMIT: usize = 1 << 20;

/// How often a wait is broken to see whether it should go on.
pub const TICK: Duration = Duration::from_millis(50);

/// An agent for one kind of processor.
#[derive(Clone, Copy)]
pub struct Image {
    /// As `uname -m` prints it.
    pub machine: &'static str,
    pub bytes: &'static [u8],
    /// The same in gzip's format.
    pub packed: &'static [u8],
    /// As POSIX `cksum` computes it.
    pub checksum: u32,
}

impl Image {
    pub fn name(&self) -> String {
        format!("agent-{}-{:08x}{:x}", self.machine, self.checksum, self.bytes.len())
    }
}

/// Waits on a peer, and sees to whatever else must go on meanwhile.
pub trait Listener {
    /// Waits for about a [`TICK`] at most, and says whether there was a sign of life. An error ends the dialogue.
    fn listen(&mut self, peer: &mut Peer) -> io::Result<bool>;
}

/// Where the shell finds the agent.
pub enum Supply<'a> {
    /// In the login user's cache, or else it is sent one of these.
    Cached { images: &'a [Image], is_worth_packing: bool },
    /// At this path, or else, if its user cannot execute that, it is sent a copy that it does not keep.
    Running { path: &'a str, size: u64, read: &'a dyn Fn() -> io::Result<Vec<u8>> },
}

/// What an agent says of itself.
#[derive(Clone)]
pub struct Arrival {
    /// The same for all agents that see the same files. It is empty where there is no telling.
    pub machine: String,
    /// Whether it sees the same files as the process that started it.
    pub is_on_controller: bool,
}

pub enum Started {
    Ready(Arrival),
    /// No agent can run there, for this reason.
    Unfit(String),
    /// The peer exited; what it said is in [`Peer::heard`].
    Ended,
    Silent,
}

/// A word that nothing else on a host will print.
pub fn marker() -> io::Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(io::Error::other)?;
    Ok(random.iter().map(|byte| char::from(b'a' + byte % 26)).collect())
}

/// What the agent prints before its first frame.
pub fn ready_line(marker: &str) -> String {
    format!("{marker}:ready {}\n", whereabouts().unwrap_or_default())
}

/// The running kernel, and the root directory that this process has in it.
fn whereabouts() -> Option<String> {
    let (boot, root) = (std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?, std::fs::metadata("/").ok()?);
    Some(format!("{}:{}:{}", boot.trim(), root.dev(), root.ino()))
}

/// Has the shell at the other end of `peer` start an agent.
pub fn start(peer: &mut Peer, supply: &Supply, timeout: Duration, listener: &mut dyn Listener) -> io::Result<Started> {
    let marker = marker()?;
    let mut dialogue = Dialogue { peer, timeout, listener };
    dialogue.say(script(&marker, supply).as_bytes())?;
    let line = match dialogue.line(&marker)? {
        Ok(line) if line.starts_with("send ") => {
            match supply {
                Supply::Running { read, .. } => dialogue.say(&read()?)?,
                Supply::Cached { images, .. } => {
                    let image = images.iter().find(|image| line.ends_with(&image.name()));
                    match image.ok_or(ErrorKind::InvalidData)? {
                        image if line.starts_with("send packed ") => dialogue.say(image.packed)?,
                        image => dialogue.say(image.bytes)?,
                    }
                }
            }
            dialogue.line(&marker)?
        }
        line => line,
    };
    conclude(line)
}

fn conclude(line: Result<String, Started>) -> io::Result<Started> {
    match line {
        Err(end) => Ok(end),
        Ok(line) => match line.split_once(' ') {
            Some(("ready", place)) => {
                let is_on_controller = whereabouts().is_some_and(|here| here == place);
                Ok(Started::Ready(Arrival { machine: place.into(), is_on_controller }))
            }
            Some(("unfit", reason)) => Ok(Started::Unfit(reason.into())),
            _ => Err(ErrorKind::InvalidData.into()),
        },
    }
}

/// The braces make the shell read all of the script before it runs any, so what is sent next is left to `head`.
fn script(marker: &str, supply: &Supply) -> String {
    let mut script = format!("{{ marker={marker} running= cache= checksum= name= packed_size=\n");
    match supply {
        Supply::Running { path, size, .. } => script += &format!("running={} size={size}\n", quote(path)),
        Supply::Cached { images, is_worth_packing } => {
            script += "cache=${HOME:+$HOME/.ansible/churten} system=$(uname -sm)\ncase $system in\n";
            for image @ Image { machine, bytes, packed, checksum } in *images {
                let mut sizes = format!("size={}", bytes.len());
                if *is_worth_packing {
                    sizes += &format!(" packed_size={}", packed.len());
                }
                let name = image.name();
                let _ = writeln!(script, "'Linux {machine}') name={name} {sizes} checksum={checksum};;");
            }
            for machine in ["x86_64", "aarch64"] {
                let reason = format!(
                    "this build has no agent for Linux on {machine}. To get one, install a release, or build churten \
                     with CHURTEN_AGENT_{} as docs/packaging.md shows",
                    machine.to_uppercase()
                );
                let _ = writeln!(script, "'Linux {machine}') echo \"$marker:unfit {reason}\"; exit 1;;");
            }
            script += "*) echo \"$marker:unfit there is no agent for $system\"; exit 1;;\nesac\n";
        }
    }
    let lines = include_str!("start.sh").lines().map(str::trim);
    script.extend(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).flat_map(|line| [line, "\n"]));
    script + "}\n"
}

struct Dialogue<'a> {
    peer: &'a mut Peer,
    timeout: Duration,
    listener: &'a mut dyn Listener,
}

impl Dialogue<'_> {
    /// If the peer has gone, waiting for its answer finds that out.
    fn say(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        let mut last_sign = Instant::now();
        while !bytes.is_empty() && self.peer.heard.size() <= NOISE_LIMIT && self.peer.is_stdout_open() {
            let heard = self.peer.heard.size();
            let Ok(written) = self.peer.offer(bytes, TICK) else { break };
            bytes = &bytes[written..];
            let was_active = written > 0 || self.listener.listen(self.peer)?;
            if was_active || self.peer.heard.size() > heard {
                last_sign = Instant::now();
            } else if last_sign.elapsed() > self.timeout {
                return Err(ErrorKind::TimedOut.into());
            }
        }
        Ok(())
    }

    /// What follows the marker on the next line that has it.
    fn line(&mut self, marker: &str) -> io::Result<Result<String, Started>> {
        let (prefix, mut last_sign) = (format!("{marker}:"), Instant::now());
        loop {
            let has_ended = self.peer.has_ended()?;
            let stdout = &mut self.peer.heard.stdout;
            if let Some(start) = memmem::find(stdout, prefix.as_bytes())
                && let Some(length) = memchr::memchr(b'\n', &stdout[start..])
            {
                let line = String::from_utf8_lossy(&stdout[start + prefix.len()..start + length]);
                let line = line.trim_end_matches('\r').to_owned();
                stdout.drain(..=start + length);
                return Ok(Ok(line));
            }
            if has_ended {
                return Ok(Err(Started::Ended));
            }
            if self.peer.heard.size() > NOISE_LIMIT {
                return Err(io::Error::other("the login shell printed more than 1 MiB before the agent could start"));
            }
            if self.listener.listen(self.peer)? {
                last_sign = Instant::now();
            } else if last_sign.elapsed() > self.timeout {
                return Ok(Err(Started::Silent));
            }
        }
    }
}
