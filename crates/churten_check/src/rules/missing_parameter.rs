use churten_source::{Diagnostic, Span};
use churten_value::{Map, Type, Value};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;
use crate::model::words;

pub(super) const RULE: Rule = Rule {
    name: "missing-parameter",
    summary: "A required parameter that is not given, or parameters that do not go together.",
    details: "That includes what some builtin modules ask for beyond their declaration, such as `%s` in `validate` \
        or a value after `name:`. Arguments from `module_defaults` count. A task whose arguments come from a template \
        is left alone.",
    mistake: r#"- lineinfile: {line: "PermitRootLogin no"}"#,
    fixed: r#"- lineinfile: {path: /etc/ssh/sshd_config, line: "PermitRootLogin no"}"#,
};

pub(crate) fn finding(owner: &str, parameter: &str, span: Option<Span>, is_certain: bool) -> Finding {
    let diagnostic = Diagnostic::new(severity(is_certain), format!("`{owner}` needs the parameter `{parameter}`"));
    RULE.finding(diagnostic.at(span).help(format!("add `{parameter}`")))
}

pub(crate) fn nothing_to_set(span: Option<Span>) -> Finding {
    RULE.finding(Diagnostic::error("`set_fact` needs a variable").at(span).help("indent its variables below it"))
}

/// A key with nothing after it, where a builtin module needs to know what to work on.
pub(crate) fn left_empty(args: &Map) -> Option<Finding> {
    const SUBJECTS: [&str; 6] = ["dest", "name", "path", "repo", "src", "url"];
    let name = SUBJECTS.into_iter().find(|name| args.get(name).is_some_and(Value::is_none))?;
    let diagnostic = Diagnostic::warning(format!("`{name}` has no value")).at(args.key_span(name));
    Some(RULE.finding(diagnostic.help("give it one; what belongs to it is indented below it")))
}

pub(crate) fn broken_rule(owner: &str, violation: &str, span: Option<Span>) -> Finding {
    RULE.finding(Diagnostic::error(format!("`{owner}` refuses these arguments: {violation}")).at(span))
}

/// What a builtin module asks of its arguments beyond their declaration. `given` has the value of each.
pub(crate) fn of_builtin<'a>(
    module: &str,
    given: impl Fn(&str) -> Option<(&'a Inferred, Option<Span>)>,
) -> Option<Finding> {
    let sure =
        |name: &str| given(name).filter(|(value, _)| !value.has_assumed()).and_then(|(value, _)| value.as_known());
    let text = |name: &str| sure(name).and_then(Value::as_str).filter(|text| !text.is_empty());
    // A template that starts a value may give `omit`.
    let starts_at_root = |name: &str| {
        given(name)
            .and_then(|(_, span)| span)
            .is_some_and(|span| span.text().trim_matches(['"', '\'']).starts_with('/'))
    };
    let is_no_link = |state: &str| !["hard", "link"].contains(&state);
    let may_be_no_link =
        || given("state").is_some_and(|(state, _)| state.candidates().iter().filter_map(Value::as_str).any(is_no_link));
    let is_on = |name: &str| sure(name).and_then(Value::to_switch) == Some(true);
    let lacks = |names: &[&str]| names.iter().all(|name| given(name).is_none());
    let is_present = lacks(&["state"]) || text("state") == Some("present");
    let is_set_time = |name: &&str| sure(name).is_some_and(|time| time.as_str() != Some("*"));
    let (parameter, message) = match module {
        "assemble" | "blockinfile" | "copy" | "lineinfile" | "replace" | "template"
            if text("validate").is_some_and(|command| !command.contains("%s")) =>
        {
            ("validate", "`validate` needs `%s`, where the file's path goes")
        }
        "get_url" if text("checksum").is_some_and(|checksum| !checksum.contains(':')) => {
            ("checksum", "`checksum` needs its algorithm in front, as in `sha256:…`")
        }
        "lineinfile"
            if is_on("backrefs") && given("regexp").or(given("regex")).is_none() && text("state") != Some("absent") =>
        {
            ("backrefs", "`backrefs` needs the parameter `regexp`")
        }
        "file" if is_on("recurse") && text("state").is_some_and(|state| state != "directory") => {
            ("recurse", "`recurse` needs `state: directory`")
        }
        "copy" if given("content").is_some() && text("dest").is_some_and(|path| path.ends_with('/')) => {
            ("dest", "`content` needs the name of a file as `dest`, not a directory")
        }
        "cron" if is_present && given("job").or(given("value")).is_none() => ("name", "an entry needs `job`"),
        "cron" if is_present && text("cron_file").is_some() && given("user").is_none() => {
            ("cron_file", "`cron_file` needs the parameter `user`")
        }
        "cron"
            if text("special_time").is_some()
                && ["day", "hour", "minute", "month", "weekday"].iter().any(is_set_time) =>
        {
            ("special_time", "`special_time` does not go with a time or a day")
        }
        "get_url" | "uri" if text("url").is_some_and(|url| !url.contains(':') && !url.starts_with('/')) => {
            ("url", "`url` needs its scheme, as in `https://…`")
        }
        "lineinfile"
            if text("state") == Some("absent") && lacks(&["line", "regex", "regexp", "search_string", "value"]) =>
        {
            ("state", "`state: absent` needs `line`, `regexp` or `search_string`")
        }
        "file" if (text("src").is_some() || starts_at_root("src")) && text("state").is_some_and(is_no_link) => {
            ("src", "`src` needs `state: link` or `state: hard`")
        }
        "file" if starts_at_root("src") && may_be_no_link() => {
            ("src", "`src` needs `state: link` or `state: hard`, and the state may be another")
        }
        "file" if text("state") == Some("hard") && given("src").is_none() => ("state", "a hard link needs `src`"),
        // Without `src`, a link that is there keeps its target, which is a way to give it another owner.
        "file" if text("state") == Some("link") && lacks(&["src", "owner", "group"]) => ("state", "a link needs `src`"),
        "uri"
            if given("body")
                .is_some_and(|(body, _)| matches!(body.outer_type(), Type::Map(_)) && !body.is_placeholder())
                && given("body_format").is_none() =>
        {
            ("body", "a dictionary as `body` needs `body_format`")
        }
        "unarchive"
            if text("src").is_some_and(|source| source.contains("://"))
                && given("remote_src").or(given("copy")).is_none() =>
        {
            ("src", "a URL as `src` needs `remote_src: true`")
        }
        "copy" if text("src").is_some_and(words::is_web_address) => {
            ("src", "`src` needs a path, and a URL needs `get_url`")
        }
        "git" if lacks(&["dest", "clone"]) => ("repo", "a clone needs `dest`"),
        "add_host" if lacks(&["name", "host", "hostname", "_raw_params"]) => ("groups", "a host needs `name`"),
        "pip" if text("version").is_some() && text("state") == Some("latest") => {
            ("version", "`version` needs another state than `latest`")
        }
        "apt" if text("deb").is_some() && text("state").is_some_and(|state| state != "present") => {
            ("state", "`deb` needs `state: present`")
        }
        "apt_repository" if is_present && text("repo").is_some_and(|line| line.starts_with("http")) => {
            ("repo", "`repo` needs `deb` in front")
        }
        _ => return None,
    };
    Some(RULE.finding(Diagnostic::error(message).at(given(parameter)?.1).help("the module fails without it")))
}
