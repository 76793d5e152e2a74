//! Statements.

use churten_loader::PluginKind;
use churten_template::syntax::{Application, Expr, For, Macro, Statement, Target, Template};
use churten_value::Type;

use super::collections::{self, MAX_ITEMS};
use super::evaluator::{Infer, MAX_STEPS};
use super::printed::Printed;
use super::{calls, fallbacks, filters, macros, switches, templates};
use crate::model::guard::{self, Reach};
use crate::model::inferred::{Form, Inferred};
use crate::model::statements::{Surroundings, gives_text};
use crate::model::words;
use crate::rules::{
    faulty_logic, filter_input, idle_loop, invalid_output, loop_input, lost_assignment, misplaced_braces,
    misplaced_guard, operand_types, parameter_type, pointless_test, python_in_json,
};

/// What a whole template gives. That of a file is not worked out.
pub(super) fn run_template(infer: &mut Infer, template: &Template) -> Inferred {
    if let Some(expr) = template.as_expression().filter(|_| !infer.frame.is_text) {
        return infer.expr(expr);
    }
    infer.frame.is_text |= gives_text(&template.body);
    let mut output = Printed::new(infer.frame.is_file);
    let is_child = template.body.iter().any(|statement| matches!(statement, Statement::Extends(_)));
    infer.at_most(if is_child { Reach::Speculative } else { Reach::Certain }, |infer| {
        run_statements(infer, &template.body, &mut output)
    });
    output.value()
}

fn run_statements(infer: &mut Infer, body: &[Statement], output: &mut Printed) {
    for (index, statement) in body.iter().enumerate() {
        match statement {
            Statement::Print(expr) => print_value(infer, expr, Surroundings::of(body, index), output),
            _ => run_statement(infer, statement, output),
        }
    }
    if infer.frame.is_file || infer.frame.is_words || !infer.open_variables.is_empty() {
        for pair in body.windows(2) {
            if let [Statement::Print(expr), Statement::Text(after)] = pair {
                infer.report(operand_types::fraction_with_unit(expr, after, || infer.locate(expr.at)));
            }
        }
    }
}

fn run_statement(infer: &mut Infer, statement: &Statement, output: &mut Printed) {
    match statement {
        Statement::Text(text) => output.write(text),
        Statement::If { branches, otherwise } => run_branches(infer, branches, otherwise, output),
        Statement::Set { target, value } => {
            let value = open_to_change(infer.expr(value));
            assign(infer, target, value);
        }
        Statement::Do(expr) => drop(infer.strict(expr)),
        Statement::Macro(definition) => {
            infer.frame.locals.push((definition.name.as_str(), Inferred::unknown()));
            macros::define(infer, definition);
            macro_body(infer, definition);
        }
        Statement::Import { name, alias, .. } => {
            let file = templates::other_file(infer, name, false);
            macros::import_all(infer, file.as_deref(), *alias);
            assign(infer, &Target::Name(*alias), Inferred::unknown());
        }
        Statement::FromImport { name, names, .. } => {
            let file = templates::other_file(infer, name, false);
            macros::import_some(infer, file.as_deref(), names);
            names.iter().for_each(|(_, local)| assign(infer, &Target::Name(*local), Inferred::unknown()));
        }
        Statement::SetBlock { target, filters, body } => {
            filtered_body(infer, filters, body);
            assign(infer, target, Inferred::unknown());
        }
        _ => {
            output.is_open = true;
            opaque_statement(infer, statement);
        }
    }
}

fn print_value(infer: &mut Infer, expr: &Expr, around: Surroundings, output: &mut Printed) {
    let value = if infer.frame.is_text { infer.as_text(expr) } else { infer.strict(expr) };
    let is_collection = matches!(infer.firm_type(&value), Type::List(_) | Type::Map(_));
    if infer.frame.is_words
        && is_collection
        && let Some(before) = output.so_far()
    {
        infer.report(parameter_type::among_words(&infer.operand(&value, expr), &before));
    }
    let is_asked_about = || {
        !value.is_whole_result()
            && guard::root(expr)
                .is_some_and(|name| infer.guard.narrowed.iter().any(|(path, _)| words::is_within(path, name)))
    };
    if is_collection && !infer.frame.is_macro && !is_asked_about() {
        infer.report(parameter_type::within_word(&infer.operand(&value, expr), around));
    }
    if infer.frame.is_file && !infer.frame.is_macro {
        let printed = infer.operand(&value, expr);
        infer.report(
            parameter_type::in_file(&printed, around).or_else(|| invalid_output::values::check(&printed, around)),
        );
    }
    // A variable's text may be read as YAML later, and before 2.19 any text was read as Python if it could be.
    let is_final = infer.open_variables.is_empty() && infer.assigning.is_none() && infer.is_in_task;
    if !infer.frame.is_macro && (infer.frame.is_file || (is_final && infer.session.target.has_strict_templates())) {
        infer.report(python_in_json::check(&infer.operand(&value, expr)));
    }
    output.print(value);
}

/// The statements whose output is not followed.
fn opaque_statement(infer: &mut Infer, statement: &Statement) {
    match statement {
        Statement::For(each) => for_loop(infer, each),
        Statement::FilterBlock { filters, body } => filtered_body(infer, filters, body),
        Statement::With { bindings, body } => scoped(infer, body, |infer| {
            for (target, value) in bindings {
                let value = open_to_change(infer.expr(value));
                assign(infer, target, value);
            }
        }),
        Statement::CallBlock { callee, arguments, caller } => {
            calls::call(infer, callee, arguments);
            macro_body(infer, caller);
        }
        Statement::Block(block) => infer.at_most(Reach::Conditional, |infer| {
            scoped(infer, &block.body, |infer| infer.frame.locals.push(("super", Inferred::unknown())))
        }),
        Statement::Extends(name) => macros::extend(infer, name),
        Statement::Include { name, ignore_missing, .. } => templates::include(infer, name, *ignore_missing),
        _ => {}
    }
}

/// Runs `body` after `prepare`, and drops the names that either sets.
pub(super) fn scoped(infer: &mut Infer, body: &[Statement], prepare: impl FnOnce(&mut Infer)) {
    const BOUNDARY: &str = "";
    infer.frame.locals.push((BOUNDARY, Inferred::unknown()));
    prepare(infer);
    run_statements(infer, body, &mut Printed::new(true));
    let boundary = infer.frame.locals.iter().rposition(|(name, _)| *name == BOUNDARY);
    infer.frame.locals.truncate(boundary.unwrap_or(0));
}

fn filtered_body(infer: &mut Infer, filters: &[Application], body: &[Statement]) {
    for filter in filters {
        filters::function_of(infer, PluginKind::Filter, filter);
    }
    scoped(infer, body, |_| {});
}

fn run_branches(infer: &mut Infer, branches: &[(Expr, Vec<Statement>)], otherwise: &[Statement], output: &mut Printed) {
    let Some(((condition, body), rest)) = branches.split_first() else {
        return run_statements(infer, otherwise, output);
    };
    switches::check_lone_test(infer, condition, |path| tests_or_prints(body, path));
    let source = &infer.frame.source;
    infer.report(
        faulty_logic::guards_sibling(condition, body, source)
            .or_else(|| faulty_logic::guards_other_holder(condition, body, source)),
    );
    infer.report(misplaced_braces::tested_and_bare(condition, body, &infer.frame.source));
    let is_last = rest.is_empty();
    infer.report(misplaced_guard::of_if(condition, body, if is_last { otherwise } else { &[] }, &infer.frame.source));
    infer.report(pointless_test::repeated_branch(condition, rest, &infer.frame.source));
    let switch = switches::evaluate_condition(infer, condition, &|path| prints(body, path));
    let truth = infer.decide(&switch);
    infer.assumed_branches += usize::from(switch.is_assumed);
    let first = run_branch(infer, condition, truth, output, |infer, output| run_statements(infer, body, output));
    let second = match (rest, otherwise) {
        ([], []) => Printed::default(),
        _ => run_branch(infer, condition, truth.map(|truth| !truth), output, |infer, output| {
            run_branches(infer, rest, otherwise, output)
        }),
    };
    infer.assumed_branches -= usize::from(switch.is_assumed);
    if truth.is_none() {
        output.print_either(&first, &second);
    }
    output.is_open |= switch.is_assumed;
}

/// A name that is set in a branch that may not be taken is unknown afterwards. Gives what such a branch prints.
fn run_branch(
    infer: &mut Infer,
    condition: &Expr,
    is_taken: Option<bool>,
    output: &mut Printed,
    run: impl FnOnce(&mut Infer, &mut Printed),
) -> Printed {
    let mut own = Printed::new(output.is_open);
    if is_taken == Some(true) {
        run(infer, output);
        return own;
    }
    const BOUNDARY: &str = " ";
    infer.frame.locals.push((BOUNDARY, Inferred::unknown()));
    infer.under(condition, is_taken, |infer| run(infer, &mut own));
    let boundary = infer.frame.locals.iter().rposition(|(name, _)| *name == BOUNDARY).unwrap_or(0);
    infer.frame.locals.remove(boundary);
    infer.frame.locals[boundary..].iter_mut().for_each(|(_, value)| *value = Inferred::unknown());
    own
}

fn macro_body(infer: &mut Infer, definition: &Macro) {
    let was_macro = std::mem::replace(&mut infer.frame.is_macro, true);
    infer.at_most(Reach::Speculative, |infer| {
        scoped(infer, &definition.body, |infer| {
            let parameters = definition.parameters.iter().map(|(name, _)| name.as_str());
            infer
                .frame
                .locals
                .extend(parameters.chain(["caller", "varargs", "kwargs"]).map(|name| (name, Inferred::unknown())));
        });
    });
    infer.frame.is_macro = was_macro;
}

/// A list or map that a template sets is usually filled afterwards, perhaps through another name.
fn open_to_change(value: Inferred) -> Inferred {
    match value.outer_type() {
        of @ (Type::List(_) | Type::Map(_)) if value.origin.is_none() && value.truth().is_some() => of.into(),
        _ => value,
    }
}

pub(super) fn assign(infer: &mut Infer, target: &Target, value: Inferred) {
    match target {
        Target::Name(name) => {
            infer.session.names.borrow_mut().local.insert(name.as_str());
            infer.frame.locals.push((name.as_str(), value));
        }
        Target::Unpack { targets, .. } => {
            let parts = infer.forgiving(|infer| infer.items(&value)).0.filter(|parts| parts.len() == targets.len());
            let mut parts = parts.into_iter().flatten();
            targets.iter().for_each(|target| assign(infer, target, parts.next().unwrap_or_default()))
        }
        Target::Attribute { .. } => {}
    }
}

pub(super) fn for_loop(infer: &mut Infer, each: &For) {
    if !infer.frame.is_in_loop && !infer.frame.is_macro {
        let is_outer = |name: &str| infer.frame.has_local(name);
        infer.report(lost_assignment::check(&each.body, &infer.frame.source, is_outer));
    }
    let is_set = |name: &str| infer.has_value(name) || guard::mentions_path(&each.items, name);
    infer.report(idle_loop::in_template(each, &infer.frame.source, is_set));
    infer.report(filter_input::sorted_records(each, &infer.frame.source));
    let iterated = infer.strict(&each.items);
    let items = rounds(infer, each, &iterated);
    if matches!(iterated.outer_type(), Type::None | Type::Bool) {
        fallbacks::check_unset(infer, &iterated, &each.items, "for");
    }
    let (operand, is_firm) = (infer.operand(&iterated, &each.items), infer.has_firm_type(&iterated));
    infer.report(loop_input::in_template(&operand).filter(|_| is_firm));
    // A macro's variables are not known, and its callers may well give it pairs.
    if !infer.frame.is_macro || (is_firm && iterated.outer_type() != Type::Any) {
        infer.report(loop_input::unpacked(each, &operand, items.first().filter(|_| is_firm), &infer.session.mentions));
    }
    infer.under(&each.items, infer.decide(&iterated), |infer| {
        items.into_iter().for_each(|item| round(infer, each, item));
    });
    infer.at_most(Reach::Speculative, |infer| scoped(infer, &each.otherwise, |_| {}));
}

/// The items to go through the body with: each if that is sure and cheap, or else one that stands for them all.
fn rounds(infer: &mut Infer, each: &For, iterated: &Inferred) -> Vec<Inferred> {
    if each.recursive {
        return vec![Inferred::unknown()];
    }
    if matches!(guard::path(&each.items).as_deref(), Some("groups" | "hostvars"))
        && matches!(iterated.form, Form::Typed(Type::Map(_)))
    {
        return vec![Type::Str.into()];
    }
    let is_worthwhile = !iterated.is_assumed && infer.steps < MAX_STEPS / 10 && !may_leave(&each.body);
    let all = is_worthwhile.then(|| collections::iteration(infer, iterated)).flatten();
    let all = all.filter(|all| (1..=MAX_ITEMS).contains(&all.len()) && !all.iter().any(Inferred::is_undefined));
    all.unwrap_or_else(|| vec![collections::any_item_of(infer, iterated, &each.items)])
}

fn round(infer: &mut Infer, each: &For, item: Inferred) {
    let (reach, narrowed) = (infer.guard.reach, infer.guard.narrowed.len());
    let was_in_loop = std::mem::replace(&mut infer.frame.is_in_loop, true);
    scoped(infer, &each.body, |infer| {
        infer.frame.locals.push(("loop", Inferred::unknown()));
        assign(infer, &each.target, item);
        if let Some(condition) = &each.condition {
            let switch = switches::evaluate_switch(infer, condition, None);
            infer.guard.assume(condition, infer.decide(&switch));
        }
        if may_leave(&each.body) {
            infer.guard.reach = infer.guard.reach.max(Reach::Conditional);
        }
    });
    infer.frame.is_in_loop = was_in_loop;
    infer.guard.narrowed.truncate(narrowed);
    infer.guard.reach = reach;
}

/// Whether `body` prints something that `path` is part of.
fn prints(body: &[Statement], path: &str) -> bool {
    body.iter().any(|statement| match statement {
        Statement::Print(expr) | Statement::Set { value: expr, .. } => guard::mentions_path(expr, path),
        Statement::If { branches, otherwise } => {
            branches.iter().any(|(_, body)| prints(body, path)) || prints(otherwise, path)
        }
        Statement::For(each) => prints(&each.body, path),
        _ => false,
    })
}

fn tests_or_prints(body: &[Statement], path: &str) -> bool {
    body.iter().any(|statement| {
        statement.expressions().into_iter().any(|expr| guard::mentions_path(expr, path))
            || statement.bodies().into_iter().any(|inner| tests_or_prints(inner, path))
    })
}

fn may_leave(body: &[Statement]) -> bool {
    body.iter().any(|statement| match statement {
        Statement::If { branches, otherwise } => {
            branches.iter().any(|(_, body)| may_leave(body)) || may_leave(otherwise)
        }
        other => matches!(other, Statement::Break | Statement::Continue),
    })
}
