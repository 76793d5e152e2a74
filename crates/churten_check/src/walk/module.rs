//! What a task's action is.

use std::rc::Rc;

use churten_loader::PluginKind;
use churten_params::Param;
use churten_playbook::{Action, Task};

use crate::modules::Interface;
use crate::rules::unknown_module;
use crate::session::Session;

pub(super) struct Module {
    /// The short name of a builtin; empty for anything else.
    pub builtin: &'static str,
    pub resolved_name: String,
    pub interface: Rc<Interface>,
}

impl Module {
    /// A name that means nothing is reported.
    pub fn of(session: &Session, task: &Task) -> Self {
        let name = &task.action_name;
        if !matches!(task.action, Action::Module(_)) || name.is_template() {
            return Self::unknown();
        }
        match session.loader.find_action(name, &task.collections) {
            Ok(Some(action)) => {
                session.check_python_of_action(task, &action);
                let (builtin, interface) = (action.builtin().unwrap_or_default(), session.modules.interface(&action));
                return Self { builtin, resolved_name: action.name().to_owned(), interface };
            }
            Ok(None) if may_be_elsewhere(session, task) => {}
            Ok(None) => {
                let error = session.loader.unknown_action(name).at(name.span());
                let is_certain = name.contains('.') || error.help.is_some() || session.knows_moved_names();
                session.report(unknown_module::finding(error, is_certain));
            }
            Err(removed) => session.report(unknown_module::finding(removed.at(name.span()), true)),
        }
        Self::unknown()
    }

    fn unknown() -> Self {
        Self { builtin: "", resolved_name: String::new(), interface: Rc::new(Interface::unknown()) }
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.interface.spec.as_ref()?.param(name)
    }
}

fn may_be_elsewhere(session: &Session, task: &Task) -> bool {
    let name = &task.action_name;
    let listed = task.collections.iter().filter(|_| !name.contains('.'));
    let mut names = listed.map(|collection| format!("{collection}.{name}")).chain([name.to_string()]);
    names.any(|name| session.is_in_missing_collection(PluginKind::Module, &name))
}
