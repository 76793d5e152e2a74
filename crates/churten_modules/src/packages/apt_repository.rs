use std::path::{Path, PathBuf};

use churten_params::{Params, RawMode, Returned, returns};
use churten_value::Value;

use super::apt::lists::{self, Retries};
use crate::files::{EditLock, FileAttributes};
use crate::{
    Change, CheckMode, Context, Diff, Distribution, Failure, Module, OrFail, Presence, Reach, Success, config_file,
};

const MAIN_LIST: &str = "/etc/apt/sources.list";
const LIST_DIRECTORY: &str = "/etc/apt/sources.list.d";

/// Add or remove a one-line apt source.
#[derive(Params)]
pub struct AptRepository {
    /// The line, such as `deb https://example.org/debian stable main`, or `ppa:owner/name`.
    repo: String,
    /// Whether the source should be there.
    #[param(default = "present")]
    state: Presence,
    /// The name of a new file in `sources.list.d`, without `.list`. The default is made from the URL.
    filename: Option<String>,
    /// The permissions of the file that the source is added to.
    mode: Option<RawMode>,
    /// Update the package lists after a change, and undo the change if that fails.
    #[param(default = true, alias = "update-cache")]
    update_cache: bool,
    #[param(flatten)]
    retries: Retries,
    /// The release that a PPA is for. The default is the host's.
    codename: Option<String>,
    /// Whether to check Launchpad's certificate when a PPA is added.
    #[param(name = "validate_certs", default = true)]
    _validate_certs: bool,
    /// Only adding a PPA needs Python's apt library.
    #[param(name = "install_python_apt", default = true)]
    _install_python_apt: bool,
}

/// A file's text before and after; `None` is no file.
struct Edit {
    path: PathBuf,
    before: Option<String>,
    after: Option<String>,
    /// Only the file that gains a line gets the task's mode.
    mode: Option<RawMode>,
}

impl Module for AptRepository {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        repo: str,
        state: str,
        /// The files that were made.
        sources_added: [str],
        /// The files that were removed.
        sources_removed: [str],
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        super::apt::tool(context, "apt-get").map(drop)?;
        // Any of the lists may be edited, so one lock stands for all.
        let _lock = EditLock::acquire(context, Path::new(MAIN_LIST))?;
        let edits = self.plan(context, &self.source()?)?;
        if !edits.is_empty()
            && let Some(change) = context.change()?
        {
            self.apply(change, &edits)?;
        }
        let paths = |wanted: fn(&&Edit) -> bool| edits.iter().filter(wanted).map(|edit| &edit.path).collect::<Value>();
        Ok(Success::new(!edits.is_empty())
            .with("repo", &self.repo)
            .with("state", self.state.as_str())
            .with("sources_added", paths(|edit| edit.before.is_none()))
            .with("sources_removed", paths(|edit| edit.after.is_none()))
            .with("diff", edits.iter().filter(|_| context.wants_diff()).map(Edit::diff).collect::<Value>()))
    }
}

impl AptRepository {
    fn source(&self) -> Result<String, Failure> {
        if let Some(archive) = self.repo.strip_prefix("ppa:") {
            let (owner, name) = archive.split_once('/').unwrap_or((archive, "ppa"));
            let codename = self.codename.clone().unwrap_or_else(|| Distribution::detect(Path::new("/")).release);
            return Ok(format!("deb https://ppa.launchpadcontent.net/{owner}/{name}/ubuntu {codename} main"));
        }
        match parse_line(&self.repo) {
            // Upstream's `apt_repository` target matches on these words.
            _ if self.repo.is_empty() => Err(Failure::new("Please set argument 'repo' to a non-empty value")),
            (true, source) if uri_of(source).is_some() => Ok(source.to_owned()),
            _ => Err(Failure::new(format!("Invalid repository string: {}", self.repo.trim()))),
        }
    }

    /// Only the lines for this source change; the rest of each file stays as it is.
    fn plan(&self, context: &Context, source: &str) -> Result<Vec<Edit>, Failure> {
        let (mut edits, mut is_listed) = (Vec::new(), false);
        let mut lists = context.at(LIST_DIRECTORY).listing().unwrap_or_default().files;
        lists.retain(|path| {
            path.extension().is_some_and(|it| it == "list")
                && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        });
        lists.sort();
        for path in [PathBuf::from(MAIN_LIST)].into_iter().chain(lists) {
            let Some(before) = config_file::read(context, &path)? else { continue };
            is_listed |= before.lines().any(|line| parse_line(line).1 == source);
            // Several lines in one `repo` were written together.
            is_listed |= source.contains('\n') && before.contains(source);
            let edited = before.split_inclusive('\n').filter_map(|line| match (self.state, parse_line(line)) {
                (Presence::Absent, (true, listed)) if listed == source => None,
                (Presence::Present, (false, listed)) if listed == source => Some(line.trim_start()[1..].trim_start()),
                _ => Some(line),
            });
            let after: String = edited.collect();
            if after != before {
                let after = Some(after).filter(|text| !text.is_empty());
                edits.push(Edit { path, before: Some(before), after, mode: None });
            }
        }
        if self.state == Presence::Present && !is_listed {
            edits.push(self.addition(context, source)?);
        }
        Ok(edits)
    }

    fn addition(&self, context: &Context, source: &str) -> Result<Edit, Failure> {
        if self.repo.starts_with("ppa:") {
            return Err(Failure::unsupported("a new PPA needs its key from Launchpad"));
        }
        let name = self.filename.clone().unwrap_or_else(|| name_for(uri_of(source).unwrap_or_default()));
        let path = Path::new(LIST_DIRECTORY).join(format!("{name}.list"));
        let before = config_file::read(context, &path)?;
        let mut after = before.clone().unwrap_or_default();
        let line_end = if after.contains("\r\n") { "\r\n" } else { "\n" };
        if !after.is_empty() && !after.ends_with('\n') {
            after.push_str(line_end);
        }
        after.extend([source, line_end]);
        Ok(Edit { path, before, after: Some(after), mode: self.mode.clone() })
    }

    fn apply(&self, change: Change, edits: &[Edit]) -> Result<(), Failure> {
        let applied = edits.iter().try_for_each(|edit| {
            edit.write(change, edit.after.as_deref())?;
            FileAttributes::default().with_mode(edit.mode.clone()).ensure(change.context(), &edit.path).map(drop)
        });
        let updated =
            applied.and_then(|()| if self.update_cache { lists::update(change, &self.retries, 60) } else { Ok(()) });
        if updated.is_err() {
            // The first failure is the one to report.
            edits.iter().for_each(|edit| drop(edit.write(change, edit.before.as_deref())));
        }
        updated
    }
}

impl Edit {
    fn write(&self, change: Change, text: Option<&str>) -> Result<(), Failure> {
        let Some(text) = text else { return config_file::ensure_absent(change.context(), &self.path) };
        let directory = crate::files::directory_of(&self.path);
        change.create_dir_all(directory).or_fail(|| format!("Failed to create directory {}", directory.display()))?;
        config_file::write(change, &self.path, text, 0o644)
    }

    fn diff(&self) -> Diff {
        let [before, after] = [&self.before, &self.after].map(Option::as_deref);
        let title = |text: Option<&str>| text.map_or(Path::new("/dev/null"), |_| &self.path);
        Diff::new(before.unwrap_or_default(), after.unwrap_or_default()).headers(title(before), title(after))
    }
}

/// Whether the line is in force, and its text without comment signs and comment.
fn parse_line(line: &str) -> (bool, &str) {
    let line = line.trim();
    let text = line.strip_prefix('#').unwrap_or(line);
    (!line.starts_with('#'), text.split('#').next().unwrap_or_default().trim())
}

/// The URI, if the source has the form of `sources.list(5)`: a suite that ends in a slash takes no components.
fn uri_of(source: &str) -> Option<&str> {
    let (_, rest) = source.split_once(char::is_whitespace).filter(|(kind, _)| matches!(*kind, "deb" | "deb-src"))?;
    let rest = if rest.trim_start().starts_with('[') { rest.split_once(']')?.1 } else { rest };
    let mut words = rest.split_whitespace();
    let (uri, suite) = (words.next()?, words.next()?);
    (suite.ends_with('/') == words.next().is_none()).then_some(uri)
}

/// `https://user:secret@example.org/debian` gives `example_org_debian`, and `tor+https://` leaves `tor_` before it.
fn name_for(uri: &str) -> String {
    let place = match uri.split_once("://") {
        Some((scheme, rest)) => format!("{}{rest}", scheme.trim_end_matches(|c: char| c.is_alphanumeric())),
        None => uri.to_owned(),
    };
    let place = place.split_once('@').map_or(place.as_str(), |(_, rest)| rest);
    place.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
