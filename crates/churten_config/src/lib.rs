//! Settings: `ansible.cfg`, the environment, flags, keywords and variables, read through one kind of declaration.
//!
//! [`Config`] holds the base settings as typed fields, resolved once. A plugin declares its own options with
//! [`settings!`], in its own file, and resolves them against the same `Config` and the [`Overrides`] of a task.

pub mod base;
mod config;
mod convert;
mod declare;
mod file;
mod paths;
mod resolve;
mod setting;

pub use base::{DuplicateKey, Gathering, GroupCharacters, HashBehaviour, Reaction, VarsRoot, VarsStage};
#[doc(hidden)]
pub use churten_source::Result;
#[doc(hidden)]
pub use churten_value::Value;
pub use config::{Config, Environment};
pub use convert::unquote;
pub use file::ConfigFile;

pub use resolve::{Origin, Overrides, Resolved};
pub use setting::{FromSetting, Kind, Setting};

/// The release of ansible-core whose behaviour churten follows.
pub const ANSIBLE_VERSION: &str = "2.22.0";
