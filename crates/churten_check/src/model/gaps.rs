//! What a check leaves out, so that it can say so.

use std::collections::{BTreeMap, BTreeSet};

const MAX_LISTED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    Collection,
    Role,
    Module,
    Plugin,
    NotCloned,
    Example,
    Inputs,
    Secrets,
    Inventory,
    IgnoredVariables,
    Installed,
    Vault,
    VarsPlugin,
    Import,
    Include,
    Template,
    Hosts,
    Repeats,
    Python,
}

impl Gap {
    fn reason(self) -> &'static str {
        match self {
            Self::Collection => "what comes from these collections is not checked, as they are not installed",
            Self::Role => "these roles are not checked, as they are not installed",
            Self::Module => "these modules and plugins are not checked, as they may come with what is not installed",
            Self::Plugin => "these plugins are not checked, as Ansible finds them only once the project is set up",
            Self::NotCloned => "these files are not checked, as a clone lacks them until it is set up",
            Self::Example => "the examples leave these files, roles, plugins and variables to their reader",
            Self::Inputs => {
                "these undefined names are taken to come from a vault, a vars plugin or a role that is not here"
            }
            Self::Secrets => "these undefined names are taken to be secrets, which are kept out of the repository",
            Self::Inventory => {
                "these undefined names are taken to come from an inventory that is not here; `-i` gives it"
            }
            Self::IgnoredVariables => {
                "git ignores these files of variables, so any name may be defined where they are included"
            }
            Self::Installed => "nothing is reported in what Galaxy has installed, unless its path is given",
            Self::Vault => "encrypted files are not checked without their vault password",
            Self::VarsPlugin => "vars plugins are not run",
            Self::Import => "these imports are not followed, as their names are not known; `-e` may give them",
            Self::Include => "these includes are not followed, as their names are not known",
            Self::Template => "the names in these templates are not checked, as no task is known to use them",
            Self::Hosts => "these plays have too many kinds of host to be checked for all",
            Self::Repeats => "these files are used with too many sets of variables to be checked with all",
            Self::Python => {
                "churten cannot run these here, as ansible-core's library was not found; `CHURTEN_PYTHON` names a \
                 Python that has it"
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Gaps(BTreeMap<Gap, BTreeSet<String>>);

impl Gaps {
    pub fn note(&mut self, gap: Gap, subject: Option<String>) {
        self.0.entry(gap).or_default().extend(subject);
    }

    pub fn has(&self, gap: Gap) -> bool {
        self.0.contains_key(&gap)
    }

    pub fn subjects(&self, gap: Gap) -> impl Iterator<Item = &str> {
        self.0.get(&gap).into_iter().flatten().map(String::as_str)
    }

    /// One sentence for each kind.
    pub fn sentences(&self) -> Vec<String> {
        let sentence = |(gap, subjects): (&Gap, &BTreeSet<String>)| {
            let listed = Vec::from_iter(subjects.iter().take(MAX_LISTED).map(String::as_str)).join(", ");
            match subjects.len() {
                0 => gap.reason().to_owned(),
                1..=MAX_LISTED => format!("{}: {listed}", gap.reason()),
                count => format!("{}: {listed} and {} more", gap.reason(), count - MAX_LISTED),
            }
        };
        self.0.iter().map(sentence).collect()
    }
}
