//! The host as the earlier tasks of a plan would leave it. Outside a plan it is empty, and modules see the real host.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use churten_os::numbers::{S_IFDIR, S_IFMT};
use churten_protocol::forecast::{Body, Effect, Entry, Update};
use churten_value::bytes::{from_path, to_path};

use crate::Context;

/// An agent has one, which its calls share.
#[derive(Clone, Default)]
pub struct Forecast(Arc<Mutex<Foreseen>>);

#[derive(Default)]
pub(crate) struct Foreseen {
    /// How many of the controller's effects it has. Its own come back among those.
    given: usize,
    pub paths: BTreeMap<PathBuf, Entry>,
    pub users: HashMap<String, Option<String>>,
    pub groups: HashMap<String, Option<String>>,
    pub packages: BTreeMap<String, bool>,
    states: HashMap<String, String>,
    install_scripts: Vec<(String, Option<String>)>,
}

impl Forecast {
    /// False if effects before the update's are missing.
    pub fn update(&self, update: Update) -> bool {
        let mut foreseen = self.lock();
        let Some(known) = foreseen.given.checked_sub(update.start) else { return false };
        for effect in update.effects.into_iter().skip(known) {
            foreseen.given += 1;
            foreseen.add(effect);
        }
        true
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Foreseen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Foreseen {
    fn add(&mut self, effect: Effect) {
        match effect {
            Effect::Path(path, entry) => self.set_path(to_path(&path), entry),
            Effect::User(name, line) => _ = self.users.insert(name, line),
            Effect::Group(name, line) => _ = self.groups.insert(name, line),
            Effect::Package(name, is_installed) => _ = self.packages.insert(name, is_installed),
            Effect::State { subject, state } => _ = self.states.insert(subject, state),
            Effect::InstallScript { package, text } => self.install_scripts.push((package, text)),
        }
    }

    fn set_path(&mut self, path: PathBuf, entry: Entry) {
        let stays_directory = matches!(&entry, Entry::Present(node) if node.mode & S_IFMT == S_IFDIR);
        if !stays_directory {
            let below: Vec<PathBuf> = self.below(&path).map(|(path, _)| path.clone()).collect();
            below.iter().for_each(|path| _ = self.paths.remove(path));
        }
        self.paths.insert(path, entry);
    }

    /// The entries at any depth below `directory`.
    pub fn below<'a>(&'a self, directory: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Entry)> {
        let after = self.paths.range::<Path, _>((Bound::Excluded(directory), Bound::Unbounded));
        after.take_while(move |(path, _)| path.starts_with(directory))
    }

    /// What is at `place`, which leads through no link. `None` means that the real host has the answer.
    pub fn entry(&self, place: &Path) -> Option<Entry> {
        if let Some(entry) = self.paths.get(place) {
            return Some(entry.clone());
        }
        place.ancestors().skip(1).find_map(|directory| match self.paths.get(directory)? {
            Entry::Present(node) if matches!(node.body, Body::Real(_)) => None,
            Entry::Present(_) | Entry::Absent => Some(Entry::Absent),
            unknown => Some(unknown.clone()),
        })
    }

    /// A package that is to be installed, and whose scripts have `word` in them.
    pub fn package_that_names(&self, word: &str) -> Option<&str> {
        let is_edge =
            |letter: Option<char>| letter.is_none_or(|letter| !letter.is_alphanumeric() && !"-_.".contains(letter));
        let is_named = |text: &str| {
            text.match_indices(word).any(|(at, _)| {
                is_edge(text[..at].chars().next_back()) && is_edge(text[at + word.len()..].chars().next())
            })
        };
        self.install_scripts
            .iter()
            .find(|(_, text)| text.as_deref().is_none_or(is_named))
            .map(|(package, _)| package.as_str())
    }
}

impl Context {
    /// Only a plan has one. A task with `check_mode: false` runs for real, and sees the real host.
    pub(crate) fn forecast(&self) -> Option<MutexGuard<'_, Foreseen>> {
        self.is_planning().then(|| self.request().forecast.lock())
    }

    /// In a plan, lets later tasks see `effect`.
    pub(crate) fn foresee(&self, effect: Effect) {
        if let Some(mut foreseen) = self.forecast() {
            foreseen.add(effect.clone());
            self.notes().plan.effects.push(effect);
        }
    }

    /// In a plan, says that later tasks cannot know what this one leaves at `path`.
    pub(crate) fn foresee_unknown_at(&self, path: &Path, cause: &str) {
        if let Some(place) = self.is_planning().then(|| self.at(path).realpath()) {
            self.foresee(Effect::Path(from_path(&place).into(), Entry::Unknown(cause.to_owned())));
        }
    }

    pub(crate) fn foresee_state(&self, subject: &str, state: &str) {
        self.foresee(Effect::State { subject: subject.to_owned(), state: state.to_owned() });
    }

    pub(crate) fn foreseen_state(&self, subject: &str) -> Option<String> {
        self.forecast()?.states.get(subject).cloned()
    }

    /// Marks the result of a plan's task as unknown. The first cause stands.
    pub(crate) fn cannot_foresee(&self, cause: impl Into<String>) {
        if self.is_planning() {
            self.notes().plan.unknown.get_or_insert(cause.into());
        }
    }

    /// For a task that is there to remove `missing`. A package's scripts may call a helper that makes it, such as
    /// `phpenmod`, without naming it.
    pub(crate) fn suspect_helpers_of_packages(&self, missing: &Path) {
        let Some(foreseen) = self.forecast() else { return };
        let is_in_new_directory = missing.parent().is_some_and(|parent| foreseen.paths.contains_key(parent));
        let may_be_made = is_in_new_directory && !foreseen.paths.contains_key(missing);
        let has_scripts = !foreseen.install_scripts.is_empty();
        drop(foreseen);
        if may_be_made && has_scripts {
            self.cannot_foresee(format!("the packages that would be installed may make {}", missing.display()));
        }
    }

    /// For a module that looks at `path` with other programs, which see the real host.
    pub(crate) fn needs_real(&self, path: &Path) {
        if self.at(path).is_foreseen() {
            self.cannot_foresee(format!("an earlier task would change {}", path.display()));
        }
    }
}
