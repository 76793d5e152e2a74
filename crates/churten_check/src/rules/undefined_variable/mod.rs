mod judge;
mod missing_default;
mod needed;
mod optional;
mod out_of_reach;
mod split_name;
mod unquoted;
mod unread;

use std::collections::BTreeMap;

use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr, ExprKind, Statement, Syntax, Target};
use churten_value::Value;

use self::judge::Judge;
use super::rule::{Rule, severity};
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::names::{Callers, Need};
use crate::model::place::Place;
use crate::model::place::PlaceId;
use crate::model::session::Session;
use crate::model::usage::{FileKind, Usage};
use crate::model::{typos, words};
use churten_value::Text;

pub(super) const RULE: Rule = Rule {
    name: "undefined-variable",
    summary: "A variable that is undefined for some or all hosts.",
    details: "A name that nothing in the project defines, documents or tests is a warning, since `-e` may give it. So \
        is a likely typo, also behind `default` or `is defined`; a variable that is set only under a condition, by a \
        later task, by a loop that is not there, or by a role that the play lacks; and a default that a role has \
        forgotten. With an inventory, each kind of host is checked with its own variables, and one that lacks a \
        variable is an error. A name that only looks like a fact, such as `ansible_os_version`, is reported too, and \
        so is a fact in a play that gathers none.",
    mistake: r#"- debug: {msg: "{{ relase_directory }}"}
  vars: {release_directory: releases}"#,
    fixed: r#"- debug: {msg: "{{ release_directory }}"}
  vars: {release_directory: releases}"#,
};

const UNGATHERED: &str = "it is a fact, and no facts have been gathered";

pub(crate) fn in_import(name: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{name}` is undefined before the run, when an import is read"));
    RULE.finding(diagnostic.at(span).help("use `include_tasks` or `include_role`"))
}

pub(crate) fn circular(name: &str, span: Option<Span>, is_certain: bool) -> Finding {
    let diagnostic = Diagnostic::new(severity(is_certain), format!("`{name}` is defined in terms of itself")).at(span);
    let help = "a definition hides the weaker ones of its name, so give the new value another name";
    RULE.finding(diagnostic.help(help)).caused_by(name)
}

/// `name: "prefix-{{ name }}"` or `name: "{{ name | default(1) }}"`. Either this definition wins and never ends, or it
/// has no effect.
pub(crate) fn built_on_itself(name: &str, value: &Value, span: Option<Span>) -> Option<Finding> {
    let text = value.as_text().filter(|text| text.is_template() && text.contains(name))?;
    let template = syntax::parse_cached(text, syntax::Form::Template, &Syntax::INLINE).ok()?;
    let is_own = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(read) if read.as_str() == name);
    // Elsewhere, `name: "{{ name }}"` is a way to say that the name is an input.
    let is_in_inventory = FileKind::of(span?.path()) == Some(FileKind::Yaml(Usage::HostVariable));
    let builds_on_it = |statement: &Statement| match statement {
        Statement::Print(Expr { kind: ExprKind::Binary { left, right, .. }, .. }) => is_own(left) || is_own(right),
        Statement::Print(expr @ Expr { kind: ExprKind::Filter { .. }, .. }) => is_own(first_operand(expr)),
        Statement::Print(expr) => is_own(expr) && (template.body.len() > 1 || is_in_inventory),
        _ => false,
    };
    let hides_it = |statement: &Statement| match statement {
        Statement::Set { target: Target::Name(local), .. } => local.as_str() == name,
        _ => false,
    };
    let is_circular = template.body.iter().any(builds_on_it) && !template.body.iter().any(hides_it);
    let finding = is_circular.then(|| circular(name, span, false))?;
    // It is a habit, and one file has many.
    Some(finding.caused_by(span?.path().display()))
}

/// The `version` of `(version | split("."))[:2] | join(".")`.
fn first_operand(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Filter { input: inner, .. } | ExprKind::Slice { object: inner, .. } => first_operand(inner),
        _ => expr,
    }
}

/// A task needs `name` at `place`, and has a near name among the `unread` ones of its own `vars`.
pub(crate) fn beside_own_variable(name: &str, place: &Place, unread: &[&Text], mentions: &Mentions) -> Option<Finding> {
    let is_near = |other: &&&Text| {
        other.trim_matches('_') == name.trim_matches('_')
            || typos::one_typo_from(name, [other.as_str()]).is_some()
            || typos::are_one_word_apart(name, other)
    };
    let meant = unread.iter().find(is_near).filter(|_| mentions.of(name).is_only(Usage::InlineVariable))?;
    let finding = RULE.finding(Diagnostic::warning(format!("`{name}` is undefined")).at(place.span()));
    Some(unread::meaning(finding, name, (meant, meant.span()?)))
}

/// The fact at `path`, in a `play` that gathers none.
pub(crate) fn ungathered(path: &str, span: Option<Span>, play: Span, is_certain: bool) -> Finding {
    let diagnostic = Diagnostic::new(severity(is_certain), format!("`{path}` is undefined")).at(span);
    RULE.finding(diagnostic.note_at("the play is", play).help(UNGATHERED)).caused_by(play.masked())
}

/// `hostvars[…].name`, where that is only `what` a host does not keep.
pub(crate) fn through_hostvars(name: &str, what: &str, span: Option<Span>, definition: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{name}` is {what}, and `hostvars` does not have those"))
        .at(span)
        .note_at("it is set", definition)
        .help(format!("read `{name}` directly, or add `| default({name})`"));
    RULE.finding(diagnostic).caused_by(name)
}

/// Judges all the names that the walk has missed.
pub(crate) fn findings(session: &Session) -> Vec<Finding> {
    let names = session.names.borrow();
    let judge = Judge::new(session, &names);
    let is_asked_for = |((whole, _), name): &(PlaceId, &str)| {
        whole.is_some() && session.is_in_focus(*whole) && !session.was_removed(name)
    };
    let mut findings = Vec::new();
    // One place may lack several names. Which one is reported must not change from one check to the next.
    let mut undefined = Vec::from_iter(names.undefined.iter().filter(|(key, _)| is_asked_for(key)));
    undefined.sort_by_key(|((place, name), _)| (*name, *place));
    for ((_, name), need) in undefined {
        let found = judge.split_name(name, need).or_else(|| judge.made_up_fact(name, &need.place));
        findings.extend(found.or_else(|| Some(judge.needed(name, need)?.caused_by(judge.cause(name, need)))));
    }
    // So may an include.
    let mut with_callers = Vec::from_iter(names.callers.iter().filter(|(key, _)| names.undefined.contains_key(key)));
    with_callers.sort_by_key(|((place, name), _)| (*name, *place));
    for (key, callers) in with_callers {
        findings.extend(forgetful_callers(key.1, callers, &names.undefined[key], &session.mentions));
    }
    for ((_, name), place) in names.optional.iter().chain(&names.harmless).filter(|(key, _)| is_asked_for(key)) {
        let found = judge.made_up_fact(name, place).or_else(|| judge.optional(name, place));
        findings.extend(found.map(|finding| finding.caused_by(name)));
    }
    findings
}

/// The includes that do not give a variable which most others of the same tasks give.
fn forgetful_callers(name: &str, callers: &Callers, need: &Need, mentions: &Mentions) -> Vec<Finding> {
    let lacking: Vec<&Span> = callers.lacking.difference(&callers.giving).collect();
    let finding = |caller: &&Span| {
        let diagnostic = Diagnostic::warning(format!("`{name}` is undefined in what this includes"))
            .at(**caller)
            .note_at("it is read", need.place.span());
        RULE.finding(
            diagnostic
                .note_at("another include gives it,", callers.giving.first().copied())
                .help("add it to the `vars` here"),
        )
    };
    let gives_another = |caller: &Span| {
        words::split(caller.text()).any(|other| {
            typos::are_one_word_apart(name, other)
                && mentions.of(other).is_only(Usage::InlineVariable)
                && mentions.of(other).reads() == 0
        })
    };
    lacking.iter().filter(|caller| callers.giving.len() > lacking.len() || gives_another(caller)).map(finding).collect()
}

/// A role or a project that lacks many variables does so for one reason: they are in an inventory that is not at hand.
/// `inputs` has the first place of each.
pub(crate) fn of_inputs(owner: &str, inputs: &BTreeMap<String, Span>) -> Option<Finding> {
    let (name, span) = inputs.iter().min_by_key(|(_, span)| (span.path(), span.start))?;
    // With the count in the message, a baseline does not hide one more.
    let message = format!("`{name}` is undefined, like {} other variables of {owner}", inputs.len() - 1);
    let others = inputs.iter().filter(|(other, _)| *other != name);
    let listed = Vec::from_iter(others.map(|(other, span)| format!("`{other}` at {}", span.masked()))).join(", ");
    let help = "if they are inputs, name them in the README, or give the check their inventory with `-i`";
    Some(RULE.finding(Diagnostic::warning(message).at(*span).note(format!("they are {listed}")).help(help)))
}
