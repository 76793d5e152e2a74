//! `--syntax-check`, `--list-hosts`, `--list-tasks` and `--list-tags`.

use std::collections::BTreeSet;

use churten_engine::{PlayOutline, Project};
use churten_loader::PlaybookFile;
use churten_playbook::{Play, Step, Task};
use churten_report::{Masked, masked_format};
use churten_source::Result;
use churten_value::{Text, Value};

use crate::screen;

pub struct Listing {
    pub hosts: bool,
    pub tasks: bool,
    pub tags: bool,
}

/// Reads a playbook, and shows of each play what `listing` asks for.
pub fn show(project: &Project, name: &str, file: &PlaybookFile, listing: Option<&Listing>) -> Result<()> {
    let shown = if file.collection.is_some() && !std::path::Path::new(name).exists() {
        file.path.as_path()
    } else {
        name.as_ref()
    };
    let mut text = masked_format!("\nplaybook: {}\n", shown.display().to_string());
    for (index, play) in super::load(project, file)?.plays.iter().enumerate() {
        let outline = project.outline(play)?;
        if let Some(listing) = listing {
            text += masked_format!("\n  play #{} {}", index + 1, listing.describe(project, play, &outline)?);
        }
    }
    screen::print(&text);
    Ok(())
}

impl Listing {
    fn describe(&self, project: &Project, play: &Play, outline: &PlayOutline) -> Result<Masked> {
        let mut all_tags: BTreeSet<Text> = project.tags_of(&play.gather_task(), &outline.site)?.into_iter().collect();
        all_tags.retain(|_| !play.keywords.tags.is_empty());
        let mut text = masked_format!(
            "({}): {}\tTAGS: [{}]\n",
            joined(&outline.patterns, ","),
            &outline.name,
            joined(&all_tags, ",")
        );
        if self.hosts {
            text += masked_format!(
                "    pattern: {}\n    hosts ({}):\n",
                &Value::from(outline.patterns.clone()),
                outline.hosts.len()
            );
            text += outline.hosts.iter().map(|&host| masked_format!("      {}\n", &project.host_name(host))).collect();
        }
        text += Masked::already(if self.tasks { "    tasks:\n" } else { "" });
        for task in expected_tasks(&outline.steps).into_iter().filter(|_| self.tasks || self.tags) {
            let tags: BTreeSet<Text> = project.tags_of(task, &outline.site)?.into_iter().collect();
            if self.tasks {
                let name = task.name.as_ref().filter(|name| name.is_truthy()).map(Value::to_text);
                let title = name.map_or_else(|| task.action_name.to_string(), |name| task.title(Some(&name)));
                text += masked_format!("      {}\tTAGS: [{}]\n", title, joined(&tags, ", "));
            }
            all_tags.extend(tags);
        }
        if self.tags {
            text += masked_format!("      TASK TAGS: [{}]\n", joined(&all_tags, ", "));
        }
        Ok(text)
    }
}

/// As in Ansible, `rescue` and `always` are left out.
fn expected_tasks(steps: &[Step]) -> Vec<&Task> {
    let mut tasks = Vec::new();
    for step in steps {
        match step {
            Step::Task(task) if task.is_implicit => {}
            Step::Task(task) => tasks.push(&**task),
            Step::Block(block) => tasks.extend(expected_tasks(&block.block)),
        }
    }
    tasks
}

fn joined<'a>(items: impl IntoIterator<Item = &'a Text>, separator: &str) -> String {
    items.into_iter().map(Text::as_str).collect::<Vec<_>>().join(separator)
}
