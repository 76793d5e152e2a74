//! `community.general.locale_gen`. It confirms that locales are there. Compiling one takes seconds, beside which the
//! original's start does not count.

use churten_params::{Params, Returned};
use churten_value::Map;

use super::require;
use crate::{CheckMode, Context, Failure, Module, Presence, Reach, Success};

/// Keep locales compiled.
#[derive(Params)]
pub struct LocaleGen {
    /// The locales, such as `en_GB.UTF-8`.
    name: Vec<String>,
    /// Whether they should be there.
    #[param(default = "present")]
    state: Presence,
}

impl Module for LocaleGen {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = &[];

    fn run(self, context: &Context) -> Result<Success, Failure> {
        require(self.state == Presence::Present, "locales may have to be removed")?;
        require(context.request().verbosity < 4, "the result has more at this verbosity")?;
        require(context.at("/etc/locale.gen").exists(), "there is no /etc/locale.gen")?;
        context.needs_real("/usr/lib/locale".as_ref());
        let listed = context.tool("locale").ok().and_then(|locale| locale.untranslated().arg("-a").read());
        let compiled: Vec<String> = listed.unwrap_or_default().lines().map(usual_spelling).collect();
        let has_all = self.name.iter().all(|name| compiled.contains(&usual_spelling(name)));
        if !has_all && context.is_planning() {
            // The original's check mode reports no change.
            for path in ["/etc/locale.gen", "/usr/lib/locale"] {
                context.foresee_unknown_at(path.as_ref(), "the locales that are to be compiled");
            }
            return Ok(Success::changed().with("name", self.name));
        }
        require(has_all, "a locale may be missing")?;
        let mut outcome = Success::unchanged().with("name", self.name);
        if context.wants_diff() {
            outcome.set("diff", Map::new());
        }
        Ok(outcome.with("mechanism", "glibc").with("ubuntu_mode", false))
    }
}

fn usual_spelling(locale: &str) -> String {
    locale.replace(".utf8", ".UTF-8")
}
