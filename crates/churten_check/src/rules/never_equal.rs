use std::cell::LazyCell;

use churten_source::Diagnostic;
use churten_template::syntax::{Expr, ExprKind};
use churten_value::{Text, Type, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::inferred::{Form, Inferred};
use crate::model::operand::Operand;
use crate::model::place::Place;
use crate::model::session::Session;
use crate::model::typos::{self, one_typo_from};
use crate::model::{fact_values, guard, outline, place, spelling, types};

pub(super) const RULE: Rule = Rule {
    name: "never-equal",
    summary: "A comparison of a value with a type or a word that it never equals.",
    details: "`\"0\" == 0` is false, without any error. Command output and facts such as \
        `ansible_distribution_major_version` are strings, and `rc` is an integer. A fact such as `ansible_os_family` \
        is never `Redhat` or `Ubuntu`, and what `lower` gives has no capitals. The same holds for the keys of a \
        dictionary that such a fact looks up. A list never equals a number or one of several words, nor does a whole \
        result equal a number, and no string is among the `files` of a `find`. A word, a group or a play's `hosts` \
        that the project has nowhere else is reported if it often has one that is a typo away, and so is a word that a \
        name is given only in other letter case.",
    mistake: "- command: nproc
  register: cores
- debug: {msg: one core}
  when: cores.stdout == 1",
    fixed: "- command: nproc
  register: cores
- debug: {msg: one core}
  when: cores.stdout | int == 1",
};

/// What a setting may be given in place of a list.
const KIND_WORDS: [&str; 7] = ["*", "all", "any", "auto", "default", "none", "null"];

pub(crate) fn check(left: &Operand, right: &Operand) -> Option<Finding> {
    let either_way =
        |check: fn(&Operand, &Operand) -> Option<Finding>| check(left, right).or_else(|| check(right, left));
    either_way(of_count).or_else(|| either_way(of_record)).or_else(|| of_text(left, right))
}

/// `result != 0` or `found.stat == false`
fn of_record(record: &Operand, other: &Operand) -> Option<Finding> {
    let member = match other.value.outer_type() {
        Type::Bool if record.value.is_file_status() => "exists",
        Type::Bool => "changed",
        Type::Int => "rc",
        _ => return None,
    };
    (record.value.is_whole_result() || record.value.is_file_status()).then(|| {
        let diagnostic = Diagnostic::warning(format!("a dictionary never equals {}", other.value.kind()));
        RULE.finding(record.blame(diagnostic).help(format!("compare one of its members, such as `{member}`")))
    })
}

/// `found.files == 0`. A list that is written out with items may be a default that stands for other kinds of value too.
fn of_count(number: &Operand, items: &Operand) -> Option<Finding> {
    let is_list = matches!(items.value.form, Form::Typed(Type::List(_)))
        || (items.value.is_placeholder() && number.value.origin.is_none())
        || items.value.origin.as_ref().is_some_and(|origin| origin.name == "groups");
    let what = match &number.expr.kind {
        _ if types::is_number(&number.value.outer_type()) => "a number",
        ExprKind::Literal(Value::Bool(true)) => "a boolean",
        _ => return None,
    };
    (is_list && matches!(items.value.outer_type(), Type::List(_))).then(|| {
        let diagnostic = items.blame(Diagnostic::warning(format!("{what} never equals a list")));
        RULE.finding(diagnostic.help(format!("count it: `{} | length`", items.text())))
    })
}

/// `result.stdout == []`, of which `other` is the right side.
pub(crate) fn of_output(output: &Operand, other: &Expr) -> Option<Finding> {
    let is_output = output.value.registration().is_some()
        && output.value.outer_type() == Type::Str
        && guard::fallback(output.expr).is_none();
    (is_output && matches!(&other.kind, ExprKind::List(items) if items.is_empty())).then(|| {
        RULE.finding(output.blame(Diagnostic::warning("a string never equals a list")).help("compare it with `''`"))
    })
}

fn of_text(left: &Operand, right: &Operand) -> Option<Finding> {
    let (text, other) = if left.value.outer_type() == Type::Str { (left, right) } else { (right, left) };
    let is_hosts_or_groups = guard::subject(other.expr).is_some_and(|name| {
        ["groups", "group_names", "play_hosts"].contains(&name) || name.starts_with("ansible_play_")
    });
    if is_hosts_or_groups && matches!(other.value.outer_type(), Type::List(_)) && text.value.outer_type() == Type::Str {
        let help = format!("write `{} in {}`", text.text(), other.text());
        return Some(RULE.finding(other.blame(Diagnostic::warning("a string never equals a list")).help(help)));
    }
    let is_word = text.value.as_str().is_some_and(|word| !word.is_empty() && Value::from(word).to_switch().is_none());
    let is_written_list = other.value.origin.is_none() && other.value.truth() == Some(true);
    // `ports == "all"` asks which of two kinds a variable holds, unless its default has items that are words too.
    let is_list_of_words = other.value.truth() == Some(true)
        && other.value.to_type() == Type::list(Type::Str)
        && other.source.matches(other.text()).count() == 1
        && text.value.origin.is_none()
        && text.value.as_str().is_some_and(|word| is_word && !KIND_WORDS.contains(&word.to_lowercase().as_str()));
    let is_made_list = matches!(other.expr.kind, ExprKind::Filter { .. })
        && guard::fallback(other.expr).is_none()
        && other.value.origin.is_none();
    let has_sure_shape = other.value.registration().is_some()
        || is_made_list
        || is_list_of_words
        || (other.value.is_fact() && is_word)
        || (text.value.is_fact() && is_written_list);
    if has_sure_shape && matches!(other.value.outer_type(), Type::List(_) | Type::Map(_)) {
        let diagnostic = Diagnostic::warning(format!("a string never equals {}", other.value.kind()));
        let finding = RULE.finding(other.blame(diagnostic).help("compare one of its members, or use `in`"));
        return (text.value.outer_type() == Type::Str).then(|| once_for_definition(finding, other));
    }
    let other_type = other.value.outer_type();
    // `size == "auto"` asks which of two kinds a variable holds, so a string must look like the other kind.
    let resembles = |test: fn(&Value) -> bool| text.value.as_known().is_none_or(test);
    let is_sure = other.value.registration().is_some()
        || spelling::filtered_by(other.expr, "bool").is_some()
        || other.value.written.is_some()
        || !text.is_quoted();
    // `spec != false` asks whether a setting that is otherwise text has been turned off.
    let may_be_off = matches!(other.expr.kind, ExprKind::Literal(Value::Bool(false)))
        && text.value.registration().is_none()
        && text.value.candidates().is_empty();
    let conversion = match other_type {
        Type::Bool if may_be_off && text.value.as_known().is_none() => return None,
        _ if text.value.outer_type() != Type::Str => return None,
        Type::Bool if (text.value.origin.is_some() || is_sure) && resembles(|value| value.to_switch().is_some()) => {
            "bool"
        }
        Type::Int if resembles(|value| value.to_string().trim().parse::<i64>().is_ok()) => "int",
        _ if types::is_number(&other_type) && resembles(|value| value.to_string().trim().parse::<f64>().is_ok()) => {
            "float"
        }
        _ => return None,
    };
    let (blamed, help) = match text.value.origin {
        None if text.value.as_known().is_some() => (other, format!("drop the quotes in {}", text.text())),
        _ => (text, format!("convert it: `{} | {conversion}`", text.text())),
    };
    // `state == 'yes' or state` allows for both kinds.
    if conversion == "bool" && other.value.origin.is_some() && other.source.matches(other.text()).count() > 1 {
        return None;
    }
    let diagnostic = Diagnostic::warning(format!("a string never equals {}", other.value.kind()));
    Some(once_for_definition(RULE.finding(blamed.blame(diagnostic).help(help)), blamed))
}

/// Copies of one comparison are one mistake.
fn once_for_definition(finding: Finding, blamed: &Operand) -> Finding {
    match blamed.value.origin.as_ref().and_then(|origin| origin.span) {
        Some(definition) => finding.caused_by(format!("{} {}", blamed.text(), definition.masked())),
        None => finding,
    }
}

/// `text in result`, which looks among the keys where the output was meant.
pub(crate) fn among_keys(text: &Operand, result: &Operand) -> Option<Finding> {
    let keys = result.value.is_whole_result().then(|| result.value.keys())?;
    let is_of_program = keys.contains(&"stdout".into()) && keys.contains(&"cmd".into());
    let is_no_key = match text.value.as_str() {
        Some(word) if is_of_program => !keys.contains(&word.into()),
        Some(word) => word.trim().contains(' '),
        // An item may be the name of a member.
        None => {
            is_of_program && types::may_fit(&text.value.outer_type(), &Type::Str) && !guard::is_name(text.expr, "item")
        }
    };
    is_no_key.then(|| {
        let diagnostic = Diagnostic::warning(format!("this looks for {} among the keys of a result", text.text()));
        RULE.finding(result.blame(diagnostic).help(format!("look in `{}.stdout`", result.text())))
    })
}

/// `group_names in ['web', 'db']`
pub(crate) fn list_among_words(list: &Operand, words: &Operand) -> Option<Finding> {
    // `ports in ['', 'all']` asks which of two kinds a variable holds.
    let is_kind = |word: &str| word.is_empty() || KIND_WORDS.contains(&word.to_lowercase().as_str());
    let asks_for_kind = words.expr.any(|part| spelling::string(part).is_some_and(is_kind));
    (matches!(words.expr.kind, ExprKind::List(_) | ExprKind::Tuple(_))
        && words.value.to_type() == Type::list(Type::Str)
        && !asks_for_kind)
        .then(|| {
            let diagnostic = list.blame(Diagnostic::warning("this looks for a whole list among strings"));
            RULE.finding(diagnostic.help("write `… | intersect([…]) | length > 0`"))
        })
}

/// `'/etc/hosts' in found.files`
pub(crate) fn among_records(text: &Operand, list: &Operand) -> Option<Finding> {
    (text.value.outer_type() == Type::Str && list.value.is_list_of_records()).then(|| {
        let diagnostic = list.blame(Diagnostic::warning("this looks for a string among dictionaries"));
        RULE.finding(diagnostic.help("pick one member of each: `… | map(attribute='…')`"))
    })
}

/// `subject` is compared with the string `word` or looked for in a list that has it, or
/// `word` is looked for in it.
pub(crate) fn impossible_word(subject: &Operand, word: &Expr) -> Option<Finding> {
    let (expr, written) = (subject.expr, spelling::string(word)?);
    let literal = Operand { expr: word, ..*subject };
    if ["' '", "\" \""].iter().any(|gap| {
        literal.text().get(1..literal.text().len() - 1).is_some_and(|inner| inner.contains(gap))
            && !written.contains(gap)
    }) {
        let diagnostic = Diagnostic::warning(format!("without a comma, these are the one word \"{written}\""));
        return Some(RULE.finding(diagnostic.at(literal.span()).help("put a comma between them")));
    }
    let meant = match &expr.kind {
        ExprKind::Filter { filter, .. } if spelling::filter_name(filter) == "lower" => written.to_lowercase(),
        ExprKind::Filter { filter, .. } if spelling::filter_name(filter) == "upper" => written.to_uppercase(),
        _ if written.len() == 3 && guard::path(expr).is_some_and(|path| path.ends_with(".stat.mode")) => {
            format!("0{written}")
        }
        _ if subject.value.is_fact()
            || subject.value.registration().is_some()
            || guard::root(expr) == Some("ansible_facts") =>
        {
            fact_values::meant(&fact_path(expr)?, written)?.to_owned()
        }
        _ => return None,
    };
    if meant == written {
        return None;
    }
    // Whoever writes both spellings has lost nothing.
    let span = literal.span()?;
    let has_both = |text: &str| ['"', '\''].iter().any(|quote| text.contains(&format!("{quote}{meant}{quote}")));
    if has_both(place::line_of(span)) || (subject.source.len() < 500 && has_both(subject.source)) {
        return None;
    }
    let verb = if word.at.range().start < expr.at.range().start { "never has" } else { "is never" };
    let message = format!("`{}` {verb} \"{written}\"", subject.text());
    Some(RULE.finding(Diagnostic::warning(&message).at(span)).meaning(written, &meant).caused_by(message))
}

/// That of a fact, without the `hostvars[…]` that it may be read through.
fn fact_path(expr: &Expr) -> Option<String> {
    if guard::root(expr) != Some("hostvars") {
        return guard::path(expr);
    }
    let (holder, name) = spelling::member(expr)?;
    Some(if spelling::last_name(holder) == Some("ansible_facts") { format!("ansible_{name}") } else { name.to_owned() })
}

/// A key of a `table` that is looked up by the fact `index`, and that is no value of that fact.
pub(crate) fn impossible_key(table: &Inferred, index: &Expr) -> Option<Finding> {
    let (fact, keys) = (guard::path(index)?, table.keys());
    let slip = |key: &Value| Some((key.to_text(), Text::from(fact_values::meant(&fact, key.as_str()?)?)));
    let (key, meant) = keys.iter().filter_map(slip).find(|(_, meant)| !keys.contains(&meant.into()))?;
    let diagnostic = Diagnostic::warning(format!("`{fact}` is never \"{key}\", so this key is never used"))
        .at(key.span().or(table.written));
    Some(RULE.finding(diagnostic).meaning(&key, &meant))
}

/// A word that a name is compared with in one place and is never given, beside a near one that it is given.
pub(crate) fn unheard_words(session: &Session) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, compared) in &session.names.borrow().compared {
        let given = outline::words_given_to(&session.mentions, name);
        for (word, place) in compared.iter().filter(|(word, _)| !given.contains(word.as_str())) {
            let is_same_verb =
                |other: &&str| typos::stem(other) == typos::stem(word) || other.ends_with(&format!("-{word}"));
            let typo = one_typo_from(word, given.iter().copied()).filter(|meant| !typos::is_other_form(word, meant));
            let near = typo.or_else(|| given.iter().copied().find(is_same_verb)).filter(|_| word.len() > 4);
            let near = near.or_else(|| {
                given
                    .iter()
                    .copied()
                    .find(|other| other.eq_ignore_ascii_case(word) && Value::from(*other).to_switch().is_none())
            });
            let Some(meant) = near.filter(|meant| !place.names(meant)) else { continue };
            if outline::lines_with(&session.mentions, name, word) == 1 {
                let diagnostic = Diagnostic::warning(format!("nothing in the project makes `{name}` \"{word}\""));
                findings.push(RULE.finding(diagnostic.at(place.span())).meaning(word, meant));
            }
        }
    }
    findings
}

/// A word that is compared, looked for or taken for a group in one place and stands nowhere else, beside a near one
/// that the project has often.
pub(crate) fn lone_words(session: &Session) -> Vec<Finding> {
    const SHORTEST: usize = 5;
    const OFTEN: usize = 3;
    let usual = LazyCell::new(|| Vec::from_iter(session.vocabulary().words(OFTEN)));
    let slip = |(word, place): (&Text, &Place)| {
        let is_lone = word.len() >= SHORTEST && session.vocabulary().count(word) == 1;
        let is_slip = |other: &&str| typos::is_plain_slip(word, other);
        let meant = is_lone.then(|| {
            let values =
                usual.iter().copied().filter(is_slip).filter(|other| outline::is_value(&session.mentions, other));
            values.min().or(Some("localhost").filter(is_slip))
        })??;
        let diagnostic = Diagnostic::warning(format!("nothing else in the project has the word \"{word}\""));
        Some(RULE.finding(diagnostic.at(place.span())).meaning(word, meant))
    };
    session
        .names
        .borrow()
        .sought
        .iter()
        .filter(|(_, place)| session.is_in_focus(place.source.span()))
        .filter_map(slip)
        .collect()
}
