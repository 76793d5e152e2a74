//! The cookies of one request and its redirects.

use std::collections::BTreeMap;

use super::{Address, Headers, parameter};

struct Cookie {
    value: String,
    is_secure: bool,
}

/// By domain, path and name. A domain that starts with a dot includes the hosts below it.
#[derive(Default)]
pub struct Cookies(BTreeMap<(String, String, String), Cookie>);

impl Cookies {
    pub(super) fn take_from(&mut self, headers: &Headers, address: &Address) {
        for header in headers.all("Set-Cookie") {
            let (pair, attributes) = header.split_once(';').unwrap_or((header, ""));
            let Some((name, value)) = pair.split_once('=') else { continue };
            let domain = parameter(attributes, "domain")
                .map(|domain| format!(".{}", domain.trim_start_matches('.').to_lowercase()));
            let domain = domain.unwrap_or_else(|| address.host.clone());
            let folder = || address.path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
            let key = (domain, parameter(attributes, "path").unwrap_or_else(folder), name.trim().to_owned());
            if parameter(attributes, "max-age").is_some_and(|age| age.parse().is_ok_and(|age: i64| age <= 0)) {
                self.0.remove(&key);
            } else if covers(&key.0, &address.host) {
                let is_secure = attributes.split(';').any(|attribute| attribute.trim().eq_ignore_ascii_case("secure"));
                self.0.insert(key, Cookie { value: value.trim().to_owned(), is_secure });
            }
        }
    }

    pub(super) fn header_for(&self, address: &Address) -> Option<String> {
        let due = self.0.iter().filter(|((domain, path, _), cookie)| {
            covers(domain, &address.host)
                && address.target().starts_with(path)
                && (address.is_secure() || !cookie.is_secure)
        });
        Some(joined(due.map(|((_, _, name), cookie)| (name.as_str(), cookie.value.as_str()))))
            .filter(|header| !header.is_empty())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|((_, _, name), cookie)| (name.as_str(), cookie.value.as_str()))
    }

    /// All of them, as a `Cookie` header has them.
    pub fn text(&self) -> String {
        joined(self.pairs())
    }
}

fn covers(domain: &str, host: &str) -> bool {
    domain == host || domain.starts_with('.') && format!(".{host}").ends_with(domain)
}

fn joined<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    pairs.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; ")
}
