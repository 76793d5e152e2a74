//! A plan as JSON. docs/plan.md has the format.

use churten_value::json::{self, Style};
use churten_value::{Map, Value, map};

use super::{Counts, Entry, Plan, Section, Variant};

const VERSION: i64 = 1;

pub(super) fn write(plan: &Plan) -> String {
    let list = |section| -> Value {
        plan.section(section)
            .flat_map(|entry| entry.variants.iter().map(move |variant| member(entry, variant)))
            .collect()
    };
    let roles = plan.counts_by_role().into_iter().map(|(role, of_role)| counts(of_role).with("role", role));
    let summary = counts(plan.counts())
        .with("hosts", plan.hosts)
        .with("changed_hosts", plan.changed_hosts())
        .with("roles", roles.collect::<Value>());
    let document = map! {
        "version" => VERSION,
        "complete" => plan.is_complete,
        "changes" => list(Section::Changes),
        "handlers" => list(Section::Handlers),
        "unknown" => list(Section::Unknown),
        "ran" => list(Section::Ran),
        "failures" => list(Section::Failures),
        "summary" => summary,
    };
    json::to_string(
        &document.into(),
        &Style { indent: Some("  "), sort_keys: false, ensure_ascii: true, ..Style::READABLE },
    )
}

fn member(entry: &Entry, Variant { hosts, detail }: &Variant) -> Map {
    let member = map! { "task" => &entry.task, "role" => entry.role.clone(), "place" => entry.place.clone(), "hosts" => hosts.clone() };
    match entry.section {
        Section::Changes | Section::Handlers => {
            let diff: String = detail.diff.iter().flat_map(|(line, _)| [line, "\n"]).collect();
            member.with("diff", diff).with("commands", detail.commands.clone()).with("items", detail.items.clone())
        }
        Section::Unknown | Section::Failures => member.with("reason", &detail.reason),
        Section::Ran => member,
    }
}

fn counts(counts: Counts) -> Map {
    map! { "changes" => counts.changes, "handlers" => counts.handlers, "unknown" => counts.unknown, "failures" => counts.failures }
}
