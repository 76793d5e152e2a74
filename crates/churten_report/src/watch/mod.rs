//! Ways of watching a run that Ansible does not have.

mod events;
mod growing;
mod live;
mod profile;
mod status;

use std::path::PathBuf;

use churten_events::{Event, Status};
use churten_source::Result;

use crate::Format;
use crate::screen::Screen;
pub(crate) use live::Live;
pub(crate) use status::{Progress, TICK};

/// What to show besides the callbacks.
#[derive(Clone, Debug, Default)]
pub struct Watching {
    /// Leave out the results that neither changed nor failed.
    pub changes_only: bool,
    /// End with the slowest tasks.
    pub profile: bool,
    /// Where to write every event, as JSON lines.
    pub events: Option<PathBuf>,
}

impl Watching {
    pub(crate) fn formats(&self) -> Result<Vec<Box<dyn Format>>> {
        let mut formats: Vec<Box<dyn Format>> = Vec::new();
        if self.profile {
            formats.push(Box::new(profile::Profile::new()));
        }
        if let Some(path) = &self.events {
            formats.push(Box::new(events::EventFile::create(path)?));
        }
        Ok(formats)
    }
}

/// A format that hears only of the results that changed or failed.
pub(crate) struct ChangesOnly<F>(pub F);

impl<F: Format> Format for ChangesOnly<F> {
    fn show(&mut self, event: &Event, screen: &mut Screen) {
        match event {
            Event::ItemDone(result) | Event::TaskDone(result)
                if !result.changed && matches!(result.status, Status::Ok | Status::Skipped) =>
            {
                screen.notices_of(result, true);
            }
            // A result brings its task's banner along if that is missing.
            Event::Included { .. } | Event::TaskStart(_) => {}
            _ => self.0.show(event, screen),
        }
    }
}
