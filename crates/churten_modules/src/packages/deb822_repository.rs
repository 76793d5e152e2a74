use std::path::{Path, PathBuf};

use churten_params::{Params, RawMode, Returned, returns};
use churten_pystd::urllib::Url;
use churten_value::{Value, bytes};

use crate::files::{Content, FileAttributes, Replacement};
use crate::network::download;
use crate::{CheckMode, Context, Failure, Module, OrFail, Presence, Reach, Success, config_file};

const KEYRINGS: &str = "/etc/apt/keyrings";

/// Add or remove an apt source in the deb822 format. `sources.list(5)` explains the fields.
#[derive(Params)]
#[params(mutually_exclusive(exclude, include))]
pub struct Deb822Repository {
    /// The source's name, which also names its file.
    name: String,
    /// Whether the source should be there.
    #[param(default = "present")]
    state: Presence,
    /// The file's permissions.
    #[param(default = "0644")]
    mode: RawMode,
    /// Binary packages, source packages or both.
    #[param(default = ["deb"], choices = ["deb", "deb-src"])]
    types: Vec<String>,
    /// Where the repository is.
    uris: Option<Vec<String>>,
    /// The releases, or a path that ends in a slash.
    suites: Option<Vec<String>>,
    /// The parts of the release, such as `main`.
    components: Option<Vec<String>>,
    /// The signing key: a URL to fetch it from, a file on the host, fingerprints, or the armoured key itself.
    signed_by: Option<String>,
    /// Whether apt uses the source.
    enabled: Option<bool>,
    /// The architectures to fetch.
    architectures: Option<Vec<String>>,
    /// The translations to fetch.
    languages: Option<Vec<String>>,
    /// The indexes to fetch.
    targets: Option<Vec<String>>,
    /// Take only these packages from the source.
    include: Option<Vec<String>>,
    /// Take all but these packages from the source.
    exclude: Option<Vec<String>>,
    /// Fetch changes to indexes rather than whole ones.
    pdiffs: Option<bool>,
    /// Fetch indexes by their hashes.
    by_hash: Option<bool>,
    /// Trust the source without checking it.
    trusted: Option<bool>,
    /// Accept a source that is not signed.
    allow_insecure: Option<bool>,
    /// Accept weak hashes and signatures.
    allow_weak: Option<bool>,
    /// Accept a source that was signed and no longer is.
    allow_downgrade_to_insecure: Option<bool>,
    /// Refuse a release file from the future.
    check_date: Option<bool>,
    /// Refuse a release file that has expired.
    check_valid_until: Option<bool>,
    /// How many seconds ahead a release file's date may be.
    date_max_future: Option<i64>,
    /// Where the `InRelease` file is.
    inrelease_path: Option<String>,
    /// Nothing needs installing for this module to run, so it makes no difference.
    #[param(name = "install_python_debian")]
    _install_python_debian: bool,
}

impl Module for Deb822Repository {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        /// The text of the file.
        repo: str,
        dest: str,
        /// The key's file, if it has one.
        key_filename: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let slug = self.slug(context);
        let (file, outcome) = (sources_file(&slug), Success::unchanged());
        if self.state == Presence::Absent {
            for path in [&file, &key_file(&slug, "asc"), &key_file(&slug, "gpg")] {
                config_file::ensure_absent(context, path)?;
            }
            return Ok(outcome
                .with("repo", Value::None)
                .with("dest", file)
                .with("key_filename", key_file(&slug, "gpg")));
        }
        let key = match self.signed_by.as_deref() {
            Some(path) if context.at(path).is_file() => Some(PathBuf::from(path)),
            Some(url) if Url::split(url).is_ok_and(|url| !url.scheme.is_empty()) => {
                Some(fetch_key(context, url, &slug)?)
            }
            _ => None,
        };
        let text = self.render(key.as_ref().map(|path| path.display().to_string()).or(self.signed_by.clone()));
        ensure(context, &file, &bytes::encode(&text), self.mode)?;
        Ok(outcome.with("repo", text).with("dest", file).with("key_filename", key))
    }
}

impl Deb822Repository {
    /// Older versions of Ansible named the file more strictly; such a file stays in use.
    fn slug(&self, context: &Context) -> String {
        let is_gap = |c: char| c == '_' || c.is_whitespace();
        let mut letters: Vec<char> = self.name.to_lowercase().chars().collect();
        letters.dedup_by(|a, b| is_gap(*a) && is_gap(*b));
        let dashed = letters.into_iter().map(|c| if is_gap(c) { '-' } else { c });
        let strict: String = dashed.filter(|c| c.is_ascii_alphanumeric() || *c == '-').collect();
        if context.at(&sources_file(&strict)).exists() { strict } else { self.name.replace(' ', "-") }
    }

    fn render(&self, signed_by: Option<String>) -> String {
        let switch = |value: Option<bool>| value.map(|on| if on { "yes" } else { "no" }.to_owned());
        let words = |value: &Option<Vec<String>>| value.as_ref().map(|words| words.join(" "));
        let fields = [
            ("Allow-Downgrade-To-Insecure", switch(self.allow_downgrade_to_insecure)),
            ("Allow-Insecure", switch(self.allow_insecure)),
            ("Allow-Weak", switch(self.allow_weak)),
            ("Architectures", words(&self.architectures)),
            ("By-Hash", switch(self.by_hash)),
            ("Check-Date", switch(self.check_date)),
            ("Check-Valid-Until", switch(self.check_valid_until)),
            ("Components", words(&self.components)),
            ("Date-Max-Future", self.date_max_future.map(|seconds| seconds.to_string())),
            ("Enabled", switch(self.enabled)),
            ("Exclude", words(&self.exclude)),
            ("Include", words(&self.include)),
            ("Inrelease-Path", self.inrelease_path.clone()),
            ("Languages", words(&self.languages)),
            ("X-Repolib-Name", Some(self.name.clone())),
            ("Pdiffs", switch(self.pdiffs)),
            ("Signed-By", signed_by),
            ("Suites", words(&self.suites)),
            ("Targets", words(&self.targets)),
            ("Trusted", switch(self.trusted)),
            ("Types", Some(self.types.join(" "))),
            ("URIs", words(&self.uris)),
        ];
        fields.into_iter().filter_map(|(name, value)| Some(field(name, &value?))).collect()
    }
}

/// Further lines are indented, and a dot stands for an empty one.
fn field(name: &str, value: &str) -> String {
    if !value.contains('\n') {
        return format!("{name}:{}{value}\n", if value.is_empty() { "" } else { " " });
    }
    let lines = value.trim().lines().map(|line| if line.trim().is_empty() { "." } else { line.trim() });
    format!("{name}:\n{}", lines.map(|line| format!("    {line}\n")).collect::<String>())
}

fn sources_file(slug: &str) -> PathBuf {
    format!("/etc/apt/sources.list.d/{slug}.sources").into()
}

fn key_file(slug: &str, extension: &str) -> PathBuf {
    format!("{KEYRINGS}/{slug}.{extension}").into()
}

/// apt tells an armoured key from a binary one by the file's extension.
fn fetch_key(context: &Context, url: &str, slug: &str) -> Result<PathBuf, Failure> {
    let fetched = download(context, url, true).map_err(|failure| {
        let message = format!("Could not fetch signed_by key: {}", failure.message());
        failure.reworded(message)
    })?;
    let key = std::fs::read(fetched).or_fail(|| "Could not fetch signed_by key")?;
    let is_armoured = memchr::memmem::find(&key, b"-----BEGIN PGP PUBLIC KEY BLOCK-----").is_some();
    let path = key_file(slug, if is_armoured { "asc" } else { "gpg" });
    if !context.at(KEYRINGS).is_dir()
        && let Some(change) = context.change()?
    {
        change.create_dir(KEYRINGS.as_ref()).or_fail(|| format!("Cannot make {KEYRINGS}"))?;
        FileAttributes { mode: Some(RawMode::Number(0o755)), ..Default::default() }
            .ensure(context, KEYRINGS.as_ref())?;
    }
    ensure(context, &path, &key, RawMode::Number(0o644))?;
    Ok(path)
}

/// Gives the file this content and mode.
fn ensure(context: &Context, path: &Path, content: &[u8], mode: RawMode) -> Result<(), Failure> {
    let attributes = FileAttributes { mode: Some(mode), ..Default::default() };
    if context.at(path).read().is_ok_and(|current| current == content) {
        attributes.ensure(context, path)?;
    } else if let Some(change) = context.change()? {
        Replacement::new(path, &attributes).install(change, Content::Bytes(content))?;
    }
    Ok(())
}
