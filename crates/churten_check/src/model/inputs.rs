//! What a check is given beside the project's files.

use std::sync::Arc;

use churten_inventory::Inventory;
use churten_loader::Loader;
use churten_source::{Diagnostic, Result};
use churten_value::Map;

use super::modules::builtin::Builtin;
use super::python_use::PythonSupport;

pub struct Inputs {
    pub loader: Arc<Loader>,
    /// The declaration for a builtin's short name or a twin's full one. It is given, so that this crate links no code
    /// that runs a task.
    pub builtins: fn(&str) -> Option<Builtin>,
    pub python: PythonSupport,
    /// Without one, any variable may be defined there.
    pub inventory: Option<Inventory>,
    pub extra_vars: Map,
    pub target: CoreVersion,
}

/// A version of ansible-core, such as 2.18.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CoreVersion {
    minor: u32,
}

impl CoreVersion {
    const OLDEST: Self = Self { minor: 9 };

    /// `None` is the version that churten follows.
    pub fn parse(text: Option<&str>) -> Result<Self> {
        let read = |text: &str| Some(Self { minor: text.strip_prefix("2.")?.split('.').next()?.parse().ok()? });
        let (newest, text) = (churten_loader::ANSIBLE_VERSION, text.unwrap_or(churten_loader::ANSIBLE_VERSION));
        read(text).filter(|version| Self::OLDEST <= *version && Some(*version) <= read(newest)).ok_or_else(|| {
            Diagnostic::error(format!("`{text}` is no version of ansible-core that can be checked for"))
                .help(format!("give one from 2.9 to {newest}"))
        })
    }

    pub(crate) fn is_at_least(self, minor: u32) -> bool {
        self.minor >= minor
    }

    /// Before 2.19, any value would do as a condition, and text that looked like a list or a boolean became one.
    pub(crate) fn has_strict_templates(self) -> bool {
        self.minor >= 19
    }

    /// `command` and `shell` took `warn` until 2.14.
    pub(crate) fn has_warn_parameter(self) -> bool {
        self.minor < 14
    }

    pub(crate) fn has_bare_include(self) -> bool {
        self.minor < 16
    }
}
