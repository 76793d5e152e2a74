//! The `AES256` cipher: PBKDF2-SHA256 for the keys, AES in counter mode, and an HMAC over the ciphertext.

use aes::cipher::{KeyIvInit, StreamCipher};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

const ROUNDS: u32 = 10_000;
const BLOCK: usize = 16;

/// The three parts of a vault's body.
pub struct Sealed {
    pub salt: Vec<u8>,
    pub mac: Vec<u8>,
    pub ciphertext: Vec<u8>,
}

#[derive(Default)]
struct Keys {
    cipher: [u8; 32],
    mac: [u8; 32],
    counter: [u8; BLOCK],
}

impl Keys {
    fn derive(password: &[u8], salt: &[u8]) -> Self {
        let derived = pbkdf2::pbkdf2_hmac_array::<Sha256, 80>(password, salt, ROUNDS);
        let mut keys = Self::default();
        keys.cipher.copy_from_slice(&derived[..32]);
        keys.mac.copy_from_slice(&derived[32..64]);
        keys.counter.copy_from_slice(&derived[64..]);
        keys
    }

    fn apply(&self, data: &mut [u8]) {
        ctr::Ctr128BE::<aes::Aes256>::new(&self.cipher.into(), &self.counter.into()).apply_keystream(data);
    }

    fn mac_of(&self, ciphertext: &[u8]) -> Hmac<Sha256> {
        // HMAC pads a short key with zeros to its block size, so this is the same key.
        let mut key = [0; 64];
        key[..32].copy_from_slice(&self.mac);
        Hmac::<Sha256>::new(&key.into()).chain_update(ciphertext)
    }
}

impl Sealed {
    pub fn seal(plaintext: &[u8], password: &[u8], salt: Vec<u8>) -> Self {
        let keys = Keys::derive(password, &salt);
        // Counter mode needs no padding, but the format has it (PKCS #7).
        let padding = BLOCK - plaintext.len() % BLOCK;
        let mut ciphertext = plaintext.to_vec();
        ciphertext.resize(plaintext.len() + padding, padding as u8);
        keys.apply(&mut ciphertext);
        let mac = keys.mac_of(&ciphertext).finalize().into_bytes().to_vec();
        Self { salt, mac, ciphertext }
    }

    /// The plaintext, unless the password is wrong or the data was altered.
    pub fn open(&self, password: &[u8]) -> Option<Vec<u8>> {
        let keys = Keys::derive(password, &self.salt);
        keys.mac_of(&self.ciphertext).verify_slice(&self.mac).ok()?;
        let mut plaintext = self.ciphertext.clone();
        keys.apply(&mut plaintext);
        let padding = usize::from(*plaintext.last()?);
        plaintext.truncate(plaintext.len().checked_sub(padding).filter(|_| (1..=BLOCK).contains(&padding))?);
        Some(plaintext)
    }
}
