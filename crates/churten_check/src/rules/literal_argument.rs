use churten_source::{Diagnostic, Span};
use churten_value::{Map, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::words::outside_braces;

pub(super) const RULE: Rule = Rule {
    name: "literal-argument",
    summary: "An argument that is taken as it stands, where more was meant.",
    details: "A module that takes a path, as `file` and `find` do, expands no `*` or `{a,b}` in it, an item of `argv` \
        or `extra_opts` is one word, and nothing expands `$PATH` in `environment` or in the lookup `env`. An `owner` \
        is not `user:group`, a blank belongs to the path or the package's name that it is in, and `\\1` in a `line` \
        needs `backrefs`. Without `{mark}`, `blockinfile` does not find its block again, and adds it on every run. \
        `find` takes a regular expression only with `use_regex`, and a template keeps its `.j2` if `dest` is a \
        directory. `fileglob` expands only the last part of a path. In `url: url=…`, the second name is part of the \
        value. The value may also come from a variable, an item or a `default`.",
    mistake: "- file: {path: /var/log/app/*.log, state: absent}",
    fixed: r#"- find: {paths: /var/log/app, patterns: "*.log"}
  register: logs
- file: {path: "{{ item.path }}", state: absent}
  loop: "{{ logs.files }}""#,
};

/// The modules whose `dest` or `path` is one file on the host.
pub(super) const ABOUT_FILES: [&str; 7] = ["blockinfile", "copy", "file", "lineinfile", "replace", "stat", "template"];

/// The arguments of a builtin module, as they are written.
pub(crate) fn check(module: &str, args: &Map) -> Option<Finding> {
    let is_about_files = ABOUT_FILES.contains(&module) || ["fetch", "find", "slurp"].contains(&module);
    let in_argument = |(name, value, span): (&Value, &Value, Option<Span>)| {
        let (name, written) = (name.as_str()?, value.as_str()?);
        let text = outside_braces(written);
        let is_path = ["dest", "path", "paths"].contains(&name)
            || (name == "src" && ["copy", "fetch", "slurp"].contains(&module));
        let (message, help) = match name {
            _ if is_path && module == "find" && text.contains('*') => {
                ("`find` expands no `*` in a directory's name".to_owned(), "give it `patterns`, and `recurse: true`")
            }
            _ if is_path && text.contains('*') && !written.contains("{%") => {
                (format!("`{module}` expands no `*`"), "list the files with `find` or `fileglob`, and loop over them")
            }
            _ if is_path && has_alternatives(&text) && !written.contains("{%") => {
                (format!("`{module}` expands no `{{a,b}}`"), "loop over the names")
            }
            _ if is_path && has_stray_blank(&text) && !written.contains("{%") => {
                ("this path has a blank at an end of one of its parts".to_owned(), "remove it")
            }
            "dest" if module == "template" && written.ends_with('/') && args.get_str("src")?.ends_with(".j2") => {
                ("in a directory, the file keeps its `.j2`".to_owned(), "add the file's name")
            }
            "owner" if text.contains(':') => ("`owner` takes no group".to_owned(), "give that as `group`"),
            "marker" if text == written && !written.is_empty() && !written.contains("{mark}") => {
                ("without `{mark}`, the block is added on every run".to_owned(), "put `{mark}` in the marker")
            }
            "line" if text.trim_start_matches(['#', ' ']).starts_with("\\1") && !args.contains_key("backrefs") => {
                ("`\\1` is written to the file as it stands".to_owned(), "add `backrefs: true`")
            }
            _ => return None,
        };
        Some(RULE.finding(Diagnostic::warning(message).at(span).help(help)))
    };
    args.iter_spanned().filter(|_| is_about_files).find_map(in_argument)
}

/// `name: curl git`, or a list that is joined so. A version after a name has a sign, and a group starts with `@`.
pub(crate) fn packages(module: &str, args: &Map) -> Option<Finding> {
    let takes_packages = ["apt", "dnf", "dnf5", "package", "yum"].contains(&module);
    let parameter = ["name", "package", "pkg"].into_iter().find(|name| takes_packages && args.contains_key(name))?;
    let is_continued = |name: &&Value| name.as_str().is_some_and(|name| name.ends_with(" \\"));
    if let Some(name) = args.get(parameter)?.as_items().iter().find(is_continued) {
        let diagnostic = Diagnostic::warning("the `\\` at the end is part of this name");
        return Some(RULE.finding(diagnostic.at(name.span()).help("remove it")));
    }
    let name = args.get_str(parameter)?;
    let is_plain = |character: char| character.is_ascii_alphanumeric() || " ._+-".contains(character);
    let is_written = name.trim().contains(' ') && name.chars().all(is_plain) && !name.contains(char::is_uppercase);
    let is_joined = ["join(' ')", "join(\" \")"].iter().any(|end| name.trim_end_matches([' ', '}']).ends_with(end));
    (is_written || is_joined).then(|| {
        let diagnostic = Diagnostic::warning("this is the name of one package, with its blanks");
        RULE.finding(diagnostic.at(args.span_of(parameter)).help("give several as a list"))
    })
}

/// The `patterns` of a `find`, where one is a regular expression and is taken for a wildcard.
pub(crate) fn file_patterns(module: &str, args: &Map) -> Option<Finding> {
    let name = ["pattern", "patterns"].into_iter().find(|name| module == "find" && args.contains_key(name))?;
    let is_regex = |pattern: &str| pattern.starts_with('^') || pattern.ends_with('$') || pattern.contains("\\.");
    let mut patterns = args.get(name)?.as_items().iter().filter_map(Value::as_str);
    (!args.contains_key("use_regex") && patterns.any(|pattern| is_regex(&outside_braces(pattern)))).then(|| {
        let diagnostic =
            Diagnostic::warning("this is taken for a wildcard, in which `^`, `$` and `\\` stand for themselves");
        RULE.finding(diagnostic.at(args.span_of(name)).help("add `use_regex: true`"))
    })
}

/// `PATH: /opt/bin:$PATH`
pub(crate) fn in_environment(variables: &Map) -> Option<Finding> {
    let path = variables.get_str("PATH").filter(|path| path.contains("$PATH") || path.contains("${PATH}"));
    path.map(|path| {
        let diagnostic = Diagnostic::warning("`$PATH` is not expanded here, so the host's own directories are lost");
        RULE.finding(diagnostic.at(variables.span_of("PATH")).help("write `{{ ansible_facts.env.PATH }}`"))
            .caused_by(path)
    })
}

/// `lookup('env', '$HOME')`
pub(crate) fn name_with_dollar(name: &str, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    name.starts_with('$').then(|| {
        let diagnostic = Diagnostic::warning("the `$` is taken as part of the name, so this gives an empty string");
        RULE.finding(diagnostic.at(span()).help("remove it"))
    })
}

/// A pattern for `fileglob`, which may have templates.
pub(crate) fn wildcard_in_directory(pattern: &str, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    outside_braces(pattern).rsplit_once('/').filter(|(directory, _)| directory.contains('*'))?;
    let diagnostic = Diagnostic::warning("`fileglob` expands no `*` in a directory's name, so this finds nothing");
    Some(
        RULE.finding(diagnostic.at(span()).help("use `find`, delegated to localhost, or `community.general.filetree`")),
    )
}

fn has_alternatives(path: &str) -> bool {
    path.split_once('{').and_then(|(_, rest)| rest.split_once('}')).is_some_and(|(inner, _)| inner.contains(','))
}

/// `--strip-components 1` as one item of `extra_opts`, and a program with its options as the first of `argv`.
pub(crate) fn words_as_one(module: &str, args: &Map) -> Option<Finding> {
    let is_two = |word: &&Value| {
        word.as_str().map(outside_braces).is_some_and(|word| match module {
            "unarchive" => word.starts_with('-') && word.contains(' ') && !word.contains('='),
            _ => word.contains(" -"),
        })
    };
    let words = match module {
        "command" => args.get("argv")?.as_list()?.get(..1)?,
        "unarchive" => args.get("extra_opts")?.as_items(),
        _ => return None,
    };
    let diagnostic =
        Diagnostic::warning("this is passed on as one word, with its blanks").at(words.iter().find(is_two)?.span());
    Some(RULE.finding(diagnostic.help("make each word an item of the list")))
}

fn has_stray_blank(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with(' ') || part.ends_with(' '))
}

/// `" {{ directory }} "`
pub(crate) fn blanks_around(text: &str, span: Option<Span>) -> Option<Finding> {
    let span = span.filter(|_| text.starts_with(" {{") && outside_braces(text) == " … ")?;
    let diagnostic = Diagnostic::warning("the blanks around this template become part of the value").at(span);
    Some(RULE.finding(diagnostic.help("remove them")).caused_by(span.path().display()))
}

/// `url: url=https://…` or `pkg=pkg=curl`, which is left over from the other way of writing arguments.
pub(crate) fn own_name_in_value(args: &Map) -> Option<Finding> {
    const OF_SETTINGS: [&str; 7] = ["block", "content", "line", "msg", "regexp", "replace", "value"];
    args.iter_spanned().find_map(|(name, value, span)| {
        let name = name.as_str().filter(|name| !OF_SETTINGS.contains(name))?;
        value.as_str()?.strip_prefix(name)?.strip_prefix('=')?;
        let diagnostic = Diagnostic::warning(format!("`{name}=` is part of this value"));
        Some(RULE.finding(diagnostic.at(span).help("write the parameter's name once")))
    })
}
