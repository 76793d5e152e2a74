//! Going through lists and maps.

use churten_value::Value;

use super::{Form, Infer, Inferred, types};

/// The items of a longer list are not looked at one by one.
pub(crate) const MOST_ITEMS: usize = 24;

impl Infer<'_> {
    /// The items of a list whose length is known.
    pub fn items(&mut self, list: &Inferred) -> Option<Vec<Inferred>> {
        match &list.form {
            Form::Items(items) => Some(items.iter().map(|item| item.clone().part_of(list)).collect()),
            Form::Known(Value::List(items)) | Form::Lazy(Value::List(items)) => Some(
                (0..items.len()).map(|index| self.value(&items[index], items.span_of(index)).part_of(list)).collect(),
            ),
            _ => None,
        }
    }

    /// The members of a map whose keys are known.
    pub fn members(&mut self, map: &Inferred) -> Option<Vec<(Value, Inferred)>> {
        match &map.form {
            Form::Members(members) => {
                Some(members.iter().map(|(key, member)| (key.clone(), member.clone().part_of(map))).collect())
            }
            Form::Known(Value::Map(members)) | Form::Lazy(Value::Map(members)) => {
                let entries = members.iter_spanned();
                Some(entries.map(|(key, member, span)| (key.clone(), self.value(member, span).part_of(map))).collect())
            }
            _ => None,
        }
    }

    /// What a `for` loop over it gives, if that is known: a list's items or a map's keys.
    pub(super) fn iteration(&mut self, iterated: &Inferred) -> Option<Vec<Inferred>> {
        match &iterated.form {
            Form::Known(Value::Map(_)) | Form::Lazy(Value::Map(_)) | Form::Members(_) => {
                Some(iterated.keys().into_iter().map(|key| Inferred::known(key).part_of(iterated)).collect())
            }
            _ => self.forgiving(|this| this.items(iterated)).0,
        }
    }

    /// What stands for any item of something that is looped over.
    pub fn any_item(&mut self, iterated: &Inferred) -> Inferred {
        if let Form::Typed(of) = &iterated.form {
            return Inferred::from(types::item(of)).part_of(iterated);
        }
        let any = self.iteration(iterated).and_then(|items| items.into_iter().reduce(|all, item| all.or(&item)));
        any.filter(|any| !any.is_undefined()).unwrap_or_default()
    }

    /// A list with what `entry` makes of each key and value of a map whose keys are known.
    pub(super) fn entries(&mut self, map: &Inferred, entry: fn(Inferred, Inferred) -> Inferred) -> Option<Inferred> {
        let members = self.forgiving(|this| this.members(map)).0?.into_iter();
        let entries = members.map(|(key, value)| entry(Inferred::known(key).assumed_if(map.is_assumed), value));
        Some(Inferred::list(entries.collect()).assumed_if(map.is_assumed))
    }

    /// What `dict2items` gives.
    pub fn pairs(&mut self, map: &Inferred) -> Option<Inferred> {
        self.entries(map, |key, value| Form::Members([("key".into(), key), ("value".into(), value)].into()).into())
    }
}
