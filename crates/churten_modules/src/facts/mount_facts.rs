use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use churten_params::{Choice, Params, Returned, returns};
use churten_pystd::fnmatch::fnmatch;
use churten_pystd::path::realpath;
use churten_value::{Map, Value, map};

use super::hardware::mounts::{Entry, Uuids, sizes};
use crate::{CheckMode, Context, Failure, Module, Success, probe};

const DYNAMIC: [&str; 2] = ["/etc/mtab", "/proc/mounts"];
const STATIC: [&str; 1] = ["/etc/fstab"];

/// List mounts in the fact `mount_points`: also those that `setup` leaves out, and those that are only configured.
#[derive(Params)]
pub struct MountFacts {
    /// Where to look, best first: files, `mount` for that program, or the groups `dynamic`, `static` and `all`.
    sources: Option<Vec<String>>,
    /// The `mount` program, which also stands in when no dynamic source can be read.
    #[param(default = "mount")]
    mount_binary: Option<Value>,
    /// Only mounts whose device fits one of these shell patterns.
    devices: Option<Vec<String>>,
    /// Only mounts whose type fits one of these shell patterns.
    fstypes: Option<Vec<String>>,
    /// Seconds to wait for a mount to tell its size.
    timeout: Option<f64>,
    /// What to do when that runs out.
    #[param(default = "error")]
    on_timeout: OnTimeout,
    /// Also list every entry in `aggregate_mounts`, even where a mount point comes twice.
    include_aggregate_mounts: Option<bool>,
}

#[derive(Choice)]
enum OnTimeout {
    Error,
    Warn,
    Ignore,
}

/// Where an entry was found.
struct Origin {
    source: String,
    line: String,
}

impl Module for MountFacts {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const RETURNS: &'static [Returned] = returns! {
        ansible_facts: { mount_points: (map (map any)), aggregate_mounts: [(map any)] },
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let timeout = self.timeout()?;
        let (entries, origins): (Vec<_>, Vec<_>) =
            self.entries(context)?.into_iter().filter(|(entry, _)| self.wants(entry)).unzip();
        let uuids = Uuids::new(context);
        let (mut by_point, mut all, mut seen) = (Map::new(), Vec::new(), HashSet::new());
        for ((entry, origin), size) in entries.iter().zip(&origins).zip(sizes(&entries, timeout)) {
            let mut facts = entry.facts();
            facts.update(&size.map_or_else(|| self.timed_out(context, entry), Ok)?);
            facts.insert("ansible_context", map! { "source" => &origin.source, "source_data" => &origin.line });
            facts.insert("uuid", entry.device.strip_prefix("UUID=").or_else(|| uuids.of(&entry.device)));
            if !seen.insert((&origin.source, &entry.mount)) && self.include_aggregate_mounts.is_none() {
                context.warn(format!(
                    "{} lists a mount point more than once, and only one entry is kept: set \
                     `include_aggregate_mounts` to true to get them all, or to false to silence this",
                    origin.source
                ));
            }
            by_point.set_default(&entry.mount, facts.clone());
            all.extend((self.include_aggregate_mounts == Some(true)).then_some(facts));
        }
        Ok(Success::facts(map! { "mount_points" => by_point, "aggregate_mounts" => all }))
    }
}

impl MountFacts {
    fn timeout(&self) -> Result<Option<Duration>, Failure> {
        let invalid = |seconds: f64| {
            Failure::new(format!("`timeout` takes a number above 0, or null for none, not {}", Value::from(seconds)))
        };
        let parse = |seconds| {
            Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0).ok_or_else(|| invalid(seconds))
        };
        self.timeout.map(parse).transpose()
    }

    fn sources(&self) -> Result<Vec<&str>, Failure> {
        let given: Vec<_> = self.sources.iter().flatten().map(String::as_str).collect();
        let mut sources = Vec::new();
        for source in if given.is_empty() { vec!["all"] } else { given } {
            match source {
                "" => return Err(Failure::new("an item of `sources` is empty")),
                "all" => sources.extend(DYNAMIC.iter().chain(&STATIC)),
                "dynamic" => sources.extend(DYNAMIC),
                "static" => sources.extend(STATIC),
                other => sources.push(other),
            }
        }
        Ok(sources)
    }

    fn entries(&self, context: &Context) -> Result<Vec<(Entry, Origin)>, Failure> {
        let (sources, mut read, mut entries) = (self.sources()?, HashSet::new(), Vec::new());
        for source in sources.iter().filter(|source| read.insert(realpath(source))) {
            entries.extend(self.read(context, source)?);
        }
        let is_dynamic = |source: &str| source == "mount" || DYNAMIC.contains(&source);
        if sources.iter().any(|source| DYNAMIC.contains(source))
            && !entries.iter().any(|(_, origin)| is_dynamic(&origin.source))
        {
            entries.extend(self.read(context, "mount")?);
        }
        Ok(entries)
    }

    fn read(&self, context: &Context, source: &str) -> Result<Vec<(Entry, Origin)>, Failure> {
        let (text, parse): (_, fn(&str) -> _) = match &self.mount_binary {
            _ if source != "mount" => (probe::text(source), Entry::parse),
            Some(Value::Str(program)) => {
                (context.tool(program)?.query_checked()?.stdout_text().into_owned(), parse_listing)
            }
            Some(other) => {
                return Err(Failure::new(format!(
                    "`mount_binary` takes a program's name, or null for none, not {other}"
                )));
            }
            None => return Ok(Vec::new()),
        };
        let located = |line: &str| Some((parse(line)?, Origin { source: source.to_owned(), line: line.to_owned() }));
        Ok(text.lines().map(str::trim).filter_map(located).collect())
    }

    fn wants(&self, entry: &Entry) -> bool {
        let fits = |patterns: &Option<Vec<String>>, text: &str| {
            patterns
                .as_ref()
                .is_none_or(|patterns| patterns.is_empty() || patterns.iter().any(|pattern| fnmatch(text, pattern)))
        };
        let by_uuid = entry
            .device
            .strip_prefix("UUID=")
            .and_then(|uuid| Path::new("/dev/disk/by-uuid").join(uuid).canonicalize().ok());
        fits(&self.devices, by_uuid.as_deref().and_then(Path::to_str).unwrap_or(&entry.device))
            && fits(&self.fstypes, &entry.fstype)
    }

    fn timed_out(&self, context: &Context, entry: &Entry) -> Result<Map, Failure> {
        let message = format!("the mount {} ({}) did not give its size within `timeout`", entry.mount, entry.fstype);
        match self.on_timeout {
            OnTimeout::Error => return Err(Failure::new(message)),
            OnTimeout::Warn => context.warn(message),
            OnTimeout::Ignore => {}
        }
        Ok(Map::new())
    }
}

/// `DEVICE on POINT type TYPE (OPTIONS)`
fn parse_listing(line: &str) -> Option<Entry> {
    let (device, rest) = line.split_once(" on ")?;
    let (mount, rest) = rest.rsplit_once(" type ")?;
    let (fstype, options) = rest.strip_suffix(')')?.split_once(" (")?;
    Some(Entry {
        device: device.into(),
        mount: mount.into(),
        fstype: fstype.into(),
        options: options.into(),
        dump: None,
        passno: None,
    })
}
