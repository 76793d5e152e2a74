//! Each kind of plugin, behind the trait through which the rest of churten uses that kind.

mod action;
mod cache;
mod callback;
mod inventory;
mod run_view;
mod stand_ins;
mod subjects;
mod task;
mod templating;
mod variables;

pub use action::{ActionTask, ModuleRequest, has_python_action};
pub use cache::PluginCache;
pub use callback::Callbacks;
pub use inventory::VarsPlugins;
pub use run_view::RunView;
pub use task::effective_keywords;
pub use templating::Catalogue;
