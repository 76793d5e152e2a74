//! URLs.

use std::fmt;
use std::path::PathBuf;

use churten_pystd::path::{basename, normpath};
use churten_pystd::urllib::{Url, quote, unquote};
use churten_value::bytes;

use crate::{Failure, OrFail};

/// What may stay unescaped in a request's first line.
const PUNCTUATION: &[u8] = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";

/// A URL that can be asked for. It is shown without its password.
#[derive(Clone)]
pub struct Address {
    scheme: String,
    /// The host and the port, as written.
    pub authority: String,
    pub host: String,
    pub port: u16,
    pub path: String,
    query: String,
    pub login: Option<(String, String)>,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, Failure> {
        let invalid = || format!("Invalid URL '{}'", masked(text));
        let url = Url::split(text).or_fail(invalid)?;
        let default_port = match (url.scheme.as_str(), url.hostname()) {
            ("file" | "ftp", _) => 0,
            ("http", Some(_)) => 80,
            ("https", Some(_)) => 443,
            ("http" | "https", None) => return Err(Failure::new(format!("{}: no host given", invalid()))),
            _ => return Err(Failure::new(format!("unknown url type: '{}'", masked(text)))),
        };
        Ok(Address {
            authority: url.netloc.rsplit('@').next().unwrap_or_default().to_owned(),
            host: url.hostname().unwrap_or_default(),
            port: url.port().or_fail(invalid)?.unwrap_or(default_port),
            login: url.username().map(|name| (decoded(name), decoded(url.password().unwrap_or_default()))),
            scheme: url.scheme,
            path: url.path,
            query: url.query,
        })
    }

    pub fn scheme(&self) -> &str {
        &self.scheme
    }

    pub fn is_secure(&self) -> bool {
        self.scheme == "https"
    }

    /// Whether a password that is meant for `other` may go here.
    pub fn is_on(&self, other: &Address) -> bool {
        self.host == other.host && (self.port == other.port || self.is_secure() && self.authority == other.authority)
    }

    /// The path and the query, as a request's first line has them.
    pub fn target(&self) -> String {
        let path = if self.path.is_empty() { "/" } else { &self.path };
        quote(
            &bytes::encode(&format!("{path}{}{}", if self.query.is_empty() { "" } else { "?" }, self.query)),
            PUNCTUATION,
        )
    }

    /// The last part of the path, still escaped.
    pub fn file_name(&self) -> String {
        Some(basename(&self.path)).filter(|name| !matches!(*name, "" | "." | "..")).unwrap_or("index.html").to_owned()
    }

    pub fn local_path(&self) -> PathBuf {
        bytes::to_path(&decoded(&self.path))
    }

    /// What `reference`, such as a `Location` header, means when it is seen from here.
    pub fn join(&self, reference: &str) -> Option<Address> {
        let url = Url::split(reference).ok()?;
        if !url.netloc.is_empty() || !url.scheme.is_empty() {
            let scheme = if url.scheme.is_empty() { format!("{}:", self.scheme) } else { String::new() };
            return Address::parse(&format!("{scheme}{reference}")).ok();
        }
        let path = match url.path.chars().next() {
            None => self.path.clone(),
            Some('/') => url.path,
            Some(_) => {
                let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
                let path = normpath(&format!("{folder}/{}", url.path));
                let slash = if matches!(basename(&url.path), "" | "." | "..") && path != "/" { "/" } else { "" };
                path + slash
            }
        };
        Some(Address { path, query: url.query, login: None, ..self.clone() })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme, self.authority, self.target())
    }
}

/// The URL with stars for its user and password.
pub fn masked(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let Some((login, _)) = authority.rsplit_once('@') else { return url.to_owned() };
    format!("{scheme}://{}{}", if login.contains(':') { "****:****" } else { "****" }, &rest[login.len()..])
}

fn decoded(text: &str) -> String {
    bytes::decode(&unquote(text)).into_owned()
}
