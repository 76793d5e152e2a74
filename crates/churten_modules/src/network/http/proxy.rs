//! The proxy that the task's environment names for a URL.

use std::os::unix::ffi::OsStrExt;

use super::address::decoded;
use super::{Address, auth};
use crate::{Context, Failure};

pub struct Proxy {
    pub address: Address,
    /// The value of `Proxy-Authorization`.
    pub authorization: Option<String>,
}

impl Proxy {
    pub fn find(context: &Context, target: &Address) -> Result<Option<Proxy>, Failure> {
        let name = format!("{}_proxy", target.scheme());
        let url = variable(context, &name);
        if url.is_empty() || is_exempt(target, &variable(context, "no_proxy")) {
            return Ok(None);
        }
        // Not split as a URL, since people write their password here as it is, with `#`, `/` and `@`.
        let (scheme, rest) = url.trim().split_once("://").unwrap_or(("http", url.trim()));
        let (login, location) = rest.rsplit_once('@').unwrap_or(("", rest));
        // A tunnel is always asked for in plain text, whatever the scheme says, and on 443 if no port is given.
        let scheme = if target.is_secure() { "https" } else { scheme };
        let address = Address::parse(&format!("{scheme}://{location}"))
            .ok()
            .filter(|address| matches!(address.scheme(), "http" | "https"))
            .ok_or_else(|| Failure::new(format!("`{name}` is not of the form http://[USER:PASSWORD@]HOST:PORT")))?;
        let login = login.split_once(':').filter(|(user, password)| !user.is_empty() && !password.is_empty());
        let authorization = login.map(|(user, password)| auth::basic(&decoded(user), &decoded(password)));
        Ok(Some(Proxy { address, authorization }))
    }
}

/// The name in lower case wins over any other spelling, even if its value is empty.
fn variable(context: &Context, name: &str) -> String {
    context.env_text(name).unwrap_or_else(|| {
        let spellings = context.env_vars().filter(|(key, _)| key.as_bytes().eq_ignore_ascii_case(name.as_bytes()));
        spellings.last().map(|(_, value)| value.to_string_lossy().into_owned()).unwrap_or_default()
    })
}

fn is_exempt(target: &Address, no_proxy: &str) -> bool {
    let host = if target.host.contains(':') { format!(".[{}]", target.host) } else { format!(".{}", target.host) };
    let names = [host, format!(".{}", target.authority.to_lowercase())];
    let entries = no_proxy.split(',').map(|entry| entry.trim().trim_start_matches('.').to_lowercase());
    let mut suffixes = entries.filter(|entry| !entry.is_empty()).map(|entry| format!(".{entry}"));
    no_proxy == "*" || suffixes.any(|suffix| names.iter().any(|name| name.ends_with(&suffix)))
}
