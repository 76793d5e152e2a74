//! Basic and Digest authentication (RFC 7617 and 7616).

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use churten_value::bytes;

use super::headers::{field, split_fields};
use super::{Address, Request, Response, netrc};
use crate::Context;
use crate::files::Algorithm;

pub struct Credentials {
    username: String,
    password: String,
    timing: Timing,
    /// The URL that they were given for.
    origin: Address,
}

#[derive(PartialEq)]
enum Timing {
    WhenAsked,
    /// `force_basic_auth`: they are one more of the task's headers, and go where those go.
    Forced,
    /// They are sent unasked, but only to the machine that the file names.
    Netrc,
}

impl Credentials {
    /// From the parameters, or else the URL, or else `.netrc`.
    pub fn find(context: &Context, request: &Request<'_>, address: &Address) -> Option<Self> {
        let named = request.username.map(|name| (name.to_owned(), request.password.unwrap_or_default().to_owned()));
        let given = named.into_iter().chain(address.login.clone()).find(|(name, _)| !name.is_empty());
        let ((username, password), timing) = match given {
            Some(login) if request.options.force_basic_auth => (login, Timing::Forced),
            Some(login) => (login, Timing::WhenAsked),
            None if request.options.use_netrc => (netrc::login(context, &address.host)?, Timing::Netrc),
            None => return None,
        };
        Some(Credentials { username, password, timing, origin: address.clone() })
    }

    /// The `Authorization` header of the first request.
    pub fn unasked(&self) -> Option<String> {
        (self.timing != Timing::WhenAsked).then(|| basic(&self.username, &self.password))
    }

    /// Whether that header must not follow a redirect to `address`.
    pub fn must_stay_from(&self, address: &Address) -> bool {
        self.timing == Timing::Netrc && address.host != self.origin.host
    }

    /// The `Authorization` header that answers the first challenge in `response` that can be answered.
    pub fn answer(&self, response: &Response, method: &str, address: &Address) -> Option<String> {
        if response.status != Some(401) || self.timing != Timing::WhenAsked || !address.is_on(&self.origin) {
            return None;
        }
        let mut challenges = response.headers.all("WWW-Authenticate").flat_map(challenges);
        challenges.find_map(|challenge| match challenge.scheme.to_ascii_lowercase().as_str() {
            "basic" => Some(basic(&self.username, &self.password)),
            "digest" => self.digest(&challenge.fields, method, &address.target()),
            _ => None,
        })
    }

    fn digest(&self, fields: &[&str], method: &str, target: &str) -> Option<String> {
        let realm = field(fields, "realm")?;
        let nonce = field(fields, "nonce")?;
        let name = field(fields, "algorithm").unwrap_or_else(|| "MD5".into());
        let algorithm = match name.to_ascii_uppercase().as_str() {
            "MD5" => Algorithm::Md5,
            "SHA" => Algorithm::Sha1,
            "SHA-256" => Algorithm::Sha256,
            _ => return None,
        };
        let hash = |parts: &[&str]| algorithm.of_bytes(&bytes::encode(&parts.join(":")));
        let secret = hash(&[&self.username, &realm, &self.password]);
        let action = hash(&[method, target]);
        let username = &self.username;
        let mut header = format!(
            r#"Digest username="{username}", realm="{realm}", nonce="{nonce}", uri="{target}", algorithm="{name}""#
        );
        header.extend(field(fields, "opaque").map(|opaque| format!(r#", opaque="{opaque}""#)));
        let Some(protections) = field(fields, "qop") else {
            return Some(format!(r#"{header}, response="{}""#, hash(&[&secret, &nonce, &action])));
        };
        protections.split(',').find(|protection| protection.trim() == "auth")?;
        let own_nonce = format!("{:016x}", getrandom::u64().ok()?);
        let proof = hash(&[&secret, &nonce, "00000001", &own_nonce, "auth", &action]);
        Some(format!(r#"{header}, response="{proof}", qop=auth, nc=00000001, cnonce="{own_nonce}""#))
    }
}

struct Challenge<'a> {
    scheme: &'a str,
    fields: Vec<&'a str>,
}

/// Commas part both the challenges and their fields. A challenge starts with a word that no `=` follows.
fn challenges(header: &str) -> Vec<Challenge<'_>> {
    let mut challenges: Vec<Challenge> = Vec::new();
    for item in split_fields(header, ',') {
        let (word, rest) = item.split_once([' ', '\t']).unwrap_or((item, ""));
        if !word.contains('=') && !rest.trim_start().starts_with('=') {
            challenges.push(Challenge { scheme: word, fields: vec![rest] });
        } else if let Some(challenge) = challenges.last_mut() {
            challenge.fields.push(item);
        }
    }
    challenges
}

pub fn basic(username: &str, password: &str) -> String {
    format!("Basic {}", STANDARD.encode(bytes::encode(&format!("{username}:{password}"))))
}
