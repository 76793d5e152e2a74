use churten_config::{Overrides, Setting, base, settings};
use churten_source::{Diagnostic, notices};
use churten_template::{Error, Result, Val};

use crate::{Call, Declaration};

pub const LOOKUP: Declaration = Declaration::new("config", "The values of settings, or of a plugin's options.", run)
    .options(Options::DECLARED)
    .pure();

settings! {
    struct Options {
        /// What a name that is no setting leads to.
        on_missing: String = "on_missing", default("error"), choices("error", "warn", "skip");
        /// The kind of plugin whose options are meant.
        plugin_type: Option<String> = "plugin_type", choices(
            "become", "cache", "callback", "cliconf", "connection", "httpapi", "inventory", "lookup", "netconf", "shell", "vars"
        );
        /// The plugin whose options are meant.
        plugin_name: Option<String> = "plugin_name";
        /// Whether each result is a pair of the value and where it was set.
        show_origin: bool = "show_origin";
    }
}

fn run(call: &Call) -> Result<Vec<Val>> {
    let options = call.options(Options::resolve)?;
    let known: Vec<&Setting> = match (options.plugin_type.as_deref(), options.plugin_name.as_deref()) {
        (None, None) if call.terms.iter().filter_map(Val::as_str).any(is_only_ansibles) => {
            return call.ask_python("only ansible-core knows this setting");
        }
        (None, None) => base::all().collect(),
        (Some("lookup"), Some(name)) if let Some(lookup) = crate::declaration(name) => lookup.options.iter().collect(),
        (Some(kind), Some(name)) => match call.context.plugin_settings(kind, name) {
            none if none.is_empty() => return call.ask_python(&format!("the {kind} plugin '{name}' is not native")),
            settings => settings,
        },
        _ => {
            // Upstream's `lookup_config` target matches on "Both plugin_type and plugin_name".
            return Err(Error::new("Both plugin_type and plugin_name are needed to find a plugin's setting"));
        }
    };
    let variables = |name: &str| call.templar.variable(name);
    let mut values = Vec::new();
    for term in call.terms {
        let name =
            term.as_str().ok_or_else(|| Error::expected("a string", term).context("Invalid setting identifier"))?;
        let Some(setting) = known.iter().find(|setting| setting.name == name) else {
            let message = format!("No config definition exists for '{name}'.");
            let missing = |problem: Diagnostic| problem.suggest(name, known.iter().map(|setting| setting.name));
            match options.on_missing.as_str() {
                "error" => return Err(missing(Diagnostic::error(message)).into()),
                "warn" => notices::warn(missing(Diagnostic::warning(message)).context(format!("Skipping {name}"))),
                _ => {}
            }
            continue;
        };
        let found = call.config().resolve(setting, &Overrides::variables(&variables))?;
        let value = Val::from(found.value.map_text(&|text| text.clone().untrusted()));
        values.push(if options.show_origin { Val::list(vec![value, found.origin.to_string().into()]) } else { value });
    }
    Ok(values)
}

/// Its internal settings, and those that mean nothing here, whose defaults are not declared.
fn is_only_ansibles(name: &str) -> bool {
    let mut unused = base::Needless::DECLARED.iter().chain(base::Unsupported::DECLARED);
    name.starts_with('_') || unused.any(|setting| setting.name == name && setting.default.is_none())
}
