//! Other hosts' variables.

use churten_template::syntax::{Expr, ExprKind, Symbol};
use churten_value::{Text, Value};
use churten_vars::{Level, Site};

use super::evaluator::Infer;
use super::{lack, variables};
use crate::model::guard::Narrowing;
use crate::model::inferred::{Fault, Inferred};
use crate::model::names::Lack;
use crate::model::usage::Usage;
use crate::model::{guard, implied};
use crate::rules::{missing_attribute, undefined_variable};

/// The member `name` of `object`, if that is `hostvars[…]`. `whole` is both together.
pub(super) fn of_other_host(infer: &mut Infer, object: &Expr, name: &str, whole: &Expr) -> Option<Inferred> {
    if guard::is_name(object, "vars") && !infer.frame.has_local("vars") {
        return defined_nowhere(infer, &name.into(), whole);
    }
    let is_hostvars = |expr: &Expr| guard::is_name(expr, "hostvars");
    let host = match &object.kind {
        ExprKind::Item { object, index } if is_hostvars(object) => infer.strict(index),
        ExprKind::Attribute { object, name } if is_hostvars(object) => Inferred::known(name.as_str()),
        _ => return None,
    };
    check_host(infer, &host, object);
    // An interface such as `eth0.10` has a dot in its fact's name.
    if name.starts_with("ansible_")
        && name.split_once('.').is_some_and(|(_, member)| member.starts_with(char::is_alphabetic))
    {
        infer.report(missing_attribute::dotted_key(infer.locate(whole.at)));
    }
    let is_own =
        matches!(&object.kind, ExprKind::Item { index, .. } if guard::root(index) == Some("inventory_hostname"));
    // As after `'port' in hostvars[host]`.
    if infer.guard.narrowing_of(object) == Some(Narrowing::Tested) {
        return Some(Inferred::unknown());
    }
    let name = Text::from(name);
    let known = variables::fact_named(infer, &name)
        .or_else(|| role_default(infer, &name, is_own, whole))
        .or_else(|| of_play(infer, &name, whole))
        .or_else(|| in_inventory(infer, &host, &name, whole));
    Some(known.or_else(|| defined_nowhere(infer, &name, whole)).unwrap_or_default())
}

/// `whole` is `hostvars[host]`.
pub(super) fn check_host(infer: &Infer, host: &Inferred, whole: &Expr) {
    // A host may well be named as a variable is, but hardly as a loop's.
    let is_variable = |name: &str| name == "inventory_hostname" || infer.is_bound(name) || infer.frame.has_local(name);
    if infer.has_firm_type(host) {
        infer.report(missing_attribute::of_hostvars(&infer.operand(host, whole), is_variable));
    }
}

/// The name of a variable as a string.
pub(super) fn check_name(infer: &mut Infer, expr: &Expr) {
    let ExprKind::Literal(Value::Str(name)) = &expr.kind else { return };
    infer.noting_slips(|infer| defined_nowhere(infer, name, expr).map(|missing| infer.used(missing)));
}

/// For another host, an empty default may only tell users what to put in their inventory.
fn role_default(infer: &Infer, name: &Text, is_own_host: bool, whole: &Expr) -> Option<Inferred> {
    const OF_HOSTS: [Usage; 4] = [Usage::HostVariable, Usage::FileVariable, Usage::Assigned, Usage::Scripted];
    let mention = infer.session.mentions.of(name);
    let default = infer.scope.definition(name).filter(|found| found.level == Level::RoleDefaults)?;
    let is_missing = (is_own_host || default.value.is_truthy())
        && !OF_HOSTS.iter().any(|usage| mention.has(*usage))
        && !infer.session.has_hidden_variables();
    let finding =
        || undefined_variable::through_hostvars(name, "a role's default", infer.locate(whole.at), default.span);
    is_missing.then(|| infer.missing(whole, Fault::Found(finding())).assumed_if(true))
}

/// The `vars` of a play or a task are no host's own.
fn of_play(infer: &Infer, name: &Text, whole: &Expr) -> Option<Inferred> {
    let mention = infer.session.mentions.of(name);
    let definition = infer.session.names.borrow().defined.get(name).copied().flatten()?;
    let is_missing = mention.is_only(Usage::InlineVariable)
        && !mention.is_documented()
        && !name.starts_with("ansible_")
        && !infer.session.has_hidden_variables();
    let finding =
        || undefined_variable::through_hostvars(name, "set by `vars`", infer.locate(whole.at), Some(definition));
    is_missing.then(|| infer.missing(whole, Fault::Found(finding())).assumed_if(true))
}

/// A name that no file defines is as undefined for another host as for this one.
fn defined_nowhere(infer: &Infer, name: &Text, whole: &Expr) -> Option<Inferred> {
    let may_be_defined = infer.session.mentions.of(name).is_defined()
        || implied::MAGIC.contains(&name.as_str())
        || name.starts_with("inventory_")
        || infer.scope.definition(name).is_some();
    (!may_be_defined).then(|| lack::undefined_for(infer, Lack::Unsure, Symbol::new(name), whole))
}

/// `None` if something else than the inventory may define the variable.
fn in_inventory(infer: &mut Infer, host: &Inferred, name: &Text, whole: &Expr) -> Option<Inferred> {
    let (session, state) = (infer.session, infer.state);
    let is_closed = state.is_closed()
        && !infer.may_define(name)
        && !session.names.borrow().assigned.contains(name)
        && !["ansible_", "inventory_"].iter().any(|start| name.starts_with(start));
    let host = host.as_str().filter(|_| is_closed && !host.is_assumed)?;
    let id = session.variables.inventory().listed_host(host)?;
    let site = Site::new(&session.variables, infer.search_path.playbook_dir());
    match site.scope(Some(id), &|_, file| Ok(file.clone())).ok()?.definition(name) {
        // A template there is evaluated with that host's variables.
        Some(found) => found.value.is_plain().then(|| variables::value_of_definition(infer, name, &found)),
        None => Some(lack::undefined_for(infer, Lack::Host(format!("host `{host}`").into()), Symbol::new(name), whole)),
    }
}
