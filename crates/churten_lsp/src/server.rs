//! The side that speaks to the editor.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use churten_source::{Diagnostic, Result};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::diagnostics;
use crate::document::path_of;
use crate::supervisor::Supervisor;

/// The protocol's number for "each change sends the whole text".
const FULL_SYNC: u8 = 1;
const ERROR_MESSAGE: u8 = 1;
/// How long typing must pause before the other open documents are checked, which would hold up the next key.
const PAUSE: Duration = Duration::from_millis(700);

struct Server {
    connection: Connection,
    supervisor: Supervisor,
    /// The text of each open document, by URI.
    documents: BTreeMap<String, String>,
    versions: BTreeMap<String, Value>,
    /// The documents whose findings are out of date, the most urgent last.
    stale: Vec<String>,
    /// The document that has been edited since the others were checked.
    edited: Option<String>,
    /// The trouble that the user has been told of, so that each key does not repeat it.
    last_trouble: Option<String>,
}

/// Serves one editor, and gives the exit code. `worker` are the arguments with which this program calls `work`.
pub fn serve(worker: &'static [&'static str]) -> Result<u8> {
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start().map_err(broken)?;
    let supervisor = Supervisor::new(worker, root_of(&client));
    let about = json!({"name": "churten", "version": env!("CARGO_PKG_VERSION")});
    connection.initialize_finish(id, json!({"capabilities": capabilities(), "serverInfo": about})).map_err(broken)?;
    let (documents, versions) = (BTreeMap::new(), BTreeMap::new());
    let mut server =
        Server { connection, supervisor, documents, versions, stale: Vec::new(), edited: None, last_trouble: None };
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        server.watch_files()?;
    }
    let was_shut_down = server.run()?;
    drop(server);
    threads.join().map_err(broken)?;
    Ok(u8::from(!was_shut_down))
}

fn broken(cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("the exchange with the editor broke off: {cause}"))
        .help("an editor starts `churten lsp`; at a terminal, use `churten check`")
}

fn root_of(client: &Value) -> PathBuf {
    let uri = client["workspaceFolders"][0]["uri"].as_str().or(client["rootUri"].as_str());
    uri.and_then(path_of).filter(|root| root.is_dir()).unwrap_or_else(|| ".".into())
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": FULL_SYNC, "save": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "completionProvider": {"triggerCharacters": [".", "|"]},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    })
}

impl Server {
    /// Documents are checked only while no message waits, so a burst of keys costs one check. Says whether the editor
    /// has asked for the end.
    fn run(&mut self) -> Result<bool> {
        loop {
            if self.connection.receiver.is_empty()
                && let Some(uri) = self.stale.pop()
            {
                self.check(&uri)?;
                continue;
            }
            let wait = if self.edited.is_some() { PAUSE } else { Duration::MAX };
            match self.connection.receiver.recv_timeout(wait) {
                Ok(Message::Request(request)) => {
                    if self.connection.handle_shutdown(&request).map_err(broken)? {
                        return Ok(true);
                    }
                    let response = self.ask(request);
                    self.send(response)?;
                }
                Ok(Message::Notification(notification)) => self.take_note(&notification)?,
                Ok(Message::Response(_)) => {}
                Err(cause) if cause.is_timeout() => {
                    let edited = self.edited.take();
                    self.stale = self.documents.keys().filter(|uri| Some(*uri) != edited.as_ref()).cloned().collect();
                }
                Err(_) => return Ok(false),
            }
        }
    }

    fn send(&self, message: impl Into<Message>) -> Result<()> {
        self.connection.sender.send(message.into()).map_err(broken)
    }

    fn ask(&mut self, request: Request) -> Response {
        let id = request.id.clone();
        let failed = |cause: std::io::Error| Response::new_err(id, ErrorCode::RequestFailed as i32, cause.to_string());
        self.supervisor.ask(&self.documents, request).unwrap_or_else(failed)
    }

    fn watch_files(&self) -> Result<()> {
        let watchers = json!([{"globPattern": "**/*.{yml,yaml,j2,cfg,ini,py}"}]);
        let method = "workspace/didChangeWatchedFiles";
        let registration = json!({"id": "files", "method": method, "registerOptions": {"watchers": watchers}});
        self.send(Request::new(0.into(), "client/registerCapability".into(), json!({"registrations": [registration]})))
    }

    fn take_note(&mut self, Notification { method, params }: &Notification) -> Result<()> {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str().unwrap_or_default();
        match method.as_str() {
            "textDocument/didOpen" => self.set_text(uri, &document["version"], &document["text"]),
            "textDocument/didChange" => {
                if let Some(change) = params["contentChanges"].as_array().and_then(|changes| changes.last()) {
                    self.set_text(uri, &document["version"], &change["text"]);
                    self.edited = Some(uri.to_owned());
                }
            }
            "textDocument/didClose" => {
                self.versions.remove(uri);
                self.stale.retain(|other| other != uri);
                let on_disk = path_of(uri).and_then(|path| std::fs::read_to_string(path).ok());
                if self.documents.remove(uri) != on_disk {
                    self.read_again();
                }
                self.publish(uri, json!([]))?;
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.read_again(),
            _ => {}
        }
        Ok(())
    }

    fn set_text(&mut self, uri: &str, version: &Value, text: &Value) {
        let Some(text) = text.as_str() else { return };
        self.documents.insert(uri.to_owned(), text.to_owned());
        self.versions.insert(uri.to_owned(), version.clone());
        self.stale.retain(|other| other != uri);
        self.stale.push(uri.to_owned());
    }

    fn read_again(&mut self) {
        self.supervisor.read_again();
        self.stale = self.documents.keys().cloned().collect();
    }

    fn check(&mut self, uri: &str) -> Result<()> {
        match self.ask(diagnostics::request(uri)).response_result {
            Ok(found) => {
                self.last_trouble = None;
                self.publish(uri, if found.is_array() { found } else { json!([]) })
            }
            Err(error) if self.last_trouble.as_ref() == Some(&error.message) => Ok(()),
            Err(error) => {
                let message = format!("churten cannot check this project: {}", error.message);
                self.last_trouble = Some(error.message);
                self.send(Notification::new(
                    "window/showMessage".into(),
                    json!({"type": ERROR_MESSAGE, "message": message}),
                ))
            }
        }
    }

    fn publish(&self, uri: &str, diagnostics: Value) -> Result<()> {
        let mut params = json!({"uri": uri, "diagnostics": diagnostics});
        if let Some(version) = self.versions.get(uri) {
            params["version"] = version.clone();
        }
        self.send(Notification::new("textDocument/publishDiagnostics".into(), params))
    }
}
