pub(crate) mod facts;
pub(crate) mod keys;
mod lone;

use churten_source::{Diagnostic, Span, did_you_mean};
use churten_value::{Text, Type, Value};
pub(crate) use lone::{lone_members, misspelt_stream, odd_members_of_results};

use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::guard::Reach;
use crate::model::inferred::{Absence, Form, Inferred};
use crate::model::mentions::Mentions;
use crate::model::modules::interface;
use crate::model::operand::Operand;
use crate::model::origin::{Origin, Registration};
use crate::model::typos::one_typo_from;
use crate::model::usage::Usage;
use crate::model::words;
use crate::model::{files, implied, outline, types};

pub(super) const RULE: Rule = Rule {
    name: "missing-attribute",
    summary: "An attribute or key that the value does not have.",
    details: "The shape of a registered result is that of its module, and after a loop it has `results` instead. A \
        dictionary that users may override, such as a role's default, may gain keys, and so may facts; there only a \
        name one typo away from a known key is reported. Behind `default` or `is defined`, only an attribute that can \
        never be there is a finding. Where a module is not known, a member of its result is reported if one place \
        reads it and several read a near one. In any value, so is one that stands nowhere else and is a typo from a \
        sibling in its file, or from a usual member such as `stdout`, also where `map` or `selectattr` names it. A key \
        that is worked out has to be of the kind that the dictionary has. Some members depend on the host: `mode` of \
        SELinux, and `isdir` of a path that is not there.",
    mistake: r#"- command: uptime
  register: load
- debug: {msg: "{{ load.output }}"}"#,
    fixed: r#"- command: uptime
  register: load
- debug: {msg: "{{ load.stdout }}"}"#,
};

fn later_facts() -> impl Iterator<Item = &'static str> {
    implied::LATER_FACTS.into_iter().map(|(fact, _)| fact)
}

/// The members that a misspelt one may stand for.
fn known_keys(object: &Inferred) -> Vec<Text> {
    let later = later_facts().filter(|_| is_all_facts(object)).map(Text::from);
    object.keys().iter().map(Value::to_text).chain(later).collect()
}

fn is_all_facts(object: &Inferred) -> bool {
    object.is_fact() && object.keys().contains(&"os_family".into())
}

/// Whether a record that has room for more members is still unlikely to have this one.
pub(crate) fn is_unlikely(object: &Inferred, name: &str) -> bool {
    let Form::Typed(Type::Map(shape)) = &object.form else { return false };
    let fields = || shape.fields.iter().map(|(field, _)| field.as_str());
    if shape.rest.is_none() || name.is_empty() || fields().any(|field| field == name) {
        return false;
    }
    // A loop's variable is a member of each result, and is often named after what the module returns.
    let is_of_module = |field: &&str| {
        let task = object.registration().filter(|task| task.has_loop && interface::is_result(shape));
        task.is_none_or(|task| {
            task.interface.declares(field) || field.trim_end_matches('s') != name.trim_end_matches('s')
        })
    };
    let is_typo = one_typo_from(name, fields().filter(is_of_module)).is_some()
        || (one_typo_from(name, later_facts()).is_some() && is_all_facts(object));
    match object.registration().filter(|_| interface::is_result(shape)) {
        Some(task) => {
            let is_of_item =
                matches!(shape.member("item"), Some(Type::Map(item)) if item.fields.iter().any(|(key, _)| key == name));
            let is_misplaced = (is_of_item && task.interface.spec.is_some())
                || (task.interface.declares("stat") && is_of_file_status(name));
            task.interface.rules_out(name, is_typo || is_misplaced)
        }
        None if object.registration().is_some() => {
            is_typo && !fields().any(|field| interface::is_documented_as(name, field))
        }
        None if name
            .split_once('.')
            .is_some_and(|(first, _)| object.is_fact() && fields().any(|field| field == first)) =>
        {
            true
        }
        None if object.is_fact() && !is_all_facts(object) => is_typo || facts::rules_out(shape, name),
        None => is_typo || (is_all_facts(object) && without_prefix(name).is_some()),
    }
}

/// Within `ansible_facts`, only the local facts keep the prefix of their variable.
fn without_prefix(name: &str) -> Option<&str> {
    name.strip_prefix("ansible_").filter(|short| *short != "local")
}

pub(crate) fn check(absence: &Absence, reach: Reach, mentions: &Mentions) -> Option<Finding> {
    let (object, name) = (&absence.object, absence.key.to_text());
    let keys = known_keys(object);
    let is_typo = one_typo_from(&name, keys.iter().map(Text::as_str)).is_some();
    // A group that other places name too is in some other inventory.
    let may_be_elsewhere = is_groups(object) && !is_typo && mentions.of(&name).reads() > 1;
    let is_certain = is_certain(absence, is_typo, reach, mentions)? && !may_be_elsewhere;
    let is_map = matches!(object.outer_type(), Type::Map(_));
    let subject = if is_map && object.registration().is_some() { "this result".to_owned() } else { object.describe() };
    let member = if absence.key.as_str().is_some() { "attribute" } else { "item" };
    let diagnostic = Diagnostic::new(severity(is_certain), format!("{subject} has no {member} `{name}`"));
    let diagnostic = object.explain(diagnostic.at(absence.place.span()));
    let is_looped = object.registration().is_some_and(|task| task.has_loop) && keys.iter().any(|key| key == "results");
    let help = match (object.outer_type(), without_prefix(&name).filter(|_| object.is_fact())) {
        (_, Some(short)) => format!("did you mean `{short}`?"),
        _ if is_looped && absence.key.is_number() => format!("each item has its own result: `….results[{name}]`"),
        _ if is_looped && !is_typo => format!("each item has its own result: `….results | map(attribute='{name}')`"),
        (Type::List(_), _) if member == "item" => "the first item is number 0".to_owned(),
        (Type::List(_), _) => format!("pick an item, or take it from each with `map(attribute='{name}')`"),
        (Type::Map(_), _) => {
            let finding = RULE.finding(diagnostic.help(format!("it has {}", listing(&keys)))).suggest(&name, keys);
            // A dictionary that replaces a role's default lacks all its other keys for one reason.
            let replaces_default =
                object.origin.as_ref().is_some_and(|origin| mentions.of(&origin.name).has(Usage::RoleDefault));
            return Some(match object.written {
                _ if is_groups(object) => finding.caused_by(format!("group {name}")),
                _ if object.is_fact() => finding.caused_by(name),
                Some(written) if replaces_default && !is_typo => finding.caused_by(written.masked()),
                Some(written) if absence.parent.is_some() || object.is_assumed => {
                    finding.caused_by(format!("{name} {}", written.masked()))
                }
                _ => finding,
            });
        }
        _ => "read it from a dictionary; `from_json` or `from_yaml` makes one of a string".to_owned(),
    };
    let finding = RULE.finding(diagnostic.help(help));
    // What is no dictionary lacks every attribute for one reason.
    Some(match object.origin.as_ref().and_then(|origin| origin.span).filter(|_| !is_map) {
        Some(definition) => finding.caused_by(definition.masked()),
        None => finding,
    })
}

/// `None` if the member may well be there whenever the place is reached.
fn is_certain(
    Absence { object, key, is_constant, is_listed_item, is_unheard_of, parent, place }: &Absence,
    is_typo: bool,
    reach: Reach,
    mentions: &Mentions,
) -> Option<bool> {
    let is_map = matches!(object.outer_type(), Type::Map(_));
    match &object.form {
        // A version such as `1.7.0` without its quotes.
        Form::Known(Value::Float(_)) if object.origin.is_none() => Some(true),
        _ if key.is_number() && object.is_whole_result() => Some(true),
        // What a loop gives in pairs has its shape also where the loop has no items by default.
        _ if key.is_number() && is_of_loop(object) => Some(false),
        _ if key.as_str().is_none() => {
            (reach == Reach::Certain && !object.is_assumed && object.truth().is_some()).then_some(true)
        }
        // `table[system] | default(table['default'])` is meant to fail on a system that the table lacks.
        _ if is_map && key.as_str() == Some("default") && place.source.contains("default(") => None,
        // No user can add to what `with_dict` and `dict2items` make.
        _ if is_map && object.is_assumed && object.is_entry() => Some(false),
        _ if *is_listed_item && is_map => Some(reach == Reach::Certain),
        _ if is_map && object.is_assumed => {
            let is_misplaced =
                || parent.as_ref().is_some_and(|parent| !outline::may_have_key(mentions, parent, &key.to_text()));
            (is_typo || (!object.is_placeholder() && (*is_unheard_of || is_misplaced()))).then_some(false)
        }
        Form::Typed(Type::Map(shape)) => Some(shape.rest.is_none()),
        Form::Typed(_) => Some(true),
        _ if is_typo || !is_map || reach == Reach::Certain => Some(true),
        _ => (*is_constant && reach == Reach::Conditional).then_some(false),
    }
}

fn is_of_loop(object: &Inferred) -> bool {
    let is_pair = matches!(&object.form, Form::Items(parts) if parts.len() == 2) && !object.is_assumed;
    object.written.is_none() && (is_pair || object.is_entry())
}

fn is_groups(object: &Inferred) -> bool {
    object.origin.as_ref().is_some_and(|origin| origin.name == "groups")
}

/// `object.name`, where a key has the name of a dictionary's method.
pub(crate) fn hidden_by_method(object: &Inferred, name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::error(format!("`.{name}` is the dictionary's method, not its key")).at(span);
    RULE.finding(object.explain(diagnostic).help(format!("write `['{name}']`")))
}

pub(crate) fn uncalled_method(object: &Inferred, name: &str, span: Option<Span>) -> Finding {
    let kind = if object.outer_type() == Type::Str { "a string" } else { "a dictionary" };
    let diagnostic = Diagnostic::warning(format!("`.{name}` is a method of {kind}, and is not called")).at(span);
    RULE.finding(object.explain(diagnostic).help(format!("write `.{name}()` to call it, or `['{name}']` for a key")))
}

pub(crate) fn content_not_returned(result: &Inferred, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::error("`uri` gives `content` only when it is asked to").at(span);
    RULE.finding(result.explain(diagnostic).help("give it `return_content: true`"))
}

pub(crate) fn of_absent_file(status: &Inferred, name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("for a path that is not there, `stat` has no `{name}`")).at(span);
    RULE.finding(status.explain(diagnostic).help("ask for `exists` first, or add `| default(false)`"))
}

pub(crate) fn of_python_2(method: &str, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    let help = match method {
        "iteritems" | "iterkeys" | "itervalues" => format!("write `{}()`", method.trim_start_matches("iter")),
        "has_key" => "write `… in …`".to_owned(),
        _ => return None,
    };
    Some(RULE.finding(Diagnostic::error(format!("only Python 2 had the method `{method}`")).at(span()).help(help)))
}

/// `map('extract', hostvars, 'network.address')`
pub(crate) fn dotted_name(path: &str, span: Option<Span>) -> Finding {
    let keys = Vec::from_iter(path.split('.').map(|key| format!("'{key}'"))).join(", ");
    let diagnostic = Diagnostic::warning("this is taken for one name, with its dots").at(span);
    RULE.finding(diagnostic.help(format!("give `extract` a list of keys: `[{keys}]`")))
}

/// `hostvars[host]['ansible_default_ipv4.address']`
pub(crate) fn dotted_key(span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning("this is taken for one name, with its dots").at(span);
    RULE.finding(diagnostic.help("write each key in brackets of its own"))
}

/// What stands as the `host` in `hostvars[host]`.
pub(crate) fn of_hostvars(host: &Operand, is_variable: impl Fn(&str) -> bool) -> Option<Finding> {
    let (message, help) = match host.value.as_str() {
        Some(name) if host.value.origin.is_none() && is_variable(name) => {
            (format!("there is no host named \"{name}\""), format!("write `hostvars[{name}]`, without quotes"))
        }
        _ if matches!(host.value.outer_type(), Type::List(_)) => {
            ("`hostvars` takes the name of one host, not a list".to_owned(), "pick one, as with `[0]`".to_owned())
        }
        _ => return None,
    };
    Some(RULE.finding(host.blame(Diagnostic::warning(message)).help(help)))
}

fn listing(keys: &[Text]) -> String {
    const MAX: usize = 8;
    let shown: Vec<String> = keys.iter().take(MAX).map(|key| format!("`{key}`")).collect();
    match keys.len() {
        0 => "no keys".to_owned(),
        1..=MAX => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - MAX),
    }
}

/// A member that is asked for with `default` or `is defined`, which then hides the mistake.
pub(crate) fn behind_guard(absence: &Absence, mentions: &Mentions) -> Option<Finding> {
    let (object, name) = (&absence.object, absence.key.as_str()?);
    let keys = known_keys(object);
    let mention = mentions.of(name);
    let is_lone = mention.reads() <= 1 && !mention.has(Usage::Key) && !mention.is_documented();
    let of_result = || (is_lone && object.registration().is_some()).then(|| did_you_mean(name, &keys))?;
    let meant = one_typo_from(name, keys.iter().map(Text::as_str)).or_else(|| of_result().map(Text::as_str));
    let is_of_items = |task: &Registration| task.has_loop && task.interface.declares(name);
    let help = match meant {
        _ if keys == ["key", "value"] && is_item_of_dictionary(object) => {
            format!("an item of a dictionary has `key` and `value`; write `value.{name}`")
        }
        _ if object.registration().is_some_and(is_of_items) && keys.iter().any(|key| key == "results") => {
            format!("each item has its own result: `….results | map(attribute='{name}')`")
        }
        None if object.registration().is_some_and(|task| task.has_loop)
            && keys.iter().any(|key| key == "item")
            && mention.has(Usage::Key) =>
        {
            format!("this is one item's result, and a member of the item itself is its `item.{name}`")
        }
        _ if ["group", "owner", "user"].contains(&name) && keys.iter().any(|key| key == "pw_name") => {
            "the owner's name is `pw_name`, and the group's `gr_name`".to_owned()
        }
        _ if name == "results" && is_of_single_task(object, mentions) => {
            "only a task with a loop has `results`".to_owned()
        }
        _ if is_made_word(object) => {
            "this is a name or a line; the variables of a host are in `hostvars[…]`".to_owned()
        }
        _ if is_made_list(object, absence) => "this is a list; pick one of its items first, as in `[0]`".to_owned(),
        _ if is_text_of_variable(object, absence) => {
            "make a dictionary of the string, with `from_json` or `from_yaml`".to_owned()
        }
        _ if object.is_whole_result() && keys.iter().any(|key| key == "stat") && is_of_file_status(name) => {
            format!("did you mean `stat.{name}`?")
        }
        _ if let Some(short) = without_prefix(name).filter(|_| is_all_facts(object)) => {
            format!("did you mean `{short}`?")
        }
        _ if object.is_fact() && name.contains('.') => "write each key in brackets of its own".to_owned(),
        Some(meant) if is_lone || object.registration().is_some() || later_facts().any(|fact| fact == meant) => {
            format!("did you mean `{meant}`?")
        }
        _ => return None,
    };
    let diagnostic =
        Diagnostic::warning(format!("there is never an attribute `{name}` here, so this always counts as unset"));
    let finding = RULE.finding(object.explain(diagnostic.at(absence.place.span())).help(help));
    Some(match object.origin.as_ref().and_then(|origin| origin.span).filter(|_| object.outer_type() == Type::Str) {
        Some(definition) => finding.caused_by(definition.masked()),
        None if object.is_fact() || is_made_word(object) => finding.caused_by(name),
        None => finding,
    })
}

fn is_of_file_status(member: &str) -> bool {
    words::is_among("checksum exists isdir islnk isreg mode size", member)
}

/// Whether it is the result of a task without a loop, and nothing else has its name.
fn is_of_single_task(object: &Inferred, mentions: &Mentions) -> bool {
    object.is_whole_result()
        && object.registration().is_some_and(|task| !task.has_loop)
        && object.origin.as_ref().is_some_and(|origin| mentions.of(&origin.name).definitions() == 1)
}

/// Whether it is sure to be a host's name, a line of output or a key.
fn is_made_word(object: &Inferred) -> bool {
    let is_over_words =
        |span: Span| ["groups", "play_hosts", "_lines", "dict"].iter().any(|word| span.text().contains(word));
    matches!(&object.form, Form::Typed(of) if of.alternatives().contains(&Type::Str) && !types::may_fit(of, &Type::map(Type::Any)))
        && !object.is_assumed
        && !object.is_fact()
        && object.origin.as_ref().is_none_or(|origin| {
            origin.name == "groups" || (origin.name == "item" && origin.span.is_some_and(is_over_words))
        })
}

/// Whether a loop, a filter or a module has made the list. A template may be rendered with items of several kinds.
fn is_made_list(object: &Inferred, Absence { place, .. }: &Absence) -> bool {
    let is_of_user = object.written.is_some()
        || object.is_fact()
        || (object.is_assumed && object.item.is_none() && object.origin.is_some());
    matches!(object.outer_type(), Type::List(_))
        && !is_of_user
        && place.span().is_some_and(|span| files::is_yaml(span.path()))
}

/// Whether a task has made the string. `item.name | default(item)` allows for both kinds.
fn is_text_of_variable(object: &Inferred, Absence { place, .. }: &Absence) -> bool {
    let is_only_use = |origin: &Origin| words::split(&place.source).filter(|word| origin.name == *word).count() == 1;
    matches!(object.form, Form::Typed(Type::Str))
        && !object.is_assumed
        && !object.is_fact()
        && object.origin.as_deref().is_some_and(|origin| origin.name != "item" && is_only_use(origin))
}

/// Whether `dict2items` or `with_dict` has made the map, and nobody has written it out.
fn is_item_of_dictionary(object: &Inferred) -> bool {
    let definition = object.origin.as_ref().and_then(|origin| origin.span);
    object.written.is_none()
        && matches!(object.form, Form::Members(_) | Form::Typed(_))
        && !definition.is_some_and(|span| span.text().contains("key:"))
}

/// `loop.count` within a template's `for`.
pub(crate) fn of_loop(name: &str, span: impl FnOnce() -> Option<Span>) -> Option<Finding> {
    const MEMBERS: [&str; 13] = [
        "changed",
        "cycle",
        "depth",
        "depth0",
        "first",
        "index",
        "index0",
        "last",
        "length",
        "nextitem",
        "previtem",
        "revindex",
        "revindex0",
    ];
    (!MEMBERS.contains(&name)).then(|| {
        let diagnostic = Diagnostic::error(format!("`loop` has no attribute `{name}`")).at(span());
        RULE.finding(diagnostic.help(format!("it has {}", MEMBERS.join(", "))))
    })
}
