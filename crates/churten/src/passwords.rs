//! Passwords and other secrets that are given before a run.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use churten_config::Config;
use churten_events::Console;
use churten_source::{Diagnostic, Result, secrets};
use churten_value::{Value, bytes};

#[derive(Default)]
pub struct Passwords {
    pub login: Option<String>,
    pub privilege: Option<String>,
}

impl Passwords {
    /// Asks for them or reads them, as the configuration says.
    pub fn obtain(config: &Config, console: &dyn Console) -> Result<Self> {
        let (connection, privilege) = (&config.connection, &config.privilege);
        let login = match connection.ask_password {
            true => console.ask("SSH password: ", true)?,
            false => connection.password_file.as_deref().map(read_password).transpose()?,
        };
        let method = if privilege.agnostic_prompt { "BECOME".to_owned() } else { privilege.method.to_uppercase() };
        let privilege = match (privilege.ask_password, connection.ask_password) {
            (true, true) => {
                let answer = console.ask(&format!("{method} password[defaults to SSH password]: "), true)?;
                answer.filter(|answer| !answer.is_empty()).or_else(|| login.clone())
            }
            (true, false) => console.ask(&format!("{method} password: "), true)?,
            (false, _) => privilege.password_file.as_deref().map(read_password).transpose()?,
        };
        login.iter().chain(&privilege).for_each(|password| secrets::register(password));
        Ok(Self { login, privilege })
    }
}

/// Masks what the configured files list: each is `{version: 1, secrets: [...]}`.
pub fn register_listed_secrets(config: &Config) -> Result<()> {
    for path in &config.vault.secrets_files {
        let refuse = |problem: &str| Diagnostic::error(format!("Secrets input file '{}' {problem}.", path.display()));
        let contents = if is_program(path) { run(path, "Secrets input file") } else { read(path) }?;
        // The parser's own message could quote a secret.
        let listing = churten_yaml::parse(&bytes::decode(&contents), false).map_err(|_| refuse("is not valid YAML"))?;
        if listing.as_map().is_none() {
            // Upstream's `secret_masking_secret_input` target matches on these words.
            return Err(refuse(&format!("must contain a mapping, not a {}", listing.type_name())));
        }
        let version = listing.get("version").unwrap_or(&Value::None);
        if version.as_int() != Some(1) {
            return Err(refuse(&format!("has an unsupported version {version:?}; supported versions are: 1")));
        }
        let listed =
            listing.get("secrets").and_then(Value::as_list).ok_or_else(|| refuse("must contain a 'secrets' list"))?;
        for (index, secret) in listed.iter().enumerate() {
            // Upstream's `secret_masking_secret_input` target matches on these words.
            let not_text = || refuse(&format!("entry secrets[{index}] must be a string, not a {}", secret.type_name()));
            secrets::register(secret.as_str().ok_or_else(not_text)?);
        }
    }
    Ok(())
}

fn read_password(path: &Path) -> Result<String> {
    let contents = match path {
        _ if path == Path::new("-") => {
            let mut input = Vec::new();
            std::io::stdin().read_to_end(&mut input).map_err(|cause| unreadable(path, &cause))?;
            input
        }
        _ if !path.exists() => {
            return Err(Diagnostic::error(format!("there is no password file {}", path.display())));
        }
        _ if is_program(path) => run(path, "The password script")?,
        _ => read(path)?.trim_ascii().to_vec(),
    };
    match bytes::decode(&contents).trim_start_matches('\u{feff}').trim_matches(['\r', '\n']) {
        "" => Err(Diagnostic::error(format!("the password file {} is empty", path.display()))),
        password => Ok(password.to_owned()),
    }
}

fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

fn run(path: &Path, role: &str) -> Result<Vec<u8>> {
    let shown = path.display();
    let output = Command::new(path).stdin(Stdio::inherit()).stderr(Stdio::inherit()).output().map_err(|cause| {
        Diagnostic::error(format!("{role} '{shown}' could not be run: {cause}"))
            .help("if the file is no program, take away its permission to execute")
    })?;
    match output.status.code() {
        Some(0) => Ok(output.stdout),
        code => {
            Err(Diagnostic::error(format!("{role} '{shown}' returned non-zero exit status {}.", code.unwrap_or(-1))))
        }
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| unreadable(path, &cause))
}

fn unreadable(path: &Path, cause: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read '{}': {cause}", path.display()))
}
