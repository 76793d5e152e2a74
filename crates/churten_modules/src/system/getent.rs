use churten_params::{Params, Returned, returns};
use churten_value::{Map, Value, map};

use crate::{CheckMode, Context, Failure, Module, Reach, Success};

/// Read entries of a name service database into the fact `getent_<database>`.
#[derive(Params)]
pub struct Getent {
    /// The database, such as `passwd`, `group`, `hosts` or `services`.
    database: String,
    /// The entry to look up. Without it, every entry is read.
    key: Option<String>,
    /// Ask only this source, such as `files` or `ldap`.
    service: Option<String>,
    /// What separates the fields. The default is `:` for the account databases, and white space for the rest.
    split: Option<String>,
    /// Fail when `key` is not found, rather than giving it a null value.
    #[param(default = true)]
    fail_key: bool,
}

const NOT_FOUND: &str = "the database has no entry for this key";

impl Module for Getent {
    const CHECK_MODE: CheckMode = CheckMode::Full;
    const REACH: Reach = Reach::Host;
    const RETURNS: &'static [Returned] = returns! {
        /// `getent_<database>` maps each key to its other fields, or to a list of those where the key repeats.
        ansible_facts: (map (map any)),
    };

    fn run(self, context: &Context) -> Result<Success, Failure> {
        if self.split.as_deref() == Some("") {
            // Upstream's `getent` target matches on these words.
            return Err(Failure::new("Invalid split value. The value must be a non-empty string"));
        }
        let key = self.key.as_ref().map(|key| context.expand(key));
        if context.forecast().is_some_and(|foreseen| {
            key.as_ref().is_none_or(|key| foreseen.users.contains_key(key) || foreseen.groups.contains_key(key))
                && foreseen.users.len() + foreseen.groups.len() > 0
        }) {
            context.cannot_foresee("an earlier task would change the accounts");
        }
        let output =
            context.tool("getent")?.arg(&self.database).args(key).option("-s", self.service.as_ref()).query()?;
        let facts = |entries: Map| Success::facts(map! { format!("getent_{}", self.database) => entries });
        match output.rc {
            0 => Ok(facts(self.entries(&output.stdout_text()))),
            1 => Err(Failure::new("`getent` does not know this database, or needs more arguments for it")),
            2 if self.fail_key => Err(Failure::new(format!("{NOT_FOUND}: set `fail_key: false` to allow that"))),
            2 => Ok(facts(map! { self.key.as_ref() => Value::None }).with("msg", NOT_FOUND)),
            3 => Err(Failure::new("this database cannot be listed whole: give a `key`")),
            _ => Err(output.failure("Unexpected failure!")),
        }
    }
}

impl Getent {
    fn entries(&self, listing: &str) -> Map {
        let is_accounts = matches!(self.database.as_str(), "passwd" | "shadow" | "group" | "gshadow");
        let separator = self.split.as_deref().or(is_accounts.then_some(":"));
        let mut entries = Map::new();
        for line in listing.lines() {
            let fields: Vec<_> =
                separator.map_or_else(|| line.split_whitespace().collect(), |by| line.split(by).collect());
            let Some((key, rest)) = fields.split_first() else { continue };
            let row = Value::from(rest.to_vec());
            match entries.get_mut(key) {
                Some(Value::List(rows)) if matches!(rows.first(), Some(Value::List(_))) => rows.push(row),
                Some(first) => *first = vec![first.clone(), row].into(),
                None => drop(entries.insert(*key, row)),
            }
        }
        entries
    }
}
