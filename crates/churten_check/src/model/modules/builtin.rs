//! The interface of a native module or action, from its own declaration.

use std::sync::Arc;

use churten_params::{Kind, Param, Returned, Rule, Spec};
use churten_value::{Shape, Text, Type};

use super::interface::{Basis, Interface, More, opened};

/// These hand their arguments to whichever module suits the host.
pub(super) const DISPATCHERS: [&str; 3] = ["gather_facts", "package", "service"];
const GATHER_FACTS: [&str; 2] = ["gather_facts", "setup"];
/// These give an `rc` when the file is missing or a directory.
const FAIL_WITH_CODE: [&str; 3] = ["blockinfile", "lineinfile", "replace"];
/// Any argument of theirs may be a variable.
const SET_VARIABLES: [&str; 2] = ["add_host", "set_fact"];
/// Their results have members that no declaration can list, such as HTTP headers, but none that other modules give.
const OPEN_RESULTS: [&str; 5] = ["assert", "debug", "fail", "set_fact", "uri"];
/// What only the other service managers' modules take.
#[rustfmt::skip]
const OF_SERVICE_MANAGERS: [&str; 13] = [
    "daemon-reexec", "daemon-reload", "daemon_reexec", "daemon_reload", "daemonize", "force", "masked", "no_block",
    "runlevels", "scope", "service", "unit", "use",
];

/// What is declared about a builtin module and its action.
#[derive(Clone, Debug, Default)]
pub struct Builtin {
    pub spec: Option<Spec>,
    pub returns: Vec<Returned>,
    pub refuses_async: bool,
}

pub(super) fn interface(name: &str, Builtin { spec, returns, refuses_async }: Builtin) -> Interface {
    let mut result: Vec<(Text, Type)> = returns.iter().map(|key| (key.name.into(), key.form.to_type())).collect();
    if FAIL_WITH_CODE.contains(&name) {
        result.push(("rc".into(), Type::Int));
    }
    if GATHER_FACTS.contains(&name) {
        result
            .iter_mut()
            .filter(|(key, _)| key == "ansible_facts")
            .for_each(|(_, facts)| *facts = with_prefixes(facts));
    }
    let mut spec = spec.filter(|_| !SET_VARIABLES.contains(&name));
    spec.iter_mut().for_each(|spec| complete(name, spec));
    let more = match name {
        _ if OPEN_RESULTS.contains(&name) => More::Unusual,
        // It passes on the result of whichever module the job has run.
        "async_status" => More::Anything,
        _ if DISPATCHERS.contains(&name) || result.is_empty() => More::Anything,
        _ => More::Nothing,
    };
    let basis = match name {
        "gather_facts" | "package" => Basis::Partial,
        // ansible-core passes over a parameter that it does not know here.
        "fetch" | "raw" => Basis::Documented,
        _ => Basis::Declared,
    };
    Interface { spec, basis, more, result, may_set_facts: false, refuses_async }
}

/// In a result, each fact is named as its variable is.
fn with_prefixes(facts: &Type) -> Type {
    let Type::Map(shape) = facts else { return facts.clone() };
    let fields = shape.fields.iter().map(|(name, of)| (format!("ansible_{name}").into(), opened(of))).collect();
    Type::Map(Arc::new(Shape { fields, rest: Some(Type::Any) }))
}

/// Adds what a module sees to only as it runs, so that its declaration does not say it.
fn complete(name: &str, spec: &mut Spec) {
    match name {
        "copy" => {
            let sources = ["src", "content"];
            spec.rules.extend([Rule::required_one_of(&sources), Rule::mutually_exclusive(&sources)]);
        }
        "include_vars" => spec.rules.push(Rule::mutually_exclusive(&["dir", "file"])),
        "known_hosts" => spec.rules.push(Rule::required_if("present".into(), &["state", "key"])),
        "lineinfile" => spec.rules.push(Rule::required_if("present".into(), &["state", "line"])),
        // The others are taken only to be warned of.
        "raw" => spec.params.retain(|param| param.name == "_raw_params" || param.name == "executable"),
        "service" => {
            let params = OF_SERVICE_MANAGERS.map(|name| Param::new(name, Kind::Raw)).into();
            spec.absorb(&Spec { params, ..Spec::default() });
            // systemd needs no unit to reload itself.
            spec.params.iter_mut().for_each(|param| param.required = false);
            let reloads = ["daemon_reload", "daemon-reload", "daemon_reexec", "daemon-reexec"];
            let one_of = |names: &[&'static str]| Rule::required_one_of(&[names, &reloads].concat());
            spec.rules = vec![one_of(&["name", "service", "unit"]), one_of(&["state", "enabled", "masked"])];
        }
        "wait_for" => spec.rules.push(Rule::mutually_exclusive(&["path", "port"])),
        _ => {}
    }
}
