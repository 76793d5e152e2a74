use churten_source::Diagnostic;
use churten_value::{Map, Value};

use super::rule::Rule;
use crate::model::finding::Finding;

pub(super) const RULE: Rule = Rule {
    name: "unlikely-argument",
    summary: "An argument that its module takes, but that hardly does what is meant.",
    details: "That is a directory that its owner cannot enter, a path such as `etc/app.conf` without its first \
        `/`, a `line` that starts with the `^` of its pattern, and a `cron` job with an hour but no minute, which runs \
        sixty times in that hour.",
    mistake: r#"- file: {path: /etc/app, state: directory, owner: app, mode: "0644"}"#,
    fixed: r#"- file: {path: /etc/app, state: directory, owner: app, mode: "0755"}"#,
};

/// The arguments of a builtin module, as they are written.
pub(crate) fn check(module: &str, args: &Map) -> Option<Finding> {
    let is_about_files = ["blockinfile", "copy", "file", "lineinfile", "replace", "stat", "template"].contains(&module);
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
            ("lineinfile", "line") if text.starts_with('^') && state != Some("absent") => {
                ("`line` is no pattern, so this `^` is written to the file", "remove it")
            }
            ("cron", "hour") if lacks_minute(args, value) && state != Some("absent") => {
                ("without a `minute`, the job runs in every minute of this hour", "add `minute: 0`, or another")
            }
            _ => return None,
        };
        let finding = RULE.finding(Diagnostic::warning(message).at(args.span_of(name)).help(help));
        // It is a habit, and one file has many.
        Some(finding.caused_by(format!("{name} {}", args.span()?.path().display())))
    };
    args.iter().find_map(in_argument)
}

/// Root needs no `x`, so only a directory of another owner counts.
fn shuts_out_owner(args: &Map, mode: &Value) -> bool {
    let bits = mode.as_int().or_else(|| i64::from_str_radix(mode.as_str()?, 8).ok());
    bits.is_some_and(|bits| bits <= 0o777 && bits & 0o511 == 0o400)
        && args.get_str("owner").is_some_and(|owner| owner != "0" && !owner.contains("root"))
}

fn lacks_minute(args: &Map, hour: &Value) -> bool {
    !args.contains_key("minute") && hour.is_plain() && hour.as_str() != Some("*")
}
