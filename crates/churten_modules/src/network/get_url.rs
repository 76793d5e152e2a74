//! The `get_url` module.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use churten_params::{ParamType, Params, Returned, returns};
use churten_value::{Value, bytes};
use rustix::fs::Access;

use super::http::{self, Address, Options, Request, Response, masked};
use crate::files::{self, Algorithm, Content, FileAttributes, Replacement, directory_of, is_accessible};
use crate::{CheckMode, Context, Failure, Module, Success};

/// Download a file to the host.
#[derive(Params)]
pub struct GetUrl {
    /// The URL, with `http`, `https` or `file`.
    url: String,
    /// The file to write, or a directory to put it in under the name that the server gives.
    dest: PathBuf,
    /// `ALGORITHM:CHECKSUM`, or `ALGORITHM:URL` of a list of checksums. A file that has it is not downloaded again.
    #[param(default = "")]
    checksum: String,
    /// Download even if `dest` seems up to date.
    force: bool,
    /// Keep the old file under a name with the time in it.
    backup: bool,
    /// The user to log in as.
    #[param(alias = "username")]
    url_username: Option<String>,
    /// That user's password.
    #[param(alias = "password", no_log)]
    url_password: Option<String>,
    /// The seconds to wait for the connection, and for each read.
    #[param(default = 10)]
    timeout: u64,
    /// The directory that holds the download until it is complete.
    #[param(empty_is_none)]
    tmp_dest: Option<PathBuf>,
    #[param(flatten)]
    options: Options,
    #[param(flatten)]
    attributes: FileAttributes,
}

struct Expected {
    algorithm: Algorithm,
    checksum: String,
}

impl Module for GetUrl {
    const CHECK_MODE: CheckMode = CheckMode::Partial;
    const RETURNS: &'static [Returned] = returns! {
        dest: str, url: str, src: str, status_code: int, elapsed: int, backup_file: str, md5sum: str,
        /// The SHA-1 checksum of the download.
        checksum_src: str,
        /// The SHA-1 checksum of the file that was there.
        checksum_dest: str,
        state: str, owner: str, group: str, uid: int, gid: int, mode: str, size: int, secontext: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let started = Instant::now();
        let blank = Success::unchanged().with("url", masked(&self.url)).with("dest", &self.dest).with("elapsed", 0);
        let outcome = blank.clone().with("checksum_src", Value::None).with("checksum_dest", Value::None);
        let expected = self.expected(context, &outcome)?;
        let old = expected.as_ref().filter(|_| self.dest.is_file() && !self.force);
        if old
            .map(|expected| Ok::<_, Failure>(expected.algorithm.of_file(&self.dest)? == expected.checksum))
            .transpose()?
            == Some(true)
        {
            let changed = self.attributes.ensure(context, &self.dest)?.any();
            let message =
                if changed { "file already exists but file attributes changed" } else { "file already exists" };
            return Ok(outcome.with("changed", changed).with("msg", message));
        }

        if context.is_planning() && self.is_surely_new(context) {
            context.foresee_unknown_at(&self.dest, "a download");
            return Ok(outcome.with("changed", true));
        }
        context.needs_real(&self.dest);
        let mut request = self.request(&self.url);
        request.set_freshness(self.force || old.is_some(), Some(&self.dest));
        if context.check_mode() {
            request.method = "HEAD".into();
        }
        let mut response = self.send(context, request)?;
        if response.status == Some(304) {
            return Ok(blank.with("msg", response.summary()).with("status_code", 304));
        }
        let download = response.save_in(context, self.download_directory(context)?)?;
        let outcome = outcome
            .with("src", download.path())
            .with("elapsed", started.elapsed().as_secs())
            .with("msg", response.summary());
        self.install(context, &response, download.path(), expected.as_ref(), outcome)
    }
}

impl GetUrl {
    fn is_surely_new(&self, context: &Context) -> bool {
        let names_file = !bytes::from_path(&self.dest).ends_with('/');
        names_file && !context.at(&self.dest).exists() && context.at(directory_of(&self.dest)).is_dir()
    }

    fn request<'a>(&'a self, url: &'a str) -> Request<'a> {
        let (username, password) = (self.url_username.as_deref(), self.url_password.as_deref());
        Request { username, password, timeout: Duration::from_secs(self.timeout), ..Request::get(&self.options, url) }
    }

    fn send(&self, context: &Context, request: Request<'_>) -> Result<Response, Failure> {
        let (url, started) = (masked(request.url), Instant::now());
        let (status, reason) = match request.send(context) {
            Ok(response) if matches!(response.status, None | Some(200 | 304)) => return Ok(response),
            Ok(response) => (response.status.map_or(-1, i64::from), response.summary()),
            Err(http::Error::Network(reason)) => (-1, reason),
            Err(http::Error::Other(failure)) => return Err(failure.with("url", url).with("status", -1)),
        };
        let failure = Failure::new(format!("Request failed with msg {reason}"))
            .with("status_code", status)
            .with("response", reason);
        Err(failure.with("url", url).with("dest", &self.dest).with("elapsed", started.elapsed().as_secs()))
    }

    fn download_directory<'a>(&'a self, context: &'a Context) -> Result<&'a Path, Failure> {
        match self.tmp_dest.as_deref() {
            None => context.temp_dir(),
            Some(directory) if directory.is_dir() => Ok(directory),
            Some(file) if file.exists() => {
                Err(Failure::new(format!("`tmp_dest` takes a directory, and {} is a file", file.display())))
            }
            Some(directory) => Err(Failure::new(format!("{} directory does not exist.", directory.display()))),
        }
    }

    fn expected(&self, context: &Context, outcome: &Success) -> Result<Option<Expected>, Failure> {
        if self.checksum.is_empty() {
            return Ok(None);
        }
        let malformed = || {
            outcome
                .clone()
                .fail("`checksum` takes an algorithm, a colon, and a digest or its URL, such as sha256:9f86…")
        };
        let (name, given) = self.checksum.split_once(':').ok_or_else(malformed)?;
        let algorithm = Algorithm::read(&name.into())
            .map_err(|_| Failure::unsupported(format!("the checksum `{name}` is not built in")))?;
        let mut checksum = given.to_owned();
        if ["http:", "https:", "ftp:", "file:"].iter().any(|scheme| given.starts_with(scheme)) {
            let (mut list, file) = (Vec::new(), Address::parse(&self.url)?.file_name());
            self.send(context, self.request(given))?.read_into(context, &mut list)?;
            let missing = || Failure::new(format!("'{file}' is not among the checksums in '{}'", masked(given)));
            checksum = listed_checksum(&bytes::decode(&list), &file).ok_or_else(missing)?.to_owned();
        }
        checksum.retain(char::is_alphanumeric);
        if checksum.is_empty() || !checksum.chars().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(outcome.clone().fail("the checksum is not hexadecimal"));
        }
        Ok(Some(Expected { algorithm, checksum: checksum.to_lowercase() }))
    }

    fn install(
        &self,
        context: &Context,
        response: &Response,
        download: &Path,
        expected: Option<&Expected>,
        outcome: Success,
    ) -> Result<Success, Failure> {
        let mut dest = self.dest.clone();
        if dest.is_dir() {
            let source = Address::parse(response.redirected_to.as_deref().unwrap_or(&self.url))?;
            dest.push(bytes::to_path(&response.file_name().unwrap_or_else(|| source.file_name())));
        }
        let new = Algorithm::Sha1.of_file(download)?;
        let old = dest.exists().then(|| Algorithm::Sha1.of_file(&dest)).transpose()?;
        let differs = old.as_ref() != Some(&new);
        let mut outcome = outcome.with("dest", &dest).with("checksum_src", new).with("checksum_dest", old.as_ref());
        let names_directory = bytes::from_path(&dest).ends_with('/');
        let place = if old.is_some() || names_directory { dest.components().as_path() } else { directory_of(&dest) };
        if !is_accessible(place, Access::WRITE_OK) {
            let problem = if place.exists() { "is not writable" } else { "does not exist" };
            return Err(outcome.fail(format!("Destination {} {problem}", place.display())));
        }
        let Some(change) = context.attempt_change()? else {
            context.cannot_foresee("only a download can tell whether the file is current");
            return Ok(outcome.with("changed", differs));
        };
        if let Some(Expected { algorithm, checksum }) = expected {
            let actual = algorithm.of_file(download)?;
            if actual != *checksum {
                // Upstream's `get_url` target matches on "did not match".
                return Err(outcome.fail(format!(
                    "the download {} did not match the checksum {checksum}: it has {actual}",
                    download.display()
                )));
            }
        }
        if let Some(backup) = (self.backup && differs).then(|| files::backup(change, &dest)).transpose()?.flatten() {
            outcome.set("backup_file", backup);
        }
        let changes = match differs {
            true => Replacement::new(&dest, &self.attributes)
                .inheriting_through_link()
                .install(change, Content::File(download))?,
            false => self.attributes.ensure(context, &dest)?,
        };
        outcome.note_change(differs || changes.any());
        Ok(outcome.with("md5sum", Algorithm::Md5.of_file(download)?).with("status_code", response.status))
    }
}

/// From a list in the form of `sha256sum` or of BSD's `sha256`, or from a checksum that stands alone.
fn listed_checksum<'a>(list: &'a str, file: &str) -> Option<&'a str> {
    if list.split_whitespace().count() == 1 {
        return Some(list.trim());
    }
    list.lines().find_map(|line| {
        let bsd = line.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')'));
        let bsd = bsd.and_then(|(name, rest)| Some((rest.trim_start().strip_prefix('=')?.trim(), name)));
        let (checksum, name) = bsd.or_else(|| line.split_once(char::is_whitespace))?;
        (name.trim().trim_start_matches(['*', '.', '/']) == file.trim_start_matches('.')).then_some(checksum)
    })
}
