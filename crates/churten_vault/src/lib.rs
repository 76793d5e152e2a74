//! Ansible's vault: the format (1.1 and 1.2), and the passwords that open it.
//!
//! This crate does not know what the encrypted files mean. A command builds a [`Keyring`] from its options and
//! [installs](Keyring::install) it. From then on `!vault` values can be read, and so can files, through [`decrypt`].

mod cipher;
pub mod editor;
mod envelope;
mod keyring;
mod password;
pub mod prompt;
pub mod replacement;

use churten_source::Result;

pub use envelope::{encrypt, is_encrypted, is_encrypted_file, vault_id_of};
pub use keyring::{Keyring, Options, Purpose, Secret};
pub use password::is_script;

/// Decrypts with the installed keyring.
pub fn decrypt(vault_text: &[u8]) -> Result<Vec<u8>> {
    Ok(Keyring::installed().decrypt(vault_text)?.0)
}
