//! One play and its sections.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use churten_loader::{Loader, SearchPath};
use churten_source::{Category, Diagnostic, Result};
use churten_value::{List, Map, Value, map};

use super::fields::{self, EVERYWHERE, Keys, given, items};
use super::playbook::Imports;
use super::role_tasks::Expanded;
use super::steps::malformed;
use super::{Builder, HandlerList, Parser, Scope, directory_of, repair};
use crate::{Keywords, Play, Strategy, Task, VarsPrompt};

#[rustfmt::skip]
const PLAY: Keys = Keys { owner: "Play", groups: &[EVERYWHERE, &[
    "collections", "fact_path", "force_handlers", "gather_facts", "gather_subset", "gather_timeout", "handlers",
    "hosts", "max_fail_percentage", "order", "post_tasks", "pre_tasks", "roles", "serial", "strategy", "tags", "tasks",
    "validate_argspec", "vars_files", "vars_prompt",
]] };
const PROMPT_KEYS: [&str; 9] =
    ["name", "prompt", "default", "private", "confirm", "encrypt", "salt", "salt_size", "unsafe"];

impl Parser<'_> {
    /// A play that is in no playbook, such as that of an ad hoc command.
    pub fn play(&self, node: &Map, playbook_dir: &Path) -> Result<Play> {
        let home_collection = self.loader.collection_holding(playbook_dir).map(Into::into);
        self.imported_play(node, playbook_dir, &Imports { home_collection, ..Imports::default() })
    }

    pub(super) fn imported_play(&self, node: &Map, playbook_dir: &Path, imports: &Imports) -> Result<Play> {
        fields::hide_if_no_log(node, &Keywords::default());
        let node = &with_remote_user(node)?;
        // Without `hosts`, it is hardly meant as a play.
        if !node.contains_key("hosts") {
            PLAY.check(node)?;
        }
        let node = &self.with_valid_defaults(self.with_valid_vars(&self.with_valid_keys(node, PLAY)?)?)?;
        let play = self
            .bare_play(node, playbook_dir, imports)
            .or_else(|fault| self.bare_play(&self.without_settings(node, fault)?, playbook_dir, imports))?;
        self.tolerate(refuse_unknown_strategy(&play, self.loader))?;

        let mut builder = Builder::new(*self, &play, Vec::new());
        let Expanded { steps: mut tasks, mut handlers } = builder.listed_roles(node)?;
        let without_import_conditions = Scope { keywords: play.keywords.clone(), ..play.scope.clone() };
        handlers.push(HandlerList { entries: section(node, "handlers")?, scope: without_import_conditions });
        // This order, which is Ansible's, decides whose variables win among imported roles.
        let pre_tasks = builder.steps(&section(node, "pre_tasks")?, &play.scope)?;
        let post_tasks = builder.steps(&section(node, "post_tasks")?, &play.scope)?;
        tasks.extend(builder.steps(&section(node, "tasks")?, &play.scope)?);
        handlers.append(&mut builder.imported_handlers);
        let (handlers, roles) = (builder.handlers(&handlers)?, builder.roles);
        Ok(Play { roles, pre_tasks, tasks, post_tasks, handlers, ..play })
    }

    /// The play without its tasks and roles.
    fn bare_play(&self, node: &Map, playbook_dir: &Path, imports: &Imports) -> Result<Play> {
        let mut keywords = fields::keywords(node, self.loader)?;
        keywords.tags.extend(imports.tags.iter().cloned());
        let keywords = Arc::new(keywords);
        let mut scope =
            Scope { home_collection: imports.home_collection.clone(), keywords: keywords.clone(), ..Scope::default() };
        scope.collections = scope.search_order(fields::collections(node)?.unwrap_or_default());
        let mut conditions = Keywords::default();
        conditions.when.clone_from(&imports.when);
        let mut vars = fields::vars(node)?;
        vars.update(&imports.vars);
        Ok(Play {
            span: node.span(),
            name: given(node, "name"),
            hosts: hosts(node).map_err(|error| error.at(node.span_of("hosts")))?,
            keywords,
            vars,
            vars_files: items(node, "vars_files"),
            vars_prompt: items(node, "vars_prompt").iter().map(prompt).collect::<Result<_>>()?,
            search_path: SearchPath::new(directory_of(node.span()).map(Path::to_owned), playbook_dir),
            collections: scope.collections.clone(),
            gather_facts: given(node, "gather_facts"),
            gather_subset: given(node, "gather_subset"),
            gather_timeout: given(node, "gather_timeout"),
            fact_path: given(node, "fact_path"),
            validate_argspec: given(node, "validate_argspec"),
            force_handlers: given(node, "force_handlers"),
            max_fail_percentage: given(node, "max_fail_percentage"),
            serial: given(node, "serial"),
            strategy: given(node, "strategy"),
            order: given(node, "order"),
            roles: Vec::new(),
            pre_tasks: Vec::new(),
            tasks: Vec::new(),
            post_tasks: Vec::new(),
            handlers: Vec::new(),
            scope: scope.with_keywords(&conditions),
        })
    }

    /// The task that holds a play's variables against its spec, right after facts are gathered. `wanted` and `name`
    /// are the play's `validate_argspec` and `name` after templating. Tags apply to the task.
    pub fn argument_check(&self, play: &Play, wanted: &Value, name: Option<&str>) -> Result<Option<Task>> {
        let fault = |message: String| Diagnostic::parse_error(message).at(play.span);
        let spec_name = match wanted {
            Value::None | Value::Bool(false) => return Ok(None),
            Value::Str(spec_name) if spec_name.is_empty() => return Ok(None),
            Value::Str(spec_name) => spec_name.as_str(),
            Value::Bool(true) => name.filter(|name| !name.is_empty() && play.name.is_some()).ok_or_else(|| {
                // Upstream's `play_arg_spec` target matches on these words.
                let mut message = "A play name is required when validate_argspec is True. Alternatively, set \
                                   validate_argspec to the name of an argument spec."
                    .to_owned();
                self.meta_file(play).err().iter().for_each(|missing| message += &format!(" {missing}"));
                fault(message)
            })?,
            other => {
                return Err(fault(format!(
                    "`validate_argspec` takes true, false or the name of a specification, not {}",
                    other.type_name()
                )));
            }
        };
        let file = &self.meta_file(play).map_err(fault)?;
        let meta = self.loader.load_code(file)?;
        let spec = meta.get("argument_specs").and_then(|specs| specs.get(spec_name)?.get("options")?.as_map());
        let spec = spec.ok_or_else(|| {
            fault(format!("No argument spec named '{spec_name}' in {}.", file.display()))
                .help(format!("add `argument_specs: {{{spec_name}: {{options: {{}}}}}}` to it"))
        })?;
        let context = map! { "type" => "play", "name" => spec_name, "argument_spec_name" => spec_name, "path" => file };
        let args = map! { "argument_spec" => spec.clone(), "validate_args_context" => context };
        let title = format!("Validating arguments against arg spec {spec_name}");
        Ok(Some(play.opening_task(&title, "ansible.builtin.validate_argument_spec", args)))
    }

    fn meta_file(&self, play: &Play) -> Result<PathBuf, String> {
        let candidates = self.meta_file_candidates(play);
        candidates.iter().find(|file| file.is_file()).cloned().ok_or_else(|| {
            let considered: String = candidates.iter().map(|file| format!("\n  - {}", file.display())).collect();
            // Upstream's `play_arg_spec` target matches on these words.
            format!("A playbook meta file is required. Considered:{considered}")
        })
    }

    fn meta_file_candidates(&self, play: &Play) -> Vec<PathBuf> {
        let Some(playbook) = play.span.map(|span| span.path().to_string_lossy()) else { return Vec::new() };
        let extensions = self.loader.config().variables.yaml_extensions.iter().map(String::as_str);
        let stem = extensions.clone().find_map(|extension| playbook.strip_suffix(extension)).unwrap_or(&playbook);
        extensions.chain([""]).map(|extension| format!("{stem}.meta{extension}").into()).collect()
    }
}

impl Builder<'_> {
    /// The listed roles come first among the play's, though each is added only after those that its tasks import.
    fn listed_roles(&mut self, node: &Map) -> Result<Expanded> {
        let lines = match node.get_spanned("roles") {
            None | Some((Value::None, _)) => return Ok(Expanded::default()),
            Some((Value::List(lines), _)) => lines,
            Some((_, span)) => {
                // Upstream's `playbook` target matches on these words.
                let error = Diagnostic::parse_error("A malformed role declaration was encountered.");
                return Err(error.at(span).help("`roles` is a list"));
            }
        };
        let (mut all, mut listed) = (Expanded::default(), Vec::new());
        for (index, line) in lines.iter().enumerate() {
            let outcome = self.listed_role(line).and_then(|role| {
                let expanded = self.expand_role(&role, None, true)?;
                all.steps.extend(expanded.steps);
                all.handlers.extend(expanded.handlers);
                listed.push(role);
                Ok(())
            });
            let is_missing = outcome.as_ref().is_err_and(|fault| fault.category == Category::NotFound);
            self.tolerate(outcome.map_err(|error| error.at(lines.span_of(index))))?;
            if let Some(block) = line.as_map().filter(|_| is_missing).and_then(repair::block_for_role) {
                all.steps.extend(self.steps(&List::from_iter([Value::from(block)]), &self.play.scope)?);
            }
        }
        self.roles.splice(..0, listed);
        Ok(all)
    }
}

fn section(play: &Map, name: &str) -> Result<List> {
    match play.get_spanned(name) {
        None | Some((Value::None, _)) => Ok(List::new()),
        Some((Value::List(entries), _)) => Ok(entries.clone()),
        Some((other, span)) => {
            let found = if other.is_number() { other.to_string() } else { other.describe() };
            Err(malformed(name, &format!("{found} should be a list or None")).at(span))
        }
    }
}

/// `user` is an old name of `remote_user`.
fn with_remote_user(node: &Map) -> Result<Map> {
    let mut node = node.clone();
    if node.contains_key("user") && node.insert("remote_user", node.get("user").cloned()).is_some() {
        // Upstream's `playbook` target matches on these words.
        let error = Diagnostic::parse_error("both 'user' and 'remote_user' are set for this play.");
        return Err(error.at(node.key_span("user")).help("remove `user`"));
    }
    node.remove("user");
    Ok(node)
}

fn hosts(play: &Map) -> Result<Value> {
    let is_pattern = |value: &Value| matches!(value, Value::Str(_) | Value::Vault(_));
    let fault = match play.get("hosts") {
        None => "a play needs `hosts`".to_owned(),
        // Upstream's `playbook` target matches on these words.
        Some(hosts) if !hosts.is_truthy() => "Hosts list cannot be empty. Please check your playbook".to_owned(),
        Some(hosts) => match hosts.as_items().iter().find(|item| !is_pattern(item)) {
            None => return Ok(hosts.clone()),
            Some(Value::None) => "an item of `hosts` is empty: remove it".to_owned(),
            Some(item) if hosts.as_list().is_some() => format!("Hosts list contains an invalid host value: '{item}'"),
            Some(_) => "`hosts` takes a pattern, or a list of patterns".to_owned(),
        },
    };
    Err(Diagnostic::parse_error(fault))
}

fn prompt(entry: &Value) -> Result<VarsPrompt> {
    let fault = |what: String| Diagnostic::parse_error(format!("Invalid vars_prompt data structure, {what}"));
    let named = entry.as_map().and_then(|entry| Some((entry, entry.get("name")?)));
    let (entry, name) = named.ok_or_else(|| fault("missing 'name' key".to_owned()).at(entry.span()))?;
    if let Some(key) = entry.names().find(|key| !PROMPT_KEYS.contains(key)) {
        return Err(fault(format!("found unsupported key '{key}'")).at(entry.key_span(key)).suggest(key, PROMPT_KEYS));
    }
    Ok(VarsPrompt {
        name: name.clone(),
        prompt: given(entry, "prompt"),
        default: given(entry, "default"),
        private: given(entry, "private"),
        confirm: given(entry, "confirm"),
        encrypt: given(entry, "encrypt"),
        salt: given(entry, "salt"),
        salt_size: given(entry, "salt_size"),
        is_unsafe: given(entry, "unsafe"),
    })
}

/// What is written plainly is refused before anything runs; a template has to wait for its value.
fn refuse_unknown_strategy(play: &Play, loader: &Loader) -> Result<()> {
    let written = play.strategy.as_ref().filter(|value| value.is_plain()).and_then(Value::as_text);
    if let Some(name) = written.filter(|name| !Strategy::is_plugin(name, loader)) {
        Strategy::from_name(name).map_err(|error| error.at(name.span()))?;
    }
    Ok(())
}
