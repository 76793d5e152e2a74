//! The dialogue with one helper.

use std::io::{self, BufReader, ErrorKind};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use churten_protocol::python::{read_part, write_parts};
use churten_protocol::startup::TICK;
use churten_source::{Category, Diagnostic, Result, notices, secrets};
use churten_value::{Map, Value, map};
use rustix::process::{Pid, Signal};

use super::patience::Patient;
use super::{Caller, wire};
use crate::Printer;

pub struct Helper {
    socket: BufReader<UnixStream>,
    /// It leads a process group, in which are the programs that its plugins started.
    pid: Option<Pid>,
    secrets_told: usize,
    /// The loader's generation and the base folder that it was told of last.
    pub(super) project: Option<(usize, Option<PathBuf>)>,
}

impl Helper {
    pub(super) fn new(socket: UnixStream) -> io::Result<Self> {
        socket.set_read_timeout(Some(TICK))?;
        Ok(Self { socket: BufReader::new(socket), pid: None, secrets_told: 0, project: None })
    }

    /// The inner result is the plugin's. After an outer error the helper is gone.
    pub(super) fn call(&mut self, message: Map, caller: &dyn Caller, printer: &Printer) -> Result<Result<Value>> {
        self.converse(message, caller, printer).map_err(|error| {
            self.pid.map(|pid| rustix::process::kill_process_group(pid, Signal::KILL));
            Diagnostic::error(match error.kind() {
                ErrorKind::TimedOut => "the Python plugin was stopped before it returned".into(),
                ErrorKind::Other => format!("the Python plugin's answer cannot be read: {error}"),
                _ => "the Python process that ran the plugin ended unexpectedly".into(),
            })
        })
    }

    fn converse(&mut self, message: Map, caller: &dyn Caller, printer: &Printer) -> io::Result<Result<Value>> {
        self.send(message)?;
        loop {
            let message = self.receive()?;
            let text = |name| message.get_str(name).unwrap_or_default();
            match text("kind") {
                "return" => return Ok(Ok(message.get("value").cloned().unwrap_or_default())),
                "raise" => return Ok(Err(raised(&message))),
                "question" => self.send(match caller.answer(text("question"), &message) {
                    Ok(value) => map! { "value" => value },
                    Err(error) => map! { "error" => &error.message, "category" => category_name(error.category) },
                })?,
                "ready" => self.pid = message.get("pid").and_then(|pid| Pid::from_raw(pid.as_int()?.try_into().ok()?)),
                "print" => printer(text("stream") == "stderr", text("text")),
                "warning" => notices::warn(explained(Diagnostic::warning(text("message")), &message)),
                "deprecation" => notices::warn(explained(Diagnostic::deprecation(text("full")), &message)),
                _ => message.get("secrets").into_iter().flat_map(Value::as_items).for_each(register),
            }
        }
    }

    fn send(&mut self, mut message: Map) -> io::Result<()> {
        let new = secrets::since(self.secrets_told);
        if !new.is_empty() {
            self.secrets_told += new.len();
            message.insert("secrets", new);
        }
        write_parts(self.socket.get_mut(), &[wire::encode(&message.into()).as_bytes()])
    }

    fn receive(&mut self) -> io::Result<Map> {
        let mut stream = Patient(&mut self.socket);
        let message = wire::decode(&String::from_utf8_lossy(&read_part(&mut stream)?));
        Ok(message.map_err(|error| io::Error::other(error.message.clone()))?.as_map().cloned().unwrap_or_default())
    }
}

fn register(secret: &Value) {
    secrets::register(&secret.to_string());
}

const CATEGORIES: [(&str, Category); 4] = [
    ("argument", Category::Argument),
    ("undefined", Category::Undefined),
    ("unreachable", Category::Unreachable),
    ("unloadable", Category::NotFound),
];

fn category_name(category: Category) -> &'static str {
    CATEGORIES.iter().find(|(_, known)| *known == category).map_or("failed", |(name, _)| name)
}

fn raised(message: &Map) -> Diagnostic {
    let mut error = Diagnostic::error(message.get_str("message").unwrap_or_default());
    if let Some(place) = message.get_str("place") {
        error = error.note(place);
    }
    error.is_sensitive = message.is_true("is_sensitive");
    explained(error, message)
}

fn explained(mut diagnostic: Diagnostic, message: &Map) -> Diagnostic {
    let category = CATEGORIES.iter().find(|(name, _)| message.get_str("category") == Some(name));
    diagnostic.category = category.map_or(Category::General, |(_, category)| *category);
    match message.get_str("help").filter(|help| !help.is_empty()) {
        Some(help) => diagnostic.help(help),
        None => diagnostic,
    }
}
