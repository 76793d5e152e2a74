//! The side that holds the project, and answers one request at a time.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use churten_check::{Analysis, Workspace};
use churten_source::{Diagnostic, Result, secrets};
use lsp_server::{ErrorCode, Message, Request, Response};
use serde_json::Value;

use crate::cursor::Cursor;
use crate::document::{Document, path_of};
use crate::hover::{self, Page};
use crate::{completion, diagnostics, navigation};

#[rustfmt::skip]
const METHODS: [&str; 6] = [
    diagnostics::METHOD, "textDocument/codeAction", "textDocument/completion", "textDocument/definition",
    "textDocument/hover", "textDocument/references",
];

struct Worker {
    workspace: Workspace,
    manual: Vec<Page>,
    texts: HashMap<PathBuf, String>,
    /// Those that no edit has outdated.
    analyses: HashMap<PathBuf, Analysis>,
}

/// Answers the server until that closes standard input. If the project could not be opened, each answer says why.
pub fn work(workspace: Result<Workspace>, manual: Vec<Page>) -> Result<()> {
    let broken = |cause: io::Error| Diagnostic::error(format!("the exchange with the server broke off: {cause}"));
    let mut worker =
        workspace.map(|workspace| Worker { workspace, manual, texts: HashMap::new(), analyses: HashMap::new() });
    while let Some(Message::Request(request)) = Message::read(&mut io::stdin().lock()).map_err(broken)? {
        let Request { id, method, params } = request;
        let response = match &mut worker {
            _ if !METHODS.contains(&method.as_str()) => {
                Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("churten does not offer {method}"))
            }
            Ok(worker) => {
                worker.update(&params["changed"]);
                Response::new_ok(id, worker.answer(&method, &params["asked"]))
            }
            Err(error) => Response::new_err(id, ErrorCode::RequestFailed as i32, secrets::mask(&error.message).into()),
        };
        Message::Response(response).write(&mut io::stdout().lock()).map_err(broken)?;
    }
    Ok(())
}

impl Worker {
    fn update(&mut self, changed: &Value) {
        for (uri, text) in changed.as_object().into_iter().flatten() {
            if let Some((path, text)) = path_of(uri).zip(text.as_str()) {
                self.workspace.set_text(&path, text);
                self.texts.insert(path, text.to_owned());
                self.analyses.clear();
            }
        }
    }

    fn answer(&mut self, method: &str, params: &Value) -> Option<Value> {
        let uri = params["textDocument"]["uri"].as_str()?;
        let path = path_of(uri)?;
        let (workspace, analyses) = (&self.workspace, &mut self.analyses);
        let document = Document { path: &path, text: self.texts.get(&path)? };
        let analyse = || workspace.analyse(&path, document.text);
        let analysis = analyses.entry(path.clone());
        let cursor = || Some(Cursor::at(document, document.offset(&params["position"])?));
        match method {
            diagnostics::METHOD => Some(diagnostics::of(document, analysis.or_insert_with(analyse))),
            "textDocument/codeAction" => {
                diagnostics::fixes(document, uri, analysis.or_insert_with(analyse), &params["range"])
            }
            "textDocument/completion" => Some(completion::at(workspace, &self.manual, &cursor()?)),
            "textDocument/definition" => Some(navigation::definitions(workspace, &cursor()?).into()),
            "textDocument/hover" => hover::at(workspace, &self.manual, analysis.or_insert_with(analyse), &cursor()?),
            "textDocument/references" => {
                let with_definitions = params["context"]["includeDeclaration"] != false;
                Some(navigation::references(workspace, &cursor()?, with_definitions).into())
            }
            _ => None,
        }
    }
}
