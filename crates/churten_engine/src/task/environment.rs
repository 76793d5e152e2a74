//! The `environment` keyword.

use churten_source::{Diagnostic, Result, notices};
use churten_template::Templar;
use churten_transport::Environment;
use churten_value::{Map, Value};

/// `layers` are maps or templates of maps, the strongest last.
pub(super) fn render(templar: &Templar, layers: &[Value], gathers_facts: bool) -> Result<Environment> {
    let mut variables = Map::new();
    for layer in layers {
        add(templar, layer, gathers_facts, &mut variables)
            .map_err(|error| error.at(layer.span()).context("Error processing keyword 'environment'"))?;
    }
    Ok(variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect())
}

fn add(templar: &Templar, layer: &Value, gathers_facts: bool, variables: &mut Map) -> Result<()> {
    let Value::Map(written) = layer else {
        match templar.template(layer)? {
            None => {}
            Some(Value::Map(rendered)) => variables.update(&rendered),
            Some(other) => {
                let message =
                    format!("`environment` takes a dictionary, so this is left out: it is {}", other.describe());
                notices::warn(Diagnostic::warning(message).at(layer.span()));
            }
        }
        return Ok(());
    };
    for (name, value) in written.iter() {
        match templar.template(value) {
            // A play may extend the host's PATH, which is not known while its facts are being gathered.
            Err(error) if lacks_host_environment(&error, gathers_facts) => {}
            rendered => variables.extend(rendered?.map(|value| (name, value))),
        }
    }
    Ok(())
}

/// Whether what is missing is `ansible_env` or `ansible_facts.env`.
fn lacks_host_environment(error: &Diagnostic, gathers_facts: bool) -> bool {
    match error.missing_name.as_deref() {
        Some("ansible_env") => true,
        Some("env") => gathers_facts,
        _ => false,
    }
}
