//! One task, with all that it inherits.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use churten_loader::SearchPath;
use churten_source::Span;
use churten_value::{Map, Text, Value};

use crate::parse::Scope;
use crate::{Keywords, RoleScope};

/// The argument that holds what is left of a `k=v` string: a command, a file name, or a template of all arguments.
pub const RAW_PARAMS: &str = "_raw_params";

/// Unique in the process. A file that is included twice gives new tasks each time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskId(pub u64);

#[derive(Clone, Debug)]
pub struct Task {
    pub id: TaskId,
    pub span: Option<Span>,
    pub name: Option<Value>,
    /// The action's name as written. A module's may be a template.
    pub action_name: Text,
    pub action: Action,
    pub is_handler: bool,
    /// A `meta` task that nobody wrote, and that output leaves out.
    pub is_implicit: bool,

    /// Its own and the inherited ones.
    pub keywords: Arc<Keywords>,
    /// The `vars` of the imports, includes and blocks around it, then its own. Later ones win.
    pub vars: Arc<[Map]>,
    /// The `vars` and loop variables of the dynamic includes around it, which rank just below extra vars.
    pub include_params: Arc<[Map]>,
    pub role: Option<Arc<RoleScope>>,
    pub search_path: SearchPath,
    /// Where its short names are looked for; empty for the project's own plugins and the builtins.
    pub collections: Arc<[String]>,

    pub looping: Option<Loop>,
    pub loop_control: LoopControl,
    pub register: Vec<Register>,
    pub changed_when: Vec<Value>,
    pub failed_when: Vec<Value>,
    pub until: Vec<Value>,
    pub retries: Option<Value>,
    pub delay: Option<Value>,
    /// The `async` keyword.
    pub async_limit: Option<Value>,
    pub poll: Option<Value>,
    /// A handler's topics; in a role, each also with the role's name in front.
    pub listen: Vec<Text>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Module(ModuleCall),
    Meta(Meta),
    IncludeTasks(Include),
    IncludeRole(Include),
}

/// From lowest to highest, a call's arguments are: `module_defaults`, `args_template`, [`RAW_PARAMS`] if the action
/// takes no free form and it is [all template](Self::is_all_template), and `args`.
#[derive(Clone, Debug, Default)]
pub struct ModuleCall {
    pub args: Map,
    /// The `args` keyword, if it is a template.
    pub args_template: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meta {
    ClearFacts,
    ClearHostErrors,
    EndBatch,
    EndHost,
    EndPlay,
    EndRole,
    FlushHandlers,
    Noop,
    RefreshInventory,
    ResetConnection,
    /// Follows the last task of a role.
    RoleComplete,
}

/// Template `args` for a host, and hand the result to [`Parser::include`](crate::Parser::include).
#[derive(Clone, Debug)]
pub struct Include {
    /// `file`; or `name`, `tasks_from` and the other options of a role.
    pub args: Map,
    pub(crate) apply: Option<Map>,
    /// What is in force around the task, whose own keywords do not pass to what it includes.
    pub(crate) outer: Scope,
    pub own_vars: Map,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub items: Value,
    /// The `items` of `with_items`; `None` for `loop`.
    pub lookup: Option<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct LoopControl {
    pub loop_var: Option<Value>,
    pub index_var: Option<Value>,
    pub label: Option<Value>,
    pub pause: Option<Value>,
    pub extended: Option<Value>,
    pub extended_allitems: Option<Value>,
    pub break_when: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Register {
    pub name: Text,
    /// What to store, if not the whole result.
    pub expression: Option<Value>,
}

impl Task {
    /// A task with nothing of its own but an action.
    pub(crate) fn new(action_name: Text, action: Action, scope: &Scope, search_path: SearchPath) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self {
            id: TaskId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            span: None,
            name: None,
            action_name,
            action,
            is_handler: scope.is_handler,
            is_implicit: false,
            keywords: scope.keywords.clone(),
            vars: scope.vars.clone(),
            include_params: scope.include_params.clone(),
            role: scope.role.clone(),
            search_path,
            collections: scope.collections.clone(),
            looping: None,
            loop_control: LoopControl::default(),
            register: Vec::new(),
            changed_when: Vec::new(),
            failed_when: Vec::new(),
            until: Vec::new(),
            retries: None,
            delay: None,
            async_limit: None,
            poll: None,
            listen: Vec::new(),
        }
    }

    /// What the task's banner shows, given its `name` after templating.
    pub fn title(&self, name: Option<&str>) -> String {
        let name = name.filter(|name| !name.is_empty());
        match (&self.action, &self.role, name) {
            (Action::IncludeRole(_), _, Some(name)) => name.to_owned(),
            (Action::IncludeRole(include), _, None) => {
                format!("{} : {}", self.action_name, include.args.get("name").unwrap_or(&Value::None))
            }
            (_, Some(scope), _) => format!("{} : {}", scope.role.full_name, name.unwrap_or(&self.action_name)),
            (_, None, _) => name.unwrap_or(&self.action_name).to_owned(),
        }
    }

    /// What a notification may call this handler, given its `name` after templating. Topics are in `listen`.
    pub fn handler_names(&self, name: &Text) -> Vec<Text> {
        let roles = self.role.iter().flat_map(|scope| [&scope.role.name, &scope.role.full_name]);
        let qualified = roles.map(|role| Text::from(format!("{role} : {name}")));
        qualified.chain([name.clone()]).collect()
    }

    /// A notification without the role that may stand in front of the handler's name.
    pub fn bare_handler_name(notification: &str) -> &str {
        notification.split_once(" : ").map_or(notification, |(_, bare)| bare)
    }
}

impl ModuleCall {
    /// Whether `text` may be one template from end to end, and so give a map.
    pub fn is_all_template(text: &str) -> bool {
        text.starts_with("#jinja2:")
            || (["{{", "{%", "{#"].iter().any(|open| text.starts_with(open))
                && ["}}", "%}", "#}"].iter().any(|close| text.ends_with(close)))
    }

    /// Whether the builtin action of this short name reads [`RAW_PARAMS`] itself.
    pub fn takes_raw_params(builtin: &str) -> bool {
        matches!(
            builtin,
            "command" | "shell" | "raw" | "script" | "include_vars" | "add_host" | "group_by" | "set_fact"
        )
    }
}

impl Meta {
    pub(crate) const ALL: [(Self, &'static str); 11] = [
        (Self::ClearFacts, "clear_facts"),
        (Self::ClearHostErrors, "clear_host_errors"),
        (Self::EndBatch, "end_batch"),
        (Self::EndHost, "end_host"),
        (Self::EndPlay, "end_play"),
        (Self::EndRole, "end_role"),
        (Self::FlushHandlers, "flush_handlers"),
        (Self::Noop, "noop"),
        (Self::RefreshInventory, "refresh_inventory"),
        (Self::ResetConnection, "reset_connection"),
        (Self::RoleComplete, "role_complete"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// `name` without a leading `ansible.builtin.` or `ansible.legacy.`.
pub fn builtin_name(name: &str) -> &str {
    name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("ansible.legacy.")).unwrap_or(name)
}
