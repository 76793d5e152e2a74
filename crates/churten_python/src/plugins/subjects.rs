//! What events say of plays, tasks and results, for `python/helper/playbook.py` and `callbacks.py`.

use churten_events::{Counts, Detail, PlayInfo, Recap, Status, TaskInfo, TaskResult};
use churten_source::{Diagnostic, Severity};
use churten_value::{Map, Value, map};

/// `number` is the play's in the [view of the run](super::RunView).
pub fn play(play: &PlayInfo, number: Option<usize>) -> Map {
    let keywords = map! {
        "name" => &play.name, "hosts" => play.patterns.clone(), "strategy" => play.strategy,
        "check_mode" => play.check_mode,
    };
    map! { "number" => number, "keywords" => keywords, "batch" => play.hosts.clone() }
}

/// `args` are the templated ones, where those are known.
pub fn task(task: &TaskInfo, args: Option<&Map>, extra_keywords: Map) -> Map {
    let mut keywords = map! {
        "name" => &task.name, "args" => args.unwrap_or(&task.args).clone(), "check_mode" => task.check_mode,
        "no_log" => task.no_log,
    };
    keywords.update(&extra_keywords);
    map! {
        "number" => task.id, "keywords" => keywords,
        "resolved_action" => task.resolved_action.clone().filter(|_| !task.action.is_template()),
    }
}

pub fn result(result: &TaskResult) -> Map {
    let notices = |severity| -> Value {
        result.notices.iter().filter(|notice| notice.severity == severity).map(|notice| &notice.message).collect()
    };
    let mut keywords = map! {
        "delegate_to" => result.delegate.as_ref().map(|delegate| &delegate.name), "no_log" => result.no_log,
    };
    keywords.extend((result.ignored && result.status == Status::Failed).then_some(("ignore_errors", true)));
    keywords.extend(result.action.as_ref().map(|name| ("action", name)));
    if let Some(name) = &result.connection {
        let is_builtin = matches!(name.as_str(), "local" | "ssh");
        keywords.insert("connection", if is_builtin { format!("ansible.builtin.{name}") } else { name.to_string() });
    }
    map! {
        "host" => &result.host, "status" => result.status.name(), "changed" => result.changed, "values" => values(result),
        "task" => task(&result.task, Some(&result.args).filter(|args| !args.is_empty()), keywords).with("host", &result.host),
        "error" => result.error.as_ref().map(error_event),
        "warnings" => notices(Severity::Warning), "deprecations" => notices(Severity::Deprecation),
    }
}

/// The members of ansible-core's `Event`.
fn error_event(error: &Diagnostic) -> Map {
    let origin = error.render_origin().map(|origin| format!("Origin: {origin}\n"));
    let context = origin.unwrap_or_default() + &error.render_details(false, 2);
    map! { "msg" => format!("Task failed: {}", error.message), "formatted_source_context" => context }
}

/// The result's values, with the hints for callbacks that Ansible keeps among them.
fn values(result: &TaskResult) -> Map {
    let mut values = result.values.clone();
    match result.detail {
        Detail::WhenVerbose => {}
        Detail::Always => values.set_default("_ansible_verbose_always", true),
        Detail::Never => values.set_default("_ansible_verbose_override", true),
    }
    if result.no_log {
        values.set_default("_ansible_no_log", true);
    }
    // Callbacks show the error only if this is there.
    if result.error.is_some() {
        values.set_default("exception", "(traceback unavailable)");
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
