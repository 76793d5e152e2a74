//! Reaches a host through its agent, or through its shell where no agent fits.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use churten_protocol::python::{Reply, Request, Session};
use churten_protocol::{Environment, Exec, Output};
use churten_pystd::shlex::quote;
use churten_source::{Category, Diagnostic, environment};
use churten_transport::{Channel, Connection, Error, Raw, Result, Transport};

/// Each holds an SSH process open.
const MAX_IDLE_SESSIONS: usize = 128;

/// The host, the become user, the command, and the generation of the controller's environment.
type Key = (Transport, Option<String>, String, u64);

/// The warm Pythons of hosts that have no agent.
#[derive(Default)]
pub struct Direct(Mutex<HashMap<Key, Session<Channel>>>);

impl Direct {
    pub fn call(&self, connection: &Connection, request: Request) -> Result<Reply> {
        if connection.has_agent()? {
            return connection.run_python(request);
        }
        let (settings, command) = (connection.settings(), exports(&request.environment) + &request.command());
        let key = (
            settings.transport.clone(),
            settings.privilege.as_ref().map(|it| it.user.clone()),
            command,
            environment::generation(),
        );
        let idle = self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&key);
        let mut idle = idle.and_then(|mut session| session.stream().is_open().then_some(session));
        loop {
            let mut session = match idle
                .take()
                .map_or_else(|| connection.open_channel(&key.2).map(Session::start), |it| Ok(Ok(it)))?
            {
                Ok(session) => session,
                Err((mut channel, stdout)) => {
                    let output = Output { code: 127, stdout, stderr: channel.take_stderr() };
                    return Ok(Reply::Done { output, startup: std::time::Duration::ZERO });
                }
            };
            session.stream().set_deadline(connection.deadline());
            let Some(reply) = session.call(&request)? else { continue };
            let mut sessions = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if sessions.len() < MAX_IDLE_SESSIONS {
                sessions.insert(key, session);
            }
            return Ok(reply);
        }
    }
}

/// Runs a script with `/bin/sh`, as the connection's user.
pub fn shell(connection: &Connection, script: &str, stdin: &[u8], environment: &Environment) -> Result<Output> {
    if !connection.has_agent()? {
        let command = &(exports(environment) + script);
        return connection.raw(&Raw { command, executable: Some("/bin/sh"), stdin, is_binary: true });
    }
    let argv = ["/bin/sh", "-c", script].map(String::from).into();
    connection.exec(Exec { argv, stdin: stdin.to_vec(), environment: environment.clone(), live: false })
}

fn exports(environment: &Environment) -> String {
    environment.iter().map(|(name, value)| format!("export {}; ", quote(&format!("{name}={value}")))).collect()
}

pub fn diagnose(error: Error) -> Diagnostic {
    let category = if matches!(error, Error::Unreachable(_)) { Category::Unreachable } else { Category::General };
    Diagnostic::error(error.to_string()).category(category)
}
