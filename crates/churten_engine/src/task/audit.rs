//! What a host needs to know to enter a native module's call in its log.

use churten_actions::{Failure, Task};
use churten_protocol::Audit;
use churten_source::secrets;
use churten_value::{Map, Value};

use super::context::Context;

/// There is no entry under `no_log` or `no_target_syslog`.
pub(super) fn settings(context: &Context, args: &Map) -> Result<Option<Audit>, Failure> {
    let settings = &context.config().modules;
    let is_switched_off = context.target_variable("ansible_no_target_syslog")?.and_then(|value| value.to_switch());
    if context.call.no_log || is_switched_off.unwrap_or(settings.no_target_syslog) {
        return Ok(None);
    }
    let text = |name| -> Result<Option<String>, Failure> {
        Ok(context.target_variable(name)?.filter(Value::is_truthy).map(|value| value.to_string().trim().to_owned()))
    };
    let mut found = Vec::new();
    if secrets::any() {
        for value in args.values() {
            collect_secrets(value, &mut found);
        }
        // A path may name a variable, and is logged with its value.
        for (_, value) in &context.call.environment {
            found.extend(secrets::found_in(value));
        }
    }
    Ok(Some(Audit {
        facility: text("ansible_syslog_facility")?.unwrap_or_else(|| settings.syslog_facility.clone()),
        prefix: text("ansible_target_log_info")?.or_else(|| settings.target_log_info.clone()),
        secrets: found,
    }))
}

fn collect_secrets(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::List(items) => items.iter().for_each(|item| collect_secrets(item, found)),
        Value::Map(entries) => {
            for (key, item) in entries.iter() {
                collect_secrets(key, found);
                collect_secrets(item, found);
            }
        }
        scalar => found.extend(secrets::found_in(&scalar.to_text())),
    }
}
