use std::time::{Duration, Instant};

use churten_params::{Params, returns};
use churten_transport::{Connection, Error, Raw};
use churten_value::{Map, map};

use super::parse_options;
use crate::{Action, Failure, Task};

pub const ACTION: Action = Action::new("wait_for_connection", run).taking::<WaitForConnection>().returning(returns! {
    /// The whole seconds that it waited.
    elapsed: int,
});

/// Wait until tasks can run on the host.
#[derive(Params)]
struct WaitForConnection {
    /// The seconds to wait at most.
    #[param(default = 600)]
    timeout: u64,
    /// The seconds to wait for each login.
    #[param(default = 5)]
    connect_timeout: u32,
    /// The seconds to wait before the first try.
    #[param(default = 0)]
    delay: u64,
    /// The seconds between tries.
    #[param(default = 1)]
    sleep: u64,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let wait: WaitForConnection = parse_options(task)?;
    if task.call().check_mode {
        return Ok(
            map! { "changed" => false, "skipped" => true, "msg" => "check mode does not wait for a connection" },
        );
    }
    let started = Instant::now();
    task.sleep(Duration::from_secs(wait.delay))?;
    let retry = Retry {
        connect_timeout: Some(wait.connect_timeout),
        timeout: Duration::from_secs(wait.timeout),
        pause: Duration::from_secs(wait.sleep),
    };
    let outcome = retry.until(task, |connection| {
        if !connection.has_agent()? {
            connection.raw(&Raw::new("true"))?;
        }
        Ok(())
    })?;
    let result = map! { "changed" => false, "elapsed" => started.elapsed().as_secs() };
    Ok(match outcome {
        Ok(()) => result,
        Err(reason) => {
            result.with("failed", true).with("msg", format!("timed out waiting for ping module test: {reason}"))
        }
    })
}

/// Tries something again and again, each time on a new login.
pub(super) struct Retry {
    pub connect_timeout: Option<u32>,
    pub timeout: Duration,
    pub pause: Duration,
}

impl Retry {
    /// The inner error is why the last try failed.
    pub fn until(
        &self,
        task: &dyn Task,
        attempt: impl Fn(&Connection) -> Result<(), Error>,
    ) -> Result<Result<(), String>, Failure> {
        let started = Instant::now();
        let settings = task.connection()?.settings().clone();
        let settings =
            self.connect_timeout.into_iter().fold(settings, |settings, seconds| settings.with_connect_timeout(seconds));
        loop {
            let mut connection = task.connect(settings.clone());
            // A host that is going down can accept a login and then never answer.
            let patience = self
                .timeout
                .saturating_sub(started.elapsed())
                .max(Duration::from_secs(self.connect_timeout.unwrap_or(10).into()));
            connection.set_deadline(Instant::now().checked_add(patience).into_iter().chain(task.call().deadline).min());
            let reason = match connection.reset().and_then(|()| attempt(&connection)) {
                Ok(()) => return Ok(Ok(())),
                Err(Error::Interrupted) => return Err(Error::Interrupted.into()),
                Err(reason) => reason,
            };
            task.tell(3, &format!("{}: {reason}", task.call().name));
            task.sleep(self.pause)?;
            if started.elapsed() >= self.timeout {
                return Ok(Err(reason.to_string()));
            }
        }
    }
}
