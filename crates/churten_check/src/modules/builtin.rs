//! The interface of a native module or action, from its own declaration.

use churten_params::{Kind, Param, Rule, Spec};
use churten_value::{Text, Type};

use super::{Basis, Interface, More};

/// These hand their arguments to whichever module suits the host.
const DISPATCHERS: [&str; 3] = ["gather_facts", "package", "service"];
/// Their results have members that no declaration can list, such as HTTP headers, but none that other modules give.
const OPEN_RESULTS: [&str; 5] = ["assert", "debug", "fail", "set_fact", "uri"];
/// What only the other service managers' modules take.
#[rustfmt::skip]
const OF_SERVICE_MANAGERS: [&str; 13] = [
    "daemon-reexec", "daemon-reload", "daemon_reexec", "daemon_reload", "daemonize", "force", "masked", "no_block",
    "runlevels", "scope", "service", "unit", "use",
];

pub(super) fn interface(name: &str) -> Option<Interface> {
    let (action, module) = (churten_actions::find(name), churten_modules::declaration(name));
    if action.is_none() && module.is_none() {
        return None;
    }
    let returned =
        action.iter().flat_map(|action| action.returns).chain(module.iter().flat_map(|module| module.returns));
    let result: Vec<(Text, Type)> = returned.map(|key| (key.name.into(), key.form.to_type())).collect();
    let mut spec = action.and_then(|action| action.spec).map(|spec| spec());
    match (&mut spec, module) {
        (Some(spec), Some(module)) => spec.absorb(&optional(module.spec.params)),
        (None, Some(module)) => spec = Some(module.spec),
        (_, None) => {}
    }
    spec.iter_mut().for_each(|spec| complete(name, spec));
    let more = match name {
        _ if OPEN_RESULTS.contains(&name) => More::Unusual,
        _ if DISPATCHERS.contains(&name) || result.is_empty() => More::Anything,
        _ => More::Nothing,
    };
    let basis = if DISPATCHERS.contains(&name) && name != "service" { Basis::Partial } else { Basis::Declared };
    Some(Interface { spec, basis, more, result, may_set_facts: false })
}

fn optional(params: impl IntoIterator<Item = Param>) -> Spec {
    Spec { params: params.into_iter().map(|param| Param { required: false, ..param }).collect(), ..Spec::default() }
}

/// Adds what a module sees to only as it runs, so that its declaration does not say it.
fn complete(name: &str, spec: &mut Spec) {
    match name {
        "copy" => {
            let sources = ["src", "content"];
            spec.rules.extend([Rule::required_one_of(&sources), Rule::mutually_exclusive(&sources)]);
        }
        "lineinfile" => spec.rules.push(Rule::required_if("present".into(), &["state", "line"])),
        "service" => spec.absorb(&optional(OF_SERVICE_MANAGERS.map(|name| Param::new(name, Kind::Raw)))),
        _ => {}
    }
}
