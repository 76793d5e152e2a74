//! churten's side of a comparison.

use std::sync::Arc;

use churten_engine::{Project, Run, RunOptions};
use churten_events::Console;
use churten_loader::PlaybookFile;
use churten_source::{Diagnostic, Result};
use churten_transport::Pool;

use crate::console::Terminal;
use crate::{agents, signals};

/// ansible-core's side has no terminal, so this side must get the same answers: none.
struct Unattended;

impl Console for Unattended {
    fn is_interactive(&self) -> bool {
        false
    }

    fn ask(&self, _prompt: &str, _private: bool) -> Result<Option<String>> {
        Ok(None)
    }
}

/// Runs playbooks until one fails, with no callbacks. The project's reporter hears of it.
pub fn run(project: &Project, files: &[PlaybookFile], options: RunOptions) -> Result<()> {
    let pool = Pool::new(agents::IMAGES, None);
    signals::watch(pool.clone(), Arc::new(Terminal::default()))?;
    let run = Run::new(project.clone(), pool.clone(), Arc::new(Unattended), options);
    let mut left = files.iter().take_while(|_| run.exit_code() == 0);
    let outcome = left.try_for_each(|file| run.playbook(&project.load_playbook(file)?));
    let was_interrupted = pool.is_interrupted();
    run.finish();
    if was_interrupted {
        return Err(Diagnostic::error("the comparison was interrupted"));
    }
    outcome.map_err(|error| error.context("churten cannot run what ansible-core has run"))
}
