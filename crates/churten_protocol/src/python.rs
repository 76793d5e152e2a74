//! The warm Python on a host, which the agent talks to, or the controller itself where no agent fits.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use churten_pystd::shlex::quote;
use churten_value::{Map, bytes, json};
use serde::{Deserialize, Serialize};

use crate::startup::NOISE_LIMIT;
use crate::{Environment, MESSAGE_SIZE, Output};

/// One call of a module. What is in it is between the controller and `python/warm/server.py`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    /// Words for a shell.
    pub interpreter: String,
    /// The interpreter is started with these, so that they can steer it as they would a fresh one.
    pub environment: Environment,
    pub header: String,
    pub parameters: String,
    #[serde(with = "serde_bytes")]
    pub files: Vec<u8>,
}

/// What a later [`Request`] is likely to have.
#[derive(Serialize, Deserialize)]
pub struct WarmUp {
    /// Without one, it is the one that discovery would find.
    pub interpreter: Option<String>,
    pub environment: Environment,
    /// The name of ansible-core's library, which is imported if the host has it.
    pub core: String,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Done {
        /// What the module printed, or the interpreter if it did not get that far.
        output: Output,
        /// How long the call waited for a Python that was ready to run the module.
        startup: Duration,
    },
    /// Nothing has run: the host needs the module's files.
    LacksTree,
    /// It needs ansible-core's library as well.
    LacksCore,
}

impl Reply {
    pub fn into_output(self) -> Option<Output> {
        if let Self::Done { output, .. } = self { Some(output) } else { None }
    }

    /// The module's result, if it has printed that and nothing else.
    pub fn values(&self) -> Option<Map> {
        let Self::Done { output, .. } = self else { return None };
        json::parse(bytes::decode(&output.stdout).trim()).ok()?.as_map().cloned()
    }
}

/// What a [`Program`] prints when it is ready. Anything before it is a shell's or a wrapper's noise.
const GREETING: &str = "churten: Python is ready\n";

/// A Python package that an interpreter reads from its input.
pub struct Program(String);

impl Program {
    /// `main` of the module `entry` is called with the greeting that it must print.
    pub fn new(package: &str, modules: &[(&str, &str)], entry: &str) -> Self {
        // Python reads Rust's spelling of a string, as long as that is ASCII.
        let sources: String = modules.iter().map(|(name, source)| format!("{name:?}: {source:?}, ")).collect();
        let bootstrap = include_str!("../python/bootstrap.py");
        Self(format!("{bootstrap}\nstart({package:?}, {{{sources}}}, {entry:?}, b{GREETING:?})\n"))
    }

    /// What to give the interpreter after `-c`.
    pub fn reader(&self) -> String {
        format!("import sys; exec(getattr(sys.stdin, 'buffer', sys.stdin).read({}))", self.0.len())
    }

    /// Sends the program and waits for its greeting. If that does not come, the error is all that did.
    pub fn start(&self, stream: &mut BufReader<impl Read + Write>) -> Result<(), Vec<u8>> {
        self.send(stream.get_mut());
        wait_for_greeting(stream)
    }

    fn send(&self, stream: &mut impl Write) {
        // An interpreter that has ended takes no input, and says why in place of the greeting.
        _ = stream.write_all(self.0.as_bytes());
    }
}

fn wait_for_greeting(stream: &mut impl BufRead) -> Result<(), Vec<u8>> {
    let (mut heard, mut output) = (Vec::new(), stream.take(NOISE_LIMIT as u64));
    while !heard.ends_with(GREETING.as_bytes()) {
        if !matches!(output.read_until(b'\n', &mut heard), Ok(1..)) {
            return Err(heard);
        }
    }
    Ok(())
}

static SERVER: LazyLock<Program> = LazyLock::new(|| {
    let modules = [
        ("background", include_str!("../python/warm/background.py")),
        ("child", include_str!("../python/warm/child.py")),
        ("module", include_str!("../python/warm/module.py")),
        ("origins", include_str!("../python/warm/origins.py")),
        ("server", include_str!("../python/warm/server.py")),
        ("store", include_str!("../python/warm/store.py")),
    ];
    Program::new("churten_warm", &modules, "server")
});

impl Request {
    /// The shell command that starts a warm Python for this request, but for its environment.
    pub fn command(&self) -> String {
        command(&self.interpreter)
    }
}

impl WarmUp {
    /// Like [`Request::command`].
    pub fn command(&self, interpreter: &str) -> String {
        format!("{} {}", command(interpreter), quote(&self.core))
    }
}

fn command(interpreter: &str) -> String {
    format!("{interpreter} -c {}", quote(&SERVER.reader()))
}

/// The input and output of a warm Python. It ends when they close, once any module that it is running has.
pub struct Session<S> {
    stream: BufReader<S>,
    /// The wait for its greeting, which the next reply reports.
    startup: Duration,
}

impl<S: Read + Write> Session<S> {
    /// Takes over a process that [`Request::command`] started. The error has what it printed instead of answering.
    pub fn start(stream: S) -> Result<Self, (S, Vec<u8>)> {
        let mut session = Self::begin(stream);
        match session.wait_until_ready() {
            Ok(()) => Ok(session),
            Err(heard) => Err((session.stream.into_inner(), heard)),
        }
    }

    /// The first half of [`Session::start`], which does not wait.
    pub fn begin(mut stream: S) -> Self {
        SERVER.send(&mut stream);
        Self { stream: BufReader::new(stream), startup: Duration::ZERO }
    }

    /// The second half.
    pub fn wait_until_ready(&mut self) -> Result<(), Vec<u8>> {
        let started = Instant::now();
        wait_for_greeting(&mut self.stream)?;
        self.startup = started.elapsed();
        Ok(())
    }

    pub fn stream(&mut self) -> &mut S {
        self.stream.get_mut()
    }

    /// There is no reply if a new Python might start out differently: this one has then ended, and run nothing.
    pub fn call(&mut self, request: &Request) -> io::Result<Option<Reply>> {
        let started = Instant::now();
        write_parts(self.stream(), &[request.header.as_bytes(), request.parameters.as_bytes(), &request.files])?;
        let mut part = || read_part(&mut self.stream);
        let (verdict, stdout, stderr) = (part()?, part()?, part()?);
        Ok(match &*String::from_utf8_lossy(&verdict) {
            "stale" => None,
            "missing core" => Some(Reply::LacksCore),
            "missing tree" => Some(Reply::LacksTree),
            verdict => {
                let (code, microseconds) = verdict.split_once(' ').ok_or(ErrorKind::InvalidData)?;
                let in_module = Duration::from_micros(microseconds.parse().map_err(io::Error::other)?);
                let startup = std::mem::take(&mut self.startup) + started.elapsed().saturating_sub(in_module);
                let output = Output { code: code.parse().map_err(io::Error::other)?, stdout, stderr };
                Some(Reply::Done { output, startup })
            }
        })
    }
}

/// Writes each part after its length.
pub fn write_parts(stream: &mut impl Write, parts: &[&[u8]]) -> io::Result<()> {
    let mut message = Vec::with_capacity(parts.iter().map(|part| 4 + part.len()).sum());
    for part in parts {
        message.extend(u32::try_from(part.len()).map_err(io::Error::other)?.to_be_bytes());
        message.extend_from_slice(part);
    }
    stream.write_all(&message)?;
    stream.flush()
}

pub fn read_part(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let (length, mut part) = (u32::from_be_bytes(length) as usize, Vec::new());
    MESSAGE_SIZE.check(length).map_err(|error| io::Error::other(error.message.clone()))?;
    if stream.take(length as u64).read_to_end(&mut part)? < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok(part)
}
