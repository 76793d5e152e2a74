use std::path::{Path, PathBuf};

use churten_loader::{SearchPath, paths};
use churten_pystd::path::{basename, dirname};
use churten_source::{Diagnostic, Span};

use super::Rule;
use crate::Finding;
use crate::infer::{Infer, Inferred, Reach};
use crate::walk::State;

pub(super) const RULE: Rule = Rule {
    name: "missing-file",
    summary: "A template, file, included task file or role that is not there.",
    details: "It is looked for where a run would look. A path outside the project, a name that cannot be worked out, \
        and a file that an earlier task may write are left alone.",
    mistake: "- template: {src: nowhere.conf.j2, dest: /etc/app.conf}",
    fixed: r#"- copy: {content: "port=80", dest: /etc/app.conf}"#,
};

/// The file `name` that a task would look for below `folder`.
pub(crate) fn check(infer: &Infer, folder: &str, name: &Inferred, span: Option<Span>) -> Option<Finding> {
    let written = name.as_str().filter(|_| must_exist(name, infer.guard.reach, infer.state, infer.search_path))?;
    if infer.search_path.find(folder, written).is_ok() {
        return None;
    }
    let candidates = infer.search_path.candidates(folder, dirname(written));
    let neighbours = candidates.iter().flat_map(|folder| std::fs::read_dir(folder).into_iter().flatten().flatten());
    let diagnostic = Diagnostic::error(format!("there is no file `{written}`"))
        .at(span)
        .help(format!("put it in `{folder}/` of the role, or beside the playbook"))
        .suggest(basename(written), neighbours.map(|entry| entry.file_name().to_string_lossy().into_owned()));
    Some(RULE.finding(diagnostic))
}

/// Whether the name is sure, and is that of a file which comes with the project.
pub(crate) fn must_exist(name: &Inferred, reach: Reach, state: &State, search_path: &SearchPath) -> bool {
    const SOURCES: [&str; 4] = ["files", "tasks", "templates", "vars"];
    let Some(written) = name.as_str().filter(|written| !written.is_empty() && !name.has_assumed()) else {
        return false;
    };
    let is_among_sources = |folder: &PathBuf| {
        SOURCES.iter().any(|part| Path::new(written).starts_with(folder.join(part)) && folder.join(part).is_dir())
    };
    !state.may_have_written(written)
        && match paths::is_rooted(written) {
            true => reach == Reach::Certain && search_path.folders().iter().any(is_among_sources),
            false => reach == Reach::Certain || name.origin.is_none(),
        }
}

/// What the loader could not find.
pub(crate) fn finding(error: Diagnostic) -> Finding {
    RULE.finding(error)
}
