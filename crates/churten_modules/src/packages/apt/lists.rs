//! apt's package lists: their age, and updating and mending them.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use churten_params::Params;

use super::tool;
use crate::packages::dpkg;
use crate::{Change, Context, Failure, Output};

const DIRECTORY: &str = "/var/lib/apt/lists";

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
    exact_last_update().0
}

/// With its nanoseconds, since churten can update the lists twice within a second.
pub fn exact_last_update() -> (i64, i64) {
    let witnesses = ["/var/lib/apt/periodic/update-success-stamp", DIRECTORY];
    let status = witnesses.iter().find_map(|path| std::fs::metadata(path).ok());
    status.map_or((0, 0), |status| (status.mtime(), status.mtime_nsec()))
}

pub fn update(change: Change, retries: &Retries, lock_timeout: i64) -> Result<(), Failure> {
    if change.is_foreseen() {
        return Ok(());
    }
    let context = change.context();
    let mut cause = "unknown reason".to_owned();
    for attempt in 1..=retries.update_cache_retries {
        let output = update_once_unlocked(context, lock_timeout)?;
        let errors = output.stderr_text();
        // A source that cannot be reached is only a warning to apt-get.
        if output.success() && !errors.contains("Some index files failed to download") {
            return Ok(());
        }
        cause = errors.lines().collect::<Vec<_>>().join(", ");
        if attempt < retries.update_cache_retries {
            context.warn(format!("attempt {attempt} to update the package lists failed, and another follows: {cause}"));
            context.sleep(Duration::from_secs(
                2_u64.saturating_pow(attempt - 1).min(retries.update_cache_retry_max_delay),
            ))?;
        }
    }
    Err(Failure::new(format!("Failed to update apt cache after {} retries: {cause}", retries.update_cache_retries)))
}

/// Slimmed images lack the lists' directory. As in Ansible, it is filled again even in check mode: it is only a cache.
pub fn restore_directory(context: &Context, lock_timeout: i64) -> Result<(), Failure> {
    if Path::new(DIRECTORY).is_dir() || Path::new(&configured_directory(context)?).is_dir() {
        return Ok(());
    }
    fetch_again(context, lock_timeout)
}

/// apt trusts its cache while dpkg's database has the same size and the same time in whole seconds. So it would miss a
/// change of version made within the second in which it wrote the cache, and tasks follow each other that closely.
#[expect(clippy::disallowed_methods, reason = "it is only a cache, which apt makes again, in check mode too")]
pub fn discard_overtaken_cache() {
    const CACHE: &str = "/var/cache/apt/pkgcache.bin";
    let (Ok(cache), Ok(database)) = (std::fs::metadata(CACHE), std::fs::metadata(dpkg::STATUS)) else {
        return;
    };
    if cache.mtime() == database.mtime() && cache.mtime_nsec() <= database.mtime_nsec() {
        _ = std::fs::remove_file(CACHE);
    }
}

/// Fetches the lists again if apt cannot read one of them, and says whether it did.
pub fn mend(context: &Context, lock_timeout: i64) -> Result<bool, Failure> {
    // The reading that failed has left a cache without that list, which the next one would take for good.
    let uncached = ["-o", "Dir::Cache::pkgcache=", "-o", "Dir::Cache::srcpkgcache=", "policy", "dpkg"];
    let Ok(reading) = tool(context, "apt-cache").and_then(|cache| cache.args(uncached).query()) else {
        return Ok(false);
    };
    let is_damaged = !reading.success() && reading.stderr_text().contains(&configured_directory(context)?);
    if is_damaged {
        fetch_again(context, lock_timeout)?;
    }
    Ok(is_damaged)
}

fn configured_directory(context: &Context) -> Result<String, Failure> {
    let answer = tool(context, "apt-config")?.args(["shell", "LISTS", "Dir::State::Lists/d"]).query_checked()?;
    Ok(answer.stdout_text().split('\'').nth(1).unwrap_or(DIRECTORY).to_owned())
}

/// The first try may only clear the damage away.
fn fetch_again(context: &Context, lock_timeout: i64) -> Result<(), Failure> {
    context.wait_for_turn()?;
    if context.is_planning() {
        context.cannot_foresee("apt's package lists are missing or damaged");
        return Ok(());
    }
    let mut output = update_once_unlocked(context, lock_timeout)?;
    if !output.success() {
        output = update_once_unlocked(context, lock_timeout)?;
    }
    if output.success() {
        return Ok(());
    }
    Err(output.failure(format!(
        "apt's package lists are missing or damaged, and cannot be fetched: {}",
        output.stderr_text()
    )))
}

/// `DPkg::Lock::Timeout` does not cover the lock of the lists, so the waiting is done here.
fn update_once_unlocked(context: &Context, lock_timeout: i64) -> Result<Output, Failure> {
    let timeout = u64::try_from(lock_timeout).map_or(Duration::MAX, Duration::from_secs);
    let started = Instant::now();
    loop {
        let output = tool(context, "apt-get")?.args(["update", "-q"]).live().query()?;
        let errors = output.stderr_text();
        let is_held = errors.contains("Could not get lock");
        if errors.contains("Could not open lock file") || (is_held && started.elapsed() >= timeout) {
            return Err(Failure::new(format!("cannot get apt's lock: {}", errors.trim_end())));
        }
        if !is_held {
            return Ok(output);
        }
        context.sleep(Duration::from_secs(1))?;
    }
}
