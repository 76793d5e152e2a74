mod store;
mod table;

use std::io::Write;
use std::path::{Path, PathBuf};

use churten_params::{Params, Returned, returns};
use churten_value::{Map, Value, bytes};

use crate::{CheckMode, Context, Diff, Failure, Module, OrFail, Presence, Reach, Success, config_file};
use store::Store;
use table::{Position, Table};

/// Keep a job or a variable in a crontab.
#[derive(Params)]
#[params(mutually_exclusive(insertafter, insertbefore))]
pub struct Cron {
    /// The name by which the job is found again, or with `env` the variable's name.
    name: String,
    /// The command, or with `env` the variable's value.
    #[param(alias = "value")]
    job: Option<String>,
    /// Whether the entry should be there.
    #[param(default = "present")]
    state: Presence,
    /// Whose crontab it is, or with `cron_file` who runs the job.
    #[param(empty_is_none)]
    user: Option<String>,
    /// Use this file, which may be relative to `/etc/cron.d`, rather than a user's crontab.
    #[param(empty_is_none)]
    cron_file: Option<PathBuf>,
    /// The minute of the hour.
    #[param(default = "*")]
    minute: String,
    /// The hour of the day.
    #[param(default = "*")]
    hour: String,
    /// The day of the month.
    #[param(default = "*", alias = "dom")]
    day: String,
    /// The month of the year.
    #[param(default = "*")]
    month: String,
    /// The day of the week.
    #[param(default = "*", alias = "dow")]
    weekday: String,
    /// A nickname in place of the five time fields.
    #[param(choices = ["reboot", "yearly", "annually", "monthly", "weekly", "daily", "hourly"])]
    special_time: Option<String>,
    /// Keep the job, but commented out.
    disabled: bool,
    /// Manage an environment variable rather than a job.
    env: bool,
    /// Put a new variable after this one.
    #[param(empty_is_none)]
    insertafter: Option<String>,
    /// Put a new variable before this one.
    #[param(empty_is_none)]
    insertbefore: Option<String>,
    /// Save the old crontab to a temporary file before changing it.
    backup: bool,
}

impl Module for Cron {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        /// The names of all named jobs in the crontab.
        jobs: [str],
        /// The names of all variables in the crontab.
        envs: [str],
        cron_file: str,
        backup_file: str,
        /// `absent`, when the last entry went and took its file with it.
        state: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let store = self.store(context)?;
        self.check_options()?;
        let _lock = store.lock(context)?;
        let before = store.read(context)?;
        let mut table = Table::parse(&before);
        let edited = self.edit(&mut table)?;
        // cron ignores a last line that has no line break.
        let changed = edited || !(before.is_empty() || before.ends_with(['\r', '\n']));
        let mut outcome = Success::new(changed);
        if let Some(file) = self.cron_file.as_deref() {
            outcome.set("cron_file", file);
        }
        let change = if changed { context.change()? } else { None };
        if self.backup && change.is_some_and(|change| !change.is_foreseen()) {
            outcome.set("backup_file", back_up(&before)?);
        }
        let diff = |after: &str, title: &str| Diff::new(&before, after).headers(store.title(), title);
        if let Store::File(path) = &store
            && edited
            && !self.env
            && table.is_blank()
        {
            config_file::ensure_absent(context, path)?;
            let diff = if context.wants_diff() { diff("", "/dev/null").into() } else { Value::from(Map::new()) };
            return Ok(outcome.with("state", self.state.as_str()).with("diff", diff));
        }
        if let Some(change) = change {
            store.write(change, &table.render())?;
        }
        if changed && context.wants_diff() {
            outcome.set("diff", diff(&table.render(), &store.title()));
        }
        Ok(outcome.with("jobs", table.job_names()).with("envs", table.variable_names()))
    }
}

impl Cron {
    fn store(&self, context: &Context) -> Result<Store<'_>, Failure> {
        context.require_executable("crontab")?;
        let Some(file) = self.cron_file.as_deref() else { return Ok(Store::User(self.user.as_deref())) };
        if file == Path::new("/etc/crontab") {
            // Upstream's `cron` target matches on these words.
            return Err(Failure::new("Will not manage /etc/crontab via cron_file, see documentation."));
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            context.warn(format!(
                "cron may ignore a file named \"{name}\": use only letters, digits, `_` and `-` in `cron_file`"
            ));
        }
        Ok(Store::File(Path::new("/etc/cron.d").join(file)))
    }

    fn times(&self) -> [&str; 5] {
        [&self.minute, &self.hour, &self.day, &self.month, &self.weekday].map(String::as_str)
    }

    fn position(&self) -> Position<'_> {
        match (self.insertbefore.as_deref(), self.insertafter.as_deref()) {
            (Some(name), _) => Position::Before(name),
            (_, Some(name)) => Position::After(name),
            _ => Position::Top,
        }
    }

    fn check_options(&self) -> Result<(), Failure> {
        let adds = self.state == Presence::Present;
        let mistakes = [
            (
                self.special_time.is_some() && self.times() != ["*"; 5],
                "`special_time` is a whole schedule: leave out `minute`, `hour`, `day`, `month` and `weekday`",
            ),
            (adds && self.cron_file.is_some() && self.user.is_none(), "a job in a `cron_file` needs `user`"),
            (adds && self.job.is_none(), "`state: present` needs `job`, the command or the variable's value"),
            (
                adds && !self.env && !matches!(self.position(), Position::Top),
                "`insertafter` and `insertbefore` place a variable, so they need `env: true`",
            ),
            (
                adds && self.has_line_break(),
                "A crontab entry is one line, so `name`, `job` and the times cannot hold a line break. \
                 Join the commands with `;`, or put them in a script.",
            ),
            (self.env && self.name.contains(' '), "Invalid name for environment variable"),
        ];
        mistakes.iter().find(|(made, _)| *made).map_or(Ok(()), |(_, message)| Err(Failure::new(*message)))
    }

    /// The further lines would not be found again, and so be added once more by every run.
    fn has_line_break(&self) -> bool {
        let job = self.job.as_deref().unwrap_or_default();
        let line = if self.env { job.to_owned() } else { self.line(job.trim_matches(['\r', '\n'])) };
        line.contains(['\r', '\n']) || self.name.contains(['\r', '\n'])
    }

    fn edit(&self, table: &mut Table) -> Result<bool, Failure> {
        let job = self.job.as_deref().filter(|_| self.state == Presence::Present);
        if self.env {
            return table.set_variable(&self.name, job, self.position());
        }
        let command = job.map(|job| job.trim_matches(['\r', '\n']));
        Ok(table.set_job(&self.name, command.map(|command| self.line(command)).as_deref()))
    }

    fn line(&self, command: &str) -> String {
        let when = self.special_time.as_ref().map_or_else(|| self.times().join(" "), |nickname| format!("@{nickname}"));
        let who =
            self.cron_file.as_deref().and(self.user.as_deref()).map(|name| format!(" {name}")).unwrap_or_default();
        format!("{}{when}{who} {command}", if self.disabled { "#" } else { "" })
    }
}

fn back_up(text: &str) -> Result<PathBuf, Failure> {
    let save = || -> std::io::Result<PathBuf> {
        let mut file = tempfile::Builder::new().prefix("crontab").tempfile()?;
        file.write_all(&bytes::encode(text))?;
        Ok(file.keep()?.1)
    };
    save().or_fail(|| "Cannot back up the crontab")
}
