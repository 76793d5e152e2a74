//! Letting the user edit plain text, none of which outlives the editing.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use churten_source::{Diagnostic, Result};

use crate::replacement::wipe;

/// Waits for its input to close, which happens however this process ends, `kill -9` included.
const JANITOR: &str = r#"trap '' HUP INT QUIT TERM; read -r _; rm -rf -- "$1""#;

/// Opens `plaintext` in `editor`, a command line, and returns what was saved.
///
/// The text is in a private directory below `scratch`, under the same name as `vault` so that editors know its kind.
/// Their swap and backup files land there too, and go with it.
pub fn edit(plaintext: &[u8], vault: &Path, editor: &str, scratch: &Path) -> Result<Vec<u8>> {
    let refused = |cause: &dyn std::fmt::Display| {
        Diagnostic::error(format!("cannot start the editor \"{editor}\": {cause}")).note("the vault is unchanged")
    };
    let words = churten_pystd::shlex::split(editor).map_err(|error| refused(&error))?;
    let (program, arguments) = words.split_first().ok_or_else(|| refused(&"EDITOR is empty"))?;
    let draft = Draft::new(plaintext, vault, scratch)
        .map_err(|error| Diagnostic::error(format!("cannot make a file to edit in {}: {error}", scratch.display())))?;
    match Command::new(program).args(arguments).arg(&draft.path).status() {
        Ok(status) if status.success() => fs::read(&draft.path).map_err(|error| refused(&error)),
        Ok(status) => Err(refused(&status)),
        Err(error) => Err(refused(&error)),
    }
}

struct Draft {
    path: PathBuf,
    janitor: Child,
}

impl Draft {
    fn new(plaintext: &[u8], vault: &Path, scratch: &Path) -> io::Result<Self> {
        fs::create_dir_all(scratch)?;
        let private = fs::Permissions::from_mode(0o700);
        let directory = tempfile::Builder::new().prefix("vault-").permissions(private).tempdir_in(scratch)?;
        let janitor = Command::new("/bin/sh")
            .args(["-c", JANITOR, "sh"])
            .arg(directory.path())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let draft = Self { path: directory.keep().join(vault.file_name().unwrap_or("vault".as_ref())), janitor };
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&draft.path)?;
        io::Write::write_all(&mut file, plaintext)?;
        Ok(draft)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = File::options().write(true).open(&self.path).and_then(wipe);
        // Waiting closes the janitor's input first.
        let _ = self.janitor.wait();
    }
}
