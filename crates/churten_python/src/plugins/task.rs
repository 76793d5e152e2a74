//! A running task, described for `python/helper/playbook.py` to rebuild for an action plugin.

use churten_actions::Task;
use churten_playbook::Keyword;
use churten_value::{Map, Value, map};

use super::subjects;

pub fn describe(task: &dyn Task) -> Map {
    let definition = &task.call().definition;
    let role = definition.role.as_ref().map(|scope| &scope.role);
    let role =
        role.map(|role| map! { "name" => &role.name, "path" => &role.path, "collection" => role.collection.clone() });
    map! {
        "keywords" => keywords(task), "role" => role, "path" => subjects::place(definition.span),
        "is_handler" => definition.is_handler, "search_path" => definition.search_path.folders().to_vec(),
    }
}

/// Under the names that ansible-core's `Task` has for them. One that is left out has its default there.
fn keywords(task: &dyn Task) -> Map {
    let (call, definition) = (task.call(), &task.call().definition);
    let rendered = |written: &Value| task.templar().template(written).ok().flatten();
    let tags: Vec<Value> = definition.keywords.tags.iter().filter_map(rendered).collect();
    let mut keywords = map! {
        "name" => definition.name.as_ref().and_then(rendered).unwrap_or("".into()),
        "action" => &call.name, "args" => call.args.clone(),
        "check_mode" => call.check_mode, "diff" => call.diff, "no_log" => call.no_log,
        "environment" => vec![Map::from_iter(call.environment.iter().cloned())],
        "async_val" => call.async_seconds.unwrap_or(0),
        "delegate_to" => call.delegate.clone(), "delegate_facts" => call.delegate_facts,
        "collections" => definition.collections.to_vec(),
        "tags" => tags.iter().flat_map(Value::as_items).collect::<Value>(),
        "vars" => definition.vars.iter().flat_map(Map::iter).collect::<Map>(),
        "when" => definition.keywords.when.clone(), "until" => definition.until.clone(),
        "changed_when" => definition.changed_when.clone(), "failed_when" => definition.failed_when.clone(),
        "loop" => definition.looping.as_ref().map(|looping| &looping.items),
        "loop_with" => definition.looping.as_ref().and_then(|looping| looping.lookup.as_ref()),
    };
    for &(keyword, name) in Keyword::ALL.iter() {
        let given = || definition.keywords.get(keyword).iter().find_map(rendered).filter(|value| !value.is_none());
        let value = (!keywords.contains_key(name)).then(given).flatten();
        keywords.extend(value.map(|value| (name, converted(keyword, value))));
    }
    for (name, written) in [("poll", &definition.poll), ("retries", &definition.retries), ("delay", &definition.delay)]
    {
        keywords.extend(written.as_ref().and_then(rendered).map(|value| (name, number(value))));
    }
    keywords
}

fn converted(keyword: Keyword, value: Value) -> Value {
    use Keyword::{AnyErrorsFatal, Become, IgnoreErrors, IgnoreUnreachable, Notify, Port, RunOnce, Throttle, Timeout};
    match keyword {
        AnyErrorsFatal | Become | IgnoreErrors | IgnoreUnreachable | RunOnce => value.to_switch().into(),
        Port | Throttle | Timeout => number(value),
        Notify => value.as_items().iter().collect(),
        _ => value,
    }
}

fn number(value: Value) -> Value {
    value.as_str().and_then(|text| text.trim().parse().ok()).map_or(value, Value::Int)
}
