//! A comparison as text and as JSON. `docs/switching.md` describes both.

use std::collections::BTreeMap;

use churten_report::{masked, masked_format};
use churten_value::{Map, Text, Value, json, map};

use super::comparison::{Comparison, Detail, Difference, Side, TaskList, Verdict};
use super::recording::Task;

const MAX_HOSTS: usize = 5;
const MAX_DETAILS: usize = 10;
const MAX_LINES: usize = 10;
const MAX_CHARACTERS: usize = 200;

pub fn as_text(comparison: &Comparison, python_plugins: &[String]) -> String {
    let mut lines = Vec::new();
    let by_task = by_task(&comparison.differences);
    for (task, hosts) in &by_task {
        // Hosts that differ in the same way are told together.
        let mut ways: BTreeMap<Vec<String>, Vec<&Text>> = BTreeMap::new();
        for (host, differences) in hosts {
            ways.entry(detail_lines(differences)).or_default().push(host);
        }
        for (details, hosts) in ways {
            lines.push(format!("differs: {}", heading(task, hosts)));
            lines.extend(details);
            lines.push(String::new());
        }
    }
    let sections = [
        ("Unreachable for both:", &comparison.unreachable),
        ("Failed in both, so these hosts' later tasks were not compared:", &comparison.failed),
        ("Not tried in check mode:", &comparison.not_tried),
        ("Needs Python:", &comparison.needs_python),
    ];
    for (title, tasks) in sections.into_iter().filter(|(_, tasks)| !tasks.is_empty()) {
        lines.push(title.to_owned());
        lines.extend(tasks.iter().map(|(task, hosts)| format!("  {}", heading(task, hosts))));
        lines.push(String::new());
    }
    if !python_plugins.is_empty() {
        lines.extend([format!("Needs Python in templates: {}", python_plugins.join(", ")), String::new()]);
    }
    let scope = format!("{} on {}", counted(comparison.compared, "result"), counted(comparison.hosts.len(), "host"));
    lines.push(match comparison.verdict() {
        Verdict::Agree => format!("churten and ansible-core agree: {scope}."),
        Verdict::Differ => format!("churten and ansible-core differ in {}: {scope}.", counted(by_task.len(), "task")),
        Verdict::Incomplete if comparison.compared == 0 => "No task ran, so nothing was compared.".to_owned(),
        Verdict::Incomplete => format!("Not every host was reached. No difference was found in {scope}."),
    });
    lines.join("\n")
}

pub fn as_json(comparison: &Comparison, python_plugins: &[String]) -> String {
    let listed = |tasks: &TaskList| -> Value {
        tasks
            .iter()
            .map(|(task, hosts)| map! { "task" => of_task(task), "hosts" => safe(hosts.iter().collect::<Value>()) })
            .collect()
    };
    let document = map! {
        "version" => 1,
        "verdict" => match comparison.verdict() {
            Verdict::Agree => "agree",
            Verdict::Differ => "differ",
            Verdict::Incomplete => "incomplete",
        },
        "compared" => comparison.compared,
        "hosts" => safe(comparison.hosts.iter().collect::<Value>()),
        "differences" => comparison.differences.iter().map(of_difference).collect::<Value>(),
        "unreachable" => listed(&comparison.unreachable),
        "failed" => listed(&comparison.failed),
        "not_tried" => listed(&comparison.not_tried),
        "needs_python" => listed(&comparison.needs_python),
        "python_plugins" => python_plugins.to_vec(),
    };
    json::to_string(&document.into(), &json::Style { indent: Some("  "), ..json::Style::default() })
}

/// In the order in which the tasks first differ.
fn by_task(differences: &[Difference]) -> Vec<(&Task, BTreeMap<&Text, Vec<&Difference>>)> {
    let (mut tasks, mut places) = (Vec::new(), BTreeMap::new());
    for difference in differences {
        let place = *places.entry(&difference.task).or_insert(tasks.len());
        if place == tasks.len() {
            tasks.push((&difference.task, BTreeMap::<_, Vec<_>>::new()));
        }
        tasks[place].1.entry(&difference.host).or_default().push(difference);
    }
    tasks
}

fn heading<'a>(task: &Task, hosts: impl IntoIterator<Item = &'a Text>) -> String {
    let hosts: Vec<&str> = hosts.into_iter().map(Text::as_str).collect();
    let named = hosts[..hosts.len().min(MAX_HOSTS)].join(", ");
    let more = if hosts.len() > MAX_HOSTS { format!(" and {} more", hosts.len() - MAX_HOSTS) } else { String::new() };
    let line = task.line;
    masked_format!("{} ({}:{line}) on {}{more}", &task.title, &task.path, named).to_string()
}

fn detail_lines(differences: &[&Difference]) -> Vec<String> {
    let mut lines = Vec::new();
    for Difference { item, detail: Detail { field, ansible, churten }, .. } in differences.iter().take(MAX_DETAILS) {
        lines.push(item.map_or_else(|| format!("  {field}"), |item| format!("  item {item}: {field}")));
        for (engine, side) in [("ansible-core:", ansible), ("churten:", churten)] {
            lines.extend(side_lines(side).into_iter().map(|line| format!("    {engine:<13} {line}")));
        }
    }
    if differences.len() > MAX_DETAILS {
        lines.push(format!("  and {} more, which --format json lists", differences.len() - MAX_DETAILS));
    }
    lines
}

fn side_lines(side: &Side) -> Vec<String> {
    let shown = |value: &Value| {
        let text = json::to_string(value, &json::Style { ensure_ascii: false, ..json::Style::default() });
        match text.char_indices().nth(MAX_CHARACTERS) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    };
    match side {
        Side::Nothing => vec!["(none)".to_owned()],
        Side::Value(value) => vec![shown(value)],
        Side::Withheld(kind) => vec![format!("({kind}, not shown)")],
        Side::Lines(lines) if lines.is_empty() => vec!["(no such line)".to_owned()],
        Side::Lines(lines) => {
            let more = (lines.len() > MAX_LINES).then(|| format!("(and {} more lines)", lines.len() - MAX_LINES));
            lines.iter().take(MAX_LINES).map(|line| shown(&line.into())).chain(more).collect()
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn of_difference(Difference { host, task, item, detail }: &Difference) -> Map {
    let of_side = |side: &Side| match side {
        Side::Nothing => Value::None,
        Side::Value(value) => map! { "value" => value }.into(),
        Side::Lines(lines) => map! { "lines" => lines.clone() }.into(),
        Side::Withheld(kind) => map! { "withheld" => *kind }.into(),
    };
    map! {
        "host" => safe(host),
        "task" => of_task(task),
        "item" => *item,
        "field" => &detail.field,
        "ansible" => of_side(&detail.ansible),
        "churten" => of_side(&detail.churten),
    }
}

fn of_task(task: &Task) -> Map {
    map! { "name" => safe(&task.title), "action" => safe(&task.action), "path" => safe(&task.path), "line" => task.line }
}

fn safe(value: impl Into<Value>) -> Value {
    masked(&value.into())
}
