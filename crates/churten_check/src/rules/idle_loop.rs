use std::collections::BTreeSet;
use std::path::Path;

use churten_playbook::{Action, Keyword, Loop, Task};
use churten_pystd::re;
use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, For, Statement, Target};
use churten_value::{Map, Text, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::guard;
use crate::model::mentions::Mentions;
use crate::model::place::{self, Place};
use crate::model::statements::{flattened, names_read};
use crate::model::typos::one_typo_from;
use crate::model::usage::Usage;
use crate::model::words;

pub(super) const RULE: Rule = Rule {
    name: "idle-loop",
    summary: "A loop whose rounds all do the same, or write over each other.",
    details: "A task that never reads its item does one thing several times, and nothing for the items. One that \
        writes each item to the same file, block or line leaves only the last. One that reads another name than its \
        loop gives, in a task or in a template, is reported too. So are a loop over a group that prints its own host, \
        and an `item` that an include hands to a task with a loop of its own. A loop that counts is left alone.",
    mistake: r#"- user: {name: deploy}
  loop: [deploy, backup]"#,
    fixed: r#"- user: {name: "{{ item }}"}
  loop: [deploy, backup]"#,
};

/// A task that has not read `item`, the name of its loop's variable.
pub(crate) fn unread(looping: &Loop, item: &str) -> Option<Finding> {
    let is_counting = match &looping.items {
        Value::List(items) => items.len() < 2 || items.iter().all(Value::is_number),
        other => other.as_str().is_none_or(|text| text.contains("range(") || text.contains("sequence")),
    };
    (!is_counting).then(|| {
        let diagnostic = Diagnostic::warning(format!("the task never reads `{item}`, so each round does the same"));
        RULE.finding(diagnostic.at(looping.items.span()).help(format!("use `{item}`, or remove the loop")))
    })
}

/// A `copy` or a `template` whose `src` depends on `item`, while its `dest` is one file.
pub(crate) fn same_destination(task: &Task, looping: &Loop, item: &str) -> Option<Finding> {
    let (Action::Module(call), Value::List(items)) = (&task.action, &looping.items) else { return None };
    let (source, destination) = (call.args.get_str("src")?, call.args.get_str("dest")?);
    let has_item = |text: &str| words::has_word(text, item);
    let extension_of = |name: &'_ str| Path::new(name.trim_end_matches(".j2")).extension().map(ToOwned::to_owned);
    // A directory may have an extension too, but hardly that of the files which go there.
    let is_like_destination =
        |item: &Value| item.as_str().and_then(extension_of).is_some_and(|own| Some(own) == extension_of(destination));
    let is_overwritten = has_item(source)
        && !has_item(destination)
        && items.iter().filter(|item| is_like_destination(item)).count() > 1
        && !task.keywords.when.iter().any(|condition| has_item(&condition.to_text()));
    is_overwritten.then(|| {
        let diagnostic = Diagnostic::warning("each item is written to this one file, so only the last is left");
        RULE.finding(diagnostic.at(call.args.span_of("dest")).help(format!("use `{item}` in `dest` too")))
    })
}

/// A `blockinfile`, `copy`, `cron` or `lineinfile` whose text depends on `item`, while the place that it goes to does
/// not. `has_item` says whether an argument may depend on it.
pub(crate) fn same_place(task: &Task, module: &str, has_item: impl Fn(&Value) -> bool) -> Option<Finding> {
    let Action::Module(call) = &task.action else { return None };
    let (texts, place): (&[&str], _) = match module {
        "blockinfile" => (&["block", "content"], "marker"),
        "copy" => (&["content"], "dest"),
        "cron" => (&["job"], "name"),
        "lineinfile" if call.args.contains_key("regexp") && !call.args.contains_key("backrefs") => {
            (&["line"], "regexp")
        }
        _ => return None,
    };
    let (name, text) = texts.iter().find_map(|name| Some((name, call.args.get(name)?)))?;
    if module == "lineinfile" && !replaces_own_line(&call.args) {
        return None;
    }
    let others = call.args.iter().filter(|(other, _)| **other != **name).map(|(_, value)| value);
    let target = task.keywords.get(Keyword::DelegateTo).iter().chain(&task.keywords.when);
    (has_item(text) && call.args_template.is_none() && !others.chain(target).any(&has_item)).then(|| {
        let diagnostic = Diagnostic::warning("each item writes over the one before it, so only the last is left");
        let help = format!("use the item in `{place}` too, or loop within the text");
        RULE.finding(diagnostic.at(call.args.span_of(name)).help(help))
    })
}

/// Whether the `regexp` of a `lineinfile` matches the start of its `line`, and so what an earlier item has written.
fn replaces_own_line(args: &Map) -> bool {
    let start = args.get_str("line").and_then(|line| line.split("{{").next());
    let pattern = args.get_str("regexp").filter(|pattern| !pattern.contains('$'));
    let regex = pattern.and_then(|pattern| re::compile(pattern, re::Flags::default()).ok());
    regex.zip(start).is_some_and(|(regex, start)| regex.is_found(start).unwrap_or(false))
}

/// A task that does not read its `item`, and needs a `name` at `place` that nothing gives a value.
pub(crate) fn other_name(task: &Task, name: &str, place: &Place, mentions: &Mentions) -> Option<Finding> {
    let is_of_loop = |span: Span| {
        task.looping
            .as_ref()
            .and_then(|looping| looping.items.span())
            .is_some_and(|items| items.start <= span.start && span.end <= items.end)
    };
    let mention = mentions.of(name);
    let is_like_item = mention.has(Usage::LoopVariable) || name.split('_').any(|word| word == "item");
    let span =
        place.span().filter(|span| is_like_item && place::is_of_task(Some(*span), task) && !is_of_loop(*span))?;
    (!words::has_word(task.span?.text(), "item") && matches!(task.action, Action::Module(_))).then(|| {
        let diagnostic = Diagnostic::warning(format!("the task reads `{name}`, and its loop gives `item`")).at(span);
        RULE.finding(diagnostic.help(format!("add `loop_var: {name}` to its `loop_control`")))
            .caused_by(task.span.map(Span::masked).unwrap_or_default())
    })
}

/// A template's `for` that never reads one of its variables, and reads a near name. `is_set` says whether that has a
/// value.
pub(crate) fn in_template(each: &For, source: &Text, is_set: impl Fn(&str) -> bool) -> Option<Finding> {
    let targets = match &each.target {
        Target::Unpack { targets, .. } => targets,
        only => std::slice::from_ref(only),
    };
    let names = Vec::from_iter(targets.iter().filter_map(|target| match target {
        Target::Name(name) if each.condition.is_none() => Some(name.as_str()),
        _ => None,
    }));
    let read = names_read(&each.body);
    if let [only] = names[..]
        && guard::root(&each.items) == Some("groups")
        && is_about_own_host(each, only, &read)
    {
        let diagnostic =
            Diagnostic::warning(format!("this loop never reads `{only}`, and each round prints the same host"));
        return Some(
            RULE.finding(
                diagnostic.at(syntax::locate(source, each.items.at)).help(format!("write `hostvars[{only}]`")),
            ),
        );
    }
    let unset = || read.iter().copied().filter(|other| !names.contains(other) && !is_set(other));
    let mut unread = names.iter().filter(|name| !read.contains(*name));
    let (own, other) = unread.find_map(|name| Some((name, one_typo_from(name, unset())?)))?;
    let diagnostic = Diagnostic::warning(format!("this loop gives `{own}`, and its body reads `{other}`"));
    Some(RULE.finding(diagnostic.at(syntax::locate(source, each.items.at)).help("use one name for both")))
}

fn is_about_own_host(each: &For, item: &str, read: &BTreeSet<&str>) -> bool {
    let is_plain = flattened(&each.body)
        .into_iter()
        .all(|statement| matches!(statement, Statement::Text(_) | Statement::Print(_) | Statement::If { .. }));
    is_plain
        && !read.contains(item)
        && read
            .iter()
            .any(|name| *name == "inventory_hostname" || (name.starts_with("ansible_") && *name != "ansible_managed"))
}

/// The `variable` of a looped include reads `item` at `span`, and is itself read by a task with a loop of its own.
pub(crate) fn hidden_item(variable: &str, item: &str, span: Option<Span>) -> Finding {
    let diagnostic =
        Diagnostic::warning(format!("in a task that has its own loop, `{variable}` gets that loop's `{item}`"));
    RULE.finding(diagnostic.at(span).help("give this loop a `loop_var`"))
}
