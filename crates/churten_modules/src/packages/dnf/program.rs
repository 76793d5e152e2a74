//! Running dnf with a task's options.

use std::cell::OnceCell;
use std::path::Path;

use churten_pystd::fnmatch::fnmatch;

use super::transaction::Transaction;
use super::{Options, forecast, members};
use crate::packages::rpm::Package;
use crate::{Change, Context, Failure, Output, Program};

#[derive(Clone, Copy, PartialEq)]
pub enum Generation {
    Dnf4,
    Dnf5,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Upgrade,
    Install,
    Remove,
    Autoremove,
}

/// One run of dnf.
pub struct Job {
    pub verb: Verb,
    pub packages: Vec<String>,
}

pub struct Manager<'a> {
    pub context: &'a Context,
    pub options: &'a Options,
    pub generation: Generation,
    path: &'static str,
    configured: OnceCell<Program<'a>>,
}

impl<'a> Manager<'a> {
    pub fn new(context: &'a Context, options: &'a Options, generation: Generation) -> Result<Self, Failure> {
        // `dnf` itself may be either.
        let (paths, name): (&[&str], _) = match generation {
            Generation::Dnf4 => (&["/usr/bin/dnf-3", "/usr/bin/dnf4"], "dnf 4"),
            Generation::Dnf5 => (&["/usr/bin/dnf5"], "dnf 5"),
        };
        let Some(path) = paths.iter().copied().find(|path| Path::new(path).exists()) else {
            return Err(Failure::unsupported(format!("this host lacks the program of {name}")));
        };
        let is_root = rustix::process::geteuid().is_root();
        let only_lists = options.list.is_some();
        match generation {
            Generation::Dnf4 if !is_root && !only_lists && (context.check_mode() || options.download_only) => {
                return Err(Failure::unsupported("dnf 4 works out a transaction only for root"));
            }
            Generation::Dnf5 if !is_root && !only_lists && !options.download_only => {
                return Err(Failure::new("Only root can manage packages: set `become: true`").with("rc", 1));
            }
            _ => {}
        }
        if let Some(file) = options.conf_file.as_ref().filter(|file| !context.at(file.as_str()).exists()) {
            return Err(Failure::new(format!("The `conf_file` {file} does not exist")).with("rc", 1));
        }
        Ok(Manager { context, options, generation, path, configured: OnceCell::new() })
    }

    /// Any run may ask the repositories' servers.
    fn program(&self) -> Result<Program<'a>, Failure> {
        self.context.wait_for_turn()?;
        if let Some(program) = self.configured.get() {
            return Ok(program.clone());
        }
        forecast::note_use_of_repositories(self.context);
        let options = self.options;
        let mut program = self.context.program(self.path).untranslated();
        program = program.args(options.conf_file.iter().map(|file| format!("--config={file}")));
        program = program.args(options.releasever.iter().map(|version| format!("--releasever={version}")));
        program = program.flag("--cacheonly", options.cacheonly);
        program = program.flag("--nogpgcheck", options.disable_gpg_check && self.generation == Generation::Dnf4);
        for (flag, list) in [
            ("exclude", &options.exclude),
            ("enableplugin", &options.enable_plugin),
            ("disableplugin", &options.disable_plugin),
        ] {
            program = program.args(members(list.as_ref()).iter().map(|member| format!("--{flag}={member}")));
        }
        let settings = [self.settings(), self.repository_settings(&program)?].concat();
        let program = program.args(settings.iter().map(|setting| format!("--setopt={setting}")));
        Ok(self.configured.get_or_init(|| program).clone())
    }

    /// Ansible sets most of these whether the task names them or not, so `dnf.conf` has no say in them.
    fn settings(&self) -> Vec<String> {
        let (options, is_dnf5) = (self.options, self.generation == Generation::Dnf5);
        let switches = [
            ("gpgcheck", Some(!options.disable_gpg_check)),
            ("localpkg_gpgcheck", Some(!options.disable_gpg_check)),
            ("sslverify", Some(options.sslverify)),
            ("clean_requirements_on_remove", Some(options.autoremove)),
            ("install_weak_deps", Some(options.install_weak_deps)),
            ("best", options.nobest.map(|nobest| !nobest).or(options.best)),
            ("strict", (options.skip_broken && !is_dnf5).then_some(false)),
            ("skip_broken", is_dnf5.then_some(options.skip_broken)),
            ("skip_unavailable", (is_dnf5 && (options.security || options.bugfix)).then_some(true)),
        ];
        let mut settings: Vec<String> =
            switches.into_iter().filter_map(|(name, is_on)| Some(format!("{name}={}", u8::from(is_on?)))).collect();
        if let Some(whose) = options.disable_excludes.as_deref() {
            settings.push(format!("disable_excludes={}", if is_dnf5 && whose == "all" { "*" } else { whose }));
        }
        settings
    }

    /// A pattern that matches no repository is no mistake to Ansible. It is one to `--enablerepo`, and to dnf 5 also
    /// in a setting.
    fn repository_settings(&self, program: &Program) -> Result<Vec<String>, Failure> {
        let switched =
            |list: &'a Option<Vec<String>>, value| members(list.as_ref()).into_iter().map(move |id| (id, value));
        let mut patterns: Vec<(&str, u8)> =
            switched(&self.options.disablerepo, 0).chain(switched(&self.options.enablerepo, 1)).collect();
        if self.generation == Generation::Dnf5 && !patterns.is_empty() {
            let known = repositories(program.clone(), "--all")?;
            patterns.retain(|(pattern, _)| known.iter().any(|id| fnmatch(id, pattern)));
        }
        Ok(patterns.iter().map(|(pattern, value)| format!("{pattern}.enabled={value}")).collect())
    }

    pub fn enabled_repositories(&self) -> Result<Vec<String>, Failure> {
        repositories(self.program()?, "--enabled")
    }

    /// As in Ansible, this happens in check mode too, and counts as no change. Only dnf 5 fetches what has not expired.
    pub fn update_cache(&self) -> Result<(), Failure> {
        let program = self.program()?.flag("--refresh", self.generation == Generation::Dnf5);
        succeeded(program.args(["--assumeyes", "makecache"]).query()?).map(drop)
    }

    /// The packages that the repositories have, each with its repository. `selectors` are arguments of `repoquery`.
    pub fn available(&self, selectors: &[&str]) -> Result<Vec<(Package, String)>, Failure> {
        let format = "--queryformat=%{name} %{epoch} %{version} %{release} %{arch} %{repoid}\n";
        let program = self.program()?.args(["--assumeyes", "--quiet", "repoquery", format]);
        let listing = succeeded(program.args(selectors).query()?)?;
        let parse = |line: &str| {
            let words: Vec<&str> = line.split(' ').collect();
            let (repository, package) = words.split_last()?;
            Some((Package::from_words(package)?, (*repository).to_owned()))
        };
        Ok(listing.stdout_text().lines().filter_map(parse).collect())
    }

    /// The program removes whatever needs a package that goes. With dnf 5, Ansible does that only if it is allowed to.
    pub fn spares_dependents(&self) -> bool {
        self.generation == Generation::Dnf5 && self.options.removes() && !self.options.allowerasing
    }

    /// What the job would do.
    pub fn simulate(&self, job: &Job, installed: &[Package]) -> Result<Transaction, Failure> {
        let program = self.program()?.arg("--assumeno").flag("--verbose", self.generation == Generation::Dnf4);
        let output = self.despite_no_repository(program.args(self.arguments(job)), |program| program.query())?;
        let mut transaction = Transaction::read(self.generation, &output.stdout_text(), installed);
        transaction.skipped = self.unavailable(job, &output);
        // Having been told no is a failure to dnf, like any other.
        let was_declined = !transaction.is_empty() && output.stderr_text().contains("Operation aborted");
        if !output.success() && !was_declined {
            return Err(self.failure(job, &output));
        }
        if job.verb == Verb::Remove && self.spares_dependents() && !transaction.dependents.is_empty() {
            let problem = format!("{} would have to go too", transaction.dependents.join(", "));
            let message = format!("Depsolve Error: {problem}. To allow that, set `allowerasing`.");
            return Err(Failure::new(message).with("failures", vec![problem]));
        }
        self.context.foresee_command(&self.context.program(self.path).args(self.arguments(job)));
        Ok(transaction)
    }

    /// Returns the part of the transaction that rpm's database will not show.
    pub fn perform(&self, change: Change, job: &Job) -> Result<Transaction, Failure> {
        let mut program = self.program()?.arg("--assumeyes").args(self.arguments(job));
        if self.options.download_only {
            if self.options.removes() {
                return Ok(Transaction::default());
            }
            let flag = if self.generation == Generation::Dnf4 { "--destdir" } else { "--setopt=destdir" };
            program = program.arg("--downloadonly");
            program = program.args(self.options.download_dir.iter().map(|directory| format!("{flag}={directory}")));
        }
        let output = self.despite_no_repository(program.live(), |program| program.run(change))?;
        if !output.success() {
            return Err(self.failure(job, &output));
        }
        let marked = Transaction::marked_in(&output.stdout_text());
        Ok(Transaction { marked, skipped: self.unavailable(job, &output), ..Transaction::default() })
    }

    /// dnf 4 will not start on a job while every repository is off. The library will, so it gets one that has nothing.
    fn despite_no_repository(
        &self,
        program: Program<'a>,
        run: impl Fn(Program<'a>) -> Result<Output, Failure>,
    ) -> Result<Output, Failure> {
        let output = run(program.clone())?;
        let may_be_so = self.generation == Generation::Dnf4 && self.options.disablerepo.is_some();
        if output.success() || !may_be_so || !self.enabled_repositories()?.is_empty() {
            return Ok(output);
        }
        run(program.args([
            "--repofrompath=nothing,/dev/null",
            "--setopt=nothing.skip_if_unavailable=1",
            "--setopt=nothing.gpgcheck=0",
        ]))
    }

    fn arguments<'j>(&self, job: &'j Job) -> Vec<&'j str> {
        let options = self.options;
        let verb = match job.verb {
            // Ansible takes the very versions that the advisories name.
            Verb::Upgrade if self.generation == Generation::Dnf4 && (options.security || options.bugfix) => {
                "upgrade-minimal"
            }
            Verb::Upgrade => "upgrade",
            Verb::Install => "install",
            Verb::Remove => "remove",
            Verb::Autoremove => "autoremove",
        };
        let flags =
            [("--security", options.security), ("--bugfix", options.bugfix), ("--allowerasing", options.allowerasing)];
        let flags = flags.into_iter().filter(|(_, is_wanted)| *is_wanted && !options.removes()).map(|(flag, _)| flag);
        [verb].into_iter().chain(flags).chain(job.packages.iter().map(String::as_str)).collect()
    }

    fn unavailable(&self, job: &Job, output: &Output) -> Vec<String> {
        let said = [output.stdout_text(), output.stderr_text()].join("\n");
        let unmatched: Vec<&str> =
            said.lines().filter_map(|line| Some(line.split_once(" for argument: ")?.1)).collect();
        let missing =
            job.packages.iter().filter(|name| job.verb == Verb::Install && unmatched.contains(&name.as_str()));
        missing.map(|name| no_package(name)).collect()
    }

    fn failure(&self, job: &Job, output: &Output) -> Failure {
        let (missing, complaint) = (self.unavailable(job, output), complaint(output));
        let failure = if complaint.lines().any(|line| line.trim_start().starts_with("Problem")) {
            // Playbooks tell this kind of failure by its first words.
            Failure::new(format!("Depsolve Error: {complaint}"))
        } else if missing.is_empty() {
            Failure::new(format!("dnf failed: {complaint}"))
        } else {
            Failure::new(format!("Nothing was installed. {}", missing.join(" ")))
        };
        // Ansible leaves out an empty one of these for dnf 4, and `results` for dnf 5.
        match self.generation {
            Generation::Dnf4 if missing.is_empty() => failure.with("results", missing),
            Generation::Dnf4 => failure.with("results", Vec::<String>::new()).with("failures", missing),
            Generation::Dnf5 if missing.is_empty() => failure.with("failures", vec![complaint]),
            Generation::Dnf5 => failure.with("failures", missing),
        }
    }
}

/// Playbooks compare `failures` with these words.
pub fn no_package(name: &str) -> String {
    format!("No package {name} available.")
}

fn repositories(program: Program, which: &str) -> Result<Vec<String>, Failure> {
    let listing = succeeded(program.args(["--quiet", "repolist", which]).query()?)?;
    let text = listing.stdout_text();
    let rows = text.lines().skip_while(|line| !line.starts_with("repo id")).skip(1);
    Ok(rows.filter_map(|row| row.split_whitespace().next()).map(str::to_owned).collect())
}

fn succeeded(output: Output) -> Result<Output, Failure> {
    if output.success() {
        return Ok(output);
    }
    Err(Failure::new(format!("dnf failed: {}", complaint(&output))).with("results", Vec::<String>::new()).with("rc", 1))
}

fn complaint(output: &Output) -> String {
    let text = if output.stderr.trim_ascii().is_empty() { output.stdout_text() } else { output.stderr_text() };
    text.trim().to_owned()
}
