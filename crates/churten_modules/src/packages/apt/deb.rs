//! Installing package files: `apt-get` brings what they depend on, and dpkg unpacks them.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use churten_protocol::forecast::Effect;

use super::apt_get::{quiet, report};
use super::candidates::Offers;
use super::relations::{alternatives, check_fits, entries};
use super::{Apt, tool};
use crate::network::download;
use crate::packages::dpkg::{Database, Record, compare_versions};
use crate::{Context, Diff, Failure, Output, Success};

impl Apt {
    /// `files` is one URL, or paths separated by commas.
    pub(super) fn install_files(&self, context: &Context, files: &str) -> Result<Success, Failure> {
        let files: Vec<_> = if files.contains("://") {
            vec![download(context, files, true)?]
        } else {
            files.split(',').map(PathBuf::from).collect()
        };
        let controls: Vec<_> = files.iter().map(|file| read_control(context, file)).collect::<Result<_, _>>()?;
        let arriving: Vec<_> = controls.iter().map(|control| Record(control)).collect();
        let status = Database::status()?;
        let mut needed = Vec::new();
        let mut relations = Vec::new();
        let mut may_break = self.force;
        for (file, &package) in files.iter().zip(&arriving) {
            match compared_with_installed(package, &status) {
                Ordering::Equal => continue,
                _ if self.force => {}
                // A set of packages is taken back one file at a time, so it is broken in between.
                Ordering::Less if self.allow_downgrade => may_break = true,
                Ordering::Less => return Err(Failure::new("A later version is already installed")),
                Ordering::Greater => {
                    check_architecture(context, package, &status)?;
                    check_fits(package, &arriving, &status)?;
                }
            }
            relations.extend(self.relations(context, package, &status)?);
            needed.push(file);
        }
        if needed.is_empty() {
            return Ok(Success::unchanged().with("stdout", "").with("stderr", "").with("diff", ""));
        }
        for package in &arriving {
            context.foresee(Effect::Package(package.name().to_owned(), true));
            context.foresee(Effect::InstallScript { package: package.name().to_owned(), text: None });
        }
        let mut output = self.satisfy(context, &relations, may_break)?;
        let dpkg = quiet(context, "dpkg")?.args(self.dpkg_flags()).flag("--simulate", context.check_mode());
        let dpkg = dpkg.flag("--force-all", self.force).args(["-i", "--"]).args(&needed);
        let unpacked = self.execute(context, &dpkg, &dpkg.words().join(" "))?;
        output.stdout.extend(unpacked.stdout);
        output.stderr.extend(unpacked.stderr);
        Ok(report(context, &output, true).with("diff", Diff::prepared(output.stdout_text().trim_end())))
    }

    /// What the package depends on, and if the task asks for them, those of its recommendations that apt can get.
    fn relations(&self, context: &Context, package: Record, status: &Database) -> Result<Vec<String>, Failure> {
        let recommended: Vec<_> =
            entries(package, "Recommends").filter(|_| self.install_recommends == Some(true)).collect();
        let asked: Vec<_> =
            recommended.iter().flat_map(|entry| alternatives(entry)).map(|choice| choice.name).collect();
        let offers = Offers::ask(context, &asked, self.default_release.as_deref(), status.native_architecture())?;
        let available = recommended.into_iter().filter(|entry| {
            alternatives(entry).any(|choice| {
                let candidate = offers.get(choice.name).and_then(|offer| offer.candidate.as_deref());
                candidate.is_some_and(|version| choice.admits(version))
            })
        });
        Ok(entries(package, "Pre-Depends")
            .chain(entries(package, "Depends"))
            .chain(available)
            .map(str::to_owned)
            .collect())
    }

    fn satisfy(&self, context: &Context, relations: &[String], may_break: bool) -> Result<Output, Failure> {
        if relations.is_empty() {
            return Ok(Output::default());
        }
        let relations = relations.join(", ");
        let program = self.installer(context)?.args(["-o", "APT::Get::Satisfy-Automatic=true"]);
        let trial = program.clone().args(["--simulate", "satisfy", "--", &relations]).query()?;
        if !trial.success() && may_break {
            return Ok(Output::default());
        }
        if !trial.success() {
            return Err(trial.failure(format!("Dependency is not satisfiable: {relations}")));
        }
        self.execute(context, &program.args(["satisfy", "--", &relations]), &format!("apt-get satisfy {relations}"))
    }
}

/// With each field on one line.
fn read_control(context: &Context, file: &Path) -> Result<String, Failure> {
    let control = tool(context, "dpkg-deb")?.args(["--field", "--"]).arg(file).query()?;
    if !control.success() {
        return Err(Failure::new(format!("Unable to install package: {}", control.stderr_text().trim_end())));
    }
    Ok(control.stdout_text().replace("\n ", " ").replace("\n\t", " "))
}

/// `Greater` if it is not installed.
fn compared_with_installed(package: Record, status: &Database) -> Ordering {
    let name = format!("{}:{}", package.name(), package.field("Architecture").unwrap_or_default());
    let version = package.field("Version").unwrap_or_default();
    status.installed_version(&name).map_or(Ordering::Greater, |installed| compare_versions(version, installed))
}

/// dpkg would refuse it too, but only after its dependencies have been installed.
fn check_architecture(context: &Context, package: Record, status: &Database) -> Result<(), Failure> {
    let architecture = package.field("Architecture").unwrap_or_default();
    if architecture == "all" || architecture == status.native_architecture() {
        return Ok(());
    }
    let foreign = tool(context, "dpkg")?.arg("--print-foreign-architectures").query_checked()?;
    if foreign.stdout_text().lines().any(|line| line == architecture) {
        return Ok(());
    }
    Err(Failure::new(format!(
        "Wrong architecture '{architecture}': this host has not had `dpkg --add-architecture` for it"
    )))
}
