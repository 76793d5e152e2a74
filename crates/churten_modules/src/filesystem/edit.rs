//! What `lineinfile`, `blockinfile` and `replace` share: reading a text file, and writing it back.

use std::path::{Path, PathBuf};

use churten_params::Params;
use churten_pystd::codec::Codec;
use churten_pystd::re::{self, Flags, Regex};
use churten_value::{Map, Value, map};

use crate::files::{self, AttributeChanges, Content, EditLock, FileAttributes, Replacement, Verdict, directory_of};
use crate::{Change, Context, Diff, Failure, OrFail, Success};

#[derive(Params)]
pub struct TextFile {
    /// The file to change.
    #[param(alias = "dest", alias = "destfile", alias = "name")]
    pub path: PathBuf,
    /// The file's encoding.
    #[param(default = "utf-8")]
    encoding: String,
    /// Keep the old file under a name with the time in it.
    backup: bool,
    /// A command that must accept the new file, which `%s` stands for, before it replaces the old one.
    #[param(empty_is_none)]
    validate: Option<String>,
    #[param(flatten)]
    attributes: FileAttributes,
}

/// The text that a file should have, and what to tell the user of it.
pub struct Edit {
    pub text: String,
    pub message: String,
}

/// What saving did, or in check mode would do.
pub struct Saved {
    message: Option<String>,
    changes: Option<AttributeChanges>,
    pub backup: Option<PathBuf>,
}

impl TextFile {
    /// Keeps other tasks from editing the file. Hold it from reading to saving.
    pub fn lock(&self, context: &Context) -> Result<EditLock, Failure> {
        EditLock::acquire(context, &self.path)
    }

    /// The file's text, if it exists.
    pub fn read(&self, context: &Context) -> Result<Option<String>, Failure> {
        let path = self.path.display();
        if context.at(&self.path).is_dir() {
            return Err(Failure::new(format!("Path {path} is a directory !")).with("rc", 256));
        }
        if !context.at(&self.path).exists() {
            return Ok(None);
        }
        let unreadable = || format!("cannot read {path}");
        self.codec()?.decode(&context.at(&self.path).read().or_fail(unreadable)?).or_fail(unreadable).map(Some)
    }

    /// `noun` is the module's word for the path.
    pub fn missing(&self, noun: &str) -> Failure {
        Failure::new(format!("{noun} {} does not exist !", self.path.display())).with("rc", 257)
    }

    /// Writes the edit, if there is one, and sets the attributes.
    pub fn save(&self, context: &Context, edit: Option<&Edit>) -> Result<Saved, Failure> {
        let mut saved = Saved { message: edit.map(|edit| edit.message.clone()), changes: None, backup: None };
        if let Some(edit) = edit
            && let Some(change) = context.change()?
        {
            self.write(change, &edit.text, &mut saved)?;
        }
        if saved.changes.is_none() && context.at(&self.path).exists() {
            saved.changes = Some(self.attributes.ensure(context, &self.path)?);
        }
        Ok(saved)
    }

    fn write(&self, change: Change, text: &str, saved: &mut Saved) -> Result<(), Failure> {
        let context = change.context();
        let bytes = self.codec()?.encode(text).or_fail(|| format!("Cannot write {}", self.path.display()))?;
        let plain = FileAttributes { unsafe_writes: self.attributes.unsafe_writes, ..FileAttributes::default() };
        let check = |command| files::validate(context, command, Content::Bytes(&bytes), &self.path, &plain);
        let verdict = self.validate.as_deref().map(check).transpose()?.flatten().map(Verdict::accept).transpose()?;
        let content = verdict.as_ref().map_or(Content::Bytes(&bytes), |verdict| Content::File(&verdict.file));

        let directory = directory_of(&self.path);
        change.create_dir_all(directory).or_fail(|| format!("Error creating {}", directory.display()))?;
        if self.backup {
            saved.backup = files::backup(change, &self.path)?;
        }
        if context.at(&self.path).is_symlink() {
            // The text goes to the link's target, while the attributes are for the link itself.
            Replacement::new(&context.at(&self.path).realpath(), &plain).install(change, content)?;
        } else {
            saved.changes = Some(Replacement::new(&self.path, &self.attributes).install(change, content)?);
        }
        Ok(())
    }

    fn codec(&self) -> Result<Codec, Failure> {
        Codec::named(&self.encoding).map_err(|error| Failure::new(error.to_string()))
    }
}

impl Saved {
    pub fn outcome(&self) -> Success {
        let attributes = self.changes.as_ref().filter(|changes| changes.any());
        let attributes = attributes.map(|_| "ownership, perms or SE linux context changed");
        let parts: Vec<&str> = self.message.as_deref().into_iter().chain(attributes).collect();
        Success::new(!parts.is_empty()).with("msg", parts.join(" and "))
    }

    /// The diff of the content and, if the file exists, of its attributes. Both sides are empty unless it is wanted.
    pub fn diff(&self, context: &Context, path: &Path, before: &str, edit: Option<&Edit>) -> Value {
        let header = |part: &str| format!("{} ({part})", path.display());
        let after = edit.map_or(before, |edit| &edit.text);
        let (before, after) = if context.wants_diff() { (before, after) } else { ("", "") };
        let content = Diff::new(before, after).headers(header("content"), header("content"));
        let Some(changes) = &self.changes else { return content.into() };
        let (mut old, mut new) = (Map::new(), Map::new());
        changes.describe(context, &mut old, &mut new);
        let attributes = if old.is_empty() {
            Map::new()
        } else {
            map! { "before" => old, "after" => new }
        };
        let attributes =
            attributes.with("before_header", header("file attributes")).with("after_header", header("file attributes"));
        vec![Value::from(content), attributes.into()].into()
    }
}

/// Compiles the pattern that the parameter `name` holds.
pub fn pattern(name: &str, pattern: &str, flags: Flags) -> Result<Regex, Failure> {
    re::compile(pattern, flags).or_fail(|| format!("`{name}` is not a valid regular expression ({pattern})"))
}

impl From<re::Error> for Failure {
    fn from(error: re::Error) -> Self {
        Failure::new(error.to_string())
    }
}
