//! The `slurp` module.

use std::io::ErrorKind;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use churten_params::{Params, Returned, returns};
use churten_value::Text;

use crate::{CheckMode, Context, Failure, Module, Reach, Success};

/// Read a file on the host into the result.
#[derive(Params)]
pub struct Slurp {
    /// The file to read.
    #[param(alias = "path")]
    src: PathBuf,
    /// Encode the content as Base64.
    #[param(default = true)]
    armor: bool,
}

impl Module for Slurp {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Files;
    const RETURNS: &'static [Returned] = returns! {
        content: str,
        source: str,
        /// `base64`, or `utf-8` without `armor`.
        encoding: str,
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        let source = self.src.display();
        let bytes = context.at(&self.src).read().map_err(|error| {
            Failure::new(match error.kind() {
                ErrorKind::NotFound => format!("File not found: {source}"),
                ErrorKind::PermissionDenied => format!("File is not readable: {source}"),
                // Upstream's `slurp` target matches on these words.
                ErrorKind::IsADirectory => format!("Source is a directory and must be a file: {source}"),
                _ => format!("Unable to slurp file: {source}: {error}"),
            })
        })?;
        let (content, encoding) =
            if self.armor { (STANDARD.encode(bytes).into(), "base64") } else { (Text::from_bytes(&bytes), "utf-8") };
        Ok(Success::unchanged().with("content", content).with("source", self.src).with("encoding", encoding))
    }
}
