//! Paths as users write them: with `~`, `$NAME` and `{{CWD}}`.

use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};

use churten_pystd::path::{abspath, expanduser, expandvars};
use churten_value::Text;

use crate::Config;

impl Config {
    /// The absolute path that `text` names, with `~` and environment variables expanded. Links are not followed.
    pub fn expand_path(&self, text: &str) -> PathBuf {
        self.expand_path_from(text, None)
    }

    pub(crate) fn expand_path_from(&self, text: &str, folder: Option<&Path>) -> PathBuf {
        let variable = |name: &str| self.env(name).map(|value| value.to_string());
        let working_directory = Text::from(self.working_directory());
        let text = expandvars(&text.replace("{{CWD}}", &working_directory), variable);
        let text = expanduser(&text, |user| match user {
            "" => variable("HOME").or_else(|| Some(Text::from(std::env::home_dir()?.as_path()).to_string())),
            user => home_of(user),
        });
        Text::from(abspath(&text, &folder.map_or(working_directory, Text::from))).to_path()
    }
}

/// The home folder of an account on the controller.
pub fn home_of(user: &str) -> Option<String> {
    let name = CString::new(user).ok()?;
    let mut entry = std::mem::MaybeUninit::<libc::passwd>::uninit();
    let mut strings = vec![0; 16 * 1024];
    let mut found = std::ptr::null_mut();
    // SAFETY: every pointer is to memory of the stated size that outlives the call. When `found` is not null it
    // points to `entry`, which has been filled in with strings that lie in `strings`.
    unsafe {
        libc::getpwnam_r(name.as_ptr(), entry.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &mut found);
        found.as_ref().map(|entry| CStr::from_ptr(entry.pw_dir).to_string_lossy().into_owned())
    }
}
