use churten_source::{Diagnostic, Span};
use churten_value::Text;
use foldhash::{HashMap, HashSet};

use super::{Rule, severity};
use crate::Finding;
use crate::infer::{Place, PlaceId, Reach};
use crate::slips::one_slip_from;

pub(super) const RULE: Rule = Rule {
    name: "undefined-variable",
    summary: "A variable that is undefined for some or all hosts.",
    details: "With an inventory, each kind of host is checked with its own variables. A name that nothing in the \
        project defines is a warning, since `-e` may give it. Without an inventory any name may be defined \
        there, so the only finding is a name that is used once and is one slip away from a defined one.",
    mistake: r#"- debug: {msg: "{{ relase_folder }}"}
  vars: {release_folder: releases}"#,
    fixed: r#"- debug: {msg: "{{ release_folder }}"}
  vars: {release_folder: releases}"#,
};

const UNGATHERED: &str = "it is a fact, and no facts have been gathered";

/// The names that the whole project defines and reads, which is what tells a slip from an input.
#[derive(Default)]
pub(crate) struct Names {
    defined: HashMap<Text, Option<Span>>,
    /// Those that tasks set, on whichever host.
    assigned: HashSet<Text>,
    /// Those that templates set for themselves.
    local: HashSet<&'static str>,
    /// Where each name was first read while undefined, and whether it was in another place too.
    read: HashMap<&'static str, (PlaceId, bool)>,
    undefined: HashMap<(PlaceId, &'static str), Use>,
}

/// A place that needs a variable.
struct Use {
    place: Place,
    reach: Reach,
    /// The hosts that are known to lack it there.
    hosts: Vec<Text>,
}

impl Names {
    pub fn note_defined(&mut self, name: &Text, span: Option<Span>) {
        self.defined.entry(name.clone()).or_insert(span);
    }

    pub fn note_assigned(&mut self, name: &Text) {
        if self.assigned.insert(name.clone()) {
            self.note_defined(name, name.span());
        }
    }

    pub fn is_assigned(&self, name: &str) -> bool {
        self.assigned.contains(name)
    }

    pub fn note_local(&mut self, name: &'static str) {
        self.local.insert(name);
    }

    pub fn note_read(&mut self, name: &'static str, place: &Place) {
        let (first, is_repeated) = self.read.entry(name).or_insert((place.id(), false));
        *is_repeated |= *first != place.id();
    }

    pub fn note_undefined(&mut self, name: &'static str, place: Place, reach: Reach, host: Option<Text>) {
        let key = (place.id(), name);
        let usage = self.undefined.entry(key).or_insert(Use { place, reach: Reach::Speculative, hosts: Vec::new() });
        if let Some(host) = host.filter(|_| reach <= usage.reach && reach != Reach::Speculative) {
            usage.hosts.retain(|other| reach == usage.reach && *other != host);
            usage.hosts.push(host);
            usage.reach = reach;
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut uses: Vec<_> = self.undefined.iter().filter(|(((whole, _), _), _)| whole.is_some()).collect();
        uses.sort_by_cached_key(|(((whole, offset), name), _)| {
            (whole.map(|span| (span.path().as_os_str(), span.start)), *offset, *name)
        });
        let mut inputs = HashSet::default();
        uses.into_iter().filter_map(|((_, name), usage)| self.judge(name, usage, &mut inputs)).collect()
    }

    /// A name that is probably an input is reported once, which `inputs` sees to.
    fn judge<'a>(&self, name: &'a str, usage: &Use, inputs: &mut HashSet<&'a str>) -> Option<Finding> {
        let (definition, is_sure) = (self.defined.get(name), !usage.hosts.is_empty());
        let is_lone = || !self.local.contains(name) && self.read.get(name).is_some_and(|(_, is_repeated)| !is_repeated);
        let meant = (definition.is_none() && (is_sure || is_lone()))
            .then(|| one_slip_from(name, self.defined.keys().map(Text::as_str)));
        let undefined =
            |is_certain| Diagnostic::new(severity(is_certain), format!("`{name}` is undefined")).at(usage.place.span());
        Some(RULE.finding(match (meant.flatten(), definition) {
            (Some(meant), _) => undefined(is_sure).help(format!("did you mean `{meant}`?")),
            _ if !is_sure => return None,
            (None, Some(_)) if usage.reach != Reach::Certain => return None,
            (None, Some(definition)) => lacking(name, usage, *definition),
            (None, None) if inputs.insert(name) => {
                undefined(false).help("define it, or give it to the check with `-e`")
            }
            (None, None) => return None,
        }))
    }
}

/// A variable that is defined, but not for these hosts or not here.
fn lacking(name: &str, usage: &Use, definition: Option<Span>) -> Diagnostic {
    const MOST_HOSTS: usize = 3;
    let (shown, others) = usage.hosts.split_at(usage.hosts.len().min(MOST_HOSTS));
    let hosts = shown.join(", ") + if others.is_empty() { "" } else { " and others" };
    let diagnostic = Diagnostic::error(format!("`{name}` is undefined for {hosts}")).at(usage.place.span());
    match definition {
        None if name.starts_with("ansible_") => diagnostic.help(UNGATHERED),
        _ => diagnostic
            .note_at("a definition that does not reach here is", definition)
            .help("define it for these hosts too, or give it a `default`"),
    }
}

pub(crate) fn circular(name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::error(format!("`{name}` is defined in terms of itself")).at(span);
    RULE.finding(diagnostic.help("a definition hides the weaker ones of its name, so give the new value another name"))
}

/// A member of `ansible_facts`.
pub(crate) fn ungathered(name: &str, span: Option<Span>) -> Finding {
    RULE.finding(Diagnostic::error(format!("`ansible_facts.{name}` is undefined")).at(span).help(UNGATHERED))
}
