//! Files and temporary directories. Content streams in both directions, and passes through the shell where there is no
//! agent.

use std::io::{self, Read, Write};

use churten_protocol::{CHUNK_SIZE, Destination, Frame, Kind, Output, Put, Reply, Request, UPLOAD_WINDOW};
use churten_pystd::shlex::quote;

use crate::connection::unexpected;
use crate::link::lock;
use crate::{Connection, Error, Raw, Result};

impl Connection {
    /// Writes all of `content` to `path`, which gets `mode` if it is new. The write is not atomic: use
    /// [`put_temporary`](Self::put_temporary) and a module for a file that matters.
    pub fn put(&self, content: &mut dyn Read, path: &str, mode: u32) -> Result<()> {
        if !self.has_agent()? {
            return self.put_through_shell(content, path, mode);
        }
        self.upload(content, Destination::Path(path.into()), mode).map(drop)
    }

    /// Writes `content` to a file called `name` in a new temporary directory, and returns its path.
    pub fn put_temporary(&self, content: &mut dyn Read, name: &str, mode: u32) -> Result<String> {
        if !self.has_agent()? {
            let path = format!("{}/{name}", self.temp_dir()?);
            return self.put_through_shell(content, &path, mode).map(|()| path);
        }
        let destination = Destination::Temporary { name: name.into(), places: self.settings().temp_places() };
        let path = self.upload(content, destination, mode)?;
        lock(&self.temp_dirs).extend(path.rsplit_once('/').map(|(directory, _)| directory.to_owned()));
        Ok(path)
    }

    /// Writes the content of the file at `path` to `sink`.
    pub fn get(&self, path: &str, sink: &mut dyn Write) -> Result<()> {
        if !self.has_agent()? {
            let output = self.run_for_bytes(&format!("cat < {}", quote(path)), None, &mut io::empty(), sink)?;
            return succeeded(output, || format!("Cannot read {path}")).map(drop);
        }
        let agent = self.agent()?;
        let store = |frame: Frame| match frame.kind {
            Kind::Data => sink.write_all(&frame.payload).map_err(|error| local_failure("write", &error).into()),
            _ => Err(unexpected()),
        };
        let mut exchange = self.begin(&agent, &Request::Get(path.into()))?;
        self.finish(&mut exchange, store, |reply| matches!(reply, Reply::Done).then_some(()))
    }

    /// Makes a directory that only the become user can enter.
    pub fn temp_dir(&self) -> Result<String> {
        let places = self.settings().temp_places();
        let path = if self.has_agent()? {
            self.call(&Request::MakeTemp(places), path_of)?
        } else {
            let attempt = |parent: &str| {
                let parent =
                    parent.strip_prefix("~/").map_or_else(|| quote(parent).into(), |rest| format!("~/{}", quote(rest)));
                format!("{{ mkdir -p {parent} && mktemp -d {parent}/churten-XXXXXXXX; }}")
            };
            let script = format!("umask 077; {}", places.iter().map(attempt).collect::<Vec<_>>().join(" || "));
            let output = self.raw(&Raw { is_binary: true, ..Raw::new(&script) })?;
            let output = succeeded(output, || "Cannot make a temporary directory".into())?;
            churten_value::bytes::decode(output.stdout.trim_ascii()).into_owned()
        };
        lock(&self.temp_dirs).push(path.clone());
        Ok(path)
    }

    /// Whether an agent runs on the host. Finding out may take a login.
    pub fn has_agent(&self) -> Result<bool> {
        match self.open() {
            Err(Error::NoAgent(_)) => Ok(false),
            opened => opened.map(|()| true),
        }
    }

    /// Nobody waits for the agent's answer: what it has not removed, it removes when it ends.
    pub(crate) fn remove_temp_dirs(&self) {
        let directories = std::mem::take(&mut *lock(&self.temp_dirs));
        for directory in directories.into_iter().filter(|_| !self.settings().keep_remote_files) {
            match self.agent_in_use() {
                Some(agent) => {
                    drop(self.begin(&agent, &Request::RemoveTemp(directory)).map(|exchange| exchange.detach()))
                }
                None if self.has_agent() != Ok(false) => {}
                None => {
                    drop(self.raw(&Raw { is_binary: true, ..Raw::new(&format!("rm -rf -- {}", quote(&directory))) }))
                }
            }
        }
    }

    fn upload(&self, content: &mut dyn Read, destination: Destination, mode: u32) -> Result<String> {
        let agent = self.agent()?;
        let mut exchange = self.begin(&agent, &Request::Put(Put { destination, mode }))?;
        for sent in 0.. {
            if sent >= UPLOAD_WINDOW {
                let frame = exchange.next()?;
                if frame.kind != Kind::Ack {
                    // Only a failure can come this early.
                    return self.accept(&exchange, frame, |_| None);
                }
            }
            let mut chunk = Vec::with_capacity(CHUNK_SIZE);
            content.take(CHUNK_SIZE as u64).read_to_end(&mut chunk).map_err(|error| local_failure("read", &error))?;
            let is_end = chunk.is_empty();
            exchange.send_data(chunk)?;
            if is_end {
                break;
            }
        }
        self.finish(&mut exchange, |frame| if frame.kind == Kind::Ack { Ok(()) } else { Err(unexpected()) }, path_of)
    }

    /// A terminal cannot signal the end of input, so the shell is told the size, which spooling finds out.
    fn put_through_shell(&self, content: &mut dyn Read, path: &str, mode: u32) -> Result<()> {
        let mut spool = || {
            let mut file = tempfile::tempfile()?;
            let size = io::copy(content, &mut file)?;
            io::Seek::rewind(&mut file).map(|()| (file, size))
        };
        let (mut file, size) = spool().map_err(|error| local_failure("read", &error))?;
        let target = quote(path);
        let script = format!(
            "{{ [ -e {target} ] || (umask 077 && : > {target} && chmod {mode:o} {target}); }} && cat > {target}"
        );
        let output = self.run_for_bytes(&script, Some(size), &mut file, &mut io::sink())?;
        succeeded(output, || format!("Cannot write {path}")).map(drop)
    }
}

fn path_of(reply: Reply) -> Option<String> {
    if let Reply::Path(path) = reply { Some(path) } else { None }
}

fn local_failure(verb: &str, error: &io::Error) -> Error {
    Error::Failed(format!("Cannot {verb} the file on the controller: {error}"))
}

fn succeeded(output: Output, what: impl FnOnce() -> String) -> Result<Output> {
    match output.code {
        0 => Ok(output),
        _ => Err(Error::Failed(format!("{}: {}", what(), String::from_utf8_lossy(output.stderr.trim_ascii())))),
    }
}
