use churten_modules::Script;
use churten_protocol::{Extras, Session};
use churten_pystd::path::basename;
use churten_pystd::shlex::{self, quote};
use churten_transport::{Exec, Raw};
use churten_value::{Map, bytes};

use super::raw;
use crate::files::locate;
use crate::files::payload::Payload;
use crate::{Action, Failure, Progress, Request, Task, parse};

pub const ACTION: Action = Action::stepwise("script", start);

const MODE: u32 = 0o700;

/// The script's content and its file's name. That it is missing matters only if it is to run.
type Source = Result<(Payload, String), Failure>;

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    let script: Script = parse(task)?;
    let source = read(task, &script);
    let upload = source.as_ref().ok().and_then(|(payload, name)| payload.enclose(name, MODE).ok()?);
    let long_way = move |task: &dyn Task| run_in_own_session(task, &script, source);
    let Some(upload) = upload else { return Ok(Progress::Longer(Box::new(long_way))) };
    let terminal = task.connection()?.uses_terminal().then(|| std::env::var("TERM").unwrap_or_default());
    let session = Session { terminal, spares_jobs: task.connection()?.settings().privilege.is_some() };
    let extras = Extras { upload: Some(upload), session: Some(session), ..Extras::default() };
    let request = Request::new("ansible.builtin.script", task.call().args.clone());
    Ok(Progress::Request(request.with_extras_or(extras, long_way).then(|_, mut result| {
        // In Ansible no module runs.
        result.remove("invocation");
        Ok(result)
    })))
}

fn read(task: &dyn Task, script: &Script) -> Source {
    let path = locate(task, "files", &script.name()?)?;
    Ok((Payload::of_file(task, &path)?, basename(&bytes::from_path(&path)).to_owned()))
}

fn run_in_own_session(task: &dyn Task, script: &Script, source: Source) -> Result<Map, Failure> {
    if let Some(skipped) = script.skipped(|path| exists(task, path))? {
        return Ok(skipped.into_map());
    }
    script.check_directory()?;
    let (payload, name) = source?;
    if task.call().check_mode {
        return Ok(script.in_check_mode().into_map());
    }
    let exports = environment_file(task)?.map(|file| format!(". {} && ", quote(&file))).unwrap_or_default();
    let (line, connection) = (exports + &script.command_line(&payload.upload(task, &name, MODE)?), task.connection()?);
    Ok(raw::result(connection.raw(&Raw { executable: Some(&connection.settings().executable), ..Raw::new(&line) })?))
}

/// The task's environment goes in a file, since anyone on the host can read a command line.
fn environment_file(task: &dyn Task) -> Result<Option<String>, Failure> {
    let export = |(name, value): &(String, String)| format!("export {}={}\n", quote(name), quote(value));
    let exports: String = task.call().environment.iter().map(export).collect();
    (!exports.is_empty())
        .then(|| Payload::new(bytes::encode(&exports).into_owned(), None).upload(task, "environment", 0o600))
        .transpose()
}

fn exists(task: &dyn Task, path: &str) -> Result<bool, Failure> {
    let (connection, test) = (task.connection()?, ["test", "-e", path]);
    let output = match connection.has_agent()? {
        true => connection.exec(Exec { argv: test.map(String::from).into(), ..Exec::default() })?,
        false => connection.raw(&Raw::new(&shlex::join(test)))?,
    };
    Ok(output.code == 0)
}
