//! What each word of a file is used as, by the look of the text.
//!
//! To say that nothing defines a name, the walk is not enough: the definition may be in a file that no playbook
//! reaches, in another inventory, in a script, or behind a syntax error. So this goes by indentation and punctuation,
//! never fails, and leans towards calling a word a definition.

mod text;
mod yaml;

use std::path::Path;

use text::{names_in_prose, scan_keys, scan_python, scan_settings, scan_shell, scan_template};
use yaml::scan_yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    /// It is set in an inventory, `group_vars` or `host_vars`.
    HostVariable,
    RoleDefault,
    /// It is at the top of another file of variables.
    FileVariable,
    /// It is set by `vars`, a role's parameter, a prompt or an argument spec.
    InlineVariable,
    /// It is set by `set_fact` or `register`.
    Assigned,
    LoopVariable,
    /// A template sets it for itself.
    Local,
    /// Any other key.
    Key,
    Read,
    /// It is read with `default` or `is defined`.
    Tested,
    /// It stands as a name in a comment, a message or a script.
    Documented,
    InManual,
    /// It stands in a plugin or a module, which may read or set it.
    Scripted,
}

impl Usage {
    pub const COUNT: usize = Self::Scripted as usize + 1;
    /// Those that give a variable a value outside a loop.
    pub const DEFINING: [Self; 5] =
        [Self::HostVariable, Self::RoleDefault, Self::FileVariable, Self::InlineVariable, Self::Assigned];
}

/// How the names of some files start whose keys are no variables.
const OF_OTHER_TOOLS: [&str; 3] = ["docker-compose.", "galaxy.yml", "mkdocs."];

/// Is given each word, its offset and its usage.
pub(crate) type Visit<'a> = dyn FnMut(&str, usize, Usage) + 'a;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// With the usage of the keys at its top.
    Yaml(Usage),
    /// With the usage of the keys in its text.
    Template(Usage),
    Manual,
    /// An INI inventory, or a file that may be one.
    Settings,
    Python,
    Shell,
}

impl FileKind {
    /// `None` for a file that says nothing about today's variables.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let is_below = |directory: &str| path.iter().rev().skip(1).take(3).any(|part| part == directory);
        let is_of_hosts = is_below("group_vars") || is_below("host_vars");
        let is_main = name.starts_with("main.") || is_below("main");
        let is_history = ["change", "history", "news"].iter().any(|start| name.to_lowercase().starts_with(start));
        // One playbook may write the inventory or the variables that the next is run with.
        let writes_variables =
            is_of_hosts || ["inventory", "parameters", "variables", "vars"].iter().any(|word| name.contains(word));
        let template = Self::Template(if writes_variables { Usage::HostVariable } else { Usage::Key });
        match path.extension().and_then(|extension| extension.to_str()).unwrap_or_default() {
            "j2" | "jinja" | "jinja2" => Some(template),
            "tmpl" | "tftpl" if writes_variables => Some(template),
            "md" | "rst" | "txt" | "adoc" => (!is_history).then_some(Self::Manual),
            _ if is_of_hosts => Some(Self::Yaml(Usage::HostVariable)),
            _ if is_below("templates") => Some(template),
            "yml" | "yaml" if OF_OTHER_TOOLS.iter().any(|start| name.starts_with(start)) && !is_below("vars") => {
                Some(Self::Yaml(Usage::Key))
            }
            "yml" | "yaml" if is_below("defaults") && is_main => Some(Self::Yaml(Usage::RoleDefault)),
            "yml" | "yaml" | "example" | "sample" | "dist" => Some(Self::Yaml(Usage::FileVariable)),
            "" if is_below("vars") || is_below("defaults") => Some(Self::Yaml(Usage::FileVariable)),
            "" | "cfg" | "fact" | "hcl" | "ini" | "json" | "tf" | "toml" | "tpl" => Some(Self::Settings),
            "py" => Some(Self::Python),
            "ps1" | "sh" => Some(Self::Shell),
            // Such as `hosts.staging`.
            _ if name.starts_with("hosts") || name.starts_with("inventory") => Some(Self::Settings),
            _ => None,
        }
    }

    pub fn scan(self, text: &str, visit: &mut Visit) {
        match self {
            // The members of a custom resource are the variables of an operator's roles.
            Self::Yaml(_) if text.contains("\nkind: CustomResourceDefinition") => {
                scan_yaml(text, Usage::Key, &mut |word, start, _| visit(word, start, Usage::Scripted))
            }
            Self::Yaml(at_top) => scan_yaml(text, at_top, visit),
            Self::Template(of_keys) => scan_template(
                text,
                0,
                &mut |part, base, visit| scan_keys(part, &text[base..], base, of_keys, visit),
                visit,
            ),
            Self::Manual => names_in_prose(text).for_each(|(start, name)| visit(name, start, Usage::InManual)),
            Self::Settings if !text.starts_with("#!") => scan_settings(text, visit),
            Self::Settings | Self::Shell => scan_shell(text, visit),
            Self::Python => scan_python(text, visit),
        }
    }
}
