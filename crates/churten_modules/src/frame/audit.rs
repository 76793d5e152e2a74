//! The entry that each call of a module leaves in the host's log.
//!
//! It has Ansible's form, `ansible-NAME: Invoked with KEY=VALUE ...`, which audit rules and log searches match on. It
//! goes to `/dev/log`, where journald and every syslog daemon listen. A host without that socket gets no entry.

use std::io::{self, Write};
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::time::Duration;

use churten_params::{Param, Spec};
use churten_protocol::Audit;
use churten_pystd::time;
use churten_value::{Map, Value, bytes};

use crate::Context;

const SOCKET: &str = "/dev/log";
const HIDDEN: &str = "$REDACTED$";
const INFO_PRIORITY: u8 = 6;

/// A datagram that is larger than the socket's buffer would be lost whole.
const MAX_MESSAGE_BYTES: usize = 48 << 10;
/// A log daemon that hangs must not stop the run.
const SEND_TIMEOUT: Duration = Duration::from_secs(1);

/// Words that mark a key inside an argument, such as an HTTP header or a form's field, as a credential.
const CREDENTIAL_WORDS: [&str; 7] = ["auth", "cookie", "credential", "key", "pass", "secret", "token"];

/// Logs a call. An early one only keeps its entry, since its task may never have a turn.
///
/// `given` has the arguments as the task wrote them, and `validated` has them converted and with defaults.
pub(super) fn note_call(context: &Context, module: &str, spec: &Spec, given: &Map, validated: &Map) {
    let (Some(audit), Some(name)) = (&context.request().audit, logged_name(module)) else { return };
    let mut masking = Masking { secrets: audit.secrets.clone() };
    // The value of a `no_log` parameter may also be part of another.
    masking.secrets.extend(context.notes().secrets.iter().map(Value::to_string));
    let entry = masking.entry(audit, name, spec, given, validated);
    if context.request().is_early {
        context.notes().log_entry = Some(entry);
    } else {
        write_log_entry(&entry);
    }
}

/// As with `syslog(3)`, a log that cannot be reached is no failure of the task.
pub fn write_log_entry(entry: &str) {
    _ = send(&bytes::encode(entry));
}

struct Masking {
    secrets: Vec<String>,
}

impl Masking {
    fn entry(&self, audit: &Audit, name: &str, spec: &Spec, given: &Map, validated: &Map) -> String {
        let mut message = audit.prefix.as_ref().map(|prefix| format!("{prefix} ")).unwrap_or_default();
        message += "Invoked with";
        for (key, value) in validated.iter() {
            let key = key.to_text();
            let Some(param) = spec.param(&key) else { continue };
            let shown = if is_confidential(name, param, validated) {
                HIDDEN.to_owned()
            } else {
                self.shown(param, given, value)
            };
            message += &format!(" {key}={shown}");
        }
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));

        let priority = facility_number(&audit.facility) << 3 | INFO_PRIORITY;
        let stamp = time::now().strftime("%b %e %H:%M:%S");
        format!("<{priority}>{stamp} ansible-{name}: {}", message.replace('\0', "\\x00"))
    }

    /// Conversion may split or respell a secret, so an argument that holds one is shown as it was given.
    fn shown(&self, param: &Param, given: &Map, validated: &Value) -> String {
        let mut written = param.names().filter_map(|name| given.get(name));
        let value = written.find(|value| self.holds_secret(value)).unwrap_or(validated);
        self.masked(value).to_string()
    }

    fn holds_secret(&self, value: &Value) -> bool {
        match value {
            _ if self.secrets.is_empty() => false,
            Value::List(items) => items.iter().any(|item| self.holds_secret(item)),
            Value::Map(entries) => entries.iter().any(|(key, item)| self.holds_secret(key) || self.holds_secret(item)),
            scalar => {
                let text = scalar.to_text();
                self.secrets.iter().any(|secret| text.contains(secret.as_str()))
            }
        }
    }

    /// Each string is masked by itself, since printing a list or a map escapes the strings in it.
    fn masked(&self, value: &Value) -> Value {
        match value {
            Value::List(items) => items.iter().map(|item| self.masked(item)).collect(),
            Value::Map(entries) => {
                let entry = |(key, item): (&Value, &Value)| {
                    let item = if names_credential(&key.to_text()) { HIDDEN.into() } else { self.masked(item) };
                    (self.masked(key), item)
                };
                entries.iter().map(entry).collect::<Map>().into()
            }
            Value::Str(text) => without_url_credentials(&without(text, &self.secrets)).into(),
            Value::Vault(_) => HIDDEN.into(),
            scalar if self.holds_secret(scalar) => HIDDEN.into(),
            scalar => scalar.clone(),
        }
    }
}

/// The name of the module that Ansible's action would have run. For `script` that is none.
fn logged_name(module: &str) -> Option<&str> {
    match crate::registry::short_name(module) {
        "command" | "shell" => Some("ansible.legacy.command"),
        "copy" => Some("ansible.legacy.copy"),
        "script" => None,
        _ => Some(module),
    }
}

fn is_confidential(module: &str, param: &Param, values: &Map) -> bool {
    match (crate::registry::short_name(module), param.name.as_str()) {
        ("copy", "content") | ("expect", "responses") => true,
        ("debconf", "value") => values.get_str("vtype") == Some("password"),
        _ => param.no_log,
    }
}

fn names_credential(key: &str) -> bool {
    let key = key.to_lowercase();
    CREDENTIAL_WORDS.iter().any(|word| key.contains(word))
}

/// Secrets may overlap, so all are found before any is replaced.
fn without(text: &str, secrets: &[String]) -> String {
    let found = secrets.iter().flat_map(|secret| text.match_indices(secret.as_str()));
    let mut ranges: Vec<(usize, usize)> = found.map(|(start, secret)| (start, start + secret.len())).collect();
    ranges.sort_unstable();
    let mut output = String::new();
    let mut copied_up_to = 0;
    for (start, end) in ranges {
        if start >= copied_up_to {
            output += &text[copied_up_to..start];
            output += HIDDEN;
        }
        copied_up_to = copied_up_to.max(end);
    }
    output + &text[copied_up_to..]
}

/// Hides what stands between `://` and `@`. An HTTP user's name goes too, since a token is often given in its place.
fn without_url_credentials(text: &str) -> String {
    let mut parts = text.split("://");
    let mut output = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_http = output.ends_with("http") || output.ends_with("https");
        output += "://";
        let authority = part.split(|letter: char| letter == '/' || letter.is_whitespace()).next().unwrap_or_default();
        match authority.rsplit_once('@') {
            Some((user, _)) if is_http || user.contains(':') => {
                output += HIDDEN;
                output += &part[user.len()..];
            }
            _ => output += part,
        }
    }
    output
}

/// As in `syslog.h`. An unknown name means `LOG_USER`, as it does to Ansible.
fn facility_number(name: &str) -> u8 {
    #[rustfmt::skip]
    const NUMBERS: [(&str, u8); 18] = [
        ("LOG_MAIL", 2), ("LOG_DAEMON", 3), ("LOG_AUTH", 4), ("LOG_SYSLOG", 5), ("LOG_LPR", 6), ("LOG_NEWS", 7),
        ("LOG_UUCP", 8), ("LOG_CRON", 9), ("LOG_AUTHPRIV", 10), ("LOG_FTP", 11), ("LOG_LOCAL0", 16), ("LOG_LOCAL1", 17),
        ("LOG_LOCAL2", 18), ("LOG_LOCAL3", 19), ("LOG_LOCAL4", 20), ("LOG_LOCAL5", 21), ("LOG_LOCAL6", 22),
        ("LOG_LOCAL7", 23),
    ];
    NUMBERS.iter().find(|(known, _)| *known == name).map_or(1, |(_, number)| *number)
}

/// The socket is opened each time, since a task may have restarted the daemon.
fn send(entry: &[u8]) -> io::Result<()> {
    let socket = UnixDatagram::unbound()?;
    socket.set_write_timeout(Some(SEND_TIMEOUT))?;
    match socket.send_to(entry, SOCKET) {
        // syslog-ng may listen on a stream, where a null byte ends an entry.
        Err(error) if error.raw_os_error() == Some(libc::EPROTOTYPE) => {
            let mut stream = UnixStream::connect(SOCKET)?;
            stream.set_write_timeout(Some(SEND_TIMEOUT))?;
            stream.write_all(&[entry, b"\0"].concat())
        }
        sent => sent.map(drop),
    }
}
