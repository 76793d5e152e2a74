//! A collection's `meta/runtime.yml` entry for one plugin.

use churten_value::Value;

/// What a collection says about one of its names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// The full name that this one stands for.
    pub redirect: Option<String>,
    pub deprecation: Option<Retirement>,
    pub tombstone: Option<Retirement>,
    /// For a module, the action that runs it.
    pub action_plugin: Option<String>,
}

/// When a plugin goes, or went.
#[derive(Clone, Debug, PartialEq)]
pub struct Retirement {
    pub version: Option<String>,
    pub date: Option<String>,
    pub advice: String,
}

impl Route {
    pub(crate) fn parse(entry: &Value) -> Self {
        let retirement = |key| {
            entry.get(key).filter(|notice| notice.is_truthy()).map(|notice| Retirement {
                version: text(notice, "removal_version"),
                date: text(notice, "removal_date"),
                advice: text(notice, "warning_text").unwrap_or_default(),
            })
        };
        Self {
            redirect: text(entry, "redirect"),
            deprecation: retirement("deprecation"),
            tombstone: retirement("tombstone"),
            action_plugin: text(entry, "action_plugin"),
        }
    }
}

fn text(entry: &Value, key: &str) -> Option<String> {
    entry.get(key).filter(|value| value.is_truthy()).map(Value::to_string)
}

impl Retirement {
    /// `opening`, the collection's advice, and when the plugin `fate` ("was removed", "will be removed").
    pub(crate) fn announce(&self, opening: &str, fate: &str, collection: &str) -> String {
        let advice = match self.advice.trim() {
            "" => String::new(),
            advice if advice.ends_with(['.', '!', '?']) => format!(" {advice}"),
            advice => format!(" {advice}."),
        };
        let owner = match collection {
            crate::collections::BUILTIN => "ansible-core".to_owned(),
            other => format!("collection '{other}'"),
        };
        let when = match (&self.date, &self.version) {
            (Some(date), _) => format!(" in a release after {date}"),
            (None, Some(version)) => format!(" version {version}"),
            (None, None) => String::new(),
        };
        format!("{opening}{advice} This feature {fate} from {owner}{when}.")
    }
}
