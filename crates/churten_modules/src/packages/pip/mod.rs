mod requirement;

use std::path::{Path, PathBuf};

use churten_params::{Choice, Params, Returned, returns};
use churten_pystd::shlex;

use crate::facts::python;
use crate::{Change, CheckMode, Context, Failure, Module, OrFail, Output, Program, Success};

/// Install or remove Python packages.
#[derive(Params)]
#[params(required_one_of(name, requirements), mutually_exclusive(name, requirements))]
#[params(mutually_exclusive(executable, virtualenv), mutually_exclusive(editable, requirements))]
pub struct Pip {
    /// The packages, each with optional version bounds, or their URLs or paths.
    name: Option<Vec<String>>,
    /// The version of the one package in `name`.
    version: Option<String>,
    /// A requirements file on the host.
    #[param(empty_is_none)]
    requirements: Option<String>,
    /// `latest` also upgrades, and `forcereinstall` always installs again.
    #[param(default = "present")]
    state: State,
    /// The virtual environment to work in, which is made if it is missing.
    #[param(empty_is_none)]
    virtualenv: Option<PathBuf>,
    /// The command that makes it, such as `python3 -m venv`.
    #[param(default = "virtualenv")]
    virtualenv_command: PathBuf,
    /// The Python for a new virtual environment.
    #[param(empty_is_none)]
    virtualenv_python: Option<String>,
    /// Let a new virtual environment see the system's packages.
    virtualenv_site_packages: bool,
    /// The pip to run.
    executable: Option<PathBuf>,
    /// More arguments for pip.
    #[param(empty_is_none)]
    extra_args: Option<String>,
    /// Install in editable mode.
    editable: bool,
    /// The directory to run in.
    #[param(empty_is_none)]
    chdir: Option<PathBuf>,
    /// The umask to run with, in octal.
    #[param(empty_is_none)]
    umask: Option<String>,
    /// Allow changes to a Python that the system's package manager owns.
    break_system_packages: bool,
}

#[derive(Choice, Clone, Copy, PartialEq)]
enum State {
    Present,
    Absent,
    Latest,
    Forcereinstall,
}

impl Module for Pip {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const RETURNS: &'static [Returned] = returns! {
        /// The command that was run.
        cmd: any,
        name: [str],
        version: str,
        state: str,
        requirements: str,
        virtualenv: str,
        stdout: str,
        stderr: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let packages = self.packages(context)?;
        let environment = self.environment()?;
        let mut printed = Output::default();
        let mut creator = None;
        if let Some(directory) = environment.as_ref().filter(|directory| !directory.join("bin/activate").exists()) {
            let Some(change) = context.change()? else {
                context.needs_real(directory);
                context.foresee_unknown_at(directory, "pip");
                return Ok(Success::changed());
            };
            let program = self.creator(context, directory)?;
            collect(program.run(change)?, &program.words(), &mut printed)?;
            creator = Some(program);
        }
        let pip = self.pip(context, environment.as_deref())?;
        let (command, changed) = match &creator {
            Some(creator) if packages.is_empty() && self.requirements.is_none() => (creator.words(), true),
            None if packages.is_empty() && self.requirements.is_none() => {
                context.warn("`name` and `requirements` are empty, so there is nothing to do");
                return Ok(Success::unchanged());
            }
            _ => match context.attempt_change()? {
                Some(change) => self.apply(change, &pip, &packages, &mut printed)?,
                None => return self.predict(context, &pip, &packages),
            },
        };
        Ok(Success::new(changed || creator.is_some())
            .with("cmd", command)
            .with("name", self.name)
            .with("version", self.version)
            .with("state", self.state.as_str())
            .with("requirements", self.requirements)
            .with("virtualenv", environment)
            .with("stdout", printed.stdout_text())
            .with("stderr", printed.stderr_text()))
    }
}

impl Pip {
    fn packages(&self, context: &Context) -> Result<Vec<String>, Failure> {
        let packages = requirement::regroup(self.name.as_deref().unwrap_or_default());
        let complaint = match (self.version.as_deref().map(str::trim_start), &packages[..]) {
            (Some(_), _) if self.state == State::Latest => "`version` and `state: latest` exclude each other",
            (None, _) | (_, []) | (Some(""), [_]) => return Ok(packages),
            (Some(version), [only]) if !requirement::has_bounds(only) => {
                let bounded = requirement::with_version(only, version);
                if bounded.is_none() {
                    context.warn(
                        "`version` is not used: it needs a project's name, and a number or a bound such as `>=1`.",
                    );
                }
                return Ok(vec![bounded.unwrap_or_else(|| only.clone())]);
            }
            (_, [_]) => "`name` already has a version, so leave `version` out",
            _ => "`version` is for one package: with several, write each as name==1.0",
        };
        Err(Failure::new(complaint))
    }

    fn environment(&self) -> Result<Option<PathBuf>, Failure> {
        let directory = self.virtualenv.as_ref();
        let absolute = |directory| std::path::absolute(self.chdir.clone().unwrap_or_default().join(directory));
        let normal = |directory: PathBuf| churten_pystd::path::normpath(&directory.to_string_lossy()).into();
        Ok(directory.map(absolute).transpose().or_fail(|| "Invalid `virtualenv`")?.map(normal))
    }

    /// Without `chdir` it runs in the temporary directory, so that no directory beside it is taken for a package.
    fn prepared<'a>(&self, context: &Context, program: Program<'a>) -> Result<Program<'a>, Failure> {
        let program = program.dir(self.chdir.clone().unwrap_or_else(|| system_temp_dir(context)));
        let program = if self.break_system_packages { program.env("PIP_BREAK_SYSTEM_PACKAGES", "1") } else { program };
        match self.umask.as_deref().map(|umask| u32::from_str_radix(umask.trim_start_matches("0o"), 8)) {
            Some(Ok(umask)) => Ok(program.umask(umask)),
            Some(Err(error)) => {
                Err(Failure::new("`umask` takes octal digits, such as '022'").with("details", error.to_string()))
            }
            None => Ok(program),
        }
    }

    fn creator<'a>(&self, context: &'a Context, directory: &Path) -> Result<Program<'a>, Failure> {
        let words =
            shlex::split(&self.virtualenv_command.to_string_lossy()).or_fail(|| "Invalid `virtualenv_command`")?;
        let (name, arguments) = words.split_first().ok_or_else(|| Failure::new("`virtualenv_command` is empty"))?;
        let is_venv =
            name == "pyvenv" || arguments.join(" ").replace("-m ", "-m").split(' ').any(|word| word == "-mvenv");
        if is_venv && self.virtualenv_python.is_some() {
            return Err(Failure::new(
                "`virtualenv_python` has no effect on venv: name the Python in `virtualenv_command`, as in \
                 `python3.12 -m venv`",
            ));
        }
        let python = self
            .virtualenv_python
            .as_ref()
            .map(|python| context.expand(python))
            .or_else(|| Some(python::interpreter(context)?.display().to_string()));
        let program = if name.contains('/') { context.program(name) } else { context.tool(name)? };
        let program = program.args(arguments).flag("--system-site-packages", self.virtualenv_site_packages);
        self.prepared(
            context,
            program.args(python.filter(|_| !is_venv).map(|python| format!("-p{python}"))).arg(directory),
        )
    }

    fn pip<'a>(&self, context: &'a Context, environment: Option<&Path>) -> Result<Program<'a>, Failure> {
        if let Some(directory) = environment {
            let found = ["bin/pip3", "bin/pip"].iter().map(|name| directory.join(name)).find(|pip| pip.is_file());
            let pip = found.ok_or_else(|| {
                Failure::new(format!(
                    "the virtual environment {} has no pip3 or pip: install pip there, or make it anew",
                    directory.display()
                ))
            })?;
            let path = format!("{}/bin:{}", directory.display(), context.env_text("PATH").unwrap_or_default());
            return self.prepared(context, context.program(pip).env("PATH", path));
        }
        let probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('pip'))";
        let python = self
            .executable
            .is_none()
            .then(|| python::interpreter(context))
            .flatten()
            .map(|python| context.program(python));
        if let Some(python) = python.filter(|python| python.clone().args(["-c", probe]).read().is_some()) {
            return self.prepared(context, python.args(["-m", "pip"]));
        }
        let name = self.executable.as_deref().unwrap_or(Path::new("pip3"));
        let missing = || {
            Failure::new(format!("the host has no {}: install pip, or give its path in `executable`", name.display()))
        };
        self.prepared(context, context.program(context.find_executable(name).ok_or_else(missing)?))
    }

    fn predict(&self, context: &Context, pip: &Program, packages: &[String]) -> Result<Success, Failure> {
        if self.extra_args.is_some()
            || packages.is_empty()
            || matches!(self.state, State::Latest | State::Forcereinstall)
        {
            context.cannot_foresee("only pip can tell whether these packages are current");
            return Ok(Success::changed());
        }
        let (lister, mut listing) = (lister(pip), Output::default());
        collect(lister.query()?, &lister.words(), &mut listing)?;
        let met = packages
            .iter()
            .map(|package| requirement::is_met(package, &listing.stdout_text()))
            .collect::<Option<Vec<_>>>();
        let met = met
            .ok_or_else(|| Failure::unsupported("in check mode, only pip's own library can judge this requirement"))?;
        Ok(Success::new(met.contains(&(self.state == State::Absent)))
            .with("cmd", lister.words().join(" "))
            .with("stdout", listing.stdout_text())
            .with("stderr", listing.stderr_text()))
    }

    /// The command, and whether it changed anything.
    fn apply(
        &self,
        change: Change,
        pip: &Program,
        packages: &[String],
        printed: &mut Output,
    ) -> Result<(Vec<String>, bool), Failure> {
        let verb: &[&str] = match self.state {
            State::Present => &["install"],
            State::Absent => &["uninstall", "-y"],
            State::Latest => &["install", "-U"],
            State::Forcereinstall => &["install", "-U", "--force-reinstall"],
        };
        let extra = shlex::split(self.extra_args.as_deref().unwrap_or_default()).or_fail(|| "Invalid `extra_args`")?;
        let mut arguments = extra;
        arguments.extend(self.requirements.iter().flat_map(|file| ["-r".to_owned(), file.clone()]));
        for package in packages {
            arguments.extend(self.editable.then(|| "-e".to_owned()));
            arguments.push(package.clone());
        }
        // The result shows `$NAME`, not its value, which may be the password of an index.
        let shown = pip.clone().args(verb).args(&arguments).words();
        let command = pip.clone().args(verb).args(arguments.iter().map(|argument| change.context().expand(argument)));
        // pip installs these again every time, so only the list of packages tells whether anything is new.
        let repeats =
            self.requirements.is_some() || packages.iter().any(|package| requirement::is_from_version_control(package));
        let before = (repeats && self.state != State::Absent).then(|| lister(pip).read());
        let output = command.live().run(change)?;
        // Older versions of pip fail when there is nothing to remove.
        let says_absent = || (output.stdout_text() + output.stderr_text()).contains("not installed");
        let was_absent = self.state == State::Absent && output.rc == 1 && says_absent();
        collect(if was_absent { Output { rc: 0, ..output } } else { output }, &shown, printed)?;
        let sign = if self.state == State::Absent { "Successfully uninstalled" } else { "Successfully installed" };
        Ok((shown, before.map_or_else(|| printed.stdout_text().contains(sign), |before| before != lister(pip).read())))
    }
}

/// As Python's `tempfile` finds it in the task's environment.
fn system_temp_dir(context: &Context) -> PathBuf {
    let named = ["TMPDIR", "TEMP", "TMP"].into_iter().filter_map(|name| context.env(name));
    named.map(PathBuf::from).find(|directory| directory.is_dir()).unwrap_or_else(|| "/tmp".into())
}

fn lister<'a>(pip: &Program<'a>) -> Program<'a> {
    pip.clone().untranslated().args(["list", "--format=freeze"])
}

/// Adds the output of `command` to `printed`, and fails with all of that unless it succeeded.
fn collect(output: Output, command: &[String], printed: &mut Output) -> Result<(), Failure> {
    printed.stdout.extend(&output.stdout);
    printed.stderr.extend(&output.stderr);
    if output.success() {
        return Ok(());
    }
    let parts = [("stdout: ", printed.stdout_text()), ("\n:stderr: ", printed.stderr_text())];
    let message: String =
        parts.iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}{text}")).collect();
    Err(Failure::new(message).with("cmd", command.to_vec()))
}
