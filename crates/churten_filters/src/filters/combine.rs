//! Merging dictionaries.

use churten_source::limits::NESTING;
use churten_template::{DictRef, Error, Function, Keywords, ListRef, Rest, Result, Val};
use churten_value::{Text, Type};
use foldhash::HashSet;

use super::{sequences, sets};
use crate::types;

pub fn family() -> Vec<Function> {
    let combine = Function::new(
        "combine(first, *terms, recursive=false, list_merge='replace', **kwargs)",
        "Dictionaries merged into one, where later ones win. `list_merge` is `replace`, `keep`, `append`, `prepend`, or \
         `append_rp` and `prepend_rp`, which leave out the earlier list's items that the later one has.",
        combine,
    );
    vec![combine.input(|| types::list_or_map().or(Type::None)).returns(|_| types::any_map())]
}

#[derive(Clone, Copy, PartialEq)]
enum Lists {
    Replace,
    Keep,
    Join { prepend: bool, without_repeats: bool },
}

#[derive(Clone, Copy)]
struct Rules {
    recursive: bool,
    lists: Lists,
}

fn combine(first: Val, more: Rest, recursive: bool, list_merge: Text, unknown: Keywords) -> Result<Val> {
    if !unknown.is_empty() {
        // Upstream's `filter_core` target matches on these words.
        return Err(Error::new("'recursive' and 'list_merge' are the only valid keyword arguments"));
    }
    let lists = match list_merge.as_str() {
        "replace" => Lists::Replace,
        "keep" => Lists::Keep,
        how @ ("append" | "prepend" | "append_rp" | "prepend_rp") => {
            Lists::Join { prepend: how.starts_with("prepend"), without_repeats: how.ends_with("_rp") }
        }
        _ => return Err(Error::new("'list_merge' is one of replace, keep, append, prepend, append_rp and prepend_rp")),
    };
    let layers = sequences::flatten([first].into_iter().chain(more.0).collect(), Some(1.0), true)?;
    let mut layers: Vec<Val> = layers.iter().collect();
    // As in Ansible, an undefined member counts even if it is replaced. Reading the members also gives them the
    // identity by which `to_yaml` knows that the result shares them.
    layers.iter().filter_map(Val::as_dict).try_for_each(DictRef::read_all)?;
    // Going from the strongest down matters where a scalar lies between two dictionaries.
    let strongest = layers.pop().unwrap_or_else(|| DictRef::default().into());
    layers.iter().rev().try_fold(strongest, |stronger, weaker| match (weaker, &stronger) {
        (Val::Dict(weaker), Val::Dict(stronger)) => Rules { recursive, lists }.merge(weaker, stronger, 0),
        _ => {
            let (weaker, stronger) = (weaker.type_name(), stronger.type_name());
            // Upstream's `filter_core` target matches on the words before the types.
            Err(Error::new(format!("failed to combine variables, expected dicts but got '{weaker}' and '{stronger}'")))
        }
    })
}

impl Rules {
    fn merge(self, weaker: &DictRef, stronger: &DictRef, depth: usize) -> Result<Val> {
        NESTING.check(depth)?;
        // Equal dictionaries do not double their lists.
        if weaker.len() == stronger.len() && Val::from(weaker.clone()).equals(&stronger.clone().into())? {
            return Ok(stronger.copy().into());
        }
        if stronger.is_empty() {
            return Ok(weaker.clone().into());
        }
        let is_shallow = !self.recursive && self.lists == Lists::Replace;
        let merged = weaker.copy();
        merged.update(stronger);
        for key in if is_shallow { Vec::new() } else { stronger.keys() } {
            match (weaker.get(&key)?, stronger.get(&key)?) {
                (Some(Val::Dict(below)), Some(Val::Dict(above))) if self.recursive => {
                    merged.insert(&key, self.merge(&below, &above, depth + 1)?)?;
                }
                (Some(Val::List(below)), Some(Val::List(above))) => {
                    merged.insert(&key, self.lists.merge(below, above)?.into())?
                }
                _ => {}
            }
        }
        Ok(merged.into())
    }
}

impl Lists {
    fn merge(self, mut weaker: ListRef, stronger: ListRef) -> Result<ListRef> {
        let Self::Join { prepend, without_repeats } = self else {
            return Ok(if self == Self::Keep { weaker } else { stronger });
        };
        if without_repeats {
            let present = stronger.iter().map(|item| sets::identity(&item)).collect::<Result<HashSet<_>>>()?;
            let keys = weaker.iter().map(|item| sets::identity(&item)).collect::<Result<Vec<_>>>()?;
            weaker = weaker.pick((0..keys.len()).filter(|index| !present.contains(&keys[*index])));
        }
        let (front, back) = if prepend { (stronger, weaker) } else { (weaker, stronger) };
        front.concatenate(&back)
    }
}
