//! The `tempfile` module.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use churten_params::{Choice, Params, Returned, returns};
use churten_value::{bytes, repr};
use rustix::fs::Access;

use crate::files::is_accessible;
use crate::{CheckMode, Context, Failure, Module, OrFail, Success};

/// Those of Python's `tempfile`. Playbooks reuse the name where capitals are not allowed, as for a container's image.
const NAME_LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789_";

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

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if let Some((name, part)) =
            [("prefix", &self.prefix), ("suffix", &self.suffix)].iter().find(|(_, part)| part.contains('/'))
        {
            // Upstream's `tempfile` target matches on "must be a valid file name component".
            return Err(Failure::new(format!(
                "{name} must be a valid file name component, which {} is not",
                repr::string(part)
            )));
        }
        let directory = self.path.clone().unwrap_or_else(|| system_directory(context));
        let Some(_change) = context.change()? else { return Ok(Success::changed()) };
        let made = self.make_in(&directory).or_fail(|| format!("Cannot write in {}", directory.display()))?;
        Ok(Success::changed().with("path", made))
    }
}

impl Tempfile {
    fn make_in(&self, directory: &Path) -> io::Result<PathBuf> {
        let directory = std::path::absolute(Path::new(".").join(directory))?;
        loop {
            let mut random = [0; 8];
            getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
            let letters = random.map(|byte| char::from(NAME_LETTERS[usize::from(byte) % NAME_LETTERS.len()]));
            let name = format!("{}{}{}", self.prefix, String::from_iter(letters), self.suffix);
            let path = directory.join(bytes::to_path(&name));
            let made = match self.state {
                Kind::File => File::options().write(true).create_new(true).mode(0o600).open(&path).map(drop),
                Kind::Directory => DirBuilder::new().mode(0o700).create(&path),
            };
            match made {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => return made.map(|()| path),
            }
        }
    }
}

fn system_directory(context: &Context) -> PathBuf {
    let named = ["TMPDIR", "TEMP", "TMP"].into_iter().filter_map(|name| context.env(name)).map(PathBuf::from);
    let mut candidates = named.chain(["/tmp", "/var/tmp", "/usr/tmp"].map(PathBuf::from));
    candidates.find(|directory| is_accessible(directory, Access::WRITE_OK)).unwrap_or_else(|| ".".into())
}
