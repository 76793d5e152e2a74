//! apt's package lists: their age, and updating them.

use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use churten_params::Params;

use crate::{Context, Failure, Output};

#[derive(Params)]
pub struct Retries {
    /// How often to try updating the package lists.
    #[param(default = 5)]
    update_cache_retries: u32,
    /// The longest wait between two tries, in seconds. The wait starts at one and doubles.
    #[param(default = 12)]
    update_cache_retry_max_delay: u64,
}

/// In seconds since 1970.
pub fn last_update() -> i64 {
    let witnesses = ["/var/lib/apt/periodic/update-success-stamp", "/var/lib/apt/lists"];
    witnesses.iter().find_map(|path| std::fs::metadata(path).ok()).map_or(0, |status| status.mtime())
}

pub fn update(context: &Context, retries: &Retries, lock_timeout: u64) -> Result<(), Failure> {
    let mut cause = "unknown reason".to_owned();
    for attempt in 1..=retries.update_cache_retries {
        let output = update_once_unlocked(context, Duration::from_secs(lock_timeout))?;
        let errors = output.stderr_text();
        // A source that cannot be reached is only a warning to apt-get.
        if output.success() && !errors.contains("Some index files failed to download") {
            return Ok(());
        }
        cause = errors.lines().collect::<Vec<_>>().join(", ");
        if attempt < retries.update_cache_retries {
            context.warn(format!("Failed to update cache after {attempt} retries due to {cause}, retrying"));
            context.sleep(Duration::from_secs(
                2_u64.saturating_pow(attempt - 1).min(retries.update_cache_retry_max_delay),
            ))?;
        }
    }
    Err(Failure::new(format!("Failed to update apt cache after {} retries: {cause}", retries.update_cache_retries)))
}

/// `DPkg::Lock::Timeout` does not cover the lock of the lists, so the waiting is done here.
fn update_once_unlocked(context: &Context, patience: Duration) -> Result<Output, Failure> {
    let started = Instant::now();
    loop {
        let output = context.tool("apt-get")?.untranslated().args(["update", "-q"]).live().run()?;
        let errors = output.stderr_text();
        let is_held = errors.contains("Could not get lock");
        if errors.contains("Could not open lock file") || (is_held && started.elapsed() >= patience) {
            return Err(Failure::new(format!("Failed to lock apt for exclusive operation: {}", errors.trim_end())));
        }
        if !is_held {
            return Ok(output);
        }
        context.sleep(Duration::from_secs(1))?;
    }
}
