use std::path::PathBuf;

use churten_pystd::{glob, path};
use churten_source::{Diagnostic, notices};
use churten_template::{Effect, Result, Val};
use churten_value::{Text, bytes};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new(
    "fileglob",
    "The files that match a pattern, from the first folder of the search path that has any.",
    run,
)
.of_strings()
.only(Effect::ReadsFile);

fn run(call: &Call) -> Result<Vec<Val>> {
    Ok(call.strings()?.iter().flat_map(|pattern| matching(call, pattern)).collect())
}

fn matching(call: &Call, pattern: &str) -> Vec<Val> {
    let (folder, name) = path::split(pattern);
    let files_in = |folder: PathBuf| -> Vec<Val> {
        let found = glob::glob(bytes::to_path(&path::join(&glob::escape(&bytes::from_path(&folder)), name)));
        found.iter().filter(|found| found.is_file()).map(|file| Text::from(file.as_path()).into()).collect()
    };
    if folder.is_empty() {
        let folders =
            call.context.search_path().folders().iter().flat_map(|folder| [folder.join("files"), folder.clone()]);
        return folders.map(files_in).find(|files| !files.is_empty()).unwrap_or_default();
    }
    call.find_file("files", folder).map(files_in).unwrap_or_else(|_| {
        let warning = Diagnostic::warning(format!("no directory '{folder}' is in the search path"));
        notices::warn(if folder.contains('*') {
            warning.help("only the last name can have wildcards")
        } else {
            warning
        });
        Vec::new()
    })
}
