//! rpm's database, its order of versions, and the ways to name a package.

use std::cmp::Ordering;
use std::fmt;
use std::path::Path;

use churten_pystd::fnmatch::fnmatch;

use crate::{Context, Failure, Program};

const FIELDS: &str = "%{NAME} %{EPOCHNUM} %{VERSION} %{RELEASE} %{ARCH}";

/// rpm lists the keys that it trusts as packages of this name.
pub const KEY_PACKAGE: &str = "gpg-pubkey";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Package {
    pub name: String,
    pub epoch: String,
    pub version: String,
    pub release: String,
    pub arch: String,
}

/// A capability that an installed package has.
pub struct Provision {
    pub name: String,
    /// `[EPOCH:]VERSION[-RELEASE]`, or empty.
    pub version: String,
    pub package: Package,
}

/// Ansible asks a library, which a task's `PATH` cannot hide.
pub fn tool(context: &Context) -> Result<Program<'_>, Failure> {
    let usual = Path::new("/usr/bin/rpm");
    let program = if usual.exists() { context.program(usual) } else { context.tool("rpm")? };
    Ok(program.untranslated())
}

/// Checking every header's signature would take most of the time.
fn query<'a>(context: &'a Context, format: &str) -> Result<Program<'a>, Failure> {
    Ok(tool(context)?.args(["--query", "--nodigest", "--nosignature", "--queryformat", format]))
}

fn packages(listing: &str) -> Vec<Package> {
    let parsed = listing.lines().filter_map(|line| Package::from_words(&line.split(' ').collect::<Vec<_>>()));
    parsed.filter(|package| package.name != KEY_PACKAGE).collect()
}

pub fn installed(context: &Context) -> Result<Vec<Package>, Failure> {
    Ok(packages(&query(context, &format!("{FIELDS}\n"))?.arg("--all").query_checked()?.stdout_text()))
}

/// The installed packages that hold or provide `path`.
pub fn owners(context: &Context, path: &str) -> Result<Vec<Package>, Failure> {
    let listing = query(context, &format!("{FIELDS}\n"))?.args(["--whatprovides", path]).read();
    Ok(packages(&listing.unwrap_or_default()))
}

pub fn in_file(context: &Context, path: &str) -> Result<Package, Failure> {
    let output = query(context, &format!("{FIELDS}\n"))?.args(["--nomanifest", "--package", "--", path]).query()?;
    let package = packages(&output.stdout_text()).pop().filter(|_| output.success());
    package.ok_or_else(|| Failure::new(format!("{path} is not a package: {}", output.stderr_text().trim_end())))
}

pub fn provisions(context: &Context) -> Result<Vec<Provision>, Failure> {
    let format = format!("{FIELDS}[\t%{{PROVIDENAME}}\t%{{PROVIDEVERSION}}]\n");
    let listing = query(context, &format)?.arg("--all").query_checked()?;
    let mut provisions = Vec::new();
    for line in listing.stdout_text().lines() {
        let mut fields = line.split('\t');
        let Some(package) = fields.next().and_then(|words| packages(words).pop()) else { continue };
        while let (Some(name), Some(version)) = (fields.next(), fields.next()) {
            provisions.push(Provision { name: name.into(), version: version.into(), package: package.clone() });
        }
    }
    Ok(provisions)
}

impl Package {
    /// The name, epoch, version, release and architecture.
    pub fn from_words(words: &[&str]) -> Option<Self> {
        let [name, epoch, version, release, arch] = words else { return None };
        Self::new(name, &format!("{epoch}:{version}-{release}"), arch)
    }

    /// `label` is `[EPOCH:]VERSION-RELEASE`.
    pub fn new(name: &str, label: &str, arch: &str) -> Option<Self> {
        let (epoch, version, release) = split_label(label);
        epoch.parse::<u64>().ok()?;
        let (name, arch) = (name.to_owned(), arch.to_owned());
        Some(Package { name, epoch: epoch.into(), version: version.into(), release: release?.into(), arch })
    }

    pub fn is_newer_than(&self, other: &Package) -> bool {
        let label = |package: &Package| format!("{}:{}-{}", package.epoch, package.version, package.release);
        compare_labels(&label(self), &label(other)).is_gt()
    }

    /// Whether `pattern` is one of the forms that `dnf(8)` lists under "NEVRA Matching".
    pub fn is_named_by(&self, pattern: &str) -> bool {
        let Package { name, epoch, version, release, arch } = self;
        if !churten_pystd::fnmatch::has_magic(pattern) && !pattern.starts_with(name) {
            return false;
        }
        let mut forms = vec![name.clone(), format!("{name}.{arch}")];
        for start in [format!("{name}-{version}"), format!("{name}-{epoch}:{version}")] {
            forms.extend([format!("{start}-{release}.{arch}"), format!("{start}-{release}"), start]);
        }
        // A wildcard stays within its part, so `a-*` names `a` in any version, but `a*1` does not name `a-1`.
        let dashes = |text: &str| text.matches('-').count();
        let has_parts = |form: &str| dashes(pattern) >= dashes(form) - dashes(name);
        forms.iter().any(|form| has_parts(form) && fnmatch(form, pattern))
    }
}

impl fmt::Display for Package {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Package { name, epoch, version, release, arch } = self;
        let epoch = if epoch == "0" { String::new() } else { format!("{epoch}:") };
        write!(formatter, "{name}-{epoch}{version}-{release}.{arch}")
    }
}

impl Provision {
    /// `requirement` is a pattern, which an operator and a version may follow, each after a space.
    pub fn meets(&self, requirement: &str) -> bool {
        match requirement.split_whitespace().collect::<Vec<_>>()[..] {
            [name] => self.name == name || (churten_pystd::fnmatch::has_magic(name) && fnmatch(&self.name, name)),
            [name, operator, version] if name == self.name => {
                let sign = match compare_labels(&self.version, version) {
                    Ordering::Less => '<',
                    Ordering::Equal => '=',
                    Ordering::Greater => '>',
                };
                self.version.is_empty() || operator.contains(sign)
            }
            _ => false,
        }
    }
}

fn split_label(label: &str) -> (&str, &str, Option<&str>) {
    let (epoch, rest) = label.split_once(':').unwrap_or(("0", label));
    match rest.rsplit_once('-') {
        Some((version, release)) => (epoch, version, Some(release)),
        None => (epoch, rest, None),
    }
}

/// A release counts only if both sides have one.
fn compare_labels(left: &str, right: &str) -> Ordering {
    let (left, right) = (split_label(left), split_label(right));
    let releases = left.2.zip(right.2).map_or(Ordering::Equal, |(left, right)| compare_versions(left, right));
    compare_versions(left.0, right.0).then(compare_versions(left.1, right.1)).then(releases)
}

/// The parts of a version, in the order of `rpm-version(7)`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Segment<'a> {
    Tilde,
    End,
    Caret,
    Letters(&'a str),
    Number { length: usize, digits: &'a str },
}

fn compare_versions(left: &str, right: &str) -> Ordering {
    segments(left).cmp(&segments(right))
}

fn segments(mut version: &str) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    while let Some(first) = version.chars().next() {
        let run = |belongs: fn(&char) -> bool| version.chars().take_while(belongs).count();
        let length = run(char::is_ascii_digit).max(run(char::is_ascii_alphabetic)).max(first.len_utf8());
        let (part, rest) = version.split_at(length);
        let digits = part.trim_start_matches('0');
        match first {
            '~' => segments.push(Segment::Tilde),
            '^' => segments.push(Segment::Caret),
            '0'..='9' => segments.push(Segment::Number { length: digits.len(), digits }),
            'a'..='z' | 'A'..='Z' => segments.push(Segment::Letters(part)),
            _ => {}
        }
        version = rest;
    }
    segments.push(Segment::End);
    segments
}
