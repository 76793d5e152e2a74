//! A task's condition that takes for a switch what the task itself takes for data. That shows a variable's type where
//! no definition does.

use churten_params::{Kind, Param};
use churten_playbook::{ModuleCall, RAW_PARAMS, Task};
use churten_template::syntax::{self, Comparison, Expr, ExprKind, Statement};
use churten_value::{Text, Type, Value};

use super::module::Module;
use crate::infer::conditions;
use crate::infer::evaluator::Infer;
use crate::model::{guard, parsed, spelling, types};
use crate::rules::{filter_input, non_boolean_condition, operand_types};

const PATHS: [&str; 4] = ["dest", "path", "src", "url"];
const OTHER_TEXTS: [&str; 10] =
    ["block", "content", "group", "key", "line", "name", "owner", "password", "repo", "version"];

pub(super) fn check(infer: &mut Infer, task: &Task, call: &ModuleCall, module: &Module) {
    for written in &task.keywords.when {
        parsed::condition(written, |whole, condition| {
            let parts = guard::conjuncts(whole);
            for part in &parts {
                if let ExprKind::Compare { first, rest } = &part.kind {
                    check_counted(infer, task, condition, first, rest);
                } else if let Some(input) = spelling::filtered_by(part, "bool") {
                    check_converted(infer, call, condition, input);
                }
            }
            // Only the last part is the condition's value when all are true.
            let last = parts.last().filter(|_| infer.session.target.has_strict_templates())?;
            check_bare(infer, task, (call, module), condition, last);
            Some(())
        });
    }
}

/// `when: certificate | bool` beside `src: "{{ certificate }}"`.
fn check_converted(infer: &Infer, call: &ModuleCall, condition: &Text, input: &Expr) {
    let Some(switch) = guard::path(input) else { return };
    for parameter in PATHS.into_iter().filter(|name| call.args.get(name).is_some_and(|value| is_only(value, &switch))) {
        infer.report(filter_input::bool_of_path(&switch, parameter, condition.span()));
    }
}

/// `when: plugins > 0` beside `loop: "{{ plugins }}"`.
fn check_counted(infer: &Infer, task: &Task, condition: &Text, first: &Expr, rest: &[(Comparison, Expr)]) {
    let [(comparison, Expr { kind: ExprKind::Literal(Value::Int(_)), .. })] = rest else { return };
    let is_looped = |path: &String| task.looping.as_ref().is_some_and(|looping| is_only(&looping.items, path));
    if let Some(list) = guard::path(first).filter(|path| guard::is_ordering(*comparison) && is_looped(path)) {
        infer.report(operand_types::uncounted(&list, syntax::locate(condition, first.at)));
    }
}

/// `when: certificate` beside `src: "{{ certificate }}"`.
fn check_bare(infer: &mut Infer, task: &Task, (call, module): (&ModuleCall, &Module), condition: &Text, expr: &Expr) {
    let Some(switch) = guard::path(expr) else { return };
    let is_printed_in = |name: &&str| call.args.get(name).is_some_and(|value| prints(value, &switch));
    let is_used_as_text = |(_, value): &(&Value, &Value)| calls_text_method(value, &switch);
    let as_text = || call.args.iter().find(is_used_as_text).and_then(|(name, _)| name.as_str());
    let takes_data = |param: &Param| {
        // A command line may well print a switch.
        ![RAW_PARAMS, "cmd"].contains(&&*param.name)
            && param.choices.is_none()
            && matches!(param.kind, Kind::Str | Kind::Path | Kind::List(_) | Kind::Dict(_))
    };
    let as_declared =
        || call.args.names().filter(|name| module.param(name).is_some_and(takes_data)).find(is_printed_in);
    let parameter = PATHS.into_iter().chain(OTHER_TEXTS).find(is_printed_in).or_else(as_text).or_else(as_declared);
    let is_looped = task.looping.as_ref().is_some_and(|looping| is_only(&looping.items, &switch));
    let Some(keyword) = parameter.or(is_looped.then_some("loop")) else { return };
    // What is known to be no boolean has its finding, and what is known to be true is a switch.
    let value = conditions::path_value(infer, &Text::from(switch.as_str()).trusted());
    let is_settled = value.is_some_and(|value| {
        let is_unset = value.as_known().is_some_and(Value::is_none);
        value.truth() == Some(true) || !(is_unset || types::may_fit(&value.outer_type(), &Type::Bool))
    });
    if !is_settled {
        infer.report(non_boolean_condition::of_data(&switch, keyword, syntax::locate(condition, expr.at)));
    }
}

fn is_only(value: &Value, path: &str) -> bool {
    with_statements(value, |body| matches!(body, [only] if is_print_of(only, path)))
}

fn prints(value: &Value, path: &str) -> bool {
    with_statements(value, |body| body.iter().any(|statement| is_print_of(statement, path)))
}

fn calls_text_method(value: &Value, path: &str) -> bool {
    let is_call = |expr: &Expr| {
        matches!(&expr.kind, ExprKind::Attribute { object, name }
            if types::method(&Type::Str, name.as_str()).is_some() && guard::path(object).is_some_and(|own| own == path))
    };
    with_statements(value, |body| body.iter().flat_map(Statement::expressions).any(|expr| expr.any(is_call)))
}

fn with_statements(value: &Value, test: impl FnOnce(&[Statement]) -> bool) -> bool {
    parsed::template(value, |body, _| Some(test(body))) == Some(true)
}

fn is_print_of(statement: &Statement, path: &str) -> bool {
    matches!(statement, Statement::Print(expr) if guard::path(expr).is_some_and(|own| own == path))
}
