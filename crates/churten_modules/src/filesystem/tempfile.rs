//! The `tempfile` module.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use churten_params::{Choice, Params, Returned, returns};
use churten_value::repr;
use rustix::fs::Access;

use crate::files::is_accessible;
use crate::{CheckMode, Context, Failure, Module, OrFail, Outcome};

/// Make a private file or directory with a new name. It stays until a task removes it.
#[derive(Params)]
pub struct Tempfile {
    /// What to make.
    #[param(default = "file")]
    state: Kind,
    /// The directory to make it in, if not the system's.
    path: Option<PathBuf>,
    /// How its name starts.
    #[param(default = "ansible.")]
    prefix: String,
    /// How its name ends.
    #[param(default = "")]
    suffix: String,
}

#[derive(Choice)]
enum Kind {
    File,
    Directory,
}

impl Module for Tempfile {
    const CHECK_MODE: CheckMode = CheckMode::None;
    const RETURNS: &'static [Returned] = returns! {
        path: str, state: str, owner: str, group: str, uid: int, gid: int, mode: str, size: int, secontext: str,
    };

    fn run(self, context: &Context) -> Result<Outcome, Failure> {
        if let Some((name, part)) =
            [("prefix", &self.prefix), ("suffix", &self.suffix)].iter().find(|(_, part)| part.contains('/'))
        {
            return Err(Failure::new(format!(
                "{name} must be a valid file name component, got {}",
                repr::string(part)
            )));
        }
        let folder = self.path.unwrap_or_else(|| system_folder(context));
        let mut builder = tempfile::Builder::new();
        builder.prefix(&self.prefix).suffix(&self.suffix).rand_bytes(8).disable_cleanup(true);
        let made = match self.state {
            Kind::File => builder.tempfile_in(&folder).map(|file| file.path().to_owned()),
            Kind::Directory => {
                builder.permissions(Permissions::from_mode(0o700)).tempdir_in(&folder).map(|made| made.keep())
            }
        };
        Ok(Outcome::changed().with("path", made.or_fail(|| format!("Cannot write in {}", folder.display()))?))
    }
}

fn system_folder(context: &Context) -> PathBuf {
    let named = ["TMPDIR", "TEMP", "TMP"].into_iter().filter_map(|name| context.env(name)).map(PathBuf::from);
    let mut candidates = named.chain(["/tmp", "/var/tmp", "/usr/tmp"].map(PathBuf::from));
    candidates.find(|folder| is_accessible(folder, Access::WRITE_OK)).unwrap_or_else(|| ".".into())
}
