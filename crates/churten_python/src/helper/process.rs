//! The dialogue with one process: the main one, or a worker.

use std::cell::{Cell, RefCell};
use std::io::{self, BufReader, ErrorKind};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use churten_protocol::python::{read_part, write_parts};
use churten_protocol::startup::TICK;
use churten_source::{Category, Diagnostic, Result, notices, secrets};
use churten_value::{Map, Value, map};
use rustix::process::{Pid, Signal};

use super::deadline::UntilDeadline;
use super::wire;

/// What has to be done with a process's messages in the middle of a call.
pub(super) trait Listener {
    fn answer(&self, question: &str, details: &Map) -> Result<Value>;

    fn print(&self, is_stderr: bool, text: &str);

    /// A plugin has changed the process's environment, its umask or the extra variables.
    fn note_state(&self, changes: &Map);

    /// A worker has had to load these, each a kind and a name.
    fn note_used(&self, used: &[Value]);
}

/// What a process knows already. A worker starts out knowing what the main process did.
#[derive(Clone, Default)]
pub(super) struct Told {
    secrets: usize,
    /// The loader's.
    pub generation: Option<usize>,
    pub base: Option<PathBuf>,
}

/// Nothing is borrowed while a question is answered, since that may make a further call.
pub(super) struct Helper {
    socket: RefCell<BufReader<UnixStream>>,
    /// It leads a process group, in which are the programs that its plugins started.
    pid: Cell<Option<Pid>>,
    is_gone: Cell<bool>,
    pub told: RefCell<Told>,
}

impl Helper {
    pub fn new(socket: UnixStream, told: Told) -> io::Result<Self> {
        socket.set_read_timeout(Some(TICK))?;
        let socket = BufReader::new(socket).into();
        Ok(Self { socket, pid: Cell::default(), is_gone: Cell::default(), told: told.into() })
    }

    pub fn is_gone(&self) -> bool {
        self.is_gone.get()
    }

    pub fn kill(&self) {
        if !self.is_gone.replace(true)
            && let Some(pid) = self.pid.get()
        {
            _ = rustix::process::kill_process_group(pid, Signal::KILL);
        }
    }

    pub fn call(&self, message: Map, listener: &dyn Listener) -> Result<Value> {
        self.converse(message, listener).unwrap_or_else(|error| {
            self.kill();
            Err(Diagnostic::error(match error.kind() {
                ErrorKind::TimedOut => "the Python plugin was stopped before it returned".into(),
                ErrorKind::Other => format!("the Python plugin's answer cannot be read: {error}"),
                _ => "the Python process that ran the plugin ended unexpectedly".into(),
            }))
        })
    }

    /// The inner result is the plugin's.
    fn converse(&self, message: Map, listener: &dyn Listener) -> io::Result<Result<Value>> {
        self.send(message)?;
        loop {
            let message = self.receive()?;
            let text = |name| message.get_str(name).unwrap_or_default();
            match text("kind") {
                "return" => {
                    listener.note_used(message.get("used").map_or(&[], Value::as_items));
                    return Ok(Ok(message.get("value").cloned().unwrap_or_default()));
                }
                "raise" => return Ok(Err(raised(&message))),
                "question" => self.send(match listener.answer(text("question"), &message) {
                    Ok(value) => map! { "value" => value },
                    Err(error) => map! { "error" => &error.message, "category" => category_name(error.category) },
                })?,
                "ready" => self.pid.set(message.get("pid").and_then(process_id)),
                "state" => listener.note_state(&message),
                "print" => listener.print(text("stream") == "stderr", text("text")),
                "warning" => notices::warn(explained(Diagnostic::warning(text("message")), &message)),
                "deprecation" => notices::warn(explained(Diagnostic::deprecation(text("full")), &message)),
                _ => message.get("secrets").into_iter().flat_map(Value::as_items).for_each(register),
            }
        }
    }

    fn send(&self, mut message: Map) -> io::Result<()> {
        if self.is_gone() {
            return Err(ErrorKind::BrokenPipe.into());
        }
        let new = secrets::since(self.told.borrow().secrets);
        if !new.is_empty() {
            self.told.borrow_mut().secrets += new.len();
            message.insert("secrets", new);
        }
        write_parts(self.socket.borrow_mut().get_mut(), &[wire::encode(&message.into()).as_bytes()])
    }

    fn receive(&self) -> io::Result<Map> {
        let part = read_part(&mut UntilDeadline(&mut *self.socket.borrow_mut()))?;
        let message = wire::decode(&String::from_utf8_lossy(&part));
        Ok(message.map_err(|error| io::Error::other(error.message.clone()))?.as_map().cloned().unwrap_or_default())
    }
}

fn process_id(number: &Value) -> Option<Pid> {
    Pid::from_raw(number.as_int()?.try_into().ok()?)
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
