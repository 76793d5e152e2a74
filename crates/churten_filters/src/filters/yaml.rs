//! YAML, byte for byte as PyYAML writes it.

use std::collections::HashMap;

use churten_source::limits::NESTING;
use churten_source::{Diagnostic, notices};
use churten_template::limits::{ITEMS, RENDER_SIZE};
use churten_template::{Error, Function, Keywords, Rest, Result, Val};
use churten_value::{Text, Value};
use churten_yaml::{Collection, DumpOptions, Node, Style};

pub fn family() -> Vec<Function> {
    vec![
        Function::new("from_yaml(data)", "The value that YAML text stands for.", from_yaml),
        Function::new("from_yaml_all(data)", "A list of the documents in YAML text.", from_yaml_all),
        Function::new(
            "to_yaml(a, *args, default_flow_style, **kwargs)",
            "The value as YAML. Takes PyYAML's `indent`, `width`, `sort_keys`, `explicit_start` and other options, and \
             `vault_behavior`: `decrypt`, `keep_encrypted`, `redact` or `fail`.",
            to_yaml,
        ),
        Function::new(
            "to_nice_yaml(a, indent=4, *args, default_flow_style=false, **kwargs)",
            "Like `to_yaml`, with no brackets.",
            to_nice_yaml,
        ),
    ]
}

fn from_yaml(data: Val) -> Result<Val> {
    match &data {
        Val::Str(text) => Ok(churten_yaml::parse(text, text.is_trusted()).map_err(unreadable)?.into()),
        Val::None => Ok(data),
        _ => Ok(passed_through("from_yaml", data)),
    }
}

fn from_yaml_all(data: Val) -> Result<Val> {
    match &data {
        Val::Str(text) => Ok(churten_yaml::parse_all(text, text.is_trusted()).map_err(unreadable)?.into()),
        Val::None => Ok(Val::list(Vec::new())),
        _ => Ok(passed_through("from_yaml_all", data)),
    }
}

/// It fails the task, and is no error in a playbook's own syntax.
fn unreadable(error: Diagnostic) -> Error {
    Error::from(error.category(churten_source::Category::General)).blame(0)
}

fn passed_through(filter: &str, data: Val) -> Val {
    let message = format!("`{filter}` reads text, so it passes this '{}' through unchanged", data.type_name());
    notices::warn(Diagnostic::deprecation(message).at(data.span()).help(format!("leave out `{filter}`")));
    data
}

fn to_nice_yaml(
    value: Val,
    indent: Option<Val>,
    ignored: Rest,
    flow: Option<bool>,
    mut options: Keywords,
) -> Result<String> {
    options.0.push(("indent".into(), indent.into()));
    to_yaml(value, ignored, flow, options)
}

/// Ansible ignores positional arguments here, and people do write `to_yaml(2)`.
fn to_yaml(value: Val, _ignored: Rest, flow: Option<bool>, mut options: Keywords) -> Result<String> {
    let vaults = match options.take::<Option<Text>>("vault_behavior")?.flatten().as_deref() {
        None | Some("") => Vaults::Unspecified,
        Some("decrypt") => Vaults::Decrypt,
        Some("keep_encrypted") => Vaults::KeepEncrypted,
        Some("redact") => Vaults::Redact,
        Some("fail") => Vaults::Fail,
        // Upstream's `filter_core` target matches on these words.
        Some(_) => return Err(Error::new("The vault parameter must be one of decrypt, keep_encrypted, redact, fail")),
    };
    let options = DumpOptions { flow, ..dump_options(options)? };
    let node = Builder { vaults, seen: HashMap::new(), count: 0, bytes: 0 }.node(&value, 0)?;
    Ok(churten_yaml::dump_node(&node, &options)?)
}

fn dump_options(mut given: Keywords) -> Result<DumpOptions> {
    let mut options = DumpOptions::default();
    for (name, number) in [("indent", &mut options.layout.indent), ("width", &mut options.layout.width)] {
        *number = given.take::<Option<f64>>(name)?.flatten().map_or(*number, |given| given as i32);
    }
    for (name, switch) in [
        ("canonical", &mut options.layout.canonical),
        ("sort_keys", &mut options.sort_keys),
        ("explicit_start", &mut options.explicit_start),
        ("explicit_end", &mut options.explicit_end),
    ] {
        *switch = given.take(name)?.unwrap_or(*switch);
    }
    let mut text = |name| given.take::<Option<Text>>(name).map(Option::flatten);
    options.style = match text("default_style")?.as_deref() {
        Some("'") => Style::SingleQuoted,
        Some("\"") => Style::DoubleQuoted,
        Some("|") => Style::Literal,
        Some(">") => Style::Folded,
        _ => Style::Plain,
    };
    let line_break = text("line_break")?;
    options.layout.line_break =
        ["\r\n", "\r"].into_iter().find(|known| line_break.as_deref() == Some(known)).unwrap_or("\n");
    if text("encoding")?.is_some_and(|encoding| !["utf-8", "utf8"].contains(&encoding.to_lowercase().as_str())) {
        return Err(Error::new("YAML is only written as UTF-8"));
    }
    options.version = match given.take::<Option<Vec<i64>>>("version")?.flatten().as_deref() {
        None => None,
        Some([1, minor @ (1 | 2)]) => Some((1, *minor as i32)),
        Some(_) => return Err(Error::new("the version is [1, 1] or [1, 2]")),
    };
    given.finish()?;
    Ok(options)
}

#[derive(Clone, Copy)]
enum Vaults {
    Unspecified,
    Decrypt,
    KeepEncrypted,
    Redact,
    Fail,
}

struct Builder {
    vaults: Vaults,
    /// Keeps each collection alive, so that no other can get its address.
    seen: HashMap<usize, Val>,
    count: usize,
    bytes: usize,
}

impl Builder {
    /// A list or dict that is put into a value twice becomes an alias, as in Ansible.
    fn node(&mut self, value: &Val, depth: usize) -> Result<Node> {
        NESTING.check(depth)?;
        self.count += 1;
        ITEMS.check(self.count)?;
        let identity = value.identity();
        self.seen.extend(identity.map(|identity| (identity, value.clone())));
        let is_kept = |member: &Val| !matches!(member, Val::Omit);
        Ok(match value {
            Val::List(_) | Val::Tuple(_) => {
                let members = value.iter()?.filter(is_kept).map(|item| self.node(&item, depth + 1));
                Node::Sequence(Collection { members: members.collect::<Result<_>>()?, identity })
            }
            Val::Dict(dict) => {
                let entries = dict.iter().filter(|(_, member)| is_kept(member));
                let members =
                    entries.map(|(key, member)| Ok((self.node(&key, depth + 1)?, self.node(&member, depth + 1)?)));
                Node::Mapping(Collection { members: members.collect::<Result<_>>()?, identity })
            }
            Val::Bytes(bytes) => Node::Binary(bytes.to_vec()),
            _ => Node::Scalar(self.scalar(value)?),
        })
    }

    fn scalar(&mut self, value: &Val) -> Result<Value> {
        self.bytes += value.as_str().map_or(0, str::len);
        RENDER_SIZE.check(self.bytes)?;
        let Some(encrypted) = value.encrypted() else { return value.to_value() };
        match self.vaults {
            _ if value.check().is_err() => Ok(Value::Vault(encrypted)),
            Vaults::Unspecified if encrypted.is_fresh() => Ok(Value::Vault(encrypted)),
            Vaults::KeepEncrypted => Ok(Value::Vault(encrypted)),
            Vaults::Unspecified | Vaults::Decrypt => value.to_value(),
            Vaults::Redact => Ok("<redacted>".into()),
            // Upstream's `filter_core` target matches on these words.
            Vaults::Fail => Err(Error::new("Attempted to dump a vaulted value")),
        }
    }
}
