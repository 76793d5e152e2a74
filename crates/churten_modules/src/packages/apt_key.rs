use std::path::{Path, PathBuf};

use churten_params::{Params, Returned, returns};
use churten_value::bytes;

use crate::network::download;
use crate::{Change, CheckMode, Context, Failure, Module, OrFail, Presence, Program, Success};

const KEYSERVER_TRIES: usize = 5;

/// Add or remove a key that apt trusts, with `apt-key`. Newer releases lack it: use `deb822_repository` there.
#[derive(Params)]
#[params(mutually_exclusive(data, file, keyserver, url))]
pub struct AptKey {
    /// The key's id or fingerprint. With it, a key that is already there is not fetched.
    #[param(empty_is_none)]
    id: Option<String>,
    /// Whether the key should be trusted.
    #[param(default = "present")]
    state: Presence,
    /// The key itself.
    data: Option<String>,
    /// A file on the host that holds the key.
    file: Option<PathBuf>,
    /// A URL to fetch the key from.
    url: Option<String>,
    /// A keyserver to fetch the key `id` from.
    #[param(empty_is_none)]
    keyserver: Option<String>,
    /// The keyring file to change.
    keyring: Option<PathBuf>,
    /// Whether to check the certificate of `url`.
    #[param(default = true)]
    validate_certs: bool,
}

impl Module for AptKey {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const RETURNS: &'static [Returned] = returns! {
        id: str,
        key_id: str,
        /// The last 8 digits of the id.
        short_id: str,
        /// The last 16 digits of the id.
        fp: str,
        /// The ids of the trusted keys before.
        before: [str],
        /// The ids of the trusted keys after a change.
        after: [str],
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let apt_key =
            context.tool("apt-key")?.untranslated().option("--keyring", self.keyring.as_deref().map(Path::display));
        let (id, material) = self.identify(context)?;
        let key_id = id.to_uppercase().trim_start_matches("0X").to_owned();
        let mut outcome = Success::unchanged().with("id", &id);
        if !key_id.bytes().all(|byte| byte.is_ascii_hexdigit()) || !matches!(key_id.len(), 8 | 16..) {
            return Err(outcome.fail("Invalid key_id"));
        }
        let (fingerprint, wanted) = (last(&key_id, 16), self.state == Presence::Present);
        let before = trusted(&apt_key, fingerprint.len())?;
        outcome = outcome
            .with("short_id", last(&key_id, 8))
            .with("fp", fingerprint)
            .with("key_id", &key_id)
            .with("before", before.clone());
        if before.iter().any(|known| known == fingerprint) == wanted {
            return Ok(outcome);
        }
        let Some(change) = context.change()? else { return Ok(outcome) };
        if wanted {
            self.add(change, apt_key.clone(), &key_id, material)?;
        } else {
            apt_key.clone().args(["del", last(&key_id, 8)]).run_checked(change)?;
        }
        let after = trusted(&apt_key, fingerprint.len())?;
        if after.iter().any(|known| known == fingerprint) != wanted {
            let what = if wanted { "failed to add the key" } else { "the key was not removed" };
            return Err(outcome
                .fail(format!("apt-key reported success, but {what}: make sure that `id` names the primary key")));
        }
        Ok(outcome.with("after", after))
    }
}

impl AptKey {
    /// The key's id, and the key itself if it had to be read for that.
    fn identify(&self, context: &Context) -> Result<(String, Option<Vec<u8>>), Failure> {
        if let Some(id) = self.id.clone() {
            return Ok((id, None));
        }
        if self.keyserver.is_some() {
            return Err(Failure::new("`keyserver` needs the key's `id`"));
        }
        let material = self.material(context)?;
        let listing =
            context.tool("gpg")?.untranslated().args(["--with-colons", "-"]).stdin(material.clone()).query()?;
        if !listing.success() {
            let source = self.file.as_ref().map_or("inline data".to_owned(), |file| file.display().to_string());
            return Err(listing.failure(format!("no key can be read from '{source}'")));
        }
        Ok((key_ids(&listing.stdout_text()).next().unwrap_or_default().to_owned(), Some(material)))
    }

    fn material(&self, context: &Context) -> Result<Vec<u8>, Failure> {
        let path = match (&self.data, &self.file, &self.url) {
            (Some(data), ..) => return Ok(bytes::encode(&format!("{data}\n")).into_owned()),
            (_, Some(file), _) => file.clone(),
            (.., Some(url)) => download(context, url, self.validate_certs)?,
            _ => return Err(Failure::new("No key to add: give one of data, file, keyserver and url")),
        };
        std::fs::read(&path).or_fail(|| format!("Cannot read {}", path.display()))
    }

    fn add(&self, change: Change, apt_key: Program, key_id: &str, material: Option<Vec<u8>>) -> Result<(), Failure> {
        let context = change.context();
        let Some(keyserver) = &self.keyserver else {
            return apt_key
                .args(["add", "-"])
                .stdin(material.map_or_else(|| self.material(context), Ok)?)
                .run_checked(change)
                .map(drop);
        };
        let proxy = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"]
            .iter()
            .find_map(|name| context.env_text(name).filter(|url| !url.is_empty()));
        let receive = apt_key.args(["adv", "--no-tty", "--keyserver", keyserver]);
        let receive = receive
            .option("--keyserver-options", proxy.map(|url| format!("http-proxy={url}")))
            .args(["--recv", key_id]);
        let mut output = receive.run(change)?;
        for _ in 1..KEYSERVER_TRIES {
            if !output.success() {
                output = receive.run(change)?;
            }
        }
        if output.success() {
            Ok(())
        } else {
            Err(output.failure(format!("{keyserver} did not give the key {key_id}")))
        }
    }
}

/// The last `digits` of the id of each trusted key and subkey.
fn trusted(apt_key: &Program, digits: usize) -> Result<Vec<String>, Failure> {
    let listing = apt_key.clone().args(["adv", "--list-public-keys", "--with-colons"]).query()?;
    if !listing.success() {
        return Err(listing.failure("apt-key cannot list its keys"));
    }
    let text = listing.stdout_text();
    let current = text.lines().filter(|line| line.split(':').nth(1) != Some("e"));
    Ok(current.flat_map(key_ids).map(|id| last(id, digits).to_owned()).collect())
}

fn key_ids(listing: &str) -> impl Iterator<Item = &str> {
    listing
        .lines()
        .filter(|line| line.starts_with("pub:") || line.starts_with("sub:"))
        .filter_map(|line| line.split(':').nth(4))
}

fn last(id: &str, digits: usize) -> &str {
    id.get(id.len().saturating_sub(digits)..).unwrap_or(id)
}
