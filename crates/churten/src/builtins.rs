//! What is declared about each builtin module, on the host's side and on the controller's together.

use churten_check::{Builtin, PythonSupport};
use churten_engine::Project;
use churten_params::{Param, Spec};

pub const PYTHON: PythonSupport = PythonSupport {
    has_library: |config| churten_python::installation(config).is_ok(),
    is_needed_for: Project::action_needs_python,
    native_lookup: |name| Some(churten_lookups::declaration(name)?.options),
    plugin_on_the_way: Project::plugin_on_the_way,
};

/// The short name of everything that has a declaration.
pub fn names() -> impl Iterator<Item = &'static str> {
    let of_actions = churten_actions::ACTIONS.iter().map(|action| action.name);
    churten_modules::names().iter().copied().chain(of_actions.filter(|name| !churten_modules::is_native(name)))
}

pub fn declaration(name: &str) -> Option<Builtin> {
    let (action, module) = (churten_actions::find(name), churten_modules::declaration(name));
    if action.is_none() && module.is_none() {
        return None;
    }
    let returns = action.iter().flat_map(|action| action.returns).chain(module.iter().flat_map(|it| it.returns));
    let returns = returns.copied().collect();
    let spec = match (action.and_then(|action| action.spec).map(|spec| spec()), module) {
        (Some(mut spec), Some(module)) => {
            // The action may fill in what the module requires.
            let params = module.spec.params.into_iter().map(|param| Param { required: false, ..param }).collect();
            spec.absorb(&Spec { params, ..Spec::default() });
            Some(spec)
        }
        (spec, module) => spec.or(module.map(|module| module.spec)),
    };
    Some(Builtin { spec, returns, refuses_async: action.is_some_and(|action| !action.supports_async) })
}

/// That, or the parameters of a twin, for a check that lacks its collection.
pub fn declaration_or_twin(name: &str) -> Option<Builtin> {
    let of_twin = || Some(Builtin { spec: Some(churten_modules::twin_declaration(name)?.spec), ..Builtin::default() });
    declaration(name).or_else(of_twin)
}
