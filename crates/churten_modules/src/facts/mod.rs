//! The facts of a Linux host. They come from files and system calls; a program runs only where it alone has the answer.

mod date_time;
pub mod distribution;
mod external;
mod hardware;
mod kernel;
mod local;
pub mod managers;
pub mod mount_facts;
mod network;
mod platform;
pub mod python;
mod resolver;
mod security;
mod session;
pub mod setup;
mod shape;
mod subsets;
mod virtualization;

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

pub use kernel::is_chroot;
pub use resolver::fully_qualified_name;

use crate::{Context, Program, probe};
use distribution::Distribution;
use python::Python;

/// What the collectors of one gathering share.
struct Host<'a> {
    context: &'a Context,
    fact_path: &'a Path,
    /// How long one program or one file system may take to answer.
    timeout: Duration,
    distribution: OnceLock<Distribution>,
    python: OnceLock<Option<Python>>,
    processor_details: OnceLock<String>,
}

impl<'a> Host<'a> {
    fn new(context: &'a Context, fact_path: &'a Path, timeout: Duration) -> Self {
        let (distribution, python, processor_details) = Default::default();
        Host { context, fact_path, timeout, distribution, python, processor_details }
    }

    fn python(&self) -> Option<&Python> {
        self.python.get_or_init(|| Python::describe(self)).as_ref()
    }

    fn processor_details(&self) -> &str {
        self.processor_details.get_or_init(|| probe::text("/proc/cpuinfo"))
    }

    fn distribution(&self) -> &Distribution {
        self.distribution.get_or_init(|| Distribution::detect(Path::new("/")))
    }

    /// A system tool whose output will be parsed, if the host has it.
    fn tool(&self, name: &str) -> Option<Program<'_>> {
        Some(self.context.program(self.context.find_executable(name)?).untranslated().timeout(self.timeout))
    }
}
