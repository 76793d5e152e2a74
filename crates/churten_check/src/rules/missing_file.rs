use churten_loader::paths;
use churten_pystd::path::{basename, dirname};
use churten_source::{Diagnostic, Span};

use super::Rule;
use crate::Finding;
use crate::infer::{Infer, Inferred, Reach};

pub(super) const RULE: Rule = Rule {
    name: "missing-file",
    summary: "A template, file, included task file or role that is not there.",
    details: "It is looked for where a run would look. An absolute path, a name that cannot be worked out, and a file \
        that an earlier task may write are left alone.",
    mistake: "- template: {src: nowhere.conf.j2, dest: /etc/app.conf}",
    fixed: r#"- copy: {content: "port=80", dest: /etc/app.conf}"#,
};

/// The file `name` that a task would look for below `folder`.
pub(crate) fn check(infer: &Infer, folder: &str, name: &Inferred, span: Option<Span>) -> Option<Finding> {
    let is_known = !name.has_assumed() && (name.origin.is_none() || infer.guard.reach == Reach::Certain);
    let written = name.as_str().filter(|written| is_known && !written.is_empty() && !paths::is_rooted(written))?;
    if infer.state.may_have_written(written) || infer.search_path.find(folder, written).is_ok() {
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

/// What the loader could not find.
pub(crate) fn finding(error: Diagnostic) -> Finding {
    RULE.finding(error)
}
