//! The facts that a host may lack, as nothing has gathered them or as no system has them.

use std::sync::Arc;

use churten_template::syntax::Expr;
use churten_value::{Shape, Text, Type};

use super::evaluator::Infer;
use crate::model::finding::Finding;
use crate::model::guard::{self, Reach};
use crate::model::inferred::{Fault, Inferred};
use crate::model::usage::Usage;
use crate::model::{fact_names, implied, spelling};
use crate::rules::{missing_attribute, undefined_variable};

/// The member `name` of `object`, where the declared types of the facts do not say all. `expr` is both together.
pub(super) fn special_member(infer: &Infer, object: &Inferred, name: &str, expr: &Expr) -> Option<Inferred> {
    let absent = |finding| infer.missing(expr, Fault::Found(finding)).assumed_if(true);
    let is_among_facts =
        object.is_fact() && guard::holder_of(expr).and_then(spelling::last_name) == Some("ansible_facts");
    if !is_among_facts {
        return of_selinux(infer, object, name, expr).or_else(|| of_interface_address(infer, name, expr)).map(absent);
    }
    // A guard would only hide this one.
    if let Some(finding) = no_fact(infer, name, expr) {
        infer.report(finding);
        return Some(Inferred::unknown());
    }
    let is_own = guard::root(expr) == Some("ansible_facts");
    let is_declared = object.keys().contains(&name.into());
    let finding = if is_declared { ungathered(infer, name, expr) } else { without_later_module(infer, name, expr) };
    finding.filter(|_| is_own).map(absent).or_else(|| Some(Inferred::from(type_of_later(name)?).part_of(object)))
}

/// The variable `name`, if it is a fact that the play has not gathered. With an inventory, each host says that it
/// lacks it.
pub(super) fn ungathered_variable(infer: &Infer, name: &str, expr: &Expr) -> Option<Inferred> {
    let is_candidate = !infer.state.has_facts
        && infer.state.host.is_none()
        && infer.session.modules.is_fact_variable(name)
        && !infer.session.mentions.of(name).is_defined();
    let finding = is_candidate.then(|| ungathered(infer, name, expr))??;
    Some(infer.missing(expr, Fault::Found(finding)).assumed_if(true))
}

fn ungathered(infer: &Infer, name: &str, expr: &Expr) -> Option<Finding> {
    let state = infer.state;
    // A guess at the hosts also guesses that no other playbook has been given before this one.
    let is_certain = state.lacks_facts() && infer.guard.reach == Reach::Certain;
    let is_likely =
        || state.host.is_none() && infer.is_in_task && !state.is_guessing && !infer.session.may_cache_facts();
    let is_absent = !state.has_facts
        && !state.may_define("ansible_", &infer.session.mentions)
        && !state.variables.contains_key(name)
        && (is_certain || is_likely());
    let path = is_absent.then(|| guard::path(expr))??;
    Some(undefined_variable::ungathered(&path, infer.locate(expr.at), state.play?, is_certain))
}

/// `ansible_facts.check_mode` or `ansible_facts.os_version`
fn no_fact(infer: &Infer, name: &str, expr: &Expr) -> Option<Finding> {
    let (facts, mentions) = (infer.session.modules.facts(), &infer.session.mentions);
    let meant = match name {
        _ if fact_names::is_of_engine(name) => Some(format!("ansible_{name}")),
        _ if implied::MAGIC.contains(&name) && !name.starts_with("ansible_") => Some(name.to_owned()),
        _ if fact_names::is_made_up(name, facts) => {
            fact_names::meant(name, facts).map(|fact| format!("ansible_facts.{fact}"))
        }
        _ => return None,
    };
    let may_be_cached = mentions.of(name).has(Usage::Assigned) && mentions.of("cacheable").has(Usage::Assigned);
    let may_be_returned = mentions.texts_using(name).any(|(path, text)| {
        path.extension().is_some_and(|extension| extension == "py") && text.contains("ansible_facts")
    });
    (!may_be_cached && !may_be_returned).then(|| missing_attribute::facts::no_fact(name, meant, infer.locate(expr.at)))
}

/// `ansible_facts.packages` or `ansible_facts.services`, which `setup` does not gather.
fn without_later_module(infer: &Infer, name: &str, expr: &Expr) -> Option<Finding> {
    let (_, module) = implied::LATER_FACTS.into_iter().find(|(fact, _)| *fact == name)?;
    let is_absent = infer.is_in_task
        && infer.guard.reach != Reach::Speculative
        && !infer.may_define(name)
        && !infer.session.may_cache_facts()
        && (infer.state.play.is_some() || !is_used_anywhere(infer, module));
    is_absent.then(|| missing_attribute::facts::of_later_module(name, module, infer.locate(expr.at)))
}

/// A task names a module with or without its collection, and each of those is a word of its own.
fn is_used_anywhere(infer: &Infer, module: &str) -> bool {
    [module.to_owned(), format!("ansible.builtin.{module}")]
        .iter()
        .any(|name| infer.session.mentions.of(name).count() > 0)
}

/// Each package manager and each service manager adds members of its own.
fn type_of_later(fact: &str) -> Option<Type> {
    let record = |names: &[&str]| {
        let fields = names.iter().map(|name| (Text::from(*name), Type::Str)).collect();
        Type::Map(Arc::new(Shape { fields, rest: Some(Type::Any) }))
    };
    match fact {
        "packages" => Some(Type::map(Type::list(record(&["name", "source", "version"])))),
        "services" => Some(Type::map(record(&["name", "source", "state", "status"]))),
        _ => None,
    }
}

/// Where SELinux is off, its fact has only `status`.
fn of_selinux(infer: &Infer, object: &Inferred, name: &str, expr: &Expr) -> Option<Finding> {
    let is_optional =
        object.is_fact() && ["config_mode", "mode"].contains(&name) && object.keys().contains(&"policyvers".into());
    let is_asked_about = |(path, _): &(String, _)| path.to_lowercase().contains("selinux");
    (is_optional && !infer.guard.narrowed.iter().any(is_asked_about))
        .then(|| missing_attribute::facts::of_selinux(name, infer.locate(expr.at)))
}

/// `ansible_eth0.ipv4.macaddress`. Each interface is a fact of its own name, so its type is not known.
fn of_interface_address(infer: &Infer, name: &str, expr: &Expr) -> Option<Finding> {
    let interface = spelling::holder_of(guard::holder_of(expr)?, "ipv4")?;
    guard::root(expr).filter(|root| root.starts_with("ansible_") || *root == "hostvars")?;
    let is_named = |start: &str| {
        interface.any(|part| {
            spelling::last_name(part).or(spelling::string(part)).is_some_and(|name| name.starts_with(start))
        })
    };
    missing_attribute::facts::of_address(name, || infer.locate(expr.at))
        .filter(|_| is_named("ansible_") && !is_named("ansible_local"))
}
