//! The tasks and handlers that one use of a role adds to a play.

use std::sync::Arc;

use churten_loader::RoleDirectory;
use churten_source::Result;
use churten_value::{Map, Value, map};

use super::role_files::RoleFiles;
use super::{Builder, HandlerList, Scope};
use crate::{Action, Keywords, Meta, ModuleCall, Role, RoleScope, Step, Task};

#[derive(Default)]
pub(super) struct Expanded {
    pub steps: Vec<Step>,
    pub handlers: Vec<HandlerList>,
}

impl Builder<'_> {
    /// `caller` is the scope of the import or include; a role in `roles` has none.
    pub(super) fn expand_role(&mut self, role: &Arc<Role>, caller: Option<&Scope>, validate: bool) -> Result<Expanded> {
        let mut expanded = Expanded::default();
        let outer_role = caller.and_then(|scope| scope.role.as_deref());
        self.expand_into(&mut expanded, RoleScope::new(role, outer_role), caller, validate)?;
        Ok(expanded)
    }

    fn expand_into(
        &mut self,
        out: &mut Expanded,
        own: RoleScope,
        caller: Option<&Scope>,
        validate: bool,
    ) -> Result<()> {
        let role = own.role.clone();
        for dependency in &role.dependencies {
            self.expand_into(out, RoleScope::new(dependency, Some(&own)), caller, true)?;
        }
        let scope = self.role_scope(own, caller);
        let directory =
            RoleDirectory { name: role.name.clone(), collection: role.collection.clone(), path: role.path.clone() };
        let files = RoleFiles { parser: self.parser, directory: &directory };
        let tasks = files.tasks("tasks", role.entry.tasks.as_ref())?;
        let handlers = files.tasks("handlers", role.entry.handlers.as_ref())?;

        out.steps.extend(self.argument_check(&role, &scope).filter(|_| validate).map(Step::from));
        out.steps.extend(self.steps(&tasks, &scope)?);
        out.steps.push(self.play.implicit_task(Meta::RoleComplete, &scope).into());
        out.handlers.push(HandlerList { entries: handlers, scope });
        Ok(())
    }

    /// As in Ansible, what is in force at an import or include outranks the keywords of the role's dependencies.
    fn role_scope(&self, own: RoleScope, caller: Option<&Scope>) -> Scope {
        let of_play = (*self.play.scope.keywords).clone();
        let of_roles = own.chain.iter().fold(of_play, |outer, role| role.keywords.within(&outer));
        Scope {
            keywords: Arc::new(caller.map_or_else(|| of_roles.clone(), |caller| caller.keywords.within(&of_roles))),
            collections: own.role.collections.clone(),
            role: Some(Arc::new(own)),
            ..caller.unwrap_or(&self.play.scope).clone()
        }
    }

    /// The task that holds a role's arguments against the spec of its entry point, if that has one.
    fn argument_check(&self, role: &Role, scope: &Scope) -> Option<Task> {
        let entry = role.entry.tasks.as_deref().unwrap_or("main");
        let spec = role.argument_specs.get(entry).filter(|spec| spec.is_truthy())?;
        let summary = spec.get("short_description").map(|summary| format!(" - {summary}")).unwrap_or_default();
        let context =
            map! { "type" => "role", "name" => &role.name, "argument_spec_name" => entry, "path" => &role.path };
        let args = map! {
            "argument_spec" => spec.get("options").cloned().unwrap_or_else(|| Map::new().into()),
            "provided_arguments" => role.params.clone(),
            "validate_args_context" => context,
        };
        let mut own = Keywords::default();
        own.tags.push("always".into());
        let call = Action::Module(ModuleCall { args, args_template: None });
        let action = "ansible.builtin.validate_argument_spec".into();
        Some(Task {
            span: role.span,
            name: Some(Value::from(format!("Validating arguments against arg spec '{entry}'{summary}"))),
            ..Task::new(action, call, &scope.with_keywords(&own), self.search_path(scope, self.play.span))
        })
    }
}
