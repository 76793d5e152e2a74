//! A use of a role: its line, its variables and its dependencies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_config::base::Variables;
use churten_config::{Origin, Overrides};
use churten_loader::{RoleDirectory, paths};
use churten_source::{Category, Diagnostic, Result, Span};
use churten_value::{Map, Text, Value};

use super::fields::{self, BELOW_PLAY, EVERYWHERE, Keys};
use super::role_files::RoleFiles;
use super::scope::{Includer, ending_in_core};
use super::{Builder, Scope};
use crate::role::{Entry, Identity, digest};
use crate::{Keywords, Role, RoleKey, Step, Task};

pub(super) const ROLE_LINE: Keys = Keys { owner: "Role", groups: &[EVERYWHERE, BELOW_PLAY, &["role"]] };

/// An `import_role` or `include_role`, with its arguments templated.
pub(super) struct RoleCall<'a> {
    pub task: &'a Task,
    pub args: &'a Map,
    pub vars: Map,
    pub is_static: bool,
}

/// How a role is asked for.
#[derive(Default)]
struct Request {
    span: Option<Span>,
    keywords: Keywords,
    params: Map,
    vars: Map,
    /// Where the short names of its dependencies are looked for.
    collections: Vec<String>,
    entry: Entry,
    is_included: bool,
    is_public: bool,
    allow_duplicates: Option<bool>,
}

impl Builder<'_> {
    /// One line of a play's `roles`.
    pub(super) fn listed_role(&mut self, line: &Value) -> Result<Arc<Role>> {
        let collections = self.play.collections.clone();
        self.role_line(line, &collections, &mut Vec::new())
    }

    /// Adds the role and its handlers to the play, and gives its steps.
    pub(super) fn call_role(&mut self, call: &RoleCall, mut scope: Scope) -> Result<Vec<Step>> {
        let switch = |key: &str| {
            let Some(value) = fields::given(call.args, key) else { return Ok(None) };
            let fault = || Diagnostic::error(format!("`{key}` must be true or false, not {}", value.describe()));
            value.to_switch().map(Some).ok_or_else(fault)
        };
        let file = |key: &str| fields::given(call.args, key).map(|name| name.to_text());
        // The name may also be a whole line, as in a play's `roles`.
        let (name, mut of_line) = match call.args.get("name") {
            Some(Value::Map(line)) => (name_in_line(line), self.request_in(line)?),
            name => (name.cloned(), Request::default()),
        };
        of_line.vars.update(&call.vars);
        let request = Request {
            span: call.task.span,
            entry: Entry {
                tasks: file("tasks_from"),
                handlers: file("handlers_from"),
                defaults: file("defaults_from"),
                vars: file("vars_from"),
            },
            is_included: true,
            is_public: switch("public")?.unwrap_or_else(|| self.is_public_by_default(call.is_static)),
            allow_duplicates: switch("allow_duplicates")?.or(Some(true)),
            ..of_line
        };
        let (validate, is_rescuable) = (switch("rolespec_validate")?, switch("rescuable")?);
        let name = role_name(name.as_ref())?;
        let loaded = self.find_role(&name, &call.task.collections, None).and_then(|directory| {
            let role = self.role(directory, request, &mut Vec::new())?;
            scope.add_includer(Includer::Role(role.path.clone()));
            Ok((self.expand_role(&role, Some(&scope), validate.unwrap_or(true))?, role))
        });
        let (expanded, role) = loaded.map_err(|error| match is_rescuable {
            Some(false) => error.context("Could not include role").category(Category::Parse),
            _ => error,
        })?;
        self.roles.push(role);
        self.imported_handlers.extend(expanded.handlers);
        Ok(expanded.steps)
    }

    fn is_public_by_default(&self, is_static: bool) -> bool {
        let config = self.parser.loader.config();
        let mut settings = Variables::DECLARED.iter().filter(|setting| setting.name == "DEFAULT_PRIVATE_ROLE_VARS");
        let is_chosen = settings.any(|setting| {
            config.resolve(setting, &Overrides::NONE).is_ok_and(|found| !matches!(found.origin, Origin::Default))
        });
        if is_chosen { !config.variables.private_role_vars } else { is_static }
    }

    /// `dependents` are the roles that are waiting for this one, the nearest last.
    fn role_line(&mut self, line: &Value, collections: &[String], dependents: &mut Vec<PathBuf>) -> Result<Arc<Role>> {
        let (name, request) = match line {
            Value::Str(name) if name.contains(',') && !name.is_template() => {
                return Err(Diagnostic::error(format!("Invalid old style role requirement: {name}")));
            }
            Value::Str(_) => (Some(line.clone()), Request::default()),
            Value::Map(line) => (name_in_line(line), self.request_in(line)?),
            _ => {
                return Err(
                    Diagnostic::parse_error("Invalid role definition.").help("give a name, or a map with `role`")
                );
            }
        };
        let request = Request { span: line.span(), is_public: self.is_public_by_default(true), ..request };
        let name = role_name(Some(&self.render(&name.unwrap_or_default(), None)?))?;
        let directory = self.find_role(&name, collections, dependents.last().map(|path| paths::parent(path)))?;
        self.role(directory, request, dependents)
    }

    /// The keywords, variables and parameters of a line.
    fn request_in(&self, line: &Map) -> Result<Request> {
        let (mut keywords, mut params) = (line.clone(), line.clone());
        keywords.retain(|key, _| ROLE_LINE.has(key));
        params.retain(|key, _| !ROLE_LINE.has(key));
        Ok(Request {
            keywords: fields::keywords(&keywords, self.parser.loader)?,
            vars: fields::vars(line)?,
            collections: fields::collections(line)?.unwrap_or_default(),
            params,
            ..Request::default()
        })
    }

    fn find_role(&self, name: &Text, collections: &[String], siblings: Option<&Path>) -> Result<RoleDirectory> {
        let found = self.parser.loader.find_role(name, collections, self.play.playbook_dir(), siblings);
        found.map_err(|error| error.at(name.span()))
    }

    fn role(&mut self, directory: RoleDirectory, request: Request, dependents: &mut Vec<PathBuf>) -> Result<Arc<Role>> {
        self.grow()?;
        let files = RoleFiles { parser: self.parser, directory: &directory };
        let meta = files.meta()?;
        let dependencies = self.dependencies(&meta, &directory, request.collections, dependents)?;
        if directory.collection.is_none() {
            self.parser.loader.add_plugin_dirs(&directory.path);
        }
        let full_name =
            directory.collection.iter().chain([&directory.name]).map(String::as_str).collect::<Vec<_>>().join(".");
        let identity = Identity {
            full_name: full_name.clone(),
            path: directory.path.clone(),
            entry: request.entry.clone(),
            is_included: request.is_included,
            params: request.params.clone(),
            call_vars: request.vars.clone(),
            digest: digest(&request.params, &request.vars, &request.keywords),
            when: request.keywords.when.clone(),
            tags: request.keywords.tags.clone(),
        };
        // Ansible neither renders nor converts it, so any text counts as true.
        let allows_duplicates = meta.is_true("allow_duplicates");
        Ok(Arc::new(Role {
            span: request.span,
            key: RoleKey(Arc::new(identity)),
            allow_duplicates: request.allow_duplicates.unwrap_or(allows_duplicates),
            is_public: request.is_public,
            params: request.params,
            call_vars: request.vars,
            defaults: files.variables("defaults", request.entry.defaults.as_ref())?,
            vars: files.variables("vars", request.entry.vars.as_ref())?,
            argument_specs: files.argument_specs(&meta)?,
            dependencies,
            keywords: request.keywords,
            collections: self.role_collections(&directory, &meta)?,
            entry: request.entry,
            full_name,
            name: directory.name,
            collection: directory.collection,
            path: directory.path,
        }))
    }

    fn dependencies(
        &mut self,
        meta: &Map,
        directory: &RoleDirectory,
        named: Vec<String>,
        dependents: &mut Vec<PathBuf>,
    ) -> Result<Vec<Arc<Role>>> {
        let lines = match meta.get_spanned("dependencies") {
            Some((Value::List(lines), _)) => lines,
            Some((other, span)) if other.is_truthy() => {
                // Upstream's `ansible-galaxy` target matches on these words.
                return Err(Diagnostic::parse_error("Expected role dependencies to be a list.").at(span));
            }
            _ => return Ok(Vec::new()),
        };
        if dependents.contains(&directory.path) {
            return Err(Diagnostic::error("these roles depend on each other in a circle")
                .help(format!("remove the dependency through which '{}' depends on itself", directory.name)));
        }
        let collections: Vec<String> =
            directory.collection.iter().chain(&*self.play.scope.search_order(named)).cloned().collect();
        dependents.push(directory.path.clone());
        let mut roles = Vec::new();
        let outcome = (0..lines.len()).try_for_each(|index| {
            let role = self.nested(|this| this.role_line(&lines[index], &collections, dependents));
            self.tolerate(role.map(|role| roles.push(role)).map_err(|error| error.at(lines.span_of(index))))
        });
        dependents.pop();
        outcome.map(|()| roles)
    }

    /// A role does not inherit the `collections` keyword: it has its own collection and those of its meta file.
    fn role_collections(&self, directory: &RoleDirectory, meta: &Map) -> Result<Arc<[String]>> {
        let home = directory.collection.as_deref().or(self.play.scope.home_collection.as_deref());
        let named = fields::collections(meta)?.map(|named| self.play.scope.search_order(named)).unwrap_or_default();
        let others = named.iter().map(String::as_str).filter(|name| Some(*name) != home);
        let core = if directory.collection.is_some() { "ansible.builtin" } else { "ansible.legacy" };
        Ok(ending_in_core(home.into_iter().chain(others).map(str::to_owned).collect(), core))
    }
}

pub(super) fn name_in_line(line: &Map) -> Option<Value> {
    line.get("role").or(line.get("name")).cloned().or_else(|| Some(name_in_source(line.get_str("src")?).into()))
}

fn role_name(name: Option<&Value>) -> Result<Text> {
    let name = name.and_then(Value::as_text).filter(|name| !name.is_empty());
    name.cloned().ok_or_else(|| Diagnostic::error("this role has no name: give it `role` or `name`"))
}

/// The directory that Galaxy installs a role from this `src` into.
fn name_in_source(source: &str) -> &str {
    if !source.contains("://") && !source.contains('@') {
        return source;
    }
    let last = source.rsplit('/').next().unwrap_or(source);
    let name = last.split(',').next().unwrap_or(last);
    name.trim_end_matches(".git").trim_end_matches(".tar.gz")
}
