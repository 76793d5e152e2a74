//! What apt could install. `apt-cache` is asked, so that pins and the default release count.

use std::collections::{BTreeSet, HashMap};

use crate::{Context, Failure, Program};

/// One package in `apt-cache policy`.
#[derive(Default)]
pub struct Offer {
    pub candidate: Option<String>,
    /// Highest first. A virtual package has none.
    pub versions: Vec<String>,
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
        let report = apt_cache(context)?.option("-t", release).args(["policy", "--"]).args(names).run_checked()?;
        let mut package = String::new();
        for line in report.stdout_text().lines() {
            if let Some(name) = line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
                name.clone_into(&mut package);
            }
            let offer = offers.by_name.entry(package.clone()).or_default();
            if let Some(candidate) = line.strip_prefix("  Candidate: ").filter(|version| *version != "(none)") {
                offer.candidate = Some(candidate.to_owned());
            } else if let Some(row) = line.strip_prefix(" *** ").or(line.strip_prefix("     ")) {
                // The sources of a version are indented further.
                offer.versions.extend(row.split(' ').next().filter(|version| !version.is_empty()).map(str::to_owned));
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

/// The packages that provide a virtual one.
pub fn providers(context: &Context, name: &str) -> Result<BTreeSet<String>, Failure> {
    let report = apt_cache(context)?.args(["showpkg", "--", name]).run()?;
    let text = report.stdout_text();
    // Given a name that it does not know, apt-cache takes it for a pattern and shows other packages.
    let listing =
        text.strip_prefix(&format!("Package: {name}\n")).and_then(|rest| rest.split_once("Reverse Provides: \n"));
    let names = listing.into_iter().flat_map(|(_, rows)| rows.lines()).filter_map(|row| row.split(' ').next());
    Ok(names.filter(|name| !name.is_empty() && !name.contains(':')).map(str::to_owned).collect())
}

pub fn all_names(context: &Context) -> Result<String, Failure> {
    Ok(apt_cache(context)?.arg("pkgnames").run_checked()?.stdout_text().into_owned())
}

fn apt_cache(context: &Context) -> Result<Program<'_>, Failure> {
    Ok(context.tool("apt-cache")?.untranslated())
}
