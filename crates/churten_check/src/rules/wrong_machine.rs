use churten_playbook::{Action, Keyword, Play, Step, Task, builtin_name};
use churten_source::{Diagnostic, Span};
use churten_value::{Map, Value};
use foldhash::HashMap;

use super::rule::Rule;
use crate::model::audience::Audience;
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;

pub(super) const RULE: Rule = Rule {
    name: "wrong-machine",
    summary: "A file that one task downloads to the host and the next looks for on the controller, or the reverse.",
    details: "`copy` and `unarchive` read their `src` on the controller, unless `remote_src` is on. This is reported \
        where an earlier `get_url` among the same tasks has that path as its `dest`, and nothing in the project runs \
        on the controller itself.",
    mistake: "- get_url: {url: 'https://example.com/app.tgz', dest: /tmp/app.tgz}
- unarchive: {src: /tmp/app.tgz, dest: /opt}",
    fixed: "- get_url: {url: 'https://example.com/app.tgz', dest: /tmp/app.tgz}
- unarchive: {src: /tmp/app.tgz, dest: /opt, remote_src: true}",
};

#[derive(Clone, Copy, PartialEq)]
enum Machine {
    Controller,
    Host,
}

pub(crate) fn check(play: &Play, steps: &[Step], mentions: &Mentions) -> Vec<Finding> {
    let mut downloads: HashMap<&str, (Machine, Option<Span>)> = HashMap::default();
    let mut findings = Vec::new();
    for step in steps {
        let Step::Task(task) = step else { continue };
        let Action::Module(call) = &task.action else { continue };
        match (builtin_name(&task.action_name), call.args.get_str("dest"), call.args.get_str("src")) {
            ("get_url", Some(path), _) => {
                downloads.extend(machine_of(play, task).map(|machine| (path, (machine, task.span))))
            }
            // It brings the file over, perhaps to the same path.
            ("fetch" | "synchronize", ..) => downloads.clear(),
            ("copy" | "unarchive", destination, Some(path)) => {
                let reader =
                    machine_of(play, task).filter(|machine| *machine == Machine::Host && call.args_template.is_none());
                if let Some((written, download)) = downloads.get(path).filter(|_| reader.is_some())
                    && source_machine(&call.args).is_some_and(|read| read != *written)
                {
                    findings.push(finding(*written, call.args.span_of("src"), *download));
                }
                downloads.retain(|path, _| destination.is_none_or(|copied| !path.starts_with(copied)));
            }
            _ => {}
        }
    }
    findings.retain(|_| !may_run_locally(mentions));
    findings
}

/// On a project's own machine, the two are one.
fn may_run_locally(mentions: &Mentions) -> bool {
    const SIGNS: [&str; 5] =
        ["connection=local", "connection: local", "connection local", "-c local", "hosts: localhost"];
    mentions.texts().any(|(_, text)| SIGNS.iter().any(|sign| text.contains(sign)))
}

/// Where a task runs, if that is clear.
fn machine_of(play: &Play, task: &Task) -> Option<Machine> {
    if matches!(Audience::of(play), Audience::Localhost | Audience::Unknown)
        || !task.keywords.get(Keyword::Connection).is_empty()
    {
        return None;
    }
    match task.keywords.get(Keyword::DelegateTo).first().map(Value::as_str) {
        None => Some(Machine::Host),
        Some(Some("localhost" | "127.0.0.1")) => Some(Machine::Controller),
        Some(_) => None,
    }
}

fn source_machine(args: &Map) -> Option<Machine> {
    let is_remote = match (args.get("remote_src"), args.get("copy")) {
        (Some(switch), _) => switch.to_switch()?,
        (_, Some(switch)) => !switch.to_switch()?,
        _ => false,
    };
    Some(if is_remote { Machine::Host } else { Machine::Controller })
}

fn finding(written: Machine, span: Option<Span>, download: Option<Span>) -> Finding {
    let (message, help) = match written {
        Machine::Host => ("this file is on the host, and is looked for on the controller", "add `remote_src: true`"),
        Machine::Controller => ("this file is on the controller, and is looked for on the host", "remove `remote_src`"),
    };
    RULE.finding(Diagnostic::warning(message).at(span).note_at("it is downloaded", download).help(help))
}
