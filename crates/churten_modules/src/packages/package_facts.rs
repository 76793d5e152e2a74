use std::collections::HashMap;

use churten_params::{Choice, Params, Returned, returns};
use churten_value::{List, Map, Value, map};

use super::dpkg::{Database, Record};
use crate::{CheckMode, Context, Failure, Module, Program, Reach, Success, probe};

type Lister = fn(Program) -> Result<Vec<Map>, Failure>;

/// List the installed packages in the fact `packages`.
#[derive(Params)]
pub struct PackageFacts {
    /// The package managers to ask, in order: `apt`, `rpm`, `apk`, `pacman`, or `auto` for all that the host has.
    #[param(default = ["auto"])]
    manager: Vec<String>,
    /// Whether to stop at the first that has packages.
    #[param(default = "first")]
    strategy: Strategy,
}

#[derive(Choice, PartialEq)]
enum Strategy {
    First,
    All,
}

struct Manager {
    names: &'static [&'static str],
    /// The program that shows the host to have it.
    tool: &'static str,
    list: Option<Lister>,
}

const MANAGERS: [Manager; 7] = [
    Manager { names: &["apk"], tool: "apk", list: Some(apk) },
    Manager { names: &["apt"], tool: "apt-cache", list: Some(apt) },
    Manager { names: &["pacman"], tool: "pacman", list: Some(pacman) },
    Manager { names: &["pkg", "pkg5", "pkgng"], tool: "pkg", list: None },
    Manager { names: &["pkg_info", "openbsd_pkg"], tool: "pkg_info", list: None },
    Manager { names: &["portage"], tool: "qlist", list: None },
    Manager { names: &["rpm", "dnf", "dnf5", "yum", "zypper"], tool: "rpm", list: Some(rpm) },
];

impl Module for PackageFacts {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        ansible_facts: {
            /// For each name, the installed versions, with `name`, `version`, `source` and what else the manager knows.
            packages: (map [(map any)]),
        },
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if context.forecast().is_some_and(|foreseen| !foreseen.packages.is_empty()) {
            context.cannot_foresee("an earlier task would install or remove packages");
        }
        let mut packages = Map::new();
        for manager in self.managers()? {
            let source = manager.names[0];
            let tool =
                if source == "apt" { super::apt::tool(context, manager.tool) } else { context.tool(manager.tool) };
            let Ok(tool) = tool else {
                if self.manager.iter().any(|name| name == source) {
                    // Upstream's `package_facts` target matches on these words, and on those of the next warning.
                    let problem = format!("Requested package manager {source} was not usable by this module");
                    context.warn(format!("{problem}: the host has no `{}`", manager.tool));
                }
                continue;
            };
            let list = manager
                .list
                .ok_or_else(|| Failure::unsupported(format!("the host's packages are managed with {source}")))?;
            let found = list(tool.untranslated()).inspect_err(|failure| {
                context.warn(format!("Failed to retrieve packages with {source}: {}", failure.message()))
            });
            for package in found.unwrap_or_default() {
                let name = package.get_str("name").unwrap_or_default().to_owned();
                packages.set_default(&name, List::new());
                if let Some(Value::List(versions)) = packages.get_mut(&name) {
                    versions.push(package.with("source", source));
                }
            }
            if self.strategy == Strategy::First && !packages.is_empty() {
                break;
            }
        }
        if packages.is_empty() {
            let asked = Value::from(self.manager);
            return Err(Failure::new(format!("the host has none of these package managers: {asked}")));
        }
        Ok(Success::facts(map! { "packages" => packages }))
    }
}

impl PackageFacts {
    fn managers(&self) -> Result<Vec<&'static Manager>, Failure> {
        let (automatic, named): (Vec<_>, Vec<_>) =
            self.manager.iter().map(|name| name.to_lowercase()).partition(|name| name == "auto");
        let rest = MANAGERS.iter().filter(|_| !automatic.is_empty()).map(|manager| manager.names[0]);
        let mut chosen: Vec<&Manager> = Vec::new();
        for name in named.iter().map(String::as_str).chain(rest) {
            let manager = MANAGERS.iter().find(|manager| manager.names.contains(&name));
            let manager =
                manager.ok_or_else(|| Failure::new(format!("Unsupported package managers requested: {name}")))?;
            if chosen.iter().all(|known| known.tool != manager.tool) {
                chosen.push(manager);
            }
        }
        Ok(chosen)
    }
}

fn apt(apt_cache: Program) -> Result<Vec<Map>, Failure> {
    let status = Database::status()?;
    let native = status.native_architecture();
    let full_name = |record: Record| match record.field("Architecture") {
        Some(foreign) if foreign != native && foreign != "all" => format!("{}:{foreign}", record.name()),
        _ => record.name().to_owned(),
    };
    let present = status.records().filter(|record| !matches!(record.state(), "not-installed" | "config-files"));
    let mut records: Vec<_> = present.map(|record| (full_name(record), record)).collect();
    records.sort_by(|left, right| left.0.cmp(&right.0));
    let origins = apt_origins(apt_cache.arg("policy"), records.iter().map(|(name, _)| name))?;
    let describe = |(name, record): &(String, Record)| {
        let origin = origins.get(name).map_or("", String::as_str);
        let [version, architecture, section] = ["Version", "Architecture", "Section"].map(|field| record.field(field));
        map! { "name" => name, "version" => version, "arch" => architecture, "category" => section, "origin" => origin }
    };
    Ok(records.iter().map(describe).collect())
}

/// For each package, the `Origin` of the first repository that has the installed version.
fn apt_origins<'a>(
    policy: Program,
    names: impl Iterator<Item = &'a String>,
) -> Result<HashMap<String, String>, Failure> {
    let reports =
        probe::in_parallel(&[policy.clone(), policy.arg("--").args(names)], |program| program.query_checked());
    let reports: Vec<_> =
        reports.into_iter().map(|ran| ran.map(|output| output.stdout_text().into_owned())).collect::<Result<_, _>>()?;
    // Both reports name a repository by the same words, after its priority.
    let repository = |line: &str| line.trim_start().split_once(' ').map(|(_, words)| words.to_owned());
    let origin = |line: &str| {
        line.trim_start()
            .strip_prefix("release ")?
            .split(',')
            .find_map(|field| field.strip_prefix("o="))
            .map(str::to_owned)
    };
    let releases = reports[0].lines().zip(reports[0].lines().skip(1));
    let by_repository: HashMap<_, _> = releases.filter_map(|(line, next)| repository(line).zip(origin(next))).collect();
    let (mut origins, mut package) = (HashMap::new(), "");
    for (line, next) in reports[1].lines().zip(reports[1].lines().skip(1)) {
        if !line.starts_with(' ') {
            package = line.trim_end_matches(':');
        } else if line.starts_with(" *** ") {
            origins.extend(
                repository(next)
                    .and_then(|words| by_repository.get(&words))
                    .map(|origin| (package.to_owned(), origin.clone())),
            );
        }
    }
    Ok(origins)
}

fn rpm(rpm: Program) -> Result<Vec<Map>, Failure> {
    let listing = rpm.args(["-qa", "--qf", "%{NAME}|%{VERSION}|%{RELEASE}|%{EPOCH}|%{ARCH}\\n"]).query_checked()?;
    let describe = |line: &str| {
        let values = line.split('|').map(|value| if value == "(none)" { "None" } else { value });
        ["name", "version", "release", "epoch", "arch"].into_iter().zip(values).collect()
    };
    Ok(listing.stdout_text().lines().map(describe).collect())
}

/// apk's database has a paragraph for each package, with `P:` for its name and `V:` for its version.
fn apk(_: Program) -> Result<Vec<Map>, Failure> {
    let describe = |paragraph| {
        let (version, release) = Record(paragraph).field("V")?.rsplit_once('-')?;
        Some(map! { "name" => Record(paragraph).field("P")?, "version" => version, "release" => release })
    };
    let database = probe::text("/lib/apk/db/installed");
    if database.is_empty() {
        return Err(Failure::new("Unable to list packages without /lib/apk/db/installed"));
    }
    Ok(database.split("\n\n").filter_map(describe).collect())
}

fn pacman(pacman: Program) -> Result<Vec<Map>, Failure> {
    let describe = |paragraph: &str| {
        let field = |name| probe::value_of(paragraph, ':', name);
        let provided = field("Provides").filter(|names| *names != "None");
        let provided =
            provided.map(|names| names.split_whitespace().map(|name| name.split('=').next()).collect::<Value>());
        Some(
            map! { "name" => field("Name")?, "version" => field("Version"), "arch" => field("Architecture"), "provides" => provided },
        )
    };
    // A long value goes on in indented lines.
    let listing = pacman.arg("-Qi").query_checked()?.stdout_text().replace("\n ", " ");
    Ok(listing.split("\n\n").filter_map(describe).collect())
}
