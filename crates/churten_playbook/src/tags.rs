//! Choosing tasks by `--tags` and `--skip-tags`.

use churten_source::Result;
use churten_value::{Text, Value};

use crate::{Block, Step, Task};

#[derive(Clone, Debug, Default)]
pub struct TagFilter {
    /// Empty means `all`.
    pub only: Vec<String>,
    pub skip: Vec<String>,
}

/// Templates one of a task's tags.
type Render<'a> = dyn FnMut(&Task, &Value) -> Result<Value> + 'a;

impl Task {
    /// Its tags, inherited ones too. `render` is called only for templates.
    pub fn tags(&self, render: &mut Render) -> Result<Vec<Text>> {
        let mut tags = Vec::new();
        for tag in &self.keywords.tags {
            let tag = if tag.is_plain() { tag.clone() } else { render(self, tag)? };
            tags.extend(tag.as_items().iter().map(Value::to_text));
        }
        Ok(tags)
    }
}

impl TagFilter {
    /// The steps that are left. Handlers are never filtered.
    pub fn apply(&self, steps: &[Step], render: &mut Render) -> Result<Vec<Step>> {
        let mut kept = Vec::with_capacity(steps.len());
        for step in steps {
            match step {
                Step::Task(task) if self.selects(&task.tags(render)?) => kept.push(step.clone()),
                Step::Task(_) => {}
                Step::Block(whole) => Block {
                    block: self.apply(&whole.block, render)?,
                    rescue: self.apply(&whole.rescue, render)?,
                    always: self.apply(&whole.always, render)?,
                }
                .append_to(&mut kept),
            }
        }
        Ok(kept)
    }

    pub fn selects(&self, tags: &[Text]) -> bool {
        let is_untagged = tags.iter().all(|tag| tag == "untagged");
        let has = |wanted: &str| tags.iter().any(|tag| tag == wanted) || (is_untagged && wanted == "untagged");
        let is_asked_for = |wanted: &str| match wanted {
            "all" if !has("never") => true,
            "tagged" if !has("never") && !is_untagged => true,
            _ => has(wanted),
        };
        let is_skipped = |unwanted: &str| has(unwanted) || (unwanted == "tagged" && !is_untagged);
        let skips = |name: &str| self.skip.iter().any(|unwanted| unwanted == name);

        let is_wanted = has("always")
            || (self.only.is_empty() && is_asked_for("all"))
            || self.only.iter().any(|wanted| is_asked_for(wanted));
        let is_spared = match skips("all") {
            true => has("always") && !skips("always"),
            false => !self.skip.iter().any(|unwanted| is_skipped(unwanted)),
        };
        is_wanted && is_spared
    }
}
