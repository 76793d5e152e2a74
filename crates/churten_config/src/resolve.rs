//! Finding a setting's value, in Ansible's order of precedence.

use std::fmt;
use std::path::Path;
use std::sync::PoisonError;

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
pub struct Resolved {
    pub value: Value,
    pub origin: Origin,
}

/// Where a setting got its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Direct,
    Variable(&'static str),
    Keyword(&'static str),
    Flag(&'static str),
    Environment(&'static str),
    File(&'static Path),
    Default,
}

impl fmt::Display for Origin {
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
    pub fn get<T: FromSetting>(&self, setting: &'static Setting, overrides: &Overrides) -> Result<T> {
        let resolved = self.resolve(setting, overrides)?;
        T::from_setting(&resolved.value)
            .ok_or_else(|| invalid(setting, &resolved).help("the number is out of this setting's range"))
    }

    /// The value of `setting`, converted and checked, and where it was set.
    pub fn resolve(&self, setting: &'static Setting, overrides: &Overrides) -> Result<Resolved> {
        match self.overridden(setting, overrides)? {
            Some(given) => self.checked(setting, given),
            None => self.configured(setting),
        }
    }

    /// A plugin has changed the environment. As in Ansible, that changes the options of plugins, which are read for each
    /// task, and not the settings that are read at the start.
    pub fn forget_resolved(&self) {
        self.configured.write().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// What the environment, the file or the default says. Every task asks again on every host, so it is remembered.
    fn configured(&self, setting: &'static Setting) -> Result<Resolved> {
        let key = std::ptr::from_ref(setting).addr();
        if let Some(known) = self.configured.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(known.clone());
        }
        let variable = |name: &str| match churten_source::environment::changed(name) {
            Some(changed) => changed.map(|value| Text::from_bytes(value.as_encoded_bytes()).into()),
            None => self.env(name).map(Value::from),
        };
        let environment = |name: &&'static str| given(variable(name).as_ref(), Origin::Environment(name));
        let file = |name: &&str| self.file().and_then(|file| given(file.get(name), Origin::File(file.path())));
        let found = setting.env.iter().rev().find_map(environment).or_else(|| setting.ini.iter().rev().find_map(file));
        let resolved = match found {
            Some(found) => self.checked(setting, found)?,
            None if setting.required => {
                let message = format!("Required config '{}' not provided.", setting.name);
                return Err(Diagnostic::error(message).category(Category::Options));
            }
            None => self.default_of(setting),
        };
        self.configured.write().unwrap_or_else(PoisonError::into_inner).insert(key, resolved.clone());
        Ok(resolved)
    }

    fn checked(&self, setting: &Setting, given: Resolved) -> Result<Resolved> {
        let resolved = self.converted(setting, given)?;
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
    pub fn default_of(&self, setting: &Setting) -> Resolved {
        if setting.kind == Kind::List && setting.default == Some("") {
            return Resolved { value: Value::List(Default::default()), origin: Origin::Default };
        }
        let text = setting.default.map(|text| text.replace("{home}", &Text::from(self.paths.home.as_path())));
        Resolved { value: self.convert(&text.into(), setting.kind, None).unwrap_or_default(), origin: Origin::Default }
    }

    fn converted(&self, setting: &Setting, given: Resolved) -> Result<Resolved> {
        let (value, directory) = match (given.origin, &given.value) {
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
        match (self.convert(&value, setting.kind, directory), given.origin) {
            (Some(value), origin) => Ok(Resolved { value, origin }),
            (None, Origin::Environment(_)) if value.as_str() == Some("") => Ok(self.default_of(setting)),
            (None, _) => {
                Err(invalid(setting, &given).help(format!("Value must be of type '{}'.", setting.kind.name())))
            }
        }
    }

    /// What the caller, a variable, a keyword or a flag says.
    fn overridden(&self, setting: &Setting, overrides: &Overrides) -> Result<Option<Resolved>> {
        let names = || std::iter::once(&setting.name).chain(setting.aliases);
        if let Some(direct) = overrides.direct
            && let Some(found) = names().find_map(|name| given(direct.get(name), Origin::Direct))
        {
            return Ok(Some(found));
        }
        if let Some(variable) = overrides.variables {
            for name in setting.vars.iter().rev() {
                if let Some(value) = variable(name)?.filter(|value| !value.is_none()) {
                    return Ok(Some(Resolved { value, origin: Origin::Variable(name) }));
                }
            }
        }
        if let Some(keywords) = overrides.keywords.filter(|keywords| !keywords.is_empty()) {
            let keyword = |name: &&'static str| given(keywords.get(name), Origin::Keyword(name));
            if let Some(found) = setting.keyword.iter().rev().chain(names()).find_map(keyword) {
                return Ok(Some(found));
            }
        }
        Ok(setting.flag.iter().rev().find_map(|name| given(self.flags.get(name), Origin::Flag(name))))
    }
}

/// A null sets nothing.
fn given(value: Option<&Value>, origin: Origin) -> Option<Resolved> {
    value.filter(|value| !value.is_none()).map(|value| Resolved { value: value.clone(), origin })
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
