//! Going through a list with another filter or a test.

use churten_template::{Applies, Args, Callable, Error, Function, Keywords, ListRef, Rest, Result, Templar, Val};
use churten_value::Text;

use crate::attribute::Attribute;
use crate::types;

pub fn family() -> Vec<Function> {
    let by_item = |wanted| {
        move |templar: &Templar, items: Val, test: Rest, keywords: Keywords| {
            keep(templar, &items, &Attribute::default(), &test, &keywords, wanted)
        }
    };
    let by_attribute = |wanted| {
        move |templar: &Templar, items: Val, attribute: Val, test: Rest, keywords: Keywords| {
            keep(templar, &items, &churten_template::Argument::from_val(&attribute)?, &test, &keywords, wanted)
        }
    };
    let selections = [
        Function::new(
            "select(value, *args, **kwargs)",
            "The items that pass the named test, or that are true.",
            by_item(true),
        )
        .applying(Applies::Test(0)),
        Function::new("reject(value, *args, **kwargs)", "The items that `select` leaves out.", by_item(false))
            .applying(Applies::Test(0)),
        Function::new(
            "selectattr(value, attr, *args, **kwargs)",
            "The items whose attribute passes the named test, or is true.",
            by_attribute(true),
        )
        .applying(Applies::Test(1)),
        Function::new(
            "rejectattr(value, attr, *args, **kwargs)",
            "The items that `selectattr` leaves out.",
            by_attribute(false),
        )
        .applying(Applies::Test(1)),
    ];
    let others = [
        Function::new(
            "map(value, *args, **kwargs)",
            "Each item through the named filter, or the `attribute` of each, with perhaps a `default`.",
            map,
        )
        .applying(Applies::Filter(0)),
        Function::new(
            "extract(item, container, morekeys)",
            "The container's member under this key, then under more.",
            extract,
        ),
        Function::new("attr(obj, name)", "An attribute of an object, but never an item of a dictionary.", attr),
    ];
    selections.into_iter().map(|function| function.returns(types::items)).chain(others).collect()
}

/// A filter or test with its arguments, and a place before those for each item in turn.
struct Partial<'a> {
    callable: Callable,
    positional: Vec<Val>,
    keywords: &'a Keywords,
}

impl<'a> Partial<'a> {
    /// `arguments` begins with the name. `None` if there is none.
    fn new(find: impl Fn(&str) -> Result<Callable>, arguments: &[Val], keywords: &'a Keywords) -> Result<Option<Self>> {
        let Some(name) = arguments.first() else { return Ok(None) };
        let callable = find(name.as_str().ok_or_else(|| Error::expected("the name of a filter or test", name))?)?;
        Ok(Some(Self { callable, positional: arguments.to_vec(), keywords }))
    }

    fn call(&mut self, templar: &Templar, item: Val) -> Result<Val> {
        self.positional[0] = item;
        self.callable.call(templar, Args { positional: &self.positional, keywords: self.keywords })
    }
}

fn keep(
    templar: &Templar,
    items: &Val,
    attribute: &Attribute,
    test: &[Val],
    keywords: &Keywords,
    wanted: bool,
) -> Result<ListRef> {
    let mut kept = Vec::new();
    if items.is_truthy()? {
        let mut test = Partial::new(|name| templar.test(name), test, keywords)?;
        for item in items.iter().map_err(|error| error.blame(0))? {
            let subject = attribute.of(&item);
            let verdict = if let Some(test) = &mut test { test.call(templar, subject)? } else { subject };
            if verdict.is_truthy()? == wanted {
                kept.push(item);
            }
        }
    }
    Ok(kept.into())
}

/// An item that fails stays in the list as a fault, which a later filter may yet drop or replace.
fn map(templar: &Templar, items: Val, filter: Rest, mut keywords: Keywords) -> Result<ListRef> {
    if !items.is_truthy()? {
        return Ok(Vec::new().into());
    }
    let items = items.iter().map_err(|error| error.blame(0))?;
    if let Some(mut filter) = Partial::new(|name| templar.filter(name), &filter, &keywords)? {
        return Ok(items.map(|item| filter.call(templar, item).unwrap_or_else(Val::from)).collect());
    }
    let attribute: Attribute =
        keywords.take("attribute")?.ok_or_else(|| Error::new("map requires a filter argument"))?;
    let default = keywords.take::<Option<Val>>("default")?.flatten();
    keywords.finish()?;
    Ok(items.map(|item| attribute.of_or(&item, default.as_ref())).collect())
}

fn extract(key: Val, container: Val, more: Option<Val>) -> Val {
    match more {
        Some(Val::List(keys)) => keys.iter().fold(container.computed_item(&key), |value, key| value.item(&key)),
        Some(second) => container.computed_item(&key).item(&second),
        None => container.computed_item(&key),
    }
}

fn attr(object: Val, name: Text) -> Result<Val> {
    let missing = || Error::undefined(format!("object of type '{}' has no attribute '{name}'", object.type_name()));
    object.own_attribute(&name).ok_or_else(missing)
}
