use std::path::PathBuf;

use churten_pystd::{glob, path};
use churten_source::{Diagnostic, notices};
use churten_template::{Effect, Result, Val};
use churten_value::{Text, bytes};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new(
    "fileglob",
    "The files that match a pattern, from the first directory of the search path that has any.",
    run,
)
.of_strings()
.only(Effect::ReadsFile);

fn run(call: &Call) -> Result<Vec<Val>> {
    Ok(call.strings()?.iter().flat_map(|pattern| matching(call, pattern)).collect())
}

fn matching(call: &Call, pattern: &str) -> Vec<Val> {
    let (directory, name) = path::split(pattern);
    let files_in = |directory: PathBuf| -> Vec<Val> {
        let found = glob::glob(bytes::to_path(&path::join(&glob::escape(&bytes::from_path(&directory)), name)));
        found.iter().filter(|found| found.is_file()).map(|file| Text::from(file.as_path()).into()).collect()
    };
    if directory.is_empty() {
        let directories = call
            .context
            .search_path()
            .directories()
            .iter()
            .flat_map(|directory| [directory.join("files"), directory.clone()]);
        return directories.map(files_in).find(|files| !files.is_empty()).unwrap_or_default();
    }
    call.find_file("files", directory).map(files_in).unwrap_or_else(|_| {
        let warning = Diagnostic::warning(format!("no directory '{directory}' is in the search path"));
        notices::warn(if directory.contains('*') {
            warning.help("only the last name can have wildcards")
        } else {
            warning
        });
        Vec::new()
    })
}
