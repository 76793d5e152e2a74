//! Starting, stopping and enabling services.

mod init_script;
mod openrc;
pub mod service;
pub mod service_facts;
mod systemctl;
pub mod systemd_service;
pub mod sysvinit;

use churten_params::Choice;

use crate::Failure;

#[derive(Choice, Clone, Copy, PartialEq)]
pub enum State {
    Reloaded,
    Restarted,
    Started,
    Stopped,
}

impl State {
    /// What to tell a service to get it here, if anything.
    fn verb(self, is_running: bool) -> Option<&'static str> {
        match (self, is_running) {
            (State::Started, true) | (State::Stopped, false) => None,
            (State::Stopped, true) => Some("stop"),
            (State::Reloaded, true) => Some("reload"),
            (State::Restarted, true) => Some("restart"),
            (_, false) => Some("start"),
        }
    }

    /// The state that the service is in afterwards.
    fn settled(self) -> State {
        if self == State::Stopped { self } else { State::Started }
    }
}

fn not_found(name: &str) -> Failure {
    Failure::new(format!("Could not find the requested service {name}: host"))
}
