//! Template files: reading them, and the variables and search path that each is rendered with.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use churten_config::Config;
use churten_loader::SearchPath;
use churten_loader::paths::parent;
use churten_pystd::{pwd, time};
use churten_source::Result;
use churten_template::{Binding, Effect, Recorder, Scope, Syntax, Templar, Val};
use churten_value::{DateTime, Text, Value, bytes};
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The last text of each file. A source is kept for good and parsed once, so an unchanged file must stay the same one.
static SOURCES: Mutex<BTreeMap<PathBuf, Text>> = Mutex::new(BTreeMap::new());

#[rustfmt::skip]
const VARIABLES: [&str; 8] = [
    "ansible_managed", "template_destpath", "template_fullpath", "template_host", "template_mtime", "template_path",
    "template_run_date", "template_uid",
];

#[derive(Clone)]
pub struct TemplateFile {
    /// As it was asked for.
    name: Text,
    path: PathBuf,
    source: Text,
}

impl TemplateFile {
    /// Reads `name` from the `templates` directories of the search path.
    pub fn find(name: &Text, search_path: &SearchPath) -> Result<Self> {
        let path = search_path.find("templates", name)?;
        Ok(Self { name: name.clone().untrusted(), source: read(&path)?, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text that the `template` action writes to `destination`.
    pub fn render(
        &self,
        templar: &Templar,
        config: &Config,
        search_path: &SearchPath,
        destination: &Text,
        syntax: &Syntax,
    ) -> Result<Text> {
        let directories =
            with_subdirectories(search_path.directories().iter().map(PathBuf::as_path).chain([parent(&self.path)]));
        self.templar(templar, config, Some(destination))
            .with_search_path(directories.collect())
            .render_file(&self.source, syntax)
    }

    /// The result of the `template` lookup, which need not be text. Here the file's own directory is searched first.
    pub(crate) fn evaluate(
        &self,
        templar: &Templar,
        config: &Config,
        search_path: &SearchPath,
        variables: Rc<dyn Scope>,
        syntax: &Syntax,
    ) -> Val {
        let others = with_subdirectories(search_path.directories().iter().map(PathBuf::as_path));
        let directories = [parent(&self.path).to_owned()].into_iter().chain(others).collect();
        let templar = self.templar(templar, config, None).with_scope_above(variables).with_search_path(directories);
        match templar.render_lazily(&self.source, syntax) {
            Val::Str(text) => text.untrusted().into(),
            other => other,
        }
    }

    fn templar(&self, outer: &Templar, config: &Config, destination: Option<&Text>) -> Templar {
        outer.with_scope(Rc::new(FileScope {
            file: self.clone(),
            destination: destination.cloned().map(Text::untrusted),
            managed: config.variables.ansible_managed.clone(),
            outer: outer.scope().clone(),
            effects: outer.effects().clone(),
        }))
    }
}

/// The file that an `include`, `import` or `extends` names, from the first of `directories` that has it.
pub fn load_included(name: &str, directories: &[PathBuf]) -> Result<Option<Text>> {
    let found = directories.iter().map(|directory| directory.join(bytes::to_path(name))).find(|path| path.is_file());
    found.map(|path| read(&path)).transpose()
}

fn read(path: &Path) -> Result<Text> {
    let contents = churten_loader::read(path)?;
    let mut sources = SOURCES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = sources.get(path).filter(|known| known.to_bytes() == contents.bytes) {
        return Ok(known.clone());
    }
    let id = contents.register_code(path);
    let text = id.get().text();
    let source = Text::from(text).trusted().at(id.span(0..text.len()));
    sources.insert(path.to_owned(), source.clone());
    Ok(source)
}

fn with_subdirectories<'a>(directories: impl Iterator<Item = &'a Path>) -> impl Iterator<Item = PathBuf> {
    directories.flat_map(|directory| [directory.join("templates"), directory.to_owned()])
}

/// Few templates use these variables, so each is worked out when it is read.
struct FileScope {
    file: TemplateFile,
    destination: Option<Text>,
    managed: String,
    outer: Rc<dyn Scope>,
    effects: Rc<Recorder>,
}

impl Scope for FileScope {
    fn get(&self, name: &str) -> Option<Binding> {
        let value = match name {
            "ansible_managed" => match self.outer.get(name) {
                Some(set_by_user) => return Some(set_by_user),
                None => self.managed().into(),
            },
            "template_destpath" => self.destination.clone().into(),
            "template_fullpath" => (&self.file.path).into(),
            "template_host" => Text::from_bytes(rustix::system::uname().nodename().to_bytes()).into(),
            "template_mtime" => Value::DateTime(local(self.modified())),
            "template_path" => (&self.file.name).into(),
            "template_run_date" => {
                self.effects.record(Effect::ReadsClock);
                Value::DateTime(local(Timestamp::now()))
            }
            "template_uid" => {
                let uid = self.file.path.metadata().ok()?.uid();
                pwd::name_of(uid).map_or_else(|| i64::from(uid).into(), Value::from)
            }
            _ => return self.outer.get(name),
        };
        Some(Binding::Value(value, None))
    }

    fn names(&self) -> Vec<Text> {
        let outer = self.outer.names().into_iter().filter(|name| !VARIABLES.contains(&name.as_str()));
        outer.chain(VARIABLES.map(Text::from)).collect()
    }
}

impl FileScope {
    fn modified(&self) -> Timestamp {
        let modified = self.file.path.metadata().and_then(|file| file.modified()).ok();
        modified.and_then(|time| Timestamp::try_from(time).ok()).unwrap_or_default()
    }

    /// The setting has `{file}`, `{host}` and `{uid}`, doubled braces, and the `%` fields of the file's time.
    /// The first three become variables, so that a file's name is never evaluated.
    fn managed(&self) -> Text {
        const FIELDS: [(&str, &str); 5] = [
            ("{{", "{"),
            ("}}", "}"),
            ("{file}", "{{ template_path }}"),
            ("{host}", "{{ template_host }}"),
            ("{uid}", "{{ template_uid }}"),
        ];
        let (mut template, mut rest) = (String::new(), self.managed.as_str());
        while !rest.is_empty() {
            let letter = &rest[..rest.ceil_char_boundary(1)];
            let (written, meant) =
                FIELDS.into_iter().find(|(field, _)| rest.starts_with(field)).unwrap_or((letter, letter));
            template += meant;
            rest = &rest[written.len()..];
        }
        if template.contains('%') {
            template = time::strftime(&template, &self.modified().to_zoned_datetime(TimeZone::system()));
        }
        Text::from(template).trusted()
    }
}

fn local(moment: Timestamp) -> DateTime {
    let moment = Timestamp::from_microsecond(moment.as_microsecond()).unwrap_or(moment);
    DateTime { civil: TimeZone::system().to_datetime(moment), offset: None }
}
