//! The members that facts lack.

use churten_source::{Diagnostic, Span};
use churten_value::{Shape, Type};

use super::RULE;
use crate::model::finding::Finding;
use crate::model::{types, words};

/// Whether a record among the facts is unlikely to have the member `name`, which it does not declare.
pub(super) fn rules_out(record: &Shape, name: &str) -> bool {
    // One member of each record that is the same on all systems.
    const OF_CLOSED_RECORDS: &str = "iso8601 major_release nocache policyvers releaselevel";
    record.fields.iter().any(|(field, _)| match field.as_str() {
        "gateway" => words::is_among("addr ip ip_address ipaddress ipv4 mac mac_address mask", name),
        "size_available" => words::is_among("available free mount_point mountpoint path size used", name),
        "status" if words::is_among("active enabled running started", name) => true,
        field => words::is_among(OF_CLOSED_RECORDS, field) && types::method(&Type::map(Type::Any), name).is_none(),
    })
}

/// `ansible_facts.name`, for which `meant` is the whole expression that may be right.
pub(crate) fn no_fact(name: &str, meant: Option<String>, span: Option<Span>) -> Finding {
    let help =
        meant.map_or("`churten doc setup` lists the facts".to_owned(), |meant| format!("did you mean `{meant}`?"));
    RULE.finding(Diagnostic::warning(format!("there is no fact named `{name}`")).at(span).help(help)).caused_by(name)
}

/// A member of an interface's `ipv4`.
pub(crate) fn of_address(name: &str, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    const MEMBERS: [&str; 5] = ["address", "broadcast", "netmask", "network", "prefix"];
    let is_there = name.is_empty() || MEMBERS.contains(&name) || types::method(&Type::map(Type::Any), name).is_some();
    (!is_there).then(|| {
        let diagnostic = Diagnostic::warning(format!("an interface's `ipv4` has no attribute `{name}`")).at(span());
        RULE.finding(diagnostic.help(format!("it has {}", MEMBERS.join(", ")))).suggest(name, MEMBERS)
    })
}

pub(crate) fn of_later_module(fact: &str, module: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("nothing has gathered the fact `{fact}`")).at(span);
    RULE.finding(diagnostic.help(format!("run `{module}` first"))).caused_by(module)
}

pub(crate) fn of_selinux(name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("where SELinux is disabled, its fact has no `{name}`")).at(span);
    RULE.finding(diagnostic.help("ask first whether its `status` is `enabled`")).caused_by("selinux")
}
