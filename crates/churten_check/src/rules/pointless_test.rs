use churten_playbook::builtin_name;
use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Application, Arguments, Comparison, Expr, ExprKind, Statement, Syntax};
use churten_value::{Text, Value};

use super::rule::Rule;
use crate::model::finding::Finding;
use crate::model::guard;
use crate::model::operand::Operand;

pub(super) const RULE: Rule = Rule {
    name: "pointless-test",
    summary: "A test or a comparison that always comes out the same.",
    details: "What `default` or `regex_search` gives is always defined, and so are the `exists` of a `stat`, the \
        `failed` of any result, `ansible_check_mode`, `namespace` and `range`. A length is never below 0, nor 0 for a \
        result, and the method `find` gives no boolean. Where `regex_search` finds nothing it gives none, which is \
        neither `false` nor `''`, and has no length. `loop.index` is never 0, `default(true, true)` is never false, \
        and an `elif` that repeats a condition is never taken. A whole result is never false, so `not result` is never \
        true.",
    mistake: "- stat: {path: /etc/app.conf}
  register: config
- command: app --reload
  when: config.stat.exists is defined",
    fixed: "- stat: {path: /etc/app.conf}
  register: config
- command: app --reload
  when: config.stat.exists",
};

const FOR_SEARCH: &str = "use the test `search`, or ask whether it `is none`";

/// `input is defined`, in `source`.
pub(crate) fn of_definedness(input: &Expr, source: &Text) -> Option<Finding> {
    if guard::path(input).is_some_and(|name| name == "ansible_check_mode" || name == "ansible_diff_mode") {
        return Some(warning("this is defined in every run", syntax::locate(source, input.at), "ask for its value"));
    }
    let (name, filter) = last_filter(input)?;
    let has_constant = matches!(filter.arguments.positional[..], [Expr { kind: ExprKind::Literal(_), .. }]);
    let help = match name {
        "d" | "default" if has_constant => "remove the `default`, or test its value",
        "regex_search" => FOR_SEARCH,
        _ => return None,
    };
    let message = format!("what `{name}` gives is always defined");
    Some(warning(&message, syntax::locate(source, filter.name_at), help).caused_by(message))
}

/// `namespace | default('web')`, where no variable has that name.
pub(crate) fn of_global(name: &str, span: Option<Span>) -> Finding {
    let message =
        format!("`{name}` is a function of Jinja wherever no variable has that name, so it is always defined");
    warning(message, span, "give the variable another name").caused_by(name)
}

/// The two sides of one comparison in `source`.
pub(crate) fn of_comparison(left: &Expr, comparison: Comparison, right: &Expr, source: &Text) -> Option<Finding> {
    use Comparison::{Equal, GreaterOrEqual, Less, NotEqual};
    let ExprKind::Literal(constant) = &right.kind else { return None };
    let filter = last_filter(left).map(|(name, _)| name);
    let (message, help) = match (filter, comparison, constant) {
        (None, Equal | NotEqual, Value::Int(0)) if guard::path(left)? == "loop.index" => {
            ("`loop.index` starts at 1", "use `loop.first`")
        }
        (None, Equal | NotEqual, Value::Int(1) | Value::Bool(_)) if is_position(left) => {
            ("`find` gives a position, and -1 where it finds nothing", "ask whether the word is `in` the text")
        }
        (Some("count" | "length"), Less | GreaterOrEqual, Value::Int(0)) => {
            ("a length is never below 0", "write `> 0` or `== 0`")
        }
        (Some("count" | "length"), _, Value::Int(0)) if is_length_of_match(left) => {
            ("without a match, `regex_search` gives none, and `length` fails", FOR_SEARCH)
        }
        (Some("regex_search"), Equal | NotEqual, Value::Bool(_)) => {
            ("`regex_search` never gives a boolean", FOR_SEARCH)
        }
        (Some("regex_search"), Equal | NotEqual, Value::Str(text)) if text.is_empty() => {
            ("without a match, `regex_search` gives none, not `''`", FOR_SEARCH)
        }
        _ => return None,
    };
    // Copies of one condition are one mistake.
    Some(warning(message, syntax::locate(source, right.at), help).caused_by(source))
}

/// An `elif` among the `later` branches that asks what `condition` has asked.
pub(crate) fn repeated_branch(condition: &Expr, later: &[(Expr, Vec<Statement>)], source: &Text) -> Option<Finding> {
    let text = |expr: &Expr| source.get(expr.at.range());
    let (again, _) = later.iter().find(|(other, _)| text(other).is_some() && text(other) == text(condition))?;
    let message = "an earlier branch has the same condition, so this one is never taken";
    Some(warning(message, syntax::locate(source, again.at), "mend one of the two conditions"))
}

/// `switch | default(true, true)`, of which `input` is the variable.
pub(crate) fn switch_stuck_on(input: &Expr, arguments: &Arguments, source: &Text) -> Option<Finding> {
    let is_true = |expr: &Expr| matches!(expr.kind, ExprKind::Literal(Value::Bool(true)));
    let is_stuck = matches!(&arguments.positional[..], [one, two] if is_true(one) && is_true(two));
    let message = "with a second `true`, `default` replaces false too, so this cannot be turned off";
    (is_stuck && guard::root(input).is_some())
        .then(|| warning(message, syntax::locate(source, input.at), "write `default(true)`").caused_by(message))
}

/// The `when` of a task, if all that it asks of a file is whether `exists` is defined.
pub(crate) fn of_existence(conditions: &[Value]) -> Option<Finding> {
    let texts = || conditions.iter().filter_map(Value::as_text);
    texts().find_map(|text| {
        let (result, rest) = text.trim().split_once(".stat.exists is ")?;
        let name = result.trim_start_matches("not ");
        let is_alone = ["defined", "not defined", "undefined"].contains(&rest)
            && !name.contains(' ')
            && texts().filter(|other| other.contains(&format!("{name}.stat"))).count() == 1;
        let message = "`exists` is defined also for a file that is not there";
        is_alone.then(|| warning(message, text.span(), format!("ask for `{name}.stat.exists` itself")))
    })
}

/// The `when` or the `until` of a task, if all that it asks of a result's `failed` is whether that is there.
pub(crate) fn of_failure(conditions: &[Value], is_result: &dyn Fn(&str) -> bool) -> Option<Finding> {
    let texts = || conditions.iter().filter_map(Value::as_text);
    if texts().map(|text| text.matches("failed").count()).sum::<usize>() != 1 {
        return None;
    }
    texts().find_map(|text| {
        let template = syntax::parse_cached(text, syntax::Form::Expression, &Syntax::FILE).ok()?;
        let name = template.as_expression()?.find_map(&asked_for_failed).filter(|name| is_result(name))?;
        let message = "every result has `failed`, also where it is false";
        Some(warning(message, text.span(), format!("use the test `failed`, as in `{name} is failed`")).caused_by(name))
    })
}

/// The `result` of `result.failed is defined` or `'failed' in result`.
fn asked_for_failed(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Test { input, test } if ["defined", "undefined"].contains(&test.name.as_str()) => {
            guard::path(input).and_then(|path| path.strip_suffix(".failed").map(str::to_owned))
        }
        ExprKind::Compare { first, rest } => match (&first.kind, &rest[..]) {
            (ExprKind::Literal(key), [(Comparison::In | Comparison::NotIn, map)]) if key.as_str() == Some("failed") => {
                guard::path(map)
            }
            _ => None,
        },
        _ => None,
    }
}

/// Conditions whose only use of a result is its `length`.
pub(crate) fn of_size(conditions: &[Value], is_result: &dyn Fn(&str) -> bool) -> Option<Finding> {
    let texts = || conditions.iter().filter_map(Value::as_text);
    texts().filter(|text| text.contains("length") || text.contains("count")).find_map(|text| {
        let template = syntax::parse_cached(text, syntax::Form::Expression, &Syntax::FILE).ok()?;
        let name = template.as_expression()?.find_map(&counted).filter(|name| is_result(name))?;
        let has_member = |text: &Text| [".", "["].iter().any(|sign| text.contains(&format!("{name}{sign}")));
        let message = "this counts the keys of a result, which always has some";
        let help = format!("count one of its members, such as `{name}.stdout`");
        (!texts().any(has_member)).then(|| warning(message, text.span(), help).caused_by(name))
    })
}

/// The `name` of `name | length`.
fn counted(expr: &Expr) -> Option<&'static str> {
    match (&expr.kind, last_filter(expr)) {
        (ExprKind::Filter { input, .. }, Some(("count" | "length", _))) if matches!(input.kind, ExprKind::Name(_)) => {
            guard::root(input)
        }
        _ => None,
    }
}

fn is_position(expr: &Expr) -> bool {
    let ExprKind::Call { callee, .. } = &expr.kind else { return false };
    matches!(&callee.kind, ExprKind::Attribute { name, .. } if name.as_str() == "find")
}

fn is_length_of_match(length: &Expr) -> bool {
    matches!(&length.kind, ExprKind::Filter { input, .. } if matches!(last_filter(input), Some(("regex_search", _))))
}

fn last_filter(expr: &Expr) -> Option<(&str, &Application)> {
    let ExprKind::Filter { filter, .. } = &expr.kind else { return None };
    Some((builtin_name(filter.name.as_str()), filter))
}

fn warning(message: impl Into<String>, span: Option<Span>, help: impl Into<String>) -> Finding {
    RULE.finding(Diagnostic::warning(message).at(span).help(help))
}

/// What follows a `not`.
pub(crate) fn of_negated_result(switch: &Operand) -> Option<Finding> {
    switch.value.is_whole_result().then(|| {
        let diagnostic = Diagnostic::warning("a result always counts as true, also when its task has failed");
        RULE.finding(switch.blame(diagnostic).help("ask for a member, such as `rc`, or use a test, such as `failed`"))
    })
}
