//! Running native modules and programs.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io;

use churten_modules::files::advance_file_clock;
use churten_modules::{Context, Forecast, Request};
use churten_protocol::{Answer, Environment, Exec, Mode, ModuleCall, Output};
use churten_value::Map;
use churten_value::bytes::to_path;

use crate::call::Call;
use crate::{extras, freshness, wrapper};

pub fn run_module(module: ModuleCall, forecast: &Forecast, call: &Call) -> Answer {
    if let Some(refusal) = wrapper::refusal(&module) {
        return refusal;
    }
    let is_for_real = module.mode == Mode::Apply;
    let live_output = module.live.then(|| call.live_output());
    let request =
        Request { cancel: call.cancel.clone(), forecast: forecast.clone(), live_output, ..Request::default() };
    let answer = extras::run(module, request);
    if let Answer::Native(result) = &answer
        && is_for_real
        && !result.has_only_read
        && freshness::may_be_change(&result.values)
    {
        call.outlet.note_change();
    }
    answer
}

/// `base` has what the call itself cannot say, such as how it is cancelled and where live output goes.
pub fn run(module: &ModuleCall, base: Request) -> Answer {
    let request = Request {
        mode: module.mode,
        is_early: module.is_early,
        diff: module.diff,
        audit: module.audit.clone(),
        offer: module.extras.offer.clone(),
        session: module.extras.session.clone(),
        verbosity: module.verbosity,
        environment: native_environment(&module.environment),
        temp_parents: module.temp.iter().map(to_path).collect(),
        keep_remote_files: module.temp.keep,
        shell: module.shell.as_deref().map(to_path),
        python: module.python.as_deref().map(to_path),
        max_open_files: module.max_open_files,
        selinux_special_fs: module.selinux_special_fs.clone(),
        inject_invocation: module.inject_invocation,
        max_output: module.max_output,
        ..base
    };
    churten_modules::run(&module.name, &with_own_home(module), request)
}

/// Ansible's actions for `copy`, `template` and `unarchive` expand the `~` in `dest` before the module runs, so a `HOME`
/// in the task's environment does not move the file.
fn with_own_home(module: &ModuleCall) -> Cow<'_, Map> {
    let has_action = module.extras.offer.is_some() || module.name.rsplit('.').next() == Some("unarchive");
    match module.args.get_str("dest") {
        Some(dest) if has_action && dest.starts_with('~') => {
            Cow::Owned(module.args.clone().with("dest", Context::default().expand_user(dest)))
        }
        _ => Cow::Borrowed(&module.args),
    }
}

pub fn exec(exec: Exec, call: &Call) -> io::Result<Output> {
    let context = Context::new(Request {
        environment: native_environment(&exec.environment),
        cancel: call.cancel.clone(),
        max_output: Some(churten_protocol::MESSAGE_SIZE.get()),
        live_output: exec.live.then(|| call.live_output()),
        ..Request::default()
    });
    let name = exec.argv.first().ok_or_else(|| io::Error::other("no program is named"))?;
    let program = context.program(to_path(name)).args(exec.argv[1..].iter().map(|word| to_path(word)));
    let output = program.stdin(exec.stdin).live().try_run();
    advance_file_clock();
    let output = output.map_err(|error| io::Error::other(format!("Cannot run {name}: {error}")))?;
    Ok(Output { code: output.rc, stdout: output.stdout, stderr: output.stderr })
}

fn native_environment(environment: &Environment) -> Vec<(OsString, OsString)> {
    environment.iter().map(|(name, value)| (to_path(name).into(), to_path(value).into())).collect()
}
