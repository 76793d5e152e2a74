use churten_params::{Params, Returned, returns};

use super::dpkg::Database;
use crate::{CheckMode, Context, Failure, Module, Reach, Success};

/// Set what dpkg should do with a package, such as holding it at its version.
#[derive(Params)]
pub struct DpkgSelections {
    /// The package.
    name: String,
    /// The selection to give it.
    #[param(choices = ["install", "hold", "deinstall", "purge"])]
    selection: String,
}

impl Module for DpkgSelections {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        /// The selection that the package had.
        before: str,
        after: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let DpkgSelections { name, selection } = self;
        let dpkg = context.tool("dpkg")?.untranslated();
        let status = Database::status()?;
        let Some(record) = status.find(&name).or_else(|| status.named(&name).first().copied()) else {
            return Err(Failure::new(format!("Failed to find package '{name}' to perform selection '{selection}'.")));
        };
        let changed = record.selection() != selection;
        if changed {
            context.change_with_checked(&dpkg.arg("--set-selections").stdin(format!("{name} {selection}\n")))?;
        }
        Ok(Success::new(changed).with("before", record.selection()).with("after", selection))
    }
}
