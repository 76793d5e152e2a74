//! Why an action has no result.

use churten_source::Diagnostic;

#[derive(Clone, Debug)]
pub enum Failure {
    /// The action will not do what it was asked. The message is the result's `msg` as it stands.
    Refused(Diagnostic),
    /// The same, where neither `failed_when` nor `until` gets a say, as with many of Ansible's actions.
    Misused(Diagnostic),
    /// Something that the action relies on failed, such as a template. This also ends the retries of `until`.
    Error(Diagnostic),
    Connection(churten_transport::Error),
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Refused(Diagnostic::error(message))
    }

    pub fn misused(message: impl Into<String>) -> Self {
        Self::Misused(Diagnostic::error(message))
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

impl From<churten_modules::Failure> for Failure {
    fn from(failure: churten_modules::Failure) -> Self {
        Self::new(failure.message())
    }
}

impl From<churten_transport::Error> for Failure {
    fn from(error: churten_transport::Error) -> Self {
        Self::Connection(error)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused(error) | Self::Misused(error) | Self::Error(error) => error.fmt(f),
            Self::Connection(error) => error.fmt(f),
        }
    }
}
