//! `churten explain`.

use churten_config::Config;
use churten_engine::Project;
use churten_engine::explain::{Explanation, is_secret};
use churten_inventory::HostId;
use churten_loader::PlaybookFile;
use churten_playbook::all_tasks;
use churten_report::Masked;
use churten_source::{Diagnostic, Result, Span, secrets};
use churten_value::{Map, Text, Value, json, map};
use churten_vars::{Definition, Site};

use super::{Invocation, Tool};
use crate::flags::{InventoryFlags, PlaybookDirFlag, VaultFlags};
use crate::project::Setup;
use crate::screen;

/// Show a value, its type, and where it comes from
#[derive(clap::Args)]
pub struct Explain {
    /// The host whose variables count
    host: String,
    /// A variable, or any expression as `when` has it
    expression: String,
    /// Look from inside this playbook: in the first play for the host in which the expression has a value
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
        let host = self.find_host(&project)?;
        let sites = match &playbook {
            Some(file) => self.sites_in(&project, file, host)?,
            None => vec![project.site(&project.options().base_dir)],
        };
        let explanation = self.first_with_value(&project, &sites, host)?;
        screen::print(Masked::already(match self.format {
            Format::Text => lines(&explanation).join("\n"),
            Format::Json => json::to_string(&document(&explanation).into(), &json::Style::READABLE),
        }));
        Ok(0)
    }
}

impl Explain {
    fn find_host(&self, project: &Project) -> Result<HostId> {
        let inventory = project.variables().inventory();
        let names = inventory.hosts().iter().map(|&host| inventory.host(host).name());
        let unknown =
            || Diagnostic::error(format!("the inventory has no host `{}`", self.host)).suggest(&self.host, names);
        inventory.find_host(&self.host).ok_or_else(unknown)
    }

    fn sites_in(&self, project: &Project, file: &PlaybookFile, host: HostId) -> Result<Vec<Site>> {
        let mut sites = Vec::new();
        for play in &project.load_playbook(file)?.plays {
            let outline = project.outline(play)?;
            let Some(wanted) = &self.task else {
                sites.extend(outline.hosts.contains(&host).then_some(outline.site));
                continue;
            };
            let named =
                all_tasks(&outline.steps).find(|task| task.name.as_ref().is_some_and(|name| name == wanted.as_str()));
            sites.extend(
                named.filter(|_| outline.hosts.contains(&host)).map(|task| outline.site.at_task(task)).transpose()?,
            );
        }
        Ok(sites)
    }

    fn first_with_value(&self, project: &Project, sites: &[Site], host: HostId) -> Result<Explanation> {
        let (expression, mut first_error) = (Text::from(without_braces(&self.expression)).trusted(), None);
        for site in sites {
            let explanation = project.explain(&project.scope(site, Some(host))?, &expression)?;
            match &explanation.value {
                // One that is defined in terms of facts or results has an origin to show, if no value yet.
                Err(error)
                    if explanation.definitions.is_empty() || !error.is_undefined() || !has_template(&explanation) =>
                {
                    first_error.get_or_insert(error.clone());
                }
                _ => return Ok(explanation),
            }
        }
        Err(first_error.unwrap_or_else(|| {
            let task = self.task.as_ref().map(|name| format!(" has a task `{name}` and")).unwrap_or_default();
            Diagnostic::error(format!("no play of the playbook{task} runs on `{}`", self.host))
        }))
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

fn lines(explanation: &Explanation) -> Vec<String> {
    let expression = secrets::mask(&explanation.expression);
    let mut lines = vec![match &explanation.value {
        Ok(Some(value)) => {
            let shown = literal(&masked(value, explanation.is_secret));
            format!("{expression} = {shown} ({})", value.type_name())
        }
        Ok(None) => format!("{expression} is omitted"),
        Err(error) => format!("{expression} has no value yet: {}", secrets::mask(&error.message)),
    }];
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
