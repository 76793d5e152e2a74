//! Starting, asking and replacing the worker.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::thread::JoinHandle;

use lsp_server::{Message, Request, Response};
use serde_json::{Value, json};

use crate::diagnostics;

/// How much text a worker is given before it is replaced, which bounds its memory.
const MAX_WORKER_BYTES: usize = 1 << 20;
/// What a request counts as, beside its document.
const REQUEST_BYTES: usize = 4 << 10;

pub(crate) struct Supervisor {
    arguments: &'static [&'static str],
    root: PathBuf,
    current: Option<Worker>,
    /// It is started early, so that it has read what the documents need when its turn comes.
    successor: Option<JoinHandle<io::Result<Worker>>>,
}

struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The documents as it has been told them, by URI.
    known: BTreeMap<String, String>,
    /// The URIs of those that it has been asked about.
    subjects: BTreeSet<String>,
    spent_bytes: usize,
}

impl Supervisor {
    pub fn new(arguments: &'static [&'static str], root: PathBuf) -> Self {
        let mut supervisor = Self { arguments, root, current: None, successor: None };
        supervisor.read_again();
        supervisor
    }

    /// Forgets all that was read from disk.
    pub fn read_again(&mut self) {
        self.successor = None;
        self.current = self.start().ok();
    }

    pub fn ask(&mut self, documents: &BTreeMap<String, String>, request: Request) -> io::Result<Response> {
        // A worker may have been ended from outside, so a new one gets a second try.
        let answered = self.current.take().and_then(|mut worker| {
            let response = worker.ask(documents, request.clone()).ok()?;
            Some((worker, response))
        });
        let (worker, response) = match answered {
            Some(answered) => answered,
            None => {
                let mut worker = self.start()?;
                let response = worker.ask(documents, request)?;
                (worker, response)
            }
        };
        if worker.spent_bytes > MAX_WORKER_BYTES / 2 && self.successor.is_none() {
            let (started, documents, subjects) = (self.start(), documents.clone(), worker.subjects.clone());
            self.successor = Some(std::thread::spawn(move || started?.warmed_up(&documents, &subjects)));
        }
        self.current = match self.successor.take_if(|_| worker.spent_bytes > MAX_WORKER_BYTES) {
            Some(next) => next.join().ok().and_then(Result::ok),
            None => Some(worker),
        };
        Ok(response)
    }

    fn start(&self) -> io::Result<Worker> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(self.arguments).current_dir(&self.root).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let output = BufReader::new(output);
        Ok(Worker { process, input, output, known: BTreeMap::new(), subjects: BTreeSet::new(), spent_bytes: 0 })
    }
}

impl Worker {
    /// The first check of a document reads its role and its modules, and takes several times as long as the next.
    fn warmed_up(mut self, documents: &BTreeMap<String, String>, subjects: &BTreeSet<String>) -> io::Result<Self> {
        for uri in subjects {
            self.ask(documents, diagnostics::request(uri))?;
        }
        self.subjects.clear();
        self.spent_bytes = 0;
        Ok(self)
    }

    /// The documents that have changed go with the request, as its parameter `changed`.
    fn ask(&mut self, documents: &BTreeMap<String, String>, mut request: Request) -> io::Result<Response> {
        let mut changed = serde_json::Map::new();
        for (uri, text) in documents {
            if self.known.get(uri) != Some(text) {
                self.known.insert(uri.clone(), text.clone());
                changed.insert(uri.clone(), Value::from(text.as_str()));
            }
        }
        let subject = request.params["textDocument"]["uri"].as_str().and_then(|uri| documents.get_key_value(uri));
        self.subjects.extend(subject.map(|(uri, _)| uri.clone()));
        self.spent_bytes += REQUEST_BYTES + subject.map_or(0, |(_, text)| text.len());
        request.params = json!({"changed": changed, "asked": request.params});
        Message::Request(request).write(&mut self.input)?;
        match Message::read(&mut self.output)? {
            Some(Message::Response(response)) => Ok(response),
            _ => Err(io::Error::other("the process that reads the project has ended; `churten check` may say why")),
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
