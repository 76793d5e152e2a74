//! Where the run is, kept for the plugins that ask.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use churten_playbook::{Play, Playbook, Task};
use churten_python::RunView;
use churten_source::Result;
use churten_template::Templar;
use churten_value::Text;
use churten_vars::{Site, Variables};
use foldhash::HashMap;

use super::{Parts, Project};
use crate::lock;

/// With the number of its play.
type TaskInPlay = (Arc<Task>, Option<usize>);

#[derive(Default)]
pub(super) struct Progress {
    plays: Mutex<Plays>,
    tasks: Mutex<HashMap<u64, TaskInPlay>>,
    /// Without callbacks, only the tasks of action plugins are kept.
    keeps_all_tasks: AtomicBool,
}

#[derive(Default)]
struct Plays {
    /// Each with the place in it that was reached last.
    all: Vec<(Arc<Play>, Option<Site>)>,
    of_playbook: Range<usize>,
    current: Option<usize>,
}

impl Project {
    /// From now on, plugins can ask about any task that an event names.
    pub fn keep_tasks_for_callbacks(&self) {
        self.0.progress.keeps_all_tasks.store(true, Ordering::Relaxed);
    }

    pub fn note_playbook(&self, Playbook { plays, .. }: &Playbook) {
        let known = &mut *lock(&self.0.progress.plays);
        let first = known.all.len();
        known.all.extend(plays.iter().map(|play| (play.clone(), None)));
        (known.of_playbook, known.current) = (first..known.all.len(), None);
    }

    /// The playbook's next play begins.
    pub(crate) fn note_next_play(&self) {
        let plays = &mut *lock(&self.0.progress.plays);
        plays.current = Some(plays.current.map_or(plays.of_playbook.start, |number| number + 1));
    }

    pub(crate) fn note_site(&self, site: &Site) {
        let plays = &mut *lock(&self.0.progress.plays);
        if let Some((_, reached)) = plays.current.and_then(|number| plays.all.get_mut(number)) {
            *reached = Some(site.clone());
        }
    }

    /// Says that events will name this task.
    pub(crate) fn note_task(&self, task: &Task) {
        if self.0.progress.keeps_all_tasks.load(Ordering::Relaxed) {
            self.keep_task(task);
        }
    }

    pub(crate) fn keep_task(&self, task: &Task) {
        let play = self.0.current_play();
        lock(&self.0.progress.tasks).entry(task.id.0).or_insert_with(|| (Arc::new(task.clone()), play));
    }
}

impl RunView for Parts {
    fn variables(&self) -> &Arc<Variables> {
        &self.variables
    }

    fn plays_of_playbook(&self) -> Range<usize> {
        lock(&self.progress.plays).of_playbook.clone()
    }

    fn current_play(&self) -> Option<usize> {
        lock(&self.progress.plays).current
    }

    fn play(&self, number: usize) -> Option<Arc<Play>> {
        lock(&self.progress.plays).all.get(number).map(|(play, _)| play.clone())
    }

    fn task(&self, id: u64) -> Option<(Arc<Task>, Option<usize>)> {
        lock(&self.progress.tasks).get(&id).cloned()
    }

    fn templar(self: Arc<Self>, play: Option<usize>, task: Option<&Arc<Task>>, host: Option<&Text>) -> Result<Templar> {
        let numbered = |number: Option<usize>| lock(&self.progress.plays).all.get(number?).cloned();
        let (asked, current) = (numbered(play), numbered(self.current_play()));
        let project = Project(self);
        let mut site = match (asked, current) {
            (Some((_, Some(reached))), _) => reached,
            (Some((play, None)), _) => project.site_in(&play),
            (None, Some((play, _))) => project.site(play.playbook_dir()),
            (None, None) => project.site(&project.options().base_dir),
        };
        if let Some(task) = task {
            site = site.at_task(task)?;
        }
        let scope = match host {
            Some(name) => {
                site.delegate_scope(name, &|scope, file| project.templar(scope.clone()).template_required(file))?
            }
            None => project.scope(&site, None)?,
        };
        Ok(project.templar(scope))
    }
}
