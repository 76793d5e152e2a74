//! A plan for people: on a terminal, or as Markdown.
//!
//! A host's text cannot pass for the plan's own. Its control characters are spelt out, and it is indented on a
//! terminal and set as code in Markdown.

use super::{Counts, Detail, Entry, Plan, Section, Variant};
use crate::escapes::spelt_out;
use crate::palette::Hue;

type Line = (String, Option<Hue>);

const MAX_HOSTS: usize = 6;
const MAX_VARIANTS: usize = 3;

const SECTIONS: [(Section, &str, char, Hue); 5] = [
    (Section::Changes, "Changes", '~', Hue::Changed),
    (Section::Handlers, "Handlers that would run", '>', Hue::Changed),
    (Section::Unknown, "Unknown", '?', Hue::Skip),
    (Section::Ran, "Run for real, because of check_mode: false", '*', Hue::Warn),
    (Section::Failures, "Failures", '!', Hue::Error),
];

/// With `is_whole`, no host or variant is left out.
pub(super) fn plain(plan: &Plan, is_whole: bool) -> Vec<Line> {
    let mut lines = Vec::new();
    for (section, title, mark, hue) in
        SECTIONS.into_iter().filter(|(section, ..)| plan.section(*section).next().is_some())
    {
        lines.push((format!("{title}:"), None));
        for entry in plan.section(section) {
            let place = entry.place.as_ref().map(|place| format!(" ({})", one_line(place))).unwrap_or_default();
            lines.push((format!("{mark} {}{place}", one_line(&entry.task)), Some(hue)));
            let (shown, left_out) = variants_to_show(entry, is_whole);
            for variant in shown {
                lines.push((format!("  {}", hosts(entry, variant, is_whole, one_line)), None));
                lines.extend(detail(&variant.detail).into_iter().map(|(line, hue)| (format!("    {line}"), hue)));
            }
            lines.extend(left_out.map(|note| (format!("  {note}"), None)));
        }
        lines.push((String::new(), None));
    }
    let roles = by_role(plan, one_line);
    if !roles.is_empty() {
        lines.push(("By role:".to_owned(), None));
        lines.extend(roles.into_iter().map(|line| (format!("  {line}"), None)));
        lines.push((String::new(), None));
    }
    lines.push((summary(plan), None));
    lines
}

pub(super) fn markdown(plan: &Plan, is_whole: bool) -> Vec<Line> {
    let mut blocks = vec![format!("**{}**", summary(plan))];
    for (section, title, ..) in SECTIONS.into_iter().filter(|(section, ..)| plan.section(*section).next().is_some()) {
        blocks.push(format!("### {title}"));
        for entry in plan.section(section) {
            let place = entry.place.as_ref().map(|place| format!(" at {}", code(place))).unwrap_or_default();
            blocks.push(format!("#### {}{place}", code(&entry.task)));
            let (shown, left_out) = variants_to_show(entry, is_whole);
            for variant in shown {
                blocks.push(hosts(entry, variant, is_whole, code));
                let text: String = detail(&variant.detail).into_iter().map(|(line, _)| line + "\n").collect();
                let fence = backticks_around(&text, 3);
                blocks.extend((!text.is_empty()).then(|| format!("{fence}diff\n{text}{fence}")));
            }
            blocks.extend(left_out);
        }
    }
    let roles: Vec<String> = by_role(plan, code).into_iter().map(|line| format!("- {line}")).collect();
    if !roles.is_empty() {
        blocks.extend(["### By role".to_owned(), roles.join("\n")]);
    }
    vec![(blocks.join("\n\n"), None)]
}

/// The most common one and the rarest, and a note about the others.
fn variants_to_show(entry: &Entry, is_whole: bool) -> (Vec<&Variant>, Option<String>) {
    let all = &entry.variants;
    if is_whole || all.len() <= MAX_VARIANTS {
        return (all.iter().collect(), None);
    }
    let (others, rarest) = all[1..].split_at(all.len() - MAX_VARIANTS);
    let hosts = others.iter().map(|variant| variant.hosts.len()).sum();
    let note = format!("and {} in {}; -v shows all", count(hosts, "more host"), count(others.len(), "other way"));
    (all[..1].iter().chain(rarest).collect(), Some(note))
}

fn hosts(entry: &Entry, variant: &Variant, is_whole: bool, quote: fn(&str) -> String) -> String {
    let all = &variant.hosts;
    let shown = if is_whole || all.len() <= MAX_HOSTS { all.len() } else { MAX_HOSTS - 1 };
    let mut text = all[..shown].iter().map(|host| quote(host)).collect::<Vec<_>>().join(", ");
    if shown < all.len() {
        text += &format!(" and {} more", all.len() - shown);
    }
    let is_odd = all.len() * 2 <= entry.variants[0].hosts.len();
    format!("{} {text}", if is_odd { "DIFFERENT on" } else { "on" })
}

fn detail(detail: &Detail) -> Vec<Line> {
    let mut lines = detail.diff.clone();
    lines.extend(detail.commands.iter().map(|command| (format!("$ {}", one_line(command)), None)));
    lines.extend(detail.items.iter().map(|item| (format!("item: {}", one_line(item)), None)));
    lines.extend(detail.reason.lines().map(|line| (line.to_owned(), None)));
    lines.into_iter().map(|(line, hue)| (spelt_out(line.trim_end_matches('\r')).into_owned(), hue)).collect()
}

/// Nothing, where no task is in a role.
fn by_role(plan: &Plan, quote: fn(&str) -> String) -> Vec<String> {
    let roles = plan.counts_by_role();
    if roles.keys().all(Option::is_none) {
        return Vec::new();
    }
    let name = |role: Option<&str>| role.map_or_else(|| "(no role)".to_owned(), quote);
    roles.into_iter().map(|(role, of_role)| format!("{}: {}", name(role), counts(of_role))).collect()
}

fn summary(plan: &Plan) -> String {
    let start = if plan.is_complete { "Plan" } else { "INCOMPLETE plan" };
    format!(
        "{start}: {}. {} of {} would change.",
        counts(plan.counts()),
        plan.changed_hosts(),
        count(plan.hosts, "host")
    )
}

fn counts(counts: Counts) -> String {
    let Counts { changes, handlers, unknown, failures } = counts;
    format!(
        "{}, {}, {unknown} unknown, {}",
        count(changes, "change"),
        count(handlers, "handler"),
        count(failures, "failure")
    )
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn one_line(text: &str) -> String {
    spelt_out(text).replace('\n', "\\n")
}

fn code(text: &str) -> String {
    let quote = backticks_around(text, 1);
    let space = if text.contains('`') { " " } else { "" };
    format!("{quote}{space}{}{space}{quote}", one_line(text))
}

/// More of them than `text` has in a row.
fn backticks_around(text: &str, at_least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
