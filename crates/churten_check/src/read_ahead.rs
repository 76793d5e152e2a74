//! Filling the caches of files and templates on a second thread. No finding depends on how far that gets.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, Scope};

use churten_loader::Loader;
use churten_source::notices;
use churten_template::syntax::{self, Form, Syntax};
use churten_value::{Text, Value};

use crate::Project;
use crate::files::Listings;
use crate::session::Session;

/// Parsers recurse, within their limits. Only the pages that are used take memory.
const STACK_SIZE: usize = 256 << 20;
/// A project with so many roles is all but sure to use a name that only Python's search path can settle.
const MANY_ROLES: usize = 20;
const CONDITIONS: [&str; 5] = ["changed_when", "failed_when", "that", "until", "when"];

/// Loads the project's playbooks and roles, and then runs `walk` while the roles' templates are parsed.
pub(crate) fn around(session: &Session, project: &Project, walk: impl FnOnce()) {
    let reader = Reader {
        loader: &session.loader,
        listings: &session.listings,
        inline_syntax: &session.inline_syntax,
        file_syntax: &session.file_syntax,
        project,
        next_role: AtomicUsize::new(0),
        next_playbook: AtomicUsize::new(0),
        is_over: AtomicBool::new(false),
    };
    // Two threads that load one file would each have their own spans for it, so the walk waits.
    thread::scope(|scope| {
        spawn(scope, || reader.load_files());
        reader.load_files();
    });
    thread::scope(|scope| {
        spawn(scope, || {
            if project.roles.len() >= MANY_ROLES {
                drop(reader.loader.collection("ansible.builtin"));
            }
            reader.parse_templates();
        });
        walk();
        reader.is_over.store(true, Ordering::Relaxed);
    });
}

/// Without a second thread, the walk does the work itself.
fn spawn<'s>(scope: &'s Scope<'s, '_>, work: impl FnOnce() + Send + 's) {
    drop(thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || notices::capture(work)));
}

struct Reader<'a> {
    loader: &'a Loader,
    listings: &'a Listings,
    inline_syntax: &'a Syntax,
    file_syntax: &'a Syntax,
    project: &'a Project,
    next_role: AtomicUsize,
    next_playbook: AtomicUsize,
    is_over: AtomicBool,
}

impl Reader<'_> {
    fn load_files(&self) {
        while let Some(role) = self.project.roles.get(self.next_role.fetch_add(1, Ordering::Relaxed)) {
            self.data(role).for_each(drop);
        }
        while let Some(playbook) = self.project.playbooks.get(self.next_playbook.fetch_add(1, Ordering::Relaxed)) {
            drop(self.loader.load(playbook));
        }
    }

    fn parse_templates(&self) {
        for role in self.project.roles.iter().take_while(|_| !self.is_over.load(Ordering::Relaxed)) {
            self.data(role).for_each(|data| self.parse_within(&data, false));
            for contents in self.listings.templates(role).iter().flat_map(|file| churten_loader::read(file)) {
                drop(syntax::parse_cached(&Text::from_bytes(&contents.bytes), Form::Template, self.file_syntax));
            }
        }
    }

    fn data(&self, role: &Path) -> impl Iterator<Item = Value> {
        let files = self.listings.data_files(role, &["defaults", "vars", "tasks", "handlers", "meta"]);
        files.into_iter().flat_map(|file| self.loader.load(&file))
    }

    fn parse_within(&self, value: &Value, is_condition: bool) {
        match value {
            Value::Str(text) if text.is_template() => {
                drop(syntax::parse_cached(text, Form::Template, self.inline_syntax))
            }
            Value::Str(text) if is_condition => drop(syntax::parse_cached(text, Form::Expression, &Syntax::FILE)),
            Value::List(items) => items.iter().for_each(|item| self.parse_within(item, is_condition)),
            Value::Map(members) => {
                for (key, member) in members.iter() {
                    self.parse_within(member, key.as_str().is_some_and(|key| CONDITIONS.contains(&key)));
                }
            }
            _ => {}
        }
    }
}
