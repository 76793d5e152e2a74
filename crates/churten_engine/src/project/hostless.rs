//! Templates that are rendered before there are hosts: in inventory sources, and in the names of static imports.

use std::rc::Rc;
use std::sync::Arc;

use churten_inventory::Templating;
use churten_playbook::{ImportSite, StaticTemplar};
use churten_python::PluginProcess;
use churten_source::Result;
use churten_template::Templar;
use churten_value::{Map, Text, Value};
use churten_vars::PlayVars;

use super::Project;

impl Project {
    fn templar_of(&self, vars: &Map) -> Templar {
        self.templar_over(Rc::new(vars.clone()), None, PluginProcess::main(self.python()))
    }
}

impl Templating for Project {
    fn expression(&self, expression: &Text, vars: &Map) -> Result<Value> {
        Ok(self.templar_of(vars).evaluate(expression)?.unwrap_or_default())
    }

    fn condition(&self, condition: &Value, vars: &Map) -> Result<bool> {
        self.templar_of(vars).condition(condition)
    }

    fn render(&self, value: &Value, vars: &Map) -> Result<Option<Value>> {
        self.templar_of(vars).template(value)
    }

    fn cached_facts(&self, host: &str) -> Option<Map> {
        Some(self.variables().facts(&host.into()).ok()?.raw().clone()).filter(|facts| !facts.is_empty())
    }
}

impl StaticTemplar for Project {
    fn render(&self, value: &Value, import: &ImportSite) -> Result<Value> {
        let mut site = self.site(import.playbook_dir);
        if let Some(play) = import.play {
            site = site.in_play(PlayVars::new(self.config(), play, import.roles));
        }
        if let Some(task) = import.task {
            site = site.at_task(&Arc::new(task.clone()))?;
        }
        let mut scope = self.scope(&site, None)?;
        if let Some(vars) = import.import_vars {
            scope.add_locals(vars);
            scope.add_locals(&self.variables().extra_vars());
        }
        self.templar(scope).template_required(value)
    }
}
