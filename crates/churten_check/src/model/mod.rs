//! What the checker knows: the project's files, types, values and their origins.

pub(crate) mod files;
pub(crate) mod finding;
pub(crate) mod focus;
pub(crate) mod gaps;
pub(crate) mod guard;
pub(crate) mod implied;
pub(crate) mod inferred;
pub(crate) mod inputs;
pub mod inventory;
pub(crate) mod mentions;
pub(crate) mod modules;
pub(crate) mod names;
pub(crate) mod operand;
pub(crate) mod origin;
pub(crate) mod place;
pub(crate) mod project;
pub(crate) mod python_use;
pub(crate) mod recovery;
pub(crate) mod requirements;
pub(crate) mod session;
pub(crate) mod state;
pub(crate) mod trials;
pub(crate) mod types;
pub(crate) mod typos;
pub(crate) mod wildcard;
pub(crate) mod words;
