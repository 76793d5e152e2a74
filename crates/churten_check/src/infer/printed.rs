//! What a template prints, and so gives.

use churten_value::{Type, Value};

use crate::model::inferred::Inferred;

#[derive(Default)]
pub(super) struct Printed {
    /// The pieces that are printed whatever happens.
    pieces: Vec<Inferred>,
    has_text: bool,
    /// Whether more may be printed, so that the pieces no longer matter.
    pub is_open: bool,
}

impl Printed {
    pub fn new(is_open: bool) -> Self {
        Self { is_open, ..Self::default() }
    }

    pub fn print(&mut self, value: Inferred) {
        self.pieces.extend((!self.is_open).then_some(value));
    }

    pub fn write(&mut self, text: &churten_value::Text) {
        self.print(Inferred::known(text.clone().untrusted()));
        self.has_text = true;
    }

    /// Adds what one of two branches prints.
    pub fn print_either(&mut self, one: &Self, two: &Self) {
        self.has_text |= one.has_text && two.has_text;
        self.print(one.value().either(&two.value()));
    }

    /// What has been printed, with `…` for what is not known, if it ends with known text.
    pub fn so_far(&self) -> Option<String> {
        self.pieces.last().filter(|_| !self.is_open)?.as_str()?;
        Some(self.pieces.iter().map(|piece| piece.as_str().unwrap_or("…")).collect())
    }

    pub fn value(&self) -> Inferred {
        match (&self.pieces[..], self.is_open) {
            ([only], false) => only.clone(),
            (pieces, false) if self.has_text => concatenation(pieces),
            _ if self.has_text => Type::Str.into(),
            _ => Inferred::unknown(),
        }
    }
}

pub(super) fn concatenation(parts: &[Inferred]) -> Inferred {
    const LONGEST: usize = 4096;
    let piece = |part: &Inferred| match part.as_known()? {
        Value::None => None,
        // An empty default stands for whatever the user is to give.
        _ if part.is_assumed && part.as_str() == Some("") => None,
        Value::Str(text) if text.len() > LONGEST => None,
        value => Some(value.to_string()),
    };
    let text = parts.iter().map(piece).collect::<Option<String>>();
    text.map_or(Type::Str.into(), |text| Inferred::known(text).assumed_if(parts.iter().any(|part| part.is_assumed)))
}
