//! Lists.

mod growing;
mod index;

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, LazyLock, MutexGuard, OnceLock};

use churten_source::Span;

use crate::Value;
use crate::summary::Summary;
use growing::Growing;
pub use index::Case;
use index::{Index, Table, WORTH_INDEXING};

/// A shorter list is copied when it is added to.
const WORTH_SHARING: usize = 64;

/// A shared list, read as a slice. Changing one that has other owners copies it first.
#[derive(Clone, Default)]
pub struct List(Arc<Items>);

#[derive(Clone, Default)]
struct Items {
    values: Values,
    span: Option<Span>,
    /// Where the first values are written; those added later have no span.
    item_spans: Vec<Span>,
    summary: OnceLock<Summary>,
    index: OnceLock<Arc<Index>>,
}

type Maker = Box<dyn FnOnce() -> Vec<Value> + Send>;

#[derive(Clone)]
enum Values {
    Own(Vec<Value>),
    Growing(Growing),
    /// So many, made when the first is read.
    Deferred(usize, Arc<LazyLock<Vec<Value>, Maker>>),
}

impl Default for Values {
    fn default() -> Self {
        Self::Own(Vec::new())
    }
}

impl Values {
    #[inline]
    fn as_slice(&self) -> &[Value] {
        match self {
            Self::Own(values) => values,
            Self::Growing(values) => values.as_slice(),
            Self::Deferred(_, values) => values,
        }
    }

    fn into_vec(self) -> Vec<Value> {
        if let Self::Own(values) = self { values } else { self.as_slice().to_vec() }
    }
}

impl List {
    pub fn new() -> Self {
        Self::default()
    }

    fn summed_up(values: Values, summary: Summary) -> Self {
        Self(Arc::new(Items { values, summary: summary.into(), ..Items::default() }))
    }

    /// A list as a file has it, with the span of the whole and of each item.
    pub fn loaded(values: Vec<Value>, span: Span, item_spans: Vec<Span>) -> Self {
        Self(Arc::new(Items { values: Values::Own(values), span: Some(span), item_spans, ..Items::default() }))
    }

    /// A list of `length` [plain](Value::is_plain) scalars that take no memory until one of them is read.
    pub fn deferred(length: usize, make: impl FnOnce() -> Vec<Value> + Send + 'static) -> Self {
        let values = Arc::new(LazyLock::new(Box::new(make) as Maker));
        Self::summed_up(Values::Deferred(length, values), Summary::of_plain_scalars(length))
    }

    /// This list and then `added`. Doing so again and again takes time only for what is added.
    pub fn followed_by(&self, added: &List) -> Self {
        let length = self.len() + added.len();
        let copy = |capacity| {
            let mut values = Vec::with_capacity(capacity);
            [self, added].into_iter().for_each(|part| values.extend_from_slice(part));
            values
        };
        let summary = added.iter().fold(self.summary(), Summary::with);
        let values = match &self.0.values {
            // What is nested more deeply than the list might hold the list, and so its own buffer, for ever.
            Values::Growing(values) if added.summary().depth <= self.summary().depth => {
                if let Some(longer) = values.followed_by(added) {
                    let (values, index) = (Values::Growing(longer), self.index().clone().into());
                    return Self(Arc::new(Items { values, summary: summary.into(), index, ..Items::default() }));
                }
                Values::Growing(Growing::new(copy(length + length / 2)))
            }
            // Most lists are added to only once, so there is no room to spare yet.
            _ if length >= WORTH_SHARING => Values::Growing(Growing::new(copy(length))),
            _ => Values::Own(copy(length)),
        };
        Self::summed_up(values, summary)
    }

    #[inline]
    pub fn len(&self) -> usize {
        if let Values::Deferred(length, _) = self.0.values { length } else { self.0.values.as_slice().len() }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    /// Where the item at `index` is written.
    pub fn span_of(&self, index: usize) -> Option<Span> {
        self.0.item_spans.get(index).copied().or_else(|| self.get(index)?.span())
    }

    pub fn summary(&self) -> Summary {
        *self.0.summary.get_or_init(|| self.iter().fold(Summary::EMPTY, Summary::with))
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        self.summary().is_plain
    }

    /// The place of the first item that equals `wanted`.
    pub fn position(&self, wanted: &Value) -> Option<usize> {
        if self.len() < WORTH_INDEXING || !self.index().has_paid_off() {
            return self.iter().position(|value| value == wanted);
        }
        self.table(Case::Sensitive).first_place(wanted).filter(|place| *place < self.len())
    }

    /// This and the next three take time only for the items added since a list that this one grew from was asked.
    pub fn has_item(&self, wanted: &Value, case: Case) -> bool {
        self.table(case).first_place(&case.key(wanted)).is_some_and(|place| place < self.len())
    }

    pub fn has_repeats(&self, case: Case) -> bool {
        self.table(case).distinct < self.len()
    }

    pub fn has_only_integers(&self) -> bool {
        self.table(Case::Sensitive).integers >= self.len()
    }

    pub fn has_only_ascending_integers(&self) -> bool {
        self.table(Case::Sensitive).ascending >= self.len()
    }

    fn index(&self) -> &Arc<Index> {
        self.0.index.get_or_init(Arc::default)
    }

    fn table(&self, case: Case) -> MutexGuard<'_, Table> {
        self.index().table(self, case)
    }

    /// Whether both are the very same list, rather than equal ones.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn push(&mut self, value: impl Into<Value>) {
        self.extend([value.into()]);
    }

    pub fn into_vec(self) -> Vec<Value> {
        Arc::try_unwrap(self.0).map_or_else(|shared| shared.values.as_slice().to_vec(), |items| items.values.into_vec())
    }
}

impl Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        self.0.values.as_slice()
    }
}

impl From<Vec<Value>> for List {
    fn from(values: Vec<Value>) -> Self {
        Self(Arc::new(Items { values: Values::Own(values), ..Items::default() }))
    }
}

impl<V: Into<Value>> FromIterator<V> for List {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        values.into_iter().map(Into::into).collect::<Vec<_>>().into()
    }
}

impl Extend<Value> for List {
    fn extend<I: IntoIterator<Item = Value>>(&mut self, added: I) {
        let items = Arc::make_mut(&mut self.0);
        let mut values = std::mem::take(&mut items.values).into_vec();
        let before = values.len();
        values.extend(added);
        if let Some(summary) = items.summary.get_mut() {
            *summary = values[before..].iter().fold(*summary, Summary::with);
        }
        (items.values, items.index) = (Values::Own(values), OnceLock::new());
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
        self.ptr_eq(other) || self.len() == other.len() && self.iter().eq(other.iter())
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}
