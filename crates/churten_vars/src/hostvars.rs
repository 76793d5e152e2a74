//! `hostvars`: every host's variables, of which only those that are read are looked at.

use std::rc::Rc;

use churten_template::{Binding, Scope};
use churten_value::{Text, repr};

use crate::Site;

pub(crate) struct HostVars {
    site: Site,
}

impl HostVars {
    /// `site` is outside any play.
    pub fn new(site: Site) -> Self {
        Self { site }
    }
}

impl Scope for HostVars {
    fn get(&self, name: &str) -> Option<Binding> {
        let host = self.site.variables.inventory().find_host(name)?;
        Some(match self.site.scope_of_other(host, &|_, value| Ok(value.clone())) {
            Ok(mut scope) => {
                scope.is_member = true;
                Binding::View(Rc::new(scope))
            }
            Err(error) => Binding::Failed(error),
        })
    }

    fn names(&self) -> Vec<Text> {
        let inventory = self.site.variables.inventory();
        inventory.hosts().iter().map(|&id| inventory.host(id).name().clone()).collect()
    }

    fn count(&self) -> usize {
        self.site.variables.inventory().hosts().len()
    }

    fn type_name(&self) -> &'static str {
        "HostVars"
    }

    fn missing(&self, name: &str) -> Option<String> {
        Some(format!("hostvars[{}] is undefined", repr::string(name)))
    }
}
