use churten_playbook::{Action, Task};
use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Expr, ExprKind, Statement};
use churten_value::Text;

use super::faulty_logic::Joint;
use super::rule::Rule;
use crate::model::definedness::{definedness, needs};
use crate::model::finding::Finding;
use crate::model::mentions::Mentions;
use crate::model::usage::Usage;
use crate::model::{guard, parsed, place};

pub(super) const RULE: Rule = Rule {
    name: "misplaced-guard",
    summary: "An `is defined` that does not protect the place that reads the variable.",
    details: "The variable is read in the very branch or task that is for when it is undefined, as in `a is defined or \
        a > 1`, or it is read before the test. The latter is reported for a name that the project gives no value.",
    mistake: r#"- debug: {msg: "{{ proxy_url }}"}
  when: proxy_url is not defined"#,
    fixed: r#"- debug: {msg: "{{ proxy_url }}"}
  when: proxy_url is defined"#,
};

/// `{% if condition %}`, with its two branches.
pub(crate) fn of_if(condition: &Expr, body: &[Statement], otherwise: &[Statement], source: &Text) -> Option<Finding> {
    let (path, is_defined) = definedness(condition)?;
    let reading = first_reading(if is_defined { otherwise } else { body }, &path)?;
    Some(read_when_undefined(&path, syntax::locate(source, reading.at)))
}

/// `then if condition else otherwise`
pub(crate) fn of_choice(condition: &Expr, then: &Expr, otherwise: Option<&Expr>, source: &Text) -> Option<Finding> {
    let (path, is_defined) = definedness(condition)?;
    let reading = if is_defined { otherwise? } else { then };
    needs(reading, &path).then(|| read_when_undefined(&path, syntax::locate(source, reading.at)))
}

/// A task's `when`, and its arguments.
pub(crate) fn of_task(task: &Task) -> Option<Finding> {
    let Action::Module(call) = &task.action else { return None };
    parsed::any_part(&task.keywords.when, |part, condition| {
        let (path, _) = definedness(part).filter(|(path, is_defined)| !is_defined && path != "item")?;
        // That of a block around it may be spent by an earlier task, which is another mistake.
        if !place::is_of_task(condition.span(), task) {
            return None;
        }
        let in_argument = |body: &[Statement], text: &Text| {
            Some(read_when_undefined(&path, syntax::locate(text, first_reading(body, &path)?.at)))
        };
        call.args.values().find_map(|value| parsed::template(value, in_argument))
    })
}

/// `input | default(fallback)`
pub(crate) fn of_default(input: &Expr, fallback: &Expr, source: &Text) -> Option<Finding> {
    // The same path alone changes nothing.
    let path =
        guard::path(input).filter(|path| needs(fallback, path) && guard::path(fallback).as_ref() != Some(path))?;
    let mut finding = read_when_undefined(&path, syntax::locate(source, fallback.at));
    finding.diagnostic.help = Some("make the default of something else".to_owned());
    Some(finding)
}

/// `left`, and after `joint` the expression `right`, which stands in `source`.
pub(crate) fn of_sides(left: &Expr, joint: Joint, right: &Expr, source: &Text, mentions: &Mentions) -> Option<Finding> {
    reads_undefined(left, joint, right, source)
        .or_else(|| too_late(left, right, source, mentions).filter(|_| joint == Joint::And))
}

/// `port is defined or port > 1`
fn reads_undefined(left: &Expr, joint: Joint, right: &Expr, source: &Text) -> Option<Finding> {
    if let (ExprKind::And(one, two), Joint::And) | (ExprKind::Or(one, two), Joint::Or) = (&left.kind, joint) {
        return reads_undefined(two, joint, right, source).or_else(|| reads_undefined(one, joint, right, source));
    }
    let (path, is_defined) = definedness(left)?;
    (is_defined == (joint == Joint::Or) && needs(right, &path)).then(|| {
        let mut finding = read_when_undefined(&path, syntax::locate(source, right.at)).caused_by(&path);
        finding.diagnostic.help = Some("write `is defined and …`, or `is not defined or …`".to_owned());
        finding
    })
}

/// `port > 1 and port is defined`
fn too_late(left: &Expr, right: &Expr, source: &Text, mentions: &Mentions) -> Option<Finding> {
    let (name, _) = definedness(right).filter(|(path, is_defined)| *is_defined && !path.contains(['.', '[']))?;
    let mention = mentions.of(&name);
    (needs(left, &name) && !mention.is_defined() && !mention.has(Usage::Local) && name != "item").then(|| {
        let diagnostic = Diagnostic::warning(format!("`{name}` has already been read when this asks for it"));
        RULE.finding(diagnostic.at(syntax::locate(source, right.at)).help("put this test first")).caused_by(name)
    })
}

/// The first thing that is printed and needs `path`, up to a statement that may set it.
fn first_reading<'a>(body: &'a [Statement], path: &str) -> Option<&'a Expr> {
    let printed = body.iter().map_while(|statement| match statement {
        Statement::Text(_) => Some(None),
        Statement::Print(expr) => Some(Some(expr)),
        _ => None,
    });
    printed.flatten().find(|expr| needs(expr, path))
}

fn read_when_undefined(path: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{path}` is read here only when it is undefined")).at(span);
    RULE.finding(diagnostic.help("turn the test round, or write the name as text"))
}
