//! Each kind of plugin, behind the trait through which the rest of churten uses that kind.

mod action;
mod cache;
mod callback;
mod inventory;
mod subjects;
mod task;
mod templating;
mod variables;

pub use action::{ActionTask, ModuleRequest};
pub use cache::PluginCache;
pub use callback::Callbacks;
pub use inventory::KnownVars;
pub use templating::Catalogue;
