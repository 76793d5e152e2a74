//! A task as reporters and `ansible_failed_task` see it.

use churten_events::{TaskInfo, TaskKind};
use churten_playbook::{Action, Keyword, RAW_PARAMS, Task, builtin_name};
use churten_source::Result;
use churten_template::Templar;
use churten_value::{Map, Text, Value, map};

use super::Outcome;
use crate::Project;
use crate::keyword::inherited;

/// `templar` has the variables of the first host that does the task.
pub(crate) fn describe(project: &Project, task: &Task, templar: &Templar) -> Result<TaskInfo> {
    let name = match task.name.as_ref().map(|name| templar.template_best_effort(name)).transpose() {
        Err(error) if error.is_unforeseen() => task.name.clone(),
        rendered => rendered?.flatten(),
    };
    let name = name.filter(|name| !name.is_none()).map(|name| name.to_text()).unwrap_or_default();
    let mut info = describe_as(project, task, name);
    if task.action_name.is_template() {
        let action = templar.template(&(&task.action_name).into()).ok().flatten();
        info.resolved_action = action.and_then(|action| resolve(project, task, action.as_str()?));
    }
    info.check_mode = inherited(templar, &task.keywords, Keyword::CheckMode).ok().flatten().unwrap_or(info.check_mode);
    Ok(info)
}

pub(crate) fn describe_as(project: &Project, task: &Task, name: Text) -> TaskInfo {
    project.note_task(task);
    let builtin = || Some(format!("ansible.builtin.{}", builtin_name(&task.action_name)).into());
    let (kind, args, resolved_action) = match &task.action {
        Action::Module(call) => (TaskKind::Module, call.args.clone(), resolve(project, task, &task.action_name)),
        Action::Meta(meta) => (TaskKind::Meta, map! { RAW_PARAMS => meta.name() }, builtin()),
        Action::IncludeTasks(call) | Action::IncludeRole(call) => (TaskKind::Include, call.args.clone(), builtin()),
    };
    let is_role_include = matches!(task.action, Action::IncludeRole(_));
    let no_log = task.keywords.get(Keyword::NoLog).first().filter(|value| !value.is_none());
    TaskInfo {
        id: task.id.0,
        kind,
        name: if is_role_include { task.title(Some(&name)).into() } else { name },
        role: task.role.as_ref().filter(|_| !is_role_include).map(|scope| (&scope.role.full_name).into()),
        action: task.action_name.clone(),
        resolved_action,
        args,
        tags: task.keywords.tags.iter().map(Value::to_text).collect(),
        is_handler: task.is_handler,
        has_loop: task.looping.is_some(),
        loop_lookup: task.looping.as_ref().and_then(|looping| looping.lookup.clone()),
        check_mode: project.options().check_mode,
        no_log: no_log.map_or(project.config().run.no_log, |value| value.to_switch() != Some(false)),
        span: task.span,
    }
}

fn resolve(project: &Project, task: &Task, name: &str) -> Option<Text> {
    Some(project.loader().find_action_quietly(name, &task.collections).ok()??.name().into())
}

/// The task's keywords by name. None of it is a template any more.
pub(crate) fn as_map(task: &Task, info: &TaskInfo, args: &Map) -> Map {
    let mut vars = Map::new();
    task.vars.iter().for_each(|layer| vars.update(layer));
    let register = task.register.iter().map(|register| (&register.name, register.expression.clone()));
    let mut keywords = map! {
        "name" => &info.name,
        "action" => &task.action_name,
        "_resolved_action" => info.resolved_action.clone(),
        "args" => args.clone(),
        "vars" => vars,
        "tags" => info.tags.clone(),
        "when" => task.keywords.when.clone(),
        "environment" => task.keywords.environment.clone(),
        "collections" => task.collections.to_vec(),
        "register" => (!task.register.is_empty()).then(|| register.collect::<Map>()),
        "loop" => task.looping.as_ref().map(|looping| &looping.items),
        "loop_with" => task.looping.as_ref().and_then(|looping| looping.lookup.clone()),
        "changed_when" => task.changed_when.clone(),
        "failed_when" => task.failed_when.clone(),
        "until" => task.until.clone(),
        "retries" => task.retries.clone(),
        "delay" => task.delay.clone(),
        "async" => task.async_limit.clone(),
        "poll" => task.poll.clone(),
    };
    keywords.extend(Keyword::ALL.map(|(keyword, name)| (name, task.keywords.get(keyword).first())));
    without_templates(&keywords)
}

impl Outcome {
    /// `ansible_failed_task`: the keywords that the task ran with, and the defaults of those that it does not set.
    pub fn failed_task(&self, project: &Project, task: &Task, info: &TaskInfo, templar: &Templar) -> Map {
        let (config, set) = (project.config(), churten_python::effective_keywords(task, templar));
        let mut loop_control = map! {
            "loop_var" => "item", "index_var" => Value::None, "label" => Value::None, "pause" => 0.0,
            "extended" => Value::None, "extended_allitems" => true,
        };
        set.get("loop_control").and_then(Value::as_map).iter().for_each(|given| loop_control.update(given));

        let mut keywords = as_map(task, info, &self.args);
        keywords.update(&map! {
            "become" => config.privilege.enabled, "become_method" => &config.privilege.method,
            "connection" => &config.connection.transport, "remote_user" => config.connection.remote_user.clone(),
            "check_mode" => info.check_mode, "diff" => config.run.diff, "no_log" => self.no_log,
            "ignore_errors" => false, "ignore_unreachable" => false, "any_errors_fatal" => config.run.any_errors_fatal,
            "throttle" => 0, "timeout" => config.run.task_timeout, "delay" => 5.0, "poll" => config.run.poll_interval,
            "async_val" => 0, "module_defaults" => Vec::<Value>::new(),
        });
        keywords.update(&set.with("loop_control", loop_control));
        keywords.insert("async", keywords.get("async_val").cloned());
        let used = self.parts().last().and_then(|part| part.connection.as_ref());
        if let Some(name) = used.map(Value::from).or_else(|| templar.variable("ansible_connection").ok()?) {
            let is_builtin = matches!(name.as_str(), Some("local" | "ssh"));
            keywords.insert("connection", if is_builtin { format!("ansible.builtin.{name}").into() } else { name });
        }
        keywords.extend(self.delegate.as_ref().map(|delegate| ("delegate_to", &delegate.name)));
        without_templates(&keywords)
    }
}

fn without_templates(keywords: &Map) -> Map {
    let untrusted = |value: &Value| value.map_text(&|text| text.clone().untrusted());
    keywords.iter().map(|(name, value)| (name, untrusted(value))).collect()
}
