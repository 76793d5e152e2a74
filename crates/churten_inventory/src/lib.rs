//! Hosts, groups and their variables; the patterns that select hosts; and the sources that all of it is read from.
//!
//! [`Sources::load`] gives an [`Inventory`]. Whatever is derived from it (a group's members, a host's groups in
//! order of precedence, the `groups` variable) is worked out when first asked for and kept until a change touches it.
//! This crate knows nothing of plays, and evaluates no template itself.

mod address;
mod dynamic;
mod edit;
mod group;
mod host;
mod inventory;
mod pattern;
mod range;
mod sources;
mod vars_directory;

pub use address::Address;
pub use dynamic::Change;
pub use group::{Group, GroupId};
pub use host::{Host, HostId, is_localhost};
pub use inventory::Inventory;
pub use pattern::{Order, split_patterns};
pub use sources::{Entity, ForeignPlugins, Sources, Templating};
pub use vars_directory::{Validity, VarsDirectory};
