//! Finds mistakes in playbooks before they run.
//!
//! Each play is walked as the engine would walk it, with the engine's own precedence, signatures and declarations,
//! but with what can be known of a value in place of the value. What cannot be known is no finding. This crate
//! connects to nothing, and runs no lookup, plugin or module.
//!
//! There are four layers, and each uses only those before it: `model` is what is known, `rules` judges and words the
//! findings, `infer` evaluates templates, and `walk` goes through plays. `analysis` and `workspace` drive them, for the
//! command and for an editor.

mod analysis;
mod infer;
mod model;
mod output;
mod rules;
mod walk;
mod workspace;

pub use analysis::{Checked, check};
pub use model::finding::Finding;
pub use model::focus::Observation;
pub use model::inputs::{CoreVersion, Inputs};
pub use model::inventory;
pub use model::modules::builtin::Builtin;
pub use model::project::{Project, role_holding};
pub use model::python_use::PythonSupport;
pub use output::formats::Format;
pub use output::selection::Selection;
pub use output::{baseline, fix};
pub use rules::rule::Rule;
pub use rules::{RULES, rule_named};
pub use workspace::{Analysis, Occurrence, Workspace};
