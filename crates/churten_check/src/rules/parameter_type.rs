use churten_params::{Kind, Param, Problem, ProblemKind};
use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Statement};
use churten_value::{Text, Type, Value};

use super::rule::{Rule, severity};
use crate::model::files::has_any_extension;
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;
use crate::model::operand::Operand;
use crate::model::statements::Surroundings;
use crate::model::{guard, spelling};

pub(super) const RULE: Rule = Rule {
    name: "parameter-type",
    summary: "An argument whose type does not fit its parameter.",
    details: "A list or dictionary given to a string parameter does not fail: the module gets text such as `['one', \
        'two']`. Other mismatches, such as a word for an integer, fail the task. Keywords such as `become` and \
        `retries` count as parameters. A list or a dictionary among the words of a command line is a warning. Docker's \
        modules refuse anything but strings in `env`. A value that is printed whole beside one of its own members is a \
        warning, and so is a whole result in a template, or a list in a template, unless the file's format may have \
        lists there. So is either of them within a name, a path or an address, and a list or a result in \
        `environment`. A dictionary as the `name`, `path` or the like of a module that is not installed is a warning \
        too.",
    mistake: r#"- lineinfile: {path: /etc/team, line: "{{ team }}"}
  vars: {team: [build, release]}"#,
    fixed: r#"- lineinfile: {path: /etc/team, line: "{{ team | join(',') }}"}
  vars: {team: [build, release]}"#,
};

/// An argument of which the type `of` is known.
pub(crate) fn check(
    param: &Param,
    value: &Inferred,
    of: &Type,
    span: Option<Span>,
    is_certain: bool,
) -> Option<Finding> {
    let (name, given) = (&param.name, value.kind());
    let (message, help) = match (&param.kind, of) {
        (Kind::Str | Kind::Path, Type::List(_)) => (
            format!("`{name}` takes a string, so this list is turned into text"),
            "join it, as in `… | join(',')`, or loop over it",
        ),
        (Kind::Str | Kind::Path, Type::Map(_)) => (
            format!("`{name}` takes a string, so this dictionary is turned into text"),
            "pick one member, or write it out with `to_json`",
        ),
        (Kind::Bool | Kind::Int | Kind::Float, Type::List(_) | Type::Map(_))
        | (Kind::Dict(_), Type::List(_) | Type::Int | Type::Float | Type::Bool)
        | (Kind::List(_), Type::Map(_)) => {
            (format!("`{name}` is of type {}, and cannot take {given}", param.kind.name()), "give a value of that type")
        }
        _ => return None,
    };
    // People log a command's lines that way.
    let is_certain = is_certain && !(name == "line" && value.origin.is_some());
    Some(RULE.finding(value.blame(Diagnostic::new(severity(is_certain), message).at(span)).help(help)))
}

/// The modules of `community.docker` that refuse an `env` with anything but strings in it.
pub(crate) const WITH_TEXT_ENV: [&str; 3] = ["docker_container", "docker_container_exec", "docker_swarm_service"];

/// The member `name` of such an `env`.
pub(crate) fn in_container_env(name: &Value, value: &Inferred, is_literal: bool) -> Option<Finding> {
    let span = name.span().filter(|_| {
        matches!(value.outer_type(), Type::Bool | Type::Int | Type::Float | Type::List(_) | Type::Map(_))
    })?;
    let message = format!("a container's `env` takes only strings, and `{name}` is {}", value.kind());
    let diagnostic = value.explain(Diagnostic::new(severity(is_literal), message).at(span));
    let finding = RULE.finding(diagnostic.help("put a literal in quotes, and end a template with `| string`"));
    // It is a habit, and one file has many.
    Some(finding.caused_by(span.path().display()))
}

/// The `value` of a parameter of a module that is not known. These take a dictionary in hardly any module.
pub(crate) fn of_unknown_module(parameter: &str, value: &Inferred, span: Option<Span>) -> Option<Finding> {
    const OF_TEXT: [&str; 12] = [
        "dest",
        "host",
        "hostname",
        "image",
        "name",
        "namespace",
        "password",
        "path",
        "src",
        "url",
        "user",
        "username",
    ];
    let is_secret = ["key", "secret", "token"].iter().any(|end| parameter.ends_with(end)) && value.is_whole_result();
    ((OF_TEXT.contains(&parameter) || is_secret)
        && matches!(value.outer_type(), Type::Map(_))
        && value.origin.is_some())
    .then(|| {
        let diagnostic = Diagnostic::warning(format!("`{parameter}` is given a whole dictionary")).at(span);
        RULE.finding(value.explain(diagnostic).help("pick one of its members"))
    })
}

/// The member `name` of a task's `environment`.
pub(crate) fn in_environment(name: &Value, value: &Inferred) -> Option<Finding> {
    if value.is_whole_result() {
        let diagnostic =
            Diagnostic::warning(format!("the whole result in `{name}` is turned into text")).at(name.span());
        return Some(RULE.finding(value.explain(diagnostic).help("pick one of its members, such as `stdout`")));
    }
    matches!(value.outer_type(), Type::List(_)).then(|| {
        let message = format!("the list in `{name}` is turned into text, with its brackets and quotes");
        RULE.finding(value.explain(Diagnostic::warning(message).at(name.span())).help("join it, as in `… | join(',')`"))
    })
}

/// A list or map for a role's option of type `str`. That passes, and the role gets the value as it is.
pub(crate) fn not_as_declared(param: &Param, value: &Inferred, span: Option<Span>) -> Finding {
    let message = format!("the role declares `{}` as a string, but is given {}", param.name, value.kind());
    let diagnostic = value.explain(Diagnostic::warning(&message).at(span));
    RULE.finding(diagnostic.help("mend the value, or the argument spec")).caused_by(message)
}

/// A value that is printed into a command line or another string parameter, after the text `before`. After `=` and
/// the like, a list may be meant as it is, for a language that writes lists so.
pub(crate) fn among_words(printed: &Operand, before: &str) -> Option<Finding> {
    let is_whole_result = printed.value.registration().is_some()
        && matches!(printed.value.outer_type(), Type::Map(_))
        && printed.is_whole_variable();
    // People do show or log a whole result.
    let is_for_program = before.ends_with(' ')
        && !["echo ", "logger ", "printf "].iter().any(|program| before.contains(program))
        && (before.contains(" -") || before.starts_with(char::is_lowercase));
    let is_option = before.trim_end_matches(['"', '\'']).ends_with('=');
    if is_whole_result && (is_for_program || is_option || !before.ends_with([' ', '"', '\'', '\n'])) {
        let diagnostic = Diagnostic::warning("this whole result is turned into text");
        return Some(RULE.finding(printed.blame(diagnostic).help("pick one of its members, such as `stdout`")));
    }
    let stands_as_word = before.ends_with([' ', '/']) && !before.trim_end().ends_with(['=', ':', '(', '[', ',']);
    let is_quoted = ['"', '\''].into_iter().any(|quote| before.matches(quote).count() % 2 == 1);
    let is_record = matches!(printed.value.outer_type(), Type::Map(_)) && guard::path(printed.expr).is_some();
    if is_record && stands_as_word && !is_quoted && (is_for_program || before.ends_with('/')) {
        let diagnostic = Diagnostic::warning("this dictionary is turned into text, with its braces and quotes");
        return Some(RULE.finding(printed.blame(diagnostic).help("pick one of its members")));
    }
    (stands_as_word && !is_quoted && matches!(printed.value.outer_type(), Type::List(_))).then(|| {
        let diagnostic = Diagnostic::warning("this list is turned into text, with its brackets and quotes");
        RULE.finding(printed.blame(diagnostic).help(format!("join it: `{} | join(' ')`", printed.text())))
    })
}

/// A list or a dictionary that is printed as a part of a path or an address.
pub(crate) fn within_word(printed: &Operand, Surroundings { before, after }: Surroundings) -> Option<Finding> {
    let goes_on =
        |sign: char, test: fn(char) -> bool| after.strip_prefix(sign).is_some_and(|rest| rest.starts_with(test));
    let is_in_word = before.ends_with(['/', '@'])
        || goes_on('/', char::is_alphabetic)
        || goes_on(':', char::is_numeric)
        || (after == ":" && printed.value.is_fact())
        || (matches!(printed.value.outer_type(), Type::Map(_)) && touches_word(before, after));
    is_in_word.then(|| {
        let message = format!("{} is turned into text within this name, path or address", printed.value.kind());
        RULE.finding(printed.blame(Diagnostic::warning(message)).help("pick one of its members"))
    })
}

/// `vg_…`, `id_rsa.…` or `….conf`
fn touches_word(before: &str, after: &str) -> bool {
    let is_joint = |sign: char| "_-.".contains(sign);
    before.strip_suffix(is_joint).is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
        || after.strip_prefix(is_joint).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}

/// What a template file prints. A list as Python writes it is also one of JSON, TOML or YAML, but of few other files.
pub(crate) fn in_file(printed: &Operand, around: Surroundings) -> Option<Finding> {
    const WITH_LISTS: [&str; 14] =
        ["hcl", "html", "js", "json", "lua", "md", "nomad", "php", "py", "rb", "tf", "toml", "yaml", "yml"];
    const WITHOUT_LISTS: [&str; 9] = ["cf", "cnf", "env", "ini", "network", "properties", "service", "sh", "timer"];
    // Many a `.conf` is TOML, YAML or Python.
    let may_be_list = || {
        around.before.trim_end().ends_with(['=', ':', '>', '(', '[', ',', '-'])
            || around.before.rsplit('\n').next().is_none_or(|line| line.trim().is_empty())
    };
    let name = guard::root(printed.expr).map(|_| printed.text())?;
    let file = printed.source.span()?.path();
    let (message, help) = match printed.value.outer_type() {
        _ if printed.value.is_whole_result() => {
            ("this whole result is turned into text", "pick one of its members, such as `stdout`".to_owned())
        }
        Type::Map(_) if printed.value.is_entry() => {
            ("this pair of a key and a value is turned into text", format!("write `{name}.key` or `{name}.value`"))
        }
        Type::Map(_) if printed.value.is_fact() && printed.value.keys().contains(&"gateway".into()) => {
            ("this dictionary is turned into text", "pick one of its members, such as `address`".to_owned())
        }
        Type::List(_)
            if has_any_extension(file, &WITHOUT_LISTS) || !(has_any_extension(file, &WITH_LISTS) || may_be_list()) =>
        {
            ("this list is turned into text, with its brackets and quotes", format!("join it: `{name} | join(' ')`"))
        }
        _ => return None,
    };
    let definitions = printed.value.origin.as_ref().and_then(|origin| origin.span).map_or(file, Span::path);
    Some(
        RULE.finding(printed.blame(Diagnostic::warning(message)).help(help))
            .caused_by(format!("{message} {}", definitions.display())),
    )
}

/// A known argument that validation refuses.
pub(crate) fn refused(problem: &Problem, value: &Inferred, span: Option<Span>, is_certain: bool) -> Option<Finding> {
    let diagnostic = Diagnostic::new(severity(is_certain), &problem.message).at(span);
    (problem.kind == ProblemKind::WrongType)
        .then(|| RULE.finding(value.blame(diagnostic).help("give a value of that type")))
}

/// The `var` of a `debug`, where braces have put a variable's value in place of its name.
pub(crate) fn not_an_expression(value: &Inferred, span: Option<Span>) -> Option<Finding> {
    let is_value = match value.outer_type() {
        Type::Str => value.registration().is_some() || value.as_str().is_some_and(|text| text.starts_with('/')),
        of => matches!(of, Type::Bool | Type::Float | Type::Int | Type::List(_) | Type::Map(_)),
    };
    let diagnostic = || value.blame(Diagnostic::warning("`var` takes a variable's name, not a value").at(span));
    is_value.then(|| RULE.finding(diagnostic().help("write one name without braces, or use `msg`")))
}

/// `{{ disk }} is {{ disk.limit }}% full`, in the `body` of `source`: one line shows that the value is a dictionary.
pub(crate) fn printed_beside_member(body: &[Statement], source: &Text) -> Option<Finding> {
    let is_break = |statement: &Statement| match statement {
        Statement::Text(text) => text.contains('\n'),
        other => !matches!(other, Statement::Print(_)),
    };
    let in_line = |line: &[Statement]| {
        let printed = || line.iter().flat_map(Statement::expressions);
        let holders = Vec::from_iter(printed().filter_map(|expr| guard::path(spelling::member(expr)?.0)));
        let whole = printed().find(|expr| guard::path(expr).is_some_and(|path| holders.contains(&path)))?;
        let diagnostic = Diagnostic::warning("this is a dictionary, as its line shows, and is printed whole");
        Some(RULE.finding(diagnostic.at(syntax::locate(source, whole.at)).help("pick one of its members")))
    };
    let nested = || body.iter().flat_map(Statement::bodies).find_map(|inner| printed_beside_member(inner, source));
    body.split(is_break).filter(|line| line.len() > 2).find_map(in_line).or_else(nested)
}
