//! Text that has braces, but too many, too few or in the wrong place.

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr, ExprKind, Statement, Template};
use churten_value::{Text, Value};

use super::RULE;
use crate::model::finding::Finding;
use crate::model::guard;
use crate::model::session::Session;
use crate::model::words::{self, is_word_character};

/// A string as it is written in YAML.
pub(crate) fn check(session: &Session, text: &Text, span: Option<Span>) -> Option<Finding> {
    if !text.is_trusted() || !text.contains('}') {
        return None;
    }
    let has_raw = text.contains("endraw");
    let template = syntax::parse_cached(text, syntax::Form::Template, &session.inline_syntax).ok()?;
    let warning = |message: &str, help: String| RULE.finding(Diagnostic::warning(message).at(span).help(help));
    for (index, statement) in template.body.iter().enumerate() {
        let Statement::Text(outside) = statement else { continue };
        let follows_value = index > 0 && matches!(template.body[index - 1], Statement::Print(_));
        if follows_value && outside.starts_with('}') && closes_more(text) {
            return Some(warning("a third `}` after the template becomes part of the text", "remove it".to_owned()));
        }
        let is_meant = |(start, name): &(usize, &str)| {
            session.mentions.of(name).is_defined() || (closes_twice(&outside[*start..]) && closes_more(text))
        };
        if let Some((_, name)) = in_single_braces(outside).find(is_meant) {
            return Some(lacks_brace(name, span));
        }
        if in_other_brackets(outside).is_some_and(|name| session.mentions.of(name).reads() > 0) {
            return Some(warning("with these brackets, the expression is only text", "write `{{ }}`".to_owned()));
        }
        if let Some(filter) = filter_in_text(outside, follows_value).filter(|_| !has_raw) {
            return Some(warning(
                &format!("the filter `{filter}` is outside the braces, so it is only text"),
                "put the whole expression within `{{ }}`".to_owned(),
            ));
        }
    }
    if let Some(ExprKind::Literal(Value::Str(name))) = template.as_expression().map(|expr| &expr.kind)
        && name.contains('_')
        && session.mentions.of(name).is_defined()
    {
        return Some(warning(&format!("`{name}` is in quotes, so it is only text"), "remove them".to_owned()));
    }
    if session.target.has_strict_templates()
        && let Some((name, _)) = in_strings(session, &template.body)
    {
        return Some(stays_text(name, span));
    }
    if lone_braces(text).is_some() {
        return Some(closes_nothing("}}", span));
    }
    let help = "add within one pair of braces: `{{ one + two }}`";
    is_sum(&template.body).then(|| warning("this `+` is outside the braces, so the value is text", help.to_owned()))
}

/// The first name in `{[ port ]}` or `{( port )}`.
fn in_other_brackets(text: &str) -> Option<&str> {
    [("{[ ", " ]}"), ("{( ", " )}"), ("{[ ", " }}"), ("[{ ", " }}")].into_iter().find_map(|(opening, closing)| {
        let (inside, _) = text.split_once(opening)?.1.split_once(closing)?;
        words::split(inside).next().filter(|name| name.contains('_') && !inside.contains(':'))
    })
}

/// A filter that no shell has a command like, as in `{{ port }} | default(80)` or `{{ port }} | int`.
fn filter_in_text(text: &str, follows_value: bool) -> Option<&'static str> {
    const WITH_ARGUMENTS: [&str; 7] = ["combine", "default", "join", "regex_replace", "selectattr", "ternary", "union"];
    const ALONE: [&str; 10] =
        ["b64decode", "b64encode", "bool", "from_json", "int", "length", "list", "lower", "string", "to_json"];
    let whole = text.trim().strip_prefix('|').filter(|_| follows_value).map(str::trim_start);
    let after_pipe = text.split('|').skip(1).filter_map(|rest| Some(rest.trim_start().split_once('(')?.0));
    let mut called = after_pipe.filter(|_| !text.contains('{'));
    let alone = ALONE.into_iter().find(|filter| whole == Some(filter));
    alone.or_else(|| called.find_map(|name| WITH_ARGUMENTS.into_iter().find(|filter| *filter == name)))
}

/// The variable in `port | default('{{ base_port }}')`, and the string that it is in.
fn in_strings<'t>(session: &Session, body: &'t [Statement]) -> Option<(&'t str, &'t Expr)> {
    body.iter().find_map(|statement| {
        let is_printed = matches!(statement, Statement::Print(_));
        let own = statement.expressions().into_iter().find_map(|expr| name_in_string(session, expr, is_printed));
        own.or_else(|| statement.bodies().into_iter().find_map(|body| in_strings(session, body)))
    })
}

/// A string that `is_printed` as it stands is there to keep its braces, and a lookup renders its terms.
fn name_in_string<'t>(session: &Session, expr: &'t Expr, is_printed: bool) -> Option<(&'t str, &'t Expr)> {
    match &expr.kind {
        ExprKind::Call { callee, .. } if matches!(guard::root(callee), Some("lookup" | "q" | "query")) => None,
        ExprKind::EmbeddedTemplate(text) => {
            let is_variable = |name: &&str| {
                let mention = session.mentions.of(name);
                ["inventory_hostname", "item"].contains(name)
                    || mention.is_defined()
                    || (name.contains('_') && mention.reads() > 1)
            };
            Some((first_variable(text).filter(is_variable).filter(|_| !is_printed)?, expr))
        }
        _ => {
            let mut found = None;
            expr.for_each_child(|child| found = found.or_else(|| name_in_string(session, child, false)));
            found
        }
    }
}

fn stays_text(name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{name}` is within a string within the braces, where it stays text"));
    RULE.finding(diagnostic.at(span).help(format!("join it to the text: `'…' ~ {name} ~ '…'`")))
}

fn first_variable(text: &str) -> Option<&str> {
    let inside = text.split_once("{{")?.1.split_once("}}")?.0;
    words::split(inside.trim_start()).next()
}

/// A template file. Other languages write `{ name }` there, so it takes a second brace: `{ { name } }`, `{ name }}`.
pub(crate) fn in_file(session: &Session, text: &Text, template: &Template) -> Option<Finding> {
    let is_meant = |(start, name): &(usize, &str)| {
        let is_doubled = text[..*start].ends_with("{ ") && !text[..*start].ends_with("{{ ");
        let before_in_line = text[..*start].rsplit('\n').next().unwrap_or_default();
        let opens_alone = before_in_line.matches('{').count() == before_in_line.matches('}').count();
        let is_defined = session.mentions.of(name).is_defined();
        // No other language has a pipe after a name there.
        let is_filtered = text[*start..].split_once('}').is_some_and(|(inside, _)| inside.contains(" | "));
        ((is_doubled || is_filtered) && is_defined)
            || (closes_twice(&text[*start..]) && opens_alone && (is_defined || closes_more(text)))
    };
    let at = |start: usize, length: usize| text.span().map(|span| span.source.span(start..start + length));
    if let Some((start, name)) = in_single_braces(text).find(is_meant) {
        return Some(lacks_brace(name, at(start, 1)));
    }
    if let Some(start) = lone_tag_end(text).or_else(|| lone_braces(text)).or_else(|| lone_comment_end(text)) {
        return Some(closes_nothing(&text[start..start + 2], at(start, 2)));
    }
    if let Some(start) = shell_length(text) {
        let diagnostic = Diagnostic::warning("this opens a comment, which drops all that follows up to the next `#}`");
        return Some(RULE.finding(diagnostic.at(at(start, 3)).help("put it between `{% raw %}` and `{% endraw %}`")));
    }
    if let Some(start) = split_tag(text) {
        let diagnostic = Diagnostic::warning("with this blank, the statement is only text").at(at(start, 3));
        return Some(RULE.finding(diagnostic.help("write `{%` and `%}`")));
    }
    if let Some(start) = brace_after_tag(text) {
        return Some(closes_nothing("}", at(start, 1)));
    }
    let (name, string) = in_strings(session, &template.body)?;
    Some(stays_text(name, syntax::locate(text, string.at)))
}

/// The `text` of a file that is named at `span`, and is not rendered.
pub(crate) fn in_copied_file(text: &str, is_variable: impl Fn(&str) -> bool, span: Option<Span>) -> Option<Finding> {
    let name = words::printed(text).find(|name| is_variable(name))?;
    let diagnostic = Diagnostic::warning(format!("this file is not rendered, so `{{{{ {name} }}}}` in it stays text"));
    Some(RULE.finding(diagnostic.at(span).help("use `template`")))
}

fn closes_nothing(sign: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{sign}` closes nothing here, so it becomes part of the text"));
    RULE.finding(diagnostic.at(span).help("remove it, or add the sign that opens it"))
}

/// The offset of a `}}` after a word, in a text that closes more braces than it opens.
fn lone_braces(text: &str) -> Option<usize> {
    let mut next_line = 0;
    text.split_inclusive('\n')
        .find_map(|line| {
            let start = next_line;
            next_line += line.len();
            let (before, _) = line.rsplit_once("}}").filter(|_| closes_more(line))?;
            let follows_word = before.trim_end_matches(' ').ends_with(is_word_character) || before.ends_with(" }} ");
            (follows_word && before.rfind('{') <= before.rfind('}')).then_some(start + before.len())
        })
        .filter(|_| closes_more(text))
}

/// The offset of a `%}` that has no `{%` of its own.
fn lone_tag_end(text: &str) -> Option<usize> {
    let mut searched = 0;
    let is_lone = |end: &usize| {
        let before = &text[std::mem::replace(&mut searched, *end)..*end];
        !before.contains("{%") && !before.contains("{#") && before.ends_with(' ')
    };
    text.match_indices("%}").map(|(end, _)| end).find(is_lone).filter(|_| !text.contains("endraw"))
}

/// The offset of a shell's `${#names[@]}` that is not set apart from Jinja.
fn shell_length(text: &str) -> Option<usize> {
    let start = text.find("${#").filter(|start| text[start + 3..].starts_with(char::is_alphabetic))?;
    let before = &text[..start];
    let is_set_apart = before.contains("raw")
        || before.starts_with("#jinja2")
        || before.rfind("{{") > before.rfind("}}")
        || before.rfind("{#") > before.rfind("#}");
    (!is_set_apart).then_some(start)
}

/// The offset of `{ % if`, or the like.
fn split_tag(text: &str) -> Option<usize> {
    let is_statement = |start: &usize| {
        let word = text[start + "{ %".len()..].split_whitespace().next();
        // After a `#`, it is turned off on purpose.
        matches!(word, Some("else" | "endfor" | "endif" | "for" | "if" | "set"))
            && !text[..*start].trim_end().ends_with('#')
    };
    text.match_indices("{ %").map(|(start, _)| start).find(is_statement)
}

/// The offset of a `#}` that follows a tag, and has no `{#` of its own.
fn lone_comment_end(text: &str) -> Option<usize> {
    let start = text.find("%} #}").or_else(|| text.find("}} #}"))?;
    (text[..start].rfind("{#") <= text[..start].rfind("#}")).then_some(start + 3)
}

/// The offset of the last sign of `%}}`, in a text that closes more braces than it opens.
fn brace_after_tag(text: &str) -> Option<usize> {
    // In JSON, each branch may close what was opened once.
    let is_json = text.contains("\": ");
    let is_meant = |end: usize| text[..end].trim_end().ends_with("raw");
    let end = text.find("%}}").filter(|end| closes_more(text) && !is_json && !is_meant(*end))?;
    Some(end + 2)
}

fn closes_twice(text: &str) -> bool {
    text.split_once('}').is_some_and(|(_, after)| after.starts_with('}'))
}

fn closes_more(text: &str) -> bool {
    text.matches('}').count() > text.matches('{').count()
}

fn lacks_brace(name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{name}` lacks a brace, so its name is used in place of its value"));
    RULE.finding(diagnostic.at(span).help(format!("write `{{{{ {name} }}}}`")))
}

/// The names in `{ name }`, `{name}}` and `{ name | filter }}`, each with the offset of its brace. Shells and Python
/// write `${name}` and `{name}`.
fn in_single_braces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('{').filter_map(|(start, _)| {
        // Stopping at the next brace of either kind keeps this linear.
        let (inside, rest) = text[start + 1..].split_at(text[start + 1..].find(['{', '}'])?);
        let after = rest.strip_prefix('}')?;
        let name = inside.split('|').next()?.trim();
        let is_name = (name.contains('_') || after.starts_with('}'))
            && name.split('.').all(|part| !part.is_empty() && part.chars().all(is_word_character));
        let name = name.split('.').next()?;
        let is_spaced = inside.starts_with(' ') && inside.ends_with(' ');
        let is_of_other_language = text[..start].ends_with(['$', '%', '#', '{']);
        (is_name && !is_of_other_language && (is_spaced || after.starts_with('}'))).then_some((start, name))
    })
}

/// `{{ one }} + {{ two }}` or `{{ one }} + ['two']`, and nothing else.
fn is_sum(body: &[Statement]) -> bool {
    let is_plus = |text: &str| {
        let text = text.trim_end_matches('\n');
        let is_sign = text.trim() == "+" && text.len() > 2;
        let list = text.trim().trim_matches('+').trim();
        is_sign || (list.starts_with('[') && list.ends_with(']') && (text.starts_with(" +") || text.ends_with("+ ")))
    };
    let is_part = |statement: &Statement| match statement {
        Statement::Text(text) => is_plus(text) || text.trim().is_empty(),
        other => matches!(other, Statement::Print(_)),
    };
    let opens_list = match body {
        [Statement::Print(_), Statement::Text(text), .., Statement::Text(end)] => {
            text.starts_with(" + [") && end.trim_end().ends_with(']')
        }
        [Statement::Text(start), .., Statement::Text(text), Statement::Print(_)] => {
            start.starts_with('[') && text.ends_with("] + ")
        }
        _ => false,
    };
    opens_list
        || body.iter().all(is_part)
            && body.iter().any(|statement| matches!(statement, Statement::Text(text) if is_plus(text)))
}
