//! dpkg's database and its order of versions, read without starting a program.

use std::cmp::Ordering;

use memchr::memmem;

use crate::{Failure, OrFail, probe};

pub const STATUS: &str = "/var/lib/dpkg/status";

/// A file of `deb822(5)` paragraphs that each begin with `Package:`.
pub struct Database(String);

/// One paragraph.
#[derive(Clone, Copy)]
pub struct Record<'a>(pub &'a str);

impl Database {
    /// Every package that dpkg knows of.
    pub fn status() -> Result<Self, Failure> {
        let content = std::fs::read(STATUS).or_fail(|| format!("Cannot read {STATUS}"))?;
        Ok(Database(
            String::from_utf8(content).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()),
        ))
    }

    /// apt's notes on which packages came in only as dependencies.
    pub fn extended_states() -> Self {
        Database(probe::text("/var/lib/apt/extended_states"))
    }

    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.0.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty()).map(Record)
    }

    /// The records of a package, one for each architecture.
    pub fn named(&self, name: &str) -> Vec<Record<'_>> {
        let (text, heading) = (self.0.as_bytes(), format!("Package: {name}\n"));
        let starts = memmem::find_iter(text, &heading).filter(|start| *start == 0 || text[start - 1] == b'\n');
        let end = |start: usize| memmem::find(&text[start..], b"\n\n").map_or(text.len(), |length| start + length);
        starts.map(|start| Record(&self.0[start..end(start)])).collect()
    }

    /// The record of `name` or `name:architecture`. A bare name means the host's own architecture.
    pub fn find(&self, package: &str) -> Option<Record<'_>> {
        let (name, architecture) = package.split_once(':').unwrap_or((package, ""));
        let records = self.named(name);
        if records.is_empty() {
            return None;
        }
        let native = self.native_architecture();
        let wanted = if matches!(architecture, "" | "all" | "any" | "native") { native } else { architecture };
        records.into_iter().find(|record| match record.field("Architecture") {
            Some("all") | None => wanted == native,
            Some(architecture) => architecture == wanted,
        })
    }

    pub fn native_architecture(&self) -> &str {
        self.named("dpkg").first().and_then(|dpkg| dpkg.field("Architecture")).unwrap_or_default()
    }

    pub fn installed_version(&self, package: &str) -> Option<&str> {
        self.find(package).filter(|record| record.is_installed())?.field("Version")
    }
}

impl<'a> Record<'a> {
    /// The first line of a field.
    pub fn field(self, name: &str) -> Option<&'a str> {
        self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).map(str::trim)
    }

    pub fn name(self) -> &'a str {
        self.field("Package").unwrap_or_default()
    }

    /// What the administrator wants, such as `install` or `hold`.
    pub fn selection(self) -> &'a str {
        self.field("Status").and_then(|status| status.split(' ').next()).unwrap_or_default()
    }

    pub fn state(self) -> &'a str {
        self.field("Status").and_then(|status| status.rsplit(' ').next()).unwrap_or("not-installed")
    }

    pub fn is_installed(self) -> bool {
        self.state() == "installed"
    }
}

/// Orders two versions as `deb-version(7)` says.
pub fn compare_versions(left: &str, right: &str) -> Ordering {
    let pairs = version_parts(left).into_iter().zip(version_parts(right));
    pairs.map(|(left, right)| compare_parts(left, right)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// The epoch, the upstream version and the revision.
fn version_parts(version: &str) -> [&str; 3] {
    let (epoch, rest) = version.split_once(':').unwrap_or(("", version));
    let (upstream, revision) = rest.rsplit_once('-').unwrap_or((rest, ""));
    [epoch, upstream, revision]
}

fn compare_parts(mut left: &str, mut right: &str) -> Ordering {
    while !left.is_empty() || !right.is_empty() {
        let order = take_run(&mut left).cmp(&take_run(&mut right));
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

/// Takes off the leading non-digits and the number after them, as a key that sorts correctly.
fn take_run<'a>(text: &mut &'a str) -> (Vec<i32>, usize, &'a str) {
    let (letters, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
    let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    *text = rest;
    // A tilde sorts before the end of the text, and letters before other signs.
    let weight = |byte: u8| match byte {
        b'~' => -1,
        _ if byte.is_ascii_alphabetic() => i32::from(byte),
        _ => i32::from(byte) + 256,
    };
    let digits = digits.trim_start_matches('0');
    (letters.bytes().map(weight).chain([0]).collect(), digits.len(), digits)
}

#[cfg(test)]
mod tests {
    use super::compare_versions;

    #[test]
    fn versions_sort_as_dpkg_sorts_them() {
        let rising = [
            "0.9",
            "1.0~~",
            "1.0~rc1",
            "1.0",
            "1.0-1~bpo1",
            "1.0-1",
            "1.0-1+b1",
            "1.0a",
            "1.0+git",
            "1.0.1",
            "1.10",
            "1:0.1",
        ];
        for (index, lower) in rising.iter().enumerate() {
            for higher in &rising[index + 1..] {
                assert!(compare_versions(lower, higher).is_lt(), "{lower} < {higher}");
                assert!(compare_versions(higher, lower).is_gt(), "{higher} > {lower}");
            }
        }
        assert!(compare_versions("0:1.01-0", "1.1").is_eq());
    }
}
