//! `import_tasks` and `import_role`, and finding task files.

use std::path::{Path, PathBuf};

use churten_loader::{find_from, paths};
use churten_source::{Diagnostic, Result, notices};
use churten_value::{Map, Value};

use super::role::RoleCall;
use super::scope::Includer;
use super::{Builder, Scope};
use crate::{Action, Include, Step, Task, builtin_name};

impl Builder<'_> {
    pub(super) fn import_tasks(&mut self, task: &Task, mut scope: Scope) -> Result<Vec<Step>> {
        let (_, args) = self.static_args(task)?;
        match self.read_task_file(&args, &mut scope, true)? {
            (file, contents) if !contents.is_truthy() => {
                notices::warn(Diagnostic::warning(format!("{} has no tasks, so nothing is imported", file.display())));
                Ok(Vec::new())
            }
            (_, Value::List(entries)) => self.steps(&entries, &scope),
            (_, other) => {
                Err(Diagnostic::parse_error("a file of tasks holds a list, and this one does not").at(other.span()))
            }
        }
    }

    pub(super) fn import_role(&mut self, task: &Task, scope: Scope) -> Result<Vec<Step>> {
        let (include, args) = self.static_args(task)?;
        self.call_role(&RoleCall { task, args: &args, vars: include.own_vars.clone(), is_static: true }, scope)
    }

    fn static_args<'t>(&self, task: &'t Task) -> Result<(&'t Include, Map)> {
        let action = builtin_name(&task.action_name);
        match &task.action {
            Action::IncludeTasks(include) | Action::IncludeRole(include) if task.looping.is_none() => {
                let args = self.render(&include.args.clone().into(), Some(task))?;
                Ok((include, args.as_map().cloned().unwrap_or_default()))
            }
            _ => Err(Diagnostic::parse_error(format!(
                "You cannot use loops on '{action}' statements. You should use '{}' instead.",
                action.replace("import", "include")
            ))),
        }
    }

    /// Reads the file that `args` names, and makes `scope` the one for its tasks.
    pub(super) fn read_task_file(&self, args: &Map, scope: &mut Scope, is_static: bool) -> Result<(PathBuf, Value)> {
        let name = match args.get("file") {
            Some(Value::Str(name)) if !name.is_empty() => name,
            Some(other) if other.is_truthy() => {
                return Err(Diagnostic::error(format!(
                    "a task file's name must be a string, not {}",
                    other.describe()
                )));
            }
            _ => return Err(Diagnostic::error("No file specified for the include")),
        };
        let file = locate(name.trim(), scope, is_static, self.play.playbook_dir());
        let contents = self.parser.loader.load_code(&file).map_err(|error| error.at(name.span()))?;
        scope.add_includer(Includer::File(paths::parent(&name.to_path()).to_owned()));
        Ok((file, contents))
    }
}

/// A name is tried from the directory of each file that leads here, the nearest first, and then from the role or the
/// playbook. In a role, a dynamic include prefers the role's own directory.
fn locate(name: &str, scope: &Scope, is_static: bool, playbook_dir: &Path) -> PathBuf {
    let section = Path::new(if scope.is_handler { "handlers" } else { "tasks" });
    let role = scope.role.as_ref().map(|scope| &scope.role.path);
    let plain = match role {
        Some(role) => find_from(role, section, name, true, playbook_dir),
        None => paths::resolve(name, playbook_dir),
    };
    if role.is_some() && !is_static && plain.exists() {
        return plain;
    }
    let mut below = PathBuf::new();
    for includer in scope.includers.iter().rev() {
        below = match includer {
            Includer::Role(_) if is_static => break,
            Includer::File(directory) | Includer::Role(directory) => directory.join(below),
        };
        let found = match role {
            Some(role) => find_from(&role.join(section).join(&below), section, name, !is_static, playbook_dir),
            None => find_from(playbook_dir, &below, name, false, playbook_dir),
        };
        if found.exists() {
            return found;
        }
    }
    plain
}
