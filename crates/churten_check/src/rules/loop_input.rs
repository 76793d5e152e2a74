use churten_config::Setting;
use churten_playbook::{Action, Task};
use churten_source::{Diagnostic, Span};
use churten_template::syntax::{Expr, ExprKind, For, Statement, Target};
use churten_value::{Text, Type, Value};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::inferred::Inferred;
use crate::model::mentions::Mentions;
use crate::model::operand::Operand;
use crate::model::typos::one_typo_from;
use crate::model::usage::Usage;
use crate::model::{definedness, guard, parsed, spelling, types, words};

pub(super) const RULE: Rule = Rule {
    name: "loop-input",
    summary: "A loop over something that is not a list.",
    details: "`loop` needs a list and `with_dict` a dictionary. A bare name is a string, not the variable of that \
        name, so `with_items: packages` runs once, with the word. `--fix` adds the braces where the name is that of a \
        list. `with_sequence` and `with_subelements` take their terms in one form, and only an extended loop has \
        `ansible_loop`. A template's `for key, value` over a dictionary lacks `.items()`. `lookup('dict', …)` gives no \
        list for a dictionary with one key.",
    mistake: r#"- debug: {msg: "{{ item }}"}
  loop: channels
  vars: {channels: [stable, testing]}"#,
    fixed: r#"- debug: {msg: "{{ item }}"}
  loop: "{{ channels }}"
  vars: {channels: [stable, testing]}"#,
};

/// The value of `loop`, or of `with_` and `lookup`. `item` stands for its items where it is given to `with_dict`.
pub(crate) fn of_task(lookup: Option<&str>, value: &Inferred, item: &Inferred, span: Option<Span>) -> Option<Finding> {
    let (of, list, map) = (value.outer_type(), Type::list(Type::Any), Type::map(Type::Any));
    let is_map_or_maps =
        || types::may_fit(&if matches!(of, Type::List(_)) { item.outer_type() } else { of.clone() }, &map);
    let diagnostic = match lookup {
        None if !types::may_fit(&of, &list) => Diagnostic::error(format!("`loop` needs a list, not {}", value.kind())),
        Some("dict") if !is_map_or_maps() => {
            Diagnostic::error(format!("`with_dict` needs a dictionary, not {}", value.kind()))
        }
        Some("items" | "list") if value.is_whole_result() => {
            Diagnostic::warning("this loop runs once, with the whole result")
        }
        Some("items" | "list") if is_list_as_text(value, span) => {
            let diagnostic =
                Diagnostic::warning("this only looks like a list, so the loop runs once, with the whole text");
            return Some(RULE.finding(
                value.blame(diagnostic.at(span)).help("put the brackets within the braces: `{{ [one, two] }}`"),
            ));
        }
        Some("items" | "list") if looks_like_several(value, span) => {
            Diagnostic::warning("this loop runs once, with the whole string")
        }
        _ => return None,
    };
    let help = match of {
        _ if lookup == Some("dict") => "give it a dictionary, or use `loop`",
        Type::Map(_) if value.is_whole_result() => "loop over one of its members, such as `results` or `stdout_lines`",
        Type::Map(_) => "loop over `… | dict2items`",
        Type::Str if value.registration().is_some() => "loop over `stdout_lines`, or split it",
        Type::Str => "split it, as in `… | split(',')`, or put it in a list",
        _ => "put it in a list, or count with `range(…) | list`",
    };
    Some(RULE.finding(value.blame(diagnostic.at(span)).help(help)))
}

/// What is `written` for a builtin lookup that takes its terms in one form only.
pub(crate) fn malformed_terms(lookup: &str, options: &[Setting], written: &Value) -> Option<Finding> {
    let diagnostic = match (lookup, written) {
        ("subelements", Value::List(terms)) if !(2..=3).contains(&terms.len()) && terms.iter().all(Value::is_plain) => {
            Diagnostic::error("`with_subelements` takes a list and a key").help("give the two as its items")
        }
        ("sequence", Value::Str(term)) if !term.contains("{%") && !term.contains("format=") => {
            let (text, known) = (words::outside_braces(term), Vec::from_iter(options.iter().map(|option| option.name)));
            let name = text.split_whitespace().filter_map(words::option_name).find(|name| !known.contains(name))?;
            Diagnostic::error(format!("`with_sequence` has no option `{name}`"))
                .help(format!("it has {}", known.join(", ")))
        }
        _ => return None,
    };
    Some(RULE.finding(diagnostic.at(written.span())))
}

/// An `item` of `with_subelements` that lacks the `key`, which stands at `span`.
pub(crate) fn without_subelements(item: &Inferred, key: &Value, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::new(severity(!item.is_assumed), format!("an item of this loop has no key `{key}`"));
    let help = "give it an empty list, or add `{skip_missing: true}` as a third term";
    RULE.finding(diagnostic.at(span).note_at("it is written", item.written).help(help))
}

/// The dictionaries among what is `written` for `with_first_found`, which passes over keys that it does not know.
pub(crate) fn first_found_options(written: &Value) -> Option<Finding> {
    const OPTIONS: [&str; 3] = ["files", "paths", "skip"];
    let keys = written.as_items().iter().filter_map(Value::as_map).flat_map(|options| options.keys());
    let key = keys.filter_map(Value::as_text).find(|key| one_typo_from(key, OPTIONS).is_some())?;
    let diagnostic = Diagnostic::warning(format!("`first_found` has no option `{key}`, and ignores it")).at(key.span());
    Some(RULE.finding(diagnostic).suggest(key, OPTIONS))
}

/// A task that reads `ansible_loop`, where no loop provides that.
pub(crate) fn not_extended(task: &Task) -> Option<Finding> {
    let Action::Module(call) = &task.action else { return None };
    let needs_it = |expr: &Expr| definedness::needs(expr, "ansible_loop");
    let in_argument = |body: &[Statement], text: &Text| {
        body.iter().flat_map(Statement::expressions).any(needs_it).then(|| text.span())
    };
    let mut arguments = call.args.values();
    let span = arguments
        .find_map(|value| parsed::template(value, in_argument))
        .or_else(|| parsed::any_part(&task.keywords.when, |part, text| needs_it(part).then(|| text.span())))?;
    let diagnostic = Diagnostic::warning("this loop has no `ansible_loop`").at(span);
    Some(RULE.finding(diagnostic.help("add `extended: true` to its `loop_control`")))
}

/// `with_items` takes a lone string for its only item, which is rarely meant of a program's output or of "a,b".
fn looks_like_several(value: &Inferred, span: Option<Span>) -> bool {
    let is_output = value.is_wording() && span.is_some_and(|span| span.text().contains("stdout"));
    is_output || (!value.is_assumed && value.as_str().is_some_and(|text| text.trim().contains([',', ' '])))
}

/// `"[{{ one }}, {{ two }}]"`, at `span` or where the variable is set.
fn is_list_as_text(value: &Inferred, span: Option<Span>) -> bool {
    let written = value.origin.as_ref().map_or(span, |origin| origin.span).map_or("", Span::text);
    let text = written.trim_matches(['"', '\'', '>', '|', '-', ' ', '\r', '\n']);
    value.outer_type() == Type::Str && text.starts_with('[') && text.ends_with(']')
}

/// A loop over the name of a list or map, where its value was meant.
pub(crate) fn bare_name(keyword: &str, name: &Text, variable: &Inferred) -> Option<Finding> {
    let span = name.span().filter(|_| matches!(variable.outer_type(), Type::List(_) | Type::Map(_)))?;
    let finding = given_as_string(keyword, name, true);
    let is_safe = matches!(variable.outer_type(), Type::List(_)) && !name.contains(['"', '\\']);
    Some(if is_safe { finding.fixed_by(span, name, braced(name)) } else { finding })
}

/// The same, where the variable has no known value here: the project has it elsewhere, or it is written as a result is.
pub(crate) fn bare_input(keyword: &str, name: &Text, mentions: &Mentions) -> Option<Finding> {
    const OF_RESULTS: [&str; 3] = ["files", "results", "stdout_lines"];
    let mention = mentions.of(name);
    let is_unquoted = name.span().is_some_and(|span| span.text() == name.as_str());
    let is_of_result = name.split_once('.').is_some_and(|(_, member)| OF_RESULTS.contains(&member));
    (is_unquoted && name.contains('_') && (mention.is_defined() || mention.reads() > 0 || is_of_result))
        .then(|| given_as_string(keyword, name, false))
}

fn given_as_string(keyword: &str, name: &Text, is_certain: bool) -> Finding {
    let message = format!("`{keyword}` is given the string \"{name}\", not the variable");
    let diagnostic = Diagnostic::new(severity(is_certain), message).at(name.span());
    RULE.finding(diagnostic.help(format!("write `{}`", braced(name))))
}

fn braced(name: &str) -> String {
    format!("\"{{{{ {name} }}}}\"")
}

/// What a template's `for` runs over.
pub(crate) fn in_template(items: &Operand) -> Option<Finding> {
    let diagnostic = match items.value.outer_type() {
        Type::Int | Type::Float | Type::Bool | Type::None => {
            Diagnostic::error(format!("cannot loop over {}", items.value.kind()))
        }
        _ if items.value.is_wording() => {
            Diagnostic::warning("this loops over the characters of a string").help("make it a list, or split it")
        }
        _ => return None,
    };
    let finding = RULE.finding(items.blame(diagnostic));
    Some(match items.value.origin.as_ref().and_then(|origin| origin.span) {
        Some(definition) => finding.caused_by(definition.masked()),
        None => finding,
    })
}

/// A template's `for` with several names, over `items` that are no pairs. `first` stands for its first item, if a finding
/// may rest on the type.
pub(crate) fn unpacked(each: &For, items: &Operand, first: Option<&Inferred>, mentions: &Mentions) -> Option<Finding> {
    let Target::Unpack { targets, .. } = &each.target else { return None };
    let is_of_keys =
        matches!(items.value.outer_type(), Type::Map(_)) && first.is_some_and(|key| key.outer_type() == Type::Str);
    let diagnostic = match &each.items.kind {
        ExprKind::Filter { filter, .. } if spelling::filter_name(filter) == "dict2items" => {
            let diagnostic =
                Diagnostic::warning("each item is a dictionary, so this gives the words `key` and `value`");
            return Some(RULE.finding(diagnostic.at(items.span()).help("loop over `….items()`")));
        }
        _ if is_of_keys => {
            Diagnostic::error(format!("a loop over a dictionary gives its keys, not {} values each", targets.len()))
        }
        _ if has_dictionary_as_fallback(&each.items) || seems_dictionary(targets, items, mentions) => {
            Diagnostic::warning("this seems to be a dictionary, and a loop over one gives only its keys")
        }
        _ => return None,
    };
    let whole = if guard::root(&each.items).is_some() { items.text() } else { "(…)" };
    Some(RULE.finding(items.value.explain(diagnostic.at(items.span())).help(format!("loop over `{whole}.items()`"))))
}

/// `settings | default({})` or `all.get('settings', {})`
fn has_dictionary_as_fallback(items: &Expr) -> bool {
    let fallback = match &items.kind {
        ExprKind::Call { callee, arguments } => match &callee.kind {
            ExprKind::Attribute { name, .. } if name.as_str() == "get" => arguments.positional.get(1),
            _ => None,
        },
        _ => guard::fallback(items),
    };
    // After `.items()`, an empty dictionary does as well as an empty list.
    let is_of_pairs =
        items.any(|part| matches!(&part.kind, ExprKind::Filter { input, .. } if guard::root(input).is_none()));
    fallback.is_some_and(|fallback| matches!(fallback.kind, ExprKind::Dict(_))) && !is_of_pairs
}

/// Whether the variable of a loop with two names is a dictionary. People write those, and only code makes pairs.
fn seems_dictionary(targets: &[Target], items: &Operand, mentions: &Mentions) -> bool {
    let [Target::Name(first), Target::Name(_)] = targets else { return false };
    let is_made = |word: &str| {
        [Usage::Assigned, Usage::InlineVariable, Usage::Local].into_iter().any(|usage| mentions.of(word).has(usage))
    };
    let name = spelling::last_name(items.expr).unwrap_or_default();
    let is_written = items.value.origin.is_none() && !is_made(name) && !items.source.contains("namespace(");
    let is_named_as_list = ["item", "items", "list", "pairs"].iter().any(|end| name.ends_with(end));
    guard::root(items.expr).is_some()
        && match items.value.outer_type() {
            Type::Map(_) => items.value.is_placeholder(),
            Type::Any | Type::None => (is_written || ["k", "key"].contains(&first.as_str())) && !is_named_as_list,
            _ => false,
        }
}

/// `{{ one }} + {{ two }}`, which is text.
pub(crate) fn sum_as_text(written: &Value) -> Option<Finding> {
    let mut between = written.as_str()?.split("}}").skip(1).filter_map(|rest| rest.split_once("{{"));
    if !between.any(|(text, _)| text.trim() == "+") {
        return None;
    }
    let diagnostic =
        Diagnostic::error("this `+` is outside the braces, so the loop gets one string").at(written.span());
    Some(RULE.finding(diagnostic.help("add the lists within one pair of braces: `{{ one + two }}`")))
}

/// `lookup('dict', users)` at `span`, as the whole of a `loop`.
pub(crate) fn lookup_for_query(span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning("for a dictionary with one key, this lookup gives no list").at(span);
    RULE.finding(diagnostic.help("write `query`, or `… | dict2items`"))
        .caused_by(span.map(Span::text).unwrap_or_default())
}
