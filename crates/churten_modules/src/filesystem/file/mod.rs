//! The `file` module.

mod link;
mod settings;

use std::collections::HashSet;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use churten_params::{Choice, Params, Returned, returns};
use churten_pystd::path::basename;
use churten_value::{bytes, map};

use crate::config_file::unless_missing;
use crate::files::{FileAttributes, descendants};
use crate::{Change, CheckMode, Context, Failure, Module, OrFail, Reach, Success};
pub(super) use link::leads_to;
pub(super) use settings::Report;
use settings::{Settings, Time};

/// Make or remove a directory or a link, and set the attributes of any file.
#[derive(Params)]
pub struct File {
    /// The file to manage.
    #[param(alias = "dest", alias = "name")]
    path: PathBuf,
    /// What the path should be. By default it stays what it is. `file` never makes one, and `touch` does.
    state: Option<State>,
    /// What a link points to. For a symbolic link, a relative path starts at the link.
    src: Option<PathBuf>,
    /// Also set the attributes of everything in a directory.
    recurse: bool,
    /// Make a link although its target is missing, or a file is in its place.
    force: bool,
    /// Set the attributes of a link's target, not of the link.
    #[param(default = true)]
    follow: bool,
    /// `preserve`, `now`, or a local time. The default is `now` for `touch`, and otherwise `preserve`.
    modification_time: Option<String>,
    /// How `modification_time` is written.
    #[param(default = "%Y%m%d%H%M.%S")]
    modification_time_format: String,
    /// Like `modification_time`, for the time of last access.
    access_time: Option<String>,
    /// How `access_time` is written.
    #[param(default = "%Y%m%d%H%M.%S")]
    access_time_format: String,
    #[param(flatten)]
    attributes: FileAttributes,
    /// For action plugins: the file's name, if `path` is a directory.
    #[param(name = "_original_basename")]
    original_basename: Option<String>,
    /// For action plugins: only tell whether the file looks binary.
    #[param(name = "_diff_peek")]
    diff_peek: Option<bool>,
}

#[derive(Choice, Clone, Copy, PartialEq, Eq)]
enum State {
    Absent,
    Directory,
    File,
    Hard,
    Link,
    Touch,
}

impl State {
    fn of(context: &Context, path: &Path) -> Result<State, Failure> {
        Ok(match context.at(path).symlink_metadata() {
            Ok(status) if status.is_symlink() => State::Link,
            Ok(status) if status.is_dir() => State::Directory,
            Ok(status) if status.nlink > 1 => State::Hard,
            Ok(_) => State::File,
            Err(error) if error.kind() == ErrorKind::NotFound => State::Absent,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                // Upstream's `file` target matches on these words.
                context.warn(format!("Insufficient permissions to access {}. Treating as absent", path.display()));
                State::Absent
            }
            Err(error) => return Err(error).or_fail(|| format!("Cannot examine {}", path.display())),
        })
    }
}

impl Module for File {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        /// The path, for the states `absent`, `directory` and `file`.
        path: str,
        /// The path, for the states `touch`, `link` and `hard`.
        dest: str,
        src: str, state: str, owner: str, group: str, uid: int, gid: int, mode: str, size: int, secontext: str,
    };

    fn run(mut self, context: &Context) -> Result<Success, Failure> {
        self.enter_directory(context);
        let current = State::of(context, &self.path)?;
        let state = self.wanted_state(current)?;
        if self.diff_peek.is_some() {
            return Ok(Success::unchanged()
                .with("path", &self.path)
                .with("appears_binary", appears_binary(context, &self.path)));
        }
        if state == State::Absent {
            return self.remove(context, current);
        }
        if context.check_mode() {
            warn_of_missing_accounts(context, &self.attributes);
        }
        let default_time = if state == State::Touch { "now" } else { "preserve" };
        let time =
            |text: &Option<String>, format| Time::parse(context, text.as_deref().unwrap_or(default_time), format);
        let settings = Settings {
            attributes: &self.attributes,
            modified: time(&self.modification_time, &self.modification_time_format)?,
            accessed: time(&self.access_time, &self.access_time_format)?,
        };
        match state {
            State::Touch => self.touch(context, &settings, current),
            State::Link => self.symbolic_link(context, &settings, current),
            State::Hard => self.hard_link(context, &settings, current),
            State::Directory => self.directory(context, &settings),
            State::File | State::Absent => self.existing_file(context, &settings),
        }
    }
}

impl File {
    /// Where `path` is a directory and the file's name is known, the file is the one inside.
    fn enter_directory(&mut self, context: &Context) {
        let from_source = || self.src.as_deref().map(|source| basename(&bytes::from_path(source)).to_owned());
        let name = self.original_basename.clone().or_else(from_source).filter(|name| !name.is_empty());
        if let Some(name) = name
            && !matches!(self.state, Some(State::Link | State::Absent))
            && context.at(&self.path).is_dir()
        {
            self.path.push(bytes::to_path(&name));
        }
    }

    fn wanted_state(&self, current: State) -> Result<State, Failure> {
        let state = self.state.unwrap_or(match current {
            State::Absent if self.recurse => State::Directory,
            State::Absent => State::File,
            current => current,
        });
        if self.recurse && state != State::Directory {
            return Err(self.failure("`recurse` works only with `state: directory`"));
        }
        if self.src.as_ref().is_some_and(|source| source != "") && !matches!(state, State::Link | State::Hard) {
            // Upstream's `file` target matches on "src option requires state to be".
            return Err(self.failure("src option requires state to be a kind of link: `link` or `hard`"));
        }
        Ok(state)
    }

    fn failure(&self, message: impl Into<String>) -> Failure {
        Failure::new(message).with("path", &self.path)
    }

    /// The file that gets the attributes.
    fn subject(&self, context: &Context) -> PathBuf {
        let path = context.at(&self.path);
        if self.follow && path.is_symlink() { path.realpath() } else { self.path.clone() }
    }

    fn remove(&self, context: &Context, current: State) -> Result<Success, Failure> {
        let outcome = |outcome: Success| outcome.with("path", &self.path).with("state", "absent");
        if current == State::Absent {
            context.suspect_helpers_of_packages(&self.path);
            return Ok(outcome(Success::unchanged()));
        }
        let mut report = Report::new(&self.path).between(current, State::Absent);
        if current == State::Directory && context.wants_diff() {
            let content = descendants(context, &self.path);
            report
                .before
                .insert("path_content", map! { "directories" => content.directories, "files" => content.files });
        }
        if let Some(change) = context.change()? {
            // With a trailing slash the kernel looks through a link, and the target's content must not go.
            let is_link = context.at(self.path.components().as_path()).is_symlink();
            let removed = match current {
                State::Directory if is_link => return Err(self.failure("rmtree failed: the path is a symbolic link")),
                State::Directory => unless_missing(change.remove_dir_all(&self.path)).or_fail(|| "rmtree failed"),
                // Another host's task may have removed it just now.
                _ => unless_missing(change.remove_file(&self.path)).or_fail(|| "Unlinking failed"),
            };
            removed.map_err(|failure| failure.with("path", &self.path))?;
        }
        Ok(outcome(report.into_outcome(context)))
    }

    fn touch(&self, context: &Context, settings: &Settings<'_>, current: State) -> Result<Success, Failure> {
        let mut report = Report::new(&self.path).between(current, State::Touch);
        let mut created_by = None;
        if current == State::Absent {
            let Some(change) = context.change()? else { return Ok(Success::changed().with("dest", &self.path)) };
            change.touch(&self.path).map_err(|error| self.failure(format!("cannot touch the file: {error}")))?;
            created_by = Some(change);
        }
        let set = settings.ensure(context, &self.subject(context), &mut report);
        if let (Err(_), Some(change)) = (&set, created_by) {
            let _ = change.remove_file(&self.path);
        }
        set.map(|()| report.into_outcome(context).with("dest", &self.path))
    }

    fn existing_file(&self, context: &Context, settings: &Settings<'_>) -> Result<Success, Failure> {
        let path = self.subject(context);
        let current = State::of(context, &path)?;
        if !matches!(current, State::File | State::Hard) {
            let message = format!("file ({}) is {current}, cannot continue", path.display());
            return Err(Failure::new(message).with("path", path).with("state", current.as_str()));
        }
        let mut report = Report::new(&path).between(current, State::File);
        settings.ensure(context, &path, &mut report)?;
        Ok(report.into_outcome(context).with("path", path))
    }

    fn directory(&self, context: &Context, settings: &Settings<'_>) -> Result<Success, Failure> {
        let path = self.subject(context);
        let current = State::of(context, &path)?;
        let mut report = Report::new(&path).between(current, State::Directory);
        match current {
            State::Absent => {
                if let Some(change) = context.change()? {
                    let made = make_directories(change, &path, |made| settings.ensure(context, made, &mut report));
                    made.map_err(|failure| failure.with("path", &path))?;
                }
            }
            State::Directory => {
                settings.ensure(context, &path, &mut report)?;
                if self.recurse {
                    self.set_below(context, settings, &path)?;
                }
            }
            _ => {
                return Err(
                    Failure::new(format!("{} already exists as a {current}", path.display())).with("path", path)
                );
            }
        }
        Ok(report.into_outcome(context).with("path", path))
    }

    /// With `follow`, what links point to is below `root` too.
    fn set_below(&self, context: &Context, settings: &Settings<'_>, root: &Path) -> Result<(), Failure> {
        let settings = Settings { attributes: &settings.attributes.with_ids(context), ..*settings };
        let mut report = Report::new(root);
        let mut seen = HashSet::from([context.at(root).realpath()]);
        let mut pending = vec![root.to_owned()];
        while let Some(directory) = pending.pop() {
            context.cancel().check()?;
            let listing = context.at(&directory).listing().unwrap_or_default();
            let files = listing.files.into_iter().map(|path| (path, false));
            for (path, is_directory) in files.chain(listing.directories.into_iter().map(|path| (path, true))) {
                settings.ensure(context, &path, &mut report)?;
                if !context.at(&path).is_symlink() {
                    pending.extend(is_directory.then_some(path));
                } else if self.follow && context.at(&path).exists() {
                    let target = context.at(&path).realpath();
                    settings.ensure(context, &target, &mut report)?;
                    pending.extend((is_directory && seen.insert(target.clone())).then_some(target));
                }
            }
        }
        Ok(())
    }
}

/// Makes `path` and its missing parents, outermost first, and tells `made` of each.
pub(super) fn make_directories(
    change: Change,
    path: &Path,
    mut made: impl FnMut(&Path) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (context, path) = (change.context(), path.components().as_path());
    let missing: Vec<_> =
        path.ancestors().take_while(|directory| *directory != "" && !context.at(directory).exists()).collect();
    if path == "" {
        return Err(Failure::new("cannot create the directory: its path is empty"));
    }
    for directory in missing.into_iter().rev() {
        match change.create_dir(directory) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && context.at(directory).is_dir() => continue,
            created => created.or_fail(|| format!("cannot create {}", directory.display()))?,
        }
        made(directory)?;
    }
    Ok(())
}

fn appears_binary(context: &Context, path: &Path) -> bool {
    let mut head = Vec::new();
    context.at(path).open().and_then(|file| file.take(8192).read_to_end(&mut head)).is_ok() && head.contains(&0)
}

/// In check mode, an earlier task may have only pretended to add the account.
fn warn_of_missing_accounts(context: &Context, attributes: &FileAttributes) {
    let check = |kind: &str, id_name: &str, name: &Option<String>, known: &dyn Fn(Result<u32, &str>) -> bool| {
        let Some(name) = name.as_deref().filter(|name| !name.is_empty()) else { return };
        let account = name.parse().map_err(|_| name);
        if !known(account) {
            let which = if account.is_ok() { format!("with {id_name} {name}") } else { name.to_owned() };
            // Upstream's `file` target matches on "failed to look up user".
            context.warn(format!(
                "failed to look up {kind} {which}: a real run fails here unless an earlier task creates the {kind}"
            ));
        }
    };
    check("user", "uid", &attributes.owner, &|user| {
        user.map_or_else(|name| context.user_by_name(name), |id| context.user_by_id(id)).is_some()
    });
    check("group", "gid", &attributes.group, &|group| {
        group.map_or_else(|name| context.group_by_name(name), |id| context.group_by_id(id)).is_some()
    });
}
