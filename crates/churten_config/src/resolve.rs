//! Finding a setting's value, in Ansible's order of precedence.

use std::fmt;
use std::path::Path;

use churten_source::{Category, Diagnostic, Result, notices, secrets};
use churten_value::{Map, Text, Value};

use crate::convert::unquote;
use crate::{Config, FromSetting, Kind, Setting};

/// What a task or a caller adds to the configuration, strongest first.
#[derive(Clone, Copy, Default)]
pub struct Overrides<'a> {
    /// Values by setting name: a lookup's keyword arguments, or an inventory plugin's file.
    pub direct: Option<&'a Map>,
    /// Gives a variable, already templated.
    pub variables: Option<&'a Lookup<'a>>,
    /// The values of playbook keywords.
    pub keywords: Option<&'a Map>,
}

type Lookup<'a> = dyn Fn(&str) -> Result<Option<Value>> + 'a;

impl<'a> Overrides<'a> {
    pub const NONE: Self = Self { direct: None, variables: None, keywords: None };

    pub fn direct(values: &'a Map) -> Self {
        Self { direct: Some(values), ..Self::NONE }
    }

    pub fn variables(variables: &'a Lookup<'a>) -> Self {
        Self { variables: Some(variables), ..Self::NONE }
    }
}

/// A setting's value, which is null if it has none.
#[derive(Clone, Debug)]
pub struct Resolved<'a> {
    pub value: Value,
    pub origin: Origin<'a>,
}

/// Where a setting got its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin<'a> {
    Direct,
    Variable(&'static str),
    Keyword(&'static str),
    Flag(&'static str),
    Environment(&'static str),
    File(&'a Path),
    Default,
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Direct => f.write_str("Direct"),
            Self::Variable(name) => write!(f, "var: {name}"),
            Self::Keyword(name) => write!(f, "keyword: {name}"),
            Self::Flag(name) => write!(f, "cli: {name}"),
            Self::Environment(name) => write!(f, "env: {name}"),
            Self::File(path) => path.display().fmt(f),
            Self::Default => f.write_str("default"),
        }
    }
}

impl Config {
    /// The value of `setting` as its declared type.
    pub fn get<T: FromSetting>(&self, setting: &Setting, overrides: &Overrides) -> Result<T> {
        let resolved = self.resolve(setting, overrides)?;
        T::from_setting(resolved.value.clone())
            .ok_or_else(|| invalid(setting, &resolved).help("the number is out of this setting's range"))
    }

    /// The value of `setting`, converted and checked, and where it was set.
    pub fn resolve(&self, setting: &Setting, overrides: &Overrides) -> Result<Resolved<'_>> {
        let resolved = match self.find(setting, overrides)? {
            Some(given) => self.converted(setting, given)?,
            None if setting.required => {
                let message = format!("Required config '{}' not provided.", setting.name);
                return Err(Diagnostic::error(message).category(Category::Options));
            }
            None => return Ok(self.default_of(setting)),
        };
        if setting.secret {
            resolved.value.as_items().iter().filter_map(Value::as_str).for_each(secrets::register);
        }
        let is_choice = |item: &Value| setting.choices.contains(&item.to_text().as_str());
        if !setting.choices.is_empty() && !resolved.value.as_items().iter().all(is_choice) {
            return Err(invalid(setting, &resolved).help(format!("Valid values are: {}.", setting.choices.join(", "))));
        }
        Ok(resolved)
    }

    /// What `setting` is when nothing sets it.
    pub fn default_of(&self, setting: &Setting) -> Resolved<'_> {
        let text = setting.default.map(|text| text.replace("{home}", &Text::from(self.paths.home.as_path())));
        Resolved { value: self.convert(&text.into(), setting.kind, None).unwrap_or_default(), origin: Origin::Default }
    }

    fn converted<'a>(&'a self, setting: &Setting, given: Resolved<'a>) -> Result<Resolved<'a>> {
        let (value, folder) = match (given.origin, &given.value) {
            (Origin::File(path), Value::Str(text)) if setting.kind != Kind::List => {
                (text.derive(unquote(text)).into(), path.parent())
            }
            (_, value) => (value.decrypted()?, None),
        };
        if setting.kind == Kind::Boolean
            && matches!(given.origin, Origin::File(_) | Origin::Environment(_))
            && value.is_truthy()
            && value.to_switch().is_none()
        {
            let message = format!("{} is neither true nor false, and counts as false.", setting.name);
            notices::warn(with_value(Diagnostic::warning(message), &value));
        }
        match (self.convert(&value, setting.kind, folder), given.origin) {
            (Some(value), origin) => Ok(Resolved { value, origin }),
            (None, Origin::Environment(_)) if value.as_str() == Some("") => Ok(self.default_of(setting)),
            (None, _) => {
                Err(invalid(setting, &given).help(format!("Value must be of type '{}'.", setting.kind.name())))
            }
        }
    }

    fn find(&self, setting: &Setting, overrides: &Overrides) -> Result<Option<Resolved<'_>>> {
        let names = || std::iter::once(&setting.name).chain(setting.aliases);
        let found = |value: Option<&Value>, origin| {
            value.filter(|value| !value.is_none()).map(|value| Resolved { value: value.clone(), origin })
        };
        if let Some(direct) = overrides.direct
            && let Some(given) = names().find_map(|name| found(direct.get(name), Origin::Direct))
        {
            return Ok(Some(given));
        }
        if let Some(variable) = overrides.variables {
            for name in setting.vars.iter().rev() {
                if let Some(given) = found(variable(name)?.as_ref(), Origin::Variable(name)) {
                    return Ok(Some(given));
                }
            }
        }
        let keyword = |name: &&'static str| found(overrides.keywords?.get(name), Origin::Keyword(name));
        let flag = |name: &&'static str| found(self.flags.get(name), Origin::Flag(name));
        let environment =
            |name: &&'static str| found(self.env(name).map(Value::from).as_ref(), Origin::Environment(name));
        let file = |name: &&str| self.file().and_then(|file| found(file.get(name), Origin::File(file.path())));
        Ok((setting.keyword.iter().rev().chain(names()).find_map(keyword))
            .or_else(|| setting.flag.iter().rev().find_map(flag))
            .or_else(|| setting.env.iter().rev().find_map(environment))
            .or_else(|| setting.ini.iter().rev().find_map(file)))
    }
}

fn invalid(setting: &Setting, given: &Resolved) -> Diagnostic {
    let shown =
        if setting.secret || setting.choices.is_empty() { String::new() } else { format!(" {:?}", given.value) };
    let message = format!("Config '{}' from '{}' has an invalid value{shown}.", setting.name, given.origin);
    let error = Diagnostic::error(message).category(Category::Options);
    if setting.secret { error } else { with_value(error, &given.value) }
}

fn with_value(diagnostic: Diagnostic, value: &Value) -> Diagnostic {
    let diagnostic = diagnostic.at(value.span()).note(format!("it is {}", value.describe()));
    match value.as_str().is_some_and(|text| text.contains(" #")) {
        true => diagnostic.note("a comment after a value starts with `;`"),
        false => diagnostic,
    }
}
