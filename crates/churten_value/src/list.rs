//! Lists.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use churten_source::Span;

use crate::Value;

/// A shared list, read as a slice. Changing one that has other owners copies it first.
#[derive(Clone, Default)]
pub struct List(Arc<Items>);

#[derive(Clone, Default)]
struct Items {
    values: Vec<Value>,
    span: Option<Span>,
    /// Where the first values are written; those added later have no span.
    item_spans: Vec<Span>,
    is_plain: OnceLock<bool>,
}

impl List {
    pub fn new() -> Self {
        Self::default()
    }

    /// A list as a file has it, with the span of the whole and of each item.
    pub fn loaded(values: Vec<Value>, span: Span, item_spans: Vec<Span>) -> Self {
        Self(Arc::new(Items { values, span: Some(span), item_spans, is_plain: OnceLock::new() }))
    }

    /// A list that the caller knows to be [plain](Value::is_plain), which saves a look at each item.
    pub fn plain(values: Vec<Value>) -> Self {
        Self(Arc::new(Items { values, is_plain: true.into(), ..Items::default() }))
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    /// Where the item at `index` is written.
    pub fn span_of(&self, index: usize) -> Option<Span> {
        self.0.item_spans.get(index).copied().or_else(|| self.get(index)?.span())
    }

    pub fn is_plain(&self) -> bool {
        *self.0.is_plain.get_or_init(|| self.iter().all(Value::is_plain))
    }

    /// Whether both are the very same list, rather than equal ones.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn push(&mut self, value: impl Into<Value>) {
        self.extend([value.into()]);
    }

    pub fn into_vec(self) -> Vec<Value> {
        Arc::try_unwrap(self.0).map_or_else(|shared| shared.values.clone(), |items| items.values)
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0.values
    }
}

impl From<Vec<Value>> for List {
    fn from(values: Vec<Value>) -> Self {
        Self(Arc::new(Items { values, ..Items::default() }))
    }
}

impl<V: Into<Value>> FromIterator<V> for List {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        values.into_iter().map(Into::into).collect::<Vec<_>>().into()
    }
}

impl Extend<Value> for List {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, values: I) {
        let items = Arc::make_mut(&mut self.0);
        let before = items.values.len();
        items.values.extend(values);
        if items.is_plain.get() == Some(&true) {
            items.is_plain = items.values[before..].iter().all(Value::is_plain).into();
        }
    }
}

impl<'a> IntoIterator for &'a List {
    type Item = &'a Value;
    type IntoIter = std::slice::Iter<'a, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.ptr_eq(other) || **self == **other
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}
