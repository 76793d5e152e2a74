//! Waiting for an `async` task.

use churten_actions::{Call, Failure, Task};
use churten_events::Event;
use churten_value::{Map, Value, map};

use super::context::Context;
use super::outcome::Fault;
use super::{Job, Outcome, TaskScope};
use crate::keyword::read;

/// The outcome of the job that `started` began, or `started` itself with `poll: 0`.
pub(super) fn poll(job: &Job, scope: &TaskScope, call: &Call, started: Outcome) -> Result<Outcome, Fault> {
    let interval = read(scope.templar(), "poll", &job.task.poll)?;
    let interval: i64 = interval.unwrap_or(job.run.project.config().run.poll_interval as i64);
    if interval <= 0 {
        return Ok(started);
    }
    let Some(id) = started.values.get("ansible_job_id") else {
        // Upstream's `async_fail` target matches on these words.
        return Ok(Outcome::of_result(map! { "failed" => true, "msg" => "No job id was returned by the async task" }));
    };
    let connection = started.connection.clone();
    let outcome = Outcome { no_log: call.no_log, connection, ..await_job(job, scope, call, id, interval)? };
    job.run.report(&Event::AsyncDone(job.result(&outcome)));
    Ok(outcome)
}

fn await_job(job: &Job, scope: &TaskScope, call: &Call, id: &Value, interval: i64) -> Result<Outcome, Fault> {
    let limit = call.async_seconds.unwrap_or(0);
    let ask = |mode: &str| -> Result<Map, Failure> {
        let context = Context::new(job, scope, Call { async_seconds: None, ..call.clone() });
        context.run_action("ansible.legacy.async_status", map! { "jid" => id, "mode" => mode })
    };
    let mut left = limit as i64;
    loop {
        job.pause(interval as f64)?;
        left -= interval;
        let status = match ask("status") {
            Ok(status) => Outcome { no_log: call.no_log, ..Outcome::of_result(status) },
            // The job may be restarting the host's network or sshd.
            Err(Failure::Connection(churten_transport::Error::Unreachable(_))) if left > 0 => continue,
            Err(failure) => return Err(failure.into()),
        };
        if status.values.is_true("finished") {
            ask("cleanup")?;
            return Ok(status);
        }
        if !status.failed && !status.skipped {
            job.run.report(&Event::AsyncPoll(job.result(&status)));
        }
        if status.failed || status.skipped || left <= 0 {
            let mut last = status.to_registered();
            last.remove("ansible_parsed");
            // Upstream's `async_fail` target matches on these words.
            let message = format!("async task did not complete within the requested time - {limit}s");
            return Ok(Outcome::of_result(map! { "failed" => true, "async_result" => last, "msg" => message }));
        }
    }
}
