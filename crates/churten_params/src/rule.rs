//! Rules that tie parameters to each other.

use churten_value::{Map, Value};

#[derive(Clone, Debug)]
pub enum Rule {
    MutuallyExclusive(Vec<String>),
    RequiredTogether(Vec<String>),
    RequiredOneOf(Vec<String>),
    /// When `key` has `value`, all of `needs` must be given, or with `any` one of them.
    RequiredIf {
        key: String,
        value: Value,
        needs: Vec<String>,
        any: bool,
    },
    /// When `key` is given and not null, so must all of `needs` be.
    RequiredBy {
        key: String,
        needs: Vec<String>,
    },
}

/// The constructors are named after the `#[params(...)]` attributes that call them.
impl Rule {
    pub fn mutually_exclusive(names: &[&str]) -> Self {
        Rule::MutuallyExclusive(owned(names))
    }

    pub fn required_together(names: &[&str]) -> Self {
        Rule::RequiredTogether(owned(names))
    }

    pub fn required_one_of(names: &[&str]) -> Self {
        Rule::RequiredOneOf(owned(names))
    }

    /// The first name is the key.
    pub fn required_if(value: Value, names: &[&str]) -> Self {
        let (key, needs) = key_and_needs(names);
        Rule::RequiredIf { key, value, needs, any: false }
    }

    /// The first name is the key.
    pub fn required_if_any(value: Value, names: &[&str]) -> Self {
        let (key, needs) = key_and_needs(names);
        Rule::RequiredIf { key, value, needs, any: true }
    }

    /// The first name is the key.
    pub fn required_by(names: &[&str]) -> Self {
        let (key, needs) = key_and_needs(names);
        Rule::RequiredBy { key, needs }
    }

    /// What is wrong with `values` under this rule, if anything.
    pub fn violation(&self, values: &Map) -> Option<String> {
        let given = |name: &&String| values.contains_key(name.as_str());
        let not_null = |name: &String| values.get(name.as_str()).is_some_and(|value| !value.is_none());
        match self {
            Rule::MutuallyExclusive(names) => (names.iter().filter(given).count() > 1)
                .then(|| format!("parameters are mutually exclusive: {}", names.join("|"))),
            Rule::RequiredTogether(names) => (1..names.len())
                .contains(&names.iter().filter(given).count())
                .then(|| format!("parameters are required together: {}", names.join(", "))),
            Rule::RequiredOneOf(names) => (names.iter().filter(given).count() == 0)
                .then(|| format!("one of the following is required: {}", names.join(", "))),
            Rule::RequiredIf { key, value, needs, any } => {
                let missing: Vec<_> = needs.iter().filter(|name| !given(name)).map(String::as_str).collect();
                let met = missing.is_empty() || (*any && missing.len() < needs.len());
                (values.get(key.as_str()) == Some(value) && !met).then(|| {
                    let amount = if *any { "any" } else { "all" };
                    format!("{key} is {value} but {amount} of the following are missing: {}", missing.join(", "))
                })
            }
            Rule::RequiredBy { key, needs } => {
                let missing: Vec<_> = needs.iter().filter(|name| !not_null(name)).map(String::as_str).collect();
                (not_null(key) && !missing.is_empty())
                    .then(|| format!("missing parameter(s) required by '{key}': {}", missing.join(", ")))
            }
        }
    }

    /// Ansible checks the kinds in this order, and reports one violation of each.
    pub(crate) fn rank(&self) -> usize {
        match self {
            Rule::MutuallyExclusive(_) => 0,
            Rule::RequiredTogether(_) => 1,
            Rule::RequiredOneOf(_) => 2,
            Rule::RequiredIf { .. } => 3,
            Rule::RequiredBy { .. } => 4,
        }
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| (*name).to_owned()).collect()
}

fn key_and_needs(names: &[&str]) -> (String, Vec<String>) {
    names.split_first().map(|(key, needs)| ((*key).to_owned(), owned(needs))).unwrap_or_default()
}
