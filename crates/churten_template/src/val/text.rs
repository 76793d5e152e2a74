//! Python's `str` and `repr`.

use std::fmt::{self, Write};

use churten_source::limits::NESTING;
use churten_value::Text;

use super::{Val, time};
use crate::Result;
use crate::eval::Namespace;
use crate::limits::{ITEMS, RENDER_SIZE, weight_at, with_stack};

impl Val {
    /// Python's `str`. A string stays itself, with its origin and trust.
    pub fn to_text(&self) -> Result<Text> {
        if let Self::Str(text) = self {
            return Ok(text.clone());
        }
        let mut out = String::new();
        self.write_text(&mut out)?;
        Ok(out.into())
    }

    /// Appends Python's `str`.
    pub fn write_text(&self, out: &mut String) -> Result<()> {
        match self {
            Self::Str(text) => {
                RENDER_SIZE.check(out.len() + text.len())?;
                out.push_str(text);
            }
            Self::Int(number) => append(out, format_args!("{number}")),
            Self::Blank => {}
            Self::Time(time) => out.push_str(&time::time_text(*time)),
            Self::TimeDelta(length) => out.push_str(&time::delta_text(*length)),
            _ if let Some(scalar) = self.as_scalar() => append(out, format_args!("{scalar}")),
            _ => Printer { out, open: Vec::new(), members: 0, as_stored: false }.value(self)?,
        }
        Ok(())
    }

    /// Python's `repr`.
    pub fn repr(&self) -> Result<String> {
        let mut out = String::new();
        Printer { out: &mut out, open: Vec::new(), members: 0, as_stored: false }.value(self)?;
        Ok(out)
    }

    /// Appends the value as `{{ }}` prints it among other text: `omit` is dropped and tuples are lists.
    pub(crate) fn write_output(&self, out: &mut String) -> Result<()> {
        match self {
            Self::Omit => {}
            Self::Bytes(bytes) => out.push_str(&churten_value::bytes::decode(bytes)),
            Self::List(_) | Self::Tuple(_) | Self::Dict(_) => {
                Printer { out, open: Vec::new(), members: 0, as_stored: true }.value(self)?
            }
            _ => self.write_text(out)?,
        }
        Ok(())
    }

    /// All that a diagnostic says of a value, since any may be a secret. It renders nothing.
    pub fn describe(&self) -> String {
        match self {
            Self::Dict(dict) if dict.is_empty() => "an empty dictionary".to_owned(),
            Self::List(list) => match list.len() {
                0 => "an empty list".to_owned(),
                1 => "a list of one item".to_owned(),
                length => format!("a list of {length} items"),
            },
            _ => self.as_scalar().map_or_else(|| self.kind().to_owned(), |scalar| scalar.describe()),
        }
    }
}

impl fmt::Debug for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.repr().unwrap_or_else(|error| format!("<{error}>")))
    }
}

fn append(out: &mut String, text: fmt::Arguments<'_>) {
    // Writing to a string cannot fail.
    let _ = out.write_fmt(text);
}

struct Printer<'a> {
    out: &'a mut String,
    /// The addresses of the containers being printed, to notice one that holds itself.
    open: Vec<usize>,
    members: usize,
    as_stored: bool,
}

impl Printer<'_> {
    fn value(&mut self, val: &Val) -> Result<()> {
        let keeps_omit = !self.as_stored;
        let is_kept = |val: &Val| keeps_omit || !matches!(val, Val::Omit);
        match val.check()? {
            Val::List(list) => {
                self.container(list.address(), ["[", "]"], list.iter().filter(is_kept).map(|item| (None, item)))?
            }
            Val::Tuple(tuple) => {
                let brackets = match tuple.len() {
                    _ if self.as_stored => ["[", "]"],
                    1 => ["(", ",)"],
                    _ => ["(", ")"],
                };
                let items = tuple.iter().filter(|item| is_kept(item)).map(|item| (None, item.clone()));
                self.container(std::rc::Rc::as_ptr(tuple).addr(), brackets, items)?;
            }
            Val::Dict(dict) => {
                let entries = dict.iter().filter(|(_, value)| is_kept(value)).map(|(key, value)| (Some(key), value));
                self.container(dict.address(), ["{", "}"], entries)?;
            }
            Val::Range(range) if range.step == 1 => {
                append(self.out, format_args!("range({}, {})", range.start, range.stop))
            }
            Val::Range(range) => {
                append(self.out, format_args!("range({}, {}, {})", range.start, range.stop, range.step))
            }
            Val::Bytes(bytes) => write_bytes(self.out, bytes),
            Val::Time(time) => self.out.push_str(&time::time_repr(*time)),
            Val::TimeDelta(length) => self.out.push_str(&time::delta_repr(*length)),
            Val::Omit => self.out.push_str("<<Omit>>"),
            Val::Blank => self.out.push_str("Undefined"),
            Val::Object(_) if let Some(namespace) = val.downcast::<Namespace>() => {
                self.out.push_str("<Namespace ");
                self.value(&namespace.0.clone().into())?;
                self.out.push('>');
            }
            Val::Object(object) => self.out.push_str(&object.repr()?),
            scalar => append(self.out, format_args!("{:?}", scalar.as_scalar().unwrap_or_default())),
        }
        Ok(RENDER_SIZE.check(self.out.len())?)
    }

    fn container(
        &mut self,
        address: usize,
        [open, close]: [&str; 2],
        members: impl Iterator<Item = (Option<Val>, Val)>,
    ) -> Result<()> {
        if self.open.contains(&address) {
            self.out.extend([open, "...", close]);
            return Ok(());
        }
        NESTING.check(self.open.len()).map_err(super::store::too_deep)?;
        self.open.push(address);
        self.out.push_str(open);
        for (index, (key, value)) in members.enumerate() {
            self.members += weight_at(self.open.len() - 1);
            ITEMS.check(self.members)?;
            self.out.push_str(if index == 0 { "" } else { ", " });
            if let Some(key) = key {
                self.value(&key)?;
                self.out.push_str(": ");
            }
            with_stack(|| self.value(&value))?;
        }
        self.out.push_str(close);
        self.open.pop();
        Ok(())
    }
}

fn write_bytes(out: &mut String, bytes: &[u8]) {
    let quote = if bytes.contains(&b'\'') && !bytes.contains(&b'"') { b'"' } else { b'\'' };
    out.extend(['b', quote.into()]);
    for &byte in bytes {
        match byte {
            b'\'' | b'"' if byte != quote => out.push(byte.into()),
            _ => append(out, format_args!("{}", byte.escape_ascii())),
        }
    }
    out.push(quote.into());
}
