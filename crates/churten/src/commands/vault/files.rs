//! The actions on whole files. Where there are several, all are read and converted before any is written.

use std::fmt;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use churten_config::Config;
use churten_report::stdio::Stream;
use churten_source::{Diagnostic, Result, notices};
use churten_value::bytes;
use churten_vault::replacement::{Access, Replacement};
use churten_vault::{Keyring, Secret, editor};

use super::Sealer;
use crate::screen;

#[derive(Clone, PartialEq)]
pub enum Place {
    /// Standard input or output, which is written `-`.
    Stream,
    File(PathBuf),
}

impl Place {
    pub fn new(name: &str) -> Self {
        if name == "-" { Self::Stream } else { Self::File(bytes::to_path(name)) }
    }

    /// With `~` and variables expanded, which a shell leaves alone after `--output=`.
    pub fn expanded(name: &str, config: &Config) -> Self {
        if name == "-" { Self::Stream } else { Self::File(config.expand_path(name)) }
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        let mut contents = Vec::new();
        match self {
            Self::Stream => io::stdin().read_to_end(&mut contents),
            Self::File(path) => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut contents)),
        }
        .map_err(|error| Diagnostic::error(format!("cannot read {self}: {error}")))?;
        Ok(contents)
    }

    /// Nothing is masked here: the contents are what was asked for.
    pub fn write(&self, contents: &[u8], access: Access) -> Result<()> {
        let Self::File(path) = self else {
            screen::flush();
            Stream::Stdout.send(contents);
            return Ok(());
        };
        Replacement::prepare(path, access)?.commit_and_wipe(contents)
    }

    fn open<'a>(&self, keyring: &'a Keyring, doing: &str) -> Result<Opened<'a>> {
        let vault = self.read()?;
        let (plaintext, secret) =
            keyring.decrypt(&vault).map_err(|error| error.context(format_args!("Failed to {doing} '{self}'")))?;
        Ok(Opened { vault, plaintext, secret })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stream => f.write_str("-"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

struct Opened<'a> {
    vault: Vec<u8>,
    plaintext: Vec<u8>,
    secret: &'a Secret,
}

fn convert(pairs: &[(Place, Place)], access: Access, change: impl Fn(&Place) -> Result<Vec<u8>>) -> Result<()> {
    let results = pairs.iter().map(|(source, _)| change(source)).collect::<Result<Vec<_>>>()?;
    for (_, target) in pairs {
        if let Place::File(path) = target {
            Replacement::prepare(path, access)?;
        }
    }
    pairs.iter().zip(results).try_for_each(|((_, target), result)| target.write(&result, access))
}

pub fn encrypt(pairs: &[(Place, Place)], sealer: &Sealer) -> Result<()> {
    convert(pairs, Access::Private, |source| {
        Ok(sealer.seal(&source.read()?).map_err(|error| error.note(format!("the input is {source}")))?.into())
    })
}

pub fn decrypt(pairs: &[(Place, Place)], keyring: &Keyring) -> Result<()> {
    convert(pairs, Access::Private, |source| Ok(source.open(keyring, "decrypt")?.plaintext))
}

pub fn rekey(files: &[String], keyring: &Keyring, sealer: &Sealer) -> Result<()> {
    let pairs: Vec<_> = files.iter().map(|file| (Place::new(file), Place::new(file))).collect();
    convert(&pairs, Access::AsBefore, |source| Ok(sealer.seal(&source.open(keyring, "rekey")?.plaintext)?.into()))
}

pub fn view(source: &Place, keyring: &Keyring, config: &Config) -> Result<()> {
    let mut plaintext = source.open(keyring, "view")?.plaintext;
    if io::stdout().is_terminal() && screen::show_in_pager(&plaintext, config) {
        return Ok(());
    }
    if !plaintext.ends_with(b"\n") {
        plaintext.push(b'\n');
    }
    Place::Stream.write(&plaintext, Access::Private)
}

pub fn create(file: &str, sealer: &Sealer, config: &Config) -> Result<()> {
    let path = bytes::to_path(file);
    if path.exists() {
        return Err(Diagnostic::error(format!("{file} exists already: change it with `vault edit`")));
    }
    if let Some(directory) = path.parent().filter(|directory| !directory.as_os_str().is_empty() && !directory.exists())
    {
        notices::warn(Diagnostic::warning(format!("{} does not exist, creating...", directory.display())));
        std::fs::create_dir_all(directory)
            .map_err(|error| Diagnostic::error(format!("cannot create {}: {error}", directory.display())))?;
    }
    let replacement = Replacement::prepare(&path, Access::Private)?;
    let vault = sealer.seal(&run_editor(b"", &path, config)?)?;
    replacement.commit(vault.as_bytes()).map_err(|error| rescue(error, &vault, config))
}

/// The file keeps its label and the password that opened it.
pub fn edit(file: &str, keyring: &Keyring, config: &Config) -> Result<()> {
    let path = bytes::to_path(file);
    let source = Place::File(path.clone());
    let Opened { vault, plaintext, secret } = source.open(keyring, "edit")?;
    let replacement = Replacement::prepare(&path, Access::AsBefore)?;
    let edited = run_editor(&plaintext, &path, config)?;
    if edited == plaintext {
        return Ok(());
    }
    let secret = Secret { id: churten_vault::vault_id_of(&vault).unwrap_or_default(), ..secret.clone() };
    let sealed = churten_vault::encrypt(&edited, &secret, keyring.fixed_salt())?;
    let saved = match source.read() {
        Ok(now) if now != vault => {
            Err(Diagnostic::error(format!("{file} was changed by something else while it was being edited")))
        }
        _ => replacement.commit(sealed.as_bytes()),
    };
    saved.map_err(|error| rescue(error, &sealed, config))
}

/// The plain text stays off the disk where the session has a directory in memory.
fn run_editor(plaintext: &[u8], vault: &Path, config: &Config) -> Result<Vec<u8>> {
    let in_memory = config.env("XDG_RUNTIME_DIR").map(|directory| directory.to_path());
    let is_usable = |directory: &PathBuf| rustix::fs::access(directory, rustix::fs::Access::WRITE_OK).is_ok();
    screen::flush();
    editor::edit(
        plaintext,
        vault,
        &config.vault.editor,
        in_memory.filter(is_usable).as_ref().unwrap_or(&config.paths.local_tmp),
    )
}

/// Keeps edits that could not be saved in their place, still encrypted.
fn rescue(error: Diagnostic, vault: &str, config: &Config) -> Diagnostic {
    let path = config.paths.local_tmp.join(format!("unsaved-vault-{}", std::process::id()));
    match std::fs::create_dir_all(&config.paths.local_tmp).and_then(|()| std::fs::write(&path, vault)) {
        Ok(()) => error.help(format!("the edited vault is kept as {}", path.display())),
        Err(_) => error.help(format!("the edited vault is:\n{vault}")),
    }
}
