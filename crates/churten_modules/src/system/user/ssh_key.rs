//! An account's own SSH key pair.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use churten_params::{Params, RawMode};

use crate::files::{Content, FileAttributes, Replacement};
use crate::{Change, Context, Failure, OrFail, Success, accounts, probe};

#[derive(Params)]
pub struct SshKey {
    /// Make an SSH key for the user, unless there is one.
    generate_ssh_key: Option<bool>,
    /// The key's type.
    #[param(default = "rsa")]
    ssh_key_type: String,
    /// The key's size; 0 leaves it to `ssh-keygen`.
    #[param(default = 0)]
    ssh_key_bits: i64,
    /// The private key's file, which may be relative to the home directory. The default is `.ssh/id_<type>`.
    ssh_key_file: Option<PathBuf>,
    /// The key's comment. The default is `ansible-generated on <host name>`.
    ssh_key_comment: Option<String>,
    /// The key's passphrase.
    #[param(no_log)]
    ssh_key_passphrase: Option<String>,
}

impl SshKey {
    pub fn ensure(
        &self,
        context: &Context,
        account: &accounts::User,
        force: bool,
        outcome: &mut Success,
    ) -> Result<(), Failure> {
        if self.generate_ssh_key != Some(true) {
            return Ok(());
        }
        let file = self.ssh_key_file.clone().unwrap_or_else(|| format!(".ssh/id_{}", self.ssh_key_type).into());
        let lacks_home = file.is_relative() && !account.home.exists();
        let private = account.home.join(file);
        let public = private.with_added_extension("pub");
        let is_wanted = may_write(context, "private", &private, force) && may_write(context, "public", &public, force);
        if is_wanted {
            let Some(change) = context.change()? else {
                context
                    .foresee_unknown_at(private.parent().filter(|it| !it.exists()).unwrap_or(&private), "ssh-keygen");
                context.foresee_unknown_at(&public, "ssh-keygen");
                return describe(context, private, outcome);
            };
            if lacks_home {
                let message = format!("the user {} has no home directory to keep a key in", account.name);
                return Err(Failure::new(message).with("rc", 1));
            }
            self.generate(change, account, &private).map_err(|failure| failure.with("name", &account.name))?;
        }
        describe(context, private, outcome)
    }

    /// The pair is made out of the user's reach and then put in place, so a failure keeps the old one.
    fn generate(&self, change: Change, account: &accounts::User, private: &Path) -> Result<(), Failure> {
        let context = change.context();
        let directory = private.parent().unwrap_or(Path::new("/"));
        if !directory.exists() {
            let made = DirBuilder::new()
                .mode(0o700)
                .create(directory)
                .and_then(|()| change.set_owner(directory, Some(account.uid), Some(account.gid)));
            made.or_fail(|| format!("cannot create {}", directory.display()))?;
        }
        let staged = context.temp_dir()?.join("key");
        let comment = self
            .ssh_key_comment
            .as_ref()
            .map(|comment| context.expand(comment))
            .unwrap_or_else(|| format!("ansible-generated on {}", probe::host_name()));
        let keygen = context.tool("ssh-keygen")?.args(["-t", &self.ssh_key_type, "-C", &comment, "-f"]).arg(&staged);
        let keygen = keygen.option("-b", Some(self.ssh_key_bits).filter(|bits| *bits > 0));
        match &self.ssh_key_passphrase {
            // With no terminal and no askpass program, it reads the passphrase from its input.
            Some(secret) => keygen
                .without_terminal()
                .env("SSH_ASKPASS_REQUIRE", "never")
                .env("DISPLAY", "")
                .stdin(format!("{secret}\n{secret}\n")),
            None => keygen.args(["-N", ""]),
        }
        .run_checked(change)?;
        for (extension, mode) in [("", 0o600), ("pub", 0o644)] {
            let (owner, group) = (Some(account.uid.to_string()), Some(account.gid.to_string()));
            let attributes = FileAttributes { owner, group, mode: Some(RawMode::Number(mode)), ..Default::default() };
            let (from, to) = (staged.with_added_extension(extension), private.with_added_extension(extension));
            Replacement::new(&to, &attributes).install(change, Content::File(&from))?;
        }
        Ok(())
    }
}

fn describe(context: &Context, private: PathBuf, outcome: &mut Success) -> Result<(), Failure> {
    if private.exists() || !context.is_planning() {
        outcome.set("ssh_fingerprint", fingerprint(context, &private)?);
        outcome.set("ssh_public_key", probe::read(private.with_added_extension("pub")));
    }
    outcome.set("ssh_key_file", private);
    Ok(())
}

fn may_write(context: &Context, half: &str, path: &Path, force: bool) -> bool {
    if path.symlink_metadata().is_err() {
        return true;
    }
    let described = format!("existing ssh key {half} file \"{}\"", path.display());
    context.warn(if force {
        format!("Overwriting {described}")
    } else {
        format!("Found {described}, no force, so skipping ssh-keygen generation")
    });
    force
}

fn fingerprint(context: &Context, private: &Path) -> Result<String, Failure> {
    if !private.exists() {
        return Ok(String::new());
    }
    let output = context.tool("ssh-keygen")?.args(["-l", "-f"]).arg(private).query()?;
    Ok(if output.success() { output.stdout_text() } else { output.stderr_text() }.trim().to_owned())
}
