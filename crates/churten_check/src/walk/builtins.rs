//! The arguments that mean more than their type says: modes, expressions and the names of the project's files.

use churten_playbook::{ModuleCall, RAW_PARAMS, Task};
use churten_template::syntax::Syntax;
use churten_value::Value;

use super::contract::{Argument, named};
use crate::infer::{Infer, Inferred, Reach};
use crate::rules::{decimal_mode, missing_file};

/// `module` is the short name of a builtin, or empty.
pub(super) fn check(infer: &mut Infer, task: &Task, call: &ModuleCall, module: &str, args: &[Argument]) {
    for mode in ["mode", "directory_mode"].into_iter().filter_map(|name| named(args, name)) {
        check_mode(infer, mode, module != "set_fact");
    }
    let is_off = |switch: &Argument| switch.value.as_known().and_then(Value::to_switch) == Some(false);
    let is_local = named(args, "remote_src").is_none_or(is_off) && named(args, "copy").is_none();
    match (module, named(args, "src")) {
        ("assert", _) => assertions(infer, task, call),
        ("debug", _) => {
            if let Some(expression) = call.args.get("var").filter(|var| var.is_plain()).and_then(Value::as_text) {
                infer.at_most(Reach::Conditional, |infer| infer.bare_expression(expression));
            }
        }
        ("script", _) => {
            named(args, RAW_PARAMS).or(named(args, "cmd")).into_iter().for_each(|line| script(infer, line))
        }
        ("template", Some(source)) => {
            if let Some(syntax) = template_syntax(infer, args) {
                infer.rendered_file(&source.value, &syntax, source.span);
            }
        }
        ("copy" | "unarchive", Some(source)) if is_local => {
            infer.report(missing_file::check(infer, "files", &source.value, source.span));
        }
        ("copy", None) => named(args, "content").into_iter().for_each(|content| infer.check_as_text(&content.value)),
        _ => {}
    }
}

fn check_mode(infer: &Infer, Argument { value, span, .. }: &Argument, is_file_mode: bool) {
    match value.as_known().zip(value.written) {
        Some((known, written)) => infer.report(decimal_mode::check(known, Some(written), is_file_mode)),
        None => {
            value.candidates().iter().for_each(|candidate| infer.report(decimal_mode::check(candidate, *span, false)))
        }
    }
}

fn assertions(infer: &mut Infer, task: &Task, call: &ModuleCall) {
    let before = infer.guard.clone();
    match call.args.get("that").map(Value::as_items).unwrap_or_default() {
        // One template may give the whole list.
        [only] if !only.is_plain() => drop(infer.needed(only, None)),
        conditions => infer.require(conditions, task.span),
    }
    infer.guard = before;
}

fn script(infer: &Infer, line: &Argument) {
    let first_word = line.value.as_str().and_then(|text| text.split_whitespace().next());
    if let Some(file) = first_word.filter(|word| !word.contains(['"', '\'', '\\'])) {
        let file = Inferred::known(file).part_of(&line.value);
        infer.report(missing_file::check(infer, "files", &file, line.span));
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
