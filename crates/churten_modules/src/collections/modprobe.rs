//! `community.general.modprobe`. It confirms that a module is as wanted, and leaves changes to the original.

use std::collections::BTreeSet;
use std::path::Path;

use churten_params::{Choice, Params, Returned};

use super::{read_text, require};
use crate::{CheckMode, Context, Failure, Module, Presence, Reach, Success};

/// Keep a kernel module loaded, or unloaded.
#[derive(Params)]
pub struct Modprobe {
    /// The module.
    name: String,
    /// Whether it should be loaded.
    #[param(default = "present")]
    state: Presence,
    /// Its parameters, such as `numdummies=2`.
    #[param(default = "")]
    params: String,
    /// Whether it should be loaded when the host starts.
    #[param(default = "disabled")]
    persistent: Persistence,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum Persistence {
    Disabled,
    Present,
    Absent,
}

impl Module for Modprobe {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = &[];

    fn run(self, context: &Context) -> Result<Success, Failure> {
        require(context.find_executable("modprobe").is_some(), "there is no `modprobe`")?;
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || letter == '-';
        require(!self.name.is_empty() && self.name.chars().all(is_in_name), "the name is an unusual one")?;
        let is_present = self.state == Presence::Present;
        require(self.is_loaded(context)? == is_present, "the module has to be loaded or unloaded")?;
        if self.persistent != Persistence::Disabled {
            let is_listed = lines_in(context, "/etc/modules-load.d")?.iter().any(|line| self.is_named_by(line));
            let options = lines_in(context, "/etc/modprobe.d")?;
            let options: BTreeSet<&str> = options.iter().filter_map(|line| self.option_in(line)).collect();
            let is_as_wanted = match self.persistent {
                Persistence::Present => is_listed && options == self.params.split_whitespace().collect(),
                _ => !is_listed && options.is_empty(),
            };
            require(is_as_wanted, "the files that load modules have to change")?;
        }
        let state = if is_present { "present" } else { "absent" };
        Ok(Success::unchanged().with("name", self.name).with("params", self.params).with("state", state))
    }
}

impl Modprobe {
    /// A module that is built into the kernel counts as loaded.
    fn is_loaded(&self, context: &Context) -> Result<bool, Failure> {
        let read = |path: &Path| {
            read_text(context, path)?.ok_or_else(|| Failure::unsupported("the kernel has no list of modules"))
        };
        let kernel_name = self.name.replace('-', "_");
        if read(Path::new("/proc/modules"))?.lines().any(|line| line.split(' ').next() == Some(&kernel_name)) {
            return Ok(true);
        }
        let release = rustix::system::uname().release().to_string_lossy().into_owned();
        let built_in = read(&Path::new("/lib/modules").join(release).join("modules.builtin"))?;
        let file = format!("/{}.ko", self.name);
        Ok(built_in.lines().any(|line| line.trim_end().ends_with(&file)))
    }

    fn is_named_by(&self, line: &str) -> bool {
        line.trim_start_matches(' ').strip_prefix(&self.name).is_some_and(is_blank_or_comment)
    }

    /// Only a line with a single `name=value` counts.
    fn option_in<'a>(&self, line: &'a str) -> Option<&'a str> {
        let rest = line.strip_prefix("options ")?.strip_prefix(&self.name)?.strip_prefix(' ')?;
        let (option, rest) = rest.split_at(rest.find([' ', '\t']).unwrap_or(rest.len()));
        let (name, value) = option.split_once('=')?;
        let is_word = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        (is_word && !value.is_empty() && is_blank_or_comment(rest)).then_some(option)
    }
}

fn is_blank_or_comment(rest: &str) -> bool {
    matches!(rest.trim_start_matches(' ').chars().next(), None | Some('#' | ';'))
}

fn lines_in(context: &Context, directory: &str) -> Result<Vec<String>, Failure> {
    if !context.at(directory).is_dir() {
        return Ok(Vec::new());
    }
    let listing = context.at(directory).listing().map_err(|error| Failure::unsupported(error.to_string()))?;
    let mut lines = Vec::new();
    for file in listing.files.iter().filter(|file| context.at(file).is_file()) {
        lines.extend(read_text(context, file)?.unwrap_or_default().lines().map(String::from));
    }
    Ok(lines)
}
