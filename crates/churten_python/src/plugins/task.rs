//! Plays and tasks with their keywords, described for `python/helper/playbook.py` to rebuild.
//!
//! Keywords go by the names that ansible-core's classes have for them. One that is left out has its default there.

use std::sync::Arc;

use churten_loader::ResolvedAction;
use churten_playbook::{Action, Keyword, Keywords, Play, RAW_PARAMS, Role, Task};
use churten_source::Span;
use churten_template::Templar;
use churten_value::{Map, Text, Value, map};

/// Plugins take ids for UUIDs.
fn uuid(family: u8, id: u64) -> String {
    format!("{:08x}-0000-4000-80{family:02x}-{id:012x}", std::process::id())
}

pub fn task_uuid(task: &Task) -> String {
    uuid(1, task.id.0)
}

pub fn place(span: Option<Span>) -> Value {
    let describe = |span: Span| {
        let position = span.position();
        vec![Value::from(Text::from(span.path())), position.line.into(), position.column.into()]
    };
    span.map(describe).into()
}

pub fn describe_play(play: &Play, number: usize) -> Map {
    let mut keywords = inherited(&play.keywords);
    keywords.update(&map! {
        "name" => play.title(), "hosts" => play.hosts.as_items().to_vec(), "vars" => play.vars.clone(),
        "vars_files" => play.vars_files.clone(), "collections" => play.collections.to_vec(),
    });
    let own = [
        ("gather_facts", &play.gather_facts),
        ("gather_subset", &play.gather_subset),
        ("gather_timeout", &play.gather_timeout),
        ("fact_path", &play.fact_path),
        ("force_handlers", &play.force_handlers),
        ("max_fail_percentage", &play.max_fail_percentage),
        ("strategy", &play.strategy),
        ("order", &play.order),
    ];
    keywords.extend(own.into_iter().filter_map(|(name, value)| Some((name, value.clone()?))));
    keywords.extend(play.serial.as_ref().map(|sizes| ("serial", sizes.as_items().to_vec())));
    map! {
        "number" => number, "id" => uuid(0, number as u64), "place" => place(play.span), "keywords" => keywords,
        "base" => Text::from(play.playbook_dir()),
    }
}

/// A task as it is written, with what it inherits.
pub fn describe_task(task: &Task, play: Option<usize>) -> Map {
    let (kind, args) = match &task.action {
        Action::Module(call) => ("Task", call.args.clone()),
        Action::Meta(meta) => ("Task", map! { RAW_PARAMS => meta.name() }),
        Action::IncludeTasks(include) => ("TaskInclude", include.args.clone()),
        Action::IncludeRole(include) => ("IncludeRole", include.args.clone()),
    };
    let defaults = task.keywords.module_defaults.iter().map(|entry| (&*entry.key, &entry.args));
    let mut keywords = inherited(&task.keywords);
    keywords.update(&map! {
        "action" => &task.action_name, "args" => args, "collections" => task.collections.to_vec(),
        "when" => task.keywords.when.clone(), "until" => task.until.clone(),
        "changed_when" => task.changed_when.clone(), "failed_when" => task.failed_when.clone(),
        "loop" => task.looping.as_ref().map(|looping| &looping.items),
        "loop_with" => task.looping.as_ref().and_then(|looping| looping.lookup.as_ref()),
        "loop_control" => loop_control(task),
        "module_defaults" => defaults.map(|entry| Map::from_iter([entry])).collect::<Value>(),
    });
    keywords.extend(task.is_handler.then(|| ("listen", task.listen.clone())));
    keywords.extend(scalars(task).map(|(name, written)| (name, converted(name, written[0].clone()))));
    let templated = scalars(task).filter(|(_, written)| !written[0].is_plain()).map(|(name, _)| name);
    let roles = task.role.iter().flat_map(|scope| &scope.chain).map(describe_role);
    let register = task.register.iter().map(|register| (&register.name, register.expression.clone()));
    map! {
        "number" => task.id.0, "id" => task_uuid(task), "play" => play, "place" => place(task.span),
        "kind" => if task.is_handler { "Handler" } else { kind }, "is_implicit" => task.is_implicit,
        "keywords" => keywords, "templated" => templated.collect::<Value>(), "register" => register.collect::<Map>(),
        "roles" => roles.collect::<Value>(), "search_path" => task.search_path.directories().to_vec(),
        "all_vars" => task.vars.iter().flat_map(Map::iter).collect::<Map>(),
        "include_params" => task.include_params.iter().flat_map(Map::iter).collect::<Map>(),
        "action_groups" => action_groups(task),
    }
}

/// What an action plugin's task has that differs from how it is written.
pub fn running(task: &dyn churten_actions::Task, resolved: Option<&ResolvedAction>) -> Map {
    let (call, definition) = (task.call(), &task.call().definition);
    let render = |written: &Value| task.templar().template(written).ok().flatten();
    let tags: Vec<Value> = definition.keywords.tags.iter().filter_map(render).collect();
    let mut keywords = map! {
        "name" => definition.name.as_ref().and_then(render).unwrap_or("".into()),
        "action" => &call.name, "args" => call.args.clone(),
        "check_mode" => call.check_mode, "diff" => call.diff, "no_log" => call.no_log,
        "environment" => vec![Map::from_iter(call.environment.iter().cloned())],
        "async_val" => call.async_seconds.unwrap_or(0),
        "delegate_to" => call.delegate.clone(), "delegate_facts" => call.delegate_facts,
        "tags" => tags.iter().flat_map(Value::as_items).collect::<Value>(),
    };
    keywords.update(&rendered(definition, task.templar(), &keywords));
    map! { "number" => definition.id.0, "keywords" => keywords, "resolved_action" => resolved.map(ResolvedAction::name) }
}

/// The keywords of one value that a task sets or inherits, rendered and in their types, and its `loop_control`.
pub fn effective_keywords(task: &Task, templar: &Templar) -> Map {
    let plain = scalars(task).filter(|(_, written)| written[0].is_plain());
    let mut keywords: Map = plain.map(|(name, written)| (name, converted(name, written[0].clone()))).collect();
    keywords.update(&rendered(task, templar, &Map::new()));
    keywords.with("loop_control", loop_control(task))
}

/// The task's keywords that are templates, but for those among `known`. One that cannot be rendered stays as it is.
pub fn rendered(task: &Task, templar: &Templar, known: &Map) -> Map {
    let render = |written: &Value| templar.template(written).unwrap_or_else(|_| Some(written.clone()));
    let due = scalars(task).filter(|(name, written)| !written[0].is_plain() && !known.contains_key(name));
    due.filter_map(|(name, written)| Some((name, converted(name, written.iter().find_map(render)?)))).collect()
}

/// The keywords of one value that a task has, each with its values from the innermost level outwards.
fn scalars(task: &Task) -> impl Iterator<Item = (&'static str, &[Value])> {
    let own =
        [("async_val", &task.async_limit), ("poll", &task.poll), ("retries", &task.retries), ("delay", &task.delay)];
    let inherited = Keyword::ALL.map(|(keyword, name)| (name, task.keywords.get(keyword)));
    let all = inherited.into_iter().chain(own.map(|(name, value)| (name, value.as_slice())));
    all.filter(|(_, written)| written.first().is_some_and(|value| !value.is_none()))
}

fn inherited(keywords: &Keywords) -> Map {
    let written = |(keyword, name): (Keyword, &'static str)| {
        let value = keywords.get(keyword).first().filter(|value| !value.is_none())?;
        Some((name, converted(name, value.clone())))
    };
    let scalars: Map = Keyword::ALL.into_iter().filter_map(written).collect();
    scalars.with("tags", keywords.tags.clone()).with("environment", keywords.environment.clone())
}

/// A keyword's value in the type that Ansible gives it. A template, or what is not of that type, stays as it is.
fn converted(name: &str, value: Value) -> Value {
    match name {
        "any_errors_fatal" | "become" | "check_mode" | "delegate_facts" | "diff" | "ignore_errors"
        | "ignore_unreachable" | "no_log" | "run_once" => value.to_switch().map_or(value, Value::from),
        "port" | "throttle" | "timeout" | "async_val" | "poll" | "retries" | "delay" => {
            value.as_str().and_then(|text| text.trim().parse().ok()).map_or(value, Value::Int)
        }
        "notify" => value.as_items().iter().collect(),
        _ => value,
    }
}

fn loop_control(task: &Task) -> Map {
    let control = &task.loop_control;
    let options = [
        ("loop_var", &control.loop_var),
        ("index_var", &control.index_var),
        ("label", &control.label),
        ("pause", &control.pause),
        ("extended", &control.extended),
        ("extended_allitems", &control.extended_allitems),
    ];
    let given: Map = options.into_iter().filter_map(|(name, value)| Some((name, value.clone()?))).collect();
    given.with("break_when", control.break_when.clone())
}

/// The groups in `module_defaults` that each action is in.
fn action_groups(task: &Task) -> Map {
    let mut groups = Map::new();
    for entry in &task.keywords.module_defaults {
        let group = Value::from(entry.key.trim_start_matches("group/"));
        for action in entry.members.iter().flat_map(|members| members.iter()) {
            let earlier = groups.get(action).map_or(&[][..], Value::as_items);
            let all: Value = earlier.iter().chain([&group]).collect();
            groups.insert(action, all);
        }
    }
    groups
}

fn describe_role(role: &Arc<Role>) -> Map {
    map! {
        "name" => &role.name, "path" => &role.path, "collection" => role.collection.clone(),
        "params" => role.params.clone(), "vars" => role.call_vars.clone(),
        // It is the variable `role_uuid` too.
        "id" => format!("00000000-0000-4000-8000-{:012x}", Arc::as_ptr(role).addr() >> 4),
    }
}
