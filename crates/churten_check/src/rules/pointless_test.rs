use churten_source::{Diagnostic, Span};
use churten_template::syntax::{self, Application, Arguments, Comparison, Expr, ExprKind, Statement};
use churten_value::{Text, Value};

use super::rule::Rule;
use crate::model::definedness::definedness;
use crate::model::finding::Finding;
use crate::model::operand::Operand;
use crate::model::{guard, parsed, spelling};

pub(super) const RULE: Rule = Rule {
    name: "pointless-test",
    summary: "A test or a comparison that always comes out the same.",
    details: "What `default` or `regex_search` gives is always defined, and so are the `exists` of a `stat`, the \
        `failed` of any result, `ansible_check_mode`, `namespace` and `range`. A length is never below 0, nor 0 for a \
        result, and the method `find` gives no boolean. Where `regex_search` finds nothing it gives none, which is \
        neither `false` nor `''`, and has no length. `loop.index` is never 0, `default(true, true)` is never false, \
        and an `elif` that repeats a condition is never taken. Neither a whole result nor its `stat` is ever false, so \
        `not result.stat` is never true.",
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
        "default" if has_constant => "remove the `default`, or test its value",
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
        (Some("length"), Less | GreaterOrEqual, Value::Int(0)) => {
            ("a length is never below 0", "write `> 0` or `== 0`")
        }
        (Some("length"), _, Value::Int(0)) if is_length_of_match(left) => {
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
    parsed::any_part(conditions, |part, text| {
        let (path, _) = definedness(part)?;
        let file = path.strip_suffix(".exists").filter(|file| file.ends_with(".stat"))?;
        let is_alone = parsed::count(conditions, |expr| guard::path(expr).as_deref() == Some(file)) == 1;
        let message = "`exists` is defined also for a file that is not there";
        is_alone.then(|| warning(message, text.span(), format!("ask for `{path}` itself")))
    })
}

/// The `when` or the `until` of a task, if all that it asks of a result's `failed` is whether that is there.
pub(crate) fn of_failure(conditions: &[Value], is_result: &dyn Fn(&str) -> bool) -> Option<Finding> {
    let is_about_failure = |expr: &Expr| match &expr.kind {
        ExprKind::Test { test, .. } => spelling::test_name(test) == "failed",
        ExprKind::Attribute { name, .. } => name.as_str() == "failed",
        _ => spelling::string(expr) == Some("failed"),
    };
    parsed::any_part(conditions, |part, text| {
        let name = part.find_map(&asked_for_failed).filter(|name| is_result(name))?;
        let message = "every result has `failed`, also where it is false";
        let help = format!("use the test `failed`, as in `{name} is failed`");
        (parsed::count(conditions, is_about_failure) == 1).then(|| warning(message, text.span(), help).caused_by(name))
    })
}

/// The `result` of `result.failed is defined` or `'failed' in result`.
fn asked_for_failed(expr: &Expr) -> Option<&'static str> {
    let result = match (&expr.kind, spelling::question(expr)) {
        (_, Some(asked)) if asked.test == "defined" => spelling::holder_of(asked.subject, "failed")?,
        (ExprKind::Compare { first, rest }, _) if spelling::string(first) == Some("failed") => match &rest[..] {
            [(Comparison::In | Comparison::NotIn, result)] => result,
            _ => return None,
        },
        _ => return None,
    };
    spelling::name(result)
}

/// Conditions whose only use of a result is its `length`.
pub(crate) fn of_size(conditions: &[Value], is_result: &dyn Fn(&str) -> bool) -> Option<Finding> {
    let counted = |expr: &Expr| spelling::name(spelling::filtered_by(expr, "length")?);
    parsed::any_part(conditions, |part, text| {
        let name = part.find_map(&counted).filter(|name| is_result(name))?;
        let is_member = |expr: &Expr| guard::root(expr) == Some(name) && !guard::is_name(expr, name);
        let message = "this counts the keys of a result, which always has some";
        let help = format!("count one of its members, such as `{name}.stdout`");
        (parsed::count(conditions, is_member) == 0).then(|| warning(message, text.span(), help).caused_by(name))
    })
}

fn is_position(expr: &Expr) -> bool {
    let ExprKind::Call { callee, .. } = &expr.kind else { return false };
    matches!(&callee.kind, ExprKind::Attribute { name, .. } if name.as_str() == "find")
}

fn is_length_of_match(length: &Expr) -> bool {
    spelling::filtered_by(length, "length").and_then(|input| spelling::filtered_by(input, "regex_search")).is_some()
}

fn last_filter(expr: &Expr) -> Option<(&str, &Application)> {
    let ExprKind::Filter { filter, .. } = &expr.kind else { return None };
    Some((spelling::filter_name(filter), filter))
}

fn warning(message: impl Into<String>, span: Option<Span>, help: impl Into<String>) -> Finding {
    RULE.finding(Diagnostic::warning(message).at(span).help(help))
}

/// What follows a `not`, a side of an `or` of which only the truth counts, or the whole condition of an `if`.
pub(crate) fn of_whole_result(switch: &Operand) -> Option<Finding> {
    if switch.value.is_file_status() && !switch.source.contains("exists") {
        let diagnostic = Diagnostic::warning("`stat` counts as true also for a file that is not there");
        return Some(RULE.finding(switch.blame(diagnostic).help(format!("ask for `{}.exists`", switch.text()))));
    }
    switch.value.is_whole_result().then(|| {
        let diagnostic = Diagnostic::warning("a result always counts as true, also when its task has failed");
        RULE.finding(switch.blame(diagnostic).help("ask for a member, such as `rc`, or use a test, such as `failed`"))
    })
}
