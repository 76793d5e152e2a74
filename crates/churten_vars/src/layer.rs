//! Layers of definitions, and which definition of a name wins.

use std::fmt;

use churten_source::Span;
use churten_value::{Map, Value};

/// Where variables come from, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Connection,
    RoleDefaults,
    Group,
    Host,
    Facts,
    Play,
    VarsFile,
    Role,
    Task,
    IncludedVars,
    SetFact,
    RoleParams,
    IncludeParams,
    Extra,
    Magic,
}

/// One of the values given to a name.
#[derive(Clone, Debug)]
pub struct Definition {
    pub value: Value,
    pub span: Option<Span>,
    pub level: Level,
}

/// Layers, weakest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layers(Vec<(Level, Map)>);

pub(crate) fn definition_in(vars: &Map, level: Level, name: &str) -> Option<Definition> {
    vars.get_spanned(name).map(|(value, span)| Definition { value: value.clone(), span, level })
}

impl Layers {
    /// Adds a layer on top, unless it is empty.
    pub fn push(&mut self, level: Level, vars: &Map) {
        if !vars.is_empty() {
            self.0.push((level, vars.clone()));
        }
    }

    pub fn remove(&mut self, vars: &Map) {
        self.0.retain(|(_, layer)| !layer.ptr_eq(vars));
    }

    pub fn strongest_first(&self) -> impl Iterator<Item = (Level, &Map)> {
        self.0.iter().rev().map(|(level, vars)| (*level, vars))
    }
}

/// The value of a name whose definitions are given strongest first. If `merge` is set, dictionaries merge with those
/// that they shadow.
pub(crate) fn winner(mut definitions: impl Iterator<Item = Definition>, merge: bool) -> Option<Definition> {
    let mut winner = definitions.next()?;
    if merge && let Value::Map(strongest) = &winner.value {
        let shadowed: Vec<Map> = definitions.map_while(|definition| definition.value.as_map().cloned()).collect();
        let mut merged = Map::new();
        shadowed.iter().rev().chain([strongest]).for_each(|map| merged.merge(map));
        winner.value = merged.into();
    }
    Some(winner)
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Connection => "connection settings",
            Self::RoleDefaults => "role defaults",
            Self::Group => "group variables",
            Self::Host => "host variables",
            Self::Facts => "facts",
            Self::Play => "play variables",
            Self::VarsFile => "vars_files",
            Self::Role => "role variables",
            Self::Task => "task and block variables",
            Self::IncludedVars => "include_vars",
            Self::SetFact => "set_fact and register",
            Self::RoleParams => "role parameters",
            Self::IncludeParams => "include parameters",
            Self::Extra => "extra variables",
            Self::Magic => "magic variables",
        })
    }
}
