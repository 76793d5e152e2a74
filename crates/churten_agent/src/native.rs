//! Running native modules and programs.

use std::ffi::OsString;
use std::io;

use churten_modules::{Context, Reply, Request};
use churten_protocol::{Environment, Exec, ModuleCall, Outcome, Output};
use churten_value::bytes::to_path;

use crate::call::Call;
use crate::{errand, freshness, wrapper};

pub fn run_module(module: ModuleCall, call: &Call) -> Outcome {
    if let Some(fallback) = wrapper::fallback(&module) {
        return fallback;
    }
    let check_mode = module.check_mode;
    let outcome = errand::run(module, |module| {
        let live_output = module.live.then(|| call.live_output());
        run(module, Request { cancel: call.cancel.clone(), live_output, ..Request::default() })
    });
    if !check_mode && matches!(&outcome, Outcome::Done(result) if freshness::may_be_change(result)) {
        call.outlet.note_change();
    }
    outcome
}

/// `base` has what the call itself cannot say: how it is cancelled, and where live output goes.
pub fn run(module: &ModuleCall, base: Request) -> Outcome {
    let request = Request {
        check_mode: module.check_mode,
        diff: module.diff,
        no_log: module.no_log,
        verbosity: module.verbosity,
        environment: native_environment(&module.environment),
        temp_parents: module.temp.iter().map(to_path).collect(),
        keep_remote_files: module.temp.keep,
        shell: module.shell.as_deref().map(to_path),
        python: module.python.as_deref().map(to_path),
        selinux_special_fs: module.selinux_special_fs.clone(),
        inject_invocation: module.inject_invocation,
        most_output: module.most_output,
        ..base
    };
    match churten_modules::run(&module.name, &module.args, request) {
        Reply::Done(result) => Outcome::Done(result),
        Reply::Fallback(reason) => Outcome::Fallback(reason),
    }
}

pub fn exec(exec: Exec, call: &Call) -> io::Result<Output> {
    let context = Context::new(Request {
        environment: native_environment(&exec.environment),
        cancel: call.cancel.clone(),
        most_output: Some(churten_protocol::MESSAGE_SIZE.get()),
        live_output: exec.live.then(|| call.live_output()),
        ..Request::default()
    });
    let name = exec.argv.first().ok_or_else(|| io::Error::other("no program is named"))?;
    let program = context.program(to_path(name)).args(exec.argv[1..].iter().map(|word| to_path(word)));
    let output = program.stdin(exec.stdin).live().try_run();
    let output = output.map_err(|error| io::Error::other(format!("Cannot run {name}: {error}")))?;
    Ok(Output { code: output.rc, stdout: output.stdout, stderr: output.stderr })
}

fn native_environment(environment: &Environment) -> Vec<(OsString, OsString)> {
    environment.iter().map(|(name, value)| (to_path(name).into(), to_path(value).into())).collect()
}
