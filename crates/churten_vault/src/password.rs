//! Getting one password: from a file, a script, a client script or the user.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use churten_pystd::{path, pwd};
use churten_source::{Diagnostic, Result, notices};

use crate::{Keyring, Purpose, is_encrypted, prompt};

/// The source that `--ask-vault-pass` stands for. AWX waits for the exact words of its prompt.
pub const UNLABELLED_PROMPT: &str = "prompt_ask_vault_pass";
/// How a client script says that it has no password for a vault id.
const UNKNOWN_VAULT_ID: i32 = 2;

pub fn ask(id: Option<&str>, purpose: Purpose) -> Result<Vec<u8>> {
    let (question, confirmation) = match (id, purpose) {
        (Some(id), Purpose::Encrypt) => {
            (format!("New vault password ({id}): "), Some(format!("Confirm new vault password ({id}): ")))
        }
        (None, Purpose::Encrypt) => ("New Vault password: ".into(), Some("Confirm New Vault password: ".into())),
        (Some(id), _) => (format!("Vault password ({id}): "), None),
        (None, _) => ("Vault password: ".into(), None),
    };
    let ask = |question: &str| match prompt::hidden(question) {
        Ok(Some(answer)) => not_empty(answer.trim_ascii().to_vec(), ""),
        Ok(None) => Err(Diagnostic::error(format!(
            "the input ended before the vault password for {} was typed",
            id.unwrap_or("default")
        ))),
        Err(error) => Err(Diagnostic::error(format!("cannot ask for the vault password: {error}"))),
    };
    let password = ask(&question)?;
    match confirmation {
        Some(question) if ask(&question)? != password => Err(Diagnostic::error("Passwords do not match")),
        _ => Ok(password),
    }
}

/// A file that holds a password, or a script that prints one.
pub struct File {
    path: PathBuf,
    is_script: bool,
}

impl File {
    pub fn find(given: &str) -> Result<Self> {
        let expanded = path::expandvars(given, |name| std::env::var(name).ok());
        let expanded = path::expanduser(&expanded, pwd::home_of);
        let path = std::path::absolute(&expanded).unwrap_or_else(|_| expanded.into());
        let message = match path.metadata() {
            Ok(found) if !found.is_dir() => {
                return Ok(Self { path, is_script: found.permissions().mode() & 0o111 != 0 });
            }
            Ok(_) => format!("'{}' is a directory, not a file with a vault password", path.display()),
            Err(_) => format!("there is no vault password file {}", path.display()),
        };
        Err(Diagnostic::error(message))
    }

    /// The file may itself be a vault that one of the passwords so far opens.
    pub fn read(&self, label: &str, so_far: &Keyring) -> Result<Vec<u8>> {
        let shown = self.path.display();
        if self.is_script {
            return not_empty(run_script(&self.path, label)?, &format!(" from script ({shown})"));
        }
        let contents = churten_source::read_file(&self.path)
            .map_err(|error| Diagnostic::error(format!("cannot read the vault password in '{shown}': {error}")))?;
        let password = match contents.trim_ascii() {
            vault_text if is_encrypted(vault_text) => without_line_ends(&so_far.decrypt(vault_text)?.0),
            password => password.to_vec(),
        };
        if password.starts_with("\u{feff}".as_bytes()) || password.starts_with(b"\xff\xfe") {
            // Dropping the mark would lock out the vaults that Ansible has encrypted with this very file.
            let message = format!("{shown} starts with a byte order mark, which counts as part of the vault password");
            notices::warn(Diagnostic::warning(message).help("if decryption fails, save it as UTF-8 without one"));
        }
        not_empty(password, &format!(" from file ({shown})"))
    }
}

/// Whether getting the password from this source would start a program.
pub fn is_script(source: &str) -> bool {
    File::find(source).is_ok_and(|file| file.is_script)
}

/// A script whose name ends in `-client` is told which password is wanted.
fn run_script(script: &Path, label: &str) -> Result<Vec<u8>> {
    let is_client = script.file_stem().is_some_and(|stem| stem.as_encoded_bytes().ends_with(b"-client"));
    let name = format!("password {}script {}", if is_client { "client " } else { "" }, script.display());
    let mut command = Command::new(script);
    command.stdin(Stdio::inherit()).stderr(if is_client { Stdio::piped() } else { Stdio::inherit() });
    if is_client && !label.is_empty() {
        command.args(["--vault-id", label]);
    }
    let output = command.output().map_err(|error| {
        Diagnostic::error(format!("Problem running vault {name} ({error})."))
            .help("if this file holds the password itself, remove its executable bit")
    })?;
    let complaint = String::from_utf8_lossy(output.stderr.trim_ascii());
    let message = match output.status.code().unwrap_or(-1) {
        0 => return Ok(without_line_ends(&output.stdout)),
        UNKNOWN_VAULT_ID if is_client => format!("has no password for the vault id {label}: {complaint}"),
        code if is_client => {
            format!("ended with status {code} when asked for the vault id {label}: {complaint}")
        }
        code => format!("returned non-zero ({code})"),
    };
    Err(Diagnostic::error(format!("Vault {name} {message}")))
}

fn without_line_ends(text: &[u8]) -> Vec<u8> {
    let is_content = |byte: &u8| !matches!(byte, b'\r' | b'\n');
    let end = text.iter().rposition(is_content).map_or(0, |last| last + 1);
    text[text.iter().position(is_content).unwrap_or(0)..end].to_vec()
}

fn not_empty(password: Vec<u8>, source: &str) -> Result<Vec<u8>> {
    if password.is_empty() {
        return Err(Diagnostic::error(format!("Invalid vault password was provided{source}")).note("it is empty"));
    }
    Ok(password)
}
