//! What apt could install. `apt-cache` is asked, so that pins and the default release count.

use std::collections::{BTreeSet, HashMap};

use super::tool;
use crate::{Context, Failure};

/// One package in `apt-cache policy`.
#[derive(Default)]
pub struct Offer {
    pub candidate: Option<String>,
    /// Highest first. A virtual package has none.
    pub versions: Vec<Available>,
}

pub struct Available {
    pub version: String,
    pub priority: i32,
    /// The highest priority among the sources that have it.
    source_priority: Option<i32>,
}

impl Available {
    /// Whether a pin names this package and version. One for `Package: *` ranks the sources instead.
    pub fn is_pinned(&self) -> bool {
        self.source_priority != Some(self.priority)
    }
}

pub struct Offers {
    by_name: HashMap<String, Offer>,
    native_suffix: String,
}

impl Offers {
    pub fn ask(context: &Context, names: &[&str], release: Option<&str>, native: &str) -> Result<Self, Failure> {
        let mut offers = Offers { by_name: HashMap::new(), native_suffix: format!(":{native}") };
        if names.is_empty() {
            return Ok(offers);
        }
        let report =
            tool(context, "apt-cache")?.option("-t", release).args(["policy", "--"]).args(names).query_checked()?;
        let mut package = String::new();
        for line in report.stdout_text().lines() {
            if let Some(name) = line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
                name.clone_into(&mut package);
                // A name that is taken for a pattern may show a package a second time.
                offers.by_name.insert(package.clone(), Offer::default());
            } else if let Some(offer) = offers.by_name.get_mut(&package) {
                offer.read_line(line);
            }
        }
        Ok(offers)
    }

    /// `None` for a name that apt does not know, or that is only virtual.
    pub fn get(&self, package: &str) -> Option<&Offer> {
        let bare = [self.native_suffix.as_str(), ":all", ":any", ":native"]
            .iter()
            .find_map(|suffix| package.strip_suffix(suffix));
        self.by_name.get(bare.unwrap_or(package)).filter(|offer| !offer.versions.is_empty())
    }
}

impl Offer {
    /// A version's row is `VERSION PRIORITY`. Those of its sources are indented further, and start with their priority.
    fn read_line(&mut self, line: &str) {
        if let Some(candidate) = line.strip_prefix("  Candidate: ") {
            self.candidate = (candidate != "(none)").then(|| candidate.to_owned());
        }
        let Some(row) = line.strip_prefix(" *** ").or(line.strip_prefix("     ")) else { return };
        let mut words = row.split_whitespace();
        let first = words.next().unwrap_or_default();
        if !row.starts_with(' ') {
            let priority = words.next().and_then(|priority| priority.parse().ok()).unwrap_or(0);
            self.versions.push(Available { version: first.to_owned(), priority, source_priority: None });
        } else if let Some(available) = self.versions.last_mut() {
            available.source_priority = available.source_priority.max(first.parse().ok());
        }
    }
}

/// The packages whose candidate provides a virtual one.
pub fn providers(
    context: &Context,
    name: &str,
    release: Option<&str>,
    native: &str,
) -> Result<BTreeSet<String>, Failure> {
    let report = tool(context, "apt-cache")?.args(["showpkg", "--", name]).query()?;
    let text = report.stdout_text();
    // Given a name that it does not know, apt-cache takes it for a pattern and shows other packages.
    let listing =
        text.strip_prefix(&format!("Package: {name}\n")).and_then(|rest| rest.split_once("Reverse Provides: \n"));
    let rows = listing.into_iter().flat_map(|(_, rows)| rows.lines()).filter_map(|row| {
        let mut words = row.split(' ');
        words.next().zip(words.next())
    });
    let rows: Vec<_> = rows.filter(|(provider, _)| !provider.contains(':')).collect();
    let names: Vec<_> = rows.iter().map(|(provider, _)| *provider).collect();
    let offers = Offers::ask(context, &names, release, native)?;
    let current = rows.iter().filter(|(provider, version)| {
        offers.get(provider).is_some_and(|offer| offer.candidate.as_deref() == Some(version))
    });
    Ok(current.map(|(provider, _)| (*provider).to_owned()).collect())
}

pub fn all_names(context: &Context) -> Result<String, Failure> {
    Ok(tool(context, "apt-cache")?.arg("pkgnames").query_checked()?.stdout_text().into_owned())
}
