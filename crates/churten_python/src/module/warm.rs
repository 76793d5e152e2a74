//! Hands work to the warm Python on a host, with the code that it turns out to lack.

use churten_protocol::Output;
use churten_protocol::python::{Reply, Request};
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Value, json, map};

use super::tree::Tree;
use super::{Run, diagnose};

pub struct WarmCall<'a> {
    pub interpreter: &'a str,
    pub core: &'a Tree,
    /// `core` again, for work that is not a Python module.
    pub tree: &'a Tree,
    /// What the server's `child` module reads.
    pub details: Map,
    pub parameters: &'a str,
}

impl Run<'_> {
    pub(super) fn run_warm(&self, work: &WarmCall) -> Result<Output> {
        let mut to_send: &[&Tree] = &[];
        let both = [work.core, work.tree];
        loop {
            let lacking =
                match self.python.direct.call(self.task.connection, self.request(work, to_send)).map_err(diagnose)? {
                    Reply::Done { output, .. } => return Ok(output),
                    Reply::LacksCore => &both[..],
                    Reply::LacksTree => &both[1..],
                };
            if lacking.len() <= to_send.len() {
                return Err(Diagnostic::error("the host loses the module's code as soon as it is stored")
                    .help("look for what empties /var/tmp/churten-python-* on the host"));
            }
            to_send = lacking;
        }
    }

    pub(super) fn request(&self, work: &WarmCall, trees: &[&Tree]) -> Request {
        let listings = trees.iter().map(|tree| {
            let sizes = tree.files.iter().map(|(path, content)| vec![Value::from(path), content.len().into()]);
            vec![Value::from(&tree.name), sizes.collect()]
        });
        let mut header = map! {
            "core" => &work.core.name, "tree" => &work.tree.name, "files" => listings.collect::<Value>(),
        };
        header.update(&work.details);
        Request {
            interpreter: work.interpreter.to_owned(),
            environment: self.task.environment.to_vec(),
            header: json::to_string(&header.into(), &json::Style::default()),
            parameters: work.parameters.to_owned(),
            files: trees.iter().flat_map(|tree| tree.files.values()).flatten().copied().collect(),
        }
    }
}
