//! A declaration of parameters, as data.

use std::borrow::Cow;

use churten_value::Value;

use crate::{ParamType, Rule};

/// The parameters of one module, action or role, and the rules between them.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// Empty unless the spec came from [`Params::documented`](crate::Params::documented) or from a value.
    pub doc: Cow<'static, str>,
    pub params: Vec<Param>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub aliases: Vec<String>,
    pub kind: Kind,
    pub required: bool,
    pub default: Option<Value>,
    /// For a list, the choices of each element.
    pub choices: Option<Vec<Value>>,
    pub no_log: bool,
    pub apply_defaults: bool,
    /// The ansible-core version that drops the parameter.
    pub removed_in: Option<String>,
    pub doc: Cow<'static, str>,
}

/// What an argument is converted to.
#[derive(Clone, Debug)]
pub enum Kind {
    Str,
    Bool,
    Int,
    Float,
    /// A string in which `~` and `$NAME` are expanded.
    Path,
    /// Anything, unchanged.
    Raw,
    /// File permissions, as a number or as text.
    Mode,
    /// JSON text; a list or map is encoded.
    Json,
    /// A size such as `2MB`, as an integer.
    Bytes,
    /// A size such as `2Mb`, as an integer.
    Bits,
    List(Box<Kind>),
    /// A map, with its sub-options where they are declared.
    Dict(Option<Box<Spec>>),
    /// A type name in a spec that was read from a value, which nothing converts to.
    Unknown(String),
}

impl Kind {
    /// The name in an `argument_spec`.
    pub fn name(&self) -> &str {
        match self {
            Kind::Str => "str",
            Kind::Bool => "bool",
            Kind::Int => "int",
            Kind::Float => "float",
            Kind::Path => "path",
            Kind::Raw | Kind::Mode => "raw",
            Kind::Json => "json",
            Kind::Bytes => "bytes",
            Kind::Bits => "bits",
            Kind::List(_) => "list",
            Kind::Dict(_) => "dict",
            Kind::Unknown(name) => name,
        }
    }

    /// The sub-options of a map, or of each map in a list.
    pub fn options(&self) -> Option<&Spec> {
        match self {
            Kind::Dict(options) => options.as_deref(),
            Kind::List(element) => element.options(),
            _ => None,
        }
    }
}

impl Spec {
    /// The parameter with this name or alias.
    pub fn param(&self, name: &str) -> Option<&Param> {
        self.params.iter().find(|param| param.names().any(|known| known == name))
    }

    /// Every name and alias.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.params.iter().flat_map(Param::names)
    }

    /// Adds a parameter, in place of a flattened one of the same name.
    pub fn add(&mut self, param: Param) {
        self.params.retain(|known| known.name != param.name);
        self.params.push(param);
    }

    /// Adds the parameters of `other` that are not declared here, and its rules.
    pub fn absorb(&mut self, other: &Spec) {
        for param in &other.params {
            if self.params.iter().all(|known| known.name != param.name) {
                self.params.push(param.clone());
            }
        }
        self.rules.extend(other.rules.iter().cloned());
    }

    #[doc(hidden)]
    pub fn document<T: ParamType>(&mut self, name: &str, doc: &'static str) {
        if let Some(param) = self.params.iter_mut().find(|param| param.name == name) {
            param.doc = doc.into();
            T::document(&mut param.kind);
        }
    }
}

impl Param {
    /// An optional parameter with no default.
    pub fn new(name: &str, kind: Kind) -> Self {
        Param {
            name: name.to_owned(),
            aliases: Vec::new(),
            kind,
            required: false,
            default: None,
            choices: None,
            no_log: false,
            apply_defaults: false,
            removed_in: None,
            doc: Cow::Borrowed(""),
        }
    }

    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    pub fn required(self) -> Self {
        Param { required: true, default: None, ..self }
    }

    pub fn with_default(self, default: Value) -> Self {
        Param { required: false, default: Some(default), ..self }
    }

    pub fn with_alias(mut self, alias: &str) -> Self {
        self.aliases.push(alias.to_owned());
        self
    }

    pub fn with_choices(self, choices: &[&str]) -> Self {
        Param { choices: Some(choices.iter().map(|choice| Value::from(*choice)).collect()), ..self }
    }

    pub fn no_log(self) -> Self {
        Param { no_log: true, ..self }
    }
}
