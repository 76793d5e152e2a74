use std::path::Path;

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr, ExprKind, Syntax};
use churten_value::Value;

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::usage::{FileKind, Usage};
use crate::model::words;
use crate::model::{guard, project, spelling};

pub(super) const RULE: Rule = Rule {
    name: "unstable-value",
    summary: "A variable with a random value that is read in several places, and is another in each.",
    details: "A variable's template is evaluated whenever it is read, so a password that is made up there is set in \
        one task and wrong in the next. Only `set_fact` keeps a value. `random` with a `seed`, and the lookup \
        `password` with a file, give the same each time.",
    mistake: r#"- vars:
    app_secret: "{{ lookup('password', '/dev/null') }}"
  block:
    - copy: {content: "{{ app_secret }}", dest: /etc/app/server.key}
    - copy: {content: "{{ app_secret }}", dest: /etc/app/client.key}"#,
    fixed: r#"- set_fact:
    app_secret: "{{ lookup('password', '/dev/null') }}"
- copy: {content: "{{ app_secret }}", dest: /etc/app/server.key}
- copy: {content: "{{ app_secret }}", dest: /etc/app/client.key}"#,
};

/// A variable as it is written, other than in a `set_fact`.
pub(crate) fn check(name: &str, value: &Value, span: Option<Span>, mentions: &Mentions) -> Option<Finding> {
    let text =
        value.as_text().filter(|text| text.is_template() && (text.contains("random") || text.contains("/dev/null")))?;
    let template = syntax::parse_cached(text, syntax::Form::Template, &Syntax::INLINE).ok()?;
    let mention = mentions.of(name);
    let is_random = template.body.iter().flat_map(|statement| statement.expressions()).any(is_random);
    // Defaults and tests in other places may well be alternatives, each with one reader.
    let is_only_definition = mention.definitions() == 1 && !mention.has(Usage::Assigned);
    (is_random && is_only_definition && !project::is_test(span?.path()) && readers(name, mentions) > 1).then(|| {
        let diagnostic = Diagnostic::warning(format!("`{name}` has a new value each time that it is read")).at(span);
        RULE.finding(diagnostic.help("give it its value with `set_fact`"))
    })
}

/// A template file evaluates a variable once, however often it names it.
fn readers(name: &str, mentions: &Mentions) -> usize {
    let in_file = |(path, text): (&Path, &str)| {
        let count = words::printed(text).filter(|printed| *printed == name).count();
        match FileKind::of(path) {
            _ if project::is_test(path) => 0,
            Some(FileKind::Yaml(_)) => count,
            Some(FileKind::Template(_)) => count.min(1),
            _ => 0,
        }
    };
    mentions.texts_using(name).map(in_file).sum()
}

/// Whether it is sure to be evaluated with a random part. A fallback is not.
fn is_random(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Filter { filter, .. } if spelling::filter_name(filter) == "random" => {
            filter.arguments.keywords.iter().all(|(name, _)| name != "seed")
        }
        ExprKind::Filter { input, .. } => is_random(input),
        ExprKind::Call { callee, arguments } if guard::root(callee) == Some("lookup") => {
            let text = |position: usize| match &arguments.positional.get(position)?.kind {
                ExprKind::Literal(value) => value.as_str(),
                _ => None,
            };
            let is_unsaved = text(1).is_some_and(|term| term.starts_with("/dev/null") && !term.contains("seed="));
            let has_seed = arguments.keywords.iter().any(|(name, _)| name == "seed");
            match text(0).and_then(|name| name.rsplit('.').next()) {
                Some("password") => is_unsaved && !has_seed,
                name => name == Some("random_string") && !has_seed,
            }
        }
        _ => false,
    }
}
