//! The command line: flags, the commands, and the wiring of every other crate.

mod agents;
mod builtins;
mod commands;
mod console;
mod extra_vars;
mod flags;
mod handover;
mod own_strategy;
mod passwords;
mod project;
mod runner;
mod screen;
mod signals;
mod untrusted;
mod version;

use churten_report::stdio;
use churten_source::Diagnostic;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Loading and templates recurse, within their limits. Only the pages that are used take memory.
const STACK_SIZE: usize = 256 << 20;
const EXIT_OUTPUT_LOST: u8 = 1;
const EXIT_BUG: u8 = 250;

fn main() {
    churten_transport::answer_askpass();
    // The allocator has forbidden huge pages for the whole process, and programs that tasks start would inherit that.
    churten_os::allow_huge_pages();
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(run);
    let code = thread.map_or_else(|_| Ok(run()), |thread| thread.join()).unwrap_or_else(|_| {
        screen::error(Diagnostic::error("churten failed unexpectedly, which is a bug in churten"));
        EXIT_BUG
    });
    screen::flush();
    let code = if code == 0 && stdio::has_lost_output() { EXIT_OUTPUT_LOST } else { code };
    signals::end_if_terminated();
    // The usual way out has the allocator hand back its pages one by one.
    signal_hook::low_level::exit(code.into())
}

fn run() -> u8 {
    commands::dispatch(std::env::args_os().collect()).unwrap_or_else(|error| {
        let code = error.exit_code();
        screen::error(error);
        code
    })
}
