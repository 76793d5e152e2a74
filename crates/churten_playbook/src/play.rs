//! Playbooks and plays.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_loader::SearchPath;
use churten_source::Span;
use churten_value::{Map, Text, Value};

use crate::parse::Scope;
use crate::{Action, Block, HandlerGroup, Keyword, Keywords, Meta, ModuleCall, Role, Step, Task};

#[derive(Clone, Debug)]
pub struct Playbook {
    pub path: PathBuf,
    /// Its own plays and those that it imports, in order.
    pub plays: Vec<Arc<Play>>,
}

#[derive(Clone, Debug)]
pub struct Play {
    pub span: Option<Span>,
    pub name: Option<Value>,
    /// A pattern, a list of them, or a template of either.
    pub hosts: Value,
    pub keywords: Arc<Keywords>,
    /// Its `vars`, overridden by those of the `import_playbook` lines that lead to it.
    pub vars: Map,
    /// Each is a file's name, or a list of names of which the first that exists is read.
    pub vars_files: Vec<Value>,
    pub vars_prompt: Vec<VarsPrompt>,
    pub search_path: SearchPath,
    pub collections: Arc<[String]>,

    pub gather_facts: Option<Value>,
    pub gather_subset: Option<Value>,
    pub gather_timeout: Option<Value>,
    pub fact_path: Option<Value>,
    /// Once templated, this goes to [`Parser::argument_check`](crate::Parser::argument_check).
    pub validate_argspec: Option<Value>,
    pub force_handlers: Option<Value>,
    pub max_fail_percentage: Option<Value>,
    pub serial: Option<Value>,
    pub strategy: Option<Value>,
    pub order: Option<Value>,

    /// Those of `roles`, then the imported ones. Dependencies are not listed.
    pub roles: Vec<Arc<Role>>,
    pub pre_tasks: Vec<Step>,
    /// The tasks of `roles`, then `tasks`.
    pub tasks: Vec<Step>,
    pub post_tasks: Vec<Step>,
    /// In the order they run: those of `roles`, the play's own, those of imported roles.
    pub handlers: Vec<HandlerGroup>,

    /// What its tasks start from, which includes the conditions of `import_playbook`.
    pub(crate) scope: Scope,
}

/// One question of `vars_prompt`. Any of its values may be a template.
#[derive(Clone, Debug)]
pub struct VarsPrompt {
    pub name: Value,
    pub prompt: Option<Value>,
    pub default: Option<Value>,
    pub private: Option<Value>,
    pub confirm: Option<Value>,
    pub encrypt: Option<Value>,
    pub salt: Option<Value>,
    pub salt_size: Option<Value>,
    pub is_unsafe: Option<Value>,
}

impl Play {
    /// The directory of the playbook that holds the play.
    pub fn playbook_dir(&self) -> &Path {
        self.search_path.playbook_dir()
    }

    /// Its name as written, or else its hosts.
    pub fn title(&self) -> Text {
        match (self.name.as_ref().filter(|name| name.is_truthy()), &self.hosts) {
            (Some(name), _) => name.to_text(),
            (None, Value::List(patterns)) => {
                let joined = patterns.iter().map(Value::to_string).collect::<Vec<_>>().join(",");
                Text::from(joined).trusted_if(patterns.iter().all(|one| one.as_text().is_some_and(Text::is_trusted)))
            }
            (None, pattern) => pattern.to_text(),
        }
    }

    /// The three sections, each followed by a flush of handlers, which with `force_handlers` survives a failure.
    pub fn steps(&self, force_handlers: bool) -> Vec<Step> {
        let mut steps = Vec::new();
        for section in [&self.pre_tasks, &self.tasks, &self.post_tasks] {
            let flush = Step::from(self.flush_task());
            if force_handlers && !section.is_empty() {
                Block { block: section.clone(), rescue: Vec::new(), always: vec![flush] }.append_to(&mut steps);
            } else {
                steps.extend(section.iter().cloned().chain([flush]));
            }
        }
        steps
    }

    /// The task that gathers facts before all others, if the play's settings want that. Tags apply to it.
    pub fn gather_task(&self) -> Task {
        let options = [
            ("gather_subset", &self.gather_subset),
            ("gather_timeout", &self.gather_timeout),
            ("fact_path", &self.fact_path),
        ];
        let args = options.into_iter().filter_map(|(name, value)| Some((name, value.clone()?))).collect();
        self.opening_task("Gathering Facts", "gather_facts", args)
    }

    /// A task that runs on every host before the play's own.
    pub(crate) fn opening_task(&self, name: &str, action: &str, args: Map) -> Task {
        let mut own = Keywords::default();
        own.set(Keyword::RunOnce, false.into());
        own.tags.extend(self.keywords.tags.is_empty().then(|| "always".into()));
        let call = Action::Module(ModuleCall { args, args_template: None });
        let task = Task::new(action.into(), call, &self.scope.with_keywords(&own), self.search_path.clone());
        Task { span: self.span, name: Some(name.into()), ..task }
    }

    fn flush_task(&self) -> Task {
        let scope = Scope { keywords: self.keywords.clone(), ..self.scope.clone() };
        self.implicit_task(Meta::FlushHandlers, &scope)
    }

    pub(crate) fn implicit_task(&self, meta: Meta, scope: &Scope) -> Task {
        let mut own = Keywords::default();
        own.tags.push("always".into());
        if meta == Meta::RoleComplete {
            own.set(Keyword::RunOnce, false.into());
        }
        let task = Task::new("meta".into(), Action::Meta(meta), &scope.with_keywords(&own), self.search_path.clone());
        Task { span: self.span, is_implicit: true, ..task }
    }
}
