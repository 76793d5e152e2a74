//! The `known_hosts` module. The file's format is in sshd(8), so it is read without `ssh-keygen`.

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use churten_params::{Params, Returned, returns};
use churten_pystd::fnmatch::fnmatch;
use churten_value::bytes;
use hmac::{Hmac, KeyInit, Mac};

use crate::files::{EditLock, write_atomically};
use crate::{CheckMode, Context, Diff, Failure, Module, OrFail, Presence, Reach, Success, config_file};

const HASH_PREFIX: &str = "|1|";

/// Keep a host's key in a `known_hosts` file, or out of it.
#[derive(Params)]
pub struct KnownHosts {
    /// The host's name or address, as `[name]:port` for a port other than 22.
    #[param(alias = "host")]
    name: String,
    /// The line for the file. Without it, `absent` removes all of the host's keys.
    key: Option<String>,
    /// The file to change.
    #[param(default = "~/.ssh/known_hosts")]
    path: PathBuf,
    /// Write a hash in place of the name.
    hash_host: bool,
    /// Whether the key should be there. It replaces another key of the same type.
    #[param(default = "present")]
    state: Presence,
}

/// One line of the file.
#[derive(Clone, Copy)]
struct Entry<'a> {
    /// `@cert-authority` or `@revoked`.
    marker: Option<&'a str>,
    hosts: &'a str,
    kind: &'a str,
    key: &'a str,
}

impl<'a> Entry<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut words = line.split_whitespace().peekable();
        let marker = words.next_if(|word| word.starts_with('@'));
        let hosts = words.next().filter(|hosts| !hosts.starts_with('#'))?;
        Some(Entry { marker, hosts, kind: words.next()?, key: words.next()? })
    }

    fn is_for(&self, host: &str) -> bool {
        if let Some((salt, _)) = self.hosts.strip_prefix(HASH_PREFIX).and_then(|hash| hash.split_once('|')) {
            return STANDARD.decode(salt).is_ok_and(|salt| hashed(host, &salt) == self.hosts);
        }
        // Brackets enclose a name that has a port, and are no wildcard.
        let fits = |pattern: &str| fnmatch(host, &pattern.to_lowercase().replace('[', "[[]"));
        let is_refused = self.hosts.split(',').filter_map(|pattern| pattern.strip_prefix('!')).any(fits);
        !is_refused && self.hosts.split(',').any(fits)
    }

    fn is_same(&self, other: &Entry<'_>) -> bool {
        let both_hashed = self.hosts.starts_with(HASH_PREFIX) && other.hosts.starts_with(HASH_PREFIX);
        (both_hashed || self.hosts == other.hosts)
            && (self.marker, self.kind, self.key) == (other.marker, other.kind, other.key)
    }
}

fn hashed(host: &str, salt: &[u8]) -> String {
    let hash = Hmac::<sha1::Sha1>::new_from_slice(salt).map(|hmac| hmac.chain_update(host).finalize().into_bytes());
    format!("{HASH_PREFIX}{}|{}", STANDARD.encode(salt), STANDARD.encode(hash.unwrap_or_default()))
}

impl Module for KnownHosts {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        name: str, key: str, path: str, hash_host: bool,
        state: str, owner: str, group: str, uid: int, gid: int, mode: str, size: int, secontext: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let host = self.name.to_lowercase();
        let key = self.key_line(&host)?;
        let _lock = EditLock::acquire(context, &self.path)?;
        let old = config_file::read(context, &self.path)?;
        let before = old.as_deref().unwrap_or_default();
        let after = match &key {
            Some(key) => self.with_key(before, &host, key)?,
            None if self.state == Presence::Present => return Err(Failure::new("adding a host needs its `key`")),
            None => without_host(before, &host),
        };

        let changed = after != before;
        let old_name = if old.is_some() { self.path.clone() } else { "/dev/null".into() };
        let outcome = Success::new(changed).with("diff", Diff::new(before, &after).headers(old_name, &self.path));
        if changed && let Some(change) = context.change()? {
            if key.is_none() {
                // `ssh-keygen -R` leaves this copy, and people know to look for it.
                let copy = self.path.with_added_extension("old");
                change.hard_link(&self.path, &copy).or_fail(|| format!("Failed to write {}", copy.display()))?;
            }
            write_atomically(change, &self.path, &bytes::encode(&after))?;
        }
        let is_already_gone = !changed && self.state == Presence::Absent && key.is_some();
        if context.check_mode() && !is_already_gone {
            return Ok(outcome);
        }
        let outcome = outcome.with("name", self.name).with("key", self.key).with("path", self.path);
        Ok(outcome.with("hash_host", self.hash_host).with("state", self.state.as_str()))
    }
}

impl KnownHosts {
    /// The text to add, ending in a newline.
    fn key_line(&self, host: &str) -> Result<Option<String>, Failure> {
        let Some(key) = self.key.as_deref().filter(|key| !key.is_empty()) else { return Ok(None) };
        if host.contains(',') {
            // Upstream's `known_hosts` target matches on these words.
            return Err(Failure::new(
                "Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.",
            ));
        }
        let mut line = key.strip_suffix('\n').unwrap_or(key).to_owned();
        if let Some(entry) = Entry::parse(key).filter(|_| self.hash_host) {
            let mut salt = [0; 20];
            getrandom::fill(&mut salt).or_fail(|| "Cannot make a salt")?;
            line = line.trim().replacen(entry.hosts, &hashed(host, &salt), 1);
        }
        Ok(Some(line + "\n"))
    }

    fn with_key(&self, text: &str, host: &str, key: &str) -> Result<String, Failure> {
        let Some(new) = key.lines().filter_map(Entry::parse).find(|entry| entry.is_for(host)) else {
            // Upstream's `known_hosts` target matches on these words.
            return Err(Failure::new("Host parameter does not match hashed host field in supplied key").with("rc", 1));
        };
        let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
        let rival = lines.iter().enumerate().find_map(|(index, line)| {
            let entry = Entry::parse(line).filter(|entry| entry.is_for(host))?;
            (entry.is_same(&new) || entry.marker.is_none() && entry.kind == new.kind)
                .then_some((index, entry.is_same(&new)))
        });
        match (self.state, rival) {
            (Presence::Present, Some((_, true))) => return Ok(text.to_owned()),
            (_, Some((index, _))) => drop(lines.remove(index)),
            (_, None) => {}
        }
        if self.state == Presence::Present {
            lines.extend(lines.last().is_some_and(|last| !last.ends_with('\n')).then_some("\n"));
            lines.push(key);
        }
        Ok(lines.concat())
    }
}

/// Authorities and revocations stay, as with `ssh-keygen -R`.
fn without_host(text: &str, host: &str) -> String {
    let goes = |line: &str| Entry::parse(line).is_some_and(|entry| entry.marker.is_none() && entry.is_for(host));
    text.split_inclusive('\n').filter(|line| !goes(line)).collect()
}
