//! Names and expressions that have no braces at all.

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Comparison, Expr, ExprKind, Statement};
use churten_value::{Map, Text, Type, Value};

use super::RULE;
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;
use crate::model::mentions::Mentions;
use crate::model::session::Session;
use crate::model::usage::Usage;
use crate::model::{guard, spelling, words};

/// A variable that has one of these in its name may hold an expression on purpose, for a condition to evaluate.
const FOR_EXPRESSIONS: [&str; 9] = ["assert", "check", "cond", "expr", "query", "test", "that", "var", "when"];

/// A value such as `{{ port }} + 1`, `{{ kind }} == 'web'` or `not {{ is_on }}`, whose operator is outside the braces.
pub(crate) fn bare_operator(key: &str, text: &Text, span: Option<Span>) -> Option<Finding> {
    // These are for people, for other programs, or name a package with its version.
    const FOR_OTHERS: [&str; 11] =
        ["cmd", "command", "content", "desc", "filter", "line", "msg", "name", "package", "pkg", "value"];
    let outside = text.contains("{{").then(|| words::outside_braces(text))?;
    let is_constant = |word: &str| word.parse::<f64>().is_ok() || word.starts_with(['"', '\'']);
    let operator = match Vec::from_iter(outside.split_whitespace())[..] {
        ["not", "…"] => "not",
        ["…", operator @ ("and" | "or" | "==" | "!="), "…"] => operator,
        ["…", operator @ ("==" | "!=" | "+" | "*"), other] if is_constant(other) => operator,
        _ => return None,
    };
    let is_meant = !key.is_empty() && !FOR_EXPRESSIONS.iter().chain(&FOR_OTHERS).any(|word| key.contains(word));
    (is_meant && text.is_trusted()).then(|| {
        let diagnostic = Diagnostic::warning(format!("this `{operator}` is outside the braces, so the value is text"));
        RULE.finding(diagnostic.at(span).help("put the whole expression within one pair of braces"))
    })
}

/// A variable's value that is an expression but has no braces, such as `result.stdout` or `port | default(80)`.
pub(crate) fn bare_expression(session: &Session, key: &str, text: &Text, span: Option<Span>) -> Option<Finding> {
    let may_be_test = !key.ends_with("msg") && (text.contains(" in ") || text.contains(" is "));
    if key.is_empty()
        || text.contains('{')
        || !(["|", ".std", "['std", " == ", " != "].iter().any(|sign| text.contains(sign))
            || text.starts_with("lookup(")
            || may_be_test)
    {
        return None;
    }
    let template = syntax::parse_cached(text, syntax::Form::Expression, &session.inline_syntax).ok()?;
    let is_meant = reads_variable(session, template.as_expression()?)
        && text.is_trusted()
        && !FOR_EXPRESSIONS.iter().any(|word| key.contains(word));
    let diagnostic = Diagnostic::warning("this expression has no braces, so it is only text").at(span);
    is_meant.then(|| RULE.finding(diagnostic.help("put it within `\"{{ }}\"`")))
}

/// Whether the expression starts from a lookup or a task's output, or converts a name in a way that no shell command
/// does.
fn reads_variable(session: &Session, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Filter { input, filter } => {
            let is_conversion =
                ["bool", "default", "from_json", "int", "length", "ternary"].contains(&spelling::filter_name(filter));
            (is_conversion && guard::root(input).is_some_and(|name| name.contains('_')))
                || reads_variable(session, input)
        }
        _ if let Some((object, _)) = spelling::member(expr).filter(|(_, name)| name.starts_with("std")) => {
            guard::root(object).is_some_and(|result| session.mentions.of(result).has(Usage::Assigned))
        }
        ExprKind::Attribute { object, .. } | ExprKind::Item { object, .. } => reads_variable(session, object),
        ExprKind::Test { input, test }
            if ["changed", "defined", "failed", "undefined"].contains(&spelling::test_name(test)) =>
        {
            guard::root(input).is_some_and(|name| name.contains('_') && session.mentions.of(name).reads() > 0)
        }
        // Words may stand around `in` too.
        ExprKind::Compare { rest, .. } if matches!(&rest[..], [(Comparison::In, list)] if is_word(list)) => false,
        ExprKind::Compare { first, .. } => {
            guard::root(first).is_some_and(|name| {
                name.contains('_') && session.mentions.of(name).is_defined() && session.mentions.of(name).reads() > 0
            }) || reads_variable(session, first)
        }
        ExprKind::Call { callee, .. } => guard::root(callee) == Some("lookup") || reads_variable(session, callee),
        _ => false,
    }
}

/// A variable whose whole value is the name of a result or a default of its own family.
pub(crate) fn name_as_value(session: &Session, key: &str, value: &Value, span: Option<Span>) -> Option<Finding> {
    let name = match value.as_items() {
        [only] => only.as_str()?,
        _ => return None,
    };
    let mention = session.mentions.of(name);
    let family = |name: &'_ str| name.trim_start_matches('_').split('_').take(2).collect::<String>();
    let is_related = family(name) == family(key) && (mention.has(Usage::Assigned) || mention.has(Usage::RoleDefault));
    let is_meant = name.trim_matches('_').matches('_').count() > 1
        && name != key
        && mention.is_defined()
        && is_related
        && !names_something(key);
    is_meant.then(|| bare_name(key, name, span))
}

/// `dest: config_directory`, where that is a variable. `module` is the short name of a builtin, or empty.
pub(crate) fn name_as_argument(
    mentions: &Mentions,
    module: &str,
    args: &Map,
    mut value_of: impl FnMut(&str) -> Option<Inferred>,
) -> Option<Finding> {
    args.iter_spanned().find_map(|(parameter, value, span)| {
        let (parameter, name) = (parameter.as_str()?, value.as_str()?);
        if !name.contains('_') || !name.chars().all(words::is_word_character) {
            return None;
        }
        let is_unquoted = span.is_some_and(|span| span.text() == name);
        let is_meant = fits_by_value(module, parameter, name, mentions, &mut value_of)
            || (is_unquoted && fits_by_name(parameter, name, mentions));
        is_meant.then(|| bare_name(parameter, name, span))
    })
}

/// Whether the variable holds what a builtin's parameter takes: a path, an account or packages.
fn fits_by_value(
    module: &str,
    parameter: &str,
    name: &str,
    mentions: &Mentions,
    value_of: impl FnOnce(&str) -> Option<Inferred>,
) -> bool {
    let wanted = match parameter {
        "name" if ["apt", "dnf", "dnf5", "package", "pip", "yum"].contains(&module) => Type::list(Type::Any),
        "chdir" | "dest" | "group" | "owner" | "path" | "repo" | "url" if !module.is_empty() => Type::Str,
        _ => return false,
    };
    let (value, mention) = (value_of(name).unwrap_or_default(), mentions.of(name));
    // Few files and packages have a name of three words, and fewer one that the project reads as a variable.
    let is_long = name.matches('_').count() > 1 && !["group", "owner"].contains(&parameter);
    value.as_str() != Some(name)
        && (value.outer_type() == wanted || (is_long && mention.is_defined() && mention.reads() > 0))
}

/// Whether two of three signs hold: the name ends as the parameter does, it has three words or more, and the parameter
/// takes no name.
fn fits_by_name(parameter: &str, name: &str, mentions: &Mentions) -> bool {
    const TAKING_NAMES: [&str; 10] =
        ["key", "line", "name", "option", "path", "regexp", "section", "src", "suffix", "tag"];
    let mention = mentions.of(name);
    let takes_name = TAKING_NAMES.contains(&parameter) || names_something(parameter);
    let signs = [name.ends_with(&format!("_{parameter}")), name.matches('_').count() > 1, !takes_name];
    // Where the word is also a value elsewhere, it is the name of something.
    let is_only_variable =
        mention.is_defined() && !mention.has(Usage::Scripted) && mention.uses(Usage::Documented) <= 1;
    is_only_variable && signs.into_iter().filter(|sign| *sign).count() > 1
}

/// Whether a variable is likely to hold the name of something.
fn names_something(variable: &str) -> bool {
    const WORDS: [&str; 15] = [
        "user",
        "fact",
        "group",
        "groups",
        "hosts",
        "key",
        "keys",
        "name",
        "pattern",
        "prefix",
        "tag",
        "var",
        "variable",
        "variables",
        "vars",
    ];
    variable.rsplit('_').next().is_some_and(|last| WORDS.contains(&last))
}

/// The argument `parameter` is the name of a variable.
pub(crate) fn bare_name(parameter: &str, name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{parameter}` is given the text \"{name}\", not the variable"));
    RULE.finding(diagnostic.at(span).help(format!("write `\"{{{{ {name} }}}}\"`"))).caused_by(name)
}

/// `web_address | default('web_host')`, where `web_host` is a variable too.
pub(crate) fn quoted_fallback(
    session: &Session,
    input: &Expr,
    fallback: &Expr,
    span: impl FnOnce() -> Option<Span>,
) -> Option<Finding> {
    let ExprKind::Literal(Value::Str(name)) = &fallback.kind else { return None };
    if name == "omit" {
        let diagnostic = Diagnostic::warning("the default is the text \"omit\", which leaves nothing out");
        return Some(RULE.finding(diagnostic.at(span()).help("remove the quotes")).caused_by(name));
    }
    let (input, mention) = (guard::root(input)?, session.mentions.of(name));
    let is_meant = name.split_once('_').is_some_and(|(first, _)| input.split('_').next() == Some(first))
        && input != name.as_str()
        && !names_something(input)
        && (mention.is_defined() || mention.has(Usage::InManual) || name.ends_with("_default"));
    is_meant.then(|| {
        let diagnostic = Diagnostic::warning(format!("the default is the text \"{name}\", not the variable"));
        RULE.finding(diagnostic.at(span()).help("remove the quotes")).caused_by(name)
    })
}

/// `kubectl delete secret/token_secret_name`, where the same file sets that variable and prints it in braces elsewhere.
pub(crate) fn name_in_command(session: &Session, line: &Text, span: Option<Span>) -> Option<Finding> {
    let template = syntax::parse_cached(line, syntax::Form::Template, &session.inline_syntax).ok()?;
    let file = span?.source.get().text();
    let is_meant = |word: &&str| {
        word.matches('_').count() > 1
            && word.contains(char::is_lowercase)
            && session.mentions.of(word).is_only(Usage::Assigned)
            && line.matches(*word).count() == 1
            && file.contains(&format!("{word}: "))
            && words::printed(file).any(|printed| printed == *word)
            && !file.contains(&format!("register: {word}"))
    };
    let texts = template.body.iter().filter_map(|statement| match statement {
        Statement::Text(text) => Some(text),
        _ => None,
    });
    // What stands beside `=`, `$`, a dot or a quote is likelier a name in the program's own language.
    let name = texts.flat_map(|text| text.split([' ', '\n', '/'])).find(is_meant)?;
    let diagnostic = Diagnostic::warning(format!("`{name}` has no braces, so the command gets its name")).at(span);
    Some(RULE.finding(diagnostic.help(format!("write `{{{{ {name} }}}}`"))))
}

/// A branch that has the name of what its condition asks about, and not its value:
/// `{% if disks is defined %}disks['root']{% endif %}` or `{% if rate_limit > 0 %}LIMIT=rate_limit{% endif %}`.
pub(crate) fn tested_and_bare(condition: &Expr, body: &[Statement], source: &Text) -> Option<Finding> {
    let [Statement::Text(text)] = body else { return None };
    let path = condition.find_map(&guard::path)?;
    let is_all = text.trim().strip_prefix(&path).is_some_and(|rest| match rest {
        // A switch is often named as the option that it turns on.
        "" => path.contains(['.', '_']) && spelling::asked_to_be_defined(condition).is_some(),
        _ => rest.starts_with("['") && rest.ends_with(']'),
    });
    let is_value = path.contains('_')
        && (text.contains(&format!("{path}[0]")) || text.lines().any(|line| word_as_setting(line) == Some(&path)));
    (is_all || is_value).then(|| only_text(&path, syntax::locate(source, condition.at)))
}

/// `root = web_document_root` in a template, where that is a default which nothing reads.
pub(crate) fn unread_as_setting(mentions: &Mentions, template: &Text) -> Option<Finding> {
    let file = template.span()?.source;
    let is_meant = |name: &&str| {
        let mention = mentions.of(name);
        // One in capitals is likely to be that of the environment.
        name.matches('_').count() > 1
            && name.contains(char::is_lowercase)
            && mention.has(Usage::RoleDefault)
            && mention.reads() == 0
    };
    let (index, name) = template
        .lines()
        .enumerate()
        .find_map(|(index, line)| Some((index, word_as_setting(line).filter(is_meant)?)))?;
    Some(only_text(name, Some(file.span(file.get().line_range(index + 1)))))
}

/// The value of a line such as `key = word` or `key: "word"`, if it is not the key itself.
fn word_as_setting(line: &str) -> Option<&str> {
    let (key, value) = line.rsplit_once(['=', ':']).filter(|_| !line.contains(['#', '{', '}']))?;
    Some(value.trim_matches([' ', '"', '\'', ';', ','])).filter(|word| !key.contains(word))
}

fn only_text(path: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{path}` has no braces, so it is only text")).at(span);
    RULE.finding(diagnostic.help(format!("write `{{{{ {path} }}}}`")))
}

/// `{'item.name': 1}`. `is_item` says whether a name is that of a loop's item.
pub(crate) fn quoted_key(key: &Expr, is_item: impl Fn(&str) -> bool, source: &Text) -> Option<Finding> {
    let ExprKind::Literal(Value::Str(text)) = &key.kind else { return None };
    text.split_once('.').filter(|(root, _)| is_item(root))?;
    let diagnostic = Diagnostic::warning("this key is in quotes, so it is the same text for each item");
    Some(RULE.finding(diagnostic.at(syntax::locate(source, key.at)).help("remove the quotes")))
}

/// `packages['ansible_os_family']`, which has quotes too many, or `hostvars[host][ansible_host]`, which lacks them.
pub(crate) fn as_key(
    table: &Expr,
    value: &Inferred,
    index: &Expr,
    source: &Text,
    is_variable: impl Fn(&str) -> bool,
) -> Option<Finding> {
    const OF_HOSTS: [&str; 6] = [
        "ansible_default_ipv4",
        "ansible_fqdn",
        "ansible_host",
        "ansible_hostname",
        "ansible_nodename",
        "ansible_port",
    ];
    let is_of_host = matches!(&table.kind, ExprKind::Item { object, .. } if guard::is_name(object, "hostvars"));
    let (message, help) = match &index.kind {
        ExprKind::Name(name) if is_of_host && OF_HOSTS.contains(&name.as_str()) => (
            format!("this looks for a variable that is named as the value of `{}`", name.as_str()),
            "put the name in quotes",
        ),
        ExprKind::Literal(key @ Value::Str(name)) if name.contains('_') || name == "item" => {
            let is_table = value.written.is_some() && !value.keys().is_empty() && !value.keys().contains(key);
            let is_of_accounts = spelling::last_name(table) == Some("getent_passwd");
            if !(is_table || is_of_accounts) || !is_variable(name) {
                return None;
            }
            (format!("`{name}` is in quotes, so the key is that text and not the variable"), "remove the quotes")
        }
        _ => return None,
    };
    Some(RULE.finding(Diagnostic::warning(message).at(syntax::locate(source, index.at)).help(help)))
}

fn is_word(expr: &Expr) -> bool {
    guard::path(expr).is_some_and(|path| !path.contains(['.', '_']))
}
