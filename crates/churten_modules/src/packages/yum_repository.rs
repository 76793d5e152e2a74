use std::path::{Path, PathBuf};

use churten_params::{Params, Returned, returns};
use churten_pystd::configparser::{Dialect, Document};
use churten_value::{Map, Value, bytes};

use crate::files::{Content, EditLock, FileAttributes, Replacement};
use crate::{CheckMode, Context, Diff, Failure, Module, Presence, Reach, Success, config_file};

/// Add or remove a yum or dnf repository. `dnf.conf(5)` explains the settings.
#[derive(Params)]
#[params(
    required_if_any(state = "present", baseurl, mirrorlist, metalink),
    required_if(state = "present", description)
)]
pub struct YumRepository {
    /// The repository's id.
    name: String,
    /// Whether the repository should be there.
    #[param(default = "present")]
    state: Presence,
    /// The file's name, without `.repo`. The default is `name`.
    file: Option<String>,
    /// The directory of the file.
    #[param(default = "/etc/yum.repos.d")]
    reposdir: PathBuf,
    #[param(flatten)]
    settings: Settings,
    #[param(flatten)]
    attributes: FileAttributes,
}

/// The parameters that become lines of the file, as they were given.
struct Settings(Map);

#[derive(Params)]
#[expect(dead_code, reason = "`Settings` reads them by name")]
struct DeclaredSettings {
    /// The name that people see.
    description: Option<String>,
    /// Where the repository is.
    baseurl: Option<Vec<String>>,
    /// The URL of a list of mirrors.
    mirrorlist: Option<String>,
    /// The URL of a metalink file.
    metalink: Option<String>,
    /// Whether the repository is used.
    enabled: Option<bool>,
    /// Check the signatures of packages.
    gpgcheck: Option<bool>,
    /// Check the signature of the metadata.
    repo_gpgcheck: Option<bool>,
    /// The URLs of the signing keys.
    gpgkey: Option<Vec<String>>,
    /// Packages to leave out.
    #[param(alias = "excludepkgs")]
    exclude: Option<Vec<String>>,
    /// The only packages to take.
    includepkgs: Option<Vec<String>>,
    /// Another file of settings to read.
    include: Option<String>,
    /// The rank among repositories; lower wins.
    priority: Option<String>,
    /// The relative cost of using it.
    cost: Option<String>,
    /// The link's bandwidth, for `throttle`.
    bandwidth: Option<String>,
    /// A limit on the download rate.
    throttle: Option<String>,
    /// Seconds to wait for a connection.
    timeout: Option<String>,
    /// How often to try a download.
    retries: Option<String>,
    /// How long metadata stays fresh.
    metadata_expire: Option<String>,
    /// Let the mirrors count this host.
    countme: Option<bool>,
    /// The largest delta worth using, in percent of the package.
    deltarpm_percentage: Option<String>,
    /// Allow package groups.
    enablegroups: Option<bool>,
    /// The order in which mirrors are tried.
    #[param(choices = ["roundrobin", "priority"])]
    failovermethod: Option<String>,
    /// Which kind of address to use.
    #[param(choices = ["4", "6", "IPv4", "IPv6", "whatever"])]
    ip_resolve: Option<String>,
    /// Do not filter its packages by module.
    module_hotfixes: Option<bool>,
    /// The repository is in S3.
    s3_enabled: Option<bool>,
    /// Carry on when it cannot be reached.
    skip_if_unavailable: Option<bool>,
    /// The user to log in as.
    username: Option<String>,
    /// That user's password.
    #[param(no_log)]
    password: Option<String>,
    /// The proxy's URL.
    proxy: Option<String>,
    /// The user at the proxy.
    proxy_username: Option<String>,
    /// The password at the proxy.
    #[param(no_log)]
    proxy_password: Option<String>,
    /// The certificates to trust.
    #[param(alias = "ca_cert")]
    sslcacert: Option<String>,
    /// The client certificate.
    #[param(alias = "client_cert")]
    sslclientcert: Option<String>,
    /// The client certificate's key.
    #[param(alias = "client_key")]
    sslclientkey: Option<String>,
    /// Check the server's certificate.
    #[param(alias = "validate_certs")]
    sslverify: Option<bool>,
}

impl Params for Settings {
    fn spec() -> &'static churten_params::Spec {
        DeclaredSettings::spec()
    }

    fn document(spec: &mut churten_params::Spec) {
        DeclaredSettings::document(spec);
    }

    fn from_validated(values: &Map) -> Result<Self, String> {
        let given = Self::spec().params.iter().filter_map(|param| Some((&param.name, values.get(&param.name)?)));
        Ok(Settings(given.filter(|(_, value)| !value.is_none()).collect()))
    }
}

impl Settings {
    fn lines(&self) -> Vec<(String, String)> {
        let line = |(key, value): (&Value, &Value)| {
            let key = key.to_string().replace("description", "name");
            let separator = if matches!(key.as_str(), "baseurl" | "gpgkey") { "\n" } else { " " };
            let words = || value.as_items().iter().map(Value::to_string).collect::<Vec<_>>().join(separator);
            (key.clone(), value.as_bool().map_or_else(words, |on| u8::from(on).to_string()))
        };
        let mut lines: Vec<_> = self.0.iter().map(line).collect();
        lines.sort();
        lines
    }
}

impl Module for YumRepository {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        /// The repository's id.
        repo: str,
        state: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if !context.at(&self.reposdir).is_dir() {
            return Err(Failure::new(format!("Repo directory '{}' does not exist.", self.reposdir.display())));
        }
        let path = self.reposdir.join(format!("{}.repo", self.file.as_ref().unwrap_or(&self.name)));
        let _lock = EditLock::acquire(context, &path)?;
        let old = read(context, &path)?;
        let mut new: Sections = old.iter().filter(|(name, _)| *name != self.name).cloned().collect();
        new.extend((self.state == Presence::Present).then(|| (self.name.clone(), self.settings.lines())));
        let (before, after) = (render(&sorted(&old), "\n"), render(&sorted(&new), "\n"));
        if before != after {
            self.save(context, &path, &new)?;
        } else if context.at(&path).is_file() {
            self.attributes.ensure(context, &path)?;
        }
        let diff = Diff::new(before, after).headers(&path, &path);
        Ok(Success::unchanged().with("repo", self.name).with("state", self.state.as_str()).with("diff", diff))
    }
}

impl YumRepository {
    fn save(&self, context: &Context, path: &Path, sections: &Sections) -> Result<(), Failure> {
        if sections.is_empty() {
            config_file::ensure_absent(context, path)?;
        } else if let Some(change) = context.change()? {
            Replacement::new(&context.at(path).realpath(), &self.attributes)
                .install(change, Content::Bytes(&bytes::encode(&render(sections, "\n\t"))))?;
        }
        Ok(())
    }
}

type Sections = Vec<(String, Vec<(String, String)>)>;

fn read(context: &Context, path: &Path) -> Result<Sections, Failure> {
    let text = config_file::read(context, path)?.unwrap_or_default();
    let document = Document::parse(text.trim_start_matches('\u{feff}'), None, Dialect::DEFAULT);
    let sections = document
        .map_err(|(line, problem)| Failure::new(format!("{problem} in {}, line {line}", path.display())))?
        .into_raw();
    let lines = |entries: &Value| {
        entries
            .as_map()
            .into_iter()
            .flat_map(Map::iter)
            .map(|(key, value)| (key.to_string(), value.to_string()))
            .collect()
    };
    let written = sections.iter().filter(|(name, entries)| *name != "DEFAULT" || entries.is_truthy());
    Ok(written.map(|(name, entries)| (name.to_string(), lines(entries))).collect())
}

fn sorted(sections: &Sections) -> Sections {
    let mut sections = sections.clone();
    sections.iter_mut().for_each(|(_, settings)| settings.sort());
    sections.sort();
    sections
}

fn render(sections: &Sections, line_break: &str) -> String {
    let line = |(key, value): &(String, String)| format!("{key} = {}\n", value.trim_end().replace('\n', line_break));
    sections
        .iter()
        .map(|(name, settings)| format!("[{name}]\n{}\n", settings.iter().map(line).collect::<String>()))
        .collect()
}
