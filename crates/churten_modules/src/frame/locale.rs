//! The locale of the programs that modules start.
//!
//! In Ansible they inherit two corrections. Python turns the C locale into UTF-8 (PEP 538), and the module replaces
//! one that the host lacks, which is common since `ssh` passes the controller's on.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::Context;
use crate::files::Stamp;

type Corrections = Vec<(&'static str, &'static str)>;

const SUBSTITUTES: [&str; 4] = ["C.utf8", "C.UTF-8", "en_US.utf8", "en_US.UTF-8"];
const INSTALLED: [&str; 2] = ["/usr/lib/locale", "/usr/lib/locale/locale-archive"];

/// All that the answer of `locale` depends on.
#[derive(PartialEq)]
struct Question {
    settings: Vec<(OsString, OsString)>,
    installed: [Stamp; 2],
}

static ANSWERS: Mutex<Vec<(Question, Corrections)>> = Mutex::new(Vec::new());

pub(super) fn neutral_utf8() -> Option<&'static str> {
    let directories = ["/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8"];
    directories.iter().any(|path| Path::new(path).exists()).then_some("C.UTF-8")
}

impl Context {
    /// Variables to lay over the request's environment.
    pub(crate) fn locale_corrections(&self) -> Corrections {
        let is_setting = |name: &str| name.starts_with("LC_") || matches!(name, "LANG" | "LOCPATH");
        let settings: Vec<_> = self.env_vars().filter(|(name, _)| name.to_str().is_some_and(is_setting)).collect();
        let is_there = |name: &str| matches!(name, "" | "C" | "POSIX") || Some(name) == neutral_utf8();
        if settings.iter().all(|(_, value)| value.to_str().is_some_and(is_there)) {
            return self.utf8_for_plain_characters(false);
        }
        let question = Question { settings, installed: INSTALLED.map(Stamp::of) };
        let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = answers().iter().find(|(asked, _)| *asked == question) {
            return known.clone();
        }
        let Some(found) = self.ask_for_corrections() else { return self.utf8_for_plain_characters(false) };
        answers().push((question, found.clone()));
        found
    }

    fn utf8_for_plain_characters(&self, are_missing: bool) -> Corrections {
        let setting = |name| self.env(name).filter(|value| !value.is_empty());
        let characters = setting("LC_CTYPE").or_else(|| setting("LANG"));
        let are_plain = are_missing || characters.is_none_or(|locale| locale == "C" || locale == "POSIX");
        let locale = (are_plain && setting("LC_ALL").is_none()).then(neutral_utf8).flatten();
        locale.map(|locale| ("LC_CTYPE", locale)).into_iter().collect()
    }

    /// Only the host's C library knows which locales it has. `locale` complains of each category that it cannot set.
    fn ask_for_corrections(&self) -> Option<Corrections> {
        let locale = self.tool("locale").ok()?.keeping_locale();
        let complaints = |corrections: &[(&str, &str)]| {
            let corrected = corrections.iter().fold(locale.clone(), |locale, (name, value)| locale.env(name, value));
            Some(corrected.query().ok()?.stderr_text().into_owned())
        };
        let first = complaints(&[])?;
        let mut corrections = self.utf8_for_plain_characters(first.contains("LC_CTYPE"));
        if first.contains("LC_ALL") && complaints(&corrections)?.contains("LC_ALL") {
            let listing = locale.arg("-a").read()?;
            let best = SUBSTITUTES.into_iter().find(|name| listing.lines().any(|line| line == *name)).unwrap_or("C");
            corrections.extend(["LANG", "LC_ALL", "LC_MESSAGES"].map(|name| (name, best)));
        }
        Some(corrections)
    }
}
