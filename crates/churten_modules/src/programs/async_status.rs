//! The `async_status` module.

use std::path::PathBuf;

use churten_params::{Choice, Params, Returned, returns};
use churten_value::{Value, bytes, json};

use crate::{CheckMode, Context, Failure, Module, OrFail, Success};

/// Get the result of an `async` task, or remove its job file.
#[derive(Params)]
pub struct AsyncStatus {
    /// The task's `ansible_job_id`.
    jid: String,
    /// What to do.
    #[param(default = "status")]
    mode: Mode,
    /// For the controller: the directory of job files.
    #[param(name = "_async_dir", default = "~/.ansible_async")]
    async_dir: PathBuf,
}

#[derive(Choice, PartialEq)]
enum Mode {
    Cleanup,
    Status,
}

impl Module for AsyncStatus {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const RETURNS: &'static [Returned] = returns! {
        ansible_job_id: str, started: bool,
        /// Once this is true, the task's own result is here too.
        finished: bool,
        results_file: str,
        /// The job file that `cleanup` removed.
        erased: str,
        rc: int, stdout: str, stderr: str, stdout_lines: [str], stderr_lines: [str],
    };

    #[expect(clippy::disallowed_methods, reason = "a job's file is churten's own, and goes in check mode too")]
    fn run(self, _: &Context) -> Result<Success, Failure> {
        let path = self.async_dir.join(&self.jid);
        let is_cleanup = self.mode == Mode::Cleanup;
        let mut outcome = Success::unchanged()
            .with("ansible_job_id", self.jid)
            .with(if is_cleanup { "erased" } else { "results_file" }, &path)
            .with("started", !is_cleanup)
            .with("finished", false)
            .with("stdout", "")
            .with("stderr", "");
        if !path.exists() {
            return Err(outcome.with("started", true).with("finished", true).fail("could not find job"));
        }
        if is_cleanup {
            std::fs::remove_file(&path).or_fail(|| format!("Cannot remove {}", path.display()))?;
            return Ok(outcome);
        }
        let content = std::fs::read(&path).or_fail(|| format!("Cannot read {}", path.display()))?;
        // A file that does not parse is still being written.
        let Ok(Value::Map(job)) = json::parse(&bytes::decode(&content)) else { return Ok(outcome) };
        for (key, value) in job.iter() {
            outcome.set(&key.to_text(), value);
        }
        let is_running = job.contains_key("started");
        Ok(outcome
            .with("started", !is_running || job.is_true("started"))
            .with("finished", !is_running || job.is_true("finished")))
    }
}
