//! The command line: flags, the commands, and the wiring of every other crate.

mod agents;
mod commands;
mod console;
mod extra_vars;
mod flags;
mod passwords;
mod screen;
mod version;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    churten_transport::answer_askpass();
    let code = commands::dispatch(std::env::args_os().collect()).unwrap_or_else(|error| {
        let code = error.exit_code();
        screen::error(error);
        code
    });
    screen::flush();
    ExitCode::from(code)
}
