//! Going on with a faulty node, for a parser that collects faults.
//!
//! Leaving out a whole play or block for one bad key would hide the mistakes of all its tasks. So where it is plain
//! what the rest means, the fault is noted and the node is parsed without it.

use churten_source::{Category, Diagnostic, Result};
use churten_value::{Map, Value};

use super::fields::{self, Keys};
use super::{Parser, role};

impl Parser<'_> {
    /// A play or a block without the keys that it may not have.
    pub(super) fn with_valid_keys(&self, node: &Map, keys: Keys) -> Result<Map> {
        let mut valid = node.clone();
        for key in node.keys().filter(|key| !keys.has(key)) {
            self.tolerate(Err(keys.refusal(key).at(node.span())))?;
            valid.remove(&key.to_text());
        }
        Ok(valid)
    }

    /// The node with those of its `vars` that have valid names. Until ansible-core 2.18, they could be a list of
    /// dictionaries.
    pub(super) fn with_valid_vars(&self, node: &Map) -> Result<Map> {
        let Some(Err(fault)) = self.faults.map(|_| fields::vars(node)) else { return Ok(node.clone()) };
        let layers = fields::items(node, "vars");
        let mut vars = Map::new();
        layers.iter().filter_map(Value::as_map).for_each(|layer| vars.update(layer));
        let invalid: Vec<Value> =
            vars.keys().filter(|name| fields::check_variable_name(name).is_err()).cloned().collect();
        let is_outdated = invalid.is_empty() && layers.iter().all(|layer| layer.as_map().is_some());
        self.tolerate(Err(if is_outdated { fault.category(Category::Outdated { minor: 18 }) } else { fault }))?;
        for name in invalid {
            vars.remove(&name.to_text());
        }
        Ok(node.clone().with("vars", vars))
    }

    /// The node without its `module_defaults`, if those are faulty or name what is not installed.
    pub(super) fn with_valid_defaults(&self, node: Map) -> Result<Map> {
        let Some(defaults) = self.faults.and(node.get("module_defaults")) else { return Ok(node) };
        let Err(fault) = fields::keywords(&Map::new().with("module_defaults", defaults), self.loader) else {
            return Ok(node);
        };
        self.tolerate(Err(fault.at(node.span_of("module_defaults"))))?;
        let mut valid = node;
        valid.remove("module_defaults");
        Ok(valid)
    }

    /// A play with a faulty setting, and with only what its tasks need most.
    pub(super) fn without_settings(&self, node: &Map, fault: Diagnostic) -> Result<Map> {
        self.tolerate(Err(fault.at(node.span())))?;
        let mut plain = node.clone().with("hosts", "all");
        for key in node.names().filter(|key| !["hosts", "vars", "vars_files"].contains(key)) {
            plain.remove(key);
        }
        Ok(plain)
    }

    /// The `import_playbook` that does what an `include` among plays did, or else the node as it is.
    pub(super) fn with_import_for_include(&self, node: &Map) -> Result<Map> {
        let Some(file) = node.get("include").filter(|_| self.faults.is_some() && !node.contains_key("hosts")) else {
            return Ok(node.clone());
        };
        let fault = Diagnostic::error("`include` no longer brings in a playbook").help("write `import_playbook`");
        self.tolerate(Err(fault.at(node.key_span("include")).category(Category::Outdated { minor: 12 })))?;
        let Some(written) = file.as_text().filter(|text| !text.is_template() && !text.contains(' ')) else {
            // It has parameters, or a `playbook_dir` that meant another directory then.
            return Err(Diagnostic::error("this playbook is not known").at(file.span()).category(Category::Undefined));
        };
        let mut import = node.clone().with("import_playbook", written);
        import.retain(|key, _| ["import_playbook", "name", "tags", "vars", "when"].contains(&key.to_text().as_str()));
        Ok(import)
    }

    /// The `import_tasks` that does what a task with the removed `include` did, if there is one.
    pub(super) fn import_for_include(&self, node: &Map) -> Option<Map> {
        self.faults?;
        let key = ["include", "ansible.builtin.include"].into_iter().find(|key| node.contains_key(key))?;
        let is_looped = node.names().any(|name| name == "loop" || name.starts_with("with_"));
        let file = node.get(key).filter(|file| file.is_plain() && !file.to_text().contains(' ') && !is_looped)?;
        let mut import = node.clone().with("import_tasks", file.clone());
        for gone in [key, "static"] {
            import.remove(gone);
        }
        Some(import)
    }
}

/// A block around an `include_role`, with the keywords and variables of a `line` of `roles`, for a role that is not there.
pub(super) fn block_for_role(line: &Map) -> Option<Map> {
    let name = role::name_in_line(line)?;
    let mut vars = line.clone();
    vars.retain(|key, _| !role::ROLE_LINE.has(key) && fields::check_variable_name(key).is_ok());
    vars.update(&fields::vars(line).ok()?);
    let include = Map::new().with("include_role", Map::new().with("name", name)).with("vars", vars);
    let mut block = line.clone();
    block.retain(|key, _| role::ROLE_LINE.has(key) && !matches!(key.as_str(), Some("name" | "role" | "vars")));
    Some(block.with("block", vec![include]))
}
