use churten_source::{Diagnostic, Span};
use churten_value::Value;

use super::rule::Rule;
use crate::model::files::is_yaml;
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "ini-comment",
    summary: "A comment that has become part of a value in an INI inventory.",
    details: "In a `[group:vars]` section a value runs to the end of its line. Only after a number or quoted text is \
        `#` a comment. The example is an inventory.",
    mistake: "[all:vars]\nregion=north  # for now",
    fixed: "[all:vars]\n# for now\nregion=north",
};

/// A variable as it is written at `span`.
pub(crate) fn check(name: &str, value: &Value, span: Option<Span>) -> Option<Finding> {
    let (text, span) = (value.as_str()?, span?);
    let source = span.source.get();
    let is_ini = source.is_file() && source.text()[..span.range().start].trim_end_matches([' ', '\t']).ends_with('=');
    let has_comment = [" #", "\t#", " ;", "\t;"].iter().any(|sign| text.contains(sign));
    if !is_ini || !has_comment || text != span.text() || is_yaml(source.path()) {
        return None;
    }
    let diagnostic = Diagnostic::warning(format!("the comment is part of the value of `{name}`")).at(span);
    Some(RULE.finding(diagnostic.help("put the comment on a line of its own, or the value in quotes")))
}
