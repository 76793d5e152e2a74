//! The macros and blocks that a template defines or takes from another.

use std::path::Path;
use std::sync::Arc;

use churten_template::syntax::{Arguments, Expr, Macro, Statement, Symbol, Target};

use super::evaluator::{Callee, Infer};
use super::templates;
use crate::model::{guard, spelling};
use crate::rules::{invalid_call, unused_setting};

pub(super) fn define(infer: &mut Infer, definition: &Arc<Macro>) {
    infer.frame.callees.push((definition.name.as_str(), Callee::Macro(definition.clone())));
}

/// `{% import file as alias %}`
pub(super) fn import_all(infer: &mut Infer, file: Option<&Path>, alias: Symbol) {
    let template = file.and_then(|file| templates::parsed(infer, file));
    infer.frame.callees.extend(template.map(|template| (alias.as_str(), Callee::Template(template))));
}

/// `{% from file import exported as local %}`
pub(super) fn import_some(infer: &mut Infer, file: Option<&Path>, names: &[(Symbol, Symbol)]) {
    let Some(template) = file.and_then(|file| templates::parsed(infer, file)) else { return };
    let imported =
        |(exported, local): &(Symbol, Symbol)| (local.as_str(), Callee::Imported(template.clone(), exported.as_str()));
    infer.frame.callees.extend(names.iter().map(imported));
}

pub(super) fn check_call(infer: &Infer, callee: &Expr, arguments: &Arguments) {
    let Some(root) = guard::root(callee).filter(|_| !arguments.has_spread()) else { return };
    let mut named = infer.frame.callees.iter().filter(|(name, _)| *name == root);
    // Each branch of an `if` may have its own, and a parameter or a `set` may hide it.
    let is_hidden = || infer.frame.locals.iter().filter(|(name, _)| *name == root).count() > 1;
    let Some((_, meant)) = named.next().filter(|_| named.next().is_none() && !is_hidden()) else { return };
    let path = guard::path(callee).unwrap_or_default();
    let span = || infer.locate(callee.at);
    let (template, name) = match (meant, &Vec::from_iter(path.split('.'))[..]) {
        (Callee::Macro(definition), [_]) => return infer.report(invalid_call::of_macro(definition, arguments, span)),
        (Callee::Imported(template, name), [_]) | (Callee::Template(template), [_, name]) => (template, *name),
        _ => return,
    };
    let mut exports = Vec::new();
    add_exports(&template.body, &mut exports);
    let same: Vec<_> = exports.iter().filter(|(own, _)| *own == name).collect();
    match same[..] {
        [] if !name.contains('[') => {
            let known: Vec<&str> = exports.iter().map(|(name, _)| *name).collect();
            infer.report(invalid_call::not_exported(name, &known, span()));
        }
        [(_, Some(definition))] => infer.report(invalid_call::of_macro(definition, arguments, span)),
        _ => {}
    }
}

/// The names that a template defines, each with its definition if it is a macro.
fn add_exports<'t>(body: &'t [Statement], exports: &mut Vec<(&'static str, Option<&'t Macro>)>) {
    for statement in body {
        match statement {
            Statement::Macro(definition) => exports.push((definition.name.as_str(), Some(definition))),
            Statement::Set { target: Target::Name(name), .. } => exports.push((name.as_str(), None)),
            Statement::If { .. } => statement.bodies().into_iter().for_each(|branch| add_exports(branch, exports)),
            _ => {}
        }
    }
}

/// `{% extends name %}`. Of the template at hand, only the blocks count that the other one has too.
pub(super) fn extend(infer: &mut Infer, name: &Expr) {
    let (Some(known), Some(own)) = (blocks_of(infer, name, 0), &infer.frame.tree) else { return };
    for statement in &own.body {
        // `self.name()` prints a block too.
        if let Statement::Block(block) = statement
            && !known.contains(&block.name.as_str())
            && !infer.frame.source.contains("self.")
        {
            infer.report(unused_setting::of_block(block.name.as_str(), &known, infer.locate(block.at)));
        }
    }
}

/// The blocks of the template `name`, and of those that it extends in turn.
fn blocks_of(infer: &mut Infer, name: &Expr, depth: usize) -> Option<Vec<&'static str>> {
    const MAX_DEPTH: usize = 4;
    let file = templates::other_file(infer, name, depth > 0).filter(|_| depth < MAX_DEPTH)?;
    let template = templates::parsed(infer, &file)?;
    let mut blocks = Vec::from_iter(template.blocks.iter().map(|block| block.name.as_str()));
    for statement in &template.body {
        if let Statement::Extends(parent) = statement {
            spelling::string(parent)?;
            blocks.extend(blocks_of(infer, parent, depth + 1)?);
        }
    }
    Some(blocks)
}
