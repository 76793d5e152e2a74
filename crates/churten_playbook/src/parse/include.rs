//! `include_tasks` and `include_role`: their options, and loading them during a run.

use std::path::PathBuf;
use std::sync::Arc;

use churten_source::{Diagnostic, Result};
use churten_value::{Map, Value, map};

use super::action::Written;
use super::role::RoleCall;
use super::steps::BLOCK;
use super::{Builder, Parser, Scope, fields};
use crate::{Action, HandlerGroup, Include, Play, RAW_PARAMS, Role, Step, Task, builtin_name};

const FILE_OPTIONS: &[&str] = &["file", "apply"];
#[rustfmt::skip]
const ROLE_OPTIONS: &[&str] = &[
    "name", "tasks_from", "vars_from", "defaults_from", "handlers_from", "apply", "public", "allow_duplicates",
    "rolespec_validate", "rescuable",
];

/// What a dynamic include brings into a play.
#[derive(Clone, Debug)]
pub struct Included {
    /// The file that `include_tasks` read.
    pub file: Option<PathBuf>,
    /// Not yet filtered by tags.
    pub steps: Vec<Step>,
    /// To be added after the play's handlers.
    pub handlers: Vec<HandlerGroup>,
    /// To be added after the play's roles: those that the included tasks import, then the included role.
    pub roles: Vec<Arc<Role>>,
}

/// The action of an include or import. Its own `scope` gains the parameters that it passes on.
pub(super) fn parse(node: &Map, written: &Written, outer: &Scope, scope: &mut Scope) -> Result<Action> {
    let action = builtin_name(&written.name);
    let (is_role, is_dynamic) = (action.ends_with("_role"), action.starts_with("include_"));
    if is_role && outer.is_handler {
        // Upstream's `handlers` target matches on these words.
        return Err(Diagnostic::parse_error(format!("Using '{}' as a handler is not supported.", written.name)));
    }
    let mut args = options(written, is_role, is_dynamic)?;
    let apply = match args.remove("apply") {
        None => None,
        Some(Value::Map(apply)) => Some(apply),
        Some(other) => {
            let message = format!("`apply` takes a dictionary of keywords, not {}", other.type_name());
            return Err(Diagnostic::parse_error(message).at(other.span()));
        }
    };
    let own_vars = fields::vars(node)?;
    if is_dynamic {
        scope.add_include_params(&own_vars);
    }
    if is_role {
        scope.add_include_params(&params_of_caller(outer));
    }
    let include = Include { args, apply, outer: outer.clone(), own_vars };
    Ok(if is_role { Action::IncludeRole(include) } else { Action::IncludeTasks(include) })
}

/// The arguments, with the target under one key whichever way it is written.
fn options(written: &Written, is_role: bool, is_dynamic: bool) -> Result<Map> {
    let action = &written.name;
    let (known, alias) = if is_role { (ROLE_OPTIONS, "role") } else { (FILE_OPTIONS, RAW_PARAMS) };
    let mut args = written.call.args.clone();
    if let Some(target) = args.remove(alias).filter(|_| !(is_role && args.contains_key("name"))) {
        args.insert(known[0], target);
    }
    if is_role && fields::given(&args, "name").is_none() {
        let error = Diagnostic::parse_error(format!("{action} needs the role's `name`"));
        return Err(match args.names().find(|key| !known.contains(key)) {
            Some(stray) => error.at(args.key_span(stray)).suggest(stray, known.iter().chain([&alias])),
            None => error,
        });
    }
    let is_invalid =
        |key: &&str| !known.contains(key) || (!is_dynamic && ["apply", "rescuable"].contains(key) && args.is_true(key));
    let invalid: Vec<&str> =
        args.names().filter(is_invalid).chain(written.call.args_template.as_ref().map(|_| "args")).collect();
    if let Some(first) = invalid.first() {
        let error = Diagnostic::parse_error(format!("Invalid options for {action}: {}", invalid.join(",")));
        return Err(error.at(args.key_span(first)).suggest(first, known.iter().filter(|other| *other != first)));
    }
    if !is_role && !args.is_true("file") {
        return Err(Diagnostic::parse_error(format!("No file specified for {action}")));
    }
    let is_odd = |key: &&str| key.ends_with("_from") && args.get_str(key).is_none();
    if let Some((key, value)) = args.names().find(is_odd).and_then(|key| Some((key, args.get(key)?))) {
        // Upstream's `include_import` target matches on these words.
        let message = format!("Expected a string for {key} but got {} instead", value.type_name());
        return Err(Diagnostic::parse_error(message).at(args.span_of(key)));
    }
    Ok(args)
}

/// What a role hands to one that it includes or imports.
fn params_of_caller(scope: &Scope) -> Map {
    let Some(caller) = &scope.role else { return Map::new() };
    let with_earlier = |key: &str, first: Value| -> Value {
        let earlier = scope.include_params.iter().rev().find_map(|params| params.get(key));
        [first].iter().chain(earlier.into_iter().flat_map(Value::as_items)).collect()
    };
    let (names, paths) = ("ansible_parent_role_names", "ansible_parent_role_paths");
    let mut params = caller.role.params.clone();
    params.update(&map! {
        names => with_earlier(names, (&caller.role.full_name).into()),
        paths => with_earlier(paths, (&caller.role.path).into()),
    });
    params
}

impl Parser<'_> {
    /// Loads what an include `task` of `play` names. `roles` are the play's so far, `args` are the include's after
    /// templating, and `loop_vars` are `item` and its companions. An error of category `Parse` ends the run; any other
    /// fails the task on the hosts that asked.
    pub fn include(
        &self,
        task: &Task,
        play: &Play,
        roles: &[Arc<Role>],
        args: &Map,
        loop_vars: &Map,
    ) -> Result<Included> {
        let (Action::IncludeTasks(include) | Action::IncludeRole(include)) = &task.action else {
            return Err(Diagnostic::error(format!("'{}' includes nothing", task.action_name)).at(task.span));
        };
        let mut builder = Builder::new(*self, play, roles.to_vec());
        let loaded = builder.include(task, include, args, loop_vars);
        let (file, steps) = loaded.map_err(|error| error.at(task.span))?;
        let lists = std::mem::take(&mut builder.imported_handlers);
        let handlers = builder.handlers(&lists).map_err(|error| error.at(task.span))?;
        Ok(Included { file, steps, handlers, roles: builder.roles.split_off(roles.len()) })
    }
}

impl Builder<'_> {
    fn include(
        &mut self,
        task: &Task,
        include: &Include,
        args: &Map,
        loop_vars: &Map,
    ) -> Result<(Option<PathBuf>, Vec<Step>)> {
        let mut vars = include.own_vars.clone();
        vars.update(loop_vars);
        let mut scope =
            Scope { include_params: task.include_params.clone(), vars: task.vars.clone(), ..include.outer.clone() };
        scope.add_vars(loop_vars);
        scope.add_include_params(loop_vars);
        if let Some(apply) = &include.apply {
            BLOCK.check(apply)?;
            scope = scope.enter(apply, self.parser.loader)?;
        }
        if matches!(task.action, Action::IncludeRole(_)) {
            let call = RoleCall { task, args, vars, is_static: false };
            return Ok((None, self.call_role(&call, scope)?));
        }
        let (file, contents) = self.read_task_file(args, &mut scope, false)?;
        let steps = match contents {
            Value::None => Vec::new(),
            Value::List(entries) => self.steps(&entries, &scope)?,
            other => {
                return Err(Diagnostic::error("a file of tasks holds a list, and this one does not").at(other.span()));
            }
        };
        Ok((Some(file), steps))
    }
}
