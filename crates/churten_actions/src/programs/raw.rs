use churten_modules::{Module, Script};
use churten_params::Params;
use churten_source::{Diagnostic, notices};
use churten_transport::Output;
use churten_value::{Map, Text, map};

use crate::{Action, Failure, Task, parse};

pub const ACTION: Action = Action::new("raw", run).taking::<Raw>().returning(Script::RETURNS);

/// Run a command straight over the connection, with no agent and no Python.
#[derive(Params)]
struct Raw {
    /// The command, written straight after the module's name.
    #[param(name = "_raw_params")]
    command: Text,
    /// The shell that runs it, if not the login shell.
    executable: Option<String>,
    /// Has no effect, as in Ansible, but for a warning.
    chdir: Option<String>,
    /// Has no effect, as in Ansible, but for a warning.
    creates: Option<String>,
    /// Has no effect, as in Ansible, but for a warning.
    removes: Option<String>,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    if !task.call().environment.is_empty() {
        notices::warn(Diagnostic::warning("`environment` has no effect on `raw`: set the variables in the command"));
    }
    if task.call().check_mode {
        return Ok(map! { "changed" => false, "skipped" => true, "msg" => "`raw` does not run in check mode" });
    }
    let Raw { command, executable, chdir, creates, removes } = parse(task)?;
    for (name, _) in
        [("chdir", chdir), ("creates", creates), ("removes", removes)].iter().filter(|(_, it)| it.is_some())
    {
        notices::warn(Diagnostic::warning(format!("`{name}` has no effect on `raw`: have the command see to it")));
    }
    let executable = executable.as_deref().filter(|shell| !shell.is_empty());
    Ok(result(task.connection()?.raw(&churten_transport::Raw { executable, ..churten_transport::Raw::new(&command) })?))
}

pub(super) fn result(Output { code, stdout, stderr }: Output) -> Map {
    Script::outcome(&churten_modules::Output { rc: code, stdout, stderr }).into_map()
}
