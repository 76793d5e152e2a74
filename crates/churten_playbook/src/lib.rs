//! Plays, roles, blocks and tasks as an immutable tree, and the [`Parser`] that builds it.
//!
//! Values stay as they are written, templates and all. Inheritance is settled here: static imports are expanded, and
//! a [`Task`] carries every keyword and variable that reaches it, so nothing later needs its parents. This crate knows
//! no hosts and runs nothing.

mod keywords;
mod module_defaults;
mod parse;
mod play;
mod role;
pub mod split;
mod step;
mod strategy;
mod tags;
mod task;

pub use keywords::{Keyword, Keywords};
pub use module_defaults::ModuleDefault;
pub use parse::{ImportSite, Included, Memory, Parser, StaticTemplar, check_variable_name};
pub use play::{Play, Playbook, VarsPrompt};
pub use role::{Role, RoleKey, RoleScope};
pub use step::{Block, HandlerGroup, Step, all_tasks};
pub use strategy::Strategy;
pub use tags::TagFilter;
pub use task::{
    Action, Include, Loop, LoopControl, Meta, ModuleCall, RAW_PARAMS, Register, Task, TaskId, builtin_name,
};
