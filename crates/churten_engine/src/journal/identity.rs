//! Which run a journal is of.
//!
//! A run with other hosts, variables or tags would take results that are not its own, or cost the journal those that
//! it passes over. So it is refused before it starts. A difference is named, but no variable's value and no setting of
//! a connection is ever shown.

use std::path::{Path, PathBuf};

use churten_inventory::HostId;
use churten_source::Result;
use churten_transport::{Keywords, Settings, Transport};
use churten_value::{Map, Text, Value, map};

use super::{JournalOptions, digest};
use crate::Project;

/// The flags that choose a part of the work.
const SELECTORS: [&str; 5] = ["--check", "--limit", "--tags", "--skip-tags", "--start-at-task"];
const PATHS: [&str; 2] = ["playbooks", "inventory sources"];
const MAX_DIFFERENCES: usize = 10;

/// Where a container engine looks for its containers.
const ENGINE_VARIABLES: [&str; 4] = ["DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "CONTAINER_CONNECTION"];

#[derive(Clone, PartialEq)]
pub(super) struct Identity(pub Value);

impl Identity {
    pub fn of_run(project: &Project, options: &JournalOptions) -> Result<Self> {
        let (given, config) = (project.options(), project.config());
        let sorted = |tags: &[String]| {
            let mut tags = tags.to_vec();
            tags.sort();
            tags.join(",")
        };
        let sources: Vec<PathBuf> = given.inventory_sources.iter().map(PathBuf::from).collect();
        let extra_vars: Map = given.extra_vars.iter().map(|(name, value)| (name.to_text(), digest(value))).collect();
        let selected = project.variables().inventory().select(&["all"])?;
        let playbook_dir = options.playbooks.first().map_or(&*given.base_dir, |it| churten_loader::paths::parent(it));
        let hosts = selected.into_iter().map(|host| (project.host_name(host), of_host(project, playbook_dir, host)));
        let identity = map! {
            "playbooks" => of_paths(&options.playbooks, config.working_directory()),
            "inventory sources" => of_paths(&sources, config.working_directory()),
            "--check" => given.check_mode,
            "--limit" => given.limit.clone().unwrap_or_default(),
            "--tags" => sorted(&config.run.only_tags),
            "--skip-tags" => sorted(&config.run.skip_tags),
            "--start-at-task" => options.start_at_task.clone().unwrap_or_default(),
            "extra_vars" => extra_vars,
            "hosts" => hosts.collect::<Map>(),
        };
        Ok(Self(identity.into()))
    }

    /// The first flag by which this run does only a part of the work, and another part than `earlier` did.
    pub fn narrowing_flag(&self, earlier: Option<&Self>) -> Option<&'static str> {
        let is_new = |flag: &str| earlier.is_none_or(|earlier| earlier.part(flag) != self.part(flag));
        SELECTORS.into_iter().find(|flag| self.part(flag).is_truthy() && is_new(flag))
    }

    /// Whether it leaves out tasks, or only checks them.
    pub fn selects_tasks(&self) -> bool {
        SELECTORS.into_iter().any(|flag| flag != "--limit" && self.part(flag).is_truthy())
    }

    /// How this run differs from `earlier`. How a host is reached counts only if it `has_results`, so that the address
    /// of one that was never reached can be corrected.
    pub fn differences(&self, earlier: &Self, has_results: impl Fn(&Text) -> bool) -> Vec<String> {
        let mut found = Vec::new();
        for what in PATHS {
            let (now, then) = (self.part(what), earlier.part(what));
            if ["absolute", "relative"].into_iter().all(|form| now.get(form) != then.get(form)) {
                let shown = |paths: &Value| paths.get("absolute").map(Value::to_string).unwrap_or_default();
                found.push(format!("the {what} were {}, and are now {}", shown(then), shown(now)));
            }
        }
        for flag in SELECTORS {
            let (now, then) = (self.part(flag), earlier.part(flag));
            if now != then {
                found.push(format!("{flag} was {}, and is now {}", as_flag(then), as_flag(now)));
            }
        }
        for (name, then, now) in changes(earlier.part("extra_vars"), self.part("extra_vars")) {
            found.push(match (then, now) {
                (None, _) => format!("the extra variable `{name}` is new"),
                (_, None) => format!("the extra variable `{name}` is no longer given"),
                _ => format!("the extra variable `{name}` has another value"),
            });
        }
        for (host, then, now) in changes(earlier.part("hosts"), self.part("hosts")) {
            match (then, now) {
                (None, _) => found.push(format!("the host {host} is new")),
                (_, None) => found.push(format!("the host {host} is no longer among the hosts")),
                (Some(then), Some(now)) if has_results(&host) => {
                    found.extend(changes(then, now).map(|(part, ..)| format!("the host {host} differs in its {part}")));
                }
                _ => {}
            }
        }
        if found.len() > MAX_DIFFERENCES {
            let more = found.split_off(MAX_DIFFERENCES).len();
            found.push(format!("and {more} more"));
        }
        found
    }

    fn part(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::None)
    }
}

/// All that decides on which machine, and as whom, a request is carried out. Passwords, keys and timeouts do not.
pub(crate) fn route(settings: &Settings) -> Map {
    let transport = &settings.transport;
    let mut route = map! { "connection" => transport.name(), "address" => transport.address() };
    route.insert("user", transport.user());
    route.insert("become user", settings.privilege.as_ref().map(|privilege| &privilege.user));
    match transport {
        Transport::Local { directory } => {
            route.insert("controller", Text::from_bytes(rustix::system::uname().nodename().to_bytes()));
            route.insert("directory", directory.clone());
        }
        Transport::Ssh(ssh) => {
            route.insert("port", ssh.port.map(i64::from));
            route.insert("ssh arguments", vec![&ssh.executable, &ssh.args, &ssh.common_args, &ssh.extra_args]);
        }
        Transport::Container(_) => {
            route.insert(
                "container engine",
                ENGINE_VARIABLES.iter().map(|name| std::env::var(name).ok()).collect::<Value>(),
            );
        }
        Transport::Plugin(_) => {}
    }
    route
}

/// A host as the inventory and the command line have it. What is a template, or is set by a play, shows only in each
/// request.
fn of_host(project: &Project, playbook_dir: &Path, host: HostId) -> Map {
    let settings = project.scope(&project.site(playbook_dir), Some(host)).and_then(|scope| {
        let find = scope.finder();
        // Facts may come from a cache, which the first run has filled since.
        let is_given = |definition: &churten_vars::Definition| definition.level != churten_vars::Level::Facts;
        let variable = |name: &str| Ok(find(name).filter(is_given).map(|it| it.value).filter(Value::is_plain));
        let keywords = Keywords { base_dir: Some(playbook_dir), ..Keywords::default() };
        Settings::resolve(project.config(), &keywords, &variable)
    });
    let groups = project.variables().inventory().group_names(host);
    settings.map(|settings| route(&settings)).unwrap_or_default().with("groups", groups)
}

/// Both forms are kept, so that neither another working directory nor a moved project makes a difference.
fn of_paths(paths: &[PathBuf], working_directory: &Path) -> Map {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let (absolute, base): (Vec<PathBuf>, _) = (paths.iter().map(|path| real(path)).collect(), real(working_directory));
    let relative: Value = absolute.iter().map(|path| path.strip_prefix(&base).unwrap_or(path)).collect();
    map! { "absolute" => absolute, "relative" => relative }
}

fn as_flag(value: &Value) -> String {
    match value {
        _ if !value.is_truthy() => "not given".to_owned(),
        Value::Bool(_) => "given".to_owned(),
        _ => format!("`{value}`"),
    }
}

/// The keys under which two maps differ, with what each has there.
fn changes<'a>(then: &'a Value, now: &'a Value) -> impl Iterator<Item = (Text, Option<&'a Value>, Option<&'a Value>)> {
    let names = |side: &'a Value| side.as_map().into_iter().flat_map(Map::names);
    let all = names(then).chain(names(now).filter(move |name| then.get(name).is_none()));
    all.map(move |name| (Text::from(name), then.get(name), now.get(name))).filter(|(_, then, now)| then != now)
}
