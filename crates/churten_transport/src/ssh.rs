//! The command line of `ssh`. Of two values for one option it takes the first, so the order here is the precedence.

use std::fs::{DirBuilder, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::process::Stdio;
use std::time::Duration;

use churten_protocol::Peer;
use churten_value::bytes;
use sha1::{Digest, Sha1};

use crate::route::{command_of, words};
use crate::settings::options::{PasswordMechanism, Ssh};
use crate::watch::silence_limit;
use crate::{Error, Result};

/// What `ssh` exits with when the fault is its own.
pub(crate) const FAILURE: i32 = 255;

/// A key that was given as a variable. It is never on a disk: `ssh` reads it from this process's memory.
pub(crate) struct KeyInMemory {
    _file: File,
    path: String,
}

impl KeyInMemory {
    pub fn new(key: &str) -> std::io::Result<Self> {
        let (mut file, path) = churten_os::file_in_memory("key")?;
        file.set_permissions(Permissions::from_mode(0o600))?;
        // OpenSSH refuses a key with carriage returns, or without a final newline.
        writeln!(file, "{}", key.trim().replace('\r', ""))?;
        Ok(Self { _file: file, path })
    }
}

impl Ssh {
    pub(crate) fn given_password(&self) -> Option<&str> {
        self.password.as_deref().filter(|password| !password.is_empty())
    }

    /// The password, unless the user wants `ssh` to ask for it in its own way.
    pub(crate) fn password_to_send(&self) -> Option<&str> {
        self.given_password().filter(|_| self.password_mechanism != PasswordMechanism::Disable)
    }

    /// Whether logging in takes something that only the controller may have.
    pub(crate) fn has_secret(&self) -> bool {
        let secrets = [&self.password, &self.private_key, &self.private_key_passphrase];
        secrets.iter().any(|secret| secret.as_ref().is_some_and(|text| !text.is_empty()))
    }

    /// The program and its options, without the host.
    pub(crate) fn argv(&self, key: Option<&KeyInMemory>) -> Result<Vec<String>> {
        let mut argv = self.given_argv(key)?;
        let mentions = |option| argv.iter().any(|word| word.to_ascii_lowercase().contains(option));
        if mentions("controlpersist") && !mentions("controlpath") {
            argv.extend(flags(vec![format!("ControlPath={}", quoted(&self.control_socket()?))]));
        }
        argv.extend(flags(self.default_options()));
        Ok(argv)
    }

    /// The same for an `ssh` on a jump host, where there is nobody to ask and no directory for control masters.
    pub(crate) fn argv_on_jump_host(&self) -> Result<Vec<String>> {
        let mut argv = self.given_argv(None)?;
        argv.extend(flags(self.default_options()));
        argv.extend(flags(vec!["BatchMode=yes".into()]));
        Ok(argv)
    }

    fn given_argv(&self, key: Option<&KeyInMemory>) -> Result<Vec<String>> {
        let mut argv = vec![self.executable.clone()];
        argv.extend((self.verbosity > 0).then(|| format!("-{}", "v".repeat(self.verbosity.into()))));
        argv.extend(words("ssh_args", &self.args)?);
        argv.extend(flags(self.destination_options()));
        argv.extend(flags(self.login_options(key)?));
        argv.extend(words("ssh_common_args", &self.common_args)?);
        argv.extend(words("ssh_extra_args", &self.extra_args)?);
        Ok(argv)
    }

    /// For how long a control master keeps a login that is not used. One that only `~/.ssh/config` asks for is not
    /// known of, which costs only sessions.
    pub(crate) fn login_lifetime(&self) -> Duration {
        let words = self.given_argv(None).unwrap_or_default();
        let is_shared = !words.windows(2).any(|pair| pair == ["-S", "none"])
            && option(&words, "controlpath").as_deref() != Some("none")
            && option(&words, "controlmaster").is_some_and(|master| !matches!(master.as_str(), "no" | "false"));
        match option(&words, "controlpersist").filter(|_| is_shared).as_deref() {
            None => Duration::ZERO,
            Some("yes" | "true" | "0") => Duration::MAX,
            Some(time) => Duration::from_secs(seconds_in(time).unwrap_or(0)),
        }
    }

    fn destination_options(&self) -> Vec<String> {
        let user = self.user.as_deref().filter(|user| !user.is_empty());
        let options = [
            (!self.host_key_checking).then(|| "StrictHostKeyChecking=no".into()),
            self.port.map(|port| format!("Port={port}")),
            user.map(|user| format!("User={}", quoted(user))),
            Some(format!("ConnectTimeout={}", self.timeout)),
        ];
        options.into_iter().flatten().collect()
    }

    fn login_options(&self, key: Option<&KeyInMemory>) -> Result<Vec<String>> {
        let identity = |path: &str| format!("IdentityFile={}", quoted(path));
        let mut options = match (key, self.private_key_file.as_deref()) {
            (Some(key), _) => vec!["IdentitiesOnly=yes".into(), identity(&key.path)],
            (None, None | Some("")) => Vec::new(),
            (None, Some(path)) => vec![identity(path)],
        };
        let methods = match (self.given_password(), self.pkcs11_provider.as_str()) {
            (Some(_), "") => return Ok(options),
            (None, "") => "gssapi-with-mic,gssapi-keyex,hostbased,publickey",
            (None, _) => {
                return Err(Error::Failed(
                    "`pkcs11_provider` needs the token's PIN: give it as the connection's password".into(),
                ));
            }
            (Some(_), provider) => {
                options.push(format!("PKCS11Provider={provider}"));
                "publickey"
            }
        };
        options.push(format!("PreferredAuthentications={methods}"));
        options.extend(["KbdInteractiveAuthentication=no".into(), "PasswordAuthentication=no".into()]);
        Ok(options)
    }

    fn default_options(&self) -> Vec<String> {
        // A wrong password is tried once, so that the account is not locked.
        let mut options: Vec<_> =
            self.password_to_send().map(|_| "NumberOfPasswordPrompts=1".into()).into_iter().collect();
        if let Some(limit) = silence_limit() {
            // This covers what runs without the agent, and ends a control master whose host has gone. `ssh` gives
            // up one interval after the third question.
            let interval = limit.as_secs().div_ceil(4);
            options.extend([format!("ServerAliveInterval={interval}"), "ServerAliveCountMax=3".into()]);
        }
        options
    }

    /// Named as Ansible names it, so that the two share a control master.
    fn control_socket(&self) -> Result<String> {
        let directory = &self.control_path_dir;
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(directory)
            .map_err(|error| Error::Failed(format!("Cannot write to ControlPath {}: {error}", directory.display())))?;
        let directory = bytes::from_path(directory);
        if let Some(pattern) = self.control_path.as_deref().filter(|pattern| !pattern.is_empty()) {
            let parts = pattern.split("%%").map(|part| part.replace("%(directory)s", &directory));
            return Ok(parts.collect::<Vec<_>>().join("%"));
        }
        let port = self.port.map_or("None".into(), |port| port.to_string());
        let digest = Sha1::digest(format!("{}-{port}-{}", self.host, self.user.as_deref().unwrap_or("None")));
        Ok(format!("{directory}/{}", hex::encode(&digest[..5])))
    }

    /// Makes the next connection log in afresh. Sessions that are under way go on.
    pub(crate) fn stop_control_master(&self) -> Result<()> {
        let mut argv = self.argv(None)?;
        argv.extend(["-O", "stop", "--", &self.host].map(String::from));
        // It fails when there is no master, which is as good.
        if let Ok(child) = command_of(&argv).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
            Peer::reap(child, Duration::from_secs(5));
        }
        Ok(())
    }

    /// The error for an `ssh` that exited with [`FAILURE`] after writing `complaint`.
    pub(crate) fn failure(&self, complaint: &str) -> Error {
        if self.password_to_send().is_some() && complaint.contains("Host key verification failed") {
            return Error::Failed(format!(
                "no password is sent to a host whose key is unknown: add the key of {} to known_hosts",
                self.host
            ));
        }
        let complaint = if complaint.is_empty() { "it gave no reason; its `LogLevel` may hide one" } else { complaint };
        // Upstream's `connection_ssh` target matches on these words.
        Error::Unreachable(format!("Failed to connect to the host via ssh: {complaint}"))
    }
}

fn flags(options: Vec<String>) -> impl Iterator<Item = String> {
    options.into_iter().flat_map(|option| ["-o".into(), option])
}

/// The value that `-o` first gives an option, all in lower case.
fn option(words: &[String], name: &str) -> Option<String> {
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let setting = match word.strip_prefix("-o") {
            None => continue,
            Some("") => words.next()?,
            Some(joined) => joined,
        };
        let setting = setting.trim().to_ascii_lowercase();
        if let Some((_, value)) = setting.split_once(['=', ' ']).filter(|(given, _)| *given == name) {
            return Some(value.trim_matches(['=', ' ', '"']).into());
        }
    }
    None
}

/// A time as OpenSSH writes it, such as `90` or `1h30m`.
fn seconds_in(time: &str) -> Option<u64> {
    const UNITS: [(char, u64); 5] = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];
    let mut seconds = 0u64;
    for part in time.split_inclusive(|letter: char| letter.is_ascii_alphabetic()) {
        let with_unit = UNITS.iter().find_map(|(unit, length)| Some((part.strip_suffix(*unit)?, *length)));
        let (number, length) = with_unit.unwrap_or((part, 1));
        seconds = seconds.saturating_add(number.parse::<u64>().ok()?.saturating_mul(length));
    }
    Some(seconds)
}

fn quoted(value: &str) -> String {
    if value.contains('"') { format!("'{value}'") } else { format!("\"{value}\"") }
}
