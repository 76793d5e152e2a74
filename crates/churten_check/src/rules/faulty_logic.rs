use churten_filters::TESTS;
use churten_playbook::Task;
use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Comparison, Expr, ExprKind, Statement};
use churten_value::{Text, Value};

use super::rule::Rule;
use crate::model::definedness::{self, definedness};
use crate::model::finding::Finding;
use crate::model::guard::{self, compared};
use crate::model::mentions::Mentions;
use crate::model::state::State;
use crate::model::usage::Usage;
use crate::model::{spelling, typos, words};

pub(super) const RULE: Rule = Rule {
    name: "faulty-logic",
    summary: "A condition whose parts cannot be meant together.",
    details: "`a != 1 or a != 2` is always true, `a == 1 and a == 2` never, and so is a list of those two. In `a == \
        'x' or 'y'` the word stands alone, and text in quotes is always defined. A variable with a default of false or \
        null is always defined, and each task of a block asks its `when` again. In `a is iterable and not string`, the \
        last word is a variable. A comparison of two texts in quotes, one test on both sides of `or`, and an `is \
        defined` that asks about a sibling or a namesake of what it guards, are reported too.",
    mistake: "- ping:
  when: ansible_system != 'Linux' or ansible_system != 'Darwin'",
    fixed: "- ping:
  when: ansible_system not in ['Linux', 'Darwin']",
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Joint {
    And,
    Or,
}

/// `left`, and after `joint` the expression `right`, which stands in `source`.
pub(crate) fn check(left: &Expr, joint: Joint, right: &Expr, source: &Text) -> Option<Finding> {
    // That is reported as text in quotes, which has the same cause as a lone word beside it.
    if guard::conjuncts(left).into_iter().chain([right]).any(spelling::is_sentence) {
        return None;
    }
    if let (ExprKind::And(one, two), Joint::And) | (ExprKind::Or(one, two), Joint::Or) = (&left.kind, joint) {
        return check(two, joint, right, source).or_else(|| check(one, joint, right, source));
    }
    if matches!(&left.kind, ExprKind::Literal(Value::Str(word)) if !word.is_empty() && !word.contains(' ')) {
        let diagnostic =
            Diagnostic::warning("this word stands alone, and counts as true").at(syntax::locate(source, left.at));
        return Some(RULE.finding(diagnostic.help("write the whole comparison on each side")));
    }
    let (message, help) = guards_namesake(left, joint, right, source)
        .or_else(|| repeats(left, joint, right, source))
        .or_else(|| contradicts(left, joint, right))
        .or_else(|| lone_word(left, joint, right))?;
    Some(RULE.finding(Diagnostic::warning(&message).at(syntax::locate(source, right.at)).help(help)).caused_by(message))
}

/// `key is defined or key is defined`. After `and`, a repeat is mostly left over from a block's condition.
fn repeats(left: &Expr, joint: Joint, right: &Expr, source: &Text) -> Option<(String, &'static str)> {
    let text = source.get(right.at.range())?;
    (joint == Joint::Or && source.get(left.at.range()) == Some(text))
        .then(|| (format!("`{text}` stands on both sides of `or`"), "one side is meant to be something else"))
}

/// `ssh.vrfs is defined and console.vrfs is not none`
fn guards_namesake(left: &Expr, joint: Joint, right: &Expr, source: &Text) -> Option<(String, &'static str)> {
    let (path, _) = definedness(left).filter(|(_, is_defined)| *is_defined && joint == Joint::And)?;
    let asked = spelling::question(right).filter(|asked| asked.test == "none" && !asked.is_positive)?;
    let other = guard::path(asked.subject)?;
    let ((one, member), (two, other_member)) = (path.rsplit_once('.')?, other.rsplit_once('.')?);
    (member == other_member && one != two && !words::tests_path(source, &other))
        .then(|| (format!("`{path}` is tested, but `{other}` is read"), "ask about the same one on both sides"))
}

/// `{% if filter.out is defined %}{{ filter.in }}`, in a `source` that has no other use for the first. The second has a
/// test of its own elsewhere, or differs only in a digit.
pub(crate) fn guards_sibling(condition: &Expr, body: &[Statement], source: &Text) -> Option<Finding> {
    let input = spelling::asked_to_be_defined(condition)?;
    let mut statements = body.iter().filter(|statement| !matches!(statement, Statement::Text(_)));
    let (Some(Statement::Print(printed)), None) = (statements.next(), statements.next()) else { return None };
    let (tested, shown) = (guard::path(input)?, guard::path(printed)?);
    let are_siblings = match (tested.rsplit_once('.'), shown.rsplit_once('.')) {
        (Some((one, _)), Some((two, _))) => one == two,
        _ => typos::has_one_more_word(&shown, &tested),
    };
    let is_other_number = tested.replace(char::is_numeric, "0") == shown.replace(char::is_numeric, "0");
    let is_slip = tested != shown
        && (is_other_number || (are_siblings && words::tests_path(source, &shown)))
        && is_only_use(&tested, source);
    is_slip.then(|| tests_another(&tested, &shown, syntax::locate(source, input.at)))
}

/// `{% if pool.host is defined %}{{ socket.host }}`, in a `source` that has no other use for the first and no test of
/// the second.
pub(crate) fn guards_other_holder(condition: &Expr, body: &[Statement], source: &Text) -> Option<Finding> {
    let input = spelling::asked_to_be_defined(condition)?;
    let tested = guard::path(input)?;
    let (holder, member) = tested.rsplit_once('.')?;
    let printed =
        body.iter().filter(|statement| matches!(statement, Statement::Print(_))).flat_map(Statement::expressions);
    let is_namesake =
        |path: &String| path.rsplit_once('.').is_some_and(|(other, own)| own == member && other != holder);
    let shown = printed.filter_map(guard::path).find(is_namesake).filter(|shown| !words::tests_path(source, shown))?;
    is_only_use(&tested, source).then(|| tests_another(&tested, &shown, syntax::locate(source, input.at)))
}

fn is_only_use(tested: &str, source: &str) -> bool {
    words::paths(source).filter(|(path, _)| words::is_within(path, tested)).count() == 1
}

fn tests_another(tested: &str, shown: &str, span: Option<Span>) -> Finding {
    let diagnostic = Diagnostic::warning(format!("`{tested}` is tested, but `{shown}` is printed"));
    RULE.finding(diagnostic.at(span).help("test and print the same one"))
}

fn contradicts(left: &Expr, joint: Joint, right: &Expr) -> Option<(String, &'static str)> {
    let (comparison, outcome, help) = match joint {
        Joint::And => (Comparison::Equal, "cannot equal two values, so this is never true", "use `or`, or `in […]`"),
        Joint::Or => (
            Comparison::NotEqual,
            "differs from one of any two values, so this is always true",
            "use `and`, or `not in […]`",
        ),
    };
    // `is none` compares too.
    let sides = |expr| match spelling::question(expr).filter(|asked| asked.test == "none") {
        Some(asked) => {
            guard::path(asked.subject).zip((asked.is_positive == (joint == Joint::And)).then_some(Value::None))
        }
        None => compared(expr, comparison).map(|(path, value)| (path, value.clone())),
    };
    let ((path, one), (other_path, two)) = (sides(left)?, sides(right)?);
    (path == other_path && one != two).then(|| (format!("`{path}` {outcome}"), help))
}

fn lone_word(left: &Expr, joint: Joint, right: &Expr) -> Option<(String, &'static str)> {
    let is_word = matches!(&right.kind, ExprKind::Literal(Value::Str(word)) if !word.is_empty());
    // After `and`, it may be the first half of `a and 'yes' or 'no'`.
    let sides = compared(left, Comparison::Equal).or(compared(left, Comparison::NotEqual));
    let (path, _) = sides.filter(|(_, value)| is_word && joint == Joint::Or && value.as_str().is_some())?;
    Some((format!("this word is not compared with `{path}`, and counts as true"), "compare with a list: `in […]`"))
}

/// `input is defined`, in `source`.
pub(crate) fn defined_text(input: &Expr, source: &Text) -> Option<Finding> {
    matches!(input.kind, ExprKind::Literal(Value::Str(_))).then(|| {
        let diagnostic = Diagnostic::warning("text in quotes is always defined").at(syntax::locate(source, input.at));
        RULE.finding(diagnostic.help("remove the quotes, or ask whether it is `in` a dictionary"))
    })
}

/// The two sides of one comparison in `source`.
pub(crate) fn of_comparison(left: &Expr, comparison: Comparison, right: &Expr, source: &Text) -> Option<Finding> {
    let is_search = matches!(comparison, Comparison::In | Comparison::NotIn);
    let (message, help) = match &right.kind {
        ExprKind::Literal(Value::Float(number))
            if number.fract() != 0.0 && spelling::filtered_by(left, "int").is_some() =>
        {
            ("`int` has dropped the fraction that this is compared with", "use the test `version`, or `float`")
        }
        _ if [left, right].into_iter().all(is_plain_text) => (
            "both sides are text in quotes, so the outcome is always the same",
            "remove the quotes around the variable",
        ),
        _ if is_search && spelling::string(left) == Some("inventory_hostname") && is_group(right) => {
            ("this looks for the word \"inventory_hostname\" among the hosts", "remove its quotes")
        }
        _ if is_search && is_output(left) && spelling::is_sentence(right) => {
            ("this looks for the whole output in these words, and finds an empty one", "swap the two sides")
        }
        _ if guard::root(left) == Some("inventory_hostname")
            && is_search
            && guard::path(right).is_some_and(|it| it == "groups" || it == "group_names") =>
        {
            ("this looks for a host among the names of the groups", "write `groups['…']`, or `'…' in group_names`")
        }
        ExprKind::Name(name)
            if is_search
                && name.as_str() == "group_names"
                && (matches!(left.kind, ExprKind::List(_) | ExprKind::Tuple(_)) || is_group(left)) =>
        {
            ("this looks for a whole list among the names", "write `group_names | intersect([…]) | length > 0`")
        }
        _ if guard::root(left) == guard::root(right)
            && guard::path(left).is_some()
            && guard::path(left) == guard::path(right) =>
        {
            ("this is compared with itself", "one side is meant to be something else")
        }
        _ => return None,
    };
    Some(RULE.finding(Diagnostic::warning(message).at(syntax::locate(source, right.at)).help(help)))
}

/// Before 2.19, a string could hold a template.
fn is_plain_text(expr: &Expr) -> bool {
    spelling::string(expr).is_some_and(|text| !text.contains('{'))
}

fn is_output(expr: &Expr) -> bool {
    ["stderr", "stdout"].iter().any(|stream| spelling::holder_of(expr, stream).is_some())
}

/// `groups['web']`
fn is_group(expr: &Expr) -> bool {
    guard::path(expr).is_some_and(|path| path.strip_prefix("groups.").is_some_and(|name| !name.contains('.')))
}

/// A block's `when: name is not defined`, at a `task` after the one of the block that sets `name`.
pub(crate) fn spent_condition(task: &Task, state: &State) -> Option<Finding> {
    task.keywords.when.iter().find_map(|condition| {
        let (place, own) = (condition.span()?, task.span?);
        let (_, setting) = state.spent_conditions.iter().find(|(spent, _)| *spent == place)?;
        let (name, _) = definedness::of_condition(condition)?;
        (setting.source == own.source && setting.start < own.start).then(|| {
            let message = format!("each task asks this again, so those after the one that sets `{name}` never run");
            let diagnostic = Diagnostic::warning(message).at(place).note_at("it is set", *setting);
            RULE.finding(diagnostic.help("set it in the last task, or put the tasks in a file for `include_tasks`"))
        })
    })
}

/// `name is defined` as a whole condition, where the role's own default is `value`.
pub(crate) fn defined_by_default(name: &str, value: &Value, at: Option<Span>, definition: Option<Span>) -> Finding {
    let (word, meant) = if value.is_none() { ("null", "is not none") } else { ("false", "| bool") };
    let diagnostic = Diagnostic::warning(format!("`{name}` is always defined, also when it is {word}")).at(at);
    RULE.finding(diagnostic.note_at("the role gives it a default", definition).help(format!("write `{name} {meant}`")))
        .caused_by(name)
}

/// `ports is iterable and not string`, where `left` is the test and `right` stands in `source`.
pub(crate) fn bare_test(left: &Expr, right: &Expr, source: &Text, mentions: &Mentions) -> Option<Finding> {
    let (ExprKind::Test { input, .. }, ExprKind::Name(name)) = (&without_not(left).kind, &without_not(right).kind)
    else {
        return None;
    };
    let (name, subject) = (name.as_str(), source.get(input.at.range())?);
    (TESTS.get(name).is_some() && !mentions.of(name).is_defined() && !mentions.of(name).has(Usage::Local)).then(|| {
        let diagnostic = Diagnostic::warning(format!("`{name}` is a variable here, not a test"));
        RULE.finding(
            diagnostic.at(syntax::locate(source, without_not(right).at)).help(format!("write `{subject} is …` again")),
        )
    })
}

fn without_not(expr: &Expr) -> &Expr {
    if let ExprKind::Not(inner) = &expr.kind { inner } else { expr }
}
