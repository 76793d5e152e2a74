//! The cookies of one request and its redirects.
//!
//! The `cookie` crate reads the attributes and their dates. The jar is ours, since a result shows it in Python's order
//! and with the cookies that have no value, which `cookie_store` drops.

use std::cmp::Reverse;

use cookie::time::OffsetDateTime;

use super::{Address, Headers};

struct Cookie {
    /// With a leading dot, it includes the hosts below it.
    domain: String,
    path: String,
    name: String,
    value: Option<String>,
    is_secure: bool,
}

/// Grouped by domain and then by path, and otherwise in the order in which they were first set.
#[derive(Default)]
pub struct Cookies(Vec<Cookie>);

impl Cookies {
    pub(super) fn take_from(&mut self, headers: &Headers, address: &Address) {
        for (cookie, has_expired) in headers.all("Set-Cookie").filter_map(|header| parse(header, address)) {
            let is_beside = |known: &Cookie| known.domain == cookie.domain && known.path == cookie.path;
            match self.0.iter().position(|known| is_beside(known) && known.name == cookie.name) {
                Some(index) if has_expired => drop(self.0.remove(index)),
                Some(index) => self.0[index] = cookie,
                None if has_expired => {}
                None => {
                    let last_of_domain = || self.0.iter().rposition(|known| known.domain == cookie.domain);
                    let last = self.0.iter().rposition(is_beside).or_else(last_of_domain);
                    self.0.insert(last.map_or(self.0.len(), |index| index + 1), cookie);
                }
            }
        }
    }

    pub(super) fn header_for(&self, address: &Address) -> Option<String> {
        let mut due: Vec<_> = self.0.iter().filter(|cookie| cookie.is_for(address)).collect();
        due.sort_by_key(|cookie| Reverse(cookie.path.len()));
        (!due.is_empty()).then(|| joined(due))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.iter().map(|cookie| (cookie.name.as_str(), cookie.value.as_deref()))
    }

    /// All of them, as a `Cookie` header has them.
    pub fn text(&self) -> String {
        joined(&self.0)
    }
}

impl Cookie {
    fn is_for(&self, address: &Address) -> bool {
        let path = if address.path.is_empty() { "/" } else { &address.path };
        let below = path.strip_prefix(&self.path);
        let is_on_path = below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/'));
        is_on_path && covers(&self.domain, &address.host) && (address.is_secure() || !self.is_secure)
    }
}

/// The cookie, and whether it has expired, which deletes it. `None` if `address` may not set it.
fn parse(header: &str, address: &Address) -> Option<(Cookie, bool)> {
    let (pair, attributes) = header.split_once(';').unwrap_or((header, ""));
    let (name, value) = pair.split_once('=').map_or((pair, None), |(name, value)| (name, Some(value)));
    // Python also takes a date in quotes, or in another spelling of GMT.
    let attributes = attributes.replace('"', "").replace(" UTC", " GMT").replace(" -0000", " GMT");
    let parsed = cookie::Cookie::parse(format!("name=;{}", attributes.replace(" +0000", " GMT"))).ok()?;
    let domain = match parsed.domain().map(str::to_lowercase) {
        Some(domain) if domain.contains('.') || domain == address.host => format!(".{domain}"),
        Some(_top_level) => return None,
        None => address.host.clone(),
    };
    if name.trim().is_empty() || !covers(&domain, &address.host) {
        return None;
    }
    let directory = address.path.rsplit_once('/').map(|(directory, _)| directory);
    let path = parsed.path().into_iter().chain(directory).find(|path| !path.is_empty()).unwrap_or("/");
    let has_expired = match parsed.max_age() {
        Some(age) => !age.is_positive(),
        None => parsed.expires_datetime().is_some_and(|end| end <= OffsetDateTime::now_utc()),
    };
    let cookie = Cookie {
        domain,
        path: path.to_owned(),
        name: name.trim().to_owned(),
        value: value.map(|value| value.trim().to_owned()),
        is_secure: parsed.secure().unwrap_or(false),
    };
    Some((cookie, has_expired))
}

fn covers(domain: &str, host: &str) -> bool {
    domain == host || domain.starts_with('.') && format!(".{host}").ends_with(domain)
}

fn joined<'a>(cookies: impl IntoIterator<Item = &'a Cookie>) -> String {
    let pairs = cookies.into_iter().map(|cookie| match &cookie.value {
        Some(value) => format!("{}={value}", cookie.name),
        None => cookie.name.clone(),
    });
    pairs.collect::<Vec<_>>().join("; ")
}
