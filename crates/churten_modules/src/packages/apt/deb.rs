//! Installing package files: `apt-get` brings what they depend on, and dpkg unpacks them.

use std::cmp::Ordering;
use std::path::PathBuf;

use super::Apt;
use super::apt_get::{quiet, report};
use super::candidates::Offers;
use crate::network::download;
use crate::packages::dpkg::{Database, Record, compare_versions};
use crate::{Context, Diff, Failure, Outcome, Output};

impl Apt {
    /// `files` is one URL, or paths separated by commas.
    pub(super) fn install_files(&self, context: &Context, files: &str) -> Result<Outcome, Failure> {
        let files: Vec<_> = if files.contains("://") {
            vec![download(context, files, true)?]
        } else {
            files.split(',').map(PathBuf::from).collect()
        };
        let status = Database::status()?;
        let (mut needed, mut relations) = (Vec::new(), Vec::new());
        for file in files {
            let control = quiet(context, "dpkg-deb")?.arg("--field").arg(&file).run()?;
            if !control.success() {
                return Err(Failure::new(format!("Unable to install package: {}", control.stderr_text().trim_end())));
            }
            // A field may go on in lines that begin with a space.
            let control = control.stdout_text().replace("\n ", " ");
            if self.is_needed(Record(&control), &status)? {
                relations.extend(self.relations(context, Record(&control), &status)?);
                needed.push(file);
            }
        }
        if needed.is_empty() {
            return Ok(Outcome::unchanged().with("stdout", "").with("stderr", "").with("diff", ""));
        }
        let mut output = self.satisfy(context, &relations)?;
        let dpkg = quiet(context, "dpkg")?.args(self.dpkg_flags()).flag("--simulate", context.check_mode());
        let dpkg = dpkg.flag("--force-all", self.force).args(["-i", "--"]).args(&needed);
        let unpacked = self.execute(context, &dpkg, &dpkg.words().join(" "))?;
        output.stdout.extend(unpacked.stdout);
        output.stderr.extend(unpacked.stderr);
        Ok(report(context, &output, true).with("diff", Diff::prepared(output.stdout_text().trim_end())))
    }

    fn is_needed(&self, control: Record, status: &Database) -> Result<bool, Failure> {
        let package = format!("{}:{}", control.name(), control.field("Architecture").unwrap_or_default());
        let Some(installed) = status.installed_version(&package) else { return Ok(true) };
        match compare_versions(control.field("Version").unwrap_or_default(), installed) {
            Ordering::Less if !self.force && !self.allow_downgrade => {
                Err(Failure::new("A later version is already installed"))
            }
            order => Ok(order.is_ne()),
        }
    }

    /// What the package depends on, and if the task asks for them, those of its recommendations that apt can get.
    fn relations(&self, context: &Context, control: Record, status: &Database) -> Result<Vec<String>, Failure> {
        let listed = |field| {
            control
                .field(field)
                .into_iter()
                .flat_map(|list| list.split(','))
                .map(str::trim)
                .filter(|text| !text.is_empty())
        };
        let names = |relation| str::split(relation, '|').filter_map(|choice| choice.trim().split([' ', '(']).next());
        let recommended: Vec<_> = listed("Recommends").filter(|_| self.install_recommends == Some(true)).collect();
        let asked: Vec<_> = recommended.iter().copied().flat_map(names).collect();
        let offers = Offers::ask(context, &asked, self.default_release.as_deref(), status.native_architecture())?;
        let available =
            recommended.into_iter().filter(|relation| names(relation).any(|name| offers.get(name).is_some()));
        Ok(listed("Pre-Depends").chain(listed("Depends")).chain(available).map(str::to_owned).collect())
    }

    fn satisfy(&self, context: &Context, relations: &[String]) -> Result<Output, Failure> {
        if relations.is_empty() {
            return Ok(Output::default());
        }
        let relations = relations.join(", ");
        let program = self.installer(context)?.args(["-o", "APT::Get::Satisfy-Automatic=true", "--no-remove"]);
        let program = program.args(["satisfy", "--", &relations]);
        match self.execute(context, &program, &format!("apt-get satisfy {relations}")) {
            Err(_) if self.force => Ok(Output::default()),
            Err(failure) if failure.message().contains("broken packages") => {
                Err(failure.reworded(format!("Dependency is not satisfiable: {relations}")))
            }
            result => result,
        }
    }
}
