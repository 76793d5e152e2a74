//! Telling a host's name from its port, in `web[01:20]:2222`, `[::1]:22` and the like.

use std::net::Ipv6Addr;

/// A host name or IP address, which may hold `[from:to]` ranges, and the port written after it.
#[derive(Debug, PartialEq, Eq)]
pub struct Address<'a> {
    pub host: &'a str,
    pub port: Option<i64>,
}

impl<'a> Address<'a> {
    /// Reads `text` as one address. Anything else, such as a path or a glob, gives `None`.
    pub fn parse(text: &'a str) -> Option<Self> {
        let address = with_port(text).unwrap_or(Address { host: text, port: None });
        (is_host_name(address.host) || is_ipv6(address.host)).then_some(address)
    }

    /// Reads `text` as an address if it is one, and otherwise takes all of it as the name.
    pub fn lenient(text: &'a str) -> Self {
        Self::parse(text).unwrap_or(Address { host: text, port: None })
    }
}

/// Whether `name` is an IP address, whose dots do not start a domain.
pub fn is_ip_address(name: &str) -> bool {
    let is_octet = |part: &str| part.len() <= 3 && is_number(part) && part.parse::<u8>().is_ok();
    (name.split('.').count() == 4 && name.split('.').all(is_octet)) || name.parse::<Ipv6Addr>().is_ok()
}

fn with_port(text: &str) -> Option<Address<'_>> {
    let (host, port) = text.rsplit_once(':').filter(|(_, port)| is_number(port))?;
    let port = Some(port.parse().ok()?);
    if let Some(host) = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return Some(Address { host, port });
    }
    (!fill_ranges(host)?.contains(':')).then_some(Address { host, port })
}

fn is_host_name(host: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && !label.starts_with('-')
            && !label.ends_with(['-', '_'])
            && label.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
    };
    fill_ranges(host).is_some_and(|name| name.split('.').all(is_label))
}

fn is_ipv6(host: &str) -> bool {
    fill_ranges(host).is_some_and(|address| address.parse::<Ipv6Addr>().is_ok())
}

/// The text with a digit in place of each range, or `None` if a bracket holds something else.
fn fill_ranges(text: &str) -> Option<String> {
    let mut filled = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('[') {
        let (_, after) = after.split_once(']').filter(|(range, _)| is_range(range))?;
        filled.push_str(before);
        filled.push('0');
        rest = after;
    }
    filled.push_str(rest);
    Some(filled)
}

fn is_range(range: &str) -> bool {
    let is_bound = |bound: &str| match bound.as_bytes() {
        [] => false,
        [single] => single.is_ascii_alphanumeric(),
        digits => digits.iter().all(u8::is_ascii_hexdigit),
    };
    match range.split(':').collect::<Vec<_>>()[..] {
        [from, to] => is_bound(from) && is_bound(to),
        [from, to, step] => is_bound(from) && is_bound(to) && is_number(step),
        _ => false,
    }
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
