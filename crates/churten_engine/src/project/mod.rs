//! What can be known without reaching a host.

mod foresight;
mod hostless;
mod plugins;
mod progress;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use churten_config::Config;
use churten_events::Reporter;
use churten_inventory::{HostId, Sources};
use churten_loader::{ANSIBLE_VERSION, Loader, PlaybookFile};
use churten_playbook::{Parser, Play, Playbook, TagFilter, builtin_name};
use churten_python::{PluginCache, PluginProcess, Python};
use churten_source::{Diagnostic, Result, Severity, notices};
use churten_template::syntax::Extensions;
use churten_template::{Recorder, Scope, Settings, Templar};
use churten_value::{Map, Text, Value, map};
use churten_vars::cache::{FactCache, JsonFile, ReadOnly};
use churten_vars::{HostScope, Outside, Site, Variables};

use plugins::ProjectPlugins;
use progress::Progress;

/// What the command line says about a project. The rest is in the loader's configuration.
#[derive(Clone, Default)]
pub struct ProjectOptions {
    /// Absolute paths, and host lists with commas.
    pub inventory_sources: Vec<String>,
    pub limit: Option<String>,
    pub extra_vars: Map,
    pub check_mode: bool,
    /// Whether check mode is part of `churten plan`, which also leaves the controller as it is.
    pub is_plan: bool,
    /// Stands for the playbook's directory where there is no playbook.
    pub base_dir: PathBuf,
}

/// Cheap to clone, and shared by all threads.
#[derive(Clone)]
pub struct Project(Arc<Parts>);

struct Parts {
    loader: Arc<Loader>,
    python: Arc<Python>,
    variables: Arc<Variables>,
    reporter: Arc<dyn Reporter>,
    options: ProjectOptions,
    template_settings: Settings,
    progress: Progress,
}

impl Project {
    /// The inventory is empty until [`Project::load_inventory`].
    pub fn new(
        loader: Arc<Loader>,
        python: Arc<Python>,
        reporter: Arc<dyn Reporter>,
        options: ProjectOptions,
    ) -> Result<Self> {
        let config = loader.config().clone();
        let template_settings = Settings {
            allow_broken_conditionals: config.variables.allow_broken_conditionals,
            allow_embedded_templates: config.variables.allow_embedded_templates,
            warns_of_untrusted: config.variables.untrusted_template != churten_config::Reaction::Ignore,
            extensions: extensions(&config)?,
        };
        let outside = Outside {
            extra_vars: options.extra_vars.clone(),
            options: option_variables(&config, &options),
            fact_cache: fact_cache(&config, &python)
                .map(|cache| if options.is_plan { Box::new(ReadOnly(cache)) } else { cache }),
            playbook_python: Box::new(move || churten_python::playbook_python(&config).into()),
            plugins: python.clone(),
        };
        let variables = Arc::new(Variables::new(loader.clone(), outside));
        let progress = Progress::default();
        let parts = Arc::new(Parts { loader, python, variables, reporter, options, template_settings, progress });
        parts.python.attach(Arc::downgrade(&parts) as _);
        Ok(Self(parts))
    }

    /// Reads the sources and applies the limit. `use_cache` lets inventory plugins answer from their caches.
    pub fn load_inventory(&self, use_cache: bool) -> Result<()> {
        let mut inventory = self.sources().load(use_cache)?;
        self.0.options.limit.iter().try_for_each(|limit| inventory.set_limit(limit))?;
        self.variables().replace_inventory(inventory);
        Ok(())
    }

    pub(crate) fn refresh_inventory(&self) -> Result<()> {
        let earlier = self.variables().inventory().clone();
        self.variables().replace_inventory(self.sources().refresh(&earlier)?);
        Ok(())
    }

    fn sources(&self) -> Sources {
        Sources {
            loader: self.0.loader.clone(),
            names: self.0.options.inventory_sources.clone(),
            extra_vars: self.variables().extra_vars(),
            templating: Arc::new(self.clone()),
            foreign: self.0.python.clone(),
            reporter: self.0.reporter.clone(),
        }
    }

    pub fn config(&self) -> &Config {
        self.0.loader.config()
    }

    pub fn loader(&self) -> &Arc<Loader> {
        &self.0.loader
    }

    pub fn python(&self) -> &Arc<Python> {
        &self.0.python
    }

    /// These hold the inventory too.
    pub fn variables(&self) -> &Arc<Variables> {
        &self.0.variables
    }

    pub fn options(&self) -> &ProjectOptions {
        &self.0.options
    }

    pub(crate) fn reporter(&self) -> &Arc<dyn Reporter> {
        &self.0.reporter
    }

    pub fn parser(&self) -> Parser<'_> {
        Parser::new(self.loader(), self)
    }

    pub fn load_playbook(&self, file: &PlaybookFile) -> Result<Playbook> {
        self.parser().playbook(file)
    }

    pub fn tag_filter(&self) -> TagFilter {
        TagFilter { only: self.config().run.only_tags.clone(), skip: self.config().run.skip_tags.clone() }
    }

    pub fn host_name(&self, host: HostId) -> Text {
        self.variables().inventory().host(host).name().clone()
    }

    /// The place outside any play, for a playbook in `playbook_dir`.
    pub fn site(&self, playbook_dir: &Path) -> Site {
        Site::new(self.variables(), playbook_dir)
    }

    /// The place at the start of `play`.
    pub fn site_in(&self, play: &Play) -> Site {
        self.site(play.playbook_dir()).in_play(churten_vars::PlayVars::new(self.config(), play, &play.roles))
    }

    /// The variables of `host` at `site`, or with none those that all hosts have.
    pub fn scope(&self, site: &Site, host: Option<HostId>) -> Result<HostScope> {
        site.scope(host, &|scope, name| self.templar(scope.clone()).template_required(name))
    }

    pub fn templar(&self, scope: HostScope) -> Templar {
        let site = scope.site().clone();
        self.templar_over(Rc::new(scope), Some(&site), PluginProcess::worker(self.python()))
    }

    pub(crate) fn templar_at(&self, site: &Site, host: Option<HostId>) -> Result<Templar> {
        Ok(self.templar(self.scope(site, host)?))
    }

    pub(crate) fn task_templar(
        &self,
        scope: Rc<dyn Scope>,
        site: &Site,
        effects: Rc<Recorder>,
        process: PluginProcess,
    ) -> Templar {
        let plugins = Rc::new(ProjectPlugins::new(self.clone(), Some(site), process));
        Templar::recording(scope, plugins, self.0.template_settings, effects)
    }

    fn templar_over(&self, scope: Rc<dyn Scope>, site: Option<&Site>, process: PluginProcess) -> Templar {
        Templar::new(scope, Rc::new(ProjectPlugins::new(self.clone(), site, process)), self.0.template_settings)
    }
}

fn extensions(config: &Config) -> Result<Extensions> {
    Extensions::from_names(config.variables.jinja_extensions.iter().map(String::as_str)).map_err(|name| {
        Diagnostic::error(format!("the Jinja extension `{name}` is not supported"))
            .help("take it out of `jinja2_extensions`")
    })
}

/// The magic variables that stand for flags and settings.
fn option_variables(config: &Config, options: &ProjectOptions) -> Map {
    let numbers = ANSIBLE_VERSION.split('.').map(|part| part.parse().map_or_else(|_| part.into(), Value::Int));
    let mut version = map! { "string" => ANSIBLE_VERSION, "full" => ANSIBLE_VERSION };
    version.extend(["major", "minor", "revision"].into_iter().zip(numbers));
    let only_tags = Some(config.run.only_tags.clone()).filter(|tags| !tags.is_empty());
    let mut variables = map! {
        "ansible_config_file" => config.file().map(|file| file.path()),
        "ansible_version" => version,
        "ansible_check_mode" => options.check_mode,
        "ansible_diff_mode" => config.run.diff,
        "ansible_forks" => config.run.forks,
        "ansible_inventory_sources" => options.inventory_sources.clone(),
        "ansible_skip_tags" => config.run.skip_tags.clone(),
        "ansible_run_tags" => only_tags.unwrap_or_else(|| vec!["all".to_owned()]),
        "ansible_verbosity" => config.output.verbosity,
    };
    variables.extend(options.limit.as_ref().map(|limit| ("ansible_limit", limit)));
    variables
}

/// A cache that cannot be opened costs only time, so the run goes on without it.
fn fact_cache(config: &Config, python: &Arc<Python>) -> Option<Box<dyn FactCache>> {
    let opened: Result<Box<dyn FactCache>> = match builtin_name(&config.fact_cache.plugin) {
        "memory" => return None,
        "jsonfile" => JsonFile::open(config).map(|cache| Box::new(cache) as _),
        _ => PluginCache::open(python, &config.fact_cache.plugin).map(|cache| Box::new(cache) as _),
    };
    let warn = |mut error: Diagnostic| {
        error.severity = Severity::Warning;
        notices::warn(error);
    };
    opened.map_err(warn).ok()
}
