//! Paths as users write them: with `~`, `$NAME` and `{{CWD}}`.

use std::path::{Path, PathBuf};

use churten_pystd::path::{abspath, expanduser, expandvars};
use churten_pystd::pwd::home_of;
use churten_value::Text;

use crate::Config;

impl Config {
    /// The absolute path that `text` names, with `~` and environment variables expanded. Links are not followed.
    pub fn expand_path(&self, text: &str) -> PathBuf {
        self.expand_path_from(text, None)
    }

    pub(crate) fn expand_path_from(&self, text: &str, directory: Option<&Path>) -> PathBuf {
        let variable = |name: &str| self.env(name).map(|value| value.to_string());
        let working_directory = Text::from(self.working_directory());
        let text = expandvars(&text.replace("{{CWD}}", &working_directory), variable);
        let text = expanduser(&text, |user| variable("HOME").filter(|_| user.is_empty()).or_else(|| home_of(user)));
        Text::from(abspath(&text, &directory.map_or(working_directory, Text::from))).to_path()
    }
}
