//! The declaration of one setting, and the types that a setting can have.

use std::path::PathBuf;

use churten_value::{Map, Text, Value};

/// A base setting or a plugin's option, and every place where it can be set. See [`settings!`](crate::settings).
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub name: &'static str,
    about: &'static str,
    pub kind: Kind,
    /// Written as it would be in the environment. `{home}` stands for `ANSIBLE_HOME`.
    pub default: Option<&'static str>,
    pub choices: &'static [&'static str],
    /// Other names under which it can be given directly.
    pub aliases: &'static [&'static str],
    pub vars: &'static [&'static str],
    pub keyword: &'static [&'static str],
    /// Names in [`Config::flags`](crate::Config::flags).
    pub flag: &'static [&'static str],
    pub env: &'static [&'static str],
    /// Each is `section.key`.
    pub ini: &'static [&'static str],
    pub required: bool,
    /// Whether the value is masked in output.
    pub secret: bool,
}

impl Setting {
    /// A setting of type `T` that can be set nowhere yet.
    pub const fn of<T: FromSetting>(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            kind: T::KIND,
            default: None,
            choices: T::CHOICES,
            aliases: &[],
            vars: &[],
            keyword: &[],
            flag: &[],
            env: &[],
            ini: &[],
            required: false,
            secret: false,
        }
    }

    pub fn about(&self) -> &'static str {
        self.about.trim_start()
    }
}

/// How a setting's text becomes its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Integer,
    Float,
    String,
    /// Split at commas.
    List,
    /// Made absolute; in a file, it is relative to that file.
    Path,
    /// Paths split at colons.
    PathSpec,
    /// Paths split at commas.
    PathList,
    Dict,
    /// Taken as it is.
    Raw,
}

impl Kind {
    /// Ansible's name for the kind.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::String => "string",
            Self::List => "list",
            Self::Path => "path",
            Self::PathSpec => "pathspec",
            Self::PathList => "pathlist",
            Self::Dict => "dict",
            Self::Raw => "raw",
        }
    }
}

/// A type that a declared setting can have.
pub trait FromSetting: Sized {
    const KIND: Kind;
    const CHOICES: &[&str] = &[];

    /// Takes a value that is already of [`Self::KIND`], or null. `None` means that it is out of range.
    fn from_setting(value: &Value) -> Option<Self>;
}

macro_rules! from_setting {
    ($($type:ty: $kind:ident, $value:ident => $convert:expr;)*) => {$(
        impl FromSetting for $type {
            const KIND: Kind = Kind::$kind;

            fn from_setting($value: &Value) -> Option<Self> {
                $convert
            }
        }
    )*};
}

from_setting! {
    bool: Boolean, value => Some(value.is_truthy());
    i64: Integer, value => value.as_int();
    u16: Integer, value => value.as_int()?.try_into().ok();
    u32: Integer, value => value.as_int()?.try_into().ok();
    u64: Integer, value => value.as_int()?.try_into().ok();
    usize: Integer, value => value.as_int()?.try_into().ok();
    f64: Float, value => if let Value::Float(number) = value { Some(*number) } else { None };
    String: String, value => Some(value.as_str().unwrap_or_default().to_owned());
    Text: String, value => Some(value.as_text().cloned().unwrap_or_else(|| "".into()));
    PathBuf: Path, value => value.as_text().map(Text::to_path);
    Vec<String>: List, value => Some(value.as_items().iter().map(Value::to_string).collect());
    Vec<Value>: List, value => Some(value.as_items().to_vec());
    Vec<PathBuf>: PathSpec, value => value.as_items().iter().map(|item| item.as_text().map(Text::to_path)).collect();
    Map: Dict, value => Some(value.as_map().cloned().unwrap_or_default());
    Value: Raw, value => Some(value.clone());
}

impl<T: FromSetting> FromSetting for Option<T> {
    const KIND: Kind = T::KIND;
    const CHOICES: &[&str] = T::CHOICES;

    fn from_setting(value: &Value) -> Option<Self> {
        if value.is_none() { Some(None) } else { T::from_setting(value).map(Some) }
    }
}
