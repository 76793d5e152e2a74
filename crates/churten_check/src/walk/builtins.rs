//! The arguments that mean more than their type says: modes, expressions and the names of the project's files.

use churten_playbook::{ModuleCall, RAW_PARAMS, Task, builtin_name, split};
use churten_template::syntax::{Expr, Syntax};
use churten_value::{Map, Text, Value};

use super::contract::{Argument, named};
use crate::infer::evaluator::Infer;
use crate::infer::{conditions, templates, variables};
use crate::model::finding::Finding;
use crate::model::guard::Reach;
use crate::model::inferred::Inferred;
use crate::model::{parsed, spelling};
use crate::rules::{
    decimal_mode, filter_input, invalid_output, invalid_pattern, joined_lines, literal_argument, malformed_argument,
    misplaced_braces, missing_parameter, open_quote, parameter_type, shell_syntax, unlikely_argument,
};

/// `module` is the short name of a builtin, or empty.
pub(super) fn check(infer: &mut Infer, task: &Task, call: &ModuleCall, module: &str, args: &[Argument]) {
    for mode in ["mode", "directory_mode"].into_iter().filter_map(|name| named(args, name)) {
        check_mode(infer, mode, module != "set_fact");
    }
    for pattern in invalid_pattern::parameters_of(module).iter().filter_map(|name| named(args, name)) {
        infer.report(invalid_pattern::check(&pattern.value, || pattern.span));
        infer.report(invalid_pattern::for_lines(&pattern.value, pattern.span));
    }
    let worked_out = worked_out(infer, &call.args, args);
    infer.report(of_values(module, call, &call.args).or_else(|| of_values(module, call, worked_out.as_ref()?)));
    infer.report(literal_argument::own_name_in_value(&call.args).filter(|_| module != "set_fact"));
    infer.report(missing_parameter::left_empty(&call.args).filter(|_| !["", "set_fact"].contains(&module)));
    infer.report(unlikely_argument::of_other_family(module, task));
    infer.report(unlikely_argument::exclusive_in_loop(task, &call.args));
    infer.report(joined_lines::in_content(module, &call.args));
    for argument in args.iter().filter(|argument| infer.is_firm(&argument.value)) {
        infer.report(malformed_argument::check(module, &argument.name, &argument.value, argument.span));
    }
    check_replacement(infer, module, args);
    check_decoding(infer, task, call, args);
    if module == "copy" {
        infer.report(invalid_output::in_content(&call.args).or_else(|| open_quote::in_content(&call.args)));
    }
    check_bare_names(infer, call, module);
    let is_off = |switch: &Argument| switch.value.as_known().and_then(Value::to_switch) == Some(false);
    let is_local = named(args, "remote_src").is_none_or(is_off) && named(args, "copy").is_none();
    let mut lines = [RAW_PARAMS, "cmd"].into_iter().filter_map(|name| call.args.get(name)?.as_text());
    match (module, named(args, "src")) {
        ("assert", _) => assertions(infer, task, call),
        ("command", _) => {
            let is_given =
                |name: &&str| call.args.get_str(name).is_some_and(|line| Syntax::FILE.is_all_template(line.trim()));
            let given = [RAW_PARAMS, "cmd"]
                .into_iter()
                .filter(is_given)
                .filter_map(|name| worked_out.as_ref()?.get(name)?.as_text());
            for line in lines.chain(given) {
                infer.report(shell_syntax::check(
                    line,
                    &infer.session.inline_syntax,
                    line.span().or(task.action_name.span()),
                ));
            }
        }
        ("cron", _) => {
            let job =
                worked_out.as_ref().unwrap_or(&call.args).get_str("job").filter(|_| !call.args.contains_key("env"));
            infer.report(job.and_then(|job| malformed_argument::of_job(job, call.args.span_of("job"))));
        }
        ("shell", _) => infer.report(lines.find_map(|script| {
            shell_syntax::folded(script).or_else(|| shell_syntax::in_script(script, call.args.get_str("executable")))
        })),
        ("set_fact", _) if call.args.is_empty() && call.args_template.is_none() => {
            infer.report(missing_parameter::nothing_to_set(task.action_name.span()));
        }
        ("debug", _) => {
            if let Some(expression) = call.args.get("var").filter(|var| var.is_plain()).and_then(Value::as_text) {
                // It fails nothing if what it shows has been skipped, which is as good as a condition.
                infer.guard.conditions.push("the variable is there".into());
                infer.only_shows = true;
                infer.at_most(Reach::Conditional, |infer| conditions::bare_expression(infer, expression));
                infer.only_shows = false;
                infer.guard.conditions.pop();
            } else if let Some(var) = named(args, "var").filter(|var| infer.has_firm_type(&var.value)) {
                infer.report(parameter_type::not_an_expression(&var.value, var.span));
            }
        }
        ("", _) if builtin_name(&task.action_name) == "include" => {
            named(args, RAW_PARAMS).into_iter().for_each(|line| first_word_as_file(infer, "tasks", line));
            note_parameters_of_include(infer, call);
        }
        ("script", _) => named(args, RAW_PARAMS)
            .or(named(args, "cmd"))
            .into_iter()
            .for_each(|line| first_word_as_file(infer, "files", line)),
        ("template" | "", Some(source)) if module == "template" || is_like_template(task) => {
            if let Some(syntax) = template_syntax(infer, args) {
                let known = named(args, "dest").and_then(|dest| dest.value.as_str());
                let dest = known.or(call.args.get_str("dest")).unwrap_or_default();
                templates::rendered_file(infer, &source.value, &syntax, dest, source.span);
            }
        }
        ("copy" | "unarchive", Some(source)) if is_local => {
            infer.require_file("files", &source.value, source.span);
            templates::unrendered_file(infer, &source.value, source.span);
        }
        ("copy", None) => named(args, "content").into_iter().for_each(|content| infer.check_as_text(&content.value)),
        _ => {}
    }
}

/// What the rules for single arguments find in `values`, which are those of the `call` as written or as worked out.
fn of_values(module: &str, call: &ModuleCall, values: &Map) -> Option<Finding> {
    let of_literals = [
        literal_argument::check,
        literal_argument::packages,
        literal_argument::file_patterns,
        literal_argument::words_as_one,
    ];
    let finding = of_literals.iter().find_map(|check| check(module, values));
    finding.or_else(|| unlikely_argument::check(module, values).filter(|_| call.args_template.is_none()))
}

/// The `written` arguments with the value of a variable, an item or a `default` in place of each template that has one.
fn worked_out(infer: &Infer, written: &Map, args: &[Argument]) -> Option<Map> {
    let mut values = None;
    for Argument { name, value, span } in
        args.iter().filter(|argument| written.get(&argument.name).is_some_and(|it| !it.is_plain()))
    {
        let known = value.as_known().filter(|_| infer.has_firm_type(value) && infer.guard.reach != Reach::Speculative);
        if let Some(known) = known.or(value.candidates().first()).filter(|known| known.is_truthy() && known.is_plain())
        {
            values.get_or_insert_with(|| written.clone()).insert_at(name.clone(), known.clone(), *span);
        }
    }
    values
}

/// Whether the task calls one of the actions of other collections that render a `src` as `template` does.
fn is_like_template(task: &Task) -> bool {
    matches!(task.action_name.rsplit('.').next(), Some("config_template" | "win_template"))
}

/// An argument that is written to a file, and is all that `slurp` has given.
fn check_decoding(infer: &Infer, task: &Task, call: &ModuleCall, args: &[Argument]) {
    let parameter = match task.action_name.rsplit('.').next() {
        Some("authorized_key" | "known_hosts") => "key",
        Some("blockinfile") => "block",
        Some("copy") => "content",
        Some("lineinfile") => "line",
        _ => return,
    };
    let is_whole = |expr: &Expr, _: &Text| spelling::holder_of(expr, "content").map(drop);
    let whole = call.args.get(parameter).and_then(|written| parsed::expression(written, is_whole));
    infer
        .report(whole.and(named(args, parameter)).and_then(|text| filter_input::still_encoded(&text.value, text.span)));
}

fn check_mode(infer: &Infer, Argument { value, span, .. }: &Argument, is_file_mode: bool) {
    match value.as_known().zip(value.written) {
        Some((known, written)) => infer.report(decimal_mode::check(known, Some(written), is_file_mode)),
        None => {
            value.candidates().iter().for_each(|candidate| infer.report(decimal_mode::check(candidate, *span, false)))
        }
    }
}

fn check_replacement(infer: &Infer, module: &str, args: &[Argument]) {
    let has_references = || named(args, "backrefs").and_then(|it| it.value.as_known()?.to_switch()) == Some(true);
    let replacement = match module {
        "replace" => named(args, "replace"),
        "lineinfile" if has_references() => named(args, "line"),
        _ => None,
    };
    if let Some((pattern, text)) = named(args, "regexp").zip(replacement) {
        infer.report(invalid_pattern::in_replacement(&pattern.value, &text.value, || text.span));
    }
}

fn assertions(infer: &mut Infer, task: &Task, call: &ModuleCall) {
    let before = infer.guard.clone();
    match call.args.get("that").map(Value::as_items).unwrap_or_default() {
        // One template may give the whole list.
        [only] if only.as_str().is_some_and(|text| Syntax::FILE.is_all_template(text.trim())) => {
            let given = infer.needed(only, None).to_value().unwrap_or_default();
            let is_written_out = |condition: &&Value| condition.span().is_some() && condition.as_str().is_some();
            conditions::require(
                infer,
                &Vec::from_iter(given.as_items().iter().filter(is_written_out).cloned()),
                task.span,
            );
        }
        conditions => conditions::require(infer, conditions, task.span),
    }
    infer.guard = before;
}

fn first_word_as_file(infer: &Infer, directory: &str, line: &Argument) {
    let first_word = line.value.as_str().and_then(|text| text.split_whitespace().next());
    if let Some(file) = first_word.filter(|word| !word.contains(['"', '\'', '\\'])) {
        let file = Inferred::known(file).part_of(&line.value);
        infer.require_file(directory, &file, line.span);
    }
}

/// `include: tasks.yml port=80` defines `port` for that file.
fn note_parameters_of_include(infer: &Infer, call: &ModuleCall) {
    let line = call.args.get(RAW_PARAMS).and_then(Value::as_text);
    let pairs = line.and_then(|line| split::key_values(line, false).ok()).unwrap_or_default();
    for name in pairs.keys().chain(call.args.keys()) {
        infer.session.names.borrow_mut().note_defined(&name.to_text(), call.args.span());
    }
}

/// `None` if the delimiters are not known.
fn template_syntax(infer: &Infer, args: &[Argument]) -> Option<Syntax> {
    let mut syntax = infer.session.file_syntax.clone();
    for option in args.iter().filter(|argument| argument.name.ends_with("_string")) {
        syntax.set(&option.name, option.value.as_known()?).ok()?;
    }
    Some(syntax)
}

fn check_bare_names(infer: &mut Infer, call: &ModuleCall, module: &str) {
    if ["add_host", "assert", "debug", "include_vars", "set_fact", "setup"].contains(&module) {
        return;
    }
    let mentions = &infer.session.mentions;
    let finding =
        misplaced_braces::name_as_argument(mentions, module, &call.args, |name| variables::read_variable(infer, name));
    infer.report(finding);
}
