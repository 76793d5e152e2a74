//! What every module stands on.

pub mod audit;
pub mod cancel;
pub mod change;
pub mod context;
mod environment;
pub mod forecast;
mod locale;
pub mod module;
mod path_info;
pub mod processes;
pub mod program;
mod pump;
pub mod success;
pub mod terminal;
pub mod transactions;
