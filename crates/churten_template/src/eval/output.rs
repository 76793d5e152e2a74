//! What a template prints: nothing is null, one thing is itself, and more are joined as text.

use churten_value::Text;

use super::frame::Loaded;
use super::templates::Module;
use crate::limits::{ITEMS, RENDER_SIZE};
use crate::{Result, Templar, Val};

#[derive(Default)]
pub(super) struct Output {
    pieces: usize,
    /// The first piece, for as long as it is the only one.
    only: Option<Val>,
    text: String,
    /// Pieces that can still change or fail, with their places in `text`. They are printed at the end.
    held: Vec<(usize, Val)>,
    /// The parent template, once `extends` has run. Nothing more is printed until it takes over.
    pub extending: Option<Loaded>,
}

impl Output {
    pub fn push_text(&mut self, text: &Text) -> Result<()> {
        if self.pieces < 2 {
            return self.push(text.into());
        }
        self.text.push_str(text);
        Ok(RENDER_SIZE.check(self.text.len())?)
    }

    pub fn push(&mut self, val: Val) -> Result<()> {
        if let Some(module) = val.downcast::<Module>() {
            return self.push(module.body.clone());
        }
        if val.is_none() {
            return Ok(());
        }
        self.pieces += 1;
        if self.pieces == 1 {
            self.only = Some(val);
            return Ok(());
        }
        if let (Some(Val::Str(first)), Val::Str(second)) = (&self.only, &val) {
            RENDER_SIZE.check(first.len() + second.len())?;
        }
        self.only.take().into_iter().chain([val]).try_for_each(|val| self.write(val))
    }

    /// Adds a failure, for which there is always room.
    pub fn hold(&mut self, fault: Val) {
        self.held.extend(self.only.take().map(|only| (0, only)));
        self.held.push((self.text.len(), fault));
        self.pieces += 2;
    }

    fn write(&mut self, val: Val) -> Result<()> {
        if let Val::List(_) | Val::Tuple(_) | Val::Dict(_) | Val::Object(_) | Val::Fault(_) = val {
            self.held.push((self.text.len(), val));
            return Ok(ITEMS.check(self.held.len())?);
        }
        val.write_output(&mut self.text)?;
        Ok(RENDER_SIZE.check(self.text.len())?)
    }

    pub fn finish(self, templar: &Templar) -> Val {
        match self.pieces {
            0 | 1 => self.only.unwrap_or_default(),
            _ if self.held.is_empty() => self.text.into(),
            _ => self.join(templar).map_or_else(Val::Fault, Val::from),
        }
    }

    fn join(&self, templar: &Templar) -> Result<String> {
        let mut joined = String::with_capacity(self.text.len());
        let mut from = 0;
        for (at, val) in &self.held {
            joined.push_str(&self.text[from..*at]);
            from = *at;
            let length = joined.len();
            if let Err(error) = val.write_output(&mut joined) {
                joined.truncate(length);
                joined.push_str(&templar.session().replace(error)?);
            }
        }
        joined.push_str(&self.text[from..]);
        Ok(joined)
    }
}
