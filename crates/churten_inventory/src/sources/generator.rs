//! The `generator` plugin: a host for each combination of values, with groups named by templates.

use churten_config::{Overrides, settings};
use churten_source::{Diagnostic, Result};
use churten_value::{Map, Text, Value};

use super::{Reading, Templating};
use crate::edit::HOSTS;
use crate::{GroupId, Inventory};

settings! {
    struct Options {
        /// The `name` of each host, and its `parents`.
        hosts: Map = "hosts", required();
        /// Lists of values, by the name that templates know them by.
        layers: Map = "layers", required();
        /// Whether templates see extra variables.
        use_extra_vars: bool = "use_extra_vars", default("false"),
            env("ANSIBLE_INVENTORY_USE_EXTRA_VARS", "ANSIBLE_GENERATOR_USE_EXTRA_VARS"),
            ini("inventory_plugins.use_extra_vars", "inventory_plugin_generator.use_extra_vars");
    }
}

/// One value from each layer.
struct Combination<'a> {
    templating: &'a dyn Templating,
    vars: Map,
}

pub(super) fn read(reading: &Reading, inventory: &mut Inventory) -> Result<()> {
    let options = Options::resolve(reading.config(), &Overrides::direct(&reading.options_for("generator")?))?;
    let count = options.layers.values().fold(1, |count: usize, layer| count.saturating_mul(layer.as_items().len()));
    HOSTS.check(count)?;
    let mut vars = if options.use_extra_vars { reading.sources.extra_vars.clone() } else { Map::new() };
    let element = Value::from(options.hosts);
    for index in 0..count {
        let mut rest = index;
        for (name, layer) in options.layers.iter().rev() {
            let layer = layer.as_items();
            vars.insert(name, &layer[rest % layer.len()]);
            rest /= layer.len();
        }
        let combination = Combination { templating: &*reading.sources.templating, vars: vars.clone() };
        let name = combination.name(&element, || "`hosts` has no name".into())?;
        let host = inventory.add_host(&name, None)?;
        for parent in combination.add_parents(&name, &element, inventory)? {
            inventory.add_to_group(parent, host);
        }
    }
    Ok(())
}

impl Combination<'_> {
    fn name(&self, element: &Value, missing: impl FnOnce() -> String) -> Result<Text> {
        let name = self.templating.render(element.get("name").unwrap_or(&Value::None), &self.vars)?;
        let missing = || Diagnostic::parse_error(missing()).at(element.span());
        name.filter(Value::is_truthy).map(|name| name.to_text()).ok_or_else(missing)
    }

    fn add_parents(&self, name: &str, element: &Value, inventory: &mut Inventory) -> Result<Vec<GroupId>> {
        let parents = element.get("parents").map_or(&[][..], Value::as_items);
        parents.iter().map(|parent| self.add_group(name, parent, inventory)).collect()
    }

    fn add_group(&self, child: &str, element: &Value, inventory: &mut Inventory) -> Result<GroupId> {
        // Upstream's `inventory_generator` target matches on these words.
        let group_name = self.name(element, || format!("Element {child} has a parent with no name."))?;
        let group = inventory.add_group(&group_name)?;
        for (name, value, span) in element.get("vars").and_then(Value::as_map).into_iter().flat_map(Map::iter_spanned) {
            // Templates inside lists and dictionaries are left for the play.
            let value =
                if value.as_str().is_some() { self.templating.render(value, &self.vars)? } else { Some(value.clone()) };
            if let Some(value) = value {
                inventory.set_group_variable(group, name, value, span);
            }
        }
        for parent in self.add_parents(&group_name, element, inventory)? {
            inventory.add_child(parent, group)?;
        }
        Ok(group)
    }
}
