//! What went wrong, where, and what to do about it.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::{Span, did_you_mean};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// An error or a warning. It is boxed, so that a `Result` stays small; its fields are those of [`Details`].
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    pub severity: Severity,
    pub category: Category,
    /// The cause, in one sentence. A failed task has this in its `msg`.
    pub message: String,
    pub span: Option<Span>,
    /// The whole that `span` is a part of, where tools expect that as the error's origin.
    pub within: Option<Span>,
    /// Words to put under the span.
    pub label: Option<String>,
    pub notes: Vec<Note>,
    /// The value at fault, which no output has. Only a registered result's `msg` ends with it.
    pub withheld: Option<String>,
    /// The name of the variable or member that an undefined value stands for.
    pub missing_name: Option<String>,
    /// What was looked for, in an error of [`Category::NotFound`].
    pub sought: Option<Sought>,
    /// The way out.
    pub help: Option<String>,
    /// The name of the `check` rule that found it.
    pub rule: Option<&'static str>,
    /// Whether the source may hold a secret that is not registered, so that only its place is shown.
    pub is_sensitive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Deprecation,
    Warning,
    Error,
}

/// The kinds of error that callers treat differently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Category {
    #[default]
    General,
    /// A playbook or data file is malformed.
    Parse,
    /// The command line or the configuration is wrong.
    Options,
    /// A template used an undefined value.
    Undefined,
    /// A file that was asked for is not there.
    NotFound,
    /// Input went past one of the [limits](crate::limits).
    Limit,
    /// A host cannot be reached.
    Unreachable,
    /// A plugin finds fault with a value that it was given. Only its caller knows where that is written.
    Argument,
    /// A template read a value that only a task which has not run can give.
    Unforeseen,
    /// A keyword is accepted where it stands, and does nothing there.
    NoEffect,
    /// ansible-core took this form before its version 2.`minor`. A parser that collects faults has read it so.
    Outdated { minor: u32 },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sought {
    /// By its name, or by the last of the places that were tried.
    File(String),
    /// `nearest` is a role that is there, and has a near name.
    Role { name: String, nearest: Option<String> },
    /// An action, or a group of them, that `module_defaults` names.
    Action,
}

/// Something related, such as where a value was set.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub text: String,
    pub span: Option<Span>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            severity,
            category: Category::General,
            message: message.into(),
            span: None,
            within: None,
            label: None,
            notes: Vec::new(),
            withheld: None,
            missing_name: None,
            sought: None,
            help: None,
            rule: None,
            is_sensitive: false,
        }))
    }

    #[cold]
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// An error of [`Category::Parse`].
    #[cold]
    pub fn parse_error(message: impl Into<String>) -> Self {
        Self::error(message).category(Category::Parse)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub fn deprecation(message: impl Into<String>) -> Self {
        Self::new(Severity::Deprecation, message)
    }

    pub fn category(mut self, category: Category) -> Self {
        self.category = category;
        self
    }

    pub fn not_found(mut self, sought: Sought) -> Self {
        self.sought = Some(sought);
        self.category(Category::NotFound)
    }

    /// Points at `span`, unless the diagnostic already has a place, which is then the more exact one.
    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = self.span.or(span.into());
        self
    }

    pub fn within(mut self, whole: impl Into<Option<Span>>) -> Self {
        self.within = self.within.or(whole.into());
        self
    }

    pub fn sensitive(mut self) -> Self {
        self.is_sensitive = true;
        self
    }

    pub fn withholding(mut self, value: String) -> Self {
        self.withheld = Some(value);
        self
    }

    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    pub fn note(self, text: impl Into<String>) -> Self {
        self.note_at(text, None)
    }

    /// Adds a note, which is shown followed by ` at path:line` if it has a span.
    pub fn note_at(mut self, text: impl Into<String>, span: impl Into<Option<Span>>) -> Self {
        self.notes.push(Note { text: text.into(), span: span.into() });
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the candidate nearest to a misspelt `name`, if one is near.
    pub fn suggest<S: AsRef<str>>(self, name: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        match did_you_mean(name, candidates) {
            Some(nearest) => self.help(format!("did you mean `{}`?", nearest.as_ref())),
            None => self,
        }
    }

    /// Says what was being done: the message becomes `context: message`.
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    /// Says why something cannot be known before its time.
    pub fn unforeseen(cause: impl Into<String>) -> Self {
        Self::error(cause).category(Category::Unforeseen)
    }

    pub fn is_unforeseen(&self) -> bool {
        self.category == Category::Unforeseen
    }

    pub fn is_undefined(&self) -> bool {
        self.category == Category::Undefined
    }

    /// The exit code of a command that this error ends.
    pub fn exit_code(&self) -> u8 {
        match self.category {
            Category::Parse | Category::Outdated { .. } | Category::Unreachable => 4,
            Category::Options => 5,
            Category::General
            | Category::Undefined
            | Category::NotFound
            | Category::Limit
            | Category::Argument
            | Category::Unforeseen
            | Category::NoEffect => 1,
        }
    }
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// Shows the message alone; [`Diagnostic::render`] shows everything.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl Note {
    /// The note as it is shown, with secrets masked in all but its line number.
    pub fn masked(&self) -> String {
        let text = crate::secrets::mask(&self.text);
        self.span.map_or_else(|| text.to_string(), |span| format!("{text} at {}", span.masked()))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        self.span.map_or(Ok(()), |span| write!(f, " at {span}"))
    }
}
