//! Python's `urllib.parse`: percent-encoding, and a URL's parts.

use std::fmt::{self, Write};

/// `quote(text, safe)`
pub fn quote(text: &[u8], safe: &[u8]) -> String {
    let mut quoted = String::with_capacity(text.len());
    for byte in text {
        if byte.is_ascii_alphanumeric() || b"_.-~".contains(byte) || safe.contains(byte) {
            quoted.push(char::from(*byte));
        } else {
            let _ = write!(quoted, "%{byte:02X}");
        }
    }
    quoted
}

/// `unquote_to_bytes(text)`: an escape that is not valid stays as it is.
pub fn unquote(text: &str) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [first, tail @ ..] = rest {
        if let (b'%', [high, low, after @ ..]) = (first, tail)
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            bytes.push((high << 4 | low) as u8);
            rest = after;
        } else {
            bytes.push(*first);
            rest = tail;
        }
    }
    bytes
}

/// What `urlsplit` returns.
#[derive(Debug, Default)]
pub struct Url {
    pub scheme: String,
    pub netloc: String,
    pub path: String,
    pub query: String,
    pub fragment: String,
}

impl Url {
    pub fn split(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches(|letter| letter <= ' ').replace(['\t', '\r', '\n'], "");
        let (scheme, rest) = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", &text));
        let (netloc, rest) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len())),
            None => ("", rest),
        };
        check_brackets(netloc)?;
        let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let scheme = scheme.to_ascii_lowercase();
        Ok(Self { scheme, netloc: netloc.into(), path: path.into(), query: query.into(), fragment: fragment.into() })
    }

    pub fn username(&self) -> Option<&str> {
        self.netloc.rsplit_once('@')?.0.split(':').next()
    }

    pub fn password(&self) -> Option<&str> {
        Some(self.netloc.rsplit_once('@')?.0.split_once(':')?.1)
    }

    /// In lower case, but for the zone of an IPv6 address.
    pub fn hostname(&self) -> Option<String> {
        let host = self.host_and_port().0;
        let (address, zone) = host.split_at(host.find('%').unwrap_or(host.len()));
        (!host.is_empty()).then(|| address.to_lowercase() + zone)
    }

    pub fn port(&self) -> Result<Option<u16>, String> {
        match self.host_and_port().1 {
            "" => Ok(None),
            port if port.bytes().all(|byte| byte.is_ascii_digit()) => {
                port.parse().map(Some).map_err(|_| "Port out of range 0-65535".into())
            }
            _ => Err("Port could not be cast to integer value".into()),
        }
    }

    fn host_and_port(&self) -> (&str, &str) {
        let address = self.netloc.rsplit('@').next().unwrap_or_default();
        let Some((_, bracketed)) = address.split_once('[') else {
            return address.split_once(':').unwrap_or((address, ""));
        };
        let (host, rest) = bracketed.split_once(']').unwrap_or((bracketed, ""));
        (host, rest.split_once(':').map_or("", |(_, port)| port))
    }
}

impl fmt::Display for Url {
    /// `urlunsplit`, for a URL that has a host.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme, self.netloc, self.path)?;
        if !self.query.is_empty() {
            write!(f, "?{}", self.query)?;
        }
        if !self.fragment.is_empty() {
            write!(f, "#{}", self.fragment)?;
        }
        Ok(())
    }
}

/// `urljoin(base, reference)`, for a `base` that has a host.
pub fn join(base: &str, reference: &str) -> Result<String, String> {
    let (base, mut url) = (Url::split(base)?, Url::split(reference)?);
    if !url.scheme.is_empty() && url.scheme != base.scheme {
        return Ok(reference.to_owned());
    }
    url.scheme = base.scheme;
    if !url.netloc.is_empty() {
        return Ok(url.to_string());
    }
    url.netloc = base.netloc;
    if url.path.is_empty() {
        url.path = base.path;
        if url.query.is_empty() {
            url.query = base.query;
        }
    } else {
        url.path = join_paths(&base.path, &url.path);
    }
    Ok(url.to_string())
}

/// Resolves `.` and `..`. Doubled slashes survive only in an absolute `path`.
fn join_paths(base: &str, path: &str) -> String {
    let absolute = match path.strip_prefix('/') {
        Some(rest) => rest.to_owned(),
        None => {
            let directory = base.rsplit_once('/').map_or("", |(directory, _)| directory);
            let names: Vec<_> = directory.split('/').chain(path.split('/')).filter(|name| !name.is_empty()).collect();
            names.join("/") + if path.ends_with('/') { "/" } else { "" }
        }
    };
    let mut names = Vec::new();
    for name in absolute.split('/') {
        match name {
            "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    if matches!(absolute.rsplit('/').next(), Some("." | "..")) {
        names.push("");
    }
    format!("/{}", names.join("/"))
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter))
}

fn check_brackets(netloc: &str) -> Result<(), String> {
    if netloc.contains('[') != netloc.contains(']') {
        return Err("Invalid IPv6 URL".into());
    }
    let Some((_, bracketed)) = netloc.split_once('[') else { return Ok(()) };
    let address = bracketed.split([']', '%']).next().unwrap_or_default();
    if address.starts_with('v') || address.parse::<std::net::Ipv6Addr>().is_ok() {
        return Ok(());
    }
    Err("what is in brackets does not appear to be an IPv6 address".into())
}
