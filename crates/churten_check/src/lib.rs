//! Finds mistakes in playbooks before they run.
//!
//! Each play is walked as the engine would walk it, with the engine's own precedence, signatures and declarations,
//! but with what can be known of a value in place of the value. What cannot be known is no finding. This crate
//! connects to nothing, and runs no lookup, plugin or module.

mod files;
mod finding;
pub mod fix;
mod formats;
mod infer;
pub mod inventory;
mod modules;
mod plugins;
mod project;
mod python;
mod read_ahead;
mod rules;
mod selection;
mod session;
mod slips;
mod trials;
mod walk;

use std::sync::Arc;

use churten_inventory::Inventory;
use churten_loader::Loader;
use churten_source::{Result, notices};
use churten_value::Map;

pub use finding::Finding;
pub use formats::Format;
pub use modules::Builtin;
pub use project::Project;
pub use python::PythonSupport;
pub use rules::{RULES, Rule};
pub use selection::Selection;

/// What a check is given beside the project's files.
pub struct Inputs {
    pub loader: Arc<Loader>,
    /// The declaration for a short name. It is given, so that this crate links no code that runs a task.
    pub builtins: fn(&str) -> Option<Builtin>,
    pub python: PythonSupport,
    /// Without one, any variable may be defined there.
    pub inventory: Option<Inventory>,
    pub extra_vars: Map,
    pub selection: Selection,
}

#[derive(Debug)]
pub struct Outcome {
    /// In the order of files and lines.
    pub findings: Vec<Finding>,
    /// What could not be looked into, such as a collection that is not installed.
    pub gaps: Vec<String>,
    /// How many different tasks were checked.
    pub tasks: usize,
}

pub fn check(project: &Project, inputs: Inputs) -> Result<Outcome> {
    inputs.selection.validate()?;
    let session =
        session::Session::new(inputs.loader, inputs.builtins, inputs.python, inputs.inventory, inputs.extra_vars);
    // The warnings that loading raises are for a run.
    notices::capture(|| read_ahead::around(&session, project, || walk::project(&session, project)));
    let mut outcome = session.finish();
    outcome.findings.retain(|finding| inputs.selection.keeps(finding) && project.answers_for(finding));
    Ok(outcome)
}
