//! `churten explain`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use churten_config::Config;
use churten_engine::Project;
use churten_engine::explain::{Explanation, is_secret};
use churten_inventory::HostId;
use churten_loader::PlaybookFile;
use churten_playbook::{Task, all_tasks};
use churten_report::Masked;
use churten_source::{Diagnostic, Result, Span, secrets};
use churten_template::Scope;
use churten_value::{Map, Text, Value, json, map};
use churten_vars::{Definition, Site};

use super::{Invocation, Tool};
use crate::flags::{InventoryFlags, PlaybookDirFlag, VaultFlags};
use crate::project::Setup;
use crate::screen;

/// Show a value, its type, and where it comes from
#[derive(clap::Args)]
pub struct Explain {
    /// The host whose variables count, or a group for each of its hosts
    host: String,
    /// A variable, or any expression as `when` has it
    expression: String,
    /// Look from inside this playbook: in the first play in which the expression has a value, and wherever it differs
    #[arg(long, value_name = "FILE")]
    playbook: Option<String>,
    /// Look from the first task with this name, which adds its own variables and its role's parameters
    #[arg(long, value_name = "NAME", requires = "playbook")]
    task: Option<String>,
    /// How to write the answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    playbook_dir: PlaybookDirFlag,
    #[command(flatten)]
    inventory: InventoryFlags,
    #[command(flatten)]
    vault: VaultFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Tool for Explain {
    fn run(self, mut config: Config, _: &Invocation) -> Result<u8> {
        self.playbook_dir.apply(&mut config);
        let mut setup = Setup::new(config)?;
        let playbook = self.playbook.as_ref().map(|name| setup.add_playbook(name)).transpose()?;
        let project = setup.open(&self.inventory, &self.vault, false, screen::report().clone())?;
        let hosts = self.find_hosts(&project)?;
        let viewpoints = match &playbook {
            Some(file) => self.viewpoints_in(&project, file, &hosts)?,
            None => {
                let site = project.site(&project.options().base_dir);
                vec![Viewpoint { site, hosts: hosts.clone(), play: None, role: None }]
            }
        };
        let answers = self.answers(&project, &viewpoints)?;
        screen::print(Masked::already(match self.format {
            Format::Text => {
                let is_group = project.variables().inventory().find_host(&self.host).is_none();
                let paragraphs = answers.iter().enumerate().map(|(index, answer)| answer.text(index == 0, is_group));
                paragraphs.collect::<Vec<_>>().join("\n\n")
            }
            Format::Json => {
                let mut documents = answers.iter().map(Answer::document);
                let first = documents.next().unwrap_or_default();
                json::to_string(&first.with("elsewhere", documents.collect::<Value>()).into(), &json::Style::READABLE)
            }
        }));
        Ok(0)
    }
}

/// A place from which variables are looked at.
struct Viewpoint {
    site: Site,
    hosts: Vec<HostId>,
    play: Option<(String, Option<Span>)>,
    role: Option<String>,
}

/// What some hosts have in common at one viewpoint.
struct Answer<'a> {
    viewpoint: &'a Viewpoint,
    hosts: Vec<Text>,
    explanation: Explanation,
}

impl Explain {
    /// A host comes before a group of the same name.
    fn find_hosts(&self, project: &Project) -> Result<Vec<HostId>> {
        let inventory = project.variables().inventory();
        if let Some(host) = inventory.find_host(&self.host) {
            return Ok(vec![host]);
        }
        let Some(group) = inventory.find_group(&self.host) else {
            let hosts = inventory.hosts().iter().map(|&host| inventory.host(host).name());
            let names = hosts.chain(inventory.groups().map(|group| inventory.group(group).name()));
            let message = format!("the inventory has no host or group `{}`", self.host);
            return Err(Diagnostic::error(message).suggest(&self.host, names));
        };
        match &inventory.members(group)[..] {
            [] => Err(Diagnostic::error(format!("the group `{}` has no hosts", self.host))),
            members => Ok(members.to_vec()),
        }
    }

    /// Each play for the hosts, and each use of a role in it; or with `--task`, each task of that name.
    fn viewpoints_in(&self, project: &Project, file: &PlaybookFile, wanted: &[HostId]) -> Result<Vec<Viewpoint>> {
        let wanted: HashSet<&HostId> = wanted.iter().collect();
        let mut viewpoints = Vec::new();
        for play in &project.load_playbook(file)?.plays {
            let outline = project.outline(play)?;
            let hosts: Vec<HostId> = outline.hosts.iter().filter(|host| wanted.contains(host)).copied().collect();
            if hosts.is_empty() {
                continue;
            }
            let viewpoint = |site: Site, role: Option<String>| Viewpoint {
                site,
                hosts: hosts.clone(),
                play: Some((play.title().to_string(), play.span)),
                role,
            };
            if self.task.is_none() {
                viewpoints.push(viewpoint(outline.site.clone(), None));
            }
            let mut roles = HashSet::new();
            let is_viewpoint = |task: &&Arc<Task>| match &self.task {
                Some(wanted) => task.name.as_ref().is_some_and(|name| name == wanted.as_str()),
                None => task.role.as_ref().is_some_and(|scope| roles.insert(Arc::as_ptr(&scope.role))),
            };
            for task in all_tasks(&outline.steps).filter(is_viewpoint) {
                let role = task.role.as_ref().map(|scope| scope.role.name.to_string());
                viewpoints.push(viewpoint(outline.site.at_task(task)?, role));
            }
        }
        if viewpoints.is_empty() {
            let task = self.task.as_ref().map(|name| format!(" has a task `{name}` and")).unwrap_or_default();
            return Err(Diagnostic::error(format!("no play of the playbook{task} runs on `{}`", self.host)));
        }
        Ok(viewpoints)
    }

    /// For each host its first value, and each later one that it has not had yet.
    fn answers<'a>(&self, project: &Project, viewpoints: &'a [Viewpoint]) -> Result<Vec<Answer<'a>>> {
        let expression = Text::from(without_braces(&self.expression)).trusted();
        let (mut answers, mut first_error) = (Vec::<Answer>::new(), None);
        let mut given = HashSet::new();
        for viewpoint in viewpoints {
            let mut positions = HashMap::new();
            for &host in &viewpoint.hosts {
                let explanation = project.explain(&project.scope(&viewpoint.site, Some(host))?, &expression)?;
                // One that is defined in terms of facts or results has an origin to show, if no value yet.
                if let Err(error) = &explanation.value
                    && !(error.is_undefined() && has_template(&explanation))
                {
                    first_error.get_or_insert(error.clone());
                    continue;
                }
                let origin = explanation.definitions.first().and_then(|winner| winner.span);
                let gist = (headline(&explanation), origin);
                if !given.insert((host, gist.clone())) {
                    continue;
                }
                let position = *positions.entry(gist).or_insert(answers.len());
                if position == answers.len() {
                    answers.push(Answer { viewpoint, hosts: Vec::new(), explanation });
                }
                answers[position].hosts.push(project.host_name(host));
            }
        }
        match first_error {
            Some(error) if answers.is_empty() => Err(self.with_advice(error, project, viewpoints, &expression)),
            _ => Ok(answers),
        }
    }

    /// The name that was meant may be one that only a later play has.
    fn with_advice(&self, error: Diagnostic, project: &Project, all: &[Viewpoint], expression: &str) -> Diagnostic {
        if !error.is_undefined() {
            return error;
        }
        let scopes = all.iter().filter_map(|at| project.scope(&at.site, at.hosts.first().copied()).ok());
        let names: BTreeSet<Text> = scopes.flat_map(|scope| scope.names()).collect();
        let name = expression.split(['.', '[', ' ', '|']).next().unwrap_or_default();
        let error =
            if names.contains(&Text::from(name)) { error } else { error.suggest(name, names.iter().map(Text::as_str)) };
        match self.playbook {
            Some(_) => error,
            None => error.note("the variables of plays and roles count only with `--playbook`"),
        }
    }
}

impl Answer<'_> {
    fn text(&self, is_first: bool, is_group: bool) -> String {
        const MAX_HOSTS: usize = 5;
        let mut places = Vec::new();
        if is_group {
            let (shown, others) = self.hosts.split_at(self.hosts.len().min(MAX_HOSTS));
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            places.push(format!("for {}{more}", shown.join(", ")));
        }
        if let Some(role) = &self.viewpoint.role {
            places.push(format!("in role '{role}'"));
        }
        if let Some((name, span)) = &self.viewpoint.play {
            let place = span.map(|span| format!(" at {}", span.masked())).unwrap_or_default();
            places.push(format!("in play '{name}'{place}"));
        }
        let start = if is_first { "" } else { "but " };
        let heading = (!places.is_empty()).then(|| format!("{start}{}:", secrets::mask(&places.join(", "))));
        heading.into_iter().chain(lines(&self.explanation)).collect::<Vec<_>>().join("\n")
    }

    fn document(&self) -> Map {
        let play = self.viewpoint.play.as_ref().map(|(name, span)| origin(*span).with("name", secrets::mask(name)));
        let hosts: Value = self.hosts.iter().map(|host| secrets::mask(host)).collect();
        document(&self.explanation).with("hosts", hosts).with("play", play).with("role", self.viewpoint.role.clone())
    }
}

/// An expression may be given as it stands in a playbook.
fn without_braces(expression: &str) -> &str {
    let inner = expression.trim().strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
    inner.filter(|inner| !inner.contains("{{")).unwrap_or(expression).trim()
}

fn has_template(explanation: &Explanation) -> bool {
    explanation.definitions.first().is_some_and(|definition| !definition.value.is_plain())
}

fn masked(value: &Value, is_secret: bool) -> Value {
    if is_secret { secrets::PLACEHOLDER.into() } else { churten_report::masked(value) }
}

fn literal(value: &Value) -> String {
    json::to_string(value, &json::Style { ensure_ascii: false, ..json::Style::default() })
}

fn why_shadowed(shadowed: &Definition, winner: &Definition) -> String {
    match shadowed.level == winner.level {
        true => format!("among {}, the later or more specific definition wins", winner.level),
        false => format!("{} rank above {}", winner.level, shadowed.level),
    }
}

fn headline(explanation: &Explanation) -> String {
    let expression = secrets::mask(&explanation.expression);
    match &explanation.value {
        Ok(Some(value)) => {
            let shown = literal(&masked(value, explanation.is_secret));
            format!("{expression} = {shown} ({})", value.type_name())
        }
        Ok(None) => format!("{expression} is omitted"),
        Err(error) => format!("{expression} has no value yet: {}", secrets::mask(&error.message)),
    }
}

fn lines(explanation: &Explanation) -> Vec<String> {
    let mut lines = vec![headline(explanation)];
    let place =
        |definition: &Definition| definition.span.map(|span| format!(" at {}", span.masked())).unwrap_or_default();
    let written = |definition: &Definition| literal(&masked(&definition.value, is_secret(definition)));
    if let Some((winner, shadowed)) = explanation.definitions.split_first() {
        let template = if has_template(explanation) { format!(" as {}", written(winner)) } else { String::new() };
        lines.push(format!("  set{} ({}){template}", place(winner), winner.level));
        let shadow = |other| format!("  shadows {}{}: {}", written(other), place(other), why_shadowed(other, winner));
        lines.extend(shadowed.iter().map(shadow));
    }
    lines.extend(explanation.inputs.iter().flat_map(self::lines).map(|line| format!("  {line}")));
    lines
}

fn origin(span: Option<Span>) -> Map {
    let is_file = span.is_some_and(|span| span.source.get().is_file());
    map! {
        "path" => span.map(|span| span.source.get().short_path()),
        "line" => span.filter(|_| is_file).map(Span::line),
    }
}

fn document(explanation: &Explanation) -> Map {
    let (winner, value) = (explanation.definitions.first(), explanation.value.as_ref().ok().and_then(Option::as_ref));
    let shadowed = explanation.definitions.iter().skip(1).map(|other| {
        let entry = origin(other.span).with("source", other.level.to_string());
        let entry = entry.with("value", masked(&other.value, is_secret(other))).with("type", other.value.type_name());
        entry.with("reason", winner.map(|winner| why_shadowed(other, winner)))
    });
    let mut document = map! {
        "expression" => secrets::mask(&explanation.expression),
        "value" => value.map(|value| masked(value, explanation.is_secret)),
        "type" => value.map(Value::type_name),
        "origin" => winner.map(|winner| origin(winner.span).with("source", winner.level.to_string())),
        "shadowed" => shadowed.collect::<Value>(),
        "inputs" => explanation.inputs.iter().map(document).collect::<Value>(),
    };
    document.extend(explanation.value.as_ref().err().map(|error| ("error", secrets::mask(&error.message))));
    document
}
