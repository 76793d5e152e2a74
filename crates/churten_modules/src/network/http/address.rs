//! URLs.

use std::fmt;
use std::path::PathBuf;

use churten_pystd::path::basename;
use churten_pystd::urllib::{self, Url, quote, unquote};
use churten_value::bytes;

use super::headers;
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
    fragment: String,
    pub login: Option<(String, String)>,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, Failure> {
        let invalid = || format!("Invalid URL '{}'", masked(text));
        let url = Url::split(text.trim()).map_err(|_| Failure::new(format!("{}: bad IPv6 address", invalid())))?;
        let default_port = match (url.scheme.as_str(), url.hostname()) {
            ("file" | "ftp", _) => 0,
            ("http", Some(_)) => 80,
            ("https", Some(_)) => 443,
            ("http" | "https", None) => return Err(Failure::new(format!("{}: no host given", invalid()))),
            _ => return Err(Failure::new(format!("unknown url type: '{}'", masked(text)))),
        };
        // What stands in the port's place may be the start of a password with a `#` or `/` in it.
        let port = url.port().map_err(|_| "its port is not a number; write `#`, `/` or `?` in a password as `%XX`");
        Ok(Address {
            authority: url.netloc.rsplit('@').next().unwrap_or_default().to_owned(),
            host: url.hostname().unwrap_or_default(),
            port: port.or_fail(invalid)?.unwrap_or(default_port),
            login: url.username().map(|name| (decoded(name), decoded(url.password().unwrap_or_default()))),
            scheme: url.scheme,
            path: url.path,
            query: url.query,
            fragment: url.fragment,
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
        let target = if self.query.is_empty() { path.to_owned() } else { format!("{path}?{}", self.query) };
        quote(&bytes::encode(&target), PUNCTUATION)
    }

    /// The first line's target where a proxy reads the request.
    pub fn absolute_target(&self) -> String {
        format!("{}://{}{}", self.scheme, self.authority, self.target())
    }

    /// The last part of the path, still escaped.
    pub fn file_name(&self) -> String {
        Some(basename(&self.path)).filter(|name| !matches!(*name, "" | "." | "..")).unwrap_or("index.html").to_owned()
    }

    pub fn local_path(&self) -> PathBuf {
        bytes::to_path(&decoded(&self.path))
    }

    /// Where a `Location` header leads from here.
    pub fn follow(&self, location: &str) -> Option<Address> {
        let location = quote(&headers::encode(location), PUNCTUATION);
        Address::parse(&urllib::join(&self.to_string(), &location).ok()?).ok()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.absolute_target())?;
        if !self.fragment.is_empty() {
            write!(f, "#{}", self.fragment)?;
        }
        Ok(())
    }
}

/// The URL with stars for its user and password, even a password that makes the URL invalid.
pub fn masked(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let is_valid = Url::split(url).is_ok_and(|url| url.port().is_ok());
    let authority = if is_valid { rest.split(['/', '?', '#']).next().unwrap_or_default() } else { rest };
    let Some((login, _)) = authority.rsplit_once('@') else { return url.to_owned() };
    format!("{scheme}://{}{}", if login.contains(':') { "****:****" } else { "****" }, &rest[login.len()..])
}

pub(super) fn decoded(text: &str) -> String {
    bytes::decode(&unquote(text)).into_owned()
}
