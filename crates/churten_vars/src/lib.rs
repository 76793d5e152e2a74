//! Variable precedence, as layers that hosts and tasks share.
//!
//! [`Variables`] holds what lasts for a run: the inventory, extra variables, and each host's facts. A [`Site`] is a
//! place in a playbook, and gives the [`HostScope`] in which one host's templates are rendered there. No map is ever
//! merged for a host or a task: a name is looked for in each layer, from the strongest down. This crate runs nothing.

pub mod cache;
mod connection;
mod directories;
mod facts;
mod hostvars;
mod inclusions;
mod layer;
mod play;
mod reserved;
mod scope;
mod site;
mod store;

pub use connection::{ADDRESS, is_connection_variable};
pub use facts::Facts;
pub use layer::{Definition, Level};
pub use play::PlayVars;
pub use reserved::warn_if_reserved;
pub use scope::HostScope;
pub use site::{Render, Site};
pub use store::{Outside, Variables};
