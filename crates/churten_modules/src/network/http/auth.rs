//! Basic and Digest authentication (RFC 7617 and 7616).

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use churten_pystd::shlex;
use churten_value::bytes;

use super::{Address, Request, Response, parameter};
use crate::Context;
use crate::files::Algorithm;

pub struct Credentials {
    username: String,
    password: String,
    /// They go with the first request, and do not wait for a challenge.
    is_eager: bool,
}

impl Credentials {
    /// From the parameters, or else the URL, or else `.netrc`.
    pub fn find(context: &Context, request: &Request<'_>, address: &Address) -> Option<Self> {
        let named = request.username.filter(|name| !name.is_empty());
        let given = named.map(|name| (name.to_owned(), request.password.unwrap_or_default().to_owned()));
        if let Some((username, password)) = given.or_else(|| address.login.clone()) {
            return Some(Credentials { username, password, is_eager: request.options.force_basic_auth });
        }
        let (username, password) = request.options.use_netrc.then(|| from_netrc(context, &address.host))??;
        Some(Credentials { username, password, is_eager: true })
    }

    /// The `Authorization` header of the first request.
    pub fn unasked(&self) -> Option<String> {
        self.is_eager.then(|| basic(&self.username, &self.password))
    }

    /// The `Authorization` header that answers the challenge in `response`, if it has one.
    pub fn answer(&self, response: &Response, method: &str, address: &Address) -> Option<String> {
        if response.status != Some(401) || self.is_eager {
            return None;
        }
        let challenges = response.headers.get("WWW-Authenticate")?;
        let lower = challenges.to_ascii_lowercase();
        match lower.find("digest ") {
            Some(start) => self.digest(&challenges[start + "digest ".len()..], method, &address.target()),
            None => lower.contains("basic").then(|| basic(&self.username, &self.password)),
        }
    }

    fn digest(&self, challenge: &str, method: &str, target: &str) -> Option<String> {
        let (realm, nonce) = (parameter(challenge, "realm")?, parameter(challenge, "nonce")?);
        let name = parameter(challenge, "algorithm").unwrap_or_else(|| "MD5".into());
        let algorithm = match name.to_ascii_uppercase().as_str() {
            "MD5" => Algorithm::Md5,
            "SHA" => Algorithm::Sha1,
            "SHA-256" => Algorithm::Sha256,
            _ => return None,
        };
        let hash = |parts: &[&str]| algorithm.of_bytes(&bytes::encode(&parts.join(":")));
        let (secret, action) = (hash(&[&self.username, &realm, &self.password]), hash(&[method, target]));
        let username = &self.username;
        let mut header = format!(
            r#"Digest username="{username}", realm="{realm}", nonce="{nonce}", uri="{target}", algorithm={name}"#
        );
        header.extend(parameter(challenge, "opaque").map(|opaque| format!(r#", opaque="{opaque}""#)));
        if parameter(challenge, "qop").is_none() {
            return Some(format!(r#"{header}, response="{}""#, hash(&[&secret, &nonce, &action])));
        }
        let own_nonce = format!("{:016x}", getrandom::u64().ok()?);
        let proof = hash(&[&secret, &nonce, "00000001", &own_nonce, "auth", &action]);
        Some(format!(r#"{header}, response="{proof}", qop=auth, nc=00000001, cnonce="{own_nonce}""#))
    }
}

pub fn basic(username: &str, password: &str) -> String {
    format!("Basic {}", STANDARD.encode(bytes::encode(&format!("{username}:{password}"))))
}

fn from_netrc(context: &Context, host: &str) -> Option<(String, String)> {
    let path = context.env("NETRC").map_or_else(|| context.expand_path("~/.netrc"), Into::into);
    let text = std::fs::read_to_string(path).ok()?;
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words_of = |line: &str| match line.contains('"') {
        true => shlex::split(line).unwrap_or_default(),
        false => line.split_whitespace().map(String::from).collect(),
    };
    let mut words = lines.flat_map(words_of);
    // Each entry's machine, which is none for the default one, its login and its password.
    let mut entries: Vec<[Option<String>; 3]> = Vec::new();
    while let Some(word) = words.next() {
        match (word.as_str(), entries.last_mut()) {
            ("machine", _) => entries.push([words.next(), None, None]),
            ("default", _) => entries.push([None, None, None]),
            ("login" | "user", Some(entry)) => entry[1] = words.next(),
            ("password", Some(entry)) => entry[2] = words.next(),
            _ => {}
        }
    }
    let entry_for = |machine: Option<&str>| entries.iter().rfind(|entry| entry[0].as_deref() == machine);
    let [_, login, password] = entry_for(Some(host)).or_else(|| entry_for(None))?.clone();
    login.zip(password)
}
