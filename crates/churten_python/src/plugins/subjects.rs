//! Plays, tasks and results, described for `python/helper/playbook.py` and `callbacks.py` to rebuild.

use churten_events::{Counts, Detail, PlayInfo, Recap, TaskInfo, TaskResult};
use churten_source::{Severity, Span};
use churten_value::{Map, Value, map};

/// Plugins take ids for UUIDs.
fn uuid(family: u8, id: u64) -> String {
    format!("{:08x}-0000-4000-80{family:02x}-{id:012x}", std::process::id())
}

pub fn place(span: Option<Span>) -> Option<String> {
    span.map(|span| format!("{}:{}", span.path().display(), span.line()))
}

pub fn play(play: &PlayInfo) -> Map {
    let keywords = map! {
        "name" => &play.name, "hosts" => play.patterns.clone(), "strategy" => play.strategy,
        "check_mode" => play.check_mode,
    };
    map! { "id" => uuid(0, play.id), "path" => place(play.span), "keywords" => keywords }
}

/// `args` are the templated ones, where those are known.
pub fn task(task: &TaskInfo, args: Option<&Map>, extra_keywords: Map) -> Map {
    let mut keywords = map! {
        "name" => &task.name, "action" => &task.action, "args" => args.unwrap_or(&task.args).clone(),
        "tags" => task.tags.clone(), "check_mode" => task.check_mode, "no_log" => task.no_log,
        "loop" => task.has_loop.then(|| vec![Value::None]),
    };
    keywords.update(&extra_keywords);
    let role = task.role.as_ref().map(|role| {
        let (collection, name) = role.rsplit_once('.').filter(|(it, _)| it.contains('.')).unzip();
        let folder = task.span.and_then(|span| span.path().ancestors().find(|it| it.ends_with(name.unwrap_or(role))));
        map! { "name" => name.unwrap_or(role), "path" => folder.map(|it| it.to_owned()), "collection" => collection }
    });
    map! {
        "id" => uuid(1, task.id), "path" => place(task.span), "is_handler" => task.is_handler, "role" => role,
        "resolved_action" => task.resolved_action.clone().filter(|_| !task.action.contains("{{")),
        "keywords" => keywords,
    }
}

pub fn result(result: &TaskResult) -> Map {
    let notices = |severity| -> Value {
        result.notices.iter().filter(|notice| notice.severity == severity).map(|notice| &notice.message).collect()
    };
    let mut keywords = map! {
        "delegate_to" => result.delegate.as_ref().map(|delegate| &delegate.name), "no_log" => result.no_log,
        "ignore_errors" => result.ignored,
    };
    keywords.extend(result.action.as_ref().map(|name| ("action", name)));
    if let Some(name) = &result.connection {
        let is_builtin = matches!(name.as_str(), "local" | "ssh");
        keywords.insert("connection", if is_builtin { format!("ansible.builtin.{name}") } else { name.to_string() });
    }
    map! {
        "host" => &result.host, "status" => result.status.name(), "changed" => result.changed, "values" => values(result),
        "task" => task(&result.task, Some(&result.args).filter(|args| !args.is_empty()), keywords),
        "error" => result.error.as_ref().map(|error| &error.message),
        "warnings" => notices(Severity::Warning), "deprecations" => notices(Severity::Deprecation),
    }
}

/// The result's values, with the hints for callbacks that Ansible keeps among them.
fn values(result: &TaskResult) -> Map {
    let mut values = result.values.clone();
    match result.detail {
        Detail::WhenVerbose => {}
        Detail::Always => values.set_default("_ansible_verbose_always", true),
        Detail::Never => values.set_default("_ansible_verbose_override", true),
    }
    if !result.no_log {
        values.set_default("_ansible_no_log", false);
    }
    if let Some(label) = &result.item_label {
        values.set_default("_ansible_item_label", label);
    }
    if let Some(delegate) = &result.delegate {
        let address = delegate.address.as_ref().unwrap_or(&delegate.name);
        let variables = map! { "ansible_delegated_host" => &delegate.name, "ansible_host" => address };
        values.set_default("_ansible_delegated_vars", variables);
    }
    values
}

pub fn stats(recap: &Recap) -> Map {
    let counts = |counts: &Counts| {
        map! {
            "ok" => counts.ok, "changed" => counts.changed, "dark" => counts.unreachable, "failures" => counts.failed,
            "skipped" => counts.skipped, "rescued" => counts.rescued, "ignored" => counts.ignored,
        }
    };
    let hosts = recap.hosts.iter().map(|(host, it)| (host, counts(it)));
    map! { "hosts" => Map::from_iter(hosts), "custom" => Map::from_iter(recap.custom.clone()) }
}
