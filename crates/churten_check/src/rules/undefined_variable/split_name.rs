//! The undefined words that are part of a longer name.

use churten_source::{Diagnostic, Span};

use super::RULE;
use super::judge::Judge;
use crate::model::finding::Finding;
use crate::model::names::{Lack, Need};
use crate::model::usage::Usage;
use crate::model::words;

impl Judge<'_> {
    pub(super) fn split_name(&self, name: &str, need: &Need) -> Option<Finding> {
        let span = need.place.span().filter(|span| span.text() == name)?;
        self.with_dash(span).or_else(|| self.with_dot(name, span, need))
    }

    /// `site.base-url`, where the project has a `base-url` or a `base_url`.
    fn with_dash(&self, span: Span) -> Option<Finding> {
        let (text, mentions) = (span.source.get().text(), &self.session.mentions);
        let is_part = |character| words::is_word_character(character) || character == '-';
        let start = text[..span.range().start].trim_end_matches(is_part).len();
        let end = text.len() - text[span.range().end..].trim_start_matches(is_part).len();
        let whole = text[start..end].trim_matches('-');
        let (joined, as_key) = (whole.replace('-', "_"), format!("{whole}:"));
        let help = if joined == whole {
            return None;
        } else if mentions.of(&joined).count() > 0 {
            format!("did you mean `{joined}`?")
        } else if mentions.texts_using(span.text()).any(|(_, text)| text.contains(&as_key)) {
            format!("a variable's name cannot have a dash, and a member that has one is read as `['{whole}']`")
        } else if !self.may_be_difference(whole) {
            format!("a variable's name cannot have a dash; name it `{joined}`")
        } else {
            return None;
        };
        let diagnostic = Diagnostic::warning(format!("the dash in `{whole}` is a minus")).at(span);
        Some(RULE.finding(diagnostic.help(help)).caused_by(whole))
    }

    /// `total-used`, `port-1` or `disk_size-reserved`, as opposed to `alert-before-restart`.
    fn may_be_difference(&self, whole: &str) -> bool {
        let is_operand = |word: &str| {
            word.contains('_')
                || !word.starts_with(char::is_alphabetic)
                || self.session.mentions.of(word).has(Usage::Local)
        };
        whole.split('-').any(is_operand) || whole.split('-').next().is_some_and(|first| self.is_defined(first))
    }

    /// `web.port` for `web_port`, and `ansible['kernel']` for the fact.
    fn with_dot(&self, name: &str, span: Span, need: &Need) -> Option<Finding> {
        let after = &span.source.get().text()[span.range().end..];
        let meant = format!("{name}_{}", words::first_member(after)?.0);
        let mention = self.session.mentions.of(name);
        let is_slip = !self.is_defined(name)
            && need.lack != Lack::Loose
            && !mention.has(Usage::Local)
            && (name == "ansible" || (mention.reads() == 1 && self.is_defined(&meant) && !need.place.names(&meant)));
        is_slip.then(|| {
            let diagnostic = Diagnostic::warning(format!("`{name}` is undefined")).at(span);
            RULE.finding(diagnostic.help(format!("did you mean `{meant}`?"))).caused_by(name)
        })
    }
}
