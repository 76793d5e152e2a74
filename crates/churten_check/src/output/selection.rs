//! Silencing findings, in the configuration and by comments.

use churten_pystd::fnmatch::fnmatch;
use churten_source::{Result, Span};

use crate::model::files::is_yaml;
use crate::model::finding::Finding;

const DIRECTIVE: &str = "churten: ignore";

/// Which findings `churten check` reports.
pub struct Selection {
    /// Rules that are off.
    pub ignore: Vec<String>,
    /// Wildcards for files and directories in which nothing is reported.
    pub exclude: Vec<String>,
}

impl Selection {
    pub(crate) fn validate(&self) -> Result<()> {
        self.ignore.iter().try_for_each(|name| crate::rules::rule_named(name).map(drop))
    }

    pub(crate) fn keeps(&self, finding: &Finding) -> bool {
        let rule = finding.rule();
        !self.ignore.iter().any(|ignored| ignored == rule)
            && finding.diagnostic.span.is_none_or(|span| !self.excludes(span) && !is_silenced(rule, span))
    }

    fn excludes(&self, span: Span) -> bool {
        span.source.get().short_path().ancestors().any(|path| {
            let path = path.to_string_lossy();
            self.exclude.iter().any(|pattern| fnmatch(&path, pattern.trim_start_matches("./").trim_end_matches('/')))
        })
    }
}

/// A comment counts on the finding's line or alone above it, in YAML also at whatever holds that line, and with
/// `-file` anywhere.
fn is_silenced(rule: &str, span: Span) -> bool {
    let source = span.source.get();
    if !source.text().contains(DIRECTIVE) {
        return false;
    }
    let line = |number: usize| &source.text()[source.line_range(number)];
    let has_comment = |number: usize| {
        let above = (number > 1).then(|| line(number - 1)).filter(|above| is_comment(above));
        [line(number)].into_iter().chain(above).any(|line| names_rule(line, &format!("{DIRECTIVE}["), rule))
    };
    let mut least = depth(line(span.line()));
    let mut holders = (1..span.line()).rev().filter(|number| {
        let text = line(*number);
        let holds = !text.trim().is_empty() && !is_comment(text) && depth(text) < least;
        least = if holds { depth(text) } else { least };
        holds
    });
    names_rule(source.text(), &format!("{DIRECTIVE}-file["), rule)
        || has_comment(span.line())
        || (is_yaml(source.path()) && holders.any(has_comment))
}

fn is_comment(line: &str) -> bool {
    line.trim_start().trim_start_matches('{').starts_with('#')
}

/// Grows with the indentation. A list's item lies deeper than a key that it is aligned with.
fn depth(line: &str) -> usize {
    let content = line.trim_start_matches(' ');
    2 * (line.len() - content.len()) + usize::from(content.starts_with("- "))
}

fn names_rule(text: &str, opening: &str, rule: &str) -> bool {
    let lists = text.split(opening).skip(1).filter_map(|rest| rest.split_once(']'));
    lists.flat_map(|(list, _)| list.split(',')).any(|name| name.trim() == rule)
}
