//! The `environment` keyword.

use churten_source::{Diagnostic, Result, notices};
use churten_template::Templar;
use churten_transport::Environment;
use churten_value::{Map, Value};

/// `layers` are maps or templates of maps, the strongest last.
pub(super) fn render(templar: &Templar, layers: &[Value]) -> Result<Environment> {
    let mut variables = Map::new();
    for layer in layers {
        add(templar, layer, &mut variables)
            .map_err(|error| error.at(layer.span()).context("Error processing keyword 'environment'"))?;
    }
    Ok(variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect())
}

fn add(templar: &Templar, layer: &Value, variables: &mut Map) -> Result<()> {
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
            Err(error) if error.is_undefined() && reads_host_environment(&error, value) => {}
            rendered => variables.extend(rendered?.map(|value| (name, value))),
        }
    }
    Ok(())
}

fn reads_host_environment(error: &Diagnostic, written: &Value) -> bool {
    let asks_for_facts = written.as_str().is_some_and(|text| text.contains("ansible_facts"));
    error.message.contains("ansible_env") || asks_for_facts && error.message.contains("'env'")
}
