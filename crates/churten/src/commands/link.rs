//! `churten link`.

use std::io;
use std::path::PathBuf;

use churten_config::Config;
use churten_source::{Diagnostic, Result, replace_with_link};

use super::{COMMANDS, Invocation, Tool};
use crate::screen;

/// Make ansible, ansible-playbook and the other commands in a directory, as links to churten
#[derive(clap::Args)]
pub struct Link {
    /// The directory, which is made if need be; put it before Ansible's in PATH
    directory: PathBuf,
    /// Replace commands of those names that are not links to churten
    #[arg(long)]
    force: bool,
    /// Take the links away again
    #[arg(long, conflicts_with = "force")]
    remove: bool,
}

impl Tool for Link {
    fn run(self, _: Config, _: &Invocation) -> Result<u8> {
        let failed =
            |cause: io::Error| Diagnostic::error(format!("cannot change {}: {cause}", self.directory.display()));
        let program = std::env::current_exe().map_err(failed)?;
        let links: Vec<PathBuf> = COMMANDS.iter().filter_map(|entry| Some(self.directory.join(entry.link?))).collect();
        let is_ours = |link: &&PathBuf| link.read_link().is_ok_and(|target| target.file_name() == program.file_name());
        if self.remove {
            links.iter().filter(is_ours).try_for_each(std::fs::remove_file).map_err(failed)?;
            return Ok(0);
        }
        let mut in_the_way = links.iter().filter(|link| link.symlink_metadata().is_ok() && !is_ours(link));
        if let Some(other) = in_the_way.next().filter(|_| !self.force) {
            return Err(Diagnostic::error(format!("{} exists, and is not a link to churten", other.display()))
                .help("choose a directory of its own, or add --force to replace what is there"));
        }
        std::fs::create_dir_all(&self.directory).map_err(failed)?;
        for link in &links {
            replace_with_link(link, |place| std::os::unix::fs::symlink(&program, place)).map_err(failed)?;
            screen::print(format!("{} -> {}", link.display(), program.display()));
        }
        Ok(0)
    }
}
