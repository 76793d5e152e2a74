//! The vault.

use std::path::PathBuf;

use crate::settings;

settings! {
    /// Passwords for encrypted files and values.
    pub struct Vault {
        /// A file or program that gives the vault password.
        password_file: Option<PathBuf> = "DEFAULT_VAULT_PASSWORD_FILE", env("ANSIBLE_VAULT_PASSWORD_FILE"),
            ini("defaults.vault_password_file");
        /// Whether to ask for the vault password.
        ask_password: bool = "DEFAULT_ASK_VAULT_PASS", default("false"), env("ANSIBLE_ASK_VAULT_PASS"),
            ini("defaults.ask_vault_pass");
        /// The vault id of passwords that are given without one.
        identity: String = "DEFAULT_VAULT_IDENTITY", default("default"), env("ANSIBLE_VAULT_IDENTITY"),
            ini("defaults.vault_identity");
        /// Vault ids, as for `--vault-id`, that every command uses.
        identity_list: Vec<String> = "DEFAULT_VAULT_IDENTITY_LIST", default(""), env("ANSIBLE_VAULT_IDENTITY_LIST"),
            ini("defaults.vault_identity_list");
        /// The vault id to encrypt with when there are several.
        encrypt_identity: Option<String> = "DEFAULT_VAULT_ENCRYPT_IDENTITY", env("ANSIBLE_VAULT_ENCRYPT_IDENTITY"),
            ini("defaults.vault_encrypt_identity");
        /// Whether only the password with the matching vault id is tried.
        id_match: bool = "DEFAULT_VAULT_ID_MATCH", default("false"), env("ANSIBLE_VAULT_ID_MATCH"),
            ini("defaults.vault_id_match");
        /// A fixed salt for encryption, instead of a random one.
        encrypt_salt: Option<String> = "VAULT_ENCRYPT_SALT", env("ANSIBLE_VAULT_ENCRYPT_SALT"),
            ini("defaults.vault_encrypt_salt");
        /// The editor for `vault create` and `vault edit`.
        editor: String = "EDITOR", default("vi"), env("ANSIBLE_EDITOR", "EDITOR"), ini("defaults.editor");
        /// Files or programs that list text to mask in all output.
        secrets_files: Vec<PathBuf> = "_SECRETS_INPUT_FILES", kind(PathList), env("_ANSIBLE_SECRETS_INPUT_FILES");
    }
}
