use churten_playbook::Task;
use churten_source::{Diagnostic, Span};
use churten_template::syntax::{Comparison, Expr, ExprKind};
use churten_value::{Map, Text, Value};

use super::literal_argument::ABOUT_FILES;
use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::words::{self, outside_braces};
use crate::model::{guard, parsed, place, spelling};

pub(super) const RULE: Rule = Rule {
    name: "unlikely-argument",
    summary: "An argument that its module takes, but that hardly does what is meant.",
    details: "That is a directory that its owner cannot enter, a path such as `etc/app.conf` without its first `/`, a \
        `line` that starts with the `^` of its pattern, and a `cron` job with an hour but no minute, which runs sixty \
        times in that hour. So is a file that is never used: one in `/etc/sudoers.d` with a dot in its name, or one in \
        `/etc/cron.daily` and its like that is not executable. So is `apt` for Red Hat's family, and `dnf` for \
        Debian's, a `password` of a `user` that is no hash, a `src` of `file` without a `state`, a lookup of content \
        as `src`, `%M` for the month, and `exclusive` in a loop over one user's keys. The value may also come from a \
        variable, an item or a `default`.",
    mistake: r#"- file: {path: /etc/app, state: directory, owner: app, mode: "0644"}"#,
    fixed: r#"- file: {path: /etc/app, state: directory, owner: app, mode: "0755"}"#,
};

/// The arguments of a builtin module, as they are written.
pub(crate) fn check(module: &str, args: &Map) -> Option<Finding> {
    let is_about_files = ABOUT_FILES.contains(&module);
    let state = args.get_str("state");
    let in_argument = |(name, value): (&Value, &Value)| {
        let (name, text) = (name.as_str()?, value.as_str().unwrap_or_default());
        let (message, help) = match (module, name) {
            ("file", "mode") if state == Some("directory") && shuts_out_owner(args, value) => {
                ("without `x`, the owner cannot reach the files in this directory", "add it wherever there is `r`")
            }
            (_, "dest" | "path")
                if is_about_files && ["etc/", "usr/", "var/l"].iter().any(|top| text.starts_with(top)) =>
            {
                ("without a first `/`, this path starts where the module runs", "add it")
            }
            ("copy" | "lineinfile" | "template", "dest" | "path")
                if is_skipped_by_sudo(text) && state != Some("absent") =>
            {
                ("sudo skips a file of this directory whose name has a dot", "leave the dot out")
            }
            ("copy" | "template", "mode") if lacks_x(value) && args.get_str("dest").is_some_and(is_run_by_cron) => {
                ("cron runs only the executable files of this directory", "give it a mode such as \"0755\"")
            }
            ("lineinfile", "line") if text.starts_with('^') && state != Some("absent") => {
                ("`line` is no pattern, so this `^` is written to the file", "remove it")
            }
            ("user", "password") if is_clear_password(text) => {
                ("`password` takes a hash, so nobody can log in with this", "add `| password_hash`")
            }
            ("copy" | "template", "src") if is_looked_up_content(value) => {
                ("`src` takes a file's name, and this lookup gives content", "give that to `copy` as `content`")
            }
            ("user", "password") if is_digest(value) => {
                ("`hash` gives no hash of a password, so nobody can log in with this", "use `password_hash`")
            }
            ("file", "src") if !args.contains_key("state") => {
                ("without `state`, this fails unless the link is there already", "add `state: link`")
            }
            ("cron", "hour") if lacks_minute(args, value) && state != Some("absent") => {
                ("without a `minute`, the job runs in every minute of this hour", "add `minute: 0`, or another")
            }
            _ => return None,
        };
        let finding = RULE.finding(Diagnostic::warning(message).at(args.span_of(name)).help(help));
        // It is a habit, and one file has many.
        Some(finding.caused_by(format!("{message} {}", args.span()?.path().display())))
    };
    args.iter().find_map(in_argument)
}

/// `{{ lookup('template', 'motd.j2') }}`
fn is_looked_up_content(written: &Value) -> bool {
    const OF_CONTENT: &str =
        "aws_secret aws_ssm file hashi_vault secretsmanager_secret ssm_parameter template unvault url";
    let lookup = |expr: &Expr, _: &Text| {
        let ExprKind::Call { callee, arguments } = &expr.kind else { return None };
        let name = spelling::string(arguments.positional.first()?).filter(|_| guard::is_name(callee, "lookup"))?;
        Some(words::is_among(OF_CONTENT, name.rsplit('.').next()?))
    };
    parsed::expression(written, lookup) == Some(true)
}

/// Whether an octal mode lets the owner read, but not execute.
fn lacks_x(mode: &Value) -> bool {
    let bits = mode.as_int().or_else(|| i64::from_str_radix(mode.as_str()?, 8).ok());
    bits.is_some_and(|bits| bits <= 0o777 && bits & 0o511 == 0o400)
}

/// Root needs no `x`, so only a directory of another owner counts.
fn shuts_out_owner(args: &Map, mode: &Value) -> bool {
    lacks_x(mode) && args.get_str("owner").is_some_and(|owner| owner != "0" && !owner.contains("root"))
}

fn is_digest(written: &Value) -> bool {
    parsed::expression(written, |expr, _| spelling::filtered_by(expr, "hash").map(drop)).is_some()
}

/// A word that is written out. A hash of DES has thirteen letters.
fn is_clear_password(written: &str) -> bool {
    written.chars().all(char::is_alphanumeric) && written.len() > 3 && written.len() != 13
}

/// A text with a format for dates, in which the month and the minute are mixed up.
pub(crate) fn of_date_format(text: &str, span: Option<Span>) -> Option<Finding> {
    let message = match text.contains('%') {
        true if ["%Y-%M-%d", "%Y%M%d", "%y%M%d", "%Y/%M/%d", "%d-%M-%Y"].iter().any(|date| text.contains(date)) => {
            "`%M` is the minute, not the month"
        }
        true if ["%H:%m", "%H%m%S", "%H-%m-%S"].iter().any(|time| text.contains(time)) => {
            "`%m` is the month, not the minute"
        }
        _ => return None,
    };
    Some(RULE.finding(Diagnostic::warning(message).at(span).help("write `%m` for the month and `%M` for the minute")))
}

fn is_skipped_by_sudo(path: &str) -> bool {
    outside_braces(path).strip_prefix("/etc/sudoers.d/").is_some_and(|name| name.contains('.'))
}

fn is_run_by_cron(path: &str) -> bool {
    ["hourly", "daily", "weekly", "monthly"].iter().any(|period| path.starts_with(&format!("/etc/cron.{period}/")))
}

fn lacks_minute(args: &Map, hour: &Value) -> bool {
    !args.contains_key("minute") && hour.is_plain() && hour.as_str() != Some("*")
}

/// `apt` under a condition that asks for Red Hat's family, or `dnf` under one that asks for Debian's.
pub(crate) fn of_other_family(module: &str, task: &Task) -> Option<Finding> {
    let other = match module {
        "apt" | "apt_key" | "apt_repository" => "RedHat",
        "dnf" | "rpm_key" | "yum" | "yum_repository" => "Debian",
        _ => return None,
    };
    let span = parsed::any_part(&task.keywords.when, |part, condition| {
        let (path, family) = guard::compared(part, Comparison::Equal)?;
        let is_asked_for =
            ["ansible_os_family", "ansible_facts.os_family"].contains(&path.as_str()) && family.as_str() == Some(other);
        // What a block or an import asks for may rule the task out on purpose.
        condition.span().filter(|span| is_asked_for && place::is_of_task(Some(*span), task))
    })?;
    let diagnostic =
        Diagnostic::warning(format!("`{module}` does not work on the {other} family, which this asks for"));
    Some(RULE.finding(diagnostic.at(span).help("mend the condition, or use `package`")))
}

/// `authorized_key` with `exclusive`, in a loop whose items differ in nothing but the key.
pub(crate) fn exclusive_in_loop(task: &Task, args: &Map) -> Option<Finding> {
    let is_exclusive = args.get("exclusive").and_then(Value::to_switch) == Some(true);
    let has_item = |name: &str| args.get_str(name).is_some_and(|text| words::has_word(text, "item"));
    let is_mistake = is_exclusive
        && task.action_name.ends_with("authorized_key")
        && task.keywords.when.is_empty()
        && has_item("key")
        && !has_item("user")
        && !has_item("path");
    is_mistake.then(|| {
        let diagnostic =
            Diagnostic::warning("each item removes the keys of those before it").at(args.span_of("exclusive"));
        RULE.finding(diagnostic.help("give all the keys at once, joined with line breaks"))
    })
}
