//! Vault values, which stay encrypted until something reads them.

use std::sync::OnceLock;

use churten_source::{Diagnostic, Result, Span, secrets};

use crate::Text;

type Decrypter = Box<dyn Fn(&str) -> Result<Vec<u8>> + Send + Sync>;

static DECRYPTER: OnceLock<Decrypter> = OnceLock::new();

/// Installs the function that turns vault text into plain bytes. Only the first call counts.
pub fn set_decrypter(decrypter: impl Fn(&str) -> Result<Vec<u8>> + Send + Sync + 'static) {
    DECRYPTER.get_or_init(|| Box::new(decrypter));
}

/// A `!vault` string.
pub struct Encrypted {
    ciphertext: Text,
    plaintext: OnceLock<Text>,
    is_fresh: bool,
}

impl Encrypted {
    /// The plain text will have the trust and origin of `ciphertext`.
    pub fn new(ciphertext: Text) -> Self {
        Self { ciphertext, plaintext: OnceLock::new(), is_fresh: false }
    }

    /// A value that was just encrypted, so that reading it needs no password.
    pub fn with_plaintext(ciphertext: Text, plaintext: Text) -> Self {
        Self { ciphertext, plaintext: plaintext.into(), is_fresh: true }
    }

    /// Whether it was encrypted in this run, which is done in order to write it out encrypted.
    pub fn is_fresh(&self) -> bool {
        self.is_fresh
    }

    pub fn ciphertext(&self) -> &Text {
        &self.ciphertext
    }

    pub fn span(&self) -> Option<Span> {
        self.ciphertext.span()
    }

    /// The plain text, which is a secret from then on.
    pub fn decrypt(&self) -> Result<Text> {
        if let Some(plaintext) = self.plaintext.get() {
            return Ok(plaintext.clone());
        }
        let decrypter = DECRYPTER.get().ok_or_else(|| {
            // Upstream's `ansible-vault` target matches on these words.
            Diagnostic::error("Attempting to decrypt but no vault secrets found")
                .help("give the password with --ask-vault-pass, --vault-password-file or --vault-id")
                .at(self.span())
        })?;
        let bytes = decrypter(&self.ciphertext).map_err(|error| error.at(self.span()))?;
        let plaintext = self.ciphertext.derive(Text::from_bytes(&bytes));
        secrets::register(&plaintext);
        Ok(self.plaintext.get_or_init(|| plaintext).clone())
    }
}
