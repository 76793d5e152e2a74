use churten_source::{Diagnostic, Span};

use super::rule::Rule;
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "missing-python",
    summary: "A module or plugin that needs ansible-core's library, which this machine lacks.",
    details: "Modules and plugins that are not native run on ansible-core's own library. If no Python has it, one \
        finding lists where each is first used. A builtin module under a condition, which is most often for hosts of \
        another kind, gets a note instead. The example is a mistake only without the library.",
    mistake: "- subversion: {repo: 'https://example.com/site', dest: /srv/site}",
    fixed: "- git: {repo: 'https://example.com/site', dest: /srv/site}",
};

/// `cause` says where the library was looked for.
pub(crate) fn finding(what: &str, span: Option<Span>, mut cause: Diagnostic) -> Finding {
    cause.message = format!("{what} needs ansible-core's library, which was not found");
    RULE.finding(cause.at(span)).caused_by("the library")
}
