use churten_params::Params;
use churten_pystd::path::basename;
use churten_pystd::shlex::{self, quote};
use churten_transport::{Exec, Raw};
use churten_value::{Map, Text, bytes, map};

use super::raw;
use crate::files::locate;
use crate::files::payload::Payload;
use crate::{Action, Failure, Task, parse};

pub const ACTION: Action = Action::new("script", run).taking::<Script>().returning(raw::RETURNS);

/// Send a script to the host and run it there.
#[derive(Params)]
#[params(required_one_of(_raw_params, cmd), mutually_exclusive(_raw_params, cmd))]
struct Script {
    /// The script and its arguments, written straight after the module's name.
    #[param(name = "_raw_params")]
    free_form: Option<Text>,
    /// The script and its arguments, which the host's shell reads.
    cmd: Option<Text>,
    /// Do not run it if this file exists.
    creates: Option<String>,
    /// Run it only if this file exists.
    removes: Option<String>,
    /// The absolute path of the directory to run it in.
    chdir: Option<String>,
    /// The interpreter to run it with.
    executable: Option<String>,
}

fn run(task: &dyn Task) -> Result<Map, Failure> {
    let script: Script = parse(task)?;
    let [creates, removes, chdir, executable] = [&script.creates, &script.removes, &script.chdir, &script.executable]
        .map(|text| text.as_deref().filter(|text| !text.is_empty()));
    let skipped = |message: String| Ok(map! { "changed" => false, "skipped" => true, "msg" => message });
    match (creates, removes, chdir) {
        (Some(path), _, _) if exists(task, path)? => return skipped(format!("{path} exists, matching creates option")),
        (_, Some(path), _) if !exists(task, path)? => {
            return skipped(format!("{path} does not exist, matching removes option"));
        }
        (_, _, Some(path)) if !path.starts_with('/') => {
            return Err(Failure::new(format!("chdir {path} must be an absolute path for a Unix-aware remote node")));
        }
        _ => {}
    }
    let line = script.free_form.or(script.cmd).unwrap_or_default();
    let (name, arguments) =
        first_word(line.trim()).ok_or_else(|| Failure::new(format!("Cannot find the script's name in `{line}`")))?;
    let source = locate(task, "files", &line.derive(name))?;
    if task.call().check_mode {
        let can_tell = creates.or(removes).is_some();
        return if can_tell {
            Ok(map! { "changed" => true })
        } else {
            skipped("Check mode is not supported for this task.".into())
        };
    }

    let uploaded = Payload::of_file(task, &source)?.upload(task, basename(&bytes::from_path(&source)), 0o700)?;
    let mut steps = Vec::from_iter(chdir.map(|folder| format!("cd {folder}")));
    steps.extend(environment_file(task)?.map(|file| format!(". {}", quote(&file))));
    steps.push(format!("{} {}{arguments}", executable.unwrap_or_default(), quote(&uploaded)));
    let connection = task.connection()?;
    Ok(raw::result(
        &connection
            .raw(&Raw { executable: Some(&connection.settings().executable), ..Raw::new(&steps.join(" && ")) })?,
    ))
}

/// The first shell word, unquoted, and the rest as it is written.
fn first_word(line: &str) -> Option<(String, &str)> {
    let mut ends = line.match_indices(char::is_whitespace).map(|(end, _)| end).chain([line.len()]);
    ends.find_map(|end| Some((shlex::split(&line[..end]).ok()?.pop()?, &line[end..])))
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
