//! Filling the caches of files and templates on a second thread. No finding depends on how far that gets.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, Scope};

use churten_loader::Loader;
use churten_source::notices;
use churten_template::syntax::{self, Form, Syntax};
use churten_value::{Text, Value};

use crate::Project;
use crate::project::{files_below, is_template, is_yaml};
use crate::session::Session;

/// Parsers recurse, within their limits. Only the pages that are used take memory.
const STACK_SIZE: usize = 256 << 20;
const CONDITIONS: [&str; 5] = ["changed_when", "failed_when", "that", "until", "when"];

/// Loads the data files of the project's roles, and then runs `walk` while their templates are parsed.
pub(crate) fn around(session: &Session, project: &Project, walk: impl FnOnce()) {
    let reader = Reader {
        loader: &session.loader,
        inline_syntax: &session.inline_syntax,
        file_syntax: &session.file_syntax,
        roles: &project.roles,
        next_role: AtomicUsize::new(0),
        is_over: AtomicBool::new(false),
    };
    // Two threads that load one file would each have their own spans for it, so the walk waits.
    thread::scope(|scope| {
        spawn(scope, || reader.load_roles());
        reader.load_roles();
    });
    thread::scope(|scope| {
        spawn(scope, || reader.parse_templates());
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
    inline_syntax: &'a Syntax,
    file_syntax: &'a Syntax,
    roles: &'a [PathBuf],
    next_role: AtomicUsize,
    is_over: AtomicBool,
}

impl Reader<'_> {
    fn load_roles(&self) {
        while let Some(role) = self.roles.get(self.next_role.fetch_add(1, Ordering::Relaxed)) {
            data_files(role).for_each(|file| drop(self.loader.load(&file)));
        }
    }

    fn parse_templates(&self) {
        for role in self.roles.iter().take_while(|_| !self.is_over.load(Ordering::Relaxed)) {
            data_files(role).flat_map(|file| self.loader.load(&file)).for_each(|data| self.parse_within(&data, false));
            let templates = files_below(&role.join("templates")).into_iter().filter(|file| is_template(file));
            for contents in templates.flat_map(|file| churten_loader::read(&file)) {
                drop(syntax::parse_cached(&Text::from_bytes(&contents.bytes), Form::Template, self.file_syntax));
            }
        }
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

fn data_files(role: &Path) -> impl Iterator<Item = PathBuf> {
    ["defaults", "vars", "tasks", "handlers"]
        .into_iter()
        .flat_map(|part| files_below(&role.join(part)))
        .filter(|file| is_yaml(file))
}
