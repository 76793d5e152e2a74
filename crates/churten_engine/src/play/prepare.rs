//! A play with its keywords rendered and its hosts and steps chosen.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use churten_config::Gathering;
use churten_events::PlayInfo;
use churten_inventory::{HostId, Order};
use churten_playbook::{Keyword, Play, Step, Strategy, Task};
use churten_source::{Category, Diagnostic, Result, notices};
use churten_template::Templar;
use churten_value::{Text, Value};
use churten_vars::Site;

use super::{HostList, prompt, start_at};
use crate::keyword::{self, KeywordType};
use crate::{Project, Run, lock};

/// What can be said of a play without running it.
pub struct PlayOutline {
    /// Its own name, or else its patterns.
    pub name: Text,
    own_name: Option<Text>,
    pub patterns: Vec<Text>,
    /// In the inventory's order.
    pub hosts: Vec<HostId>,
    /// In the play's order.
    pub ordered_hosts: Vec<HostId>,
    /// Those that the tags select, each section followed by its flush of handlers.
    pub steps: Vec<Step>,
    pub site: Site,
}

pub(crate) struct PreparedPlay<'a> {
    pub play: &'a Play,
    pub outline: PlayOutline,
    pub strategy: Strategy,
    pub max_fail_percentage: Option<f64>,
    pub gathering: Option<Arc<Task>>,
    /// What follows the gathering.
    steps: Vec<Step>,
    /// The same for the first batch; `None` if `--start-at-task` passes over the whole play.
    first_steps: Option<Vec<Step>>,
    /// The play's hosts, which a refresh of the inventory changes for later batches too.
    pub(super) named: Mutex<HostList>,
    /// The revision of the inventory in which they were selected.
    named_revision: AtomicU64,
    id: u64,
    check_mode: bool,
    serial: Option<Value>,
}

impl Project {
    /// Questions of `vars_prompt` are not asked; their defaults stand in.
    pub fn outline(&self, play: &Play) -> Result<PlayOutline> {
        let mut site = self.site_in(play);
        prompt::answer_all(self, play, &mut site, &|question| Ok(question.default.clone()))?;
        self.outline_at(play, site)
    }

    fn outline_at(&self, play: &Play, mut site: Site) -> Result<PlayOutline> {
        let templar = self.templar_at(&site, None)?;
        let patterns: Option<Value> = read(&templar, "hosts", [&play.hosts])?;
        let patterns: Vec<Text> = patterns.unwrap_or_default().as_items().iter().map(Value::to_text).collect();
        let own_name = read::<Text>(&templar, "name", &play.name)?.filter(|name| !name.is_empty());
        let name =
            own_name.clone().unwrap_or_else(|| patterns.iter().map(Text::as_str).collect::<Vec<_>>().join(",").into());
        site.play_mut().into_iter().for_each(|vars| vars.set_name(&name));

        let order = read::<Text>(&templar, "order", &play.order)?.map(|order| order.parse::<Order>()).transpose()?;
        let hosts = if patterns.is_empty() { Vec::new() } else { self.variables().inventory().select(&patterns)? };
        let mut ordered_hosts = hosts.clone();
        self.variables().inventory().arrange(&mut ordered_hosts, order.unwrap_or_default());

        let force_handlers = read(&templar, "force_handlers", &play.force_handlers)?;
        let steps =
            self.select_steps(&play.steps(force_handlers.unwrap_or(self.config().run.force_handlers)), &site)?;
        Ok(PlayOutline { name, own_name, patterns, hosts, ordered_hosts, steps, site })
    }

    /// The steps that `--tags` and `--skip-tags` leave.
    pub(crate) fn select_steps(&self, steps: &[Step], site: &Site) -> Result<Vec<Step>> {
        self.tag_filter().apply(steps, &mut |task, tag| self.render_tag(site, task, tag))
    }

    /// A task's tags, inherited ones too, given the site of its play.
    pub fn tags_of(&self, task: &Task, site: &Site) -> Result<Vec<Text>> {
        task.tags(&mut |task, tag| self.render_tag(site, task, tag))
    }

    fn render_tag(&self, site: &Site, task: &Task, tag: &Value) -> Result<Value> {
        Ok(self.templar_at(&site.at_task(&Arc::new(task.clone()))?, None)?.template(tag)?.unwrap_or_default())
    }
}

impl<'a> PreparedPlay<'a> {
    pub fn new(run: &Run, play: &'a Play) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let (project, config) = (&run.project, run.project.config());
        project.note_next_play();
        let mut site = project.site_in(play);
        prompt::answer_all(project, play, &mut site, &|question| question.ask(run))?;
        let outline = project.outline_at(play, site)?;
        let templar = project.templar_at(&outline.site, None)?;
        let strategy = read::<Text>(&templar, "strategy", &play.strategy)?;
        // A template here may need a host, and is then left to the tasks.
        let check_mode = keyword::inherited(&templar, &play.keywords, Keyword::CheckMode).ok().flatten();
        let mut prepared = Self {
            strategy: Strategy::from_name(strategy.as_deref().unwrap_or(&config.run.strategy))
                .map_err(|e| e.at(play.span))?,
            max_fail_percentage: read(&templar, "max_fail_percentage", &play.max_fail_percentage)?.map(|Percent(p)| p),
            gathering: None,
            steps: outline.steps.clone(),
            first_steps: start_at::apply(run, &outline.steps),
            named_revision: project.variables().inventory_revision().into(),
            named: HostList::new(project, &outline.hosts).into(),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            check_mode: check_mode.unwrap_or(project.options().check_mode),
            serial: read(&templar, "serial", &play.serial)?,
            play,
            outline,
        };
        prepared.add_opening_tasks(project, &templar)?;
        if prepared.max_fail_percentage.is_some() && matches!(prepared.strategy, Strategy::Free | Strategy::HostPinned)
        {
            notices::warn(Diagnostic::warning(
                "`max_fail_percentage` has no effect under the free strategy, where hosts do not wait for each other",
            ));
        }
        Ok(prepared)
    }

    fn add_opening_tasks(&mut self, project: &Project, templar: &Templar) -> Result<()> {
        let (play, site) = (self.play, &self.outline.site);
        let by_default = project.config().run.gathering != Gathering::Explicit;
        if read(templar, "gather_facts", &play.gather_facts)?.unwrap_or(by_default) {
            self.gathering =
                churten_playbook::all_tasks(&project.select_steps(&[play.gather_task().into()], site)?).next().cloned();
        }
        let wanted: Value = read(templar, "validate_argspec", &play.validate_argspec)?.unwrap_or_default();
        let check = project.parser().argument_check(play, &wanted, self.outline.own_name.as_deref())?;
        if let Some(check) = check {
            let selected = project.select_steps(&[check.into()], site)?;
            for steps in self.first_steps.iter_mut().chain([&mut self.steps]) {
                steps.splice(..0, selected.iter().cloned());
            }
        }
        Ok(())
    }

    /// As in Ansible, `--start-at-task` is used up by the first batch that reaches its task.
    pub fn steps(&self, batch: &[HostId]) -> Option<&[Step]> {
        let first_steps = self.first_steps.as_deref()?;
        let is_first = batch.first() == self.outline.ordered_hosts.first();
        Some(if is_first { first_steps } else { &self.steps })
    }

    /// Selects the play's hosts again if an earlier batch has changed the inventory.
    pub fn update_hosts(&self, project: &Project) -> Result<()> {
        let revision = project.variables().inventory_revision();
        if self.named_revision.swap(revision, Ordering::Relaxed) != revision {
            let selected = project.variables().inventory().select(&self.outline.patterns)?;
            *lock(&self.named) = HostList::new(project, &selected);
        }
        Ok(())
    }

    pub fn hosts_to_gather(&self, project: &Project, hosts: &[HostId]) -> Result<Vec<HostId>> {
        let is_smart = project.config().run.gathering == Gathering::Smart;
        let mut lacking = Vec::new();
        for &host in hosts {
            if !is_smart || !project.variables().facts(&project.host_name(host))?.were_gathered() {
                lacking.push(host);
            }
        }
        Ok(lacking)
    }

    /// The hosts, cut as `serial` says. Its last size repeats.
    pub fn batches(&self) -> Result<Vec<&[HostId]>> {
        let (mut left, mut batches) = (&self.outline.ordered_hosts[..], Vec::new());
        let sizes = self.serial.as_ref().map_or(&[][..], Value::as_items);
        while !left.is_empty() {
            let size = sizes.get(batches.len()).or(sizes.last()).map(|size| self.batch_size(size)).transpose()?;
            let (batch, rest) = left.split_at(size.filter(|size| *size > 0).unwrap_or(usize::MAX).min(left.len()));
            batches.push(batch);
            left = rest;
        }
        Ok(batches)
    }

    fn batch_size(&self, size: &Value) -> Result<usize> {
        let of_all = |percent: f64| ((percent / 100.0 * self.outline.hosts.len() as f64) as usize).max(1);
        let converted = match size.as_str() {
            Some(text) if text.ends_with('%') => Percent::convert(size).map(|Percent(percent)| of_all(percent)),
            _ => f64::convert(size).map(|count| count as usize),
        };
        converted.ok_or_else(|| {
            Diagnostic::parse_error(format!("`serial` must be a number or a percentage, not {}", size.describe()))
                .at(size.span().or(self.play.span))
        })
    }

    pub fn info(&self, project: &Project, batch: &[HostId]) -> Arc<PlayInfo> {
        Arc::new(PlayInfo {
            id: self.id,
            name: self.outline.name.clone(),
            patterns: self.outline.patterns.clone(),
            hosts: batch.iter().map(|&host| project.host_name(host)).collect(),
            strategy: match self.strategy {
                Strategy::Linear | Strategy::Debug => "linear",
                Strategy::Free => "free",
                Strategy::HostPinned => "host_pinned",
            },
            check_mode: self.check_mode,
            span: self.play.span,
        })
    }
}

/// A number, with or without `%`.
struct Percent(f64);

impl KeywordType for Percent {
    const NAME: &str = "percent";

    fn convert(value: &Value) -> Option<Self> {
        f64::convert(&value.as_str().map_or_else(|| value.clone(), |text| text.replace('%', "").into())).map(Self)
    }
}

/// A play's keyword that cannot be read makes the playbook a malformed one.
fn read<'a, T: KeywordType>(
    templar: &Templar,
    name: &str,
    value: impl IntoIterator<Item = &'a Value>,
) -> Result<Option<T>> {
    keyword::read(templar, name, value).map_err(|error| error.category(Category::Parse))
}
