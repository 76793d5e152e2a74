//! Tells, before a playbook changes anything, whether it needs ansible-core's library where there is none.
//!
//! Otherwise a run would stop halfway, with a file changed and its handler never run. The playbook is only read: nothing
//! is rendered, and Python is looked for only once something is found that needs it. What is sure to run, or is the
//! handler of a task that is, makes an error. What a condition or a `rescue` may spare makes a warning, since the run
//! may well do without.

mod needs;
mod templates;

use std::sync::Arc;

use churten_inventory::HostId;
use churten_loader::{Loader, PluginKind};
use churten_playbook::{Action, ImportSite, Keyword, Meta, Parser, Play, Playbook, StaticTemplar, Step, Task};
use churten_python::{CommandLine, Python};
use churten_source::{Diagnostic, Result, Severity, Span, notices};
use churten_template::syntax::Form;
use churten_value::{Map, Text, Value};
use churten_vars::{HostScope, Site};
use foldhash::HashSet;

use templates::Search;

use crate::Project;

/// How sure it is that a task, or a part of one, will run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Chance {
    Possible,
    Certain,
}

impl Chance {
    fn unless(self, is_in_doubt: bool) -> Self {
        if is_in_doubt { Self::Possible } else { self }
    }
}

struct Requirement {
    /// Such as "the filter `json_query`".
    what: String,
    span: Option<Span>,
    chance: Chance,
}

impl Project {
    /// `may_skip` says that the command line may leave any task out.
    pub fn require_python(&self, playbook: &Playbook, may_skip: bool) -> Result<()> {
        if churten_python::is_plainly_installed(self.config()) {
            return Ok(());
        }
        // The run raises its own warnings, in their turn.
        let (need, _) = notices::capture(|| -> Result<_> {
            let mut foresight = Foresight::new(self)?;
            for play in &playbook.plays {
                foresight.play(play, Chance::Certain.unless(may_skip));
            }
            Ok(foresight.need)
        });
        let Some(Requirement { what, span, chance }) = need? else { return Ok(()) };
        let Err(mut missing) = churten_python::installation(self.config()) else { return Ok(()) };
        missing.message = format!("{what} needs ansible-core's library, which was not found");
        if chance == Chance::Certain {
            return Err(missing.at(span));
        }
        missing.severity = Severity::Warning;
        notices::warn(missing.at(span).note("the run goes on, and fails there if it gets there"));
        Ok(())
    }
}

struct Foresight<'a> {
    project: &'a Project,
    /// Not the run's own, which would remember files that an earlier task may yet write, and roles' plugins too soon.
    loader: Arc<Loader>,
    python: Python,
    /// The first of the surest.
    need: Option<Requirement>,
    /// The variables that earlier tasks set, whose definitions therefore say little.
    redefined: HashSet<Text>,
    has_included_vars: bool,
    has_added_hosts: bool,
}

/// What is known so far of one play.
struct PlayWalk<'a> {
    play: &'a Play,
    site: Site,
    /// One for each way in which the inventory may have hosts reached.
    hosts: Vec<HostId>,
    handlers: Vec<Arc<Task>>,
    notified: HashSet<Text>,
    included: HashSet<String>,
    /// The keywords that decide how a host is reached, as they have been seen together.
    ways: Vec<(Chance, [Vec<Value>; 4])>,
    may_have_ended: bool,
}

impl<'a> Foresight<'a> {
    fn new(project: &'a Project) -> Result<Self> {
        let config = project.loader().config().clone();
        let loader = Arc::new(Loader::new(config.clone(), move || churten_python::site(&config))?);
        project.loader().playbook_dirs().iter().for_each(|directory| loader.add_playbook_dir(directory));
        for kind in PluginKind::ALL {
            project.loader().plugin_dirs(kind).iter().for_each(|directory| loader.add_plugin_dir(kind, directory));
        }
        let python = Python::new(loader.clone(), CommandLine::default(), |_, _| {});
        let (need, redefined, has_included_vars, has_added_hosts) = Default::default();
        Ok(Self { project, loader, python, need, redefined, has_included_vars, has_added_hosts })
    }

    fn note(&mut self, need: Requirement) {
        if self.need.as_ref().is_none_or(|known| known.chance < need.chance) {
            self.need = Some(need);
        }
    }

    fn is_settled(&self) -> bool {
        let is_installed = || churten_python::installation(self.project.config()).is_ok();
        self.need.as_ref().is_some_and(|need| need.chance == Chance::Certain || is_installed())
    }

    fn play(&mut self, play: &Play, chance: Chance) {
        let hosts = self.hosts_of(play);
        if self.is_settled() || (hosts.is_empty() && play.hosts.is_plain() && !self.has_added_hosts) {
            return;
        }
        let chance = chance.unless(hosts.is_empty());
        let (notified, included, ways, may_have_ended) = Default::default();
        let (site, handlers) = (self.project.site_in(play), play.handlers.concat());
        let mut walk = PlayWalk { play, site, hosts, handlers, notified, included, ways, may_have_ended };
        for section in [&play.pre_tasks, &play.tasks, &play.post_tasks] {
            self.steps(&mut walk, section, chance);
        }
        walk.may_have_ended = false;
        for handler in walk.handlers.clone() {
            let names = handler.handler_names(&handler.name.as_ref().map(Value::to_text).unwrap_or_default());
            let is_notified = names.iter().chain(&handler.listen).any(|name| walk.notified.contains(name));
            self.task(&mut walk, &handler, chance.unless(!is_notified));
        }
    }

    fn hosts_of(&self, play: &Play) -> Vec<HostId> {
        let inventory = self.project.variables().inventory();
        let patterns: Vec<Text> = play.hosts.as_items().iter().map(Value::to_text).collect();
        let mut hosts =
            if play.hosts.is_plain() { inventory.select(&patterns).unwrap_or_default() } else { Vec::new() };
        let mut kinds = HashSet::default();
        hosts.retain(|&host| {
            let own = |name| inventory.host(host).vars().get(name).map(Value::to_text);
            kinds.insert((inventory.groups_of(host).clone(), own("ansible_connection"), own("ansible_become_method")))
        });
        hosts
    }

    fn steps(&mut self, walk: &mut PlayWalk, steps: &[Step], chance: Chance) {
        for step in steps {
            match step {
                Step::Task(task) => self.task(walk, task, chance),
                Step::Block(block) => {
                    self.steps(walk, &block.block, chance.unless(!block.rescue.is_empty()));
                    self.steps(walk, &block.rescue, Chance::Possible);
                    self.steps(walk, &block.always, chance);
                }
            }
        }
    }

    fn task(&mut self, walk: &mut PlayWalk, task: &Arc<Task>, chance: Chance) {
        let tags = task.tags(&mut |_, _| Err(Diagnostic::error("a tag is a template")));
        let is_left_out = !task.is_handler && tags.as_ref().is_ok_and(|tags| !self.project.tag_filter().selects(tags));
        if is_left_out || self.is_settled() {
            return;
        }
        let may_fail = task.keywords.get(Keyword::IgnoreErrors).iter().any(|value| value.to_switch() != Some(false));
        let reached = chance.unless(walk.may_have_ended || tags.is_err() || may_fail);
        let has_items = task.looping.as_ref().is_none_or(|looping| {
            let is_listed = looping.items.as_list().is_some_and(|items| !items.is_empty());
            is_listed && (looping.lookup.is_none() || looping.items.is_plain())
        });
        let runs = reached.unless(!task.keywords.when.is_empty() || !has_items);
        self.templates(walk, task, reached, runs);
        match &task.action {
            Action::Module(call) => self.module(walk, task, &call.args, runs),
            Action::IncludeTasks(include) | Action::IncludeRole(include) => {
                self.include(walk, task, &include.args, runs)
            }
            Action::Meta(Meta::EndBatch | Meta::EndHost | Meta::EndPlay | Meta::EndRole) => walk.may_have_ended = true,
            Action::Meta(_) => {}
        }
        self.redefined.extend(task.register.iter().map(|register| register.name.clone()));
        if runs == Chance::Certain {
            let names = task.keywords.get(Keyword::Notify).first().into_iter().flat_map(Value::as_items);
            walk.notified.extend(names.map(Value::to_text));
        }
    }

    fn module(&mut self, walk: &mut PlayWalk, task: &Arc<Task>, args: &Map, chance: Chance) {
        let name = &task.action_name;
        let found = (!name.is_template()).then(|| self.loader.find_action_quietly(name, &task.collections).ok()?);
        let Some(action) = found.flatten() else { return };
        if Project::action_needs_python(&action) {
            return self.note(Requirement { what: format!("`{name}`"), span: name.span().or(task.span), chance });
        }
        match action.builtin() {
            Some("set_fact") => self.redefined.extend(args.keys().map(Value::to_text)),
            Some("include_vars") => self.has_included_vars = true,
            Some("add_host" | "group_by") => self.has_added_hosts = true,
            _ => {}
        }
        if needs::is_on_host(&action) && task.keywords.get(Keyword::DelegateTo).is_empty() {
            self.way_to_hosts(walk, task, chance);
        }
    }

    fn way_to_hosts(&mut self, walk: &mut PlayWalk, task: &Arc<Task>, chance: Chance) {
        let way = (chance, needs::KEYWORDS.map(|keyword| task.keywords.get(keyword).to_vec()));
        if walk.ways.contains(&way) {
            return;
        }
        walk.ways.push(way);
        let may_be_redefined = self.has_included_vars || needs::DECIDING.iter().any(|it| self.redefined.contains(*it));
        for &host in &walk.hosts {
            let scope = self.scope(walk, task, Some(host));
            if let Some(what) = scope.and_then(|scope| Project::plugin_on_the_way(self.project.config(), task, &scope))
            {
                self.note(Requirement { what, span: task.span, chance: chance.unless(may_be_redefined) });
            }
        }
    }

    /// As another host's task would see it, so that no file is read for good before its time.
    fn scope(&self, walk: &PlayWalk, task: &Arc<Task>, host: Option<HostId>) -> Option<HostScope> {
        let site = walk.site.at_task(task).ok()?;
        let unrendered = |_: &HostScope, name: &Value| Ok(name.clone());
        match host {
            Some(host) => site.delegate_scope(&self.project.host_name(host), &unrendered).ok(),
            None => site.scope(None, &unrendered).ok(),
        }
    }

    fn include(&mut self, walk: &mut PlayWalk, task: &Task, args: &Map, chance: Chance) {
        if !args.is_plain() || !walk.included.insert(format!("{:?}{args:?}", task.span)) {
            self.has_included_vars |= !args.is_plain();
            return;
        }
        let loader = self.loader.clone();
        let parser = Parser::new(&loader, &NoTemplates);
        let Ok(included) = parser.include(task, walk.play, &walk.play.roles, args, &Map::new()) else { return };
        walk.handlers.extend(included.handlers.concat());
        self.steps(walk, &included.steps, chance);
    }

    /// A task's loop and its first condition are `reached` even where the task does not run.
    fn templates(&mut self, walk: &PlayWalk, task: &Arc<Task>, reached: Chance, runs: Chance) {
        let scope = || self.scope(walk, task, walk.hosts.first().copied());
        let is_redefined = |name: &str| self.has_included_vars || self.redefined.contains(name);
        let mut search = Search::new(&self.loader, &self.python, &scope, &is_redefined);
        if let Some(looping) = &task.looping {
            looping.lookup.iter().for_each(|name| search.lookup(name, name.span().or(task.span), reached));
            search.value(&looping.items, Form::Template, reached.unless(!task.keywords.when.is_empty()));
        }
        for (index, condition) in task.keywords.when.iter().enumerate() {
            search.value(condition, Form::Expression, reached.unless(index > 0 || task.looping.is_some()));
        }
        for conditions in [&task.changed_when, &task.failed_when, &task.until] {
            for (index, condition) in conditions.iter().enumerate() {
                search.value(condition, Form::Expression, runs.unless(index > 0));
            }
        }
        task.keywords.environment.iter().for_each(|layer| search.value(layer, Form::Template, runs));
        if let Action::Module(call) = &task.action {
            search.arguments(task, &call.args, runs);
        }
        if let Some(need) = search.finish() {
            self.note(Requirement { span: need.span.or(task.span), ..need });
        }
    }
}

/// Gives up on a file that imports another by a template.
struct NoTemplates;

impl StaticTemplar for NoTemplates {
    fn render(&self, value: &Value, _: &ImportSite) -> Result<Value> {
        value.is_plain().then(|| value.clone()).ok_or_else(|| Diagnostic::error("the name is a template"))
    }
}
