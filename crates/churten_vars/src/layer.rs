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

    /// Those of `vars` that a stronger layer has too, if `vars` is a layer and that is quicker to tell than to read it.
    pub fn shadowed_part(&self, vars: &Map) -> Option<Map> {
        let position = self.0.iter().position(|(_, layer)| layer.ptr_eq(vars))?;
        let stronger = || self.0[position + 1..].iter().map(|(_, layer)| layer);
        if stronger().map(Map::len).sum::<usize>() > 4 * vars.len() {
            return None;
        }
        let mut part = Map::new();
        for name in stronger().flat_map(Map::keys) {
            if let Some(value) = vars.lookup(name) {
                part.insert_at(name.clone(), value.clone(), name.as_str().and_then(|name| vars.span_of(name)));
            }
        }
        Some(part)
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
