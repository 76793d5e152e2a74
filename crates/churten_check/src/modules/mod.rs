//! What each module takes and returns.

mod literal;
mod python;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use churten_loader::{Loader, ResolvedAction};
use churten_params::{Form, Param, Spec};
use churten_value::{Shape, Text, Type};
use foldhash::HashMap;

/// What any result may have, from the engine or from the code that all modules share.
#[rustfmt::skip]
const IN_ANY_RESULT: [&str; 31] = [
    "ansible_facts", "ansible_index_var", "ansible_job_id", "ansible_loop", "ansible_loop_var", "attempts", "censored",
    "deprecations", "diff", "exception", "failed_when_result", "false_condition", "finished", "invocation",
    "module_stderr", "module_stdout", "msg", "results_file", "retries", "skip_reason", "skipped_reason", "started",
    "timedout", "unreachable", "warnings", "changed_when_result", "break_when_result", "async_result",
    "failed_when_suppressed_exception", "changed_when_suppressed_exception", "break_when_suppressed_exception",
];
/// What a result gains by having a `path` or `dest`.
const ABOUT_PATH: [&str; 8] = ["gid", "group", "mode", "owner", "secontext", "size", "state", "uid"];
/// These hand their arguments to whichever module suits the host.
const DISPATCHERS: [&str; 3] = ["gather_facts", "package", "service"];

#[derive(Default)]
pub(crate) struct Interface {
    pub spec: Option<Spec>,
    pub basis: Basis,
    result: Vec<(Text, Type)>,
    returns_more: bool,
    pub may_set_facts: bool,
}

/// How far a spec can be relied on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Basis {
    /// It is what the module validates with.
    Declared,
    /// As that, but other parameters are passed on.
    Partial,
    #[default]
    Documented,
}

pub(crate) struct Modules {
    loader: Arc<Loader>,
    facts: Arc<Shape>,
    interfaces: RefCell<HashMap<String, Rc<Interface>>>,
}

impl Modules {
    pub fn new(loader: Arc<Loader>) -> Self {
        let setup = churten_modules::declaration("setup").and_then(|setup| setup.returns.first());
        let fields = match setup.map(|returned| returned.form.to_type()) {
            Some(Type::Map(facts)) => facts.fields.iter().map(|(name, of)| (name.clone(), opened(of))).collect(),
            _ => Vec::new(),
        };
        Self { loader, facts: Arc::new(Shape { fields, rest: Some(Type::Any) }), interfaces: RefCell::default() }
    }

    /// The members of `ansible_facts`.
    pub fn facts(&self) -> &Arc<Shape> {
        &self.facts
    }

    pub fn interface(&self, action: &ResolvedAction) -> Rc<Interface> {
        let files = action.action.iter().chain(&action.module).filter_map(|plugin| plugin.path());
        let key = files.fold(action.name().to_owned(), |key, file| format!("{key} {}", file.display()));
        self.interfaces.borrow_mut().entry(key).or_insert_with(|| Rc::new(self.read(action))).clone()
    }

    fn read(&self, action: &ResolvedAction) -> Interface {
        let module_file = action.module.as_ref().and_then(|module| module.path());
        let native = action.builtin().and_then(builtin);
        let of_core = || {
            Some(self.loader.collection("ansible.builtin").ok()??.dir.join(format!("modules/{}.py", action.builtin()?)))
        };
        match (native, module_file, &action.action) {
            (Some(native), ..) => native,
            (None, Some(file), None) => python::interface(file, &self.loader),
            (None, Some(file), Some(_)) => {
                Interface { basis: Basis::Documented, may_set_facts: true, ..python::interface(file, &self.loader) }
            }
            (None, None, _) => match of_core() {
                Some(file) => Interface { basis: Basis::Documented, ..python::interface(&file, &self.loader) },
                None => Interface::unknown(),
            },
        }
    }
}

/// The type with room for more members in each record, as facts need, which differ from system to system.
pub(crate) fn opened(of: &Type) -> Type {
    match of {
        Type::List(item) => Type::list(opened(item)),
        Type::Map(shape) => Type::Map(Arc::new(Shape {
            fields: shape.fields.iter().map(|(name, member)| (name.clone(), opened(member))).collect(),
            rest: Some(shape.rest.as_ref().map_or(Type::Any, opened)),
        })),
        _ => of.clone(),
    }
}

fn builtin(name: &str) -> Option<Interface> {
    let (action, module) = (churten_actions::find(name), churten_modules::declaration(name));
    if action.is_none() && module.is_none() {
        return None;
    }
    let returned =
        action.iter().flat_map(|action| action.returns).chain(module.iter().flat_map(|module| module.returns));
    let result: Vec<(Text, Type)> = returned.map(|key| (key.name.into(), key.form.to_type())).collect();
    let mut spec = action.and_then(|action| action.spec).map(|spec| spec());
    match (&mut spec, module) {
        (Some(spec), Some(module)) => {
            let params = module.spec.params.into_iter().map(|param| Param { required: false, ..param }).collect();
            spec.absorb(&Spec { params, ..Spec::default() });
        }
        (None, Some(module)) => spec = Some(module.spec),
        (_, None) => {}
    }
    let is_dispatcher = DISPATCHERS.contains(&name);
    let basis = if is_dispatcher { Basis::Partial } else { Basis::Declared };
    Some(Interface { spec, basis, returns_more: is_dispatcher || result.is_empty(), result, may_set_facts: false })
}

impl Interface {
    pub fn unknown() -> Self {
        Self { returns_more: true, may_set_facts: true, ..Self::default() }
    }

    /// What `register` gets from one call. `extra` are further members, such as a loop's `item`.
    pub fn result(&self, extra: Vec<(Text, Type)>) -> Type {
        let mut fields = [self.result.clone(), extra].concat();
        let has = |name: &str| self.result.iter().any(|(field, _)| field == name);
        for stream in ["stdout", "stderr"].into_iter().filter(|stream| has(stream)) {
            fields.push((format!("{stream}_lines").into(), Form::List(&Form::Str).to_type()));
        }
        fields.extend(ABOUT_PATH.iter().filter(|_| has("path") || has("dest")).map(|name| ((*name).into(), Type::Any)));
        record_with_common(fields, self.returns_more)
    }
}

/// What `register` gets from a loop whose items each give `item`.
pub(crate) fn loop_result(item: Type) -> Type {
    record_with_common(vec![("results".into(), Type::list(item))], false)
}

fn record_with_common(mut fields: Vec<(Text, Type)>, is_open: bool) -> Type {
    fields.extend(["changed", "failed", "skipped"].map(|name| (name.into(), Type::Bool)));
    fields.extend(IN_ANY_RESULT.map(|name| (name.into(), Type::Any)));
    Type::Map(Arc::new(Shape { fields, rest: is_open.then_some(Type::Any) }))
}
