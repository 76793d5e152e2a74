//! What a list or map remembers of all that is in it.

use crate::Value;

/// It is worked out once for each list or map, so it costs little even where members are shared many times over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    /// See [`Value::is_plain`].
    pub is_plain: bool,
    /// The levels of lists and maps.
    pub depth: u32,
    /// The members at every level, each as often as it is reached.
    pub members: usize,
}

impl Summary {
    pub(crate) const EMPTY: Self = Self::of_plain_scalars(0);

    pub(crate) const fn of_plain_scalars(members: usize) -> Self {
        Self { is_plain: true, depth: 1, members }
    }

    pub(crate) fn with(self, member: &Value) -> Self {
        self.holding(member.summary())
    }

    pub(crate) fn holding(self, member: Summary) -> Self {
        Self {
            is_plain: self.is_plain && member.is_plain,
            depth: self.depth.max(member.depth + 1),
            members: self.members.saturating_add(member.members).saturating_add(1),
        }
    }

    /// `None` if only a look at the other members can tell.
    pub(crate) fn replacing(self, old: Summary, new: Summary) -> Option<Self> {
        let may_be_shallower = new.depth < old.depth && old.depth + 1 == self.depth;
        (old.is_plain && !may_be_shallower && self.members < usize::MAX)
            .then(|| Self { members: self.members - old.members - 1, ..self }.holding(new))
    }
}

impl Value {
    #[inline]
    pub fn summary(&self) -> Summary {
        match self {
            Self::List(list) => list.summary(),
            Self::Map(map) => map.summary(),
            scalar => Summary { is_plain: scalar.is_plain(), depth: 0, members: 0 },
        }
    }
}
