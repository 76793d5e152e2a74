//! Password hashes in the form of `/etc/shadow`, as ansible-core makes them with libxcrypt.

use md5::{Digest, Md5};

use crate::entropy;

const ALPHABET: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const SHA_IMPLIED_ROUNDS: u32 = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Md5,
    Bcrypt,
    Sha256,
    Sha512,
    Yescrypt,
}

/// What a caller may choose. Each has a default.
#[derive(Default)]
pub struct Settings<'a> {
    pub salt: Option<&'a str>,
    pub salt_size: Option<usize>,
    pub rounds: Option<u32>,
    /// The variant of bcrypt, such as `2y`.
    pub ident: Option<&'a str>,
}

impl Scheme {
    /// By passlib's name for it.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "md5_crypt" => Some(Self::Md5),
            "bcrypt" => Some(Self::Bcrypt),
            "sha256_crypt" => Some(Self::Sha256),
            "sha512_crypt" => Some(Self::Sha512),
            "yescrypt" => Some(Self::Yescrypt),
            _ => None,
        }
    }

    pub fn random_salt(self) -> String {
        (0..self.salt_size()).map(|_| char::from(ALPHABET[entropy::below(ALPHABET.len())])).collect()
    }

    pub fn hash(self, password: &[u8], settings: &Settings) -> Result<String, String> {
        if password.contains(&0) {
            return Err("a password cannot contain a NUL character".into());
        }
        let seed = self.salt_seed(settings)?;
        let ident = settings.ident.filter(|ident| !ident.is_empty()).unwrap_or(self.ident());
        if self != Self::Bcrypt && ident != self.ident() {
            return Err(format!("the ident '{ident}' does not belong to this algorithm, which has '{}'", self.ident()));
        }
        let rounds = settings.rounds.filter(|rounds| *rounds != 0);
        match self {
            Self::Md5 if rounds.is_some() => Err("md5_crypt has a fixed number of rounds".into()),
            Self::Md5 => Ok(md5_crypt(password, &text_salt(&seed)?)),
            Self::Bcrypt => bcrypt(password, &seed, ident, rounds.unwrap_or(12)),
            Self::Sha256 => self.sha_crypt(password, &text_salt(&seed)?, rounds.unwrap_or(535_000)),
            Self::Sha512 => self.sha_crypt(password, &text_salt(&seed)?, rounds.unwrap_or(656_000)),
            Self::Yescrypt => yescrypt(password, &seed, rounds.unwrap_or(5)),
        }
    }

    pub fn ident(self) -> &'static str {
        match self {
            Self::Md5 => "1",
            Self::Bcrypt => "2b",
            Self::Sha256 => "5",
            Self::Sha512 => "6",
            Self::Yescrypt => "y",
        }
    }

    fn salt_size(self) -> usize {
        match self {
            Self::Md5 => 8,
            Self::Bcrypt => 22,
            Self::Sha256 | Self::Sha512 | Self::Yescrypt => 16,
        }
    }

    /// A given salt does not appear in the hash as it is. It takes the place of the random bytes that are encoded.
    fn salt_seed(self, settings: &Settings) -> Result<Vec<u8>, String> {
        let size = settings.salt_size.filter(|size| *size != 0).unwrap_or(self.salt_size());
        self.check_salt_size(size)?;
        let Some(salt) = settings.salt.filter(|salt| !salt.is_empty()) else {
            return Ok(entropy::bytes(size));
        };
        if !salt.bytes().all(|byte| ALPHABET.contains(&byte)) {
            return Err("invalid characters in salt".into());
        }
        self.check_salt_size(salt.len())?;
        Ok(salt.into())
    }

    fn check_salt_size(self, size: usize) -> Result<(), String> {
        let expected = self.salt_size();
        match self {
            Self::Bcrypt | Self::Yescrypt if size != expected => {
                Err(format!("invalid salt size supplied ({size}), expected {expected}"))
            }
            _ if size > expected => Err(format!("invalid salt size supplied ({size}), expected at most {expected}")),
            _ => Ok(()),
        }
    }

    fn sha_crypt(self, password: &[u8], salt: &str, rounds: u32) -> Result<String, String> {
        let rounds = rounds.clamp(1000, 999_999_999);
        let params = sha_crypt::Params::new(rounds).map_err(|error| error.to_string())?;
        let digest = if self == Self::Sha256 {
            let digest = sha_crypt::sha256_crypt(password, salt.as_bytes(), params);
            let order = (0..10).flat_map(|group| [20, 10, 0].map(|offset| (group * 21 + offset) % 30));
            encode(&order.chain([30, 31]).map(|at| digest[at]).collect::<Vec<_>>())
        } else {
            let digest = sha_crypt::sha512_crypt(password, salt.as_bytes(), params);
            let order = (0..21).flat_map(|group| [42, 21, 0].map(|offset| (group * 22 + offset) % 63));
            encode(&order.chain([63]).map(|at| digest[at]).collect::<Vec<_>>())
        };
        let rounds = if rounds == SHA_IMPLIED_ROUNDS { String::new() } else { format!("rounds={rounds}$") };
        Ok(format!("${}${rounds}{salt}${digest}", self.ident()))
    }
}

/// Only whole groups of three bytes count, and only while another byte follows.
fn text_salt(seed: &[u8]) -> Result<String, String> {
    if seed.len() < 3 {
        return Err("Failed to generate salt: it needs at least three characters".into());
    }
    Ok(encode(&seed[..(seed.len() - 1).min(12) / 3 * 3]))
}

/// crypt's base 64, which puts the least significant bits first.
fn encode(bytes: &[u8]) -> String {
    let letters = |group: &[u8]| {
        let bits = group.iter().rev().fold(0, |bits, byte| bits << 8 | usize::from(*byte));
        (0..=group.len()).map(move |place| char::from(ALPHABET[bits >> (6 * place) & 63]))
    };
    bytes.chunks(3).flat_map(letters).collect()
}

fn bcrypt(password: &[u8], seed: &[u8], ident: &str, cost: u32) -> Result<String, String> {
    let version = match ident {
        "2a" => bcrypt::Version::TwoA,
        "2b" => bcrypt::Version::TwoB,
        "2y" => bcrypt::Version::TwoY,
        _ => return Err(format!("bcrypt has no ident '{ident}': use 2a, 2b or 2y")),
    };
    let salt = seed.first_chunk().ok_or("the salt is too short for bcrypt")?;
    let hash = bcrypt::hash_with_salt(password, cost, *salt).map_err(|error| error.to_string())?;
    Ok(hash.format_for_version(version))
}

/// The cost chooses the block count and size as libxcrypt does.
fn yescrypt(password: &[u8], seed: &[u8], cost: u32) -> Result<String, String> {
    let (count_bits, size) = match cost {
        1..=2 => (cost + 9, 8),
        3..=11 => (cost + 7, 32),
        _ => return Err("the rounds of yescrypt are 1 to 11".into()),
    };
    let mut digest = [0; 32];
    yescrypt::Params::new(yescrypt::Mode::default(), 1 << count_bits, size, 1)
        .and_then(|params| yescrypt::yescrypt(password, seed, &params, &mut digest))
        .map_err(|error| error.to_string())?;
    let [count, size] = [count_bits, size].map(|number| char::from(ALPHABET[number as usize - 1]));
    Ok(format!("$y$j{count}{size}${}${}", encode(seed), encode(&digest)))
}

fn md5_crypt(password: &[u8], salt: &str) -> String {
    let digest_of = |parts: &[&[u8]]| parts.iter().fold(Md5::new(), Md5::chain_update).finalize();
    let salt_bytes = salt.as_bytes();
    let filler: Vec<u8> =
        digest_of(&[password, salt_bytes, password]).into_iter().cycle().take(password.len()).collect();
    let length_bits: Vec<u8> = (0..usize::BITS - password.len().leading_zeros())
        .map(|bit| if password.len() >> bit & 1 == 1 { 0 } else { password[0] })
        .collect();
    let mut digest = digest_of(&[password, b"$1$", salt_bytes, &filler, &length_bits]);
    for round in 0..1000 {
        let (first, last) = if round % 2 == 1 { (password, &digest[..]) } else { (&digest[..], password) };
        let unless_multiple = |of, part| if round % of == 0 { &[][..] } else { part };
        digest = digest_of(&[first, unless_multiple(3, salt_bytes), unless_multiple(7, password), last]);
    }
    let order = [12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11];
    format!("$1${salt}${}", encode(&order.map(|at| digest[at])))
}
