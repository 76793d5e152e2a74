//! Walking a project as the engine would: playbooks, plays, steps and tasks.

mod arguments;
mod builtins;
mod carried;
mod contract;
mod data_as_switch;
mod definitions;
mod effects;
mod groups;
mod handlers;
mod hosts;
mod includes;
pub(crate) mod inventory_files;
mod keywords;
mod loading;
mod loops;
mod module;
mod outcome;
mod play;
pub(crate) mod playbooks;
mod role_arguments;
mod run;
mod steps;
mod task;
mod visits;
mod walker;
