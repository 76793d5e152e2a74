//! Finding the interface of a module, once for each module.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use churten_loader::{Loader, ResolvedAction};
use churten_value::{Shape, Type};
use foldhash::HashMap;

use super::builtin::{self, Builtin};
use super::interface::{Basis, Interface, More, opened};
use super::{familiar, python_source};

pub(crate) struct Modules {
    loader: Arc<Loader>,
    builtins: fn(&str) -> Option<Builtin>,
    facts: Arc<Shape>,
    interfaces: RefCell<HashMap<String, Rc<Interface>>>,
}

impl Modules {
    pub fn new(loader: Arc<Loader>, builtins: fn(&str) -> Option<Builtin>) -> Self {
        let setup = builtins("setup").and_then(|setup| setup.returns.first().copied());
        // Windows describes each interface, where others name it.
        let on_any_system =
            |name: &str, of: &Type| if name == "interfaces" { Type::list(Type::Any) } else { opened(of) };
        let fields = match &setup.map(|returned| returned.form.to_type()) {
            Some(Type::Map(facts)) => {
                facts.fields.iter().map(|(name, of)| (name.clone(), on_any_system(name, of))).collect()
            }
            _ => Vec::new(),
        };
        let facts = Arc::new(Shape { fields, rest: Some(Type::Any) });
        Self { loader, builtins, facts, interfaces: RefCell::default() }
    }

    /// The members of `ansible_facts`.
    pub fn facts(&self) -> &Arc<Shape> {
        &self.facts
    }

    /// Whether `name` is a fact's own variable, such as `ansible_os_family`.
    pub fn is_fact_variable(&self, name: &str) -> bool {
        name.strip_prefix("ansible_").is_some_and(|short| self.facts.fields.iter().any(|(fact, _)| fact == short))
    }

    pub fn interface(&self, action: &ResolvedAction) -> Rc<Interface> {
        let files = action.action.iter().chain(&action.module).filter_map(|plugin| plugin.path());
        let key = files.fold(action.name().to_owned(), |key, file| format!("{key} {}", file.display()));
        self.interfaces.borrow_mut().entry(key).or_insert_with(|| Rc::new(self.read(action))).clone()
    }

    /// What is known of a collection's module that is not installed. A native twin declares its parameters, though
    /// the version that a run will have may differ.
    pub fn of_missing(&self, name: &str) -> Rc<Interface> {
        let twin = (self.builtins)(name).filter(|_| name.contains('.'));
        let interface =
            twin.map_or_else(Interface::unknown, |twin| Interface { spec: twin.spec, ..Interface::default() });
        Rc::new(familiar::complete(name, interface))
    }

    fn read(&self, action: &ResolvedAction) -> Interface {
        let module_file = action.module.as_ref().and_then(|module| module.path());
        // A builtin action runs its own modules, also where a collection has one of its name.
        let name = action
            .builtin()
            .or_else(|| action.action.as_ref()?.builtin().filter(|name| builtin::DISPATCHERS.contains(name)));
        let native = name.and_then(|name| Some(builtin::interface(name, (self.builtins)(name)?)));
        let of_core = || {
            Some(self.loader.collection("ansible.builtin").ok()??.dir.join(format!("modules/{}.py", action.builtin()?)))
        };
        let interface = match (native, module_file, &action.action) {
            (Some(native), ..) => return native,
            (None, Some(file), None) => python_source::interface(file, &self.loader),
            (None, Some(file), Some(_)) => Interface { may_set_facts: true, ..self.behind_action(file) },
            (None, None, _) => of_core().map_or_else(Interface::unknown, |file| self.behind_action(&file)),
        };
        // One with a short name is the project's own.
        if action.name().contains('.') { familiar::complete(action.name(), interface) } else { interface }
    }

    /// An action plugin may take and give more than its module does.
    fn behind_action(&self, file: &Path) -> Interface {
        Interface { basis: Basis::Documented, more: More::Anything, ..python_source::interface(file, &self.loader) }
    }
}
