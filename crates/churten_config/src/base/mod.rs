//! The base settings, a topic to a file.

mod connection;
mod inventory;
mod modules;
mod output;
mod own;
mod paths;
mod run;
mod tools;
mod unused;
mod variables;
mod vault;

pub use connection::{Connection, Privilege};
pub use inventory::{GroupCharacters, Inventory};
pub use modules::Modules;
pub use output::{Colors, Output};
pub use own::Own;
pub use paths::Paths;
pub use run::{Gathering, Run};
pub use tools::Tools;
pub use unused::{Needless, Unsupported};
pub use variables::{DuplicateKey, FactCache, HashBehaviour, Variables, VarsRoot, VarsStage};
pub use vault::Vault;

use crate::{Setting, choices};

/// Every base setting.
pub fn all() -> impl Iterator<Item = &'static Setting> {
    [
        Run::DECLARED,
        Modules::DECLARED,
        Connection::DECLARED,
        Privilege::DECLARED,
        Variables::DECLARED,
        FactCache::DECLARED,
        Inventory::DECLARED,
        Vault::DECLARED,
        Output::DECLARED,
        Colors::DECLARED,
        Paths::DECLARED,
        Tools::DECLARED,
        Own::DECLARED,
        Needless::DECLARED,
        Unsupported::DECLARED,
    ]
    .into_iter()
    .flatten()
}

choices! {
    /// What something suspect leads to.
    pub enum Reaction {
        Error = "error",
        Warning = "warning",
        Ignore = "ignore",
    }
}
